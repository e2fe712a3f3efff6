//! Caches and TLBs, against a naive cache and against counts worked out by hand.

use std::collections::BTreeSet;

use orrery_isa::observe::{Model, Retired, Transfer};
use orrery_isa::timing::TICKS_PER_CYCLE;
use orrery_isa::{Class, Mode, Registers, Summary};
use orrery_memory::{AccessKind, Privilege};
use orrery_timing::{CacheCounts, Cause, Design, InstructionSet, Simulator};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// An address, and whether it is written.
type Access = (u64, bool);

struct Core {
    model: Simulator,
    ticks: u64,
}

impl Core {
    fn new(settings: &str) -> Self {
        let mut design: Design = serde_json::from_str(r#"{"version": 1, "core": {"InOrder": {}}}"#).unwrap();
        for (key, value) in settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()) {
            design.set(key, value).unwrap();
        }
        design.check().unwrap();
        Self { model: Simulator::new(design, InstructionSet::Mips, 0), ticks: 0 }
    }

    /// Runs a load or a store of a word for each access.
    fn run(mut self, trace: impl IntoIterator<Item = Access>) -> Self {
        let registers = Registers::new(0, Mode::new(Privilege::User, 0));
        for (address, is_write) in trace {
            let (class, kind) =
                if is_write { (Class::Store, AccessKind::Write) } else { (Class::Load, AccessKind::Read) };
            self.ticks += self.model.retire(&Retired {
                pc: 0,
                physical_pc: 0,
                word: is_write.into(),
                mode: registers.mode,
                class,
                summary: &Summary::default(),
                transfers: &[Transfer {
                    kind,
                    address,
                    physical: address,
                    size: 4,
                    value: 0,
                    is_device: false,
                }],
                jump: None,
                raised: false,
                start: self.ticks,
                registers: &registers,
            });
        }
        assert_eq!(self.model.totals().overall().cycles.total(), self.ticks / TICKS_PER_CYCLE);
        self
    }

    fn counts(&self, name: &str) -> CacheCounts {
        self.model.caches().find(|&(known, _)| known == name).unwrap().1.counts()
    }

    /// Compulsory, capacity and conflict.
    fn misses(&self, name: &str) -> [u64; 3] {
        let counts = self.counts(name);
        [counts.compulsory, counts.capacity, counts.conflict]
    }
}

/// A cache as a textbook has it: each set is a list of lines, with the next to go at the front.
struct Naive {
    line: u64,
    ways: usize,
    is_lru: bool,
    writes_back: bool,
    allocates: bool,
    sets: Vec<Vec<(u64, bool)>>,
    /// One set of the same total size, and one of no limit.
    associative: Vec<u64>,
    ever_held: BTreeSet<u64>,
    counts: CacheCounts,
}

impl Naive {
    fn random(random: &mut SmallRng, line: u64) -> Self {
        Self {
            line,
            ways: *[1, 2, 3, 4, 16].choose(random).unwrap(),
            is_lru: random.random(),
            writes_back: random.random(),
            allocates: random.random(),
            sets: vec![Vec::new(); 1 << random.random_range(0..6)],
            associative: Vec::new(),
            ever_held: BTreeSet::new(),
            counts: CacheCounts::default(),
        }
    }

    fn settings(&self, name: &str) -> String {
        let Self { line, ways, allocates, .. } = *self;
        let size = line * (ways * self.sets.len()) as u64;
        let (replacement, write) =
            (if self.is_lru { "lru" } else { "fifo" }, if self.writes_back { "back" } else { "through" });
        format!("_.size={size} _.line={line} _.ways={ways} _.replacement={replacement} _.write={write} _.write_allocate={allocates} ")
            .replace("_.", &format!("{name}."))
    }

    /// Gives the accesses that go on to the next level.
    fn access(&mut self, (address, is_write): Access) -> Vec<Access> {
        let (block, capacity, set_count) =
            (address / self.line, self.ways * self.sets.len(), self.sets.len());
        let (set, mut onward) = (&mut self.sets[block as usize % set_count], Vec::new());
        let found = set.iter().position(|&(held, _)| held == block);
        let is_kept = found.is_some() || !is_write || self.allocates;
        self.counts.accesses += 1;
        self.counts.writes += u64::from(is_write);
        match found {
            Some(way) if self.is_lru => set[way..].rotate_left(1),
            Some(_) => {}
            None if !self.ever_held.contains(&block) => self.counts.compulsory += 1,
            None if !self.associative.contains(&block) => self.counts.capacity += 1,
            None => self.counts.conflict += 1,
        }
        if found.is_none() && is_kept {
            onward.push((address, false));
            set.push((block, false));
            self.ever_held.insert(block);
            if set.len() > self.ways
                && let (victim, true) = set.remove(0)
            {
                self.counts.write_backs += 1;
                onward.push((victim * self.line, true));
            }
        }
        if is_kept || self.associative.contains(&block) {
            self.associative.retain(|&held| held != block);
            self.associative.push(block);
            self.associative.drain(..self.associative.len().saturating_sub(capacity));
        }
        match set.iter_mut().find(|(held, _)| *held == block) {
            Some((_, is_dirty)) if self.writes_back => *is_dirty |= is_write,
            _ if is_write => onward.push((address, true)),
            _ => {}
        }
        onward
    }
}

