//! Scans a phantom with a cone beam and reconstructs it, with the CUDA kernels of `kernels/cone_beam.cu`.
//!
//!     cargo run --release --example cone_beam -- [OUTPUT.png]
//!
//! The picture, `cone_beam.png` unless it is named, has the middle slice of the phantom and then of the result.

use std::error::Error;
use std::f32::consts::TAU;

use texfetch::image::{GrayImage, Luma};
use texfetch::{AddressMode, Argument, ArrayShape, Device, Source, TextureDesc};

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kernels/cone_beam.cu");
const VOXELS: u32 = 64;
const PIXELS: u32 = 96;
const VIEWS: u32 = 96;

/// A head in the manner of Shepp and Logan's, as the kernels' `Ellipsoid`: centre, radii, angle and density.
const HEAD: [[f32; 8]; 7] = [
    [0.0, 0.0, 0.0, 0.72, 0.92, 0.84, 0.0, 1.0],
    [0.0, 0.0, 0.0, 0.62, 0.82, 0.74, 0.0, -0.7],
    [0.24, 0.0, 0.0, 0.12, 0.32, 0.24, 0.3, -0.2],
    [-0.24, 0.0, 0.0, 0.16, 0.42, 0.28, -0.3, -0.2],
    [0.0, -0.42, -0.1, 0.2, 0.24, 0.4, 0.0, 0.2],
    [-0.1, 0.6, 0.0, 0.08, 0.06, 0.08, 0.0, 0.3],
    [0.12, 0.6, 0.0, 0.06, 0.08, 0.08, 0.0, 0.3],
];

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Device::new()?;
    let module = gpu.load(Source::file(KERNELS).define("ELLIPSOIDS", HEAD.len()).define("VIEWS", VIEWS))?;
    let scanner = [
        ("voxels", Argument::from(VOXELS)),
        ("pixels", Argument::from(PIXELS)),
        ("pixel_size", Argument::from(0.7)),
        ("source_distance", Argument::from(4 * VOXELS)),
    ];
    module.set("scanner", Argument::fields(scanner))?;
    module.write_symbol("ellipsoids", 0, &HEAD)?;
    let angles = (0..VIEWS).map(|view| TAU * view as f32 / VIEWS as f32);
    module.write_symbol("turns", 0, &angles.map(|angle| [angle.cos(), angle.sin()]).collect::<Vec<_>>())?;

    let phantom = gpu.alloc_array::<f32>([VOXELS; 3])?;
    let projections = gpu.alloc::<f32>((PIXELS * PIXELS * VIEWS) as usize)?;
    let filtered = gpu.alloc_array::<f32>(ArrayShape::layered([PIXELS; 2], VIEWS))?;
    let result = gpu.alloc::<f32>(VOXELS.pow(3) as usize)?;

    let linear = TextureDesc::default().linear().address(AddressMode::Border);
    let (block, grid) = ([16, 16], |edge: u32, depth| [edge.div_ceil(16), edge.div_ceil(16), depth]);
    let (each_voxel, each_pixel) = (grid(VOXELS, VOXELS), grid(PIXELS, VIEWS));
    module.kernel("draw_phantom")?.launch(each_voxel, block, (&gpu.surface(&phantom)?,))?;
    module.kernel("project")?.launch(each_pixel, block, (&projections, &gpu.texture(&phantom, &linear)?))?;
    module.kernel("filter_rows")?.launch(each_pixel, block, (&gpu.surface(&filtered)?, &projections))?;
    module.kernel("back_project")?.launch(each_voxel, block, (&result, &gpu.texture(&filtered, &linear)?))?;

    let volumes = [phantom.read()?, result.read()?];
    let error = relative_error(&volumes[0], &volumes[1]);
    assert!(error < 0.1, "the reconstruction is off by {error}");

    let output = std::env::args().nth(1).unwrap_or("cone_beam.png".into());
    middle_slices(&volumes).save(&output).map_err(|cause| format!("{output}: {cause}"))?;
    println!("wrote {output}: {VOXELS}³ voxels from {VIEWS} views, with an error of {:.1}%", 100.0 * error);
    Ok(())
}

/// The length of the difference over that of the phantom, within the sphere that every view sees.
fn relative_error(phantom: &[f32], result: &[f32]) -> f32 {
    let (mut difference, mut size, radius) = (0.0, 0.0, 0.5 * VOXELS as f32);
    for (index, (wanted, found)) in (0..).zip(phantom.iter().zip(result)) {
        let place = [index, index / VOXELS, index / VOXELS / VOXELS].map(|at| (at % VOXELS) as f32 + 0.5 - radius);
        if place.iter().map(|offset| offset * offset).sum::<f32>() < radius * radius {
            difference += (found - wanted).powi(2);
            size += wanted.powi(2);
        }
    }
    f32::sqrt(difference / size)
}

fn middle_slices(volumes: &[Vec<f32>; 2]) -> GrayImage {
    const ZOOM: u32 = 4;
    GrayImage::from_fn(2 * ZOOM * VOXELS, ZOOM * VOXELS, |x, y| {
        let (volume, x, y) = (&volumes[(x / ZOOM / VOXELS) as usize], x / ZOOM % VOXELS, y / ZOOM);
        Luma([(255.0 * volume[((VOXELS / 2 * VOXELS + y) * VOXELS + x) as usize]) as u8])
    })
}
