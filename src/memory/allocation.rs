//! Bytes in more than one form.
//!
//! wgpu cannot view a buffer as a texture, or a texture in another format. So an allocation has a linear form, tiled
//! forms, or both, and each form lists the byte ranges in which it is stale. Two kinds of form are written: the linear
//! one, and an array's *home*, a tiled form that holds its bytes exactly. Every row is wholly current in one of these
//! two. Other tiled forms are *derived* from the linear one, and are never read back.

use std::ops::Range;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rangemap::RangeSet;

use super::chunks::Chunks;
use super::tile::{Tile, Window};
use super::transfer::{Place, transfer};
use crate::access::TileFormat;
use crate::desc::Layout;
use crate::device::{Failures, Reclaim, Stream};
use crate::error::at_most;
use crate::{Device, Limits, Result};

const MOST_DERIVED_FORMS: usize = 16;
/// Past this many stale ranges, one copy of all between them is faster than a copy of each.
const MOST_SEPARATE_COPIES: usize = 64;

/// The ranges written since their owner last cleared them, for a copy that is kept outside the allocation.
pub(crate) type Watch = Mutex<RangeSet<u64>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    Read,
    Write,
    /// Every texel of the rows in the range will be written.
    Overwrite,
}

pub(crate) struct Allocation {
    forms: Mutex<Forms>,
    pub bytes: u64,
    pub home_format: Option<TileFormat>,
    pub failures: Failures,
    pub device: Device,
}

#[derive(Default)]
struct Forms {
    /// Made when it is first needed, if there is a home.
    linear: Option<Arc<Chunks>>,
    /// Whole rows of the home.
    linear_stale: RangeSet<u64>,
    home: Option<Tiled>,
    /// The least recently used first.
    derived: Vec<Tiled>,
    watches: Vec<Weak<Watch>>,
    /// A buffer shows the padding, which only the linear form holds.
    keeps_padding: bool,
    enrolled: bool,
}

struct Tiled {
    tile: Arc<Tile>,
    stale: RangeSet<u64>,
}

impl Allocation {
    /// Zeroed bytes, with a home if one is given.
    pub fn new(device: &Device, bytes: u128, home: Option<(Arc<Layout>, TileFormat)>) -> Result<Arc<Self>> {
        let bytes = at_most("the size of an allocation in bytes", bytes, Limits::ALL.allocation_bytes)?;
        let (mut stream, mut forms) = (device.stream(), Forms::default());
        match home {
            Some((layout, format)) => {
                forms.home = Some(match Tile::reuse(&mut stream, &layout, format)? {
                    // Unless it is overwritten first, it is zeroed when it is needed.
                    Some(tile) => Tiled { tile: tile.into(), stale: [layout.range()].into() },
                    None => Tiled { tile: Tile::new(&mut stream, layout, format)?.into(), stale: RangeSet::new() },
                });
            }
            None => forms.linear = Some(Chunks::new(&mut stream, bytes)?.into()),
        }
        Ok(Self::of_forms(device, bytes, forms))
    }

    /// The bytes of the caller's own buffer, until [`detach`](Self::detach).
    pub fn over(device: &Device, buffer: wgpu::Buffer) -> Arc<Self> {
        Self::of_forms(device, buffer.size(), Forms { linear: Some(Chunks::of(buffer).into()), ..Forms::default() })
    }

    fn of_forms(device: &Device, bytes: u64, forms: Forms) -> Arc<Self> {
        let home_format = forms.home.as_ref().map(|home| home.tile.format);
        Arc::new(Self {
            forms: Mutex::new(forms),
            bytes,
            home_format,
            failures: Failures::default(),
            device: device.clone(),
        })
    }

    /// Moves the linear form into memory of its own.
    pub fn detach(self: &Arc<Self>, stream: &mut Stream<'_>) -> Result<()> {
        let (old, new) = (self.linear(stream, 0..self.bytes, Intent::Read)?, Chunks::new(stream, self.bytes)?);
        transfer(stream, Place::start_of(&old), Place::start_of(&new), [self.bytes, 1, 1])?;
        self.forms.lock().linear = Some(new.into());
        Ok(())
    }

    /// The linear form, current in `range`. If it is to be written, the other forms become stale there.
    pub fn linear(self: &Arc<Self>, stream: &mut Stream<'_>, range: Range<u64>, intent: Intent) -> Result<Arc<Chunks>> {
        let mut forms = self.forms.lock();
        let chunks = self.refresh_linear(stream, &mut forms, &range)?;
        if intent != Intent::Read && !range.is_empty() {
            forms.home.iter_mut().for_each(|home| home.stale.insert(range.clone()));
            forms.outdate_copies(range);
        }
        Ok(chunks)
    }

