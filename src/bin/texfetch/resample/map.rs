//! The MAP of `remap`: for each output pixel, its place in the input.

use std::path::Path;

use anyhow::{Result, bail};
use bytemuck::Pod;
use texfetch::ops::Field;
use texfetch::{Device, Extent};

use crate::data::{self, Content, convert};
use crate::job::Scalar;

pub struct Map {
    pub extent: Extent,
    /// 2 or 3.
    pub coordinates: u64,
    is_double: bool,
    bytes: Vec<u8>,
}

impl Map {
    pub fn read(path: &Path) -> Result<Self> {
        let array = match data::open(path)? {
            Content::Array(array) if array.is_boolean => bail!("it holds booleans, not coordinates"),
            Content::Array(array) => array,
            Content::Picture(_) => bail!("it is a picture, not a .npy file: the order is IN MAP OUT"),
        };
        let (coordinates, rank) = match &array.shape[..] {
            [axes @ .., coordinates @ (2 | 3)] if (1..=3).contains(&axes.len()) => (*coordinates, axes.len()),
            shape @ [2 | 3, _, _, ..] => bail!(
                "its shape is {shape:?}, but x, y[, z] must be its last axis: from SciPy's coordinates, make it with \
                 `np.stack(coordinates[::-1], axis=-1)`"
            ),
            shape => bail!("its shape is {shape:?}, but it must be the output's shape with a last axis of x, y[, z]"),
        };
        let (extent, scalar) = (array.extent(rank)?, array.scalar);
        // An f32 does not hold every integer of 32 bits.
        let is_double = scalar.bytes() > 2 && scalar != Scalar::F32;
        let bytes = convert(array.read()?, scalar, if is_double { Scalar::F64 } else { Scalar::F32 }, None)?;
        Ok(Self { extent, coordinates, is_double, bytes })
    }

    pub fn field<'a>(&'a self, gpu: &Device) -> Result<Field<'a>> {
        Ok(match (self.is_double, self.coordinates) {
            (false, 2) => Field::host(gpu, self.points::<[f32; 2]>()?, self.extent),
            (false, _) => Field::host(gpu, self.points::<[f32; 3]>()?, self.extent),
            (true, 2) => Field::host(gpu, self.points::<[f64; 2]>()?, self.extent),
            (true, _) => Field::host(gpu, self.points::<[f64; 3]>()?, self.extent),
        }?)
    }

    /// The system's allocator aligns a block for any number that fits in it.
    fn points<P: Pod>(&self) -> Result<&[P]> {
        bytemuck::try_cast_slice(&self.bytes).or_else(|error| bail!("the map's memory is not usable: {error}"))
    }
}
