//! `orrery disasm` agrees with objdump on all the code of each toolchain's C library.

use std::collections::BTreeMap;

use tempfile::TempDir;

use crate::abi::{self, A64, Abi, N32, N64, O32};
use crate::process::Process;
use crate::setup::{Result, Setup, Suite, ensure};
use crate::spelling;

/// Any C library has more. Fewer would mean that a listing was not understood.
const MIN_INSTRUCTIONS: usize = 200_000;

pub(crate) fn add(suite: &mut Suite) {
    for abi in if suite.setup.full { abi::ALL.to_vec() } else { vec![A64, N32, N64, O32] } {
        suite.add(format!("disassembly::{}", abi.name), move |setup| like_objdump(setup, abi));
    }
}

/// The word and the text at each address, from lines of the form `ADDRESS: WORD TEXT`.
pub(crate) fn instructions(listing: &str) -> BTreeMap<u64, (u32, &str)> {
    let parse = |line| {
        let (address, rest) = str::split_once(line, ':')?;
        let (word, text) = rest.trim_start().split_once(' ')?;
        Some((
            u64::from_str_radix(address.trim(), 16).ok()?,
            (u32::from_str_radix(word, 16).ok()?, text.trim()),
        ))
    };
    listing.lines().filter_map(parse).collect()
}

fn like_objdump(setup: &Setup, abi: Abi) -> Result {
    // Orrery has one set of register names for all MIPS ABIs.
    let names = if abi.is_mips() { "-M gpr-names=64,cp0-names=numeric,hwr-names=numeric" } else { "" };
    let theirs = abi
        .tool("objdump")
        .words("--disassemble --disassemble-zeroes")
        .words(names)
        .arg(abi.libc())
        .output()?;
    let ours = Process::new(&setup.orrery).arg("disasm").arg(abi.libc()).output()?;
    let (theirs, ours) = (instructions(&theirs), instructions(&ours));
    ensure!(theirs.len() > MIN_INSTRUCTIONS, "objdump listed only {} instructions", theirs.len());
    ensure!(ours.len() == theirs.len(), "{} instructions instead of {}", ours.len(), theirs.len());

    // For each mnemonic, how often it differs and the first example.
    let mut differences = BTreeMap::new();
    let mut undefined = Vec::new();
    for (address, &(word, wanted)) in &theirs {
        let &(own_word, got) =
            ours.get(address).ok_or_else(|| format!("nothing is listed at {address:#x}"))?;
        ensure!(own_word == word, "the word at {address:#x} is {word:08x}, not {own_word:08x}");
        if !abi.is_mips() && got == format!(".inst {word:#010x}") {
            undefined.push(spelling::plain(wanted));
        } else if !spelling::same(got, wanted) {
            let example = || format!("{address:x}: {word:08x} is `{got}` instead of `{wanted}`");
            differences.entry(wanted.split_whitespace().next()).or_insert_with(|| (0, example())).0 += 1;
        }
    }
    let report: Vec<_> =
        differences.values().map(|(count, example)| format!("{count} like {example}")).collect();
    ensure!(report.is_empty(), "{}", report.join("\n"));
    setup.note(format_args!("{} instructions, of which the core lacks {}", theirs.len(), undefined.len()));
    if abi.is_mips() { Ok(()) } else { cortex_a53_lacks(&undefined) }
}

/// The library has routines for later extensions, such as SVE. Orrery may call an instruction
/// undefined only if the assembler refuses it for this core.
fn cortex_a53_lacks(instructions: &[String]) -> Result {
    let folder = TempDir::new()?;
    std::fs::write(folder.path().join("later.s"), instructions.join("\n") + "\n")?;
    let errors =
        A64.tool("as").words("-mcpu=cortex-a53+crypto later.s").inside(folder.path()).finish()?.stderr;
    for (line, instruction) in (1..).zip(instructions) {
        let refusal = format!("later.s:{line}: Error: selected processor does not support");
        ensure!(errors.contains(&refusal), "a Cortex-A53 has `{instruction}`, but Orrery does not");
    }
    Ok(())
}
