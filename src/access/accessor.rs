//! The functions through which a kernel uses its handles, and the resources that each one fits.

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

/// What an accessor does with its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Read,
    Write,
    /// It needs the numbers only, and so no binding.
    Query,
}

/// A function that a kernel can call on a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Accessor {
    /// As the kernel spells it.
    pub name: &'static str,
    /// The item of `shaders/`. A name has several where it takes several numbers of arguments.
    pub item: &'static str,
    pub role: Role,
}

macro_rules! accessors {
    ($($role:ident: $($name:literal $(as $item:literal)?),+);+ $(;)?) => {
        &[$($(Accessor { name: $name, item: concat!("$", $name $(, "_", $item)?), role: Role::$role }),+),+]
    };
}

const OF_BUFFERS: &[Accessor] = accessors! {
    Read: "load" as "1d", "load" as "2d", "load" as "3d", "load_inside";
    Write: "store" as "1d", "store" as "2d", "store" as "3d", "store4";
    Query: "extent";
};

const OF_TEXTURES: &[Accessor] = accessors! {
    Read: "tex1Dfetch", "tex2Dgather",
        "tex1D", "tex1DLod", "tex1DGrad", "tex2D", "tex2DLod", "tex2DGrad", "tex3D", "tex3DLod", "tex3DGrad",
        "tex1DLayered", "tex1DLayeredLod", "tex1DLayeredGrad", "tex2DLayered", "tex2DLayeredLod", "tex2DLayeredGrad",
        "texCubemap", "texCubemapLod", "texCubemapGrad",
        "texCubemapLayered", "texCubemapLayeredLod", "texCubemapLayeredGrad";
    Query: "extent";
};

const OF_SURFACES: &[Accessor] = accessors! {
    Read: "surf1Dread", "surf2Dread", "surf3Dread", "surf1DLayeredread", "surf2DLayeredread",
        "surfCubemapread", "surfCubemapLayeredread";
    Write: "surf1Dwrite", "surf2Dwrite", "surf3Dwrite", "surf1DLayeredwrite", "surf2DLayeredwrite",
        "surfCubemapwrite", "surfCubemapLayeredwrite";
    Query: "extent";
};

const OF_IMAGES: &[Accessor] = accessors! {
    Read: "read_imagef", "read_imagei", "read_imageui",
        "read_imagef" as "sampled", "read_imagei" as "sampled", "read_imageui" as "sampled";
    Write: "write_imagef", "write_imagei", "write_imageui";
    Query: "get_image_width", "get_image_height", "get_image_depth", "get_image_array_size", "get_image_dim",
        "get_image_channel_order", "get_image_channel_data_type";
};

impl Accessor {
    /// What a C pointer's loads, stores and atomics are.
    pub const LOAD: Self = OF_BUFFERS[0];
    pub const STORE: Self = OF_BUFFERS[4];
    pub const ATOMIC: Self = Self { name: "atomic", item: "$atomic", role: Role::Write };
    /// What the optimiser makes of stores, and of a fetch from a short 1D texture.
    pub const STORE_BYTES: Self = Self { name: "store", item: "$store_bytes", role: Role::Write };
    pub const STORE_INSIDE: Self = Self { name: "store", item: "$store_inside", role: Role::Write };
    pub const FILL_TABLE: Self = Self { name: "tex1D", item: "$fill_table", role: Role::Read };
    pub const FROM_TABLE: Self = Self { name: "tex1D", item: "$from_table", role: Role::Read };

    /// One texel at an integer position, in the place of this fetch.
    pub fn tap(self) -> Self {
        Self { item: if self.takes_sampler() { "$texel_sampled" } else { "$texel" }, ..self }
    }

    /// Four of them.
    pub fn quad(self) -> Self {
        Self { item: if self.takes_sampler() { "$quad_sampled" } else { "$quad" }, ..self }
    }

