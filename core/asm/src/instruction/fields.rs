//! An instruction word, divided as the manuals draw it.

use super::table;
use crate::InstructionSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WordField {
    pub name: &'static str,
    /// Its lowest bit.
    pub low: u32,
    pub width: u32,
    pub value: u32,
}

/// All its bits, from the top down. There are no fields if the word is no instruction.
pub fn fields(set: InstructionSet, word: u32) -> Vec<WordField> {
    let table = table(set);
    let Some(row) = table.decode(word) else { return Vec::new() };
    let mut layout: Vec<(&str, u32)> = match set {
        InstructionSet::Mips => mips_format(word).to_vec(),
        _ => {
            let name = if set == InstructionSet::A64 { a64_name } else { aarch32_name };
            let groups = table.row(row).form.pattern.groups();
            groups.map(|(marks, low)| (name(marks[0], marks.len(), low), marks.len() as u32)).collect()
        }
    };
    layout.dedup_by(|(name, width), (last, total)| {
        *total += if name == last { *width } else { 0 };
        name == last
    });
    let bits = layout.iter().map(|&(_, width)| width).sum();
    let place = |low: &mut u32, (name, width)| {
        *low -= width;
        Some(WordField { name, low: *low, width, value: word >> *low & u32::MAX >> (32 - width) })
    };
    layout.into_iter().scan(bits, place).collect()
}

fn mips_format(word: u32) -> &'static [(&'static str, u32)] {
    const FLOAT_BRANCH: u32 = 8;
    match word >> 26 {
        0o00 | 0o20 | 0o34 | 0o37 => {
            &[("opcode", 6), ("rs", 5), ("rt", 5), ("rd", 5), ("shamt", 5), ("funct", 6)]
        }
        0o02 | 0o03 => &[("opcode", 6), ("target", 26)],
        0o21 if word >> 21 & 31 == FLOAT_BRANCH => {
            &[("opcode", 6), ("fmt", 5), ("cc", 3), ("nd", 1), ("tf", 1), ("immediate", 16)]
        }
        0o21 => &[("opcode", 6), ("fmt", 5), ("ft", 5), ("fs", 5), ("fd", 5), ("funct", 6)],
        0o23 => &[("opcode", 6), ("fr", 5), ("ft", 5), ("fs", 5), ("fd", 5), ("funct", 6)],
        _ => &[("opcode", 6), ("rs", 5), ("rt", 5), ("immediate", 16)],
    }
}

/// From the letter that a row's pattern gives these bits.
fn a64_name(letter: u8, width: usize, low: u32) -> &'static str {
    match (letter, width, low) {
        (b'd', 5, _) => "Rd",
        (b'n', 5, _) => "Rn",
        (b'm', 5, _) => "Rm",
        (b't', 5, _) => "Rt",
        (b'u', 5, _) => "Rt2",
        (b'a', 5, _) => "Ra",
        (b'r', 5, _) => "Rs",
        (b'r', 6, _) => "immr",
        (b'r', 15, _) => "register",
        (b'b', 5, _) => "bit",
        (b'c', 4, _) => "cond",
        (b'f', 4, _) => "nzcv",
        (b'f', 1, 29) | (b'S' | b's', 1, 12) => "S",
        (b's' | b'w', 1, 31) => "sf",
        (b'q', ..) => "Q",
        (b'z', ..) => "size",
        (b'N', 1, 22) => "N",
        (b'x' | b'o', 3, 13) => "option",
        (b'h', 2, 21) => "hw",
        (b'h', 1 | 2, 22) => "shift",
        (b'h', 19, _) => "immhi",
        (b'l', 2, 29) => "immlo",
        (b'i' | b'j', 3.., _) | (b'h', 7, _) => "imm",
        _ => "opcode",
    }
}

fn aarch32_name(letter: u8, width: usize, _: u32) -> &'static str {
    match (letter, width) {
        (b'c', 4) => "cond",
        (b'd', 3 | 4) => "Rd",
        (b'n', 3 | 4) => "Rn",
        (b'm', 3 | 4) => "Rm",
        (b't', 3 | 4) => "Rt",
        (b'u', 4) => "Rt2",
        (b'a', 4) => "Ra",
        (b's', 4) => "Rs",
        (b's', 1) => "S",
        (b'D', 1) => "D",
        (b'N', 1) => "N",
        (b'M', 1) => "M",
        (b'q', 1) => "Q",
        (b'z', _) => "size",
        (b'i', _) => "imm",
        (b'r', 8..) => "registers",
        _ => "opcode",
    }
}
