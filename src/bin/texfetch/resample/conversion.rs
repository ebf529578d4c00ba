//! The scalars on the way from an input to its output: the one that is resampled, and the one that a format can hold.

use anyhow::{Result, bail, ensure};
use texfetch::Extent;
use texfetch::ops::Interpolation;

use crate::data::{Alpha, Description, FileFormat, convert, value_range};
use crate::job::Scalar;

/// Up to here, blending integers in f32 is right to within 1.
const GREATEST_BLENDED_INTEGER: f64 = (1 << 20) as f64;
const ALTERNATIVE: &str = "write a .tif or a .npy";

/// What `format` makes of `input`, or why it cannot hold it.
pub fn describe_output(input: &Description, format: FileFormat, extent: Extent) -> Result<Description> {
    use FileFormat::{Exr, Jpeg, Npy, Png, Tiff};
    let Description { scalar, channels, alpha, .. } = *input;
    // The integers of an array have no known range, so they are never scaled.
    let has_white = input.is_boolean || (input.format != Npy && matches!(scalar, Scalar::U8 | Scalar::U16));
    let scalar = match (format, scalar) {
        (Npy | Tiff, _) | (Png, Scalar::U8 | Scalar::U16) | (Jpeg, Scalar::U8) => scalar,
        (Exr, Scalar::F16 | Scalar::F32 | Scalar::U32) => scalar,
        (Exr, Scalar::F64) => Scalar::F32,
        (Exr, _) if has_white => Scalar::F32,
        (Jpeg, _) if has_white => Scalar::U8,
        (Exr, _) => bail!("OpenEXR holds floats, not {scalar}: {ALTERNATIVE}"),
        (Png, _) => bail!("PNG holds u8 or u16, not {scalar}: {ALTERNATIVE}"),
        (Jpeg, _) => bail!("JPEG holds u8, not {scalar}: {ALTERNATIVE}"),
    };
    let alpha = match format {
        Jpeg if alpha != Alpha::None => bail!("JPEG holds no alpha: write a .png or a .tif"),
        Jpeg if channels.is_multiple_of(2) => bail!("JPEG holds 1 or 3 channels, not {channels}: {ALTERNATIVE}"),
        Png if alpha != Alpha::None => Alpha::Straight,
        Exr if alpha != Alpha::None => Alpha::Premultiplied,
        Tiff if input.format == Npy && channels == 4 && matches!(scalar, Scalar::U8 | Scalar::U16) => Alpha::Straight,
        _ => alpha,
    };
    if !matches!(format, Npy | Tiff) {
        ensure!(extent.depth <= 1, "{format} holds no volume of {extent}: {ALTERNATIVE}");
        let most = if format == Jpeg { u16::MAX.into() } else { i32::MAX as u32 };
        ensure!(extent.width.max(extent.height) <= most, "{format} holds at most {most} pixels a side, not {extent}");
    }
    let is_boolean = input.is_boolean && format == Npy;
    let output = Description { format, scalar, extent, alpha, is_boolean, ..input.clone() };
    ensure!(isize::try_from(output.bytes()).is_ok(), "an output of {extent} is too large for any memory");
    Ok(output)
}

/// The input in a scalar that the library resamples, and that scalar.
pub fn for_resampling(bytes: Vec<u8>, scalar: Scalar, interpolation: Interpolation) -> Result<(Vec<u8>, Scalar)> {
    let is_nearest = interpolation == Interpolation::Nearest;
    let (narrow, limits, hint) = match scalar {
        Scalar::F64 => (Scalar::F32, f32::MIN.into()..=f32::MAX.into(), "it is computed in f32"),
        Scalar::U64 if is_nearest => (Scalar::U32, 0.0..=u32::MAX.into(), "it is copied in 32 bits"),
        Scalar::I64 if is_nearest => (Scalar::I32, i32::MIN.into()..=i32::MAX.into(), "it is copied in 32 bits"),
        Scalar::U32 | Scalar::I32 | Scalar::U64 | Scalar::I64 if !is_nearest => (
            Scalar::F32,
            -GREATEST_BLENDED_INTEGER..=GREATEST_BLENDED_INTEGER,
            "integers are blended only up to 2^20: give --interpolation nearest, or convert it to floats",
        ),
        _ => return Ok((bytes, scalar)),
    };
    let (least, greatest) = value_range(&bytes, scalar);
    for value in [least, greatest] {
        ensure!(limits.contains(&value), "it holds {value:?}, but {hint}");
    }
    let largest = greatest.max(-least);
    ensure!(largest == 0.0 || largest >= f32::MIN_POSITIVE.into(), "its largest value is {largest:?}, but {hint}");
    Ok((convert(bytes, scalar, narrow, None)?, narrow))
}

/// Turns the resampled `bytes`, which hold `scalar` with the input's range and alpha, into those of the output.
pub fn for_writing(bytes: Vec<u8>, scalar: Scalar, input: &Description, output: &Description) -> Result<Vec<u8>> {
    let (from_white, to_white) = (white(input), white(output));
    let changes_alpha = input.alpha != Alpha::None && input.alpha != output.alpha;
    let adjust = |values: &mut [f64]| {
        if changes_alpha {
            for texel in values.chunks_exact_mut(input.channels as usize) {
                let (alpha, colours) = texel.split_last_mut().expect("a texel has channels");
                let factor = match *alpha / from_white {
                    opacity if output.alpha == Alpha::Premultiplied => opacity,
                    0.0 => 0.0,
                    opacity => opacity.recip(),
                };
                colours.iter_mut().for_each(|colour| *colour *= factor);
            }
        }
        // Cubic interpolation can overshoot a boolean.
        let most = if input.is_boolean { 1.0 } else { f64::INFINITY };
        values.iter_mut().for_each(|value| *value = value.clamp(f64::NEG_INFINITY, most) * (to_white / from_white));
    };
    let is_adjusted = changes_alpha || from_white != to_white || input.is_boolean;
    convert(bytes, scalar, output.scalar, is_adjusted.then_some(&adjust))
}

/// The value of full intensity.
fn white(description: &Description) -> f64 {
    match description.scalar {
        scalar if scalar.is_float() || description.is_boolean => 1.0,
        scalar => 2_f64.powi(8 * scalar.bytes() as i32 - i32::from(scalar.letter() == 'i')) - 1.0,
    }
}
