//! Finds which declaration of a variable defines it, and refuses a second definition of a variable or a field.
//!
//! Only names that a kernel reaches are looked at, so the host's may clash.

use rustc_hash::FxHashSet;

use super::layout::Field;
use super::lookup::Declared;
use super::types::Kind;
use super::{Result, Sema};
use crate::lang::c::syntax::EntryKind;
use crate::lang::c::tokens::At;

impl<'u> Sema<'u> {
    /// Of the entries of one name in a scope, the variable that is given a value, if they declare any more than once.
    pub fn initialized_variable(&mut self, entries: &[Declared<'u>]) -> Result<Option<Declared<'u>>> {
        let is_variable = |declared: &&Declared<'u>| {
            matches!(declared.entry.kind, EntryKind::Variable { .. }) && declared.entry.templates.is_empty()
        };
        if entries.iter().filter(is_variable).count() < 2 {
            return Ok(None);
        }
        let (mut defined, mut initialized) = (None, None);
        for &declared in entries.iter().filter(is_variable) {
            let has_value = self.declaration(declared).is_ok_and(|(.., rest)| matches!(rest.peek(), "=" | "{" | "("));
            if declared.entry.flags.is_extern && !has_value {
                continue;
            }
            let is_member = self.scope_at(declared.scope).record.is_some();
            // In C, a definition without a value is tentative.
            let is_tentative = self.is_opencl() && !(has_value && initialized.is_some());
            match *defined.get_or_insert(declared) {
                first if first.entry.at == declared.entry.at => {}
                first if !is_member && self.is_copy(first, declared) => {}
                first if !is_member && is_tentative && self.have_one_type(first, declared) => {}
                first => {
                    let error = self.at(declared.entry.at).error(format!("`{}` is defined twice", declared.entry.name));
                    return Err(error.with_mark(self.at(first.entry.at).mark("first defined here")));
                }
            }
            initialized = initialized.or(has_value.then_some(declared));
        }
        Ok(initialized)
    }

    /// Files that were compiled apart, and are joined here, may each have the same definition or include it.
    fn is_copy(&self, first: Declared<'u>, second: Declared<'u>) -> bool {
        let [a, b] = [first, second].map(|declared| self.at(declared.entry.at).error(""));
        a.location().zip(b.location()).is_some_and(|(a, b)| a.0 != b.0 || a == b)
            && self.cursor(&first.entry.declaration).words().eq(self.cursor(&second.entry.declaration).words())
    }

    fn have_one_type(&mut self, first: Declared<'u>, second: Declared<'u>) -> bool {
        let kinds = [first, second].map(|declared| {
            let (_, declarator, _) = self.declaration(declared).ok()?;
            self.resolve_type(&declarator.ty).ok().map(|ty| ty.kind)
        });
        match kinds {
            [Some(Kind::Array(a, None)), Some(Kind::Array(b, _))]
            | [Some(Kind::Array(a, _)), Some(Kind::Array(b, None))] => a == b,
            [a, b] => a == b,
        }
    }

    /// Adds the name of a field, or the names in an anonymous member, to those that its class has so far.
    pub fn claim_field_names(&mut self, field: &Field<'u>, names: &mut FxHashSet<&'u str>, at: At<'u>) -> Result<()> {
        match field.ty.record() {
            Some(inner) if field.name.is_empty() => {
                self.layout(inner, at)?.fields.iter().try_for_each(|field| self.claim_field_names(field, names, at))
            }
            _ if field.is_base || names.insert(field.name) => Ok(()),
            _ => Err(at.error(format!("the field `{}` is defined twice", field.name))),
        }
    }
}
