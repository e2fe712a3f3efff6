//! From a checked board to its memory and its bus.

use orrery_bus::{Bus, Sink, Source};
use orrery_memory::{Layout, Memory, RamAddress, Window};

use super::{Board, FileError, Name, Part, Store, Text};
use crate::{Chip, CustomChips};

impl Board {
    /// Settles which devices it has, once its settings are final. `text` is what it was parsed from.
    pub fn fit_out(&mut self, custom_chips: &CustomChips, text: &Text) -> Result<(), FileError> {
        if self.headless {
            self.leave_out(|part| part.chip.needs_a_person());
        }
        self.custom_chips = custom_chips.clone();
        let is_missing =
            |part: &&Part| matches!(part.chip, Chip::Custom { .. }) && !custom_chips.has(&part.name);
        self.devices.iter().find(is_missing).map_or(Ok(()), |Part { name, .. }| {
            Err(text
                .error_at(name, format!("`{name}` is a Custom chip, and this program has none of that name")))
        })
    }

    /// Where a device's own memory starts.
    pub(crate) fn memory_of(&self, part: &Part) -> RamAddress {
        let earlier = self.devices.iter().take_while(|other| *other.name != *part.name);
        let start =
            self.ram.0 + self.capacity(Store::Rom) + earlier.map(|part| part.chip.memory()).sum::<u64>();
        RamAddress(start as usize)
    }

    /// The bytes of backing store that are not RAM.
    pub(super) fn other_memory(&self) -> u64 {
        self.capacity(Store::Rom) + self.devices.iter().map(|part| part.chip.memory()).sum::<u64>()
    }

    /// The backing store holds the RAM, then the ROM, and then each device's own memory.
    pub fn layout(&self) -> Layout {
        let rom = self.capacity(Store::Rom);
        let windows = self.memory.iter().filter_map(|region| {
            let (start, length) =
                if region.store == Store::Ram { (0, self.ram.0) } else { (self.ram.0, rom) };
            let size = region.size.0.min(length.saturating_sub(region.offset));
            let writable = region.store == Store::Ram;
            (size != 0).then_some(Window { base: region.base, size, offset: start + region.offset, writable })
        });
        Layout { size: self.ram.0 + self.other_memory(), windows: windows.collect() }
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
            let [from, to] =
                [from, to].map(|name| device(name).map(|id| (id, self.devices[id.index()].chip)));
            for core in 0..if from.is_some() && to.is_some() { 1 } else { self.cores } {
                let source = from.map_or(Some(Source::Core(core, *output)), |(id, chip)| {
                    Some(Source::Device(id, chip.output_of(core, *output)?))
                });
                let sink = to.map_or(Sink::Core(core, *input), |(id, chip)| {
                    Sink::Device(id, chip.input_of(core, *input))
                });
                source.into_iter().for_each(|source| bus.connect(source, sink));
            }
        }
        if let Some(console) = self.console.as_ref().and_then(device) {
            bus.set_console(console);
        }
        bus.set_open_bus(self.open_bus.0..self.open_bus.1);
        bus.power_on(now, memory);
        bus
    }
}
