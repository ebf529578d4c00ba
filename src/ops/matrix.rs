//! The matrices of warps, and their form in `shaders/ops/position.wgsl`.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use super::block::Block;
use crate::{Error, Extent, Result};

/// Maps an output position (x, y, z) to a position in the input. Pixel centres are at whole numbers.
///
/// Arrays of rows convert to one: 2 × 3 and 3 × 3 for images, and 3 × 4 and 4 × 4 for volumes. The square ones are
/// perspective maps. An image's matrix treats each slice of a volume alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix {
    rows: [[f64; 4]; 4],
    /// It leaves z alone, whatever it divides x and y by.
    is_flat: bool,
}

const SAME_Z: [f64; 4] = [0.0, 0.0, 1.0, 0.0];
const AFFINE: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
/// The fixed-point units in a pixel.
const UNITS: f64 = (1 << 23) as f64;
/// The shader's positions go no further from the origin.
pub(super) const FAR: f64 = (1 << 29) as f64;

impl Matrix {
    /// From 6, 9, 12 or 16 numbers, row by row.
    pub fn from_rows(numbers: &[f64]) -> Result<Self> {
        let matrix: Self = match (numbers.len(), numbers.as_chunks().0, numbers.as_chunks().0) {
            (6, &[x, y], _) => [x, y].into(),
            (9, &[x, y, w], _) => <[[f64; 3]; 3]>::into([x, y, w]),
            (12, _, &[x, y, z]) => <[[f64; 4]; 3]>::into([x, y, z]),
            (16, _, &[x, y, z, w]) => [x, y, z, w].into(),
            (count, ..) => return Err(Error::MatrixSize { count }),
        };
        matrix.checked()
    }

    /// Turns an image, or each slice of a volume, anticlockwise as it is displayed, and puts its centre on the output's.
    pub fn rotation(degrees: f64, input: impl Into<Extent>, output: impl Into<Extent>) -> Result<Self> {
        if !(degrees as f32).is_finite() {
            return Err(Error::NotFinite { what: "an angle", value: degrees });
        }
        let (sin, cos) = (degrees % 360.0).to_radians().sin_cos();
        // Quarter turns move pixels unchanged.
        let [sin, cos] = [sin, cos].map(|value| if degrees % 90.0 == 0.0 { value.round() } else { value });
        let centre = |extent: Extent| extent.sizes().map(|size| (f64::from(size) - 1.0) / 2.0);
        let (from, [x, y, z]) = (centre(input.into()), centre(output.into()));
        Ok(Self::from([
            [cos, -sin, 0.0, from[0] - cos * x + sin * y],
            [sin, cos, 0.0, from[1] - sin * x - cos * y],
            [0.0, 0.0, 1.0, from[2] - z],
            AFFINE,
        ]))
    }

    /// The matrix that aligns the outer edges of two sizes.
    pub(super) fn stretching(input: [u32; 3], output: [u32; 3]) -> Self {
        let row = |axis: usize| {
            let (scale, mut row) = (f64::from(input[axis]) / f64::from(output[axis]), [0.0; 4]);
            (row[axis], row[3]) = (scale, 0.5 * scale - 0.5);
            row
        };
        [row(0), row(1), row(2)].into()
    }

    pub(super) fn is_flat(&self) -> bool {
        self.is_flat
    }

    pub(super) fn checked(self) -> Result<Self> {
        match self.rows.as_flattened().iter().find(|&&number| !(number as f32).is_finite()) {
            Some(&value) => Err(Error::NotFinite { what: "a matrix", value }),
            None => Ok(self),
        }
    }
}

impl From<[[f64; 3]; 2]> for Matrix {
    fn from([x, y]: [[f64; 3]; 2]) -> Self {
        [x, y, [0.0, 0.0, 1.0]].into()
    }
}

impl From<[[f64; 3]; 3]> for Matrix {
    fn from(rows: [[f64; 3]; 3]) -> Self {
        let [x, y, w] = rows.map(|[a, b, c]| [a, b, 0.0, c]);
        Self { rows: [x, y, SAME_Z, w], is_flat: true }
    }
}

