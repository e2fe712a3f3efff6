//! Running one instruction at a time, for an observer or a detailed timing model.

use orrery_isa::observe::{Jump, Model, Observer, Retired, Transfer, Trap};
use orrery_isa::timing::Ticks;
use orrery_isa::{Class, Encoding, Guest, Mode, Size, Summariser, Summary};
use orrery_memory::{AccessKind, Frame, PAGE_MASK};

use super::Interpreter;
use crate::Outcome;
use crate::access::Place;
use crate::decoded::DecodedCode;

const REMEMBERED: usize = 1 << 12;

/// Those who are told of each instruction.
#[derive(Default)]
pub struct Audience<'a, 'b> {
    pub model: Option<&'a mut dyn Model>,
    pub observer: Option<&'b mut dyn Observer>,
}

impl Audience<'_, '_> {
    pub(crate) fn is_present(&self) -> bool {
        self.model.is_some() || self.observer.is_some()
    }

    /// Gives the trap's cost, which is `fast` unless there is a model.
    #[inline(never)]
    pub(crate) fn trap(&mut self, trap: &Trap<'_>, fast: Ticks) -> Ticks {
        self.observer.iter_mut().for_each(|observer| observer.trapped(trap));
        self.model.as_mut().map_or(fast, |model| model.trap(trap).max(1))
    }
}

#[derive(Clone, Copy)]
struct Meaning {
    word: u32,
    mode: Mode,
    class: Class,
    summary: Summary,
}

impl Meaning {
    #[cold]
    fn of<G: Guest>(word: u32, mode: Mode, summariser: &mut Summariser<G>) -> Self {
        let table = G::table_for(mode.encoding());
        let (class, summary) = table.decode(word).map_or((Class::System, Summary::default()), |row| {
            (table.row(row).class, summariser.summarise(row, word, 0, mode))
        });
        Self { word, mode, class, summary }
    }
}

/// What recently run words read and write.
pub(crate) struct Meanings<G: Guest> {
    summariser: Summariser<G>,
    remembered: Box<[Meaning; REMEMBERED]>,
}

impl<G: Guest> Default for Meanings<G> {
    fn default() -> Self {
        let mut summariser = Summariser::default();
        let remembered = vec![Meaning::of(0, G::PERMISSIVE_MODE, &mut summariser); REMEMBERED].try_into();
        Self { summariser, remembered: remembered.unwrap_or_else(|_| unreachable!("it has that length")) }
    }
}

impl<G: Guest> Meanings<G> {
    #[inline(always)]
    fn of(&mut self, pc: u64, word: u32, mode: Mode, encoding: Encoding) -> &Meaning {
        let alignment = if encoding == Encoding::Compact { 2 } else { 4 };
        let known = &mut self.remembered[(pc / alignment) as usize % REMEMBERED];
        if (known.word, known.mode) != (word, mode) {
            *known = Meaning::of(word, mode, &mut self.summariser);
        }
        known
    }
}

/// What a branch did whose condition kept its semantics from running.
#[inline]
fn skipped_jump(summary: &Summary, pc: u64, mode: Mode) -> Option<Jump> {
    let flow = summary.flow.filter(|_| summary.is_conditional)?;
    let target = flow.target.map_or(0, |offset| mode.at(pc.wrapping_add(offset)).0);
    Some(Jump { branch: flow.branch, taken: false, target })
}

