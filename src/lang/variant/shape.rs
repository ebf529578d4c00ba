//! What of a launch changes a kernel's code. Sizes and other numbers do not, so new ones compile nothing.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Effort, Fact};
use crate::lang::c::Kernel;
use crate::lang::ir::{
    Action, Builder, Code, Copier, Counter, DataKind, DataType, Input, ObjectId, Op, Origin, Range, Rewrite, Space,
    Statement, Ty, Uniform, Value, WARP, resolve_pointers, visit, visit_effects,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub block: [u32; 3],
    /// For each axis, the grid has at most two to this power of threads.
    pub axis_bits: [u8; 3],
    /// The block is too small to be a workgroup, and all threads lie along x.
    pub is_row: bool,
    pub shared_bytes: u32,
    /// None has 2³¹ bytes.
    pub has_short_buffers: bool,
    /// For each of [`Kernel::handles`], and then for the handles in each list, in their order.
    pub facts: SmallVec<[Fact; 6]>,
    pub effort: Effort,
    /// Along each axis, whether there are enough threads to give an invocation several.
    pub has_extent: [bool; 3],
    /// Words of its arguments that bound loops, with their values.
    pub known: SmallVec<[(Uniform, i32); 2]>,
}

impl Kernel {
    /// The pointers and handles that the host gives it, in parameters and in variables.
    pub fn handles(&self) -> impl Iterator<Item = ObjectId> {
        self.code.objects.iter().flat_map(|object| &object.handles).map(|&(_, held)| held)
    }

    /// The words of its parameters from which loops take their first and last turns.
    pub fn loop_words(&self) -> Vec<Uniform> {
        let (code, mut bounds, mut words) = (resolve_pointers(&self.code).simplified(0), Vec::new(), Vec::new());
        visit(&code.body, &mut |statement| {
            if let Statement::Loop(label, body) = statement
                && let Some(counter) = Counter::of(&code, *label, body)
            {
                bounds.push(counter.limit);
                visit_effects(&code.body, |effect| {
                    bounds.extend(effect.operands.iter().filter(|_| effect.action == Action::Set(counter.cell)))
                });
            }
        });
        let mut seen = vec![false; code.nodes.len()];
        code.nodes.walk(bounds, |value| {
            let is_new = !std::mem::replace(&mut seen[value.index()], true);
            if let Op::Input(Input::Uniform(word @ Uniform::Word(object, _))) = code.nodes.op(value) {
                words.extend(
                    (is_new && matches!(code.object(object).space, Space::Constant(Origin::Parameter(_))))
                        .then_some(word),
                );
            }
            is_new
        });
        words
    }
}

impl Shape {
    /// For a grid of so many threads, before anything is known of the arguments.
    pub fn new(block: [u32; 3], threads: [u64; 3], shared_bytes: u32, effort: Effort) -> Self {
        // A few classes of sizes: what proves that a position is exact as a float, and that it is no negative `int`.
        let axis_bits = threads.map(|threads| [19, 30].into_iter().find(|bits| threads <= 1 << bits).unwrap_or(64));
        let is_row = block.iter().product::<u32>() < WARP && threads[1..] == [1, 1];
        let has_extent = [0, 1, 2].map(|axis| effort > Effort::Plain && threads[axis] >= effort.least_extent(axis));
        let (facts, known) = Default::default();
        Self { block, axis_bits, is_row, shared_bytes, has_short_buffers: true, facts, effort, has_extent, known }
    }

    pub fn most_threads(&self, axis: u8) -> u32 {
        1 << self.axis_bits[usize::from(axis)]
    }

    /// Of the threads along an axis, and of those beyond the grid that fill its last workgroup.
    pub fn positions(&self, axis: u8) -> Range {
        Range::below(self.most_threads(axis) + (1 << 16))
    }

    /// The kernel with these facts, and the index among them of each object that one is about.
    pub(super) fn specialize(&self, kernel: &Kernel) -> (Code, FxHashMap<ObjectId, usize>) {
        let (mut builder, mut copier) = (
            kernel.code.builder(),
            Copier::new(&kernel.code, Specializer { code: &kernel.code, shape: self, rebound: Vec::new() }),
        );
        let (mut handles, mut slots): (Vec<_>, _) = (kernel.handles().collect(), FxHashMap::default());
        for (slot, &fact) in self.facts.iter().enumerate() {
            let (id, object) = (handles[slot], &mut builder.objects[handles[slot].index()]);
            let Space::Bound(origin @ Origin::Held(holder, _), ty) = object.space.clone() else {
                unreachable!("a handle is held")
            };
            slots.insert(id, slot);
            object.may_be_null = false;
            match (fact, &ty.kind) {
                (Fact::Null, _) => {
                    copier.objects.insert(id, ObjectId::NULL);
                    builder.objects[holder.index()]
                        .handles
                        .iter_mut()
                        .filter(|(_, held)| *held == id)
                        .for_each(|(_, held)| *held = ObjectId::NULL);
                }
                (Fact::Local(bytes), _) => (object.space, object.bytes) = (Space::Shared, bytes),
                (Fact::List(length), DataKind::Pointer(Some(element))) => {
                    let list = DataType::array(element, length);
                    (object.space, object.bytes) = (Space::Constant(origin), list.bytes);
                    builder.add_handles(id, &list);
                    handles.extend(builder.objects[id.index()].handles.iter().map(|&(_, held)| held));
                }
                _ => continue,
            }
            copier.rewrite.rebound.push((id, fact));
        }
        for object in builder.objects.iter_mut().filter(|object| matches!(object.space, Space::DynamicShared)) {
            (object.space, object.bytes) = (Space::Shared, self.shared_bytes);
        }
        (copier.finish(builder), slots)
    }

    /// Of `blockIdx`.
    pub fn blocks(&self, axis: u8) -> Range {
        let (bits, block) = (self.axis_bits[usize::from(axis)], self.block[usize::from(axis)]);
        if bits > 32 { Range::all(Ty::Int) } else { Range::below((1 << bits) / block + 1) }
    }
}

struct Specializer<'a> {
    code: &'a Code,
    shape: &'a Shape,
    /// The objects that are not bound after all.
    rebound: Vec<(ObjectId, Fact)>,
}

impl Rewrite for Specializer<'_> {
    fn value(&mut self, builder: &mut Builder, old: Value) -> Option<Value> {
        let Op::Input(input) = self.code.nodes.op(old) else { return None };
        Some(match input {
            Input::Thread(axis) => builder.thread_index(axis, self.shape.block),
            Input::BlockSize(axis) => builder.int(self.shape.block[usize::from(axis)].into()),
            Input::Block(axis) => builder.input(input, Ty::Int, self.shape.blocks(axis)),
            Input::Uniform(Uniform::GridSize(axis)) if self.shape.blocks(axis).is_natural() => {
                builder.input(input, Ty::Int, Range::new(1, self.shape.blocks(axis).high + 1))
            }
            Input::Uniform(word) if let Some(&(_, value)) = self.shape.known.iter().find(|known| known.0 == word) => {
                builder.int(value.into())
            }
            Input::Uniform(Uniform::Address(object, half)) => {
                let &(_, fact) = self.rebound.iter().find(|&&(rebound, _)| rebound == object)?;
                let address = builder.address_of(if fact == Fact::Null { ObjectId::NULL } else { object });
                builder.words(address)[usize::from(half)]
            }
            _ => return None,
        })
    }
}
