//! Renames each call on a handle to the accessor of that handle, and converts its arguments as C would.

use std::ops::Range;

use super::declarations::Declarations;
use super::lexer::Tokens;
use super::module::{Edit, safe_name};
use crate::access::{Accessor, Handle};
use crate::lang::{Diagnostic, Kind, Use};

/// The boundary mode of a surface function that names none, as in CUDA.
const DEFAULT_BOUNDARY: &str = "boundary_trap";
pub(super) const BOUNDARY_MODES: [&str; 3] = ["boundary_zero", "boundary_clamp", DEFAULT_BOUNDARY];

/// Returns each way in which a handle is used, with the accessors that are called for it.
pub(super) fn rewrite(
    tokens: &Tokens<'_>,
    declarations: &Declarations<'_>,
    edits: &mut Vec<Edit>,
) -> Result<Vec<Use>, Diagnostic> {
    let mut rewriter = Rewriter { tokens, declarations, edits, uses: Vec::new(), taken: Vec::new() };
    for function in declarations.kept.iter().filter(|declaration| declaration.keyword == "fn") {
        rewriter.function(function.tokens.clone())?;
    }
    Ok(rewriter.uses)
}

struct Rewriter<'a> {
    tokens: &'a Tokens<'a>,
    declarations: &'a Declarations<'a>,
    edits: &'a mut Vec<Edit>,
    uses: Vec<Use>,
    /// Handles and samplers further on that a call has accounted for.
    taken: Vec<usize>,
}

impl Rewriter<'_> {
    fn function(&mut self, function: Range<usize>) -> Result<(), Diagnostic> {
        let tokens = self.tokens;
        for index in function {
            if let Some(at) = self.taken.iter().position(|&taken| taken == index) {
                self.taken.swap_remove(at);
            } else if tokens.get(index + 1) == "(" && tokens.before(index) != "fn" {
                self.call(index)?;
            } else if self.handle_at(&(index..index + 1)).is_some() && tokens.before(index) != "." {
                let message = format!(
                    "`{}` is a handle: it can only be named in a call to one of its functions",
                    tokens.get(index)
                );
                return Err(tokens.error(index, message));
            }
        }
        Ok(())
    }

    /// The handle or sampler that an argument consists of.
    fn handle_at(&self, argument: &Range<usize>) -> Option<(usize, Kind)> {
        let name = Some(self.tokens.get(argument.start)).filter(|_| argument.len() == 1)?;
        let (index, parameter) =
            self.declarations.parameters.iter().enumerate().find(|(_, known)| known.name == name)?;
        (parameter.kind.handle().is_some() || parameter.kind == Kind::Sampler).then_some((index, parameter.kind))
    }

    fn call(&mut self, callee: usize) -> Result<(), Diagnostic> {
        let (tokens, name) = (self.tokens, self.tokens.get(callee));
        let mut arguments = tokens.split(callee + 1, ",");
        // A surface write takes its value first, as in HIP.
        let place = usize::from(name.starts_with("surf") && name.ends_with("write"));
        let found = arguments.get(place).and_then(|argument| self.handle_at(argument));
        let Some((parameter, handle)) = found.and_then(|(index, kind)| Some((index, kind.handle()?))) else {
            if Accessor::exists(name) && !self.declarations.names.contains(name) {
                let ordinal = ["first", "second"][place];
                return Err(
                    tokens.error(callee, format!("the {ordinal} argument of `{name}` must be a declared handle"))
                );
            }
            return Ok(());
        };
        self.taken.push(arguments.remove(place).start);
        let sampler = arguments.first().and_then(|argument| self.handle_at(argument));
        let sampler = sampler.filter(|&(_, kind)| kind == Kind::Sampler).map(|(index, _)| index);
        if sampler.is_some() {
            self.taken.push(arguments.remove(0).start);
        }
        let accessor = self.resolve(callee, handle, sampler.is_some(), arguments.len())?;
        let mut opening = self.name_of(parameter, sampler, accessor) + "(";

        // Everything between the remaining arguments is replaced, which also drops the handle and the sampler.
        let parameters = accessor.parameters(handle);
        let mut from = tokens.span(callee..callee + 1).start;
        for (argument, (_, to)) in arguments.iter().zip(&parameters) {
            if argument.is_empty() {
                return Err(tokens.error(argument.start, "expected an argument"));
            }
            let span = tokens.span(argument.clone());
            self.edits.push(Edit::text(from..span.start, format!("{opening}{to}(")));
            (opening, from) = ("), ".into(), span.end);
        }
        let close = tokens.partner(callee + 1);
        let mode = if arguments.len() < parameters.len() { safe_name(DEFAULT_BOUNDARY) } else { String::new() };
        self.edits.push(Edit::text(from..tokens.span(close..close + 1).end, format!("{opening}{mode})")));
        Ok(())
    }

    fn resolve(&self, callee: usize, handle: Handle, has_sampler: bool, count: usize) -> Result<Accessor, Diagnostic> {
        let name = self.tokens.get(callee);
        let named = || Accessor::of(handle).iter().copied().filter(|accessor| accessor.name == name);
        let fits = |accessor: &Accessor| {
            let parameters = accessor.parameters(handle);
            let optional = usize::from(parameters.last().is_some_and(|(name, _)| name == "mode"));
            accessor.takes_sampler() == has_sampler && (parameters.len() - optional..=parameters.len()).contains(&count)
        };
        named().find(fits).ok_or_else(|| {
            if named().next().is_none() {
                let mut names: Vec<_> = Accessor::of(handle).iter().map(|accessor| accessor.name).collect();
                names.dedup();
                let error = self.tokens.error(callee, format!("`{name}` does not take a `{handle}`"));
                return error.with_note(format!("these do: {}", names.join(", ")));
            }
            named().fold(self.tokens.error(callee, format!("wrong arguments for `{name}`")), |error, accessor| {
                let list: Vec<_> =
                    accessor.parameters(handle).iter().map(|(name, to)| format!("{name}: {to}")).collect();
                let sampler = if accessor.takes_sampler() { " and a sampler" } else { "" };
                error.with_note(format!("beside the handle{sampler}, it takes ({})", list.join(", ")))
            })
        })
    }

    fn name_of(&mut self, parameter: usize, sampler: Option<usize>, accessor: Accessor) -> String {
        let key = (parameter, sampler, Some(accessor.role));
        let at = self.uses.iter().position(|known| (known.parameter, known.sampler, known.role) == key);
        let at = at.unwrap_or_else(|| {
            self.uses.push(Use::new(
                self.uses.len(),
                &self.declarations.parameters,
                parameter,
                sampler,
                Some(accessor.role),
            ));
            self.uses.len() - 1
        });
        let usage = &mut self.uses[at];
        if !usage.accessors.contains(&accessor) {
            usage.accessors.push(accessor);
        }
        usage.function(accessor)
    }
}
