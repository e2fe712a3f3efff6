//! The distributor: each interrupt's configuration and state.

use serde::{Deserialize, Serialize};

use super::INTERRUPTS;
use crate::lanes::Word;

const CTLR: u64 = 0x000;
const TYPER: u64 = 0x004;
const IIDR: u64 = 0x008;
const IGROUPR: u64 = 0x080;
const ISENABLER: u64 = 0x100;
const ICENABLER: u64 = 0x180;
const ISPENDR: u64 = 0x200;
const ICPENDR: u64 = 0x280;
const ISACTIVER: u64 = 0x300;
const ICACTIVER: u64 = 0x380;
const IPRIORITYR: u64 = 0x400;
/// With one core these read as zero and ignore writes.
const ITARGETSR: u64 = 0x800;
const ICFGR: u64 = 0xc00;
const ICFGR_END: u64 = 0xd00;
const SGIR: u64 = 0xf00;
const CPENDSGIR: u64 = 0xf10;
const SPENDSGIR: u64 = 0xf20;
const SPENDSGIR_END: u64 = 0xf30;
const PIDR4: u64 = 0xfd0;

const IDS: [u8; 12] = [0x04, 0, 0, 0, 0x90, 0xb4, 0x2b, 0x00, 0x0d, 0xf0, 0x05, 0xb1];
const WORDS: usize = INTERRUPTS / 32;
const SOFTWARE_INTERRUPTS: usize = 16;

/// A bit for each interrupt.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Set([u32; WORDS]);

impl Set {
    fn has(&self, id: usize) -> bool {
        self.0.get(id / 32).is_some_and(|word| word >> (id % 32) & 1 != 0)
    }

    fn put(&mut self, id: usize, present: bool) {
        if let Some(word) = self.0.get_mut(id / 32) {
            *word = *word & !(1 << (id % 32)) | u32::from(present) << (id % 32);
        }
    }
}

/// The most urgent pending interrupt.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) id: usize,
    pub(super) priority: u8,
    pub(super) group1: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Distributor {
    /// An enable bit for each group.
    control: u32,
    group1: Set,
    enabled: Set,
    /// Pending by an edge or by software, whatever the line does.
    latched: Set,
    active: Set,
    edge: Set,
    lines: Set,
    priorities: Vec<u8>,
}

impl Default for Distributor {
    fn default() -> Self {
        let none = Set::default();
        let mut software = none;
        (0..SOFTWARE_INTERRUPTS).for_each(|id| software.put(id, true));
        Self {
            control: 0,
            group1: none,
            enabled: software,
            latched: none,
            active: none,
            edge: software,
            lines: none,
            priorities: vec![0; INTERRUPTS],
        }
    }
}

impl Distributor {
    pub(super) fn set_line(&mut self, id: usize, level: bool) {
        if level && self.edge.has(id) {
            self.latched.put(id, true);
        }
        self.lines.put(id, level);
    }

    pub(super) fn candidate(&self) -> Option<Candidate> {
        let waiting = (0..WORDS).flat_map(|word| {
            let bits = self.pending(word) & self.enabled.0[word] & !self.active.0[word];
            std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)))
                .take_while(|&bits| bits != 0)
                .map(move |bits| word * 32 + bits.trailing_zeros() as usize)
        });
        waiting
            .map(|id| Candidate { id, priority: self.priority(id), group1: self.group1.has(id) })
            .filter(|candidate| self.control >> u32::from(candidate.group1) & 1 != 0)
            .min_by_key(|candidate| candidate.priority)
    }

    pub(super) fn activate(&mut self, id: usize) {
        self.latched.put(id, false);
        self.active.put(id, true);
    }

    pub(super) fn deactivate(&mut self, id: usize) {
        self.active.put(id, false);
    }

    fn pending(&self, word: usize) -> u32 {
        self.latched.0[word] | self.lines.0[word] & !self.edge.0[word]
    }

    fn priority(&self, id: usize) -> u8 {
        self.priorities.get(id).copied().unwrap_or(0)
    }

    pub(super) fn read(&self, offset: u64) -> u32 {
        let word = (offset % 0x80 / 4) as usize;
        let bytes =
            |byte: &dyn Fn(usize) -> u8, first| u32::from_le_bytes(std::array::from_fn(|n| byte(first + n)));
        match offset {
            CTLR => self.control,
            TYPER => WORDS as u32 - 1,
            IIDR => 0x43b,
            IGROUPR..IPRIORITYR if word >= WORDS => 0,
            IGROUPR..ISENABLER => self.group1.0[word],
            ISENABLER..ISPENDR => self.enabled.0[word],
            ISPENDR..ISACTIVER => self.pending(word),
            ISACTIVER..IPRIORITYR => self.active.0[word],
            IPRIORITYR..ITARGETSR => bytes(&|id| self.priority(id), (offset - IPRIORITYR) as usize),
            ICFGR..ICFGR_END => {
                let first = (offset - ICFGR) as usize * 4;
                (0..16).fold(0, |all, n| all | u32::from(self.edge.has(first + n)) << (2 * n + 1))
            }
            CPENDSGIR..SPENDSGIR_END => bytes(&|id| self.latched.has(id).into(), offset as usize % 16),
            PIDR4..0x1000 => IDS[(offset - PIDR4) as usize / 4].into(),
            _ => 0,
        }
    }

    pub(super) fn write(&mut self, offset: u64, data: Word) {
        let word = (offset % 0x80 / 4) as usize;
        // Software interrupts are always enabled edges, and have their own pending registers.
        let wired =
            if word == 0 { data.value >> SOFTWARE_INTERRUPTS << SOFTWARE_INTERRUPTS } else { data.value };
        let written_bytes =
            (0..4).filter(|n| data.mask >> (8 * n) & 1 != 0).map(|n| (n, data.value.to_le_bytes()[n]));
        match offset {
            CTLR => self.control = data.over(self.control) & 3,
            IGROUPR..IPRIORITYR if word >= WORDS => {}
            IGROUPR..ISENABLER => self.group1.0[word] = data.over(self.group1.0[word]),
            ISENABLER..ICENABLER => self.enabled.0[word] |= wired,
            ICENABLER..ISPENDR => self.enabled.0[word] &= !wired,
            ISPENDR..ICPENDR => self.latched.0[word] |= wired,
            ICPENDR..ISACTIVER => self.latched.0[word] &= !wired,
            ISACTIVER..ICACTIVER => self.active.0[word] |= data.value,
            ICACTIVER..IPRIORITYR => self.active.0[word] &= !data.value,
            IPRIORITYR..ITARGETSR => {
                for (n, byte) in written_bytes {
                    if let Some(priority) = self.priorities.get_mut((offset - IPRIORITYR) as usize + n) {
                        *priority = byte;
                    }
                }
            }
            ICFGR..ICFGR_END if offset != ICFGR => {
                let (first, value) = ((offset - ICFGR) as usize * 4, data.over(self.read(offset)));
                (0..16).for_each(|n| self.edge.put(first + n, value >> (2 * n + 1) & 1 != 0));
            }
            SGIR => {
                let (filter, listed) = (data.value >> 24 & 3, data.value >> 16 & 1 != 0);
                if filter == 0 && listed || filter == 2 {
                    self.latched.put(data.value as usize % SOFTWARE_INTERRUPTS, true);
                }
            }
            CPENDSGIR..SPENDSGIR_END => {
                for (n, _) in written_bytes.filter(|(_, sources)| sources & 1 != 0) {
                    self.latched.put(offset as usize % 16 + n, offset >= SPENDSGIR);
                }
            }
            _ => {}
        }
    }
}
