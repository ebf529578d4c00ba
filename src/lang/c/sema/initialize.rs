//! Gives an object its first value: by conversion, from a list, or as a copy.

use super::operand::{Form, Operand, operands_of};
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{Basic, CastKind, Initializer};
use crate::lang::c::tokens::At;
use crate::lang::ir::Op;

#[derive(Clone, Copy)]
pub(super) enum Init<'a> {
    /// No initializer.
    Default,
    /// `= operand`, or a braced list.
    Copy(&'a Operand),
    /// `(operands)`. With none, the object is zeroed first.
    Direct(&'a [Operand]),
}

impl<'a> Init<'a> {
    pub fn of(initializer: Option<&Initializer<'_>>, operands: &'a [Operand]) -> Self {
        match (initializer, operands) {
            (None, _) => Self::Default,
            (Some(Initializer::Copy(_) | Initializer::Braces(_)), [only]) => Self::Copy(only),
            _ => Self::Direct(operands),
        }
    }
}

impl<'u> Sema<'u> {
    /// A temporary, or for a scalar its value.
    pub fn construct(&mut self, ty: &Type, init: Init<'_>, at: At<'u>) -> Result<Operand> {
        match (init, ty.scalar()) {
            (Init::Copy(Operand { form: Form::List(items), .. }), Some(_)) if items.len() <= 1 => {
                let operands = operands_of(items);
                self.construct(ty, Init::Direct(&operands), at)
            }
            (Init::Default | Init::Direct([]), Some(_)) => {
                let zero = self.integer(Basic::Int, 0);
                self.cast(&zero, ty, CastKind::Plain, at)
            }
            (Init::Direct([only]), Some(_)) => self.cast(only, ty, CastKind::Plain, at),
            (Init::Copy(operand), Some(_)) if operand.ty.kind != Kind::List => self.convert(operand, ty, at),
            (_, Some(_)) => Err(self.error_about(at, "", ty, " takes one value")),
            (_, None) => {
                let temporary = self.allocate(None, ty, at)?;
                self.initialize(&temporary, init, at).map(|()| temporary)
            }
        }
    }

    pub fn initialize(&mut self, target: &Operand, init: Init<'_>, at: At<'u>) -> Result<()> {
        let target = &Operand { ty: target.ty.unqualified(), form: target.form.clone() };
        self.nested(at, |this| match (&target.ty.kind, init) {
            (Kind::Reference { to, .. }, Init::Copy(operand) | Init::Direct([operand])) => {
                let operand = match &operand.form {
                    Form::List(items) if items.len() == 1 => &items[0].1,
                    _ => operand,
                };
                let referent = this.bind_reference(operand, to, at)?;
                let pointer = this.address(&referent, at)?;
                this.store(target, pointer, at)
            }
            (Kind::Reference { .. }, _) => Err(at.error("a reference needs an object")),
            (Kind::Record(record), _) => this.initialize_record(target, *record, init, at),
            (Kind::Array(..) | Kind::Vector(..), _) => this.initialize_elements(target, init, at),
            (_, Init::Default) => Ok(()),
            _ => {
                let value = this.construct(&target.ty, init, at)?;
                let value = this.load(&value, at)?;
                this.store(target, value, at)
            }
        })
    }

    pub fn initialize_with(
        &mut self,
        target: &Operand,
        initializer: Option<&Initializer<'u>>,
        at: At<'u>,
    ) -> Result<()> {
        let operands =
            initializer.map(|initializer| self.initializer_operands(initializer)).transpose()?.unwrap_or_default();
        self.initialize(target, Init::of(initializer, &operands), at)
    }

    fn initialize_elements(&mut self, target: &Operand, init: Init<'_>, at: At<'u>) -> Result<()> {
        let is_vector = target.ty.vector().is_some();
        let source = match init {
            Init::Default | Init::Direct([]) => {
                if matches!(init, Init::Direct(_)) {
                    self.zero(target, at)?;
                }
                return self.construct_elements(target, 0, at);
            }
            Init::Copy(Operand { form: Form::List(items), .. }) => match &items[..] {
                [(_, only)] if only.ty.kind == target.ty.kind || is_text(only, &target.ty) => only.clone(),
                [_, ..] if is_vector && items.iter().any(|(_, item)| item.ty.vector().is_some()) => {
                    self.vector_literal(&target.ty, &operands_of(items), at)?
                }
                _ => return self.initialize_from_list(target, items, at),
            },
            Init::Direct(parts) if is_vector => self.vector_literal(&target.ty, parts, at)?,
            Init::Copy(operand) if is_vector => self.convert(operand, &target.ty, at)?,
            Init::Copy(operand) | Init::Direct([operand])
                if operand.ty.kind == target.ty.kind || is_text(operand, &target.ty) =>
            {
                operand.clone()
            }
            _ => return Err(self.error_about(at, "", &target.ty, " needs a braced list")),
        };
        if source.ty.kind != target.ty.kind {
            let characters = self.parts(&source, at)?.into_iter().take(self.part_count(&target.ty, at)? as usize);
            return self.initialize(target, Init::Copy(&Operand::list(characters)), at);
        }
        self.initialize_as_copy(target, &source, at)
    }

    /// Whether it, or its element, has a constructor or a field with a default.
    pub fn runs_code_to_start(&mut self, ty: &Type, at: At<'u>) -> Result<bool> {
        Ok(self.inner_layout(ty, at)?.is_some_and(|layout| layout.has_defaults || layout.has_constructors))
    }

    /// Runs the default constructors of an array's elements from `first` on, if they have any.
    pub fn construct_elements(&mut self, target: &Operand, first: u32, at: At<'u>) -> Result<()> {
        if !self.runs_code_to_start(&target.ty, at)? {
            return Ok(());
        }
        let count = self.part_count(&target.ty, at)?;
        self.repeat(count.saturating_sub(first), at, |this, index| {
            let index = this.b.with_constant(Op::Add, index, first.into());
            let element = this.lane_at(target, index, at)?;
            this.initialize(&element, Init::Default, at)
        })
    }

    /// As the implicit copy constructor does.
    pub fn initialize_as_copy(&mut self, target: &Operand, source: &Operand, at: At<'u>) -> Result<()> {
        if !self.inner_layout(&target.ty, at)?.is_some_and(|layout| layout.has_copy_constructor) {
            let (to, from) = (self.place(target, at)?, self.place(source, at)?);
            return self.copy(to, from, &target.ty.qualified(source.ty.qualifiers), at);
        }
        for (target, source) in self.parts(target, at)?.into_iter().zip(self.parts(source, at)?) {
            let source = self.through_reference(source, at)?;
            self.initialize(&target, Init::Copy(&source), at)?;
        }
        Ok(())
    }
}

/// A string for an array of characters.
pub(super) fn is_text(operand: &Operand, ty: &Type) -> bool {
    let is_character = |ty: &Type| matches!(ty.number(), Some(Basic::Char | Basic::SChar | Basic::UChar));
    let holds_characters = |ty: &Type| matches!(&ty.kind, Kind::Array(element, _) if is_character(element));
    holds_characters(&operand.ty) && holds_characters(ty)
}
