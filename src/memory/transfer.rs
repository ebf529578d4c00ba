//! Copies a box of bytes between any two forms, at any alignment.
//!
//! wgpu's own copies want aligned rows, and are slow into large textures. So each piece goes the best way open to it:
//! a wgpu copy, a kernel, or two such steps through scratch memory.

use std::time::Duration;

use wgpu::{BufferUsages, COPY_BUFFER_ALIGNMENT, COPY_BYTES_PER_ROW_ALIGNMENT};

use super::chunks::Chunks;
use super::copy_kernel::{self, Side};
use super::tile::Tile;
use crate::Result;
use crate::desc::Strides;
use crate::device::{Pieces, SCRATCH_BYTES, Stream};

/// From this size on, a kernel is worth its compile where wgpu's copy would do.
const KERNEL_PAYS_BYTES: u64 = 1 << 20;
/// What the slowest GPUs copy, to keep a submission within its budget.
const BYTES_PER_NANOSECOND: u64 = 10;

/// The first corner of a box.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Linear(&'a Chunks, Strides),
    /// With the level, and the corner in bytes, rows and layers.
    Tiled(&'a Tile, u32, [u64; 3]),
    /// A source whose every row repeats the first `period` bytes of a buffer, from `phase` on.
    Pattern {
        buffer: &'a wgpu::Buffer,
        period: u64,
        phase: u64,
    },
}

impl<'a> Place<'a> {
    pub fn start_of(chunks: &'a Chunks) -> Self {
        Self::Linear(chunks, Strides::default())
    }

    pub fn at(self, offset: [u64; 3]) -> Self {
        match self {
            Self::Linear(chunks, strides) => Self::Linear(chunks, strides.at(offset)),
            Self::Tiled(tile, level, corner) => {
                Self::Tiled(tile, level, [0, 1, 2].map(|axis| corner[axis] + offset[axis]))
            }
            Self::Pattern { buffer, period, phase } => {
                Self::Pattern { buffer, period, phase: (phase + offset[0]) % period }
            }
        }
    }

    /// The bytes that no piece may split.
    fn granule(self) -> u64 {
        match self {
            Self::Tiled(tile, ..) => tile.layout.texel_bytes.into(),
            _ => 1,
        }
    }

    fn is_contiguous(self, size: [u64; 3]) -> bool {
        match self {
            Self::Linear(_, strides) => strides.is_contiguous(size),
            Self::Tiled(..) => false,
            Self::Pattern { .. } => true,
        }
    }

    /// How many bytes of a row, whole rows and whole layers of a box of `size` lie in the buffer that this starts in.
    fn room(self, size: [u64; 3]) -> [u64; 3] {
        match self {
            Self::Linear(chunks, strides) => strides.fitting(size, chunks.locate(strides.offset).2),
            _ => [u64::MAX; 3],
        }
    }

    /// The one wgpu resource that holds the box, if one does.
    fn side(self, size: [u64; 3]) -> Option<Side<'a>> {
        Some(match self {
            Self::Linear(chunks, strides) => {
                let (buffer, offset, _) = chunks.locate(strides.offset);
                let strides = Strides { offset, ..strides };
                (strides.range(size).end <= buffer.size()).then_some(Side::Buffer(buffer, strides))?
            }
            Self::Tiled(tile, level, [x, y, z]) => {
                Side::Tile(tile, level, [x / self.granule(), y, z].map(|at| at as u32))
            }
            Self::Pattern { buffer, period, phase } => Side::Pattern { buffer, period, phase },
        })
    }
}

/// The two boxes must not overlap.
pub(super) fn transfer(stream: &mut Stream<'_>, from: Place<'_>, to: Place<'_>, mut size: [u64; 3]) -> Result<()> {
    if from.is_contiguous(size) && to.is_contiguous(size) {
        size = [size.iter().product(), 1, 1];
    }
    let (granule, mut pieces) = (from.granule().max(to.granule()), Pieces::new(size));
    while let Some(at) = pieces.position() {
        let (from, to) = (from.at(at), to.at(at));
        let (in_source, in_target) = (from.room(size), to.room(size));
        let [columns, rows, layers] = [0, 1, 2].map(|axis| in_source[axis].min(in_target[axis]));
        let piece = pieces.take([(columns - columns % granule).max(granule), rows, layers]);
        let is_done = match (from.side(piece), to.side(piece)) {
            (Some(from), Some(to)) => copy_directly(stream, from, to, piece)?,
            _ => false,
        };
        if !is_done {
            copy_through_scratch(stream, from, to, piece)?;
        }
    }
    Ok(())
}

/// Cuts a box into pieces that fit scratch or staging memory, and gives each one's corner, size and strides there.
pub(super) fn staged_pieces(
    size: [u64; 3],
    for_tile: bool,
    chunk_bytes: u64,
) -> impl Iterator<Item = ([u64; 3], [u64; 3], Strides)> {
    let alignment = if for_tile { COPY_BYTES_PER_ROW_ALIGNMENT.into() } else { 1 };
    let mut pieces = Pieces::new(size);
    std::iter::from_fn(move || {
        let at = pieces.position()?;
        let piece = pieces.take(Strides::packed(size, alignment).fitting(size, SCRATCH_BYTES.min(chunk_bytes)));
        Some((at, piece, Strides::packed(piece, alignment)))
    })
}

