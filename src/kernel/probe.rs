//! Finds out what an adapter's texture unit can be trusted with, since wgpu does not say and vendor names do not tell.
//!
//! At the first use of a class of textures, a small one of that class is read both by the sampler and by the shader.

use bytemuck::Pod;
use half::f16;

use crate::access::{FetchPath, Repairs, TileFormat};
use crate::desc::Sampling;
use crate::device::Cache;
use crate::{
    AddressMode, ArrayShape, Device, Error, FilterMode, Format, Precision, ReadMode, Result, Scalar, Shape,
    TextureDesc, ViewFormat,
};

/// How far a conforming filter may move a point, in texels, or a level.
const NUDGE: f32 = 0.01;
const POINTS: usize = 128;
const NARROWEST: u32 = 1024;
const WILD_COORDINATES: [f32; 7] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -1e30, 3e9, -65537.25];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Class {
    tile: TileFormat,
    format: Format,
    srgb: bool,
    linear: bool,
    /// 2D, 3D or a seamless cubemap.
    shape: Shape,
    mipmapped: bool,
    mode: AddressMode,
    /// A power of two that no side exceeds. Wide textures need more bits of a coordinate.
    width: u32,
}

/// What the sampler needs for this texture, or `None` if it is not good enough.
pub(super) fn sampler(
    device: &Device,
    sampling: &Sampling,
    sizes: [u32; 3],
    tile: TileFormat,
) -> Result<Option<Repairs>> {
    let hardware = &device.capabilities().hardware;
    let shape = if sampling.seamless {
        Shape::Cubemap
    } else if sampling.shape == Shape::D3 {
        Shape::D3
    } else {
        Shape::D2
    };
    let longest = sizes[..sampling.shape.rank()].iter().max().map_or(1, |size| size * tile.block_edge());
    let width = longest.next_power_of_two().max(NARROWEST).min(hardware.widest(shape));
    let (verdicts, mut needed) = (device.context().local::<Cache<Class, Option<Repairs>>>(), Repairs::default());
    let modes = &sampling.address[..sampling.shape.rank()];
    for (axis, &mode) in modes.iter().enumerate().filter(|&(axis, mode)| !modes[..axis].contains(mode)) {
        let mode =
            if sampling.border_axes()[axis] && hardware.blends_border(sampling) { AddressMode::Clamp } else { mode };
        let class = Class {
            tile,
            format: sampling.format,
            srgb: sampling.srgb,
            linear: sampling.linear,
            shape,
            mipmapped: sampling.mipmapped,
            mode,
            width,
        };
        let Some(repairs) = verdicts.get_or_make(class, |class| or_unproven(class.judge(device)))? else {
            return Ok(None);
        };
        needed =
            Repairs { coordinates: needed.coordinates || repairs.coordinates, texels: needed.texels || repairs.texels };
    }
    Ok(Some(needed))
}

/// Whether a load from a normalized format gives the correctly rounded quotient, as CUDA does.
pub(super) fn converts_exactly(device: &Device, scalar: Scalar) -> Result<bool> {
    fn judge<T: crate::Texel + Into<f64>>(device: &Device, values: &[T]) -> Result<bool> {
        let height = values.len() as u32 / 256;
        let array = device.upload_array([256, height], values)?;
        let texture = device.texture(&array, &TextureDesc::default().normalized_float())?;
        let (texture, loaded) =
            (texture.on_trial(FetchPath::Loads { converted: true }), device.alloc::<f32>(values.len())?);
        device.map("tex2D(tex, x, y)").bind("tex", &texture).run_2d(&loaded, 256, height)?;
        let quotients = values.iter().map(|&value| (value.into() / (values.len() - 1) as f64) as f32);
        Ok(quotients.eq(loaded.span.peek::<f32>()?))
    }
    #[derive(PartialEq, Eq, Hash)]
    struct Conversion(Scalar);
    device.context().local::<Cache<Conversion, bool>>().get_or_make(Conversion(scalar), |_| {
        or_unproven(match scalar {
            Scalar::U8 => judge(device, &(0..=u8::MAX).collect::<Vec<_>>()),
            _ => judge(device, &(0..=u16::MAX).collect::<Vec<_>>()),
        })
    })
}

/// A probe that does not fit the device's limits proves nothing, and is no reason to refuse the user's launch.
fn or_unproven<T: Default>(verdict: Result<T>) -> Result<T> {
    match verdict {
        Err(error) if error.is_lack_of_memory() || matches!(error, Error::TooManyBindings { .. }) => Ok(T::default()),
        verdict => verdict,
    }
}

