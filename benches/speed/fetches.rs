//! Each family of fetches, and surfaces.
//!
//! One fetch for each output would only time the memory, so each output sums four, a little apart.

use texfetch::{ArrayShape, Device, Precision, Result, Texel, TextureDesc, f16};

use crate::harness::{Harness, Work, fill_with_noise};

/// In terms of `u` and `v`, which run from 0 to 1 over the output, and `w`, which varies slowly.
struct Family {
    name: &'static str,
    shape: ArrayShape,
    desc: TextureDesc,
    fetch: &'static str,
}

pub fn families(harness: &mut Harness) {
    let (side, n) = (harness.side / 2, harness.side / 8);
    let point = TextureDesc::default().normalized_coords();
    let (linear, trilinear) = (point.linear(), point.trilinear());
    let (plane, volume, cube) = ([2 * n; 2].into(), [n / 4; 3].into(), ArrayShape::cubemap(n));
    let family = |name, shape, desc, fetch| Family { name, shape, desc, fetch };
    let stretched = "tex2DGrad(tex, u, v, vec2f(0.004 * w, 0.001), vec2f(-0.0002, 0.0008))";
    let families = [
        family("tex1D", [8 * n].into(), linear, "tex1D(tex, u * w)"),
        family("tex2D", plane, linear, "tex2D(tex, u, v)"),
        family("tex2D-point", plane, point, "tex2D(tex, u, v)"),
        family("tex3D", volume, linear, "tex3D(tex, u, v, w)"),
        family("tex1DLayered", ArrayShape::layered([8 * n], 64), linear, "tex1DLayered(tex, u, y / 64)"),
        family("tex2DLayered", ArrayShape::layered([n; 2], 16), linear, "tex2DLayered(tex, u, v, y / 256)"),
        family("tex2Dgather", plane, point, "dot(tex2Dgather(tex, u, v, 0), vec4f(0.25))"),
        family("texCubemap", cube, linear, "texCubemap(tex, u - 0.5, v - 0.5, w - 0.6)"),
        family(
            "texCubemap-seamless",
            cube,
            TextureDesc { seamless_cubemap: true, ..linear },
            "texCubemap(tex, u - 0.5, v - 0.5, w - 0.6)",
        ),
        family(
            "texCubemapLayered",
            ArrayShape::layered_cubemap(n / 2, 4),
            linear,
            "texCubemapLayered(tex, u - 0.5, v - 0.5, w - 0.6, y / 1024)",
        ),
        family("tex2DLod", plane, trilinear, "tex2DLod(tex, u, v, 4.0 * w)"),
        family("tex3DLod", volume, trilinear, "tex3DLod(tex, u, v, w, 2.0 * w)"),
        family("texCubemapLod", cube, trilinear, "texCubemapLod(tex, u - 0.5, v - 0.5, w - 0.6, 4.0 * w)"),
        family("tex2DGrad", plane, trilinear, stretched),
        family("tex2DGrad-anisotropic", plane, TextureDesc { max_anisotropy: 8, ..trilinear }, stretched),
        family(
            "tex3DGrad",
            volume,
            trilinear,
            "tex3DGrad(tex, u, v, w, vec3f(0.02 * w, 0.0, 0.002), vec3f(0.0, 0.004, 0.0))",
        ),
        family(
            "texCubemapGrad",
            cube,
            trilinear,
            "texCubemapGrad(tex, u - 0.5, v - 0.5, w - 0.6, vec3f(0.004 * w, 0.0, 0.0), vec3f(0.0, 0.001, 0.0))",
        ),
    ];
    for family in &families {
        harness.time(&format!("fetch/{}", family.name), |gpu| family.work(gpu, side, Precision::Hardware));
    }
    for (group, precision) in [("exact", Precision::Exact), ("cuda", Precision::Cuda)] {
        for family in
            families.iter().filter(|family| ["tex2D", "tex3D", "texCubemap", "tex2DGrad"].contains(&family.name))
        {
            harness.time(&format!("{group}/{}", family.name), |gpu| family.work(gpu, side, precision));
        }
    }
}

