//! The syntax of expressions, types and declarations.
//!
//! C++ cannot be parsed without knowing what its names stand for. So a piece of code is parsed only when it is reached,
//! template arguments known, and bodies stay tokens until then.

use std::rc::Rc;

use crate::lang::c::tokens::{At, Cursor};

/// `a`, `::a::b<int>::c`, `operator+`.
#[derive(Clone)]
pub struct Name<'u> {
    pub is_global: bool,
    /// Never empty.
    pub segments: Vec<Segment<'u>>,
}

impl<'u> Name<'u> {
    pub fn last(&self) -> &Segment<'u> {
        self.segments.last().expect("a name has a segment")
    }
}

#[derive(Clone)]
pub struct Segment<'u> {
    pub at: At<'u>,
    /// An identifier; `operator+`, `operator()` and so on, without spaces; [`CONVERSION`] or [`DESTRUCTOR`].
    pub text: &'u str,
    pub arguments: Option<Vec<TemplateArgument<'u>>>,
}

/// The name of every conversion function. Its type's result is the type converted to.
pub const CONVERSION: &str = "operator";
pub const DESTRUCTOR: &str = "~";

#[derive(Clone)]
pub enum TemplateArgument<'u> {
    Type(TypeExpr<'u>),
    /// The bare name of a template is an [`ExprKind::Name`].
    Value(Expr<'u>),
    /// `pattern...`
    Expansion(Box<TemplateArgument<'u>>),
}

#[derive(Clone)]
pub struct TemplateParameter<'u> {
    pub at: At<'u>,
    pub name: Option<&'u str>,
    pub kind: TemplateParameterKind<'u>,
    pub is_pack: bool,
    pub default: Option<TemplateArgument<'u>>,
}

#[derive(Clone)]
pub enum TemplateParameterKind<'u> {
    Type,
    Value(TypeExpr<'u>),
    Template,
}

/// The types that keywords spell. `long double` is `Double`. OpenCL has no `SChar` and no `LongLong`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basic {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Float,
    Double,
}

#[derive(Clone)]
pub enum TypeExpr<'u> {
    /// Also the result of a constructor or destructor.
    Void,
    Basic(Basic),
    /// With `typename`, `struct`, `class`, `union` or `enum` before it, or without.
    Named(Name<'u>),
    Auto,
    Decltype(Rc<Expr<'u>>),
    /// A class, union or enum defined in place: its tokens from the keyword to the closing brace and the attributes
    /// that follow that.
    Definition(Cursor<'u>),
    /// On an array, qualifiers belong to the element.
    Qualified(Qualifiers, Rc<TypeExpr<'u>>),
    Pointer(Rc<TypeExpr<'u>>),
    Reference {
        is_rvalue: bool,
        to: Rc<TypeExpr<'u>>,
    },
    Array(Rc<TypeExpr<'u>>, Option<Rc<Expr<'u>>>),
    Function(Rc<FunctionType<'u>>),
}

/// `restrict`, access qualifiers, and the address spaces `global` and `private` are read and dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    /// OpenCL's address spaces.
    pub is_local: bool,
    pub is_constant: bool,
}

#[derive(Clone)]
pub struct FunctionType<'u> {
    /// The trailing return type, if there is one.
    pub result: TypeExpr<'u>,
    /// Empty for `(void)`.
    pub parameters: Vec<Parameter<'u>>,
    /// It ends in C's `...`.
    pub is_variadic: bool,
    pub is_const: bool,
    /// For a method that ends in `&` or `&&`.
    pub takes_rvalue: Option<bool>,
    pub is_volatile: bool,
}

impl FunctionType<'_> {
    /// What a method asks of its object.
    pub fn object(&self) -> (bool, bool, Option<bool>) {
        (self.is_const, self.is_volatile, self.takes_rvalue)
    }
}

#[derive(Clone)]
pub struct Parameter<'u> {
    pub at: At<'u>,
    pub name: Option<&'u str>,
    /// As written: an array has not yet become a pointer.
    pub ty: TypeExpr<'u>,
    pub is_pack: bool,
    pub default: Option<Expr<'u>>,
}

/// What a declaration's declarators share. Keywords and attributes that change nothing here are read and dropped.
#[derive(Clone)]
pub struct Specifiers<'u> {
    pub ty: TypeExpr<'u>,
    pub flags: Flags,
    /// From `alignas`, `__align__` or `__attribute__((aligned))`: the tokens of an expression or of a type.
    pub alignment: Option<Cursor<'u>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_constexpr: bool,
    pub is_explicit: bool,
    pub is_virtual: bool,
    pub is_friend: bool,
    pub is_mutable: bool,
    /// `__global__`, or OpenCL's `kernel`.
    pub is_kernel: bool,
    /// `__device__` or `__managed__`.
    pub is_device: bool,
    pub is_host: bool,
    pub is_shared: bool,
    /// `__constant__`.
    pub is_constant: bool,
    /// `__tf_outlined`: a pure function of scalars in a built-in header, which is called and not inlined.
    pub is_outlined: bool,
}

#[derive(Clone)]
pub struct Declarator<'u> {
    pub at: At<'u>,
    /// `None` if it is abstract, or an unnamed bit-field.
    pub name: Option<Name<'u>>,
    /// The whole type, the specifiers' included.
    pub ty: TypeExpr<'u>,
    /// From an attribute after the name.
    pub alignment: Option<Cursor<'u>>,
    pub bit_width: Option<Expr<'u>>,
    /// The names of a structured binding, `auto [a, b]`.
    pub bindings: Vec<&'u str>,
}

