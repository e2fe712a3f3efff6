//! Rounding to integral values, and conversions between precisions, integers and fixed point.

use orrery_float::{Format, Integer, Op, Rounding};
use orrery_isa::{Size, Step, instructions};

use crate::aarch32::simd_fp::*;
use crate::float::convert::*;
use crate::float::{Direction, Shape};
use crate::simd::{Lane, Vreg, compute};

instructions! { Arm;
    FloatConvert "cccc 1110 1D11 0110 dddd 101z 01M0 mmmm" "vrintr{c:c}.f{32|64:z} {f:z,D,d}, {f:z,M,m}"
        => frint_current({true}, z, f(z, D, d), f(z, M, m));
    FloatConvert "cccc 1110 1D11 0111 dddd 101z 01M0 mmmm" "vrintx{c:c}.f{32|64:z} {f:z,D,d}, {f:z,M,m}"
        => frint_current({false}, z, f(z, D, d), f(z, M, m));
    FloatConvert "cccc 1110 1D11 0110 dddd 101z 11M0 mmmm" "vrintz{c:c}.f{32|64:z} {f:z,D,d}, {f:z,M,m}"
        => frint({Direction::TOWARD_ZERO}, z, f(z, D, d), f(z, M, m));
    FloatConvert "1111 1110 1D11 10rr dddd 101z 01M0 mmmm" "vrint{a|n|p|m:r}.f{32|64:z} {f:z,D,d}, {f:z,M,m}"
        => frint(directed(r), z, f(z, D, d), f(z, M, m));

    // Between precisions.
    FloatConvert "cccc 1110 1D11 0111 dddd 1010 11M0 mmmm" "vcvt{c:c}.f64.f32 d{u:Dd}, s{u:mM}"
        => convert({Op::Convert(Format::Double)}, {None}, {Shape::SINGLE}, d(Dd), s(mM));
    FloatConvert "cccc 1110 1D11 0111 dddd 1011 11M0 mmmm" "vcvt{c:c}.f32.f64 s{u:dD}, d{u:Mm}"
        => convert({Op::Convert(Format::Single)}, {None}, {Shape::DOUBLE}, s(dD), d(Mm));
    FloatConvert "cccc 1110 1D11 0010 dddd 101z t1M0 mmmm" "vcvt{b|t:t}{c:c}.f{32|64:z}.f16 {f:z,D,d}, s{u:mM}"
        => from_half(z, f(z, D, d), half(t, mM));
    FloatConvert "cccc 1110 1D11 0011 dddd 101z t1M0 mmmm" "vcvt{b|t:t}{c:c}.f16.f{32|64:z} s{u:dD}, {f:z,M,m}"
        => convert({Op::Convert(Format::Half)}, {None}, z, half(t, dD), f(z, M, m));

    // To and from integers.
    FloatConvert "cccc 1110 1D11 1000 dddd 101z s1M0 mmmm" "vcvt{c:c}.f{32|64:z}.{u|s:s}32 {f:z,D,d}, s{u:mM}"
        => from_word(s, z, f(z, D, d), s(mM));
    FloatConvert "cccc 1110 1D11 110s dddd 101z 01M0 mmmm" "vcvtr{c:c}.{u|s:s}32.f{32|64:z} s{u:dD}, {f:z,M,m}"
        => convert(to_word(s), {None}, z, s(dD), f(z, M, m));
    FloatConvert "cccc 1110 1D11 110s dddd 101z 11M0 mmmm" "vcvt{c:c}.{u|s:s}32.f{32|64:z} s{u:dD}, {f:z,M,m}"
        => convert(to_word(s), {Some(Rounding::TowardZero)}, z, s(dD), f(z, M, m));
    FloatConvert "1111 1110 1D11 11rr dddd 101z s1M0 mmmm" "vcvt{a|n|p|m:r}.{u|s:s}32.f{32|64:z} s{u:dD}, {f:z,M,m}"
        => convert(to_word(s), rounding(r), z, s(dD), f(z, M, m));

    // To and from fixed point, in place.
    FloatConvert "cccc 1110 1D11 101u dddd 101z x1j0 iiii"
        "vcvt{c:c}.f{32|64:z}.{s|u:u}{16|32:x} {f:z,D,d}, {f:z,D,d}, #{fraction_bits:x,ij}"
        if has_point(x, ij) => from_fixed(fixed(u, x, ij), z, f(z, D, d));
    FloatConvert "cccc 1110 1D11 111u dddd 101z x1j0 iiii"
        "vcvt{c:c}.{s|u:u}{16|32:x}.f{32|64:z} {f:z,D,d}, {f:z,D,d}, #{fraction_bits:x,ij}"
        if has_point(x, ij) => to_fixed(fixed(u, x, ij), z, f(z, D, d));
}

/// The field `RM`.
pub(in crate::aarch32::simd_fp) fn directed(field: u8) -> Direction {
    Direction(
        [Rounding::NearestAway, Rounding::NearestEven, Rounding::Up, Rounding::Down][usize::from(field)],
    )
}

fn rounding(field: u8) -> Option<Rounding> {
    Some(directed(field).0)
}

fn half(index: u8, number: u8) -> Vreg {
    s(number).lane(Lane { size: Size::B2, index })
}

fn to_word(signed: bool) -> Op {
    Op::ToInteger(Integer { bits: 32, signed, fraction_bits: 0 })
}

fn has_point(word: bool, whole_bits: u8) -> bool {
    word || whole_bits <= 16
}

fn fixed(unsigned: bool, word: bool, whole_bits: u8) -> Integer {
    let bits = if word { 32 } else { 16 };
    Integer { bits, signed: !unsigned, fraction_bits: bits - whole_bits }
}

fn from_half<E: ArmOps>(e: &mut E, to: Shape, d: Vreg, m: Vreg) -> Step {
    convert(e, Op::Convert(to.format), None, Shape::new(Format::Half, 1), d, m)
}

fn from_word<E: ArmOps>(e: &mut E, signed: bool, shape: Shape, d: Vreg, m: Vreg) -> Step {
    convert(e, Op::FromInteger(Integer { bits: 32, signed, fraction_bits: 0 }), None, shape, d, m)
}

fn from_fixed<E: ArmOps>(e: &mut E, integer: Integer, shape: Shape, d: Vreg) -> Step {
    convert(e, Op::FromInteger(integer), Some(Rounding::NearestEven), shape, d, d)
}

/// The result is extended to fill the register.
fn to_fixed<E: ArmOps>(e: &mut E, integer: Integer, shape: Shape, d: Vreg) -> Step {
    compute(e, d, [d], |e, [a]| {
        let size = if integer.bits == 16 { Size::B2 } else { Size::B4 };
        let result = shape.apply_rounded(e, Op::ToInteger(integer), Some(Rounding::TowardZero), [a; 3]);
        let result = e.lane(result, size, 0);
        let extended = e.extend(result, size, integer.signed);
        e.vector_from(extended)
    })
}
