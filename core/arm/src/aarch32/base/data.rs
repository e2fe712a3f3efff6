//! Data processing: arithmetic, logic, comparisons, moves and shifts.

use orrery_isa::{Bits, Branch, FromField};

use super::shifter::*;
use super::*;
use crate::flags::Flags;
use Op::*;
use Setting::*;

pub(super) mod a32 {
    use super::*;

    const TWO: [Op; 8] = [And, Eor, Sub, Rsb, Add, Adc, Sbc, Rsc];
    const TESTS: [Op; 4] = [Tst, Teq, Cmp, Cmn];

    instructions! { Arm;
        Alu "cccc 001 0ooo s nnnn dddd iiiiiiiiiiii" "{and|eor|sub|rsb|add|adc|sbc|rsc:o}{|s:s}{c:c} {r:d}, {r:n}, #{rotated:i}"
            => data(pick({TWO}, o), s, d, n, rotated(i));
        Alu "cccc 001 11o0 s nnnn dddd iiiiiiiiiiii" "{orr|bic:o}{|s:s}{c:c} {r:d}, {r:n}, #{rotated:i}"
            => data(pick({[Orr, Bic]}, o), s, d, n, rotated(i));
        Alu "cccc 001 11o1 s 0000 dddd iiiiiiiiiiii" "{mov|mvn:o}{|s:s}{c:c} {r:d}, #{rotated:i}"
            => data(pick({[Mov, Mvn]}, o), s, d, d, rotated(i));
        Alu "cccc 001 10oo 1 nnnn 0000 iiiiiiiiiiii" "{tst|teq|cmp|cmn:o}{c:c} {r:n}, #{rotated:i}"
            => data(pick({TESTS}, o), {Always}, n, n, rotated(i));

        Alu overrides "cccc 000 0ooo s nnnn dddd 00000 00 0 mmmm" "{and|eor|sub|rsb|add|adc|sbc|rsc:o}{|s:s}{c:c} {r:d}, {r:n}, {r:m}"
            => data(pick({TWO}, o), s, d, n, register(m));
        Alu overrides "cccc 000 11o0 s nnnn dddd 00000 00 0 mmmm" "{orr|bic:o}{|s:s}{c:c} {r:d}, {r:n}, {r:m}"
            => data(pick({[Orr, Bic]}, o), s, d, n, register(m));
        Alu overrides "cccc 000 11o1 s 0000 dddd 00000 00 0 mmmm" "{mov|mvn:o}{|s:s}{c:c} {r:d}, {r:m}"
            => data(pick({[Mov, Mvn]}, o), s, d, d, register(m));
        Alu overrides "cccc 000 10oo 1 nnnn 0000 00000 00 0 mmmm" "{tst|teq|cmp|cmn:o}{c:c} {r:n}, {r:m}"
            => data(pick({TESTS}, o), {Always}, n, n, register(m));

        Shift "cccc 000 0ooo s nnnn dddd iiiii tt 0 mmmm" "{and|eor|sub|rsb|add|adc|sbc|rsc:o}{|s:s}{c:c} {r:d}, {r:n}, {r:m}{shift:t,i}"
            => data(pick({TWO}, o), s, d, n, shifted(m, t, i));
        Shift "cccc 000 11o0 s nnnn dddd iiiii tt 0 mmmm" "{orr|bic:o}{|s:s}{c:c} {r:d}, {r:n}, {r:m}{shift:t,i}"
            => data(pick({[Orr, Bic]}, o), s, d, n, shifted(m, t, i));
        Shift "cccc 000 11o1 s 0000 dddd iiiii tt 0 mmmm" "{mov|mvn:o}{|s:s}{c:c} {r:d}, {r:m}{shift:t,i}"
            => data(pick({[Mov, Mvn]}, o), s, d, d, shifted(m, t, i));
        Shift "cccc 000 10oo 1 nnnn 0000 iiiii tt 0 mmmm" "{tst|teq|cmp|cmn:o}{c:c} {r:n}, {r:m}{shift:t,i}"
            => data(pick({TESTS}, o), {Always}, n, n, shifted(m, t, i));

        Shift "cccc 000 0ooo s nnnn dddd aaaa 0 tt 1 mmmm"
            "{and|eor|sub|rsb|add|adc|sbc|rsc:o}{|s:s}{c:c} {r:d}, {r:n}, {r:m}, {lsl|lsr|asr|ror:t} {r:a}"
            => data(pick({TWO}, o), s, d, n, shifted_by(m, t, a));
        Shift "cccc 000 11o0 s nnnn dddd aaaa 0 tt 1 mmmm" "{orr|bic:o}{|s:s}{c:c} {r:d}, {r:n}, {r:m}, {lsl|lsr|asr|ror:t} {r:a}"
            => data(pick({[Orr, Bic]}, o), s, d, n, shifted_by(m, t, a));
        Shift "cccc 000 11o1 s 0000 dddd aaaa 0 tt 1 mmmm" "{mov|mvn:o}{|s:s}{c:c} {r:d}, {r:m}, {lsl|lsr|asr|ror:t} {r:a}"
            => data(pick({[Mov, Mvn]}, o), s, d, d, shifted_by(m, t, a));
        Shift "cccc 000 10oo 1 nnnn 0000 aaaa 0 tt 1 mmmm" "{tst|teq|cmp|cmn:o}{c:c} {r:n}, {r:m}, {lsl|lsr|asr|ror:t} {r:a}"
            => data(pick({TESTS}, o), {Always}, n, n, shifted_by(m, t, a));

        Alu "cccc 0011 0000 iiii dddd iiiiiiiiiiii" "movw{c:c} {r:d}, #{u:i}" => movw(d, i);
        Alu "cccc 0011 0100 iiii dddd iiiiiiiiiiii" "movt{c:c} {r:d}, #{u:i}" => movt(d, i);
    }

