//! JPEG files. `image`'s decoder is called directly, since through `image` it fills a truncated file with grey.

use std::fs::File;
use std::io::{BufReader, Read, Seek, Write};

use anyhow::{Context, Error, Result};
use texfetch::image::codecs::jpeg::JpegEncoder;
use texfetch::image::metadata::Orientation;
use texfetch::image::{ExtendedColorType, ImageEncoder};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::{ZByteReaderTrait, ZCursor};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::file::{check_claim, cut_short, damaged, unsupported};
use super::{Description, FileFormat, Source, zeroed};
use crate::job::Scalar;

/// Each block of 8×8 takes at least a bit.
const MOST_PIXELS_IN_A_BYTE: u64 = 64 * 8;
const QUALITY: u8 = 95;

pub(super) fn open(mut file: BufReader<File>, length: u64) -> Result<Source> {
    let header = after_header(&mut file)?;
    let (info, stored) = header.info().zip(header.input_colorspace()).context("it has no frame")?;
    let (space, channels) = if stored == ColorSpace::Luma { (stored, 1) } else { (ColorSpace::RGB, 3) };
    let description = Description {
        profile: header.icc_profile(),
        ..Description::picture(FileFormat::Jpeg, Scalar::U8, channels, [info.width, info.height].map(u32::from))
    };
    check_claim(description.extent, length, MOST_PIXELS_IN_A_BYTE)?;
    let (orientation, size) = (header.exif().and_then(|exif| Orientation::from_exif_chunk(exif)), description.bytes());
    drop(header);
    let decode = move || {
        let (mut encoded, mut bytes) = (Vec::new(), zeroed(size)?);
        file.rewind()?;
        file.read_to_end(&mut encoded)?;
        let mut decoder = after_header(ZCursor::new(&encoded[..]))?;
        decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(space));
        decoder.decode_into(&mut bytes).map_err(explain)?;
        Ok(bytes)
    };
    Ok(Source::new(description, decode).oriented(orientation).with_cmyk_warning(info.components == 4))
}

/// It is lenient so far, since cameras leave stray bytes between headers.
fn after_header<R: ZByteReaderTrait>(file: R) -> Result<JpegDecoder<R>> {
    let options = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(file, options);
    decoder.decode_headers().map_err(explain)?;
    Ok(decoder)
}

fn explain(error: DecodeErrors) -> Error {
    match error {
        DecodeErrors::ExhaustedData | DecodeErrors::IoErrors(_) => cut_short(),
        DecodeErrors::Unsupported(scheme) => unsupported(FileFormat::Jpeg, format!("{scheme:?}").trim()),
        DecodeErrors::FormatStatic(cause) if cause.contains("not supported") => unsupported(FileFormat::Jpeg, cause),
        other => damaged(other),
    }
}

pub(super) fn write(file: impl Write, description: &Description, bytes: &[u8]) -> Result<()> {
    let mut encoder = JpegEncoder::new_with_quality(file, QUALITY);
    if let Some(profile) = &description.profile {
        encoder.set_icc_profile(profile.clone())?;
    }
    let [width, height, _] = description.extent.sizes();
    let colour = if description.channels == 1 { ExtendedColorType::L8 } else { ExtendedColorType::Rgb8 };
    Ok(encoder.write_image(bytes, width, height, colour)?)
}
