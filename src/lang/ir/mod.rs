//! The typed IR that CUDA, HIP and OpenCL kernels share, and its passes.
//!
//! Code is structured statements over a graph of pure scalar values. Every call is inlined, and every variable is an
//! object of bytes that pointers reach by its number and an offset. The [`Builder`] folds, numbers values and forwards
//! stores as code is written, so a pass is mostly a [`Copier`] with a few replacements.

mod builder;
mod cells;
mod code;
mod control;
mod copy;
mod counter;
mod data;
mod fold;
mod index;
mod lockstep;
mod memory;
mod object;
mod position;
mod prune;
mod range;
mod real_rules;
mod resolve;
mod rules;
mod sum;
mod unroll;
mod value;
mod variance;
mod warps;

pub(crate) use builder::Builder;
pub(crate) use code::{Action, Code, Effect, Extent, Label, Site, Statement, Transfer, Values, visit, visit_effects};
pub(crate) use copy::{Copier, Rewrite, rewritten};
pub(crate) use counter::Counter;
pub(crate) use data::{DataField, DataKind, DataType};
pub(crate) use index::{check_ranges, index_memory};
pub(crate) use lockstep::in_lockstep;
pub(crate) use memory::ADDRESS_SHIFT;
pub(crate) use object::{Cell, Object, ObjectId, Origin, Space};
pub(crate) use position::{Placed, Position};
pub(crate) use prune::Slice;
pub(crate) use range::Range;
pub(crate) use resolve::{resolve_pointers, written_objects};
pub(crate) use sum::Sum;
pub(crate) use value::{Bits, Fast, Input, Node, Nodes, Op, Real, Sign, Ty, Uniform, Value};
pub(crate) use variance::{Variance, has_uniform_barriers};
pub(crate) use warps::{WARP, expand_warps};
