//! What all memory can do: move to and from the host, be copied, and be filled.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::host::{host_strides, zeroed};
use super::{PendingRead, Span};
use crate::desc::{Strides, wide_numbers};
use crate::error::aligned;
use crate::{Device, Error, Extent, Format, Result};

/// The type of the elements of some memory: any `Pod`, or [`Untyped`].
pub trait Element {
    /// What the host gives and gets.
    type Host: Pod;
}

impl<T: Pod> Element for T {
    type Host = T;
}

/// Marks memory whose format is known only at run time. The host gives and gets its bytes.
#[derive(Clone, Copy, Debug)]
pub enum Untyped {}

impl Element for Untyped {
    type Host = u8;
}

/// A box of elements in device memory.
///
/// [`Buffer`](crate::Buffer), [`Pitched`](crate::Pitched), [`Array`](crate::Array) and [`Image`](crate::Image)
/// dereference to one, as a `Vec` does to a slice. Host data is tightly packed, x fastest, unless a call takes pitches.
pub struct Region<T> {
    pub(crate) span: Span,
    element: PhantomData<fn() -> T>,
}

impl<T> Region<T> {
    pub(crate) fn new(span: Span) -> Self {
        Self { span, element: PhantomData }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.span.device()
    }

    /// The number of elements along x, y and z.
    pub fn size(&self) -> [usize; 3] {
        self.span.sizes().map(|count| count as usize)
    }

    /// The bytes from one row to the next, in the linear form.
    #[doc(alias = "CL_IMAGE_ROW_PITCH")]
    pub fn pitch(&self) -> usize {
        self.span.strides.row as usize
    }

    /// The bytes from one slice or layer to the next, in the linear form.
    #[doc(alias = "CL_IMAGE_SLICE_PITCH")]
    pub fn slice_pitch(&self) -> usize {
        self.span.strides.layer as usize
    }

    /// The same bytes as texels of a format that is known only at run time, and whose size divides a row's.
    pub fn with_format(&self, format: Format) -> Result<Region<Untyped>> {
        let element_bytes = format.bytes().into();
        aligned("the length of a row", self.span.size[0], element_bytes)?;
        if self.span.in_array.is_some() && element_bytes != self.span.element_bytes {
            let found = format!("an array's texels of {} bytes", self.span.element_bytes);
            return Err(Error::WrongFormat { found, expected: format.to_string() });
        }
        Ok(Region::new(Span { element_bytes, format: Some(format), wide: None, ..self.span.clone() }))
    }

    /// Whether the two may share bytes: one starts between the first and the last byte of the other.
    pub fn overlaps<U>(&self, other: &Region<U>) -> bool {
        self.span.overlaps(&other.span)
    }

    /// The part that starts at `origin`. Axes that `extent` leaves unused have one element.
    pub fn sub_box(&self, origin: [u32; 3], extent: impl Into<Extent>) -> Result<Self> {
        self.span.elements(origin.map(u64::from), extent.into().sizes().map(u64::from)).map(Self::new)
    }

    /// Copies the bytes of `source`, which has rows of the same length in bytes, and as many rows and layers.
    /// Memory without gaps, such as a buffer, only needs the same number of bytes. The two may overlap.
    #[doc(alias = "hipMemcpy", alias = "hipMemcpy2D", alias = "hipMemcpy3D", alias = "hipMemcpy2DToArray")]
    #[doc(alias = "cudaMemcpy", alias = "cudaMemcpy3D", alias = "clEnqueueCopyImage", alias = "clEnqueueCopyBuffer")]
    pub fn copy_from<U>(&self, source: &impl AsRef<Region<U>>) -> Result<()> {
        self.span.copy_from(&source.as_ref().span)
    }

    /// Sets every byte of every element. Padding is left as it is.
    #[doc(alias = "hipMemset", alias = "hipMemset2D", alias = "hipMemset3D", alias = "cudaMemset")]
    pub fn memset(&self, byte: u8) -> Result<()> {
        self.span.fill(&[byte])
    }

    /// For a caller whose launches will write every element. A launch alone leaves failed data failed.
    pub(crate) fn clear_if_failed(&self) -> Result<()> {
        if self.span.footprint().cause().is_some() { self.memset(0) } else { Ok(()) }
    }

    /// Leaves the whole allocation as an upload would: the copies that texfetch keeps of it, for a sampler or for
    /// another way of access, keep their room but must be filled again. No element changes.
    ///
    /// A benchmark calls this between repetitions, so that each pays what a run on new data does.
    pub fn invalidate_copies(&self) -> Result<()> {
        self.span.allocation.invalidate_copies()
    }

