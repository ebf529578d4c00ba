//! Parses what a declaration's declarators share: the type, its qualifiers, and the keywords around it.

use std::rc::Rc;

use super::name::Position;
use super::{Parsed, Parser};
use crate::lang::Diagnostic;
use crate::lang::c::syntax::attributes::Attributes;
use crate::lang::c::syntax::keywords::{Flag, Qualifier, TypeKeyword, Word};
use crate::lang::c::syntax::{Basic, DESTRUCTOR, ExprKind, Flags, Name, NameKind, Qualifiers, Specifiers, TypeExpr};
use crate::lang::c::tokens::{Cursor, TokenKind};

/// The specifiers other than the type.
#[derive(Default)]
pub(super) struct Modifiers<'u> {
    pub flags: Flags,
    pub qualifiers: Qualifiers,
    pub attributes: Attributes<'u>,
}

impl<'u> Parser<'u, '_> {
    /// The specifiers of a declaration. Those of a constructor, destructor or conversion function give `Void`.
    pub fn specifiers(&mut self) -> Parsed<Specifiers<'u>> {
        self.subtree(|parser| {
            let mut modifiers = Modifiers::default();
            parser.modifiers(&mut modifiers)?;
            let is_typeless = !modifiers.flags.is_typedef && parser.is_at_typeless_function()?;
            let ty = if is_typeless { TypeExpr::Void } else { parser.qualified_type(&mut modifiers)? };
            Ok(Specifiers { ty, flags: modifiers.flags, alignment: modifiers.attributes.alignment })
        })
    }

    /// The specifiers of a parameter or of a type by itself.
    pub(super) fn type_specifiers(&mut self) -> Parsed<TypeExpr<'u>> {
        self.qualified_type(&mut Modifiers::default())
    }

    pub(super) fn modifiers(&mut self, modifiers: &mut Modifiers<'u>) -> Parsed<()> {
        loop {
            match self.word() {
                Word::Flag(Flag::Extern) if self.cursor.token(1).is_some_and(|it| it.kind == TokenKind::String) => {
                    modifiers.flags.is_extern = true;
                    self.cursor.advance();
                }
                Word::Flag(flag) => flag.set(&mut modifiers.flags),
                Word::Qualifier(Qualifier::Const) => modifiers.qualifiers.is_const = true,
                Word::Qualifier(Qualifier::Volatile) => modifiers.qualifiers.is_volatile = true,
                Word::Qualifier(Qualifier::Local) => modifiers.qualifiers.is_local = true,
                Word::Qualifier(Qualifier::Constant) => modifiers.qualifiers.is_constant = true,
                Word::Ignored => {}
                Word::Attribute => {
                    self.attributes(modifiers)?;
                    continue;
                }
                _ => return Ok(()),
            }
            self.cursor.advance();
        }
    }

    pub(super) fn attributes(&mut self, modifiers: &mut Modifiers<'u>) -> Parsed<()> {
        modifiers.attributes.read(&mut self.cursor, &mut modifiers.flags, self.is_opencl);
        match modifiers.attributes.retyping {
            Some((at, name)) => Err(at.unsupported(format_args!("the attribute `{name}`"))),
            None => Ok(()),
        }
    }

    fn is_at_typeless_function(&mut self) -> Parsed<bool> {
        if self.word() == Word::Operator || self.cursor.peek() == "~" {
            return Ok(true);
        }
        if !self.is_at_name() || !matches!(self.cursor.peek_ahead(1), "(" | "<" | "::") {
            return Ok(false);
        }
        let start = self.cursor;
        let name = self.name_in(Position::Declaration)?;
        let is_typeless = match &name.segments[..] {
            _ if self.is_conversion(&name) => true,
            _ if self.cursor.peek() != "(" || self.scanner().starts_inner_declarator() => false,
            [.., class, last] => last.text == class.text || last.text == DESTRUCTOR,
            _ if self.kind(&name) == NameKind::Unknown => return Err(unknown_name(&name)),
            // `T (x)` declares a variable, and `T (U)` a constructor.
            _ => {
                self.word_ahead(1) != Word::Identifier
                    || self.cursor.peek_ahead(2) != ")"
                    || matches!(self.kind_ahead(1), NameKind::Type | NameKind::TypeTemplate)
            }
        };
        self.cursor = start;
        Ok(is_typeless)
    }

    fn qualified_type(&mut self, modifiers: &mut Modifiers<'u>) -> Parsed<TypeExpr<'u>> {
        self.modifiers(modifiers)?;
        let ty = match self.word() {
            Word::TypeKeyword(_) => self.keyword_type(modifiers)?,
            Word::Tag => self.tagged_type()?,
            Word::Decltype => self.decltype()?,
            Word::Typename => {
                self.cursor.advance();
                TypeExpr::Named(self.name_in(Position::Declaration)?)
            }
            _ if self.is_at_name() => {
                let name = self.name_in(Position::Declaration)?;
                self.modifiers(modifiers)?;
                if self.is_at_second_type() && self.kind(&name) == NameKind::Unknown {
                    return Err(unknown_name(&name));
                }
                TypeExpr::Named(name)
            }
            _ => return Err(self.cursor.expected("a type")),
        };
        self.modifiers(modifiers)?;
        Ok(qualified(ty, modifiers.qualifiers))
    }

    /// Whether a type follows where a declarator should. Then the name before it was a macro.
    fn is_at_second_type(&self) -> bool {
        let mut ahead = self.scanner();
        ahead.word().is_type()
            || ahead.word() == Word::Identifier
                && ahead.name().is_some()
                && (matches!(ahead.word(), Word::Identifier | Word::Operator | Word::Qualifier(_))
                    || matches!(ahead.cursor.peek(), "*" | "&" | "&&"))
    }

    /// `unsigned long int` and its kin, in any order and with other specifiers between.
    fn keyword_type(&mut self, modifiers: &mut Modifiers<'u>) -> Parsed<TypeExpr<'u>> {
        use TypeKeyword::{Auto, Bool, Char, Double, Float, Int, Long, Short, Signed, Unsigned};
        let (mut sign, mut size, mut base, mut longs) = (None, None, None, 0);
        while let Word::TypeKeyword(keyword) = self.word() {
            longs += u32::from(keyword == Long);
            let is_repeated = match keyword {
                Signed | Unsigned => sign.replace(keyword).is_some(),
                Short | Long => size.replace(keyword).is_some() && (longs != 2 || keyword == Short),
                _ => base.replace(keyword).is_some(),
            };
            let fits = match base {
                None | Some(Int) => true,
                Some(Char) => size.is_none(),
                Some(Double) => sign.is_none() && size != Some(Short),
                Some(_) => sign.is_none() && size.is_none(),
            };
            if is_repeated || !fits {
                let message = format!("cannot combine `{}` with the type before it", self.cursor.peek());
                return Err(self.cursor.here().error(message));
            }
            self.cursor.advance();
            self.modifiers(modifiers)?;
        }
        let pick = |signed, unsigned| if sign == Some(Unsigned) { unsigned } else { signed };
        Ok(TypeExpr::Basic(match (base, size) {
            (Some(TypeKeyword::Void), _) => return Ok(TypeExpr::Void),
            (Some(Auto), _) => return Ok(TypeExpr::Auto),
            (Some(Bool), _) => Basic::Bool,
            (Some(Float), _) => Basic::Float,
            (Some(Double), _) => Basic::Double,
            (Some(Char), _) if sign == Some(Signed) && !self.is_opencl => Basic::SChar,
            (Some(Char), _) => pick(Basic::Char, Basic::UChar),
            (_, Some(Short)) => pick(Basic::Short, Basic::UShort),
            _ if longs == 2 && !self.is_opencl => pick(Basic::LongLong, Basic::ULongLong),
            (_, Some(_)) => pick(Basic::Long, Basic::ULong),
            (_, None) => pick(Basic::Int, Basic::UInt),
        }))
    }

    /// `struct name`, or a whole definition.
    fn tagged_type(&mut self) -> Parsed<TypeExpr<'u>> {
        let mut scanner = self.scanner();
        let tag = scanner.tag();
        if tag.body.is_some() || tag.clause.is_some() && tag.keyword == "enum" && tag.name.is_some() {
            let definition = Cursor { end: scanner.cursor.at, ..self.cursor };
            self.cursor = scanner.cursor;
            return Ok(TypeExpr::Definition(definition));
        }
        self.cursor.at += 1 + u32::from(tag.is_scoped);
        self.attributes(&mut Modifiers::default())?;
        self.name_in(Position::Declaration).map(TypeExpr::Named)
    }

    /// `decltype ( expression )` or `typeof ( expression or type )`
    fn decltype(&mut self) -> Parsed<TypeExpr<'u>> {
        let at = self.cursor.here();
        let is_decltype = self.cursor.advance() == "decltype";
        if !is_decltype && let Some(ty) = self.type_in_parentheses()? {
            return Ok(ty);
        }
        if self.cursor.peek_ahead(1) == "auto" {
            return Err(at.unsupported("`decltype(auto)`"));
        }
        let mut inside = self.cursor.clone().brackets("(")?;
        let operand = self.within("(", Self::expression)?;
        // The tree keeps no parentheses, which here would make a name a reference.
        if matches!(operand.kind, ExprKind::Name(_) | ExprKind::Member(..))
            && inside.brackets("(").is_ok()
            && inside.is_empty()
            && is_decltype
        {
            return Err(at.unsupported("`decltype((…))`"));
        }
        if self.cursor.peek() == "::" {
            return Err(at.unsupported("`decltype(…)` before `::`"));
        }
        self.grow().map(|()| TypeExpr::Decltype(Rc::new(operand)))
    }
}

pub(super) fn qualified(ty: TypeExpr<'_>, qualifiers: Qualifiers) -> TypeExpr<'_> {
    if qualifiers == Qualifiers::default() { ty } else { TypeExpr::Qualified(qualifiers, Rc::new(ty)) }
}

fn unknown_name(name: &Name<'_>) -> Diagnostic {
    let path: Vec<_> = name.segments.iter().map(|segment| segment.text).collect();
    name.segments[0].at.error(format!("unknown name `{}`", path.join("::")))
}
