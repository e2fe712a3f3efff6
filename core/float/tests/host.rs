//! Compares with the host's floating-point unit. Rust reaches only its rounding to nearest, so the
//! other modes and the inexact flag are derived from each result's exact error.

use std::cmp::Ordering;

use orrery_float::{
    Environment, Flags, Format, Integer, Op, Relation, Rounding, Rules, evaluate, evaluate_natively,
};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const CASES: usize = 100_000;
const NEAREST: Environment = Environment::new(Rules::Arm);

/// Favours extreme exponents and long runs of equal bits.
fn operand(rng: &mut SmallRng, format: Format) -> u64 {
    let fraction_bits = if format == Format::Single { 23 } else { 52 };
    let top = (1u64 << (format.bits() - 1 - fraction_bits)) - 1;
    let exponent = match rng.random_range(0..8) {
        0 => rng.random_range(0..3),
        1 => top - rng.random_range(0..3),
        2 | 3 => rng.random_range(0..=top),
        _ => top / 2 + rng.random_range(0..70) - 4,
    };
    let run = u64::MAX << rng.random_range(0..=fraction_bits);
    let fraction = [run, !run, run & rng.random::<u64>(), rng.random()][rng.random_range(0..4)];
    rng.random_range(0..2u64) << (format.bits() - 1)
        | exponent << fraction_bits
        | fraction & ((1 << fraction_bits) - 1)
}