    /// The strides of host data of `bytes` that is tightly packed.
    fn packed(&self, bytes: usize) -> Result<Strides> {
        let (given, needed) = (bytes as u64, self.span.bytes());
        if given == needed {
            Ok(Strides::packed(self.span.size, 1))
        } else {
            Err(Error::HostSize { given, needed: needed.into() })
        }
    }

    fn pitched(&self, bytes: usize, row_pitch: usize, slice_pitch: usize) -> Result<Strides> {
        host_strides(self.span.size, bytes, row_pitch, slice_pitch)
    }
}

impl Region<Untyped> {
    /// The format of its texels.
    pub fn format(&self) -> Format {
        self.span.format.expect("untyped memory is made with a format")
    }
}

impl<T: Element> Region<T> {
    /// Copies `data` in. Returns once it is staged.
    #[doc(
        alias = "hipMemcpyHtoD",
        alias = "hipMemcpyToArray",
        alias = "clEnqueueWriteImage",
        alias = "clEnqueueWriteBuffer"
    )]
    pub fn write(&self, data: &[T::Host]) -> Result<()> {
        self.span.write(bytemuck::cast_slice(data), self.packed(size_of_val(data))?)
    }

    /// Copies in host data whose rows and slices lie these many bytes apart. A `slice_pitch` of 0 means no gap.
    pub fn write_pitched(&self, data: &[T::Host], row_pitch: usize, slice_pitch: usize) -> Result<()> {
        self.span.write(bytemuck::cast_slice(data), self.pitched(size_of_val(data), row_pitch, slice_pitch)?)
    }

    /// Waits for the work so far and returns the elements, or the error of a launch that failed.
    #[doc(
        alias = "hipMemcpyDtoH",
        alias = "hipMemcpyFromArray",
        alias = "clEnqueueReadImage",
        alias = "clEnqueueReadBuffer"
    )]
    pub fn read(&self) -> Result<Vec<T::Host>> {
        let mut data = zeroed(self.span.size)?;
        self.read_into(&mut data)?;
        Ok(data)
    }

    /// As [`read`](Self::read), into the caller's slice.
    pub fn read_into(&self, data: &mut [T::Host]) -> Result<()> {
        let host = self.packed(size_of_val(data))?;
        self.span.read(bytemuck::cast_slice_mut(data), host)
    }

    /// As [`read_into`](Self::read_into), with the pitches of [`write_pitched`](Self::write_pitched).
    pub fn read_pitched(&self, data: &mut [T::Host], row_pitch: usize, slice_pitch: usize) -> Result<()> {
        let host = self.pitched(size_of_val(data), row_pitch, slice_pitch)?;
        self.span.read(bytemuck::cast_slice_mut(data), host)
    }

    /// Starts a read and returns at once.
    #[doc(alias = "hipMemcpyAsync", alias = "cudaMemcpyAsync")]
    pub fn read_later(&self) -> Result<PendingRead<T::Host>> {
        self.span.read_later()
    }
}

impl<T: Pod> Region<T> {
    /// Sets every element to `value`.
    #[doc(alias = "hipMemsetD32", alias = "clEnqueueFillBuffer")]
    pub fn fill(&self, value: T) -> Result<()> {
        self.span.fill(bytemuck::bytes_of(&value))
    }

    /// The bytes of `span` as elements of `T`.
    pub(super) fn typed(span: Span) -> Result<Self> {
        let element_bytes = size_of::<T>() as u64;
        if element_bytes == 0 {
            return Err(Error::ZeroSizedElement);
        }
        aligned("the length of a row", span.size[0], element_bytes)?;
        Ok(Self::new(Span { element_bytes, format: Format::of::<T>(), wide: wide_numbers::<T>(), ..span }))
    }
}

impl<T> AsRef<Self> for Region<T> {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl<T> Clone for Region<T> {
    fn clone(&self) -> Self {
        Self::new(self.span.clone())
    }
}

impl<T> fmt::Debug for Region<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Region").field("size", &self.size()).field("format", &self.span.format).finish_non_exhaustive()
    }
}

/// The traits of a handle around a region. Derived ones would ask too much of `T`.
macro_rules! region_handle {
    ($handle:ident $(, $field:ident)*) => {
        impl<T> Clone for $handle<T> {
            fn clone(&self) -> Self {
                Self { region: self.region.clone() $(, $field: self.$field.clone())* }
            }
        }

        impl<T> std::fmt::Debug for $handle<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($handle)).field(&self.region).finish()
            }
        }

        impl<T> AsRef<Region<T>> for $handle<T> {
            fn as_ref(&self) -> &Region<T> {
                self
            }
        }

        impl<T> std::ops::Deref for $handle<T> {
            type Target = Region<T>;

            fn deref(&self) -> &Region<T> {
                &self.region
            }
        }
    };
}

pub(super) use region_handle;
