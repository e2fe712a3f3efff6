//! The parts that AArch32's registers play.

use orrery_isa::observe::Retired;
use orrery_isa::{Class, Slot, SlotSet};

use super::{FLOATS, Operation};

const GENERAL: SlotSet = (1 << 15) - 1;
const SP: SlotSet = Slot(13).bit();
/// It stands for all the slots that hold a part of the flags, as it does in A64.
const FLAGS: SlotSet = Slot(32).bit();

fn visible(slots: SlotSet) -> SlotSet {
    slots & (GENERAL | FLOATS) | if slots & !(GENERAL | FLOATS) != 0 { FLAGS } else { 0 }
}

pub(super) fn refine(operation: Operation, &Retired { word, mode, .. }: &Retired<'_>) -> Operation {
    let (reads, writes) = (visible(operation.reads), visible(operation.writes));
    let mut operation = Operation { reads, writes, ..operation };
    let register = |low: u32, mask: u32| Slot((word >> low & mask) as u8).bit();
    let is_short = mode.length_of(word) == 2;
    let base = if is_short { register(3, 7) | SP } else { register(16, 15) };
    match operation.class {
        _ if operation.is_load() => {
            let moves_base = writes.count_ones() > 1;
            operation.loaded = writes & !FLAGS & if moves_base { !(base & reads) } else { SlotSet::MAX };
        }
        _ if operation.is_store() => operation.late = reads & !base & !FLAGS,
        Class::Multiply if !is_short => {
            let factors = register(0, 15) | register(if mode.is_compact() { 16 } else { 8 }, 15);
            operation.late = reads & GENERAL & !factors;
        }
        _ => {}
    }
    let is_advanced_simd =
        if mode.is_compact() { word & 0xef00_0000 == 0xef00_0000 } else { word >> 25 == 0x79 };
    operation.is_wide = is_advanced_simd && word >> 6 & 1 != 0;
    operation
}
