//! Prints syntax in a form that shows its structure.

use super::spelled;
use crate::lang::c::syntax::{
    CastKind, Declarator, Designator, Expr, ExprKind, FunctionType, Initializer, Lambda, Name, TemplateArgument,
    TemplateParameter, TemplateParameterKind, TypeExpr,
};

pub fn list<T>(items: &[T], print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(", ")
}

fn optional<T>(before: &str, item: Option<T>, print: impl Fn(T) -> String) -> String {
    item.map(|item| format!("{before}{}", print(item))).unwrap_or_default()
}

pub fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

pub fn name(name: &Name<'_>) -> String {
    let segments = name.segments.iter().map(|segment| match &segment.arguments {
        Some(arguments) => format!("{}<{}>", segment.text, list(arguments, argument)),
        None => segment.text.to_owned(),
    });
    format!("{}{}", when(name.is_global, "::"), segments.collect::<Vec<_>>().join("::"))
}

/// A value is marked with `#`.
pub fn argument(given: &TemplateArgument<'_>) -> String {
    match given {
        TemplateArgument::Type(given) => ty(given),
        TemplateArgument::Value(value) => format!("#{}", expr(value)),
        TemplateArgument::Expansion(pattern) => format!("{}...", argument(pattern)),
    }
}

pub fn template_parameter(parameter: &TemplateParameter<'_>) -> String {
    let kind = match &parameter.kind {
        TemplateParameterKind::Type => "class".to_owned(),
        TemplateParameterKind::Template => "template".to_owned(),
        TemplateParameterKind::Value(value) => ty(value),
    };
    let (name, default) = (optional(" ", parameter.name, str::to_owned), parameter.default.as_ref());
    format!("{kind}{}{name}{}", when(parameter.is_pack, "..."), optional(" = ", default, argument))
}

/// Reads from left to right: `*[3]Int` is a pointer to an array.
pub fn ty(given: &TypeExpr<'_>) -> String {
    match given {
        TypeExpr::Void => "void".to_owned(),
        TypeExpr::Auto => "auto".to_owned(),
        TypeExpr::Basic(basic) => format!("{basic:?}"),
        TypeExpr::Named(given) => name(given),
        TypeExpr::Decltype(value) => format!("of({})", expr(value)),
        TypeExpr::Definition(tokens) => format!("`{}`", spelled(*tokens)),
        TypeExpr::Qualified(is, inner) => {
            let spaces = [when(is.is_local, "local "), when(is.is_constant, "constant ")].concat();
            format!("{}{}{spaces}{}", when(is.is_const, "const "), when(is.is_volatile, "volatile "), ty(inner))
        }
        TypeExpr::Pointer(to) => format!("*{}", ty(to)),
        TypeExpr::Reference { is_rvalue, to } => format!("&{}{}", when(*is_rvalue, "&"), ty(to)),
        TypeExpr::Array(element, length) => format!("[{}]{}", optional("", length.as_deref(), expr), ty(element)),
        TypeExpr::Function(given) => function(given),
    }
}

fn function(function: &FunctionType<'_>) -> String {
    let parameters = list(&function.parameters, |parameter| {
        let name = optional(" ", parameter.name, str::to_owned);
        let default = optional(" = ", parameter.default.as_ref(), expr);
        format!("{}{}{name}{default}", ty(&parameter.ty), when(parameter.is_pack, "..."))
    });
    let (variadic, constant) = (when(function.is_variadic, " etc"), when(function.is_const, " const"));
    format!("fn({parameters}{variadic}){constant} -> {}", ty(&function.result))
}

pub fn declarator(declarator: &Declarator<'_>) -> String {
    let declared = declarator.name.as_ref().map_or_else(|| declarator.bindings.join("+"), name);
    let width = optional(" : ", declarator.bit_width.as_ref(), expr);
    format!("{declared}: {}{width}{}", ty(&declarator.ty), optional(" align ", declarator.alignment, spelled))
}

pub fn initializer(initializer: &Initializer<'_>) -> String {
    match initializer {
        Initializer::Copy(value) => format!("= {}", expr(value)),
        Initializer::Parentheses(values) => format!("({})", list(values, expr)),
        Initializer::Braces(values) => expr(values),
    }
}

pub fn expr(value: &Expr<'_>) -> String {
    match &value.kind {
        ExprKind::Integer(value, basic) => format!("{}{basic:?}", *value as i64).replace("Int", ""),
        ExprKind::Real(value, basic) => format!("{value}{basic:?}"),
        ExprKind::String(bytes) => format!("{:?}", String::from_utf8_lossy(bytes)),
        ExprKind::Null => "null".to_owned(),
        ExprKind::This => "This".to_owned(),
        ExprKind::Name(given) => name(given),
        ExprKind::Unary(operator, operand) => format!("{operator:?}({})", expr(operand)),
        ExprKind::Binary(operator, left, right) => format!("({} {} {})", expr(left), operator.spelling(), expr(right)),
        ExprKind::Assign(operator, left, right) => {
            format!("({} {}= {})", expr(left), operator.map_or("", |operator| operator.spelling()), expr(right))
        }
        ExprKind::Conditional(test, then, other) => format!("({} ? {} : {})", expr(test), expr(then), expr(other)),
        ExprKind::Call(callee, arguments) => format!("{}({})", expr(callee), list(arguments, expr)),
        ExprKind::Index(array, index) => format!("{}[{}]", expr(array), expr(index)),
        ExprKind::Member(object, member) => format!("{}.{}", expr(object), name(member)),
        ExprKind::Cast(kind, to, operand) => {
            format!("({} as {}{})", expr(operand), when(*kind == CastKind::Reinterpret, "bits "), ty(to))
        }
        ExprKind::Construct(made, values) => format!("make {}{}", ty(made), initializer(values)),
        ExprKind::List(items) => format!("{{{}}}", list(items, item)),
        ExprKind::Measure(measure, of) => format!("{measure:?}({})", ty(of)),
        ExprKind::PackLength(pack) => format!("Length({pack})"),
        ExprKind::Expansion(pattern) => format!("{}...", expr(pattern)),
        ExprKind::Fold(operator, left, right) => {
            let [left, right] = [left, right].map(|operand| optional("", operand.as_deref(), expr));
            format!("fold({left};{};{right})", operator.spelling())
        }
        ExprKind::Lambda(given) => lambda(given),
        ExprKind::Statements(block) => format!("`{}`", spelled(*block)),
    }
}

fn item((designators, value): &(Vec<Designator<'_>>, Expr<'_>)) -> String {
    let path = designators.iter().map(|designator| match designator {
        Designator::Field(field) => format!(".{field} "),
        Designator::Index(index) => format!("[{}] ", expr(index)),
    });
    path.chain([expr(value)]).collect()
}

fn lambda(lambda: &Lambda<'_>) -> String {
    let captures = list(&lambda.captures, |capture| {
        format!("{:?} {}{}", capture.mode, capture.name, optional(" = ", capture.initializer.as_ref(), expr))
    });
    let default = optional("", lambda.default_capture, |mode| format!("{mode:?};"));
    format!("[{default}{captures}] {} `{}`", function(&lambda.ty), spelled(lambda.body))
}
