//! Branches.

use orrery_isa::{Branch, Condition, Step, Width, aliases, instructions};

use crate::Arm;
use crate::a64::{ArmOps, Reg};
use crate::flags::{Cond, holds};
use crate::slots::LINK;

instructions! { Arm;
    Branch "0 00101 iiiiiiiiiiiiiiiiiiiiiiiiii" "b {label:i}" => b(i);
    Branch "1 00101 iiiiiiiiiiiiiiiiiiiiiiiiii" "bl {label:i}" => bl(i);
    Branch "0101010 0 iiiiiiiiiiiiiiiiiii 0 cccc" "b.{cond:c} {label:i}" => b_cond(c, i);
    Branch "s 011010 o iiiiiiiiiiiiiiiiiii ttttt" "{cbz|cbnz:o} {r:s,t}, {label:i}" => compare_and_branch(s, o, t, i);
    Branch "s 011011 o bbbbb iiiiiiiiiiiiii ttttt" "{tbz|tbnz:o} {r:s,t}, #{u:sb}, {label:i}"
        => test_and_branch(o, t, sb, i);

    Branch "1101011 0000 11111 000000 nnnnn 00000" "br {x:n}" => to_register({Branch::JUMP}, n);
    Branch "1101011 0001 11111 000000 nnnnn 00000" "blr {x:n}" => blr(n);
    Branch "1101011 0010 11111 000000 nnnnn 00000" "ret {x:n}" => to_register({Branch::RETURN}, n);
}

aliases! {
    "1101011 0010 11111 000000 11110 00000" "ret";
}

#[inline(always)]
fn to_label<E: ArmOps>(e: &mut E, branch: Branch, condition: E::Bool, words: i64) -> Step {
    let target = e.relative(4 * words);
    e.branch(branch, condition, target);
    Ok(())
}

#[inline(always)]
fn link<E: ArmOps>(e: &mut E) {
    let next = e.relative(4);
    e.set(LINK, next);
}

fn b<E: ArmOps>(e: &mut E, words: i64) -> Step {
    to_label(e, Branch::JUMP, true.into(), words)
}

fn bl<E: ArmOps>(e: &mut E, words: i64) -> Step {
    link(e);
    to_label(e, Branch::CALL, true.into(), words)
}

fn b_cond<E: ArmOps>(e: &mut E, cond: Cond, words: i64) -> Step {
    let taken = holds(e, cond);
    to_label(e, Branch::JUMP, taken, words)
}

fn compare_and_branch<E: ArmOps>(e: &mut E, width: Width, nonzero: bool, t: Reg, words: i64) -> Step {
    let value = t.read(e);
    let taken = e.compare(if nonzero { Condition::NotEqual } else { Condition::Equal }, width, value, 0);
    to_label(e, Branch::JUMP, taken, words)
}

fn test_and_branch<E: ArmOps>(e: &mut E, nonzero: bool, t: Reg, bit: u32, words: i64) -> Step {
    let value = t.read(e);
    let (test, width, operand) = match bit {
        ..32 => (Condition::AnyBits, Width::W32, 1 << bit),
        63 => (Condition::Less, Width::W64, 0),
        _ => (Condition::AnyBits, Width::W64, 1 << bit),
    };
    let taken = e.compare(if nonzero { test } else { test.negated() }, width, value, e.constant(operand));
    to_label(e, Branch::JUMP, taken, words)
}

/// A tag in the target's top byte is dropped when it is fetched: see [`crate::Exception::TaggedPc`].
fn to_register<E: ArmOps>(e: &mut E, branch: Branch, n: Reg) -> Step {
    let target = n.read(e);
    e.branch(branch, true.into(), target);
    Ok(())
}

fn blr<E: ArmOps>(e: &mut E, n: Reg) -> Step {
    let target = n.read(e);
    link(e);
    e.branch(Branch::CALL, true.into(), target);
    Ok(())
}
