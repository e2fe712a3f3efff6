//! The parts that MIPS's registers play.

use orrery_isa::{Class, Registers, Slot, SlotSet};

use super::{FLOATS, Operation, field, float};

const HI_LO: SlotSet = 3 << 32;
/// The FPU's condition codes.
pub(crate) const CONDITIONS: SlotSet = 0xff << 37;
const INTEGERS: SlotSet = u32::MAX as SlotSet | HI_LO | CONDITIONS;

const RS: u32 = 21;
const RT: u32 = 16;
const FS: u32 = 11;
const FD: u32 = 6;

const SPECIAL: u32 = 0o00;
const COP0: u32 = 0o20;
const COP1: u32 = 0o21;
const COP1X: u32 = 0o23;

fn general(word: u32, low: u32) -> SlotSet {
    Slot(field(word, low)).bit() & !1
}

pub(super) fn refine(mut operation: Operation, word: u32) -> Operation {
    // A slot can hold two of the FPU's registers, and to write one reads the other. The word has no such doubts.
    let (sources, target) = floats(&operation, word);
    operation.reads = operation.reads & INTEGERS | sources;
    operation.writes = operation.writes & INTEGERS | target;
    match (operation.class, word >> 26) {
        _ if operation.is_load() => operation.loaded = operation.writes,
        _ if operation.is_store() && sources != 0 => operation.late = sources,
        _ if operation.is_store() => operation.late = general(word, RT) & !general(word, RS),
        (Class::FloatMultiplyAdd, _) => operation.late = sources & !(float(word, RT) | float(word, FS)),
        // A conditional move reads its destination only to keep it.
        (Class::Alu, SPECIAL) => operation.reads &= !operation.writes | general(word, RS) | general(word, RT),
        // A summary stops at a control register, so it lacks the other end of a move.
        (Class::System, COP0 | COP1) => match field(word, RS) {
            0..=2 => operation.writes |= general(word, RT),
            4..=6 => operation.reads |= general(word, RT),
            _ => {}
        },
        _ => {}
    }
    operation
}

/// The FPU's registers that it reads and writes.
fn floats(operation: &Operation, word: u32) -> (SlotSet, SlotSet) {
    let [fr, ft, fs, fd] = [RS, RT, FS, FD].map(|low| float(word, low));
    let is_float_store = operation.is_store() && operation.reads & FLOATS != 0;
    match (operation.class, word >> 26, field(word, RS)) {
        (Class::FloatLoad, COP1X, _) => (0, fd),
        (Class::FloatLoad, ..) => (0, ft),
        (_, COP1X, _) if is_float_store => (fs, 0),
        _ if is_float_store => (ft, 0),
        (Class::FloatMultiplyAdd, ..) => (fr | ft | fs, fd),
        (Class::FloatCompare, ..) => (ft | fs, 0),
        (Class::FloatMove, _, 0..4) => (fs, 0),
        (Class::FloatMove, _, 4..8) => (0, fs),
        (_, COP1, 16..) if word & 0x3f < 4 => (ft | fs, fd),
        (_, COP1, 16..) => (fs, fd),
        _ => (0, 0),
    }
}

/// Whether the destination is in the rt field, as it is beside an immediate.
pub(crate) fn has_immediate(word: u32) -> bool {
    !matches!(word >> 26, SPECIAL | COP1)
}

/// Whether this is a `movz` or `movn` that has just moved nothing.
#[inline]
pub(crate) fn is_idle_move(word: u32, registers: &Registers) -> bool {
    word & 0xfc00_003e == 0o12 && (registers[Slot(field(word, RT))] == 0) == (word & 1 != 0)
}

/// Whether this is `syscall` with a code other than zero.
pub(crate) fn is_numbered_call(word: u32) -> bool {
    word & 0xfc00_003f == 0o14 && word >> 6 != 0
}
