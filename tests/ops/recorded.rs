//! Replays what SciPy and Pillow computed. `tests/recordings/README.md` describes the cases.

use std::collections::BTreeMap;

use serde::Deserialize;
use texfetch::ops::{self, Field, Input, Interpolation, Matrix, Options, Output};
use texfetch::{AddressMode, Extent, Texel};

use crate::gpu;

/// Of the range of the texels, which is 255.
const FLOAT_TOLERANCE: f64 = 2e-6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    input: Vec<u32>,
    texels: Vec<u8>,
    output: Vec<u32>,
    #[serde(default)]
    border: f64,
    matrix: Option<Vec<f64>>,
    field: Option<Vec<f64>>,
    #[serde(default)]
    margins: BTreeMap<String, [u32; 2]>,
    expect: BTreeMap<String, Vec<f64>>,
}

#[test]
fn linear_warps_equal_scipy() {
    replay("warp", 11);
}

#[test]
fn linear_remaps_equal_scipy() {
    replay("remap", 4);
}

#[test]
fn resizes_equal_pillow_away_from_the_edges() {
    replay("resize", 7);
}

fn replay(operation: &str, count: usize) {
    let cases = include_str!("../recordings/ops.jsonl").lines().map(|line| serde_json::from_str::<Case>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case.name.starts_with(operation)).collect();
    assert_eq!(cases.len(), count);
    for case in &cases {
        for variant in case.expect.keys() {
            case.check(variant, 1.0, f32::from, None);
            case.check(variant, 1.0, u8::from, Some(u8::MAX.into()));
            case.check(variant, 257.0, |texel| u16::from(texel) * 257, Some(u16::MAX.into()));
        }
    }
}

impl Case {
    /// `texel` multiplies by `scale`. `greatest` is that of an integer.
    fn check<T>(&self, variant: &str, scale: f64, texel: fn(u8) -> T, greatest: Option<f64>)
    where
        T: Texel + Into<f64>,
    {
        let label = format!("{} {variant} in {}", self.name, std::any::type_name::<T>());
        let texels: Vec<_> = self.texels.iter().copied().map(texel).collect();
        let options = Options { border: [(self.border * scale) as f32; 4], ..options(variant) };
        let found = self.run(&texels, options).unwrap_or_else(|error| panic!("{label}: {error}"));
        assert_eq!(found.len(), self.expect[variant].len());

        let [width, height] = [self.output[0], self.output[1]];
        let [left, top] = self.margins.get(variant).copied().unwrap_or_default();
        assert!(2 * left < width && 2 * top < height, "{label} has only margins");
        for (index, (&found, expected)) in (0_u32..).zip(found.iter().zip(&self.expect[variant])) {
            let (x, y, z) = (index % width, index / width % height, index / width / height);
            let (expected, tolerance) = match greatest {
                Some(greatest) => ((expected * scale).clamp(0.0, greatest), 1.0),
                None => (*expected, FLOAT_TOLERANCE * 255.0),
            };
            if (left..width - left).contains(&x) && (top..height - top).contains(&y) {
                let found: f64 = found.into();
                assert!((found - expected).abs() <= tolerance, "{label} at {x}, {y}, {z}: {found}, not {expected}");
            }
        }
    }

    fn run<T: Texel>(&self, texels: &[T], options: Options) -> texfetch::Result<Vec<T>> {
        let size = extent(&self.output);
        let mut result = vec![T::zeroed(); size.texels() as usize];
        let (input, output) = (Input::host(gpu(), texels, extent(&self.input))?, Output::host(&mut result, size)?);
        match (&self.matrix, &self.field) {
            (Some(rows), _) => ops::warp(input, output, Matrix::from_rows(rows)?, options),
            (_, Some(field)) => {
                // Each width of coordinate gets some of the scalars.
                let narrow: Vec<_> = field.iter().map(|&coordinate| coordinate as f32).collect();
                let field = match (self.input.len(), size_of::<T>() == 2) {
                    (2, true) => Field::host(gpu(), field.as_chunks::<2>().0, size),
                    (2, false) => Field::host(gpu(), narrow.as_chunks::<2>().0, size),
                    (_, true) => Field::host(gpu(), field.as_chunks::<3>().0, size),
                    (_, false) => Field::host(gpu(), narrow.as_chunks::<3>().0, size),
                };
                ops::remap(input, field?, output, options)
            }
            _ => ops::resize(input, output, options),
        }?;
        Ok(result)
    }
}

fn options(variant: &str) -> Options {
    let (interpolation, address) = match variant {
        "clamp" => (Interpolation::Linear, Some(AddressMode::Clamp)),
        "border" => (Interpolation::Linear, Some(AddressMode::Border)),
        "wrap" => (Interpolation::Linear, Some(AddressMode::Wrap)),
        "mirror" => (Interpolation::Linear, Some(AddressMode::Mirror)),
        "nearest" => (Interpolation::Nearest, None),
        "linear" => (Interpolation::Linear, None),
        "cubic" => (Interpolation::Cubic, None),
        other => panic!("unknown variant {other}"),
    };
    Options { interpolation, address, ..Options::default() }
}

fn extent(sizes: &[u32]) -> Extent {
    std::array::from_fn::<_, 3, _>(|axis| sizes.get(axis).copied().unwrap_or(0)).into()
}
