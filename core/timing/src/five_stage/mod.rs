//! The classic pipeline. A later instruction can take the way into MEM from an earlier one, so this
//! is run a cycle at a time, back to front, until each new instruction has left ID.

mod interlocks;
mod stages;

use orrery_isa::{Class, Cycles, NEVER, Slot, SlotSet};
use serde::{Deserialize, Serialize};

use crate::design::{BranchStage, FiveStage, Interlocks, Scheme};
use crate::memory::Delay;
use crate::operation::{Operation, mips};
use crate::simulator::{Arrival, Books};
use crate::window::{self, Obstacle, Window};
use crate::{Cause, InstructionSet, Verdict};
use interlocks::Hold;
use stages::{Flight, Id, Stages};

const MOST_IN_FLIGHT: u64 = window::LENGTH / 2;

/// A branch that fetching must wait for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Redirect {
    branch: u64,
    stage: BranchStage,
    obstacle: Obstacle,
    /// The number of the first instruction to be fetched after it.
    target: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FiveStagePipeline {
    stages: Stages,
    /// For each class.
    lanes: [usize; Class::ALL.len()],
    set: InstructionSet,
    /// A change to the target buffer keeps its branch in ID for another cycle.
    updates_cost: bool,
    /// The cycle from which IF is free.
    fetch: Cycles,
    redirect: Option<Redirect>,
}

impl FiveStagePipeline {
    pub(crate) fn new(design: FiveStage, scheme: Scheme, set: InstructionSet, now: Cycles) -> Self {
        let updates_cost = scheme == Scheme::TargetBuffer;
        let stages = Stages::new(design, now);
        Self {
            lanes: Class::ALL.map(|class| stages.lane_of(class)),
            stages,
            set,
            updates_cost,
            fetch: now + 1,
            redirect: None,
        }
    }

    /// A miss counts as soon as its instruction issues.
    #[inline]
    pub(crate) fn clock(&self) -> Cycles {
        self.stages.cycle + self.stages.misses_due
    }

    pub(crate) fn pause(&mut self, cycles: Cycles, window: &mut Window) {
        let end = self.clock() + cycles;
        while self.clock() < end && !self.stages.is_empty() {
            self.stages.tick(window);
        }
        self.stages.cycle += end - self.clock();
        self.fetch += cycles;
    }

    pub(crate) fn drain(&mut self, window: &mut Window) {
        while !self.stages.is_empty() {
            self.stages.tick(window);
        }
        self.fetch = self.fetch.max(self.stages.cycle);
    }

    #[inline(always)]
    pub(crate) fn issue(&mut self, arrival: &Arrival<'_>, books: &mut Books) {
        let &Arrival { number, site, fetch, data, .. } = arrival;
        books.window[number].fetch = self.fetch;
        if number == 0
            || self.redirect.is_some()
            || fetch.total() != 0
            || self.is_crowded(number, &books.window)
        {
            self.fetch(arrival, books);
        }
        self.fetch = self.stages.cycle + 1;
        books.window[number].decode = self.fetch;

        let id = self.board(arrival, &books.totals.sites[site as usize].operation);
        self.stages.tick(&mut books.window);
        if !self.stages.is_plainly_free(&self.stages[id]) {
            self.wait_in_decode(id, books);
        }
        if let Some(verdict @ (Verdict::Wrong | Verdict::LateTarget)) = arrival.verdict
            && self.updates_cost
        {
            books.lose(number, Cause::Control, Obstacle::Branch(verdict), self.stages.cycle + 1, 1);
            self.tick(books);
            self.wait_in_decode(id, books);
        }
        books.totals.charge(site, Cause::Issue, 1);
        if data.total() != 0 {
            books.totals.charge(site, Cause::Tlb, data.tlb.into());
            books.totals.charge(site, Cause::DataCache, data.cache.into());
        }
        self.stages.enter(id, &mut books.window);
        self.steer(arrival);
    }

    #[inline(never)]
    fn tick(&mut self, books: &mut Books) {
        self.stages.tick(&mut books.window);
    }

    #[inline(never)]
    fn wait_in_decode(&mut self, id: Id, books: &mut Books) {
        while let Some(hold) = self.stages.hold_in_decode(&self.stages[id]) {
            let (cause, obstacle) = match hold {
                Hold::Hazard(hazard) => hazard,
                Hold::Behind((culprit, cause)) => {
                    books.charge(culprit, cause, 1);
                    self.tick(books);
                    continue;
                }
            };
            // But for WinMIPS64's, no wait ends before the instruction that is waited for gets to MEM.
            let awaited = match obstacle {
                _ if self.stages.design.interlocks == Interlocks::WinMips64 => None,
                Obstacle::Register(_, other) | Obstacle::Unit(_, other) => Some(other),
                _ => None,
            };
            let (start, mut cycles) = (self.stages.cycle + 1, 0);
            while cycles == 0 || awaited.is_some_and(|other| books.window[other].memory == NEVER) {
                cycles += self.stages.tick_or_skip(&mut books.window);
            }
            books.lose(self.stages[id].number, cause, obstacle, start, cycles);
        }
    }

