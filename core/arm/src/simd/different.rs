//! The long, wide and narrowing instructions.

use orrery_isa::{Ops, Step};

use super::*;

/// Writes `value`, or what `join` makes of the destination and it.
#[inline(always)]
pub(crate) fn write_joined<E: Ops>(
    e: &mut E,
    join: Option<BinaryOp<E>>,
    shape: Shape,
    d: Vreg,
    mut value: V<E>,
) {
    if let Some(join) = join {
        let old = read(e, d);
        value = join(shape.lanes(false), e, old, value);
    }
    write(e, shape, d, value);
}

pub(crate) fn long<E: ArmOps>(
    e: &mut E,
    join: Option<BinaryOp<E>>,
    op: BinaryOp<E>,
    shape: Shape,
    unsigned: bool,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    require_fp(e)?;
    let (a, b) = (read_half(e, shape, n), read_half(e, shape, m));
    let result = op(shape.lanes(unsigned), e, a, b);
    write_joined(e, join, shape.wide(), d, result);
    Ok(())
}

pub(crate) fn wide<E: ArmOps>(
    e: &mut E,
    op: BinaryOp<E>,
    shape: Shape,
    unsigned: bool,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    require_fp(e)?;
    let (lanes, a, b) = (shape.lanes(unsigned), read(e, n), read_half(e, shape, m));
    let b = lanes.widen(e, b);
    let result = op(lanes.wide(), e, a, b);
    write_all(e, d, result);
    Ok(())
}

pub(crate) fn high_narrow<E: ArmOps>(
    e: &mut E,
    op: BinaryOp<E>,
    shape: Shape,
    round: bool,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    require_fp(e)?;
    let (lanes, a, b) = (shape.lanes(true), read(e, n), read(e, m));
    let exact = op(lanes.wide(), e, a, b);
    let high = lanes.wide().shr_rounding(e, exact, lanes.bits(), round);
    let result = lanes.narrow(e, high);
    write_half(e, shape, d, result);
    Ok(())
}
