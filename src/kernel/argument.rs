//! The values that a launch gives to parameters.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use half::f16;

use crate::memory::Span;
use crate::{Array, Buffer, ChannelFormatKind, Format, Image, Pitched, Region, Sampler, Scalar, Surface, Texture};

/// Anything that can be given to a kernel's parameter or a module's variable. These convert to it:
///
/// | C parameter | WGSL parameter | argument |
/// | --- | --- | --- |
/// | a pointer | `buffer<T>`, `var<storage>` | `&Buffer`, `&Pitched`, `&Region`; in WGSL also `&Array` |
/// | a texture or surface object | `texture_object<T>`, `surface_object<T>` | `&Texture`, `&Surface` |
/// | `image2d_t` and its kin, `sampler_t` | the same | `&Image`, `Sampler` |
/// | a number, `bool`, an enum | a `var<uniform>` scalar | any number that it can hold, or a `bool` |
/// | a vector, an array, a struct | a `var<uniform>` vector | a list: an array, a slice, a `Vec` or a tuple |
/// | a struct | | [`Argument::fields`] |
/// | anything | any other `var<uniform>` | [`Argument::pod`] |
/// | a pointer to handles, or to structs that hold some | | a list |
/// | OpenCL's `local` pointer | | [`Argument::local`] |
/// | any pointer or handle | any handle | [`Argument::NULL`] or `None` |
#[derive(Clone)]
pub struct Argument(pub(super) Value);

#[derive(Clone)]
pub(super) enum Value {
    Memory(Span),
    Texture(Texture),
    Surface(Surface),
    Image(Image),
    Sampler(Sampler),
    Number(Number),
    List(Arc<[Argument]>),
    Fields(Arc<[(String, Argument)]>),
    Bytes(Arc<[u8]>),
    Local(u32),
    Null,
}

/// With what the Rust type tells of the C type that is meant.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer { value: i128, is_signed: bool, bytes: u8 },
    Real { value: f64, bytes: u8 },
}

impl Number {
    pub fn real(self) -> f64 {
        match self {
            Self::Integer { value, .. } => value as f64,
            Self::Real { value, .. } => value,
        }
    }

    /// Its bits in an integer of this size, if that holds it exactly.
    pub fn integer(self, is_signed: bool, bytes: u32) -> Option<u64> {
        let value = match self {
            Self::Integer { value, .. } => value,
            Self::Real { value, .. } => Some(value as i128).filter(|&whole| whole as f64 == value)?,
        };
        let lowest = if is_signed { -1 << (8 * bytes - 1) } else { 0 };
        (lowest..lowest + (1 << (8 * bytes))).contains(&value).then_some(value as u64)
    }

    /// Rounded once, also from an integer.
    pub fn float(self) -> f32 {
        match self {
            Self::Integer { value, .. } => value as f32,
            Self::Real { value, .. } => value as f32,
        }
    }
}

impl Argument {
    /// A pointer or a handle that reads as zero and drops what is written.
    pub const NULL: Self = Self(Value::Null);

    /// The bytes of a value, laid out as the kernel's language lays its type out.
    pub fn pod<T: Pod>(value: &T) -> Self {
        Self(Value::Bytes(bytemuck::bytes_of(value).into()))
    }

    /// A struct by the names of its fields. Those that the kernel does not read can be left out.
    pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self(Value::Fields(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()))
    }

    /// Memory of its own for each work-group, for OpenCL's `local` pointer.
    pub fn local(bytes: u32) -> Self {
        Self(Value::Local(bytes))
    }

    /// The elements of a list. Anything else is its own one element.
    pub(super) fn elements(&self) -> &[Self] {
        if let Value::List(elements) = &self.0 { elements } else { std::slice::from_ref(self) }
    }

    /// A number or a list of up to four, and the type that WGSL gives that.
    pub(super) fn numbers(&self) -> Option<(smallvec::SmallVec<[Number; 4]>, Format)> {
        let number = |element: &Self| if let Value::Number(number) = element.0 { Some(number) } else { None };
        let numbers: smallvec::SmallVec<[_; 4]> = self.elements().iter().map(number).collect::<Option<_>>()?;
        let scalar = match numbers.first().filter(|_| numbers.len() <= 4)? {
            Number::Real { .. } => Scalar::F32,
            Number::Integer { is_signed: true, .. } => Scalar::I32,
            Number::Integer { .. } => Scalar::U32,
        };
        let channels = numbers.len() as u32;
        Some((numbers, Format { scalar, channels }))
    }

    /// The bits of its numbers as a WGSL scalar or vector, if they fit.
    pub(super) fn bits_as(&self, format: Format) -> Option<[u32; 4]> {
        let (mut bits, (numbers, _)) = ([0; 4], self.numbers().filter(|(_, given)| given.channels == format.channels)?);
        for (bits, number) in bits.iter_mut().zip(numbers) {
            *bits = match format.scalar {
                Scalar::F32 => number.float().to_bits(),
                scalar => number.integer(scalar == Scalar::I32, 4)? as u32,
            };
        }
        Some(bits)
    }
}

