//! The FPU's control registers and traps.
//!
//! FCSR is kept in pieces, so that arithmetic does not maintain it. Its Flags are the cumulative
//! float flags, each condition code has a slot, and Cause, which describes only the last
//! calculation, is found when it is read by doing that calculation again.

mod calculation;

pub(crate) use calculation::{Calculation, Calculator, Fmt, Formula};

use orrery_float::Flags;

use crate::{Exception, Mips, mode, slots};
use calculation::Exact;

pub(crate) const RM: u32 = 3;
const FLAGS_SHIFT: u32 = 2;
const ENABLES_SHIFT: u32 = 7;
const CAUSE_SHIFT: u32 = 12;
const FLAGS: u32 = 0x1f << FLAGS_SHIFT;
pub(crate) const ENABLES: u32 = 0x1f << ENABLES_SHIFT;
const CAUSE: u32 = 0x3f << CAUSE_SHIFT;
pub(crate) const FS: u32 = 1 << 24;
/// Where each condition code is in FCSR.
const CONDITION_BITS: [u32; 8] = [23, 25, 26, 27, 28, 29, 30, 31];

/// Exceptions, as in each of FCSR's three fields. The last is only a cause, and always enabled.
const UNDERFLOW: u32 = 1 << 1;
const UNIMPLEMENTED: u32 = 1 << 5;

/// The control registers. FCCR, FEXR and FENR are views of FCSR.
const FIR: u8 = 0;
const FCCR: u8 = 25;
const FEXR: u8 = 26;
const FENR: u8 = 28;
const FCSR: u8 = 31;

/// Between the order of [`Flags`] and FCSR's, which is its reverse.
fn reversed(exceptions: u8) -> u8 {
    exceptions.reverse_bits() >> 3
}

fn exceptions(flags: Flags) -> u32 {
    reversed(flags.0).into()
}

impl Mips {
    /// The FPU's implementation register: 64 bits wide, with the S, D, W and L formats.
    pub const FIR: u32 = 0x0073_8900;

    pub fn fcsr(&self) -> u32 {
        let flags = exceptions(Flags(self.registers.float_flags as u8));
        let control = self.registers[slots::FLOAT_CONTROL] as u32;
        let conditions =
            (0..).zip(CONDITION_BITS).map(|(code, bit)| self.condition(code) << bit).sum::<u32>();
        conditions | self.float_cause() << CAUSE_SHIFT | flags << FLAGS_SHIFT | control
    }

    /// Unlike `ctc1`, this never traps.
    pub fn set_fcsr(&mut self, value: u32) {
        self.registers[slots::FLOAT_CONTROL] = (value & (FS | ENABLES | RM)).into();
        self.registers[slots::FLOAT_CAUSE] = ((value & CAUSE) >> CAUSE_SHIFT).into();
        self.registers.float_flags = reversed(((value & FLAGS) >> FLAGS_SHIFT) as u8).into();
        for (code, bit) in (0..).zip(CONDITION_BITS) {
            self.registers[slots::condition(code)] = (value >> bit & 1).into();
        }
        self.update_mode();
    }

    fn condition(&self, code: u8) -> u32 {
        self.registers[slots::condition(code)] as u32 & 1
    }

    fn float_cause(&self) -> u32 {
        let record = self.registers[slots::FLOAT_CAUSE];
        let Some(calculation) = Calculation::from_code(record) else {
            return record as u32 & CAUSE >> CAUSE_SHIFT;
        };
        let mut exact = Exact(Flags::NONE);
        calculation.run(
            &mut exact,
            self.float_mode(),
            slots::FLOAT_OPERANDS.map(|slot| self.registers[slot]),
        );
        exceptions(exact.0)
    }

    fn enabled_exceptions(&self) -> u32 {
        (self.registers[slots::FLOAT_CONTROL] as u32 & ENABLES) >> ENABLES_SHIFT | UNIMPLEMENTED
    }

    pub(crate) fn read_float_control(&self, register: u8) -> u32 {
        match register {
            FIR => Self::FIR,
            FCCR => (0..8).map(|code| self.condition(code) << code).sum(),
            FEXR => self.fcsr() & (CAUSE | FLAGS),
            FENR => self.fcsr() & (ENABLES | RM) | (self.fcsr() & FS) >> 22,
            FCSR => self.fcsr(),
            _ => 0,
        }
    }

    pub(crate) fn write_float_control(&mut self, register: u8, value: u32) -> Result<(), Exception> {
        let (fields, value) = match register {
            FCCR => (0xfe80_0000, (value & 0xfe) << 24 | (value & 1) << 23),
            FEXR => (CAUSE | FLAGS, value),
            FENR => (FS | ENABLES | RM, value & !FS | (value & 4) << 22),
            FCSR => (!0, value),
            _ => return Ok(()),
        };
        let kept = if register == FCSR { 0 } else { self.fcsr() & !fields };
        self.set_fcsr(kept | value & fields);
        if self.float_cause() & self.enabled_exceptions() != 0 {
            Err(Exception::FloatingPoint)
        } else {
            Ok(())
        }
    }

    /// Calculates on these registers while a trap is enabled. One that is taken changes only Cause.
    pub(crate) fn calculate_or_trap(
        &mut self,
        calculation: Calculation,
        fprs: [u8; 3],
    ) -> Result<u64, Exception> {
        let wide_fprs = self.registers.mode.has(mode::WIDE_FPRS);
        let operands = fprs.map(|fpr| {
            let (slot, word) = calculation.from.locate(fpr, wide_fprs);
            self.registers[slot] >> (32 * word)
        });
        let mut exact = Exact(Flags::NONE);
        let result = calculation.run(&mut exact, self.float_mode(), operands) as u64;
        let (mut cause, enabled) = (exceptions(exact.0), self.enabled_exceptions());
        // With its trap enabled, underflow does not wait for a loss of accuracy.
        if calculation.is_subnormal(result) {
            cause |= UNDERFLOW & enabled;
        }
        self.registers[slots::FLOAT_CAUSE] = cause.into();
        if cause & enabled != 0 {
            return Err(Exception::FloatingPoint);
        }
        self.registers.float_flags |= u64::from(exact.0.0);
        Ok(result)
    }
}