    aliases! {
        "1110 000 1101 0 0000 0000 00000 00 0 0000" "nop";
        "cccc 000 1101 s 0000 dddd 00000 11 0 mmmm" "rrx{|s:s}{c:c} {r:d}, {r:m}";
        "cccc 000 1101 s 0000 dddd iiiii tt 0 mmmm" "{lsl|lsr|asr|ror:t}{|s:s}{c:c} {r:d}, {r:m}, #{distance:t,i}" if shifts(t, i);
        "cccc 000 1101 s 0000 dddd aaaa 0 tt 1 mmmm" "{lsl|lsr|asr|ror:t}{|s:s}{c:c} {r:d}, {r:m}, {r:a}";
    }

    fn shifts(kind: u8, amount: u8) -> bool {
        amount != 0 || matches!(kind, LSR | ASR)
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        // In an IT block the next two are spelt alike, and the assembler must choose the first.
        Alu "010001 10 d mmmm ddd" "mov{c} {r:d}, {r:m}" => data({Mov}, {Never}, d, d, register(m));
        Alu overrides "000 00 00000 mmm ddd" "mov{s}{c} {r:d}, {r:m}" => data({Mov}, {OutsideBlock}, d, d, register(m));
        Shift "000 tt iiiii mmm ddd" "{lsl|lsr|asr:t}{s}{c} {r:d}, {r:m}, #{distance:t,i}" if is_shift(t)
            => data({Mov}, {OutsideBlock}, d, d, shifted(m, t, i));
        Alu "00011 0 o mmm nnn ddd" "{add|sub:o}{s}{c} {r:d}, {r:n}, {r:m}" => data(pick({[Add, Sub]}, o), {OutsideBlock}, d, n, register(m));
        Alu "00011 1 o iii nnn ddd" "{add|sub:o}{s}{c} {r:d}, {r:n}, #{u:i}" => data(pick({[Add, Sub]}, o), {OutsideBlock}, d, n, plain(i));
        Alu "001 00 ddd iiiiiiii" "mov{s}{c} {r:d}, #{u:i}" => data({Mov}, {OutsideBlock}, d, d, plain(i));
        Alu "001 01 nnn iiiiiiii" "cmp{c} {r:n}, #{u:i}" => data({Cmp}, {Always}, n, n, plain(i));
        Alu "001 1o ddd iiiiiiii" "{add|sub:o}{s}{c} {r:d}, #{u:i}" => data(pick({[Add, Sub]}, o), {OutsideBlock}, d, d, plain(i));

        Alu   "010000 000o mmm ddd" "{and|eor:o}{s}{c} {r:d}, {r:m}" => data(pick({[And, Eor]}, o), {OutsideBlock}, d, d, register(m));
        Shift "010000 001t aaa ddd" "{lsl|lsr:t}{s}{c} {r:d}, {r:a}" => data({Mov}, {OutsideBlock}, d, d, shifted_by(d, t, a));
        Shift "010000 0100 aaa ddd" "asr{s}{c} {r:d}, {r:a}" => data({Mov}, {OutsideBlock}, d, d, shifted_by(d, {ASR}, a));
        Alu   "010000 0101 mmm ddd" "adc{s}{c} {r:d}, {r:m}" => data({Adc}, {OutsideBlock}, d, d, register(m));
        Alu   "010000 0110 mmm ddd" "sbc{s}{c} {r:d}, {r:m}" => data({Sbc}, {OutsideBlock}, d, d, register(m));
        Shift "010000 0111 aaa ddd" "ror{s}{c} {r:d}, {r:a}" => data({Mov}, {OutsideBlock}, d, d, shifted_by(d, {ROR}, a));
        Alu   "010000 1000 mmm nnn" "tst{c} {r:n}, {r:m}" => data({Tst}, {Always}, n, n, register(m));
        Alu   "010000 1001 nnn ddd" "neg{s}{c} {r:d}, {r:n}" => data({Rsb}, {OutsideBlock}, d, n, {plain(0)});
        Alu   "010000 101o mmm nnn" "{cmp|cmn:o}{c} {r:n}, {r:m}" => data(pick({[Cmp, Cmn]}, o), {Always}, n, n, register(m));
        Alu   "010000 11o0 mmm ddd" "{orr|bic:o}{s}{c} {r:d}, {r:m}" => data(pick({[Orr, Bic]}, o), {OutsideBlock}, d, d, register(m));
        Alu   "010000 1111 mmm ddd" "mvn{s}{c} {r:d}, {r:m}" => data({Mvn}, {OutsideBlock}, d, d, register(m));

        Alu "010001 00 d mmmm ddd" "add{c} {r:d}, {r:m}" => data({Add}, {Never}, d, d, register(m));
        Alu "010001 01 n mmmm nnn" "cmp{c} {r:n}, {r:m}" => data({Cmp}, {Always}, n, n, register(m));

        Alu "1010 p ddd iiiiiiii" "add{c} {r:d}, {pc|sp:p}, #{times4:i}" => add_wide({false}, d, pick({[R::PC, R::SP]}, p), words(i));
        Alu "1011 0000 o iiiiiii" "{add|sub:o}{c} sp, #{times4:i}" => add_wide(o, {R::SP}, {R::SP}, words(i));

        Alu "11110 i 0 oooo s nnnn 0 iii dddd iiiiiiii" "{operation:o}{|s:s}{c}{wide:o} {r:d}, {r:n}, #{expanded:i}"
            if is_binary(o, s, d, n) => data(operation(o), s, d, n, expanded(i));
        Alu "11110 i 0 001o s 1111 0 iii dddd iiiiiiii" "{mov|mvn:o}{|s:s}{c}.w {r:d}, #{expanded:i}"
            => data(pick({[Mov, Mvn]}, o), s, d, d, expanded(i));
        Alu "11110 i 0 oooo 1 nnnn 0 iii 1111 iiiiiiii" "{test:o}{c}{wide_test:o} {r:n}, #{expanded:i}" if has_test(o)
            => data(test(o), {Always}, n, n, expanded(i));

        Alu overrides "1110101 oooo s nnnn 0 000 dddd 00 00 mmmm" "{operation:o}{|s:s}{c}{wide:o} {r:d}, {r:n}, {r:m}"
            if is_binary(o, s, d, n) => data(operation(o), s, d, n, register(m));
        Shift "1110101 oooo s nnnn 0 iii dddd ii tt mmmm" "{operation:o}{|s:s}{c}{wide:o} {r:d}, {r:n}, {r:m}{shift:t,i}"
            if is_binary(o, s, d, n) => data(operation(o), s, d, n, shifted(m, t, i));
        Shift "1110101 001o s 1111 0 iii dddd ii tt mmmm" "{mov|mvn:o}{|s:s}{c}.w {r:d}, {r:m}{shift:t,i}"
            => data(pick({[Mov, Mvn]}, o), s, d, d, shifted(m, t, i));
        Shift "1110101 oooo 1 nnnn 0 iii 1111 ii tt mmmm" "{test:o}{c}{wide_test:o} {r:n}, {r:m}{shift:t,i}" if has_test(o)
            => data(test(o), {Always}, n, n, shifted(m, t, i));
        Shift "11111010 0 tt s mmmm 1111 dddd 0000 aaaa" "{lsl|lsr|asr|ror:t}{|s:s}{c}.w {r:d}, {r:m}, {r:a}"
            => data({Mov}, s, d, d, shifted_by(m, t, a));

        Alu "11110 i 10 0000 nnnn 0 iii dddd iiiiiiii" "addw{c} {r:d}, {r:n}, #{u:i}" => add_wide({false}, d, n, i);
        Alu "11110 i 10 1010 nnnn 0 iii dddd iiiiiiii" "subw{c} {r:d}, {r:n}, #{u:i}" => add_wide({true}, d, n, i);
        Alu "11110 i 10 0100 hhhh 0 iii dddd iiiiiiii" "movw{c} {r:d}, #{u:hi}" => movw(d, hi);
        Alu "11110 i 10 1100 hhhh 0 iii dddd iiiiiiii" "movt{c} {r:d}, #{u:hi}" => movt(d, hi);
    }

