//! Picks the overload that needs the mildest conversions.
//!
//! Code that reaches texfetch has passed its own compiler, so an ambiguous call is refused only where that is plain.

use std::cmp::Reverse;
use std::rc::Rc;

use super::callee::{Callee, is_specialization};
use super::lookup::Declared;
use super::operand::{Form, Operand};
use super::rank::{CONVERTED, ELLIPSIS, EXACT, Rank, USER};
use super::template::Argument;
use super::types::{Kind, RecordId, Type};
use super::{Result, Sema};
use crate::lang::Diagnostic;
use crate::lang::c::syntax::{CONVERSION, EntryKind, TypeExpr};
use crate::lang::c::tokens::At;

/// Usual sets of overloads add nothing to a kernel's work, but thousands of them at each call do.
const CANDIDATES_PER_STEP: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Call<'a, 'u> {
    pub at: At<'u>,
    pub template_arguments: Option<&'a [Argument]>,
    pub this: Option<&'a Operand>,
    pub operands: &'a [Operand],
    /// A member takes the first operand as `this`.
    pub is_operator: bool,
    /// Constructors and conversion functions may convert the operands.
    pub converts_classes: bool,
}

impl<'a, 'u> Call<'a, 'u> {
    pub fn new(at: At<'u>, operands: &'a [Operand]) -> Self {
        Self { at, template_arguments: None, this: None, operands, is_operator: false, converts_classes: true }
    }

    /// `this` and the arguments, for a function that is a member or is not.
    pub fn split(&self, is_member: bool) -> (Option<&'a Operand>, &'a [Operand]) {
        match self.operands.split_first() {
            Some((first, rest)) if self.is_operator && is_member => (Some(first), rest),
            _ => (self.this.filter(|_| is_member), self.operands),
        }
    }
}

/// The best candidate, or else why one of them could not even be read.
pub(super) type Choice<'u> = std::result::Result<Rc<Callee<'u>>, Option<Diagnostic>>;

