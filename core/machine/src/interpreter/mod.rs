//! The interpreter: runs decoded instructions, one after another.

mod ops;

use orrery_isa::Guest;
use orrery_isa::timing::{FastTiming, Ticks};
use orrery_memory::{Frame, PAGE_MASK};

use crate::decoded::{DecodedCode, WORDS, word_index};
use crate::targets::Targets;
use crate::{Firmware, Hardware};

pub(crate) struct Interpreter<G: Guest> {
    pub(crate) hardware: Hardware<G>,
    pub(crate) firmware: Box<dyn Firmware<G>>,
    pub(crate) timing: FastTiming,
    /// What the last instruction raised.
    pub(crate) exception: Option<G::Exception>,
    /// An instruction has used the bus, so devices and their events may have changed.
    pub(crate) used_bus: bool,
    /// Kept only for a JIT. While there is one, a jump returns to the caller, which may have code for it.
    pub(crate) targets: Option<Targets>,
    /// The last instruction may have changed more than registers and plain memory.
    attention: bool,
    /// Set by a branch: the next `pc` and `after_delay`.
    branch: Option<(u64, Option<u64>)>,
    /// When a straight run of instructions ends. Whatever else ends one sets this to zero, so that
    /// there is only one thing to test.
    stop_at: Ticks,
}

impl<G: Guest> Interpreter<G> {
    pub(crate) fn new(hardware: Hardware<G>, firmware: Box<dyn Firmware<G>>, timing: FastTiming) -> Self {
        Self {
            hardware,
            firmware,
            timing,
            exception: None,
            used_bus: false,
            targets: None,
            attention: false,
            branch: None,
            stop_at: 0,
        }
    }

    #[inline]
    pub(crate) fn demand_attention(&mut self) {
        (self.attention, self.stop_at) = (true, 0);
    }

    /// Runs at least one instruction from `frame`, which holds `pc`. Stops at `deadline`, when
    /// something needs attention, and at a page that the flat table lacks.
    #[inline]
    pub(crate) fn run(&mut self, code: &mut DecodedCode<G>, frame: Frame, deadline: Ticks) {
        if self.targets.is_some() {
            self.run_for::<true>(code, frame, deadline);
        } else {
            self.run_for::<false>(code, frame, deadline);
        }
    }

    fn run_for<const JIT: bool>(&mut self, code: &mut DecodedCode<G>, mut frame: Frame, deadline: Ticks) {
        let mut page = code.pages.page(frame);
        let mut pc = self.hardware.cpu.registers().pc;
        self.attention = false;
        loop {
            self.stop_at = if self.hardware.cpu.registers().after_delay.is_some() { 0 } else { deadline };
            loop {
                let decoded = &mut page[word_index(pc)];
                if decoded.cost == 0 {
                    *decoded =
                        code.decoder.decode(frame.at(pc), &self.hardware.cpu, &mut self.hardware.memory);
                }
                if JIT {
                    decoded.runs = decoded.runs.saturating_add(1);
                }
                let result = (decoded.execute)(self, decoded.word);
                self.hardware.ticks += Ticks::from(decoded.cost);
                self.hardware.instructions += 1;
                if result.is_err() {
                    self.branch = None;
                    return;
                }
                if self.hardware.ticks >= self.stop_at || word_index(pc) == WORDS - 1 {
                    break;
                }
                pc += 4;
                self.hardware.cpu.registers_mut().pc = pc;
            }

            let (registers, last, next) = (self.hardware.cpu.registers_mut(), pc, pc.wrapping_add(4));
            let branch = self.branch.take().unwrap_or((next, None));
            (pc, registers.after_delay) = registers.after_delay.map_or(branch, |target| (target, None));
            registers.pc = pc;
            if self.attention || self.hardware.ticks >= deadline || JIT && pc != next {
                return;
            }
            if (pc ^ last) & !(PAGE_MASK & !3) != 0 {
                let onward = self.hardware.memory.fast_fetch(registers.mode.privilege(), pc);
                let Some(onward) = onward.filter(|_| pc.is_multiple_of(4) && !code.pages.is_full()) else {
                    return;
                };
                (frame, page) = (onward, code.pages.page(onward));
            }
        }
    }
}