    aliases! {
        "010001 10 1 1000 000" "nop{c}";
    }

    fn is_shift(kind: u8) -> bool {
        kind != ROR
    }

    #[inline(always)]
    fn words(count: u32) -> u32 {
        4 * count
    }

    /// By the field `op` of a 32-bit instruction. [`Mov`] stands for there being none.
    #[inline(always)]
    pub(in super::super) fn operation(field: u8) -> Op {
        pick([And, Bic, Orr, Orn, Eor, Mov, Mov, Mov, Add, Mov, Adc, Sbc, Mov, Sub, Rsb, Mov], field)
    }

    /// What it is when it sets the flags and its destination is the PC.
    #[inline(always)]
    pub(in super::super) fn test(field: u8) -> Op {
        match operation(field) {
            And => Tst,
            Eor => Teq,
            Add => Cmn,
            Sub => Cmp,
            _ => Mov,
        }
    }

    fn has_test(field: u8) -> bool {
        test(field) != Mov
    }

    fn is_binary(field: u8, sets_flags: bool, d: R, n: R) -> bool {
        match operation(field) {
            Mov => false,
            Orr | Orn => n != R::PC,
            _ => !(has_test(field) && sets_flags && d == R::PC),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    And,
    Bic,
    Orr,
    Orn,
    Eor,
    Mov,
    Mvn,
    Tst,
    Teq,
    Add,
    Adc,
    Sub,
    Sbc,
    Rsb,
    Rsc,
    Cmp,
    Cmn,
}

/// Whether an instruction sets the flags.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    Never,
    Always,
    OutsideBlock,
}

impl FromField for Setting {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        if bits.value == 0 { Never } else { Always }
    }
}

