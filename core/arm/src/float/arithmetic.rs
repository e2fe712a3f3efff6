//! Arithmetic and estimates.

use orrery_float::{Format, Op, unsigned_reciprocal_estimate, unsigned_reciprocal_sqrt_estimate};
use orrery_isa::{Function, Size, Step};

use super::Shape;
use crate::ops::ArmOps;
use crate::simd::{Vreg, compute};

pub(crate) static URECPE: Function =
    Function { name: "urecpe", run: |[a, ..], _| each_word(a, unsigned_reciprocal_estimate) };

pub(crate) static URSQRTE: Function =
    Function { name: "ursqrte", run: |[a, ..], _| each_word(a, unsigned_reciprocal_sqrt_estimate) };

fn each_word(a: u128, function: fn(u32) -> u32) -> u128 {
    Size::B4.pack(|index| function(Size::B4.lane(a, index) as u32).into())
}

#[inline(always)]
pub(crate) fn extreme_op(minimum: bool, prefer_number: bool) -> Op {
    match (minimum, prefer_number) {
        (false, false) => Op::Max,
        (true, false) => Op::Min,
        (false, true) => Op::MaxNumber,
        (true, true) => Op::MinNumber,
    }
}

pub(crate) fn unary<E: ArmOps>(e: &mut E, op: Op, shape: Shape, d: Vreg, n: Vreg) -> Step {
    binary(e, op, shape, d, n, n)
}

pub(crate) fn binary<E: ArmOps>(e: &mut E, op: Op, shape: Shape, d: Vreg, n: Vreg, m: Vreg) -> Step {
    compute(e, d, [n, m], |e, [a, b]| shape.apply(e, op, a, b))
}

pub(crate) fn extreme<E: ArmOps>(
    e: &mut E,
    minimum: bool,
    prefer_number: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    binary(e, extreme_op(minimum, prefer_number), shape, d, n, m)
}

pub(crate) fn fnmul<E: ArmOps>(e: &mut E, shape: Shape, d: Vreg, n: Vreg, m: Vreg) -> Step {
    compute(e, d, [n, m], |e, [a, b]| {
        let product = shape.apply(e, Op::Mul, a, b);
        shape.negate_if(e, true, product)
    })
}

pub(crate) fn fabd<E: ArmOps>(e: &mut E, shape: Shape, d: Vreg, n: Vreg, m: Vreg) -> Step {
    compute(e, d, [n, m], |e, [a, b]| {
        let difference = shape.apply(e, Op::Sub, a, b);
        shape.absolute(e, difference)
    })
}

pub(crate) fn fmadd<E: ArmOps>(
    e: &mut E,
    negate: bool,
    subtract: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
    m: Vreg,
    a: Vreg,
) -> Step {
    compute(e, d, [n, m, a], |e, [a, b, addend]| {
        let operands = [shape.negate_if(e, negate != subtract, a), b, shape.negate_if(e, negate, addend)];
        shape.apply_rounded(e, Op::MulAdd, None, operands)
    })
}

pub(crate) fn unsigned_estimate<E: ArmOps>(
    e: &mut E,
    function: &'static Function,
    quad: bool,
    d: Vreg,
    n: Vreg,
) -> Step {
    compute(e, d, [n], |e, [a]| {
        let estimates = e.compute(function, [a; 3], 0);
        Shape::new(Format::Single, if quad { 4 } else { 2 }).trim(e, estimates)
    })
}
