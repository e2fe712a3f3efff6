//! A core that issues in order. Nothing holds up an instruction once it has issued, so its whole
//! passage is worked out as it arrives, from when each register and unit will be ready.

use orrery_isa::timing::{ClassTiming, TICKS_PER_CYCLE, Ticks, Unit};
use orrery_isa::{Class, Cycles};
use serde::{Deserialize, Serialize};

use crate::design::InOrder;
use crate::operation::FLOATS;
use crate::simulator::{Arrival, Books};
use crate::window::Obstacle;
use crate::{Cause, Register, Verdict};

const UNITS: usize = Unit::Float as usize + 1;

/// The cycle from which something is ready, and the number of the instruction that makes it so.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Ready(Cycles, u64);

/// What has issued in a cycle.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Group {
    instructions: u8,
    slots: u8,
    lanes: u8,
    is_closed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InOrderPipeline {
    design: InOrder,
    classes: Vec<ClassTiming>,
    cycle: Cycles,
    group: Group,
    registers: Vec<Ready>,
    units: [Ready; UNITS],
    /// A branch whose cost falls after its delay slot.
    branch: Option<(u64, Obstacle, u8)>,
    /// When the last instruction in flight writes back.
    busy_until: Cycles,
}

/// An instruction's search for the cycle in which it can issue.
struct Attempt<'a> {
    number: u64,
    cycle: Cycles,
    /// The first cycle in which nothing else issues. To miss an earlier one is not a stall.
    vacant: Cycles,
    books: &'a mut Books,
}

impl Attempt<'_> {
    #[inline(always)]
    fn wait_until(&mut self, cycle: Cycles, cause: Cause, obstacle: Obstacle) {
        if cycle > self.cycle {
            let start = self.cycle.max(self.vacant);
            self.books.lose(self.number, cause, obstacle, start, cycle - start);
            self.cycle = cycle;
        }
    }
}

impl InOrderPipeline {
    pub(crate) fn new(design: InOrder, now: Cycles) -> Self {
        let timing = |class| design.classes.get(&class).copied().unwrap_or(ClassTiming::ONE_CYCLE);
        // Here a longer transfer is a short one that goes on for more cycles.
        let classes = Class::ALL.map(|class| match class {
            Class::LoadMultiple => timing(Class::Load),
            Class::StoreMultiple => timing(Class::Store),
            _ => timing(class),
        });
        Self {
            classes: classes.into(),
            design,
            cycle: now,
            group: Group::default(),
            registers: vec![Ready::default(); Register::COUNT],
            units: Default::default(),
            branch: None,
            busy_until: now,
        }
    }

    /// Each instruction of a group has a tick of its own.
    #[inline]
    pub(crate) fn clock(&self) -> Ticks {
        self.cycle * TICKS_PER_CYCLE + Ticks::from(self.group.instructions.saturating_sub(1))
    }

    #[inline]
    pub(crate) fn pause(&mut self, cycles: Cycles) {
        if cycles != 0 {
            self.cycle += cycles;
            self.group = Group { is_closed: true, ..Group::default() };
        }
    }

    pub(crate) fn drain(&mut self) {
        self.pause(self.busy_until.saturating_sub(self.cycle));
    }

