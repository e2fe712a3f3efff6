//! The interpreter: runs decoded instructions, one after another.

mod ops;

use orrery_isa::Guest;
use orrery_isa::timing::{FastTiming, Ticks};
use orrery_memory::{Frame, PAGE_MASK};

use crate::decoded::{DecodedCode, word_index};
use crate::targets::Targets;
use crate::{Firmware, Hardware};

pub(crate) struct Interpreter<G: Guest> {
    pub(crate) hardware: Hardware<G>,
    pub(crate) firmware: Box<dyn Firmware<G>>,
    pub(crate) timing: FastTiming,
    /// The last instruction may have changed more than registers and plain memory.
    pub(crate) attention: bool,
    /// What the last instruction raised.
    pub(crate) exception: Option<G::Exception>,
    pub(crate) targets: Targets,
    /// Set by a branch: the next `pc` and `after_delay`.
    branch: Option<(u64, Option<u64>)>,
}

impl<G: Guest> Interpreter<G> {
    pub(crate) fn new(hardware: Hardware<G>, firmware: Box<dyn Firmware<G>>, timing: FastTiming) -> Self {
        Self {
            hardware,
            firmware,
            timing,
            attention: false,
            exception: None,
            targets: Targets::default(),
            branch: None,
        }
    }

    /// Runs at least one instruction from `frame`, which holds `pc`. Stops at `deadline`, on leaving
    /// the page, when something needs attention, and, unless it may `follow_branches`, at a jump.
    #[inline]
    pub(crate) fn run(
        &mut self,
        code: &mut DecodedCode<G>,
        frame: Frame,
        deadline: Ticks,
        follow_branches: bool,
    ) {
        let page = code.pages.page(frame);
        let mut pc = self.hardware.cpu.registers().pc;
        let start = pc & !PAGE_MASK;
        self.attention = false;
        loop {
            let decoded = &mut page[word_index(pc)];
            if decoded.cost == 0 {
                *decoded = code.decoder.decode(frame.at(pc), &self.hardware.cpu, &mut self.hardware.memory);
            }
            decoded.runs = decoded.runs.saturating_add(1);
            let result = (decoded.execute)(self, decoded.word);
            self.hardware.ticks += Ticks::from(decoded.cost);
            self.hardware.instructions += 1;
            if result.is_err() {
                self.branch = None;
                return;
            }

            let registers = self.hardware.cpu.registers_mut();
            let next = pc.wrapping_add(4);
            pc = next;
            if self.branch.is_some() || registers.after_delay.is_some() {
                let branch = self.branch.take().unwrap_or_default();
                (pc, registers.after_delay) = registers.after_delay.map_or(branch, |target| (target, None));
                if pc != next && !(follow_branches && pc.is_multiple_of(4)) {
                    registers.pc = pc;
                    return;
                }
            }
            registers.pc = pc;
            if self.attention || self.hardware.ticks >= deadline || pc & !PAGE_MASK != start {
                return;
            }
        }
    }
}
