//! The images and volumes that operations read and write.

use std::fmt;

use super::block::Block;
use super::scratch::Scratch;
use crate::{Array, Buffer, Device, Error, Extent, Format, Pitched, Region, Result, Texel, Untyped};

/// What an operation reads. `&Pitched`, `&Array`, `&Buffer` and `&Region` convert to one.
#[derive(Clone)]
pub struct Input<'a> {
    pub(super) device: Device,
    pub(super) pixels: Pixels<&'a [u8]>,
}

/// What an operation fills. `&Pitched`, `&Array`, `&Buffer` and `&Region` convert to one.
pub struct Output<'a>(pub(super) Pixels<&'a mut [u8]>);

#[derive(Clone)]
pub(super) struct Pixels<Bytes> {
    pub format: Format,
    pub size: [u32; 3],
    pub place: Place<Bytes>,
}

#[derive(Clone)]
pub(super) enum Place<Bytes> {
    Memory(Region<Untyped>),
    Array(Array),
    Host(Bytes),
}

impl<'a> Input<'a> {
    /// Host data that is tightly packed, x fastest. It passes through `device` in slabs, so it may be of any size.
    pub fn host<T: Texel>(device: &Device, pixels: &'a [T], extent: impl Into<Extent>) -> Result<Self> {
        Self::bytes(device, bytemuck::cast_slice(pixels), T::FORMAT, extent)
    }

    /// As [`host`](Self::host), in a format that is known only at run time.
    pub fn bytes(device: &Device, bytes: &'a [u8], format: Format, extent: impl Into<Extent>) -> Result<Self> {
        Ok(Self { device: device.clone(), pixels: Pixels::on_host(bytes, format, extent.into())? })
    }

    pub(super) fn memory<T>(region: &Region<T>, format: Format) -> Self {
        Self { device: region.device().clone(), pixels: Pixels::in_memory(region, format) }
    }

    /// Itself, or a copy if filling `output` could change it.
    pub(super) fn apart_from(self, output: &Output<'_>) -> Result<Self> {
        let Some((ours, _)) =
            self.pixels.region().zip(output.0.region()).filter(|(ours, theirs)| ours.overlaps(theirs))
        else {
            return Ok(self);
        };
        let copy = Scratch::new(&self.device).room(self.pixels.format, self.pixels.size)?;
        copy.copy_from(ours).map(|()| Self::memory(&copy, self.pixels.format))
    }
}

impl<'a> Output<'a> {
    /// Host data that is tightly packed, x fastest. The operation waits until it is filled.
    pub fn host<T: Texel>(pixels: &'a mut [T], extent: impl Into<Extent>) -> Result<Self> {
        Self::bytes(bytemuck::cast_slice_mut(pixels), T::FORMAT, extent)
    }

    /// As [`host`](Self::host), in a format that is known only at run time.
    pub fn bytes(bytes: &'a mut [u8], format: Format, extent: impl Into<Extent>) -> Result<Self> {
        Pixels::on_host(bytes, format, extent.into()).map(Self)
    }
}

impl<Bytes> Pixels<Bytes> {
    fn on_host(bytes: Bytes, format: Format, extent: Extent) -> Result<Self>
    where
        Bytes: AsRef<[u8]>,
    {
        let (given, needed) = (bytes.as_ref().len() as u64, u128::from(extent.texels()) * u128::from(format.bytes()));
        if u128::from(given) != needed {
            return Err(Error::HostSize { given, needed });
        }
        Ok(Self { format, size: extent.sizes(), place: Place::Host(bytes) })
    }

    /// `format` is that of the region's elements, or of equal parts of them.
    pub fn in_memory<T>(region: &Region<T>, format: Format) -> Self {
        let region = region.with_format(format).expect("its rows hold whole texels");
        // A length that saturates is refused with the others that are too long.
        let size = region.size().map(|length| length.try_into().unwrap_or(u32::MAX));
        Self { format, size, place: Place::Memory(region) }
    }

    fn in_array<T>(array: &Array<T>) -> Self {
        Self { format: array.format(), size: array.shape().extent.sizes(), place: Place::Array(array.untyped()) }
    }

    pub fn region(&self) -> Option<&Region<Untyped>> {
        match &self.place {
            Place::Memory(region) => Some(region),
            Place::Array(array) => Some(array),
            Place::Host(_) => None,
        }
    }

    pub fn whole(&self) -> Block {
        Block::whole(self.size)
    }

    pub fn bytes_of(&self, block: Block) -> u64 {
        block.pixels().saturating_mul(self.format.bytes().into())
    }

    /// The bytes from the first pixel of `block` to its last, if it lies in linear memory and over no edge.
    pub fn reach_of(&self, block: Block) -> Option<u64> {
        let Place::Memory(region) = &self.place else { return None };
        let strides = [self.format.bytes().into(), region.pitch() as u64, region.slice_pitch() as u64];
        let along = |axis: usize| {
            (block.last()[axis] < self.size[axis].into()).then(|| u64::from(block.size[axis] - 1) * strides[axis])
        };
        (0..3).map(along).sum::<Option<u64>>().map(|last| last + strides[0])
    }

    /// Where `corner` lies in host data, and the pitches of that.
    pub fn host_layout(&self, corner: [u32; 3]) -> [usize; 3] {
        let ([x, y, z], pixel) = (corner.map(|index| index as usize), self.format.bytes() as usize);
        let row = self.size[0] as usize * pixel;
        let slice = self.size[1] as usize * row;
        [x * pixel + y * row + z * slice, row, slice]
    }
}

impl<Bytes> fmt::Display for Pixels<Bytes> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", extent_of(self.size), self.format)
    }
}

/// As a user would write it: an image has no depth.
pub(super) fn extent_of([width, height, depth]: [u32; 3]) -> Extent {
    Extent { width, height, depth: if depth == 1 { 0 } else { depth } }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Input({})", self.pixels)
    }
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Output({})", self.0)
    }
}

macro_rules! from_memory {
    ($($memory:ident),*) => {$(
        impl<T: Texel> From<&$memory<T>> for Input<'_> {
            fn from(memory: &$memory<T>) -> Self {
                Self::memory(memory, T::FORMAT)
            }
        }

        impl<T: Texel> From<&$memory<T>> for Output<'_> {
            fn from(memory: &$memory<T>) -> Self {
                Self(Pixels::in_memory(memory, T::FORMAT))
            }
        }
    )*};
}

from_memory!(Region, Buffer, Pitched);

impl From<&Region<Untyped>> for Input<'_> {
    fn from(region: &Region<Untyped>) -> Self {
        Self::memory(region, region.format())
    }
}

impl From<&Region<Untyped>> for Output<'_> {
    fn from(region: &Region<Untyped>) -> Self {
        Self(Pixels::in_memory(region, region.format()))
    }
}

impl<T> From<&Array<T>> for Input<'_> {
    fn from(array: &Array<T>) -> Self {
        Self { device: array.device().clone(), pixels: Pixels::in_array(array) }
    }
}

impl<T> From<&Array<T>> for Output<'_> {
    fn from(array: &Array<T>) -> Self {
        Self(Pixels::in_array(array))
    }
}
