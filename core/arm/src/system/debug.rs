//! Self-hosted debug: breakpoints, watchpoints and software step. A page with a breakpoint or
//! watchpoint stays out of the flat table, so that the MMU sees each access to it.

use std::ops::RangeInclusive;

use orrery_isa::Request;
use orrery_memory::{AccessKind, Memory, PAGE_MASK, Permissions, Privilege, Scope};
use serde::{Deserialize, Serialize};

use super::SystemRegister as R;
use crate::mmu::{ZERO_BLOCK, note};
use crate::pstate::DAIF_D;
use crate::slots::{CONTEXTIDR_EL1, DAIF};
use crate::{Arm, Exception, Level};

pub(super) const BREAKPOINTS: usize = 6;
pub(super) const WATCHPOINTS: usize = 4;
/// Breakpoints from this one on can compare CONTEXTIDR.
const FIRST_CONTEXT_AWARE: usize = 4;

// MDSCR.
const STEP: u64 = 1;
const TRAP_CHANNEL: u64 = 1 << 12;
const KERNEL: u64 = 1 << 13;
const MONITOR: u64 = 1 << 15;

// DBGBCR and DBGWCR.
const ENABLE: u64 = 1;
const AT_EL1: u64 = 1 << 1;
const AT_EL0: u64 = 1 << 2;
const LOADS: u64 = 1 << 3;
const STORES: u64 = 1 << 4;
const LINKED: u64 = 1 << 20;
const CONTEXT: u64 = 1 << 21;

/// The address bits that are compared.
const COMPARED: u64 = (1 << 49) - 1;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Point {
    value: u64,
    control: u64,
}

impl Point {
    fn has(self, bits: u64) -> bool {
        self.control & bits == bits
    }

    /// The bytes within which a watchpoint lies.
    fn span(self) -> RangeInclusive<u64> {
        let ignored = (1 << (self.control >> 24 & 31).max(3)) - 1;
        self.value & COMPARED & !ignored..=self.value & COMPARED | ignored
    }

