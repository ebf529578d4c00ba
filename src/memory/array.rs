//! Arrays: texels in the layout that the texture unit reads fastest.

use std::sync::Arc;

use super::home::home_format;
use super::region::region_handle;
use super::span::InArray;
use super::{Allocation, Region, Span, Untyped};
use crate::access::TileFormat;
use crate::desc::Layout;
use crate::{ArrayShape, ChannelFormatDesc, Device, Error, Format, ResourceViewDesc, Result, Texel, ViewFormat};

/// A 1D, 2D, 3D, layered or cubemap array, from [`Device::alloc_array`], or one level of a mipmapped array.
///
/// It dereferences to a [`Region`], which has the reads, writes and copies.
#[doc(alias = "hipArray_t", alias = "cudaArray_t", alias = "hipFreeArray")]
pub struct Array<T = Untyped> {
    region: Region<T>,
    pub(crate) memory: ArrayMemory,
    pub(crate) level: u32,
}

region_handle!(Array, memory, level);

/// All levels of an array.
#[derive(Clone)]
pub(crate) struct ArrayMemory {
    pub allocation: Arc<Allocation>,
    pub layout: Arc<Layout>,
    pub shape: ArrayShape,
    pub format: Format,
}

impl ArrayMemory {
    pub fn new(device: &Device, format: Format, shape: ArrayShape, levels: u32) -> Result<Self> {
        let layout = Layout::of_array(shape, format.as_texel()?.bytes(), levels)?;
        let home = home_format(device, format, &layout)?;
        Self::with_home(device, format, shape, layout, home)
    }

    pub(super) fn with_home(
        device: &Device,
        format: Format,
        shape: ArrayShape,
        layout: Layout,
        home: Option<TileFormat>,
    ) -> Result<Self> {
        let (last, layout) = (layout.levels[layout.levels.len() - 1], Arc::new(layout));
        let bytes = last.strides.at([0, 0, last.sizes[2].into()]).offset;
        let allocation = Allocation::new(device, bytes.into(), home.map(|home| (layout.clone(), home)))?;
        Ok(Self { allocation, layout, shape, format })
    }

    pub fn levels(&self) -> u32 {
        self.layout.levels.len() as u32
    }

    pub fn level<T>(&self, level: u32) -> Array<T> {
        let place = self.layout.levels[level as usize];
        let size = self.layout.bytes(place.sizes);
        let span = Span {
            allocation: self.allocation.clone(),
            strides: place.strides,
            size,
            padding: place.strides.row - size[0],
            element_bytes: self.format.bytes().into(),
            format: Some(self.format),
            wide: None,
            in_array: Some(InArray { level, corner: [0; 3], level_size: size }),
        };
        Array { region: Region::new(span), memory: self.clone(), level }
    }

    pub fn check_format(&self, expected: Format) -> Result<()> {
        if self.format == expected {
            return Ok(());
        }
        Err(Error::WrongFormat { found: self.format.to_string(), expected: expected.to_string() })
    }
}

impl Device {
    /// Allocates a zeroed array: `[w]`, `[w, h]`, `[w, h, d]`, or any [`ArrayShape`].
    #[doc(alias = "hipMallocArray", alias = "hipMalloc3DArray", alias = "cudaMallocArray", alias = "cudaMalloc3DArray")]
    pub fn alloc_array<T: Texel>(&self, shape: impl Into<ArrayShape>) -> Result<Array<T>> {
        Ok(ArrayMemory::new(self, T::FORMAT, shape.into(), 1)?.level(0))
    }

    /// Allocates a zeroed array of a format that is known only at run time.
    pub fn alloc_array_untyped(
        &self,
        format: impl Into<ChannelFormatDesc>,
        shape: impl Into<ArrayShape>,
    ) -> Result<Array> {
        Ok(ArrayMemory::new(self, format.into().try_into()?, shape.into(), 1)?.level(0))
    }

    /// Allocates an array that holds `texels`.
    pub fn upload_array<T: Texel>(&self, shape: impl Into<ArrayShape>, texels: &[T]) -> Result<Array<T>> {
        let array = self.alloc_array(shape)?;
        array.write(texels)?;
        Ok(array)
    }
}

impl<T> Array<T> {
    /// The extent and the flags.
    #[doc(alias = "hipArrayGetInfo", alias = "cudaArrayGetInfo")]
    pub fn shape(&self) -> ArrayShape {
        self.memory.shape.level(self.level)
    }

    /// The format of its texels.
    #[doc(alias = "hipGetChannelDesc", alias = "cudaGetChannelDesc")]
    pub fn format(&self) -> Format {
        self.memory.format
    }

    /// The same array, read and written as bytes.
    pub fn untyped(&self) -> Array {
        self.memory.level(self.level)
    }

    /// The same array as texels of `U`, which must be its format.
    pub fn typed<U: Texel>(&self) -> Result<Array<U>> {
        self.memory.check_format(U::FORMAT).map(|()| self.memory.level(self.level))
    }

    /// The descriptor of a view of all of it, in a format of the same size.
    pub fn view(&self, format: impl Into<ViewFormat>) -> ResourceViewDesc {
        ResourceViewDesc::whole(format.into(), self.shape(), 1)
    }
}
