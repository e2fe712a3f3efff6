//! Floating-point arithmetic and conversion.

use orrery_isa::{Size, Step, VectorOp, instructions};

use super::{Fpr, Fpu};
use crate::fpu::Fmt::{self, D, L, S, W};
use crate::fpu::Formula::{self, *};
use crate::fpu::{Calculation, Calculator};
use crate::{Mips, Quirks};

instructions! { Mips;
    FloatAdd      "010001 1000f ttttt sssss ddddd 000000" "add.{s|d:f} {f:d}, {f:s}, {f:t}" => binary({Add}, f, d, s, t);
    FloatAdd      "010001 1000f ttttt sssss ddddd 000001" "sub.{s|d:f} {f:d}, {f:s}, {f:t}" => binary({Sub}, f, d, s, t);
    FloatMultiply "010001 10000 ttttt sssss ddddd 000010" "mul.s {f:d}, {f:s}, {f:t}"       => binary({Mul}, {S}, d, s, t);
    FloatMultiply64 "010001 10001 ttttt sssss ddddd 000010" "mul.d {f:d}, {f:s}, {f:t}"     => binary({Mul}, {D}, d, s, t);
    FloatDivide   "010001 10000 ttttt sssss ddddd 000011" "div.s {f:d}, {f:s}, {f:t}"       => binary({Div}, {S}, d, s, t);
    FloatDivide64 "010001 10001 ttttt sssss ddddd 000011" "div.d {f:d}, {f:s}, {f:t}"       => binary({Div}, {D}, d, s, t);
    FloatDivide   "010001 10000 00000 sssss ddddd 000100" "sqrt.s {f:d}, {f:s}"             => unary({Sqrt}, {S}, {S}, d, s);
    FloatDivide64 "010001 10001 00000 sssss ddddd 000100" "sqrt.d {f:d}, {f:s}"             => unary({Sqrt}, {D}, {D}, d, s);
    FloatDivide   "010001 10000 00000 sssss ddddd 010101" "recip.s {f:d}, {f:s}"            => unary({Recip}, {S}, {S}, d, s);
    FloatDivide64 "010001 10001 00000 sssss ddddd 010101" "recip.d {f:d}, {f:s}"            => unary({Recip}, {D}, {D}, d, s);
    FloatDivide   "010001 10000 00000 sssss ddddd 010110" "rsqrt.s {f:d}, {f:s}"            => unary({Rsqrt}, {S}, {S}, d, s);
    FloatDivide64 "010001 10001 00000 sssss ddddd 010110" "rsqrt.d {f:d}, {f:s}"            => unary({Rsqrt}, {D}, {D}, d, s);
    FloatMove     "010001 1000f 00000 sssss ddddd 000101" "abs.{s|d:f} {f:d}, {f:s}"        => change_sign({VectorOp::AndNot}, f, d, s);
    FloatMove     "010001 1000f 00000 sssss ddddd 000111" "neg.{s|d:f} {f:d}, {f:s}"        => change_sign({VectorOp::Xor}, f, d, s);

    FloatMultiplyAdd "010011 rrrrr ttttt sssss ddddd 1n0 00f" "{|n:n}madd.{s|d:f} {f:d}, {f:r}, {f:s}, {f:t}"
        => multiply_add({MulAdd}, n, f, d, r, s, t);
    FloatMultiplyAdd "010011 rrrrr ttttt sssss ddddd 1n1 00f" "{|n:n}msub.{s|d:f} {f:d}, {f:r}, {f:s}, {f:t}"
        => multiply_add({MulSub}, n, f, d, r, s, t);

    FloatNarrow  "010001 10001 00000 sssss ddddd 100000" "cvt.s.d {f:d}, {f:s}"             => unary({Convert}, {S}, {D}, d, s);
    FloatConvert "010001 10000 00000 sssss ddddd 100001" "cvt.d.s {f:d}, {f:s}"             => unary({Convert}, {D}, {S}, d, s);
    FloatConvert "010001 10100 00000 sssss ddddd 10000f" "cvt.{s|d:f}.w {f:d}, {f:s}"       => unary({Convert}, f, {W}, d, s);
    FloatConvert "010001 10101 00000 sssss ddddd 10000f" "cvt.{s|d:f}.l {f:d}, {f:s}"       => unary({Convert}, f, {L}, d, s);
    FloatConvert "010001 1000f 00000 sssss ddddd 100100" "cvt.w.{s|d:f} {f:d}, {f:s}"       => cvt_integer({true}, f, d, s);
    FloatConvert "010001 1000f 00000 sssss ddddd 100101" "cvt.l.{s|d:f} {f:d}, {f:s}"       => cvt_integer({false}, f, d, s);
    FloatConvert "010001 1000f 00000 sssss ddddd 001w00" "round.{l|w:w}.{s|d:f} {f:d}, {f:s}" => to_integer({Round}, w, f, d, s);
    FloatConvert "010001 1000f 00000 sssss ddddd 001w01" "trunc.{l|w:w}.{s|d:f} {f:d}, {f:s}" => to_integer({Trunc}, w, f, d, s);
    FloatConvert "010001 1000f 00000 sssss ddddd 001w10" "ceil.{l|w:w}.{s|d:f} {f:d}, {f:s}"  => to_integer({Ceil}, w, f, d, s);
    FloatConvert "010001 1000f 00000 sssss ddddd 001w11" "floor.{l|w:w}.{s|d:f} {f:d}, {f:s}" => to_integer({Floor}, w, f, d, s);
}

