//! From a checked board to its memory and its bus.

use orrery_bus::{Bus, Sink, Source};
use orrery_memory::{Layout, Memory, Window};

use super::{Board, Name, Store};

impl Board {
    /// The backing store holds the RAM and then the ROM.
    pub fn layout(&self) -> Layout {
        let rom = self.capacity(Store::Rom);
        let windows = self.memory.iter().filter_map(|region| {
            let (start, length) =
                if region.store == Store::Ram { (0, self.ram.0) } else { (self.ram.0, rom) };
            let size = region.size.0.min(length.saturating_sub(region.offset));
            let writable = region.store == Store::Ram;
            (size != 0).then_some(Window { base: region.base, size, offset: start + region.offset, writable })
        });
        Layout { size: self.ram.0 + rom, windows: windows.collect() }
    }

    /// The devices as they are after a reset at cycle `now`.
    pub fn bus(&self, now: u64, memory: &mut Memory) -> Bus {
        let mut bus = Bus::default();
        let mut ids = Vec::new();
        for part in &self.devices {
            let cycles = u128::from(part.nanoseconds) * u128::from(self.clock_hz) / 1_000_000_000;
            let id = bus.add(part.chip.build(part, self), cycles as u64);
            (0..).zip(part.ranges()).for_each(|(bank, range)| bus.place(id, bank, range));
            ids.push(id);
        }
        let device =
            |name: &Name| self.devices.iter().position(|part| *part.name == **name).map(|index| ids[index]);
        for wire in &self.wires {
            let ((from, output), (to, input)) = (&wire.from, &wire.to);
            bus.connect(
                device(from).map_or(Source::Core(0, *output), |id| Source::Device(id, *output)),
                device(to).map_or(Sink::Core(0, *input), |id| Sink::Device(id, *input)),
            );
        }
        if let Some(console) = self.console.as_ref().and_then(device) {
            bus.set_console(console);
        }
        bus.set_open_bus(self.open_bus.0..self.open_bus.1);
        bus.power_on(now, memory);
        bus
    }
}
