//! A C kernel as one kind of launch needs it: specialised, its pointers resolved, scheduled, and ready for WGSL.

mod facts;
mod needs;
mod schedule;
mod shape;

use std::sync::Arc;

pub(crate) use self::facts::{Effort, Fact, Texels};
pub(crate) use self::needs::{Constants, Needs, Supply};
pub(crate) use self::schedule::Dispatch;
pub(crate) use self::shape::Shape;
use super::c::{Function, Kernel, Unit};
use super::ir::{
    Action, Code, ObjectId, Op, Space, Statement, check_ranges, index_memory, resolve_pointers, visit_effects,
};
use super::optimize::Launch;
use crate::Result;
use crate::access::{Hardware, Message};
use crate::error::at_most;

/// The most that a loop may cost once it is unrolled.
const UNROLL_COST: u64 = 1000;
/// In a large launch, whose compile takes less of its time.
const LARGE_UNROLL_COST: u64 = 4000;
/// Of all that a thread indexes at run time.
pub(super) const MOST_PRIVATE_BYTES: u32 = 256 << 10;
/// Drivers and naga recurse once for each level.
const DEEPEST_BRANCH: u64 = 100;

/// The adapter, and the options that change a kernel's code.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub hardware: &'a Hardware,
    pub limits: &'a wgpu::Limits,
    pub loop_limit: u32,
    pub checks_ranges: bool,
}

pub(crate) struct Variant {
    pub name: Arc<str>,
    pub code: Code,
    /// By the kernel's numbers. Those that are not called are `None`.
    pub functions: Vec<Option<Function>>,
    pub messages: Arc<[Message]>,
    pub dispatch: Dispatch,
    pub needs: Needs,
}

impl Variant {
    pub fn new(unit: &Unit, kernel: &Kernel, shape: &Shape, target: Target<'_>) -> Result<Self> {
        let (code, slots) = shape.specialize(kernel);
        let unroll_cost = match shape.effort {
            Effort::None => 0,
            Effort::Plain => UNROLL_COST,
            _ => LARGE_UNROLL_COST,
        };
        let mut code = resolve_pointers(&code).simplified(unroll_cost);
        refuse_unsupported(unit, &code)?;
        let mut messages = kernel.messages.clone();
        if target.checks_ranges {
            code = check_ranges(&code, |object, writes, site| {
                let memory = code.object(object).name.as_deref().unwrap_or(if object == ObjectId::NULL {
                    "null"
                } else {
                    "a temporary"
                });
                messages.push(Message::OutOfRange { memory: memory.into(), writes, place: unit.line_of(site) });
                messages.len() as u32 - 1
            });
        }
        let is_coherent = code.has_effect(|effect| {
            let is_buffer = code.target(effect).is_some_and(|object| code.object(object).is_bound());
            effect.action == Action::Fence
                || is_buffer && effect.action.transfer().is_some_and(|transfer| transfer.is_volatile)
        });
        let (code, dispatch) = schedule::schedule(&code, Launch { shape, slots: &slots, target });
        let code = index_memory(&code, shape.has_short_buffers);
        check_limits(&kernel.name, &code, target)?;
        let needs = Needs::of(&code, &slots, is_coherent, target);
        Ok(Self {
            name: kernel.name.clone(),
            functions: called_functions(kernel, &code),
            code,
            messages: messages.into(),
            dispatch,
            needs,
        })
    }
}

fn refuse_unsupported(unit: &Unit, code: &Code) -> Result<()> {
    let mut refusal = None;
    visit_effects(&code.body, |effect| {
        let Some(object) = code.target(effect) else { return };
        let feature = match (&code.object(object).space, effect.action) {
            (Space::Unknown, _) => {
                "following a pointer or a handle that lies in a buffer: give the kernel a list of them"
            }
            (Space::Constant(_) | Space::Table(_), action) if action.writes_memory() => "writing to constant memory",
            (Space::Bound(..), Action::Store(transfer))
                if transfer.is_pointer && !is_null(code, effect.operands[3]) =>
            {
                "storing a pointer or a handle in device memory"
            }
            _ => return,
        };
        refusal.get_or_insert_with(|| unit.unsupported(effect.site, feature));
    });
    refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
}

fn is_null(code: &Code, high_word: super::ir::Value) -> bool {
    let (op, [pointer, ..]) = code.nodes.parts(high_word);
    op == Op::Constant(0) || op == Op::High && code.nodes.object(code.nodes.parts(pointer).1[0]) == Some(ObjectId::NULL)
}

fn check_limits(name: &str, code: &Code, target: Target<'_>) -> Result<()> {
    let indexed = code.indexed_objects();
    let bytes = |is_counted: fn(&super::ir::Object) -> bool| -> u64 {
        indexed
            .iter()
            .map(|&object| code.object(object))
            .filter(|object| is_counted(object))
            .map(|object| u64::from(object.bytes).next_multiple_of(16))
            .sum()
    };
    let votes = if code.has_effect(|effect| effect.action == Action::Vote) { 16 } else { 0 };
    at_most(
        format_args!("the shared memory in bytes of `{name}`"),
        bytes(|object| object.is_shared()) + votes,
        target.limits.max_compute_workgroup_storage_size,
    )?;
    at_most(
        format_args!("the size in bytes of a thread's local arrays in `{name}`"),
        bytes(|object| object.is_private()),
        MOST_PRIVATE_BYTES,
    )?;
    at_most(format_args!("the depth to which branches and loops nest in `{name}`"), depth(&code.body), DEEPEST_BRANCH)
        .map(drop)
}

fn depth(statements: &[Statement]) -> u64 {
    statements.iter().flat_map(Statement::children).map(|children| 1 + depth(children)).max().unwrap_or(0)
}

fn called_functions(kernel: &Kernel, code: &Code) -> Vec<Option<Function>> {
    let calls = |code: &Code| -> Vec<usize> {
        let used = code.used_values();
        let called = |value| if let Op::Call(index) = code.nodes.op(value) { Some(index.into()) } else { None };
        code.nodes.all().filter(|value| used[value.index()]).filter_map(called).collect()
    };
    let (mut functions, mut pending) = (Vec::from_iter(kernel.functions.iter().map(|_| None)), calls(code));
    while let Some(index) = pending.pop() {
        functions[index].get_or_insert_with(|| {
            let Function { name, token, parameters, code } = &kernel.functions[index];
            let code = index_memory(&resolve_pointers(code).simplified(UNROLL_COST), true);
            pending.extend(calls(&code));
            Function { name: name.clone(), token: *token, parameters: parameters.clone(), code }
        });
    }
    functions
}