#[derive(Clone)]
pub enum Initializer<'u> {
    /// `= value` or `= {…}`
    Copy(Expr<'u>),
    /// `(a, b)`
    Parentheses(Vec<Expr<'u>>),
    /// `{a, b}`, as an [`ExprKind::List`].
    Braces(Expr<'u>),
}

#[derive(Clone)]
pub struct Expr<'u> {
    /// The operator; for a call, the callee's last name; otherwise the first token.
    pub at: At<'u>,
    pub kind: ExprKind<'u>,
}

/// Parentheses around an expression leave no trace.
#[derive(Clone)]
pub enum ExprKind<'u> {
    /// Integers, characters, `true` and `false`, with the type that the dialect gives them, sign-extended.
    Integer(u64, Basic),
    /// A `Float` has been rounded once, from its digits.
    Real(f64, Basic),
    /// Adjacent literals joined and escapes resolved, without the final zero.
    String(Rc<[u8]>),
    /// `nullptr` or `__null`.
    Null,
    This,
    Name(Name<'u>),
    Unary(UnaryOperator, Box<Expr<'u>>),
    Binary(BinaryOperator, Box<Expr<'u>>, Box<Expr<'u>>),
    /// With the operator of a compound assignment.
    Assign(Option<BinaryOperator>, Box<Expr<'u>>, Box<Expr<'u>>),
    Conditional(Box<Expr<'u>>, Box<Expr<'u>>, Box<Expr<'u>>),
    Call(Box<Expr<'u>>, Vec<Expr<'u>>),
    Index(Box<Expr<'u>>, Box<Expr<'u>>),
    /// `a.b`. `a->b` is that of an [`UnaryOperator::Arrow`].
    Member(Box<Expr<'u>>, Name<'u>),
    /// `(T)a` and the named casts. A compound literal `(T){…}` is the cast of a list.
    Cast(CastKind, TypeExpr<'u>, Box<Expr<'u>>),
    /// `T(a, b)` and `T{a, b}`. In OpenCL also `(T)(a, b)`, if [`Names::is_vector`](super::Names::is_vector).
    Construct(TypeExpr<'u>, Box<Initializer<'u>>),
    /// `{a, .b = c, [2] = d}`
    List(Vec<(Vec<Designator<'u>>, Expr<'u>)>),
    /// Of a type or an expression, which is then a [`TypeExpr::Decltype`].
    Measure(Measure, TypeExpr<'u>),
    /// `sizeof...(pack)`
    PackLength(&'u str),
    /// `pattern...` in a list of arguments or initializers.
    Expansion(Box<Expr<'u>>),
    /// `(pack op ... op initial)`, or from the left `(initial op ... op pack)`. Which operand has the pack is not known
    /// here: they are given in their order.
    Fold(BinaryOperator, Option<Box<Expr<'u>>>, Option<Box<Expr<'u>>>),
    Lambda(Rc<Lambda<'u>>),
    /// GNU's `({ … })`: what the braces hold.
    Statements(Cursor<'u>),
}

#[derive(Clone)]
pub enum Designator<'u> {
    Field(&'u str),
    Index(Expr<'u>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Size,
    Alignment,
    /// OpenCL's `vec_step`.
    Lanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastKind {
    /// C's, `static_cast` and `const_cast`.
    Plain,
    Reinterpret,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    /// The `->` of a member access, which dereferences.
    Arrow,
    Address,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Comma,
}

pub struct Lambda<'u> {
    pub default_capture: Option<CaptureMode>,
    /// `this` and `*this` are captures named `this`.
    pub captures: Vec<Capture<'u>>,
    /// The result is `Auto` unless it is written. `is_const` unless it is `mutable`.
    pub ty: Rc<FunctionType<'u>>,
    /// What the braces hold.
    pub body: Cursor<'u>,
}

pub struct Capture<'u> {
    pub at: At<'u>,
    pub name: &'u str,
    pub mode: CaptureMode,
    pub initializer: Option<Expr<'u>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureMode {
    Copy,
    Reference,
}

/// One statement, cut into its parts by brackets and keywords alone.
#[derive(Clone, Copy)]
pub enum Statement<'u> {
    /// What the braces hold.
    Compound(Cursor<'u>),
    /// `initial` is empty unless there is a `;` in the parentheses. A branch is the tokens of one statement.
    If {
        is_constexpr: bool,
        initial: Cursor<'u>,
        condition: Cursor<'u>,
        then: Cursor<'u>,
        otherwise: Option<Cursor<'u>>,
    },
    /// `while` too. Any of the first three may be empty, and they are without their `;`.
    For {
        initial: Cursor<'u>,
        condition: Cursor<'u>,
        step: Cursor<'u>,
        body: Cursor<'u>,
    },
    RangeFor {
        declaration: Cursor<'u>,
        range: Cursor<'u>,
        body: Cursor<'u>,
    },
    Do {
        body: Cursor<'u>,
        condition: Cursor<'u>,
    },
    /// `body` is without its braces.
    Switch {
        initial: Cursor<'u>,
        value: Cursor<'u>,
        body: Cursor<'u>,
    },
    /// The label alone: what follows it is the next statement. `None` is `default`.
    Case(Option<Cursor<'u>>),
    Break,
    Continue,
    /// Empty in `return;`.
    Return(Cursor<'u>),
    /// A declaration, an expression or nothing, without its `;`. A named label is nothing.
    Simple(Cursor<'u>),
    /// What follows `goto`, without the `;`.
    Goto(Cursor<'u>),
    /// What follows `asm`, without the `;`.
    Assembly(Cursor<'u>),
    /// `try`: the name of the feature.
    Unsupported(&'static str),
}