    #[inline]
    pub(crate) fn issue(&mut self, arrival: &Arrival<'_>, books: &mut Books) {
        let &Arrival { number, operation, fetch, data, .. } = arrival;
        let (front_end, back_end) =
            (self.design.front_end.len() as Cycles, self.design.back_end.len() as Cycles);
        if number == 0 {
            books.charge(number, Cause::Fill, front_end);
            self.pause(front_end);
        }
        let fetched = self.cycle + 1 - front_end;
        if fetch.total() != 0 {
            books.lose_to_memory(number, Cause::InstructionCache, fetched + 1, fetch);
            self.pause(fetch.total());
        }

        let timing = self.timing(arrival);
        let (latency, beats) = (Cycles::from(timing.latency), self.beats(arrival));
        let needs = self.needs(arrival, timing.unit);
        let earliest = self.cycle + Cycles::from(!self.has_room(needs, operation.is_wide));
        let mut attempt = Attempt { number, cycle: earliest, vacant: self.cycle + 1, books };

        let (slack, late_slack) = self.slacks(arrival, timing);
        let mut operands = 0;
        for register in Register::each(operation.reads) {
            let Ready(ready, writer) = self.registers[register.index()];
            let is_late = operation.late & register.bit() != 0;
            let cycle = ready.saturating_sub(if is_late { late_slack } else { slack });
            attempt.wait_until(cycle, Cause::Raw, Obstacle::Register(register, writer));
            operands = if is_late { operands } else { operands.max(ready) };
        }
        for register in Register::each(operation.writes) {
            let Ready(ready, writer) = self.registers[register.index()];
            let cycle = ready.saturating_sub(latency.max(back_end));
            attempt.wait_until(cycle, Cause::Waw, Obstacle::Register(register, writer));
        }
        let Ready(free, user) = self.units[timing.unit as usize];
        attempt.wait_until(free, Cause::Structural, Obstacle::Unit(timing.unit, user));

        let cycle = attempt.cycle;
        if cycle != self.cycle {
            books.charge(number, Cause::Issue, 1);
            (self.cycle, self.group) = (cycle, Group::default());
        }
        self.group = Group {
            instructions: self.group.instructions + 1,
            slots: self.group.slots + needs.slots,
            lanes: self.group.lanes + needs.lanes,
            is_closed: needs.is_closed,
        };

        // A miss, and each further part of a long transfer, hold up all that follows.
        let held = data.total() + beats - 1;
        if held != 0 {
            books.lose_to_memory(number, Cause::DataCache, cycle + 1, data);
            let obstacle = Obstacle::Unit(Unit::Memory, number);
            books.lose(number, Cause::Structural, obstacle, cycle + 1 + data.total(), beats - 1);
            self.pause(held);
        }
        let started = cycle.max(operands);
        self.reserve(arrival, timing, started + data.total(), beats);

        let record = &mut books.window[number];
        record.fetch = earliest - front_end - fetch.total();
        record.decode = earliest - front_end + 1;
        (record.execute, record.started) = (cycle, started);
        record.memory = cycle + held + (latency + 2).saturating_sub(back_end).max(1);
        record.write_back = record.memory + back_end - 2;
        self.busy_until = self.busy_until.max(record.write_back);
        self.steer(arrival, books);
    }

    #[inline]
    fn timing(&self, arrival: &Arrival<'_>) -> ClassTiming {
        let (class, writes) = (arrival.operation.class, arrival.operation.writes);
        let timing = self.classes[class as usize];
        let width = match class {
            Class::Divide => 32,
            Class::Divide64 => 64,
            _ => return timing,
        };
        let Some((least, most)) = self.design.divide_range else { return timing };
        let quotient =
            Register::each(writes).last().map_or(0, |register| register.value(arrival.retired.registers));
        let magnitude = ((quotient << (64 - width)) as i64 >> (64 - width)).unsigned_abs();
        let latency = least + (u32::from(most - least) * (64 - magnitude.leading_zeros()) / width) as u8;
        ClassTiming { latency, repeat: latency, ..timing }
    }

    /// The cycles that it spends moving data.
    #[inline]
    fn beats(&self, arrival: &Arrival<'_>) -> Cycles {
        let bytes: Cycles =
            arrival.retired.transfers.iter().map(|transfer| Cycles::from(transfer.size)).sum();
        let width =
            if arrival.operation.is_load() { self.design.load_bytes } else { self.design.store_bytes };
        (bytes.saturating_sub(1) >> width.trailing_zeros()) + 1
    }

