//! `orrery asm` gives back the word of each distinct instruction in each toolchain's C library, from
//! objdump's text. The examples print what they do when GNU's tools build them and QEMU runs them.

use std::collections::BTreeSet;
use std::path::Path;

use tempfile::TempDir;

use crate::abi::{self, A32, A64, Abi, N32, T32};
use crate::disassembly::instructions;
use crate::process::Process;
use crate::setup::{Result, Setup, Suite, ensure, sources, tests_folder};
use crate::spelling;

/// Any C library has more.
const MIN_DISTINCT: usize = 20_000;
const SECONDS: u32 = 120;

pub(crate) fn add(suite: &mut Suite) {
    for abi in if suite.setup.full { abi::ALL.to_vec() } else { vec![A64, N32] } {
        suite.add(format!("assembly::libc::{}", abi.name), move |setup| libc(setup, abi));
    }
    for abi in [A64, N32, A32, T32] {
        for (style, options) in [("plain", "-O0 -g"), ("optimised", "-O3")] {
            suite.add(format!("assembly::compiled::{style}-{}", abi.name), move |setup| {
                compiled(setup, abi, options)
            });
        }
    }
    for (name, source) in sources("../assets/examples/gnu", "s").into_iter().chain(sources("assembly", "s")) {
        let abi = [A64, A32, T32].into_iter().find(|abi| name.ends_with(abi.name)).unwrap_or(N32);
        suite.add(format!("assembly::examples::{name}"), move |setup| like_qemu(setup, abi, &source));
    }
}

fn libc(setup: &Setup, abi: Abi) -> Result {
    let own = Process::new(&setup.orrery).arg("disasm").arg(abi.libc()).output()?;
    let own = instructions(&own);
    let mut distinct = BTreeSet::new();
    let mips_styles = ["-M reg-names=numeric", "-M reg-names=numeric,no-aliases"];
    for style in if abi.is_mips() { &mips_styles[..] } else { &[""] } {
        let listing = abi.tool("objdump").arg("--disassemble").words(style).arg(abi.libc()).output()?;
        for (address, (word, text)) in instructions(&listing) {
            // The test of disassembly checks that these belong to later cores.
            let is_lacking = own[&address].1.starts_with(".inst");
            // It stands for `or`, `addu` and `daddu` alike, and is covered under those names.
            if !is_lacking && !text.starts_with("move\t") {
                distinct.insert((word, movable(text, address)));
            }
        }
    }
    ensure!(distinct.len() > MIN_DISTINCT, "objdump listed only {} distinct instructions", distinct.len());

    let folder = TempDir::new()?;
    let prologue = if abi.is_mips() { ".set noreorder\n.set noat\n" } else { "" };
    let lines: String = distinct.iter().map(|(_, text)| format!("{text}\n")).collect();
    std::fs::write(folder.path().join("libc.s"), format!("{prologue}{lines}"))?;
    Process::new(&setup.orrery).words("asm --dialect gnu libc.s -o libc").inside(folder.path()).output()?;
    abi.tool("objcopy").words("-O binary -j .text libc text").inside(folder.path()).output()?;

    let bytes = std::fs::read(folder.path().join("text"))?;
    let (words, _) = bytes.as_chunks();
    for ((wanted, text), &word) in distinct.iter().zip(words) {
        let word = u32::from_le_bytes(word);
        ensure!(word == *wanted, "`{text}` is {word:08x} instead of {wanted:08x}");
    }
    ensure!(words.len() >= distinct.len(), "{} words instead of {}", words.len(), distinct.len());
    setup.note(format_args!("{} distinct instructions", distinct.len()));
    Ok(())
}

/// objdump's text, with any target counted from the instruction, so that it can lie anywhere.
fn movable(objdump: &str, address: u64) -> String {
    let text = spelling::plain(objdump);
    let target = text.rsplit_once("0x").filter(|_| objdump.contains(" <"));
    let Some((head, Ok(target))) = target.map(|(head, digits)| (head, u64::from_str_radix(digits, 16)))
    else {
        return text;
    };
    let base = if head.starts_with("adrp") { address & !0xfff } else { address };
    format!("{head}.{:+}", target.wrapping_sub(base) as i64)
}

/// What GCC writes with `-S` prints what GCC's own executable does.
fn compiled(setup: &Setup, abi: Abi, options: &str) -> Result {
    let (folder, source) = (TempDir::new()?, tests_folder().join("assembly/ordinary.c"));
    let expected = abi.qemu().arg(abi.build(&source, folder.path())?).within(SECONDS).output()?;
    let assembly = abi.build_with(&source, &format!("-S {options}"), folder.path())?;
    let run = setup.run(|orrery| orrery.arg(&assembly).within(SECONDS))?;
    run.process.exited(0)?;
    run.process.printed(&expected)
}

fn like_qemu(setup: &Setup, abi: Abi, source: &Path) -> Result {
    const INPUT: &str = "3 -10 5000000000 0\n";

    let folder = TempDir::new()?;
    let addressing = if abi.is_mips() { "-mno-abicalls -fno-pic" } else { "" };
    let library = if std::fs::read_to_string(source)?.contains("_start:") { "-nostdlib" } else { "" };
    let program = abi.build_with(source, &format!("-static {addressing} {library}"), folder.path())?;
    let expected = abi.qemu().arg(&program).input(INPUT).within(SECONDS).output()?;
    ensure!(!expected.is_empty(), "it prints nothing under QEMU");
    ["--engine interp", "--engine jit --jit-threshold 0"].into_iter().try_for_each(|options| {
        let run = setup.run(|orrery| orrery.words(options).arg(source).input(INPUT).within(SECONDS))?;
        run.process.exited(0)?;
        run.process.printed(&expected)
    })
}
