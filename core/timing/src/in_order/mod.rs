//! A core that issues in order. Nothing holds up an instruction once it has issued, so its whole
//! passage is worked out as it arrives, from when each register and unit will be ready.

mod plan;

use orrery_isa::Cycles;
use orrery_isa::timing::{TICKS_PER_CYCLE, Ticks, Unit};
use serde::{Deserialize, Serialize};

pub(crate) use plan::Plan;

use crate::design::InOrder;
use crate::simulator::{Arrival, Books};
use crate::table::Table;
use crate::window::{Obstacle, Wait};
use crate::{Cause, Register, Verdict};

const UNITS: usize = Unit::Float as usize + 1;

/// The cycle from which something is ready, and the number of the instruction that makes it so.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Ready(Cycles, u64);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InOrderPipeline {
    design: InOrder,
    cycle: Cycles,
    /// How many instructions beside the first have issued in that cycle, and what they have left.
    others: u8,
    slots: u8,
    lanes: u8,
    registers: Table<Ready, { Register::COUNT }>,
    units: [Ready; UNITS],
    /// A branch whose cost falls after its delay slot.
    branch: Option<(u64, Obstacle, u8)>,
    /// When the last instruction in flight writes back.
    busy_until: Cycles,
}

impl InOrderPipeline {
    pub(crate) fn new(design: InOrder, now: Cycles) -> Self {
        let (registers, units) = (Table::filled(Ready::default()), Default::default());
        Self {
            design,
            cycle: now,
            others: 0,
            slots: 0,
            lanes: 0,
            registers,
            units,
            branch: None,
            busy_until: now,
        }
    }

    /// Each instruction of a cycle has a tick of its own.
    #[inline]
    pub(crate) fn clock(&self) -> Ticks {
        self.cycle * TICKS_PER_CYCLE + Ticks::from(self.others)
    }

    #[inline]
    pub(crate) fn pause(&mut self, cycles: Cycles) {
        if cycles != 0 {
            (self.cycle, self.others, self.slots, self.lanes) = (self.cycle + cycles, 0, 0, 0);
        }
    }

    pub(crate) fn drain(&mut self) {
        self.pause(self.busy_until.saturating_sub(self.cycle));
    }

    #[inline(always)]
    pub(crate) fn issue(&mut self, arrival: &Arrival<'_>, books: &mut Books) {
        let &Arrival { number, site, retired, fetch, data, .. } = arrival;
        let (front_end, back_end) =
            (self.design.front_end.len() as Cycles, self.design.back_end.len() as Cycles);
        if number == 0 || fetch.total() != 0 {
            self.wait_for_fetch(arrival, books);
        }
        let (site, window) = (&mut books.totals.sites[site as usize], &mut books.window);
        let Some(plan) = &mut site.plan else { return };
        if plan.divides != 0 {
            self.time_division(plan, arrival);
        }
        let mut lose = |cause, obstacle, start, cycles| {
            if cycles != 0 {
                window.wait(number, Wait { cause, obstacle, start, cycles });
                site.cost.cycles[cause] += cycles;
            }
        };
        let latency = Cycles::from(plan.timing.latency);

        let (operands, needed) = self.demands(plan, latency.max(back_end));
        let has_room = !plan.goes_first & (plan.slots <= self.slots) & (plan.lanes <= self.lanes);
        let earliest = self.cycle + Cycles::from(!has_room);
        let cycle = earliest.max(needed);
        if cycle > self.cycle + 1 {
            let (cause, obstacle) = self.obstacle(plan, operands, cycle);
            lose(cause, obstacle, self.cycle + 1, cycle - self.cycle - 1);
        }
        let is_first = cycle != self.cycle;
        let (others, slots, lanes) = match is_first {
            true => (0, self.design.issue_width, self.design.float_lanes),
            false => (self.others + 1, self.slots, self.lanes),
        };
        (self.cycle, self.others) = (cycle, others);
        (self.slots, self.lanes) =
            if plan.goes_last { (0, 0) } else { (slots - plan.slots, lanes - plan.lanes) };

        // A miss, and each further part of a long transfer, hold up all that follows.
        let bytes: Cycles = retired.transfers.iter().map(|transfer| Cycles::from(transfer.size)).sum();
        let more_beats = bytes.saturating_sub(1) >> plan.width;
        let held = data.total() + more_beats;
        if held != 0 {
            lose(Cause::Tlb, Obstacle::Event, cycle + 1, data.tlb.into());
            lose(Cause::DataCache, Obstacle::Event, cycle + 1 + Cycles::from(data.tlb), data.cache.into());
            let obstacle = Obstacle::Unit(Unit::Memory, number);
            lose(Cause::Structural, obstacle, cycle + 1 + data.total(), more_beats);
            self.pause(held);
        }
        let started = cycle.max(operands + Cycles::from(plan.slack));
        self.reserve(plan, number, started + data.total(), more_beats);

        site.cost.cycles[Cause::Issue] += Cycles::from(is_first);
        let record = &mut window[number];
        record.fetch = earliest - front_end - fetch.total();
        record.decode = earliest - front_end + 1;
        (record.execute, record.started) = (cycle, started);
        record.memory = cycle + held + (latency + 2).saturating_sub(back_end).max(1);
        record.write_back = record.memory + back_end - 2;
        self.busy_until = self.busy_until.max(record.write_back);
        if arrival.verdict.is_some() || self.branch.is_some() {
            self.steer(arrival, books);
        }
    }

