//! The files that a run leaves. Each appears whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use orrery_api::Machine;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::ending::Ending;

/// There is no machine if the run ended before one was built, or in a panic.
pub(crate) fn write_statistics(
    path: &Path,
    ending: &Ending,
    machine: Option<&Machine>,
    started: Instant,
) -> Result<(), Ending> {
    let host_seconds = started.elapsed().as_secs_f64();
    let counts = machine.map(Machine::statistics).unwrap_or_default();
    let (jit, exits, times) = (counts.jit, counts.jit.exits, counts.host_times);
    let report = json!({
        "outcome": ending.outcome(),
        "status": ending.status(),
        "reason": ending.reason(),
        "instructions": counts.instructions,
        "cycles": counts.cycles,
        "idle_cycles": counts.idle_cycles,
        "pc": machine.map(|machine| format!("{:#x}", machine.pc())),
        "privilege": machine.map(|machine| format!("{:?}", machine.privilege()).to_lowercase()),
        "state_hash": machine.map(|machine| format!("{:016x}", machine.state_hash())),
        "jit": {
            "instructions": counts.jit_instructions,
            "regions": jit.regions,
            "hot_regions": jit.hot_regions,
            "compiled_instructions": jit.compiled_instructions,
            "code_bytes": jit.code_bytes,
            "invalidations": jit.invalidations,
            "flushes": jit.flushes,
            "exits": {
                "indirect": exits.indirect,
                "link": exits.link,
                "interpret": exits.interpret,
                "fault": exits.fault,
                "page": exits.page,
                "budget": exits.budget,
            },
        },
        "table_refills": counts.table_refills,
        "host_seconds": host_seconds,
        "host_seconds_in": {
            "generated_code": times.generated_code.as_secs_f64(),
            "helpers": times.helpers.as_secs_f64(),
            "compiler": times.compiler.as_secs_f64(),
            "interpreter": times.interpreter.as_secs_f64(),
        },
    });
    write(path, |out| writeln!(out, "{report:#}"))
}

pub(crate) fn write_regions(path: &Path, machine: &Machine) -> Result<(), Ending> {
    write(path, |out| machine.dump_regions().try_for_each(|region| writeln!(out, "{region}")))
}

pub(crate) fn check_path(path: &Path) -> Result<(), Ending> {
    draft(path).map(drop).map_err(|cause| unwritable(path, cause))
}

fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Ending> {
    let fill = |file: &std::fs::File| {
        let mut out = BufWriter::new(file);
        contents(&mut out).and_then(|()| out.flush())
    };
    let written = draft(path).and_then(|draft| match draft {
        Some((file, target)) => fill(file.as_file()).and_then(|()| Ok(file.persist(target).map(drop)?)),
        None => fill(&std::fs::File::options().append(true).open(path)?),
    });
    written.map_err(|cause| unwritable(path, cause))
}

/// A new file beside the one that it is to replace, and that one's real path. There is none for a
/// pipe or a device, such as `/dev/stderr`, which must be written in place.
fn draft(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
    if is_descriptor || path.exists() && !path.is_file() {
        return Ok(None);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |draft: &Path| std::fs::File::create_new(draft);
    let file = tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
    Ok(Some((file, target)))
}

fn unwritable(path: &Path, cause: io::Error) -> Ending {
    Ending::Error(format!("{}: cannot be written: {cause}", path.display()))
}