#[test]
fn two_levels_agree_with_a_naive_cache_on_random_traces() {
    for seed in 0..100 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let line = 4 << random.random_range(0..4);
        let (mut first, mut second) =
            (Naive::random(random, line), Naive::random(random, line << (seed % 2)));
        let (span, mut address) = (64 << random.random_range(0..9), 0);
        let mut step = |_| {
            address = if random.random() {
                random.random_range(0..span) & !3
            } else {
                address + 4 * random.random_range(0..3)
            };
            (address, random.random_ratio(1, 3))
        };
        let trace: Vec<Access> = (0..2000).map(&mut step).collect();

        let settings = first.settings("l1d") + &second.settings("l2") + "l2.latency=5 memory_latency=40";
        let core = Core::new(&settings).run(trace.clone());
        let to_second: Vec<_> = trace.into_iter().flat_map(|access| first.access(access)).collect();
        let to_memory = to_second.iter().flat_map(|&access| second.access(access)).count();
        assert_eq!((core.counts("l1d"), core.counts("l2")), (first.counts, second.counts), "{settings}");
        assert_eq!(
            core.model.stalls()[Cause::DataCache],
            (5 * to_second.len() + 40 * to_memory) as u64,
            "{settings}"
        );
    }
}

fn passes(count: usize, bytes: u64, stride: usize) -> impl Iterator<Item = Access> {
    std::iter::repeat_n((0..bytes).step_by(stride), count).flatten().map(|address| (address, false))
}

#[test]
fn strided_loops_miss_as_worked_out_by_hand() {
    let misses = |ways: &str, trace| {
        Core::new(&format!("l1d.size=1024 l1d.line=32 l1d.ways={ways}")).run(trace).misses("l1d")
    };
    // An array that fits misses once on each of its 32 lines.
    assert_eq!(misses("1", passes(10, 1024, 4)), [32, 0, 0]);
    // One twice the size misses on all 64 lines in every pass.
    assert_eq!(misses("1", passes(10, 2048, 4)), [64, 9 * 64, 0]);
    // With one line too many, LRU always drops the line that is needed next.
    assert_eq!(misses("0", passes(10, 1056, 32)), [33, 9 * 33, 0]);
    // Direct-mapped, only the first and the last of those fight.
    assert_eq!(misses("1", passes(10, 1056, 32)), [33, 9 * 2, 0]);
    // Four words that are a cache apart share a set.
    assert_eq!(misses("2", passes(10, 4096, 1024)), [4, 0, 9 * 4]);
    assert_eq!(misses("4", passes(10, 4096, 1024)), [4, 0, 0]);
}

#[test]
fn a_tlb_misses_once_its_reach_is_passed() {
    let core = Core::new("dtlb.entries=8 l2tlb.entries=16 l2tlb.latency=2 walk_latency=30").run(passes(
        5,
        9 * 4096,
        2048,
    ));
    assert_eq!((core.misses("dtlb"), core.misses("l2tlb")), ([9, 4 * 9, 0], [9, 0, 0]));
    assert_eq!(core.model.stalls()[Cause::Tlb], 45 * 2 + 9 * 30);
}

#[test]
fn a_write_buffer_hides_stores_until_it_is_full() {
    let stalls = |stores: usize| {
        let core = Core::new("l1d.write=through l1d.write_allocate=false memory_latency=10 write_buffer=4");
        // A load comes first, and its miss lets the pipeline fill.
        let trace = [(0, false)].into_iter().chain(vec![(0, true); stores]);
        core.run(trace).model.stalls()[Cause::DataCache] - 10
    };
    // The fifth comes four cycles after the first, which takes ten. Each later one waits for nine.
    assert_eq!([stalls(4), stalls(5), stalls(7)], [0, 6, 6 + 2 * 9]);
}

#[test]
fn random_replacement_keeps_some_of_what_lru_would_lose() {
    let core = Core::new("l1d.size=1024 l1d.ways=0 l1d.replacement=random").run(passes(100, 1056, 32));
    assert!((33 + 99..1000).contains(&core.counts("l1d").misses()), "{:?}", core.counts("l1d"));
}
