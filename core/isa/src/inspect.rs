//! What a debugger sees of a core: its registers by name, and how it translates an address.

use orrery_memory::Memory;

use crate::{Cycles, SlotSet, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterGroup {
    General,
    Float,
    Vector,
    System,
}

/// Some bits of a register, under the manual's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub name: &'static str,
    pub low: u8,
    pub width: u8,
}

impl BitField {
    /// `bounds` are the highest and lowest bits, or the only one.
    pub const fn spanning(name: &'static str, bounds: &[u8]) -> Self {
        let low = bounds[bounds.len() - 1];
        Self { name, low, width: bounds[0] - low + 1 }
    }

    /// This field of a register's value.
    pub const fn of(&self, value: u128) -> u128 {
        value >> self.low & u128::MAX >> (128 - self.width)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Register {
    /// In lower case, without a `$`.
    pub name: String,
    /// Other names for all the same bits.
    pub aliases: Vec<String>,
    pub group: RegisterGroup,
    pub bits: u8,
    /// Its number in DWARF.
    pub dwarf: Option<u16>,
    /// The slots that hold it, if instructions reach it through any.
    pub slots: SlotSet,
    /// From the highest to the lowest.
    pub fields: &'static [BitField],
}

impl Register {
    pub fn new(name: impl Into<String>, group: RegisterGroup, bits: u8, slots: SlotSet) -> Self {
        Self { name: name.into(), aliases: Vec::new(), group, bits, dwarf: None, slots, fields: &[] }
    }

    pub fn with_aliases<T: Into<String>>(mut self, aliases: impl IntoIterator<Item = T>) -> Self {
        self.aliases.extend(aliases.into_iter().map(Into::into));
        self
    }

    /// Whether this is its name or an alias, in either case.
    pub fn is_called(&self, name: &str) -> bool {
        std::iter::once(&self.name).chain(&self.aliases).any(|known| known.eq_ignore_ascii_case(name))
    }
}

/// One thing that the MMU looks at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WalkStep {
    pub title: String,
    /// The physical address that it reads, if it reads memory.
    pub address: Option<u64>,
    /// What it finds.
    pub value: Option<u64>,
    pub meaning: String,
}

/// The translation of one virtual address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Walk {
    pub steps: Vec<WalkStep>,
    pub physical: Option<u64>,
}

impl Walk {
    /// Adds a step that reads no memory.
    pub fn note(&mut self, title: impl Into<String>, value: Option<u64>, meaning: impl Into<String>) {
        self.steps.push(WalkStep { title: title.into(), address: None, value, meaning: meaning.into() });
    }
}

/// A power of two, such as a page's size, in the largest unit that fits.
pub fn size_in_words(log: u32) -> String {
    format!("{} {}", 1 << (log % 10), ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][log as usize / 10])
}

/// A list of [`BitField`]s, written as the manuals do: `bit_fields![IM 15:8, IE 0]`.
#[macro_export]
macro_rules! bit_fields {
    ($($name:ident $high:literal $(: $low:literal)?),* $(,)?) => {
        const { &[$($crate::inspect::BitField::spanning(stringify!($name), &[$high $(, $low)?])),*] }
    };
}

/// Looks into a core without disturbing it.
pub trait Inspect {
    /// An index into this list names a register. It has `pc`, `sp` and the link register.
    fn register_list() -> &'static [Register];

    /// The value at the cycle `now`, after so many `instructions`.
    fn read_register(&self, index: usize, now: Cycles, instructions: u64) -> u128;

    /// Bits that the guest cannot write keep their values. The mode, the timers and the flat table
    /// follow. Writing `pc` abandons a delayed branch, and wakes the core.
    fn write_register(&mut self, index: usize, value: u128, world: &mut World<'_>);

    /// Where an access would go, were it allowed.
    fn physical_address(&self, address: u64, memory: &Memory) -> Option<u64>;

    /// The same, with its reasons.
    fn walk(&self, address: u64, memory: &Memory) -> Walk;
}
