//! Extending, packing, reversing and counting, bit fields, and CRC.

use super::saturate::lsl_or_asr;
use super::*;
use crate::integer::{self, clz, rbit, rev, rev16};

pub(super) mod a32 {
    use super::*;

    instructions! { Arm;
        Alu overrides "cccc 0110 1u1z 1111 dddd rr00 0111 mmmm" "{s|u:u}xt{b|h:z}{c:c} {r:d}, {r:m}{ror8:r}" => extend(u, z, d, {R::PC}, m, r);
        Shift "cccc 0110 1u1z nnnn dddd rr00 0111 mmmm" "{s|u:u}xta{b|h:z}{c:c} {r:d}, {r:n}, {r:m}{ror8:r}" => extend(u, z, d, n, m, r);
        Alu overrides "cccc 0110 1u00 1111 dddd rr00 0111 mmmm" "{s|u:u}xtb16{c:c} {r:d}, {r:m}{ror8:r}" => extend16(u, d, {R::PC}, m, r);
        Shift "cccc 0110 1u00 nnnn dddd rr00 0111 mmmm" "{s|u:u}xtab16{c:c} {r:d}, {r:n}, {r:m}{ror8:r}" => extend16(u, d, n, m, r);
        Shift "cccc 0110 1000 nnnn dddd iiiii t 01 mmmm" "pkh{bt|tb:t}{c:c} {r:d}, {r:n}, {r:m}{lsl_or_asr:t,i}" => pkh(t, d, n, m, i);

        Shift "cccc 0110 1o11 1111 dddd 1111 p011 mmmm" "{rev|rev16|rbit|revsh:op}{c:c} {r:d}, {r:m}" => reverse(op, d, m);
        Alu   "cccc 0001 0110 1111 dddd 1111 0001 mmmm" "clz{c:c} {r:d}, {r:m}" => count(d, m);

        Shift "cccc 0111 1u1 wwwww dddd lllll 101 nnnn" "{s|u:u}bfx{c:c} {r:d}, {r:n}, #{u:l}, #{plus1:w}" if fits(l, w) => bfx(u, d, n, l, w);
        Shift overrides "cccc 0111 110 hhhhh dddd lllll 001 1111" "bfc{c:c} {r:d}, #{u:l}, #{span:h,l}" if ordered(l, h) => bfi(d, {R::PC}, l, h);
        Shift "cccc 0111 110 hhhhh dddd lllll 001 nnnn" "bfi{c:c} {r:d}, {r:n}, #{u:l}, #{span:h,l}" if ordered(l, h) => bfi(d, n, l, h);

        Multiply "cccc 0001 0zz0 nnnn dddd 00p0 0100 mmmm" "crc32{|c:p}{b|h|w:z}{c:c} {r:d}, {r:n}, {r:m}" if within_word(z) => crc32(p, z, d, n, m);
    }
}

pub(super) mod t32 {
    use super::*;

    const HALF_OR_BYTE: [Size; 2] = [Size::B2, Size::B1];

    instructions! { Arm;
        Alu   "1011 0010 uz mmm ddd" "{s|u:u}xt{h|b:z}{c} {r:d}, {r:m}" => extend(u, pick({HALF_OR_BYTE}, z), d, {R::PC}, m, {0});
        Shift "1011 1010 0o mmm ddd" "{rev|rev16:o}{c} {r:d}, {r:m}" => reverse(o, d, m);
        Shift "1011 1010 11 mmm ddd" "revsh{c} {r:d}, {r:m}" => reverse({3}, d, m);

        Alu overrides "11111010 0z0u 1111 1111 dddd 10rr mmmm" "{s|u:u}xt{h|b:z}{c}.w {r:d}, {r:m}{ror8:r}"
            => extend(u, pick({HALF_OR_BYTE}, z), d, {R::PC}, m, r);
        Shift "11111010 0z0u nnnn 1111 dddd 10rr mmmm" "{s|u:u}xta{h|b:z}{c} {r:d}, {r:n}, {r:m}{ror8:r}"
            => extend(u, pick({HALF_OR_BYTE}, z), d, n, m, r);
        Alu overrides "11111010 001u 1111 1111 dddd 10rr mmmm" "{s|u:u}xtb16{c} {r:d}, {r:m}{ror8:r}" => extend16(u, d, {R::PC}, m, r);
        Shift "11111010 001u nnnn 1111 dddd 10rr mmmm" "{s|u:u}xtab16{c} {r:d}, {r:n}, {r:m}{ror8:r}" => extend16(u, d, n, m, r);
        Shift "11101010 1100 nnnn 0 iii dddd ii t0 mmmm" "pkh{bt|tb:t}{c} {r:d}, {r:n}, {r:m}{lsl_or_asr:t,i}" => pkh(t, d, n, m, i);

        // These have their source twice.
        Shift "11111010 1001 nnnn 1111 dddd 10oo mmmm" "{rev|rev16|rbit|revsh:o}{c}{.w|.w||.w:o} {r:d}, {r:m}" if same(n, m) => reverse(o, d, m);
        Alu   "11111010 1011 nnnn 1111 dddd 1000 mmmm" "clz{c} {r:d}, {r:m}" if same(n, m) => count(d, m);

        Shift "11110011 u100 nnnn 0 lll dddd ll 0 wwwww" "{s|u:u}bfx{c} {r:d}, {r:n}, #{u:l}, #{plus1:w}" if fits(l, w) => bfx(u, d, n, l, w);
        Shift overrides "11110011 0110 1111 0 lll dddd ll 0 hhhhh" "bfc{c} {r:d}, #{u:l}, #{span:h,l}" if ordered(l, h) => bfi(d, {R::PC}, l, h);
        Shift "11110011 0110 nnnn 0 lll dddd ll 0 hhhhh" "bfi{c} {r:d}, {r:n}, #{u:l}, #{span:h,l}" if ordered(l, h) => bfi(d, n, l, h);

        Multiply "11111010 110p nnnn 1111 dddd 10zz mmmm" "crc32{|c:p}{b|h|w:z}{c} {r:d}, {r:n}, {r:m}" if within_word(z) => crc32(p, z, d, n, m);
    }

