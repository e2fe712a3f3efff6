//! What MARS takes from Java: how numbers are written, and `java.util.Random`.

use std::collections::BTreeMap;
use std::fmt::LowerExp;

use serde::{Deserialize, Serialize};

/// As `Float.toString` writes it.
pub fn java_float(value: f32) -> String {
    write(value, value.into())
}

/// As `Double.toString` writes it.
pub fn java_double(value: f64) -> String {
    write(value, value)
}

fn write(value: impl LowerExp, wide: f64) -> String {
    let sign = if wide.is_sign_negative() { "-" } else { "" };
    let shortest = format!("{value:e}");
    // Two digits are shown in any case, so they are the closest two.
    let text = if shortest.contains('.') { shortest } else { format!("{value:.1e}") };
    let Some((mantissa, exponent)) = text.trim_start_matches('-').split_once('e') else {
        return if wide.is_nan() { "NaN".into() } else { format!("{sign}Infinity") };
    };
    let digits = mantissa.replace('.', "");
    match exponent.parse::<isize>().unwrap_or(0) {
        exponent @ -3..0 => {
            format!("{sign}0.{}{}", "0".repeat(exponent.unsigned_abs() - 1), digits.trim_end_matches('0'))
        }
        exponent @ 0..7 => {
            let point = exponent as usize + 1;
            let digits = format!("{digits:0<width$}", width = point + 1);
            format!("{sign}{}.{}", &digits[..point], &digits[point..])
        }
        exponent => format!("{sign}{mantissa}E{exponent}"),
    }
}

const MULTIPLIER: u64 = 0x5_deec_e66d;
const MAX_STREAMS: usize = 1024;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Random(u64);

impl Random {
    fn new(seed: i32) -> Self {
        Self(seed as u64 ^ MULTIPLIER)
    }

    fn next(&mut self, bits: u32) -> u64 {
        self.0 = self.0.wrapping_mul(MULTIPLIER).wrapping_add(11) & ((1 << 48) - 1);
        self.0 >> (48 - bits)
    }

    pub(super) fn int(&mut self) -> i32 {
        self.next(32) as i32
    }

    /// `bound` is from 1 to `i32::MAX`.
    pub(super) fn below(&mut self, bound: u64) -> i32 {
        if bound.is_power_of_two() {
            return ((bound * self.next(31)) >> 31) as i32;
        }
        loop {
            // The last, incomplete run of `bound` values would favour the low results.
            let bits = self.next(31);
            if bits - bits % bound + bound <= 1 << 31 {
                return (bits % bound) as i32;
            }
        }
    }

    pub(super) fn float(&mut self) -> f32 {
        self.next(24) as f32 / (1 << 24) as f32
    }

    pub(super) fn double(&mut self) -> f64 {
        (self.next(26) << 27 | self.next(27)) as f64 / (1u64 << 53) as f64
    }
}

/// Generators by number. Those that were never seeded are all one, the same on every run.
#[derive(Serialize, Deserialize)]
pub(super) struct RandomStreams {
    seeded: BTreeMap<i32, Random>,
    others: Random,
}

impl Default for RandomStreams {
    fn default() -> Self {
        Self { seeded: BTreeMap::new(), others: Random::new(0) }
    }
}

impl RandomStreams {
    pub(super) fn get(&mut self, number: i32) -> &mut Random {
        self.seeded.get_mut(&number).unwrap_or(&mut self.others)
    }

    pub(super) fn seed(&mut self, number: i32, seed: i32) {
        if self.seeded.len() < MAX_STREAMS {
            self.seeded.entry(number).or_default();
        }
        *self.get(number) = Random::new(seed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_java_writes_them() {
        let doubles =
            [0.1, 1e10, -0.0, 100.0, 1e7, 9999999.0, 0.001, 0.000_125, 5e-324, -f64::INFINITY, f64::NAN];
        let written = "0.1 1.0E10 -0.0 100.0 1.0E7 9999999.0 0.001 1.25E-4 4.9E-324 -Infinity NaN";
        assert_eq!(doubles.map(java_double).join(" "), written);
        assert_eq!(
            [0.1, 1.0 / 3.0, f32::from_bits(1), 12.5].map(java_float).join(" "),
            "0.1 0.33333334 1.4E-45 12.5"
        );
    }

    #[test]
    fn random_numbers_are_javas() {
        assert_eq!(Random::new(42).int(), -1170105035);
        assert_eq!(Random::new(42).double(), 0.7275636800328681);
        assert_eq!(Random::new(42).float(), 0.7275637);
        let mut random = Random::new(42);
        assert_eq!([10; 5].map(|bound| random.below(bound)), [0, 3, 8, 4, 0]);
    }
}
