//! The parts that A64's registers play.

use orrery_isa::{Class, Slot, SlotSet};

use super::{FLOATS, Operation, field, float};

/// X0 to X30, SP, and the one slot of the flags that every write to them sets.
const REGISTERS: SlotSet = ((1 << 33) - 1) | FLOATS;

const RT: u32 = 0;
const RN: u32 = 5;
const RA: u32 = 10;
const RM: u32 = 16;

/// Number 31 is the zero register here.
fn general(word: u32, low: u32) -> SlotSet {
    Slot(field(word, low)).bit() & !Slot(31).bit()
}

pub(super) fn refine(mut operation: Operation, word: u32) -> Operation {
    operation.reads &= REGISTERS;
    operation.writes &= REGISTERS;

    let (is_vector, is_pair) = (word >> 26 & 1 != 0, word >> 28 & 1 == 0);
    let second = if is_pair { general(word, RA) } else { 0 };
    let data = if is_vector { FLOATS } else { general(word, RT) | second };
    match operation.class {
        _ if operation.is_load() => operation.loaded = operation.writes & data,
        _ if operation.is_store() => operation.late = operation.reads & data & !general(word, RN),
        Class::Multiply | Class::Multiply64 => {
            operation.late = general(word, RA) & !(general(word, RN) | general(word, RM));
        }
        Class::FloatMultiplyAdd => {
            let addend = float(word, if word >> 24 == 0x1f { RA } else { RT });
            operation.late = addend & !(float(word, RN) | float(word, RM));
        }
        // A summary stops at a system register, so it lacks the other end of `msr` and `mrs`.
        Class::System if word >> 20 == 0xd51 => operation.reads |= general(word, RT),
        Class::System if word >> 20 == 0xd53 => operation.writes |= general(word, RT),
        _ => {}
    }
    let is_insert = word & 0xffe0_fc00 == 0x4e00_1c00;
    operation.is_wide = word & 0xde00_0000 == 0x4e00_0000 && !is_insert;
    operation
}
