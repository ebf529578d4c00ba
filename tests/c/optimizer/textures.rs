//! The textures of a random kernel, and its stencils of fetches from them or from images.

use half::f16;
use texfetch::{AddressMode, ArrayShape, Format, Precision, ResourceDesc, Result, Scalar, TextureDesc};

use super::case::{Case, Theme};
use super::memory::type_name;

/// Float texels are whole numbers below this, so that blends in quarters and their sums are exact.
const TEXEL_LIMIT: usize = 16;
/// What a sampler may add to such a blend, since it is given the position as a fraction of the size.
const POSITION_ERROR: f32 = 1e-3;

pub const SCALARS: [(Scalar, &str); 9] = [
    (Scalar::U8, "uchar"),
    (Scalar::I8, "char"),
    (Scalar::U16, "ushort"),
    (Scalar::I16, "short"),
    (Scalar::U32, "uint"),
    (Scalar::I32, "int"),
    (Scalar::F16, "float"),
    (Scalar::F32, "float"),
    (Scalar::F32, "float"),
];

/// A texture, or an image with its sampler.
#[derive(Clone)]
pub struct Sampled {
    /// The call, with `@` for its coordinates.
    pub call: String,
    pub rank: usize,
    pub is_layered: bool,
    pub coordinates: Coordinates,
    pub lanes: usize,
    pub returns_floats: bool,
    /// How far two ways of making one fetch may be apart.
    pub error: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Coordinates {
    Integer,
    Texels,
    Normalized,
}

/// A sampler's weights have 8 bits, and it may blend 8-bit texels in as few.
pub fn fetch_error(normalizes: bool, is_linear: bool, coordinates: Coordinates) -> f32 {
    match (normalizes, is_linear) {
        (true, true) => 4.0 / 256.0,
        (true, false) => 1e-4,
        (false, true) if coordinates == Coordinates::Normalized => TEXEL_LIMIT as f32 / 256.0,
        (false, true) => POSITION_ERROR,
        (false, false) => 0.0,
    }
}

impl Case<'_> {
    pub fn texels(&mut self, format: Format, count: usize) -> Vec<u8> {
        let scalars = 0..count * format.channels() as usize;
        let mut small = || self.random.below(TEXEL_LIMIT) as f32;
        match format.scalar() {
            Scalar::F32 => scalars.flat_map(|_| small().to_le_bytes()).collect(),
            Scalar::F16 => scalars.flat_map(|_| f16::from_f32(small()).to_le_bytes()).collect(),
            _ => self.bytes(count * format.bytes() as usize),
        }
    }

    /// About as large as the grid, so that stencils cross every edge. Unused axes are 0.
    pub fn extent(&mut self, rank: usize, is_layered: bool) -> [u32; 3] {
        [0, 1, 2].map(|axis| match self.random.below(4) {
            _ if axis >= rank => u32::from(axis == 2 && is_layered) * 3,
            0 => 1 + self.random.below(9) as u32,
            _ => self.size[axis].clamp(3, 255) - 1 + self.random.below(3) as u32,
        })
    }

    pub fn add_texture(&mut self, index: usize) -> Result<()> {
        let is_table = self.theme == Theme::Tables && index == 0;
        let (scalar, name) = self.random.pick(&SCALARS);
        let scalar = if is_table && scalar.bytes() == 4 { Scalar::F32 } else { scalar };
        let format = Format::new(scalar, self.random.pick(&[1, 1, 2, 4]))?;
        let kinds =
            ["1D", "2D", "2D", "2D", "2D", "pitched", "pitched", "pitched", "3D", "1DLayered", "2DLayered", "linear"];
        let kind = if is_table { "1D" } else { self.random.pick(&kinds) };
        let (function, rank) = match kind {
            "pitched" => ("2D", 2),
            "linear" => ("1Dfetch", 1),
            _ => (kind, usize::from(kind.as_bytes()[0] - b'0')),
        };
        let is_layered = kind.ends_with("Layered");
        let extent = self.extent(rank, is_layered);

        let is_float = matches!(scalar, Scalar::F16 | Scalar::F32);
        let normalizes = !is_float && scalar.bytes() < 4 && (is_table || self.random.one_in(3));
        let returns_floats = is_float || normalizes;
        let is_linear = returns_floats && (is_table || self.random.one_in(2));
        let mut desc = self.texture_desc(is_table, returns_floats);
        desc = if normalizes { desc.normalized_float() } else { desc };
        desc = if is_linear { desc.linear() } else { desc };
        let coordinates = match kind {
            "linear" => Coordinates::Integer,
            _ if desc.normalized_coords => Coordinates::Normalized,
            _ => Coordinates::Texels,
        };

        let texture = self.gpu.texture(&self.resource(kind, format, extent)?, &desc)?;
        let note = format!("{kind} {extent:?} of {format}, {desc:?}");
        self.parameter(format!("cudaTextureObject_t t{index}"), texture, note);
        let lanes = format.channels() as usize;
        let call =
            format!("tex{function}<{}>(t{index}, @)", type_name(if returns_floats { "float" } else { name }, lanes));
        let error = fetch_error(normalizes, is_linear, coordinates);
        self.sampled.push(Sampled { call, rank, is_layered, coordinates, lanes, returns_floats, error });
        Ok(())
    }