impl<G: Guest> Interpreter<G> {
    /// As [`Self::run`], but it fetches for itself, and may run nothing.
    #[inline(never)]
    pub(crate) fn run_observed(
        &mut self,
        code: &mut DecodedCode<G>,
        meanings: &mut Meanings<G>,
        deadline: Ticks,
        audience: &mut Audience<'_, '_>,
    ) {
        let Some((mut frame, whole_page)) = self.fetch() else { return };
        let is_single = !whole_page || self.hardware.cpu.registers().mode.is_stepping();
        let deadline = if is_single { 0 } else { deadline };
        loop {
            // The plain encoding has a copy of the loop to itself, with none of the others' tests.
            let left = match self.hardware.cpu.registers().mode.encoding() {
                Encoding::Plain => {
                    self.run_observed_page(code, meanings, frame, Encoding::Plain, deadline, audience)
                }
                encoding => self.run_observed_page(code, meanings, frame, encoding, deadline, audience),
            };
            let Some(onward) = left.and_then(|pc| self.onward_frame(code, pc)) else { return };
            frame = onward;
        }
    }

    /// Gives the next `pc`, if all that stopped it was that this may be in another decoded page.
    #[inline(always)]
    fn run_observed_page(
        &mut self,
        code: &mut DecodedCode<G>,
        meanings: &mut Meanings<G>,
        frame: Frame,
        encoding: Encoding,
        deadline: Ticks,
        audience: &mut Audience<'_, '_>,
    ) -> Option<u64> {
        let frame_address = self.hardware.memory.physical(frame.start()).unwrap_or_default();
        let page = code.pages.page_at(frame, encoding, self.hardware.cpu.registers().pc);
        let interworks = encoding != Encoding::Plain;
        loop {
            let (registers, start) = (self.hardware.cpu.registers(), self.hardware.ticks);
            let (pc, mode) = (registers.pc, registers.mode);
            self.transfers.clear();
            (self.jump, self.device_ticks) = (None, 0);
            let word = self.run_one(page, &mut code.decoder, frame, encoding)?;
            let raised = self.exception.is_some();
            if mode.is_stepping() && !raised {
                self.hardware.cpu.stepped();
            }

            let Meaning { class, summary, .. } = meanings.of(pc, word, mode, encoding);
            let retired = Retired {
                pc,
                physical_pc: frame_address | pc & PAGE_MASK,
                word,
                mode,
                class: *class,
                summary,
                // A plain slice is copied by one wide load, which must wait out the store of its length.
                transfers: if self.transfers.is_empty() { &[] } else { &self.transfers },
                jump: self.jump.or_else(|| skipped_jump(summary, pc, mode).filter(|_| interworks && !raised)),
                raised,
                start,
                registers: self.hardware.cpu.registers(),
            };
            if let Some(model) = &mut audience.model {
                self.hardware.ticks = start + model.retire(&retired).max(1) + self.device_ticks;
            }
            if let Some(observer) = &mut audience.observer
                && observer.retired(&retired, self.hardware.ticks - start).is_break()
            {
                self.stop.get_or_insert(Outcome::Paused);
                self.disturbed = true;
                return None;
            }
            if raised || self.attention || self.hardware.ticks >= deadline {
                return None;
            }
            if (retired.registers.pc ^ pc) & !(PAGE_MASK & !3) != 0 || interworks {
                return Some(retired.registers.pc);
            }
        }
    }

    /// Notes an access that the flat table has answered with `host`, and gives its value back.
    #[inline(never)]
    pub(super) fn note_hit(
        &mut self,
        kind: AccessKind,
        size: Size,
        address: u64,
        host: *const u8,
        value: u128,
    ) -> u128 {
        self.note_transfer(kind, size, address, Place::Ram(self.hardware.memory.place_of(host)), value);
        value
    }

    #[inline(always)]
    pub(crate) fn note_transfer(
        &mut self,
        kind: AccessKind,
        size: Size,
        address: u64,
        place: Place,
        value: u128,
    ) {
        let (physical, is_device) = match place {
            Place::Ram(at) => (self.hardware.memory.physical(at).unwrap_or_default(), false),
            Place::Bus(physical) => (physical, true),
        };
        let (size, value) = (size.bytes() as u8, value & u128::MAX >> (128 - size.bits()));
        self.transfers.push(Transfer { kind, address, physical, size, value, is_device });
    }
}
