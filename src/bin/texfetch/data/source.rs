//! An image or a volume in a file: what its header says, and the decoding that is still to be done.

use anyhow::Result;
use texfetch::Extent;
use texfetch::image::metadata::Orientation;

use super::FileFormat;
use super::rearrange::{Axis, rearranged};
use crate::job::Scalar;

pub struct Source {
    pub description: Description,
    /// What a user should know about the way in which it is read.
    pub warning: Option<&'static str>,
    decode: Box<dyn FnOnce() -> Result<Vec<u8>>>,
}

#[derive(Clone)]
pub struct Description {
    pub format: FileFormat,
    pub scalar: Scalar,
    pub channels: u32,
    pub extent: Extent,
    pub alpha: Alpha,
    /// NumPy's `bool`: the scalar is `u8`, and the values are 0 and 1.
    pub is_boolean: bool,
    /// As an array, it has an axis for its channels even if there is only one.
    pub has_channel_axis: bool,
    /// An ICC profile.
    pub profile: Option<Vec<u8>>,
}

/// What the last channel is.
#[derive(Clone, Copy, PartialEq)]
pub enum Alpha {
    None,
    Straight,
    Premultiplied,
}

impl Source {
    /// Drops a profile that is not for the channels, as that of CMYK once it is RGB.
    pub(super) fn new(mut description: Description, decode: impl FnOnce() -> Result<Vec<u8>> + 'static) -> Self {
        let space = if description.channels < 3 { b"GRAY" } else { b"RGB " };
        description.profile.take_if(|profile| profile.get(16..20) != Some(space));
        Self { description, warning: None, decode: Box::new(decode) }
    }

    pub fn decode(self) -> Result<Vec<u8>> {
        (self.decode)()
    }

    pub(super) fn with_cmyk_warning(self, is_cmyk: bool) -> Self {
        Self { warning: is_cmyk.then_some("CMYK is read as RGB, without a colour profile"), ..self }
    }

    /// The picture as it is displayed.
    pub(super) fn oriented(mut self, orientation: Option<Orientation>) -> Self {
        let [width, height, depth] = self.description.extent.sizes().map(|size| size as usize);
        let (right, down) = (Axis { size: width, step: 1 }, Axis { size: height, step: width as isize });
        let [left, up] = [right, down].map(|axis| Axis { step: -axis.step, ..axis });
        let [y, x] = match orientation {
            None | Some(Orientation::NoTransforms) => return self,
            Some(Orientation::FlipHorizontal) => [down, left],
            Some(Orientation::Rotate180) => [up, left],
            Some(Orientation::FlipVertical) => [up, right],
            Some(Orientation::Rotate90FlipH) => [right, down],
            Some(Orientation::Rotate90) => [right, up],
            Some(Orientation::Rotate270FlipH) => [left, up],
            Some(Orientation::Rotate270) => [left, down],
        };
        let extent = &mut self.description.extent;
        (extent.width, extent.height) = (x.size as u32, y.size as u32);
        let pages = Axis { size: depth, step: width.wrapping_mul(height) as isize };
        let axes = if depth > 1 { vec![pages, y, x] } else { vec![y, x] };
        let (decode, texel_bytes) = (self.decode, self.description.texel_bytes());
        Self { decode: Box::new(move || rearranged(&decode()?, &axes, texel_bytes)), ..self }
    }
}

impl Description {
    /// A second or a fourth channel is straight alpha.
    pub(super) fn picture(format: FileFormat, scalar: Scalar, channels: u32, extent: impl Into<Extent>) -> Self {
        let alpha = if channels.is_multiple_of(2) { Alpha::Straight } else { Alpha::None };
        let extent = extent.into();
        Self { format, scalar, channels, extent, alpha, is_boolean: false, has_channel_axis: false, profile: None }
    }

    pub fn texel_bytes(&self) -> usize {
        self.scalar.bytes() * self.channels as usize
    }

    /// It saturates.
    pub fn bytes(&self) -> usize {
        usize::try_from(self.extent.texels()).unwrap_or(usize::MAX).saturating_mul(self.texel_bytes())
    }
}