    #[cold]
    fn wait_for_fetch(&mut self, &Arrival { number, fetch, .. }: &Arrival<'_>, books: &mut Books) {
        let front_end = self.design.front_end.len() as Cycles;
        if number == 0 {
            books.charge(number, Cause::Fill, front_end);
            self.pause(front_end);
        }
        let (start, tlb) = (self.cycle + 2 - front_end, Cycles::from(fetch.tlb));
        books.lose(number, Cause::Tlb, Obstacle::Event, start, tlb);
        books.lose(number, Cause::InstructionCache, Obstacle::Event, start + tlb, fetch.cache.into());
        self.pause(fetch.total());
    }

    #[inline]
    fn time_division(&self, plan: &mut Plan, arrival: &Arrival<'_>) {
        let ((least, most), width) = (self.design.divide_range.unwrap_or_default(), u32::from(plan.divides));
        let quotient = plan.targets().last().map_or(0, |register| register.value(arrival.retired.registers));
        let magnitude = ((quotient << (64 - width)) as i64 >> (64 - width)).unsigned_abs();
        let latency = least + (u32::from(most - least) * (64 - magnitude.leading_zeros()) / width) as u8;
        (plan.timing.latency, plan.timing.repeat, plan.computing) = (latency, latency, latency);
    }

    /// The first cycle in which its operands let it issue, and the first in which everything does.
    /// Its results, which take `writing` cycles, must not arrive before earlier ones.
    #[inline(always)]
    fn demands(&self, plan: &Plan, writing: Cycles) -> (Cycles, Cycles) {
        let (mut operands, mut results) = (0, 0);
        for &(register, slack) in plan.sources() {
            operands = self.registers[register.index()].0.saturating_sub(slack.into()).max(operands);
        }
        for register in plan.targets() {
            results = self.registers[register.index()].0.max(results);
        }
        (operands, operands.max(results.saturating_sub(writing)).max(self.units[plan.timing.unit as usize].0))
    }

    /// The last of the things that it waits for until `cycle`.
    #[inline]
    fn obstacle(&self, plan: &Plan, operands: Cycles, cycle: Cycles) -> (Cause, Obstacle) {
        let ready = |register: Register| self.registers[register.index()];
        let Ready(free, user) = self.units[plan.timing.unit as usize];
        let (cause, register) = if operands == cycle {
            let last = plan.sources().iter().find(|&&(it, slack)| ready(it).0 == cycle + Cycles::from(slack));
            (Cause::Raw, last.map(|&(register, _)| register))
        } else if free == cycle {
            return (Cause::Structural, Obstacle::Unit(plan.timing.unit, user));
        } else {
            (Cause::Waw, plan.targets().iter().copied().max_by_key(|&register| ready(register).0))
        };
        (cause, register.map_or(Obstacle::Event, |register| Obstacle::Register(register, ready(register).1)))
    }

    /// Books its unit, and says when its results will be ready.
    #[inline(always)]
    fn reserve(&mut self, plan: &Plan, number: u64, started: Cycles, more_beats: Cycles) {
        if plan.books_unit {
            self.units[plan.timing.unit as usize] =
                Ready(self.cycle + Cycles::from(plan.timing.repeat), number);
        }
        let (loaded, latency) = (Cycles::from(plan.loaded), Cycles::from(plan.timing.latency));
        for (register, place) in plan.targets().iter().zip(1..) {
            let wait = match more_beats {
                _ if place > loaded => plan.computing.into(),
                0 => latency,
                _ => latency + ((more_beats + 1) * place).div_ceil(loaded) - 1,
            };
            self.registers[register.index()] = Ready(started + wait, number);
        }
    }

    #[inline]
    fn steer(&mut self, arrival: &Arrival<'_>, books: &mut Books) {
        let (mut due, retired) = (self.branch.take(), arrival.retired);
        if let Some((verdict, jump)) = arrival.verdict.zip(retired.jump) {
            let ((has_slot, skips_slot), design) = (arrival.slot(), &self.design);
            let (obstacle, cycles) = match verdict {
                Verdict::Right if skips_slot => (Obstacle::SkippedSlot, 1),
                Verdict::Right if retired.summary.flow.is_some_and(|flow| flow.target.is_none()) => {
                    (Obstacle::Branch(verdict), design.indirect_branch.max(design.taken_branch))
                }
                Verdict::Right => (Obstacle::Branch(verdict), u8::from(jump.taken) * design.taken_branch),
                Verdict::LateTarget => {
                    (Obstacle::Branch(verdict), design.late_target.max(design.taken_branch))
                }
                Verdict::Unpredicted | Verdict::Wrong => (Obstacle::Branch(verdict), design.misprediction),
            };
            *if has_slot { &mut self.branch } else { &mut due } = Some((arrival.number, obstacle, cycles));
        }
        let Some((number, obstacle, cycles)) = due else { return };
        // What follows a taken branch comes from another fetch, and cannot issue beside it.
        if retired.registers.pc != retired.pc.wrapping_add(4) {
            (self.slots, self.lanes) = (0, 0);
        }
        books.lose(number, Cause::Control, obstacle, self.cycle + 1, cycles.into());
        self.pause(cycles.into());
    }
}
