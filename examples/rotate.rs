//! Turns a picture by 30 degrees with a HIP kernel, and checks the result against the same filter on the host.
//!
//!     cargo run --release --example rotate -- [IMAGE [OUTPUT.png]]
//!
//! With no argument it draws its own test picture. The output is `rotated.png` unless it is named.

use std::error::Error;

use texfetch::image::{self, DynamicImage, ImageDecoder, ImageReader, Rgba, RgbaImage};
use texfetch::{AddressMode, Device, TextureDesc};

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kernels/rotate.hip");

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let picture = match arguments.next() {
        Some(path) => open(&path).map_err(|cause| format!("{path}: {cause}"))?,
        None => test_picture(),
    };
    let (output, (width, height)) = (arguments.next().unwrap_or("rotated.png".into()), picture.dimensions());
    let (sin, cos) = 30_f32.to_radians().sin_cos();

    let gpu = Device::new()?;
    let array = gpu.alloc_array::<[u8; 4]>([width, height])?;
    array.write_image(&picture)?;
    let tex = gpu.texture(&array, &TextureDesc::default().linear().normalized_float().address(AddressMode::Border))?;
    let out = gpu.alloc_pitched::<[u8; 4]>(width, height)?;
    let (rotate, grid) = (gpu.load(KERNELS)?.kernel("rotate")?, [width.div_ceil(16), height.div_ceil(16)]);
    rotate.launch(grid, [16, 16], (&out, out.pitch(), &tex, width, height, [cos, sin]))?;
    let rotated: RgbaImage = out.read_image()?;

    for (x, y, pixel) in rotated.enumerate_pixels() {
        let (u, v) = (x as f32 + 0.5 - 0.5 * width as f32, y as f32 + 0.5 - 0.5 * height as f32);
        let expected =
            bilinear(&picture, u * cos - v * sin + 0.5 * width as f32, v * cos + u * sin + 0.5 * height as f32);
        // Each axis may be off by a hundredth of a texel and a step of the weights, at a contrast of 255.
        assert!(pixel.0.iter().zip(expected).all(|(&got, want)| (f32::from(got) - want).abs() < 8.0), "pixel {x}, {y}");
    }
    rotated.save(&output).map_err(|cause| format!("{output}: {cause}"))?;

    let (adapter, is_software) = (&gpu.capabilities().adapter, gpu.capabilities().is_software());
    println!("adapter: {} ({}{})", adapter.name, adapter.backend, if is_software { ", software" } else { "" });
    println!("read by {}", tex.plan()?);
    println!("wrote {output}, {width}×{height}");
    Ok(())
}

/// Upright, as a camera's orientation tag says.
fn open(path: &str) -> image::ImageResult<RgbaImage> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture.into_rgba8())
}

/// Rings over a chequerboard.
fn test_picture() -> RgbaImage {
    RgbaImage::from_fn(640, 480, |x, y| {
        let ring = (f32::hypot(x as f32 - 320.0, y as f32 - 240.0) / 6.0).sin() * 0.5 + 0.5;
        let square = if (x / 40 + y / 40) % 2 == 0 { 230 } else { 60 };
        Rgba([square, (ring * 255.0) as u8, (x * 255 / 639) as u8, 255])
    })
}

fn bilinear(picture: &RgbaImage, x: f32, y: f32) -> [f32; 4] {
    let (left, top, mut sum) = ((x - 0.5).floor(), (y - 0.5).floor(), [0.0; 4]);
    for (column, row) in [(left, top), (left + 1.0, top), (left, top + 1.0), (left + 1.0, top + 1.0)] {
        let weight = (1.0 - (x - 0.5 - column).abs()) * (1.0 - (y - 0.5 - row).abs());
        if let Some(texel) =
            picture.get_pixel_checked(column as u32, row as u32).filter(|_| column >= 0.0 && row >= 0.0)
        {
            sum.iter_mut().zip(texel.0).for_each(|(sum, channel)| *sum += weight * f32::from(channel));
        }
    }
    sum
}
