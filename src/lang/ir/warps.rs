//! Gives a kernel its warps of 32 threads, whatever the adapter's subgroups: through shared memory and barriers.
//!
//! Shuffles and votes become exchanges. Code that relies on a warp running in step gets a barrier wherever one thread
//! could otherwise overtake another between a store and a load.

use super::{
    Action, Builder, Code, Effect, Extent, ObjectId, Op, Rewrite, Sign, Space, Transfer, Value, Values, rewritten,
};
use crate::access::Atomic;

pub(crate) const WARP: u32 = 32;

/// With `has_subgroups`, a subgroup is a warp, and does the shuffles and votes itself.
pub(crate) fn expand_warps(code: &Code, block: [u32; 3], has_subgroups: bool) -> Code {
    let (mut builder, threads) = (code.builder(), block.iter().product::<u32>());
    let has_barriers = code.has_effect(|effect| matches!(effect.action, Action::Barrier(_)));
    let rank = builder.thread_rank(block);
    let exchange = builder.add_object(Some("exchange".into()), Space::Shared, 4 * threads.next_multiple_of(WARP));
    let votes = builder.add_object(Some("votes".into()), Space::Shared, 4 * threads.div_ceil(WARP));
    // Without any barrier, shared memory makes sense only among the threads of a warp.
    let is_all_in_step = threads <= WARP || !has_barriers;
    rewritten(code, builder, Warps { code, rank, exchange, votes, is_all_in_step, has_subgroups })
}

struct Warps<'a> {
    code: &'a Code,
    rank: Value,
    exchange: ObjectId,
    votes: ObjectId,
    is_all_in_step: bool,
    has_subgroups: bool,
}

impl Warps<'_> {
    fn word_of(builder: &mut Builder, object: ObjectId, index: Value) -> (Value, Value) {
        let index = builder.extend(index, Sign::Signed);
        (builder.object(object), builder.with_constant(Op::Multiply, index, 4))
    }

    fn shuffle(&self, builder: &mut Builder, value: Value, lane: Value) -> Values {
        let (object, own) = Self::word_of(builder, self.exchange, self.rank);
        builder.store(object, own, Transfer::WORD, &[value]);
        let warp = builder.with_constant(Op::Divide(Sign::Unsigned), self.rank, WARP.into());
        let (first, lane) =
            (builder.with_constant(Op::Multiply, warp, WARP.into()), builder.with_constant(Op::And, lane, 31));
        let source = builder.binary(Op::Add, first, lane);
        let (_, theirs) = Self::word_of(builder, self.exchange, source);
        between_barriers(builder, |builder| builder.load(object, theirs, Transfer::WORD))
    }

    fn ballot(&self, builder: &mut Builder, holds: Value) -> Values {
        let warp = builder.with_constant(Op::Divide(Sign::Unsigned), self.rank, WARP.into());
        let ((object, word), bit, zero) =
            (Self::word_of(builder, self.votes, warp), builder.one_if(holds), builder.int(0));
        // A shift's count is masked, which leaves the lane.
        let bit = builder.binary(Op::ShiftLeft, bit, self.rank);
        between_barriers(builder, |builder| builder.atomic(Atomic::And, object, word, &[zero]));
        builder.atomic(Atomic::Or, object, word, &[bit]);
        wait(builder);
        builder.load(object, word, Transfer::WORD)
    }
}

fn wait(builder: &mut Builder) {
    builder.effect(Action::Barrier(Extent::Warp), &[], &[]);
}

fn between_barriers<T>(builder: &mut Builder, build: impl FnOnce(&mut Builder) -> T) -> T {
    wait(builder);
    let result = build(builder);
    wait(builder);
    result
}

impl Rewrite for Warps<'_> {
    fn effect(&mut self, builder: &mut Builder, old: &Effect, operands: &[Value]) -> Option<Values> {
        let is_shared = self.code.reaches_shared_memory(old);
        let is_in_step = match old.action {
            // WGSL has no fence, but a barrier orders memory too.
            Action::Fence => return Some(builder.effect(Action::Barrier(Extent::Warp), &[], &[])),
            Action::Shuffle | Action::Ballot if self.has_subgroups => false,
            Action::Shuffle => return Some(self.shuffle(builder, operands[0], operands[1])),
            Action::Ballot => return Some(self.ballot(builder, operands[0])),
            Action::Store(transfer) => is_shared && (transfer.is_volatile || self.is_all_in_step),
            Action::Atomic(_) => is_shared && self.is_all_in_step,
            _ => false,
        };
        is_in_step
            .then(|| between_barriers(builder, |builder| builder.repeat_effect(self.code, old, old.action, operands)))
    }
}