impl Setting {
    #[inline(always)]
    pub(super) fn applies<E: ArmOps>(self, e: &E) -> bool {
        match self {
            Never => false,
            Always => true,
            OutsideBlock => e.mode().block() == 0,
        }
    }
}

fn data<E: ArmOps>(e: &mut E, op: Op, setting: Setting, d: R, n: R, operand: Operand) -> Step {
    let (sets_flags, writes) = (setting.applies(e), !matches!(op, Tst | Teq | Cmp | Cmn));
    if sets_flags && writes && d == R::PC {
        // That would be a return from an exception.
        return undefined(e);
    }
    let result = match op {
        Add | Adc | Sub | Sbc | Rsb | Rsc | Cmp | Cmn => arithmetic(e, op, sets_flags, n, operand),
        _ => logic(e, op, sets_flags, n, operand),
    };
    if writes && d == R::PC {
        let returns = op == Mov && matches!(operand, Operand::Shifted { m: R::LR, .. });
        let target = e.or(result, u64::from(e.mode().is_compact()));
        e.branch(if returns { Branch::RETURN } else { Branch::JUMP }, true.into(), target);
    } else if writes {
        d.write(e, result);
    }
    Ok(())
}

#[inline(always)]
fn logic<E: ArmOps>(e: &mut E, op: Op, sets_flags: bool, n: R, operand: Operand) -> E::Int {
    let value = operand.value(e);
    let b =
        if matches!(op, Bic | Orn | Mvn) { e.binary(Binary::Xor, Width::W32, value, WORD) } else { value };
    let binary = match op {
        And | Bic | Tst => Some(Binary::And),
        Orr | Orn => Some(Binary::Or),
        Eor | Teq => Some(Binary::Xor),
        _ => None,
    };
    let result = binary.map_or(b, |binary| {
        let a = n.read(e);
        e.binary(binary, Width::W32, a, b)
    });
    if sets_flags {
        operand.set_carry(e, value);
        flags::set_logic(e, result);
    }
    result
}

