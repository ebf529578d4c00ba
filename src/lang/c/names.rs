//! Finds a unit's kernels and variables by the names that a caller gives.

use std::sync::Arc;

use super::sema::{Request, describe_variable, lower_kernel};
use super::syntax::{Entry, EntryKind, Outline};
use super::tokens::At;
use super::{Hint, Kernel, Unit, Variable, with_deep_stack};
use crate::{Error, Result};

/// An entry, and the namespaces that it belongs to.
struct Named<'u> {
    path: Vec<&'u str>,
    entry: &'u Entry,
}

impl Named<'_> {
    fn qualified(&self) -> String {
        self.path.iter().copied().chain([&*self.entry.name]).collect::<Vec<_>>().join("::")
    }
}

fn is_kernel(entry: &Entry) -> bool {
    entry.flags.is_kernel && entry.body().is_some()
}

fn collect<'u>(
    outline: &'u Outline,
    path: &mut Vec<&'u str>,
    is_wanted: &dyn Fn(&Entry) -> bool,
    found: &mut Vec<Named<'u>>,
) {
    for entry in &outline.entries {
        if let EntryKind::Namespace(inner) = &entry.kind {
            path.push(&entry.name);
            collect(inner, path, is_wanted, found);
            path.pop();
        } else if is_wanted(entry) {
            let qualifier = entry.qualifier.as_deref().filter(|qualifier| path.last() != Some(qualifier));
            found.push(Named { path: path.iter().copied().chain(qualifier).collect(), entry });
        }
    }
}

impl Unit {
    /// Each qualified name once, in the order of the source.
    fn named(&self, is_wanted: &dyn Fn(&Entry) -> bool) -> Vec<Named<'_>> {
        let (mut found, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        collect(&self.outline, &mut Vec::new(), is_wanted, &mut found);
        found.sort_by_key(|named| named.entry.at);
        found.retain(|named| seen.insert(named.qualified()));
        found
    }

    /// The one that `name` is the whole or the end of.
    fn find<'u>(kind: &'static str, name: &str, mut all: Vec<Named<'u>>) -> Result<Named<'u>> {
        let (names, wanted): (Vec<_>, _) = (all.iter().map(Named::qualified).collect(), name.trim_start_matches("::"));
        let ends_so = |index: &usize| names[*index].strip_suffix(wanted).is_some_and(|rest| rest.ends_with("::"));
        match (
            names.iter().position(|known| known == wanted),
            &(0..names.len()).filter(ends_so).collect::<Vec<_>>()[..],
        ) {
            (Some(index), _) | (None, &[index]) => Ok(all.swap_remove(index)),
            (None, []) => Err(Error::UnknownName { kind, name: name.into(), known: names }),
            (None, several) => Err(Error::AmbiguousName {
                name: name.into(),
                meanings: several.iter().map(|&index| names[index].clone()).collect(),
            }),
        }
    }

    pub fn kernel_names(&self) -> Vec<String> {
        self.named(&is_kernel).iter().map(Named::qualified).collect()
    }

    pub fn is_template(&self, name: &str) -> bool {
        Self::find("kernel", name, self.named(&is_kernel)).is_ok_and(|named| !named.entry.templates.is_empty())
    }

    /// The kernel that `name<arguments>` is. `None` if only `hints` can tell, and there are none.
    pub fn kernel(&self, name: &str, hints: Option<&[Hint]>) -> Result<Option<Kernel>> {
        with_deep_stack(|| {
            let tokens = self.preprocessed.expand("the kernel's name", name)?;
            let (mut rest, mut plain) = (tokens.all(), String::new());
            while !rest.is_empty() && rest.peek() != "<" {
                plain += rest.advance();
            }
            let template_arguments = rest.eat("<").then(|| tokens.cursor(rest.at..rest.end.max(rest.at + 1) - 1));
            if template_arguments.is_some_and(|inside| tokens.cursor(inside.end..rest.end).peek() != ">") {
                return Err(At { tokens: &tokens, index: rest.end }.error("expected `>`").into());
            }
            let Named { path, entry } = Self::find("kernel", &plain, self.named(&is_kernel))?;
            Ok(lower_kernel(self, &Request { path, entry, template_arguments, hints })?)
        })
    }

    /// A `__constant__` or `__device__` variable, or a reference.
    pub fn variable(&self, kind: &'static str, name: &str) -> Result<Arc<Variable>> {
        let is_settable = |entry: &Entry| {
            let tokens = self.tokens().cursor(entry.declaration.start..entry.at);
            let is_reference = tokens.words().any(|word| matches!(word, "texture" | "surface"));
            matches!(entry.kind, EntryKind::Variable { .. })
                && (entry.flags.is_constant || entry.flags.is_device || is_reference)
                && !At { tokens: self.tokens(), index: entry.at }.is_built_in()
        };
        let Named { path, entry } = Self::find(kind, name, self.named(&is_settable))?;
        with_deep_stack(|| Ok(describe_variable(self, &path, entry)?))
    }
}
