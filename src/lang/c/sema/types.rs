//! C's types.

use std::rc::Rc;

use crate::ImageType;
use crate::lang::c::syntax::{Basic, Qualifiers};
use crate::lang::ir::Ty;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Type {
    pub kind: Kind,
    /// An array has those of its elements, which have none themselves.
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Void,
    /// Of `nullptr`.
    Null,
    Basic(Basic),
    Vector(Basic, u8),
    /// With its underlying type.
    Enum(usize, Basic),
    Pointer(Rc<Type>),
    Reference {
        to: Rc<Type>,
        is_rvalue: bool,
    },
    Array(Rc<Type>, Option<u32>),
    Record(RecordId),
    Handle(HandleKind),
    /// With an index into the signatures, unless its own names a type of the host's.
    Function(Option<usize>),
    /// Of a braced list, which has none.
    List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RecordId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum HandleKind {
    Texture,
    Surface,
    Sampler,
    Image(ImageType),
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, qualifiers: Qualifiers::default() }
    }
}

impl From<Basic> for Type {
    fn from(basic: Basic) -> Self {
        Kind::Basic(basic).into()
    }
}

impl Type {
    pub fn unqualified(&self) -> Self {
        self.kind.clone().into()
    }

    /// With these qualifiers too.
    pub fn qualified(&self, more: Qualifiers) -> Self {
        let own = self.qualifiers;
        let qualifiers = Qualifiers {
            is_const: own.is_const || more.is_const || more.is_constant,
            is_volatile: own.is_volatile || more.is_volatile,
            is_local: own.is_local || more.is_local,
            is_constant: own.is_constant || more.is_constant,
        };
        if self.referent().is_some() { self.clone() } else { Self { kind: self.kind.clone(), qualifiers } }
    }

    pub fn constant(&self) -> Self {
        self.qualified(Qualifiers { is_const: true, ..Qualifiers::default() })
    }

    pub fn pointer(&self) -> Self {
        Kind::Pointer(Rc::new(self.clone())).into()
    }

    /// A reference to a reference is one.
    pub fn reference(&self, is_rvalue: bool) -> Self {
        match &self.kind {
            Kind::Reference { to, is_rvalue: inner } => {
                Kind::Reference { to: to.clone(), is_rvalue: is_rvalue && *inner }.into()
            }
            _ => Kind::Reference { to: Rc::new(self.clone()), is_rvalue }.into(),
        }
    }

    pub fn array(&self, length: Option<u32>) -> Self {
        Self { kind: Kind::Array(Rc::new(self.unqualified()), length), qualifiers: self.qualifiers }
    }

    pub fn referent(&self) -> Option<&Self> {
        if let Kind::Reference { to, .. } = &self.kind { Some(to) } else { None }
    }

    pub fn without_reference(&self) -> &Self {
        self.referent().unwrap_or(self)
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let Kind::Pointer(to) = &self.kind { Some(to) } else { None }
    }

    /// Of an array or a vector.
    pub fn element(&self) -> Option<Self> {
        match &self.kind {
            Kind::Array(element, _) => Some(element.qualified(self.qualifiers)),
            Kind::Vector(lane, _) => Some(Self::from(*lane).qualified(self.qualifiers)),
            _ => None,
        }
    }

    /// As it is passed by value.
    pub fn decayed(&self) -> Self {
        match (&self.kind, self.element()) {
            (Kind::Array(..), Some(element)) => element.pointer(),
            (Kind::Function(_), _) => self.unqualified().pointer(),
            _ => self.unqualified(),
        }
    }

    /// The function type that it is, or points to.
    pub fn function(&self) -> Option<&Self> {
        Some(self.pointee().unwrap_or(self)).filter(|ty| matches!(ty.kind, Kind::Function(_)))
    }

    pub fn record(&self) -> Option<RecordId> {
        if let Kind::Record(record) = self.kind { Some(record) } else { None }
    }

    pub fn vector(&self) -> Option<(Basic, u8)> {
        if let Kind::Vector(lane, count) = self.kind { Some((lane, count)) } else { None }
    }

    /// The arithmetic type that it is, or that an enum counts in.
    pub fn number(&self) -> Option<Basic> {
        if let Kind::Basic(basic) | Kind::Enum(_, basic) = self.kind { Some(basic) } else { None }
    }

    pub fn integer(&self) -> Option<Basic> {
        self.number().filter(|basic| !basic.is_real())
    }

    /// The type in the IR of a scalar. Anything else lives in memory.
    pub fn scalar(&self) -> Option<Ty> {
        self.number().map(Basic::ty).or(self.is_address().then_some(Ty::Wide))
    }

    /// Whether its value is an object and an offset.
    pub fn is_address(&self) -> bool {
        matches!(self.kind, Kind::Pointer(_) | Kind::Handle(_) | Kind::Null | Kind::Reference { .. })
    }

    pub fn is_void(&self) -> bool {
        self.kind == Kind::Void
    }
}

/// The scalar or vector type that a name such as `uchar` or `float4` spells.
pub(super) fn type_of_name(name: &str, is_opencl: bool) -> Option<Type> {
    let (lane, count) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (_, lane) = Basic::LANES.into_iter().find(|&(known, _)| known == lane)?;
    let lane = if is_opencl { lane.plain() } else { lane };
    let counts: &[&str] = if is_opencl { &["2", "3", "4", "8", "16"] } else { &["1", "2", "3", "4"] };
    match count {
        "" => Some(lane.into()),
        _ if !counts.contains(&count) => None,
        _ => Some(Kind::Vector(lane.as_lane(is_opencl), count.parse().ok()?).into()),
    }
}
