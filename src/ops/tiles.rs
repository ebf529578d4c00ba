//! Cuts an operation of any size into launches.
//!
//! The output is halved until the block of the input that a tile needs fits one launch. Where halving does not shrink
//! that block, as with scattered points, the tile gets one launch for each part of the input instead.

use super::block::Block;
use super::reader::Reader;
use super::shader::View;
use super::writer::Writer;
use crate::Result;

pub(super) trait Operation {
    /// The block of the input that `tile` reads.
    fn needs(&self, tile: Block) -> Block;

    /// Whether what else it reads for `tile` fits one launch.
    fn fits(&self, _tile: Block) -> bool {
        true
    }

    /// The block to read for the pixels whose first tap lies in `part`. `None` if it cannot work part by part.
    fn around(&self, _part: Block) -> Option<Block> {
        None
    }

    /// Fills `tile`, or only those of its pixels whose first tap lies in `part`.
    fn launch(&mut self, input: &View, output: &View, tile: Block, part: Option<Block>) -> Result<()>;
}

pub(super) fn fill(operation: &mut dyn Operation, reader: &mut Reader<'_>, writer: Writer<'_>) -> Result<()> {
    writer.start()?;
    let mut job = Job { operation, reader, writer };
    let whole = job.writer.whole();
    if job.reader.is_resident() {
        let input = job.reader.whole()?;
        job.fill_from(&input, whole)?;
    } else {
        job.fill(whole)?;
    }
    job.writer.finish()
}

struct Job<'a, 'input, 'output> {
    operation: &'a mut dyn Operation,
    reader: &'a mut Reader<'input>,
    writer: Writer<'output>,
}

impl Job<'_, '_, '_> {
    fn fill(&mut self, tile: Block) -> Result<()> {
        let needed = self.operation.needs(tile);
        if !self.reader.fits(needed) {
            if let Some(halves) = self.best_halves(tile, needed) {
                return halves.into_iter().try_for_each(|half| self.fill(half));
            }
            if self.operation.around(needed).is_some() {
                return self.slabs(tile).into_iter().try_for_each(|slab| self.fill_part_by_part(slab));
            }
        }
        let input = self.reader.block(needed)?;
        self.fill_from(&input, tile)
    }

    /// Of the cuts that shrink what is needed, the one whose halves share least.
    fn best_halves(&self, tile: Block, needed: Block) -> Option<[Block; 2]> {
        // Without parts to fall back on, any gain is worth having.
        let gain = if self.operation.around(needed).is_some() { needed.pixels() / 8 } else { 0 };
        let cuts = (0..3).rev().filter_map(|axis| tile.halves(axis));
        cuts.map(|halves| (halves, halves.map(|half| self.operation.needs(half))))
            .filter(|(_, blocks)| blocks.iter().any(|block| block.pixels() < needed.pixels() - gain))
            .min_by_key(|(halves, blocks)| {
                let cost: f64 = blocks.iter().map(|&block| self.reader.cost_of(block) as f64).sum();
                // Short rows travel slowly.
                (cost * if halves[0].size[0] < tile.size[0] { 1.1 } else { 1.0 }) as u64
            })
            .map(|(halves, _)| halves)
    }

    fn slabs(&self, tile: Block) -> Vec<Block> {
        tile.parts(1, &|slab| self.writer.fits(slab) && self.operation.fits(slab))
    }

    fn fill_from(&mut self, input: &View, tile: Block) -> Result<()> {
        for slab in self.slabs(tile) {
            self.writer.fill(slab, |output| self.operation.launch(input, output, slab, None))?;
        }
        Ok(())
    }

    fn fill_part_by_part(&mut self, tile: Block) -> Result<()> {
        /// Thinner parts would be mostly margin.
        const THINNEST: u32 = 16;
        let Self { operation, reader, writer } = self;
        let blocks = operation.needs(tile).unwrapped(reader.size);
        let around = |part| operation.around(part).unwrap_or(part);
        let parts = blocks.into_iter().flat_map(|(block, _)| block.parts(THINNEST, &|part| reader.fits(around(part))));
        let parts: Vec<_> = parts.map(|part| (part, around(part))).collect();
        writer.fill(tile, |output| {
            parts
                .into_iter()
                .try_for_each(|(part, block)| operation.launch(&reader.block(block)?, output, tile, Some(part)))
        })
    }
}
