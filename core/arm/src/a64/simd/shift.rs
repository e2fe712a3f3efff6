//! Advanced SIMD shift by immediate, vector and scalar.

use orrery_isa::{Step, aliases, instructions};

use super::different::write_joined;
use super::*;

instructions! { Arm;
    Vector "0qu s11110 hhhhhhh 00ra0 1 nnnnn ddddd" "{s|u:u}{|r:r}{shr|sra:a} {shifted:d,sqh}, {shifted:n,sqh}, #{right:h}"
        if scalar_is_d(sqh) => shr(sqh, u, r, a, d, n);
    Vector "0q0 s11110 hhhhhhh 01010 1 nnnnn ddddd" "shl {shifted:d,sqh}, {shifted:n,sqh}, #{left:h}" if scalar_is_d(sqh)
        => shl(sqh, d, n);
    Vector "0q1 s11110 hhhhhhh 01000 1 nnnnn ddddd" "sri {shifted:d,sqh}, {shifted:n,sqh}, #{right:h}" if scalar_is_d(sqh)
        => insert(sqh, {false}, d, n);
    Vector "0q1 s11110 hhhhhhh 01010 1 nnnnn ddddd" "sli {shifted:d,sqh}, {shifted:n,sqh}, #{left:h}" if scalar_is_d(sqh)
        => insert(sqh, {true}, d, n);
    Vector "0qu s11110 hhhhhhh 01110 1 nnnnn ddddd" "{s|u:u}qshl {shifted:d,sqh}, {shifted:n,sqh}, #{left:h}" if any(sqh)
        => qshl(sqh, u, u, d, n);
    Vector "0q1 s11110 hhhhhhh 01100 1 nnnnn ddddd" "sqshlu {shifted:d,sqh}, {shifted:n,sqh}, #{left:h}" if any(sqh)
        => qshl(sqh, {false}, {true}, d, n);

    Vector "0q0 011110 hhhhhhh 1000r 1 nnnnn ddddd" "{|r:r}shrn{|2:q} {shifted:d,qh}, {shifted_wide:n,qh}, #{right:h}" if bhs(qh)
        => shrn(qh, r, d, n);
    Vector "0qu s11110 hhhhhhh 1001r 1 nnnnn ddddd" "{s|u:u}q{|r:r}shrn{|2||:sq} {shifted:d,sqh}, {shifted_wide:n,sqh}, #{right:h}"
        if bhs(sqh) => qshrn(sqh, u, u, r, d, n);
    Vector "0q1 s11110 hhhhhhh 1000r 1 nnnnn ddddd" "sq{|r:r}shrun{|2||:sq} {shifted:d,sqh}, {shifted_wide:n,sqh}, #{right:h}"
        if bhs(sqh) => qshrn(sqh, {false}, {true}, r, d, n);
    Vector "0qu 011110 hhhhhhh 10100 1 nnnnn ddddd" "{s|u:u}shll{|2:q} {shifted_wide:d,qh}, {shifted:n,qh}, #{left:h}" if bhs(qh)
        => shll(qh, u, d, n);
}

aliases! {
    "0qu 011110 hhhhhhh 10100 1 nnnnn ddddd" "{s|u:u}xtl{|2:q} {shifted_wide:d,qh}, {shifted:n,qh}" if by_zero(qh);
}

fn any(shift: Shift) -> bool {
    shift.exists() && shape::any(shift.shape)
}

fn scalar_is_d(shift: Shift) -> bool {
    shift.exists() && shape::scalar_is_d(shift.shape)
}

fn bhs(shift: Shift) -> bool {
    shift.exists() && shape::bhs(shift.shape)
}

fn by_zero(shift: Shift) -> bool {
    bhs(shift) && shift.left() == 0
}

fn shr<E: ArmOps>(
    e: &mut E,
    shift: Shift,
    unsigned: bool,
    round: bool,
    accumulate: bool,
    d: u8,
    n: u8,
) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = shift.shape.lanes(unsigned).shr_rounding(e, a, shift.right(), round);
    write_joined(e, accumulate.then_some(Lanes::add), shift.shape, d, result);
    Ok(())
}

fn shl<E: ArmOps>(e: &mut E, shift: Shift, d: u8, n: u8) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = shift.shape.lanes(true).shl(e, a, shift.left());
    write(e, shift.shape, d, result);
    Ok(())
}

fn insert<E: ArmOps>(e: &mut E, shift: Shift, left: bool, d: u8, n: u8) -> Step {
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

fn qshl<E: ArmOps>(e: &mut E, shift: Shift, from_unsigned: bool, to_unsigned: bool, d: u8, n: u8) -> Step {
    require_fp(e)?;
    let (lanes, mut a) = (shift.shape.lanes(to_unsigned), read_only(e, shift.shape, n));
    if from_unsigned != to_unsigned {
        a = lanes.saturate_negative(e, a);
    }
    let result = lanes.saturating_shl(e, a, shift.left());
    write_all(e, d, result);
    Ok(())
}

fn shrn<E: ArmOps>(e: &mut E, shift: Shift, round: bool, d: u8, n: u8) -> Step {
    require_fp(e)?;
    let (lanes, a) = (shift.shape.lanes(true), read(e, n));
    let shifted = lanes.wide().shr_rounding(e, a, shift.right(), round);
    let result = lanes.narrow(e, shifted);
    write_half(e, shift.shape, d, result);
    Ok(())
}

fn qshrn<E: ArmOps>(
    e: &mut E,
    shift: Shift,
    from_unsigned: bool,
    to_unsigned: bool,
    round: bool,
    d: u8,
    n: u8,
) -> Step {
    require_fp(e)?;
    let wide = shift.shape.wide();
    let (from, a) = (wide.lanes(from_unsigned), read_only(e, wide, n));
    let shifted = from.shr_rounding(e, a, shift.right(), round);
    let result = shift.shape.lanes(to_unsigned).saturating_narrow(e, from, shifted);
    write_half(e, shift.shape, d, result);
    Ok(())
}

fn shll<E: ArmOps>(e: &mut E, shift: Shift, unsigned: bool, d: u8, n: u8) -> Step {
    require_fp(e)?;
    let (lanes, a) = (shift.shape.lanes(unsigned), read_half(e, shift.shape, n));
    let wide = lanes.widen(e, a);
    let result = lanes.wide().shl(e, wide, shift.left());
    write_all(e, d, result);
    Ok(())
}
