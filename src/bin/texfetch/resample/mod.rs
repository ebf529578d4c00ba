//! `texfetch warp`, `resize` and `remap`: their arguments. `docs/commands.md` describes them.

mod batch;
mod conversion;
mod map;
mod operation;
mod task;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{ArgGroup, Args, ValueEnum};
use map::Map;
use operation::{Geometry, Operation, Rows};
use texfetch::{AddressMode, Extent, ops};

const SIZE: &str = "WxH[xD]";

#[derive(Args)]
#[command(group(ArgGroup::new("transform").required(true)))]
#[command(override_usage = "texfetch warp <IN>... <OUT> <--rotate <DEGREES>|--matrix <A,B,…>> [OPTIONS]")]
pub struct WarpOptions {
    #[command(flatten)]
    files: Files,
    /// Turns anticlockwise about the centre; a volume turns about z
    #[arg(long, value_name = "DEGREES", group = "transform", allow_hyphen_values = true, value_parser = finite)]
    rotate: Option<f64>,
    /// Maps an output pixel to its place in the input, row by row in x, y, z order: 6 or 9 numbers for an image, 12
    /// or 16 for a volume
    #[arg(long, value_name = "A,B,…", group = "transform", allow_hyphen_values = true, value_parser = rows)]
    matrix: Option<Rows>,
    /// The output's size [default: the input's]
    #[arg(long, value_name = SIZE, value_parser = size)]
    size: Option<Extent>,
    #[command(flatten)]
    sampling: Sampling,
}

#[derive(Args)]
#[command(override_usage = "texfetch resize <IN>... <OUT> --size <WxH[xD]> [OPTIONS]")]
pub struct ResizeOptions {
    #[command(flatten)]
    files: Files,
    /// The output's size. Without D, a volume keeps its depth
    #[arg(long, value_name = SIZE, value_parser = size)]
    size: Extent,
    #[command(flatten)]
    sampling: Sampling,
}

#[derive(Args)]
#[command(override_usage = "texfetch remap <IN>... <MAP> <OUT> [OPTIONS]")]
pub struct RemapOptions {
    /// The inputs, then MAP, then the output file or folder. MAP is a .npy of the output's shape, with a last axis of
    /// x, y[, z]
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
}

/// One list, so that options may stand anywhere among the files.
#[derive(Args)]
struct Files {
    /// The inputs (PNG, JPEG, TIFF, OpenEXR or .npy), then the output file or folder
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Args)]
struct Sampling {
    /// How values between pixels are found; cubic is Catmull-Rom
    #[arg(long, default_value = "linear")]
    interpolation: Interpolation,
    /// What lies beyond the input's edges [default: a border of zeros; resize clamps]
    #[arg(long)]
    address: Option<Address>,
    /// A .npy with three axes is a volume, not an image with channels
    #[arg(long)]
    volume: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Interpolation {
    Nearest,
    Linear,
    Cubic,
}

#[derive(Clone, Copy, ValueEnum)]
enum Address {
    Clamp,
    Border,
    Wrap,
    Mirror,
}

pub fn warp(options: &WarpOptions) -> Result<ExitCode> {
    let geometry = match options.matrix {
        Some(rows) => Geometry::Matrix(rows, options.size),
        None => Geometry::Rotation(options.rotate.expect("clap requires one of the two"), options.size),
    };
    let (inputs, [output]) = split(&options.files.paths, "IN and OUT")?;
    batch::run(inputs, output, &options.sampling.of(geometry))
}

pub fn resize(options: &ResizeOptions) -> Result<ExitCode> {
    let (inputs, [output]) = split(&options.files.paths, "IN and OUT")?;
    batch::run(inputs, output, &options.sampling.of(Geometry::Resize(options.size)))
}

pub fn remap(options: &RemapOptions) -> Result<ExitCode> {
    let (inputs, [map, output]) = split(&options.paths, "IN, MAP and OUT")?;
    let map = Map::read(map).with_context(|| format!("the map {}", map.display()))?;
    batch::run(inputs, output, &options.sampling.of(Geometry::Remap(map)))
}

/// The inputs, and the `N` paths that follow them.
fn split<'a, const N: usize>(paths: &'a [PathBuf], needed: &str) -> Result<(&'a [PathBuf], &'a [PathBuf; N])> {
    let parts = paths.split_last_chunk().filter(|(inputs, _)| !inputs.is_empty());
    parts.with_context(|| format!("a path is missing: give {needed}"))
}

impl Sampling {
    fn of(&self, geometry: Geometry) -> Operation {
        let interpolation = match self.interpolation {
            Interpolation::Nearest => ops::Interpolation::Nearest,
            Interpolation::Linear => ops::Interpolation::Linear,
            Interpolation::Cubic => ops::Interpolation::Cubic,
        };
        let address = self.address.map(|address| match address {
            Address::Clamp => AddressMode::Clamp,
            Address::Border => AddressMode::Border,
            Address::Wrap => AddressMode::Wrap,
            Address::Mirror => AddressMode::Mirror,
        });
        let options = ops::Options { interpolation, address, ..ops::Options::default() };
        Operation { geometry, options, is_volume: self.volume }
    }
}

fn finite(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.with_context(|| format!("`{text}` is not a finite number"))
}

fn rows(text: &str) -> Result<Rows> {
    let numbers = text.split(',').map(finite).collect::<Result<Vec<_>>>()?;
    Ok(Rows { matrix: ops::Matrix::from_rows(&numbers)?, count: numbers.len() })
}

fn size(text: &str) -> Result<Extent> {
    let sizes = text.split(['x', 'X', '×']).map(|size| size.trim().parse().ok().filter(|&size: &u32| size > 0));
    match sizes.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[width, height]) => Some([width, height].into()),
        Some(&[width, height, depth]) => Some([width, height, depth].into()),
        _ => None,
    }
    .context("expected two or three whole numbers above 0, as in 640x480 or 64x64x32")
}
