//! Formats and descriptors, and every rule for which are valid. Nothing here knows of a device.

mod extent;
mod format;
mod image;
mod layout;
mod limits;
mod texture;
mod view;

pub use extent::{ArrayShape, Extent, Shape};
pub(crate) use format::wide_numbers;
pub use format::{ChannelFormatDesc, ChannelFormatKind, Format, Scalar, Texel};
pub use image::{AddressingMode, ChannelOrder, ChannelType, ImageDesc, ImageFormat, ImageType, Sampler};
pub(crate) use layout::{Layout, Strides};
pub use limits::Limits;
pub(crate) use texture::Sampling;
pub use texture::{AddressMode, FilterMode, Precision, ReadMode, TextureDesc};
pub use view::{BlockFormat, ResourceViewDesc, ViewFormat};
