//! Random calls with random descriptors, extents, pitches and offsets. Each works or is refused by texfetch: none
//! panics, and none reaches wgpu's validation.

mod values;

use std::sync::Arc;

use texfetch::*;

use self::values::Values;
use crate::random::seeds;
use crate::{devices, noise};

const SEEDS: u64 = 12;
const CUDA: &str = "texture<float, 2> reference;
    __constant__ int table[5];
    __global__ void k(char* a, const short* b, int i) {
        extern __shared__ int tile[];
        tile[threadIdx.x] = b[i + blockIdx.y];
        __syncthreads();
        a[i + threadIdx.x] = tile[i] + table[i];
    }";

/// The handles that earlier calls have made.
struct Calls {
    gpu: Device,
    module: Module,
    values: Values,
    buffers: Vec<Buffer<u8>>,
    regions: Vec<Region<Untyped>>,
    arrays: Vec<MipmappedArray>,
    resources: Vec<ResourceDesc>,
}

type Call = fn(&mut Calls) -> Result<()>;

/// With the share of each. Those that compile are the rarest.
const CALLS: [(&str, usize, Call); 13] = [
    ("buffer", 6, Calls::buffer),
    ("bytes", 2, Calls::pitched::<u8>),
    ("triples", 1, Calls::pitched::<[i16; 3]>),
    ("vectors", 2, Calls::pitched::<[f32; 2]>),
    ("array", 8, Calls::array),
    ("resource", 4, Calls::resource),
    ("part", 6, Calls::part),
    ("transfer", 6, Calls::transfer),
    ("copy", 6, Calls::copy),
    ("texture", 8, Calls::texture),
    ("image", 3, Calls::image),
    ("store", 2, Calls::store),
    ("c", 2, Calls::c),
];

impl Calls {
    fn new(gpu: &Device, module: &Module, seed: u64) -> Result<Self> {
        let (buffer, array) = (gpu.alloc::<u8>(9000)?, gpu.alloc_mipmapped_untyped(f32::FORMAT, [9, 5], 3)?);
        Ok(Self {
            gpu: gpu.clone(),
            module: module.clone(),
            values: Values::new(seed),
            regions: vec![buffer.with_format(u8::FORMAT)?],
            resources: vec![array.resource_desc()?],
            buffers: vec![buffer],
            arrays: vec![array],
        })
    }

    fn buffer(&mut self) -> Result<()> {
        let (values, old) = (&mut self.values, &self.buffers);
        let old = values.pick(old);
        let (start, length) = (values.up_to(old.len() / 32) & !values.pick(&[0, 15]), values.up_to(old.len()));
        let buffer = match values.below(4) {
            0 => self.gpu.alloc(values.up_to(20_000))?,
            1 => old.slice(start..)?,
            2 => old.slice(start..=length)?,
            _ => old.slice(start..start.wrapping_add(length))?,
        };
        self.buffers.push(buffer.clone());
        self.regions.push(buffer.with_format(values.format())?);
        Ok(())
    }

    fn pitched<T: Texel>(&mut self) -> Result<()> {
        let values = &mut self.values;
        let (extent @ Extent { width, height, .. }, buffer) = (values.any_extent(), values.pick_early(&self.buffers));
        let mut pitched = match values.flag() {
            true => self.gpu.alloc_pitched_3d::<T>(width, height, values.up_to(2) as u32)?,
            false => {
                let elements = buffer.slice(..buffer.len() - buffer.len() % size_of::<T>())?.cast::<T>()?;
                elements.pitched(extent, values.pitch(width as usize * size_of::<T>()))?
            }
        };
        if values.flag() {
            let (origin, extent) = values.part(pitched.size());
            pitched = pitched.window(origin, extent)?;
        }
        pitched.fill(bytemuck::pod_read_unaligned(&noise(size_of::<T>(), width)))?;
        self.buffers.push(pitched.bytes()?);
        self.regions.push(pitched.with_format(T::FORMAT)?);
        self.resources.push(pitched.resource_desc()?);
        Ok(())
    }

    fn array(&mut self) -> Result<()> {
        let values = &mut self.values;
        let shape = values.shape();
        let levels = if values.flag() { 1 } else { values.up_to(shape.full_levels() as usize) as u32 };
        let array = self.gpu.alloc_mipmapped_untyped(values.channels(), shape, levels)?;
        let level = array.level(values.up_to(array.levels() as usize - 1) as u32)?;
        self.regions.push((*level).clone());
        self.resources.extend([array.resource_desc()?, level.resource_desc()?]);
        self.arrays.push(array);
        level.with_wgpu_texture(|_, _| ())
    }

    fn resource(&mut self) -> Result<()> {
        let values = &mut self.values;
        let (memory, format, width, height) =
            (values.pick_early(&self.buffers), values.channels(), values.size(), values.size());
        let resource = match values.flag() {
            true => ResourceDesc::Linear { size_in_bytes: values.up_to(memory.len()), memory, format },
            false => {
                let pitch_in_bytes = values.pitch(16 * width as usize);
                ResourceDesc::Pitch2D { memory, format, width, height, pitch_in_bytes }
            }
        };
        self.resources.push(resource.clone());
        self.module.texture_reference("reference")?.bind(&resource).map(drop)
    }