impl From<[[f64; 4]; 3]> for Matrix {
    fn from([x, y, z]: [[f64; 4]; 3]) -> Self {
        [x, y, z, AFFINE].into()
    }
}

impl From<[[f64; 4]; 4]> for Matrix {
    fn from(rows: [[f64; 4]; 4]) -> Self {
        Self { rows, is_flat: false }
    }
}

/// A matrix that is ready for an output of one size.
pub(super) struct Transform {
    /// The divisor is 1, or else at most 1 in magnitude over the output.
    rows: [[f64; 4]; 4],
    pub divides: bool,
    pub has_z: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mapping {
    rough: [[f32; 4]; 4],
    wrapping: [[u32; 4]; 4],
    rest: [[f32; 4]; 4],
    steps: [[i32; 4]; 3],
}

impl Transform {
    pub fn new(matrix: Matrix, input: [u32; 3], output: [u32; 3]) -> Self {
        let Matrix { mut rows, is_flat } = matrix;
        let divides = rows[3][..3] != [0.0; 3] || rows[3][3] == 0.0;
        let largest = corners(Block::whole(output)).map(|corner| dot(rows[3], corner).abs()).fold(0.0, f64::max);
        let divisor = if !divides {
            rows[3][3]
        } else if largest > 0.0 {
            largest
        } else {
            1.0
        };
        rows = rows.map(|row| row.map(|number| number / divisor));
        let keeps_z = is_flat || !divides && rows[2] == SAME_Z && output[2] <= input[2];
        Self { rows, divides, has_z: !keeps_z }
    }

    /// The lowest and the highest position of `tile` along each axis, unless it meets the horizon.
    pub fn bounds(&self, tile: Block) -> Option<[[f64; 3]; 2]> {
        /// Nearer to the horizon, the shader's position may be a pixel from ours.
        const SMALLEST_DIVISOR: f64 = 1e-3;
        let side = dot(self.rows[3], tile.corner.map(f64::from)).signum();
        corners(tile).try_fold([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]], |[low, high], corner| {
            let divisor = Some(dot(self.rows[3], corner)).filter(|divisor| divisor * side > SMALLEST_DIVISOR)?;
            let at: [f64; 3] = from_fn(|axis| dot(self.rows[axis], corner) / divisor);
            Some([from_fn(|axis| low[axis].min(at[axis])), from_fn(|axis| high[axis].max(at[axis]))])
        })
    }

    /// How far an affine map spreads a tile of `size` along each axis of the input.
    pub fn spread(&self, size: [u32; 2]) -> [f64; 3] {
        from_fn(|axis| (0..2).map(|along| self.rows[axis][along].abs() * f64::from(size[along] - 1)).sum())
    }

    /// Whether an invocation can step over pixels that lie within `size`. An `i32` holds 256 pixels' worth of units.
    pub fn can_step(&self, size: [u32; 2]) -> bool {
        !self.divides && self.spread(size).into_iter().all(|spread| spread < 128.0)
    }

    /// `spacing` is the distance between an invocation's runs.
    pub fn mapping(&self, spacing: [u32; 2]) -> Mapping {
        let columns: [[f64; 4]; 4] = from_fn(|column| self.rows.map(|row| row[column]));
        let units = columns.map(|[x, y, z, divisor]| [x, y, z, 128.0 * divisor].map(|number| number * UNITS));
        let step = |column: usize, pixels: u32| units[column].map(|units| (units * f64::from(pixels)).round() as i32);
        Mapping {
            rough: columns.map(|column| column.map(|number| number as f32)),
            wrapping: units.map(|column| column.map(|units| units.round() as i128 as u32)),
            rest: units.map(|column| column.map(|units| (units - units.round()) as f32)),
            steps: [step(0, 1), step(0, spacing[0]), step(1, spacing[1])],
        }
    }
}

fn corners(block: Block) -> impl Iterator<Item = [f64; 3]> {
    let ends = [block.first(), block.last()];
    (0..8).map(move |corner: usize| from_fn(|axis| ends[corner >> axis & 1][axis] as f64))
}

fn dot([a, b, c, d]: [f64; 4], [x, y, z]: [f64; 3]) -> f64 {
    a * x + b * y + c * z + d
}
