//! The executable: ELF64 for A64, and ELF32 for the others.

use object::{Object, ObjectSection};

use super::layout::Layout;
use crate::expression::Evaluator;
use crate::section::{Part, SectionId};
use crate::symbols::{self, Meaning};
use crate::{Dialect, InstructionSet, Section, Target};

const NOTE_SECTION: &str = ".note.orrery";
const NOTE_OWNER: &[u8; 8] = b"Orrery\0\0";
/// The note's type. It changes whenever old notes could not be read.
const NOTE_VERSION: u32 = 0x100;
const PAGE: u64 = 0x1000;

const PROGBITS: u32 = 1;
const SYMTAB: u32 = 2;
const STRTAB: u32 = 3;
const NOTE: u32 = 7;
const NOBITS: u32 = 8;
const ABSOLUTE: u16 = 0xfff1;

/// Bytes in the target's order and width.
pub(super) struct Bytes<'a> {
    bytes: Vec<u8>,
    target: &'a Target,
}

impl<'a> Bytes<'a> {
    pub(super) fn new(target: &'a Target) -> Self {
        Self { bytes: Vec::new(), target }
    }

    pub(super) fn address_size(&self) -> usize {
        self.target.instruction_set.address_size()
    }

    pub(super) fn truncated(&self, address: u64) -> u64 {
        address & u64::MAX >> (64 - 8 * self.address_size())
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend(bytes);
        self
    }

    pub(super) fn half(&mut self, number: u16) -> &mut Self {
        self.bytes(&self.target.bytes_of(number.into(), 2))
    }

    pub(super) fn word(&mut self, number: u32) -> &mut Self {
        self.bytes(&self.target.bytes_of(number.into(), 4))
    }

    pub(super) fn address(&mut self, number: u64) -> &mut Self {
        self.bytes(&self.target.bytes_of(number, self.address_size()))
    }

    pub(super) fn string(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes()).bytes(&[0])
    }

    /// Adds a word that counts the bytes after it, and then those.
    pub(super) fn counted(&mut self, write: impl FnOnce(&mut Self)) {
        let mut inside = Self::new(self.target);
        write(&mut inside);
        self.word(inside.len() as u32).bytes(&inside.bytes);
    }

    /// Pads until the length leaves the remainder that `offset` does.
    fn pad(&mut self, offset: u64, modulus: u64) -> u64 {
        let length = self.len() as u64;
        self.bytes.resize((length + offset.wrapping_sub(length) % modulus) as usize, 0);
        self.len() as u64
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.bytes
    }
}

pub(super) struct Symbol<'a> {
    name: &'a str,
    value: u64,
    size: u64,
    section: u16,
    is_global: bool,
    is_function: bool,
}

/// The symbols that a debugger should know of.
pub(super) fn symbols<'a>(evaluator: Evaluator<'a>, layout: &Layout) -> Vec<Symbol<'a>> {
    let describe = |symbol: &'a symbols::Symbol| {
        let definition = symbol.definitions.last()?;
        let (value, section) = match definition.meaning {
            Meaning::Label { value, .. } | Meaning::Constant(value) => {
                (layout.placement.address(value), value.section)
            }
            Meaning::Formula(_) => (evaluator.meaning(definition, 0).ok()?.number as u64, None),
        };
        // Before placement, a Thumb function's address is still even.
        let size = symbol.size.as_deref().and_then(|(text, site)| {
            Evaluator { placement: None, ..evaluator }
                .number(text, site)
                .or_else(|_| evaluator.number(text, site))
                .ok()
        });
        Some(Symbol {
            name: &symbol.name,
            value: value | symbol.thumb_bit(),
            size: size.unwrap_or(0) as u64,
            section: section.map_or(ABSOLUTE, |part| layout.home(part) as u16 + 1),
            is_global: symbol.is_global,
            is_function: symbol.is_function,
        })
    };
    let is_shown =
        |it: &&symbols::Symbol| !it.is_numeric() && !it.name.starts_with(".L") && !it.name.starts_with("$L");
    evaluator.symbols.all().filter(is_shown).filter_map(describe).collect()
}

/// AArch32's mapping symbols, which say where A32 code, T32 code and the data between them start.
pub(super) fn mapping_symbols(parts: &[Part], layout: &Layout) -> Vec<Symbol<'static>> {
    let mut symbols = Vec::new();
    for (id, part) in (0..).map(SectionId).zip(parts).filter(|(_, part)| !part.code.is_empty()) {
        let mut mark = |name, offset| {
            let (value, section) = (layout.placement.base(id) + offset, layout.home(id) as u16 + 1);
            symbols.push(Symbol { name, value, size: 0, section, is_global: false, is_function: false });
        };
        let mut end = 0;
        for (run, set) in &part.code {
            if run.start > end {
                mark("$d", end);
            }
            mark(if *set == InstructionSet::T32 { "$t" } else { "$a" }, run.start);
            end = run.end;
        }
        if part.size > end {
            mark("$d", end);
        }
    }
    symbols
}

#[derive(Default)]
struct Header<'a> {
    name: &'a str,
    kind: u32,
    flags: u64,
    address: u64,
    offset: u64,
    size: u64,
    link: u32,
    info: u32,
    entry_size: u64,
}

