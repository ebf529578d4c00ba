//! Gives an object its first value: by conversion, from a list, or through a constructor.

use super::lookup::{Entity, Want};
use super::operand::{Form, Operand};
use super::overload::Call;
use super::types::{Kind, RecordId, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{Basic, CastKind, Initializer};
use crate::lang::c::tokens::{At, Cursor};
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
                let operands: Vec<_> = items.iter().map(|(_, item)| item.clone()).collect();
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
                [_, ..] if is_vector && items.iter().any(|(_, item)| item.ty.vector().is_some()) => self
                    .vector_literal(&target.ty, &items.iter().map(|(_, item)| item.clone()).collect::<Vec<_>>(), at)?,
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

    /// Runs the default constructors of an array's elements from `first` on, if they have any.
    pub fn construct_elements(&mut self, target: &Operand, first: u32, at: At<'u>) -> Result<()> {
        if !self.inner_layout(&target.ty, at)?.is_some_and(|layout| layout.has_defaults || layout.has_constructors) {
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
    fn initialize_as_copy(&mut self, target: &Operand, source: &Operand, at: At<'u>) -> Result<()> {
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

    fn initialize_record(&mut self, target: &Operand, record: RecordId, init: Init<'_>, at: At<'u>) -> Result<()> {
        let layout = self.layout(record, at)?;
        let (operands, list) = match init {
            Init::Default => (Vec::new(), None),
            Init::Copy(Operand { form: Form::List(items), .. }) => {
                (items.iter().map(|(_, item)| item.clone()).collect(), Some(items))
            }
            Init::Copy(operand) => (vec![operand.clone()], None),
            Init::Direct(operands) => (operands.to_vec(), None),
        };
        let original = match &operands[..] {
            [only] if self.binding_rank(&only.ty, &target.ty.constant(), at).is_some() => {
                Some(self.as_base(only, &target.ty, at)?)
            }
            _ => None,
        };
        // A temporary of the same class is the object itself, and no constructor copies it.
        if let Some(original) =
            original.as_ref().filter(|original| !layout.has_copy_constructor || !original.is_lvalue())
        {
            let (to, from) = (self.place(target, at)?, self.place(original, at)?);
            return self.copy(to, from, &target.ty.qualified(original.ty.qualifiers), at);
        }

        let mut constructors = self.constructors(record, at)?;
        let is_implicit = list.is_none() && matches!(init, Init::Copy(_));
        constructors.retain(|&declared| {
            self.has_definition_syntax(declared) && !(is_implicit && declared.entry.flags.is_explicit)
        });
        let call = Call { converts_classes: !is_implicit && original.is_none(), ..Call::new(at, &operands) };
        match (self.choose(&constructors, call), original, &operands[..]) {
            (Ok(constructor), ..) => {
                if constructor.owner != Some(record) {
                    self.initialize_fields(target, record, &[], at)?;
                }
                self.invoke(&constructor, Some(target), &operands, at).map(drop)
            }
            (_, Some(original), _) => self.initialize_as_copy(target, &original, at),
            (_, _, []) => {
                if !matches!(init, Init::Default) {
                    self.zero(target, at)?;
                }
                self.initialize_fields(target, record, &[], at)
            }
            _ if constructors.is_empty()
                && let Some(items) = list =>
            {
                self.initialize_from_list(target, items, at)
            }
            (_, _, [only])
                if only.ty.record().is_some() && self.user_conversion(only, &target.ty, false, at).is_some() =>
            {
                let converted = self.convert(only, &target.ty, at)?;
                self.initialize(target, Init::Copy(&converted), at)
            }
            (_, _, [only]) if is_implicit || constructors.is_empty() => Err(self.cannot_convert(only, &target.ty, at)),
            _ if constructors.is_empty() => self.initialize(target, Init::Copy(&Operand::list(operands)), at),
            (Err(unreadable), ..) => Err(self.no_overload(&constructors, call, unreadable)),
        }
    }

    /// Gives the bases and fields that are not in `given` their defaults.
    pub fn initialize_fields(&mut self, target: &Operand, record: RecordId, given: &[u32], at: At<'u>) -> Result<()> {
        let layout = self.layout(record, at)?;
        if layout.has_defaults && (!layout.is_union || given.is_empty()) {
            for index in (0..layout.fields.len() as u32).filter(|index| !given.contains(index)) {
                self.initialize_by_default(target, record, index, at)?;
            }
        }
        Ok(())
    }

    fn initialize_by_default(&mut self, target: &Operand, record: RecordId, index: u32, at: At<'u>) -> Result<()> {
        let (part, layout) = (self.nth_part(target, index, at)?, self.layout(record, at)?);
        let Some(mut tokens) = layout.fields[index as usize].default else {
            return if layout.is_union || part.ty.scalar().is_some() {
                Ok(())
            } else {
                self.initialize(&part, Init::Default, at)
            };
        };
        let (members, this) = (self.members(record, at)?, Some(target.clone().with_category(false)));
        let outer_this = self.frames.last_mut().map(|frame| std::mem::replace(&mut frame.this, this));
        let initialized = self.within(members, |this| {
            let initializer = this.parse(&mut tokens, |parser| parser.initializer())?;
            this.initialize_with(&part, initializer.as_ref(), at)
        });
        self.frames.last_mut().into_iter().zip(outer_this).for_each(|(frame, this)| frame.this = this);
        initialized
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

    /// What a constructor does before its body.
    pub fn initialize_members(&mut self, record: RecordId, tokens: Cursor<'u>) -> Result<()> {
        let (this, at) = (self.this(tokens.here())?, tokens.here());
        let (mut written, layout, members) = (
            self.parse_all(tokens, |parser| parser.member_initializers())?,
            self.layout(record, at)?,
            self.members(record, at)?,
        );
        let mut classes = Vec::new();
        for (name, initializer) in &written {
            let class = match self.within(members, |this| this.entity(name, Want::Anything))? {
                Entity::Type(ty) => Some(ty.kind),
                _ => None,
            };
            if class == Some(Kind::Record(record)) {
                return self.initialize_with(&this, Some(initializer), name.segments[0].at);
            }
            classes.push(class);
        }
        for (index, field) in (0..).zip(&layout.fields) {
            let is_named = |at: &usize| {
                if field.is_base {
                    classes[*at].as_ref() == Some(&field.ty.kind)
                } else {
                    written[*at].0.segments[0].text == field.name
                }
            };
            match (0..written.len()).find(is_named) {
                Some(found) => {
                    let ((name, initializer), part) = (written.remove(found), self.nth_part(&this, index, at)?);
                    classes.remove(found);
                    self.initialize_with(&part, Some(&initializer), name.segments[0].at)?;
                }
                None => self.initialize_by_default(&this, record, index, at)?,
            }
        }
        // What is left are the fields of anonymous members.
        for (name, initializer) in &written {
            let field = self.member(&this, name)?;
            self.initialize_with(&field, Some(initializer), name.segments[0].at)?;
        }
        Ok(())
    }
}

/// A string for an array of characters.
pub(super) fn is_text(operand: &Operand, ty: &Type) -> bool {
    let holds_characters = |ty: &Type| matches!(&ty.kind, Kind::Array(element, _) if matches!(element.number(), Some(Basic::Char | Basic::SChar | Basic::UChar)));
    holds_characters(&operand.ty) && holds_characters(ty)
}
