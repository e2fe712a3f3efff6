//! Moves, changes of sign, and selection. None of them looks at the value or raises a flag.

use orrery_float::Format;
use orrery_isa::Step;

use super::Shape;
use crate::ops::ArmOps;
use crate::simd::immediate::expand_float;
use crate::simd::{Vreg, compute};

pub(crate) fn copy<E: ArmOps>(e: &mut E, negate: bool, shape: Shape, d: Vreg, n: Vreg) -> Step {
    compute(e, d, [n], |e, [a]| {
        let a = shape.trim(e, a);
        shape.negate_if(e, negate, a)
    })
}

pub(crate) fn fabs<E: ArmOps>(e: &mut E, shape: Shape, d: Vreg, n: Vreg) -> Step {
    compute(e, d, [n], |e, [a]| shape.absolute(e, a))
}

pub(crate) fn fmov_immediate<E: ArmOps>(e: &mut E, shape: Shape, d: Vreg, immediate: u8) -> Step {
    let value = expand_float(immediate);
    let bits = if shape.format == Format::Single { (value as f32).to_bits().into() } else { value.to_bits() };
    compute(e, d, [], |e, []| e.vector_constant(bits.into()))
}

pub(crate) fn select<E: ArmOps>(e: &mut E, held: E::Bool, shape: Shape, d: Vreg, n: Vreg, m: Vreg) -> Step {
    compute(e, d, [n, m], |e, operands| {
        let [a, b] = operands.map(|operand| e.lane(operand, shape.size(), 0));
        let chosen = e.select(held, a, b);
        e.vector_from(chosen)
    })
}
