//! The classic pipeline. A later instruction can take the way into MEM from an earlier one, so this
//! is run a cycle at a time, back to front, until each new instruction has left ID.

mod interlocks;
mod stages;

use orrery_isa::timing::Unit;
use orrery_isa::{Class, Cycles, NEVER, Slot, SlotSet};
use serde::{Deserialize, Serialize};

use crate::design::{BranchStage, FiveStage, Interlocks, Scheme};
use crate::memory::Delay;
use crate::operation::mips;
use crate::simulator::{Arrival, Books};
use crate::window::{self, Obstacle, Window};
use crate::{Cause, InstructionSet, Verdict};
use stages::{Flight, Stages};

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
        Self { stages: Stages::new(design, now), set, updates_cost, fetch: now + 1, redirect: None }
    }

    /// A miss counts as soon as its instruction issues.
    #[inline]
    pub(crate) fn clock(&self) -> Cycles {
        self.stages.cycle + self.stages.misses_due
    }

    pub(crate) fn pause(&mut self, cycles: Cycles, window: &mut Window) {
        let end = self.clock() + cycles;
        while self.clock() < end && !self.stages.is_empty() {
            self.stages.tick(1, window);
        }
        self.stages.cycle += end - self.clock();
        self.fetch += cycles;
    }

    pub(crate) fn drain(&mut self, window: &mut Window) {
        while !self.stages.is_empty() {
            self.stages.tick(1, window);
        }
        self.fetch = self.fetch.max(self.stages.cycle);
    }

    #[inline]
    pub(crate) fn issue(&mut self, arrival: &Arrival<'_>, books: &mut Books) {
        let number = arrival.number;
        // An instruction that keeps losing its turn for MEM must not fall out of the window.
        while let Some(old) = number.checked_sub(window::LENGTH / 2)
            && books.window[old].write_back == NEVER
        {
            self.stages.tick(1, &mut books.window);
            books.charge(old, Cause::Structural, 1);
        }
        self.fetch(arrival, books);
        self.fetch = self.stages.cycle + 1;
        books.window[number].decode = self.fetch;

        let flight = self.flight(arrival);
        let (mut span, mut update) = (1, self.update(arrival));
        loop {
            let was_quiet = self.stages.tick(span, &mut books.window);
            if let Some((culprit, cause)) = self.stages.hold_in_decode(&flight, span, &mut books.window) {
                books.charge(culprit, cause, span);
                span = if was_quiet { self.stages.quiet_cycles() } else { 1 };
            } else if let Some(obstacle) = update.take() {
                books.lose(number, Cause::Control, obstacle, self.stages.cycle + 1, 1);
            } else {
                break;
            }
        }
        books.charge(number, Cause::Issue, 1);
        if arrival.data.total() != 0 {
            books.charge(number, Cause::Tlb, arrival.data.tlb.into());
            books.charge(number, Cause::DataCache, arrival.data.cache.into());
        }
        self.stages.enter(flight, &mut books.window);
        self.steer(arrival);
    }

    /// Runs until the instruction is about to enter ID.
    #[inline]
    fn fetch(&mut self, arrival: &Arrival<'_>, books: &mut Books) {
        let number = arrival.number;
        if number == 0 {
            self.stages.tick(1, &mut books.window);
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
                self.stages.tick(1, &mut books.window);
                books.lose(branch, Cause::Control, obstacle, self.stages.cycle, 1);
            }
        }
        books.window[number].fetch = self.fetch;
        let Delay { tlb, cache } = arrival.fetch;
        for (cause, cycles) in [(Cause::Tlb, tlb), (Cause::InstructionCache, tlb + cache)] {
            while self.stages.cycle < self.fetch + Cycles::from(cycles) {
                self.stages.tick(1, &mut books.window);
                books.lose(number, cause, Obstacle::Event, self.stages.cycle, 1);
            }
        }
    }

    #[inline]
    fn flight(&self, arrival: &Arrival<'_>) -> Flight {
        let (design, operation, word) = (&self.stages.design, &arrival.operation, arrival.retired.word);
        let mut flight = Flight {
            number: arrival.number,
            reads: operation.reads,
            writes: operation.writes,
            stored: if operation.is_store() { operation.late } else { 0 },
            unready: operation.writes,
            loaded: operation.loaded,
            class: operation.class,
            unit: match design.timing(operation.class).unit {
                Unit::Memory => Unit::Alu,
                unit => unit,
            },
            has_immediate: false,
            is_unforwarded: false,
            miss: arrival.data,
        };
        if self.set != InstructionSet::Mips || design.interlocks == Interlocks::Textbook {
            return flight;
        }
        // Neither tool has an interlock on the FPU's condition.
        flight.reads &= !mips::CONDITIONS;
        flight.writes &= !mips::CONDITIONS;
        flight.has_immediate = mips::has_immediate(word);
        match design.interlocks {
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
        flight
    }

    #[inline]
    fn update(&self, arrival: &Arrival<'_>) -> Option<Obstacle> {
        let verdict = arrival.verdict.filter(|_| self.updates_cost)?;
        matches!(verdict, Verdict::Wrong | Verdict::LateTarget).then_some(Obstacle::Branch(verdict))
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
