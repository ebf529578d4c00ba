//! A thread's place in its block and grid.

use super::{Action, Builder, Code, Input, Op, Range, Rewrite, Sign, Ty, Value};

/// What a schedule puts for `threadIdx` and `blockIdx`.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub thread: [Value; 3],
    pub block: [Value; 3],
}

impl Position {
    pub fn input(&self, op: Op) -> Option<Value> {
        match op {
            Op::Input(Input::Thread(axis)) => Some(self.thread[usize::from(axis)]),
            Op::Input(Input::Block(axis)) => Some(self.block[usize::from(axis)]),
            _ => None,
        }
    }
}

/// Puts the threads of the code at a position.
pub(crate) struct Placed<'a>(pub &'a Code, pub Position);

impl Rewrite for Placed<'_> {
    fn value(&mut self, _: &mut Builder, old: Value) -> Option<Value> {
        self.1.input(self.0.nodes.op(old))
    }
}

impl Builder {
    /// `threadIdx`, `blockIdx` or `blockDim` along an axis, before a launch's shape is known.
    pub fn position(&mut self, input: Input) -> Value {
        self.input(input, Ty::Int, Range::all(Ty::Int))
    }

    pub fn thread_index(&mut self, axis: u8, block: [u32; 3]) -> Value {
        self.input(Input::Thread(axis), Ty::Int, Range::below(block[usize::from(axis)]))
    }

    /// The thread's number in its block, x counting fastest.
    pub fn thread_rank(&mut self, block: [u32; 3]) -> Value {
        (0..3).rev().fold(self.int(0), |rank, axis| {
            let (rows, index) = (
                self.with_constant(Op::Multiply, rank, block[usize::from(axis)].into()),
                self.thread_index(axis, block),
            );
            self.binary(Op::Add, rows, index)
        })
    }

    /// The inverse of [`thread_rank`](Self::thread_rank).
    pub fn thread_of_rank(&mut self, mut rank: Value, block: [u32; 3]) -> [Value; 3] {
        block.map(|size| {
            let index = self.with_constant(Op::Remainder(Sign::Unsigned), rank, size.into());
            rank = self.with_constant(Op::Divide(Sign::Unsigned), rank, size.into());
            index
        })
    }

    /// Fails the launch with a message that names the thread.
    pub fn report(&mut self, message: u32, offset: Value) {
        let inputs = [Input::Block, Input::Thread].into_iter().flat_map(|input| (0..3).map(input));
        let operands: Vec<_> = inputs.map(|input| self.position(input)).chain([offset]).collect();
        self.effect(Action::Report(message), &operands, &[]);
    }
}
