//! Gives a launch a tile of an output: where it lies if bindings reach that far, and otherwise through a copy.

use super::block::Block;
use super::data::{Output, Pixels, Place};
use super::scratch::Scratch;
use super::shader::View;
use crate::{Device, PendingRead, Region, Result};

/// Two tiles of this size may be on their way to the host.
const STAGED_BYTES: u64 = 32 << 20;

pub(super) struct Writer<'a> {
    pixels: Pixels<&'a mut [u8]>,
    /// Where these pixels start in the operation's whole output.
    corner: [u32; 3],
    scratch: Scratch,
    limit: u64,
    buffer_bytes: u64,
    /// The last tile, which travels to the host while the next is prepared.
    download: Option<(PendingRead<u8>, Block)>,
}

impl<'a> Writer<'a> {
    pub fn new(device: &Device, Output(pixels): Output<'a>, corner: [u32; 3]) -> Self {
        let (limit, buffer_bytes) = (Scratch::limit(device, STAGED_BYTES), device.capabilities().buffer_bytes());
        Self { pixels, corner, scratch: Scratch::new(device), limit, buffer_bytes, download: None }
    }

    pub fn whole(&self) -> Block {
        Block { corner: self.corner, size: self.pixels.size }
    }

    /// Comes before the first tile.
    pub fn start(&self) -> Result<()> {
        self.pixels.region().map_or(Ok(()), Region::clear_if_failed)
    }

    /// Whether one launch can fill `tile`.
    pub fn fits(&self, tile: Block) -> bool {
        let tile = tile.from(self.corner);
        self.reaches(tile) || self.surface(tile).is_some() || self.pixels.bytes_of(tile) <= self.limit
    }

    fn reaches(&self, tile: Block) -> bool {
        self.pixels.reach_of(tile).is_some_and(|reach| reach <= self.buffer_bytes)
    }

    fn surface(&self, tile: Block) -> Option<&crate::Array> {
        View::surface_of(&self.pixels).filter(|_| tile == self.pixels.whole())
    }

    /// Lets `launch` fill `tile`.
    pub fn fill(&mut self, tile: Block, launch: impl FnOnce(&View) -> Result<()>) -> Result<()> {
        let (corner, tile) = (tile.corner, tile.from(self.corner));
        if let Some(array) = self.surface(tile) {
            return launch(&View::surface(array)?);
        }
        let target = self.pixels.region().map(|region| tile.of(region)).transpose()?;
        if let Some(target) = target.as_ref().filter(|_| self.reaches(tile)) {
            return launch(&View::memory(target, corner, false));
        }
        let room = self.scratch.room(self.pixels.format, tile.size)?;
        launch(&View::memory(&room, corner, false))?;
        match target {
            Some(target) => target.copy_from(&room),
            None => self.await_download(Some((room.read_later()?, tile))),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.await_download(None)
    }

    fn await_download(&mut self, next: Option<(PendingRead<u8>, Block)>) -> Result<()> {
        let Some((download, tile)) = std::mem::replace(&mut self.download, next) else { return Ok(()) };
        let [start, row, slice] = self.pixels.host_layout(tile.corner);
        let Place::Host(bytes) = &mut self.pixels.place else { unreachable!("only host data is downloaded") };
        download.wait_into(&mut bytes[start..], row, slice)
    }
}
