//! The Power State Coordination Interface, version 1.1, for one core.

use orrery_isa::{Registers, Slot};
use orrery_machine::{Handling, Outcome};

/// In a function's number, this selects the form with 64-bit arguments.
const WIDE: u32 = 0x4000_0000;

const VERSION: u32 = 0x8400_0000;
const CPU_SUSPEND: u32 = 0x8400_0001;
const CPU_OFF: u32 = 0x8400_0002;
const CPU_ON: u32 = 0x8400_0003;
const AFFINITY_INFO: u32 = 0x8400_0004;
const MIGRATE_INFO_TYPE: u32 = 0x8400_0006;
const SYSTEM_OFF: u32 = 0x8400_0008;
const SYSTEM_RESET: u32 = 0x8400_0009;
const FEATURES: u32 = 0x8400_000a;

const SUCCESS: i64 = 0;
const NOT_SUPPORTED: i64 = -1;
const INVALID_PARAMETERS: i64 = -2;
const ALREADY_ON: i64 = -4;
const NO_TRUSTED_OS: i64 = 2;

const AFFINITY_FIELDS: u64 = 0xff_00ff_ffff;

/// The 32-bit number of a function that is implemented.
fn known(function: u32) -> Option<u32> {
    match (function, function & !WIDE) {
        (VERSION | CPU_OFF | MIGRATE_INFO_TYPE | SYSTEM_OFF | SYSTEM_RESET | FEATURES, narrow)
        | (_, narrow @ (CPU_SUSPEND | CPU_ON | AFFINITY_INFO)) => Some(narrow),
        _ => None,
    }
}

pub(super) fn call(registers: &mut Registers) -> Handling {
    let function = registers[Slot(0)] as u32;
    let argument = registers[Slot(1)] & if function & WIDE != 0 { u64::MAX } else { u32::MAX.into() };
    let is_this_core = argument & AFFINITY_FIELDS == 0;
    registers[Slot(0)] = match known(function) {
        Some(VERSION) => 0x1_0001,
        Some(CPU_SUSPEND) => {
            registers.waiting = true;
            SUCCESS
        }
        Some(CPU_OFF | SYSTEM_OFF) => return Handling::End(Outcome::PowerOff),
        Some(SYSTEM_RESET) => return Handling::End(Outcome::Reset),
        Some(CPU_ON) if is_this_core => ALREADY_ON,
        Some(AFFINITY_INFO) if is_this_core => SUCCESS,
        Some(CPU_ON | AFFINITY_INFO) => INVALID_PARAMETERS,
        Some(MIGRATE_INFO_TYPE) => NO_TRUSTED_OS,
        Some(FEATURES) if known(argument as u32).is_some() => SUCCESS,
        _ => NOT_SUPPORTED,
    } as u64;
    registers.pc = registers.pc.wrapping_add(4);
    Handling::Resume
}
