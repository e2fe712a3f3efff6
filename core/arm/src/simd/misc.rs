//! Instructions with one source.

use orrery_isa::Step;

use super::different::write_joined;
use super::*;

pub(crate) fn unary<E: ArmOps>(
    e: &mut E,
    op: UnaryOp<E>,
    shape: Shape,
    unsigned: bool,
    d: Vreg,
    n: Vreg,
) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = op(shape.lanes(unsigned), e, a);
    write(e, shape, d, result);
    Ok(())
}

pub(crate) fn saturating<E: ArmOps>(e: &mut E, op: UnaryOp<E>, shape: Shape, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let a = read_only(e, shape, n);
    let result = op(shape.lanes(false), e, a);
    write_all(e, d, result);
    Ok(())
}

pub(crate) fn pairs_long<E: ArmOps>(
    e: &mut E,
    join: Option<BinaryOp<E>>,
    shape: Shape,
    unsigned: bool,
    d: Vreg,
    n: Vreg,
) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let sums = shape.lanes(unsigned).add_pairs_long(e, a);
    write_joined(e, join, shape.paired(), d, sums);
    Ok(())
}

pub(crate) fn against_zero<E: ArmOps>(e: &mut E, test: BinaryOp<E>, shape: Shape, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (a, zero) = (read(e, n), e.vector_constant(0));
    let result = test(shape.lanes(false), e, a, zero);
    write(e, shape, d, result);
    Ok(())
}

pub(crate) fn xtn<E: ArmOps>(e: &mut E, shape: Shape, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = shape.lanes(true).narrow(e, a);
    write_half(e, shape, d, result);
    Ok(())
}

pub(crate) fn qxtn<E: ArmOps>(
    e: &mut E,
    shape: Shape,
    from_unsigned: bool,
    to_unsigned: bool,
    d: Vreg,
    n: Vreg,
) -> Step {
    require_fp(e)?;
    let a = read_only(e, shape.wide(), n);
    let result = shape.lanes(to_unsigned).saturating_narrow(e, shape.wide().lanes(from_unsigned), a);
    write_half(e, shape, d, result);
    Ok(())
}

pub(crate) fn shll<E: ArmOps>(e: &mut E, shape: Shape, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (lanes, a) = (shape.lanes(true), read_half(e, shape, n));
    let wide = lanes.widen(e, a);
    let result = lanes.wide().shl(e, wide, lanes.bits());
    write_all(e, d, result);
    Ok(())
}
