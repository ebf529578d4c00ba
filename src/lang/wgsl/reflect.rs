//! Has naga check a module, with accessors that do nothing, and reads its kernels and parameters from the result.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::valid::{ExpressionError, ModuleInfo, ValidationFlags, Validator};
use naga::{BuiltIn, Handle, Statement, TypeInner};
use rustc_hash::FxHashSet;

use super::calls::BOUNDARY_MODES;
use super::indexes;
use super::module::{Entry, Module, RENAMED, Target, safe_name};
use crate::access::{ProgramBuilder, Variables};
use crate::lang::variant::MOST_PRIVATE_BYTES;
use crate::lang::{Diagnostic, Kind, Text, Use};
use crate::{Format, Scalar};

/// Fills in the module's entries and the sizes of its parameters.
pub(super) fn check(module: &mut Module, target: Target<'_>) -> Result<(), Diagnostic> {
    let mut text = module.render(false, |_| None);
    let mut builder = ProgramBuilder::new(target.hardware, &[]);
    module.write_stubs(&mut builder, |_, _| true);
    let shared = builder.instance(0, 0, "", Variables::default(), None);
    for mode in BOUNDARY_MODES {
        builder.item(&shared, &safe_name(mode));
    }
    builder.stub(&shared, "tf_stop_loop");
    text.push_generated(builder.items());

    let parsed = naga::front::wgsl::parse_str(text.as_str()).map_err(|error| {
        let labels = error.labels().map(|(span, label)| (span, label.to_owned()));
        let diagnostic = diagnostic(&text, error.message(), labels);
        error.notes().fold(diagnostic, |diagnostic, note| diagnostic.with_note(plain(note)))
    })?;
    let info = Validator::new(ValidationFlags::all(), target.capabilities).validate(&parsed).map_err(|error| {
        // The innermost cause and place say the most.
        let cause =
            std::iter::successors(Some(error.as_inner() as &(dyn Error + 'static)), |&error| error.source()).last();
        let innermost = error.spans().last().map(|(span, _)| (*span, String::new()));
        diagnostic(&text, &cause.map(|cause| describe(cause, &parsed)).unwrap_or_default(), innermost)
    })?;

    module.has_unchecked_indexes = !indexes::are_in_range(&parsed, &info);

    if let Some((span, bytes)) = private_sizes(&parsed, &info).find(|&(_, bytes)| bytes > MOST_PRIVATE_BYTES) {
        let message =
            format!("this takes {bytes} bytes of an invocation's own memory, but the limit is {MOST_PRIVATE_BYTES}");
        return Err(diagnostic(&text, &message, [(span, String::new())]));
    }

    let global_of = |name: &str| {
        let name = safe_name(name);
        parsed.global_variables.iter().find(|(_, global)| global.name.as_ref() == Some(&name))
    };
    for parameter in &mut module.parameters {
        if let Some((_, global)) = global_of(&parameter.name) {
            let inner = &parsed.types[global.ty].inner;
            let bytes = inner.size(parsed.to_ctx());
            parameter.kind = match parameter.kind {
                Kind::Storage { writable, .. } => Kind::Storage { writable, bytes },
                Kind::Uniform { .. } => value_format(inner).map_or(Kind::Uniform { bytes }, Kind::Value),
                handle => handle,
            };
        }
    }

    for (index, entry) in parsed.entry_points.iter().enumerate() {
        let refuse = |message| {
            let at = text.as_str().find(&format!("fn {}", entry.name)).unwrap_or_default();
            Err(text.error(at..at + 2, message))
        };
        if entry.stage != naga::ShaderStage::Compute {
            return refuse("only `@compute` functions are kernels");
        }
        let (info, called) = (info.get_entry_point(index), reached_from(&parsed, &entry.function));
        let mut uses = module.uses.clone();
        for usage in &mut uses {
            let reached =
                usage.accessors.iter().copied().filter(|&accessor| called.contains(usage.function(accessor).as_str()));
            usage.accessors = reached.collect();
        }
        uses.retain(|usage| !usage.accessors.is_empty());
        for (at, parameter) in module.parameters.iter().enumerate() {
            let is_variable = parameter.kind.handle().is_none() && parameter.kind != Kind::Sampler;
            if is_variable && global_of(&parameter.name).is_some_and(|(handle, _)| !info[handle].is_empty()) {
                uses.push(Use::new(module.uses.len() + at, &module.parameters, at, None, None));
            }
        }
        let workgroup_bytes = parsed
            .global_variables
            .iter()
            .filter(|(handle, global)| global.space == naga::AddressSpace::WorkGroup && !info[*handle].is_empty())
            .map(|(_, global)| parsed.types[global.ty].inner.size(parsed.to_ctx()).next_multiple_of(16))
            .fold(0, u32::saturating_add);

        let mut builtins = Vec::new();
        let arguments = entry.function.arguments.iter().map(|argument| {
            builtin_value(&parsed, argument.ty, argument.binding.as_ref(), entry.workgroup_size, &mut builtins)
        });
        let Some(arguments) = arguments.collect::<Option<Vec<_>>>() else {
            return refuse("a kernel's parameters must be compute built-ins");
        };
        module.entries.push(Entry {
            name: entry.name.trim_start_matches(RENAMED).into(),
            workgroup_size: entry.workgroup_size,
            workgroup_bytes,
            uses,
            call: format!("{}({});", entry.name, arguments.join(", ")),
            builtins,
        });
    }
    Ok(())
}

/// The place and the size of each variable and value that an invocation holds itself.
fn private_sizes<'a>(module: &'a naga::Module, info: &'a ModuleInfo) -> impl Iterator<Item = (naga::Span, u32)> {
    let size = |inner: &TypeInner| inner.size(module.to_ctx());
    let entries = module.entry_points.iter().enumerate().map(|(at, entry)| (&entry.function, info.get_entry_point(at)));
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle])).chain(entries);
    let in_functions = functions.flat_map(move |(naga::Function { local_variables, expressions, .. }, info)| {
        let locals = local_variables
            .iter()
            .map(move |(at, local)| (local_variables.get_span(at), size(&module.types[local.ty].inner)));
        locals.chain(
            expressions
                .iter()
                .map(move |(at, _)| (expressions.get_span(at), size(info[at].ty.inner_with(&module.types)))),
        )
    });
    let globals = module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::Private);
    globals
        .map(move |(at, global)| (module.global_variables.get_span(at), size(&module.types[global.ty].inner)))
        .chain(in_functions)
}

