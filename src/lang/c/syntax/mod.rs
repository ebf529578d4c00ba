//! Tokens to syntax: the outline of a file or a class, and a parser for the pieces that a kernel reaches.

mod ast;
mod attributes;
mod keywords;
mod operators;
mod outline;
mod outliner;
mod parser;
mod scanner;
mod statement;
#[cfg(test)]
mod tests;

pub(crate) use ast::Basic;
pub(super) use ast::{
    BinaryOperator, CONVERSION, Capture, CaptureMode, CastKind, DESTRUCTOR, Declarator, Designator, Expr, ExprKind,
    Flags, FunctionType, Initializer, Lambda, Measure, Name, Parameter, Qualifiers, Segment, Specifiers, Statement,
    TemplateArgument, TemplateParameter, TemplateParameterKind, TypeExpr, UnaryOperator,
};
pub(super) use attributes::required_group_size;
pub(super) use outline::{Entry, EntryKind, Enum, FunctionDefinition, Outline, Record};
pub(super) use outliner::member_templates;
pub(super) use parser::Parser;
pub(super) use statement::{labels, statement};

/// How deep statements, expressions, types and namespaces may nest.
pub(super) const MAX_NESTING: u32 = 256;

/// What a name stands for, as far as the grammar depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameKind {
    Type,
    /// A class or alias template without arguments. With them it is a `Type`.
    TypeTemplate,
    /// A variable template, or functions of which one is a template.
    ValueTemplate,
    Value,
    Namespace,
    /// Not declared, or a member of something that depends on a template parameter with no argument yet.
    Unknown,
}

/// What the parser asks of the scope that it parses in.
pub(super) trait Names<'u> {
    /// Of a name whose last segment has no arguments.
    fn kind(&mut self, name: &Name<'u>) -> NameKind;
    /// Whether any class has a member template of this name, so that `a.name<` may start its arguments.
    fn is_member_template(&mut self, name: &str) -> bool;
    fn is_vector(&mut self, ty: &TypeExpr<'u>) -> bool;
}
