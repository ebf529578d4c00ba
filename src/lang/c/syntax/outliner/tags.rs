//! Makes the entries of classes, unions and enums.

use std::sync::Arc;

use super::{Head, Outliner, plain_name};
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::scanner::{Scanner, Tag};
use crate::lang::c::syntax::{EntryKind, Enum, Record};
use crate::lang::c::tokens::{Cursor, TokenRange};

impl<'u> Outliner<'u, '_> {
    /// Steps over a type that starts with `struct`, `class`, `union` or `enum`, and adds it if it is declared here.
    pub(super) fn tag(&mut self, head: &Head) {
        let tag = self.scanner.tag();
        // The cursor of a definition ends before its declarators, so this looks past its end.
        let stands_alone = Cursor { at: self.cursor().at, ..self.cursor().tokens.all() }.peek() == ";";
        if head.flags.is_friend || tag.body.is_none() && !(stands_alone && tag.name.is_some()) {
            return;
        }
        if tag.keyword == "enum" {
            return self.enumeration(&tag, head);
        }
        let record = Record {
            at: tag.at,
            is_union: tag.keyword == "union",
            is_anonymous: tag.name.is_none() && stands_alone,
            is_packed: tag.attributes.packed.is_some(),
            alignment: tag.attributes.alignment.map(|cursor| cursor.range()),
            specialization: tag.name.and_then(|name| name.arguments).map(|cursor| cursor.range()),
            bases: tag.clause.map(|clause| self.bases(clause)).unwrap_or_default(),
            members: tag.body.map(|cursor| cursor.range()),
        };
        self.outline.add(tag.name.unwrap_or(plain_name(tag.at, "")), head, EntryKind::Record(Arc::new(record)));
    }

    fn bases(&self, cursor: Cursor<'u>) -> Vec<(TokenRange, bool)> {
        let (mut list, mut bases) = (Scanner { cursor, ..self.scanner }, Vec::new());
        while !list.cursor.is_empty() {
            list.skip_attributes();
            let mut is_virtual = false;
            while matches!(list.cursor.peek(), "virtual" | "public" | "protected" | "private") {
                is_virtual |= list.cursor.advance() == "virtual";
            }
            let start = list.cursor.at;
            list.name();
            bases.push((start..list.cursor.until(",").end, is_virtual));
            list.cursor.advance();
        }
        bases
    }

    fn enumeration(&mut self, tag: &Tag<'u>, head: &Head) {
        let name = tag.name.unwrap_or(plain_name(tag.at, ""));
        // An enum declared ahead gives way to its definition, so that a name has one of them.
        let is_enum = |kind: &EntryKind| matches!(kind, EntryKind::Enum(_));
        if let Some(earlier) =
            tag.name.filter(|name| name.qualifier.is_none()).and(self.outline.find(name.text, is_enum))
        {
            if tag.body.is_none() {
                return;
            }
            self.outline.by_name.entry(name.text.into()).or_default().retain(|index| *index != earlier);
        }
        let definition = Arc::new(Enum {
            at: tag.at,
            is_scoped: tag.is_scoped,
            underlying: tag.clause.map(|cursor| cursor.range()),
            enumerators: tag.body.map(|body| self.enumerators(body)).unwrap_or_default(),
        });
        let of = self.outline.add(name, head, EntryKind::Enum(definition.clone()));
        for &(at, _) in definition.enumerators.iter().filter(|_| !tag.is_scoped) {
            let text = Cursor { at, ..self.scanner.cursor }.peek();
            self.outline.add(plain_name(at, text), head, EntryKind::Enumerator { of });
        }
    }

    fn enumerators(&self, cursor: Cursor<'u>) -> Vec<(u32, Option<TokenRange>)> {
        let (mut list, mut enumerators) = (Scanner { cursor, ..self.scanner }, Vec::new());
        while !list.cursor.is_empty() {
            let (at, is_name) = (list.cursor.at, list.word() == Word::Identifier);
            list.cursor.skip();
            if is_name {
                list.skip_attributes();
                // A macro that is not defined may stand for any number of enumerators. As a value, it is reported.
                let has_value = list.cursor.eat("=");
                let rest = list.expression();
                let value = if has_value { Some(rest.range()) } else { (!rest.is_empty()).then_some(at..rest.end) };
                enumerators.push((at, value));
            }
        }
        enumerators
    }
}
