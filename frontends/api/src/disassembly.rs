//! Listings of programs.

use std::io::{self, Write};

use orrery_arm::Arm;
use orrery_isa::{Guest, Table};
use orrery_mips::Mips;

use crate::{Architecture, Elf, Executable};

/// The table that decodes, prints and encodes an architecture's instructions.
pub fn instruction_set(architecture: Architecture) -> &'static Table {
    match architecture {
        Architecture::Arm => Arm::table(),
        Architecture::Mips => Mips::table(),
    }
}

/// Lists each instruction, under its section and symbol.
pub fn disassemble(executable: &Executable, out: &mut dyn Write) -> io::Result<()> {
    let table = instruction_set(executable.architecture());
    match executable {
        Executable::Elf(elf) => list_elf(table, elf, out),
        Executable::Image(image) => words(&image.file.bytes, 0, false)
            .try_for_each(|(address, word)| list_word(table, address, word, out)),
    }
}

fn list_elf(table: &Table, elf: &Elf, out: &mut dyn Write) -> io::Result<()> {
    let symbols = elf.symbols();
    let shown = |address: u64| if elf.is_64_bit { address } else { address & 0xffff_ffff };
    for section in &elf.code {
        writeln!(out, "\nsection {}", section.name)?;
        let mut labels =
            symbols.iter().filter(|symbol| symbol.section_offset == section.in_file.start).peekable();
        for (address, word) in words(elf.bytes(&section.in_file), section.address, elf.big_endian) {
            while let Some(label) = labels.next_if(|label| label.address <= address) {
                writeln!(out, "\n{:016x} <{}>:", shown(label.address), label.name)?;
            }
            list_word(table, shown(address), word, out)?;
        }
    }
    Ok(())
}

fn list_word(table: &Table, address: u64, word: u32, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{address:8x}:  {word:08x}  {}", table.disassemble(word, address))
}

fn words(bytes: &[u8], start: u64, big_endian: bool) -> impl Iterator<Item = (u64, u32)> {
    let read = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    (0..).zip(bytes.as_chunks().0).map(move |(index, &word)| (start.wrapping_add(4 * index), read(word)))
}
