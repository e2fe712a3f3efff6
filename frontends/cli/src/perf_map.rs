//! Names generated code for Linux's `perf`, which looks for the names in `/tmp/perf-PID.map`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use orrery_api::{Executable, File, LoadError, Machine};

#[derive(Default)]
pub(crate) struct Symbols(BTreeMap<u64, String>);

impl Symbols {
    /// From an ELF file, or from lines of `ADDRESS TYPE NAME` as in `System.map` and `/proc/kallsyms`.
    pub(crate) fn read(path: &Path) -> Result<Self, LoadError> {
        let file = File::read(path, File::MAX_SIZE)?;
        let entry = |line: &str| {
            let mut words = line.split_whitespace();
            Some((u64::from_str_radix(words.next()?, 16).ok()?, words.nth(1)?.to_owned()))
        };
        let listed: BTreeMap<u64, String> = match file.bytes.starts_with(b"\x7fELF") {
            true => BTreeMap::new(),
            false => String::from_utf8_lossy(&file.bytes).lines().filter_map(entry).collect(),
        };
        if !listed.is_empty() {
            return Ok(Self(listed));
        }
        Ok(match Executable::parse(file)? {
            Executable::Elf(elf) => {
                Self(elf.symbols().into_iter().map(|symbol| (symbol.address, symbol.name)).collect())
            }
            Executable::Image(_) => Self::default(),
        })
    }

    fn name(&self, pc: u64) -> String {
        /// Further than this past a symbol, code is taken to belong to something else.
        const REACH: u64 = 1 << 16;
        let near = self.0.range(pc.saturating_sub(REACH)..=pc).next_back();
        near.map_or_else(|| format!("guest:{pc:#x}"), |(_, name)| format!("guest:{name}"))
    }
}

pub(crate) fn write(machine: &Machine, symbols: &Symbols) -> io::Result<()> {
    let mut out = BufWriter::new(tempfile::NamedTempFile::new_in("/tmp")?);
    for (code, pc) in machine.code_map() {
        writeln!(out, "{:x} {:x} {}", code.start, code.len(), symbols.name(pc))?;
    }
    out.into_inner()?.persist(format!("/tmp/perf-{}.map", std::process::id()))?;
    Ok(())
}
