//! Texture objects, surfaces, texture references and OpenCL images: descriptors over memory.

mod blocks;
mod image;
mod object;
mod reference;
mod resource;
mod surface;
mod texels;

pub use image::Image;
pub(crate) use object::Fetchable;
pub use object::Texture;
pub use reference::TextureReference;
pub use resource::{Resource, ResourceDesc};
pub use surface::Surface;
pub(crate) use texels::Texels;
