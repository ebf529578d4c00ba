//! OpenCL's image functions on PoCL, over images of their own and over buffers.

use serde::Deserialize;
use texfetch::{
    AddressingMode, ChannelOrder, ChannelType, Device, FilterMode, Format, Image, ImageDesc, ImageFormat, ImageType,
    Result, Sampler, Scalar,
};

use super::fetch::{Number, Samples, encode, random_bytes};
use super::from_hex;

#[derive(Deserialize)]
pub(super) struct Case {
    pub name: String,
    function: String,
    image: Recorded,
    coordinates: Option<String>,
    sampler: Option<RecordedSampler>,
    #[serde(default)]
    args: Vec<Vec<Number>>,
    #[serde(default)]
    values: Vec<Vec<Number>>,
    #[serde(default)]
    expect: Vec<Vec<Number>>,
    #[serde(default)]
    tolerance: Vec<Number>,
    result_channels: Option<usize>,
    origin: Option<Vec<u32>>,
    region: Option<Vec<u32>>,
    color: Option<[Number; 4]>,
    r#final: Option<String>,
}

#[derive(Deserialize)]
struct Recorded {
    r#type: String,
    order: String,
    channel_type: String,
    extent: [u32; 3],
    random: u32,
}

#[derive(Deserialize)]
struct RecordedSampler {
    normalized_coords: bool,
    addressing_mode: String,
    filter_mode: String,
}

/// The variant whose name is `name` but for case and underscores, after `prefix`.
fn named<T: std::fmt::Debug + Copy>(variants: &[T], prefix: &str, name: &str) -> T {
    let name = format!("{prefix}{}", name.replace('_', ""));
    *variants.iter().find(|variant| format!("{variant:?}").eq_ignore_ascii_case(&name)).unwrap()
}

impl Recorded {
    fn create(&self, gpu: &Device, over_buffer: bool) -> Result<Image> {
        use {ChannelOrder::*, ChannelType::*, ImageType::*};
        let types = [
            SnormInt8,
            SnormInt16,
            UnormInt8,
            UnormInt16,
            SignedInt8,
            SignedInt16,
            SignedInt32,
            UnsignedInt8,
            UnsignedInt16,
            UnsignedInt32,
            HalfFloat,
            Float,
        ];
        let order = named(&[R, A, Rg, Rgba, Bgra, Argb], "", &self.order);
        let format = ImageFormat { order, channel_type: named(&types, "", &self.channel_type) };
        let image_type =
            named(&[Image1D, Image1DBuffer, Image1DArray, Image2D, Image2DArray, Image3D], "image", &self.r#type);
        let (desc, stored) = (ImageDesc::new(image_type, self.extent), format.stored()?);
        let bytes = random_bytes(stored.scalar(), self.random, desc.extent.texels() * u64::from(stored.channels()));
        if over_buffer {
            return gpu.image_over(&gpu.upload(&bytes)?, format, &desc);
        }
        let image = gpu.image(format, &desc)?;
        image.write(&bytes).map(|()| image)
    }
}

impl RecordedSampler {
    fn sampler(&self) -> Sampler {
        use AddressingMode::*;
        Sampler {
            normalized_coords: self.normalized_coords,
            addressing_mode: named(&[None, ClampToEdge, Clamp, Repeat, MirroredRepeat], "", &self.addressing_mode),
            filter_mode: if self.filter_mode == "linear" { FilterMode::Linear } else { FilterMode::Point },
            ..Sampler::default()
        }
    }
}

impl Case {
    fn lane(&self) -> Scalar {
        match &self.image.channel_type {
            signed if signed.starts_with("SIGNED") => Scalar::I32,
            unsigned if unsigned.starts_with("UNSIGNED") => Scalar::U32,
            _ => Scalar::F32,
        }
    }

    fn fill(&self, image: &Image) -> Result<()> {
        // The layer of a 1D array is its z here.
        let axes = |given: &Option<Vec<u32>>, unused| match (given.as_deref().unwrap(), self.image.r#type.as_str()) {
            (&[x, layer], "1d_array") => [x, unused, layer],
            (given, _) => [0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(unused)),
        };
        let (origin, extent, color) = (axes(&self.origin, 0), axes(&self.region, 1), self.color.unwrap());
        match self.lane() {
            Scalar::I32 => image.fill_color(origin, extent, color.map(|channel| channel.0 as i32)),
            Scalar::U32 => image.fill_color(origin, extent, color.map(|channel| channel.0 as u32)),
            _ => image.fill_color(origin, extent, color.map(|channel| channel.0 as f32)),
        }
    }

    /// Runs the reads or the writes, and returns the values.
    fn call(&self, gpu: &Device, image: &Image) -> Result<Samples> {
        let scalar = if self.coordinates.as_deref() == Some("float") { Scalar::F32 } else { Scalar::I32 };
        let (coordinate, value) = (Format::new(scalar, self.args[0].len() as u32)?, Format::new(self.lane(), 4)?);
        let [coordinate_bits, value_bits] =
            [coordinate, value].map(|format| Format::new(Scalar::U32, format.channels()).unwrap());
        let (function, at) = (&self.function, format!("bitcast<{coordinate}>(load(args, id.x))"));
        let call = match &self.sampler {
            _ if function.starts_with("write") => {
                format!("{function}(image, {at}, bitcast<{value}>(load(values, id.x)))")
            }
            Some(_) => format!("store(values, id.x, bitcast<vec4u>({function}(image, how, {at})))"),
            None => format!("store(values, id.x, bitcast<vec4u>({function}(image, {at})))"),
        };
        let module = gpu.wgsl(&format!(
            "var image: image{}_t;
             var how: sampler_t;
             var args: buffer<{coordinate_bits}>;
             var values: buffer<{value_bits}>;
             @compute @workgroup_size(1) fn call(@builtin(global_invocation_id) id: vec3u) {{ {call}; }}",
            self.image.r#type
        ))?;
        let words = |scalar, rows: &[Vec<Number>]| {
            gpu.upload(&encode(scalar, rows.iter().flatten().map(|number| number.0)))?.cast::<u32>()
        };
        let values =
            if self.values.is_empty() { gpu.alloc(4 * self.args.len())? } else { words(self.lane(), &self.values)? };
        (module.kernel("call")?.bind("image", image).bind("args", &words(scalar, &self.args)?).bind("values", &values))
            .bind("how", self.sampler.as_ref().map(RecordedSampler::sampler))
            .launch([self.args.len() as u32])?;
        Ok(Samples::decode(value, &values.read()?))
    }

    pub fn fault(&self, gpu: &Device, over_buffer: bool) -> Result<Option<String>> {
        let image = self.image.create(gpu, over_buffer)?;
        if self.function == "fill" {
            self.fill(&image)?;
        } else {
            let mut samples = self.call(gpu, &image)?;
            samples.values.iter_mut().for_each(|channels| channels.truncate(self.result_channels.unwrap_or(4)));
            if self.r#final.is_none() {
                return Ok(samples.first_miss(&self.expect, &self.tolerance));
            }
        }
        let (got, expected) = (image.read()?, from_hex(self.r#final.as_ref().unwrap()));
        Ok((got != expected).then(|| format!("the image holds {got:02x?}, not {expected:02x?}")))
    }
}
