//! Resamples a picture without writing a kernel, and puts four results side by side in `resampled.png`:
//! the picture itself, a turn with mirrored edges, a floor in perspective, and a swirl.

use std::error::Error;

use texfetch::image::RgbImage;
use texfetch::ops::{self, Interpolation, Matrix, Options};
use texfetch::{AddressMode, Device};

const EDGE: u32 = 128;
/// From one result to the next.
const STEP: u32 = EDGE + 16;
/// The warps are made this much larger and then shrunk, which antialiases them.
const LARGE: u32 = 4 * EDGE;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Device::new()?;
    let (picture, warped) = (gpu.alloc_pitched::<[u8; 3]>(LARGE, LARGE)?, gpu.alloc_pitched::<[u8; 3]>(LARGE, LARGE)?);
    let sheet = gpu.alloc_pitched::<[u8; 3]>(3 * STEP + EDGE, EDGE)?;
    sheet.memset(255)?;
    let panel = |index: u32| sheet.sub_box([index * STEP, 0, 0], [EDGE, EDGE]);
    let beyond = |address| Options { address: Some(address), ..Options::default() };

    picture.write(&pixels(colour))?;
    ops::resize(&picture, &panel(0)?, Interpolation::Linear)?;

    ops::warp(&picture, &warped, Matrix::rotation(30.0, [LARGE; 2], [LARGE; 2])?, beyond(AddressMode::Mirror))?;
    ops::resize(&warped, &panel(1)?, Interpolation::Linear)?;

    // A matrix maps each output pixel to its place in the input. The last row divides.
    let size = f64::from(LARGE);
    let floor = [[1.0, 0.5, -0.5 * size], [0.0, 2.9, 0.0], [0.0, 1.0 / size, 0.2]];
    ops::warp(&picture, &warped, floor, beyond(AddressMode::Wrap))?;
    ops::resize(&warped, &panel(2)?, Interpolation::Linear)?;

    ops::remap(&picture, ops::Field::host(&gpu, &pixels(swirl), [LARGE; 2])?, &warped, Interpolation::Cubic)?;
    ops::resize(&warped, &panel(3)?, Interpolation::Linear)?;

    let sheet: RgbImage = sheet.read_image()?;
    // The first square is of one colour, and the swirl leaves it where it was.
    assert_eq!([4, 3 * STEP + 4].map(|x| sheet[(x, 4)].0), [colour(0, 0); 2]);
    sheet.save("resampled.png")?;
    println!("wrote resampled.png");
    Ok(())
}

fn pixels<T>(pixel: fn(u32, u32) -> T) -> Vec<T> {
    (0..LARGE * LARGE).map(|index| pixel(index % LARGE, index / LARGE)).collect()
}

/// A chequerboard of 8 × 8, whose dark squares each have their own colour.
fn colour(x: u32, y: u32) -> [u8; 3] {
    let [column, row] = [x, y].map(|index| (index * 8 / LARGE) as u8);
    if (column + row) % 2 == 0 { [20 + 32 * column, 50 + 16 * row, 160 - 16 * column] } else { [240; 3] }
}

/// Turns about the centre, by an angle that falls to zero at the edge.
fn swirl(x: u32, y: u32) -> [f32; 2] {
    let centre = (LARGE - 1) as f32 / 2.0;
    let (x, y) = (x as f32 - centre, y as f32 - centre);
    let (sin, cos) = (3.0 * (1.0 - x.hypot(y) / centre).max(0.0).powi(2)).sin_cos();
    [centre + x * cos - y * sin, centre + x * sin + y * cos]
}
