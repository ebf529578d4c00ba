//! Parses names, and decides whether a `<` after one starts template arguments.

use super::{Parsed, Parser, Reading};
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::operators::overloaded_name;
use crate::lang::c::syntax::{CONVERSION, DESTRUCTOR, Name, NameKind, Segment, TemplateArgument};

/// Where a name stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Expression,
    /// After `.` or `->`.
    Member,
    /// In a type or a declarator, where `<` cannot compare.
    Declaration,
}

impl<'u> Parser<'u, '_> {
    /// A name that no operator follows. Of a conversion function's, the type is left.
    pub fn name(&mut self) -> Parsed<Name<'u>> {
        self.name_in(Position::Declaration)
    }

    pub(super) fn is_at_name(&self) -> bool {
        self.word() == Word::Identifier || self.cursor.peek() == "::"
    }

    /// `[::] [template] segment [<arguments>] [:: …]`
    pub(super) fn name_in(&mut self, position: Position) -> Parsed<Name<'u>> {
        let mut name = Name { is_global: self.cursor.eat("::"), segments: Vec::with_capacity(1) };
        loop {
            let is_template = self.word() == Word::Template && self.cursor.eat("template");
            let (at, text) = (self.cursor.here(), self.segment_text()?);
            name.segments.push(Segment { at, text, arguments: None });
            if self.is_conversion(&name) {
                return Ok(name);
            }
            if self.cursor.peek() == "<" {
                let position = if is_template { Position::Declaration } else { position };
                let last = name.segments.len() - 1;
                name.segments[last].arguments = self.arguments_of(&name, position)?;
            }
            if !self.cursor.eat("::") {
                return Ok(name);
            }
            if self.cursor.peek() == "*" {
                return Err(self.cursor.here().unsupported("pointers to members"));
            }
            self.grow()?;
        }
    }

    fn segment_text(&mut self) -> Parsed<&'u str> {
        if self.word() == Word::Operator {
            self.cursor.advance();
            Ok(overloaded_name(&mut self.cursor).unwrap_or(CONVERSION))
        } else if self.cursor.eat("~") {
            self.identifier().map(|_| DESTRUCTOR)
        } else {
            self.identifier()
        }
    }

    /// Whether it names a conversion function. In OpenCL, `operator` may also be a variable.
    pub(super) fn is_conversion(&self, name: &Name<'u>) -> bool {
        name.segments.last().is_some_and(|last| {
            let keyword = last.at.tokens.cursor(last.at.index..last.at.index + 1);
            last.text == CONVERSION && Word::at(keyword, self.is_opencl) == Word::Operator
        })
    }

    /// Reads the `<…>` at the cursor, unless it compares.
    fn arguments_of(&mut self, name: &Name<'u>, position: Position) -> Parsed<Option<Vec<TemplateArgument<'u>>>> {
        if position == Position::Declaration {
            return self.angled_arguments().map(Some);
        }
        if position == Position::Member {
            let last = name.last().text;
            return if self.names.is_member_template(last) {
                self.arguments_before(|parser| parser.cursor.peek() == "(")
            } else if self.kind(name) == NameKind::TypeTemplate {
                self.arguments_before(|parser| parser.cursor.peek() == "::")
            } else {
                Ok(None)
            };
        }
        match self.kind(name) {
            NameKind::Type | NameKind::TypeTemplate | NameKind::ValueTemplate => self.angled_arguments().map(Some),
            NameKind::Unknown if !self.is_member_of_type(name) => self.arguments_before(|parser| {
                matches!(parser.cursor.peek(), "(" | "::" | "{") || parser.word() == Word::Identifier
            }),
            NameKind::Unknown | NameKind::Value | NameKind::Namespace => Ok(None),
        }
    }

    fn arguments_before(&mut self, is_next: fn(&Self) -> bool) -> Parsed<Option<Vec<TemplateArgument<'u>>>> {
        self.attempt(Reading::TemplateArguments, |parser| {
            let arguments = parser.angled_arguments()?;
            Ok(is_next(parser).then_some(arguments))
        })
    }

    /// Such a name may be unknown only because it depends on a template parameter.
    pub(super) fn is_member_of_type(&mut self, name: &Name<'u>) -> bool {
        let qualifier = &name.segments[..name.segments.len() - 1];
        let is_type = |parser: &mut Self, length| {
            let start = Name { is_global: name.is_global, segments: qualifier[..length].to_vec() };
            parser.kind(&start) == NameKind::Type
        };
        qualifier.iter().any(|segment| segment.arguments.is_some())
            || !qualifier.is_empty() && (is_type(self, 1) || is_type(self, qualifier.len()))
    }

    /// The scope is asked without the last arguments, which it would have to evaluate.
    pub(super) fn kind(&mut self, name: &Name<'u>) -> NameKind {
        let Some((last, qualifier)) = name.segments.split_last() else { return NameKind::Unknown };
        if last.arguments.is_some() {
            let segments = qualifier.iter().cloned().chain([Segment { arguments: None, ..*last }]).collect();
            return match self.kind(&Name { is_global: name.is_global, segments }) {
                NameKind::TypeTemplate => NameKind::Type,
                NameKind::ValueTemplate => NameKind::Value,
                kind => kind,
            };
        }
        match self.parameters.iter().rfind(|(text, _)| !name.is_global && *text == name.segments[0].text) {
            Some(&(_, kind)) if qualifier.is_empty() => kind,
            Some((_, NameKind::Type | NameKind::TypeTemplate)) => NameKind::Unknown,
            _ => self.names.kind(name),
        }
    }

    /// What the identifier that many tokens ahead stands for by itself.
    pub(super) fn kind_ahead(&mut self, ahead: u32) -> NameKind {
        let mut at = self.cursor.here();
        at.index += ahead;
        let segment = Segment { at, text: self.cursor.peek_ahead(ahead), arguments: None };
        self.kind(&Name { is_global: false, segments: vec![segment] })
    }
}