    fn part(&mut self) -> Result<()> {
        let region = self.values.pick(&self.regions);
        let (origin, extent) = self.values.part(region.size());
        let part = region.sub_box(origin, extent)?;
        self.regions.push(part.clone());
        match self.values.below(4) {
            0 => part.invalidate_copies(),
            1 => part.with_wgpu_buffers(|_| ()),
            2 => part.read_image::<image::Luma<u8>>().and_then(|image| part.write_image(&image)),
            _ => part.with_format(self.values.format()).map(|part| self.regions.push(part)),
        }
    }

    /// What goes in at the caller's pitches comes out at them.
    fn transfer(&mut self) -> Result<()> {
        let values = &mut self.values;
        let region = values.pick(&self.regions);
        let [width, height, depth] = region.size();
        let row = width * region.format().bytes() as usize;
        let row_pitch = values.pitch(row);
        let slice_pitch = values.pitch(row_pitch.saturating_mul(height));
        let data = noise(values.or_wild(slice_pitch.saturating_mul(depth)).min(1 << 20), width as u32);
        region.write_pitched(&data, row_pitch, slice_pitch)?;
        let mut back = data.clone();
        match values.flag() {
            true => region.read_pitched(&mut back, row_pitch, slice_pitch)?,
            false => region.read_later()?.wait_into(&mut back, row_pitch, slice_pitch)?,
        }
        assert!(back == data);
        Ok(())
    }

    fn copy(&mut self) -> Result<()> {
        let [mut from, mut to] = [0; 2].map(|_| self.values.pick(&self.regions));
        if self.values.below(4) > 0 {
            let [wide, other] = [&from, &to].map(|region| region.format().bytes() as usize);
            let (ours, theirs, granule) = (from.size(), to.size(), wide * other);
            let row = (ours[0] * wide).min(theirs[0] * other) / granule * granule;
            let size = |bytes: usize| [row / bytes, ours[1].min(theirs[1]), ours[2].min(theirs[2])].map(|n| n as u32);
            (from, to) = (from.sub_box([0; 3], size(wide))?, to.sub_box([0; 3], size(other))?);
        }
        to.memset(self.values.pick(&[0, 7]))?;
        let source = from.read()?;
        to.copy_from(&from)?;
        assert!(to.read()? == source);
        Ok(())
    }

    fn texture(&mut self) -> Result<()> {
        let values = &mut self.values;
        let resource = values.pick(&self.resources);
        let (shape, whole) = match &resource {
            ResourceDesc::Array(array) => (array.shape(), Some(array.view(values.view_format(array.format())))),
            ResourceDesc::MipmappedArray(array) => {
                (array.shape(), Some(array.view(values.view_format(array.format()))))
            }
            _ => ([1, 1].into(), None),
        };
        let view = whole.filter(|_| values.flag()).map(|whole| values.view(whole));
        let mut make = || match &view {
            Some(view) => self.gpu.texture_view(&resource, &values.texture_desc(), view),
            None => self.gpu.texture(&resource, &values.texture_desc()),
        };
        // Most descriptors do not suit a given format.
        let tex = make().or_else(|_| make()).or_else(|_| make())?;
        tex.plan()?;
        let fetch = match shape {
            _ if matches!(resource, ResourceDesc::Linear { .. }) => "tex1Dfetch(tex, p.x)",
            ArrayShape { cubemap: true, .. } => values.pick(&[
                "texCubemapLayeredLod(tex, p.x, p.y, p.z, p.w, p.x)",
                "texCubemapGrad(tex, p.x, p.y, p.z, p.yzw, p.wzx)",
            ]),
            ArrayShape { layered: true, extent: Extent { height: 0, .. }, .. } => "tex1DLayeredLod(tex, p.x, p.y, p.z)",
            ArrayShape { layered: false, extent: Extent { depth: 1.., .. }, .. } => "tex3DLod(tex, p.x, p.y, p.z, p.w)",
            _ => values.pick(&[
                "tex1D(tex, p.x)",
                "tex2DLayeredGrad(tex, p.x, p.y, p.z, p.zw, p.wx)",
                "tex2Dgather(tex, p.x, p.y, p.z)",
            ]),
        };
        // With a loop, pitched memory gets a tiled copy.
        let code = format!("{} _ = {fetch}; return 1.0;", values.pick(&["", "for (var i = 0; i < 1; i++) {}"]));
        self.gpu.map(&code).bind("tex", &tex).bind("p", values.reals::<4>()).run(&self.gpu.alloc::<f32>(1)?)
    }

