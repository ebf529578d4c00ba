//! Folds a panorama into a mipmapped cubemap, and mirrors it in four balls, each rougher than the last.
//!
//!     cargo run --release --example cubemap -- [PANORAMA [OUTPUT.png]]
//!
//! The panorama is equirectangular. With no argument it draws its own. The output is `cubemap.png` unless it is named.

use std::error::Error;

use texfetch::image::{self, Rgba, RgbaImage};
use texfetch::{AddressMode, ArrayShape, Device, TextureDesc};

const EDGE: u32 = 512;
const BALL: u32 = 300;

const HELPERS: &str = "
    fn from_panorama(d: vec3f) -> vec4f {
        return tex2D(panorama, 0.5 + atan2(d.x, -d.z) / 6.2831853, acos(normalize(d).y) / 3.1415927);
    }

    fn to_bytes(colour: vec4f) -> vec4u {
        return vec4u(255.0 * colour + 0.5);
    }";

const FOLD: &str = "
    let p = (vec2f(f32(x), f32(y)) + 0.5) / f32(width) * 2.0 - 1.0;
    let faces = array(
        vec3f(1, -p.y, -p.x), vec3f(-1, -p.y, p.x), vec3f(p.x, 1, p.y),
        vec3f(p.x, -1, -p.y), vec3f(p.x, -p.y, 1), vec3f(-p.x, -p.y, -1),
    );
    return to_bytes(from_panorama(faces[z]));";

const MIRROR: &str = "
    let p = (vec2f(f32(x % height), f32(y)) + 0.5) / f32(height) * 2.2 - 1.1;
    let normal = vec3f(p.x, -p.y, sqrt(max(1.0 - dot(p, p), 0.0)));
    let d = reflect(vec3f(0, 0, -1), normal);
    let colour = select(texCubemapLod(sky, d.x, d.y, d.z, 2 * (x / height)), from_panorama(d), direct == 1);
    return to_bytes(mix(vec4f(0.1, 0.1, 0.12, 1.0), colour, saturate((1.0 - length(p)) * f32(height) / 2.2)));";

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let picture = match arguments.next() {
        Some(path) => image::open(&path).map_err(|cause| format!("{path}: {cause}"))?.into_rgba8(),
        None => sunset(),
    };
    let (gpu, output) = (Device::new()?, arguments.next().unwrap_or("cubemap.png".into()));
    let linear = TextureDesc::default().linear().normalized_float().normalized_coords();
    let around = TextureDesc { address_mode: [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Clamp], ..linear };
    let panorama = gpu.texture(&gpu.upload_image(&picture.into())?, &around)?;

    let shape = ArrayShape::cubemap(EDGE);
    let cube = gpu.alloc_mipmapped::<[u8; 4]>(shape, shape.full_levels())?;
    gpu.map(FOLD).with_helpers(HELPERS).bind("panorama", &panorama).run(&cube.level(0)?)?;
    for level in 1..cube.levels() {
        let mean = "let p = 8 * x; let q = 2 * y;
            return (surfCubemapread(finer, p, q, z) + surfCubemapread(finer, p + 4, q, z)
                + surfCubemapread(finer, p, q + 1, z) + surfCubemapread(finer, p + 4, q + 1, z) + 2) / 4;";
        gpu.map(mean).bind("finer", &gpu.surface(&cube.level(level - 1)?)?).run(&cube.level(level)?)?;
    }

    let sky = gpu.texture(&cube, &TextureDesc { seamless_cubemap: true, ..linear.trilinear() })?;
    let out = gpu.alloc_pitched::<[u8; 4]>(4 * BALL, BALL)?;
    let mirror = gpu.map(MIRROR).with_helpers(HELPERS).bind("panorama", &panorama).bind("sky", &sky);
    let render =
        |direct: bool| mirror.clone().bind("direct", direct).run(&out).and_then(|()| out.read_image::<Rgba<u8>>());
    let (balls, direct) = (render(false)?, render(true)?);

    // The smooth ball must look as it does when it reads the panorama itself.
    let first_ball = || (0..BALL).flat_map(|y| (0..BALL).map(move |x| (x, y)));
    let differences =
        first_ball().flat_map(|at| balls[at].0.into_iter().zip(direct[at].0).map(|(a, b)| f64::from(a.abs_diff(b))));
    let mean_difference = differences.sum::<f64>() / f64::from(4 * BALL * BALL);
    assert!(mean_difference < 4.0, "the cubemap is {mean_difference} from its panorama");
    balls.save(&output).map_err(|cause| format!("{output}: {cause}"))?;
    println!("wrote {output}; the smooth ball is {mean_difference:.2} of 255 from the panorama");
    Ok(())
}

/// A sky with a low sun, over a tiled floor.
fn sunset() -> RgbaImage {
    RgbaImage::from_fn(2048, 1024, |x, y| {
        let (around, up) =
            (x as f32 / 2048.0 * std::f32::consts::TAU, (0.5 - (y as f32 + 0.5) / 1024.0) * std::f32::consts::PI);
        let colour = if up > 0.0 {
            let (sun, height) =
                ((0.02 / (2.0 - 2.0 * (around - 0.8).cos() + (up - 0.35).powi(2))).min(1.0), up.sin().sqrt());
            [1.0 - 0.85 * height + sun, 0.6 - 0.25 * height + sun, 0.35 + 0.5 * height + 0.6 * sun]
        } else {
            let (distance, (sin, cos)) = (2.0 / (-up).tan(), around.sin_cos());
            let tile = ((distance * sin).floor() + (distance * cos).floor()).rem_euclid(2.0) - 0.5;
            [0.55, 0.45, 0.4].map(|grey| grey + 0.7 * tile * (-distance / 8.0).exp())
        };
        let [r, g, b] = colour.map(|channel| (channel * 255.0) as u8);
        Rgba([r, g, b, 255])
    })
}
