//! What an instruction asks of an in-order core.

use orrery_isa::Class;
use orrery_isa::timing::{ClassTiming, Unit};

use crate::Register;
use crate::arrival::Arrival;
use crate::design::InOrder;
use crate::operation::{FLOATS, Operation};
use crate::pipeline::Time;

pub(super) struct Plan {
    operation: Operation,
    pub(super) timing: ClassTiming,
    /// It can start this long after it issues, if its operands make it.
    pub(super) slack: Time,
    /// How long after issue it needs its late operands.
    late_slack: Time,
    /// The cycles after the first for which it moves data.
    pub(super) more_beats: Time,
    /// What it takes of a cycle's issue slots and paths to the FPU.
    pub(super) slots: u8,
    pub(super) lanes: u8,
    /// A system instruction issues alone, and a wide one only as the first of its cycle.
    pub(super) goes_first: bool,
    pub(super) goes_last: bool,
    pub(super) books_unit: bool,
}

impl Plan {
    pub(super) fn new(design: &InOrder, arrival @ &Arrival { operation, .. }: &Arrival) -> Self {
        let timing_of = |class| design.classes.get(&class).copied().unwrap_or(ClassTiming::ONE_CYCLE);
        // Here a longer transfer is a short one that goes on for more cycles.
        let mut timing = timing_of(match operation.class {
            Class::LoadMultiple => Class::Load,
            Class::StoreMultiple => Class::Store,
            class => class,
        });
        let (slack, late_slack) = match operation.class {
            Class::Alu | Class::Branch => (design.late_alu.into(), 0),
            Class::Store | Class::StoreMultiple => (0, design.late_alu.into()),
            Class::FloatMultiplyAdd => (0, timing.latency.saturating_sub(timing_of(Class::FloatAdd).latency)),
            _ => (0, timing.latency.saturating_sub(timing.repeat)),
        };
        if let (Class::Divide | Class::Divide64, Some((least, most))) = (operation.class, design.divide_range)
        {
            let width = if operation.class == Class::Divide { 32 } else { 64 };
            timing.latency =
                least + (u32::from(most - least) * u32::from(arrival.quotient_bits) / width) as u8;
            timing.repeat = timing.latency;
        }

        let width = if operation.is_load() { design.load_bytes } else { design.store_bytes };
        let uses_floats = (operation.reads | operation.writes) & FLOATS != 0;
        let has_own_slot = design.float_slot && uses_floats && timing.unit != Unit::Memory;
        let is_system = operation.class == Class::System;
        let is_shared = timing.unit == Unit::Alu || timing.unit == Unit::Float && timing.repeat <= 1;
        Self {
            operation,
            timing,
            slack,
            late_slack: late_slack.into(),
            more_beats: (arrival.bytes.saturating_sub(1) >> width.ilog2()).into(),
            slots: (!has_own_slot).into(),
            lanes: match design.float_slot {
                true => u8::from(has_own_slot) * design.float_lanes,
                false if uses_floats && (operation.is_wide || operation.is_store()) => design.float_lanes,
                false => uses_floats.into(),
            },
            goes_first: is_system || operation.is_wide,
            goes_last: is_system,
            books_unit: !is_shared && !is_system,
        }
    }

    /// Each with how long after issue it is needed.
    pub(super) fn sources(&self) -> impl Iterator<Item = (Register, Time)> {
        let is_late = |register: Register| self.operation.late & register.bit() != 0;
        Register::each(self.operation.reads)
            .map(move |it| (it, if is_late(it) { self.late_slack } else { self.slack }))
    }

    /// Those that come from memory are first.
    pub(super) fn targets(&self) -> impl Iterator<Item = Register> {
        let Operation { writes, loaded, .. } = self.operation;
        Register::each(loaded).chain(Register::each(writes & !loaded))
    }

    /// Of the target in this place, counted from one.
    pub(super) fn latency(&self, place: u32) -> Time {
        let (loaded, latency) = (self.operation.loaded.count_ones(), Time::from(self.timing.latency));
        if place <= loaded {
            latency + Time::from(((self.more_beats as u32 + 1) * place).div_ceil(loaded)) - 1
        } else if self.operation.is_load() || self.operation.is_store() {
            // The base register comes from the address adder.
            1
        } else {
            latency
        }
    }
}
