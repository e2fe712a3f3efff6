//! Block and page descriptors.

use orrery_memory::{Permissions, Privilege};
use serde::{Deserialize, Serialize};

pub(super) const PHYSICAL_BITS: u32 = 40;

const EL0_ACCESS: u64 = 1 << 6;
const READ_ONLY: u64 = 1 << 7;
pub(super) const ACCESSED: u64 = 1 << 10;
const NOT_GLOBAL: u64 = 1 << 11;
const PXN: u64 = 1 << 53;
const UXN: u64 = 1 << 54;

const PXN_TABLE: u64 = 1 << 59;
const UXN_TABLE: u64 = 1 << 60;
const NO_EL0_TABLE: u64 = 1 << 61;
const READ_ONLY_TABLE: u64 = 1 << 62;

/// The address in a descriptor or TTBR, which is a multiple of `1 << low_bits`.
#[inline]
pub(super) fn address_in(descriptor: u64, low_bits: u32) -> u64 {
    descriptor & ((1 << 48) - (1 << low_bits))
}

/// The outcome of a walk: a descriptor, with its tables' restrictions folded in and the log of its
/// size in the top byte.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Mapping(u64);

impl Mapping {
    /// `tables` is the union of the table descriptors that led to `leaf`.
    pub(super) fn new(leaf: u64, tables: u64, size_bits: u32) -> Self {
        let inherit = |from: u64, to: u64| if tables & from != 0 { to } else { 0 };
        let added = inherit(PXN_TABLE, PXN) | inherit(UXN_TABLE, UXN) | inherit(READ_ONLY_TABLE, READ_ONLY);
        let descriptor = (leaf | added) & !inherit(NO_EL0_TABLE, EL0_ACCESS);
        Self(descriptor << 8 >> 8 | u64::from(size_bits) << 56)
    }

    #[inline]
    pub(super) fn size_bits(self) -> u32 {
        (self.0 >> 56) as u32 & 63
    }

    pub(super) fn level(self) -> u8 {
        match self.size_bits() {
            ..=16 => 3,
            17..=29 => 2,
            _ => 1,
        }
    }

    #[inline]
    pub(super) fn physical(self, address: u64) -> u64 {
        address_in(self.0, self.size_bits()) | address & ((1 << self.size_bits()) - 1)
    }

    pub(super) fn is_global(self) -> bool {
        self.0 & NOT_GLOBAL == 0
    }

    pub(super) fn shareability(self) -> u64 {
        self.0 >> 8 & 3
    }

    #[inline]
    pub(super) fn attributes(self, mair: u64) -> u8 {
        (mair >> (8 * (self.0 >> 2 & 7))) as u8
    }

    #[inline]
    pub(super) fn is_device(self, mair: u64) -> bool {
        self.attributes(mair) >> 4 == 0
    }

    #[inline]
    pub(super) fn permissions(self, privilege: Privilege) -> Permissions {
        let (shared, write) = (self.0 & EL0_ACCESS != 0, self.0 & READ_ONLY == 0);
        match privilege {
            Privilege::User => {
                Permissions { read: shared, write: shared && write, execute: self.0 & UXN == 0 }
            }
            _ => Permissions { read: true, write, execute: self.0 & PXN == 0 && !(shared && write) },
        }
    }
}
