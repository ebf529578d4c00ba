//! A job's memory and textures on the device, and the arguments that their names stand for.

use anyhow::{Context, Result, anyhow, bail};
use texfetch::{Argument, Buffer, Device, Image, MipmappedArray, Pitched, ResourceDesc, Texture};

use crate::console::unknown;
use crate::data::{self, Outputs};
use crate::job::{self, Job, Kind, Memory, Named, Value};

pub struct Resources<'a> {
    gpu: Device,
    job: &'a Job,
    memory: Named<Allocation<'a>>,
    textures: Named<Texture>,
}

struct Allocation<'a> {
    memory: &'a Memory,
    handle: Handle,
}

enum Handle {
    Buffer(Buffer<u8>),
    Pitched(Pitched<u8>),
    /// A plain array is one with a single level.
    Array(MipmappedArray),
    Image(Image),
}

/// Evaluates `$body` with one level of a handle as `$region`, whichever type that has.
macro_rules! with_level {
    ($handle:expr, $level:expr, |$region:ident| $body:expr) => {
        match &$handle {
            Handle::Buffer($region) => $body,
            Handle::Pitched($region) => $body,
            Handle::Image($region) => $body,
            Handle::Array(array) => array.level($level).and_then(|$region| $body),
        }
    };
}

impl<'a> Resources<'a> {
    /// `early` has the contents of the first entries of the job's memory.
    pub fn new(gpu: &Device, job: &'a Job, early: Vec<Vec<Vec<u8>>>) -> Result<Self> {
        let mut early = early.into_iter();
        let memory = job.memory.try_map("memory", |memory| {
            let handle = Handle::new(gpu, memory, job.is_opencl())?;
            let contents = early.next().map_or_else(|| data::contents(memory, &job.folder), Ok)?;
            for (level, bytes) in (0..).zip(contents) {
                with_level!(handle, level, |region| region.write(&bytes))?;
            }
            Ok(Allocation { memory, handle })
        })?;
        let texture = |texture: &job::Texture| {
            Ok(gpu.texture(&memory.find("memory", &texture.memory)?.resource()?, &texture.desc()?)?)
        };
        let textures = job.textures.try_map("texture", texture)?;
        Ok(Self { gpu: gpu.clone(), job, memory, textures })
    }

    pub fn argument(&self, value: &Value) -> Result<Argument> {
        Ok(match value {
            Value::Null => Argument::NULL,
            &Value::Bool(flag) => flag.into(),
            &Value::Signed(number) => number.into(),
            &Value::Unsigned(number) => number.into(),
            &Value::Float(number) => number.into(),
            Value::Text(name) => self.named(name)?,
            Value::List(items) => items.iter().map(|item| self.argument(item)).collect::<Result<Vec<_>>>()?.into(),
            Value::Object(fields) if fields.names().eq(["local"]) => match fields.get("local") {
                Some(&Value::Unsigned(bytes)) if let Ok(bytes) = bytes.try_into() => Argument::local(bytes),
                _ => bail!("`local` must be a number of bytes"),
            },
            Value::Object(fields) => {
                let fields = fields.try_map("field", |value| self.argument(value))?;
                Argument::fields(fields.iter().map(|(name, argument)| (name.as_str(), argument.clone())))
            }
        })
    }

    fn named(&self, text: &str) -> Result<Argument> {
        if let Some(texture) = self.textures.get(text) {
            return Ok(texture.into());
        }
        if let Some(sampler) = self.job.samplers.get(text) {
            return Ok(sampler.sampler().into());
        }
        let (name, part) = text.split_once('.').map_or((text, None), |(name, part)| (name, Some(part)));
        let Some(Allocation { memory, handle }) = self.memory.get(name) else {
            if text.parse::<f64>().is_ok() {
                bail!("\"{text}\" names nothing: write a number without quotes");
            }
            let known = self.memory.names().chain(self.textures.names()).chain(self.job.samplers.names());
            return Err(anyhow!(unknown("name", text, known)));
        };
        Ok(match (handle, part) {
            (Handle::Buffer(buffer), None) => buffer.into(),
            (Handle::Pitched(pitched), None) => pitched.into(),
            (Handle::Image(image), None) => image.into(),
            (Handle::Buffer(_), Some("pitch")) => memory.row_bytes().into(),
            (Handle::Pitched(pitched), Some("pitch")) => pitched.pitch().into(),
            (Handle::Array(array), _) if let Ok(level) = part.unwrap_or("0").parse() => {
                (&self.gpu.surface(&array.level(level)?)?).into()
            }
            _ => bail!("`{text}` names nothing: a buffer or pitched memory has `.pitch`, and an array has levels"),
        })
    }

    pub fn save(&self, outputs: &mut Outputs<'_>) -> Result<()> {
        for (name, Allocation { memory, handle }) in self.memory.iter().filter(|(_, it)| it.memory.save) {
            for level in 0..memory.levels {
                outputs.add(name, memory, level, &with_level!(*handle, level, |region| region.read())?)?;
            }
        }
        Ok(())
    }

    pub fn invalidate_copies(&self) -> Result<()> {
        let invalidate = |handle: &Handle| with_level!(*handle, 0, |region| region.invalidate_copies());
        Ok(self.memory.iter().try_for_each(|(_, allocation)| invalidate(&allocation.handle))?)
    }
}

impl Handle {
    fn new(gpu: &Device, memory: &Memory, is_opencl: bool) -> Result<Self> {
        let shape = memory.array_shape();
        Ok(match memory.kind {
            Kind::Buffer => Self::Buffer(gpu.alloc(memory.bytes(0))?),
            Kind::Pitched => {
                let [_, height, depth] = shape.extent.sizes();
                let row = memory.row_bytes().try_into().ok().context("a row must be shorter than 4 GiB")?;
                Self::Pitched(gpu.alloc_pitched_3d(row, height, depth)?)
            }
            Kind::Array if is_opencl => {
                let (format, desc) = memory.image()?;
                Self::Image(gpu.image(format, &desc)?)
            }
            Kind::Array | Kind::MipmappedArray => {
                Self::Array(gpu.alloc_mipmapped_untyped(memory.format()?, shape, memory.levels)?)
            }
        })
    }
}

impl Allocation<'_> {
    fn resource(&self) -> Result<ResourceDesc> {
        let (format, [width, height, _]) = (self.memory.format()?.into(), self.memory.array_shape().extent.sizes());
        Ok(match &self.handle {
            Handle::Buffer(buffer) => {
                ResourceDesc::Linear { memory: buffer.clone(), format, size_in_bytes: buffer.len() }
            }
            Handle::Pitched(rows) => {
                ResourceDesc::Pitch2D { memory: rows.bytes()?, format, width, height, pitch_in_bytes: rows.pitch() }
            }
            Handle::Array(array) if self.memory.kind == Kind::Array => ResourceDesc::Array(array.level(0)?),
            Handle::Array(array) => ResourceDesc::MipmappedArray(array.clone()),
            Handle::Image(_) => bail!("OpenCL has no textures: pass the array itself, and a sampler"),
        })
    }
}
