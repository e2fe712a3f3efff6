//! Instructions decoded and costed once, by frame. It doubles as the profile that guides the JIT.

use orrery_isa::table::RowId;
use orrery_isa::timing::{FastTiming, LOOK_BACK};
use orrery_isa::{Class, Guest, Ops, Semantics, Step, Summariser, Summary};
use orrery_memory::{Frame, Memory, PAGE_SIZE, RamAddress};

use crate::interpreter::Interpreter;

pub(crate) const WORDS: usize = PAGE_SIZE as usize / 4;
/// Each takes 16 KiB.
const MAX_PAGES: usize = 4096;

pub(crate) struct Decoded<G: Guest> {
    pub(crate) execute: Semantics<Interpreter<G>>,
    pub(crate) word: u32,
    /// In ticks. Zero until the word is decoded.
    pub(crate) cost: u16,
    /// How often the interpreter ran it, up to a limit.
    pub(crate) runs: u8,
    /// How often a region that starts here was wanted and missing.
    pub(crate) heat: u8,
}

impl<G: Guest> Clone for Decoded<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Guest> Copy for Decoded<G> {}

pub(crate) type DecodedPage<G> = [Decoded<G>; WORDS];

fn undefined<G: Guest>(interpreter: &mut Interpreter<G>, word: u32) -> Step {
    Err(interpreter.raise(interpreter.hardware.cpu.undefined(word)))
}

#[inline]
pub(crate) fn word_index(address: u64) -> usize {
    address as usize / 4 % WORDS
}

pub(crate) struct DecodedCode<G: Guest> {
    pub(crate) pages: Pages<G>,
    pub(crate) decoder: Decoder<G>,
}

pub(crate) struct Pages<G: Guest> {
    /// For each frame, its place in `pages`, or zero. Most of it is never touched.
    places: Vec<u16>,
    /// The first is a placeholder.
    pages: Vec<Option<Box<DecodedPage<G>>>>,
    vacant: Vec<u16>,
}

impl<G: Guest> Pages<G> {
    pub(crate) fn new(memory: &Memory) -> Self {
        Self {
            places: vec![0; memory.contents().len() / PAGE_SIZE as usize],
            pages: vec![None],
            vacant: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn page(&mut self, frame: Frame) -> &mut DecodedPage<G> {
        #[cold]
        fn blank<G: Guest>() -> Box<DecodedPage<G>> {
            Box::new([const { Decoded { execute: undefined, word: 0, cost: 0, runs: 0, heat: 0 } }; WORDS])
        }
        let place = &mut self.places[frame.index()];
        if *place == 0 {
            *place = self.vacant.pop().unwrap_or_else(|| {
                self.pages.push(None);
                self.pages.len() as u16 - 1
            });
        }
        self.pages[usize::from(*place)].get_or_insert_with(blank)
    }

    pub(crate) fn existing(&mut self, frame: Frame) -> Option<&mut DecodedPage<G>> {
        self.pages[usize::from(self.places[frame.index()])].as_deref_mut()
    }

    pub(crate) fn forget(&mut self, frame: Frame) {
        let place = std::mem::take(&mut self.places[frame.index()]);
        if self.pages[usize::from(place)].take().is_some() {
            self.vacant.push(place);
        }
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.pages.len() - self.vacant.len() > MAX_PAGES
    }
}

#[derive(Clone, Copy)]
struct Description {
    word: u32,
    row: Option<RowId>,
    timing: (Class, Summary),
}

pub(crate) struct Decoder<G: Guest> {
    semantics: Vec<Semantics<Interpreter<G>>>,
    summariser: Summariser<G>,
    timing: FastTiming,
    /// Recent words and what they do, since each is looked at again from the words after it.
    recent: [Option<Description>; LOOK_BACK + 1],
}

impl<G: Guest> Decoder<G> {
    pub(crate) fn new(timing: FastTiming) -> Self {
        Self { semantics: G::semantics(), summariser: Summariser::default(), timing, recent: [None; _] }
    }

    /// Decodes the word at `at`, and has the tracker watch all the words that this depended on.
    #[inline(never)]
    pub(crate) fn decode(&mut self, at: RamAddress, cpu: &G, memory: &mut Memory) -> Decoded<G> {
        let count = 1 + LOOK_BACK.min(at.in_frame() / 4);
        let first = RamAddress(at.0 + 4 - 4 * count);
        memory.track_code(first, 4 * count);

        let mut window = [(Class::System, Summary::default()); LOOK_BACK + 1];
        let (mut word, mut row) = (0, None);
        for (index, &bytes) in memory.bytes(first, 4 * count).as_chunks().0.iter().enumerate() {
            Description { word, row, timing: window[index] } =
                self.describe(first.0 / 4 + index, cpu.instruction_word(bytes));
        }
        let execute = row.map_or(undefined as _, |row| self.semantics[row.index()]);
        Decoded { execute, word, cost: self.timing.cost(&window[..count]) as u16, runs: 0, heat: 0 }
    }

    fn describe(&mut self, position: usize, word: u32) -> Description {
        let recent = &mut self.recent[position % (LOOK_BACK + 1)];
        if let Some(description) = recent.filter(|seen| seen.word == word) {
            return description;
        }
        let row = G::table().decode(word);
        let timing = row.map_or((Class::System, Summary::default()), |row| {
            (G::table().row(row).class, self.summariser.summarise(row, word, 0, G::PERMISSIVE_MODE))
        });
        *recent.insert(Description { word, row, timing })
    }
}
