//! What a file or a class declares, and where: the names and their tokens, with nothing parsed yet.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Flags;
use crate::lang::c::tokens::TokenRange;

/// The declarations of a namespace (all its parts merged), of a class, or of one statement.
#[derive(Clone, Default)]
pub struct Outline {
    /// In the order of the source.
    pub entries: Vec<Entry>,
    /// The indexes of the entries of each name.
    pub by_name: FxHashMap<Arc<str>, SmallVec<[u32; 4]>>,
    /// The names in its `using namespace` directives.
    pub used_namespaces: Vec<TokenRange>,
    /// The names of the inline namespaces that were merged into it.
    pub inline_namespaces: FxHashSet<Box<str>>,
}

/// One declared name. `int a, b;` makes two entries, and `typedef struct S {…} T;` an `S` and a `T`.
#[derive(Clone)]
pub struct Entry {
    /// As a [`Segment`](super::Segment) spells it. A constructor has its class's name. An unnamed class, union or enum
    /// has an entry with an empty name, as has an unnamed bit-field.
    pub name: Arc<str>,
    /// The token of the name.
    pub at: u32,
    /// For a definition outside its class or namespace, the identifier before the last `::`.
    pub qualifier: Option<Box<str>>,
    /// What each `template <…>` before it holds, outermost first. An explicit specialisation's is empty.
    pub templates: SmallVec<[TokenRange; 2]>,
    pub flags: Flags,
    /// From after its `template <…>` to before its `;`, or to the end of a function's body.
    pub declaration: TokenRange,
    pub kind: EntryKind,
}

impl Entry {
    /// A function's initializers and statements, if it has them here.
    pub fn body(&self) -> Option<(&TokenRange, &TokenRange)> {
        match &self.kind {
            EntryKind::Function { definition: FunctionDefinition::Body { initializers, statements }, .. } => {
                Some((initializers, statements))
            }
            _ => None,
        }
    }

    pub fn is_defaulted_or_deleted(&self) -> bool {
        use FunctionDefinition::{Defaulted, Deleted};
        matches!(self.kind, EntryKind::Function { definition: Defaulted | Deleted, .. })
    }
}

/// For `Typedef`, `Variable` and `Function`, the specifiers are parsed from the start of the declaration, and then the
/// declarator from `declarator`. That is `None` for the first, which follows the specifiers.
#[derive(Clone)]
pub enum EntryKind {
    /// Unnamed and inline namespaces, and `extern "C"` blocks, are merged into their parent.
    Namespace(Outline),
    /// `namespace a = target;`
    NamespaceAlias {
        target: TokenRange,
    },
    /// `using target;`
    Using {
        target: TokenRange,
    },
    /// `using a = target;`
    Alias {
        target: TokenRange,
    },
    Typedef {
        declarator: Option<u32>,
    },
    /// A field too.
    Variable {
        declarator: Option<u32>,
    },
    Function {
        declarator: Option<u32>,
        definition: FunctionDefinition,
    },
    Record(Arc<Record>),
    Enum(Arc<Enum>),
    /// Of an unscoped enum: the index of the enum's entry.
    Enumerator {
        of: u32,
    },
}

#[derive(Clone)]
pub enum FunctionDefinition {
    None,
    Defaulted,
    Deleted,
    /// A constructor's initializers without their colon, and what the braces hold.
    Body {
        initializers: TokenRange,
        statements: TokenRange,
    },
}

pub struct Record {
    /// The token of its keyword.
    pub at: u32,
    pub is_union: bool,
    /// It has no name and no declarator, so its members are its parent's.
    pub is_anonymous: bool,
    pub is_packed: bool,
    pub alignment: Option<TokenRange>,
    /// What the `<…>` after the name of a specialisation holds.
    pub specialization: Option<TokenRange>,
    /// The name of each base, without its access, and whether it is virtual.
    pub bases: Vec<(TokenRange, bool)>,
    /// What the braces hold, to be outlined when the class is needed. `None` if it is only declared.
    pub members: Option<TokenRange>,
}

pub struct Enum {
    /// The token of its keyword.
    pub at: u32,
    pub is_scoped: bool,
    pub underlying: Option<TokenRange>,
    /// The token of each name, and the tokens of its value.
    pub enumerators: Vec<(u32, Option<TokenRange>)>,
}
