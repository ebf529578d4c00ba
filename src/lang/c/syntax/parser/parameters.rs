//! Parses a function's parameters and what follows them.

use super::declarator::Role;
use super::specifiers::Modifiers;
use super::{Parsed, Parser, Reading};
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::scanner::enclosed;
use crate::lang::c::syntax::{FunctionType, NameKind, Parameter, TypeExpr};

impl<'u> Parser<'u, '_> {
    /// `( parameters ) qualifiers [-> type]`, and whether it has that type. Without one, the result is `Auto`.
    ///
    /// Unless the parentheses are certain to hold parameters, they are left if they do not.
    pub(super) fn function_suffix(
        &mut self,
        is_certain: bool,
        modifiers: &mut Modifiers<'u>,
    ) -> Parsed<Option<(FunctionType<'u>, bool)>> {
        let known = self.parameters.len();
        let read = |parser: &mut Self| parser.within("(", |parser| parser.parameter_list(is_certain));
        let suffix = (if is_certain { read(self) } else { self.attempt(Reading::Parameters, read) }).and_then(|list| {
            let Some(mut function) = list else { return Ok(None) };
            let has_result = self.function_qualifiers(&mut function, modifiers)?;
            Ok(Some((function, has_result)))
        });
        self.parameters.truncate(known);
        suffix
    }

    fn parameter_list(&mut self, is_certain: bool) -> Parsed<Option<FunctionType<'u>>> {
        let mut function = without_parameters();
        if self.cursor.peek() == "void" && self.cursor.token(1).is_none() {
            self.cursor.advance();
        }
        let mut has_more = !self.cursor.is_empty();
        while has_more && self.cursor.peek() != "..." {
            let parameter = if is_certain { Some(self.parameter()?) } else { self.evident_parameter()? };
            let Some(parameter) = parameter else {
                self.cursor.at = self.cursor.end;
                return Ok(None);
            };
            function.parameters.push(parameter);
            has_more = self.cursor.eat(",");
        }
        function.is_variadic = self.cursor.eat("...");
        Ok(Some(function))
    }

    /// Parses a parameter, and keeps it unless it could as well be an argument.
    fn evident_parameter(&mut self) -> Parsed<Option<Parameter<'u>>> {
        if !self.may_start_type() {
            return Ok(None);
        }
        let has_keyword = !self.is_at_name();
        let parameter = self.parameter()?;
        let mut ty = &parameter.ty;
        while let TypeExpr::Pointer(inner) | TypeExpr::Reference { to: inner, .. } = ty {
            ty = inner;
        }
        // `limits::size * n` is a product, but `Unknown * p` more likely a parameter.
        let is_evident = has_keyword
            || self.is_evident(ty)
            || matches!(ty, TypeExpr::Named(name) if self.kind(name) == NameKind::Unknown)
                && (parameter.name.is_some() || !matches!(parameter.ty, TypeExpr::Named(_)));
        Ok(is_evident.then_some(parameter))
    }

    /// `specifiers declarator [= default]`. Its name hides others from here on.
    pub(super) fn parameter(&mut self) -> Parsed<Parameter<'u>> {
        self.nested(|parser| {
            let start = parser.cursor.here();
            let base = parser.type_specifiers()?;
            let (declarator, extras) = parser.declarator_in(base, Role::Parameter)?;
            let name = declarator.name.and_then(|name| name.segments.last().map(|segment| segment.text));
            let default = if parser.cursor.eat("=") { Some(parser.assignment()?) } else { None };
            parser.parameters.extend(name.map(|name| (name, NameKind::Value)));
            let at = if name.is_some() { declarator.at } else { start };
            Ok(Parameter { at, name, ty: declarator.ty, is_pack: extras.is_pack, default })
        })
    }

    /// Reads what may follow the parameters. Returns whether that has a trailing return type.
    pub(super) fn function_qualifiers(
        &mut self,
        function: &mut FunctionType<'u>,
        modifiers: &mut Modifiers<'u>,
    ) -> Parsed<bool> {
        let mut has_result = false;
        loop {
            self.modifiers(modifiers)?;
            let qualifiers = std::mem::take(&mut modifiers.qualifiers);
            function.is_const |= qualifiers.is_const;
            function.is_volatile |= qualifiers.is_volatile;
            match self.cursor.peek() {
                "override" | "final" => _ = self.cursor.advance(),
                // In `int() && b` it is an operator.
                "&" | "&&" if self.is_at_reference_qualifier() => {
                    function.takes_rvalue = Some(self.cursor.advance() == "&&")
                }
                "noexcept" | "throw" | "asm" | "__asm__" => {
                    self.cursor.advance();
                    enclosed(&mut self.cursor, "(");
                }
                "->" if !has_result => {
                    self.cursor.advance();
                    (function.result, has_result) = (self.type_id()?, true);
                }
                _ => return Ok(has_result),
            }
        }
    }

    fn is_at_reference_qualifier(&self) -> bool {
        self.word_ahead(1) == Word::Attribute
            || matches!(self.cursor.peek_ahead(1), "" | ";" | "{" | "=" | "->" | "noexcept" | "override" | "final")
    }
}

pub(super) fn without_parameters<'u>() -> FunctionType<'u> {
    FunctionType {
        result: TypeExpr::Auto,
        parameters: Vec::new(),
        is_variadic: false,
        is_const: false,
        is_volatile: false,
        takes_rvalue: None,
    }
}
