//! The sizes and signs of C's arithmetic types, and how they combine.

use crate::lang::c::syntax::Basic;
use crate::lang::ir::{Sign, Ty};

impl Basic {
    /// The names that vector types start with.
    pub(super) const LANES: [(&str, Self); 12] = [
        ("char", Self::Char),
        ("uchar", Self::UChar),
        ("short", Self::Short),
        ("ushort", Self::UShort),
        ("int", Self::Int),
        ("uint", Self::UInt),
        ("long", Self::Long),
        ("ulong", Self::ULong),
        ("float", Self::Float),
        ("double", Self::Double),
        ("longlong", Self::LongLong),
        ("ulonglong", Self::ULongLong),
    ];

    pub(super) fn bytes(self) -> u32 {
        match self {
            Self::Bool | Self::Char | Self::SChar | Self::UChar => 1,
            Self::Short | Self::UShort => 2,
            Self::Int | Self::UInt | Self::Float => 4,
            Self::Long | Self::ULong | Self::LongLong | Self::ULongLong | Self::Double => 8,
        }
    }

    pub(super) fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub(super) fn sign(self) -> Sign {
        match self {
            Self::Bool | Self::UChar | Self::UShort | Self::UInt | Self::ULong | Self::ULongLong => Sign::Unsigned,
            _ => Sign::Signed,
        }
    }

    pub(super) fn ty(self) -> Ty {
        match self {
            Self::Bool => Ty::Bool,
            Self::Float => Ty::Float,
            _ if self.bytes() == 8 => Ty::Wide,
            _ => Ty::Int,
        }
    }

    /// Of two types that differ only in name, the one that OpenCL has too.
    pub(super) fn plain(self) -> Self {
        match self {
            Self::SChar => Self::Char,
            Self::LongLong => Self::Long,
            Self::ULongLong => Self::ULong,
            other => other,
        }
    }

    /// The type of a vector's lanes: CUDA's `char4` holds `signed char`.
    pub(super) fn as_lane(self, is_opencl: bool) -> Self {
        if self == Self::Char && !is_opencl { Self::SChar } else { self }
    }

    pub(super) fn promoted(self) -> Self {
        if self.bytes() < 4 { Self::Int } else { self }
    }

    /// The usual arithmetic conversions.
    pub(super) fn common(self, other: Self) -> Self {
        let order = |basic: &Self| (basic.is_real(), basic.bytes(), basic.sign() == Sign::Unsigned);
        let has_long_long = [self, other].iter().any(|basic| matches!(basic, Self::LongLong | Self::ULongLong));
        match std::cmp::max_by_key(self.promoted(), other.promoted(), order) {
            Self::Long if has_long_long => Self::LongLong,
            Self::ULong if has_long_long => Self::ULongLong,
            common => common,
        }
    }

    /// The signed integer of the same size, in which OpenCL compares vectors.
    pub(super) fn mask(self) -> Self {
        [Self::Char, Self::Short, Self::Int, Self::Long][self.bytes().ilog2() as usize]
    }

    /// The C type of a Rust number.
    pub(crate) fn of_number(is_real: bool, is_signed: bool, bytes: u32) -> Self {
        let kinds = Self::LANES
            .into_iter()
            .map(|(_, basic)| basic)
            .filter(|basic| basic.is_real() == is_real && basic.bytes() == bytes);
        kinds.min_by_key(|basic| (basic.sign() == Sign::Signed) != is_signed).unwrap_or(Self::Float)
    }
}
