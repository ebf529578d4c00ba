//! Ranks implicit conversions.

use super::Sema;
use super::operand::{Form, Operand, operands_of};
use super::overload::Call;
use super::types::{HandleKind, Kind, Type};
use crate::lang::c::syntax::Basic;
use crate::lang::c::tokens::At;

/// Lower is better. The ranks of a call's arguments add up.
pub(super) type Rank = u32;

pub(super) const EXACT: Rank = 0;
const QUALIFICATION: Rank = 1;
const PROMOTION: Rank = 2;
/// Between types that differ only in name. It lets one built-in overload serve `long` and `long long`.
const RENAMED: Rank = 3;
pub(super) const CONVERTED: Rank = 4;
const BROADCAST: Rank = 8;
pub(super) const USER: Rank = 32;
pub(super) const ELLIPSIS: Rank = 128;

impl<'u> Sema<'u> {
    /// How far up a class, or what a pointer points to, is converted.
    pub fn distance_to_base(&self, from: &Type, to: &Type) -> Option<u32> {
        let class = |ty: &Type| ty.without_reference().decayed().pointee().unwrap_or(ty.without_reference()).record();
        let (derived, base) = class(from).zip(class(to)).filter(|(derived, base)| derived != base)?;
        self.lineage(derived).into_iter().position(|class| class == base).map(|steps| steps as u32)
    }

    /// How `operand` converts implicitly, if it does.
    pub fn rank(&mut self, operand: &Operand, to: &Type, converts_classes: bool, at: At<'u>) -> Option<Rank> {
        if let Kind::Reference { to, is_rvalue } = &to.kind {
            return match self.binding_rank(&operand.ty, to, at) {
                Some(_) if *is_rvalue && operand.is_lvalue() => None,
                Some(rank) if operand.is_lvalue() => Some(rank),
                _ if *is_rvalue || to.qualifiers.is_const => {
                    self.rank(operand, &to.unqualified(), converts_classes, at)
                }
                _ => None,
            };
        }
        if let Form::List(items) = &operand.form {
            let items = operands_of(items);
            return self.nested(at, |this| Ok(this.list_rank(items, to, at))).ok()?;
        }
        let has_class = operand.ty.record().or(to.record()).is_some();
        self.standard_rank(operand, to, at).or_else(|| {
            (converts_classes && has_class)
                .then(|| self.user_conversion(operand, to, false, at))
                .flatten()
                .map(|(_, rank)| USER + rank)
        })
    }

    /// How a reference to `to` binds to an object of the type `from` itself.
    pub fn binding_rank(&mut self, from: &Type, to: &Type, at: At<'u>) -> Option<Rank> {
        match (from.record(), to.record()) {
            _ if from.qualifiers.is_const && !to.qualifiers.is_const => None,
            _ if from.kind == to.kind => Some(EXACT),
            // Which of the two `int64_t` is depends on the system that the code was written on.
            _ if let (Kind::Basic(from), Kind::Basic(to)) = (&from.kind, &to.kind) => {
                (from.plain() == to.plain()).then_some(BROADCAST)
            }
            (Some(derived), Some(base)) => {
                (self.members(derived, at).is_ok() && self.derives(derived, base)).then_some(CONVERTED)
            }
            (Some(derived), None) if to.vector().is_some() && self.members(derived, at).is_ok() => {
                self.vector_base(derived).filter(|base| base.kind == to.kind).map(|_| CONVERTED)
            }
            _ => None,
        }
    }

