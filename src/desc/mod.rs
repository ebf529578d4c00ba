//! Formats and descriptors, and every rule for which are valid. Nothing here knows of a device.

mod extent;
mod format;
mod image;
mod layout;
mod limits;
mod sampler;
mod sampling;
mod texture;
mod view;

pub(crate) use extent::Shape;
pub use extent::{ArrayShape, Extent};
pub(crate) use format::wide_numbers;
pub use format::{ChannelFormatDesc, ChannelFormatKind, Format, Scalar, Texel};
pub use image::{ChannelOrder, ChannelType, ImageDesc, ImageFormat, ImageType};
pub(crate) use layout::{Layout, Strides};
pub use limits::Limits;
pub use sampler::{AddressingMode, Sampler};
pub(crate) use sampling::Sampling;
pub use texture::{AddressMode, FilterMode, Precision, ReadMode, TextureDesc};
pub use view::{BlockFormat, ResourceViewDesc, ViewFormat};