macro_rules! from_numbers {
    ($($integer:ty),*; $($real:ty),*) => {
        $(impl From<$integer> for Argument {
            fn from(value: $integer) -> Self {
                let (is_signed, bytes) = (<$integer>::MIN != 0, size_of::<$integer>() as u8);
                Self(Value::Number(Number::Integer { value: value as i128, is_signed, bytes }))
            }
        })*
        $(impl From<$real> for Argument {
            fn from(value: $real) -> Self {
                Self(Value::Number(Number::Real { value: value.into(), bytes: size_of::<$real>() as u8 }))
            }
        })*
    };
}

from_numbers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize; f16, f32, f64);

impl From<bool> for Argument {
    fn from(value: bool) -> Self {
        u8::from(value).into()
    }
}

macro_rules! from_handles {
    ($($handle:ident),*; $($memory:ident),*) => {
        $(impl From<$handle> for Argument {
            fn from(handle: $handle) -> Self {
                Self(Value::$handle(handle))
            }
        }

        impl From<&$handle> for Argument {
            fn from(handle: &$handle) -> Self {
                handle.to_owned().into()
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

impl<T: Into<Self>> From<Option<T>> for Argument {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}

impl<T: Into<Self>> FromIterator<T> for Argument {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self(Value::List(elements.into_iter().map(Into::into).collect()))
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Argument {
    fn from(elements: [T; N]) -> Self {
        elements.into_iter().collect()
    }
}

impl<T: Into<Self>> From<Vec<T>> for Argument {
    fn from(elements: Vec<T>) -> Self {
        elements.into_iter().collect()
    }
}

impl<T: Clone + Into<Self>> From<&[T]> for Argument {
    fn from(elements: &[T]) -> Self {
        elements.iter().cloned().collect()
    }
}

macro_rules! from_tuples {
    ($($first:ident $($rest:ident)*)?) => {
        impl<$($first: Into<Self>, $($rest: Into<Self>),*)?> From<($($first, $($rest),*)?)> for Argument {
            #[allow(non_snake_case, reason = "the elements are named as their types are")]
            fn from(($($first, $($rest),*)?): ($($first, $($rest),*)?)) -> Self {
                Self(Value::List(Arc::new([$($first.into(), $($rest.into()),*)?])))
            }
        }
        $(from_tuples!($($rest)*);)?
    };
}

from_tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X);

/// Says what it is, for the error that it does not fit its parameter.
impl fmt::Debug for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Value::Memory(span) if span.in_array.is_some() => write!(f, "an array of {} bytes", span.bytes()),
            Value::Memory(span) => match span.format {
                None if let Some((kind, _)) = span.wide => {
                    let numbers = if kind == ChannelFormatKind::Float { "doubles" } else { "64-bit integers" };
                    write!(f, "memory of {numbers} that is {} bytes long", span.bytes())
                }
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
            Value::Number(Number::Integer { value, .. }) => write!(f, "{value}"),
            Value::Number(Number::Real { value, .. }) => write!(f, "{value}"),
            Value::List(elements) if self.numbers().is_some() => write!(f, "{elements:?}"),
            Value::List(elements) => write!(f, "a list of {}", elements.len()),
            Value::Fields(_) => f.write_str("fields by name"),
            Value::Bytes(bytes) => write!(f, "a value of {} bytes", bytes.len()),
            Value::Local(bytes) => write!(f, "{bytes} bytes of local memory"),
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
