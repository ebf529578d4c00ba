//! One recorded fetch case, as `tests/recordings/README.md` describes it, and how to run it.

use serde::{Deserialize, Serialize};
use texfetch::{
    AddressMode, ArrayShape, BlockFormat, Device, FilterMode, Format, ReadMode, ResourceDesc, ResourceViewDesc, Result,
    Scalar, Texture, TextureDesc, ViewFormat, f16,
};

/// The most arguments of a fetch: those of `texCubemapLayeredGrad`.
const MOST_ARGUMENTS: usize = 10;

/// A JSON number, or `"nan"`, `"inf"` or `"-inf"`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "serde_json::Value", into = "serde_json::Value")]
pub struct Number(pub f64);

impl TryFrom<serde_json::Value> for Number {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        number.map(Self).ok_or_else(|| format!("{value} is no number"))
    }
}

impl From<Number> for serde_json::Value {
    fn from(Number(number): Number) -> Self {
        if number.is_finite() { number.into() } else { number.to_string().to_lowercase().into() }
    }
}

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    pub fetch: String,
    pub resource: Memory,
    pub texture: Descriptor,
    view: Option<View>,
    result_channels: Option<u32>,
    args: Vec<Vec<Number>>,
    #[serde(default)]
    pub expect: Vec<Vec<Number>>,
    #[serde(default)]
    tolerance: Vec<Number>,
    error: Option<String>,
}

#[derive(Deserialize)]
pub struct Memory {
    #[serde(rename = "type")]
    kind: String,
    scalar: String,
    channels: u32,
    extent: [u32; 3],
    flags: Vec<String>,
    levels: u32,
    #[serde(default)]
    texels: Vec<Number>,
    random: Option<u32>,
}

#[derive(Deserialize)]
pub struct Descriptor {
    address_mode: [String; 3],
    filter_mode: String,
    read_mode: String,
    normalized_coords: bool,
    srgb: bool,
    border_color: [Number; 4],
    mipmap_filter_mode: String,
    mipmap_level_bias: Number,
    mipmap_level_clamp: [Number; 2],
    seamless_cubemap: bool,
    #[serde(default)]
    max_anisotropy: u32,
}

#[derive(Deserialize)]
struct View {
    format: String,
    extent: [u32; 3],
    levels: [u32; 2],
    layers: [u32; 2],
}

/// A format such as `f16x4`.
pub fn parse_format(name: &str) -> Format {
    let (scalar, channels) = name.split_once('x').expect("a scalar and a channel count");
    Format::new(Scalar::from_name(scalar).expect("a scalar"), channels.parse().expect("a count")).expect("a format")
}

pub fn encode(scalar: Scalar, values: impl Iterator<Item = f64>) -> Vec<u8> {
    let bits = |value: f64| match scalar {
        Scalar::F16 => f16::from_f64(value).to_bits().into(),
        Scalar::F32 => (value as f32).to_bits(),
        _ => value as i64 as u32,
    };
    values.flat_map(|value| bits(value).to_le_bytes().into_iter().take(scalar.bytes() as usize)).collect()
}

/// The scalars that a seed stands for.
pub fn random_bytes(scalar: Scalar, seed: u32, count: u64) -> Vec<u8> {
    let value = |index: u64| {
        let x = (index as u32).wrapping_add(seed.wrapping_mul(0x9e37_79b9));
        let x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
        let x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
        let hash = x ^ x >> 16;
        if matches!(scalar, Scalar::F16 | Scalar::F32) {
            f64::from(hash >> 8) / f64::from(1 << 24)
        } else {
            hash.into()
        }
    };
    encode(scalar, (0..count).map(value))
}

/// The channels that a kernel stored for each sample.
pub struct Samples {
    pub values: Vec<Vec<Number>>,
    are_floats: bool,
}

impl Samples {
    /// `format` has `f32`, `i32` or `u32` channels.
    pub fn decode(format: Format, words: &[u32]) -> Self {
        let number = |&bits: &u32| match format.scalar() {
            Scalar::F32 => Number(f32::from_bits(bits).into()),
            Scalar::I32 => Number(bits.cast_signed().into()),
            _ => Number(bits.into()),
        };
        let values =
            words.chunks(format.channels() as usize).map(|sample| sample.iter().map(number).collect()).collect();
        Self { values, are_floats: format.scalar() == Scalar::F32 }
    }

