//! What an in-order core needs to know of an instruction, worked out the first time that it runs.

use orrery_isa::Class;
use orrery_isa::timing::{ClassTiming, Unit};
use serde::{Deserialize, Serialize};

use crate::Register;
use crate::design::InOrder;
use crate::operation::{FLOATS, Operation};

/// No instruction reads or writes more registers than this.
const MOST: usize = 6;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// Each with how long after issue it is needed.
    sources: [(Register, u8); MOST],
    source_count: u8,
    /// Those that come from memory are first.
    targets: [Register; MOST],
    target_count: u8,
    pub(super) loaded: u8,
    pub(super) timing: ClassTiming,
    /// It can start this long after it issues, if its operands make it.
    pub(super) slack: u8,
    /// The latency of what does not come from memory.
    pub(super) computing: u8,
    /// The log of the bytes that it moves in a cycle.
    pub(super) width: u8,
    /// The bits of a division whose time depends on its quotient, or else zero.
    pub(super) divides: u8,
    /// What it takes of a cycle's issue slots and paths to the FPU.
    pub(super) slots: u8,
    pub(super) lanes: u8,
    /// A system instruction issues alone, and a wide one only as the first of its cycle.
    pub(super) goes_first: bool,
    pub(super) goes_last: bool,
    pub(super) books_unit: bool,
}

impl Plan {
    pub(crate) fn new(design: &InOrder, operation: &Operation) -> Self {
        let timing_of = |class| design.classes.get(&class).copied().unwrap_or(ClassTiming::ONE_CYCLE);
        // Here a longer transfer is a short one that goes on for more cycles.
        let timing = timing_of(match operation.class {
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
        let needed =
            |register: Register| if operation.late & register.bit() == 0 { slack } else { late_slack };
        let (sources, source_count) = list(Register::each(operation.reads).map(|it| (it, needed(it))));
        let computed = Register::each(operation.writes & !operation.loaded);
        let (targets, target_count) = list(Register::each(operation.loaded).chain(computed));

        let uses_floats = (operation.reads | operation.writes) & FLOATS != 0;
        let has_own_slot = design.float_slot && uses_floats && timing.unit != Unit::Memory;
        let is_system = operation.class == Class::System;
        let is_shared = timing.unit == Unit::Alu || timing.unit == Unit::Float && timing.repeat <= 1;
        Self {
            sources,
            source_count,
            targets,
            target_count,
            loaded: operation.loaded.count_ones() as u8,
            timing,
            slack,
            // The base register of a load or a store comes from the address adder.
            computing: if operation.is_load() || operation.is_store() { 1 } else { timing.latency },
            width: if operation.is_load() { design.load_bytes } else { design.store_bytes }.ilog2() as u8,
            divides: match (operation.class, design.divide_range) {
                (Class::Divide, Some(_)) => 32,
                (Class::Divide64, Some(_)) => 64,
                _ => 0,
            },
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

    #[inline]
    pub(super) fn sources(&self) -> &[(Register, u8)] {
        &self.sources[..MOST.min(self.source_count.into())]
    }

    #[inline]
    pub(super) fn targets(&self) -> &[Register] {
        &self.targets[..MOST.min(self.target_count.into())]
    }
}

fn list<T: Copy + Default>(items: impl Iterator<Item = T>) -> ([T; MOST], u8) {
    let mut list = [T::default(); MOST];
    let count = list.iter_mut().zip(items).map(|(place, item)| *place = item).count();
    (list, count as u8)
}
