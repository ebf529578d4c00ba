//! What a job's memory holds at the start. Pictures are converted to its channels and its scalar.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use texfetch::image::{DynamicImage, ImageBuffer, Rgba32FImage};

use super::{Array, Content, Description, Source, convert, npy, open, random};
use crate::job::{Memory, Scalar};

/// The bytes of the first levels. The others stay zero.
pub fn contents(memory: &Memory, folder: &Path) -> Result<Vec<Vec<u8>>> {
    if let Some(seed) = memory.random {
        return random::levels(memory, seed);
    }
    let paths = memory.files()?.into_iter().map(|name| folder.join(name));
    (0..).zip(paths).map(|(level, path)| load(&path, memory, level).context(path.display().to_string())).collect()
}

fn load(path: &Path, memory: &Memory, level: u32) -> Result<Vec<u8>> {
    match open(path)? {
        Content::Array(array) => load_array(array, memory.scalar, &memory.shape(level)),
        Content::Picture(picture) => load_picture(picture, memory, level),
    }
}

/// Axes of length 1 do not count.
fn load_array(array: Array, scalar: Scalar, shape: &[u64]) -> Result<Vec<u8>> {
    let (found, code) = (array.scalar, npy::code(scalar));
    ensure!(found == scalar, "it holds {found}, but the memory holds {scalar}: convert it with `astype('{code}')`");
    let long_axes = |shape: &[u64]| shape.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>();
    ensure!(
        long_axes(shape) == long_axes(&array.shape),
        "its shape is {:?}, but the memory's is {shape:?} (depth, height, width, channels)",
        array.shape
    );
    array.read()
}

fn load_picture(picture: Source, memory: &Memory, level: u32) -> Result<Vec<u8>> {
    let (found, extent) = (picture.description.clone(), memory.array_shape().level(level).extent);
    ensure!(found.extent.sizes() == extent.sizes(), "the image is {}, but the memory is {extent}", found.extent);
    let bytes = picture.decode()?;
    let both_float = found.scalar.is_float() && memory.scalar.is_float();
    let (bytes, scalar) = if found.channels == memory.channels && (found.scalar == memory.scalar || both_float) {
        (bytes, found.scalar)
    } else {
        recoloured(dynamic(bytes, &found)?, memory)?
    };
    convert(bytes, scalar, memory.scalar, None)
}

/// The slices of a volume follow one another as rows.
fn dynamic(bytes: Vec<u8>, found: &Description) -> Result<DynamicImage> {
    let [width, height, depth] = found.extent.sizes();
    let height = height.checked_mul(depth).context("it has too many rows to be converted")?;
    macro_rules! picture {
        ($samples:expr, $grey:ident, $grey_alpha:ident, $colour:ident, $colour_alpha:ident) => {
            match found.channels {
                1 => ImageBuffer::from_raw(width, height, $samples).map(DynamicImage::$grey),
                2 => ImageBuffer::from_raw(width, height, $samples).map(DynamicImage::$grey_alpha),
                3 => ImageBuffer::from_raw(width, height, $samples).map(DynamicImage::$colour),
                _ => ImageBuffer::from_raw(width, height, $samples).map(DynamicImage::$colour_alpha),
            }
        };
    }
    let picture = match found.scalar {
        Scalar::U8 => picture!(bytes, ImageLuma8, ImageLumaA8, ImageRgb8, ImageRgba8),
        Scalar::U16 => {
            picture!(bytemuck::pod_collect_to_vec(&bytes), ImageLuma16, ImageLumaA16, ImageRgb16, ImageRgba16)
        }
        scalar if scalar.is_float() => {
            let samples: Vec<f32> = bytemuck::pod_collect_to_vec(&convert(bytes, scalar, Scalar::F32, None)?);
            let widened = samples.chunks_exact(found.channels as usize).flat_map(|texel| match *texel {
                [grey] => [grey, grey, grey, 1.0],
                [grey, alpha] => [grey, grey, grey, alpha],
                _ => [texel[0], texel[1], texel[2], texel.get(3).copied().unwrap_or(1.0)],
            });
            Rgba32FImage::from_raw(width, height, widened.collect()).map(DynamicImage::ImageRgba32F)
        }
        scalar => bail!("an image of {scalar} fills only memory of {scalar} with as many channels"),
    };
    Ok(picture.expect("a source decodes to its own size"))
}

/// The samples in the memory's channels, and their scalar.
fn recoloured(picture: DynamicImage, memory: &Memory) -> Result<(Vec<u8>, Scalar)> {
    macro_rules! samples {
        ($grey:ident, $grey_alpha:ident, $colour:ident, $colour_alpha:ident) => {
            bytemuck::pod_collect_to_vec(&match memory.channels {
                1 => picture.$grey().into_raw(),
                2 => picture.$grey_alpha().into_raw(),
                3 => picture.$colour().into_raw(),
                _ => picture.$colour_alpha().into_raw(),
            })
        };
    }
    Ok(match memory.scalar {
        Scalar::U8 => (samples!(into_luma8, into_luma_alpha8, into_rgb8, into_rgba8), Scalar::U8),
        Scalar::U16 => (samples!(into_luma16, into_luma_alpha16, into_rgb16, into_rgba16), Scalar::U16),
        scalar if scalar.is_float() => (samples!(to_luma32f, to_luma_alpha32f, to_rgb32f, to_rgba32f), Scalar::F32),
        other => bail!("an image fills memory of u8, u16 or floats, not of {other}"),
    })
}
