//! An instruction on its way into a pipeline.

use std::ops::BitOr;

use orrery_isa::observe::{Jump, Retired};
use orrery_isa::{Class, Delay as Slot};

use crate::memory::Delay;
use crate::operation::{Operation, mips};
use crate::pipeline::Tag;
use crate::totals::Account;
use crate::{InstructionSet, Register, Verdict};

/// What can differ from one run of an instruction to the next, and change its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Circumstances {
    pub(crate) fetch: Delay,
    pub(crate) data: Delay,
    pub(crate) facts: Facts,
}

/// The small ones, a byte each, so that they are quick to compare. [`Arrival::new`] reads them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Facts(u64);

impl Facts {
    #[inline]
    pub(crate) fn of_data(bytes: u8, misses: u8) -> Self {
        Self(u64::from_le_bytes([0, bytes, misses, 0, 0, 0, 0, 0]))
    }

    #[inline]
    pub(crate) fn of_branch(jump: &Jump, verdict: Verdict) -> Self {
        Self(u64::from_le_bytes([0, 0, 0, 0, 0, 1, verdict as u8, jump.taken.into()]))
    }

    /// How far the next instruction is, and what an operand's value can change.
    #[inline(always)]
    pub(crate) fn of_registers(set: InstructionSet, retired: &Retired<'_>) -> Self {
        let step = Self(retired.registers.pc.wrapping_sub(retired.pc).min(8));
        match retired.class {
            Class::Divide | Class::Divide64 => step | Self(quotient_bits(set, retired) << 24),
            _ if mips::is_idle_move(retired.word, retired.registers) => step | Self(1 << 32),
            _ => step,
        }
    }
}

impl BitOr for Facts {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[inline(never)]
fn quotient_bits(set: InstructionSet, retired: &Retired<'_>) -> u64 {
    let result = Register::each(Operation::of(set, retired).writes).last();
    let quotient = result.map_or(0, |register| register.value(retired.registers));
    let quotient = if retired.class == Class::Divide { (quotient as i32).into() } else { quotient as i64 };
    (u64::BITS - quotient.unsigned_abs().leading_zeros()).into()
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub(crate) verdict: Verdict,
    pub(crate) taken: bool,
    /// The next instruction is its delay slot.
    pub(crate) has_slot: bool,
    pub(crate) skips_slot: bool,
}

/// All that a pipeline knows of an instruction. It must follow from the address, the word, the mode
/// and the circumstances.
#[derive(Clone, Debug)]
pub(crate) struct Arrival {
    pub(crate) pc: u64,
    pub(crate) word: u32,
    pub(crate) account: Account,
    pub(crate) operation: Operation,
    pub(crate) fetch: Delay,
    /// What its loads and stores wait, what they move, and how often they miss in the first level.
    pub(crate) data: Delay,
    pub(crate) bytes: u8,
    pub(crate) misses: u8,
    pub(crate) branch: Option<Outcome>,
    /// The next instruction is the one after it in memory.
    pub(crate) falls_through: bool,
    /// It is a conditional move that has moved nothing.
    pub(crate) is_idle_move: bool,
    /// The length of an integer division's result.
    pub(crate) quotient_bits: u8,
}

impl Arrival {
    pub(crate) fn new(
        set: InstructionSet,
        retired: &Retired<'_>,
        account: Account,
        circumstances: Circumstances,
    ) -> Self {
        let (&Retired { pc, word, mode, .. }, Circumstances { fetch, data, facts }) =
            (retired, circumstances);
        let [step, bytes, misses, quotient_bits, is_idle_move, _, verdict, _] = facts.0.to_le_bytes();
        let branch = retired.jump.map(|Jump { branch, taken, .. }| Outcome {
            verdict: Verdict::ALL[usize::from(verdict)],
            taken,
            has_slot: branch.runs_slot(taken),
            skips_slot: branch.delay == Slot::IfTaken && !taken,
        });
        let (falls_through, is_idle_move) = (u64::from(step) == mode.length_of(word), is_idle_move != 0);
        let operation = Operation::of(set, retired);
        Self {
            pc,
            word,
            account,
            operation,
            fetch,
            data,
            bytes,
            misses,
            branch,
            falls_through,
            is_idle_move,
            quotient_bits,
        }
    }

    pub(crate) fn tag(&self) -> Tag {
        Tag { age: 0, account: self.account }
    }
}
