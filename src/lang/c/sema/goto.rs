//! `goto`, as a break out of a block that ends at the label. So it can jump ahead and outwards, and nowhere else.

use rustc_hash::FxHashMap;

use super::{Result, Sema};
use crate::lang::c::syntax;
use crate::lang::c::tokens::{At, Cursor};

/// Looking for labels is cheap, but is repeated for each label and each level of braces.
const TOKENS_PER_STEP: u32 = 64;

/// Statements that hold jumps to the labels just after them, and none to a later label of their list.
pub(super) struct Span<'u> {
    pub statements: Cursor<'u>,
    labels: Vec<&'u str>,
}

impl<'u> Sema<'u> {
    /// The spans in a list of statements, last first. Each starts as late as it can, because what is computed in a
    /// block cannot be used after it, and C++ allows no initialisation between a jump and its label.
    pub fn spans(&mut self, list: Cursor<'u>) -> Vec<Span<'u>> {
        let body = self.frames.last().filter(|frame| !frame.is_built_in).and_then(|frame| frame.callee.body);
        if !body.is_some_and(|(_, body)| *self.has_goto.entry(body.at).or_insert_with(|| jumps(body).next().is_some()))
        {
            return Vec::new();
        }
        self.work = self.work.saturating_add(list.range().len() as u32 / TOKENS_PER_STEP);
        let (mut rest, mut first_jumps, mut spans) = (list, FxHashMap::default(), Vec::<Span<'u>>::new());
        while !rest.is_empty() {
            let (start, labels) = (rest.at, syntax::labels(rest));
            if let Some(mut at) = labels.iter().filter_map(|label| first_jumps.get(label).copied()).min() {
                while let Some(inner) = spans.pop_if(|inner| inner.statements.end > at) {
                    at = at.min(inner.statements.at);
                }
                spans.push(Span { statements: Cursor { at, end: start, ..list }, labels });
            }
            if syntax::statement(&mut rest).is_err() {
                break;
            }
            for label in jumps(Cursor { at: start, end: rest.at, ..list }) {
                first_jumps.entry(label).or_insert(start);
            }
        }
        spans.reverse();
        spans
    }

    pub fn span(&mut self, Span { statements, labels }: Span<'u>) -> Result<()> {
        let (open, end) = (self.b.open(), self.b.label());
        let ahead = &mut self.frames.last_mut().expect("a span is a function's").labels_ahead;
        let outer = ahead.len();
        ahead.extend(labels.into_iter().map(|name| (name, end)));
        let built = self.nested(statements.here(), |this| {
            let mut rest = statements;
            this.reached_statements(&mut rest, false).map(|_| this.declare_skipped(rest))
        });
        self.frames.last_mut().expect("it was there").labels_ahead.truncate(outer);
        built.map(|()| self.b.end_block(open, end))
    }

    pub fn goto(&mut self, mut label: Cursor<'u>, at: At<'u>) -> Result<()> {
        let name = label.advance();
        let mut ahead = self.frames.last().into_iter().flat_map(|frame| &frame.labels_ahead);
        let &(_, end) = ahead
            .find(|(known, _)| *known == name && label.is_empty())
            .ok_or_else(|| at.unsupported("a `goto` other than to a later label in the braces around it"))?;
        self.b.break_to(end);
        Ok(())
    }
}

/// The label of each `goto`, at any depth.
fn jumps(tokens: Cursor<'_>) -> impl Iterator<Item = &str> {
    let next = tokens.words().skip(1).chain([""]);
    tokens.words().zip(next).filter(|&(word, _)| word == "goto").map(|(_, label)| label)
}