/// A number from 0 to 1 that looks random.
fn noise(index: usize) -> f32 {
    let mixed = (index as u32 + 1).wrapping_mul(0x9e37_79b9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b) >> 8) as f32 / (1 << 24) as f32
}

impl Class {
    fn judge(&self, device: &Device) -> Result<Option<Repairs>> {
        // Odd, unless the sizes of compressed levels must agree.
        let width = if self.tile.block_edge() == 1 { self.width - 1 } else { 1 << self.width.ilog2() };
        let wild =
            WILD_COORDINATES.into_iter().flat_map(|u| [[u, 0.3, 0.3, 0.0], [0.3, u, 0.3, 0.0], [0.3, 0.3, u, 0.0]]);
        if !self.linear {
            return Ok(self.picks_same_texels(device, width, wild)?.then(Repairs::default));
        }
        let points: Vec<[f32; 4]> = (0..POINTS)
            .map(|index| {
                let reach = if index % 4 == 0 || self.shape == Shape::Cubemap { 1.0 } else { 0.0 };
                let [x, y, z, level] = [0, 1, 2, 3].map(|axis| noise(4 * index + axis));
                let [x, y, z] =
                    [x, y, z].map(|u| u * (1.0 + reach) - 0.5 * reach - f32::from(self.shape == Shape::Cubemap) * 0.5);
                [x, y, z, level]
            })
            .collect();
        // Faint texels show whether the sampler blends with more bits than they have.
        if !self.agrees(device, width, noise, &points)?
            || self.tile.block_edge() == 1 && !self.agrees(device, width, |index| 0.5 + noise(index) / 64.0, &points)?
        {
            return Ok(None);
        }

        let coordinates = self.shape != Shape::Cubemap && !self.agrees(device, 8, noise, &wild.collect::<Vec<_>>())?;
        let texels =
            self.format.scalar.is_float() && self.tile.block_edge() == 1 && !self.ignores_unweighted_texels(device)?;
        // The repair loads texels, which a cube view cannot.
        Ok((!texels || self.shape != Shape::Cubemap).then_some(Repairs { coordinates, texels }))
    }

    /// Point reads must be the same on every adapter, also on the edges of texels, where the last bits decide.
    fn picks_same_texels(&self, device: &Device, width: u32, wild: impl Iterator<Item = [f32; 4]>) -> Result<bool> {
        let on_edge = |index: usize| {
            let edge = (noise(index) * 3.0 * width as f32).round() / width as f32 - 1.0;
            [edge + (index % 4) as f32 / (1 << 22) as f32, noise(2 * index), noise(3 * index), noise(5 * index)]
        };
        let samples =
            self.sample(device, width, noise, &(0..8 * POINTS).map(on_edge).chain(wild).collect::<Vec<_>>())?;
        Ok(samples.iter().all(|[sampled, loaded]| sampled == loaded))
    }

    /// Whether each sample lies among those that the shader gives nearby, give or take the rounding of weights.
    fn agrees(&self, device: &Device, width: u32, texel: impl Fn(usize) -> f32, points: &[[f32; 4]]) -> Result<bool> {
        const NEARBY: usize = 16;
        let sizes = self.array_shape(width).extent.sizes();
        let nudged = |point: &[f32; 4], corner: usize| {
            // A direction's largest part is about 1, and a face is two long.
            let steps = if self.shape == Shape::Cubemap { [sizes[0] / 2; 3] } else { sizes };
            let sign = |axis: usize| if corner >> axis & 1 == 0 { -NUDGE } else { NUDGE };
            std::array::from_fn(|axis| point[axis] + sign(axis) / steps.get(axis).map_or(1.0, |&size| size as f32))
        };
        let around = |point| (0..NEARBY).map(move |corner| nudged(point, corner)).chain([*point]);
        let samples = self.sample(device, width, texel, &points.iter().flat_map(around).collect::<Vec<_>>())?;

        let spread = |values: &mut dyn Iterator<Item = f32>| {
            values.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
        };
        Ok((0..4).all(|channel| {
            let (lowest, highest) = spread(&mut samples.iter().map(|[_, exact]| exact[channel]));
            let of_results = lowest.abs().max(highest.abs()) / 2048.0 + if self.srgb { 0.004 } else { 0.0 };
            let rounding = (highest - lowest) * self.shape.rank() as f32 / 256.0 + of_results;
            samples.chunks_exact(NEARBY + 1).all(|group| {
                let (low, high) = spread(&mut group.iter().map(|[_, exact]| exact[channel]));
                (low - rounding..=high + rounding).contains(&group[NEARBY][0][channel])
            })
        }))
    }

