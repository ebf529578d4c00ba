//! Checks an argument against the way a kernel uses its parameter, and says what that use demands of the launch.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::argument::{Argument, Value};
use crate::access::{Handle, Numbers, Purpose, Role};
use crate::device::Footprint;
use crate::lang::{Kind, Parameter, Use};
use crate::memory::{Allocation, Span};
use crate::texture::{Fetchable, Texels};
use crate::{Error, Format, Result, Sampler, Shape};

pub(super) enum Demand<'a> {
    /// A value or a null handle.
    Numbers(Numbers),
    /// A handle of which only the size and the format are asked.
    Query(Numbers, Format, Purpose),
    Uniform(&'a [u8]),
    Storage {
        span: &'a Span,
        writable: bool,
    },
    Elements(Elements<'a>),
    Fetch {
        fetchable: Cow<'a, Fetchable>,
        gathers: bool,
        /// Some fetch is more than a tap.
        filters: bool,
        is_2d: bool,
    },
}

/// Loads or stores of elements.
pub(super) struct Elements<'a> {
    pub span: &'a Span,
    pub format: Format,
    pub purpose: Purpose,
    pub writes: bool,
    /// It is addressed by position only, so that the home of an array could serve.
    pub may_tile: bool,
    /// Its words are reached through atomics.
    pub is_atomic: bool,
    /// It takes bindings of its own, whose words are as wide as its elements. It reaches no byte that another use does.
    pub is_apart: bool,
}

impl Demand<'_> {
    /// Gives `visit` each box of bytes that it reaches.
    pub fn visit_boxes(&self, mut visit: impl FnMut(Footprint)) {
        match self {
            Self::Elements(Elements { span, may_tile: true, .. }) => visit(span.footprint()),
            // A single index also reaches the gaps between rows.
            Self::Storage { span, .. } | Self::Elements(Elements { span, .. }) => {
                let range = span.range();
                visit(Footprint { size: [range.end - range.start, 1, 1], ..span.footprint() });
            }
            Self::Fetch { fetchable, .. } => {
                let Texels { allocation, layout, .. } = &fetchable.texels;
                for level in &layout.levels {
                    let (failures, size) = (allocation.failures.clone(), layout.bytes(level.sizes));
                    visit(Footprint { failures, strides: level.strides, size });
                }
            }
            Self::Numbers(_) | Self::Query(..) | Self::Uniform(_) => {}
        }
    }

    /// The bytes that it reaches, and whether it writes them.
    pub fn footprint(&self) -> Option<(&Arc<Allocation>, Range<u64>, bool)> {
        match self {
            &Self::Storage { span, writable: writes } | &Self::Elements(Elements { span, writes, .. }) => {
                Some((&span.allocation, span.range(), writes))
            }
            Self::Fetch { fetchable, .. } => {
                Some((&fetchable.texels.allocation, fetchable.texels.layout.range(), false))
            }
            _ => None,
        }
    }
}

