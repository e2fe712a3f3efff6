//! NEON's instructions on floats, which all work as [`Shape::standard`] says.

use orrery_float::{Format, Integer, Op, Rounding};
use orrery_isa::{Size, Step, instructions};

use crate::aarch32::simd_fp::vfp::arithmetic::{vfma, vmla};
use crate::aarch32::simd_fp::vfp::convert::directed;
use crate::aarch32::simd_fp::*;
use crate::float::arithmetic::*;
use crate::float::compare::{test, test_zero};
use crate::float::convert::*;
use crate::float::moves::{copy, fabs};
use crate::float::pairwise::{pairwise, pairwise_extreme};
use crate::float::{Direction, Shape};
use crate::simd::{Lanes, Vreg, compute};

instructions! { Arm, as_a32;
    // Three registers of the same length.
    FloatAdd "1111 0010 0D00 nnnn dddd 1101 NqM0 mmmm" "vadd{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => binary({Op::Add}, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatAdd "1111 0010 0D10 nnnn dddd 1101 NqM0 mmmm" "vsub{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => binary({Op::Sub}, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatAdd "1111 0011 0D10 nnnn dddd 1101 NqM0 mmmm" "vabd{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => fabd(singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatAdd "1111 0010 0Do0 nnnn dddd 1111 NqM0 mmmm" "v{max|min:o}{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => extreme(o, {false}, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatAdd "1111 0011 0Do0 nnnn dddd 1111 NqM1 mmmm" "v{max|min:o}nm{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => extreme(o, {true}, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatAdd "1111 0011 0D00 nnnn dddd 1101 N0M0 mmmm" "vpadd{c}.f32 d{u:Dd}, d{u:Nn}, d{u:Mm}"
        => pairwise({Op::Add}, singles({false}), d(Dd), d(Nn), d(Mm));
    FloatAdd "1111 0011 0Do0 nnnn dddd 1111 N0M0 mmmm" "vp{max|min:o}{c}.f32 d{u:Dd}, d{u:Nn}, d{u:Mm}"
        => pairwise_extreme(o, {false}, singles({false}), d(Dd), d(Nn), d(Mm));
    FloatMultiply "1111 0011 0D00 nnnn dddd 1101 NqM1 mmmm" "vmul{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => binary({Op::Mul}, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatMultiplyAdd "1111 0010 0Do0 nnnn dddd 1101 NqM1 mmmm" "vml{a|s:o}{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => vmla({false}, o, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatMultiplyAdd "1111 0010 0Do0 nnnn dddd 1100 NqM1 mmmm" "vfm{a|s:o}{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => vfma({false}, o, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatMultiplyAdd "1111 0010 0Do0 nnnn dddd 1111 NqM1 mmmm" "v{recps|rsqrts:o}{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => newton_step(o, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatCompare "1111 0010 0D00 nnnn dddd 1110 NqM0 mmmm" "vceq{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => test({Op::Equal}, {false}, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatCompare "1111 0011 0D00 nnnn dddd 1110 NqMa mmmm" "v{|a:a}cge{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => test({Op::GreaterOrEqual}, a, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));
    FloatCompare "1111 0011 0D10 nnnn dddd 1110 NqMa mmmm" "v{|a:a}cgt{c}.f32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => test({Op::Greater}, a, singles(q), v(q, Dd), v(q, Nn), v(q, Mm));

    // Two registers, miscellaneous.
    FloatCompare "1111 0011 1D11 1001 dddd 0101 0qM0 mmmm" "vceq{c}.f32 {v:q,Dd}, {v:q,Mm}, #{zero}" if even(q, dm)
        => test_zero({Op::Equal}, {false}, singles(q), v(q, Dd), v(q, Mm));
    FloatCompare "1111 0011 1D11 1001 dddd 010l 1qM0 mmmm" "vc{g|l:l}e{c}.f32 {v:q,Dd}, {v:q,Mm}, #{zero}" if even(q, dm)
        => test_zero({Op::GreaterOrEqual}, l, singles(q), v(q, Dd), v(q, Mm));
    FloatCompare "1111 0011 1D11 1001 dddd 01l0 0qM0 mmmm" "vc{g|l:l}t{c}.f32 {v:q,Dd}, {v:q,Mm}, #{zero}" if even(q, dm)
        => test_zero({Op::Greater}, l, singles(q), v(q, Dd), v(q, Mm));
    FloatMove "1111 0011 1D11 1001 dddd 0111 0qM0 mmmm" "vabs{c}.f32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => fabs(singles(q), v(q, Dd), v(q, Mm));
    FloatMove "1111 0011 1D11 1001 dddd 0111 1qM0 mmmm" "vneg{c}.f32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => copy({true}, singles(q), v(q, Dd), v(q, Mm));
    FloatAdd "1111 0011 1D11 1011 dddd 0101 0qM0 mmmm" "vrecpe{c}.f32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => unary({Op::ReciprocalEstimate}, singles(q), v(q, Dd), v(q, Mm));
    FloatAdd "1111 0011 1D11 1011 dddd 0101 1qM0 mmmm" "vrsqrte{c}.f32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => unary({Op::ReciprocalSqrtEstimate}, singles(q), v(q, Dd), v(q, Mm));
    FloatAdd "1111 0011 1D11 1011 dddd 0100 0qM0 mmmm" "vrecpe{c}.u32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => unsigned_estimate({&URECPE}, q, v(q, Dd), v(q, Mm));
    FloatAdd "1111 0011 1D11 1011 dddd 0100 1qM0 mmmm" "vrsqrte{c}.u32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => unsigned_estimate({&URSQRTE}, q, v(q, Dd), v(q, Mm));

    FloatConvert "1111 0011 1D11 1010 dddd 0100 1qM0 mmmm" "vrintx{c}.f32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => frint_current({false}, singles(q), v(q, Dd), v(q, Mm));
    FloatConvert "1111 0011 1D11 1010 dddd 010r 0qM0 mmmm" "vrint{n|a:r}{c}.f32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => frint(nearest(r), singles(q), v(q, Dd), v(q, Mm));
    FloatConvert "1111 0011 1D11 1010 dddd 01rr 1qM0 mmmm" "vrint{|z|m|p:r}{c}.f32 {v:q,Dd}, {v:q,Mm}" if is_directed(r, q, dm)
        => frint(towards(r), singles(q), v(q, Dd), v(q, Mm));
    FloatConvert "1111 0011 1D11 0110 dddd 0110 00M0 mmm0" "vcvt{c}.f16.f32 d{u:Dd}, q{u:Mm}"
        => convert({Op::Convert(Format::Half)}, {None}, singles({true}), d(Dd), Mm);
    FloatConvert "1111 0011 1D11 0110 ddd0 0111 00M0 mmmm" "vcvt{c}.f32.f16 q{u:Dd}, d{u:Mm}"
        => convert({Op::Convert(Format::Single)}, {None}, {Shape::standard(Format::Half, 4)}, Dd, d(Mm));
    FloatConvert "1111 0011 1D11 1011 dddd 00rr uqM0 mmmm" "vcvt{a|n|p|m:r}{c}.{s|u:u}32.f32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => to_fixed(directed(r), u, {WHOLE}, q, v(q, Dd), v(q, Mm));
    FloatConvert "1111 0011 1D11 1011 dddd 0111 uqM0 mmmm" "vcvt{c}.{s|u:u}32.f32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => to_fixed({Direction::TOWARD_ZERO}, u, {WHOLE}, q, v(q, Dd), v(q, Mm));
    FloatConvert "1111 0011 1D11 1011 dddd 0110 uqM0 mmmm" "vcvt{c}.f32.{s|u:u}32 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => from_fixed(u, {WHOLE}, q, v(q, Dd), v(q, Mm));

    // Two registers and a shift amount.
    FloatConvert "1111 001u 1D1i iiii dddd 1111 0qM1 mmmm" "vcvt{c}.{s|u:u}32.f32 {v:q,Dd}, {v:q,Mm}, #{word_fraction_bits:i}" if even(q, dm)
        => to_fixed({Direction::TOWARD_ZERO}, u, i, q, v(q, Dd), v(q, Mm));
    FloatConvert "1111 001u 1D1i iiii dddd 1110 0qM1 mmmm" "vcvt{c}.f32.{s|u:u}32 {v:q,Dd}, {v:q,Mm}, #{word_fraction_bits:i}" if even(q, dm)
        => from_fixed(u, i, q, v(q, Dd), v(q, Mm));
}

/// The bits that an integer has before its point.
const WHOLE: u8 = 32;

fn is_directed(field: u8, quad: bool, numbers: u32) -> bool {
    field != 0 && even(quad, numbers)
}

fn nearest(away: bool) -> Direction {
    Direction(if away { Rounding::NearestAway } else { Rounding::NearestEven })
}

fn towards(field: u8) -> Direction {
    Direction([Rounding::TowardZero, Rounding::Down, Rounding::Up][usize::from(field) - 1])
}

fn fixed(unsigned: bool, whole_bits: u8) -> Integer {
    Integer { bits: 32, signed: !unsigned, fraction_bits: WHOLE - whole_bits }
}

fn to_fixed<E: ArmOps>(
    e: &mut E,
    direction: Direction,
    unsigned: bool,
    whole_bits: u8,
    quad: bool,
    d: Vreg,
    m: Vreg,
) -> Step {
    convert(e, Op::ToInteger(fixed(unsigned, whole_bits)), Some(direction.0), singles(quad), d, m)
}

fn from_fixed<E: ArmOps>(e: &mut E, unsigned: bool, whole_bits: u8, quad: bool, d: Vreg, m: Vreg) -> Step {
    convert(e, Op::FromInteger(fixed(unsigned, whole_bits)), None, singles(quad), d, m)
}

/// `2 - n * m`, or `(3 - n * m) / 2` for a square root. Unlike A64's, the product is rounded, and it is
/// zero where infinity meets zero or a number that is flushed.
fn newton_step<E: ArmOps>(e: &mut E, square_root: bool, shape: Shape, d: Vreg, n: Vreg, m: Vreg) -> Step {
    const WORDS: Lanes = Lanes { size: Size::B4, signed: true };
    let splat = |e: &mut E, value: f32| WORDS.splat(e, value.to_bits().into());
    compute(e, d, [n, m], |e, [a, b]| {
        let (infinity, smallest) = (splat(e, f32::INFINITY), splat(e, f32::MIN_POSITIVE));
        let [a, b] = [(a, b), (b, a)].map(|(this, other)| {
            let (magnitude, other) = (shape.absolute(e, this), shape.absolute(e, other));
            let (is_infinite, meets_zero) =
                (WORDS.equal(e, magnitude, infinity), WORDS.less(e, other, smallest));
            let vanishes = WORDS.and(e, is_infinite, meets_zero);
            WORDS.and_not(e, this, vanishes)
        });
        let (product, constant) =
            (shape.apply(e, Op::Mul, a, b), splat(e, if square_root { 3.0 } else { 2.0 }));
        let difference = shape.apply(e, Op::Sub, constant, product);
        if !square_root {
            return difference;
        }
        let half = splat(e, 0.5);
        shape.apply(e, Op::Mul, difference, half)
    })
}
