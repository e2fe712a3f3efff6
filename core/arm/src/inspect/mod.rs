//! The core, as a debugger sees it.

mod aarch32;
mod fields;

use std::sync::LazyLock;

use orrery_isa::inspect::{Inspect, Register, RegisterGroup, Walk};
use orrery_isa::{Cycles, Guest, Slot, SlotSet, VectorSlot, World};
use orrery_memory::Memory;

use crate::slots::*;
use crate::system::Home;
use crate::{Arm, Config, SystemRegister};

const FLAGS: SlotSet = FLAGS_KIND.bit() | FLAGS_A.bit() | FLAGS_B.bit() | FLAGS_C.bit();
const DWARF_PC: u16 = 32;
const DWARF_V0: u16 = 64;

#[derive(Clone, Copy)]
enum Place {
    General(Slot),
    Pc,
    Pstate,
    /// The low half of a vector.
    Double(VectorSlot),
    Vector(VectorSlot),
    System(SystemRegister),
    /// SP_EL1, which no instruction of this core can name.
    KernelStack,
}

static PLACES: LazyLock<Vec<Place>> = LazyLock::new(|| {
    let core = Arm::new(Config::default());
    let readable = SystemRegister::all().filter(|&it| core.read_system_register(it, 0, 0).is_some());
    (0..=SP.0)
        .map(|number| Place::General(Slot(number)))
        .chain([Place::Pc, Place::Pstate])
        .chain((0..32).map(VectorSlot).map(Place::Double))
        .chain((0..32).map(VectorSlot).map(Place::Vector))
        .chain(readable.map(Place::System))
        .chain([Place::KernelStack])
        .collect()
});

impl Place {
    fn describe(self) -> Register {
        use RegisterGroup::*;
        match self {
            Self::General(slot) => {
                let alias = match slot.0 {
                    16 => Some("ip0"),
                    17 => Some("ip1"),
                    29 => Some("fp"),
                    30 => Some("lr"),
                    _ => None,
                };
                let register = Register::new(name(slot), General, 64, slot.bit());
                Register { dwarf: Some(slot.0.into()), ..register.with_aliases(alias) }
            }
            Self::Pc => Register { dwarf: Some(DWARF_PC), ..Register::new("pc", General, 64, 0) },
            Self::Pstate => {
                let register = Register::new("pstate", General, 32, FLAGS | DAIF.bit());
                Register { fields: fields::PSTATE, ..register.with_aliases(["cpsr"]) }
            }
            Self::KernelStack => Register::new("sp_el1", System, 64, 0),
            Self::Double(slot) => Register::new(format!("d{}", slot.0), Float, 64, slot.bit()),
            Self::Vector(slot @ VectorSlot(number)) => {
                let register = Register::new(format!("v{number}"), Vector, 128, slot.bit());
                Register {
                    dwarf: Some(DWARF_V0 + u16::from(number)),
                    ..register.with_aliases([format!("q{number}")])
                }
            }
            Self::System(register) => {
                let (group, bits, slots) = match (register, register.home()) {
                    (SystemRegister::FPCR, _) => (Float, 32, FPCR.bit()),
                    (SystemRegister::FPSR, _) => (Float, 32, SATURATED.bit() | FPSR_CONDITIONS.bit()),
                    (SystemRegister::NZCV, _) => (System, 64, FLAGS),
                    (_, Some(Home::ReadOnly(slot) | Home::Plain(slot, _) | Home::Control(slot, _))) => {
                        (System, 64, slot.bit())
                    }
                    _ => (System, 64, 0),
                };
                Register {
                    fields: fields::of(register),
                    ..Register::new(register.to_string(), group, bits, slots)
                }
            }
        }
    }
}

impl Arm {
    fn set_pc(&mut self, address: u64) {
        (self.registers.pc, _) = self.registers.mode.at(address);
        self.registers.waiting = false;
    }

    fn kernel_stack(&self) -> Slot {
        if self.pstate.own_stack { SP } else { SP_EL1 }
    }
}

impl Inspect for Arm {
    fn register_list() -> &'static [Register] {
        static LIST: LazyLock<Vec<Register>> =
            LazyLock::new(|| PLACES.iter().map(|place| place.describe()).collect());
        &LIST
    }

    fn read_register(&self, index: usize, now: Cycles, instructions: u64) -> u128 {
        let Some(&place) = PLACES.get(index) else { return self.read_aarch32(index - PLACES.len()) };
        match place {
            Place::General(slot) => self.registers[slot].into(),
            Place::Pc => self.registers.pc.into(),
            Place::KernelStack => self.registers[self.kernel_stack()].into(),
            Place::Pstate => self.pstate().into(),
            Place::Double(slot) => (self.registers[slot] as u64).into(),
            Place::Vector(slot) => self.registers[slot],
            Place::System(register) => {
                self.read_system_register(register, now, instructions).unwrap_or(0).into()
            }
        }
    }

    fn write_register(&mut self, index: usize, value: u128, world: &mut World<'_>) {
        let Some(&place) = PLACES.get(index) else { return self.write_aarch32(index - PLACES.len(), value) };
        let word = value as u64;
        match place {
            Place::General(slot) => {
                self.registers[slot] = if slot.0 < 15 { self.registers.mode.wrap(word) } else { word }
            }
            Place::Pc => self.set_pc(word),
            Place::KernelStack => {
                let slot = self.kernel_stack();
                self.registers[slot] = word;
            }
            Place::Pstate => {
                // The performance counters must know how long was spent at each level.
                self.run_timers(world.now, world.instructions);
                self.set_pstate(word);
                self.update_outputs(world.now);
            }
            Place::Double(slot) => self.registers[slot] = self.registers[slot] >> 64 << 64 | u128::from(word),
            Place::Vector(slot) => self.registers[slot] = value,
            Place::System(register) => _ = self.write_system_register(register, word, world),
        }
    }

    fn physical_address(&self, address: u64, memory: &Memory) -> Option<u64> {
        self.locate(address, memory).ok()
    }

    fn walk(&self, address: u64, memory: &Memory) -> Walk {
        self.explain(address, memory)
    }
}
