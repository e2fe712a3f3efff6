//! The write tracker: why a frame has no fast write entry, and what a write to it sets off.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::table::{EntryId, SPACES};
use crate::{Frame, PAGE_SIZE, RamAddress};

pub type Page = [u8; PAGE_SIZE as usize];

/// Code is tracked in pieces of this many bytes, so data beside it can be written freely.
const GRAIN: usize = 4;
/// A frame has at most this many fast write entries; one more displaces the oldest.
const WRITERS: usize = SPACES;

const HOLDS_CODE: u8 = 1;
const JOURNALLED: u8 = 2;

type CodeMap = [u64; PAGE_SIZE as usize / GRAIN / 64];

pub(crate) struct Tracker {
    marks: Vec<u8>,
    /// For each frame, the entries that may write it, newest first: the id plus one, or zero.
    writers: Vec<[u32; WRITERS]>,
    code: FxHashMap<Frame, CodeMap>,
    stale_code: Vec<Frame>,
    journal: Option<Vec<(Frame, Box<Page>)>>,
}

fn grains(at: RamAddress, length: usize) -> Range<usize> {
    at.in_frame() / GRAIN..(at.in_frame() + length).div_ceil(GRAIN)
}

impl Tracker {
    pub(crate) fn new(frames: usize) -> Self {
        Self {
            marks: vec![0; frames],
            writers: vec![[0; WRITERS]; frames],
            code: FxHashMap::default(),
            stale_code: Vec::new(),
            journal: None,
        }
    }

    #[inline]
    pub(crate) fn is_tracked(&self, frame: Frame) -> bool {
        self.has(frame, HOLDS_CODE) || self.is_clean(frame)
    }

    #[inline]
    fn has(&self, frame: Frame, mark: u8) -> bool {
        self.marks[frame.index()] & mark != 0
    }

    #[inline]
    fn is_clean(&self, frame: Frame) -> bool {
        self.journal.is_some() && !self.has(frame, JOURNALLED)
    }

    /// Returns the entry that must lose its write permission to make room.
    #[inline]
    pub(crate) fn add_writer(&mut self, frame: Frame, id: EntryId) -> Option<EntryId> {
        let writers = &mut self.writers[frame.index()];
        if writers.contains(&(id + 1)) {
            return None;
        }
        let displaced = writers[WRITERS - 1];
        writers.copy_within(..WRITERS - 1, 1);
        writers[0] = id + 1;
        displaced.checked_sub(1)
    }

    pub(crate) fn take_writers(&mut self, frame: Frame) -> impl Iterator<Item = EntryId> + use<> {
        std::mem::take(&mut self.writers[frame.index()]).into_iter().filter_map(|id| id.checked_sub(1))
    }

    pub(crate) fn track_code(&mut self, at: RamAddress, length: usize) {
        self.marks[at.frame().index()] |= HOLDS_CODE;
        let map = self.code.entry(at.frame()).or_default();
        grains(at, length).for_each(|grain| map[grain / 64] |= 1 << (grain % 64));
    }

    pub(crate) fn untrack_all_code(&mut self) {
        self.code.drain().for_each(|(frame, _)| self.marks[frame.index()] &= !HOLDS_CODE);
        self.stale_code.clear();
    }

    /// The range lies in one frame.
    #[inline]
    pub(crate) fn holds_code(&self, at: RamAddress, length: usize) -> bool {
        self.has(at.frame(), HOLDS_CODE)
            && self
                .code
                .get(&at.frame())
                .is_some_and(|map| grains(at, length).any(|grain| map[grain / 64] >> (grain % 64) & 1 != 0))
    }

    #[inline]
    pub(crate) fn has_stale_code(&self) -> bool {
        !self.stale_code.is_empty()
    }

    #[inline]
    pub(crate) fn take_stale_code(&mut self) -> Option<Frame> {
        self.stale_code.pop()
    }

    /// Called before the range is written, while `ram` still has the old bytes.
    #[inline]
    pub(crate) fn note_write(&mut self, mut at: RamAddress, mut length: usize, ram: &[u8]) {
        while length > 0 {
            let piece = length.min(PAGE_SIZE as usize - at.in_frame());
            if self.is_tracked(at.frame()) {
                self.note_tracked_write(at, piece, ram);
            }
            (at.0, length) = (at.0 + piece, length - piece);
        }
    }

    fn note_tracked_write(&mut self, at: RamAddress, length: usize, ram: &[u8]) {
        let frame = at.frame();
        if self.holds_code(at, length) {
            self.marks[frame.index()] &= !HOLDS_CODE;
            self.code.remove(&frame);
            self.stale_code.push(frame);
        }
        if !self.has(frame, JOURNALLED)
            && let Some(journal) = &mut self.journal
        {
            self.marks[frame.index()] |= JOURNALLED;
            journal.push((frame, Box::new(ram.as_chunks().0[frame.index()])));
        }
    }

    pub(crate) fn checkpoint(&mut self) -> Option<Vec<(Frame, Box<Page>)>> {
        let journal = self.journal.replace(Vec::new())?;
        journal.iter().for_each(|(frame, _)| self.marks[frame.index()] &= !JOURNALLED);
        Some(journal)
    }
}
