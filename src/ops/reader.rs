//! Shows a launch a block of an input: where it lies if bindings reach that far, and otherwise through a copy.

use super::block::Block;
use super::data::{Input, Output, Pixels, Place};
use super::scratch::Scratch;
use super::shader::View;
use super::tiles::{Operation, fill};
use super::writer::Writer;
use crate::{Device, Format, Region, Result, Untyped};

/// An input of this size is uploaded once. The blocks of a larger one overlap, and so cost more.
const STAGED_BYTES: u64 = 256 << 20;
/// The output of a pass is made in blocks that a large cache holds until the next pass reads them.
const COMPUTED_BYTES: u64 = 32 << 20;

pub(super) struct Reader<'a> {
    pub device: Device,
    pub format: Format,
    pub size: [u32; 3],
    source: Source<'a>,
    scratch: Scratch,
    limit: u64,
    /// All of it, if one launch can see that.
    whole: Option<View>,
}

enum Source<'a> {
    Stored(Pixels<&'a [u8]>),
    /// The output of an earlier pass, of which only the blocks that are asked for ever exist.
    Computed(Box<Reader<'a>>, Box<dyn Operation + 'a>),
}

impl<'a> Reader<'a> {
    pub fn new(Input { device, pixels }: Input<'a>) -> Self {
        Self::of(device, pixels.format, pixels.size, Source::Stored(pixels))
    }

    /// What `operation` makes of this.
    pub fn through(self, operation: impl Operation + 'a, format: Format, size: [u32; 3]) -> Self {
        Self::of(self.device.clone(), format, size, Source::Computed(Box::new(self), Box::new(operation)))
    }

    fn of(device: Device, format: Format, size: [u32; 3], source: Source<'a>) -> Self {
        let wanted = if matches!(source, Source::Stored(_)) { STAGED_BYTES } else { COMPUTED_BYTES };
        let (scratch, limit) = (Scratch::new(&device), Scratch::limit(&device, wanted));
        Self { device, format, size, source, scratch, limit, whole: None }
    }

    /// Lets every launch see all of it as `view`.
    pub fn seen_as(self, view: Option<View>) -> Self {
        Self { whole: view, ..self }
    }

    /// Whether one launch can see all of it.
    pub fn is_resident(&self) -> bool {
        self.whole.is_some() || self.fits(Block::whole(self.size)) || self.surface().is_some()
    }

    /// Whether one launch can see `block`.
    pub fn fits(&self, block: Block) -> bool {
        self.in_place(block).is_some() || self.bytes_of(block) <= self.limit
    }

    /// What `block` takes of the room that a launch has.
    pub fn cost_of(&self, block: Block) -> u64 {
        match &self.source {
            Source::Stored(pixels) if let Some(reach) = pixels.reach_of(block) => reach,
            _ => self.bytes_of(block),
        }
    }

    fn bytes_of(&self, block: Block) -> u64 {
        block.pixels().saturating_mul(self.format.bytes().into())
    }

    fn in_place(&self, block: Block) -> Option<&Region<Untyped>> {
        let Source::Stored(pixels) = &self.source else { return None };
        pixels.reach_of(block).filter(|&reach| reach <= self.device.capabilities().buffer_bytes()).and(pixels.region())
    }

    fn surface(&self) -> Option<&crate::Array> {
        match &self.source {
            Source::Stored(pixels) => View::surface_of(pixels),
            Source::Computed(..) => None,
        }
    }

    /// All of a [resident](Self::is_resident) input.
    pub fn whole(&mut self) -> Result<View> {
        let view = match (self.whole.take(), self.surface()) {
            (Some(view), _) => view,
            (None, Some(array)) => View::surface(array)?,
            (None, None) => self.block(Block::whole(self.size))?,
        };
        Ok(self.whole.insert(view).clone())
    }

    /// Exactly `block`, until the next one is asked for.
    pub fn block(&mut self, block: Block) -> Result<View> {
        let view = |region: Region<Untyped>, size| View::memory(&region, block.corner, block == Block::whole(size));
        if let Some(region) = self.in_place(block) {
            return Ok(view(block.of(region)?, self.size));
        }
        let room = self.scratch.room(self.format, block.size)?;
        for (part, corner) in block.unwrapped(self.size) {
            self.source.copy(part, &room.sub_box(corner, part.size)?, self.format)?;
        }
        Ok(view(room, self.size))
    }
}

impl Source<'_> {
    fn copy(&mut self, block: Block, room: &Region<Untyped>, format: Format) -> Result<()> {
        match self {
            Self::Stored(pixels) => match &pixels.place {
                Place::Memory(region) => room.copy_from(&block.of(region)?),
                Place::Array(array) => room.copy_from(&block.of(array)?),
                Place::Host(bytes) => {
                    let [start, row, slice] = pixels.host_layout(block.corner);
                    room.write_pitched(&bytes[start..], row, slice)
                }
            },
            Self::Computed(reader, operation) => {
                let writer = Writer::new(room.device(), Output(Pixels::in_memory(room, format)), block.corner);
                fill(operation.as_mut(), reader, writer)
            }
        }
    }
}
