//! What the builder knows of private memory, so that a load becomes the value that was stored.
//!
//! A trail of changes lets a branch be undone. What is lost wholesale, a whole object or everything that a pointer can
//! reach, is dated instead: an older entry no longer counts.

use rustc_hash::FxHashMap;

use super::{Cell, Object, ObjectId, Value};

#[derive(Clone, Copy)]
struct Entry {
    value: Value,
    time: u32,
}

struct Change {
    cell: Cell,
    before: Option<Entry>,
    /// Otherwise the cell was only read.
    is_write: bool,
}

#[derive(Default)]
pub(super) struct Cells {
    entries: FxHashMap<Cell, Entry>,
    trail: Vec<Change>,
    time: u32,
    object_lost: FxHashMap<ObjectId, u32>,
    escaped_lost: u32,
    /// Set inside a loop of which it is not yet known what it writes.
    pub all_lost: u32,
}

impl Cells {
    pub fn known(&self, cell: Cell, objects: &[Object]) -> Option<Value> {
        let Entry { value, time } = *self.entries.get(&cell)?;
        let is_lost = time < self.all_lost
            || time < self.escaped_lost && objects[cell.object.index()].escapes
            || self.object_lost.get(&cell.object).is_some_and(|&lost| time < lost);
        (!is_lost).then_some(value)
    }

    pub fn record(&mut self, cell: Cell, value: Option<Value>, is_write: bool) {
        let before = match value {
            Some(value) => self.entries.insert(cell, Entry { value, time: self.time }),
            None => self.entries.remove(&cell),
        };
        self.trail.push(Change { cell, before, is_write });
    }

    /// A time after that of every entry.
    pub fn tick(&mut self) -> u32 {
        self.time += 1;
        self.time
    }

    pub fn lose_object(&mut self, object: ObjectId) {
        let time = self.tick();
        self.object_lost.insert(object, time);
    }

    pub fn lose_escaped(&mut self) {
        self.escaped_lost = self.tick();
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// The cells written since `mark`, in order and once each.
    pub fn written_since(&self, mark: usize) -> Vec<Cell> {
        let mut cells: Vec<_> =
            self.trail[mark..].iter().filter(|change| change.is_write).map(|change| change.cell).collect();
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    pub fn undo(&mut self, mark: usize) {
        for Change { cell, before, .. } in self.trail.drain(mark..).rev() {
            match before {
                Some(entry) => self.entries.insert(cell, entry),
                None => self.entries.remove(&cell),
            };
        }
    }

    /// Goes back to `mark`, without what has been written since.
    pub fn forget_since(&mut self, mark: usize) {
        let written = self.written_since(mark);
        self.undo(mark);
        written.into_iter().for_each(|cell| self.record(cell, None, true));
    }
}
