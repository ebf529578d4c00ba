//! `texfetch::ops`. `scripts/beside_libraries.py` times NPP, PyTorch, CuPy and OpenCV under the same names.

use texfetch::ops::{self, Input, Interpolation, Matrix, Output};
use texfetch::{Device, Format, Region, Result, Texel, Untyped};

use crate::harness::{Harness, Work, fill_with_noise};

const DEGREES: f64 = 28.647;
const FORMATS: [(&str, Format); 4] =
    [("f32", f32::FORMAT), ("u8", u8::FORMAT), ("rgb8", <[u8; 3]>::FORMAT), ("rgba8", <[u8; 4]>::FORMAT)];
const INTERPOLATIONS: [(&str, Interpolation); 2] = [("linear", Interpolation::Linear), ("cubic", Interpolation::Cubic)];

pub fn operations(harness: &mut Harness) {
    let (side, edge) = (harness.side, harness.side / 16);
    for size in [[side, side, 1], [side * 5 / 8 + 1, side * 3 / 8 + 3, 1], [512, 512, 1], [edge; 3]] {
        for ((format_name, format), (interpolation_name, interpolation)) in
            FORMATS.into_iter().flat_map(|format| INTERPOLATIONS.map(|interpolation| (format, interpolation)))
        {
            let name = format!("{format_name}-{interpolation_name}-{}x{}x{}", size[0], size[1], size[2]);
            for operation in ["warp", "tumble", "enlarge", "shrink", "remap"] {
                let case = Case { operation, format, interpolation, size };
                if operation != "tumble" || size[2] > 1 {
                    harness.time(&format!("ops/{operation}-{name}"), |gpu| case.on_device(gpu));
                }
                if size[2] == 1 && matches!(operation, "warp" | "enlarge" | "shrink") {
                    harness.time(&format!("host-ops/{operation}-{name}"), |gpu| case.on_host(gpu));
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Case {
    operation: &'static str,
    format: Format,
    interpolation: Interpolation,
    /// That of the larger side.
    size: [u32; 3],
}

impl Case {
    fn sizes(self) -> [[u32; 3]; 2] {
        match self.operation {
            "enlarge" => [self.size.map(|length| length.div_ceil(2)), self.size],
            "shrink" => [self.size, self.size.map(|length| length.div_ceil(3))],
            _ => [self.size; 2],
        }
    }

    fn noise(self, gpu: &Device, [width, height, depth]: [u32; 3]) -> Result<Region<Untyped>> {
        let samples = width * self.format.channels();
        if self.format == f32::FORMAT {
            let memory = gpu.alloc_pitched_3d::<f32>(samples, height, depth)?;
            return fill_with_noise(&memory).and_then(|()| memory.with_format(self.format));
        }
        let memory = gpu.alloc_pitched_3d::<u8>(samples, height, depth)?;
        fill_with_noise(&memory).and_then(|()| memory.with_format(self.format))
    }

    fn run(self, input: Input<'_>, output: Output<'_>) -> Result<()> {
        let centre = f64::from(self.size[0]) / 2.0;
        let about_centre = |[a, b, c]: [f64; 3]| [a, b, c, centre * (1.0 - a - b - c)];
        let matrix = match self.operation {
            "warp" => Matrix::rotation(DEGREES, self.size, self.size)?,
            "tumble" => [[0.81, -0.41, 0.42], [0.51, 0.85, -0.15], [-0.29, 0.33, 0.9]].map(about_centre).into(),
            _ => return ops::resize(input, output, self.interpolation),
        };
        ops::warp(input, output, matrix, self.interpolation)
    }

    fn on_device(self, gpu: &Device) -> Result<Work> {
        let [input, output] = self.sizes().map(|size| self.noise(gpu, size));
        let (input, output, [width, height, depth]) = (input?, output?, self.size);
        if self.operation != "remap" {
            return Ok(Work::unsampled(move || self.run((&input).into(), (&output).into())));
        }
        let (sin, cos) = DEGREES.to_radians().sin_cos();
        let turned = |rest: &str| {
            format!(
                "let centre = vec2f(f32(width), f32(height)) / 2;
                return vec{rest}(mat2x2f({cos}, {sin}, -{sin}, {cos}) * (vec2f(f32(x), f32(y)) - centre) + centre",
            )
        };
        if depth == 1 {
            let field = gpu.alloc_pitched::<[f32; 2]>(width, height)?;
            gpu.map(&(turned("2f") + ");")).run(&field)?;
            return Ok(Work::unsampled(move || ops::remap(&input, &field, &output, self.interpolation)));
        }
        let field = gpu.alloc_pitched_3d::<[f32; 3]>(width, height, depth)?;
        gpu.map(&(turned("3f") + ", f32(z));")).run(&field)?;
        Ok(Work::unsampled(move || ops::remap(&input, &field, &output, self.interpolation)))
    }

    fn on_host(self, gpu: &Device) -> Result<Work> {
        let (gpu, [from, to]) = (gpu.clone(), self.sizes());
        let (input, mut output) = (self.noise(&gpu, from)?.read()?, self.noise(&gpu, to)?.read()?);
        Ok(Work::unsampled(move || {
            self.run(Input::bytes(&gpu, &input, self.format, from)?, Output::bytes(&mut output, self.format, to)?)
        }))
    }
}
