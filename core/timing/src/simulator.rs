//! A design at work: it passes each instruction to the caches, the predictor and the pipeline.

use orrery_isa::observe::{Model, Retired, Trap};
use orrery_isa::timing::{TICKS_PER_CYCLE, Ticks};
use orrery_isa::{Cycles, Delay as Slot};
use serde::{Deserialize, Serialize};

use crate::design::{Core, Design};
use crate::five_stage::FiveStagePipeline;
use crate::in_order::InOrderPipeline;
use crate::memory::{Delay, Hierarchy};
use crate::row::Drawing;
use crate::window::{self, Obstacle, Wait, Window};
use crate::{ByCause, Cache, Cause, InstructionSet, Names, Predictor, Row, Sample, Totals, Verdict};

/// An instruction on its way into a pipeline, with all that the rest of the model has found out.
pub(crate) struct Arrival<'a> {
    pub(crate) number: u64,
    pub(crate) retired: &'a Retired<'a>,
    pub(crate) site: u32,
    pub(crate) fetch: Delay,
    pub(crate) data: Delay,
    pub(crate) verdict: Option<Verdict>,
}

impl Arrival<'_> {
    /// Whether the next instruction is this one's delay slot, and whether such a slot is skipped.
    #[inline]
    pub(crate) fn slot(&self) -> (bool, bool) {
        let Some(jump) = self.retired.jump else { return (false, false) };
        (jump.branch.runs_slot(jump.taken), jump.branch.delay == Slot::IfTaken && !jump.taken)
    }
}

/// What a pipeline writes down.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Books {
    pub(crate) window: Window,
    pub(crate) totals: Totals,
}

impl Books {
    /// Charges cycles of the clock to an instruction.
    #[inline]
    pub(crate) fn charge(&mut self, number: u64, cause: Cause, cycles: Cycles) {
        self.totals.charge(self.window[number].site, cause, cycles);
    }

