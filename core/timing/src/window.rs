//! The last few hundred instructions: when each entered each stage, and what it waited for.

use std::ops::{Index, IndexMut, Range};

use orrery_isa::timing::Unit;
use orrery_isa::{Cycles, NEVER};
use serde::{Deserialize, Serialize};

use crate::table::Table;
use crate::{ByCause, Cause, Register, Verdict};

pub(crate) const LENGTH: u64 = 256;

/// What an instruction waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Obstacle {
    /// An access to a cache or a device, or an exception, which the cause names.
    Event,
    /// A register, and the number of the instruction that has yet to write it, or to read it.
    Register(Register, u64),
    /// A unit, and the number of the instruction in it.
    Unit(Unit, u64),
    /// The way into MEM, and the number of the instruction that took it.
    Port(u64),
    Branch(Verdict),
    SkippedSlot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wait {
    pub(crate) cause: Cause,
    pub(crate) obstacle: Obstacle,
    /// The first cycle in which it would have been further on.
    pub(crate) start: Cycles,
    pub(crate) cycles: Cycles,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) pc: u64,
    pub(crate) word: u32,
    pub(crate) site: u32,
    /// The values of the first registers that it wrote.
    pub(crate) results: [u64; 2],
    pub(crate) address: Option<u64>,
    /// The first cycle in each stage. It waits for its operands from `execute` until `started`.
    pub(crate) fetch: Cycles,
    pub(crate) decode: Cycles,
    pub(crate) execute: Cycles,
    pub(crate) started: Cycles,
    pub(crate) memory: Cycles,
    /// [`NEVER`] while that is still to be decided.
    pub(crate) write_back: Cycles,
    pub(crate) waits: Vec<Wait>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Window {
    records: Table<Record, { LENGTH as usize }>,
    /// Instructions are numbered from zero, and this is the next.
    pub(crate) end: u64,
    /// Each cycle that each instruction has waited for a cause of its own.
    pub(crate) stalls: ByCause,
}

impl Window {
    pub(crate) fn new() -> Self {
        Self { records: Table::filled(Record::default()), end: 0, stalls: ByCause::default() }
    }

    pub(crate) fn numbers(&self) -> Range<u64> {
        self.end.saturating_sub(LENGTH)..self.end
    }

    /// Gives the next instruction's number. Its record is still to be filled in.
    #[inline]
    pub(crate) fn open(&mut self) -> u64 {
        let number = self.end;
        self.end += 1;
        self[number].waits.clear();
        self[number].write_back = NEVER;
        number
    }

    #[inline]
    pub(crate) fn wait(&mut self, number: u64, wait: Wait) {
        self.stalls[wait.cause] += wait.cycles;
        let waits = &mut self[number].waits;
        let is_full = waits.len() >= LENGTH as usize;
        match waits.last_mut() {
            Some(last) if is_full || (last.cause, last.obstacle) == (wait.cause, wait.obstacle) => {
                last.cycles += wait.cycles;
            }
            _ => waits.push(wait),
        }
    }
}

impl Index<u64> for Window {
    type Output = Record;

    #[inline]
    fn index(&self, number: u64) -> &Record {
        &self.records[(number % LENGTH) as usize]
    }
}

impl IndexMut<u64> for Window {
    #[inline]
    fn index_mut(&mut self, number: u64) -> &mut Record {
        &mut self.records[(number % LENGTH) as usize]
    }
}
