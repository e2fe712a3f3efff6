//! Shifts by an immediate.

use orrery_isa::Step;

use super::different::write_joined;
use super::*;

pub(crate) fn shr<E: ArmOps>(
    e: &mut E,
    shift: Shift,
    unsigned: bool,
    round: bool,
    accumulate: bool,
    d: Vreg,
    n: Vreg,
) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = shift.shape.lanes(unsigned).shr_rounding(e, a, shift.right(), round);
    write_joined(e, accumulate.then_some(Lanes::add), shift.shape, d, result);
    Ok(())
}

pub(crate) fn shl<E: ArmOps>(e: &mut E, shift: Shift, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = shift.shape.lanes(true).shl(e, a, shift.left());
    write(e, shift.shape, d, result);
    Ok(())
}

pub(crate) fn insert<E: ArmOps>(e: &mut E, shift: Shift, left: bool, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (lanes, old, a) = (shift.shape.lanes(true), read(e, d), read(e, n));
    let (shifted, replaced) = match left {
        true => (lanes.shl(e, a, shift.left()), u64::MAX << shift.left()),
        false => (lanes.shr(e, a, shift.right()), lanes.highest().unbounded_shr(shift.right().into())),
    };
    let keep = lanes.splat(e, !replaced);
    let kept = lanes.and(e, old, keep);
    let result = lanes.or(e, kept, shifted);
    write(e, shift.shape, d, result);
    Ok(())
}

pub(crate) fn qshl<E: ArmOps>(
    e: &mut E,
    shift: Shift,
    from_unsigned: bool,
    to_unsigned: bool,
    d: Vreg,
    n: Vreg,
) -> Step {
    require_fp(e)?;
    let (lanes, mut a) = (shift.shape.lanes(to_unsigned), read_only(e, shift.shape, n));
    if from_unsigned != to_unsigned {
        a = lanes.saturate_negative(e, a);
    }
    let result = lanes.saturating_shl(e, a, shift.left());
    write_all(e, d, result);
    Ok(())
}

pub(crate) fn shrn<E: ArmOps>(e: &mut E, shift: Shift, round: bool, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (lanes, a) = (shift.shape.lanes(true), read(e, n));
    let shifted = lanes.wide().shr_rounding(e, a, shift.right(), round);
    let result = lanes.narrow(e, shifted);
    write_half(e, shift.shape, d, result);
    Ok(())
}

pub(crate) fn qshrn<E: ArmOps>(
    e: &mut E,
    shift: Shift,
    from_unsigned: bool,
    to_unsigned: bool,
    round: bool,
    d: Vreg,
    n: Vreg,
) -> Step {
    require_fp(e)?;
    let wide = shift.shape.wide();
    let (from, a) = (wide.lanes(from_unsigned), read_only(e, wide, n));
    let shifted = from.shr_rounding(e, a, shift.right(), round);
    let result = shift.shape.lanes(to_unsigned).saturating_narrow(e, from, shifted);
    write_half(e, shift.shape, d, result);
    Ok(())
}

pub(crate) fn shll<E: ArmOps>(e: &mut E, shift: Shift, unsigned: bool, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (lanes, a) = (shift.shape.lanes(unsigned), read_half(e, shift.shape, n));
    let wide = lanes.widen(e, a);
    let result = lanes.wide().shl(e, wide, shift.left());
    write_all(e, d, result);
    Ok(())
}
