//! The functions through which a kernel uses its handles, and the resources that each one fits.

use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Handle;
use crate::{Format, Scalar, Shape};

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
    takes_sampler: bool,
    is_tap: bool,
    gathers: bool,
}

/// The types of an accessor's parameters, and of its result.
type Formats = (SmallVec<[Format; 6]>, Option<Format>);

/// An entry is a name, then its item's suffix and a flag that is set, if it has them.
macro_rules! accessors {
    ($($role:ident: $($name:literal $(as $item:literal)? $([$flag:ident])?),+);+ $(;)?) => {
        &[$($(Accessor { $($flag: true,)? ..Accessor::new($name, concat!("$", $name $(, "_", $item)?), Role::$role) }),+),+]
    };
}

const OF_BUFFERS: &[Accessor] = accessors! {
    Read: "load" as "1d", "load" as "2d", "load" as "3d", "load_inside";
    Write: "store" as "1d", "store" as "2d", "store" as "3d", "store4";
    Query: "extent";
};

const OF_TEXTURES: &[Accessor] = accessors! {
    Read: "tex1Dfetch", "tex2Dgather" [gathers],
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
        "read_imagef" as "sampled" [takes_sampler],
        "read_imagei" as "sampled" [takes_sampler],
        "read_imageui" as "sampled" [takes_sampler];
    Write: "write_imagef", "write_imagei", "write_imageui";
    Query: "get_image_width", "get_image_height", "get_image_depth", "get_image_array_size", "get_image_dim",
        "get_image_channel_order", "get_image_channel_data_type";
};

impl Accessor {
    /// What a C pointer's loads, stores and atomics are.
    pub const LOAD: Self = OF_BUFFERS[0];
    pub const STORE: Self = OF_BUFFERS[4];
    pub const ATOMIC: Self = Self::new("atomic", "$atomic", Role::Write);
    /// What the optimiser makes of stores, and of a fetch from a short 1D texture.
    pub const STORE_BYTES: Self = Self::new("store", "$store_bytes", Role::Write);
    pub const STORE_INSIDE: Self = Self::new("store", "$store_inside", Role::Write);
    pub const FILL_TABLE: Self = Self { is_tap: true, ..Self::new("tex1D", "$fill_table", Role::Read) };
    pub const FROM_TABLE: Self = Self { is_tap: true, ..Self::new("tex1D", "$from_table", Role::Read) };

    const fn new(name: &'static str, item: &'static str, role: Role) -> Self {
        Self { name, item, role, takes_sampler: false, is_tap: false, gathers: false }
    }

    /// One texel at an integer position, in the place of this fetch.
    pub fn tap(self) -> Self {
        Self { item: "$texel", is_tap: true, ..self }
    }

    /// Four of them.
    pub fn quad(self) -> Self {
        Self { item: "$quad", is_tap: true, gathers: true, ..self }
    }

    /// Whether it only ever reads whole texels, and so needs no sampler's filter.
    pub fn is_tap(self) -> bool {
        self.is_tap
    }

    pub fn gathers(self) -> bool {
        self.gathers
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

    /// The types of those parameters, and of its result. They are remembered, since every fetch of a kernel asks.
    pub fn formats(self, handle: Handle) -> Formats {
        static KNOWN: LazyLock<Mutex<FxHashMap<(&str, Handle), Formats>>> = LazyLock::new(Mutex::default);
        KNOWN.lock().entry((self.item, handle)).or_insert_with(|| self.parse_formats(handle)).clone()
    }

    fn parse_formats(self, handle: Handle) -> Formats {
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
        self.takes_sampler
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