fn copy_through_scratch(stream: &mut Stream<'_>, from: Place<'_>, to: Place<'_>, size: [u64; 3]) -> Result<()> {
    let for_tile = matches!(from, Place::Tiled(..)) || matches!(to, Place::Tiled(..));
    for (at, piece, strides) in staged_pieces(size, for_tile, stream.context.capabilities.hardware.chunk_bytes) {
        let scratch = Chunks::of(stream.scratch(strides.range(piece).end)?);
        transfer(stream, from.at(at), Place::Linear(&scratch, strides), piece)?;
        transfer(stream, Place::Linear(&scratch, strides), to.at(at), piece)?;
    }
    Ok(())
}

/// Returns whether one command could do it.
fn copy_directly(stream: &mut Stream<'_>, from: Side<'_>, to: Side<'_>, size: [u64; 3]) -> Result<bool> {
    let (hardware, bytes) = (&stream.context.capabilities.hardware, size.iter().product::<u64>());
    let kernel_reaches = |side: Side<'_>, is_target: bool| match side {
        Side::Buffer(buffer, _) | Side::Pattern { buffer, .. } => buffer.usage().contains(BufferUsages::STORAGE),
        Side::Tile(tile, ..) => tile.for_kernels && (!is_target || hardware.can_store(tile.format)),
    };
    let by_kernel = kernel_reaches(from, false) && kernel_reaches(to, true);
    let prefers_kernel = by_kernel && bytes >= KERNEL_PAYS_BYTES && !hardware.software;
    stream.expect(Duration::from_nanos(bytes / BYTES_PER_NANOSECOND))?;
    match (from, to) {
        // wgpu allows no command to read and write one resource.
        (Side::Buffer(source, _), Side::Buffer(target, _)) if source == target => return Ok(false),
        (Side::Tile(source, ..), Side::Tile(target, ..)) if source.texture == target.texture => return Ok(false),
        // Its copies between textures convert no format, and lose slices between layers and a volume.
        (Side::Tile(source, ..), Side::Tile(target, ..))
            if source.format != target.format || source.texture.dimension() != target.texture.dimension() =>
        {
            return Ok(false);
        }
        (Side::Buffer(source, first), Side::Buffer(target, second))
            if !prefers_kernel
                && first.is_contiguous(size)
                && second.is_contiguous(size)
                && (first.offset | second.offset | bytes).is_multiple_of(COPY_BUFFER_ALIGNMENT) =>
        {
            stream.encoder().copy_buffer_to_buffer(source, first.offset, target, second.offset, bytes);
        }
        (Side::Tile(source, level, corner), Side::Tile(target, to_level, to_corner)) => {
            let (from, to) = (texels(source, level, corner), texels(target, to_level, to_corner));
            stream.encoder().copy_texture_to_texture(from, to, extent(source, size));
        }
        (Side::Buffer(buffer, strides), Side::Tile(tile, level, corner))
            if !prefers_kernel && let Some(rows) = rows(buffer, strides, tile, size) =>
        {
            stream.encoder().copy_buffer_to_texture(rows, texels(tile, level, corner), extent(tile, size));
        }
        (Side::Tile(tile, level, corner), Side::Buffer(buffer, strides))
            if !prefers_kernel && let Some(rows) = rows(buffer, strides, tile, size) =>
        {
            stream.encoder().copy_texture_to_buffer(texels(tile, level, corner), rows, extent(tile, size));
        }
        _ if by_kernel => copy_kernel::run(stream, from, to, size)?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn texels(tile: &Tile, mip_level: u32, [x, y, z]: [u32; 3]) -> wgpu::TexelCopyTextureInfo<'_> {
    let edge = tile.format.block_edge();
    let origin = wgpu::Origin3d { x: x * edge, y: y * edge, z };
    wgpu::TexelCopyTextureInfo { texture: &tile.texture, mip_level, origin, aspect: wgpu::TextureAspect::All }
}

fn extent(tile: &Tile, [bytes, rows, layers]: [u64; 3]) -> wgpu::Extent3d {
    let edge = tile.format.block_edge();
    let width = bytes as u32 / tile.layout.texel_bytes;
    wgpu::Extent3d { width: width * edge, height: rows as u32 * edge, depth_or_array_layers: layers as u32 }
}

/// The rows as wgpu's copies take them, if they are aligned for that.
fn rows<'a>(
    buffer: &'a wgpu::Buffer,
    strides: Strides,
    tile: &Tile,
    size: [u64; 3],
) -> Option<wgpu::TexelCopyBufferInfo<'a>> {
    let row = if size[1] > 1 {
        strides.row
    } else if size[2] > 1 {
        strides.layer
    } else {
        size[0].next_multiple_of(256)
    };
    let layer = if size[2] > 1 { strides.layer } else { row * size[1] };
    let is_aligned = strides.offset.is_multiple_of(tile.layout.texel_bytes.max(4).into())
        && row.is_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT.into())
        && layer.is_multiple_of(row);
    let layout = wgpu::TexelCopyBufferLayout {
        offset: strides.offset,
        bytes_per_row: Some(row.try_into().ok()?),
        rows_per_image: Some((layer / row).try_into().ok()?),
    };
    is_aligned.then_some(wgpu::TexelCopyBufferInfo { buffer, layout })
}