    /// Whether a sample is within `allowed` of its recording. A NaN equals any other.
    pub fn is_close(&self, sample: usize, expect: &[Number], allowed: f64) -> bool {
        let is_close = |(&Number(got), &Number(want)): (&Number, &Number)| {
            // A recording has the shortest decimal of each f32.
            let want = if self.are_floats { f64::from(want as f32) } else { want };
            allowed == f64::INFINITY || got == want || got.is_nan() && want.is_nan() || (got - want).abs() <= allowed
        };
        self.values[sample].len() == expect.len() && self.values[sample].iter().zip(expect).all(is_close)
    }

    /// Describes the first sample that is beyond its tolerance.
    pub fn first_miss(&self, expect: &[Vec<Number>], tolerance: &[Number]) -> Option<String> {
        let sample =
            (0..tolerance.len()).find(|&sample| !self.is_close(sample, &expect[sample], tolerance[sample].0))?;
        let [got, want] = [&self.values[sample], &expect[sample]].map(|channels| serde_json::json!(channels));
        Some(format!("sample {sample} gave {got}, expected {want} within {}", tolerance[sample].0))
    }
}

impl Memory {
    pub fn allocate(&self, gpu: &Device) -> Result<ResourceDesc> {
        let scalar = Scalar::from_name(&self.scalar).expect("a scalar");
        let (format, has) =
            (Format::new(scalar, self.channels)?, |flag: &str| self.flags.iter().any(|known| known == flag));
        let shape = ArrayShape { extent: self.extent.into(), layered: has("layered"), cubemap: has("cubemap") };
        let texels = |level| shape.level(level).extent.texels();
        let bytes = match self.random {
            Some(seed) => {
                random_bytes(scalar, seed, (0..self.levels).map(texels).sum::<u64>() * u64::from(self.channels))
            }
            None => encode(scalar, self.texels.iter().map(|texel| texel.0)),
        };
        let [width, height, _] = self.extent;
        Ok(match self.kind.as_str() {
            "linear" => {
                ResourceDesc::Linear { memory: gpu.upload(&bytes)?, format: format.into(), size_in_bytes: bytes.len() }
            }
            "pitch2d" => {
                let rows = gpu.alloc_pitched::<u8>(width * format.bytes(), height)?;
                rows.write(&bytes)?;
                ResourceDesc::Pitch2D {
                    memory: rows.bytes()?,
                    format: format.into(),
                    width,
                    height,
                    pitch_in_bytes: rows.pitch(),
                }
            }
            "array" => {
                let array = gpu.alloc_array_untyped(format, shape)?;
                array.write(&bytes)?;
                ResourceDesc::Array(array)
            }
            _ => {
                let (array, mut rest) = (gpu.alloc_mipmapped_untyped(format, shape, self.levels)?, &bytes[..]);
                for level in 0..self.levels {
                    let length = texels(level) as usize * format.bytes() as usize;
                    array.level(level)?.write(rest.split_off(..length).expect("texels for each level"))?;
                }
                ResourceDesc::MipmappedArray(array)
            }
        })
    }
}

impl Descriptor {
    fn desc(&self) -> TextureDesc {
        let filter = |name: &str| if name == "linear" { FilterMode::Linear } else { FilterMode::Point };
        TextureDesc {
            address_mode: self.address_mode.each_ref().map(|mode| match mode.as_str() {
                "wrap" => AddressMode::Wrap,
                "mirror" => AddressMode::Mirror,
                "border" => AddressMode::Border,
                _ => AddressMode::Clamp,
            }),
            filter_mode: filter(&self.filter_mode),
            read_mode: if self.read_mode == "element_type" { ReadMode::ElementType } else { ReadMode::NormalizedFloat },
            srgb: self.srgb,
            border_color: self.border_color.map(|channel| channel.0 as f32),
            normalized_coords: self.normalized_coords,
            max_anisotropy: self.max_anisotropy,
            mipmap_filter_mode: filter(&self.mipmap_filter_mode),
            mipmap_level_bias: self.mipmap_level_bias.0 as f32,
            min_mipmap_level_clamp: self.mipmap_level_clamp[0].0 as f32,
            max_mipmap_level_clamp: self.mipmap_level_clamp[1].0 as f32,
            seamless_cubemap: self.seamless_cubemap,
            precision: None,
        }
    }
}

