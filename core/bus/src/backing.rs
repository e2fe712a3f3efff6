//! Memory inside devices, such as flash and video memory. It lies in the backing store, so cores
//! reach it through the flat table, and the tracker and snapshots cover it like RAM.

use orrery_memory::{Memory, PAGE_MASK, RamAddress, Window};

use crate::{Access, Bus, Mapping, Space};

/// The first `length` bytes of a bank are, for now, plain memory. Reads do not reach the device,
/// and nor do writes if it is `writable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backing {
    pub start: RamAddress,
    pub length: u64,
    pub writable: bool,
}

impl Bus {
    /// Gives `memory` a window on each backed bank that the cores can reach. The bus does so itself,
    /// except after [`Self::restore`].
    pub fn show_memory(&mut self, memory: &mut Memory) {
        self.state.map.has_changed = false;
        let mappings = &self.state.map.mappings;
        let mut windows = Vec::new();
        for &Mapping { device, bank, range } in mappings {
            let Some(Backing { start, length, writable }) = self.slots[device.0].device.backing(bank) else {
                continue;
            };
            let size = length.min(range.length);
            let bases =
                mappings.iter().filter_map(|view| self.seen_through(view, range.space, range.start, size));
            let bases = bases.chain((range.space == Space::System).then_some(range.start));
            let bases = bases.filter(|base| (base | size) & PAGE_MASK == 0);
            windows.extend(bases.map(|base| Window { base, size, offset: start.0 as u64, writable }));
        }
        memory.show(&windows);
    }

    /// The system address of a range in another space, if `view` is a bridge's and shows all of it.
    fn seen_through(&self, view: &Mapping, space: Space, start: u64, length: u64) -> Option<u64> {
        let first =
            self.slots[view.device.0].device.forward(Access { bank: view.bank, offset: 0, size: 1 })?;
        let offset = start.checked_sub(first.address)?;
        let leads_there = view.range.space == Space::System && first.space == space && !first.swap_bytes;
        (leads_there && offset.checked_add(length)? <= view.range.length).then(|| view.range.start + offset)
    }
}