    fn same(n: R, m: R) -> bool {
        n == m
    }
}

fn fits(lowest: u32, width_less_one: u32) -> bool {
    lowest + width_less_one < 32
}

fn ordered(lowest: u32, highest: u32) -> bool {
    lowest <= highest
}

fn within_word(size: Size) -> bool {
    size <= Size::B4
}

#[inline]
fn rotated<E: ArmOps>(e: &mut E, m: R, bytes: u64) -> E::Int {
    let value = m.read(e);
    if bytes == 0 { value } else { e.binary(Binary::RotateRight, Width::W32, value, 8 * bytes) }
}

fn extend<E: ArmOps>(e: &mut E, unsigned: bool, size: Size, d: R, n: R, m: R, rotation: u64) -> Step {
    let (addend, value) = (or_zero(e, n), rotated(e, m, rotation));
    let extended = e.extend(value, size, !unsigned);
    let result = add32(e, addend, extended);
    write_word(e, d, result)
}

fn extend16<E: ArmOps>(e: &mut E, unsigned: bool, d: R, n: R, m: R, rotation: u64) -> Step {
    let (addends, value) = (or_zero(e, n), rotated(e, m, rotation));
    let [low, high] = [0, 1].map(|half| {
        let (addend, byte) =
            (e.shr(addends, u64::from(16 * half)), part(e, value, Size::B1, 2 * half, !unsigned));
        e.add(addend, byte)
    });
    let result = halfwords(e, low, high);
    write_word(e, d, result)
}

fn pkh<E: ArmOps>(e: &mut E, top_from_n: bool, d: R, n: R, m: R, amount: u8) -> Step {
    let (a, b) = (n.read(e), lsl_or_asr(m, top_from_n, amount).value(e));
    let (low, high) = if top_from_n { (b, a) } else { (a, b) };
    let (low, high) = (e.and(low, 0xffff), e.and(high, 0xffff_0000));
    let result = e.or(low, high);
    write_word(e, d, result)
}

fn reverse<E: ArmOps>(e: &mut E, op: u8, d: R, m: R) -> Step {
    let value = m.read(e);
    let result = match op {
        0 => rev(e, Width::W32, value),
        1 => rev16(e, Width::W32, value),
        2 => rbit(e, Width::W32, value),
        _ => {
            let reversed = rev(e, Width::W32, value);
            e.binary(Binary::ShiftRightSigned, Width::W32, reversed, 16)
        }
    };
    write_word(e, d, result)
}

fn count<E: ArmOps>(e: &mut E, d: R, m: R) -> Step {
    let value = m.read(e);
    let zeros = clz(e, Width::W32, value);
    write_word(e, d, zeros)
}

fn bfx<E: ArmOps>(e: &mut E, unsigned: bool, d: R, n: R, lowest: u64, width_less_one: u64) -> Step {
    let value = n.read(e);
    let result = if unsigned {
        let lowered = e.shr(value, lowest);
        e.and(lowered, WORD >> (31 - width_less_one))
    } else {
        let raised = e.binary(Binary::ShiftLeft, Width::W32, value, 31 - width_less_one - lowest);
        e.binary(Binary::ShiftRightSigned, Width::W32, raised, 31 - width_less_one)
    };
    write_word(e, d, result)
}

fn bfi<E: ArmOps>(e: &mut E, d: R, n: R, lowest: u64, highest: u64) -> Step {
    let (old, source, field) = (d.read(e), or_zero(e, n), WORD >> (31 - highest) & WORD << lowest);
    let raised = e.shl(source, lowest);
    let (kept, inserted) = (e.and(old, WORD & !field), e.and(raised, field));
    let result = e.or(kept, inserted);
    write_word(e, d, result)
}

fn crc32<E: ArmOps>(e: &mut E, castagnoli: bool, size: Size, d: R, n: R, m: R) -> Step {
    let (crc, data) = (n.read(e), m.read(e));
    let result = integer::crc32(e, castagnoli, size, crc, data);
    write_word(e, d, result)
}
