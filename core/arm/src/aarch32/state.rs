//! The parts of PSTATE that only AArch32 has, and the way into it.

use orrery_isa::Slot;
use orrery_memory::{Memory, Scope};

use super::{Arm, R, WORD};
use crate::pstate::DAIF_D;
use crate::slots::{DAIF, ELR_EL1, GE_BYTES, OVERFLOWED};

/// SPSR.M.
pub(crate) const USER_MODE: u64 = 0x10;
const T: u64 = 1 << 5;
pub(super) const Q: u64 = 1 << 27;
pub(super) const GE_SHIFT: u32 = 16;

impl Arm {
    pub(crate) fn aarch32_pstate(&self) -> u64 {
        let (mode, bytes) = (self.registers.mode, self.registers[GE_BYTES]);
        let (block, ge) =
            (u64::from(mode.block()), (0..4).map(|bit| (bytes >> (8 * bit) & 1) << bit).sum::<u64>());
        (Q * u64::from(self.registers[OVERFLOWED] != 0))
            | (block & 3) << 25
            | ge << GE_SHIFT
            | (block >> 2) << 10
            | (T * u64::from(mode.is_compact()))
            | USER_MODE
    }

    /// The mode is still to be updated.
    pub(crate) fn enter_aarch32(&mut self, spsr: u64) {
        let registers = &mut self.registers;
        let block = (spsr >> 8 & 0xfc | spsr >> 25 & 3) as u8;
        registers.mode = match spsr & T {
            0 => registers.mode.with_encoding(Self::A32),
            _ => registers.mode.with_encoding(Self::T32).with_block(if block & 15 == 0 { 0 } else { block }),
        };
        registers[OVERFLOWED] = spsr & Q;
        registers[GE_BYTES] = (0..4).map(|bit| ((spsr >> (GE_SHIFT + bit) & 1) * 0xff) << (8 * bit)).sum();
        // In its place is E, and the core is little-endian only.
        registers[DAIF] &= !DAIF_D;
        (0..R::PC.0).for_each(|number| registers[Slot(number)] &= WORD);
        registers.pc &= WORD - 1;
    }

    /// Ends an exception return, and gives the address to go to.
    pub(crate) fn return_to_aarch32(&mut self, memory: &mut Memory) -> u64 {
        // An address that has yet to wrap must miss the flat table: see `offset`.
        for beside in [WORD + 1, u64::MAX] {
            memory.invalidate_range(Scope::Space(self.registers.space), beside, 1);
        }
        self.registers[ELR_EL1] & WORD & !(self.registers.mode.alignment() - 1)
    }
}
