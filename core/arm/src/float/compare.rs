//! Comparisons.

use orrery_float::Op;
use orrery_isa::{Size, Step};

use super::Shape;
use crate::ops::ArmOps;
use crate::simd::{Vreg, compute};

pub(crate) fn test<E: ArmOps>(
    e: &mut E,
    op: Op,
    absolute: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    compute(e, d, [n, m], |e, operands| {
        let [a, b] = operands.map(|operand| if absolute { shape.absolute(e, operand) } else { operand });
        shape.apply(e, op, a, b)
    })
}

pub(crate) fn test_zero<E: ArmOps>(
    e: &mut E,
    op: Op,
    reversed: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
) -> Step {
    compute(e, d, [n], |e, [a]| {
        let zero = e.vector_constant(0);
        if reversed { shape.apply(e, op, zero, a) } else { shape.apply(e, op, a, zero) }
    })
}

/// How two scalars compare, as an [`orrery_float::Relation`].
#[inline(always)]
pub(crate) fn relate<E: ArmOps>(e: &mut E, signalling: bool, shape: Shape, [a, b]: [E::Vector; 2]) -> E::Int {
    let relation = shape.apply(e, Op::Compare { signalling }, a, b);
    e.lane(relation, Size::B4, 0)
}
