//! The system registers that EL0 reaches through coprocessors 14 and 15. Each is one of AArch64's.

use orrery_isa::World;

use super::*;
use crate::flags::Flags;
use crate::slots::{TPIDR_EL0, TPIDRRO_EL0};
use crate::{SystemRegister, mode};

pub(super) mod a32 {
    use super::*;

    instructions! { Arm;
        System "cccc 1110 ooo l nnnn tttt 111p qqq 1 mmmm" "{mcr|mrc:l}{c:c} {14|15:p}, {u:o}, {r_or_flags:t,l}, cr{u:n}, cr{u:m}, {{{hint:q}}"
            => move_word(l, t, word(p, o, n, m, q));
        System "cccc 1100 010 l ssss tttt 1111 oooo mmmm" "{mcrr|mrrc:l}{c:c} 15, {u:o}, {r:t}, {r:s}, cr{u:m}" => move_pair(l, t, s, o, m);
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        System "1110 1110 ooo l nnnn tttt 111p qqq 1 mmmm" "{mcr|mrc:l}{c} {14|15:p}, {u:o}, {r_or_flags:t,l}, cr{u:n}, cr{u:m}, {{{hint:q}}"
            => move_word(l, t, word(p, o, n, m, q));
        System "1110 1100 010 l ssss tttt 1111 oooo mmmm" "{mcrr|mrrc:l}{c} 15, {u:o}, {r:t}, {r:s}, cr{u:m}" => move_pair(l, t, s, o, m);
    }
}

/// Coprocessor 15 has AArch64's op0 of 3, and 14 has 2. The other fields keep their values, but for op1.
#[inline(always)]
fn word(is_15: u32, op1: u32, crn: u32, crm: u32, op2: u32) -> [u32; 5] {
    [2 + is_15, op1, crn, crm, op2]
}

/// The syndrome of a trapped access whose condition has passed.
fn trapped(class: u32, details: u32, t: R, crm: u32, reads: bool) -> Exception {
    const LONG_AND_ALWAYS: u32 = 0x3e << 20;
    Exception::Aarch32Trapped(
        class << 26 | LONG_AND_ALWAYS | details | u32::from(t.0) << 5 | crm << 1 | u32::from(reads),
    )
}

/// Reads the register if there is nothing to write.
fn transfer(
    arm: &mut Arm,
    world: &mut World<'_>,
    register: SystemRegister,
    written: Option<u64>,
    trap: Exception,
) -> Result<u64, Exception> {
    let checked = arm.check_access(register, 0, written.is_none());
    checked.map_err(|refusal| if refusal == Exception::Undefined { refusal } else { trap })?;
    match written {
        Some(value) => arm.write_system_register(register, value, world).map(|()| value),
        None => arm.read_system_register(register, world.now, world.instructions),
    }
    .ok_or(Exception::Undefined)
}

fn move_word<E: ArmOps>(e: &mut E, reads: bool, t: R, fields @ [op0, op1, crn, crm, op2]: [u32; 5]) -> Step {
    let written = t.read(e);
    let value = match (fields, reads) {
        ([3, 0, 13, 0, 2], true) => e.get(TPIDR_EL0),
        ([3, 0, 13, 0, 3], true) => e.get(TPIDRRO_EL0),
        ([3, 0, 13, 0, 2], false) => {
            e.set(TPIDR_EL0, written);
            written
        }
        ([3, 0, 7, 5, 4] | [3, 0, 7, 10, 4 | 5], false) if e.mode().has(mode::CP15_BARRIERS) => written,
        // The debug channel, the performance counters, and the timers' registers of 32 bits.
        (
            [2, 0, 0, 1 | 5, 0]
            | [3, 0, 9, 12..=14, _]
            | [3, 0, 14, 8..=15, _]
            | [3, 0, 14, 0, 0]
            | [3, 0, 14, 2 | 3, 0 | 1],
            _,
        ) => {
            let register = SystemRegister::new(op0 as u16, 3, crn as u16, crm as u16, op2 as u16);
            let trap =
                trapped(if op0 == 3 { 0x03 } else { 0x05 }, op2 << 17 | op1 << 14 | crn << 10, t, crm, reads);
            let written = e.known(written).filter(|_| !reads);
            if register.home().is_none() {
                return undefined(e);
            }
            e.system(|arm, world| transfer(arm, world, register, written, trap))?
        }
        _ => return undefined(e),
    };
    if reads && t == R::PC {
        let nzcv = e.binary(Binary::ShiftRight, Width::W32, value, 28);
        flags::set(e, Flags::Nzcv(nzcv));
    }
    if reads { write_word(e, t, value) } else { Ok(()) }
}

fn move_pair<E: ArmOps>(e: &mut E, reads: bool, low: R, high: R, op1: u32, crm: u32) -> Step {
    let register = match (op1, crm, reads) {
        (0, 9, _) => SystemRegister::PMCCNTR_EL0,
        (0, 14, true) => SystemRegister::CNTPCT_EL0,
        (1, 14, true) => SystemRegister::CNTVCT_EL0,
        (2, 14, _) => SystemRegister::CNTP_CVAL_EL0,
        (3, 14, _) => SystemRegister::CNTV_CVAL_EL0,
        _ => return undefined(e),
    };
    let [bottom, top] = [low.read(e), high.read(e)].map(|half| e.known(half));
    let written = bottom.zip(top).map(|(bottom, top)| top << 32 | bottom).filter(|_| !reads);
    let trap = trapped(0x04, op1 << 16 | u32::from(high.0) << 10, low, crm, reads);
    let value = e.system(|arm, world| transfer(arm, world, register, written, trap))?;
    write_pair(e, low, high, value)
}
