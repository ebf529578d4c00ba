//! Deals the items of a braced list out to the parts of an array, a vector or a plain class.

use std::iter::Peekable;
use std::slice::Iter;

use super::initialize::{Init, is_text};
use super::operand::{Designation, Form, Operand};
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::Diagnostic;
use crate::lang::c::tokens::At;

type Item = (Vec<Designation>, Operand);
type Items<'a> = Peekable<Iter<'a, Item>>;

impl<'u> Sema<'u> {
    /// An array type without its length, with the length that its initializer gives it.
    pub fn with_length(&mut self, ty: Type, init: Init<'_>, at: At<'u>) -> Result<Type> {
        let (Kind::Array(_, None), Some(element), Init::Copy(source)) = (&ty.kind, ty.element(), init) else {
            return Ok(ty);
        };
        let length = match &source.form {
            Form::List(items) if !matches!(&items[..], [(_, only)] if is_text(only, &ty)) => {
                self.apart(true, |this| {
                    let (scratch, mut items, mut next, mut length) =
                        (this.allocate(None, &element, at)?, items.iter().peekable(), 0, 0);
                    while let Some((path, _)) = items.peek() {
                        next = if let Some(Designation::Index(index)) = path.first() { *index } else { next }
                            .saturating_add(1);
                        length = length.max(next);
                        let depth = usize::from(!path.is_empty());
                        this.fill_part(&scratch, &mut items, depth, at)?;
                    }
                    Ok::<_, Diagnostic>(length)
                })?
            }
            Form::List(items) => self.part_count(&items[0].1.ty, at)?,
            _ => self.part_count(&source.ty, at)?,
        };
        Ok(element.array(Some(length)))
    }

    pub fn initialize_from_list(&mut self, target: &Operand, items: &[Item], at: At<'u>) -> Result<()> {
        self.zero(target, at)?;
        let mut items = items.iter().peekable();
        self.fill(target, &mut items, Some(0), at)?;
        if items.peek().is_some() { Err(self.error_about(at, "too many values for ", &target.ty, "")) } else { Ok(()) }
    }

    /// Deals items out to the parts of an aggregate. If its braces are left out, `depth` is `None`; otherwise it is how
    /// many of the first item's designators led here.
    fn fill(&mut self, target: &Operand, items: &mut Items<'_>, depth: Option<usize>, at: At<'u>) -> Result<()> {
        let (count, is_union) = (
            self.part_count(&target.ty, at)?,
            self.inner_layout(&target.ty, at)?.is_some_and(|layout| layout.is_union),
        );
        let (mut next, mut given) = (0, Vec::new());
        while let Some((path, _)) = items.peek() {
            let used = depth.filter(|_| given.is_empty()).unwrap_or(0);
            let mut inner_depth = used;
            match path.get(used) {
                Some(_) if depth != Some(0) && !given.is_empty() => break,
                Some(designation) => {
                    (next, inner_depth) = self
                        .designated(&target.ty, designation, at)
                        .map(|(index, is_whole)| (index, used + usize::from(is_whole)))?
                }
                None if is_union && target.ty.record().is_some() && !given.is_empty() => break,
                None => {}
            }
            if next >= count {
                break;
            }
            let part = self.nth_part(target, next, at)?;
            self.nested(at, |this| this.fill_part(&part, items, inner_depth, at))?;
            given.push(next);
            next += 1;
        }
        match target.ty.record() {
            Some(record) => self.initialize_fields(target, record, &given, at),
            None => self.construct_elements(target, given.into_iter().max().map_or(0, |last| last + 1), at),
        }
    }

    /// The index of the part, and whether that is the designated one and not an anonymous member that holds it.
    fn designated(&mut self, ty: &Type, designation: &Designation, at: At<'u>) -> Result<(u32, bool)> {
        let found = match (designation, ty.record()) {
            (Designation::Index(index), None) => {
                Some((*index, true)).filter(|_| self.part_count(ty, at).is_ok_and(|count| *index < count))
            }
            (Designation::Field(name), None) => "xyzw".find(&**name).map(|index| (index as u32, true)),
            (Designation::Field(name), Some(record)) => {
                (0..).zip(&self.layout(record, at)?.fields).find_map(|(index, field)| {
                    let is_inside = field.name.is_empty()
                        && field.ty.record().is_some_and(|inner| matches!(self.field(inner, name, at), Ok(Some(_))));
                    (field.name == &**name || is_inside).then_some((index, !is_inside))
                })
            }
            (Designation::Index(_), Some(_)) => None,
        };
        found.ok_or_else(|| self.error_about(at, "a designator names no part of ", ty, ""))
    }

    fn fill_part(&mut self, part: &Operand, items: &mut Items<'_>, depth: usize, at: At<'u>) -> Result<()> {
        let Some((path, item)) = items.peek() else { return Ok(()) };
        let has_parts = self.part_count(&part.ty, at)? > 0
            && !self
                .inner_layout(&part.ty, at)?
                .is_some_and(|layout| layout.has_constructors && part.ty.record().is_some());
        let is_whole = matches!(item.form, Form::List(_))
            || item.ty.kind == part.ty.kind
            || is_text(item, &part.ty)
            || !has_parts
            || self.rank(item, &part.ty, true, at).is_some();
        if is_whole && path.len() == depth {
            items.next();
            return self.initialize(part, Init::Copy(item), at);
        }
        let before = items.len();
        self.fill(part, items, Some(depth).filter(|&depth| depth > 0), at)?;
        if items.len() == before { Err(self.cannot_convert(item, &part.ty, at)) } else { Ok(()) }
    }
}