fn binary<E: Fpu>(e: &mut E, formula: Formula, fmt: Fmt, fd: Fpr, fs: Fpr, ft: Fpr) -> Step {
    e.require_operands(fmt, &[fd])?;
    let result = e.calculate(Calculation { formula, from: fmt, to: fmt }, [fs, ft])?;
    e.set_fpr(fmt, fd, result)
}

fn unary<E: Fpu>(e: &mut E, formula: Formula, to: Fmt, from: Fmt, fd: Fpr, fs: Fpr) -> Step {
    e.require_operands(to, &[fd])?;
    let result = e.calculate(Calculation { formula, from, to }, [fs])?;
    e.set_fpr(to, fd, result)
}

fn to_integer<E: Fpu>(e: &mut E, formula: Formula, word: bool, from: Fmt, fd: Fpr, fs: Fpr) -> Step {
    unary(e, formula, if word { W } else { L }, from, fd, fs)
}

fn cvt_integer<E: Fpu>(e: &mut E, word: bool, from: Fmt, fd: Fpr, fs: Fpr) -> Step {
    let formula = if e.has(Quirks::TRUNCATING_CONVERSIONS) { Trunc } else { Convert };
    to_integer(e, formula, word, from, fd, fs)
}

#[inline(always)]
fn with_sign_bit<E: Fpu>(e: &mut E, op: VectorOp, fmt: Fmt, value: E::Vector) -> E::Vector {
    let sign = e.literal(fmt.sign_bit());
    e.vector(op, Size::B8, value, sign)
}

/// Only the sign changes, even of a NaN, and nothing is signalled.
fn change_sign<E: Fpu>(e: &mut E, op: VectorOp, fmt: Fmt, fd: Fpr, fs: Fpr) -> Step {
    e.require_operands(fmt, &[fd, fs])?;
    let value = e.fpr(fmt, fs);
    let result = with_sign_bit(e, op, fmt, value);
    e.set_fpr(fmt, fd, result)
}

#[expect(clippy::too_many_arguments, reason = "one for each field")]
fn multiply_add<E: Fpu>(
    e: &mut E,
    formula: Formula,
    negate: bool,
    fmt: Fmt,
    fd: Fpr,
    fr: Fpr,
    fs: Fpr,
    ft: Fpr,
) -> Step {
    e.require_operands(fmt, &[fd])?;
    let result = e.calculate(Calculation { formula, from: fmt, to: fmt }, [fs, ft, fr])?;
    let result = if negate { with_sign_bit(e, VectorOp::Xor, fmt, result) } else { result };
    e.set_fpr(fmt, fd, result)
}
