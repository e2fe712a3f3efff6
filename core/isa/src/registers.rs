//! The state that instructions reach through [`Ops`](crate::Ops), and so that the JIT may keep in
//! host registers. Each guest gives the slots their meaning.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use crate::Mode;

/// A 64-bit register. The first 32 are the cheapest for generated code to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub u8);

/// A 128-bit register. Scalar floats live in the low bits of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorSlot(pub u8);

/// A bit for each [`Slot`], then one for each [`VectorSlot`].
pub type SlotSet = u128;

impl Slot {
    pub const COUNT: usize = 88;

    pub const fn bit(self) -> SlotSet {
        1 << self.0
    }
}

impl VectorSlot {
    pub const COUNT: usize = 40;

    pub const fn bit(self) -> SlotSet {
        1 << (Slot::COUNT + self.0 as usize)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C)]
pub struct Registers {
    #[serde(with = "BigArray")]
    pub words: [u64; Slot::COUNT],
    #[serde(with = "BigArray")]
    pub vectors: [u128; VectorSlot::COUNT],
    /// The cumulative [`Flags`](orrery_float::Flags) of floating-point operations.
    pub float_flags: u64,
    pub pc: u64,
    /// While `pc` is a delay slot: where execution goes after it.
    pub after_delay: Option<u64>,
    pub mode: Mode,
    /// Names the current address space to the flat table: usually the ASID.
    pub space: u32,
    /// The core sleeps until [`Guest::wakes`](crate::Guest::wakes).
    pub waiting: bool,
}

impl Registers {
    pub fn new(pc: u64, mode: Mode) -> Self {
        Self {
            words: [0; _],
            vectors: [0; _],
            float_flags: 0,
            pc,
            after_delay: None,
            mode,
            space: 0,
            waiting: false,
        }
    }

    /// The [position](Mode::position) of the next instruction.
    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.mode.position(self.pc)
    }

    #[inline(always)]
    pub fn go_to(&mut self, position: u64) {
        (self.pc, self.mode) = self.mode.at(position);
    }
}

impl std::ops::Index<Slot> for Registers {
    type Output = u64;

    #[inline]
    fn index(&self, slot: Slot) -> &u64 {
        &self.words[usize::from(slot.0)]
    }
}

impl std::ops::IndexMut<Slot> for Registers {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut u64 {
        &mut self.words[usize::from(slot.0)]
    }
}

impl std::ops::Index<VectorSlot> for Registers {
    type Output = u128;

    #[inline]
    fn index(&self, slot: VectorSlot) -> &u128 {
        &self.vectors[usize::from(slot.0)]
    }
}

impl std::ops::IndexMut<VectorSlot> for Registers {
    #[inline]
    fn index_mut(&mut self, slot: VectorSlot) -> &mut u128 {
        &mut self.vectors[usize::from(slot.0)]
    }
}
