//! Arithmetic, with its estimates and steps.

use orrery_float::{Format, Op};
use orrery_isa::{Step, instructions};

use super::allocated;
use crate::Arm;
use crate::a64::ArmOps;
use crate::float::Shape;
use crate::float::arithmetic::*;
use crate::simd::{Vreg, compute};

instructions! { Arm;
    // Floating-point data-processing.
    FloatAdd "00011110 0z 1 mmmmm 0010 10 nnnnn ddddd" "fadd {f:z,d}, {f:z,n}, {f:z,m}"
        => binary({Op::Add}, z, d, n, m);
    FloatAdd "00011110 0z 1 mmmmm 0011 10 nnnnn ddddd" "fsub {f:z,d}, {f:z,n}, {f:z,m}"
        => binary({Op::Sub}, z, d, n, m);
    FloatMultiply "00011110 0z 1 mmmmm 0000 10 nnnnn ddddd" "fmul {f:z,d}, {f:z,n}, {f:z,m}"
        => binary({Op::Mul}, z, d, n, m);
    FloatMultiply "00011110 0z 1 mmmmm 1000 10 nnnnn ddddd" "fnmul {f:z,d}, {f:z,n}, {f:z,m}"
        => fnmul(z, d, n, m);
    FloatDivide "00011110 00 1 mmmmm 0001 10 nnnnn ddddd" "fdiv {s:d}, {s:n}, {s:m}"
        => binary({Op::Div}, {Shape::SINGLE}, d, n, m);
    FloatDivide64 "00011110 01 1 mmmmm 0001 10 nnnnn ddddd" "fdiv {d:d}, {d:n}, {d:m}"
        => binary({Op::Div}, {Shape::DOUBLE}, d, n, m);
    FloatDivide "00011110 00 1 000011 10000 nnnnn ddddd" "fsqrt {s:d}, {s:n}"
        => unary({Op::Sqrt}, {Shape::SINGLE}, d, n);
    FloatDivide64 "00011110 01 1 000011 10000 nnnnn ddddd" "fsqrt {d:d}, {d:n}"
        => unary({Op::Sqrt}, {Shape::DOUBLE}, d, n);
    FloatAdd "00011110 0z 1 mmmmm 01No 10 nnnnn ddddd" "f{max|min:o}{|nm:N} {f:z,d}, {f:z,n}, {f:z,m}"
        => extreme(o, N, z, d, n, m);
    FloatMultiplyAdd "00011111 0z N mmmmm o aaaaa nnnnn ddddd" "f{|n:N}m{add|sub:o} {f:z,d}, {f:z,n}, {f:z,m}, {f:z,a}"
        => fmadd(N, o, z, d, n, m, a);

    // Advanced SIMD three same.
    FloatAdd "0q001110 0z 1 mmmmm 11010 1 nnnnn ddddd" "fadd {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => binary({Op::Add}, zq, d, n, m);
    FloatAdd "0q001110 1z 1 mmmmm 11010 1 nnnnn ddddd" "fsub {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => binary({Op::Sub}, zq, d, n, m);
    FloatAdd "0q1s1110 1z 1 mmmmm 11010 1 nnnnn ddddd" "fabd {f:szq,d}, {f:szq,n}, {f:szq,m}"
        if allocated(szq) => fabd(szq, d, n, m);
    FloatAdd "0q001110 oz 1 mmmmm 11110 1 nnnnn ddddd" "f{max|min:o} {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => extreme(o, {false}, zq, d, n, m);
    FloatAdd "0q001110 oz 1 mmmmm 11000 1 nnnnn ddddd" "f{max|min:o}nm {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => extreme(o, {true}, zq, d, n, m);
    FloatMultiply "0q101110 0z 1 mmmmm 11011 1 nnnnn ddddd" "fmul {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => binary({Op::Mul}, zq, d, n, m);
    FloatMultiply "0q0s1110 0z 1 mmmmm 11011 1 nnnnn ddddd" "fmulx {f:szq,d}, {f:szq,n}, {f:szq,m}"
        if allocated(szq) => binary({Op::MulExtended}, szq, d, n, m);
    FloatMultiplyAdd "0q001110 oz 1 mmmmm 11001 1 nnnnn ddddd" "fml{a|s:o} {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => fmadd({false}, o, zq, d, n, m, d);
    FloatDivide64 "0q101110 0z 1 mmmmm 11111 1 nnnnn ddddd" "fdiv {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => binary({Op::Div}, zq, d, n, m);
    FloatMultiplyAdd "0q0s1110 0z 1 mmmmm 11111 1 nnnnn ddddd" "frecps {f:szq,d}, {f:szq,n}, {f:szq,m}"
        if allocated(szq) => binary({Op::ReciprocalStep}, szq, d, n, m);
    FloatMultiplyAdd "0q0s1110 1z 1 mmmmm 11111 1 nnnnn ddddd" "frsqrts {f:szq,d}, {f:szq,n}, {f:szq,m}"
        if allocated(szq) => binary({Op::ReciprocalSqrtStep}, szq, d, n, m);

    // Advanced SIMD two-register miscellaneous.
    FloatDivide64 "0q101110 1z 10000 11111 10 nnnnn ddddd" "fsqrt {f:zq,d}, {f:zq,n}"
        if allocated(zq) => unary({Op::Sqrt}, zq, d, n);
    FloatAdd "0q0s1110 1z 10000 11101 10 nnnnn ddddd" "frecpe {f:szq,d}, {f:szq,n}"
        if allocated(szq) => unary({Op::ReciprocalEstimate}, szq, d, n);
    FloatAdd "0q1s1110 1z 10000 11101 10 nnnnn ddddd" "frsqrte {f:szq,d}, {f:szq,n}"
        if allocated(szq) => unary({Op::ReciprocalSqrtEstimate}, szq, d, n);
    FloatAdd "01011110 1z 10000 11111 10 nnnnn ddddd" "frecpx {f:z,d}, {f:z,n}"
        => unary({Op::ReciprocalExponent}, z, d, n);
    FloatAdd "0q001110 10 10000 11100 10 nnnnn ddddd" "urecpe v{u:d}.{2|4:q}s, v{u:n}.{2|4:q}s"
        => unsigned_estimate({&URECPE}, q, d, n);
    FloatAdd "0q101110 10 10000 11100 10 nnnnn ddddd" "ursqrte v{u:d}.{2|4:q}s, v{u:n}.{2|4:q}s"
        => unsigned_estimate({&URSQRTE}, q, d, n);

    // Advanced SIMD by element.
    FloatMultiply "0qxs1111 1z L mmmmm 1001 H 0 nnnnn ddddd" "fmul{|x:x} {f:szq,d}, {f:szq,n}, {felement:z,m,HL}"
        if has_element(szq, zL) => fmul_element(x, szq, d, n, m, HL);
    FloatMultiplyAdd "0q0s1111 1z L mmmmm 0o01 H 0 nnnnn ddddd" "fml{a|s:o} {f:szq,d}, {f:szq,n}, {felement:z,m,HL}"
        if has_element(szq, zL) => fmla_element(o, szq, d, n, m, HL);
}

/// The index of a double is `H` alone.
fn has_element(szq: u32, double_and_low_index: u32) -> bool {
    allocated(szq) && double_and_low_index != 3
}

#[inline(always)]
fn element<E: ArmOps>(e: &mut E, shape: Shape, vector: E::Vector, index: u8) -> E::Vector {
    shape.broadcast(e, vector, index >> u8::from(shape.format == Format::Double))
}

fn fmul_element<E: ArmOps>(
    e: &mut E,
    extended: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
    m: Vreg,
    index: u8,
) -> Step {
    compute(e, d, [n, m], |e, [a, b]| {
        let b = element(e, shape, b, index);
        shape.apply(e, if extended { Op::MulExtended } else { Op::Mul }, a, b)
    })
}

fn fmla_element<E: ArmOps>(
    e: &mut E,
    subtract: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
    m: Vreg,
    index: u8,
) -> Step {
    compute(e, d, [n, m, d], |e, [a, b, addend]| {
        let operands = [shape.negate_if(e, subtract, a), element(e, shape, b, index), addend];
        shape.apply_rounded(e, Op::MulAdd, None, operands)
    })
}