    fn watches(self, address: u64) -> bool {
        let masked = self.control >> 24 & 31 != 0;
        let selected = (self.control >> 5 & 0xff) << (self.value & 4) >> (address & 7) & 1 != 0;
        self.span().contains(&(address & COMPARED)) && (masked || selected)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Debug {
    control: u64,
    /// The OS lock is set at reset.
    unlocked: bool,
    double_locked: bool,
    claims: u8,
    breakpoints: [Point; BREAKPOINTS],
    watchpoints: [Point; WATCHPOINTS],
}

impl Debug {
    pub(crate) fn covers_kernel(&self) -> bool {
        self.control & KERNEL != 0 && self.control & (STEP | MONITOR) != 0
    }

    #[inline]
    pub(crate) fn has_active_points(&self) -> bool {
        self.control & MONITOR != 0
            && self.breakpoints.iter().chain(&self.watchpoints).any(|point| point.has(ENABLE))
    }

    pub(super) fn allows_el0(&self) -> bool {
        self.control & TRAP_CHANNEL == 0
    }

    pub(super) fn read(&self, register: R) -> Option<u64> {
        Some(match register.series() {
            (R::MDSCR_EL1, _) => self.control,
            (R::OSLSR_EL1, _) => 8 | u64::from(!self.unlocked) << 1,
            (R::OSDLR_EL1, _) => self.double_locked.into(),
            (R::DBGCLAIMSET_EL1, _) => 0xff,
            (R::DBGCLAIMCLR_EL1, _) => self.claims.into(),
            (R::DBGBVR0_EL1, number) => self.breakpoints[number].value,
            (R::DBGBCR0_EL1, number) => self.breakpoints[number].control,
            (R::DBGWVR0_EL1, number) => self.watchpoints[number].value,
            (R::DBGWCR0_EL1, number) => self.watchpoints[number].control,
            // No debugger is at the other end of the channel.
            (R::MDCCSR_EL0 | R::DBGDTR_EL0 | R::DBGDTRRX_EL0, _) => 0,
            _ => return None,
        })
    }

    pub(super) fn write(&mut self, register: R, value: u64, memory: &mut Memory) -> Option<()> {
        let before = (self.has_active_points(), self.breakpoints, self.watchpoints);
        match register.series() {
            (R::MDSCR_EL1, _) => self.control = value & (STEP | TRAP_CHANNEL | KERNEL | MONITOR),
            (R::OSLAR_EL1, _) => self.unlocked = value & 1 == 0,
            (R::OSDLR_EL1, _) => self.double_locked = value & 1 != 0,
            (R::DBGCLAIMSET_EL1, _) => self.claims |= value as u8,
            (R::DBGCLAIMCLR_EL1, _) => self.claims &= !(value as u8),
            (R::DBGBVR0_EL1, number) => self.breakpoints[number].value = value,
            (R::DBGBCR0_EL1, number) => {
                let lacking = if number < FIRST_CONTEXT_AWARE { CONTEXT } else { 0 };
                self.breakpoints[number].control = value & 0x3f_e1e7 & !lacking;
            }
            (R::DBGWVR0_EL1, number) => self.watchpoints[number].value = value & !3,
            (R::DBGWCR0_EL1, number) => self.watchpoints[number].control = value & 0x1f1f_ffff,
            (R::DBGDTR_EL0 | R::DBGDTRRX_EL0, _) => {}
            _ => return None,
        }
        if self.has_active_points() && before != (true, self.breakpoints, self.watchpoints) {
            memory.invalidate(Scope::Core);
        }
        Some(())
    }
}

impl Arm {
    pub(crate) fn debug_exceptions_enabled(&self) -> bool {
        let at_el1 = self.debug.control & KERNEL != 0 && self.registers[DAIF] & DAIF_D == 0;
        self.debug.unlocked && !self.debug.double_locked && (self.pstate.level == Level::El0 || at_el1)
    }

    #[inline]
    pub(crate) fn software_step_active(&self) -> bool {
        self.debug.control & STEP != 0 && self.debug_exceptions_enabled()
    }

    /// Whether a point's conditions, other than its address, are met.
    fn applies(&self, point: Point, privilege: Privilege) -> bool {
        let linked_context_matches = || {
            let link = self.debug.breakpoints.get((point.control >> 16 & 15) as usize);
            link.is_some_and(|&link| link.has(ENABLE | LINKED | CONTEXT) && self.in_context(link))
        };
        self.debug_exceptions_enabled()
            && point.has(if privilege == Privilege::User { AT_EL0 } else { AT_EL1 })
            && (!point.has(LINKED) || linked_context_matches())
    }

    fn in_context(&self, point: Point) -> bool {
        point.value as u32 == self.registers[CONTEXTIDR_EL1] as u32
    }

    /// Raises the exception for a point that `request` hits, and withholds the permissions that
    /// would let a later access to its page go unseen.
    #[cold]
    pub(crate) fn check_debug_points(
        &self,
        request: Request,
        permissions: &mut Permissions,
    ) -> Result<(), Exception> {
        let (page, page_end) =
            (request.address & COMPARED & !PAGE_MASK, request.address & COMPARED | PAGE_MASK);
        for &point in
            self.debug.breakpoints.iter().filter(|point| point.has(ENABLE) && !point.has(LINKED | CONTEXT))
        {
            // In T32, the byte address select may choose the word's second halfword.
            let second_half = self.registers.mode.is_compact() && point.control >> 5 & 15 == 0b1100;
            let address = point.value & COMPARED & !3 | u64::from(second_half) << 1;
            let (in_page, matches) = if point.has(CONTEXT) {
                (true, self.in_context(point))
            } else {
                (address & !PAGE_MASK == page, address == request.address & COMPARED)
            };
            permissions.execute &= !in_page;
            if request.kind == AccessKind::Fetch && matches && self.applies(point, request.privilege) {
                return Err(Exception::Breakpoint);
            }
        }
        for &point in self.debug.watchpoints.iter().filter(|point| point.has(ENABLE)) {
            if *point.span().start() <= page_end && page <= *point.span().end() {
                permissions.read &= !point.has(LOADS);
                permissions.write = false;
                self.check_watchpoint(point, request)?;
            }
        }
        Ok(())
    }

    fn check_watchpoint(&self, point: Point, request: Request) -> Result<(), Exception> {
        let maintenance = request.note & note::CACHE_MAINTENANCE != 0;
        let write = request.kind == AccessKind::Write;
        let watched = match request.kind {
            AccessKind::Read => point.has(LOADS) && !maintenance,
            AccessKind::Write => point.has(STORES),
            AccessKind::Fetch => false,
        };
        let (start, length) = if maintenance || request.note & note::ZERO_BLOCK != 0 {
            (request.address & !(ZERO_BLOCK - 1), ZERO_BLOCK)
        } else {
            (request.address, request.length.into())
        };
        match (0..length).map(|offset| start.wrapping_add(offset)).find(|&address| point.watches(address)) {
            Some(address) if watched && self.applies(point, request.privilege) => {
                Err(Exception::Watchpoint { address, write, maintenance })
            }
            _ => Ok(()),
        }
    }
}
