//! Finds what a file or a class declares, and where, without understanding any of it.
//!
//! Host code need not be valid here: its headers are missing. So this never fails. Where a declaration makes no sense
//! it is given up, and the next token is tried as the start of another.

mod declaration;
mod member_templates;
mod tags;

use std::sync::Arc;

use smallvec::SmallVec;

pub use self::member_templates::member_templates;

use super::keywords::{Flag, Word};
use super::scanner::{LastName, Scanner, enclosed};
use super::{Entry, EntryKind, Flags, MAX_NESTING, Outline};
use crate::lang::c::tokens::{Cursor, TokenKind, TokenRange};

impl Outline {
    /// Outlines a file, a definition of a type, or the members of the class called `class`.
    pub fn of(cursor: Cursor<'_>, class: Option<&str>, is_opencl: bool) -> Self {
        Self::default().with(cursor, class, is_opencl)
    }

    /// With the declarations that follow its own.
    pub fn with(mut self, cursor: Cursor<'_>, class: Option<&str>, is_opencl: bool) -> Self {
        Outliner { scanner: Scanner { cursor, is_opencl }, outline: &mut self, class, depth: 0 }.declarations();
        self
    }

    pub fn has_inline(&self, name: &str) -> bool {
        self.inline_namespaces.contains(name)
    }

    fn add(&mut self, name: LastName<'_>, head: &Head, kind: EntryKind) -> u32 {
        let index = self.entries.len() as u32;
        let text = Arc::<str>::from(name.text);
        self.by_name.entry(text.clone()).or_default().push(index);
        self.entries.push(Entry {
            name: text,
            at: name.at,
            qualifier: name.qualifier.map(Box::from),
            templates: head.templates.clone(),
            flags: head.flags,
            declaration: head.start..head.start,
            kind,
        });
        index
    }

    fn find(&self, name: &str, is_wanted: impl Fn(&EntryKind) -> bool) -> Option<u32> {
        self.by_name.get(name)?.iter().copied().find(|&index| is_wanted(&self.entries[index as usize].kind))
    }

    /// The namespace of this name, which is added if this is its first part.
    fn namespace(&mut self, name: LastName<'_>, is_inline: bool) -> Option<&mut Self> {
        if is_inline {
            self.inline_namespaces.insert(name.text.into());
        }
        if self.has_inline(name.text) {
            return Some(self);
        }
        let head = Head { start: name.at, templates: SmallVec::new(), flags: Flags::default() };
        let index = self.find(name.text, |kind| matches!(kind, EntryKind::Namespace(_)));
        let index = index.unwrap_or_else(|| self.add(name, &head, EntryKind::Namespace(Self::default())));
        match &mut self.entries[index as usize].kind {
            EntryKind::Namespace(outline) => Some(outline),
            _ => None,
        }
    }
}

struct Outliner<'u, 'o> {
    scanner: Scanner<'u>,
    outline: &'o mut Outline,
    class: Option<&'o str>,
    /// How many namespaces and `extern "C"` blocks are open.
    depth: u32,
}

/// What the entries of one declaration share.
struct Head {
    start: u32,
    templates: SmallVec<[TokenRange; 2]>,
    flags: Flags,
}

fn plain_name(at: u32, text: &str) -> LastName<'_> {
    LastName { at, text, qualifier: None, arguments: None }
}

impl<'u> Outliner<'u, '_> {
    fn cursor(&mut self) -> &mut Cursor<'u> {
        &mut self.scanner.cursor
    }

    fn declarations(&mut self) {
        while !self.cursor().is_empty() {
            let (start, first_entry) = (self.cursor().at, self.outline.entries.len());
            self.declaration();
            let end = self.cursor().at;
            // The entries of a merged block have their own ends already.
            for entry in self.outline.entries[first_entry..].iter_mut().filter(|entry| entry.declaration.is_empty()) {
                entry.declaration.end = end;
            }
            if !self.cursor().eat(";") && end == start {
                self.cursor().skip();
            }
        }
    }

    /// Reads one declaration, up to its `;`.
    fn declaration(&mut self) {
        let mut templates = SmallVec::new();
        while self.scanner.word() == Word::Template {
            self.cursor().advance();
            let Some(parameters) = self.scanner.angles() else {
                // An explicit instantiation declares nothing new.
                self.cursor().until_any(&[";", "{"]);
                return;
            };
            templates.push(parameters.range());
        }
        let cursor = self.scanner.cursor;
        let head = Head { start: cursor.at, templates, flags: Flags::default() };
        match self.scanner.word() {
            Word::Namespace => self.namespace(&head, false),
            Word::Ignored if cursor.peek() == "inline" && cursor.peek_ahead(1) == "namespace" => {
                self.cursor().advance();
                self.namespace(&head, true);
            }
            Word::Flag(Flag::Extern) if cursor.peek_ahead(1).starts_with('"') && cursor.peek_ahead(2) == "{" => {
                self.cursor().at += 2;
                self.block(&[]);
            }
            Word::Using => self.using(&head),
            _ => self.simple_declaration(head),
        }
    }

    /// `[inline] namespace [a [:: [inline] b]…] { … }` or `namespace a = target`
    fn namespace(&mut self, head: &Head, mut is_inline: bool) {
        self.cursor().advance();
        let mut path = Vec::new();
        loop {
            self.scanner.skip_attributes();
            is_inline |= self.cursor().eat("inline");
            if self.scanner.word() == Word::Identifier {
                let name = plain_name(self.cursor().at, self.cursor().advance());
                if self.cursor().eat("=") {
                    let target = self.cursor().until(";").range();
                    self.outline.add(name, head, EntryKind::NamespaceAlias { target });
                    return;
                }
                path.push((name, is_inline));
            }
            if !self.cursor().eat("::") {
                break;
            }
            is_inline = false;
        }
        self.cursor().until_any(&["{", ";"]);
        self.block(&path);
    }

    /// Outlines what the next braces hold into the namespace that `path` leads to.
    fn block(&mut self, path: &[(LastName<'u>, bool)]) {
        let depth = self.depth + path.len().max(1) as u32;
        let Some(cursor) = enclosed(self.cursor(), "{").filter(|_| depth <= MAX_NESTING) else { return };
        if let Some(outline) =
            path.iter().try_fold(&mut *self.outline, |outline, &(name, is_inline)| outline.namespace(name, is_inline))
        {
            Outliner { scanner: Scanner { cursor, ..self.scanner }, outline, class: None, depth }.declarations();
        }
    }

    /// `using namespace a`, `using a = type` or `using a::b, c::d`
    fn using(&mut self, head: &Head) {
        self.cursor().advance();
        if self.cursor().eat("namespace") {
            let target = self.cursor().until(";").range();
            return self.outline.used_namespaces.push(target);
        }
        loop {
            self.cursor().eat("typename");
            let start = self.cursor().at;
            let Some(name) = self.scanner.name() else { return };
            let target = start..self.cursor().at;
            self.scanner.skip_attributes();
            if self.cursor().eat("=") {
                let target = self.cursor().until(";").range();
                self.outline.add(name, head, EntryKind::Alias { target });
                return;
            }
            self.outline.add(plain_name(name.at, name.text), head, EntryKind::Using { target });
            self.cursor().eat("...");
            if !self.cursor().eat(",") {
                return;
            }
        }
    }

    fn skip_flag(&mut self, flag: Flag, flags: &mut Flags) {
        flag.set(flags);
        self.cursor().advance();
        if flag == Flag::Extern && self.cursor().kind() == TokenKind::String {
            self.cursor().advance();
        }
    }
}
