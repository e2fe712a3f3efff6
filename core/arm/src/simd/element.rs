//! Multiplications by one lane of a register.

use orrery_isa::Step;

use super::different::write_joined;
use super::*;

pub(crate) fn same<E: ArmOps>(
    e: &mut E,
    join: Option<BinaryOp<E>>,
    op: BinaryOp<E>,
    shape: Shape,
    d: Vreg,
    n: Vreg,
    Element(m): Element,
) -> Step {
    require_fp(e)?;
    let (a, b) = (read_only(e, shape, n), broadcast(e, m));
    let result = op(shape.lanes(false), e, a, b);
    write_joined(e, join, shape, d, result);
    Ok(())
}

pub(crate) fn long<E: ArmOps>(
    e: &mut E,
    join: Option<BinaryOp<E>>,
    op: BinaryOp<E>,
    shape: Shape,
    unsigned: bool,
    d: Vreg,
    n: Vreg,
    Element(m): Element,
) -> Step {
    require_fp(e)?;
    let (a, b) = (read_half(e, shape, n), broadcast(e, m));
    let result = op(shape.lanes(unsigned), e, a, b);
    write_joined(e, join, shape.wide(), d, result);
    Ok(())
}
