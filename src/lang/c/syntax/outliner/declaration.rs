//! Outlines a declaration of functions, variables or typedefs: where its specifiers end, and what it names.

use super::{Head, Outliner, plain_name};
use crate::lang::c::syntax::attributes::Attributes;
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::scanner::{LastName, behind, enclosed};
use crate::lang::c::syntax::{DESTRUCTOR, EntryKind, Flags, FunctionDefinition, MAX_NESTING};
use crate::lang::c::tokens::{Cursor, TokenKind};

/// What a declarator makes of its name first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Plain,
    Function,
    /// A pointer, a reference, an array, or a variable with arguments.
    Object,
}

impl<'u> Outliner<'u, '_> {
    pub(super) fn simple_declaration(&mut self, mut head: Head) {
        if !self.specifiers(&mut head) {
            return;
        }
        let mut declarator = None;
        loop {
            let (name, shape) = match self.declarator(&mut head.flags, 0) {
                Some(found) => found,
                None if self.is_at_bit_width() => (plain_name(self.cursor().at, ""), Shape::Plain),
                None => return,
            };
            let kind = if shape == Shape::Function {
                let Some(definition) = self.function_definition(&mut head.flags) else { return };
                EntryKind::Function { declarator, definition }
            } else {
                self.skip_initializer(&mut head.flags);
                EntryKind::Variable { declarator }
            };
            let has_body = matches!(kind, EntryKind::Function { definition: FunctionDefinition::Body { .. }, .. });
            if has_body || !head.flags.is_friend {
                let kind = if head.flags.is_typedef { EntryKind::Typedef { declarator } } else { kind };
                self.outline.add(name, &head, kind);
            }
            if has_body || !self.cursor().eat(",") {
                return;
            }
            declarator = Some(self.cursor().at);
        }
    }

    /// Steps up to the first declarator. Returns whether there can be one.
    fn specifiers(&mut self, head: &mut Head) -> bool {
        let (mut has_type, mut has_keyword) = (false, false);
        loop {
            match self.scanner.word() {
                word if word.is_modifier() => self.skip_modifiers(&mut head.flags),
                Word::Typename => _ = self.cursor().advance(),
                Word::TypeKeyword(_) => {
                    self.cursor().advance();
                    has_type = true;
                }
                Word::Decltype => {
                    self.cursor().advance();
                    enclosed(self.cursor(), "(");
                    if self.cursor().peek() == "::" {
                        self.scanner.name();
                    }
                    has_type = true;
                }
                Word::Tag => {
                    self.tag(head);
                    has_type = true;
                }
                Word::Operator => return true,
                word if word == Word::Identifier || self.cursor().peek() == "::" => {
                    let before = self.scanner;
                    let Some(name) = self.scanner.name() else { return false };
                    let is_called = self.cursor().peek() == "(";
                    if is_called && self.is_typeless_function(name) {
                        self.scanner = before;
                        return true;
                    }
                    if has_type && !self.is_before_more_specifiers() {
                        self.scanner = before;
                        if !self.scanner.skip_macro() {
                            return true;
                        }
                    } else if is_called && !self.scanner.starts_inner_declarator() {
                        self.cursor().skip();
                    } else {
                        has_type = true;
                        continue;
                    }
                    // That was a macro. Unless the declaration had plainly begun, it stood by itself.
                    if !has_keyword {
                        (head.start, has_type) = (self.cursor().at, false);
                    }
                    continue;
                }
                _ => return has_type || self.cursor().peek() == "~",
            }
            has_keyword = true;
        }
    }

    fn skip_modifiers(&mut self, flags: &mut Flags) {
        loop {
            match self.scanner.word() {
                Word::Flag(flag) => self.skip_flag(flag, flags),
                Word::Qualifier(_) | Word::Ignored => _ = self.cursor().advance(),
                Word::Attribute => Attributes::default().read_one(self.cursor(), flags),
                _ => return,
            }
        }
    }

    /// Whether the name just passed is that of a constructor, a destructor or an operator.
    fn is_typeless_function(&self, name: LastName<'_>) -> bool {
        let start = Cursor { at: name.at, ..self.scanner.cursor };
        name.text == DESTRUCTOR
            || Word::at(start, self.scanner.is_opencl) == Word::Operator
            || name.qualifier.or(self.class) == Some(name.text) && !self.scanner.starts_inner_declarator()
    }

    /// Whether the name just passed cannot be the declared one, as `Shape` in `EXPORT Shape *make()`.
    fn is_before_more_specifiers(&self) -> bool {
        let mut ahead = self.scanner;
        ahead.skip_attributes();
        !matches!(ahead.word(), Word::Other | Word::Reserved) || matches!(ahead.cursor.peek(), "*" | "&" | "&&")
    }

    /// Tells `unsigned : 3` from a label that a macro would have made, such as `signals:`.
    fn is_at_bit_width(&self) -> bool {
        let cursor = self.scanner.cursor;
        let is_width = || starts_expression(Cursor { at: cursor.at + 1, ..cursor }) || cursor.peek_ahead(2) == ";";
        self.class.is_some() && cursor.peek() == ":" && is_width()
    }

    fn declarator(&mut self, flags: &mut Flags, depth: u32) -> Option<(LastName<'u>, Shape)> {
        let mut is_pointer = false;
        let (name, mut shape) = loop {
            self.skip_modifiers(flags);
            if matches!(self.cursor().peek(), "*" | "&" | "&&") {
                self.cursor().advance();
                is_pointer = true;
            } else if let Some(inside) = enclosed(self.cursor(), "(") {
                let after = std::mem::replace(self.cursor(), inside);
                let inner = if depth < MAX_NESTING { self.declarator(flags, depth + 1) } else { None };
                *self.cursor() = after;
                break inner?;
            } else if !self.scanner.skip_macro() {
                let name = self.scanner.name()?;
                if !self.is_before_more_specifiers() {
                    break (name, Shape::Plain);
                }
            }
        };
        while matches!(self.cursor().peek(), "(" | "[") && self.scanner.word() != Word::Attribute {
            let parentheses = enclosed(self.cursor(), "(");
            if parentheses.is_none() {
                self.cursor().skip();
            }
            if shape == Shape::Plain {
                let is_function = parentheses.is_some_and(|inside| !self.are_arguments(inside));
                shape = if is_function { Shape::Function } else { Shape::Object };
            }
        }
        Some((name, if is_pointer && shape == Shape::Plain { Shape::Object } else { shape }))
    }

    /// Whether the parentheses just passed plainly initialize a variable.
    fn are_arguments(&self, mut inside: Cursor<'u>) -> bool {
        if self.class.is_some() || !matches!(self.scanner.cursor.peek(), ";" | ",") {
            return false;
        }
        let is_value = |kind: &EntryKind| matches!(kind, EntryKind::Variable { .. } | EntryKind::Enumerator { .. });
        if self.outline.find(inside.peek(), is_value).is_some() {
            return true;
        }
        let mut arguments = self.scanner;
        while !inside.is_empty() {
            let is_call = inside.peek_ahead(1) == "(" && inside.token(2).is_some_and(|it| it.kind == TokenKind::Number);
            if is_call && Word::at(inside, arguments.is_opencl) != Word::Attribute
                || starts_expression(inside)
                || matches!(inside.peek_ahead(1), "+" | "-" | "/" | "." | "->")
            {
                return true;
            }
            arguments.cursor = inside;
            arguments.expression();
            inside = arguments.cursor;
            inside.advance();
        }
        false
    }

    fn skip_initializer(&mut self, flags: &mut Flags) {
        loop {
            Attributes::default().read(&mut self.scanner.cursor, flags, self.scanner.is_opencl);
            if self.scanner.word() != Word::Identifier && !self.is_at_trailing_keyword() {
                break;
            }
            self.cursor().advance();
            enclosed(self.cursor(), "(");
        }
        if matches!(self.cursor().peek(), "=" | ":" | "{" | "(") {
            self.scanner.expression();
        }
    }

    fn is_at_trailing_keyword(&self) -> bool {
        matches!(self.scanner.cursor.peek(), "const" | "volatile" | "noexcept" | "throw" | "try" | "asm" | "__asm__")
    }

    /// Reads what follows a function's parameters. Returns `None` if that shows it to be no function.
    fn function_definition(&mut self, flags: &mut Flags) -> Option<FunctionDefinition> {
        let (start, mut is_in_result) = (self.scanner, false);
        loop {
            match (self.scanner.word(), self.cursor().peek()) {
                (Word::Attribute, _) => Attributes::default().read_one(self.cursor(), flags),
                (_, "" | ";" | ",") => return Some(FunctionDefinition::None),
                (_, "=") => {
                    self.cursor().advance();
                    return Some(match self.cursor().advance() {
                        "default" => FunctionDefinition::Defaulted,
                        "delete" => FunctionDefinition::Deleted,
                        _ => FunctionDefinition::None,
                    });
                }
                (_, ":" | "{") => return self.function_body(),
                (_, "->") => is_in_result = self.cursor().eat("->"),
                (_, "override" | "final") => self.cursor().skip(),
                (Word::Identifier, _) | (_, "::") => {
                    self.scanner.name()?;
                    if !is_in_result && self.is_before_more_specifiers() {
                        break;
                    }
                }
                (Word::Qualifier(_) | Word::Ignored, _) | (_, "&" | "&&" | "*" | "(" | "[") => self.cursor().skip(),
                (word, _) if is_in_result && word.is_type() || self.is_at_trailing_keyword() => self.cursor().skip(),
                // HIP allows `__device__` here, but a new declaration may begin with it too.
                (Word::Flag(flag), _) if self.cursor().peek_ahead(1) == "{" => self.skip_flag(flag, flags),
                _ => break,
            }
        }
        // What looked like qualifiers belongs to the next declaration.
        self.scanner = start;
        None
    }

    fn function_body(&mut self) -> Option<FunctionDefinition> {
        let cursor = self.cursor();
        let has_initializers = cursor.eat(":");
        let start = cursor.at;
        // Braces after a name initialize a member.
        while has_initializers && !(cursor.peek() == "{" && matches!(behind(*cursor), ")" | "}" | "...")) {
            if matches!(cursor.peek(), "" | ";") {
                return None;
            }
            cursor.skip();
        }
        let initializers = start..cursor.at;
        Some(FunctionDefinition::Body { initializers, statements: enclosed(cursor, "{")?.range() })
    }
}

/// Whether the next token can start an expression but not a parameter.
fn starts_expression(cursor: Cursor<'_>) -> bool {
    matches!(cursor.kind(), TokenKind::Number | TokenKind::Character | TokenKind::String)
        || matches!(cursor.peek(), "-" | "+" | "!" | "~" | "&" | "*" | "(" | "{")
        || matches!(cursor.peek(), "true" | "false" | "nullptr" | "sizeof" | "static_cast")
}