impl<'u> Sema<'u> {
    pub fn choose(&mut self, candidates: &[Declared<'u>], call: Call<'_, 'u>) -> Choice<'u> {
        let best = self.best_of(candidates, call)?;
        if !best.declared.is_some_and(|declared| self.is_hidden_from(call, declared)) {
            return Ok(best);
        }
        let seen: Vec<_> = candidates.iter().copied().filter(|&it| !self.is_hidden_from(call, it)).collect();
        // The best may be the definition of a prototype that the call sees.
        let other = self.best_of(&seen, call).ok().filter(|other| !other.has_parameters_of(&best));
        Ok(other.filter(|other| other.declared.is_some_and(|it| !self.is_host_only(it))).unwrap_or(best))
    }

    /// A call sees no later function, unless it is in a template and finds that through the types of its operands.
    fn is_hidden_from(&self, call: Call<'_, 'u>, declared: Declared<'u>) -> bool {
        let is_fundamental = |operand: &Operand| {
            matches!(operand.ty.decayed().pointee().unwrap_or(&operand.ty).kind, Kind::Basic(_) | Kind::Void)
        };
        self.comes_after(declared, call.at) && (!self.is_in_template() || call.operands.iter().all(is_fundamental))
    }

    fn best_of(&mut self, candidates: &[Declared<'u>], call: Call<'_, 'u>) -> Choice<'u> {
        let (mut best, mut unreadable) = (None, None);
        self.work = self.work.saturating_add((candidates.len() / CANDIDATES_PER_STEP) as u32);
        for &declared in candidates.iter().filter(|&&declared| !is_specialization(declared)) {
            match self.viable(declared, call) {
                Ok(Some((callee, rank, bindings))) => {
                    let is_built_in = callee.at.is_built_in();
                    let order = (
                        self.is_host_only(declared),
                        rank,
                        callee.specificity.map(Reverse),
                        bindings,
                        Reverse(qualified_references(&callee)),
                        is_built_in,
                        callee.body.is_none(),
                    );
                    if best.as_ref().is_none_or(|(best, _)| order < *best) {
                        best = Some((order, callee));
                    }
                }
                Err(error) if !self.is_host_only(declared) && !self.at(declared.entry.at).is_built_in() => {
                    _ = unreadable.get_or_insert(error)
                }
                _ => {}
            }
        }
        best.map(|(_, callee)| callee).ok_or(unreadable)
    }

    /// Another of the user's overloads, which takes other numbers than `chosen` and needs conversions that are as bad.
    pub fn rival(&mut self, candidates: &[Declared<'u>], chosen: &Callee<'u>, call: Call<'_, 'u>) -> Option<At<'u>> {
        // What is declared after the call may be hidden from it.
        let is_plain = |declared: &Declared<'u>| {
            declared.entry.templates.is_empty()
                && declared.entry.at < call.at.index
                && !self.at(declared.entry.at).is_built_in()
                && !self.is_host_only(*declared)
        };
        let own = chosen.declared.filter(|own| candidates.len() > 1 && is_plain(own))?;
        let others: Vec<_> = candidates.iter().copied().filter(|it| it.scope == own.scope && is_plain(it)).collect();
        let (_, rank, bindings) = self.viable(own, call).ok()?.filter(|&(_, rank, _)| rank >= CONVERTED)?;
        others.into_iter().find_map(|other| {
            let (other, ..) = self.viable(other, call).ok()?.filter(|it| (it.1, it.2) == (rank, bindings))?;
            let pairs = chosen.parameters.iter().zip(&other.parameters).zip(call.operands);
            let mut differences = pairs.filter(|((a, b), _)| a.kind != b.kind).peekable();
            let is_number = |ty: &Type| matches!(ty.kind, Kind::Basic(_));
            (differences.peek().is_some() && differences.all(|((a, b), it)| [a, b, &it.ty].into_iter().all(is_number)))
                .then_some(other.at)
        })
    }

    /// The instance, its rank, and how far from ideally its references and pointers bind.
    fn viable(&mut self, declared: Declared<'u>, call: Call<'_, 'u>) -> Result<Option<(Rc<Callee<'u>>, Rank, u32)>> {
        let flags = declared.entry.flags;
        let (this, operands) =
            call.split(self.scope_at(declared.scope).record.is_some() && !flags.is_static && !flags.is_friend);
        let header = self.header(declared)?;
        let Some(callee) = self.deduced_callee(&header, call.template_arguments, operands.iter().map(Some), call.at)?
        else {
            return Ok(None);
        };
        let misfits = |this: &Operand| match callee.ty.takes_rvalue {
            _ if this.ty.qualifiers.is_const && !callee.ty.is_const => true,
            Some(true) => this.is_lvalue(),
            Some(false) => !this.is_lvalue() && !callee.ty.is_const,
            None => false,
        };
        if !callee.takes(operands.len()) || this.is_some_and(misfits) {
            return Ok(None);
        }
        let differences = |this: &Operand| {
            u32::from(this.ty.qualifiers.is_const != callee.ty.is_const)
                + u32::from(this.ty.qualifiers.is_volatile != callee.ty.is_volatile)
        };
        let (mut rank, mut bindings) = (EXACT, this.map_or(0, differences));
        for (index, operand) in operands.iter().enumerate() {
            let parameter = callee.parameters.get(index);
            let own = parameter.map_or(Some(ELLIPSIS), |to| {
                let rank = self.rank(operand, to, call.converts_classes, call.at);
                rank.or_else(|| (self.is_lax_pointer(operand, to) && !callee.at.is_built_in()).then_some(USER))
            });
            let Some(own) = own else { return Ok(None) };
            rank += own;
            bindings +=
                parameter.and_then(Type::referent).map_or(0, |to| u32::from(to.qualifiers != operand.ty.qualifiers));
            bindings += parameter.and_then(|to| self.distance_to_base(&operand.ty, to)).map_or(0, |steps| 2 * steps);
        }
        Ok(Some((callee, rank, bindings)))
    }

    pub fn constructors(&mut self, record: RecordId, at: At<'u>) -> Result<Vec<Declared<'u>>> {
        let scope = self.members(record, at)?;
        let Some(class) = self.records[record.0].declared else { return Ok(Vec::new()) };
        let mut constructors: Vec<_> = self
            .entries(scope, &class.entry.name)
            .filter(|declared| matches!(declared.entry.kind, EntryKind::Function { .. }))
            .collect();
        for entry in self.scope_at(scope).outline.iter().flat_map(|outline| &outline.entries).collect::<Vec<_>>() {
            if matches!(entry.kind, EntryKind::Using { .. }) && self.inherits_constructors(record, &entry.name) {
                constructors.extend(self.constructors(self.records[record.0].bases[0], at)?);
            }
        }
        Ok(constructors)
    }

    /// The conversion functions of a class and its bases.
    pub fn conversion_functions(&mut self, record: RecordId, at: At<'u>) -> Vec<Rc<Callee<'u>>> {
        _ = self.members(record, at);
        let scopes: Vec<_> = self.lineage(record).into_iter().filter_map(|class| self.records[class.0].scope).collect();
        let declared: Vec<_> = scopes.into_iter().flat_map(|scope| self.entries(scope, CONVERSION)).collect();
        declared.into_iter().filter_map(|declared| self.plain_callee(declared).ok()).collect()
    }

    /// A constructor of `to` or a conversion function of the operand, and the rank of what is left to convert.
    pub fn user_conversion(
        &mut self,
        operand: &Operand,
        to: &Type,
        is_explicit: bool,
        at: At<'u>,
    ) -> Option<(Rc<Callee<'u>>, Rank)> {
        if let Some(record) = to.record() {
            let mut constructors = self.constructors(record, at).ok()?;
            constructors.retain(|declared| is_explicit || !declared.entry.flags.is_explicit);
            let call = Call { converts_classes: false, ..Call::new(at, std::slice::from_ref(operand)) };
            if let Ok(constructor) = self.choose(&constructors, call) {
                return Some((constructor, EXACT));
            }
        }
        let functions = self.conversion_functions(operand.ty.record()?, at).into_iter().filter_map(|function| {
            let is_usable = (is_explicit || !function.flags.is_explicit)
                && (function.ty.is_const || !operand.ty.qualifiers.is_const);
            let result = Operand {
                ty: function.result.as_ref().filter(|_| is_usable)?.without_reference().clone(),
                form: Form::Nothing,
            };
            self.standard_rank(&result, to, at).map(|rank| (function, rank))
        });
        functions.min_by_key(|(function, rank)| (*rank, function.ty.is_const))
    }
}

/// Of two templates that bind alike, `const T&` is more special than `T&`.
fn qualified_references(callee: &Callee<'_>) -> usize {
    let is_qualified = |ty: &TypeExpr<'_>| matches!(ty, TypeExpr::Reference { is_rvalue: false, to } if matches!(**to, TypeExpr::Qualified(..)));
    callee.ty.parameters.iter().filter(|parameter| is_qualified(&parameter.ty)).count()
}
