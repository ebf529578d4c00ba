//! Gets a page's samples as they are stored. The decoder refuses palettes and RGB of fewer than 8 bits, and drops a
//! fourth sample that is not alpha. It does none of that to a grey page, so it is shown a colour tag that says grey.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use tiff::TiffResult;
use tiff::tags::{ByteOrder, PhotometricInterpretation, Tag};

pub(super) type Decoder = tiff::decoder::Decoder<RawSamples>;

const BIG_TIFF_VERSION: u16 = 43;

pub(super) struct RawSamples {
    file: BufReader<File>,
    position: u64,
    /// Where the low byte of the tag's value is.
    patched: Option<u64>,
}

impl RawSamples {
    pub fn new(file: BufReader<File>) -> Self {
        Self { file, position: 0, patched: None }
    }
}

/// Reads the current page's header again, as that of a grey page.
pub(super) fn reopen_as_grey(decoder: &mut Decoder, index: usize) -> TiffResult<()> {
    decoder.goto_offset(2)?;
    let (count_bytes, entry_bytes, value_at) =
        if decoder.read_short()? == BIG_TIFF_VERSION { (8, 20, 12) } else { (2, 12, 8) };
    let low_byte = u64::from(decoder.byte_order() == ByteOrder::BigEndian);
    let first = decoder.ifd_pointer().map_or(0, |directory| directory.0) + count_bytes;
    // The decoder has refused any page without the tag.
    for entry in (first..).step_by(entry_bytes) {
        decoder.goto_offset_u64(entry)?;
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            decoder.inner().patched = Some(entry + value_at + low_byte);
            break;
        }
    }
    decoder.seek_to_image(index)
}

impl Read for RawSamples {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let offset = self.patched.and_then(|patched| patched.checked_sub(self.position));
        if let Some(offset) = offset.filter(|&offset| offset < count as u64) {
            buffer[offset as usize] = PhotometricInterpretation::BlackIsZero.to_u16() as u8;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for RawSamples {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match to {
            // Strips mostly follow one another, and this keeps what is buffered.
            SeekFrom::Start(position) => {
                self.file.seek_relative(position.wrapping_sub(self.position) as i64)?;
                self.position = position;
            }
            _ => self.position = self.file.seek(to)?,
        }
        Ok(self.position)
    }
}
