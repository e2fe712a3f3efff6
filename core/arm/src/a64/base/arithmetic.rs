//! Addition, subtraction and PC-relative addresses.

use orrery_isa::{Binary, Step, Width, aliases, instructions};

use super::{fits, shifted_register};
use crate::Arm;
use crate::a64::{ArmOps, Extend, Reg, RegOrSp};
use crate::flags::{self, Flags};

instructions! { Arm;
    Alu "0 ll 10000 hhhhhhhhhhhhhhhhhhh ddddd" "adr {x:d}, {byte_label:hl}" => adr(d, hl);
    Alu "1 ll 10000 hhhhhhhhhhhhhhhhhhh ddddd" "adrp {x:d}, {page_label:hl}" => adrp(d, hl);

    Alu "s o 0 100010 h iiiiiiiiiiii nnnnn ddddd" "{add|sub:o} {rsp:s,d}, {rsp:s,n}, #{hex:i}{lsl12:h}"
        => add_immediate(s, o, d, n, i, h);
    Alu "s o 1 100010 h iiiiiiiiiiii nnnnn ddddd" "{adds|subs:o} {r:s,d}, {rsp:s,n}, #{hex:i}{lsl12:h}"
        => adds_immediate(s, o, d, n, i, h);

    Alu overrides "s o f 01011 00 0 mmmmm 000000 nnnnn ddddd" "{add|adds|sub|subs:of} {r:s,d}, {r:s,n}, {r:s,m}"
        => add_shifted(s, o, f, d, n, m, {0}, {0});
    Shift "s o f 01011 hh 0 mmmmm iiiiii nnnnn ddddd" "{add|adds|sub|subs:of} {r:s,d}, {r:s,n}, {r:s,m}{shift:h,i}"
        if arithmetic_shift(s, h, i) => add_shifted(s, o, f, d, n, m, h, i);

    Shift "s o 0 01011 00 1 mmmmm xxx iii nnnnn ddddd" "{add|sub:o} {rsp:s,d}, {rsp:s,n}, {extended:s,m,x,i,n,d}"
        if extension_shift(i) => add_extended(s, o, d, n, m, x, i);
    Shift "s o 1 01011 00 1 mmmmm xxx iii nnnnn ddddd" "{adds|subs:o} {r:s,d}, {rsp:s,n}, {extended:s,m,x,i,n}"
        if extension_shift(i) => adds_extended(s, o, d, n, m, x, i);

    Alu "s o f 11010000 mmmmm 000000 nnnnn ddddd" "{adc|adcs|sbc|sbcs:of} {r:s,d}, {r:s,n}, {r:s,m}"
        => add_with_carry(s, o, f, d, n, m);
}

aliases! {
    "s 0 0 100010 0 000000000000 nnnnn ddddd" "mov {rsp:s,d}, {rsp:s,n}" if either_is_sp(d, n);
    "s o 1 100010 h iiiiiiiiiiii nnnnn 11111" "{cmn|cmp:o} {rsp:s,n}, #{hex:i}{lsl12:h}";
    "s o 1 01011 hh 0 mmmmm iiiiii nnnnn 11111" "{cmn|cmp:o} {r:s,n}, {r:s,m}{shift:h,i}";
    "s 1 f 01011 hh 0 mmmmm iiiiii 11111 ddddd" "{neg|negs:f} {r:s,d}, {r:s,m}{shift:h,i}";
    "s o 1 01011 00 1 mmmmm xxx iii nnnnn 11111" "{cmn|cmp:o} {rsp:s,n}, {extended:s,m,x,i,n}";
    "s 1 f 11010000 mmmmm 000000 11111 ddddd" "{ngc|ngcs:f} {r:s,d}, {r:s,m}";
}

fn arithmetic_shift(width: Width, shift: u32, amount: u32) -> bool {
    shift != 3 && fits(width, amount)
}

fn extension_shift(amount: u32) -> bool {
    amount <= 4
}

fn either_is_sp(d: RegOrSp, n: RegOrSp) -> bool {
    d == RegOrSp::SP || n == RegOrSp::SP
}

