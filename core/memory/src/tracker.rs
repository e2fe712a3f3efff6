//! The write tracker: why a frame has no fast write entry, and what a write to it sets off.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::journal::{Journal, Keeper};
use crate::monitor::Monitor;
use crate::table::{EntryId, SPACES};
use crate::{Frame, PAGE_SIZE, Page, RamAddress, Tracking};

/// Code is tracked in pieces of this many bytes, so data beside it can be written freely.
const GRAIN: usize = 4;
/// A frame has at most this many fast write entries; one more displaces the oldest.
const WRITERS: usize = SPACES;

const HOLDS_CODE: u8 = 1;
const WATCHED: u8 = 2;
/// Without this, the frame holds zeros.
const TOUCHED: u8 = 4;
/// The frame has been drawn, and not written since.
const ON_SCREEN: u8 = 128;
const RESERVED: u8 = 64;

/// The mark of a frame that is in this keeper's journal.
fn journalled(keeper: Keeper) -> u8 {
    8 << keeper as u8
}

type CodeMap = [u64; PAGE_SIZE as usize / GRAIN / 64];

pub(crate) struct Tracker {
    marks: Vec<u8>,
    /// For each frame, the entries that may write it, newest first: the id plus one, or zero.
    writers: Vec<[u32; WRITERS]>,
    code: FxHashMap<Frame, CodeMap>,
    stale_code: Vec<Frame>,
    journals: [Journal; Keeper::ALL.len()],
    /// The marks of the journals that are being kept.
    keeping: u8,
    watched: Vec<Range<RamAddress>>,
    watched_write: Option<RamAddress>,
    pub(crate) monitor: Monitor,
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
            journals: Default::default(),
            keeping: 0,
            watched: Vec::new(),
            watched_write: None,
            monitor: Monitor::default(),
        }
    }

    #[inline]
    pub(crate) fn is_tracked(&self, frame: Frame) -> bool {
        (self.marks[frame.index()] ^ self.keeping)
            & (HOLDS_CODE | WATCHED | ON_SCREEN | RESERVED | self.keeping)
            != 0
    }

    #[inline]
    fn has(&self, frame: Frame, mark: u8) -> bool {
        self.marks[frame.index()] & mark != 0
    }

    pub(crate) fn tracking(&self, frame: Frame) -> Tracking {
        Tracking {
            code_words: self.code.get(&frame).into_iter().flatten().map(|bits| bits.count_ones()).sum(),
            is_watched: self.has(frame, WATCHED),
            is_on_screen: self.has(frame, ON_SCREEN),
            is_clean: self.keeping & !self.marks[frame.index()] != 0,
        }
    }

    pub(crate) fn touched(&self) -> impl Iterator<Item = Frame> {
        (0..self.marks.len() as u32).map(Frame).filter(|&frame| self.has(frame, TOUCHED))
    }

    /// Returns the entry that must lose its write permission to make room.
    #[inline]
    pub(crate) fn add_writer(&mut self, frame: Frame, id: EntryId) -> Option<EntryId> {
        self.marks[frame.index()] |= TOUCHED;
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
        self.has(at.frame(), HOLDS_CODE) && self.any_code(at.frame(), grains(at, length))
    }

    fn any_code(&self, frame: Frame, mut grains: impl Iterator<Item = usize>) -> bool {
        self.code.get(&frame).is_some_and(|map| grains.any(|grain| map[grain / 64] >> (grain % 64) & 1 != 0))
    }

    pub(crate) fn spoil_code(&mut self, frame: Frame) {
        self.marks[frame.index()] &= !HOLDS_CODE;
        self.stale_code.extend(self.code.remove(&frame).map(|_| frame));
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
            self.marks[at.frame().index()] |= TOUCHED;
            (at.0, length) = (at.0 + piece, length - piece);
        }
    }

    fn note_tracked_write(&mut self, at: RamAddress, length: usize, ram: &[u8]) {
        let frame = at.frame();
        self.marks[frame.index()] &= !ON_SCREEN;
        if self.holds_code(at, length) {
            self.spoil_code(frame);
        }
        self.watched_write = self.watched_write.or(self.first_watched(at, length));
        if self.has(frame, RESERVED) {
            self.monitor.note_write(at, length);
            self.mark_reservations(frame);
        }
        for keeper in Keeper::ALL {
            if self.keeping & !self.marks[frame.index()] & journalled(keeper) != 0 {
                let old = self.has(frame, TOUCHED).then(|| &ram.as_chunks().0[frame.index()]);
                self.journals[keeper as usize].add(frame, old);
                self.marks[frame.index()] |= journalled(keeper);
            }
        }
    }

    /// A frame is changing to what it held at another time. No journal or watch counts that as a write.
    pub(crate) fn note_exchange(&mut self, frame: Frame, old: &Page, new: &Page) {
        self.marks[frame.index()] &= !ON_SCREEN;
        let (old, new) = (old.as_chunks::<GRAIN>().0, new.as_chunks::<GRAIN>().0);
        if self.any_code(frame, (0..old.len()).filter(|&grain| old[grain] != new[grain])) {
            self.spoil_code(frame);
        }
    }

    /// Returns whether it was not there already.
    pub(crate) fn put_on_screen(&mut self, frame: Frame) -> bool {
        let was_there = self.has(frame, ON_SCREEN);
        self.marks[frame.index()] |= ON_SCREEN;
        !was_there
    }

    /// Gives nothing the first time, when it turns the journal on.
    pub(crate) fn checkpoint(&mut self, keeper: Keeper) -> Option<Journal> {
        let was_keeping = self.keeping & journalled(keeper) != 0;
        self.keeping |= journalled(keeper);
        let journal = std::mem::take(&mut self.journals[keeper as usize]);
        journal.frames().for_each(|frame| self.marks[frame.index()] &= !journalled(keeper));
        was_keeping.then_some(journal)
    }

    /// Each range lies in one frame.
    pub(crate) fn watch(&mut self, ranges: Vec<Range<RamAddress>>) {
        self.watched.iter().for_each(|range| self.marks[range.start.frame().index()] &= !WATCHED);
        self.watched = ranges;
        self.watched.iter().for_each(|range| self.marks[range.start.frame().index()] |= WATCHED);
    }

    /// The range lies in one frame.
    #[inline]
    pub(crate) fn first_watched(&self, at: RamAddress, length: usize) -> Option<RamAddress> {
        let ranges = if self.has(at.frame(), WATCHED) { &self.watched[..] } else { &[] };
        let found = ranges.iter().find(|range| at < range.end && range.start.0 < at.0 + length)?;
        Some(found.start.max(at))
    }

    pub(crate) fn reserve(&mut self, core: usize, at: Option<RamAddress>) {
        for at in [self.monitor.reserve(core, at), at].into_iter().flatten() {
            self.mark_reservations(at.frame());
        }
    }

    fn mark_reservations(&mut self, frame: Frame) {
        let mark = if self.monitor.covers_part_of(frame) { RESERVED } else { 0 };
        self.marks[frame.index()] = self.marks[frame.index()] & !RESERVED | mark;
    }

    /// The range lies in one frame.
    #[inline]
    pub(crate) fn is_reserved(&self, at: RamAddress, length: usize) -> bool {
        self.has(at.frame(), RESERVED) && self.monitor.covers(at, length)
    }

    #[inline]
    pub(crate) fn take_watched_write(&mut self) -> Option<RamAddress> {
        self.watched_write.take()
    }
}