    /// Samples the centre of a texel whose neighbours are infinite.
    fn ignores_unweighted_texels(&self, device: &Device) -> Result<bool> {
        let ([width, height, depth], channels) = (self.array_shape(8).extent.sizes(), self.format.channels as usize);
        let (point, face) = match self.shape {
            Shape::Cubemap => ([-0.625, 0.625, 1.0, 0.0], 4),
            _ => ([1.5 / width as f32, 1.5 / height as f32, 1.5 / depth as f32, 0.0], u32::from(depth > 1)),
        };
        let centre = ((face * height + 1) * width + 1) as usize;
        let samples =
            self.sample(device, 8, |index| if index / channels == centre { 1.0 } else { f32::INFINITY }, &[point])?;
        Ok(samples[0][0][0] == 1.0)
    }

    /// In texels.
    fn array_shape(&self, width: u32) -> ArrayShape {
        match self.shape {
            Shape::Cubemap => ArrayShape::cubemap(8),
            Shape::D3 => [width, 4, 4].into(),
            _ => [width, 4 * self.tile.block_edge()].into(),
        }
    }

    /// What the sampler and the shader give at each point, which is x, y, z and the level.
    fn sample(
        &self,
        device: &Device,
        width: u32,
        texel: impl Fn(usize) -> f32,
        points: &[[f32; 4]],
    ) -> Result<Vec<[[f32; 4]; 2]>> {
        let (viewed, stored) = match self.tile {
            TileFormat::Compressed { block, .. } => (ViewFormat::from(block), block.stored()),
            TileFormat::Plain { .. } => (self.format.into(), self.format),
        };
        let (mut shape, edge) = (self.array_shape(width), self.tile.block_edge());
        (shape.extent.width, shape.extent.height) = (shape.extent.width / edge, shape.extent.height / edge);
        let array = device.alloc_mipmapped_untyped(stored, shape, 1 + u32::from(self.mipmapped))?;
        let mut first = 0;
        for level in 0..array.levels() {
            let count = shape.level(level).extent.texels() as usize * stored.channels as usize;
            array.level(level)?.write(&encoded(stored.scalar, (first..first + count).map(&texel)))?;
            first += count;
        }

        let filter = if self.linear { FilterMode::Linear } else { FilterMode::Point };
        let desc = TextureDesc {
            read_mode: if stored.scalar.full_scale().is_some() {
                ReadMode::NormalizedFloat
            } else {
                ReadMode::ElementType
            },
            filter_mode: filter,
            mipmap_filter_mode: filter,
            srgb: self.srgb,
            seamless_cubemap: true,
            ..TextureDesc::default().normalized_coords().address(self.mode)
        };
        let texture = |precision| device.texture_view(&array, &desc.precision(precision), &array.view(viewed));
        let sampled = texture(Precision::Hardware)?.on_trial(FetchPath::Sampler {
            blends_border: false,
            picks_faces: false,
            repairs: Repairs::default(),
        });
        let fetch = match self.shape {
            Shape::Cubemap => "cubemap",
            Shape::D3 => "volume",
            _ => "plane",
        };
        let samples = device.alloc::<[f32; 4]>(2 * points.len())?;
        (device.wgsl(include_str!("../../shaders/kernels/probe.wgsl"))?.kernel(fetch)?)
            .bind("sampled", &sampled)
            .bind("exact", &texture(Precision::Exact)?)
            .bind("points", &device.upload(points)?)
            .bind("samples", &samples)
            .launch_threads([points.len() as u32])?;
        samples.span.peek()
    }
}

/// Values from 0 to 1, spread over the range of `scalar`.
fn encoded(scalar: Scalar, values: impl Iterator<Item = f32>) -> Vec<u8> {
    fn bytes<T: Pod>(values: impl Iterator<Item = f32>, convert: impl Fn(f32) -> T) -> Vec<u8> {
        bytemuck::pod_collect_to_vec(&values.map(convert).collect::<Vec<_>>())
    }
    match scalar {
        Scalar::U8 => bytes(values, |value| (value * 255.0) as u8),
        Scalar::I8 => bytes(values, |value| (value * 254.0 - 127.0) as i8),
        Scalar::U16 => bytes(values, |value| (value * 65535.0) as u16),
        Scalar::I16 => bytes(values, |value| (value * 65534.0 - 32767.0) as i16),
        // Blocks, which need every bit to vary.
        Scalar::U32 | Scalar::I32 => bytes(values, |value| value.to_bits().wrapping_mul(0x9e37_79b9).rotate_left(13)),
        Scalar::F16 => bytes(values, f16::from_f32),
        Scalar::F32 => bytes(values, |value| value),
    }
}