    #[inline]
    fn needs(&self, arrival: &Arrival<'_>, unit: Unit) -> Group {
        let operation = &arrival.operation;
        let uses_floats = (operation.reads | operation.writes) & FLOATS != 0;
        let is_arithmetic = uses_floats && unit != Unit::Memory;
        let lanes = match self.design.float_slot {
            true => u8::from(is_arithmetic) * self.design.float_lanes,
            false if uses_floats && (operation.is_wide || operation.is_store()) => self.design.float_lanes,
            false => u8::from(uses_floats),
        };
        let slots = u8::from(!(is_arithmetic && self.design.float_slot));
        Group { instructions: 1, slots, lanes, is_closed: operation.class == Class::System }
    }

    /// A system instruction issues alone, and a wide one only as the first of its group.
    #[inline]
    fn has_room(&self, needs: Group, is_wide: bool) -> bool {
        !(self.group.is_closed || needs.is_closed || is_wide)
            && self.group.slots + needs.slots <= self.design.issue_width
            && self.group.lanes + needs.lanes <= self.design.float_lanes
    }

    /// How long after it issues it needs its operands, and its late ones.
    #[inline]
    fn slacks(&self, arrival: &Arrival<'_>, timing: ClassTiming) -> (Cycles, Cycles) {
        let late_alu = u8::from(self.design.late_alu);
        let (usual, late) = match arrival.operation.class {
            Class::Alu | Class::Branch => (late_alu, 0),
            Class::Store | Class::StoreMultiple => (0, late_alu),
            Class::FloatMultiplyAdd => {
                (0, timing.latency.saturating_sub(self.classes[Class::FloatAdd as usize].latency))
            }
            _ => (0, timing.latency.saturating_sub(timing.repeat)),
        };
        (usual.into(), late.into())
    }

    /// Books its unit, and says when its results will be ready.
    #[inline]
    fn reserve(&mut self, arrival: &Arrival<'_>, timing: ClassTiming, started: Cycles, beats: Cycles) {
        let &Arrival { number, operation, .. } = arrival;
        let is_shared = timing.unit == Unit::Alu || timing.unit == Unit::Float && timing.repeat <= 1;
        if !is_shared && operation.class != Class::System {
            self.units[timing.unit as usize] = Ready(self.cycle + Cycles::from(timing.repeat), number);
        }
        let done = started + Cycles::from(timing.latency);
        // The base register of a load or a store comes from the address adder.
        let computed = if operation.is_load() || operation.is_store() { started + 1 } else { done };
        for register in Register::each(operation.writes & !operation.loaded) {
            self.registers[register.index()] = Ready(computed, number);
        }
        for (register, place) in Register::each(operation.loaded).zip(1..) {
            let arrives =
                if beats == 1 { 1 } else { (beats * place).div_ceil(operation.loaded.count_ones().into()) };
            self.registers[register.index()] = Ready(done + arrives - 1, number);
        }
    }

    #[inline]
    fn steer(&mut self, arrival: &Arrival<'_>, books: &mut Books) {
        let mut due = self.branch.take();
        if let Some((verdict, jump)) = arrival.verdict.zip(arrival.retired.jump) {
            let (has_slot, skips_slot) = arrival.slot();
            let (obstacle, cycles) = match verdict {
                Verdict::Right if skips_slot => (Obstacle::SkippedSlot, 1),
                Verdict::Right => {
                    (Obstacle::Branch(verdict), u8::from(jump.taken) * self.design.taken_branch)
                }
                Verdict::LateTarget => {
                    (Obstacle::Branch(verdict), self.design.late_target.max(self.design.taken_branch))
                }
                Verdict::Unpredicted | Verdict::Wrong => {
                    (Obstacle::Branch(verdict), self.design.misprediction)
                }
            };
            *if has_slot { &mut self.branch } else { &mut due } = Some((arrival.number, obstacle, cycles));
        }
        if let Some((number, obstacle, cycles)) = due {
            books.lose(number, Cause::Control, obstacle, self.cycle + 1, cycles.into());
            self.pause(cycles.into());
        }
    }
}
