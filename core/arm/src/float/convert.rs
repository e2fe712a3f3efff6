//! Rounding to integral values, and conversions within the SIMD&FP registers.

use orrery_float::{Op, Rounding};
use orrery_isa::Step;

use super::{Direction, Shape};
use crate::ops::ArmOps;
use crate::simd::{Vreg, compute};

pub(crate) fn convert<E: ArmOps>(
    e: &mut E,
    op: Op,
    rounding: Option<Rounding>,
    shape: Shape,
    d: Vreg,
    n: Vreg,
) -> Step {
    compute(e, d, [n], |e, [a]| shape.apply_rounded(e, op, rounding, [a; 3]))
}

pub(crate) fn frint<E: ArmOps>(e: &mut E, direction: Direction, shape: Shape, d: Vreg, n: Vreg) -> Step {
    convert(e, Op::Round { exact: false }, Some(direction.0), shape, d, n)
}

pub(crate) fn frint_current<E: ArmOps>(e: &mut E, quiet: bool, shape: Shape, d: Vreg, n: Vreg) -> Step {
    convert(e, Op::Round { exact: !quiet }, None, shape, d, n)
}
