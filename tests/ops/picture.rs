//! Host pixels of any format, as numbers.

use texfetch::ops::{Input, Output};
use texfetch::{Device, Format, Result, Scalar, f16};

use crate::gpu;

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub format: Format,
    pub size: [u32; 3],
    pub bytes: Vec<u8>,
}

pub fn format(scalar: Scalar, channels: u32) -> Format {
    Format::new(scalar, channels).unwrap()
}

/// Each scalar type, and each number of channels in each width.
pub fn formats() -> Vec<Format> {
    use Scalar::{F16, F32, I8, I16, U8, U16};
    let pairs = [(U8, 1), (I8, 2), (U8, 3), (U8, 4), (U16, 1), (I16, 1), (F16, 2), (U16, 3), (F16, 4)];
    pairs
        .into_iter()
        .chain((1..=4).map(|channels| (F32, channels)))
        .map(|(scalar, count)| format(scalar, count))
        .collect()
}

pub fn range(scalar: Scalar) -> [f64; 2] {
    match scalar {
        Scalar::U8 => [0.0, 255.0],
        Scalar::I8 => [-128.0, 127.0],
        Scalar::U16 => [0.0, 65535.0],
        Scalar::I16 => [-32768.0, 32767.0],
        Scalar::U32 => [0.0, u32::MAX.into()],
        Scalar::I32 => [i32::MIN.into(), i32::MAX.into()],
        Scalar::F16 | Scalar::F32 => [-1.0, 1.0],
    }
}

/// From 0 to 1, with no short period.
pub fn noise(index: usize) -> f64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 11) as f64 / (1_u64 << 53) as f64
}

/// Each pixel's position, x fastest.
pub fn positions([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [f64; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z].map(f64::from))))
}

impl Picture {
    pub fn new(format: Format, size: [u32; 3], value: impl Fn(usize) -> f64) -> Self {
        let mut bytes = Vec::new();
        for value in (0..size.iter().product::<u32>() as usize * format.channels() as usize).map(value) {
            match format.scalar() {
                Scalar::F16 => bytes.extend(f16::from_f64(value).to_le_bytes()),
                Scalar::F32 => bytes.extend((value as f32).to_le_bytes()),
                scalar => bytes.extend(&(value.round() as i64).to_le_bytes()[..scalar.bytes() as usize]),
            }
        }
        Self { format, size, bytes }
    }

    /// Noise over the whole range, which shows any error in a weight.
    pub fn noise(format: Format, size: [u32; 3]) -> Self {
        let [lowest, highest] = range(format.scalar());
        Self::new(format, size, |index| lowest + noise(index) * (highest - lowest))
    }

    /// What `operation` makes of this on `gpu`.
    pub fn through(
        &self,
        gpu: &Device,
        format: Format,
        size: [u32; 3],
        operation: impl FnOnce(Input<'_>, Output<'_>) -> Result<()>,
    ) -> Self {
        let mut result = Self::new(format, size, |_| 77.0);
        let input = Input::bytes(gpu, &self.bytes, self.format, self.size).unwrap();
        operation(input, Output::bytes(&mut result.bytes, format, size).unwrap()).unwrap();
        result
    }

    pub fn to(&self, size: [u32; 3], operation: impl FnOnce(Input<'_>, Output<'_>) -> Result<()>) -> Self {
        self.through(gpu(), self.format, size, operation)
    }

    pub fn value(&self, index: usize) -> f64 {
        let scalar = self.format.scalar();
        let bytes = &self.bytes[index * scalar.bytes() as usize..][..scalar.bytes() as usize];
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
        match scalar {
            Scalar::I8 => (bits as i8).into(),
            Scalar::I16 => (bits as i16).into(),
            Scalar::I32 => (bits as i32).into(),
            Scalar::F16 => f16::from_bits(bits as u16).into(),
            Scalar::F32 => f32::from_bits(bits).into(),
            _ => bits.into(),
        }
    }

    pub fn values(&self) -> Vec<f64> {
        (0..self.bytes.len() / self.format.scalar().bytes() as usize).map(|index| self.value(index)).collect()
    }

    /// An integer is the exact value rounded, but for near ties. A float has an f32's error, and then its own rounding.
    #[track_caller]
    pub fn assert_equals(&self, exact: &[f64], case: impl std::fmt::Debug) {
        let (values, scalar) = (self.values(), self.format.scalar());
        let [lowest, highest] = range(scalar);
        assert_eq!(values.len(), exact.len());
        for (index, (&value, &exact)) in values.iter().zip(exact).enumerate() {
            let (exact, rounding) = match scalar {
                Scalar::F32 => (exact, 0.0),
                Scalar::F16 => (exact, exact.abs() / 2048.0),
                _ => (exact.clamp(lowest, highest), 0.5),
            };
            let allowed = rounding + 2e-6 * (highest - lowest);
            assert!((value - exact).abs() <= allowed, "{} {case:?}: {value} at {index} is not {exact}", self.format);
        }
    }
}