    /// Whether it only ever reads whole texels, and so needs no sampler's filter.
    pub fn is_tap(self) -> bool {
        self.item.starts_with("$texel") || self.item.starts_with("$quad") || self.item.ends_with("_table")
    }

    pub fn gathers(self) -> bool {
        self.name == "tex2Dgather" || self.item.starts_with("$quad")
    }

    pub fn of(handle: Handle) -> &'static [Self] {
        match handle {
            Handle::Buffer(_) => OF_BUFFERS,
            Handle::Texture(_) => OF_TEXTURES,
            Handle::Surface(_) => OF_SURFACES,
            Handle::Image(_) => OF_IMAGES,
        }
    }

    /// Whether some handle has a function of this name.
    pub fn exists(name: &str) -> bool {
        [OF_BUFFERS, OF_TEXTURES, OF_SURFACES, OF_IMAGES].into_iter().flatten().any(|accessor| accessor.name == name)
    }

    /// The names and types of its parameters, without the handle and the sampler.
    pub fn parameters(self, handle: Handle) -> Vec<(String, String)> {
        let signature = handle.variables().signature(self.item);
        let list = signature.split(['(', ')']).nth(1).expect("a function has a parameter list");
        let pairs = list.split(", ").filter_map(|parameter| parameter.split_once(": "));
        pairs.map(|(name, kind)| (name.to_owned(), kind.to_owned())).collect()
    }

    /// The types of those parameters, and of its result.
    pub fn formats(self, handle: Handle) -> (Vec<Format>, Option<Format>) {
        let format = |name: &str| {
            let channels = name.strip_prefix("vec").map_or(1, |rest| u32::from(rest.as_bytes()[0] - b'0'));
            let scalar =
                [('f', Scalar::F32), ('i', Scalar::I32)].into_iter().find(|&(letter, _)| name.contains(letter));
            Format { scalar: scalar.map_or(Scalar::U32, |(_, scalar)| scalar), channels }
        };
        let result = handle.variables().signature(self.item).split_once("-> ").map(|(_, result)| format(result));
        (self.parameters(handle).iter().map(|(_, ty)| format(ty)).collect(), result)
    }

    pub fn writes(self) -> bool {
        self.role == Role::Write
    }

    pub fn takes_sampler(self) -> bool {
        self.item.ends_with("_sampled")
    }

    /// Whether an image function moves floats, as opposed to integers.
    pub fn moves_floats(self) -> bool {
        self.name.ends_with("imagef")
    }

    /// Whether it gives a y coordinate.
    pub fn is_2d(self) -> bool {
        self.name.starts_with("tex2D")
    }

    /// Whether it can be used on `shape`. These are the pairs that an H100 serves; it reads zero from the others.
    pub fn fits(self, shape: Shape) -> bool {
        use Shape::{Cubemap, CubemapLayered, D1, D1Layered, D2, D2Layered, D3, Linear};
        const FAMILIES: [(&str, &[Shape]); 12] = [
            ("tex1Dfetch", &[Linear]),
            ("tex1DLayered", &[D1Layered]),
            ("tex1D", &[D1, D2, D2Layered]),
            ("tex2D", &[D1, D2, D2Layered]),
            ("tex3D", &[D3]),
            ("texCubemap", &[Cubemap, CubemapLayered]),
            ("surf1DLayered", &[D1Layered]),
            ("surf1D", &[D1]),
            ("surf2DLayered", &[D2, D2Layered, Cubemap, CubemapLayered]),
            ("surf2D", &[D2, D2Layered, Cubemap, CubemapLayered, D3]),
            ("surf3D", &[D3]),
            ("surfCubemap", &[D2, D2Layered, Cubemap, CubemapLayered]),
        ];
        FAMILIES
            .iter()
            .find(|(family, _)| self.name.starts_with(family))
            .is_none_or(|(_, shapes)| shapes.contains(&shape))
    }
}
