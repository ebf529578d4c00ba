//! Surface objects.

use crate::{Array, Device, Result};

/// An array that kernels read and write as raw bytes, from [`Device::surface`].
///
/// A launch may sample an array and write another part of it. Only reading what the same launch wrote is undefined.
#[derive(Clone, Debug)]
#[doc(alias = "hipSurfaceObject_t", alias = "cudaSurfaceObject_t", alias = "hipDestroySurfaceObject")]
pub struct Surface {
    array: Array,
}

impl Device {
    /// Makes a surface over an array of any format, or over one level of a mipmapped array.
    #[doc(alias = "hipCreateSurfaceObject", alias = "cudaCreateSurfaceObject")]
    pub fn surface<T>(&self, array: &Array<T>) -> Result<Surface> {
        self.check_owns(array.device(), "the surface's array")?;
        Ok(Surface { array: array.untyped() })
    }
}

impl Surface {
    /// The array that it was made over.
    #[doc(alias = "cudaGetSurfaceObjectResourceDesc")]
    pub fn array(&self) -> &Array {
        &self.array
    }
}
