//! The registers as a 32-bit program sees them.

use std::sync::LazyLock;

use orrery_isa::inspect::{Register, RegisterGroup};
use orrery_isa::{Slot, VectorSlot};

use super::{FLAGS, fields};
use crate::Arm;
use crate::slots::*;

#[derive(Clone, Copy)]
enum Place {
    General(u8),
    Pc,
    Cpsr,
    /// One of the S, D or Q registers, which have this many bits and lie side by side in the vectors.
    Extension {
        bits: u8,
        number: u8,
    },
    Fpscr,
    ThreadPointer(&'static str, Slot),
}

static PLACES: LazyLock<Vec<Place>> = LazyLock::new(|| {
    let extension = |bits, count| (0..count).map(move |number| Place::Extension { bits, number });
    (0..15)
        .map(Place::General)
        .chain([Place::Pc, Place::Cpsr])
        .chain(extension(64, 32).chain(extension(32, 32)).chain([Place::Fpscr]).chain(extension(128, 16)))
        .chain([Place::ThreadPointer("tpidrurw", TPIDR_EL0), Place::ThreadPointer("tpidruro", TPIDRRO_EL0)])
        .collect()
});

/// The vector, the lowest bit there, and ones for all the bits.
fn lane(bits: u8, number: u8) -> (VectorSlot, u8, u128) {
    let each = 128 / bits;
    (VectorSlot(number / each), number % each * bits, u128::MAX >> (128 - bits))
}

impl Place {
    fn describe(self) -> Register {
        use RegisterGroup::*;
        match self {
            Self::General(number) => {
                let (plain, other) = (
                    format!("r{number}"),
                    number.checked_sub(10).map(|at| ["sl", "fp", "ip", "sp", "lr"][usize::from(at)]),
                );
                let (name, alias) = match other {
                    Some(other) if number > 12 => (other.into(), Some(plain)),
                    _ => (plain, other.map(String::from)),
                };
                Register {
                    dwarf: Some(number.into()),
                    ..Register::new(name, General, 32, Slot(number).bit()).with_aliases(alias)
                }
            }
            Self::Pc => {
                Register { dwarf: Some(15), ..Register::new("pc", General, 32, 0).with_aliases(["r15"]) }
            }
            Self::Cpsr => {
                let slots = [LOGIC_RESULT, SHIFTER_CARRY, OVERFLOWED, GE_BYTES]
                    .iter()
                    .fold(FLAGS, |all, slot| all | slot.bit());
                Register {
                    fields: fields::CPSR,
                    ..Register::new("cpsr", General, 32, slots).with_aliases(["apsr", "pstate"])
                }
            }
            Self::Extension { bits, number } => {
                let (letter, group) = [('s', Float), ('d', Float), ('q', Vector)][usize::from(bits / 64)];
                Register::new(format!("{letter}{number}"), group, bits, lane(bits, number).0.bit())
            }
            Self::Fpscr => {
                let slots = FPCR.bit() | SATURATED.bit() | FPSR_CONDITIONS.bit();
                Register { fields: fields::FPSCR, ..Register::new("fpscr", Float, 32, slots) }
            }
            Self::ThreadPointer(name, slot) => Register::new(name, System, 32, slot.bit()),
        }
    }
}

impl Arm {
    /// Their numbers follow those of [`Inspect::register_list`](orrery_isa::inspect::Inspect::register_list).
    pub fn aarch32_register_list() -> &'static [Register] {
        static LIST: LazyLock<Vec<Register>> =
            LazyLock::new(|| PLACES.iter().map(|place| place.describe()).collect());
        &LIST
    }

    pub(super) fn read_aarch32(&self, index: usize) -> u128 {
        let word = match PLACES[index] {
            Place::General(number) => self.x(number) as u32,
            Place::Pc => self.registers.pc as u32,
            Place::Cpsr => self.pstate() as u32,
            Place::Extension { bits, number } => {
                let (slot, low, ones) = lane(bits, number);
                return self.registers[slot] >> low & ones;
            }
            Place::Fpscr => self.fpcr() | self.fpsr(),
            Place::ThreadPointer(_, slot) => self.registers[slot] as u32,
        };
        word.into()
    }

    pub(super) fn write_aarch32(&mut self, index: usize, value: u128) {
        let word = value as u32;
        match PLACES[index] {
            Place::General(number) => self.set_x(number, word.into()),
            Place::Pc => self.set_pc(word.into()),
            Place::Cpsr => self.set_cpsr(word),
            Place::Extension { bits, number } => {
                let (slot, low, ones) = lane(bits, number);
                self.registers[slot] = self.registers[slot] & !(ones << low) | (value & ones) << low;
            }
            Place::Fpscr => {
                self.set_fpcr(word);
                self.set_fpsr(word);
            }
            Place::ThreadPointer(_, slot) => self.registers[slot] = word.into(),
        }
    }
}
