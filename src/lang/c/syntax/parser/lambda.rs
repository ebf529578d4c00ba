//! Parses a lambda's captures and signature. Its body stays tokens.

use std::rc::Rc;

use super::parameters::without_parameters;
use super::specifiers::Modifiers;
use super::{Parsed, Parser};
use crate::lang::c::syntax::{Capture, CaptureMode, Expr, ExprKind, Initializer, Lambda};

impl<'u> Parser<'u, '_> {
    /// `[ captures ] [( parameters )] qualifiers [-> type] { body }`
    pub(super) fn lambda(&mut self) -> Parsed<ExprKind<'u>> {
        let (default_capture, captures) = self.within("[", |parser| {
            let default = match (parser.cursor.peek(), parser.cursor.peek_ahead(1)) {
                ("=", "" | ",") => Some(CaptureMode::Copy),
                ("&", "" | ",") => Some(CaptureMode::Reference),
                _ => None,
            };
            if default.is_some() {
                parser.cursor.advance();
                parser.cursor.eat(",");
            }
            Ok((default, parser.separated(Self::capture)?))
        })?;
        let mut modifiers = Modifiers::default();
        self.modifiers(&mut modifiers)?;
        let suffix = if self.cursor.peek() == "(" { self.function_suffix(true, &mut modifiers)? } else { None };
        let mut function = suffix.map_or_else(without_parameters, |(function, _)| function);
        self.function_qualifiers(&mut function, &mut modifiers)?;
        function.is_const = !modifiers.flags.is_mutable;
        let body = self.cursor.brackets("{")?;
        Ok(ExprKind::Lambda(Rc::new(Lambda { default_capture, captures, ty: Rc::new(function), body })))
    }

    /// `this`, `*this` or `[&] name [...] [initializer]`
    fn capture(&mut self) -> Parsed<Capture<'u>> {
        if self.cursor.peek() == "this" || self.cursor.peek() == "*" {
            let mode = if self.cursor.eat("*") { CaptureMode::Copy } else { CaptureMode::Reference };
            let at = self.cursor.here();
            return self.cursor.expect("this").map(|()| Capture { at, name: "this", mode, initializer: None });
        }
        let mode = if self.cursor.eat("&") { CaptureMode::Reference } else { CaptureMode::Copy };
        let (at, name) = (self.cursor.here(), self.identifier()?);
        self.cursor.eat("...");
        let initializer = match self.initializer()? {
            None => None,
            Some(Initializer::Copy(value)) => Some(value),
            Some(Initializer::Parentheses(mut values)) if values.len() == 1 => values.pop(),
            Some(Initializer::Braces(Expr { kind: ExprKind::List(mut values), .. })) if values.len() == 1 => {
                values.pop().map(|(_, value)| value)
            }
            Some(_) => return Err(at.error("a capture's initializer must be one value")),
        };
        Ok(Capture { at, name, mode, initializer })
    }
}
