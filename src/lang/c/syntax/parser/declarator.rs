//! Parses declarators and their initializers.
//!
//! A declarator reads inside out. So its parts are first listed in the order in which they apply to the type.

use std::rc::Rc;

use super::name::Position;
use super::specifiers::{Modifiers, qualified};
use super::{Parsed, Parser};
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::{
    Declarator, Expr, FunctionType, Initializer, Name, NameKind, Qualifiers, Specifiers, TypeExpr,
};
use crate::lang::c::tokens::At;

/// What a declarator belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Declaration,
    Parameter,
    /// A type by itself, which has no name.
    Type,
}

enum Derivation<'u> {
    Pointer(Qualifiers),
    Reference {
        is_rvalue: bool,
    },
    Array(Option<Rc<Expr<'u>>>),
    /// Its result is the trailing return type, or else `Auto`.
    Function {
        function: FunctionType<'u>,
        has_result: bool,
    },
}

/// What is found on the way through a declarator and those inside its parentheses.
struct Parts<'u> {
    role: Role,
    /// The specifiers' type, or the one that a conversion function's name gives.
    base: TypeExpr<'u>,
    at: At<'u>,
    name: Option<Name<'u>>,
    is_pack: bool,
    bindings: Vec<&'u str>,
    modifiers: Modifiers<'u>,
}

