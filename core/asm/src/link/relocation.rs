//! Addresses as a program sees them, and the operators that take them apart.

use std::cell::RefCell;
use std::collections::HashMap;

use orrery_mips::Quirks;

use crate::expression::Value;
use crate::problem::{Outcome, Problem};
use crate::section::SectionId;
use crate::{Dialect, InstructionSet, Section, Target};

/// MIPS's `$gp` points this far into the offset table, so that signed offsets reach the most of it.
const GP_BIAS: i64 = 0x7ff0;

pub(crate) struct Placement {
    bases: Vec<u64>,
    is_code: Vec<bool>,
    dialect: Dialect,
    set: InstructionSet,
    /// The global offset table comes after everything else, so it can grow as it is used.
    table_address: u64,
    table: RefCell<HashMap<i64, usize>>,
}

impl Placement {
    pub(super) fn new(bases: Vec<u64>, is_code: Vec<bool>, table_address: u64, target: &Target) -> Self {
        let (dialect, set) = (target.dialect, target.instruction_set);
        Self { bases, is_code, dialect, set, table_address, table: RefCell::default() }
    }

    pub(super) fn base(&self, part: SectionId) -> u64 {
        self.bases[part.0 as usize]
    }

    /// Where something is, in the form that the program counter has.
    pub(crate) fn address(&self, value: Value) -> u64 {
        let address = value.section.map_or(0, |part| self.base(part)).wrapping_add_signed(value.number);
        let is_n32 = self.dialect == Dialect::Gnu && self.set == InstructionSet::Mips;
        if is_n32 && value.section.is_some() { address as i32 as u64 } else { address }
    }

    /// What a label means in an expression. With separate spaces, a program believes that its code starts at 0.
    pub(crate) fn value(&self, value: Value) -> i64 {
        let is_apart =
            self.dialect.has_separate_spaces() && value.section.is_some_and(|it| self.is_code[it.0 as usize]);
        self.address(value).wrapping_sub(if is_apart { Quirks::CODE_BASE } else { 0 }) as i64
    }

    /// The symbols that a linker provides.
    pub(crate) fn built_in(&self, name: &str) -> Option<i64> {
        match name {
            "_gp" | "__gnu_local_gp" => Some(self.global_pointer()),
            "_GLOBAL_OFFSET_TABLE_" => Some(self.table_address as i64),
            _ => None,
        }
    }

    fn global_pointer(&self) -> i64 {
        (self.table_address as i64).wrapping_add(GP_BIAS)
    }

    /// The address of the table's entry that holds a value.
    fn entry(&self, value: i64) -> i64 {
        let mut table = self.table.borrow_mut();
        let fresh = table.len();
        (self.table_address as i64)
            .wrapping_add((*table.entry(value).or_insert(fresh) * self.set.address_size()) as i64)
    }

    pub(super) fn offset_table(&self, target: &Target) -> Option<Section> {
        let mut entries: Vec<(i64, usize)> = self.table.take().into_iter().collect();
        entries.sort_by_key(|&(_, index)| index);
        let bytes: Vec<u8> = entries
            .iter()
            .flat_map(|&(value, _)| target.bytes_of(value as u64, self.set.address_size()))
            .collect();
        let (address, size) = (self.table_address, bytes.len() as u64);
        (size > 0).then(|| Section {
            name: ".got".into(),
            address,
            size,
            bytes,
            is_code: false,
            is_writable: false,
        })
    }

    pub(crate) fn relocate(&self, operator: &str, value: i64) -> Outcome<i64> {
        // Each part makes up for the sign of those below it.
        let part = |shift: u32| {
            i64::from((value.wrapping_add(0x8000_8000_8000 & ((1 << shift) - 1)) >> shift) as i16)
        };
        let from_gp = |address: i64| address.wrapping_sub(self.global_pointer());
        Ok(match operator {
            "%lo" | "%got_ofst" => part(0),
            "%hi" => part(16),
            "%higher" => part(32),
            "%highest" => part(48),
            "%neg" => value.wrapping_neg(),
            "%gp_rel" => from_gp(value),
            "%got" | "%got_disp" | "%call16" => from_gp(self.entry(value)),
            "%got_page" => from_gp(self.entry(value.wrapping_sub(part(0)))),
            "%code" => value | Quirks::CODE_BASE as i64,
            ":lo12:" => value & 0xfff,
            ":pg_hi21:" | ":pg_hi21_nc:" => value,
            ":got:" => self.entry(value),
            ":got_lo12:" => self.entry(value) & 0xfff,
            "(got)" => self.entry(value).wrapping_sub(self.table_address as i64),
            "(gotoff)" => value.wrapping_sub(self.table_address as i64),
            ":abs_g0:" | ":abs_g0_nc:" | ":lower16:" => value & 0xffff,
            ":abs_g1:" | ":abs_g1_nc:" | ":upper16:" => value >> 16 & 0xffff,
            ":abs_g2:" | ":abs_g2_nc:" => value >> 32 & 0xffff,
            ":abs_g3:" => value >> 48 & 0xffff,
            _ => {
                let problem = Problem::about(operator, "is not a relocation operator that Orrery has");
                return Err(problem.suggest_nearest(["%hi", "%lo", ":lo12:", ":lower16:", ":upper16:"]));
            }
        })
    }
}
