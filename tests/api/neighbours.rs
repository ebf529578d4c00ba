//! The evidence for dropping naga's checks: no index reaches outside its argument, and no loop goes on for ever.
//!
//! A driver may check the bounds of a binding by itself. So each argument lies in the middle of an allocation, where
//! only texfetch's own checks keep it from its neighbours.

use texfetch::*;

use crate::{assert_refused, devices};

/// The neighbours' byte. Every argument holds zeros.
const GUARD: u8 = 0x44;
/// An argument is 4 × 4 × 4 elements at most. Times a size or a pitch, many of these wrap around to a small number.
const FAR: [i32; 14] =
    [-1, -17, 64, 65, 300, 1 << 16, 1 << 24, 1 << 26, 1 << 28, (1 << 30) + 1, i32::MAX, i32::MIN, -1 << 30, -1 << 28];

/// Neighbours all around a window of 4 × 4 words.
struct Guarded {
    all: Buffer<u32>,
    window: Pitched<u32>,
}

impl Guarded {
    fn new(gpu: &Device) -> Result<Self> {
        let all = gpu.alloc::<u32>(1600)?;
        all.memset(GUARD)?;
        // On the cramped device it lies in two bindings.
        let window = all.slice(1000..)?.pitched([4, 4], 64)?;
        window.memset(0).map(|()| Self { all, window })
    }

    /// The 52 words from its first to its last.
    fn run(&self) -> Result<Buffer<u32>> {
        let run = self.all.slice(1000..1052)?;
        run.memset(0).map(|()| run)
    }

    /// Does `work`, which must change nothing and leave zeros in its output.
    #[track_caller]
    fn assert_harmless(&self, what: &str, work: impl FnOnce(&Buffer<i32>, &Buffer<u32>) -> Result<()>) -> Result<()> {
        let (gpu, before) = (self.all.device(), self.all.read()?);
        let out = gpu.upload(&[u32::MAX; FAR.len()])?;
        work(&gpu.upload(&FAR)?, &out)?;
        assert_eq!(out.read()?, [0; FAR.len()], "{what}");
        assert!(self.all.read()? == before, "{what}");
        Ok(())
    }
}

/// `body` sees a far index `i`, and returns what it has read.
fn wgsl(gpu: &Device, declarations: &str, body: &str) -> Result<Kernel> {
    let source = format!(
        "{declarations} var far: buffer<i32>; var out: buffer<u32>;
         fn body(i: i32) -> u32 {{ {body} }}
         @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{ store(out, id.x, body(load(far, id.x))); }}"
    );
    gpu.wgsl(&source)?.kernel("main")
}

fn launch(launch: Launch<'_>, far: &Buffer<i32>, out: &Buffer<u32>) -> Result<()> {
    launch.bind("far", far).bind("out", out).launch([FAR.len() as u32])
}

#[test]
fn far_indexes_of_wgsl_touch_no_neighbour() -> Result<()> {
    let buffer = "store(a, i, 1); store(a, i, 0, 1); store(a, 0, i, 1); store(a, 0, 0, i, 1); store(a, i, i, i, 1);
        return load(a, i) | load(a, i, 0) | load(a, 0, i) | load(a, 0, 0, i) | load(a, i, i, i);";
    let image = "write_imageui(a, vec2(i, 0), vec4u(1)); write_imageui(a, vec2(0, i), vec4u(1));
        return read_imageui(a, vec2(i, 0)).x | read_imageui(a, vec2(0, i)).x;";
    for gpu in devices() {
        let memory = Guarded::new(gpu)?;
        let check = |declaration: &str, body: &str, argument: Argument| {
            memory.assert_harmless(declaration, |far, out| {
                launch(wgsl(gpu, &format!("var a: {declaration};"), body)?.bind("a", argument), far, out)
            })
        };
        let desc = ImageDesc { row_pitch: 64, ..ImageDesc::new(ImageType::Image2D, [4, 4]) };
        let format = ImageFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::UnsignedInt8 };
        check("image2d_t", image, gpu.image_over(&memory.all.slice(1000..)?, format, &desc)?.into())?;
        check("buffer<u32>", buffer, (&memory.window).into())?;
        check("buffer<u8>", buffer, (&memory.run()?.cast::<u8>()?.slice(1..64)?).into())?;
        check("buffer<u16>", buffer, (&memory.run()?.cast::<u16>()?.slice(1..64)?).into())?;
        let linear = gpu.texture(&memory.run()?, &TextureDesc::default())?;
        check("texture_object<u32>", "return tex1Dfetch(a, i);", linear.into())?;
    }
    Ok(())
}

