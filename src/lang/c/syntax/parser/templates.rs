//! Parses the arguments and the parameters of templates.

use super::{Parsed, Parser, Reading};
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::{
    Expr, ExprKind, NameKind, TemplateArgument, TemplateParameter, TemplateParameterKind, TypeExpr,
};

impl<'u> Parser<'u, '_> {
    /// The arguments up to the cursor's end.
    pub fn template_arguments(&mut self) -> Parsed<Vec<TemplateArgument<'u>>> {
        let arguments = self.separated(Self::template_argument)?;
        self.complete(arguments)
    }

    /// `type [...]` or `value [...]`
    pub fn template_argument(&mut self) -> Parsed<TemplateArgument<'u>> {
        let at = self.cursor.here();
        let ty = match self.may_start_type() {
            true => self.attempt(Reading::TypeArgument, |parser| {
                let ty = parser.evident_type()?;
                Ok(ty.filter(|_| matches!(parser.cursor.peek(), "" | "," | ">" | "...")))
            })?,
            false => None,
        };
        let argument = match ty {
            Some(TypeExpr::Named(name)) if self.kind(&name) == NameKind::TypeTemplate => {
                TemplateArgument::Value(Expr { at, kind: ExprKind::Name(name) })
            }
            Some(ty) => TemplateArgument::Type(ty),
            None => TemplateArgument::Value(self.in_angles(Self::assignment)?),
        };
        Ok(if self.cursor.eat("...") { TemplateArgument::Expansion(Box::new(argument)) } else { argument })
    }

    /// `< arguments >`
    pub(super) fn angled_arguments(&mut self) -> Parsed<Vec<TemplateArgument<'u>>> {
        self.cursor.expect("<")?;
        let arguments = if self.cursor.peek() == ">" { Vec::new() } else { self.separated(Self::template_argument)? };
        self.cursor.expect(">")?;
        self.grow().map(|()| arguments)
    }

    fn in_angles<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outside = std::mem::replace(&mut self.is_in_angles, true);
        let result = parse(self);
        self.is_in_angles = outside;
        result
    }

    /// The parameters up to the cursor's end.
    pub fn template_parameters(&mut self) -> Parsed<Vec<TemplateParameter<'u>>> {
        let known = self.parameters.len();
        let parameters = self.separated(Self::template_parameter);
        self.parameters.truncate(known);
        self.complete(parameters?)
    }

    /// `[template <…>] class [...] [name] [= default]`, or what a function's parameter looks like.
    fn template_parameter(&mut self) -> Parsed<TemplateParameter<'u>> {
        let is_template = self.cursor.eat("template");
        if is_template {
            let mut scanner = self.scanner();
            scanner.angles().ok_or_else(|| self.cursor.expected("template parameters"))?;
            self.cursor = scanner.cursor;
        }
        if !is_template && !self.is_at_type_parameter() {
            let parameter = self.in_angles(Self::parameter)?;
            let (kind, default) = (TemplateParameterKind::Value(parameter.ty), parameter.default);
            let (at, name, is_pack) = (parameter.at, parameter.name, parameter.is_pack);
            return Ok(TemplateParameter { at, name, kind, is_pack, default: default.map(TemplateArgument::Value) });
        }
        if !self.cursor.eat("typename") {
            self.cursor.expect("class")?;
        }
        let (is_pack, at) = (self.cursor.eat("..."), self.cursor.here());
        let name = (self.word() == Word::Identifier).then(|| self.cursor.advance());
        let default = match self.cursor.eat("=") {
            true if is_template => Some(self.template_argument()?),
            true => Some(TemplateArgument::Type(self.type_id()?)),
            false => None,
        };
        let (kind, name_kind) = match is_template {
            true => (TemplateParameterKind::Template, NameKind::TypeTemplate),
            false => (TemplateParameterKind::Type, NameKind::Type),
        };
        self.parameters.extend(name.map(|name| (name, name_kind)));
        Ok(TemplateParameter { at, name, kind, is_pack, default })
    }

    /// Tells `typename T` from `typename T::type value`.
    fn is_at_type_parameter(&self) -> bool {
        let after = self.cursor.peek_ahead(1 + u32::from(self.word_ahead(1) == Word::Identifier));
        matches!(self.cursor.peek(), "class" | "typename") && matches!(after, "" | "," | "=" | "...")
    }
}
