//! The bus as plain data, for a debugger. Looking changes nothing.

use crate::{Bus, DeviceId, Mapping, Scanout, Wire};

impl DeviceId {
    pub fn index(self) -> usize {
        self.0
    }
}

impl Bus {
    /// Where each bank of registers answers now, in order of priority.
    pub fn mappings(&self) -> &[Mapping] {
        &self.state.map.mappings
    }

    pub fn wires(&self) -> &[Wire] {
        &self.state.wiring.wires
    }

    /// The picture of the first device that is a display.
    pub fn scanout(&self) -> Option<Scanout> {
        self.slots.iter().find_map(|slot| slot.device.scanout())
    }

    /// For each device: its state as MessagePack with named fields, and the cycle of its next event.
    pub fn device_states(&self) -> impl Iterator<Item = (Vec<u8>, u64)> {
        self.slots.iter().zip(&self.state.deadlines).map(|(slot, &deadline)| (slot.device.save(), deadline))
    }
}