/// Here the checks are wgpu's, which may send an access to any element of the same variable.
#[test]
fn far_indexes_of_the_users_own_stay_in_their_variable() -> Result<()> {
    let declarations = "var<storage, read_write> a: array<u32>; var<workgroup> tile: array<u32, 4>;";
    let body = "var own = array(0u, 0u); a[i] = 0u; tile[i] = 0u; own[i] = 0u; return a[i] | tile[i] | own[i];";
    for gpu in devices() {
        let memory = Guarded::new(gpu)?;
        let part = memory.all.slice(512..576)?;
        part.memset(0)?;
        memory.assert_harmless(body, |far, out| launch(wgsl(gpu, declarations, body)?.bind("a", &part), far, out))?;
    }
    Ok(())
}

#[test]
fn far_coordinates_fetch_no_neighbour() -> Result<()> {
    let body = "var sum = 0.0;
        for (var k = 0; k < 3; k++) {
            // As it is, as any float at all, and as an infinity or a NaN.
            let u = select(select(f32(i), bitcast<f32>(i), k == 1), bitcast<f32>(i | 0x7f800000), k == 2);
            sum += tex2D(a, u, u) + tex2D(a, 0.5, u) + tex2Dgather(a, u, 0.5, i).x + tex2Dgather(a, u, u, 0).z;
            sum += tex2DLayeredLod(b, u, u, i, u) + tex2DLayeredGrad(b, 0.5, u, i, vec2(u, 1.0), vec2(u));
        }
        return bitcast<u32>(sum);";
    use {AddressMode::*, Precision::*};
    for (gpu, mode, precision) in devices()
        .iter()
        .zip([Wrap, Mirror, Clamp])
        .flat_map(|(gpu, mode)| [(gpu, mode, Hardware), (gpu, Border, Exact), (gpu, mode, Cuda)])
    {
        let (memory, levels) = (Guarded::new(gpu)?, gpu.alloc_mipmapped::<f32>(ArrayShape::layered([16, 16], 4), 4)?);
        for level in 0..4 {
            let level = levels.level(level)?;
            level.memset(GUARD)?;
            let [width, height, _] = level.size().map(|size| size as u32);
            level.sub_box([0, 0, 1], [width, height, 2])?.memset(if (4..=8).contains(&width) { 0 } else { GUARD })?;
        }
        let desc = TextureDesc::default().trilinear().normalized_coords().address(mode).precision(precision);
        let (first_mipmap_level, last_mipmap_level, first_layer, last_layer) = (1, 2, 1, 2);
        let whole = levels.view(f32::FORMAT);
        let view = ResourceViewDesc { first_mipmap_level, last_mipmap_level, first_layer, last_layer, ..whole };
        let rows = gpu.texture(&memory.all.slice(1000..)?.cast::<f32>()?.pitched([4, 4], 64)?, &desc)?;
        let kernel = wgsl(gpu, "var a: texture_object<f32>; var b: texture_object<f32>;", body)?;
        let bound = kernel.bind("a", rows).bind("b", gpu.texture_view(&levels, &desc, &view)?);
        memory.assert_harmless(&format!("{mode:?}, {precision:?}"), |far, out| launch(bound, far, out))?;
    }
    Ok(())
}

#[test]
fn far_surface_accesses_touch_no_other_level() -> Result<()> {
    let body = "let x = i & ~3;
        surf2DLayeredwrite(1, a, x, 0, 0, boundary_zero); surf2DLayeredwrite(1, a, 0, i, 0, boundary_zero);
        surf2DLayeredwrite(1, a, 0, 0, i, boundary_zero); surf2DLayeredwrite(0, a, x, i, i, boundary_clamp);
        return surf2DLayeredread(a, x, i, i, boundary_clamp) | surf2DLayeredread(a, 0, i, 0, boundary_zero);";
    // The second has no wgpu texture.
    for (gpu, format) in devices().iter().flat_map(|gpu| [(gpu, u32::FORMAT), (gpu, <[i16; 2]>::FORMAT)]) {
        let levels = gpu.alloc_mipmapped_untyped(format, ArrayShape::layered([8, 8], 2), 3)?;
        [0, 2].into_iter().try_for_each(|level| levels.level(level)?.memset(GUARD))?;
        let bound = wgsl(gpu, "var a: surface_object<u32>;", body)?.bind("a", gpu.surface(&levels.level(1)?)?);
        Guarded::new(gpu)?.assert_harmless(body, |far, out| launch(bound, far, out))?;
        for (level, byte) in [(0, GUARD), (1, 0), (2, GUARD)] {
            assert!(levels.level(level)?.read()?.iter().all(|&found| found == byte), "{format}, level {level}");
        }
    }
    Ok(())
}

