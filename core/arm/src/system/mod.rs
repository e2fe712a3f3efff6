//! The system registers, and the units behind them.

mod catalogue;
mod debug;
mod names;
mod pmu;
mod timer;

pub(crate) use catalogue::Home;
pub use catalogue::SystemRegister;
pub(crate) use {debug::Debug, pmu::Pmu, timer::Timers};

use orrery_isa::{Cycles, World};
use orrery_memory::{Memory, Scope};

use crate::pstate::Pstate;
use crate::slots::*;
use crate::{Arm, Exception, Level};
use SystemRegister as R;

/// CPACR's field.
pub(crate) const FPEN: u64 = 3 << 20;

pub(crate) mod sctlr {
    pub(crate) const M: u64 = 1;
    pub(crate) const A: u64 = 1 << 1;
    pub(crate) const SA: u64 = 1 << 3;
    pub(crate) const SA0: u64 = 1 << 4;
    pub(crate) const CP15BEN: u64 = 1 << 5;
    pub(crate) const UMA: u64 = 1 << 9;
    pub(crate) const DZE: u64 = 1 << 14;
    pub(crate) const UCT: u64 = 1 << 15;
    pub(crate) const NTWI: u64 = 1 << 16;
    pub(crate) const NTWE: u64 = 1 << 18;
    pub(crate) const WXN: u64 = 1 << 19;
    pub(crate) const UCI: u64 = 1 << 26;
    pub(crate) const RESET: u64 = 0x30d5_0838;
    /// The core is little-endian only, so EE and E0E are not among these.
    pub(crate) const WRITABLE: u64 = 0x040d_d3bf;
}

impl Arm {
    /// Traps an access that EL1 keeps from EL0, made by an instruction that names `general`.
    pub(crate) fn check_access(&self, register: R, general: u8, read: bool) -> Result<(), Exception> {
        if self.pstate.level == Level::El1 {
            return Ok(());
        }
        let allowed = match register.home() {
            _ if !read && matches!(register, R::CNTFRQ_EL0 | R::PMUSERENR_EL0) => {
                return Err(Exception::Undefined);
            }
            Some(Home::Timer) => self.timers.allows_el0(register),
            Some(Home::Pmu) => self.pmu.allows_el0(register, read),
            Some(Home::Debug) => self.debug.allows_el0(),
            _ => true,
        };
        if allowed {
            Ok(())
        } else {
            Err(Exception::Trapped { encoding: register.0, register: general, read })
        }
    }

    /// Reads as EL1 would. Gives nothing if there is no such register, or it cannot be read.
    pub fn read_system_register(&self, register: R, now: Cycles, instructions: u64) -> Option<u64> {
        match register.home()? {
            Home::Constant(value) | Home::Ignored(value) => Some(value),
            Home::Mode(read) => Some(read(self.registers.mode)),
            Home::Plain(slot, _) if slot == self.pstate.stack() => Some(self.registers[SP]),
            Home::ReadOnly(slot) | Home::Plain(slot, _) | Home::Control(slot, _) => {
                Some(self.registers[slot])
            }
            Home::Core => match register {
                R::SPSEL => Some(self.pstate.own_stack.into()),
                R::NZCV => Some(u64::from(self.nzcv()) << 28),
                R::FPSR => Some(self.fpsr().into()),
                _ => Some(cache_size_id(self.registers[CSSELR_EL1])),
            },
            Home::Timer => self.timers.read(register, now),
            Home::Pmu => {
                let mut pmu = self.pmu;
                pmu.advance(now, instructions, self.pstate.level);
                pmu.read(register)
            }
            Home::Debug => self.debug.read(register),
        }
    }

    /// Writes as EL1 would. Gives nothing if there is no such register, or it cannot be written.
    pub fn write_system_register(&mut self, register: R, value: u64, world: &mut World<'_>) -> Option<()> {
        match register.home()? {
            Home::Constant(_) | Home::Mode(_) | Home::ReadOnly(_) => return None,
            Home::Ignored(_) => {}
            Home::Plain(slot, _) if slot == self.pstate.stack() => self.registers[SP] = value,
            Home::Plain(slot, mask) => self.registers[slot] = value & mask,
            Home::Control(slot, mask) => {
                let changes = (self.registers[slot] ^ value) & mask;
                self.registers[slot] ^= changes;
                self.control_changed(register, changes, world.memory);
            }
            Home::Core => match register {
                R::SPSEL if self.pstate.level == Level::El1 => {
                    self.switch_to(Pstate { own_stack: value & 1 != 0, ..self.pstate });
                }
                R::NZCV => self.set_nzcv((value >> 28) as u32),
                R::FPSR => self.set_fpsr(value as u32),
                _ => return None,
            },
            Home::Timer => {
                self.timers.write(register, value, world.now)?;
                self.update_outputs(world.now);
            }
            Home::Pmu => {
                self.pmu.advance(world.now, world.instructions, self.pstate.level);
                self.pmu.write(register, value, self.pstate.level)?;
                self.update_outputs(world.now);
            }
            Home::Debug => {
                self.debug.write(register, value, world.memory)?;
                self.update_mode();
            }
        }
        Some(())
    }

    fn control_changed(&mut self, register: R, changes: u64, memory: &mut Memory) {
        // The flat table also caches what these controls make of a TLB entry.
        let cached = match register {
            R::SCTLR_EL1 => sctlr::M | sctlr::WXN,
            R::TCR_EL1 | R::MAIR_EL1 => u64::MAX,
            _ => 0,
        };
        if changes & cached != 0 {
            memory.invalidate(Scope::Core);
        }
        match register {
            R::TTBR0_EL1 | R::TTBR1_EL1 | R::TCR_EL1 => self.update_space(),
            _ => self.update_mode(),
        }
    }

    /// Follows every change to the timers or the performance counters.
    pub(crate) fn update_outputs(&mut self, now: Cycles) {
        let (lines, next_timer) = self.timers.update(now);
        self.outputs = lines | if self.pmu.interrupt() { Self::PMU_OVERFLOW } else { 0 };
        self.next_timer =
            next_timer.min(self.pmu.next_overflow(self.pstate.level).max(now.saturating_add(1)));
    }
}

/// CCSIDR: two level 1 caches of 32 KiB, and a level 2 of 1 MiB.
fn cache_size_id(selection: u64) -> u64 {
    [0x700f_e01a, 0x201f_e00a, 0x707f_e07a].get(selection as usize).copied().unwrap_or(0)
}
