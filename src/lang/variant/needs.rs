//! What a launch must give a variant: bindings for its uses, words for its argument block, and its constants.

use rustc_hash::FxHashMap;

use super::Target;
use crate::access::{Accessor, Atomic, Handle, Role};
use crate::lang::ir::{
    Action, Code, Effect, Input, ObjectId, Op, Origin, Slice, Space, Statement, Uniform, visit_effects,
};
use crate::lang::{Kind, Parameter, Use};
use crate::{Format, Sampler};

/// The most that one uniform binding holds anywhere.
const UNIFORM_BYTES: u64 = 64 << 10;

pub(crate) struct Needs {
    pub parameters: Vec<Parameter>,
    /// The object of each parameter.
    pub objects: Vec<ObjectId>,
    pub uses: Vec<Use>,
    /// For each use of a buffer, the atomic operation that it is for.
    pub atomics: Vec<Option<Atomic>>,
    /// One workgroup may read what another wrote, so buffers are reached through atomics alone.
    pub is_coherent: bool,
    pub words: Vec<Uniform>,
    /// The indexes of the words that decide how long loops run.
    pub pacing_words: Vec<usize>,
    pub constants: Vec<Constants>,
    /// Texels are likely to be read many times.
    pub rereads: bool,
    supplies: FxHashMap<ObjectId, Supply>,
}

/// Where a launch finds an object.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Supply {
    Parameter(usize),
    Variable(usize),
    /// An index into the shape's facts.
    Handle(usize),
    Sampler(Sampler),
}

/// Constant objects that are indexed at run time, and share one uniform binding.
#[derive(Default)]
pub(crate) struct Constants {
    /// Each with its offset in bytes.
    pub objects: Vec<(ObjectId, u32)>,
    pub bytes: u32,
}

impl Needs {
    pub(super) fn of(code: &Code, slots: &FxHashMap<ObjectId, usize>, is_coherent: bool, target: Target<'_>) -> Self {
        let supplies = (0..).map(ObjectId).zip(&code.objects).filter_map(|(id, object)| match object.space {
            Space::Constant(Origin::Parameter(index)) => Some((id, Supply::Parameter(index))),
            Space::Constant(Origin::Variable(index)) | Space::Bound(Origin::Variable(index), _) => {
                Some((id, Supply::Variable(index)))
            }
            Space::Sampler(bits) => Some((id, Supply::Sampler(Sampler::from_flags(bits)))),
            _ => slots.get(&id).map(|&slot| (id, Supply::Handle(slot))),
        });
        let (parameters, objects, uses, atomics, words, pacing_words, constants) = Default::default();
        let mut needs = Self {
            parameters,
            objects,
            uses,
            atomics,
            is_coherent,
            words,
            pacing_words,
            constants,
            rereads: code.has_loops(),
            supplies: supplies.collect(),
        };
        visit_effects(&code.body, |effect| needs.add_use(code, effect));

        let is_in_loop = Slice::of(code, |statement| matches!(statement, Statement::Loop(..))).values;
        let used = code.used_values();
        for value in code.nodes.all().filter(|value| used[value.index()]) {
            if let Op::Input(Input::Uniform(uniform)) = code.nodes.op(value) {
                needs.pacing_words.extend(is_in_loop[value.index()].then_some(needs.words.len()));
                needs.words.push(uniform);
            }
        }
        for id in code
            .indexed_objects()
            .into_iter()
            .filter(|&id| matches!(code.object(id).space, Space::Constant(_) | Space::Table(_)))
        {
            let (bytes, most) = (
                code.object(id).bytes.next_multiple_of(16),
                target.limits.max_uniform_buffer_binding_size.min(UNIFORM_BYTES),
            );
            let index =
                needs.constants.iter().position(|constants| u64::from(constants.bytes + bytes) <= most).unwrap_or_else(
                    || {
                        needs.constants.push(Constants::default());
                        needs.constants.len() - 1
                    },
                );
            let constants = &mut needs.constants[index];
            constants.objects.push((id, constants.bytes));
            constants.bytes += bytes;
        }
        needs
    }