    /// Notes a wait that holds up the whole pipeline.
    #[inline]
    pub(crate) fn lose(
        &mut self,
        number: u64,
        cause: Cause,
        obstacle: Obstacle,
        start: Cycles,
        cycles: Cycles,
    ) {
        if cycles != 0 {
            self.window.wait(number, Wait { cause, obstacle, start, cycles });
            self.charge(number, cause, cycles);
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Pipeline {
    FiveStage(Box<FiveStagePipeline>),
    InOrder(Box<InOrderPipeline>),
}

impl Pipeline {
    /// The guest's clock stands at the cycle in which the last instruction issued.
    #[inline]
    fn clock(&self) -> Ticks {
        match self {
            Self::FiveStage(pipeline) => pipeline.clock() * TICKS_PER_CYCLE,
            Self::InOrder(pipeline) => pipeline.clock(),
        }
    }

    /// Lets cycles pass in which nothing issues.
    fn pause(&mut self, cycles: Cycles, window: &mut Window) {
        match self {
            Self::FiveStage(pipeline) => pipeline.pause(cycles, window),
            Self::InOrder(pipeline) => pipeline.pause(cycles),
        }
    }

    /// Lets every instruction finish.
    fn drain(&mut self, window: &mut Window) {
        match self {
            Self::FiveStage(pipeline) => pipeline.drain(window),
            Self::InOrder(pipeline) => pipeline.drain(),
        }
    }
}

/// A detailed model and all its state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Simulator {
    design: Design,
    set: InstructionSet,
    pipeline: Pipeline,
    memory: Hierarchy,
    predictor: Predictor,
    books: Books,
    /// The cycles before it started, and those that the core has slept since.
    idle: Cycles,
    /// The last instruction used a device, whose time the machine adds.
    used_device: bool,
}

impl Simulator {
    /// How many of the latest instructions [`Self::rows`] can give.
    pub const WINDOW: u64 = window::LENGTH;

    /// With empty caches, and a pipeline that starts to fill after cycle `now`. The design must
    /// have passed its [check](Design::check).
    pub fn new(design: Design, set: InstructionSet, now: Cycles) -> Self {
        let pipeline = match &design.core {
            Core::FiveStage(core) => Pipeline::FiveStage(
                FiveStagePipeline::new(*core, design.prediction.predictor, set, now).into(),
            ),
            Core::InOrder(core) => Pipeline::InOrder(InOrderPipeline::new(core.clone(), now).into()),
        };
        Self {
            set,
            pipeline,
            memory: Hierarchy::new(design.memory),
            predictor: Predictor::new(design.prediction),
            books: Books { window: Window::new(), totals: Totals::default() },
            idle: now,
            used_device: false,
            design,
        }
    }

    pub fn design(&self) -> &Design {
        &self.design
    }

    /// How many instructions it has been fed, which is the number of the next.
    pub fn instructions(&self) -> u64 {
        self.books.window.end
    }

    /// Each cycle that each instruction has waited for a cause of its own, and not merely behind
    /// another. Several can wait at once, so this can exceed what [`Self::totals`] charges.
    pub fn stalls(&self) -> ByCause {
        self.books.window.stalls
    }

    pub fn totals(&self) -> &Totals {
        &self.books.totals
    }

    /// Those of `l1i`, `l1d`, `l2`, `itlb`, `dtlb` and `l2tlb` that the design has.
    pub fn caches(&self) -> impl Iterator<Item = (&'static str, &Cache)> {
        self.memory.caches()
    }

    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    /// The instructions from number `first` on that are still in the window. Those in flight are
    /// drawn as they will go if nothing follows them.
    pub fn rows(&self, first: u64, names: &dyn Names) -> Vec<Row> {
        let (mut pipeline, mut window) = (self.pipeline.clone(), self.books.window.clone());
        pipeline.drain(&mut window);
        let drawing = Drawing::new(&self.design.core, &window, &self.books, names);
        window.numbers().filter(|&number| number >= first).map(|number| drawing.row(number)).collect()
    }

    /// Catches up with time that has passed outside the model.
    #[inline]
    fn catch_up(&mut self, now: Ticks) {
        let cycle = self.pipeline.clock() / TICKS_PER_CYCLE;
        let gap = (now / TICKS_PER_CYCLE).saturating_sub(cycle);
        if gap != 0 {
            self.pause(gap, self.used_device.then_some(Cause::Device));
        }
    }

    #[cold]
    fn pause(&mut self, cycles: Cycles, cause: Option<Cause>) {
        let start = self.pipeline.clock() / TICKS_PER_CYCLE + 1;
        match cause.zip(self.instructions().checked_sub(1)) {
            Some((cause, last)) => self.books.lose(last, cause, Obstacle::Event, start, cycles),
            None => self.idle += cycles,
        }
        self.pipeline.pause(cycles, &mut self.books.window);
    }

    #[cold]
    fn sample(&mut self) {
        self.books.totals.add_sample(Sample {
            instructions: self.instructions(),
            cycles: self.pipeline.clock() / TICKS_PER_CYCLE - self.idle,
            caches: self.memory.caches().map(|(_, cache)| cache.counts()).collect(),
            branches: self.predictor.counts(),
        });
    }
}

impl Model for Simulator {
    fn retire(&mut self, retired: &Retired<'_>) -> Ticks {
        self.catch_up(retired.start);
        let place = self.books.totals.visit(&self.design.core, self.set, retired);
        let (site, number) = (&mut self.books.totals.sites[place as usize], self.books.window.open());
        let record = &mut self.books.window[number];
        site.cost.instructions += 1;
        (record.pc, record.word, record.site, record.address) = (retired.pc, retired.word, place, None);
        for (result, register) in record.results.iter_mut().zip(site.results) {
            let Some(register) = register else { break };
            *result = register.value(retired.registers);
        }

        let fetch = self.memory.fetch(retired);
        let mut arrival =
            Arrival { number, site: place, retired, fetch, data: Delay::default(), verdict: None };
        self.used_device = false;
        if let Some(first) = retired.transfers.first() {
            let (delay, misses) = self.memory.transfer(retired, retired.start / TICKS_PER_CYCLE);
            (arrival.data, record.address, self.used_device) = (delay, Some(first.address), first.is_device);
            site.cost.misses += misses;
        }
        if let Some(jump) = &retired.jump {
            arrival.verdict = Some(self.predictor.judge(retired.pc, retired.summary.flow, *jump));
            site.cost.mispredictions += u64::from(arrival.verdict == Some(Verdict::Wrong));
        }
        match &mut self.pipeline {
            Pipeline::FiveStage(pipeline) => pipeline.issue(&arrival, &mut self.books),
            Pipeline::InOrder(pipeline) => pipeline.issue(&arrival, &mut self.books),
        }
        if self.books.totals.wants_sample(number + 1) {
            self.sample();
        }
        self.pipeline.clock().saturating_sub(retired.start)
    }

    fn trap(&mut self, trap: &Trap<'_>) -> Ticks {
        self.catch_up(trap.start);
        let cycles = match &self.design.core {
            // A teaching machine's system call is an instruction like any other.
            Core::FiveStage(_) if trap.is_served => 0,
            Core::FiveStage(core) => core.exception,
            Core::InOrder(core) => core.exception,
        };
        self.pause(cycles.into(), Some(Cause::Exception));
        self.pipeline.clock().saturating_sub(trap.start)
    }

    fn finish(&mut self, now: Ticks) -> Ticks {
        let Some(last) = self.instructions().checked_sub(1) else { return 0 };
        self.catch_up(now);
        let before = self.pipeline.clock() / TICKS_PER_CYCLE;
        self.pipeline.drain(&mut self.books.window);
        self.books.charge(last, Cause::Fill, self.pipeline.clock() / TICKS_PER_CYCLE - before);
        self.pipeline.clock().saturating_sub(now)
    }
}
