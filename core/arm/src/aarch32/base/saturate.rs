//! Saturating arithmetic on words and halfwords, which sets Q.

use super::shifter::{ASR, LSL, Operand, shifted};
use super::*;
use crate::slots::OVERFLOWED;

pub(super) mod a32 {
    use super::*;

    instructions! { Arm;
        Shift "cccc 0001 0wo0 nnnn dddd 0000 0101 mmmm" "q{|d:w}{add|sub:o}{c:c} {r:d}, {r:m}, {r:n}" => qadd(w, o, d, m, n);
        Shift "cccc 0110 1u1 bbbbb dddd iiiii t 01 nnnn" "{s|u:u}sat{c:c} {r:d}, #{saturation:u,b}, {r:n}{lsl_or_asr:t,i}"
            => sat(u, b, d, lsl_or_asr(n, t, i));
        Shift "cccc 0110 1u10 bbbb dddd 1111 0011 nnnn" "{s|u:u}sat16{c:c} {r:d}, #{saturation:u,b}, {r:n}" => sat16(u, b, d, n);
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        Shift "11111010 1000 nnnn 1111 dddd 10ow mmmm" "q{|d:w}{add|sub:o}{c} {r:d}, {r:m}, {r:n}" => qadd(w, o, d, m, n);
        Shift "11110011 u0t0 nnnn 0 iii dddd ii 0 bbbbb" "{s|u:u}sat{c} {r:d}, #{saturation:u,b}, {r:n}{lsl_or_asr:t,i}"
            if shifts_a_word(t, i) => sat(u, b, d, lsl_or_asr(n, t, i));
        Shift "11110011 u010 nnnn 0 000 dddd 00 00 bbbb" "{s|u:u}sat16{c} {r:d}, #{saturation:u,b}, {r:n}" => sat16(u, b, d, n);
    }

    fn shifts_a_word(is_right: bool, amount: u8) -> bool {
        !is_right || amount != 0
    }
}

#[inline(always)]
pub(super) fn lsl_or_asr(m: R, is_right: bool, amount: u8) -> Operand {
    shifted(m, if is_right { ASR } else { LSL }, amount)
}

/// Sets Q if the two differ.
pub(super) fn note_overflow<E: ArmOps>(e: &mut E, exact: E::Int, kept: E::Int) {
    let (difference, before) = (e.xor(exact, kept), e.get(OVERFLOWED));
    let after = e.or(before, difference);
    e.set(OVERFLOWED, after);
}

/// Brings a signed 64-bit value below `1 << bits`, and up to zero or to minus that.
fn saturate<E: ArmOps>(e: &mut E, value: E::Int, unsigned: bool, bits: u32) -> E::Int {
    let highest = (1 << bits) - 1;
    let lowest = if unsigned { 0 } else { !highest };
    let (is_above, is_below) = (e.lt(e.constant(highest), value), e.lt(value, e.constant(lowest)));
    let capped = e.select(is_above, e.constant(highest), value);
    let result = e.select(is_below, e.constant(lowest), capped);
    note_overflow(e, value, result);
    result
}

fn qadd<E: ArmOps>(e: &mut E, doubles: bool, subtract: bool, d: R, m: R, n: R) -> Step {
    let [a, mut b] = [m.read(e), n.read(e)].map(|value| e.extend(value, Size::B4, true));
    if doubles {
        let doubled = e.shl(b, 1);
        b = saturate(e, doubled, false, 31);
    }
    let exact = if subtract { e.sub(a, b) } else { e.add(a, b) };
    let result = saturate(e, exact, false, 31);
    write_word(e, d, result)
}

fn sat<E: ArmOps>(e: &mut E, unsigned: bool, bits: u32, d: R, operand: Operand) -> Step {
    let value = operand.value(e);
    let value = e.extend(value, Size::B4, true);
    let result = saturate(e, value, unsigned, bits);
    write_word(e, d, result)
}

fn sat16<E: ArmOps>(e: &mut E, unsigned: bool, bits: u32, d: R, n: R) -> Step {
    let value = n.read(e);
    let [low, high] = [0, 1].map(|index| {
        let half = part(e, value, Size::B2, index, true);
        saturate(e, half, unsigned, bits)
    });
    let result = halfwords(e, low, high);
    write_word(e, d, result)
}
