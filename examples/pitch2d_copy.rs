//! Copies pitched memory out through a pitch2D texture object, with a kernel of one thread, for six element types.

use texfetch::{Device, Result, Texel, TextureDesc};

const WIDTH: u32 = 179;
const HEIGHT: u32 = 20;

const KERNEL: &str = "
    var tex: texture_object<ELEMENT>;
    var out: buffer<ELEMENT>;

    @compute @workgroup_size(1)
    fn copy() {
        let size = extent(tex);
        for (var y = 0u; y < size.y; y++) {
            for (var x = 0u; x < size.x; x++) {
                store(out, y * size.x + x, tex2D(tex, x, y));
            }
        }
    }";

fn copy_through_texture<T: Texel + PartialEq>(gpu: &Device, convert: fn(u32) -> T) -> Result<()> {
    let values: Vec<T> = (1..=WIDTH * HEIGHT).map(convert).collect();
    let rows = gpu.alloc_pitched::<T>(WIDTH, HEIGHT)?;
    rows.write(&values)?;
    let tex = gpu.texture(&rows, &TextureDesc::default())?;
    let out = gpu.alloc::<T>(values.len())?;

    let module = gpu.wgsl(&KERNEL.replace("ELEMENT", &T::FORMAT.to_string()))?;
    module.kernel("copy")?.bind("tex", &tex).bind("out", &out).launch([1])?;

    assert!(out.read()? == values, "the copy of {} differs", T::FORMAT);
    println!("{}: copied from a pitch of {} bytes", T::FORMAT, rows.pitch());
    Ok(())
}

fn main() -> Result<()> {
    let gpu = Device::new()?;
    copy_through_texture(&gpu, |n| n as f32)?;
    copy_through_texture(&gpu, |n| n as i32)?;
    copy_through_texture(&gpu, |n| n as u8)?;
    copy_through_texture(&gpu, |n| n as i16)?;
    copy_through_texture(&gpu, |n| n as i8)?;
    copy_through_texture(&gpu, |n| n)
}
