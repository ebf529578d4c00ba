//! Bad input gets an error that names the cause and the numbers, and the device works afterwards.

use texfetch::*;

use crate::{assert_refused, fetch_1d, gpu};

fn still_works() -> Result<()> {
    let tex = gpu().texture(&gpu().upload_array([2], &[1.0_f32, 2.0])?, &TextureDesc::default())?;
    assert_eq!(fetch_1d(gpu(), &tex, &[1.5]), [2.0]);
    Ok(())
}

#[test]
fn bad_allocations() -> Result<()> {
    let gpu = gpu();
    assert_refused(gpu.alloc::<f32>(usize::MAX), &["73786976294838206460", "1099511627776"]);
    assert_refused(gpu.alloc::<()>(1), &["zero-sized"]);
    assert_refused(gpu.alloc_pitched_3d::<[f32; 4]>(u32::MAX, u32::MAX, u32::MAX), &["limit is 1099511627776"]);
    assert_refused(gpu.alloc_array::<u8>([0, 4]), &["0×4", "width is at least 1"]);
    assert_refused(gpu.alloc_array::<u8>([4, 0, 2]), &["4×0×2", "layered"]);
    assert_refused(gpu.alloc_array::<u8>([131_073]), &["width", "131073", "131072"]);
    assert_refused(gpu.alloc_array::<[f32; 4]>([16_384; 3]), &["70368744177664"]);
    assert_refused(gpu.alloc_array::<u8>(ArrayShape::layered([4, 4], 2049)), &["2049", "2048"]);
    assert_refused(
        gpu.alloc_array::<u8>(ArrayShape { extent: [4, 5, 6].into(), layered: false, cubemap: true }),
        &["square"],
    );
    assert_refused(gpu.alloc_mipmapped::<u8>([8, 3], 2)?.level(2), &["levels 2..3", "0..2"]);
    let mixed = ChannelFormatDesc { x: 8, y: 16, z: 0, w: 0, kind: ChannelFormatKind::Signed };
    assert_refused(gpu.alloc_array_untyped(mixed, [4]), &["8, 16, 0 and 0 bits"]);
    still_works()
}

#[test]
fn bad_ranges_and_copies() -> Result<()> {
    let (buffer, array) = (gpu().upload(&[1_u16; 10])?, gpu().alloc_array::<u16>([4, 3])?);
    assert_refused(buffer.slice(4..11), &["4..11", "0..10"]);
    assert_refused(buffer.slice(11..), &["11..10"]);
    assert_refused(buffer.slice(..=usize::MAX), &["18446744073709551616"]);
    assert_refused(buffer.cast::<[u8; 3]>(), &["20 bytes", "multiple of 3"]);
    assert_refused(buffer.pitched([3, 2], 4), &["pitch of 4", "6 bytes"]);
    assert_refused(buffer.pitched([3, 3], 8), &["0..22", "0..20"]);
    assert_refused(buffer.pitched([3, 3], usize::MAX), &["limit"]);
    assert_refused(buffer.write(&[0; 9]), &["18 bytes", "takes 20"]);
    assert_refused(array.write_pitched(&[0; 13], 10, 0), &["26 bytes", "takes 28"]);
    assert_refused(array.sub_box([2, 1, 0], [2, 3]), &["rows 1..4", "0..3"]);
    assert_refused(buffer.copy_from(&array), &["[8, 3, 1]", "[20, 1, 1]"]);
    assert_refused(array.typed::<i16>(), &["u16", "i16"]);
    assert_refused(buffer.copy_from(&Device::new()?.alloc::<u16>(10)?), &["another device"]);
    assert_eq!(buffer.read()?, [1; 10]);
    still_works()
}