    pub fn standard_rank(&mut self, operand: &Operand, to: &Type, at: At<'u>) -> Option<Rank> {
        let (from, is_c) = (operand.ty.decayed(), self.is_opencl());
        let is_null = from.kind == Kind::Null || from.integer().is_some() && self.known_bits(operand) == Some(0);
        match (&from.kind, &to.kind) {
            (from, to) if from == to => Some(EXACT),
            (Kind::Enum(index, _), _) if self.enums[*index].is_scoped => None,
            (Kind::Basic(from), Kind::Basic(to)) if from.plain() == to.plain() => Some(RENAMED),
            (Kind::Basic(from) | Kind::Enum(_, from), Kind::Basic(to)) => {
                let is_promotion =
                    from == to || from.promoted() == *to || (*from, *to) == (Basic::Float, Basic::Double);
                // With doubles optional, OpenCL takes an integer for a float first.
                Some(if is_promotion { PROMOTION } else { CONVERTED + Rank::from(is_c && *to == Basic::Double) })
            }
            (Kind::Basic(_) | Kind::Enum(..), Kind::Enum(..)) if is_c => Some(CONVERTED),
            (Kind::Basic(_) | Kind::Enum(..), Kind::Vector(..)) if is_c => Some(BROADCAST),
            (Kind::Basic(_), Kind::Handle(HandleKind::Sampler)) => Some(CONVERTED),
            (_, Kind::Pointer(_) | Kind::Handle(_)) if is_null => Some(CONVERTED + 1),
            (Kind::Pointer(_) | Kind::Handle(_) | Kind::Null, Kind::Basic(Basic::Bool)) => Some(CONVERTED + 2),
            // CUDA's handles are integers of 64 bits.
            (Kind::Handle(HandleKind::Texture | HandleKind::Surface), Kind::Basic(Basic::ULongLong))
            | (Kind::Basic(Basic::ULongLong), Kind::Handle(HandleKind::Texture | HandleKind::Surface)) => {
                Some(QUALIFICATION)
            }
            (Kind::Handle(HandleKind::Texture | HandleKind::Surface), Kind::Basic(Basic::ULong))
            | (Kind::Basic(Basic::ULong), Kind::Handle(HandleKind::Texture | HandleKind::Surface)) => Some(RENAMED),
            (Kind::Pointer(from), Kind::Pointer(to)) => match self.binding_rank(from, to, at) {
                Some(EXACT) => Some(
                    Rank::from(from.qualifiers.is_const != to.qualifiers.is_const)
                        + Rank::from(from.qualifiers.is_volatile != to.qualifiers.is_volatile),
                ),
                Some(rank) => Some(rank),
                None if to.is_void() && (to.qualifiers.is_const || !from.qualifiers.is_const) => Some(CONVERTED + 1),
                None if is_similar(from, to) => Some(QUALIFICATION),
                // C only warns.
                None => is_c.then_some(BROADCAST).filter(|_| {
                    !at.is_built_in() && from.vector().is_some() == to.vector().is_some() || from.is_void()
                }),
            },
            (Kind::Record(_), Kind::Record(_) | Kind::Vector(..)) => self.binding_rank(&from, to, at),
            _ => None,
        }
    }

    fn list_rank(&mut self, items: Vec<Operand>, to: &Type, at: At<'u>) -> Option<Rank> {
        match (&items[..], to.record()) {
            ([], _) => Some(EXACT),
            (_, Some(record)) => {
                let layout = self.layout(record, at).ok()?;
                if !layout.has_constructors {
                    return Some(USER + Rank::from(items.len() != layout.fields.len()));
                }
                let constructors = self.constructors(record, at).ok()?;
                self.choose(&constructors, Call::new(at, &items)).is_ok().then_some(USER)
            }
            _ if let Some((_, count)) = to.vector() => {
                (items.len() <= count.into()).then_some(USER + Rank::from(count) - items.len() as Rank)
            }
            _ if to.element().is_some() => Some(EXACT),
            ([only], _) => self.rank(only, to, true, at),
            _ => None,
        }
    }
}

/// Pointers to pointers that differ only in their qualifiers.
fn is_similar(from: &Type, to: &Type) -> bool {
    from.pointee().zip(to.pointee()).is_some_and(|(from, to)| from.kind == to.kind || is_similar(from, to))
}
