//! Cases, how they end, and their form as a line of text.

use std::ops::Range;

use orrery_isa::{Encoding, Guest};

use crate::layout::{DATA_BYTES, code_address, code_index, code_places, place_bytes};
use crate::target::{Signal, each_register, to_bytes};
use crate::{Error, Target};

/// Data is shown in pieces of this many bytes, in the order of their addresses.
const PIECE: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct State {
    pub(crate) pc: u64,
    pub(crate) registers: Vec<u128>,
    pub(crate) data: [u8; DATA_BYTES],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Case {
    pub(crate) start: State,
    pub(crate) code: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    pub(crate) signal: Signal,
    pub(crate) state: State,
}

/// The registers and then the pieces of data, as cells with a number each.
impl State {
    pub(crate) fn cells(&self) -> impl Iterator<Item = u128> {
        let pieces = self.data.as_chunks::<PIECE>().0.iter().map(|&piece| u128::from_be_bytes(piece));
        self.registers.iter().copied().chain(pieces)
    }

    pub(crate) fn set_cell(&mut self, cell: usize, value: u128) {
        match cell.checked_sub(self.registers.len()) {
            None => self.registers[cell] = value,
            Some(piece) => self.data.as_chunks_mut().0[piece] = value.to_be_bytes(),
        }
    }
}

pub(crate) fn cell_names(target: impl Target) -> Vec<String> {
    let banks = target.banks();
    let registers = each_register(&banks).map(|(bank, number)| bank.name_of(number));
    registers.chain((0..DATA_BYTES).step_by(PIECE).map(|offset| format!("m{offset:02x}"))).collect()
}

impl Case {
    pub(crate) fn empty<T: Target>(start: State) -> Self {
        Self { start, code: vec![T::TRAP; code_places::<T>()] }
    }

    pub(crate) fn code_bytes<T: Target>(&self, target: T) -> Vec<u8> {
        self.code
            .iter()
            .flat_map(|&word| to_bytes(target.is_big_endian(), word.into(), place_bytes::<T>()))
            .collect()
    }

    /// The places of the instruction that starts at `index`, as far as the code has them.
    pub(crate) fn places<T: Target>(&self, index: usize) -> Range<usize> {
        let is_long = T::ENCODING == Encoding::Compact && T::Guest::is_long(self.code[index] as u16);
        index..self.code.len().min(index + 1 + usize::from(is_long))
    }

    pub(crate) fn word<T: Target>(&self, index: usize) -> u32 {
        self.code[self.places::<T>(index)].iter().fold(0, |word, part| word << 16 | part)
    }

    /// The places at which an instruction starts.
    pub(crate) fn filled<T: Target>(&self) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| Some(self.places::<T>(index).end).filter(|&next| next < self.code.len());
        std::iter::successors(Some(0), next).filter(|&index| self.code[index] != T::TRAP)
    }

    pub(crate) fn listing<T: Target>(&self) -> String {
        let text = |index| T::table().disassemble(self.word::<T>(index), code_address::<T>(index));
        self.filled::<T>().map(text).collect::<Vec<_>>().join("; ")
    }

    /// Leaves out whatever is zero.
    pub(crate) fn line<T: Target>(&self, target: T) -> String {
        let mut line = format!("pc={:x}", self.start.pc);
        for index in (0..self.code.len()).filter(|&index| self.code[index] != T::TRAP) {
            let follows = index > 0 && self.code[index - 1] != T::TRAP;
            line += &if follows { ",".into() } else { format!(" @{:x}=", code_address::<T>(index)) };
            line += &format!("{:01$x}", self.code[index], 2 * place_bytes::<T>());
        }
        let cells = cell_names(target).into_iter().zip(self.start.cells()).filter(|&(_, value)| value != 0);
        line.extend(cells.map(|(name, value)| format!(" {name}={value:x}")));
        line
    }

    pub(crate) fn parse<T: Target>(target: T, line: &str) -> Result<Self, Error> {
        let masks: Vec<u128> = each_register(&target.banks()).map(|(bank, _)| bank.mask()).collect();
        let start = State { pc: code_address::<T>(0), registers: vec![0; masks.len()], data: [0; _] };
        let (mut case, names) = (Self::empty::<T>(start), cell_names(target));
        let mut assign = |item: &str| {
            let (name, value) = item.split_once('=')?;
            if let Some(address) = name.strip_prefix('@') {
                let first = code_index::<T>(u64::from_str_radix(address, 16).ok()?)?;
                for (index, word) in (first..).zip(value.split(',')) {
                    *case.code.get_mut(index)? = u32::from_str_radix(word, 16).ok()?;
                }
            } else if name == "pc" {
                case.start.pc = code_address::<T>(code_index::<T>(u64::from_str_radix(value, 16).ok()?)?);
            } else {
                let cell = names.iter().position(|known| known == name)?;
                let fits = |value: &u128| masks.get(cell).is_none_or(|mask| value <= mask);
                case.start.set_cell(cell, u128::from_str_radix(value, 16).ok().filter(fits)?);
            }
            Some(())
        };
        line.split_whitespace()
            .try_for_each(|item| assign(item).ok_or_else(|| Error::BadCase(item.into())))?;
        Ok(case)
    }
}
