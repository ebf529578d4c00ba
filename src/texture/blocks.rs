//! Decodes compressed blocks on the host, for a view that the adapter cannot decode.

use std::ops::Range;
use std::sync::Arc;

use crate::desc::Strides;
use crate::memory::{ArrayMemory, Watch};
use crate::{ArrayShape, BlockFormat, Result, Untyped, ViewFormat};

/// An array of plain texels that follows some levels of an array of blocks.
pub(super) struct Decoded {
    pub texels: ArrayMemory,
    blocks: ArrayMemory,
    levels: Range<u32>,
    format: BlockFormat,
    changed: Arc<Watch>,
    /// Held while decoding, so that a second thread does not launch before the first has finished.
    decoding: parking_lot::Mutex<()>,
}

impl Decoded {
    pub fn new(blocks: &ArrayMemory, levels: Range<u32>, format: BlockFormat) -> Result<Self> {
        let first = blocks.shape.level(levels.start);
        let shape = ArrayShape { extent: ViewFormat::from(format).extent(first.extent), ..first };
        let texels = ArrayMemory::new(&blocks.allocation.device, format.decoded(), shape, levels.len() as u32)?;
        Ok(Self {
            texels,
            blocks: blocks.clone(),
            levels,
            format,
            changed: blocks.allocation.watch(),
            decoding: Default::default(),
        })
    }

    pub fn refresh(&self) -> Result<()> {
        let _decoding = self.decoding.lock();
        let changed = std::mem::take(&mut *self.changed.lock());
        let mut boxes = changed.iter().flat_map(|range| self.blocks.layout.rows_in(range));
        let decoded = boxes.try_for_each(|(level, first, size)| self.decode_rows(level as u32, first, size));
        decoded.inspect_err(|_| self.changed.lock().extend(changed.iter().cloned()))
    }

    fn decode_rows(&self, level: u32, first: [u64; 3], size: [u64; 3]) -> Result<()> {
        if !self.levels.contains(&level) {
            return Ok(());
        }
        let blocks = self.blocks.level::<Untyped>(level).span.part(first, size).peek::<u8>()?;
        let (block_bytes, texel_bytes) =
            (self.format.stored().bytes() as usize, self.format.decoded().bytes() as usize);
        let (columns, block_row) = (size[0] as usize / block_bytes, 4 * texel_bytes);
        let pitch = columns * block_row;
        let mut texels = vec![0; pitch * 4 * (size[1] * size[2]) as usize];
        for (index, block) in blocks.chunks_exact(block_bytes).enumerate() {
            let corner = index / columns * 4 * pitch + index % columns * block_row;
            for (y, row) in decode(self.format, block).chunks_exact(block_row).take(4).enumerate() {
                texels[corner + y * pitch..][..block_row].copy_from_slice(row);
            }
        }

        // A small level has fewer texels than its blocks.
        let target = self.texels.level::<Untyped>(level - self.levels.start);
        let (all, y) = (target.span.size, 4 * first[1]);
        let kept = [all[0].min(pitch as u64), (4 * size[1]).min(all[1].saturating_sub(y)), size[2]];
        let host = Strides::packed([pitch as u64, 4 * size[1], size[2]], 1);
        target.span.part([0, y, first[2]], kept).write(&texels, host)
    }
}

/// The 16 texels of a block in [`BlockFormat::decoded`], row by row, at the start of the result.
fn decode(format: BlockFormat, block: &[u8]) -> [u8; 128] {
    use BlockFormat::*;
    let (mut texels, decoded) = ([0; 128], format.decoded());
    let signed = matches!(format, Bc4Signed | Bc5Signed | Bc6hSigned);
    let words: &mut [[u8; 2]] = texels.as_chunks_mut().0;
    match format {
        Bc1 => bcdec_rs::bc1(block, &mut texels, 16),
        Bc2 => bcdec_rs::bc2(block, &mut texels, 16),
        Bc3 => bcdec_rs::bc3(block, &mut texels, 16),
        Bc7 => bcdec_rs::bc7(block, &mut texels, 16),
        Bc4Unsigned | Bc4Signed | Bc5Unsigned | Bc5Signed => {
            let (mut values, scale) = ([0.0; 32], if signed { 32767.0 } else { 65535.0 });
            let decode = if decoded.channels == 1 { bcdec_rs::bc4_float } else { bcdec_rs::bc5_float };
            decode(block, &mut values, 4 * decoded.channels as usize, signed);
            for (word, value) in words.iter_mut().zip(values) {
                *word = ((value.max(-1.0) * scale).round() as i32 as u16).to_le_bytes();
            }
        }
        Bc6hUnsigned | Bc6hSigned => {
            let mut halves = [0; 48];
            bcdec_rs::bc6h_half(block, &mut halves, 12, signed);
            for (index, half) in halves.into_iter().enumerate() {
                words[index / 3 * 4 + index % 3] = half.to_le_bytes();
            }
        }
    }
    texels
}
