//! From the syntax of a type to the type.

use super::deduce::AUTO;
use super::lookup::{Entity, Want};
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{Expr, ExprKind, MAX_NESTING, TypeExpr};
use crate::lang::c::tokens::{At, Cursor};

impl<'u> Sema<'u> {
    pub fn type_of_tokens(&mut self, tokens: Cursor<'u>) -> Result<Type> {
        let ty = self.parse_all(tokens, |parser| parser.type_id())?;
        self.resolve_type(&ty)
    }

    pub fn resolve_type(&mut self, ty: &TypeExpr<'u>) -> Result<Type> {
        Ok(match ty {
            TypeExpr::Void => Kind::Void.into(),
            TypeExpr::Basic(basic) => (*basic).into(),
            TypeExpr::Named(name) => match (self.entity(name, Want::Type)?, name.segments.last()) {
                (Entity::Type(ty), _) => ty,
                (Entity::Template(_), Some(last)) => {
                    return Err(last
                        .at
                        .unsupported(format_args!("deducing the template arguments of `{}`", last.text)));
                }
                _ => return Err(name.segments[0].at.error("expected a type")),
            },
            TypeExpr::Auto => match self.find(AUTO, Want::Type)? {
                Some(Entity::Type(ty)) => ty,
                _ => return Err(self.at(self.b.site.0).error("`auto` cannot be deduced here")),
            },
            TypeExpr::Decltype(expression) => self.declared_type(expression)?,
            TypeExpr::Definition(tokens) => self.type_of_definition(*tokens)?,
            TypeExpr::Qualified(qualifiers, inner) => self.inner_type(inner)?.qualified(*qualifiers),
            TypeExpr::Pointer(to) => self.inner_type(to)?.without_reference().pointer(),
            TypeExpr::Reference { is_rvalue, to } => self.inner_type(to)?.reference(*is_rvalue),
            TypeExpr::Array(element, length) => {
                let length = length.as_deref().map(|length| self.array_length(length)).transpose()?;
                self.inner_type(element)?.array(length)
            }
            TypeExpr::Function(function) => self.function_type(function),
        })
    }

    /// The type that another is derived from.
    fn inner_type(&mut self, written: &TypeExpr<'u>) -> Result<Type> {
        let at = self.at(self.b.site.0);
        let ty = self.nested(at, |this| this.resolve_type(written))?;
        check_depth(&ty, at).map(|()| ty)
    }

    fn array_length(&mut self, length: &Expr<'u>) -> Result<u32> {
        let value = self.constant_integer(length)?;
        u32::try_from(value).map_err(|_| length.at.error(format!("an array cannot have {value} elements")))
    }

    fn declared_type(&mut self, expression: &Expr<'u>) -> Result<Type> {
        let operand = self.apart(true, |this| this.expression(expression))?;
        let is_reference = match &expression.kind {
            ExprKind::Name(name) => {
                matches!(self.apart(true, |this| this.find_name(name, Want::Anything))?, Some(Entity::Local(_, true)))
            }
            ExprKind::Member(..) => false,
            _ => operand.is_lvalue(),
        };
        Ok(if is_reference { operand.ty.reference(false) } else { operand.ty })
    }
}

/// Typedefs and `auto` can stack pointers without end, and comparing or spelling a type recurses through them.
pub(super) fn check_depth(ty: &Type, at: At<'_>) -> Result<()> {
    let mut chain = std::iter::successors(Some(ty), |ty| match &ty.kind {
        Kind::Pointer(inner) | Kind::Reference { to: inner, .. } | Kind::Array(inner, _) => Some(inner),
        _ => None,
    });
    match chain.nth(MAX_NESTING as usize) {
        Some(_) => Err(at.error(format!("pointers and arrays are nested more than {MAX_NESTING} deep"))),
        None => Ok(()),
    }
}

/// Whether a part of the type is to be deduced.
pub(super) fn has_auto(ty: &TypeExpr<'_>) -> bool {
    match ty {
        TypeExpr::Auto => true,
        TypeExpr::Qualified(_, inner) | TypeExpr::Pointer(inner) | TypeExpr::Reference { to: inner, .. } => {
            has_auto(inner)
        }
        _ => false,
    }
}
