//! Random writes, copies, launches and reads through every alias of one allocation, beside a plain byte vector.

use std::ops::Range;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use texfetch::*;

use crate::{devices, noise};

/// Rows of 280 bytes in a pitch of 512, which on the cramped device spans three bindings.
const WIDTH: u32 = 35;
const HEIGHT: u32 = 20;
const TEXEL: usize = 8;
const PITCH: usize = 512;
const BYTES: usize = PITCH * HEIGHT as usize;

const KERNELS: &str = "
    var bytes: buffer<u8>;
    var image: image2d_t;
    var<uniform> seed: u32;
    var<uniform> corner: vec2u;
    @compute @workgroup_size(1) fn add(@builtin(global_invocation_id) id: vec3u) {
        store(bytes, id.x, load(bytes, id.x) + seed);
    }
    @compute @workgroup_size(1) fn paint(@builtin(global_invocation_id) id: vec3u) {
        write_imagef(image, corner + id.xy, vec4(f32(seed) / 65535.0));
    }";

#[derive(Clone, Debug)]
enum Step {
    WriteBytes(Range<usize>, u32),
    FillBytes(Range<usize>, u8),
    CopyBytes(Range<usize>, usize),
    AddInKernel(Range<usize>, u8),
    WriteTexels(Patch, u32),
    CopyTexels(Patch, [u32; 2]),
    PaintInKernel(Patch, u16),
    ReadBytes,
    ReadTexels,
    FetchBytes,
    FetchImage,
    /// Through a pitch2D texture in a kernel with a loop, which reads a derived form where a sampler can serve.
    Filter,
    /// An allocation that fails, and so drops every form that can be made again.
    Squeeze,
}

#[derive(Clone, Copy, Debug)]
struct Patch {
    corner: [u32; 2],
    size: [u32; 2],
}

impl Patch {
    const WHOLE: Self = Self { corner: [0; 2], size: [WIDTH, HEIGHT] };

    fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let start = move |y: u32| (self.corner[1] + y) as usize * PITCH + self.corner[0] as usize * TEXEL;
        (0..self.size[1]).map(move |y| start(y)..start(y) + self.size[0] as usize * TEXEL)
    }

    fn read(self, model: &[u8]) -> Vec<u8> {
        self.rows().flat_map(|row| model[row].to_vec()).collect()
    }

    fn write(self, model: &mut [u8], bytes: &[u8]) {
        self.rows()
            .zip(bytes.chunks(self.size[0] as usize * TEXEL))
            .for_each(|(row, bytes)| model[row].copy_from_slice(bytes));
    }

    fn of(self, image: &Image) -> Result<Region<Untyped>> {
        image.sub_box([self.corner[0], self.corner[1], 0], self.size)
    }
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let range = || (0..BYTES, 0..1500_usize).prop_map(|(start, length)| start..(start + length).min(BYTES));
    let patch = || {
        (0..WIDTH, 0..HEIGHT, 1..=WIDTH, 1..=HEIGHT, any::<bool>()).prop_map(|(x, y, width, height, whole_rows)| {
            let (x, width) = if whole_rows { (0, WIDTH) } else { (x, width.min(WIDTH - x)) };
            Patch { corner: [x, y], size: [width, height.min(HEIGHT - y)] }
        })
    };
    let step = prop_oneof![
        (range(), any::<u32>()).prop_map(|(range, seed)| Step::WriteBytes(range, seed)),
        (range(), 0..3_u8).prop_map(|(range, byte)| Step::FillBytes(range, byte)),
        (range(), 0..BYTES).prop_map(|(range, to)| Step::CopyBytes(range.clone(), to.min(BYTES - range.len()))),
        (range(), any::<u8>()).prop_map(|(range, seed)| Step::AddInKernel(range, seed)),
        (patch(), any::<u32>()).prop_map(|(patch, seed)| Step::WriteTexels(patch, seed)),
        (patch(), 0..WIDTH, 0..HEIGHT).prop_map(|(patch, x, y)| Step::CopyTexels(
            patch,
            [x.min(WIDTH - patch.size[0]), y.min(HEIGHT - patch.size[1])]
        )),
        (patch(), any::<u16>()).prop_map(|(patch, seed)| Step::PaintInKernel(patch, seed)),
        Just(Step::ReadBytes),
        Just(Step::ReadTexels),
        Just(Step::FetchBytes),
        Just(Step::FetchImage),
        Just(Step::Filter),
        Just(Step::Squeeze),
    ];
    proptest::collection::vec(step, 30)
}

struct Aliases {
    gpu: Device,
    module: Module,
    image: Image,
    bytes: Buffer<u8>,
    linear: Texture,
    filtered: Texture,
    model: Vec<u8>,
}

