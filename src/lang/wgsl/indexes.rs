//! Proves that every index in a module is in range, so that naga's own checks can be dropped.
//!
//! Only what is plain is followed: constants; `min`, `&`, sums and products of unsigned numbers; and arguments that
//! every call bounds.

use naga::proc::IndexableLength;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{BinaryOperator, Expression, Function, Handle, Literal, MathFunction, Module, TypeInner};
use rustc_hash::FxHashMap;

use super::reflect::calls;

/// The largest value of a scalar, with its bits read as unsigned. Of anything else, nothing is known.
type Bound = u32;
const UNKNOWN: Bound = u32::MAX;

pub(super) fn are_in_range(module: &Module, info: &ModuleInfo) -> bool {
    let mut arguments = FxHashMap::<Handle<Function>, Vec<Bound>>::default();
    let entries =
        module.entry_points.iter().enumerate().map(|(at, entry)| (None, &entry.function, info.get_entry_point(at)));
    // A function comes after those that it calls.
    let functions = module.functions.iter().rev().map(|(handle, function)| (Some(handle), function, &info[handle]));
    entries.chain(functions).all(|(handle, function, info)| {
        // One that nothing calls never runs.
        let Some(given) = handle.map_or(Some(Vec::new()), |handle| arguments.remove(&handle)) else { return true };
        let bounds = bounds(module, function, info, &given);
        for (callee, passed) in calls(function) {
            let known = arguments.entry(callee).or_insert_with(|| vec![0; passed.len()]);
            known.iter_mut().zip(passed).for_each(|(known, value)| *known = bounds[value.index()].max(*known));
        }
        function.expressions.iter().all(|(_, expression)| {
            let length =
                |base: Handle<Expression>| info[base].ty.inner_with(&module.types).indexable_length_pending(module);
            match *expression {
                Expression::Access { base, index } => {
                    matches!(length(base), Ok(IndexableLength::Known(length)) if bounds[index.index()] < length)
                }
                // naga has checked a constant against any length that it knows. A struct has none.
                Expression::AccessIndex { base, .. } => !matches!(length(base), Ok(IndexableLength::Dynamic)),
                _ => true,
            }
        })
    })
}

/// For each expression. Its operands come before it.
fn bounds(module: &Module, function: &Function, info: &FunctionInfo, arguments: &[Bound]) -> Vec<Bound> {
    let constant = |expression: &Expression| match *expression {
        Expression::Literal(Literal::U32(value)) => value,
        Expression::Literal(Literal::I32(value)) => value as u32,
        _ => UNKNOWN,
    };
    let mut bounds = Vec::with_capacity(function.expressions.len());
    for (handle, expression) in function.expressions.iter() {
        let of = |operand: Handle<Expression>| -> Bound { bounds[operand.index()] };
        let is_unsigned = *info[handle].ty.inner_with(&module.types) == TypeInner::Scalar(naga::Scalar::U32);
        bounds.push(match *expression {
            Expression::Literal(_) => constant(expression),
            Expression::Constant(name) => constant(&module.global_expressions[module.constants[name].init]),
            Expression::FunctionArgument(index) => arguments.get(index as usize).copied().unwrap_or(UNKNOWN),
            Expression::Math { fun: MathFunction::Min, arg, arg1: Some(other), .. } if is_unsigned => {
                of(arg).min(of(other))
            }
            Expression::Binary { op, left, right } if is_unsigned => match op {
                BinaryOperator::Add => of(left).saturating_add(of(right)),
                BinaryOperator::Multiply => of(left).saturating_mul(of(right)),
                BinaryOperator::And => of(left).min(of(right)),
                _ => UNKNOWN,
            },
            _ => UNKNOWN,
        });
    }
    bounds
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn only_plain_bounds_are_proof() {
        let cases = [
            ("_ = table[7] + vec2(1.0, 2.0)[1];", true),
            ("_ = table[min(n, 3u) * 2u + 1u] + table[n & 7u];", true),
            ("_ = at(7u) + at(n & 3u);", true),
            ("_ = at(7u) + at(8u);", false),
            ("_ = at(n);", false),
            ("_ = table[min(n, 4u) * 2u];", false),
            ("_ = table[min(n, 7u) - 1u];", false),
            ("_ = table[min(i32(n), 7)];", false),
            ("_ = table[min(n, 0xfffffffeu) + 3u];", false),
            ("var i = 0u; _ = table[i];", false),
            ("_ = open[0];", false),
            ("if n > 0u { loop { _ = at(n); break; } }", false),
        ];
        for (body, expected) in cases {
            let source = format!(
                "var<workgroup> table: array<f32, 8>;
                @group(0) @binding(0) var<storage> open: array<f32>;
                fn at(index: u32) -> f32 {{ return table[index]; }}
                @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) n: u32) {{ {body} }}"
            );
            let module = naga::front::wgsl::parse_str(&source).unwrap();
            let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
            assert_eq!(super::are_in_range(&module, &info), expected, "{body}");
        }
    }
}