impl<'a> Demand<'a> {
    pub fn new(parameter: &Parameter, usage: &Use, argument: &'a Argument, sampler: Option<Sampler>) -> Result<Self> {
        let misfit = || misfit(parameter, argument);
        let require = |holds: bool| if holds { Ok(()) } else { Err(misfit()) };
        let gathers = usage.accessors.iter().any(|accessor| accessor.gathers());
        let filters = !usage.accessors.iter().all(|accessor| accessor.is_tap());
        let elements = |span: &'a Span, format: Format, purpose, may_tile| -> Result<Self> {
            Ok(match usage.role {
                Some(Role::Query) => {
                    Self::Query(Numbers::sized(span.kernel_sizes(format.bytes().into())?), format, purpose)
                }
                role => Self::Elements(Elements {
                    span,
                    format,
                    purpose,
                    writes: role == Some(Role::Write),
                    may_tile,
                    is_atomic: false,
                    is_apart: false,
                }),
            })
        };
        match (parameter.kind, parameter.kind.handle(), &argument.0) {
            (_, Some(_), Value::Null) => Ok(Self::Numbers(Numbers::default())),
            (Kind::Value(format), ..) => {
                let value = argument.bits_as(format).ok_or_else(misfit)?;
                Ok(Self::Numbers(Numbers { value, ..Numbers::default() }))
            }
            (Kind::Uniform { bytes }, _, Value::Bytes(given)) => {
                require(given.len() == bytes as usize).map(|()| Self::Uniform(given))
            }
            (Kind::Storage { writable, bytes }, _, Value::Memory(span)) => {
                let range = span.range();
                require((range.end - range.start).next_multiple_of(4) >= bytes.into())
                    .map(|()| Self::Storage { span, writable })
            }
            (_, Some(Handle::Buffer(format)), Value::Memory(span)) => {
                require(span.format.is_none_or(|given| given.scalar == format.scalar))?;
                // `load_inside` has no element to fall back on.
                if span.kernel_sizes(format.bytes().into())?.contains(&0) && usage.role == Some(Role::Read) {
                    return Ok(Self::Numbers(Numbers::default()));
                }
                elements(span, format, Purpose::Elements, false)
            }
            (_, Some(Handle::Surface(format)), Value::Surface(surface)) => {
                let shape = surface.array().memory.layout.shape;
                check_fit(parameter, usage, shape)?;
                elements(&surface.array().span, format, Purpose::Surface(shape), true)
            }
            (_, Some(Handle::Texture(format)), Value::Texture(texture)) => {
                let (fetchable, sampling) = (texture.fetchable(), texture.fetchable().sampling);
                let is_wide_enough =
                    format.scalar.bytes() >= if sampling.normalizes { 4 } else { sampling.format.scalar.bytes() };
                require(format.scalar.is_float() == sampling.returns_floats() && is_wide_enough)?;
                check_fit(parameter, usage, sampling.shape)?;
                if usage.role == Some(Role::Query) {
                    return Ok(Self::Query(fetchable.numbers, sampling.format, Purpose::Elements));
                }
                texture.refresh()?;
                let is_2d = usage.accessors.iter().any(|accessor| accessor.is_2d());
                Ok(Self::Fetch { fetchable: Cow::Borrowed(fetchable), gathers, filters, is_2d })
            }
            (_, Some(Handle::Image(declared)), Value::Image(image)) => {
                require(declared == image.desc().image_type)?;
                let holds_floats = image.format().channel_type.is_normalized() || image.stored.scalar.is_float();
                let misfit = usage
                    .accessors
                    .iter()
                    .find(|accessor| accessor.role != Role::Query && accessor.moves_floats() != holds_floats);
                if let Some(accessor) = misfit {
                    let (name, channel_type) = (parameter.name.clone(), image.format().channel_type);
                    return Err(Error::ImageFunction { function: accessor.name, name, channel_type });
                }
                if usage.role == Some(Role::Read) {
                    return Ok(Self::Fetch {
                        fetchable: Cow::Owned(image.fetchable(sampler)?),
                        gathers,
                        filters,
                        is_2d: false,
                    });
                }
                elements(&image.span, image.stored, Purpose::Image(image.format()), true)
            }
            _ => Err(misfit()),
        }
    }
}

pub(super) fn misfit(parameter: &Parameter, argument: &Argument) -> Error {
    Error::ArgumentType {
        name: parameter.name.clone(),
        declared: parameter.kind.to_string(),
        given: format!("{argument:?}"),
    }
}

fn check_fit(parameter: &Parameter, usage: &Use, shape: Shape) -> Result<()> {
    let Some(misfit) = usage.accessors.iter().find(|accessor| !accessor.fits(shape)) else { return Ok(()) };
    let uses = usage.accessors.iter().map(|accessor| accessor.name.to_owned()).collect();
    Err(Error::FetchMismatch {
        name: parameter.name.clone(),
        fetch: misfit.name.to_owned(),
        shape: shape.to_string(),
        uses,
    })
}
