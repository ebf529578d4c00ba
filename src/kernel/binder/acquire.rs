//! The part of a launch that needs the stream: making its forms current.

use std::sync::Arc;

use super::{Binder, Few, Source};
use crate::Result;
use crate::device::{Bound, Note, Pipeline, Stream, Work};
use crate::memory::Intent;

impl Binder<'_> {
    /// Queues the dispatch. `words` are the kernel's own, and `pace_key` is given the argument block and the uniforms.
    pub fn launch(
        &self,
        name: &Arc<str>,
        pipeline: &Pipeline,
        words: &[u32],
        groups: [u32; 3],
        pace_key: impl FnOnce(&[u32], &[&[u8]]) -> u64,
    ) -> Result<()> {
        let (block, uniforms) =
            (pipeline.program.block(&self.numbers, words), self.uniforms.iter().map(Vec::as_slice).collect::<Few<_>>());
        let (pace_key, mut stream) = (pace_key(&block, &uniforms), self.device.stream());
        let bound = self.acquire(&mut stream)?;
        let work = Work { name, pipeline, bound: &bound, uniforms: &uniforms, block, groups, pace_key };
        let outcome = stream.launch(work);
        if stream.takes_notes() && !groups.contains(&0) {
            self.note_memory(&mut stream, outcome.is_ok());
        }
        outcome
    }

    /// Any result may depend on any argument, a written one too. Only a map's output is known to be replaced.
    fn note_memory(&self, stream: &mut Stream<'_>, has_run: bool) {
        let (arguments, output) = self.demands.split_at(self.demands.len() - usize::from(self.schedule.is_some()));
        for argument in arguments.iter().filter(|_| has_run) {
            argument.visit_boxes(|bytes| stream.note(|| Note::Reads(bytes)));
        }
        let replaces = if has_run { Note::Overwrites } else { Note::Writes };
        for (demands, note) in [(arguments, Note::Writes as fn(_) -> _), (output, replaces)] {
            for demand in demands.iter().filter(|demand| demand.footprint().is_some_and(|(.., writes)| writes)) {
                demand.visit_boxes(|bytes| stream.note(|| note(bytes)));
            }
        }
    }

    /// Brings each form up to date, marks what will be written, and returns what to bind.
    fn acquire(&self, stream: &mut Stream<'_>) -> Result<Few<Bound>> {
        let mut bound: Few<Option<Bound>> = self.sources.iter().map(|_| None).collect();
        // A later allocation that fails must not drop a linear form that is bound already.
        let mut held = Few::new();
        // Reads come first: a copy that was refreshed after a write had been marked would miss that write.
        for writes in [false, true] {
            for usage in self.linear.iter().filter(|usage| usage.writes == writes) {
                let chunks = usage.allocation.linear(
                    stream,
                    usage.range.clone(),
                    if writes { Intent::Write } else { Intent::Read },
                )?;
                for (bound, source) in bound.iter_mut().zip(&self.sources) {
                    if let Source::Chunk { allocation, index, part, .. } = source
                        && Arc::ptr_eq(allocation, usage.allocation)
                    {
                        let (offset, size) = part.as_ref().map_or((0, 0), |part| (part.start, part.end - part.start));
                        *bound = Some(Bound::Buffer(chunks.buffers[*index].clone(), offset, size.try_into().ok()));
                    }
                }
                held.push(chunks);
            }
            for (bound, source) in bound.iter_mut().zip(&self.sources) {
                match source {
                    Source::Tile { allocation, range, window, intent, derived }
                        if writes == (*intent != Intent::Read) =>
                    {
                        let tile = match *derived {
                            Some((layout, format)) => allocation.derived(stream, layout, format, range.clone())?,
                            None => allocation.home(stream, range.clone(), *intent)?,
                        };
                        *bound = Some(Bound::Texture(tile.view(stream.context, window)?));
                    }
                    Source::Sampler(plan) => *bound = Some(Bound::Sampler(*plan)),
                    _ => {}
                }
            }
        }
        Ok(bound.into_iter().flatten().collect())
    }
}