    /// Whether an instruction that keeps losing its turn for MEM is about to fall out of the window.
    #[inline]
    fn is_crowded(&self, number: u64, window: &Window) -> bool {
        self.stages.due != NEVER
            && number >= MOST_IN_FLIGHT
            && window[number - MOST_IN_FLIGHT].write_back == NEVER
    }

    /// Runs until the instruction is about to enter ID.
    #[inline(never)]
    fn fetch(&mut self, arrival: &Arrival<'_>, books: &mut Books) {
        let number = arrival.number;
        while self.is_crowded(number, &books.window) {
            self.tick(books);
            books.charge(number - MOST_IN_FLIGHT, Cause::Structural, 1);
        }
        if number == 0 {
            self.tick(books);
            books.charge(number, Cause::Fill, 1);
        }
        if let Some(Redirect { branch, stage, obstacle, .. }) =
            self.redirect.take_if(|it| it.target == number)
        {
            loop {
                let record = &books.window[branch];
                let resolved = match stage {
                    BranchStage::Id => record.execute,
                    BranchStage::Ex => record.memory,
                    BranchStage::Mem => record.write_back,
                };
                if resolved <= self.stages.cycle {
                    self.fetch = self.fetch.max(resolved);
                    break;
                }
                self.tick(books);
                books.lose(branch, Cause::Control, obstacle, self.stages.cycle, 1);
            }
            // EduMIPS64's squashed instruction keeps its place in ID while the branch is held in EX.
            let has_bubble = self.stages.design.interlocks == Interlocks::EduMips64 && branch + 1 == number;
            while has_bubble && books.window[branch].memory == NEVER {
                self.tick(books);
                books.charge(branch, Cause::Structural, 1);
            }
        }
        books.window[number].fetch = self.fetch;
        let Delay { tlb, cache } = arrival.fetch;
        for (cause, cycles) in [(Cause::Tlb, tlb), (Cause::InstructionCache, tlb + cache)] {
            while self.stages.cycle < self.fetch + Cycles::from(cycles) {
                self.tick(books);
                books.lose(number, cause, Obstacle::Event, self.stages.cycle, 1);
            }
        }
    }

    /// Describes the instruction to the stages.
    #[inline(always)]
    fn board(&mut self, arrival: &Arrival<'_>, operation: &Operation) -> Id {
        let (id, interlocks, word) =
            (arrival.number as Id, self.stages.design.interlocks, arrival.retired.word);
        let flight = &mut self.stages.flights[usize::from(id)];
        *flight = Flight {
            number: arrival.number,
            reads: operation.reads,
            writes: operation.writes,
            stored: if operation.is_store() { operation.late } else { 0 },
            unready: operation.writes,
            loaded: operation.loaded,
            done: 0,
            class: operation.class,
            lane: self.lanes[operation.class as usize],
            has_immediate: false,
            is_unforwarded: false,
            miss: arrival.data,
        };
        if interlocks == Interlocks::Textbook || self.set != InstructionSet::Mips {
            return id;
        }
        // Neither tool has an interlock on the FPU's condition.
        flight.reads &= !mips::CONDITIONS;
        flight.writes &= !mips::CONDITIONS;
        flight.has_immediate = mips::has_immediate(word);
        match interlocks {
            Interlocks::WinMips64 if mips::is_idle_move(word, arrival.retired.registers) => {
                flight.unready = 0
            }
            Interlocks::EduMips64 if operation.class == Class::System && mips::is_numbered_call(word) => {
                const ARGUMENTS: SlotSet = Slot(14).bit();
                const RESULT: SlotSet = Slot(1).bit();
                (flight.reads, flight.writes, flight.unready) = (ARGUMENTS, RESULT, RESULT);
                flight.is_unforwarded = true;
            }
            _ => {}
        }
        id
    }

    #[inline]
    fn steer(&mut self, arrival: &Arrival<'_>) {
        let (Some(verdict), (has_slot, skips_slot)) = (arrival.verdict, arrival.slot()) else { return };
        let (stage, obstacle) = match verdict {
            Verdict::Right if skips_slot => (BranchStage::Id, Obstacle::SkippedSlot),
            Verdict::Right => return,
            Verdict::LateTarget => (BranchStage::Id, Obstacle::Branch(verdict)),
            Verdict::Unpredicted | Verdict::Wrong => {
                (self.stages.design.branch_stage, Obstacle::Branch(verdict))
            }
        };
        let (branch, target) = (arrival.number, arrival.number + 1 + u64::from(has_slot));
        self.redirect = Some(Redirect { branch, stage, obstacle, target });
    }
}
