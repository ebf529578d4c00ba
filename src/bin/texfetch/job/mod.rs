//! A job file as data, with every check that needs no device. `docs/jobs.md` describes the format.

mod json;
mod memory;
mod sampling;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use texfetch::Source;

pub use json::{Named, Value};
pub use memory::{Kind, Memory, Scalar, numpy_shape};
use sampling::Sampler;
pub use sampling::Texture;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a job: an object with `source` and `launches`")]
pub struct Job {
    /// What its paths are relative to.
    #[serde(skip)]
    pub folder: PathBuf,
    source: PathBuf,
    #[serde(default)]
    defines: Named<Value>,
    #[serde(default)]
    include_dirs: Vec<PathBuf>,
    #[serde(default)]
    pub memory: Named<Memory>,
    #[serde(default)]
    pub textures: Named<Texture>,
    #[serde(default)]
    pub samplers: Named<Sampler>,
    #[serde(default)]
    pub constants: Named<Value>,
    pub launches: Vec<Launch>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a launch: an object with `kernel`, its size and `args`")]
pub struct Launch {
    pub kernel: String,
    grid: Option<Vec<u32>>,
    block: Option<Vec<u32>>,
    global: Option<Vec<u32>>,
    local: Option<Vec<u32>>,
    offset: Option<Vec<u32>>,
    pub shared: Option<u32>,
    #[serde(default)]
    pub args: Vec<Value>,
    #[serde(default)]
    pub constants: Named<Value>,
}

/// The sizes of a launch, each with three axes.
pub struct Geometry {
    pub count: Count,
    pub block: Option<[u32; 3]>,
    pub offset: Option<[u32; 3]>,
}

#[derive(Clone, Copy)]
pub enum Count {
    Blocks([u32; 3]),
    /// With the number of axes that the job gives, which an OpenCL kernel can ask for.
    Threads([u32; 3], usize),
}

impl Job {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).context("cannot read the job")?;
        let mut job: Self = json::parse(&encoding_rs::UTF_8.decode(&bytes).0)?;
        job.folder = path.parent().map(Path::to_owned).unwrap_or_default();
        for (name, memory) in &job.memory {
            // Names become file names, and a dot starts a level or `pitch`.
            let is_plain = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
            ensure!(
                !name.is_empty() && name.chars().all(is_plain),
                "`{name}` cannot name memory: use letters, digits, `_` and `-`"
            );
            memory.check(job.is_opencl()).with_context(|| format!("memory `{name}`"))?;
        }
        for (name, texture) in &job.textures {
            job.memory.find("memory", &texture.memory).with_context(|| format!("texture `{name}`"))?;
        }
        for (name, _) in &job.samplers {
            let is_taken = job.memory.get(name).is_some() || job.textures.get(name).is_some();
            ensure!(!is_taken, "sampler `{name}` has the name of memory or of a texture");
        }
        for (index, launch) in job.launches.iter().enumerate() {
            launch.geometry().with_context(|| launch.title(index))?;
        }
        Ok(job)
    }

    /// Whether its arrays are images.
    pub fn is_opencl(&self) -> bool {
        self.source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl"))
    }

    pub fn source(&self) -> Result<Source> {
        let folders = self.include_dirs.iter().map(|folder| self.folder.join(folder));
        let mut source = folders.fold(Source::file(self.folder.join(&self.source)), Source::include_dir);
        for (name, value) in &self.defines {
            source = match value {
                Value::Text(text) => source.define(name, text),
                Value::Bool(flag) => source.define(name, u8::from(*flag)),
                Value::Signed(number) => source.define(name, number),
                Value::Unsigned(number) => source.define(name, number),
                // This form keeps the point of a whole number.
                Value::Float(number) => source.define(name, format!("{number:?}")),
                _ => bail!("the macro `{name}` must be defined as a string or a number"),
            };
        }
        Ok(source)
    }
}

impl Launch {
    /// What errors call it.
    pub fn title(&self, index: usize) -> String {
        format!("launch {} (`{}`)", index + 1, self.kernel)
    }

    pub fn geometry(&self) -> Result<Geometry> {
        let offset = self.offset.as_deref().map(|offset| padded("offset", offset, 0)).transpose()?;
        match (&self.grid, &self.block, &self.global, &self.local) {
            (Some(grid), Some(block), None, None) => {
                let (grid, block) = (padded("grid", grid, 1)?, padded("block", block, 1)?);
                Ok(Geometry { count: Count::Blocks(grid), block: Some(block), offset })
            }
            (None, None, Some(global), local) => {
                let count = Count::Threads(padded("global", global, 1)?, global.len());
                for (field, numbers) in [("local", local), ("offset", &self.offset)] {
                    let (given, needed) = (numbers.as_ref().map_or(global.len(), Vec::len), global.len());
                    ensure!(given == needed, "`{field}` must have as many numbers as `global`: {needed}, not {given}");
                }
                let block = local.as_deref().map(|local| padded("local", local, 1)).transpose()?;
                Ok(Geometry { count, block, offset })
            }
            _ => bail!("give `grid` and `block`, or else `global` with an optional `local`"),
        }
    }
}

/// A list of one to `N` items, filled up with `rest`.
fn padded<T: Copy, const N: usize>(field: &str, items: &[T], rest: T) -> Result<[T; N]> {
    ensure!((1..=N).contains(&items.len()), "`{field}` takes 1 to {N} items, not {}", items.len());
    Ok(std::array::from_fn(|at| items.get(at).copied().unwrap_or(rest)))
}
