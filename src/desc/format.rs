//! What one texel or buffer element is made of.

use std::any::TypeId;
use std::fmt;

use bytemuck::Pod;
use half::f16;

use crate::{Error, Result};

/// The type of one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are Rust's own names")]
pub enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
}

impl Scalar {
    /// Every scalar type.
    pub const ALL: [Self; 8] = [Self::U8, Self::I8, Self::U16, Self::I16, Self::U32, Self::I32, Self::F16, Self::F32];

    /// The name in Rust and in WGSL kernels, such as `u8`.
    pub const fn name(self) -> &'static str {
        ["u8", "i8", "u16", "i16", "u32", "i32", "f16", "f32"][self as usize]
    }

    /// The scalar with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    /// The size in bytes.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
        }
    }

    /// Signed, unsigned or float.
    pub const fn kind(self) -> ChannelFormatKind {
        match self {
            Self::U8 | Self::U16 | Self::U32 => ChannelFormatKind::Unsigned,
            Self::I8 | Self::I16 | Self::I32 => ChannelFormatKind::Signed,
            Self::F16 | Self::F32 => ChannelFormatKind::Float,
        }
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }

    /// The 32-bit type in which a kernel sees a value of this type.
    pub(crate) const fn widened(self) -> Self {
        match self.kind() {
            ChannelFormatKind::Unsigned => Self::U32,
            ChannelFormatKind::Signed => Self::I32,
            ChannelFormatKind::Float => Self::F32,
        }
    }

    /// The integer that a normalized read turns into 1.0.
    pub(crate) const fn full_scale(self) -> Option<u32> {
        match self {
            Self::U8 => Some(255),
            Self::I8 => Some(127),
            Self::U16 => Some(65535),
            Self::I16 => Some(32767),
            _ => None,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One to four channels of one scalar type. Buffers may have three; textures may not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub(crate) scalar: Scalar,
    pub(crate) channels: u32,
}

impl Format {
    /// Refuses fewer than one or more than four channels.
    pub fn new(scalar: Scalar, channels: u32) -> Result<Self> {
        if (1..=4).contains(&channels) { Ok(Self { scalar, channels }) } else { Err(Error::ChannelCount { channels }) }
    }

    /// The type of each channel.
    pub const fn scalar(self) -> Scalar {
        self.scalar
    }

    /// The number of channels.
    pub const fn channels(self) -> u32 {
        self.channels
    }

    /// The size of one texel in bytes.
    pub const fn bytes(self) -> u32 {
        self.scalar.bytes() * self.channels
    }

    /// Refuses the three channels that no texture unit has.
    pub(crate) fn as_texel(self) -> Result<Self> {
        if self.channels == 3 { Err(Error::ChannelCount { channels: 3 }) } else { Ok(self) }
    }

    /// The unsigned format of `bytes` (1, 2, 4, 8 or 16) with the fewest channels.
    pub(crate) const fn raw(bytes: u32) -> Self {
        match bytes {
            1 => u8::FORMAT,
            2 => u16::FORMAT,
            _ => Self { scalar: Scalar::U32, channels: bytes / 4 },
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.channels {
            1 => write!(f, "{}", self.scalar),
            channels => write!(f, "vec{channels}<{}>", self.scalar),
        }
    }
}

/// A Rust type with a [`Format`]: the eight scalars, and arrays of one to four of them.
pub trait Texel: Pod + sealed::Sealed {
    /// The channels of this type.
    const FORMAT: Format;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! texels {
    ($($rust:ty => $scalar:ident),*) => {
        $(texels!(@each $scalar: $rust = 1, [$rust; 1] = 1, [$rust; 2] = 2, [$rust; 3] = 3, [$rust; 4] = 4);)*

        impl Format {
            /// The format of `T` where it is a [`Texel`], for callers that only know it to be `Pod`.
            pub(crate) fn of<T: 'static>() -> Option<Self> {
                let id = TypeId::of::<T>();
                $(texels!(@find id: $rust, [$rust; 1], [$rust; 2], [$rust; 3], [$rust; 4]);)*
                None
            }
        }
    };
    (@each $scalar:ident: $($rust:ty = $channels:literal),*) => {$(
        impl sealed::Sealed for $rust {}
        impl Texel for $rust {
            const FORMAT: Format = Format { scalar: Scalar::$scalar, channels: $channels };
        }
    )*};
    (@find $id:ident: $($rust:ty),*) => {$(
        if $id == TypeId::of::<$rust>() {
            return Some(<$rust>::FORMAT);
        }
    )*};
}

texels!(u8 => U8, i8 => I8, u16 => U16, i16 => I16, u32 => U32, i32 => I32, f16 => F16, f32 => F32);

/// The kind and the lanes of `T`, if it holds numbers of 64 bits, which no texel does.
pub(crate) fn wide_numbers<T: 'static>() -> Option<(ChannelFormatKind, u8)> {
    fn lanes<T: 'static, N: 'static>() -> Option<u8> {
        let ids = [TypeId::of::<N>(), TypeId::of::<[N; 2]>(), TypeId::of::<[N; 3]>(), TypeId::of::<[N; 4]>()];
        (1..).zip(ids).find(|&(_, id)| id == TypeId::of::<T>()).map(|(lanes, _)| lanes)
    }
    let kinds = [
        (ChannelFormatKind::Float, lanes::<T, f64>()),
        (ChannelFormatKind::Signed, lanes::<T, i64>()),
        (ChannelFormatKind::Unsigned, lanes::<T, u64>()),
    ];
    kinds.into_iter().find_map(|(kind, lanes)| Some((kind, lanes?)))
}

/// How the bits of a channel are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "hipChannelFormatKind", alias = "cudaChannelFormatKind")]
pub enum ChannelFormatKind {
    /// Two's complement integers.
    Signed,
    /// Unsigned integers.
    Unsigned,
    /// IEEE floats of 16 or 32 bits.
    Float,
}

/// A format as HIP spells it: the bits of each channel, 0 for one that is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "hipChannelFormatDesc", alias = "cudaChannelFormatDesc")]
pub struct ChannelFormatDesc {
    /// The bits of the first channel.
    pub x: u32,
    /// The bits of the second channel.
    pub y: u32,
    /// The bits of the third channel.
    pub z: u32,
    /// The bits of the fourth channel.
    pub w: u32,
    /// HIP's field `f`.
    pub kind: ChannelFormatKind,
}

impl ChannelFormatDesc {
    /// The descriptor of a Rust type.
    #[doc(alias = "hipCreateChannelDesc", alias = "cudaCreateChannelDesc")]
    pub fn of<T: Texel>() -> Self {
        T::FORMAT.into()
    }
}

impl From<Format> for ChannelFormatDesc {
    fn from(format: Format) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| if at < format.channels { format.scalar.bytes() * 8 } else { 0 });
        Self { x, y, z, w, kind: format.scalar.kind() }
    }
}

impl TryFrom<ChannelFormatDesc> for Format {
    type Error = Error;

    fn try_from(desc: ChannelFormatDesc) -> Result<Self> {
        Scalar::ALL
            .into_iter()
            .flat_map(|scalar| (1..=4).map(move |channels| Self { scalar, channels }))
            .find(|&format| ChannelFormatDesc::from(format) == desc)
            .ok_or(Error::ChannelBits { desc })
    }
}
