//! The core, as a debugger sees it.

mod fields;

use std::sync::LazyLock;

use orrery_isa::inspect::{Inspect, Register, RegisterGroup, Walk};
use orrery_isa::{Cycles, Slot, SlotSet, World};
use orrery_memory::Memory;

use crate::{Cp0, Mips, slots, status};

const DWARF_F0: u16 = 32;

#[derive(Clone, Copy)]
enum Place {
    General(u8),
    /// HI or LO, and its number in DWARF.
    Product(Slot, u16),
    Pc,
    Float(u8),
    Fcsr,
    Fir,
    System(Cp0),
}

static PLACES: LazyLock<Vec<Place>> = LazyLock::new(|| {
    (0..32)
        .map(Place::General)
        .chain([Place::Product(slots::HI, 64), Place::Product(slots::LO, 65), Place::Pc])
        .chain((0..32).map(Place::Float))
        .chain([Place::Fcsr, Place::Fir])
        .chain(Cp0::ALL.iter().copied().map(Place::System))
        .collect()
});

impl Place {
    fn describe(self, is_o32: bool) -> Register {
        use RegisterGroup::*;
        match self {
            Self::General(number) => {
                let slot = slots::gpr(number);
                let (name, other) = match number {
                    8..16 if is_o32 => (format!("t{}", number - 8), None),
                    12..16 => (slots::name(slot), Some(format!("t{}", number - 8))),
                    30 if is_o32 => ("fp".into(), Some(slots::name(slot))),
                    30 => (slots::name(slot), Some("fp".into())),
                    _ => (slots::name(slot), None),
                };
                let aliases = [number.to_string(), format!("r{number}")].into_iter().chain(other);
                let register = Register::new(name, General, 64, slot.bit());
                Register { dwarf: Some(number.into()), ..register.with_aliases(aliases) }
            }
            Self::Product(slot, dwarf) => {
                Register { dwarf: Some(dwarf), ..Register::new(slots::name(slot), General, 64, slot.bit()) }
            }
            Self::Pc => Register::new("pc", General, 64, 0),
            Self::Float(number) => {
                let register = Register::new(format!("f{number}"), Float, 64, slots::fpr(number).bit());
                Register { dwarf: Some(DWARF_F0 + u16::from(number)), ..register }
            }
            Self::Fcsr => {
                let parts = (0..8).map(slots::condition).chain([slots::FLOAT_CONTROL, slots::FLOAT_CAUSE]);
                let register = Register::new("fcsr", Float, 32, parts.map(Slot::bit).sum::<SlotSet>());
                Register { fields: fields::FCSR, ..register }
            }
            Self::Fir => Register { fields: fields::FIR, ..Register::new("fir", Float, 32, 0) },
            Self::System(it) => {
                let name = format!("{it:?}").to_lowercase();
                Register {
                    fields: fields::of(it),
                    ..Register::new(name, System, it.bits() as u8, it.slot().bit())
                }
            }
        }
    }
}

fn list(is_o32: bool) -> Vec<Register> {
    PLACES.iter().map(|place| place.describe(is_o32)).collect()
}

impl Mips {
    /// [`Inspect::register_list`] with the names of o32 and the textbooks, where `t0` is `$8`.
    pub fn o32_register_list() -> &'static [Register] {
        static LIST: LazyLock<Vec<Register>> = LazyLock::new(|| list(true));
        &LIST
    }

    /// Whether this is the upper word of the register before it.
    fn is_upper_word(&self, fpr: u8) -> bool {
        fpr % 2 == 1 && self[Cp0::Status] & status::FR == 0
    }
}

impl Inspect for Mips {
    fn register_list() -> &'static [Register] {
        static LIST: LazyLock<Vec<Register>> = LazyLock::new(|| list(false));
        &LIST
    }

    fn read_register(&self, index: usize, now: Cycles, _: u64) -> u128 {
        u128::from(match PLACES[index] {
            Place::General(number) => self.gpr(number),
            Place::Product(slot, _) => self.registers[slot],
            Place::Pc => self.registers.pc,
            Place::Float(number) if self.is_upper_word(number) => self.fpr(number - 1) >> 32,
            Place::Float(number) => self.fpr(number),
            Place::Fcsr => self.fcsr().into(),
            Place::Fir => Self::FIR.into(),
            Place::System(register) => self.cp0(register, now),
        })
    }

    fn write_register(&mut self, index: usize, value: u128, world: &mut World<'_>) {
        let value = value as u64;
        match PLACES[index] {
            Place::General(number) => self.set_gpr(number, value),
            Place::Product(slot, _) => self.registers[slot] = value,
            Place::Pc => {
                let registers = &mut self.registers;
                (registers.pc, registers.after_delay, registers.waiting) = (value, None, false);
            }
            Place::Float(number) if self.is_upper_word(number) => {
                self.set_fpr(number - 1, value << 32 | self.fpr(number - 1) & 0xffff_ffff);
            }
            Place::Float(number) => self.set_fpr(number, value),
            Place::Fcsr => self.set_fcsr(value as u32),
            Place::Fir => {}
            Place::System(register) => self.set_cp0(register, value, world),
        }
    }

    fn physical_address(&self, address: u64, _: &Memory) -> Option<u64> {
        self.locate(address)
    }

    fn walk(&self, address: u64, _: &Memory) -> Walk {
        self.explain(address)
    }
}
