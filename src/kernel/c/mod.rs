//! Modules of HIP, CUDA and OpenCL C, and the launches of their kernels.

mod check;
mod geometry;
mod launch;
mod pack;
mod shape;
mod variables;

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use self::geometry::Extent;
use self::variables::State;
use super::argument::{Argument, Arguments, Number, Value};
use crate::access::Binding;
use crate::device::{Cache, Pipeline};
use crate::lang::Planned;
use crate::lang::c::{self, Basic, Hint, Unit};
use crate::lang::ir::{Origin, Space, Uniform};
use crate::lang::variant::{Shape, Target, Variant};
use crate::{ChannelFormatKind, Device, Error, Result, Source};

type Few<T> = SmallVec<[T; 6]>;
/// A kernel's name, and the types of a launch's arguments if those must tell which is meant.
type Request = (String, Option<Vec<Hint>>);
/// The words that bound a kernel's loops, with their values.
type Bounds = SmallVec<[(Uniform, i32); 2]>;

pub(super) struct CModule {
    device: Device,
    pub unit: Unit,
    pub kernel_names: Vec<String>,
    kernels: Cache<Request, Option<Arc<CKernel>>>,
    described: Cache<String, Arc<c::Variable>>,
    /// By the token of each variable's name.
    variables: Mutex<FxHashMap<u32, State>>,
}

pub(super) struct CKernel {
    pub source: c::Kernel,
    /// The holder and the offset of each of its handles.
    held: Vec<(Origin, u32)>,
    /// The threads of a block may work together, so that its size matters.
    needs_blocks: bool,
    /// The words that bound its loops, once an optimised launch has asked, and the values that it has been compiled
    /// for.
    loop_words: OnceLock<Vec<Uniform>>,
    known_bounds: Mutex<Vec<Bounds>>,
    variants: Cache<Shape, Arc<Compiled>>,
}

/// A variant and its pipelines.
struct Compiled {
    variant: Variant,
    pipelines: Cache<(Few<Planned>, Few<Binding>), Weak<Pipeline>>,
}

/// What a launch has been given.
#[derive(Clone, Debug)]
pub(super) struct Given<'a> {
    pub in_order: Option<Argument>,
    pub by_name: Arguments<'a>,
    pub block: Option<[u32; 3]>,
    pub shared_bytes: u32,
    pub offset: [u32; 3],
}

impl CModule {
    pub fn new(device: &Device, source: &Source) -> Result<Self> {
        let unit = timed("preprocessing", || Unit::new(source))?;
        let (kernels, described, variables) = Default::default();
        Ok(Self { device: device.clone(), kernel_names: unit.kernel_names(), unit, kernels, described, variables })
    }

    /// `None` if only the arguments of a launch can tell which is meant.
    pub fn kernel(&self, name: &str, arguments: Option<&[Argument]>) -> Result<Option<Arc<CKernel>>> {
        let key = (name.to_owned(), arguments.map(|arguments| arguments.iter().map(hint).collect()));
        self.kernels.get_or_make(key, |(_, hints)| {
            Ok(timed("compiling the kernel", || self.unit.kernel(name, hints.as_deref()))?.map(CKernel::new))
        })
    }

    fn undecided(name: &str) -> Error {
        Error::KernelUse {
            kernel: name.into(),
            rule: "is a template or has overloads: give its template arguments, or its arguments in order",
        }
    }

    fn target(&self) -> Target<'_> {
        let (capabilities, options) = (self.device.capabilities(), &self.device.context().options);
        Target {
            hardware: &capabilities.hardware,
            limits: &capabilities.limits,
            loop_limit: options.loop_limit,
            checks_ranges: options.check_ranges,
        }
    }

    fn variant(&self, kernel: &CKernel, shape: Shape) -> Result<Arc<Compiled>> {
        kernel.variants.get_or_make(shape, |shape| {
            let variant = timed("scheduling", || {
                c::with_deep_stack(|| Variant::new(&self.unit, &kernel.source, shape, self.target()))
            })?;
            Ok(Arc::new(Compiled { variant, pipelines: Cache::default() }))
        })
    }
}

impl CKernel {
    fn new(source: c::Kernel) -> Arc<Self> {
        let code = &source.code;
        let held = source.handles().map(|handle| match code.object(handle).space {
            Space::Bound(Origin::Held(holder, offset), _)
                if let Space::Constant(origin) | Space::Bound(origin, _) = code.object(holder).space =>
            {
                (origin, offset)
            }
            _ => unreachable!("a kernel's handles are held by its parameters and variables"),
        });
        let has_local = source.parameters.iter().any(|parameter| parameter.ty.kind == crate::lang::ir::DataKind::Local);
        let needs_blocks = has_local || code.is_cooperative() || code.objects.iter().any(|object| object.is_shared());
        Arc::new(Self {
            held: held.collect(),
            needs_blocks,
            loop_words: OnceLock::new(),
            known_bounds: Mutex::default(),
            variants: Cache::default(),
            source,
        })
    }
}

fn hint(argument: &Argument) -> Hint {
    let basic = |number: Number| match number {
        Number::Integer { is_signed, bytes, .. } => Basic::of_number(false, is_signed, bytes.into()),
        Number::Real { bytes, .. } => Basic::of_number(true, true, bytes.into()),
    };
    match &argument.0 {
        Value::Memory(span) => match span.numbers() {
            Some((ChannelFormatKind::Float, 2, lanes)) => Hint::Halves(lanes),
            numbers => Hint::Memory(numbers.map(|(kind, bytes, lanes)| {
                (Basic::of_number(kind == ChannelFormatKind::Float, kind != ChannelFormatKind::Unsigned, bytes), lanes)
            })),
        },
        Value::Texture(_) => Hint::Texture,
        Value::Surface(_) => Hint::Surface,
        _ => {
            argument.numbers().map_or(Hint::Other, |(numbers, _)| Hint::Number(basic(numbers[0]), numbers.len() as u8))
        }
    }
}

/// Logs how long a step of compiling took.
fn timed<T>(step: &str, work: impl FnOnce() -> T) -> T {
    let start = std::time::Instant::now();
    let result = work();
    log::debug!("{step} took {:.2} ms", start.elapsed().as_secs_f64() * 1e3);
    result
}
