//! Just enough to lay out a ROM: instructions by their table's field names, and labels.

use std::collections::BTreeMap;

use orrery_api::{Architecture, Table, instruction_set};

pub(super) struct Rom {
    table: &'static Table,
    bytes: Vec<u8>,
    labels: BTreeMap<&'static str, i64>,
}

impl Rom {
    /// Runs `write` twice, so that the second time it knows every label.
    pub(super) fn build(architecture: Architecture, write: impl Fn(&mut Self)) -> Vec<u8> {
        let mut rom =
            Self { table: instruction_set(architecture), bytes: Vec::new(), labels: BTreeMap::new() };
        write(&mut rom);
        rom.bytes.clear();
        write(&mut rom);
        rom.bytes
    }

    pub(super) fn label(&mut self, name: &'static str) {
        self.labels.insert(name, self.bytes.len() as i64);
    }

    pub(super) fn offset_of(&self, name: &str) -> i64 {
        self.labels.get(name).copied().unwrap_or(0)
    }

    /// From the instruction being written.
    pub(super) fn words_to(&self, name: &str) -> i64 {
        (self.offset_of(name) - self.bytes.len() as i64) / 4
    }

    pub(super) fn instruction(&mut self, mnemonic: &str, fields: &[(&str, i64)]) {
        let word = self.table.encode(mnemonic, fields).expect("the demo's instructions exist");
        self.data(&word.to_le_bytes());
    }

    pub(super) fn data(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
    }
}

macro_rules! code {
    ($rom:ident; $($mnemonic:literal $($field:ident = $value:expr),*;)*) => {
        $($rom.instruction($mnemonic, &[$((stringify!($field), $value)),*]);)*
    };
}

pub(super) use code;