    /// The home, current in the rows of `range`. If it is to be written, the other forms become stale there.
    pub fn home(self: &Arc<Self>, stream: &mut Stream<'_>, range: Range<u64>, intent: Intent) -> Result<Arc<Tile>> {
        let mut forms = self.forms.lock();
        let home = forms.home.as_ref().expect("the caller has seen `home_format`");
        let tile = home.tile.clone();
        if intent == Intent::Read && home.stale.is_empty() {
            return Ok(tile);
        }
        let Some(rows) = tile.layout.whole_rows(&range) else { return Ok(tile) };
        if intent != Intent::Overwrite {
            let stale = stale_within(&home.stale, &rows);
            match forms.linear {
                Some(_) => self.refresh_tile(stream, &mut forms, &tile, stale)?,
                None => stale.iter().try_for_each(|stale| clear_rows(stream, &tile, stale))?,
            }
        }
        forms.home.iter_mut().for_each(|home| home.stale.remove(rows.clone()));
        if intent != Intent::Read {
            forms.linear_stale.insert(rows.clone());
            forms.outdate_copies(rows);
        }
        Ok(tile)
    }

    /// A read-only tiled form of `layout`, current in `range`.
    pub fn derived(
        self: &Arc<Self>,
        stream: &mut Stream<'_>,
        layout: &Arc<Layout>,
        format: TileFormat,
        range: Range<u64>,
    ) -> Result<Arc<Tile>> {
        let mut forms = self.forms.lock();
        let mut form = match forms.find_derived(layout, format) {
            Some(at) => forms.derived.remove(at),
            None => {
                // Ours are locked, so a failing allocation could not drop them.
                if forms.derived.len() == MOST_DERIVED_FORMS || !self.device.has_room(layout.texel_total()) {
                    forms.derived.clear();
                }
                self.enrol(stream, &mut forms);
                Tiled { tile: Tile::new(stream, layout.clone(), format)?.into(), stale: [layout.range()].into() }
            }
        };
        self.refresh_tile(stream, &mut forms, &form.tile, stale_within(&form.stale, &range))?;
        form.stale.remove(range);
        let tile = form.tile.clone();
        forms.derived.push(form);
        Ok(tile)
    }

    /// Makes the form that uploads go to current, and every other one stale.
    pub fn invalidate_copies(self: &Arc<Self>) -> Result<()> {
        let mut forms = self.forms.lock();
        if forms.home.is_some() && forms.linear.is_some() {
            // The stream's lock comes first.
            drop(forms);
            self.home(&mut self.device.stream(), 0..self.bytes, Intent::Write)?;
        } else if self.bytes > 0 {
            forms.outdate_copies(0..self.bytes);
        }
        Ok(())
    }

    /// Whether a derived form exists, or the budget has room for it and for the linear form that it is made from.
    pub fn can_derive(&self, layout: &Arc<Layout>, format: TileFormat) -> bool {
        let has_room = |linear_bytes: u64| self.device.has_room(layout.texel_total() + linear_bytes);
        has_room(self.bytes) || {
            let forms = self.forms.lock();
            forms.find_derived(layout, format).is_some() || forms.linear.is_some() && has_room(0)
        }
    }

    /// One level of the home.
    pub fn home_window(&self, level: u32) -> Window {
        let forms = self.forms.lock();
        Window::of_levels(
            &forms.home.as_ref().expect("the caller has seen `home_format`").tile.layout,
            level..level + 1,
        )
    }

    /// A set that holds all bytes now, and gains each range that is written.
    pub fn watch(&self) -> Arc<Watch> {
        let watch = Arc::new(Mutex::new(std::iter::once(0..self.bytes).collect()));
        let watches = &mut self.forms.lock().watches;
        watches.retain(|watch| watch.strong_count() > 0);
        watches.push(Arc::downgrade(&watch));
        watch
    }

    pub fn keep_padding(&self) {
        self.forms.lock().keeps_padding = true;
    }

    fn enrol(self: &Arc<Self>, stream: &Stream<'_>, forms: &mut Forms) {
        if !std::mem::replace(&mut forms.enrolled, true) {
            stream.enrol(Arc::downgrade(self) as Weak<dyn Reclaim>);
        }
    }

