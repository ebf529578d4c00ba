//! Tells what part a token can play in a declaration, in either dialect.

use super::Flags;
use crate::lang::c::tokens::{Cursor, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    /// An identifier that is no keyword.
    Identifier,
    Flag(Flag),
    Qualifier(Qualifier),
    /// A specifier or qualifier that changes nothing here, such as `inline` or `restrict`.
    Ignored,
    /// The start of an attribute in any of its spellings, `[[` included.
    Attribute,
    TypeKeyword(TypeKeyword),
    /// `struct`, `class`, `union` or `enum`.
    Tag,
    Typename,
    /// `typeof` too.
    Decltype,
    Operator,
    Template,
    Namespace,
    Using,
    /// `public`, `protected` or `private`.
    Access,
    /// Any other keyword.
    Reserved,
    /// Punctuation, a literal or the end.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flag {
    Typedef,
    Static,
    Extern,
    Constexpr,
    Explicit,
    Virtual,
    Friend,
    Mutable,
    Kernel,
    Device,
    Host,
    Shared,
    Constant,
    Outlined,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Qualifier {
    Const,
    Volatile,
    Local,
    Constant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeKeyword {
    Void,
    Auto,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Signed,
    Unsigned,
    Float,
    Double,
}

impl Word {
    /// Classifies the cursor's next token.
    pub fn at(cursor: Cursor<'_>, is_opencl: bool) -> Self {
        let text = cursor.peek();
        if cursor.kind() != TokenKind::Identifier {
            return if text == "[" && cursor.peek_ahead(1) == "[" { Self::Attribute } else { Self::Other };
        }
        let word = common_keyword(text).or_else(|| if is_opencl { opencl_keyword(text) } else { None });
        // The built-in headers are C++ in both dialects.
        word.or_else(|| cpp_keyword(text).filter(|_| !is_opencl || cursor.here().is_built_in()))
            .unwrap_or(Self::Identifier)
    }

    /// Whether it is a keyword that can only be, or begin, a type.
    pub fn is_type(self) -> bool {
        matches!(self, Self::TypeKeyword(_) | Self::Tag | Self::Typename | Self::Decltype)
    }

    /// Whether it stands among a declaration's specifiers without being the type.
    pub fn is_modifier(self) -> bool {
        matches!(self, Self::Flag(_) | Self::Qualifier(_) | Self::Ignored | Self::Attribute)
    }
}

fn common_keyword(text: &str) -> Option<Word> {
    Some(match text {
        "void" => Word::TypeKeyword(TypeKeyword::Void),
        "auto" => Word::TypeKeyword(TypeKeyword::Auto),
        "bool" | "_Bool" => Word::TypeKeyword(TypeKeyword::Bool),
        "char" => Word::TypeKeyword(TypeKeyword::Char),
        "short" => Word::TypeKeyword(TypeKeyword::Short),
        "int" => Word::TypeKeyword(TypeKeyword::Int),
        "long" | "__int64" => Word::TypeKeyword(TypeKeyword::Long),
        "signed" | "__signed" | "__signed__" => Word::TypeKeyword(TypeKeyword::Signed),
        "unsigned" => Word::TypeKeyword(TypeKeyword::Unsigned),
        "float" => Word::TypeKeyword(TypeKeyword::Float),
        "double" => Word::TypeKeyword(TypeKeyword::Double),
        "const" | "__const" | "__const__" => Word::Qualifier(Qualifier::Const),
        "volatile" | "__volatile" | "__volatile__" => Word::Qualifier(Qualifier::Volatile),
        "typedef" => Word::Flag(Flag::Typedef),
        "static" => Word::Flag(Flag::Static),
        "extern" => Word::Flag(Flag::Extern),
        "__global__" => Word::Flag(Flag::Kernel),
        "__device__" | "__managed__" => Word::Flag(Flag::Device),
        "__host__" => Word::Flag(Flag::Host),
        "__shared__" => Word::Flag(Flag::Shared),
        "__constant__" => Word::Flag(Flag::Constant),
        "__tf_outlined" => Word::Flag(Flag::Outlined),
        "inline" | "__inline" | "__inline__" | "__forceinline" | "__forceinline__" | "__noinline__"
        | "__inline_hint__" | "__restrict" | "__restrict__" | "__grid_constant__" | "__extension__" | "register"
        | "__cdecl" | "__stdcall" => Word::Ignored,
        "__attribute__" | "__attribute" | "__declspec" | "__launch_bounds__" | "__maxnreg__" | "__align__"
        | "__builtin_align__" | "_Alignas" => Word::Attribute,
        "struct" | "union" | "enum" => Word::Tag,
        // No C program has a variable called `decltype` or `static_cast`, and the built-in macros may need them.
        "decltype" | "typeof" | "__typeof" | "__typeof__" => Word::Decltype,
        "static_cast" | "const_cast" | "reinterpret_cast" | "nullptr" | "__null" | "true" | "false" | "sizeof"
        | "__alignof" | "__alignof__" | "_Alignof" | "static_assert" | "_Static_assert" | "if" | "else" | "for"
        | "while" | "do" | "switch" | "case" | "default" | "break" | "continue" | "return" | "goto" | "asm"
        | "__asm" | "__asm__" => Word::Reserved,
        _ => return None,
    })
}

fn opencl_keyword(text: &str) -> Option<Word> {
    Some(match text.strip_prefix("__").unwrap_or(text) {
        "kernel" => Word::Flag(Flag::Kernel),
        "local" => Word::Qualifier(Qualifier::Local),
        "constant" => Word::Qualifier(Qualifier::Constant),
        "global" | "private" | "generic" | "read_only" | "write_only" | "read_write" | "restrict" => Word::Ignored,
        "vec_step" => Word::Reserved,
        _ => return None,
    })
}

fn cpp_keyword(text: &str) -> Option<Word> {
    Some(match text {
        "constexpr" => Word::Flag(Flag::Constexpr),
        "explicit" => Word::Flag(Flag::Explicit),
        "virtual" => Word::Flag(Flag::Virtual),
        "friend" => Word::Flag(Flag::Friend),
        "mutable" => Word::Flag(Flag::Mutable),
        "thread_local" => Word::Ignored,
        "alignas" => Word::Attribute,
        "class" => Word::Tag,
        "typename" => Word::Typename,
        "operator" => Word::Operator,
        "template" => Word::Template,
        "namespace" => Word::Namespace,
        "using" => Word::Using,
        "public" | "protected" | "private" => Word::Access,
        "this" | "new" | "delete" | "throw" | "try" | "typeid" | "dynamic_cast" | "noexcept" | "alignof" => {
            Word::Reserved
        }
        _ => return None,
    })
}

impl Flag {
    pub fn set(self, flags: &mut Flags) {
        *match self {
            Self::Typedef => &mut flags.is_typedef,
            Self::Static => &mut flags.is_static,
            Self::Extern => &mut flags.is_extern,
            Self::Constexpr => &mut flags.is_constexpr,
            Self::Explicit => &mut flags.is_explicit,
            Self::Virtual => &mut flags.is_virtual,
            Self::Friend => &mut flags.is_friend,
            Self::Mutable => &mut flags.is_mutable,
            Self::Kernel => &mut flags.is_kernel,
            Self::Device => &mut flags.is_device,
            Self::Host => &mut flags.is_host,
            Self::Shared => &mut flags.is_shared,
            Self::Constant => &mut flags.is_constant,
            Self::Outlined => &mut flags.is_outlined,
        } = true;
    }
}
