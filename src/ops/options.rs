//! What a caller can choose about an operation.

use crate::AddressMode;

/// How a value between pixels is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// The nearest pixel. Halfway between two, it is the later one.
    Nearest,
    /// Two pixels along each axis.
    #[default]
    Linear,
    /// Catmull-Rom's curve through four pixels along each axis.
    Cubic,
}

impl Interpolation {
    /// The pixels that it reads along each axis.
    pub(super) fn taps(self) -> u32 {
        match self {
            Self::Nearest => 1,
            Self::Linear => 2,
            Self::Cubic => 4,
        }
    }
}

/// The settings of an operation. An [`Interpolation`] converts to them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Linear by default.
    pub interpolation: Interpolation,
    /// What lies beyond the input's edges. `None` is a border, but a clamp for resizing and for mip levels.
    pub address: Option<AddressMode>,
    /// The channels of the border, on the input's own scale. Zero by default.
    pub border: [f32; 4],
    /// The last of several channels is an alpha that the others are not yet multiplied by. Each pixel's colour then
    /// counts by its alpha, so that transparent ones do not bleed.
    pub alpha: bool,
    /// Lets the texture unit interpolate a 2D or 3D array linearly in [`warp`](super::warp), [`remap`](super::remap) and
    /// [`sample`](super::sample), with weights in steps of 1/256.
    pub hardware_weights: bool,
}

impl From<Interpolation> for Options {
    fn from(interpolation: Interpolation) -> Self {
        Self { interpolation, ..Self::default() }
    }
}
