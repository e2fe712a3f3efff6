//! Floating-point data-processing, and comparison.

use orrery_float::Op;
use orrery_isa::{Step, instructions};

use crate::aarch32::simd_fp::*;
use crate::flags::nzcv_of_relation;
use crate::float::Shape;
use crate::float::arithmetic::*;
use crate::float::compare::relate;
use crate::simd::{Vreg, compute, read};
use crate::slots::FPSR_CONDITIONS;

instructions! { Arm;
    FloatAdd "cccc 1110 0D11 nnnn dddd 101z N0M0 mmmm" "vadd{c:c}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => binary({Op::Add}, z, f(z, D, d), f(z, N, n), f(z, M, m));
    FloatAdd "cccc 1110 0D11 nnnn dddd 101z N1M0 mmmm" "vsub{c:c}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => binary({Op::Sub}, z, f(z, D, d), f(z, N, n), f(z, M, m));
    FloatMultiply "cccc 1110 0D10 nnnn dddd 101z N0M0 mmmm" "vmul{c:c}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => binary({Op::Mul}, z, f(z, D, d), f(z, N, n), f(z, M, m));
    FloatMultiply "cccc 1110 0D10 nnnn dddd 101z N1M0 mmmm" "vnmul{c:c}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => fnmul(z, f(z, D, d), f(z, N, n), f(z, M, m));
    FloatDivide "cccc 1110 1D00 nnnn dddd 1010 N0M0 mmmm" "vdiv{c:c}.f32 s{u:dD}, s{u:nN}, s{u:mM}"
        => binary({Op::Div}, {Shape::SINGLE}, s(dD), s(nN), s(mM));
    FloatDivide64 "cccc 1110 1D00 nnnn dddd 1011 N0M0 mmmm" "vdiv{c:c}.f64 d{u:Dd}, d{u:Nn}, d{u:Mm}"
        => binary({Op::Div}, {Shape::DOUBLE}, d(Dd), d(Nn), d(Mm));
    FloatDivide "cccc 1110 1D11 0001 dddd 1010 11M0 mmmm" "vsqrt{c:c}.f32 s{u:dD}, s{u:mM}"
        => unary({Op::Sqrt}, {Shape::SINGLE}, s(dD), s(mM));
    FloatDivide64 "cccc 1110 1D11 0001 dddd 1011 11M0 mmmm" "vsqrt{c:c}.f64 d{u:Dd}, d{u:Mm}"
        => unary({Op::Sqrt}, {Shape::DOUBLE}, d(Dd), d(Mm));
    FloatAdd "1111 1110 1D00 nnnn dddd 101z NoM0 mmmm" "v{max|min:o}nm.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => extreme(o, {true}, z, f(z, D, d), f(z, N, n), f(z, M, m));

    FloatMultiplyAdd "cccc 1110 0D00 nnnn dddd 101z NoM0 mmmm" "vml{a|s:o}{c:c}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => vmla({false}, o, z, f(z, D, d), f(z, N, n), f(z, M, m));
    FloatMultiplyAdd "cccc 1110 0D01 nnnn dddd 101z NoM0 mmmm" "vnml{s|a:o}{c:c}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => vmla({true}, o, z, f(z, D, d), f(z, N, n), f(z, M, m));
    FloatMultiplyAdd "cccc 1110 1D10 nnnn dddd 101z NoM0 mmmm" "vfm{a|s:o}{c:c}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => vfma({false}, o, z, f(z, D, d), f(z, N, n), f(z, M, m));
    FloatMultiplyAdd "cccc 1110 1D01 nnnn dddd 101z NoM0 mmmm" "vfnm{s|a:o}{c:c}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => vfma({true}, o, z, f(z, D, d), f(z, N, n), f(z, M, m));

    FloatCompare "cccc 1110 1D11 0100 dddd 101z e1M0 mmmm" "vcmp{|e:e}{c:c}.f{32|64:z} {f:z,D,d}, {f:z,M,m}"
        => vcmp(e, z, f(z, D, d), register(z, M, m));
    FloatCompare "cccc 1110 1D11 0101 dddd 101z e100 0000" "vcmp{|e:e}{c:c}.f{32|64:z} {f:z,D,d}, #{float_zero}"
        => vcmp(e, z, f(z, D, d), {None});
}

fn register(double: bool, apart: u8, four: u8) -> Option<Vreg> {
    Some(f(double, apart, four))
}

/// Rounds the product before adding it.
pub(in crate::aarch32::simd_fp) fn multiply_then_add<E: ArmOps>(
    e: &mut E,
    negate_product: bool,
    shape: Shape,
    [a, b, addend]: [E::Vector; 3],
) -> E::Vector {
    let product = shape.apply(e, Op::Mul, a, b);
    let product = shape.negate_if(e, negate_product, product);
    shape.apply(e, Op::Add, addend, product)
}

pub(in crate::aarch32::simd_fp) fn vmla<E: ArmOps>(
    e: &mut E,
    negate_addend: bool,
    negate_product: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    compute(e, d, [n, m, d], |e, [a, b, addend]| {
        let addend = shape.negate_if(e, negate_addend, addend);
        multiply_then_add(e, negate_product, shape, [a, b, addend])
    })
}

pub(in crate::aarch32::simd_fp) fn vfma<E: ArmOps>(
    e: &mut E,
    negate_addend: bool,
    negate_product: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    fmadd(e, negate_addend, negate_addend != negate_product, shape, d, n, m, d)
}

/// With `m`, or else with zero.
fn vcmp<E: ArmOps>(e: &mut E, signalling: bool, shape: Shape, d: Vreg, m: Option<Vreg>) -> Step {
    require_fp(e)?;
    let operands = [read(e, d), if let Some(m) = m { read(e, m) } else { e.vector_constant(0) }];
    let relation = relate(e, signalling, shape, operands);
    let nzcv = nzcv_of_relation(e, relation);
    let conditions = e.shl(nzcv, 28);
    e.set(FPSR_CONDITIONS, conditions);
    Ok(())
}
