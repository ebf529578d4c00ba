//! PNG files. Palettes and depths below 8 bits are expanded.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Write};

use anyhow::{Error, Result, ensure};
use texfetch::image::codecs::png::{CompressionType, FilterType, PngDecoder, PngEncoder};
use texfetch::image::{ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, Limits};

use super::file::{check_claim, cut_short, damaged, unsupported};
use super::{Description, FileFormat, Source, zeroed};
use crate::job::Scalar;

/// Deflate packs at most 1,032 bytes into one, and a pixel takes at least a bit.
const MOST_PIXELS_IN_A_BYTE: u64 = 1032 * 8;

pub(super) fn open(file: BufReader<File>, length: u64) -> Result<Source> {
    // These limits bound a row and the metadata, not the picture.
    let mut decoder = PngDecoder::with_limits(file, Limits::default()).map_err(explain)?;
    ensure!(!decoder.is_apng()?, unsupported(FileFormat::Png, "it is animated"));
    let (colour, (width, height)) = (decoder.color_type(), decoder.dimensions());
    let scalar = if colour.bytes_per_pixel() == colour.channel_count() { Scalar::U8 } else { Scalar::U16 };
    let description = Description {
        profile: decoder.icc_profile()?,
        ..Description::picture(FileFormat::Png, scalar, colour.channel_count().into(), [width, height])
    };
    check_claim(description.extent, length, MOST_PIXELS_IN_A_BYTE)?;
    let (orientation, size) = (decoder.orientation()?, description.bytes());
    let decode = move || {
        let mut bytes = zeroed(size)?;
        decoder.read_image(&mut bytes).map_err(explain)?;
        Ok(bytes)
    };
    Ok(Source::new(description, decode).oriented(Some(orientation)))
}

fn explain(error: ImageError) -> Error {
    match error {
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => cut_short(),
        ImageError::IoError(error) => error.into(),
        other => damaged(other),
    }
}

pub(super) fn write(file: impl Write, description: &Description, bytes: &[u8]) -> Result<()> {
    use ExtendedColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    let colours = if description.scalar == Scalar::U8 { [L8, La8, Rgb8, Rgba8] } else { [L16, La16, Rgb16, Rgba16] };
    let mut encoder = PngEncoder::new_with_quality(file, CompressionType::Fast, FilterType::Adaptive);
    if let Some(profile) = &description.profile {
        encoder.set_icc_profile(profile.clone())?;
    }
    let [width, height, _] = description.extent.sizes();
    Ok(encoder.write_image(bytes, width, height, colours[description.channels as usize - 1])?)
}