    pub fn supply(&self, object: ObjectId) -> Supply {
        self.supplies[&object]
    }

    /// The index of the use that an effect on a bound object is, and its accessor.
    pub fn use_of(&self, code: &Code, effect: &Effect) -> Option<(usize, Accessor)> {
        let wanted = Wanted::of(code, effect)?;
        Some((self.position(&wanted)?, wanted.accessor))
    }

    fn position(&self, wanted: &Wanted) -> Option<usize> {
        self.uses.iter().zip(&self.atomics).position(|(usage, &atomic)| {
            self.objects[usage.parameter] == wanted.object
                && self.parameters[usage.parameter].kind == Kind::Handle(wanted.handle)
                && usage.sampler.map(|sampler| self.objects[sampler]) == wanted.sampler
                && (usage.role, atomic) == (Some(wanted.accessor.role), wanted.atomic)
                && usage.accessors.contains(&Accessor::STORE_INSIDE) == (wanted.accessor == Accessor::STORE_INSIDE)
        })
    }

    fn add_use(&mut self, code: &Code, effect: &Effect) {
        let Some(wanted) = Wanted::of(code, effect) else { return };
        let index = self.position(&wanted).unwrap_or_else(|| {
            let mut add_parameter = |object: ObjectId, kind| {
                self.parameters
                    .push(Parameter { name: code.object(object).name.as_deref().unwrap_or_default().into(), kind });
                self.objects.push(object);
                self.objects.len() - 1
            };
            let (parameter, sampler) = (
                add_parameter(wanted.object, Kind::Handle(wanted.handle)),
                wanted.sampler.map(|sampler| add_parameter(sampler, Kind::Sampler)),
            );
            self.uses.push(Use::new(self.uses.len(), &self.parameters, parameter, sampler, Some(wanted.accessor.role)));
            self.atomics.push(wanted.atomic);
            self.uses.len() - 1
        });
        if !self.uses[index].accessors.contains(&wanted.accessor) {
            self.uses[index].accessors.push(wanted.accessor);
        }
    }

    /// Whether a barrier may have a buffer's bytes to order.
    pub fn writes_and_reads(&self) -> bool {
        let reads = |usage: &Use| {
            usage.role == Some(Role::Read)
                && !matches!(self.parameters[usage.parameter].kind, Kind::Handle(Handle::Texture(_)))
        };
        let writers = self.uses.iter().filter(|usage| usage.role == Some(Role::Write)).count();
        writers > 0 && (self.is_coherent || self.uses.iter().any(reads) || self.atomics.iter().any(Option::is_some))
    }
}

struct Wanted {
    object: ObjectId,
    handle: Handle,
    sampler: Option<ObjectId>,
    accessor: Accessor,
    atomic: Option<Atomic>,
}

impl Wanted {
    fn of(code: &Code, effect: &Effect) -> Option<Self> {
        let object = code.target(effect).filter(|&object| code.object(object).is_bound())?;
        let buffer = |bytes: u8| Handle::Buffer(Format::raw(bytes.into()));
        let (handle, accessor, atomic) = match effect.action {
            Action::Access(handle, accessor) => (handle, accessor, None),
            Action::Read(transfer) => (buffer(transfer.bytes), Accessor::LOAD, None),
            Action::WriteRun => (buffer(1), Accessor::STORE_BYTES, None),
            Action::Write(transfer) if transfer.is_inside => (buffer(transfer.bytes), Accessor::STORE_INSIDE, None),
            Action::Write(transfer) => (buffer(transfer.bytes), Accessor::STORE, None),
            Action::Update(atomic) => (buffer(4), Accessor::ATOMIC, Some(atomic)),
            _ => return None,
        };
        let sampler = accessor.takes_sampler().then(|| code.nodes.object(effect.operands[1])).flatten();
        Some(Self { object, handle, sampler, accessor, atomic })
    }
}
