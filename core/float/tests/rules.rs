//! The cases where architectures differ from each other and from the host, from their manuals.

use orrery_float::{Environment, Flags, Format, Integer, Op, Rounding, Rules, evaluate};

const ARM: Environment = Environment::new(Rules::Arm);
const MIPS: Environment = Environment::new(Rules::MipsLegacy);
const ONE: u64 = 0x3f80_0000;
const INFINITY: u64 = 0x7f80_0000;
const MINUS: u64 = 0x8000_0000;

fn single(op: Op, environment: Environment, operands: &[u64]) -> (u64, Flags) {
    let operands = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0));
    evaluate(op, Format::Single, environment, operands)
}

#[test]
fn arm_propagates_the_first_signalling_nan_or_else_the_first() {
    let (quiet, signalling) = (0xffc0_0001, 0x7f80_0002);
    assert_eq!(single(Op::Sub, ARM, &[ONE, quiet]), (quiet, Flags::NONE));
    assert_eq!(single(Op::Add, ARM, &[quiet, signalling]), (0x7fc0_0002, Flags::INVALID));
    assert_eq!(single(Op::MulAdd, ARM, &[0x7fc0_0003, ONE, quiet]), (quiet, Flags::NONE));
    assert_eq!(single(Op::MulAdd, ARM, &[0, INFINITY, quiet]), (0x7fc0_0000, Flags::INVALID));
    assert_eq!(single(Op::MinNumber, ARM, &[quiet, ONE]), (ONE, Flags::NONE));
    assert_eq!(single(Op::MinNumber, ARM, &[signalling, ONE]), (0x7fc0_0002, Flags::INVALID));
    assert_eq!(single(Op::ReciprocalStep, ARM, &[quiet, ONE]), (quiet ^ MINUS, Flags::NONE));
    let default_nan = Environment { default_nan: true, ..ARM };
    assert_eq!(single(Op::Mul, default_nan, &[quiet, ONE]), (0x7fc0_0000, Flags::NONE));
}

#[test]
fn legacy_mips_inverts_the_quiet_bit() {
    assert_eq!(single(Op::Add, MIPS, &[0x7fc0_0000, ONE]), (0x7fbf_ffff, Flags::INVALID));
    assert_eq!(single(Op::Add, MIPS, &[0x7fbf_ffff, ONE]), (0x7fbf_ffff, Flags::NONE));
    assert_eq!(evaluate(Op::Div, Format::Double, MIPS, [0; 3]), (0x7ff7_ffff_ffff_ffff, Flags::INVALID));
}

#[test]
fn tininess_is_before_rounding_on_arm_and_after_on_mips() {
    let just_below_normal = [0x007f_ffff, 0x3f80_0001];
    assert_eq!(single(Op::Mul, ARM, &just_below_normal), (0x0080_0000, Flags::UNDERFLOW | Flags::INEXACT));
    assert_eq!(single(Op::Mul, MIPS, &just_below_normal), (0x0080_0000, Flags::INEXACT));
    assert_eq!(single(Op::Mul, ARM, &[0x0080_0000, 0x3f00_0000]), (0x0040_0000, Flags::NONE));
}

#[test]
fn flushing() {
    let [arm, mips] = [ARM, MIPS].map(|rules| Environment { flush_to_zero: true, ..rules });
    assert_eq!(single(Op::Add, arm, &[1, ONE]), (ONE, Flags::INPUT_DENORMAL));
    assert_eq!(single(Op::Add, mips, &[1, ONE]), (ONE, Flags::INEXACT));
    assert_eq!(single(Op::Mul, arm, &[0x8080_0000, 0x3f00_0000]), (MINUS, Flags::UNDERFLOW));
    assert_eq!(single(Op::Mul, mips, &[0x8080_0000, 0x3f00_0000]), (MINUS, Flags::NONE));
    assert_eq!(single(Op::Convert(Format::Half), arm, &[0x3380_0000]), (1, Flags::NONE));
}

#[test]
fn overflow_depends_on_the_direction() {
    let (largest, flags) = (INFINITY - 1, Flags::OVERFLOW | Flags::INEXACT);
    assert_eq!(single(Op::Mul, ARM, &[largest, largest]), (INFINITY, flags));
    assert_eq!(single(Op::Mul, ARM.rounded(Rounding::Down), &[largest, largest]), (largest, flags));
    assert_eq!(
        single(Op::Div, ARM.rounded(Rounding::Down), &[MINUS | largest, 1]),
        (MINUS | INFINITY, flags)
    );
    assert_eq!(single(Op::Sub, ARM.rounded(Rounding::Down), &[ONE, ONE]), (MINUS, Flags::NONE));
}

#[test]
fn conversions_out_of_range() {
    let to = |signed, fraction_bits| Op::ToInteger(Integer { bits: 32, signed, fraction_bits });
    assert_eq!(single(to(true, 0), ARM, &[MINUS | INFINITY]), (0x8000_0000, Flags::INVALID));
    assert_eq!(single(to(true, 0), MIPS, &[MINUS | INFINITY]), (0x7fff_ffff, Flags::INVALID));
    assert_eq!(single(to(true, 31), ARM, &[MINUS | ONE]), (0x8000_0000, Flags::NONE));
    assert_eq!(single(to(true, 31), ARM, &[ONE]), (0x7fff_ffff, Flags::INVALID));
    assert_eq!(single(to(false, 0), ARM, &[0xbe80_0000]), (0, Flags::INEXACT));
    assert_eq!(single(to(false, 0), ARM, &[MINUS | ONE]), (0, Flags::INVALID));
}

#[test]
fn alternative_half_precision_has_no_specials() {
    let (op, alternative) = (Op::Convert(Format::Half), Environment { alternative_half: true, ..ARM });
    assert_eq!(single(op, alternative, &[0x4780_0000]), (0x7c00, Flags::NONE));
    assert_eq!(single(op, alternative, &[0x4800_0000]), (0x7fff, Flags::INVALID));
    assert_eq!(single(op, alternative, &[MINUS | INFINITY]), (0xffff, Flags::INVALID));
    assert_eq!(single(op, alternative, &[0xffc0_0000]), (0x8000, Flags::INVALID));
    let widen = Op::Convert(Format::Single);
    assert_eq!(evaluate(widen, Format::Half, alternative, [0x7c00; 3]), (0x4780_0000, Flags::NONE));
}

#[test]
fn estimates_and_steps() {
    assert_eq!(single(Op::ReciprocalEstimate, ARM, &[ONE]), (0x3f7f_8000, Flags::NONE));
    assert_eq!(single(Op::ReciprocalEstimate, ARM, &[1]), (INFINITY, Flags::OVERFLOW | Flags::INEXACT));
    assert_eq!(single(Op::ReciprocalSqrtEstimate, ARM, &[ONE]), (0x3f7f_8000, Flags::NONE));
    assert_eq!(single(Op::ReciprocalSqrtEstimate, ARM, &[0x4000_0000]), (0x3f34_8000, Flags::NONE));
    assert_eq!(single(Op::ReciprocalExponent, ARM, &[MINUS]), (0xff00_0000, Flags::NONE));
    assert_eq!(single(Op::ReciprocalStep, ARM, &[0, INFINITY]), (0x4000_0000, Flags::NONE));
    assert_eq!(single(Op::ReciprocalSqrtStep, ARM, &[ONE, ONE]), (ONE, Flags::NONE));
    assert_eq!(single(Op::MulExtended, ARM, &[MINUS, INFINITY]), (0xc000_0000, Flags::NONE));
}
