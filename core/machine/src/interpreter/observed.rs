//! Running one instruction at a time, for an observer or a detailed timing model.

use orrery_isa::observe::{Model, Observer, Retired, Transfer, Trap};
use orrery_isa::timing::Ticks;
use orrery_isa::{Access, Class, Guest, Mode, Summariser, Summary};
use orrery_memory::{AccessKind, PAGE_MASK};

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

/// What recently run words read and write.
pub(crate) struct Meanings<G: Guest> {
    summariser: Summariser<G>,
    remembered: Vec<Option<Meaning>>,
}

impl<G: Guest> Default for Meanings<G> {
    fn default() -> Self {
        Self { summariser: Summariser::default(), remembered: vec![None; REMEMBERED] }
    }
}

impl<G: Guest> Meanings<G> {
    #[inline]
    fn of(&mut self, pc: u64, word: u32, mode: Mode) -> &Meaning {
        let place = &mut self.remembered[pc as usize / 4 % REMEMBERED];
        place.take_if(|known| known.word != word || known.mode != mode);
        place.get_or_insert_with(|| {
            let (class, summary) =
                G::table().decode(word).map_or((Class::System, Summary::default()), |row| {
                    (G::table().row(row).class, self.summariser.summarise(row, word, 0, mode))
                });
            Meaning { word, mode, class, summary }
        })
    }
}

impl<G: Guest> Interpreter<G> {
    /// As [`Self::run`], but it fetches for itself, and may run nothing.
    pub(crate) fn run_observed(
        &mut self,
        code: &mut DecodedCode<G>,
        meanings: &mut Meanings<G>,
        deadline: Ticks,
        audience: &mut Audience<'_, '_>,
    ) {
        let Some((frame, whole_page)) = self.fetch() else { return };
        let frame_address = self.hardware.memory.physical(frame.start()).unwrap_or_default();
        loop {
            let (registers, start) = (self.hardware.cpu.registers(), self.hardware.ticks);
            let (pc, mode, instructions) = (registers.pc, registers.mode, self.hardware.instructions);
            self.transfers.clear();
            (self.jump, self.device_ticks) = (None, 0);
            let word = self.run_one(code, frame);
            if self.hardware.instructions == instructions {
                return;
            }
            if mode.is_stepping() && self.exception.is_none() {
                self.hardware.cpu.stepped();
            }

            let Meaning { class, summary, .. } = meanings.of(pc, word, mode);
            let retired = Retired {
                pc,
                physical_pc: frame_address | pc & PAGE_MASK,
                word,
                class: *class,
                summary,
                transfers: &self.transfers,
                jump: self.jump,
                raised: self.exception.is_some(),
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
                return;
            }
            let stays = whole_page && (retired.registers.pc ^ pc) & !(PAGE_MASK & !3) == 0;
            if !stays
                || retired.raised
                || self.attention
                || mode.is_stepping()
                || self.hardware.ticks >= deadline
            {
                return;
            }
        }
    }

    #[inline(never)]
    pub(crate) fn note_transfer(
        &mut self,
        kind: AccessKind,
        access: Access,
        address: u64,
        place: Place,
        value: u128,
    ) {
        let (physical, is_device) = match place {
            Place::Ram(at) => (self.hardware.memory.physical(at).unwrap_or_default(), false),
            Place::Bus(physical) => (physical, true),
        };
        let size = access.size.bytes() as u8;
        let value = value & u128::MAX >> (128 - 8 * size as u32);
        self.transfers.push(Transfer { kind, address, physical, size, value, is_device });
    }
}
