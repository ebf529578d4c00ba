//! A checked WGSL module: the user's text, the edits that make it plain WGSL, and what each kernel reaches.

use std::ops::Range;
use std::sync::Arc;

use super::calls::BOUNDARY_MODES;
use super::lexer::Tokens;
use super::{calls, declarations, limits, loops, reflect};
use crate::access::is_builtin_in_use;
use crate::lang::{Diagnostic, Kind, Parameter, Text, Use};

/// What a user's name gets where it would shadow a built-in.
pub(super) const RENAMED: &str = "tf_user_";

pub(crate) struct Module {
    pub parameters: Vec<Parameter>,
    pub entries: Vec<Entry>,
    pub has_loops: bool,
    /// It has variables that outlive a call, which two elements of a map must not share.
    pub has_state: bool,
    /// Every use of a handle anywhere in the text.
    pub(super) uses: Vec<Use>,
    /// The user's code has an index that is not known to be in range.
    pub(super) has_unchecked_indexes: bool,
    text: Text,
    edits: Vec<Edit>,
}

/// A kernel.
pub(crate) struct Entry {
    pub name: Arc<str>,
    pub workgroup_size: [u32; 3],
    pub workgroup_bytes: u32,
    /// What it reaches, which is what a launch must bind.
    pub uses: Vec<Use>,
    /// The call of the user's function, in terms of the names that the entry point has.
    pub(super) call: String,
    pub(super) builtins: Vec<&'static str>,
}

pub(super) struct Edit {
    pub span: Range<usize>,
    pub with: Replacement,
}

pub(super) enum Replacement {
    Text(String),
    /// The attributes of an entry point, which naga must see once.
    NothingOnceChecked,
    /// The start of a parameter's declaration, up to its name.
    Declaration(usize),
}

impl Edit {
    pub fn text(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { span, with: Replacement::Text(text.into()) }
    }
}

/// The name under which one of the user's declarations, or a boundary mode, appears in the program.
pub(super) fn safe_name(name: &str) -> String {
    match name {
        _ if BOUNDARY_MODES.contains(&name) => format!("tf_{name}"),
        _ if is_builtin_in_use(name) => format!("{RENAMED}{name}"),
        _ => name.to_owned(),
    }
}

/// What a module is checked against.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub hardware: &'a crate::access::Hardware,
    pub capabilities: naga::valid::Capabilities,
    pub loop_limit: u32,
}

impl Module {
    /// A module that is all the user's.
    pub fn parse(text: Text, target: Target<'_>) -> Result<Self, Diagnostic> {
        check_reserved_names(&Tokens::new(&text)?)?;
        Self::parse_trusted(text, target)
    }

    pub(super) fn parse_trusted(text: Text, target: Target<'_>) -> Result<Self, Diagnostic> {
        let (tokens, mut edits) = (Tokens::new(&text)?, Vec::new());
        let declarations = declarations::scan(&tokens, &mut edits)?;
        limits::check_uses(&tokens, &declarations.kept)?;
        let uses = calls::rewrite(&tokens, &declarations, &mut edits)?;
        let has_loops = loops::bound(&tokens, target.loop_limit, &mut edits);
        let is_renamed = |word| declarations.shadowing.contains(word) || BOUNDARY_MODES.contains(&word);
        for index in (0..tokens.len()).filter(|&index| is_renamed(tokens.get(index))) {
            edits.push(Edit::text(tokens.span(index..index + 1), safe_name(tokens.get(index))));
        }
        edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty()));

        let has_state = (0..tokens.len()).any(|index| tokens.get(index) == "private" && tokens.before(index) == "<");
        let parameters = declarations.parameters;
        let mut module = Self {
            parameters,
            entries: Vec::new(),
            has_loops,
            has_state,
            uses,
            has_unchecked_indexes: true,
            text,
            edits,
        };
        reflect::check(&mut module, target)?;
        Ok(module)
    }

    pub fn text(&self) -> &str {
        self.text.as_str()
    }

    /// The text with its edits. `slot` gives the binding of a parameter that has one.
    pub(super) fn render(&self, checked: bool, slot: impl Fn(usize) -> Option<u16>) -> Text {
        let (mut rendered, mut copied) = (Text::default(), 0);
        for Edit { span, with } in &self.edits {
            let replacement = match with {
                // An edit inside one that is already made.
                _ if span.start < copied => continue,
                Replacement::NothingOnceChecked if !checked => continue,
                Replacement::NothingOnceChecked => String::new(),
                Replacement::Text(text) => text.clone(),
                &Replacement::Declaration(parameter) => {
                    // A variable that the kernel does not reach needs a number, but no binding.
                    let (group, binding) = slot(parameter).map_or((1, parameter), |slot| (0, slot.into()));
                    let attributes = format!("@group({group}) @binding({binding})");
                    match self.parameters[parameter].kind {
                        Kind::Value(_) => "var<private>".into(),
                        Kind::Storage { writable: true, .. } => format!("{attributes} var<storage, read_write>"),
                        Kind::Storage { .. } => format!("{attributes} var<storage>"),
                        _ => format!("{attributes} var<uniform>"),
                    }
                }
            };
            rendered.push_part(&self.text, copied..span.start);
            rendered.push_replacement(&self.text, span.clone(), &replacement);
            copied = span.end;
        }
        rendered.push_part(&self.text, copied..self.text.as_str().len());
        rendered.push_generated("\n");
        rendered
    }
}

pub(super) fn check_reserved_names(tokens: &Tokens<'_>) -> Result<(), Diagnostic> {
    let reserved = (0..tokens.len()).find(|&index| tokens.get(index).starts_with("tf_"));
    reserved
        .map_or(Ok(()), |index| Err(tokens.error(index, "names that start with `tf_` are reserved for generated code")))
}
