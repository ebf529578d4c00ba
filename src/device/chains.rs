//! Keeps long chains of operators within what Metal's compiler and DXC can read.

use naga::{Expression, Module};

/// naga puts each operator of a chain in brackets, and those compilers nest them at most 256 deep.
const LONGEST_UNNAMED: usize = 64;

/// naga writes a named expression into a variable of its own, which ends the nesting there.
pub(super) fn name_parts_of_long_chains(module: &mut Module) {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in module.functions.iter_mut().map(|(_, function)| function).chain(entries) {
        let mut lengths: Vec<usize> = Vec::with_capacity(function.expressions.len());
        for (handle, expression) in function.expressions.iter() {
            let length = match *expression {
                Expression::Binary { left, right, .. } => 1 + lengths[left.index()].max(lengths[right.index()]),
                Expression::Unary { expr, .. } => 1 + lengths[expr.index()],
                _ => 0,
            };
            if length == LONGEST_UNNAMED {
                function.named_expressions.entry(handle).or_insert_with(|| "tf_part".into());
            }
            lengths.push(length % LONGEST_UNNAMED);
        }
    }
}
