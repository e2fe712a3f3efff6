//! Floating-point comparison, and the branches and moves that depend on a condition.

use orrery_isa::Condition::{self, Equal, NotEqual};
use orrery_isa::{Size, Step, Width, instructions};

use super::{Fpr, Fpu};
use crate::fpu::{Calculation, Fmt, Formula};
use crate::instructions::Gpr;
use crate::instructions::branch::branch_if;
use crate::{Mips, slots};

instructions! { Mips;
    FloatCompare "010001 1000f ttttt sssss ccc 00 11 nnnn" "c.{condition:n}.{s|d:f} {fcc:c}, {f:s}, {f:t}" => compare(n, f, c, s, t);
    Branch       "010001 01000 ccc l t iiiiiiiiiiiiiiii"   "bc1{f|t:t}{|l:l} {fcc:c}, {relative:i}"        => bc1(t, l, c, i);

    Alu       "000000 sssss ccc 0 t ddddd 00000 000001" "mov{f|t:t} {r:d}, {r:s}, {fcc:c}"         => move_gpr_on_code(t, d, s, c);
    FloatMove "010001 1000f ccc 0 t sssss ddddd 010001" "mov{f|t:t}.{s|d:f} {f:d}, {f:s}, {fcc:c}" => move_on_code(t, f, d, s, c);
    FloatMove "010001 1000f ttttt sssss ddddd 010010"   "movz.{s|d:f} {f:d}, {f:s}, {r:t}"         => move_on_gpr({Equal}, f, d, s, t);
    FloatMove "010001 1000f ttttt sssss ddddd 010011"   "movn.{s|d:f} {f:d}, {f:s}, {r:t}"         => move_on_gpr({NotEqual}, f, d, s, t);
}

/// The predicate's low bits ask for unordered, equal and less, just as in a
/// [`Relation`](orrery_float::Relation).
fn compare<E: Fpu>(e: &mut E, predicate: u64, fmt: Fmt, code: u8, fs: Fpr, ft: Fpr) -> Step {
    let formula = if predicate & 8 == 0 { Formula::CompareQuiet } else { Formula::CompareSignalling };
    let relation = e.calculate(Calculation { formula, from: fmt, to: fmt }, [fs, ft])?;
    let relation = e.lane(relation, Size::B4, 0);
    let holds = e.any_bits(relation, predicate & 7);
    let bit = e.int(holds);
    e.set(slots::condition(code), bit);
    Ok(())
}

#[inline(always)]
fn code_is<E: Fpu>(e: &mut E, code: u8, wanted: bool) -> Step<E::Bool> {
    e.require_fpu()?;
    let bit = e.get(slots::condition(code));
    Ok(if wanted { e.ne(bit, 0) } else { e.eq(bit, 0) })
}

fn bc1<E: Fpu>(e: &mut E, wanted: bool, likely: bool, code: u8, offset: i64) -> Step {
    let taken = code_is(e, code, wanted)?;
    branch_if(e, taken, likely, offset)
}

fn move_gpr_on_code<E: Fpu>(e: &mut E, wanted: bool, rd: Gpr, rs: Gpr, code: u8) -> Step {
    let moves = code_is(e, code, wanted)?;
    let (old, new) = (e.gpr(rd), e.gpr(rs));
    let result = e.select(moves, new, old);
    e.set_gpr(rd, result)
}

fn move_on_code<E: Fpu>(e: &mut E, wanted: bool, fmt: Fmt, fd: Fpr, fs: Fpr, code: u8) -> Step {
    let moves = code_is(e, code, wanted)?;
    move_if(e, moves, fmt, fd, fs)
}

fn move_on_gpr<E: Fpu>(e: &mut E, test: Condition, fmt: Fmt, fd: Fpr, fs: Fpr, rt: Gpr) -> Step {
    let tested = e.gpr(rt);
    let moves = e.compare(test, Width::W64, tested, 0);
    move_if(e, moves, fmt, fd, fs)
}

fn move_if<E: Fpu>(e: &mut E, moves: E::Bool, fmt: Fmt, fd: Fpr, fs: Fpr) -> Step {
    e.require_operands(fmt, &[fd, fs])?;
    let (old, new) = (e.fpr_bits(fmt, fd), e.fpr_bits(fmt, fs));
    let result = e.select(moves, new, old);
    e.set_fpr_bits(fmt, fd, result)
}
