//! The address space, which is the same for every case.

use std::ops::Range;

use orrery_isa::Encoding;
use orrery_memory::PAGE_SIZE;

use crate::Target;

/// All that is mapped. Its first page holds the ELF header and the harness.
pub(crate) const IMAGE: Range<u64> = 0x1800_0000..0x1800_0000 + 16 * PAGE_SIZE;

/// A case's instructions and its data each straddle the boundary of a page.
pub(crate) const CODE: Range<u64> = page(2) - 160..page(2) + 96;
pub(crate) const DATA: Range<u64> = page(4) - 128..page(4) + 128;

/// A case may also read these, which never change. Short offsets from the PC reach nothing else.
pub(crate) const LITERALS: [Range<u64>; 2] = [page(1)..CODE.start - 64, CODE.end + 64..page(3)];

/// Each such byte's address and value.
pub(crate) fn literals() -> impl Iterator<Item = (u64, u8)> {
    LITERALS
        .into_iter()
        .flatten()
        .map(|address| (address, (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8))
}

pub(crate) const DATA_BYTES: usize = (DATA.end - DATA.start) as usize;

/// The harness's own data, and the stack on which it takes signals.
pub(crate) const SCRATCH: u64 = page(5);
pub(crate) const SIGNAL_STACK: Range<u64> = page(6)..IMAGE.end;

const fn page(number: u64) -> u64 {
    IMAGE.start + number * PAGE_SIZE
}

/// Whether an access here is sure to fault. Higher addresses may be QEMU's own memory.
pub(crate) fn is_unmapped(address: u64) -> bool {
    address < 0x2800_0000 && !(IMAGE.start - PAGE_SIZE..IMAGE.end + PAGE_SIZE).contains(&address)
}

/// The bytes in each place of a case's code. A long compact instruction takes two places.
pub(crate) const fn place_bytes<T: Target>() -> usize {
    if matches!(T::ENCODING, Encoding::Compact) { 2 } else { 4 }
}

pub(crate) const fn code_places<T: Target>() -> usize {
    (CODE.end - CODE.start) as usize / place_bytes::<T>()
}

/// The place in a case's code of the instruction at `address`.
pub(crate) fn code_index<T: Target>(address: u64) -> Option<usize> {
    let offset = CODE.contains(&address).then(|| (address - CODE.start) as usize)?;
    offset.is_multiple_of(place_bytes::<T>()).then(|| offset / place_bytes::<T>())
}

pub(crate) fn code_address<T: Target>(index: usize) -> u64 {
    CODE.start + (place_bytes::<T>() * index) as u64
}
