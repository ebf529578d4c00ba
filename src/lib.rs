#![doc = include_str!("../README.md")]

mod access;
mod desc;
mod device;
mod error;
mod kernel;
mod lang;
mod memory;
pub mod ops;
mod template;
mod texture;

pub(crate) use desc::Shape;
pub use desc::{
    AddressMode, AddressingMode, ArrayShape, BlockFormat, ChannelFormatDesc, ChannelFormatKind, ChannelOrder,
    ChannelType, Extent, FilterMode, Format, ImageDesc, ImageFormat, ImageType, Limits, Precision, ReadMode,
    ResourceViewDesc, Sampler, Scalar, Texel, TextureDesc, ViewFormat,
};
pub use device::{Capabilities, Device, DeviceOptions, Event, MemoryInfo, Optimization, Printer, Statistics};
pub use error::{Error, Result};
pub use half::f16;
pub use kernel::{Argument, Kernel, Launch, Map, Module, Plan};
pub use lang::{Diagnostic, Language, Source};
pub use memory::{Array, Buffer, Element, MipmappedArray, PendingRead, Pitched, Region, Untyped};
pub use texture::{Image, Resource, ResourceDesc, Surface, Texture, TextureReference};
pub use {image, wgpu};
