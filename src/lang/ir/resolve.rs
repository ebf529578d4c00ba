//! Finds the objects that each pointer and handle can refer to, and makes every access name one.
//!
//! WGSL has no pointer values. Where several objects are possible, an access becomes a branch for each.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Action, Builder, Code, DataKind, Effect, ObjectId, Op, Origin, Rewrite, Space, Ty, Value, Values, rewritten,
    visit_effects,
};
use crate::access::Handle;

/// Sorted.
type Objects = SmallVec<[ObjectId; 2]>;

/// Afterwards the first operand of each access is an object, and so is a sampler.
pub(crate) fn resolve_pointers(code: &Code) -> Code {
    rewritten(code, code.builder(), Resolver { code, targets: find_targets(code) })
}

/// The objects that the code may write, through whatever pointer.
pub(crate) fn written_objects(code: &Code) -> Vec<ObjectId> {
    let (targets, mut written) = (find_targets(code), Objects::new());
    visit_effects(&code.body, |effect| {
        if effect.action.writes_memory() {
            merge(&mut written, &targets[effect.operands[0].index()]);
        }
    });
    written.into_vec()
}

fn merge(into: &mut Objects, from: &[ObjectId]) -> bool {
    let before = into.len();
    for &object in from {
        if let Err(at) = into.binary_search(&object) {
            into.insert(at, object);
        }
    }
    into.len() > before
}

/// The objects whose numbers each value can carry, whatever the order of the statements.
fn find_targets(code: &Code) -> Vec<Objects> {
    let (mut targets, used) = (vec![Objects::new(); code.nodes.len()], code.used_values());
    // What memory holds: in a known word, at unknown places, and anywhere in an object.
    let (mut in_cell, mut scattered, mut anywhere) =
        (FxHashMap::<_, Objects>::default(), FxHashMap::<_, Objects>::default(), FxHashMap::<_, Objects>::default());
    for (id, object) in (0..).map(ObjectId).zip(&code.objects).filter(|(_, object)| !object.handles.is_empty()) {
        anywhere.insert(id, object.handles.iter().map(|&(_, held)| held).collect());
    }
    loop {
        let mut has_grown = false;
        for value in code.nodes.all().filter(|value| used[value.index()]) {
            let node = code.nodes.node(value);
            let carriers = match node.op {
                Op::Object(object) => {
                    has_grown |= merge(&mut targets[value.index()], &[object]);
                    continue;
                }
                Op::Pointer | Op::ObjectOf | Op::High | Op::Reinterpret => &node.operands()[..1],
                Op::Pair | Op::Select => &node.operands()[1..],
                _ => continue,
            };
            for carrier in carriers {
                let from = targets[carrier.index()].clone();
                has_grown |= merge(&mut targets[value.index()], &from);
            }
        }
        visit_effects(&code.body, |Effect { action, operands, results, .. }| {
            let objects = if action.has_object() { targets[operands[0].index()].clone() } else { Objects::new() };
            let mut read = |from: Option<&Objects>, result: Value| {
                has_grown |= merge(&mut targets[result.index()], from.map_or(&[], |from| from));
            };
            match *action {
                Action::Get(cell) => [in_cell.get(&cell), scattered.get(&cell.object)]
                    .into_iter()
                    .for_each(|from| read(from, results[0])),
                Action::Load(transfer) => {
                    for object in objects {
                        let holds_bits = code.object(object).is_private() || code.object(object).is_shared();
                        for &result in results.iter().filter(|_| holds_bits || transfer.is_pointer) {
                            let unknown = Objects::from_slice(&[ObjectId::UNKNOWN]);
                            read(anywhere.get(&object).or(code.object(object).is_bound().then_some(&unknown)), result);
                        }
                    }
                }
                Action::Set(cell) if !targets[operands[0].index()].is_empty() => {
                    has_grown |= merge(in_cell.entry(cell).or_default(), &targets[operands[0].index()]);
                    merge(anywhere.entry(cell.object).or_default(), &targets[operands[0].index()]);
                }
                Action::Store(_) => {
                    for stored in
                        operands[2..].iter().map(|word| &targets[word.index()]).filter(|stored| !stored.is_empty())
                    {
                        for &object in objects.iter().filter(|&&object| !code.object(object).is_bound()) {
                            has_grown |= merge(scattered.entry(object).or_default(), stored);
                            merge(anywhere.entry(object).or_default(), stored);
                        }
                    }
                }
                _ => {}
            }
        });
        if !has_grown {
            return targets;
        }
    }
}

