//! Logic, conditional moves, shifts, and bit fields.

use orrery_isa::Binary::{self, And, Or, RotateRight, ShiftLeft, ShiftRight, ShiftRightSigned, Xor};
use orrery_isa::Condition::{self, Equal, NotEqual};
use orrery_isa::Width::{self, W32, W64};
use orrery_isa::{Step, instructions};

use super::{Cpu, Gpr};
use crate::{Mips, Quirks};

instructions! { Mips;
    Alu "000000 sssss ttttt ddddd 00000 100100" "and {r:d}, {r:s}, {r:t}"    => logic({And}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 100101" "or {r:d}, {r:s}, {r:t}"     => logic({Or}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 100110" "xor {r:d}, {r:s}, {r:t}"    => logic({Xor}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 100111" "nor {r:d}, {r:s}, {r:t}"    => nor(d, s, t);
    Alu "001100 sssss ttttt iiiiiiiiiiiiiiii"   "andi {r:t}, {r:s}, {hex:i}" => logic_immediate({And}, t, s, i);
    Alu "001101 sssss ttttt iiiiiiiiiiiiiiii"   "ori {r:t}, {r:s}, {hex:i}"  => logic_immediate({Or}, t, s, i);
    Alu "001110 sssss ttttt iiiiiiiiiiiiiiii"   "xori {r:t}, {r:s}, {hex:i}" => logic_immediate({Xor}, t, s, i);
    Alu "001111 00000 ttttt iiiiiiiiiiiiiiii"   "lui {r:t}, {hex:i}"         => lui(t, i);

    Alu "000000 sssss ttttt ddddd 00000 001010" "movz {r:d}, {r:s}, {r:t}" => move_if({Equal}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 001011" "movn {r:d}, {r:s}, {r:t}" => move_if({NotEqual}, d, s, t);

    Alu "000000 00000 ttttt ddddd aaaaa 000000" "sll {r:d}, {r:t}, {hex:a}"          => shift({ShiftLeft}, {W32}, d, t, a);
    Alu "000000 00000 ttttt ddddd aaaaa 000010" "srl {r:d}, {r:t}, {hex:a}"          => shift({ShiftRight}, {W32}, d, t, a);
    Alu "000000 00001 ttttt ddddd aaaaa 000010" "rotr {r:d}, {r:t}, {hex:a}"         => shift({RotateRight}, {W32}, d, t, a);
    Alu "000000 00000 ttttt ddddd aaaaa 000011" "sra {r:d}, {r:t}, {hex:a}"          => shift({ShiftRightSigned}, {W32}, d, t, a);
    Alu "000000 00000 ttttt ddddd aaaaa 111h00" "dsll{|32:h} {r:d}, {r:t}, {hex:a}"  => shift({ShiftLeft}, {W64}, d, t, ha);
    Alu "000000 00000 ttttt ddddd aaaaa 111h10" "dsrl{|32:h} {r:d}, {r:t}, {hex:a}"  => shift({ShiftRight}, {W64}, d, t, ha);
    Alu "000000 00001 ttttt ddddd aaaaa 111h10" "drotr{|32:h} {r:d}, {r:t}, {hex:a}" => shift({RotateRight}, {W64}, d, t, ha);
    Alu "000000 00000 ttttt ddddd aaaaa 111h11" "dsra{|32:h} {r:d}, {r:t}, {hex:a}"  => shift({ShiftRightSigned}, {W64}, d, t, ha);
    Alu "000000 sssss ttttt ddddd 00000 0w0100" "{|d:w}sllv {r:d}, {r:t}, {r:s}"     => shift_variable({ShiftLeft}, w, d, t, s);
    Alu "000000 sssss ttttt ddddd 00000 0w0110" "{|d:w}srlv {r:d}, {r:t}, {r:s}"     => shift_variable({ShiftRight}, w, d, t, s);
    Alu "000000 sssss ttttt ddddd 00001 0w0110" "{|d:w}rotrv {r:d}, {r:t}, {r:s}"    => shift_variable({RotateRight}, w, d, t, s);
    Alu "000000 sssss ttttt ddddd 00000 0w0111" "{|d:w}srav {r:d}, {r:t}, {r:s}"     => shift_variable({ShiftRightSigned}, w, d, t, s);

    Alu "011111 sssss ttttt mmmmm lllll 000000" "ext {r:t}, {r:s}, {hex:l}, {plus1:m}" if fits(l, m)
        => ext({W32}, t, s, l, m, {(0, 0)});
    Alu "011111 sssss ttttt mmmmm lllll 000001" "dextm {r:t}, {r:s}, {hex:l}, {plus33:m}" if fits(l, m)
        => ext({W64}, t, s, l, m, {(0, 32)});
    Alu "011111 sssss ttttt mmmmm lllll 000010" "dextu {r:t}, {r:s}, {plus32:l}, {plus1:m}" if fits(l, m)
        => ext({W64}, t, s, l, m, {(32, 0)});
    Alu "011111 sssss ttttt mmmmm lllll 000011" "dext {r:t}, {r:s}, {hex:l}, {plus1:m}"
        => ext({W64}, t, s, l, m, {(0, 0)});
    Alu "011111 sssss ttttt mmmmm lllll 000100" "ins {r:t}, {r:s}, {hex:l}, {span:m,l}" if ordered(l, m)
        => ins({W32}, t, s, l, m, {(0, 0)});
    Alu "011111 sssss ttttt mmmmm lllll 000101" "dinsm {r:t}, {r:s}, {hex:l}, {span32:m,l}"
        => ins({W64}, t, s, l, m, {(0, 32)});
    Alu "011111 sssss ttttt mmmmm lllll 000110" "dinsu {r:t}, {r:s}, {plus32:l}, {span:m,l}" if ordered(l, m)
        => ins({W64}, t, s, l, m, {(32, 32)});
    Alu "011111 sssss ttttt mmmmm lllll 000111" "dins {r:t}, {r:s}, {hex:l}, {span:m,l}" if ordered(l, m)
        => ins({W64}, t, s, l, m, {(0, 0)});

    Alu "011111 00000 ttttt ddddd 00010 100w00" "{wsbh|dsbh:w} {r:d}, {r:t}" => swap_bytes_in_halfwords(w, d, t);
    Alu "011111 00000 ttttt ddddd 00101 100100" "dshd {r:d}, {r:t}"          => dshd(d, t);
}

fn fits(lsb: u32, msbd: u32) -> bool {
    lsb + msbd < 32
}

fn ordered(lsb: u32, msb: u32) -> bool {
    lsb <= msb
}

#[inline(always)]
fn logic<E: Cpu>(e: &mut E, op: Binary, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let result = e.binary(op, W64, a, b);
    e.set_gpr(rd, result)
}

fn nor<E: Cpu>(e: &mut E, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let either = e.or(a, b);
    let neither = e.xor(either, !0);
    e.set_gpr(rd, neither)
}

#[inline(always)]
fn logic_immediate<E: Cpu>(e: &mut E, op: Binary, rt: Gpr, rs: Gpr, immediate: u64) -> Step {
    let a = e.gpr(rs);
    let immediate = if e.has(Quirks::SIGNED_LOGIC) { immediate as i16 as u64 } else { immediate };
    let result = e.binary(op, W64, a, immediate);
    e.set_gpr(rt, result)
}

fn lui<E: Cpu>(e: &mut E, rt: Gpr, immediate: i64) -> Step {
    e.set_gpr(rt, (immediate << 16) as u64)
}

#[inline(always)]
fn move_if<E: Cpu>(e: &mut E, test: Condition, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    let (old, new, tested) = (e.gpr(rd), e.gpr(rs), e.gpr(rt));
    let moves = e.compare(test, W64, tested, 0);
    let result = e.select(moves, new, old);
    e.set_gpr(rd, result)
}

#[inline(always)]
fn shift<E: Cpu>(e: &mut E, op: Binary, width: Width, rd: Gpr, rt: Gpr, amount: u64) -> Step {
    e.require_width(width)?;
    let value = e.gpr(rt);
    let result = e.binary(op, width, value, amount);
    e.set_result(width, rd, result)
}

#[inline(always)]
fn shift_variable<E: Cpu>(e: &mut E, op: Binary, width: Width, rd: Gpr, rt: Gpr, rs: Gpr) -> Step {
    e.require_width(width)?;
    let (value, amount) = (e.gpr(rt), e.gpr(rs));
    let result = e.binary(op, width, value, amount);
    e.set_result(width, rd, result)
}

/// Ones from bit 0 up to `msb`.
#[inline(always)]
fn ones_through(msb: u64) -> u64 {
    u64::MAX >> (63 - msb)
}

/// `bias` is added to the two fields, which have only five bits each.
#[inline(always)]
fn ext<E: Cpu>(e: &mut E, width: Width, rt: Gpr, rs: Gpr, lsb: u64, msbd: u64, bias: (u64, u64)) -> Step {
    e.require_width(width)?;
    let source = e.gpr(rs);
    let shifted = e.shr(source, lsb + bias.0);
    let field = e.and(shifted, ones_through(msbd + bias.1));
    e.set_result(width, rt, field)
}

#[inline(always)]
fn ins<E: Cpu>(e: &mut E, width: Width, rt: Gpr, rs: Gpr, lsb: u64, msb: u64, bias: (u64, u64)) -> Step {
    e.require_width(width)?;
    let (lsb, msb) = (lsb + bias.0, msb + bias.1);
    let mask = ones_through(msb - lsb) << lsb;
    let (old, source) = (e.gpr(rt), e.gpr(rs));
    let shifted = e.shl(source, lsb);
    let (kept, field) = (e.and(old, !mask), e.and(shifted, mask));
    let result = e.or(kept, field);
    e.set_result(width, rt, result)
}

/// Exchanges each group of `bits` under `mask` with the one above it.
#[inline(always)]
fn swap_neighbours<E: Cpu>(e: &mut E, value: E::Int, bits: u64, mask: u64) -> E::Int {
    let (lower, down) = (e.and(value, mask), e.shr(value, bits));
    let (raised, lowered) = (e.shl(lower, bits), e.and(down, mask));
    e.or(raised, lowered)
}

fn swap_bytes_in_halfwords<E: Cpu>(e: &mut E, width: Width, rd: Gpr, rt: Gpr) -> Step {
    e.require_width(width)?;
    let value = e.gpr(rt);
    let swapped = swap_neighbours(e, value, 8, 0x00ff_00ff_00ff_00ff & width.mask());
    e.set_result(width, rd, swapped)
}

fn dshd<E: Cpu>(e: &mut E, rd: Gpr, rt: Gpr) -> Step {
    e.require_width(W64)?;
    let value = e.gpr(rt);
    let swapped = swap_neighbours(e, value, 16, 0x0000_ffff_0000_ffff);
    let reversed = e.binary(RotateRight, W64, swapped, 32);
    e.set_gpr(rd, reversed)
}
