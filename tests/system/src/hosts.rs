//! The AArch64 back end's encoder agrees with GNU as.

use tempfile::TempDir;

use crate::abi::A64;
use crate::disassembly::instructions;
use crate::setup::{Result, Setup, Suite, ensure, tests_folder};

pub(crate) fn add(suite: &mut Suite) {
    suite.add("hosts::encoder".into(), encoder);
}

/// The JIT's own tests keep the file equal to what the encoder makes.
fn encoder(setup: &Setup) -> Result {
    let text = std::fs::read_to_string(tests_folder().join("../core/jit/src/a64/encodings.txt"))?;
    let ours: Vec<_> = text.lines().filter_map(|line| line.split_once("  ")).collect();
    let folder = TempDir::new()?;
    let (source, object) = (folder.path().join("encodings.s"), folder.path().join("encodings.o"));
    std::fs::write(&source, ours.iter().map(|(_, text)| format!("{text}\n")).collect::<String>())?;
    A64.tool("as").arg("-march=armv8-a+crypto").arg(&source).arg("-o").arg(&object).output()?;
    let listing = A64.tool("objdump").arg("--disassemble").arg(&object).output()?;
    let theirs = instructions(&listing);
    ensure!(
        !ours.is_empty() && ours.len() == theirs.len(),
        "{} words for {} lines",
        theirs.len(),
        ours.len()
    );

    let differences: Vec<_> = (ours.iter().zip(theirs.values()))
        .filter(|((word, _), (wanted, _))| *word != format!("{wanted:08x}"))
        .map(|((word, text), (wanted, _))| format!("`{text}` is {wanted:08x}, not {word}"))
        .collect();
    ensure!(differences.is_empty(), "{}", differences.join("\n"));
    setup.note(format_args!("{} instructions", ours.len()));
    Ok(())
}
