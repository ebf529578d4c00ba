//! The values that a launch binds to names.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use crate::memory::Span;
use crate::{Array, Buffer, Format, Image, Pitched, Region, Sampler, Scalar, Surface, Texture};

/// Anything that can be bound to a kernel's parameter. `bind` converts to it:
///
/// | parameter | argument |
/// | --- | --- |
/// | `buffer<T>`, `var<storage>` | `&Buffer`, `&Pitched`, `&Array`, `&Region` |
/// | `texture_object<T>`, `surface_object<T>` | `&Texture`, `&Surface` |
/// | `image2d_t` and its kin, `sampler_t` | `&Image`, `Sampler` |
/// | `var<uniform>` scalar or vector | a number, a `bool`, or an array of up to four numbers |
/// | any other `var<uniform>` | [`Argument::uniform`] |
/// | any handle | [`Argument::NULL`] or `None` |
#[derive(Clone)]
pub struct Argument(pub(super) Value);

#[derive(Clone)]
pub(super) enum Value {
    Memory(Span),
    Texture(Texture),
    Surface(Surface),
    Image(Image),
    Sampler(Sampler),
    /// With the type that a map gives it.
    Numbers([f64; 4], Format),
    Bytes(Arc<[u8]>),
    Null,
}

impl Argument {
    /// A handle that reads as zero and drops what is written.
    pub const NULL: Self = Self(Value::Null);

    /// The bytes of a uniform struct, array or matrix, laid out as WGSL lays it out.
    pub fn uniform<T: Pod>(value: &T) -> Self {
        Self(Value::Bytes(bytemuck::bytes_of(value).into()))
    }

    fn numbers(values: &[f64], scalar: Scalar) -> Self {
        let padded = std::array::from_fn(|lane| values.get(lane).copied().unwrap_or_default());
        Self(Value::Numbers(padded, Format { scalar, channels: values.len() as u32 }))
    }
}

/// The bits of numbers as `format`, unless an integer cannot hold one of them exactly.
pub(super) fn convert(values: [f64; 4], format: Format) -> Option<[u32; 4]> {
    let mut bits = [0; 4];
    for (bits, value) in bits.iter_mut().zip(values) {
        *bits = match format.scalar {
            Scalar::F32 => (value as f32).to_bits(),
            Scalar::I32 => Some(value as i32).filter(|&int| f64::from(int) == value)?.cast_unsigned(),
            _ => Some(value as u32).filter(|&int| f64::from(int) == value)?,
        };
    }
    Some(bits)
}

macro_rules! from_numbers {
    ($($rust:ty => $scalar:ident),*) => {$(
        impl From<$rust> for Argument {
            fn from(value: $rust) -> Self {
                [value].into()
            }
        }

        impl<const N: usize> From<[$rust; N]> for Argument {
            fn from(values: [$rust; N]) -> Self {
                const { assert!(N >= 1 && N <= 4, "a vector has at most four numbers: use `Argument::uniform`") };
                Self::numbers(&values.map(|value| value as f64), Scalar::$scalar)
            }
        }
    )*};
}

from_numbers!(f32 => F32, f64 => F32, i8 => I32, i16 => I32, i32 => I32, i64 => I32);
from_numbers!(u8 => U32, u16 => U32, u32 => U32, u64 => U32, usize => U32);

impl From<bool> for Argument {
    fn from(value: bool) -> Self {
        u32::from(value).into()
    }
}

macro_rules! from_handles {
    ($($handle:ident),*; $($memory:ident),*) => {
        $(impl From<&$handle> for Argument {
            fn from(handle: &$handle) -> Self {
                Self(Value::$handle(handle.to_owned()))
            }
        })*
        $(impl<T> From<&$memory<T>> for Argument {
            fn from(memory: &$memory<T>) -> Self {
                Self(Value::Memory(memory.span.clone()))
            }
        })*
    };
}

from_handles!(Texture, Surface, Image, Sampler; Region, Buffer, Pitched, Array);

impl From<Sampler> for Argument {
    fn from(sampler: Sampler) -> Self {
        Self(Value::Sampler(sampler))
    }
}

impl<T: Into<Self>> From<Option<T>> for Argument {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}

/// Says what it is, for the error that it does not fit its parameter.
impl fmt::Debug for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Value::Memory(span) => match span.format {
                Some(format) => write!(f, "memory of {format} that is {} bytes long", span.bytes()),
                None => write!(f, "memory that is {} bytes long", span.bytes()),
            },
            Value::Texture(texture) => {
                write!(
                    f,
                    "a texture of {} that returns {}",
                    texture.fetchable().sampling.format,
                    texture.result_format()
                )
            }
            Value::Surface(_) => f.write_str("a surface"),
            Value::Image(image) => {
                write!(f, "an {} of {:?}", image.desc().image_type.name(), image.format().channel_type)
            }
            Value::Sampler(_) => f.write_str("a sampler"),
            Value::Numbers(values, Format { channels: 1, .. }) => write!(f, "{}", values[0]),
            Value::Numbers(values, format) => write!(f, "{:?}", &values[..format.channels as usize]),
            Value::Bytes(bytes) => write!(f, "a uniform of {} bytes", bytes.len()),
            Value::Null => f.write_str("null"),
        }
    }
}

/// Arguments by name. Binding a name again replaces its value.
#[derive(Clone, Debug, Default)]
pub(super) struct Arguments<'a>(pub Vec<(&'a str, Argument)>);

impl<'a> Arguments<'a> {
    pub fn bind(&mut self, name: &'a str, argument: Argument) {
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = argument,
            None => self.0.push((name, argument)),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Argument> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, argument)| argument)
    }
}
