//! Multiplication, division, and the HI and LO registers.

use orrery_isa::Binary::{self, Add, Sub};
use orrery_isa::Width::{self, W32, W64};
use orrery_isa::{Condition, Size, Slot, Step, instructions};

use super::{Cpu, Gpr};
use crate::slots::{HI, LO};
use crate::{Exception, Mips, Quirks};

instructions! { Mips;
    Multiply       "011100 sssss ttttt ddddd 00000 000010" "mul {r:d}, {r:s}, {r:t}"        => mul(d, s, t);
    MultiplyToHiLo "000000 sssss ttttt 00000 00000 01100u" "mult{|u:u} {r:s}, {r:t}"        => mult(u, s, t);
    MultiplyToHiLo "011100 sssss ttttt 00000 00000 00000u" "madd{|u:u} {r:s}, {r:t}"        => accumulate({Add}, u, s, t);
    MultiplyToHiLo "011100 sssss ttttt 00000 00000 00010u" "msub{|u:u} {r:s}, {r:t}"        => accumulate({Sub}, u, s, t);
    Multiply64     "000000 sssss ttttt 00000 00000 01110u" "dmult{|u:u} {r:s}, {r:t}"       => dmult(u, s, t);
    Divide         "000000 sssss ttttt 00000 00000 01101u" "div{|u:u} {zero}, {r:s}, {r:t}"  => div({W32}, u, s, t);
    Divide64       "000000 sssss ttttt 00000 00000 01111u" "ddiv{|u:u} {zero}, {r:s}, {r:t}" => div({W64}, u, s, t);

    // From Release 6, for a core with `Quirks::THREE_OPERAND_MULTIPLY`.
    Multiply64     "000000 sssss ttttt ddddd 0001h 01110u" "{dmul|dmuh:h}{|u:u} {r:d}, {r:s}, {r:t}" => dmul(h, u, d, s, t);
    Divide64       "000000 sssss ttttt ddddd 0001m 01111u" "{ddiv|dmod:m}{|u:u} {r:d}, {r:s}, {r:t}" => ddiv(m, u, d, s, t);

    MoveFromHiLo "000000 00000 00000 ddddd 00000 010000" "mfhi {r:d}" => move_from({HI}, d);
    MoveFromHiLo "000000 00000 00000 ddddd 00000 010010" "mflo {r:d}" => move_from({LO}, d);
    Alu          "000000 sssss 00000 00000 00000 010001" "mthi {r:s}" => move_to({HI}, s);
    Alu          "000000 sssss 00000 00000 00000 010011" "mtlo {r:s}" => move_to({LO}, s);
}

fn mul<E: Cpu>(e: &mut E, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    if e.has(Quirks::TIDY_HI_LO) {
        mult(e, false, rs, rt)?;
    }
    let product = e.binary(Binary::Mul, W32, a, b);
    e.set_result(W32, rd, product)
}

#[inline(always)]
fn word_product<E: Cpu>(e: &mut E, unsigned: bool, rs: Gpr, rt: Gpr) -> E::Int {
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let (a, b) = (e.extend(a, Size::B4, !unsigned), e.extend(b, Size::B4, !unsigned));
    e.mul(a, b)
}

/// Puts a word of `value` in each of HI and LO.
#[inline(always)]
fn set_accumulator<E: Cpu>(e: &mut E, value: E::Int) -> Step {
    let (high, low) = (e.sar(value, 32), e.widen(W32, value));
    set_hi_lo(e, high, low)
}

#[inline(always)]
fn set_hi_lo<E: Cpu>(e: &mut E, high: E::Int, low: E::Int) -> Step {
    e.set(HI, high);
    e.set(LO, low);
    Ok(())
}

fn mult<E: Cpu>(e: &mut E, unsigned: bool, rs: Gpr, rt: Gpr) -> Step {
    let product = word_product(e, unsigned, rs, rt);
    set_accumulator(e, product)
}

fn accumulate<E: Cpu>(e: &mut E, op: Binary, unsigned: bool, rs: Gpr, rt: Gpr) -> Step {
    let (high, low) = (e.get(HI), e.get(LO));
    let (high, low) = (e.shl(high, 32), e.extend(low, Size::B4, false));
    let (accumulator, product) = (e.or(high, low), word_product(e, unsigned, rs, rt));
    let result = e.binary(op, W64, accumulator, product);
    set_accumulator(e, result)
}

fn dmult<E: Cpu>(e: &mut E, unsigned: bool, rs: Gpr, rt: Gpr) -> Step {
    e.require_width(W64)?;
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let (high, low) = (e.binary(upper_half(unsigned), W64, a, b), e.mul(a, b));
    set_hi_lo(e, high, low)
}

#[inline(always)]
fn upper_half(unsigned: bool) -> Binary {
    if unsigned { Binary::MulHigh } else { Binary::MulHighSigned }
}

fn dmul<E: Cpu>(e: &mut E, high: bool, unsigned: bool, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    e.require(Quirks::THREE_OPERAND_MULTIPLY.mode_bits(), Exception::ReservedInstruction)?;
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let half = e.binary(if high { upper_half(unsigned) } else { Binary::Mul }, W64, a, b);
    e.set_gpr(rd, half)
}

/// The remainder and the quotient.
#[inline(always)]
fn divide<E: Cpu>(e: &mut E, width: Width, unsigned: bool, dividend: E::Int, divisor: E::Int) -> [E::Int; 2] {
    let quotient = e.binary(if unsigned { Binary::Div } else { Binary::DivSigned }, width, dividend, divisor);
    let multiple = e.binary(Binary::Mul, width, quotient, divisor);
    let remainder = e.binary(Sub, width, dividend, multiple);
    [e.widen(width, remainder), e.widen(width, quotient)]
}

/// Division by zero is unpredictable. Here, as in QEMU, it divides by one.
#[inline(always)]
fn div<E: Cpu>(e: &mut E, width: Width, unsigned: bool, rs: Gpr, rt: Gpr) -> Step {
    e.require_width(width)?;
    let (dividend, divisor) = (e.gpr(rs), e.gpr(rt));
    let by_zero = e.compare(Condition::Equal, width, divisor, 0);
    let divisor = e.select(by_zero, 1, divisor);
    let [mut high, mut low] = divide(e, width, unsigned, dividend, divisor);
    if e.has(Quirks::TIDY_HI_LO) {
        let (old_high, old_low) = (e.get(HI), e.get(LO));
        (high, low) = (e.select(by_zero, old_high, high), e.select(by_zero, old_low, low));
    }
    set_hi_lo(e, high, low)
}

fn ddiv<E: Cpu>(e: &mut E, modulo: bool, unsigned: bool, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    e.require(Quirks::THREE_OPERAND_MULTIPLY.mode_bits(), Exception::ReservedInstruction)?;
    let (dividend, divisor) = (e.gpr(rs), e.gpr(rt));
    let by_zero = e.eq(divisor, 0);
    e.raise_if(by_zero, Exception::DIVISION_BY_ZERO)?;
    let [remainder, quotient] = divide(e, W64, unsigned, dividend, divisor);
    e.set_gpr(rd, if modulo { remainder } else { quotient })
}

fn move_from<E: Cpu>(e: &mut E, source: Slot, rd: Gpr) -> Step {
    let value = e.get(source);
    e.set_gpr(rd, value)
}

fn move_to<E: Cpu>(e: &mut E, destination: Slot, rs: Gpr) -> Step {
    let value = e.gpr(rs);
    e.set(destination, value);
    Ok(())
}
