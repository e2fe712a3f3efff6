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

    /// Goes to EL0 in AArch32 with clear flags, and to T32 if `entry` is odd.
    pub fn start_aarch32(&mut self, entry: u64) {
        self.set_pstate(USER_MODE);
        self.registers.go_to(entry & WORD);
    }

    /// Sets all of the CPSR that a program may, and stays in AArch32.
    pub fn set_cpsr(&mut self, value: u32) {
        const PROGRAMS_OWN: u64 = 0xfe0f_fc20;
        self.set_pstate(u64::from(value) & PROGRAMS_OWN | self.registers[DAIF] | USER_MODE);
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
