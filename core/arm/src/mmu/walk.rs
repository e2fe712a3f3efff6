//! The table walk, with granules of 4 and 64 KiB.

use std::ops::Range;

use orrery_isa::Registers;
use orrery_memory::Memory;

use super::descriptor::{ACCESSED, Mapping, PHYSICAL_BITS, address_in};
use crate::Fault;
use crate::slots::{TCR_EL1, TTBR0_EL1, TTBR1_EL1};

/// One level of a walk.
pub(super) struct Lookup {
    pub(super) level: u8,
    /// Those of the address that make the index.
    pub(super) bits: Range<u32>,
    pub(super) table: u64,
    pub(super) index: u64,
    pub(super) descriptor: u64,
}

/// The lower or upper part of the address space.
pub(super) struct Region {
    pub(super) upper: bool,
    tcr: u64,
    pub(super) ttbr: u64,
}

impl Region {
    #[inline]
    pub(super) fn of(address: u64, registers: &Registers) -> Result<Self, Fault> {
        let upper = address >> 63 != 0;
        let region = Self {
            upper,
            tcr: registers[TCR_EL1],
            ttbr: registers[if upper { TTBR1_EL1 } else { TTBR0_EL1 }],
        };
        let inside = if upper { !address } else { address } >> region.address_bits() == 0;
        if inside { Ok(region) } else { Err(Fault::Translation(0)) }
    }

    /// Its own half of TCR's low word.
    #[inline]
    fn control(&self) -> u32 {
        (self.tcr >> if self.upper { 16 } else { 0 }) as u32 & 0xffff
    }

    #[inline]
    pub(super) fn address_bits(&self) -> u32 {
        64 - (self.control() & 63).clamp(16, 39)
    }

    /// A granule that the core lacks counts as 4 KiB.
    pub(super) fn granule_bits(&self) -> u32 {
        if self.control() >> 14 == if self.upper { 3 } else { 1 } { 16 } else { 12 }
    }

    pub(super) fn walks_disabled(&self) -> bool {
        self.control() & 1 << 7 != 0
    }

    fn check_size(&self, physical: u64, level: u8) -> Result<u64, Fault> {
        let bits = (32 + 4 * (self.tcr >> 32 & 7) as u32).min(PHYSICAL_BITS);
        if physical >> bits == 0 { Ok(physical) } else { Err(Fault::AddressSize(level)) }
    }

    #[inline]
    pub(super) fn walk(&self, address: u64, memory: &Memory) -> Result<Mapping, Fault> {
        self.walk_noting(address, memory, |_| {})
    }

    pub(super) fn walk_noting(
        &self,
        address: u64,
        memory: &Memory,
        mut note: impl FnMut(Lookup),
    ) -> Result<Mapping, Fault> {
        if self.walks_disabled() {
            return Err(Fault::Translation(0));
        }
        let granule = self.granule_bits();
        let stride = granule - 3;
        let size_at = |level: u8| granule + stride * u32::from(3 - level);
        let mut unresolved = self.address_bits();
        let mut level = 4 - (unresolved - granule).div_ceil(stride) as u8;
        let mut table = self.check_size(address_in(self.ttbr, unresolved - size_at(level) + 3), 0)?;
        let mut tables = 0;
        loop {
            let size = size_at(level);
            let index = (address & ((1 << unresolved) - 1)) >> size;
            let bytes = memory.read(table + 8 * index, 8).ok().and_then(|bytes| bytes.first_chunk());
            let descriptor = u64::from_le_bytes(*bytes.ok_or(Fault::ExternalOnWalk(level))?);
            note(Lookup { level, bits: size..unresolved, table, index, descriptor });
            match (descriptor & 3, size) {
                (3, _) if level < 3 => table = self.check_size(address_in(descriptor, granule), level)?,
                (3, _) | (1, 21 | 29 | 30) => {
                    self.check_size(address_in(descriptor, size), level)?;
                    let accessed = descriptor & ACCESSED != 0;
                    return accessed
                        .then(|| Mapping::new(descriptor, tables, size))
                        .ok_or(Fault::AccessFlag(level));
                }
                _ => return Err(Fault::Translation(level)),
            }
            (tables, unresolved, level) = (tables | descriptor, size, level + 1);
        }
    }
}