    fn image(&mut self) -> Result<()> {
        let values = &mut self.values;
        let (format, desc) = values.image();
        let image = match values.flag() {
            true => self.gpu.image(format, &desc)?,
            false => self.gpu.image_over(&values.pick_early(&self.buffers), format, &desc)?,
        };
        self.regions.push((*image).clone());
        self.buffers.push(image.buffer()?);
        let (origin, extent) = values.part(image.size());
        let lanes = match desc.image_type {
            ImageType::Image1D | ImageType::Image1DBuffer => "x",
            ImageType::Image1DArray | ImageType::Image2D => "xy",
            _ => "xyz",
        };
        let function = match format!("{:?}", format.channel_type) {
            name if name.starts_with("Signed") => image.fill_color(origin, extent, [i32::MIN; 4]).map(|()| "i")?,
            name if name.starts_with("Unsigned") => image.fill_color(origin, extent, [u32::MAX; 4]).map(|()| "ui")?,
            _ => image.fill_color(origin, extent, values.reals::<4>()).map(|()| "f")?,
        };
        let code = format!("read_image{function}(image, how, p.{lanes}).x");
        let map = self.gpu.map(&code).bind("image", &image).bind("how", values.sampler());
        map.bind("p", values.reals::<4>()).run(&self.gpu.alloc::<f32>(1)?)
    }

    /// WGSL that writes any memory, which may be what it reads.
    fn store(&mut self) -> Result<()> {
        let values = &mut self.values;
        let [from, to] = [0; 2].map(|_| values.pick(&self.regions));
        let array = values.pick(&self.arrays);
        let surface = self.gpu.surface(&array.level(values.up_to(array.levels() as usize - 1) as u32)?)?;
        let (format, access) = (to.format(), values.pick(&["u8", "vec2<u16>", "vec4f"]));
        let (declaration, statement) = match values.below(4) {
            0 => return self.gpu.map("load(a, x, y, z)").bind("a", &from.with_format(format)?).run(&to),
            1 => {
                return self.gpu.map("x").run_3d(
                    &values.pick(&self.buffers),
                    values.size(),
                    values.size(),
                    values.size(),
                );
            }
            2 => ("var<storage> a: array<u32>;".into(), "_ = a[id.x];"),
            _ => (
                format!("var a: surface_object<{access}>;"),
                "surf2Dwrite(surf2Dread(a, 0, 0, boundary_zero), a, 16 * id.x, id.y, boundary_zero);",
            ),
        };
        let source = format!(
            "{declaration} var b: buffer<{format}>;
             @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {{
                 {statement} store(b, id.x, id.y, id.z, load(b, id.x));
             }}"
        );
        let argument: Argument = if statement.starts_with("surf") { surface.into() } else { (&from).into() };
        self.gpu.wgsl(&source)?.kernel("main")?.bind("a", argument).bind("b", &to).launch(values.grid())
    }

    fn c(&mut self) -> Result<()> {
        let values = &mut self.values;
        self.module.write_symbol("table", values.up_to(16), &[1_i32])?;
        let arguments = (&values.pick(&self.regions), &values.pick(&self.buffers), values.up_to(9) as i32);
        let block = [values.size(), values.or_wild(1) as u32, values.or_wild(1) as u32];
        let launch = self.module.kernel("k")?.with(arguments).block(block).shared_bytes(values.or_wild(64) as u32);
        let launch = launch.offset([values.or_wild(0) as u32]);
        if values.flag() { launch.launch(values.grid()) } else { launch.launch_threads(values.grid()) }
    }
}

#[test]
fn no_call_panics_or_reaches_wgpus_validation() -> Result<()> {
    let weighted: Vec<_> = (0..CALLS.len()).flat_map(|index| vec![index; CALLS[index].1]).collect();
    let mut accepted = [0; CALLS.len()];
    for (which, like) in (0..).zip(devices()) {
        let Capabilities { features, limits, .. } = like.capabilities().clone();
        let options =
            DeviceOptions { features, limits: Some(limits), memory_budget: Some(4 << 20), ..Default::default() };
        let gpu = Device::with_options(options)?;
        gpu.wgpu_device().on_uncaptured_error(Arc::new(|error| panic!("{error}")));
        for seed in seeds(SEEDS).filter(|seed| seed % 3 == which) {
            let mut calls = Calls::new(&gpu, &gpu.load(Source::text("test.cu", CUDA))?, seed)?;
            for step in 0..60 {
                let index = calls.values.pick(&weighted);
                println!("seed {seed}, step {step}: {}", CALLS[index].0);
                match CALLS[index].2(&mut calls) {
                    Ok(()) => accepted[index] += 1,
                    Err(error @ (Error::Driver { .. } | Error::DeviceLost { .. } | Error::Compile(_))) => {
                        panic!("{error}")
                    }
                    Err(error) => println!("    {error}"),
                }
            }
            gpu.synchronize()?;
        }
    }
    println!("accepted: {accepted:?}");
    assert!(seeds(SEEDS) != (0..SEEDS) || !accepted.contains(&0), "some call was always refused");
    Ok(())
}
