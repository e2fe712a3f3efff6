//! Names generated code for Linux's `perf`, which looks for the names in `/tmp/perf-PID.map`.

use std::io::{self, BufWriter, Write};

use orrery_api::Machine;

pub(crate) fn write(machine: &Machine) -> io::Result<()> {
    let mut out = BufWriter::new(tempfile::NamedTempFile::new_in("/tmp")?);
    for (code, pc) in machine.code_map() {
        let name = machine
            .symbols()
            .symbol_at(pc)
            .map_or_else(|| format!("{pc:#x}"), |(symbol, _)| symbol.name.clone());
        writeln!(out, "{:x} {:x} guest:{name}", code.start, code.len())?;
    }
    out.into_inner()?.persist(format!("/tmp/perf-{}.map", std::process::id()))?;
    Ok(())
}
