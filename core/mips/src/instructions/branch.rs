//! Branches and jumps. Each has a delay slot, which a "likely" branch skips unless it is taken.

use orrery_isa::Condition::{self, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use orrery_isa::{Branch, Delay, Step, Width, instructions};

use super::{Cpu, Gpr};
use crate::{Mips, Quirks};

instructions! { Mips;
    Branch "0l0100 sssss ttttt iiiiiiiiiiiiiiii" "beq{|l:l} {r:s}, {r:t}, {relative:i}" => branch({Equal}, l, s, t, i);
    Branch "0l0101 sssss ttttt iiiiiiiiiiiiiiii" "bne{|l:l} {r:s}, {r:t}, {relative:i}" => branch({NotEqual}, l, s, t, i);
    Branch "0l0110 sssss 00000 iiiiiiiiiiiiiiii" "blez{|l:l} {r:s}, {relative:i}"   => branch({LessOrEqual}, l, s, {Gpr::ZERO}, i);
    Branch "0l0111 sssss 00000 iiiiiiiiiiiiiiii" "bgtz{|l:l} {r:s}, {relative:i}"   => branch({Greater}, l, s, {Gpr::ZERO}, i);
    Branch "000001 sssss 000l0 iiiiiiiiiiiiiiii" "bltz{|l:l} {r:s}, {relative:i}"   => branch({Less}, l, s, {Gpr::ZERO}, i);
    Branch "000001 sssss 000l1 iiiiiiiiiiiiiiii" "bgez{|l:l} {r:s}, {relative:i}"   => branch({GreaterOrEqual}, l, s, {Gpr::ZERO}, i);
    Branch "000001 sssss 100l0 iiiiiiiiiiiiiiii" "bltzal{|l:l} {r:s}, {relative:i}" => branch_and_link({Less}, l, s, i);
    Branch "000001 sssss 100l1 iiiiiiiiiiiiiiii" "bgezal{|l:l} {r:s}, {relative:i}" => branch_and_link({GreaterOrEqual}, l, s, i);

    Branch "000010 iiiiiiiiiiiiiiiiiiiiiiiiii"     "j {region:i}"              => j(i);
    Branch "000011 iiiiiiiiiiiiiiiiiiiiiiiiii"     "jal {region:i}"            => jal(i);
    Branch "000000 sssss 00000 00000 h0000 001000" "jr{|.hb:h} {r:s}"          => jr(s);
    Branch "000000 sssss 00000 ddddd h0000 001001" "jalr{|.hb:h} {r:d}, {r:s}" => jalr(d, s);
}

/// The address bits that `j` and `jal` take from their delay slot.
pub(super) const REGION: u64 = !0x0fff_ffff;

#[inline(always)]
fn in_region<E: Cpu>(e: &mut E, index: u64) -> E::Int {
    let slot = e.relative(4);
    let region = e.and(slot, REGION);
    e.or(region, index << 2)
}

/// Every branch ends here. It leaves its return address in `link`.
#[inline(always)]
fn transfer<E: Cpu>(
    e: &mut E,
    branch: Branch,
    likely: bool,
    taken: E::Bool,
    target: E::Int,
    link: Gpr,
) -> Step {
    let delay = if likely { Delay::IfTaken } else { Delay::Always };
    let delay = if e.has(Quirks::NO_DELAY_SLOTS) { Delay::Never } else { delay };
    e.branch(branch.delayed(delay), taken, target);
    if link == Gpr::ZERO {
        return Ok(());
    }
    let length = if delay == Delay::Never || e.has(Quirks::RETURN_TO_SLOT) { 4 } else { 8 };
    let base = if e.has(Quirks::SEPARATE_CODE) { Quirks::CODE_BASE } else { 0 };
    let return_address = e.relative(length - base as i64);
    e.set_gpr(link, return_address)
}

#[inline(always)]
fn in_register<E: Cpu>(e: &mut E, rs: Gpr) -> E::Int {
    let address = e.gpr(rs);
    if e.has(Quirks::SEPARATE_CODE) { e.or(address, Quirks::CODE_BASE) } else { address }
}

#[inline(always)]
pub(super) fn branch_if<E: Cpu>(e: &mut E, taken: E::Bool, likely: bool, offset: i64) -> Step {
    let target = e.relative(4 + 4 * offset);
    transfer(e, Branch::JUMP, likely, taken, target, Gpr::ZERO)
}

#[inline(always)]
fn branch<E: Cpu>(e: &mut E, test: Condition, likely: bool, rs: Gpr, rt: Gpr, offset: i64) -> Step {
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let taken = e.compare(test, Width::W64, a, b);
    branch_if(e, taken, likely, offset)
}

#[inline(always)]
fn branch_and_link<E: Cpu>(e: &mut E, test: Condition, likely: bool, rs: Gpr, offset: i64) -> Step {
    let value = e.gpr(rs);
    let taken = e.compare(test, Width::W64, value, 0);
    // A branch to just past its delay slot only reads the PC, and will not return.
    let reads_pc = offset == 1 && !e.has(Quirks::NO_DELAY_SLOTS);
    let kind = if reads_pc { Branch::JUMP } else { Branch::CALL };
    let target = e.relative(4 + 4 * offset);
    transfer(e, kind, likely, taken, target, Gpr::RA)
}

fn j<E: Cpu>(e: &mut E, index: u64) -> Step {
    let target = in_region(e, index);
    transfer(e, Branch::JUMP, false, true.into(), target, Gpr::ZERO)
}

fn jal<E: Cpu>(e: &mut E, index: u64) -> Step {
    let target = in_region(e, index);
    transfer(e, Branch::CALL, false, true.into(), target, Gpr::RA)
}

fn jr<E: Cpu>(e: &mut E, rs: Gpr) -> Step {
    let target = in_register(e, rs);
    transfer(
        e,
        if rs == Gpr::RA { Branch::RETURN } else { Branch::JUMP },
        false,
        true.into(),
        target,
        Gpr::ZERO,
    )
}

fn jalr<E: Cpu>(e: &mut E, rd: Gpr, rs: Gpr) -> Step {
    let target = in_register(e, rs);
    transfer(e, if rd == Gpr::ZERO { Branch::JUMP } else { Branch::CALL }, false, true.into(), target, rd)
}
