//! `map`: one value for each element of an output, from a WGSL expression.

use std::sync::Arc;

use super::argument::{Argument, Arguments, Value};
use super::demand::Elements;
use super::wgsl::{Compiled, Domain};
use crate::access::{Handle, Purpose, Role};
use crate::device::Cache;
use crate::error::at_most;
use crate::lang::Kind;
use crate::lang::wgsl::MapSource;
use crate::memory::Span;
use crate::{Buffer, Device, Error, Format, Region, Result, Texel};

/// An expression with arguments, from [`Device::map`]. It can be run many times.
#[derive(Clone, Debug)]
#[must_use = "nothing is computed until it is run"]
pub struct Map<'a> {
    device: &'a Device,
    code: &'a str,
    helpers: &'a str,
    arguments: Arguments<'a>,
}

impl Device {
    /// Starts a computation of one value for each element of an output. The library chooses the tiling, and merges
    /// narrow stores, which makes this the fastest way to write most kernels.
    ///
    /// `code` is a WGSL expression, or a function body with `return`. It can name what is bound, the element's position
    /// `x`, `y` and `z`, and the output's `width`, `height` and `depth`, which are all `i32`. An expression is
    /// converted to the output's type as C would: floats are truncated, and narrow integers wrap.
    pub fn map<'a>(&'a self, code: &'a str) -> Map<'a> {
        Map { device: self, code, helpers: "", arguments: Arguments::default() }
    }
}

impl<'a> Map<'a> {
    /// Gives the code a name for an [`Argument`], whose type it takes. Rust's floats become `f32`, signed integers
    /// `i32` and unsigned ones `u32`.
    pub fn bind(mut self, name: &'a str, argument: impl Into<Argument>) -> Self {
        self.arguments.bind(name, argument.into());
        self
    }

    /// Adds WGSL functions, constants and structs for the code to use. They see the bound names too.
    pub fn with_helpers(self, helpers: &'a str) -> Self {
        Self { helpers, ..self }
    }

    /// Fills a buffer, pitched memory or an array. The code may read the element that it replaces, but no other of
    /// them.
    pub fn run<T>(&self, output: &impl AsRef<Region<T>>) -> Result<()> {
        self.fill(&output.as_ref().span)
    }

    /// Fills the start of a buffer as `height` rows of `width` elements, without gaps.
    pub fn run_2d<T: Texel>(&self, output: &Buffer<T>, width: u32, height: u32) -> Result<()> {
        self.run_3d(output, width, height, 1)
    }

    /// Fills the start of a buffer as `depth` slices of `height` rows of `width` elements, without gaps.
    pub fn run_3d<T: Texel>(&self, output: &Buffer<T>, width: u32, height: u32, depth: u32) -> Result<()> {
        let size = [u64::from(width) * output.span.element_bytes, height.into(), depth.into()];
        self.fill(&output.span.strided(size, size[0], 0)?)
    }

    fn fill(&self, span: &Span) -> Result<()> {
        let format = texel_format(span)?;
        at_most(
            "the number of elements along an axis of a map",
            span.sizes().into_iter().max().unwrap_or(0),
            i32::MAX as u32 - 4,
        )?;
        let parameters =
            self.arguments.0.iter().map(|(name, argument)| Ok(((*name).to_owned(), kind_of(name, argument)?)));
        let parameters = parameters.collect::<Result<_>>()?;
        let source =
            MapSource { code: self.code.to_owned(), helpers: self.helpers.to_owned(), parameters, output: format };
        let compiled =
            self.device.context().local::<Cache<MapSource, Arc<Compiled>>>().get_or_make(source, |source| {
                let module = source.parse(self.device.target())?;
                // Positions past the edge are computed too, which only a value can bear.
                match module.entries[0].uses.iter().find(|usage| usage.role == Some(Role::Write)) {
                    Some(usage) => Err(Error::MapWrites { name: module.parameters[usage.parameter].name.clone() }),
                    None => Ok(Compiled::new(module)),
                }
            })?;
        let output = Elements {
            span,
            format,
            purpose: Purpose::Elements,
            writes: true,
            may_tile: true,
            is_atomic: false,
            is_apart: false,
        };
        compiled.run(self.device, 0, &|name| self.arguments.get(name), Domain::Elements(output))
    }
}

fn texel_format(span: &Span) -> Result<Format> {
    let found = || format!("elements of {} bytes", span.element_bytes);
    span.format.ok_or_else(|| Error::WrongFormat { found: found(), expected: "scalars or arrays of up to four".into() })
}

fn kind_of(name: &str, argument: &Argument) -> Result<Kind> {
    Ok(match &argument.0 {
        Value::Memory(span) => Kind::Handle(Handle::Buffer(texel_format(span)?)),
        Value::Texture(texture) => Kind::Handle(Handle::Texture(texture.result_format())),
        Value::Surface(surface) => Kind::Handle(Handle::Surface(surface.array().format())),
        Value::Image(image) => Kind::Handle(Handle::Image(image.desc().image_type)),
        Value::Sampler(_) => Kind::Sampler,
        _ if let Some((_, format)) = argument.numbers() => Kind::Value(format),
        _ => {
            let declared = "a map's argument, which takes its type from a handle or a number".into();
            return Err(Error::ArgumentType { name: name.to_owned(), declared, given: format!("{argument:?}") });
        }
    })
}
