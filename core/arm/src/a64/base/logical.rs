//! Logical operations and moves of immediates.

use orrery_isa::{Binary, Step, Width, aliases, instructions};

use super::{fits, shifted_register};
use crate::Arm;
use crate::a64::{ArmOps, Reg, RegOrSp};
use crate::flags::Flags;

instructions! { Arm;
    Alu "s oo 100100 iiiiiiiiiiiii nnnnn ddddd" "{and|orr|eor:o} {rsp:s,d}, {r:s,n}, #{bitmask:s,i}"
        if plain_immediate(s, o, i) => logical_immediate(s, o, d, n, i);
    Alu "s 11 100100 iiiiiiiiiiiii nnnnn ddddd" "ands {r:s,d}, {r:s,n}, #{bitmask:s,i}"
        if is_bitmask(s, i) => ands_immediate(s, d, n, i);

    Alu overrides "s oo 01010 00 v mmmmm 000000 nnnnn ddddd"
        "{and|bic|orr|orn|eor|eon|ands|bics:ov} {r:s,d}, {r:s,n}, {r:s,m}"
        => logical_shifted(s, o, v, d, n, m, {0}, {0});
    Shift "s oo 01010 hh v mmmmm iiiiii nnnnn ddddd"
        "{and|bic|orr|orn|eor|eon|ands|bics:ov} {r:s,d}, {r:s,n}, {r:s,m}{shift:h,i}"
        if fits(s, i) => logical_shifted(s, o, v, d, n, m, h, i);

    Alu "s 00 100101 hh iiiiiiiiiiiiiiii ddddd" "movn {r:s,d}, #{hex:i}{lsl16:h}"
        if has_halfword(s, h) => movn(s, d, i, h);
    Alu "s 10 100101 hh iiiiiiiiiiiiiiii ddddd" "movz {r:s,d}, #{hex:i}{lsl16:h}"
        if has_halfword(s, h) => movz(d, i, h);
    Alu "s 11 100101 hh iiiiiiiiiiiiiiii ddddd" "movk {r:s,d}, #{hex:i}{lsl16:h}"
        if has_halfword(s, h) => movk(s, d, i, h);
}

aliases! {
    "s 01 100100 iiiiiiiiiiiii 11111 ddddd" "mov {rsp:s,d}, #{bitmask:s,i}" if only_orr_can_move(s, d, i);
    "s 11 100100 iiiiiiiiiiiii nnnnn 11111" "tst {r:s,n}, #{bitmask:s,i}";
    "s 01 01010 00 0 mmmmm 000000 11111 ddddd" "mov {r:s,d}, {r:s,m}";
    "s 01 01010 hh 1 mmmmm iiiiii 11111 ddddd" "mvn {r:s,d}, {r:s,m}{shift:h,i}";
    "s 11 01010 hh 0 mmmmm iiiiii nnnnn 11111" "tst {r:s,n}, {r:s,m}{shift:h,i}";
    "s z0 100101 hh iiiiiiiiiiiiiiii ddddd" "mov {r:s,d}, #{moved:s,z,h,i}" if is_usual_move(s, z, h, i);
}

const ANDS: u32 = 3;

/// The value of the fields N, immr and imms: a rotated run of ones, repeated to fill the register.
#[inline(always)]
pub(super) fn bitmask(width: Width, field: u32) -> Option<u64> {
    let (rotation, run) = (field >> 6 & 63, field & 63);
    let size = 1 << (field >> 6 & 64 | !run & 63).checked_ilog2()?;
    let ones = (run & (size - 1)) + 1;
    if ones == size || size > width.bits() {
        return None;
    }
    const REPEAT: [u64; 7] =
        [0, u64::MAX / 3, u64::MAX / 15, u64::MAX / 0xff, u64::MAX / 0xffff, u64::MAX / 0xffff_ffff, 1];
    Some((((1 << ones) - 1) * REPEAT[size.ilog2() as usize]).rotate_right(rotation) & width.mask())
}

fn is_bitmask(width: Width, field: u32) -> bool {
    bitmask(width, field).is_some()
}

fn plain_immediate(width: Width, op: u32, field: u32) -> bool {
    op != ANDS && is_bitmask(width, field)
}

fn has_halfword(width: Width, halfword: u32) -> bool {
    fits(width, 16 * halfword)
}

fn only_orr_can_move(width: Width, d: RegOrSp, field: u32) -> bool {
    let one_halfword = |value: u64| (0..4).any(|halfword| value & !(0xffff << (16 * halfword)) == 0);
    let value = bitmask(width, field).unwrap_or_default();
    d == RegOrSp::SP || !one_halfword(value) && !one_halfword(!value & width.mask())
}

/// Whether this is the encoding that an assembler picks for its value.
fn is_usual_move(width: Width, movz: bool, halfword: u32, immediate: u32) -> bool {
    (immediate != 0 || halfword == 0) && (movz || width == Width::W64 || immediate != 0xffff)
}

#[inline(always)]
fn logic<E: ArmOps>(e: &mut E, width: Width, op: u32, a: E::Int, b: impl Into<E::Int>) -> E::Int {
    let result = match op {
        1 => e.binary(Binary::Or, width, a, b),
        2 => e.binary(Binary::Xor, width, a, b),
        _ => e.binary(Binary::And, width, a, b),
    };
    if op == ANDS {
        Flags::Logic(width, result).set(e);
    }
    result
}

fn logical_immediate<E: ArmOps>(e: &mut E, width: Width, op: u32, d: RegOrSp, n: Reg, field: u32) -> Step {
    let a = n.read(e);
    let result = logic(e, width, op, a, bitmask(width, field).unwrap_or_default());
    d.write(e, result);
    Ok(())
}

fn ands_immediate<E: ArmOps>(e: &mut E, width: Width, d: Reg, n: Reg, field: u32) -> Step {
    let a = n.read(e);
    let result = logic(e, width, ANDS, a, bitmask(width, field).unwrap_or_default());
    d.write(e, result);
    Ok(())
}

#[inline(always)]
fn logical_shifted<E: ArmOps>(
    e: &mut E,
    width: Width,
    op: u32,
    invert: bool,
    d: Reg,
    n: Reg,
    m: Reg,
    shift: u32,
    amount: u64,
) -> Step {
    let (a, b) = (n.read(e), shifted_register(e, width, m, shift, amount));
    let b = if invert { e.xor(b, u64::MAX) } else { b };
    let result = logic(e, width, op, a, b);
    d.write(e, result);
    Ok(())
}

fn movn<E: ArmOps>(e: &mut E, width: Width, d: Reg, immediate: u64, halfword: u32) -> Step {
    d.write(e, !(immediate << (16 * halfword)) & width.mask());
    Ok(())
}

fn movz<E: ArmOps>(e: &mut E, d: Reg, immediate: u64, halfword: u32) -> Step {
    d.write(e, immediate << (16 * halfword));
    Ok(())
}

fn movk<E: ArmOps>(e: &mut E, width: Width, d: Reg, immediate: u64, halfword: u32) -> Step {
    let old = d.read(e);
    let kept = e.and(old, !(0xffff << (16 * halfword)) & width.mask());
    let result = e.or(kept, immediate << (16 * halfword));
    d.write(e, result);
    Ok(())
}
