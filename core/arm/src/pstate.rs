//! PSTATE and the floating-point status, and the [`Mode`] that follows from them and the controls.

use orrery_isa::{Encoding, Mode, Slot};
use orrery_memory::Privilege;
use serde::{Deserialize, Serialize};

use crate::slots::*;
use crate::system::{FPEN, sctlr};
use crate::{Arm, aarch32, flags, mode};

pub(crate) const DAIF_D: u64 = 1 << 9;
pub(crate) const DAIF_I: u64 = 1 << 7;
pub(crate) const DAIF_F: u64 = 1 << 6;
pub(crate) const DAIF_MASK: u64 = 0xf << 6;

pub(crate) const FPSR_FLAGS: u64 = 0x9f;
pub(crate) const FPSR_QC: u64 = 1 << 27;
pub(crate) const FPSR_NZCV: u64 = 0xf << 28;

const SPSR_SS: u64 = 1 << 21;
const SPSR_IL: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    El0,
    El1,
}

/// PSTATE.SS, which matters only while software step is active.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SoftwareStep {
    /// Clear since the last exception or return.
    Clear,
    /// Set: one instruction may run.
    Armed,
    /// Cleared by that instruction.
    Done,
}

/// The fields that are not in slots.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Pstate {
    pub(crate) level: Level,
    /// PSTATE.SP.
    pub(crate) own_stack: bool,
    /// PSTATE.IL.
    pub(crate) illegal: bool,
    pub(crate) step: SoftwareStep,
}

impl Pstate {
    pub(crate) const HANDLER: Self =
        Self { level: Level::El1, own_stack: true, illegal: false, step: SoftwareStep::Clear };
    pub(crate) const PROGRAM: Self = Self { level: Level::El0, own_stack: false, ..Self::HANDLER };

    pub(crate) fn stack(self) -> Slot {
        if self.own_stack { SP_EL1 } else { SP_EL0 }
    }
}

impl Arm {
    pub fn level(&self) -> Level {
        self.pstate.level
    }

    /// PSTATE.nRW. It lives in the mode, with T and IT.
    #[inline]
    pub fn is_aarch32(&self) -> bool {
        self.registers.mode.interworks()
    }

    /// The flags, with N in bit 3.
    pub fn nzcv(&self) -> u32 {
        let nzcv = flags::read(&self.registers);
        if self.is_aarch32() { aarch32::flags::overlaid(nzcv, &self.registers) } else { nzcv }
    }

    pub fn set_nzcv(&mut self, nzcv: u32) {
        flags::write(&mut self.registers, nzcv);
        if self.is_aarch32() {
            aarch32::flags::uncover(&mut self.registers);
        }
    }

    pub fn fpcr(&self) -> u32 {
        self.registers[FPCR] as u32
    }

    pub fn set_fpcr(&mut self, value: u32) {
        self.registers[FPCR] = u64::from(value) & mode::FPCR_MASK;
        self.update_mode();
    }

    pub fn fpsr(&self) -> u32 {
        let qc = if self.registers[SATURATED] != 0 { FPSR_QC } else { 0 };
        (self.registers[FPSR_CONDITIONS] | qc | self.registers.float_flags) as u32
    }

    pub fn set_fpsr(&mut self, value: u32) {
        self.registers.float_flags = u64::from(value) & FPSR_FLAGS;
        self.registers[SATURATED] = u64::from(value) & FPSR_QC;
        self.registers[FPSR_CONDITIONS] = u64::from(value) & FPSR_NZCV;
    }

    /// All of PSTATE, laid out as in SPSR.
    pub fn pstate(&self) -> u64 {
        let Pstate { level, own_stack, illegal, step } = self.pstate;
        (u64::from(self.nzcv()) << 28)
            | (SPSR_SS * u64::from(step == SoftwareStep::Armed))
            | (SPSR_IL * u64::from(illegal))
            | self.registers[DAIF]
            | ((level as u64) << 2)
            | u64::from(own_stack)
            | if self.is_aarch32() { self.aarch32_pstate() } else { 0 }
    }