    fn refresh_linear(
        self: &Arc<Self>,
        stream: &mut Stream<'_>,
        forms: &mut Forms,
        range: &Range<u64>,
    ) -> Result<Arc<Chunks>> {
        let chunks = match &forms.linear {
            Some(chunks) => chunks.clone(),
            None => {
                self.enrol(stream, forms);
                forms.linear.insert(Chunks::new(stream, self.bytes)?.into()).clone()
            }
        };
        let Some(home) = &forms.home else { return Ok(chunks) };
        for stale in stale_within(&forms.linear_stale, range) {
            copy_rows(stream, &home.tile, &chunks, &stale, |tiled, linear| [tiled, linear])?;
            forms.linear_stale.remove(home.tile.layout.whole_rows(&stale).unwrap_or(stale));
        }
        Ok(chunks)
    }

    fn refresh_tile(
        self: &Arc<Self>,
        stream: &mut Stream<'_>,
        forms: &mut Forms,
        tile: &Tile,
        mut stale: Vec<Range<u64>>,
    ) -> Result<()> {
        if stale.len() > MOST_SEPARATE_COPIES {
            stale[0].end = stale[stale.len() - 1].end;
            stale.truncate(1);
        }
        for rows in stale.iter().filter_map(|stale| tile.layout.whole_rows(stale)) {
            let chunks = self.refresh_linear(stream, forms, &rows)?;
            copy_rows(stream, tile, &chunks, &rows, |tiled, linear| [linear, tiled])?;
        }
        Ok(())
    }
}

impl Forms {
    fn find_derived(&self, layout: &Arc<Layout>, format: TileFormat) -> Option<usize> {
        self.derived.iter().position(|form| form.tile.format == format && form.tile.layout == *layout)
    }

    fn outdate_copies(&mut self, range: Range<u64>) {
        self.derived.iter_mut().for_each(|form| form.stale.insert(range.clone()));
        self.watches.iter().filter_map(Weak::upgrade).for_each(|watch| watch.lock().insert(range.clone()));
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(tile) = self.forms.get_mut().home.take().and_then(|home| Arc::into_inner(home.tile)) {
            tile.retire(self.device.context());
        }
    }
}

impl Reclaim for Allocation {
    fn drop_derived_forms(&self) {
        // It is locked if its own allocation is the one that failed.
        let Some(mut forms) = self.forms.try_lock() else { return };
        forms.derived.clear();
        let is_held = forms.linear.as_ref().is_some_and(|chunks| Arc::strong_count(chunks) > 1);
        if !is_held && !forms.keeps_padding && forms.home.as_ref().is_some_and(|home| home.is_current()) {
            forms.linear = None;
            forms.linear_stale.insert(0..self.bytes);
        }
    }
}

impl Tiled {
    /// Stale padding does not count.
    fn is_current(&self) -> bool {
        self.stale.iter().all(|stale| self.tile.layout.whole_rows(stale).is_none())
    }
}

fn stale_within(stale: &RangeSet<u64>, range: &Range<u64>) -> Vec<Range<u64>> {
    let clipped = stale.overlapping(range).map(|stale| stale.start.max(range.start)..stale.end.min(range.end));
    clipped.filter(|clipped| !clipped.is_empty()).collect()
}

/// Refreshes a home from the zeros of a linear form that was never made.
fn clear_rows(stream: &mut Stream<'_>, tile: &Tile, range: &Range<u64>) -> Result<()> {
    for (level, first, size) in tile.layout.rows_in(range) {
        let buffer = stream.zeros();
        transfer(
            stream,
            Place::Pattern { buffer: &buffer, period: buffer.size(), phase: 0 },
            Place::Tiled(tile, level as u32, first),
            size,
        )?;
    }
    Ok(())
}

/// Copies the rows that hold `range`, in the direction that `order` gives the two forms.
fn copy_rows<'a>(
    stream: &mut Stream<'_>,
    tile: &'a Tile,
    chunks: &'a Chunks,
    range: &Range<u64>,
    order: impl Fn(Place<'a>, Place<'a>) -> [Place<'a>; 2],
) -> Result<()> {
    for (level, first, size) in tile.layout.rows_in(range) {
        let linear = Place::Linear(chunks, tile.layout.levels[level].strides.at(first));
        let [from, to] = order(Place::Tiled(tile, level as u32, first), linear);
        transfer(stream, from, to, size)?;
        stream.count_refresh(size.iter().product());
    }
    Ok(())
}
