//! Initializes a class: picks its constructor, and gives its bases and fields their first values.

use super::initialize::Init;
use super::lookup::{Entity, Want};
use super::operand::{Form, Operand, operands_of};
use super::overload::Call;
use super::types::{Kind, RecordId};
use super::{Result, Sema};
use crate::lang::c::tokens::{At, Cursor};
use crate::lang::ir::{Cell, ObjectId};

impl<'u> Sema<'u> {
    pub fn initialize_record(&mut self, target: &Operand, record: RecordId, init: Init<'_>, at: At<'u>) -> Result<()> {
        let layout = self.layout(record, at)?;
        let (operands, list) = match init {
            Init::Default => (Vec::new(), None),
            Init::Copy(Operand { form: Form::List(items), .. }) => (operands_of(items), Some(items)),
            Init::Copy(operand) => (vec![operand.clone()], None),
            Init::Direct(operands) => (operands.to_vec(), None),
        };
        let original = match &operands[..] {
            [only] if self.binding_rank(&only.ty, &target.ty.constant(), at).is_some() => {
                Some(self.as_base(only, &target.ty, at)?)
            }
            _ => None,
        };
        if let Some(original) = &original
            && (!layout.has_copy_constructor || self.can_become(&operands[0], record))
        {
            let (to, from) = (self.place(target, at)?, self.place(original, at)?);
            return self.copy(to, from, &target.ty.qualified(original.ty.qualifiers), at);
        }

        let mut constructors = self.constructors(record, at)?;
        let is_implicit = list.is_none() && matches!(init, Init::Copy(_));
        constructors.retain(|&declared| {
            !(declared.entry.is_defaulted_or_deleted() || is_implicit && declared.entry.flags.is_explicit)
        });
        let call = Call { converts_classes: !is_implicit && original.is_none(), ..Call::new(at, &operands) };
        match (self.choose(&constructors, call), original, &operands[..]) {
            // A variable of the device whose constructor is the host's is the host's to fill.
            (Ok(constructor), _, [])
                if self.frames.is_empty() && constructor.declared.is_some_and(|it| self.is_host_only(it)) =>
            {
                self.initialize_fields(target, record, &[], at)
            }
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

    /// A new object of the same class is the one that it initializes, and no constructor copies it. Here its bytes
    /// move, so one that points into itself needs its constructor all the same.
    fn can_become(&mut self, source: &Operand, record: RecordId) -> bool {
        let Form::Place(place) = source.form else { return false };
        let object = self.b.nodes.object(place.object).filter(|object| self.b.objects[object.index()].is_private());
        let points_into_itself = |object: ObjectId| {
            let pointer = self.b.pointer_to(object);
            let (own, words) = (self.b.high(pointer), self.b.objects[object.index()].words());
            (0..words).any(|word| self.b.known(Cell { object, word }) == Some(own))
        };
        source.is_new() && source.ty.record() == Some(record) && !object.is_some_and(points_into_itself)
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
