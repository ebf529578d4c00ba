//! The types of kernel parameters that stand for memory.

use std::fmt;

use super::Variables;
use crate::{Format, ImageType, Scalar, Shape};

/// The declared type of a kernel parameter that stands for memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Handle {
    Buffer(Format),
    /// With the type that its fetches return.
    Texture(Format),
    /// With the type that its functions move.
    Surface(Format),
    Image(ImageType),
}

impl Handle {
    /// The variables that the declaration alone decides.
    pub fn variables(self) -> Variables {
        let mut variables = Variables::default();
        match self {
            Self::Buffer(format) | Self::Texture(format) | Self::Surface(format) => {
                let channels = format.channels as usize;
                variables
                    .set("lane", format.scalar.widened())
                    .set("value", value_type(format))
                    .set("swizzle", &"xyzw"[..channels])
                    .set("padding", ", 0".repeat(4 - channels));
            }
            Self::Image(image) => {
                let (channels, shape) = (image.coordinates(), image.shape());
                let last = if channels == 1 { "at" } else { ["at.y", "at.z"][channels as usize - 2] };
                variables
                    .set("float_coordinate", value_type(Format { scalar: Scalar::F32, channels }))
                    .set("int_coordinate", value_type(Format { scalar: Scalar::I32, channels }))
                    .set(
                        "axes",
                        [if channels == 1 { "at, 0, 0" } else { "at.x, 0, 0" }, "at.xy, 0", "at"][shape.rank() - 1],
                    )
                    .set("layer", if shape.is_stacked() { last } else { "0" })
                    .set("dimensions", if shape == Shape::D3 { "vec4i" } else { "vec2i" })
                    .set("dimension_swizzle", if shape == Shape::D3 { "xyzw" } else { "xy" });
            }
        }
        variables
    }
}

/// The WGSL type in which a kernel sees an element.
fn value_type(format: Format) -> Format {
    Format { scalar: format.scalar.widened(), ..format }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Buffer(format) => write!(f, "buffer<{format}>"),
            Self::Texture(format) => write!(f, "texture_object<{format}>"),
            Self::Surface(format) => write!(f, "surface_object<{format}>"),
            Self::Image(image) => f.write_str(image.name()),
        }
    }
}
