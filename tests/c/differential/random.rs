//! Seeded choices, the same on every machine, with numbers that favour the edges of their types.

use std::env;
use std::ops::Range;

pub fn seeds(default_count: u64) -> Range<u64> {
    let Ok(text) = env::var("TEXFETCH_SEEDS") else { return 0..default_count };
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    let number = |text: &str| text.parse().expect("TEXFETCH_SEEDS is a count, or START..END");
    number(start)..number(end)
}

/// Steele, Lea and Flood's SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn integer(&mut self) -> u64 {
        let magnitude = match self.below(4) {
            0 => self.below(10) as u64,
            1 => (1_u64 << self.pick(&[7, 8, 15, 16, 24, 31, 32, 53, 63])) - 1 + self.below(3) as u64,
            2 => self.bits() >> self.below(64),
            _ => self.bits(),
        };
        if self.one_in(3) { magnitude.wrapping_neg() } else { magnitude }
    }

    /// Not zero, and such that no single operation on two of them overflows a float or gives a denormal.
    pub fn ordinary_real(&mut self) -> f64 {
        let magnitude = match self.below(3) {
            0 => (1 + self.below(12)) as f64 / 4.0,
            1 => f64::from_bits((1019 + self.below(20) as u64) << 52 | self.bits() >> 12),
            _ => f64::from_bits((1003 + self.below(80) as u64) << 52 | self.bits() >> 12),
        };
        if self.one_in(2) { -magnitude } else { magnitude }
    }

    pub fn real(&mut self) -> f64 {
        if self.one_in(5) {
            self.pick(&[0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN])
        } else {
            self.ordinary_real()
        }
    }
}