impl Aliases {
    /// The memory starts out as an image's, or as a buffer's.
    fn new(gpu: &Device, module: &Module, from_image: bool) -> Result<Self> {
        let format = ImageFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::UnormInt16 };
        let desc = ImageDesc { row_pitch: PITCH, ..ImageDesc::new(ImageType::Image2D, [WIDTH, HEIGHT]) };
        let image = if from_image {
            gpu.image(format, &desc)?
        } else {
            gpu.image_over(&gpu.alloc::<u8>(BYTES)?, format, &desc)?
        };
        let bytes = image.buffer()?;
        assert_eq!((image.pitch(), bytes.len()), (PITCH, BYTES));
        let rows = bytes.cast::<[u16; 4]>()?.pitched([WIDTH, HEIGHT], PITCH)?;
        let filtered = gpu.texture(&rows, &TextureDesc::default().linear().normalized_float())?;
        let linear = gpu.texture(&bytes, &TextureDesc::default())?;
        Ok(Self { gpu: gpu.clone(), module: module.clone(), image, bytes, linear, filtered, model: vec![0; BYTES] })
    }

    fn texels_by(&self, code: &str) -> Result<Vec<u8>> {
        let out = self.gpu.alloc::<[u16; 4]>((WIDTH * HEIGHT) as usize)?;
        self.gpu.map(code).bind("image", &self.image).bind("tex", &self.filtered).run_2d(&out, WIDTH, HEIGHT)?;
        out.cast::<u8>()?.read()
    }

    fn take(&mut self, step: Step) -> Result<()> {
        let texels = Patch::WHOLE.read(&self.model);
        match step {
            Step::WriteBytes(range, seed) => {
                self.model[range.clone()].copy_from_slice(&noise(range.len(), seed));
                self.bytes.slice(range.clone())?.write(&self.model[range])?;
            }
            Step::FillBytes(range, byte) => {
                self.model[range.clone()].fill(byte);
                self.bytes.slice(range)?.fill(byte)?;
            }
            Step::CopyBytes(range, to) => {
                self.model.copy_within(range.clone(), to);
                self.bytes.slice(to..to + range.len())?.copy_from(&self.bytes.slice(range)?)?;
            }
            Step::AddInKernel(range, seed) => {
                self.model[range.clone()].iter_mut().for_each(|byte| *byte = byte.wrapping_add(seed));
                let launch = self.module.kernel("add")?.bind("bytes", &self.bytes.slice(range.clone())?);
                launch.bind("seed", seed).launch([range.len() as u32])?;
            }
            Step::WriteTexels(patch, seed) => {
                let bytes = noise(patch.rows().map(|row| row.len()).sum(), seed);
                patch.write(&mut self.model, &bytes);
                patch.of(&self.image)?.write(&bytes)?;
            }
            Step::CopyTexels(from, corner) => {
                let (to, bytes) = (Patch { corner, ..from }, from.read(&self.model));
                to.write(&mut self.model, &bytes);
                to.of(&self.image)?.copy_from(&from.of(&self.image)?)?;
            }
            Step::PaintInKernel(patch, seed) => {
                patch.write(&mut self.model, &seed.to_le_bytes().repeat(BYTES));
                self.module
                    .kernel("paint")?
                    .bind("image", &self.image)
                    .bind("corner", patch.corner)
                    .bind("seed", seed)
                    .launch(patch.size)?;
            }
            Step::ReadBytes => assert!(self.bytes.read()? == self.model),
            Step::ReadTexels => assert!(self.image.read()? == texels),
            Step::FetchBytes => {
                let out = self.gpu.alloc::<u8>(BYTES)?;
                self.gpu.map("tex1Dfetch(tex, x)").bind("tex", &self.linear).run(&out)?;
                assert!(out.read()? == self.model);
            }
            Step::FetchImage => assert!(self.texels_by("read_imagef(image, vec2(x, y)) * 65535.0 + 0.5")? == texels),
            Step::Filter => {
                let code = "var sum = vec4f();
                    for (var i = 0; i < 2; i++) { sum += tex2D(tex, f32(x) + 0.5, f32(y) + 0.5); }
                    return vec4u(sum * 32767.5 + 0.5);";
                assert!(self.texels_by(code)? == texels);
            }
            Step::Squeeze => assert!(self.gpu.alloc::<u8>(1 << 40).is_err()),
        }
        Ok(())
    }
}

#[test]
fn no_alias_shows_a_stale_byte_or_loses_one() {
    for (seed, like) in devices().iter().enumerate() {
        let Capabilities { features, limits, .. } = like.capabilities().clone();
        let options = DeviceOptions {
            features,
            limits: Some(limits),
            memory_budget: Some(1 << 26),
            // On the last device every command that can end a batch does.
            submission_budget: Duration::from_millis(if seed == 2 { 0 } else { 250 }),
            ..DeviceOptions::default()
        };
        let gpu = Device::with_options(options).unwrap();
        let module = gpu.wgsl(KERNELS).unwrap();
        let config =
            Config { cases: 24, rng_seed: RngSeed::Fixed(seed as u64), failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&(any::<bool>(), steps()), |(from_image, steps)| {
            let mut aliases = Aliases::new(&gpu, &module, from_image)?;
            for step in steps.into_iter().chain([Step::ReadTexels, Step::ReadBytes]) {
                aliases.take(step)?;
            }
            Ok(())
        });
        outcome.unwrap();
    }
}
