//! Lists the member templates of a file's classes, since the parser does not know the class of `a` in `a.name<`.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::lang::c::syntax::scanner::{behind, enclosed};
use crate::lang::c::syntax::{EntryKind, Outline};
use crate::lang::c::tokens::Cursor;

/// The names of the function templates that any class declares.
pub fn member_templates(cursor: Cursor<'_>) -> FxHashSet<Arc<str>> {
    let (mut names, mut blocks) = (FxHashSet::default(), vec![(cursor, false)]);
    while let Some((block, is_class)) = blocks.pop() {
        let (mut cursor, mut has_template, mut keyword) = (block, false, "");
        while !cursor.is_empty() {
            match cursor.peek() {
                "template" => has_template = true,
                text @ ("struct" | "class" | "union" | "namespace" | "extern") => keyword = text,
                ";" => keyword = "",
                "{" => {
                    // A function's classes can have no templates.
                    if !keyword.is_empty() && !matches!(behind(cursor), ")" | "=") {
                        let is_class = !matches!(keyword, "namespace" | "extern");
                        blocks.extend(enclosed(&mut { cursor }, "{").map(|inside| (inside, is_class)));
                    }
                    keyword = "";
                }
                _ => {}
            }
            cursor.skip();
        }
        if is_class && has_template {
            let members = Outline::of(block, Some(""), false).entries.into_iter();
            let templates = members.filter(|member| !member.templates.is_empty() && !member.flags.is_friend);
            names.extend(templates.filter(|it| matches!(it.kind, EntryKind::Function { .. })).map(|it| it.name));
        }
    }
    names
}