impl<'u> Parser<'u, '_> {
    /// `specifiers abstract-declarator`
    pub fn type_id(&mut self) -> Parsed<TypeExpr<'u>> {
        self.nested(|parser| {
            let base = parser.type_specifiers()?;
            Ok(parser.declarator_in(base, Role::Type)?.0.ty)
        })
    }

    /// One declarator with its bit width. It stops before an initializer, a constructor's `:` or a body.
    pub fn declarator(&mut self, specifiers: &Specifiers<'u>) -> Parsed<Declarator<'u>> {
        let (mut declarator, extras) = self.subtree(|it| it.declarator_in(specifiers.ty.clone(), Role::Declaration))?;
        // On a typedef's name, compilers ignore it.
        if let Some(at) = extras.packed.filter(|_| !specifiers.flags.is_typedef) {
            return Err(at.unsupported("`packed` on a single member"));
        }
        if !matches!(declarator.ty, TypeExpr::Function(_)) && self.cursor.eat(":") {
            declarator.bit_width = Some(self.conditional()?);
            self.attributes(&mut Modifiers::default())?;
        }
        Ok(declarator)
    }

    pub(super) fn declarator_in(&mut self, base: TypeExpr<'u>, role: Role) -> Parsed<(Declarator<'u>, Extras<'u>)> {
        let (at, modifiers) = (self.cursor.here(), Modifiers::default());
        let mut parts = Parts { role, base, at, name: None, is_pack: false, bindings: Vec::new(), modifiers };
        let derivations = self.derivations(&mut parts)?;
        let Parts { base, at, name, is_pack, bindings, modifiers: Modifiers { attributes, .. }, .. } = parts;
        let ty = self.derive(base, derivations)?;
        let declarator = Declarator { at, name, ty, alignment: attributes.alignment, bit_width: None, bindings };
        Ok((declarator, Extras { is_pack, packed: attributes.packed }))
    }

    fn derive(&mut self, mut ty: TypeExpr<'u>, derivations: Vec<Derivation<'u>>) -> Parsed<TypeExpr<'u>> {
        for derivation in derivations {
            self.grow()?;
            ty = match derivation {
                Derivation::Pointer(qualifiers) => qualified(TypeExpr::Pointer(Rc::new(ty)), qualifiers),
                Derivation::Reference { is_rvalue } => TypeExpr::Reference { is_rvalue, to: Rc::new(ty) },
                Derivation::Array(length) => TypeExpr::Array(Rc::new(ty), length),
                Derivation::Function { function, has_result: true } => TypeExpr::Function(Rc::new(function)),
                Derivation::Function { function, .. } => {
                    TypeExpr::Function(Rc::new(FunctionType { result: ty, ..function }))
                }
            };
        }
        Ok(ty)
    }

    /// `pointers (name | ( declarator )) suffixes`
    fn derivations(&mut self, parts: &mut Parts<'u>) -> Parsed<Vec<Derivation<'u>>> {
        self.attributes(&mut parts.modifiers)?;
        let mut derivations = self.pointers(&mut parts.modifiers)?;
        let mut inner = Vec::new();
        if self.is_at_inner_declarator(parts.role) {
            inner = self.nested(|parser| parser.within("(", |parser| parser.derivations(parts)))?;
        } else if parts.role != Role::Type {
            self.declared_name(parts)?;
        }
        let first_suffix = derivations.len();
        loop {
            self.attributes(&mut parts.modifiers)?;
            if self.cursor.peek() == "[" {
                derivations.push(Derivation::Array(self.within("[", Self::array_length)?));
            } else if self.cursor.peek() == "(" {
                let returns_void = matches!(parts.base, TypeExpr::Void) && derivations.is_empty();
                let is_certain = match parts.role {
                    Role::Declaration => returns_void || !self.may_be_at_arguments(),
                    Role::Parameter | Role::Type => !inner.is_empty() || parts.name.is_some(),
                };
                let Some((function, has_result)) = self.function_suffix(is_certain, &mut parts.modifiers)? else {
                    break;
                };
                derivations.push(Derivation::Function { function, has_result });
            } else {
                break;
            }
        }
        derivations[first_suffix..].reverse();
        derivations.append(&mut inner);
        Ok(derivations)
    }

    fn pointers(&mut self, modifiers: &mut Modifiers<'u>) -> Parsed<Vec<Derivation<'u>>> {
        let mut pointers = Vec::new();
        while let symbol @ ("*" | "&" | "&&") = self.cursor.peek() {
            self.cursor.advance();
            self.modifiers(modifiers)?;
            let qualifiers = std::mem::take(&mut modifiers.qualifiers);
            pointers.push(match symbol {
                "*" => Derivation::Pointer(qualifiers),
                _ => Derivation::Reference { is_rvalue: symbol == "&&" },
            });
        }
        Ok(pointers)
    }

    /// Tells `T (*p)` and `T (x)` from the parameters of a function type that has no name.
    fn is_at_inner_declarator(&mut self, role: Role) -> bool {
        self.cursor.peek() == "("
            && match role {
                Role::Declaration => true,
                _ if matches!(self.cursor.peek_ahead(1), "*" | "&" | "&&" | "(") => true,
                Role::Parameter => {
                    self.word_ahead(1) == Word::Identifier
                        && matches!(self.cursor.peek_ahead(2), ")" | "[")
                        && self.kind_ahead(1) != NameKind::Type
                }
                Role::Type => false,
            }
    }

    /// Whether the parentheses at the cursor could end a variable's declaration.
    fn may_be_at_arguments(&self) -> bool {
        let mut after = self.cursor;
        after.skip();
        matches!(after.peek(), "" | "," | ";")
    }

    fn declared_name(&mut self, parts: &mut Parts<'u>) -> Parsed<()> {
        // `int...` is C's ellipsis without its comma.
        if parts.role == Role::Parameter && self.cursor.peek() == "..." {
            parts.is_pack = !matches!(parts.base, TypeExpr::Basic(_)) || self.word_ahead(1) == Word::Identifier;
            self.cursor.at += u32::from(parts.is_pack);
        }
        parts.at = self.cursor.here();
        if self.scanner().skip_macro() && self.kind_ahead(0) == NameKind::Unknown {
            return Err(parts.at.error(format!("unknown name `{}`", self.cursor.peek())));
        }
        if parts.role == Role::Declaration && self.cursor.peek() == "[" {
            parts.bindings = self.within("[", |parser| parser.separated(Self::identifier))?;
        } else if self.is_at_name() || self.word() == Word::Operator || self.cursor.peek() == "~" {
            let name = self.name_in(Position::Declaration)?;
            if self.is_conversion(&name) {
                parts.base = self.nested(Self::conversion_type)?;
            }
            parts.at = name.last().at;
            parts.name = Some(name);
        }
        Ok(())
    }

    fn conversion_type(&mut self) -> Parsed<TypeExpr<'u>> {
        let base = self.type_specifiers()?;
        let pointers = self.pointers(&mut Modifiers::default())?;
        self.derive(base, pointers)
    }

    /// C allows a parameter's qualifiers before the length.
    fn array_length(&mut self) -> Parsed<Option<Rc<Expr<'u>>>> {
        self.modifiers(&mut Modifiers::default())?;
        if self.cursor.is_empty() { Ok(None) } else { self.assignment().map(|length| Some(Rc::new(length))) }
    }

    /// `= value`, `( values )` or `{ values }`, if one follows.
    pub fn initializer(&mut self) -> Parsed<Option<Initializer<'u>>> {
        if self.cursor.eat("=") {
            return self.assignment().map(|value| Some(Initializer::Copy(value)));
        }
        if matches!(self.cursor.peek(), "(" | "{") { self.direct_initializer().map(Some) } else { Ok(None) }
    }

    pub(super) fn direct_initializer(&mut self) -> Parsed<Initializer<'u>> {
        match self.cursor.peek() {
            "(" => self.arguments().map(Initializer::Parentheses),
            "{" => self.nested(Self::list).map(Initializer::Braces),
            _ => Err(self.cursor.expected("`(` or `{`")),
        }
    }

    /// A constructor's initializers, up to the cursor's end.
    pub fn member_initializers(&mut self) -> Parsed<Vec<(Name<'u>, Initializer<'u>)>> {
        let list = self.separated(|parser| parser.subtree(|it| Ok((it.name()?, it.direct_initializer()?))))?;
        self.complete(list)
    }
}

/// What a [`Declarator`] has no place for.
pub(super) struct Extras<'u> {
    pub is_pack: bool,
    packed: Option<At<'u>>,
}
