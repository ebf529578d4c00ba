//! A buffer, an OpenCL image over it, and a buffer from that image are one memory: a write through any shows in all.

use texfetch::{Buffer, ChannelOrder, ChannelType, Device, ImageDesc, ImageFormat, ImageType, Result};

const ROW_BYTES: usize = 1920;
const ROWS: u32 = 1080;

const KERNEL: &str = "
    var source: buffer<u8>;
    var out: buffer<u8>;

    @compute @workgroup_size(256)
    fn copy_bytes(@builtin(global_invocation_id) id: vec3u) {
        store(out, id.x, load(source, id.x));
    }";

/// Checks every byte, padding too, by reading back and through a kernel.
fn check(gpu: &Device, buffer: &Buffer<u8>, expected: &[u8]) -> Result<()> {
    let out = gpu.alloc::<u8>(buffer.len())?;
    gpu.wgsl(KERNEL)?
        .kernel("copy_bytes")?
        .bind("source", buffer)
        .bind("out", &out)
        .launch_threads([buffer.len() as u32])?;
    assert!(buffer.read()? == expected && out.read()? == expected);
    Ok(())
}

fn main() -> Result<()> {
    let gpu = Device::new()?;
    let pitch = ROW_BYTES.next_multiple_of(gpu.limits().preferred_pitch_alignment as usize);
    let mut bytes: Vec<u8> = (0..pitch * ROWS as usize).map(|index| index as u8).collect();
    let buffer = gpu.upload(&bytes)?;

    let format = ImageFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::UnsignedInt8 };
    let desc = ImageDesc { row_pitch: pitch, ..ImageDesc::new(ImageType::Image2D, [ROW_BYTES as u32 / 4, ROWS]) };
    let image = gpu.image_over(&buffer, format, &desc)?;
    let from_image = image.buffer()?;
    check(&gpu, &from_image, &bytes)?;

    image.fill_color([2, 1, 0], [1, 1], [10_u32, 20, 30, 40])?;
    bytes[pitch + 8..][..4].copy_from_slice(&[10, 20, 30, 40]);
    from_image.slice(..4)?.write(&[5, 6, 7, 8])?;
    bytes[..4].copy_from_slice(&[5, 6, 7, 8]);
    check(&gpu, &buffer, &bytes)?;
    assert_eq!(image.sub_box([0; 3], [1, 1])?.read()?, [5, 6, 7, 8]);

    println!("{} bytes agree through all three", bytes.len());
    Ok(())
}