    /// Does to PSTATE what `eret` does. A mode that this core lacks sets IL instead.
    pub fn set_pstate(&mut self, spsr: u64) {
        let could_step = self.debug_exceptions_enabled();
        let (mut next, is_aarch32) = match spsr & 0x1f {
            0b0000 => (Pstate::PROGRAM, false),
            0b0100 => (Pstate { own_stack: false, ..Pstate::HANDLER }, false),
            0b0101 => (Pstate::HANDLER, false),
            aarch32::USER_MODE => (Pstate::PROGRAM, true),
            _ => (Pstate { illegal: true, step: SoftwareStep::Clear, ..self.pstate }, self.is_aarch32()),
        };
        next.illegal |= spsr & SPSR_IL != 0;
        self.registers[DAIF] = spsr & DAIF_MASK;
        self.registers.mode = self.registers.mode.with_encoding(Encoding::Plain);
        if is_aarch32 {
            self.enter_aarch32(spsr);
        }
        self.set_nzcv((spsr >> 28) as u32);
        self.switch_to(next);
        if spsr & SPSR_SS != 0 && !could_step && self.software_step_active() {
            self.pstate.step = SoftwareStep::Armed;
            self.update_mode();
        }
    }

    /// Changes PSTATE, and with it the stack pointer in use.
    pub(crate) fn switch_to(&mut self, next: Pstate) {
        self.registers[self.pstate.stack()] = self.registers[SP];
        self.registers[SP] = self.registers[next.stack()];
        self.pstate = next;
        self.update_mode();
    }

    /// Follows every change to PSTATE or to a control register.
    pub(crate) fn update_mode(&mut self) {
        let (control, fpen) = (self.registers[SCTLR_EL1], self.registers[CPACR_EL1] & FPEN);
        let when = |condition: bool, bit: u32| if condition { bit } else { 0 };
        let copy = |from: u64, to: u32| when(control & from != 0, to);
        let shared = (self.registers[FPCR] >> mode::FPCR_SHIFT) as u32
            | copy(sctlr::A, mode::ALIGNMENT_CHECK)
            | when(control & sctlr::M == 0, mode::UNTRANSLATED);
        let mode = match self.pstate.level {
            Level::El0 if self.is_aarch32() => {
                let own = when(fpen == FPEN, mode::FP_ENABLED) | copy(sctlr::CP15BEN, mode::CP15_BARRIERS);
                let (mode, now) = (Mode::new(Privilege::User, shared | own), self.registers.mode);
                mode.with_encoding(now.encoding()).with_block(now.block())
            }
            Level::El0 => Mode::new(
                Privilege::User,
                shared
                    | when(fpen == FPEN, mode::FP_ENABLED)
                    | copy(sctlr::SA0, mode::SP_ALIGNMENT_CHECK)
                    | copy(sctlr::DZE, mode::MAY_ZERO_BLOCKS)
                    | copy(sctlr::UCI, mode::MAY_MAINTAIN_CACHES)
                    | copy(sctlr::UCT, mode::MAY_READ_CACHE_TYPE)
                    | copy(sctlr::UMA, mode::MAY_MASK_INTERRUPTS),
            ),
            Level::El1 => Mode::new(
                Privilege::Kernel,
                shared
                    | mode::EL1_RIGHTS
                    | when(fpen & 1 << 20 != 0, mode::FP_ENABLED)
                    | copy(sctlr::SA, mode::SP_ALIGNMENT_CHECK)
                    | when(self.pstate.own_stack, mode::OWN_STACK)
                    | when(self.debug.covers_kernel(), mode::KERNEL_DEBUG),
            ),
        };
        let (stepping, armed) = (self.software_step_active(), self.pstate.step == SoftwareStep::Armed);
        self.registers.mode = if stepping && armed { mode.stepping() } else { mode };
        self.pstate_demands_exception = stepping && !armed || self.pstate.illegal;
    }
}