struct Resolver<'a> {
    code: &'a Code,
    targets: Vec<Objects>,
}

impl Resolver<'_> {
    /// Whether an operand of `action` could mean the object. Finding targets mixes up those that share an array.
    fn suits(&self, action: Action, operand: usize, object: ObjectId) -> bool {
        let kind = match &self.code.object(object).space {
            Space::Null => return !matches!(action, Action::Access(..)),
            Space::Unknown => return true,
            Space::Sampler(_) => &DataKind::Sampler,
            Space::Bound(Origin::Held(..), ty) => &ty.kind,
            _ => &DataKind::Pointer(None),
        };
        match (action, kind) {
            (Action::Access(..), _) if operand == 1 => *kind == DataKind::Sampler,
            (Action::Access(Handle::Texture(_), _), DataKind::Texture)
            | (Action::Access(Handle::Surface(_), _), DataKind::Surface) => true,
            (Action::Access(Handle::Image(used), _), DataKind::Image(declared)) => used == *declared,
            (Action::Access(..), _) => false,
            _ => matches!(kind, DataKind::Pointer(_) | DataKind::Local),
        }
    }

    /// Builds the effect for each object that the operands from `index` on can be.
    fn branch(&self, builder: &mut Builder, effect: &Effect, operands: &mut Values, index: usize) -> Values {
        let objects = 1 + usize::from(matches!(effect.action, Action::Access(_, accessor) if accessor.takes_sampler()));
        if index == objects {
            return builder.repeat_effect(self.code, effect, effect.action, operands);
        }
        let (given, mut candidates) = (operands[index], self.targets[effect.operands[index].index()].clone());
        match builder.nodes.object(given) {
            Some(object) if self.suits(effect.action, index, object) => {
                return self.branch(builder, effect, operands, index + 1);
            }
            Some(_) => candidates.clear(),
            None => candidates.retain(|&mut object| self.suits(effect.action, index, object)),
        }
        let (zero, cells): (_, Vec<_>) =
            (builder.int(0), effect.results.iter().map(|_| builder.new_cell("picked")).collect());
        cells.iter().for_each(|&cell| builder.set(cell, zero));
        for object in candidates {
            operands[index] = builder.object(object);
            let is_this = builder.binary(Op::Equal, given, operands[index]);
            builder.when(is_this, |builder| {
                for (&cell, result) in cells.iter().zip(self.branch(builder, effect, operands, index + 1)) {
                    let word = builder.bits_as(result, Ty::Int);
                    builder.set(cell, word);
                }
            });
        }
        operands[index] = given;
        let results = cells.into_iter().zip(&effect.results).map(|(cell, &old)| {
            let word = builder.get(cell);
            builder.bits_as(word, self.code.nodes.ty(old))
        });
        results.collect()
    }
}

impl Rewrite for Resolver<'_> {
    fn value(&mut self, builder: &mut Builder, old: Value) -> Option<Value> {
        match (self.code.nodes.op(old), &self.targets[old.index()][..]) {
            (Op::ObjectOf, &[only]) if only != ObjectId::UNKNOWN => Some(builder.object(only)),
            _ => None,
        }
    }

    fn operation(&mut self, builder: &mut Builder, old: Value, operands: &[Value]) -> Option<Value> {
        let (Op::AddressOf, [object, ..]) = self.code.nodes.parts(old) else { return None };
        let mut address = builder.wide(0);
        for &candidate in &self.targets[object.index()] {
            let number = builder.object(candidate);
            let (is_this, its_address) =
                (builder.binary(Op::Equal, operands[0], number), builder.address_of(candidate));
            address = builder.select(is_this, its_address, address);
        }
        Some(address)
    }

    fn effect(&mut self, builder: &mut Builder, old: &Effect, operands: &[Value]) -> Option<Values> {
        if !old.action.has_object() {
            return None;
        }
        let mut operands = Values::from_slice(operands);
        // What a buffer holds where a pointer should be is no object's number.
        if self.targets[old.operands[0].index()].contains(&ObjectId::UNKNOWN) {
            operands[0] = builder.object(ObjectId::UNKNOWN);
        }
        Some(self.branch(builder, old, &mut operands, 0))
    }
}