    fn texture_desc(&mut self, is_table: bool, returns_floats: bool) -> TextureDesc {
        use AddressMode::{Border, Clamp, Mirror, Wrap};
        let modes = if is_table { &[Clamp, Clamp, Clamp, Border][..] } else { &[Clamp, Border, Border, Wrap, Mirror] };
        let precisions = [None, None, None, None, Some(Precision::Exact), Some(Precision::Cuda)];
        let desc = TextureDesc {
            address_mode: [(); 3].map(|()| self.random.pick(modes)),
            normalized_coords: self.random.one_in(if is_table { 2 } else { 6 }),
            precision: self.random.pick(&precisions).filter(|_| !is_table),
            ..TextureDesc::default()
        };
        match (self.random.one_in(2), returns_floats) {
            (true, _) => desc,
            (false, true) => desc.border([1.0, 0.0, 3.0, 2.0]),
            (false, false) => desc.integer_border([200, -3, 70_000, 9]),
        }
    }

    fn resource(&mut self, kind: &str, format: Format, extent: [u32; 3]) -> Result<ResourceDesc> {
        let [width, height, depth] = extent.map(|size| size.max(1) as usize);
        let texel = format.bytes() as usize;
        Ok(match kind {
            "linear" => {
                let memory = self.gpu.upload(&self.texels(format, width))?;
                ResourceDesc::Linear { memory, format: format.into(), size_in_bytes: width * texel }
            }
            "pitched" => {
                let alignment = self.gpu.limits().pitch_alignment(format) as usize;
                let pitch_in_bytes = ((width + self.random.below(3)) * texel).next_multiple_of(alignment);
                let memory = self.gpu.upload(&self.texels(format, pitch_in_bytes / texel * height))?;
                ResourceDesc::Pitch2D {
                    memory,
                    format: format.into(),
                    width: extent[0],
                    height: extent[1],
                    pitch_in_bytes,
                }
            }
            _ => {
                let shape = ArrayShape { extent: extent.into(), layered: kind.ends_with("Layered"), cubemap: false };
                let array = self.gpu.alloc_array_untyped(format, shape)?;
                array.write(&self.texels(format, width * height * depth))?;
                ResourceDesc::Array(array)
            }
        })
    }

    /// Fetches at constant distances from one point.
    pub fn stencil(&mut self) -> String {
        let sampled = self.random.pick(&self.sampled);
        let axes = [0, 1, 2].map(|axis| self.coordinate(axis, sampled.coordinates));
        let layer = self.random.pick(&["1", "(int)z", "(int)x % 5 - 1", "few"]);
        let (is_dense, uses_all_lanes) = (self.random.one_in(2), self.random.one_in(2));
        let taps = (0..self.random.pick(&[1, 2, 3, 4, 6])).map(|tap| {
            let steps = if is_dense { [tap / 2, tap % 2, 0] } else { [(); 3].map(|()| self.random.below(4)) };
            let at = (0..sampled.rank).map(|axis| axes[axis].replace('@', &(steps[axis] as i32 - 1).to_string()));
            let call = sampled.call.replace('@', &self.position(&sampled, at.collect(), layer));
            let lane = if uses_all_lanes { self.random.below(sampled.lanes) } else { 0 };
            let value = format!("{call}{}", if sampled.lanes == 1 { "" } else { [".x", ".y", ".z", ".w"][lane] });
            self.bound += sampled.error * self.turns.iter().product::<u32>() as f32;
            match sampled.returns_floats {
                false => format!("v = v * 31 + {value};\n"),
                true if [0.0, POSITION_ERROR].contains(&sampled.error) && tap % 2 == 0 => {
                    format!("v = v * 31 + (int)(64 * {value} + 0.5f);\n")
                }
                true => format!("f {}= {value};\n", self.random.pick(&["+", "-"])),
            }
        });
        taps.collect()
    }

    /// With `@` for a whole number of texels to add.
    fn coordinate(&mut self, axis: usize, coordinates: Coordinates) -> String {
        let own = ["x", "y", "z"][axis];
        let mut whole = match self.random.below(16) {
            0 => format!("2 * {own}"),
            1 => format!("{own} / 2"),
            2 => format!("w - {own}"),
            3 => format!("{own} - few"),
            4 => "(int)(v % 23) - 4".into(),
            5 => format!("{own} + (few - 1) * 100000000"),
            6 => self.random.pick(&["x", "y", "few"]).into(),
            _ => own.into(),
        };
        if !self.turns.is_empty() && !self.random.one_in(3) {
            whole += &format!(" + i{}", self.random.below(self.turns.len()));
        }
        let fraction = self.random.pick(&["0.5f", "0.5f", "0.5f", "0.0f", "0.25f", "0.75f", "1.0f", "-1.5f"]);
        match (coordinates, self.random.below(6)) {
            (Coordinates::Integer, _) => format!("(int)({whole} + @)"),
            (Coordinates::Normalized, _) => format!("((int)({whole}) + @ + {fraction}) * 0.03125f"),
            (_, 0) => format!("(float)({whole} + @)"),
            (_, 1) => format!("({whole} + @) * 0.5f + {fraction}"),
            (_, 2) => format!("(float)({whole}) + {fraction} + @"),
            _ => format!("({whole} + @) + {fraction}"),
        }
    }

    /// The coordinates and the layer, as CUDA's arguments or as OpenCL's vector.
    fn position(&self, sampled: &Sampled, mut lanes: Vec<String>, layer: &str) -> String {
        lanes.extend(sampled.is_layered.then(|| layer.into()));
        if !self.is_opencl {
            return lanes.join(", ");
        }
        lanes.extend((lanes.len() == 3).then(|| "0".into()));
        let scalar = if sampled.coordinates == Coordinates::Integer { "int" } else { "float" };
        format!("({})({})", type_name(scalar, lanes.len()), lanes.join(", "))
    }
}