impl Family {
    fn work(&self, gpu: &Device, side: u32, precision: Precision) -> Result<Work> {
        let is_mipmapped = self.fetch.contains("Lod") || self.fetch.contains("Grad");
        let array = gpu.alloc_mipmapped::<f32>(self.shape, if is_mipmapped { self.shape.full_levels() } else { 1 })?;
        (0..array.levels()).try_for_each(|level| fill_with_noise(&*array.level(level)?))?;
        let (gpu, out) = (gpu.clone(), gpu.alloc::<f32>((side * side) as usize)?);
        let tex = gpu.texture(&array, &self.desc.precision(precision))?;
        let helpers = format!(
            "fn tap(x: i32, y: i32, k: f32) -> f32 {{
                let u = (f32(x) + 1.3 * k) * step;
                let v = (f32(y) + 0.7 * k) * step;
                let w = 0.5 * (u + v);
                return {};
            }}",
            self.fetch
        );
        Work::new(&out.clone(), move || {
            let map = gpu.map("0.25 * (tap(x, y, 0.5) + tap(x, y, 1.5) + tap(x, y, 2.5) + tap(x, y, 3.5))");
            map.with_helpers(&helpers).bind("tex", &tex).bind("step", 1.0 / side as f32).run_2d(&out, side, side)
        })
    }
}

pub fn surfaces(harness: &mut Harness) {
    let side = harness.side;
    let (plane, volume, layers) =
        ([side; 2], [side / 16, side / 16, side / 32], ArrayShape::layered([side / 4; 2], 16));
    harness.time("surface/surf2Dwrite-f32", |gpu| write::<f32>(gpu, plane.into(), "surf2Dwrite(value, out, 4 * x, y)"));
    harness.time("surface/surf2Dwrite-u8", |gpu| write::<u8>(gpu, plane.into(), "surf2Dwrite(value, out, x, y)"));
    harness.time("surface/surf2Dwrite-i16", |gpu| write::<i16>(gpu, plane.into(), "surf2Dwrite(value, out, 2 * x, y)"));
    harness.time("surface/surf2Dwrite-f16", |gpu| write::<f16>(gpu, plane.into(), "surf2Dwrite(value, out, 2 * x, y)"));
    harness.time("surface/surf3Dwrite-f32", |gpu| {
        write::<f32>(gpu, volume.into(), "surf3Dwrite(value, out, 4 * x, y, z)")
    });
    harness.time("surface/surf2DLayeredwrite-f32", |gpu| {
        write::<f32>(gpu, layers, "surf2DLayeredwrite(value, out, 4 * x, y, z)")
    });
    harness.time("surface/surf2Dread-f32", |gpu| {
        let (array, out) = (gpu.alloc_array::<f32>(plane)?, gpu.alloc::<f32>((side * side) as usize)?);
        fill_with_noise(&array)?;
        let (gpu, surface) = (gpu.clone(), gpu.surface(&array)?);
        Work::new(&out.clone(), move || {
            gpu.map("surf2Dread(source, 4 * x, y)").bind("source", &surface).run_2d(&out, side, side)
        })
    });
}

/// A kernel with one thread for each texel, as on CUDA.
fn write<T: Texel + Into<f64>>(gpu: &Device, shape: ArrayShape, call: &str) -> Result<Work> {
    let (array, format) = (gpu.alloc_array::<T>(shape)?, T::FORMAT);
    let module = gpu.wgsl(&format!(
        "var out: surface_object<{format}>;

         @compute @workgroup_size(16, 16)
         fn write(@builtin(global_invocation_id) id: vec3u) {{
             let x = id.x; let y = id.y; let z = id.z;
             let value = (x + 3 * y + 5 * z) & 127;
             {call};
         }}"
    ))?;
    let launch = module.kernel("write")?.bind("out", &gpu.surface(&array)?);
    Work::new(&array, move || launch.launch_threads(shape.extent.sizes()))
}