/// naga's validator speaks of its own expression numbers and type structures.
fn describe(cause: &(dyn Error + 'static), module: &naga::Module) -> String {
    if let Some(ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. }) = cause.downcast_ref() {
        let [left, right] = [lhs_type, rhs_type]
            .map(|inner| module.to_ctx().type_resolution_to_string(&TypeResolution::Value(inner.clone())));
        return format!("`{left}` and `{right}` are no operands for {op:?}: WGSL converts nothing by itself");
    }
    let is_number = |word: &&str| word.starts_with('[') && word.trim_matches(['[', ']']).parse::<u32>().is_ok();
    cause.to_string().split(' ').filter(|word| !is_number(word)).collect::<Vec<_>>().join(" ")
}

fn plain(message: &str) -> String {
    message.replace(RENAMED, "")
}

fn diagnostic(text: &Text, message: &str, labels: impl IntoIterator<Item = (naga::Span, String)>) -> Diagnostic {
    let labels = labels.into_iter().filter_map(|(span, label)| Some((span.to_range()?, plain(&label))));
    text.error_with_labels(plain(message), labels)
}

fn value_format(inner: &TypeInner) -> Option<Format> {
    let (scalar, channels) = match *inner {
        TypeInner::Scalar(scalar) => (scalar, 1),
        TypeInner::Vector { size, scalar } => (scalar, size as u32),
        _ => return None,
    };
    let known = [(naga::Scalar::F32, Scalar::F32), (naga::Scalar::I32, Scalar::I32), (naga::Scalar::U32, Scalar::U32)];
    known.into_iter().find(|pair| pair.0 == scalar).map(|(_, scalar)| Format { scalar, channels })
}

/// The names of the functions that `entry` reaches.
fn reached_from<'a>(module: &'a naga::Module, entry: &'a naga::Function) -> FxHashSet<&'a str> {
    let (mut names, mut functions) = (FxHashSet::default(), vec![entry]);
    while let Some(function) = functions.pop() {
        let callees = calls(function).into_iter().map(|(callee, _)| &module.functions[callee]);
        functions.extend(callees.filter(|callee| names.insert(callee.name.as_deref().unwrap_or_default())));
    }
    names
}

/// Each call in a function, with its arguments.
pub(super) fn calls(function: &naga::Function) -> Vec<(Handle<naga::Function>, &[Handle<naga::Expression>])> {
    let (mut calls, mut blocks) = (Vec::new(), vec![&function.body]);
    while let Some(block) = blocks.pop() {
        for statement in block {
            match statement {
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => blocks.extend(cases.iter().map(|case| &case.body)),
                Statement::Call { function, arguments, .. } => calls.push((*function, &arguments[..])),
                _ => {}
            }
        }
    }
    calls
}

/// What the generated entry point passes for one parameter of a kernel. `builtins` gathers what it needs for that.
fn builtin_value(
    module: &naga::Module,
    ty: Handle<naga::Type>,
    binding: Option<&naga::Binding>,
    [x, y, z]: [u32; 3],
    builtins: &mut Vec<&'static str>,
) -> Option<String> {
    if let TypeInner::Struct { members, .. } = &module.types[ty].inner {
        let values =
            members.iter().map(|member| builtin_value(module, member.ty, member.binding.as_ref(), [x, y, z], builtins));
        let values = values.collect::<Option<Vec<_>>>()?;
        return Some(format!("{}({})", module.types[ty].name.as_ref()?, values.join(", ")));
    }
    let naga::Binding::BuiltIn(builtin) = binding? else { return None };
    let passed_on = match builtin {
        BuiltIn::GlobalInvocationId => return Some(format!("tf_group * vec3u({x}, {y}, {z}) + tf_local")),
        BuiltIn::WorkGroupId => return Some("tf_group".into()),
        BuiltIn::LocalInvocationId => return Some("tf_local".into()),
        BuiltIn::NumWorkGroups => return Some("$extent()".into()),
        BuiltIn::LocalInvocationIndex => "local_invocation_index",
        BuiltIn::NumSubgroups => "num_subgroups",
        BuiltIn::SubgroupId => "subgroup_id",
        BuiltIn::SubgroupSize => "subgroup_size",
        BuiltIn::SubgroupInvocationId => "subgroup_invocation_id",
        _ => return None,
    };
    builtins.push(passed_on);
    Some(format!("tf_{passed_on}"))
}