#[inline(always)]
fn arithmetic<E: ArmOps>(e: &mut E, op: Op, sets_flags: bool, n: R, operand: Operand) -> E::Int {
    let (first, second) = (n.read(e), operand.value(e));
    let (a, b) = if matches!(op, Rsb | Rsc) { (second, first) } else { (first, second) };
    let (result, flags) = match (op, operand) {
        (Adc | Sbc | Rsc, _) => {
            let (b, carry) =
                (if op == Adc { b } else { e.binary(Binary::Xor, Width::W32, b, WORD) }, flags::carry(e));
            let partial = e.add(a, b);
            (add32(e, partial, carry), Flags::AddWithCarry(Width::W32, a, b, carry))
        }
        // With one recipe for nearly all comparisons, it stays known after a conditional one.
        (Add | Cmn, Operand::Immediate { value, .. }) if value << 1 != 0 => {
            (add32(e, a, b), Flags::Sub(Width::W32, a, e.constant(value.wrapping_neg().into())))
        }
        (Add | Cmn, _) => (add32(e, a, b), Flags::Add(Width::W32, a, b)),
        _ => (e.binary(Binary::Sub, Width::W32, a, b), Flags::Sub(Width::W32, a, b)),
    };
    if sets_flags {
        flags::set(e, flags);
    }
    result
}

#[inline]
fn add_wide<E: ArmOps>(e: &mut E, subtract: bool, d: R, n: R, immediate: u32) -> Step {
    let base = n.base(e);
    let result = add32(e, base, u64::from(if subtract { immediate.wrapping_neg() } else { immediate }));
    d.write(e, result);
    Ok(())
}

#[inline]
fn movw<E: ArmOps>(e: &mut E, d: R, immediate: u64) -> Step {
    d.write(e, immediate);
    Ok(())
}

fn movt<E: ArmOps>(e: &mut E, d: R, immediate: u64) -> Step {
    let low = d.read(e);
    let result = halfwords(e, low, e.constant(immediate));
    d.write(e, result);
    Ok(())
}
