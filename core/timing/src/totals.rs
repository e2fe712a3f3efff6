//! Where the cycles went: for the whole run, for each instruction, and over time.

use std::ops::{AddAssign, Index, IndexMut};

use orrery_isa::Cycles;
use orrery_isa::observe::Retired;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::design::Core;
use crate::in_order::Plan;
use crate::operation::Operation;
use crate::{BranchCounts, CacheCounts, InstructionSet, Register};

/// Instructions beyond these many share one entry.
const MAX_SITES: usize = 1 << 17;
const MAX_SAMPLES: usize = 256;

/// What a cycle was spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// An instruction issued.
    Issue,
    Raw,
    Waw,
    War,
    Structural,
    Control,
    InstructionCache,
    DataCache,
    Tlb,
    Exception,
    Device,
    /// Filling the pipeline at the start, and emptying it at the end.
    Fill,
}

impl Cause {
    pub const ALL: [Self; 12] = {
        use Cause::*;
        [Issue, Raw, Waw, War, Structural, Control, InstructionCache, DataCache, Tlb, Exception, Device, Fill]
    };

    /// Its name in statistics, and in a sentence.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Issue => ("issue", "issue"),
            Self::Raw => ("raw", "RAW"),
            Self::Waw => ("waw", "WAW"),
            Self::War => ("war", "WAR"),
            Self::Structural => ("structural", "structural"),
            Self::Control => ("control", "control"),
            Self::InstructionCache => ("instruction_cache", "instruction cache"),
            Self::DataCache => ("data_cache", "data cache"),
            Self::Tlb => ("tlb", "TLB"),
            Self::Exception => ("exception", "exception"),
            Self::Device => ("device", "device"),
            Self::Fill => ("fill", "fill and drain"),
        }
    }

    pub fn is_stall(self) -> bool {
        !matches!(self, Self::Issue | Self::Fill)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ByCause([Cycles; Cause::ALL.len()]);

impl ByCause {
    pub fn total(&self) -> Cycles {
        self.0.iter().sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Cause, Cycles)> + use<> {
        Cause::ALL.into_iter().zip(self.0)
    }
}

impl Index<Cause> for ByCause {
    type Output = Cycles;

    #[inline]
    fn index(&self, cause: Cause) -> &Cycles {
        &self.0[cause as usize]
    }
}

impl IndexMut<Cause> for ByCause {
    #[inline]
    fn index_mut(&mut self, cause: Cause) -> &mut Cycles {
        &mut self.0[cause as usize]
    }
}

/// What an instruction, or any group of them, has cost. Each cycle is charged once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    pub instructions: u64,
    pub cycles: ByCause,
    /// In the first-level data cache.
    pub misses: u64,
    pub mispredictions: u64,
}

impl Cost {
    pub fn cycles_per_instruction(&self) -> f64 {
        self.cycles.total() as f64 / self.instructions.max(1) as f64
    }
}

impl AddAssign<&Cost> for Cost {
    fn add_assign(&mut self, other: &Self) {
        self.instructions += other.instructions;
        self.misses += other.misses;
        self.mispredictions += other.mispredictions;
        other.cycles.iter().for_each(|(cause, cycles)| self.cycles[cause] += cycles);
    }
}

/// The counts up to some point of the run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub instructions: u64,
    /// Without those spent idle.
    pub cycles: Cycles,
    /// In the order of [`Simulator::caches`](crate::Simulator::caches).
    pub caches: Vec<CacheCounts>,
    pub branches: BranchCounts,
}

/// An instruction of the program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Site {
    pc: u64,
    word: u32,
    /// The site that came next, last time.
    successor: u32,
    pub(crate) operation: Operation,
    /// The first two registers that it writes.
    pub(crate) results: [Option<Register>; 2],
    pub(crate) plan: Option<Plan>,
    pub(crate) cost: Cost,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub(crate) sites: Vec<Site>,
    /// Made again from `sites` when it is found empty.
    #[serde(skip)]
    places: FxHashMap<(u64, u32), u32>,
    last: u32,
    samples: Vec<Sample>,
    /// The log of the instructions between samples.
    sample_bits: u32,
}

impl Totals {
    /// The CPI stack.
    pub fn overall(&self) -> Cost {
        let mut total = Cost::default();
        self.sites.iter().for_each(|site| total += &site.cost);
        total
    }

    /// Each instruction's address, word and cost, in the order that they first ran.
    pub fn by_instruction(&self) -> impl Iterator<Item = (u64, u32, &Cost)> {
        self.sites.iter().take(MAX_SITES).map(|site| (site.pc, site.word, &site.cost))
    }

    /// At most a few hundred, evenly spaced in instructions.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    #[inline]
    pub(crate) fn charge(&mut self, site: u32, cause: Cause, cycles: Cycles) {
        self.sites[site as usize].cost.cycles[cause] += cycles;
    }

    /// Finds or adds the instruction's site.
    #[inline]
    pub(crate) fn visit(&mut self, core: &Core, set: InstructionSet, instruction: &Retired<'_>) -> u32 {
        let is_here = |place: u32| {
            self.sites
                .get(place as usize)
                .is_some_and(|site| (site.pc, site.word) == (instruction.pc, instruction.word))
        };
        self.last = match self.sites.get(self.last as usize) {
            _ if is_here(self.last + 1) => self.last + 1,
            Some(last) if is_here(last.successor) => last.successor,
            _ => self.look_up(core, set, instruction),
        };
        self.last
    }

    #[inline(never)]
    fn look_up(&mut self, core: &Core, set: InstructionSet, instruction: &Retired<'_>) -> u32 {
        let &Retired { pc, word, .. } = instruction;
        if self.places.is_empty() {
            self.places.extend(self.sites.iter().take(MAX_SITES).map(|site| (site.pc, site.word)).zip(0..));
        }
        let place = self.places.get(&(pc, word)).copied().unwrap_or_else(|| {
            let cost =
                if self.sites.len() > MAX_SITES { self.sites.pop().map(|site| site.cost) } else { None };
            let (place, operation) = (self.sites.len() as u32, Operation::of(set, instruction));
            if self.sites.len() < MAX_SITES {
                self.places.insert((pc, word), place);
            }
            let plan = if let Core::InOrder(core) = core { Some(Plan::new(core, &operation)) } else { None };
            let results = [0, 1].map(|index| Register::each(operation.writes).nth(index));
            self.sites.push(Site {
                pc,
                word,
                successor: 0,
                operation,
                results,
                plan,
                cost: cost.unwrap_or_default(),
            });
            place
        });
        self.sites[self.last as usize].successor = place;
        place
    }

    #[inline]
    pub(crate) fn wants_sample(&self, instructions: u64) -> bool {
        instructions.trailing_zeros() >= self.sample_bits
    }

    pub(crate) fn add_sample(&mut self, sample: Sample) {
        self.samples.push(sample);
        if self.samples.len() == MAX_SAMPLES {
            self.sample_bits += 1;
            self.samples.retain(|sample| sample.instructions.trailing_zeros() >= self.sample_bits);
        }
    }
}