macro_rules! against_host {
    ($module:ident, $float:ty, $format:expr) => {
        mod $module {
            use super::*;

            fn cases() -> impl Iterator<Item = [$float; 3]> {
                let mut rng = SmallRng::seed_from_u64(1);
                (0..CASES)
                    .map(move |_| [(); 3].map(|()| <$float>::from_bits(operand(&mut rng, $format) as _)))
            }

            fn run(op: Op, rounding: Rounding, operands: [$float; 3]) -> (u64, Flags) {
                evaluate(op, $format, NEAREST.rounded(rounding), operands.map(|x| x.to_bits().into()))
            }

            #[track_caller]
            fn check(op: Op, rounding: Rounding, operands: [$float; 3], expected: $float) -> Flags {
                let (bits, flags) = run(op, rounding, operands);
                let result = <$float>::from_bits(bits as _);
                let same = result.to_bits() == expected.to_bits() || result.is_nan() && expected.is_nan();
                assert!(same, "{op:?} {rounding:?} of {operands:?} is {result:?}, not {expected:?}");
                flags
            }

            #[test]
            fn rounding_to_nearest() {
                for operands @ [a, b, c] in cases() {
                    let nearest = |op, expected| check(op, Rounding::NearestEven, operands, expected);
                    nearest(Op::Add, a + b);
                    nearest(Op::Sub, a - b);
                    nearest(Op::Mul, a * b);
                    nearest(Op::Div, a / b);
                    nearest(Op::Sqrt, a.sqrt());
                    nearest(Op::MulAdd, a.mul_add(b, c));
                    check(Op::MulAdd, Rounding::NearestEven, [a, b, -(a * b)], a.mul_add(b, -(a * b)));
                }
            }

            #[test]
            fn directed_rounding_follows_the_exact_error() {
                let moderate = |x: &$float| (1e-9..1e9).contains(&x.abs());
                for operands @ [a, b, _] in cases().filter(|case| case[..2].iter().all(moderate)) {
                    let (large, small) = if a.abs() > b.abs() { (a, b) } else { (b, a) };
                    for (op, nearest, error) in [
                        (Op::Add, a + b, small - (a + b - large)),
                        (Op::Mul, a * b, a.mul_add(b, -(a * b))),
                        (Op::Div, a / b, (-(a / b)).mul_add(b, a) * b.signum()),
                        (Op::Sqrt, a.sqrt(), (-a.sqrt()).mul_add(a.sqrt(), a)),
                    ] {
                        if !nearest.is_normal() {
                            continue;
                        }
                        let up = if error > 0.0 { nearest.next_up() } else { nearest };
                        let down = if error < 0.0 { nearest.next_down() } else { nearest };
                        let flags = check(op, Rounding::Up, operands, up);
                        assert_eq!(flags, if error == 0.0 { Flags::NONE } else { Flags::INEXACT });
                        check(op, Rounding::Down, operands, down);
                        check(op, Rounding::TowardZero, operands, if nearest > 0.0 { down } else { up });
                        check(op, Rounding::Odd, operands, if up.to_bits() & 1 == 1 { up } else { down });
                    }
                }
            }

            #[test]
            fn the_short_cut_gives_what_software_does() {
                let (mut taken, mut exact) = (0, 0);
                for (index, [a, b, c]) in cases().enumerate() {
                    let rules = [Rules::Arm, Rules::MipsLegacy][index % 2];
                    let environment = Environment { flush_to_zero: index % 4 < 2, ..Environment::new(rules) };
                    let [a, b, c] =
                        [[a, b, c], [a, b, -(a * b)], [a * b, b, c], [a * a, -a, a], [a, -a, 0.0]][index % 5];
                    let operands = [a, b, c].map(|x| u64::from(x.to_bits()));
                    let width = $format.bits();
                    let twice = |bits: u64| u128::from(bits) << width | u128::from(bits);
                    for op in [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Sqrt, Op::MulAdd] {
                        let Some(found) =
                            evaluate_natively(op, $format, environment, 2, &operands.map(twice))
                        else {
                            continue;
                        };
                        let (bits, flags) = evaluate(op, $format, environment, operands);
                        assert_eq!(
                            found,
                            (twice(bits), flags),
                            "{op:?} of {a:?}, {b:?}, {c:?} in {environment:?}"
                        );
                        (taken, exact) = (taken + 1, exact + usize::from(flags == Flags::NONE));
                    }
                }
                assert!(taken > 2 * CASES && exact > CASES / 4, "{taken} {exact}");
            }

            #[test]
            fn comparisons() {
                for operands @ [a, b, _] in cases() {
                    let expected = match a.partial_cmp(&b) {
                        None => Relation::UNORDERED,
                        Some(Ordering::Less) => Relation::LESS,
                        Some(Ordering::Equal) => Relation::EQUAL,
                        Some(Ordering::Greater) => Relation::GREATER,
                    };
                    let op = Op::Compare { signalling: false };
                    assert_eq!(run(op, Rounding::NearestEven, operands).0, expected, "{a:?} {b:?}");
                    if !a.is_nan() && !b.is_nan() {
                        check(Op::Min, Rounding::Up, operands, std::cmp::min_by(a, b, <$float>::total_cmp));
                        check(Op::Max, Rounding::Up, operands, std::cmp::max_by(a, b, <$float>::total_cmp));
                    }
                }
            }

            #[test]
            fn integral_values_and_integers() {
                let integer = |bits, signed| Integer { bits, signed, fraction_bits: 0 };
                for operands @ [a, ..] in cases() {
                    for (rounding, whole) in [
                        (Rounding::NearestEven, a.round_ties_even()),
                        (Rounding::NearestAway, a.round()),
                        (Rounding::Up, a.ceil()),
                        (Rounding::Down, a.floor()),
                        (Rounding::TowardZero, a.trunc()),
                    ] {
                        let flags = check(Op::Round { exact: true }, rounding, operands, whole);
                        assert_eq!(flags.contains(Flags::INEXACT), whole != a && !a.is_nan());
                        // Rust's casts saturate as Arm does.
                        let to =
                            |bits, signed| run(Op::ToInteger(integer(bits, signed)), rounding, operands).0;
                        assert_eq!(to(32, true), u64::from(whole as i32 as u32));
                        assert_eq!(to(32, false), u64::from(whole as u32));
                        assert_eq!(to(64, true), whole as i64 as u64);
                        assert_eq!(to(64, false), whole as u64);
                    }
                    let n = f64::from(a).to_bits().rotate_left(a.to_bits() as u32 % 64);
                    let from = |bits, signed| {
                        let op = Op::FromInteger(integer(bits, signed));
                        <$float>::from_bits(evaluate(op, $format, NEAREST, [n; 3]).0 as _)
                    };
                    assert_eq!(from(32, true), n as i32 as $float);
                    assert_eq!(from(32, false), n as u32 as $float);
                    assert_eq!(from(64, true), n as i64 as $float);
                    assert_eq!(from(64, false), n as $float);
                }
            }
        }
    };
}

against_host!(single, f32, Format::Single);
against_host!(double, f64, Format::Double);

#[test]
fn conversions_between_formats() {
    let mut rng = SmallRng::seed_from_u64(2);
    let convert = |from, to, bits| evaluate(Op::Convert(to), from, NEAREST, [bits; 3]).0;
    for _ in 0..CASES {
        let double = f64::from_bits(operand(&mut rng, Format::Double));
        let single = f32::from_bits(operand(&mut rng, Format::Single) as u32);
        if !double.is_nan() && !single.is_nan() {
            let narrowed = convert(Format::Double, Format::Single, double.to_bits());
            assert_eq!(narrowed, u64::from((double as f32).to_bits()));
            let widened = convert(Format::Single, Format::Double, single.to_bits().into());
            assert_eq!(widened, f64::from(single).to_bits());
        }
    }
    for half in 0..0x7c00u16 {
        let (exponent, fraction) = (half >> 10, f64::from(half & 0x3ff));
        let significand = if exponent == 0 { 2.0 * fraction } else { 1024.0 + fraction };
        let value = significand * f64::from(1u32 << exponent) / f64::from(1u32 << 25);
        assert_eq!(convert(Format::Half, Format::Double, half.into()), value.to_bits());
        assert_eq!(convert(Format::Double, Format::Half, value.to_bits()), u64::from(half));
    }
}