#[test]
fn bad_textures() -> Result<()> {
    let (gpu, desc) = (gpu(), TextureDesc::default());
    let (memory, format) = (gpu.alloc::<u8>(64)?, ChannelFormatDesc::of::<f32>());
    let linear = |memory, size_in_bytes| gpu.texture(&ResourceDesc::Linear { memory, format, size_in_bytes }, &desc);
    assert_refused(linear(memory.clone(), 68), &["0..68", "0..64"]);
    assert_refused(linear(memory.slice(2..)?, 8), &["start", "2 bytes", "multiple of 4"]);
    let pitched = |width, height| {
        gpu.texture(&ResourceDesc::Pitch2D { memory: memory.clone(), format, width, height, pitch_in_bytes: 16 }, &desc)
    };
    assert_refused(pitched(5, 1), &["pitch of 16", "20 bytes"]);
    assert_refused(pitched(4, 5), &["0..80", "0..64"]);
    assert_refused(pitched(4, 0), &["at least 1"]);
    assert_refused(gpu.texture(&gpu.alloc_pitched_3d::<f32>(2, 2, 2)?, &desc), &["2×2×2", "pitch2D"]);
    assert_refused(Device::new()?.texture(&memory, &desc), &["another device"]);

    let array = gpu.alloc_array::<u32>(ArrayShape::layered([4, 4], 3))?;
    assert_refused(gpu.texture_view(&array, &desc, &array.view(u16::FORMAT)), &["u16", "u32", "sizes differ"]);
    assert_refused(gpu.texture_view(&array, &desc, &array.view(BlockFormat::Bc1)), &["Bc1", "vec2<u32>"]);
    let view = ResourceViewDesc { first_layer: 1, last_layer: 3, ..array.view(f32::FORMAT) };
    assert_refused(gpu.texture_view(&array, &desc, &view), &["layers 1..4", "0..3"]);
    still_works()
}

#[test]
fn bad_launches() -> Result<()> {
    let module = gpu().wgsl(
        "var tex: texture_object<f32>; var out: buffer<f32>; var<uniform> count: u32;
         @compute @workgroup_size(64) fn main() { store(out, count, tex2D(tex, 0, 0)); }
         @compute @workgroup_size(64, 64) fn crowded() {}",
    )?;
    assert_refused(module.kernel("mian"), &["`mian`", "\"main\""]);
    assert_refused(module.kernel("crowded"), &["`crowded`", "4096"]);
    let (out, desc) = (gpu().alloc::<f32>(1)?, TextureDesc::default());
    let partial = module
        .kernel("main")?
        .bind("out", &out)
        .bind("tex", &gpu().texture(&gpu().alloc_array::<f32>([1, 1])?, &desc)?);
    assert_refused(partial.launch([1]), &["`main`", "`count`"]);
    let with = |name, argument: Argument| partial.clone().bind("count", 0).bind(name, argument).launch([1]);
    assert_refused(with("cuont", 0.into()), &["`cuont`", "\"count\""]);
    assert_refused(with("count", (-1).into()), &["`count`", "`u32`", "-1"]);
    assert_refused(with("count", 0.5.into()), &["`count`", "0.5"]);
    assert_refused(with("tex", (&out).into()), &["`texture_object<f32>`", "memory of f32"]);
    assert_refused(with("out", (&out.cast::<u32>()?).into()), &["`buffer<f32>`", "memory of u32"]);
    assert_refused(with("out", (&Device::new()?.alloc::<f32>(1)?).into()), &["`out`", "another device"]);
    assert_refused(
        with("tex", (&gpu().texture(&gpu().alloc_array::<u8>([1, 1])?, &desc)?).into()),
        &["u8 that returns u32"],
    );
    assert_refused(with("tex", (&gpu().texture(&out, &desc)?).into()), &["`tex2D`", "a linear resource"]);
    assert_refused(partial.clone().bind("count", 0).launch([1 << 27]), &["8589934592", "4294967296"]);
    assert_refused(gpu().map("1.0").run_2d(&out, 2, 2), &["0..16", "0..4"]);
    assert_refused(gpu().load("no/such.wgsl"), &["no/such.wgsl"]);
    with("count", 0.into())?;
    still_works()
}

#[test]
fn bad_options() {
    let limits = Some(wgpu::Limits { max_buffer_size: 100, ..wgpu::Limits::default() });
    assert_refused(
        Device::with_options(DeviceOptions { limits, ..DeviceOptions::default() }),
        &["max_buffer_size is 100", "4096"],
    );
}

/// Runs this test again in a process with one variable set, where it checks what `Device::new` says.
#[test]
fn bad_environments() {
    if let Ok(words) = std::env::var("EXPECTED_WORDS") {
        return assert_refused(Device::new(), &words.split(',').collect::<Vec<_>>());
    }
    let cases = [
        ("TEXFETCH_FEATURES", "nothing", "`nothing`,`none`"),
        ("WGPU_ADAPTER_NAME", "no such card", "`no such card`,the adapters are"),
        ("WGPU_BACKEND", "webgpu", "no GPU adapter,mesa-vulkan-drivers"),
    ];
    for (name, value, words) in cases {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let output = command
            .args(["--exact", "refusals::bad_environments"])
            .env(name, value)
            .env("EXPECTED_WORDS", words)
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("1 passed"), "{name}={value}: {report}");
    }
}