#[test]
fn far_indexes_of_c_touch_no_neighbour() -> Result<()> {
    let text = "__constant__ unsigned before[4] = {1, 1, 1, 1}, table[4], after[4] = {1, 1, 1, 1};
        template <class T, class I> __device__ unsigned poke(T* p, I i) { T old = p[i]; p[i] = 1; return old; }
        __global__ void k(const int* far, unsigned* out, unsigned* words, unsigned char* bytes) {
            int t = threadIdx.x, i = far[t];
            __shared__ unsigned tiles[3][4], tile[4];
            unsigned first[2] = {7, 7}, own[2] = {}, last[2] = {7, 7};
            if (t < 12) tiles[t / 4][t % 4] = 7;
            __syncthreads();
            unsigned seen = poke(words, i) | poke(words, (unsigned)i) | poke(words, (long long)i << 30)
                | poke(bytes, i) | poke(bytes, (size_t)i << 32) | atomicAdd(words + i, 1) | ((uint4*)words)[i].w
                | poke(tile, i) | poke(own, i) | table[i];
            __syncthreads();
            out[t] = seen | (tiles[t % 3][t % 4] ^ 7) | (first[t % 2] ^ last[t % 2]) | (before[t % 4] ^ after[t % 4]);
        }
        __global__ void rows(unsigned char* bytes, int i) { bytes[i + blockIdx.x * blockDim.x + threadIdx.x] = 0; }";
    for optimization in [Optimization::Off, Optimization::Always] {
        let gpu = Device::with_options(DeviceOptions { optimization, ..DeviceOptions::default() })?;
        let (module, memory) = (gpu.load(Source::text("test.cu", text))?, Guarded::new(&gpu)?);
        let (words, bytes) = (memory.run()?, memory.all.cast::<u8>()?.slice(401..463)?);
        bytes.memset(0)?;
        memory.assert_harmless("C", |far, out| {
            // Merged stores run over both ends.
            FAR.iter().chain(&[0, -100]).try_for_each(|&i| module.kernel("rows")?.launch([4], [64], (&bytes, i)))?;
            module.kernel("k")?.launch([1], [FAR.len() as u32], (far, out, &words, &bytes))
        })?;
    }
    Ok(())
}

#[test]
fn loops_that_only_look_finite_are_stopped() -> Result<()> {
    let loops = [
        "for (var i = 0u; i < n; i++) { i >>= 1u; }",
        "for (var i = 0u; i < n; i++) { (i) = 0u; }",
        "for (var i = 0u; i < n; i++) { let p = &(i); *p = 0u; }",
        "for (var i = 0u; i < n; i++) { i--; }",
        "for (var i = 0u; i < reset(&i); i++) {}",
        "for (var i = 0u; i < n || n > 0; i++) {}",
        "for (var i = 0u; (i < n) != (i >= n); i++) {}",
        "for (var i = 0u; i <= ~0u; i++) {}",
        "for (var i = 0u; i << 1u != 1u; i++) {}",
        "for (var i = 0u; i < n; i += 0u) {}",
        "for (var i = 0u; i < n; i++) { i\u{200e} = 0u; }",
        "loop\u{200f} { if n == 0 { break; } }",
        "loop { continue; continuing { break if n == 0; } }",
    ];
    let gpu = Device::with_options(DeviceOptions { loop_limit: 100, ..DeviceOptions::default() })?;
    for code in loops {
        let source = format!(
            "var<uniform> n: u32; fn reset(p: ptr<function, u32>) -> u32 {{ *p = 0; return n; }}
             @compute @workgroup_size(1) fn main() {{ _ = n; {code} }}"
        );
        gpu.wgsl(&source)?.kernel("main")?.bind("n", 5).launch([1])?;
        assert_refused(gpu.synchronize(), &["stopped after 100"]);
    }
    Ok(())
}
