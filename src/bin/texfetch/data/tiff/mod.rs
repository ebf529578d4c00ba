//! TIFF files, whose pages are the slices of a volume. `image`'s codec is called directly, since through `image` it
//! has no pages, no signed scalars, and no grey with floats or alpha.

mod page;
mod raw;
mod write;

use std::fs::File;
use std::io::{BufReader, ErrorKind};

use anyhow::{Error, Result, ensure};
use page::Page;
use raw::{Decoder, RawSamples};
use texfetch::image::metadata::Orientation;
use tiff::TiffError;
use tiff::decoder::Limits;
use tiff::tags::Tag;
pub(super) use write::write;

use super::file::{cut_short, damaged, unsupported};
use super::{Description, FileFormat, Source, zeroed};

/// Classic TIFF and BigTIFF, in each byte order.
pub(super) const MAGICS: [&[u8; 4]; 4] = [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"];

pub(super) fn open(file: BufReader<File>) -> Result<Source> {
    read_headers(file).map_err(explain)
}

fn read_headers(file: BufReader<File>) -> Result<Source> {
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = usize::MAX;
    let mut decoder = Decoder::new(RawSamples::new(file))?.with_limits(limits);
    let pages = pages(&mut decoder)?;
    let (index, first) = &pages[0];
    for (index, page) in &pages {
        let cause = format!("page {} differs from the first in size or kind, so they form no volume", index + 1);
        ensure!(page.matches(first), unsupported(FileFormat::Tiff, cause));
    }
    decoder.seek_to_image(*index)?;
    check_stack(&mut decoder, pages.len())?;

    let [width, height] = first.size;
    let depth = if pages.len() > 1 { pages.len().try_into()? } else { 0 };
    let description = Description {
        alpha: first.alpha,
        profile: decoder.get_tag_u8_vec(Tag::IccProfile).ok(),
        ..Description::picture(FileFormat::Tiff, first.scalar, first.channels(), [width, height, depth])
    };
    let (orientation, is_cmyk) = (first.orientation.and_then(Orientation::from_exif), first.is_cmyk());
    let size = description.bytes();
    let decode = move || {
        let mut bytes = zeroed(size)?;
        for ((index, page), slice) in pages.iter().zip(bytes.chunks_exact_mut(size / pages.len())) {
            page.decode(&mut decoder, *index, slice).map_err(explain)?;
        }
        Ok(bytes)
    };
    Ok(Source::new(description, decode).oriented(orientation).with_cmyk_warning(is_cmyk))
}

/// Each with its index. Those marked as smaller copies of another, such as thumbnails, are left out.
fn pages(decoder: &mut Decoder) -> Result<Vec<(usize, Page)>> {
    let mut pages = Vec::new();
    for index in 0.. {
        if decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType)?.is_none_or(|flags| flags & 1 == 0) {
            pages.push((index, Page::read(decoder)?));
        }
        if !decoder.more_images() {
            break;
        }
        decoder.next_image()?;
    }
    ensure!(!pages.is_empty(), unsupported(FileFormat::Tiff, "its pages are only previews, as in a camera's raw file"));
    Ok(pages)
}

/// ImageJ and tifffile can store a stack's slices behind a single page, and say so in its description. ImageJ also
/// stores channels and times as further slices.
fn check_stack(decoder: &mut Decoder, pages: usize) -> Result<()> {
    let text = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let imagej = text.strip_prefix("ImageJ=").unwrap_or_default();
    let count = |key| imagej.lines().find_map(|line| line.strip_prefix(key)?.parse::<usize>().ok()).unwrap_or(1);
    let has_all_pages = count("images=") <= pages && !text.contains(r#""truncated": true"#);
    ensure!(has_all_pages, unsupported(FileFormat::Tiff, "it is a stack whose slices have no pages"));
    let axes = ["channels=", "slices=", "frames="].into_iter().filter(|&key| count(key) > 1);
    ensure!(axes.count() <= 1, unsupported(FileFormat::Tiff, "it is a hyperstack, whose pages form several axes"));
    Ok(())
}

fn explain(error: Error) -> Error {
    match error.downcast() {
        Ok(TiffError::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => cut_short(),
        Ok(TiffError::UnsupportedError(cause)) => unsupported(FileFormat::Tiff, cause),
        Ok(other) => damaged(other),
        Err(ours) => ours,
    }
}
