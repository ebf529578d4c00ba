//! Fields of coordinates, and how far their tiles reach into an input.

use std::array::from_fn;
use std::cell::OnceCell;

use bytemuck::Pod;

use super::block::Block;
use super::data::{Input, Place};
use super::matrix::FAR;
use super::reader::Reader;
use crate::{Argument, Buffer, Device, Extent, Format, Pitched, Region, Result, Texel};

/// An input position for each output pixel. `&Pitched`, `&Buffer` and `&Region` of [`Point`]s convert to one.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    /// An `f64` is a pixel of its own.
    pub(super) data: Input<'a>,
    pub(super) kind: PointKind,
}

/// The coordinates x and y, or x, y and z, as an array of `f32` or `f64`.
pub trait Point: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        const KIND: super::PointKind;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointKind {
    pub(super) rank: u32,
    pub(super) has_doubles: bool,
}

macro_rules! points {
    ($([$real:ty; $rank:literal]),*) => {$(
        impl Point for [$real; $rank] {}
        impl sealed::Sealed for [$real; $rank] {
            const KIND: PointKind = PointKind { rank: $rank, has_doubles: size_of::<$real>() == 8 };
        }
    )*};
}

points!([f32; 2], [f32; 3], [f64; 2], [f64; 3]);

impl PointKind {
    pub(super) fn format(self) -> Format {
        match (self.has_doubles, self.rank) {
            (true, _) => <[u32; 2]>::FORMAT,
            (_, 2) => <[f32; 2]>::FORMAT,
            _ => <[f32; 3]>::FORMAT,
        }
    }

    /// The pixels of the data that one point takes.
    pub(super) fn width(self) -> u32 {
        if self.has_doubles { self.rank } else { 1 }
    }

    /// The data of the points of `tile`.
    pub(super) fn block(self, Block { mut corner, mut size }: Block) -> Block {
        (corner[0], size[0]) = (corner[0] * self.width(), size[0].saturating_mul(self.width()));
        Block { corner, size }
    }
}

impl<'a> Field<'a> {
    /// Host data that is tightly packed, x fastest. It passes through `device` in slabs, so it may be of any size.
    pub fn host<P: Point>(device: &Device, points: &'a [P], extent: impl Into<Extent>) -> Result<Self> {
        let size = P::KIND.block(Block::whole(extent.into().sizes())).size;
        Ok(Self { data: Input::bytes(device, bytemuck::cast_slice(points), P::KIND.format(), size)?, kind: P::KIND })
    }

    pub(super) fn size(&self) -> [u32; 3] {
        let [width, height, depth] = self.data.pixels.size;
        [width / self.kind.width(), height, depth]
    }
}

macro_rules! from_memory {
    ($($memory:ident),*) => {$(
        impl<P: Point> From<&$memory<P>> for Field<'_> {
            fn from(points: &$memory<P>) -> Self {
                Self { data: Input::memory(points, P::KIND.format()), kind: P::KIND }
            }
        }
    )*};
}

from_memory!(Region, Buffer, Pitched);

/// Shows a field to launches, tile by tile.
pub(super) struct FieldReader<'a> {
    pub kind: PointKind,
    field: Field<'a>,
    reader: Reader<'a>,
    bounds: OnceCell<Option<Bounds>>,
    /// The last tile, which several parts of the input may be launched for.
    shown: Option<(Block, Argument)>,
}

impl<'a> FieldReader<'a> {
    pub fn new(field: Field<'a>) -> Self {
        Self { kind: field.kind, reader: Reader::new(field.data.clone()), field, bounds: OnceCell::new(), shown: None }
    }

    pub fn fits(&self, tile: Block) -> bool {
        self.reader.fits(self.kind.block(tile))
    }

    /// The lowest and the highest coordinates in `tile`, if the host can see them.
    pub fn bounds(&self, tile: Block) -> Option<[[f64; 3]; 2]> {
        self.bounds.get_or_init(|| Bounds::of(&self.field)).as_ref().map(|bounds| bounds.in_tile(tile))
    }

    pub fn tile(&mut self, tile: Block) -> Result<Argument> {
        let argument = match self.shown.take().filter(|(shown, _)| *shown == tile) {
            Some((_, argument)) => argument,
            None => self.reader.block(self.kind.block(tile))?.argument,
        };
        Ok(self.shown.insert((tile, argument)).1.clone())
    }
}

/// The lowest and the highest coordinates in each cell of a field.
struct Bounds {
    cells: Vec<[[f32; 3]; 2]>,
    counts: [usize; 2],
}

const NOTHING: [[f32; 3]; 2] = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];

impl Bounds {
    /// The width and the height of a cell.
    const CELL: usize = 32;

    /// `None` for a field on the device.
    fn of(field: &Field<'_>) -> Option<Self> {
        let Place::Host(bytes) = field.data.pixels.place else { return None };
        let (size, rank) = (field.size().map(|size| size as usize), field.kind.rank as usize);
        Some(match field.kind.has_doubles {
            true => Self::scan(bytemuck::cast_slice::<u8, f64>(bytes), size, rank),
            false => Self::scan(bytemuck::cast_slice::<u8, f32>(bytes), size, rank),
        })
    }

    fn scan<T: Copy + Into<f64>>(numbers: &[T], [width, height, depth]: [usize; 3], rank: usize) -> Self {
        let counts = [width, height].map(|size| size.div_ceil(Self::CELL));
        let mut cells = vec![NOTHING; counts[0] * counts[1] * depth];
        for (line, row) in numbers.chunks(width * rank).enumerate() {
            let first = (line / height * counts[1] + line % height / Self::CELL) * counts[0];
            for ([low, high], points) in cells[first..].iter_mut().zip(row.chunks(Self::CELL * rank)) {
                for point in points.chunks(rank) {
                    for (axis, &number) in point.iter().enumerate() {
                        // As in the shader, a NaN lies far before the first pixel.
                        let number = number.into().max(-FAR) as f32;
                        (low[axis], high[axis]) = (low[axis].min(number), high[axis].max(number));
                    }
                }
            }
        }
        Self { cells, counts }
    }

    fn in_tile(&self, tile: Block) -> [[f64; 3]; 2] {
        let [first, last] = [tile.first(), tile.last()].map(|corner| corner.map(|index| index as usize));
        let cells = |axis: usize| first[axis] / Self::CELL..=last[axis] / Self::CELL;
        let rows = (first[2]..=last[2]).flat_map(|z| cells(1).map(move |y| (z * self.counts[1] + y) * self.counts[0]));
        let bounds = rows.flat_map(|row| &self.cells[row..][cells(0)]).fold(NOTHING, |[low, high], [lower, higher]| {
            [from_fn(|axis| low[axis].min(lower[axis])), from_fn(|axis| high[axis].max(higher[axis]))]
        });
        bounds.map(|corner| corner.map(f64::from))
    }
}
