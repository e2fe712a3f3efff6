//! An ARMv8.0-A core, modelled on the Cortex-A53, with EL0 and EL1.
#![allow(dead_code, unused)]

mod a64;
mod flags;
mod mode;
mod slots;

use orrery_isa::*;
use orrery_memory::{Memory, Privilege, Translation};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exception {
    Undefined,
    FpDisabled,
    SpAlignment,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Arm {
    registers: Registers,
}

impl Guest for Arm {
    type Exception = Exception;
    const PERMISSIVE_MODE: Mode = Mode::new(Privilege::Kernel, mode::FP_ENABLED);
    fn table() -> &'static Table {
        &a64::TABLE
    }
    fn semantics<E: Ops<Guest = Self>>() -> Vec<Semantics<E>> {
        a64::semantics()
    }
    fn slot_name(slot: Slot) -> String {
        slots::name(slot)
    }
    fn vector_slot_name(slot: VectorSlot) -> String {
        format!("v{}", slot.0)
    }
    fn registers(&self) -> &Registers {
        &self.registers
    }
    fn registers_mut(&mut self) -> &mut Registers {
        &mut self.registers
    }
    fn instruction_word(&self, bytes: [u8; 4]) -> u32 {
        u32::from_le_bytes(bytes)
    }
    fn translate(&mut self, request: Request, memory: &Memory) -> Result<Translation, Exception> {
        todo!()
    }
    fn request_fault(&self, request: Request, fault: RequestFault) -> Exception {
        todo!()
    }
    fn undefined(&self, _: u32) -> Exception {
        Exception::Undefined
    }
    fn take_exception(&mut self, exception: Exception, world: &mut World<'_>) {
        todo!()
    }
    fn pending_exception(&self) -> Option<Exception> {
        None
    }
    fn wakes(&self) -> bool {
        true
    }
    fn set_inputs(&mut self, levels: u32) {}
    fn outputs(&self) -> u32 {
        0
    }
    fn next_timer(&self) -> Cycles {
        NEVER
    }
    fn run_timers(&mut self, now: Cycles) {}
}
