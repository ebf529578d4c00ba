//! One input on its way to one output.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use texfetch::{Device, Format};

use super::conversion::{describe_output, for_resampling, for_writing};
use super::operation::Operation;
use crate::data::{self, Content, Description, FileFormat, Pending, Source, zeroed};

pub struct Task<'a> {
    pub input: &'a Path,
    pub output: PathBuf,
    /// The output's, unless it is to be the input's.
    pub format: Option<FileFormat>,
}

impl Task<'_> {
    /// Makes every check that needs only the header. Gives the bytes that the work will need, and any warning.
    pub fn check(&self, operation: &Operation) -> Result<(usize, Option<String>)> {
        let (source, output) = self.open(operation)?;
        Pending::check(&self.output)?;
        let warning = source.warning.map(|warning| format!("{}: {warning}", self.input.display()));
        Ok((source.description.bytes().saturating_add(output.bytes()), warning))
    }

    /// `gpu` is called once the input has been decoded, and what it gives is dropped before the output is encoded.
    pub fn run<G: Deref<Target = Device>>(&self, operation: &Operation, gpu: impl FnOnce() -> Result<G>) -> Result<()> {
        let (source, output) = self.open(operation)?;
        let input = source.description.clone();
        let resample = || {
            let (bytes, scalar) = for_resampling(source.decode()?, input.scalar, operation.options.interpolation)?;
            let mut result = zeroed(Description { scalar, ..output.clone() }.bytes())?;
            let format = Format::new(scalar.in_textures().expect("the library resamples it"), input.channels)?;
            operation.apply(&*gpu()?, (&bytes, input.extent), (&mut result, output.extent), format, input.alpha)?;
            drop(bytes);
            for_writing(result, scalar, &input, &output)
        };
        let result = resample().with_context(|| self.input.display().to_string())?;
        Pending::write(&self.output, |file| output.write(file, &result))?.publish()
    }

    fn open(&self, operation: &Operation) -> Result<(Source, Description)> {
        let open = || {
            let source = match data::open(self.input)? {
                Content::Array(array) => array.into_source(operation.is_volume)?,
                Content::Picture(picture) => picture,
            };
            let input = &source.description;
            let output = describe_output(input, self.format.unwrap_or(input.format), operation.output_extent(input)?)
                .with_context(|| format!("cannot write {}", self.output.display()))?;
            anyhow::Ok((source, output))
        };
        open().with_context(|| self.input.display().to_string())
    }
}
