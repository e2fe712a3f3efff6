//! The names and source lines of the machine's program.

use crate::{Elf, Machine, Symbols};

impl Machine {
    pub fn symbols(&self) -> &Symbols {
        self.symbols.get_or_init(|| self.program().elf().map(Elf::symbols).unwrap_or_default())
    }
}
