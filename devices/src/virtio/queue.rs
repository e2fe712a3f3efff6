//! Split virtqueues (section 2.7).

use orrery_memory::{Memory, RamAddress};
use serde::{Deserialize, Serialize};

use super::Buffer;

pub(super) const MAX_SIZE: u16 = 256;

pub(super) const F_INDIRECT_DESC: u64 = 1 << 28;
pub(super) const F_EVENT_IDX: u64 = 1 << 29;

const DESC_F_NEXT: u16 = 1;
const DESC_F_WRITE: u16 = 2;
const DESC_F_INDIRECT: u16 = 4;
const AVAIL_F_NO_INTERRUPT: u16 = 1;

/// Each ring has flags, an index, its entries, and the other ring's event index.
const INDEX: u64 = 2;
const ENTRIES: u64 = 4;
const DESCRIPTOR_SIZE: u64 = 16;
const AVAILABLE_ENTRY_SIZE: u64 = 2;
const USED_ENTRY_SIZE: u64 = 8;

/// A rule that the driver has broken. It is kept for a debugger to show.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Fault {
    SizeIsNotAllowed,
    RingIsMisaligned,
    AddressIsNotInRam,
    MoreAvailableThanFit,
    DescriptorIsOutsideItsTable,
    ChainIsTooLong,
    IndirectTableIsNotAllowed,
    ReadableFollowsWritable,
}

/// A buffer that has been served, and is not yet the driver's again.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Served {
    pub(super) head: u16,
    pub(super) written: u32,
    pub(super) due: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Queue {
    pub(super) size: u16,
    pub(super) is_enabled: bool,
    /// The descriptor table, the available ring and the used ring.
    pub(super) areas: [u64; 3],
    /// The available ring's index, as last seen.
    offered: u16,
    taken: u16,
    used: u16,
    pub(super) served: Option<Served>,
}

impl Default for Queue {
    fn default() -> Self {
        Self { size: MAX_SIZE, is_enabled: false, areas: [0; 3], offered: 0, taken: 0, used: 0, served: None }
    }
}

/// Nothing but memory is in a device's reach, and it cannot write a ROM.
fn locate(address: u64, length: u64, to_write: bool, memory: &Memory) -> Result<RamAddress, Fault> {
    let found = memory.locate(address, length).filter(|&(_, writable)| writable || !to_write);
    found.map(|(at, _)| at).ok_or(Fault::AddressIsNotInRam)
}

fn load<const N: usize>(base: u64, offset: u64, memory: &Memory) -> Result<[u8; N], Fault> {
    let at = locate(base.saturating_add(offset), N as u64, false, memory)?;
    Ok(memory.bytes(at, N).try_into().expect("it is that long"))
}

impl Queue {
    fn load_available(&self, offset: u64, memory: &Memory) -> Result<u16, Fault> {
        load(self.areas[1], offset, memory).map(u16::from_le_bytes)
    }

    fn store_used(&self, offset: u64, bytes: &[u8], memory: &mut Memory) -> Result<(), Fault> {
        let at = locate(self.areas[2].saturating_add(offset), bytes.len() as u64, true, memory)?;
        memory.bytes_mut(at, bytes.len()).copy_from_slice(bytes);
        Ok(())
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        if !self.size.is_power_of_two() || self.size > MAX_SIZE {
            return Err(Fault::SizeIsNotAllowed);
        }
        let is_aligned = self.areas.iter().zip([16, 2, 4]).all(|(area, unit)| area.is_multiple_of(unit));
        if is_aligned { Ok(()) } else { Err(Fault::RingIsMisaligned) }
    }

    /// Finds out what the driver has made available.
    pub(super) fn look(&mut self, memory: &Memory) -> Result<(), Fault> {
        self.offered = self.load_available(INDEX, memory)?;
        if self.offered.wrapping_sub(self.taken) > self.size {
            Err(Fault::MoreAvailableThanFit)
        } else {
            Ok(())
        }
    }

    pub(super) fn has_buffers(&self) -> bool {
        self.is_enabled && self.offered != self.taken
    }

    /// Fills in the next available buffer, and gives the head of its chain.
    pub(super) fn take(&mut self, buffer: &mut Buffer, memory: &mut Memory) -> Result<u16, Fault> {
        let entry = ENTRIES + AVAILABLE_ENTRY_SIZE * u64::from(self.taken % self.size);
        let head = self.load_available(entry, memory)?;
        self.taken = self.taken.wrapping_add(1);
        if buffer.features & F_EVENT_IDX != 0 {
            let event = ENTRIES + USED_ENTRY_SIZE * u64::from(self.size);
            self.store_used(event, &self.taken.to_le_bytes(), memory)?;
        }
        self.follow(head, buffer, memory).map(|()| head)
    }

    fn follow(&self, head: u16, buffer: &mut Buffer, memory: &Memory) -> Result<(), Fault> {
        let (mut table, mut entries, mut index) = (self.areas[0], u64::from(self.size), head);
        let (mut may_go_indirect, mut is_writing) = (buffer.features & F_INDIRECT_DESC != 0, false);
        // One more than the longest chain, for the descriptor that leads to a table.
        for _ in 0..=MAX_SIZE {
            if u64::from(index) >= entries {
                return Err(Fault::DescriptorIsOutsideItsTable);
            }
            let fields = u128::from_le_bytes(load(table, DESCRIPTOR_SIZE * u64::from(index), memory)?);
            let (address, length) = (fields as u64, u64::from((fields >> 64) as u32));
            let (flags, next) = ((fields >> 96) as u16, (fields >> 112) as u16);
            if flags & DESC_F_INDIRECT != 0 {
                if !may_go_indirect || flags & DESC_F_NEXT != 0 || !length.is_multiple_of(DESCRIPTOR_SIZE) {
                    return Err(Fault::IndirectTableIsNotAllowed);
                }
                (table, entries, index, may_go_indirect) = (address, length / DESCRIPTOR_SIZE, 0, false);
                continue;
            }
            if is_writing && flags & DESC_F_WRITE == 0 {
                return Err(Fault::ReadableFollowsWritable);
            }
            is_writing = flags & DESC_F_WRITE != 0;
            if (buffer.unread() + buffer.room()) as u64 + length > u32::MAX.into() {
                break;
            }
            if length != 0 {
                let pieces = if is_writing { &mut buffer.writable } else { &mut buffer.readable };
                pieces.push(locate(address, length, is_writing, memory)?, length as usize);
            }
            if flags & DESC_F_NEXT == 0 {
                return Ok(());
            }
            index = next;
        }
        Err(Fault::ChainIsTooLong)
    }

    /// Gives a buffer back, and says whether the driver wants to be told.
    pub(super) fn give(&mut self, served: Served, features: u64, memory: &mut Memory) -> Result<bool, Fault> {
        let (position, entry) = (self.used, u64::from(served.written) << 32 | u64::from(served.head));
        self.used = position.wrapping_add(1);
        self.store_used(
            ENTRIES + USED_ENTRY_SIZE * u64::from(position % self.size),
            &entry.to_le_bytes(),
            memory,
        )?;
        self.store_used(INDEX, &self.used.to_le_bytes(), memory)?;
        Ok(if features & F_EVENT_IDX != 0 {
            self.load_available(ENTRIES + AVAILABLE_ENTRY_SIZE * u64::from(self.size), memory)? == position
        } else {
            self.load_available(0, memory)? & AVAIL_F_NO_INTERRUPT == 0
        })
    }
}