fn adr<E: ArmOps>(e: &mut E, d: Reg, offset: i64) -> Step {
    let address = e.relative(offset);
    d.write(e, address);
    Ok(())
}

fn adrp<E: ArmOps>(e: &mut E, d: Reg, pages: i64) -> Step {
    let address = e.relative(pages << 12);
    let page = e.and(address, !0xfff);
    d.write(e, page);
    Ok(())
}

#[inline(always)]
fn sum<E: ArmOps>(e: &mut E, width: Width, subtract: bool, a: E::Int, b: impl Into<E::Int>) -> E::Int {
    e.binary(if subtract { Binary::Sub } else { Binary::Add }, width, a, b)
}

#[inline(always)]
fn set_flags<E: ArmOps>(e: &mut E, width: Width, subtract: bool, a: E::Int, b: E::Int) {
    if subtract { Flags::Sub(width, a, b) } else { Flags::Add(width, a, b) }.set(e);
}

#[inline(always)]
fn add_immediate<E: ArmOps>(
    e: &mut E,
    width: Width,
    subtract: bool,
    d: RegOrSp,
    n: RegOrSp,
    immediate: u64,
    high: u32,
) -> Step {
    let (a, b) = (n.read(e), immediate << (12 * high));
    let result = e.binary(Binary::Add, width, a, if subtract { b.wrapping_neg() } else { b });
    d.write(e, result);
    Ok(())
}

#[inline(always)]
fn adds_immediate<E: ArmOps>(
    e: &mut E,
    width: Width,
    subtract: bool,
    d: Reg,
    n: RegOrSp,
    immediate: u32,
    high: u32,
) -> Step {
    let (a, b) = (n.read(e), immediate << (12 * high));
    if subtract { Flags::SubImmediate(width, a, b) } else { Flags::AddImmediate(width, a, b) }.set(e);
    let result = sum(e, width, subtract, a, u64::from(b));
    d.write(e, result);
    Ok(())
}

#[inline(always)]
fn add_shifted<E: ArmOps>(
    e: &mut E,
    width: Width,
    subtract: bool,
    sets_flags: bool,
    d: Reg,
    n: Reg,
    m: Reg,
    shift: u32,
    amount: u64,
) -> Step {
    let (a, b) = (n.read(e), shifted_register(e, width, m, shift, amount));
    if sets_flags {
        set_flags(e, width, subtract, a, b);
    }
    let result = sum(e, width, subtract, a, b);
    d.write(e, result);
    Ok(())
}

fn add_extended<E: ArmOps>(
    e: &mut E,
    width: Width,
    subtract: bool,
    d: RegOrSp,
    n: RegOrSp,
    m: Reg,
    extend: Extend,
    shift: u32,
) -> Step {
    let (a, b) = (n.read(e), extend.read(e, m, shift));
    let result = sum(e, width, subtract, a, b);
    d.write(e, result);
    Ok(())
}

fn adds_extended<E: ArmOps>(
    e: &mut E,
    width: Width,
    subtract: bool,
    d: Reg,
    n: RegOrSp,
    m: Reg,
    extend: Extend,
    shift: u32,
) -> Step {
    let (a, b) = (n.read(e), extend.read(e, m, shift));
    set_flags(e, width, subtract, a, b);
    let result = sum(e, width, subtract, a, b);
    d.write(e, result);
    Ok(())
}

fn add_with_carry<E: ArmOps>(
    e: &mut E,
    width: Width,
    subtract: bool,
    sets_flags: bool,
    d: Reg,
    n: Reg,
    m: Reg,
) -> Step {
    let (a, b, carry) = (n.read(e), m.read(e), flags::carry(e));
    let b = if subtract { e.xor(b, u64::MAX) } else { b };
    if sets_flags {
        Flags::AddWithCarry(width, a, b, carry).set(e);
    }
    let partial = e.add(a, b);
    let result = e.binary(Binary::Add, width, partial, carry);
    d.write(e, result);
    Ok(())
}
