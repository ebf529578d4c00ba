//! Writes any scalar with 1 to 4 channels, uncompressed, with a page for each slice.

use std::io::{Seek, Write};

use anyhow::Result;
use tiff::Directory;
use tiff::encoder::{Rational, TiffEncoder, TiffKind};
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation, ResolutionUnit, SampleFormat, Tag, Type};

use crate::data::{Alpha, Description};

const STRIP_BYTES: usize = 1 << 20;
/// More than a page's tags take, without its profile and its list of strips.
const DIRECTORY_BYTES: usize = 512;

pub fn write(file: impl Write + Seek, description: &Description, bytes: &[u8]) -> Result<()> {
    let directories = description.extent.sizes()[2] as usize * DIRECTORY_BYTES + bytes.len() / (STRIP_BYTES / 16);
    if u32::try_from(bytes.len() + directories + description.profile.as_ref().map_or(0, Vec::len)).is_ok() {
        write_pages(TiffEncoder::new(file)?, description, bytes)
    } else {
        write_pages(TiffEncoder::new_big(file)?, description, bytes)
    }
}

fn write_pages<W, K>(mut encoder: TiffEncoder<W, K>, description: &Description, bytes: &[u8]) -> Result<()>
where
    W: Write + Seek,
    K: TiffKind,
{
    let Description { scalar, channels, alpha, .. } = *description;
    let [width, height, depth] = description.extent.sizes();
    let row_bytes = width as usize * description.texel_bytes();
    let rows_in_a_strip = STRIP_BYTES.div_ceil(row_bytes);
    let colours = if channels < 3 { PhotometricInterpretation::BlackIsZero } else { PhotometricInterpretation::RGB };
    let format = match scalar.letter() {
        'u' => SampleFormat::Uint,
        'i' => SampleFormat::Int,
        _ => SampleFormat::IEEEFP,
    };
    let mut profile = description.profile.as_deref();
    for slice in bytes.chunks_exact(bytes.len() / depth as usize) {
        let mut page = encoder.image_directory()?;
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for strip in slice.chunks(rows_in_a_strip * row_bytes) {
            offsets.push(K::convert_offset(page.write_data(strip)?)?);
            lengths.push(strip.len().try_into()?);
        }
        page.write_tag(Tag::ImageWidth, width)?;
        page.write_tag(Tag::ImageLength, height)?;
        page.write_tag(Tag::BitsPerSample, &vec![8 * scalar.bytes() as u16; channels as usize][..])?;
        page.write_tag(Tag::Compression, CompressionMethod::None.to_u16())?;
        page.write_tag(Tag::PhotometricInterpretation, colours.to_u16())?;
        page.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
        page.write_tag(Tag::SamplesPerPixel, channels as u16)?;
        page.write_tag(Tag::RowsPerStrip, height.min(rows_in_a_strip as u32))?;
        page.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
        page.write_tag(Tag::XResolution, Rational { n: 1, d: 1 })?;
        page.write_tag(Tag::YResolution, Rational { n: 1, d: 1 })?;
        page.write_tag(Tag::ResolutionUnit, ResolutionUnit::None.to_u16())?;
        page.write_tag(Tag::SampleFormat, &vec![format.to_u16(); channels as usize][..])?;
        if channels.is_multiple_of(2) {
            let last = match alpha {
                Alpha::None => ExtraSamples::Unspecified,
                Alpha::Straight => ExtraSamples::UnassociatedAlpha,
                Alpha::Premultiplied => ExtraSamples::AssociatedAlpha,
            };
            page.write_tag(Tag::ExtraSamples, last.to_u16())?;
        }
        if let Some(profile) = profile.take() {
            let entry = page.write_entry_bytes(Type::UNDEFINED, profile)?;
            page.extend_from(&Directory::from_iter([(Tag::IccProfile, entry)]));
        }
        page.finish()?;
    }
    Ok(())
}
