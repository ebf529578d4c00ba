//! The WGSL of each effect.

use super::{Writer, cell_name, object_name};
use crate::access::{Accessor, Atomic};
use crate::lang::ir::{Action, Cell, Effect, ObjectId, Op, Ty, Value};
use crate::{Format, Scalar};

impl Writer<'_, '_> {
    pub(super) fn effect(&mut self, effect: &Effect) {
        let (code, operands) = (self.code, &effect.operands[..]);
        if let Some((usage, accessor)) = self.context.variant.needs.use_of(code, effect) {
            return self.access(effect, usage, accessor);
        }
        let expression = match (effect.action, code.target(effect)) {
            (Action::Get(cell), _) if self.float_cells.contains(&cell) => {
                let name = self.define(effect.results[0], &self.cell(cell));
                self.spellings[effect.results[0].index()] = Some((format!("bitcast<i32>({name})"), false));
                self.floats.insert(effect.results[0], name);
                return;
            }
            (Action::Get(cell), _) => self.cell(cell),
            (Action::Set(cell), _) => {
                let value = if self.float_cells.contains(&cell) {
                    self.as_float(operands[0])
                } else {
                    self.spelled(operands[0])
                };
                return self.line(format_args!("{} = {value};", self.cell(cell)));
            }
            (Action::Read(_), Some(object)) if self.atomics.contains(&object) => {
                format!("atomicLoad(&{})", self.word(object, operands[1]))
            }
            (Action::Read(_), Some(object)) => self.word(object, operands[1]),
            (Action::Write(_), Some(object)) => {
                let (word, value) = (self.word(object, operands[1]), self.spelled(operands[2]));
                return self.line(if self.atomics.contains(&object) {
                    format!("atomicStore(&{word}, {value});")
                } else {
                    format!("{word} = {value};")
                });
            }
            (Action::Update(atomic), Some(object)) => {
                return self.update(atomic, &self.word(object, operands[1]), effect);
            }
            (Action::Barrier(_), _) => {
                let barrier = if self.context.variant.needs.writes_and_reads() {
                    "storageBarrier(); workgroupBarrier();"
                } else {
                    "workgroupBarrier();"
                };
                return if self.text.trim_end().ends_with(barrier) {
                } else {
                    self.line(barrier)
                };
            }
            (Action::Vote, _) => format!("tf_vote({})", self.spelled(operands[0])),
            (Action::Shuffle, _) => {
                format!("subgroupShuffle(i32({}), {} & 31u)", self.spelled(operands[0]), self.unsigned(operands[1]))
            }
            (Action::Ballot, _) => format!("i32(subgroupBallot({}).x)", self.spelled(operands[0])),
            (Action::Print(message), _) => {
                self.line(format_args!("{{ let entry = tf_print_start({message}, {});", operands.len()));
                (0..).zip(operands).for_each(|(index, &word)| {
                    self.line(format_args!("    tf_print_word(entry, {index}, {});", self.spelled(word)))
                });
                return self.line("}");
            }
            (Action::Report(message), _) => {
                let [block, thread] = [0, 3]
                    .map(|first| self.vector(&operands[first..first + 3], Format { scalar: Scalar::I32, channels: 3 }));
                return self
                    .line(format_args!("tf_report({message}, {block}, {thread}, {});", self.spelled(operands[6])));
            }
            (action, _) => unreachable!("{action:?} has been turned into something else"),
        };
        self.give(effect.results[0], &expression);
    }

    fn give(&mut self, result: Value, expression: &str) {
        self.spellings[result.index()] = Some((self.define(result, expression), false));
    }

    fn cell(&self, cell: Cell) -> String {
        if self.arrays.contains(&cell.object) {
            format!("{}[{}]", object_name(self.code, cell.object), cell.word)
        } else {
            cell_name(self.code, cell)
        }
    }

    /// A word of an object that is not bound.
    fn word(&self, object: ObjectId, index: Value) -> String {
        let placed = self.context.variant.needs.constants.iter().enumerate().find_map(|(binding, constants)| {
            constants.objects.iter().find(|placed| placed.0 == object).map(|&(_, offset)| (binding, offset / 16))
        });
        match placed.filter(|_| !self.code.object(object).is_private()) {
            Some((binding, first)) => {
                format!("constants_{binding}[{first} + {index} / 4u][{index} % 4u]", index = self.unsigned(index))
            }
            None => format!("{}[{}]", object_name(self.code, object), self.spelled(index)),
        }
    }

    /// An atomic on shared memory, whose words are signed.
    fn update(&mut self, atomic: Atomic, word: &str, effect: &Effect) {
        let (operand, result) = (self.spelled(effect.operands[effect.operands.len() - 1]), effect.results[0]);
        let expected = self.spelled(effect.operands[2]);
        let name = format!("old{}", result.0);
        let statement = atomic.statement(Scalar::I32, word, &name, &expected, &operand);
        self.context.builder.has_loops |= statement.contains("loop");
        self.line(statement);
        self.spellings[result.index()] = Some((name, false));
    }

    fn vector(&self, lanes: &[Value], format: Format) -> String {
        let lane = |&value: &Value| match format.scalar {
            Scalar::U32 => self.unsigned(value),
            _ => self.spelled(value),
        };
        let lanes: Vec<_> = lanes.iter().map(lane).collect();
        if let [only] = &lanes[..] { only.clone() } else { format!("{format}({})", lanes.join(", ")) }
    }

    /// A call of an accessor.
    fn access(&mut self, effect: &Effect, usage: usize, accessor: Accessor) {
        let needs = &self.context.variant.needs;
        let handle = needs.parameters[needs.uses[usage].parameter].kind.handle().expect("a use is of a handle");
        let instance = self.context.instances[usage].as_ref().expect("null handles are compiled away");
        let function = self.context.builder.item(instance, accessor.item);

        let (formats, returned) = accessor.formats(handle);
        let mut lanes = effect.operands[1 + usize::from(accessor.takes_sampler())..].to_vec();
        if matches!(effect.action, Action::Update(atomic) if atomic != Atomic::CompareExchange) {
            lanes.push(lanes[1]);
        }
        let mut rest = &lanes[..];
        let arguments = formats.iter().map(|&format| {
            self.vector(rest.split_off(..format.channels as usize).expect("the lanes are the accessor's"), format)
        });
        let call = format!("{function}({})", arguments.collect::<Vec<_>>().join(", "));
        let Some(format) = returned.filter(|_| effect.results.iter().any(|&result| self.placement.is_used(result)))
        else {
            return self.line(format_args!("{call};"));
        };
        let first = effect
            .results
            .iter()
            .copied()
            .find(|&result| self.code.nodes.holder(result).is_some())
            .unwrap_or(effect.results[0]);
        let name = self.define(first, &call);
        for (&result, lane) in effect.results.iter().zip(["x", "y", "z", "w"]) {
            debug_assert!(
                matches!(self.code.nodes.op(result), Op::Result(_)) && self.code.nodes.ty(result) != Ty::Wide
            );
            let lane = if format.channels == 1 { name.clone() } else { format!("{name}.{lane}") };
            self.spellings[result.index()] =
                Some((if format.scalar == Scalar::U32 { format!("i32({lane})") } else { lane }, false));
        }
    }
}
