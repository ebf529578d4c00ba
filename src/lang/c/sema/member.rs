//! Fields and elements.

use super::lookup::{Entity, Want};
use super::operand::{Form, Operand};
use super::types::{Kind, RecordId, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{BinaryOperator, Expr, Name, Qualifiers};
use crate::lang::c::tokens::At;

impl<'u> Sema<'u> {
    /// What `object.name` names in the object's class.
    pub fn find_member(&mut self, object: &Operand, name: &Name<'u>) -> Result<Entity<'u>> {
        let last = name.last();
        let no_member = |this: &Self| {
            this.error_about(last.at, "", &object.ty.unqualified(), &format!(" has no member `{}`", last.text))
        };
        let members = self.members(object.ty.record().ok_or_else(|| no_member(self))?, last.at)?;
        let found = match name.segments.len() {
            1 => self.find_in(members, last.text, Want::Anything)?,
            _ => self
                .within(members, |this| this.find_name(name, Want::Anything))
                .or_else(|_| self.find_name(name, Want::Anything))?,
        };
        found.ok_or_else(|| no_member(self))
    }

    pub fn member(&mut self, object: &Operand, name: &Name<'u>) -> Result<Operand> {
        let last = name.last();
        if object.ty.vector().is_some() {
            return self.swizzle(object, last.text, last.at);
        }
        match self.find_member(object, name)? {
            Entity::Field(owner) => self.field_of(object, owner, last.text, last.at),
            entity => self.operand_of(entity, last),
        }
    }

    /// The field that `owner`, the object's class or a base of it, declares.
    pub fn field_of(&mut self, object: &Operand, owner: RecordId, name: &str, at: At<'u>) -> Result<Operand> {
        let field = self.field(owner, name, at)?.ok_or_else(|| at.error(format!("`{name}` is no field")))?;
        let base = self.as_base(object, &Kind::Record(owner).into(), at)?;
        let qualifiers = if field.is_mutable { Qualifiers::default() } else { object.ty.qualifiers };
        let place = self.place(&base, at)?;
        let field = self.part(place, field.offset, field.ty.qualified(qualifiers));
        self.through_reference(field, at)
    }

    pub fn index(&mut self, base: &Expr<'u>, index: &Expr<'u>, at: At<'u>) -> Result<Operand> {
        let operands = [self.expression(base)?, self.expression(index)?];
        self.arrive(at);
        if operands[0].ty.record().is_some()
            && let Some(result) = self.overloaded("operator[]", &operands, at)?
        {
            return Ok(result);
        }
        // Indexing an array in place takes no pointer to it, so it stays known what can change it.
        if operands[0].ty.element().is_some() {
            let index = self.wide_index(&operands[1], index.at)?;
            return self.lane_at(&operands[0], index, at);
        }
        if operands.iter().all(|operand| operand.ty.decayed().pointee().is_none() && operand.ty.record().is_none()) {
            return Err(self.error_about(at, "", &operands[0].ty, " cannot be indexed"));
        }
        let pointer = self.arithmetic(BinaryOperator::Add, &operands[0], &operands[1], at)?;
        self.dereference(&pointer, at)
    }

    /// How many elements, lanes, or bases and fields an aggregate has.
    pub fn part_count(&mut self, ty: &Type, at: At<'u>) -> Result<u32> {
        Ok(match ty.kind {
            Kind::Array(_, length) => length.unwrap_or(0),
            Kind::Vector(_, count) => count.into(),
            Kind::Record(record) => self.layout(record, at)?.fields.len() as u32,
            _ => 0,
        })
    }

    /// A reference field is given as the place that holds it.
    pub fn nth_part(&mut self, whole: &Operand, index: u32, at: At<'u>) -> Result<Operand> {
        let Some(record) = whole.ty.record() else {
            let index = self.b.wide(index.into());
            return self.lane_at(whole, index, at);
        };
        let (field, place) = (self.layout(record, at)?.fields[index as usize].clone(), self.place(whole, at)?);
        Ok(Operand {
            form: self.part(place, field.offset, field.ty.clone()).form,
            ty: field.ty.qualified(whole.ty.qualifiers),
        })
    }

    pub fn parts(&mut self, whole: &Operand, at: At<'u>) -> Result<Vec<Operand>> {
        debug_assert!(matches!(whole.form, Form::Place(_)));
        (0..self.part_count(&whole.ty, at)?)
            .map(|index| self.nested(at, |this| this.nth_part(whole, index, at)))
            .collect()
    }
}