impl View {
    fn desc(&self) -> ResourceViewDesc {
        const BLOCKS: [&str; 10] = ["bc1", "bc2", "bc3", "bc4u", "bc4s", "bc5u", "bc5s", "bc6hu", "bc6hs", "bc7"];
        let block = BLOCKS.iter().position(|&name| name == self.format).map(|at| BlockFormat::ALL[at]);
        ResourceViewDesc {
            format: block.map_or_else(|| parse_format(&self.format).into(), ViewFormat::Compressed),
            extent: self.extent.into(),
            first_mipmap_level: self.levels[0],
            last_mipmap_level: self.levels[1],
            first_layer: self.layers[0],
            last_layer: self.layers[1],
        }
    }
}

impl Case {
    fn texture(&self, gpu: &Device) -> Result<Texture> {
        let (resource, desc) = (self.resource.allocate(gpu)?, self.texture.desc());
        match &self.view {
            Some(view) => gpu.texture_view(&resource, &desc, &view.desc()),
            None => gpu.texture(&resource, &desc),
        }
    }

    /// The type of each argument of the fetch, and how many numbers it takes.
    fn parameters(&self) -> Vec<(&'static str, usize)> {
        let fetch = self.fetch.as_str();
        let rank = if fetch.contains("Cubemap") { 3 } else { usize::from(fetch.as_bytes()[3] - b'0') };
        let mut parameters = vec![(if fetch == "tex1Dfetch" { "i32" } else { "f32" }, 1); rank];
        parameters.extend((fetch.contains("Layered") || fetch.ends_with("gather")).then_some(("i32", 1)));
        parameters.extend(fetch.ends_with("Lod").then_some(("f32", 1)));
        parameters.extend(fetch.ends_with("Grad").then_some([("f32", rank); 2]).into_iter().flatten());
        parameters
    }

    /// The channels of each sample.
    pub fn run(&self, gpu: &Device) -> Result<Samples> {
        let (texture, parameters) = (self.texture(gpu)?, self.parameters());
        let is_wide =
            self.fetch == "tex2Dgather" || self.view.as_ref().is_some_and(|view| view.format.starts_with("bc"));
        let channels = self.result_channels.unwrap_or(if is_wide { 4 } else { texture.result_format().channels() });
        let result = Format::new(texture.result_format().scalar(), channels)?;

        let mut next = 0..;
        let mut argument = |&(scalar, count): &(&str, usize)| {
            let loads = next
                .by_ref()
                .take(count)
                .map(|at| format!("bitcast<{scalar}>(load(args, {MOST_ARGUMENTS} * id.x + {at}))"));
            format!(
                "{}({})",
                if count > 1 { format!("vec{count}") } else { String::new() },
                loads.collect::<Vec<_>>().join(", ")
            )
        };
        let (fetch, arguments) = (&self.fetch, parameters.iter().map(&mut argument).collect::<Vec<_>>().join(", "));
        let module = gpu.wgsl(&format!(
            "var tex: texture_object<{result}>;
             var args: buffer<u32>;
             var out: buffer<{result}>;

             @compute @workgroup_size(32)
             fn replay(@builtin(global_invocation_id) id: vec3u) {{
                 store(out, id.x, {fetch}(tex, {arguments}));
             }}"
        ))?;

        let scalars: Vec<_> = parameters.iter().flat_map(|&(scalar, count)| vec![scalar; count]).collect();
        let mut words = vec![0; MOST_ARGUMENTS * self.args.len()];
        for (words, numbers) in words.chunks_mut(MOST_ARGUMENTS).zip(&self.args) {
            for ((word, &Number(number)), &scalar) in words.iter_mut().zip(numbers).zip(&scalars) {
                *word = if scalar == "i32" { number as i64 as u32 } else { (number as f32).to_bits() };
            }
        }
        let out = gpu.alloc::<u32>(channels as usize * self.args.len())?;
        let launch = module.kernel("replay")?.bind("tex", &texture).bind("args", &gpu.upload(&words)?);
        match result.scalar() {
            Scalar::F32 => launch.bind("out", &out.cast::<f32>()?),
            Scalar::I32 => launch.bind("out", &out.cast::<i32>()?),
            _ => launch.bind("out", &out),
        }
        .launch_threads([self.args.len() as u32])?;
        Ok(Samples::decode(result, &out.read()?))
    }

    /// How a result differs from the recording, if the case has one.
    pub fn fault(&self, result: &Result<Samples>) -> Option<String> {
        match (result, &self.error) {
            (Ok(_), Some(error)) => Some(format!("accepted, but CUDA gives {error}")),
            (Ok(got), None) => got.first_miss(&self.expect, &self.tolerance),
            (Err(error), None) if !self.expect.is_empty() => Some(error.to_string()),
            (Err(_), _) => None,
        }
    }
}
