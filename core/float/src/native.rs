//! The usual case on the host's unit: an operation that IEEE 754 defines in full, rounded to nearest,
//! with a result that is neither tiny nor huge. Every host and guest agree on those, and the only
//! flag is inexact.
//!
//! That flag is worked out, not read. A result is exact if the true one has no bit below its last place.

use crate::unit::Unit;
use crate::{Environment, Flags, Format, Op, Rounding};

/// What [`evaluate`](crate::evaluate) gives for each of the lowest `lanes` of packed operands, unless
/// one is unusual. It disturbs the host's flags.
#[inline(always)]
pub fn evaluate_natively(
    op: Op,
    format: Format,
    environment: Environment,
    lanes: u8,
    operands: &[u128; 3],
) -> Option<(u128, Flags)> {
    let flushes = environment.flush_to_zero;
    match (format, lanes) {
        _ if environment.rounding != Rounding::NearestEven => None,
        (Format::Half, _) => None,
        // A scalar has its own copy, which needs no loop.
        (Format::Single, 1) => single(op, flushes, 1, operands),
        (Format::Single, _) => single(op, flushes, lanes, operands),
        (Format::Double, 1) => double(op, flushes, 1, operands),
        (Format::Double, _) => double(op, flushes, 2, operands),
    }
}

impl<const BITS: u32> Unit<BITS> {
    /// The log of the weight of a number's last place.
    #[inline(always)]
    fn last_place(bits: u64) -> i32 {
        let biased = ((bits & Self::INFINITY) >> Self::FRACTION_BITS).max(1);
        biased as i32 - Self::BIAS - Self::FRACTION_BITS as i32
    }

    /// The log of the weight of its lowest set bit. Zero's is above all others.
    #[inline(always)]
    fn lowest_bit(bits: u64) -> i32 {
        let lowest = Self::last_place(bits) + (bits | Self::SMALLEST_NORMAL).trailing_zeros() as i32;
        if bits & !Self::SIGN == 0 { 8 * Self::BIAS } else { lowest }
    }

    /// Whether `sum` is exact, given the lowest bits of its terms. If those cancel, that may be unknown.
    #[inline(always)]
    fn is_exact_sum(sum: u64, first: i32, second: i32) -> Option<bool> {
        let is_exact = Self::last_place(sum) <= first.min(second) + i32::from(first == second);
        (is_exact || first != second).then_some(is_exact)
    }
}

macro_rules! native {
    ($name:ident, $float:ty, $bits:literal) => {
        #[inline(always)]
        fn $name(op: Op, flushes: bool, lanes: u8, operands: &[u128; 3]) -> Option<(u128, Flags)> {
            type Layout = Unit<$bits>;
            let bits = |x: $float| u64::from(x.to_bits());
            let lowest = |x| Layout::lowest_bit(bits(x));
            let fits = |product, a, b| Layout::last_place(bits(product)) <= lowest(a) + lowest(b);
            let sum = |sum, first, second| Some((sum, Layout::is_exact_sum(bits(sum), first, second)?));

            let (mut results, mut all_exact) = (0, true);
            for lane in (0..u32::from(lanes)).rev() {
                let operand = |index: usize| <$float>::from_bits((operands[index] >> (lane * $bits)) as _);
                let (a, b, c) = (operand(0), operand(1), operand(2));
                let (result, is_exact) = match op {
                    _ if flushes && [a, b, c].iter().any(|x| x.is_subnormal()) => return None,
                    Op::Add => sum(a + b, lowest(a), lowest(b))?,
                    Op::Sub => sum(a - b, lowest(a), lowest(b))?,
                    Op::MulAdd => sum(a.mul_add(b, c), lowest(a) + lowest(b), lowest(c))?,
                    Op::Mul => (a * b, fits(a * b, a, b)),
                    Op::Div => (a / b, a / b * b == a && fits(a, a / b, b)),
                    Op::Sqrt => (a.sqrt(), a.sqrt() * a.sqrt() == a && fits(a, a.sqrt(), a.sqrt())),
                    _ => return None,
                };
                let magnitude = bits(result.abs());
                let is_moderate = (Layout::SMALLEST_NORMAL + 1..Layout::INFINITY).contains(&magnitude);
                if !(is_moderate || magnitude == 0 && is_exact) {
                    return None;
                }
                (results, all_exact) = (results << $bits | u128::from(bits(result)), all_exact & is_exact);
            }
            Some((results, if all_exact { Flags::NONE } else { Flags::INEXACT }))
        }
    };
}

native!(single, f32, 32);
native!(double, f64, 64);