pub(super) fn write(
    target: &Target,
    entry: u64,
    sections: &[Section],
    mut symbols: Vec<Symbol>,
    debug: [(&str, Vec<u8>); 3],
) -> Vec<u8> {
    let mut file = Bytes::new(target);
    let is_wide = file.address_size() == 8;
    let (header_size, segment_size, section_size, symbol_size) =
        if is_wide { (64, 56, 64, 24) } else { (52, 32, 40, 16) };
    let segment_count = sections.iter().filter(|section| section.size > 0).count() as u16;
    file.bytes.resize(usize::from(header_size + segment_size * segment_count), 0);

    let (mut headers, mut segments) = (vec![Header::default()], Bytes::new(target));
    for section @ Section { name, address, size, bytes, .. } in sections {
        let offset = file.pad(*address, PAGE);
        // Zeroes at the end are left to the loader only where there are many.
        let stored = if bytes.is_empty() { 0 } else { bytes.len().max(*size.min(&(1 << 16)) as usize) };
        file.bytes(bytes).bytes.resize(offset as usize + stored, 0);
        let (kind, shown) = if stored == 0 { (NOBITS, *size) } else { (PROGBITS, stored as u64) };
        let flags = 2 | u64::from(section.is_writable) | u64::from(section.is_code) << 2;
        headers.push(Header {
            name,
            kind,
            flags,
            address: *address,
            offset,
            size: shown,
            ..Header::default()
        });
        if *size > 0 {
            segment(&mut segments, section, offset, stored as u64);
        }
    }

    symbols.sort_by_key(|symbol| symbol.is_global);
    let (table, names) = symbol_table(&symbols, target);
    let mut add = |header: Header<'static>, bytes: &[u8]| {
        let offset = file.pad(0, 8);
        file.bytes(bytes);
        Header { offset, size: bytes.len() as u64, ..header }
    };
    let (link, info) =
        (headers.len() as u32 + 1, 1 + symbols.partition_point(|symbol| !symbol.is_global) as u32);
    let plain = |name, kind| Header { name, kind, ..Header::default() };
    headers.push(add(Header { link, info, entry_size: symbol_size, ..plain(".symtab", SYMTAB) }, &table));
    headers.push(add(plain(".strtab", STRTAB), &names));
    headers.push(add(plain(NOTE_SECTION, NOTE), &note(target)));
    headers.extend(debug.iter().map(|(name, bytes)| Header { name, ..add(plain("", PROGBITS), bytes) }));
    let all_names = headers.iter().map(|it| it.name).chain([".shstrtab", ""]).collect::<Vec<_>>().join("\0");
    headers.push(add(plain(".shstrtab", STRTAB), all_names.as_bytes()));

    let (section_table, mut name) = (file.pad(0, 8), 0);
    for it in &headers {
        file.word(name)
            .word(it.kind)
            .address(it.flags)
            .address(it.address)
            .address(it.offset)
            .address(it.size);
        file.word(it.link).word(it.info).address(if it.kind == NOTE { 4 } else { 1 }).address(it.entry_size);
        name += it.name.len() as u32 + 1;
    }

    let (machine, flags) = match target.dialect {
        _ if is_wide => (183, 0),
        // Version 5 of the EABI, with hard float.
        _ if target.instruction_set.is_aarch32() => (40, 0x0500_0400),
        // MIPS64 release 2, with the n32 ABI or with o32's register names.
        Dialect::Gnu => (8, 0x8000_0021),
        _ => (8, 0x8000_1001),
    };
    let mut start = Bytes::new(target);
    start.bytes(b"\x7fELF").bytes(&[1 + u8::from(is_wide), 1 + u8::from(target.big_endian), 1]).pad(0, 16);
    start
        .half(2)
        .half(machine)
        .word(1)
        .address(entry)
        .address(header_size.into())
        .address(section_table)
        .word(flags);
    start.half(header_size).half(segment_size).half(segment_count);
    start.half(section_size).half(headers.len() as u16).half(headers.len() as u16 - 1).bytes(&segments.bytes);
    file.bytes[..start.len()].copy_from_slice(&start.bytes);
    file.finish()
}

/// A `PT_LOAD` program header.
fn segment(out: &mut Bytes, section: &Section, offset: u64, stored: u64) {
    let (flags, is_wide) =
        (4 | u32::from(section.is_writable) << 1 | u32::from(section.is_code), out.address_size() == 8);
    out.word(1);
    if is_wide {
        out.word(flags);
    }
    out.address(offset)
        .address(section.address)
        .address(section.address)
        .address(stored)
        .address(section.size);
    if !is_wide {
        out.word(flags);
    }
    out.address(PAGE);
}

fn symbol_table(symbols: &[Symbol], target: &Target) -> (Vec<u8>, Vec<u8>) {
    let (mut table, mut names) = (Bytes::new(target), Bytes::new(target));
    let null = Symbol { name: "", value: 0, size: 0, section: 0, is_global: false, is_function: false };
    for symbol in [&null].into_iter().chain(symbols) {
        let info = [u8::from(symbol.is_global) << 4 | u8::from(symbol.is_function) << 1, 0];
        table.word(names.len() as u32);
        names.string(&crate::text::encoding::printable(symbol.name));
        match table.address_size() {
            8 => table.bytes(&info).half(symbol.section).address(symbol.value).address(symbol.size),
            _ => table.address(symbol.value).address(symbol.size).bytes(&info).half(symbol.section),
        };
    }
    (table.finish(), names.finish())
}

fn note(target: &Target) -> Vec<u8> {
    let text = ron::to_string(target).expect("a target is plain data");
    let text = format!("{text:0$}", text.len().next_multiple_of(4));
    let mut note = Bytes::new(target);
    note.word(7).word(text.len() as u32).word(NOTE_VERSION).bytes(NOTE_OWNER).bytes(text.as_bytes());
    note.finish()
}

pub(crate) fn read_note(elf: &[u8]) -> Option<Target> {
    let file = object::File::parse(elf).ok()?;
    let (header, text) = file.section_by_name(NOTE_SECTION)?.data().ok()?.split_at_checked(20)?;
    let target = ron::de::from_bytes::<Target>(text).ok()?;
    (header[8..12] == *target.bytes_of(NOTE_VERSION.into(), 4)).then_some(target)
}
