//! Binds a module's texture reference to an array, reads through it, and unbinds it.

use texfetch::{AddressMode, Device, Result, TextureDesc};

const KERNEL: &str = "
    var tex: texture_reference<i32>;
    var out: buffer<i32>;

    @compute @workgroup_size(8, 8)
    fn copy(@builtin(local_invocation_id) id: vec3u) {
        store(out, 8 * id.y + id.x, tex2D(tex, id.x, id.y));
    }";

fn main() -> Result<()> {
    let gpu = Device::new()?;
    let table: Vec<i32> = (0..64).map(|index| (index / 8 + 1) * (index % 8 + 1)).collect();
    let array = gpu.upload_array([8, 8], &table)?;

    let module = gpu.wgsl(KERNEL)?;
    let tex = module.texture_reference("tex")?;
    tex.set_desc(&TextureDesc::default().address(AddressMode::Wrap))?;
    tex.bind(&array)?;
    assert_eq!(tex.alignment_offset()?, 0);

    let out = gpu.alloc::<i32>(64)?;
    module.kernel("copy")?.bind("out", &out).launch([1])?;
    // The launch keeps its binding, so neither of these has to wait for it.
    tex.unbind();
    drop(array);

    assert_eq!(out.read()?, table);
    println!("read an 8×8 table through `tex`");
    Ok(())
}
