//! What is known about registers and memory at one point of one path.

use std::ops::{Index, IndexMut};

use orrery_isa::{Knowledge, Registers, Size, Slot};

use super::Memory;

pub(super) const GENERAL_REGISTERS: u8 = 32;
/// How far a register can stray from its mark and still be told from the others.
const MARK_RANGE: u64 = 1 << 23;
/// Older accesses are forgotten.
const REMEMBERED: usize = 512;

#[derive(Clone, Copy)]
struct Datum {
    address: u64,
    size: Size,
    bytes: Option<u64>,
}

#[derive(Clone)]
pub(crate) struct Facts {
    slots: [Option<u64>; Slot::COUNT],
    /// What this path has loaded and stored, the latest last.
    data: Vec<Datum>,
    /// Whether the values are the guest's, so that its memory has what they point to.
    are_real: bool,
    missing: Vec<(u64, Size)>,
}

impl Default for Facts {
    fn default() -> Self {
        Self { slots: [None; _], data: Vec::new(), are_real: false, missing: Vec::new() }
    }
}

/// A value that stands for what a register held at the start. It survives 32-bit arithmetic.
fn mark(slot: Slot) -> u64 {
    0x4000_0000 + 2 * MARK_RANGE * u64::from(slot.0)
}

impl Facts {
    pub(super) fn of(registers: &Registers) -> Self {
        Self { slots: registers.words.map(Some), are_real: true, ..Self::default() }
    }

    pub(super) fn marked() -> Self {
        let mut facts = Self::default();
        (0..GENERAL_REGISTERS).map(Slot).for_each(|slot| facts[slot] = Some(mark(slot)));
        facts
    }

    pub(super) fn has_registers_of(&self, other: &Self) -> bool {
        self.slots == other.slots
    }

    /// Runs an instruction, and if it loaded what only `memory` knows, runs it again knowing that.
    pub(super) fn consulting<T>(&mut self, memory: &Memory<'_>, mut run: impl FnMut(&mut Self) -> T) -> T {
        let before = self.slots;
        let outcome = run(self);
        if self.missing.is_empty() {
            return outcome;
        }
        for (address, size) in std::mem::take(&mut self.missing) {
            self.store(address, size, memory.bytes(address, size));
        }
        self.slots = before;
        run(self)
    }

    /// These facts began as [`Self::marked`], and have reached the point where the registers are
    /// really `now`. Finds where each mark went, and so what each register really began as.
    pub(super) fn recover_marks(&self, now: &Self, sp: Slot, memory: &Memory<'_>) -> Option<Self> {
        let on_stack = |value: &u64| value.abs_diff(mark(sp)) < MARK_RANGE;
        let general = || (0..GENERAL_REGISTERS).rev().map(Slot);
        // Where the stack pointer has moved by an unknown amount, a frame pointer has not.
        let shift = std::iter::once(sp)
            .chain(general())
            .find_map(|slot| Some(now[slot]?.wrapping_sub(self[slot].filter(on_stack)?)))?;
        let mut start = now.clone();
        for slot in general() {
            let holds_mark =
                |it: &&Datum| it.bytes.is_some_and(|bytes| memory.value(bytes, it.size) == mark(slot));
            start[slot] = match self.data.iter().filter(|it| on_stack(&it.address)).find(holds_mark) {
                Some(saved) => memory.saved_register(saved.address.wrapping_add(shift), saved.size),
                None => {
                    general().filter(|&other| self[other] == Some(mark(slot))).find_map(|other| now[other])
                }
            };
        }
        start[sp] = Some(mark(sp).wrapping_add(shift));
        Some(start)
    }
}

impl Knowledge for Facts {
    fn get(&self, slot: Slot) -> Option<u64> {
        self[slot]
    }

    fn set(&mut self, slot: Slot, value: Option<u64>) {
        self[slot] = value;
    }

    fn load(&mut self, address: u64, size: Size) -> Option<u64> {
        let latest = self.data.iter().rfind(|it| (it.address, it.size) == (address, size));
        if latest.is_none() && self.are_real {
            self.missing.push((address, size));
        }
        latest?.bytes
    }

    fn store(&mut self, address: u64, size: Size, bytes: Option<u64>) {
        if self.data.len() == REMEMBERED {
            self.data.remove(0);
        }
        self.data.push(Datum { address, size, bytes: bytes.map(|bytes| bytes & size.mask()) });
    }
}

impl Index<Slot> for Facts {
    type Output = Option<u64>;

    fn index(&self, slot: Slot) -> &Option<u64> {
        &self.slots[usize::from(slot.0)]
    }
}

impl IndexMut<Slot> for Facts {
    fn index_mut(&mut self, slot: Slot) -> &mut Option<u64> {
        &mut self.slots[usize::from(slot.0)]
    }
}
