//! A32 and T32 in GNU's unified syntax agree with binutils.
//!
//! The code is all of the armhf C and maths libraries, linked into one program so that it keeps the
//! symbols that tell A32, T32 and data apart.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use tempfile::TempDir;

use crate::abi::T32;
use crate::disassembly::instructions;
use crate::process::Process;
use crate::setup::{Result, Setup, Suite, ensure, tests_folder};
use crate::spelling;

const MIN_INSTRUCTIONS: usize = 200_000;
const PROLOGUE: &str = ".syntax unified; .cpu cortex-a53; .fpu crypto-neon-fp-armv8\n";
/// The unwinder and `setjmp` can save the registers of coprocessors that a Cortex-A53 lacks.
const OTHER_COPROCESSORS: [&str; 4] = ["ldc", "stc", "ldf", "stf"];
/// In pairs of opposites.
const CONDITIONS: [&str; 14] =
    ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
/// The bytes that each statement has to itself, so that one of another size does not move the rest.
const ROOM: usize = 8;

pub(crate) fn add(suite: &mut Suite) {
    suite.add("unified::libc".into(), libc);
    suite.add("unified::spellings".into(), spellings);
    for (name, options) in [("t32", "-O2 -mthumb"), ("a32", "-O3 -marm -mfpu=neon -ffast-math")] {
        suite.add(format!("unified::sizes::{name}"), move |setup| sizes(setup, options));
    }
}

struct Line {
    address: u64,
    word: u32,
    is_thumb: bool,
    text: String,
}

fn objdump(file: &Path) -> Result<Vec<Line>> {
    let listing = T32.tool("objdump").words("--disassemble --disassemble-zeroes").arg(file).output()?;
    let parse = |line| {
        let (address, rest) = str::split_once(line, ":\t")?;
        let (digits, text) = rest.split_once('\t')?;
        Some(Line {
            address: u64::from_str_radix(address.trim(), 16).ok()?,
            word: u32::from_str_radix(&digits.replace(' ', ""), 16).ok()?,
            is_thumb: digits.trim().len() != 8,
            text: spelling::without_remark(text),
        })
    };
    Ok(listing.lines().filter_map(parse).collect())
}

fn libc(setup: &Setup) -> Result {
    let folder = TempDir::new()?;
    let source = folder.path().join("libc.c");
    std::fs::write(&source, "int main(void) {}")?;
    let everything = "-static -Wl,--whole-archive -l:libc.a -l:libm.a -Wl,--no-whole-archive,-z,muldefs";
    let program = T32.build_with(&source, everything, folder.path())?;
    let (theirs, ours) =
        (objdump(&program)?, Process::new(&setup.orrery).arg("disasm").arg(&program).output()?);
    let ours = instructions(&ours);
    ensure!(theirs.len() > MIN_INSTRUCTIONS, "objdump listed only {} instructions", theirs.len());

    let (mut differences, mut statements, mut block) = (BTreeMap::new(), BTreeSet::new(), VecDeque::new());
    let (mut count, mut lacking) = (0, 0);
    for line @ Line { address, word, text, .. } in theirs.iter().filter(|line| !line.text.starts_with('.')) {
        let (own_word, got) = ours.get(address).copied().unwrap_or_default();
        let condition = block.pop_front();
        count += 1;
        if got.starts_with(".inst") && OTHER_COPROCESSORS.iter().any(|name| text.starts_with(name)) {
            lacking += 1;
            continue;
        }
        if own_word != *word || !spelling::same(got, text) {
            let example = || format!("{address:x}: {word:x} is `{got}` instead of `{text}`");
            differences.entry(text.split_whitespace().next()).or_insert_with(example);
        }
        match conditions_of(text) {
            Some(conditions) => block = conditions,
            None => statements.extend(statements_for(line, condition)),
        }
    }
    ensure!(differences.is_empty(), "{}", differences.into_values().collect::<Vec<_>>().join("\n"));
    let statements: Vec<_> = statements.into_iter().collect();
    like_gnu_as(setup, &statements)?;
    setup.note(format_args!(
        "{count} instructions, of which the core lacks {lacking}; {} statements",
        statements.len()
    ));
    Ok(())
}

/// Those that `it` gives the instructions after it.
fn conditions_of(text: &str) -> Option<VecDeque<&'static str>> {
    let (letters, first) = text.strip_prefix("it")?.split_once('\t')?;
    let first = CONDITIONS.iter().position(|&name| name == first.trim())?;
    Some(format!("t{letters}").chars().map(|letter| CONDITIONS[first ^ usize::from(letter == 'e')]).collect())
}

/// The instruction as source that can lie anywhere, with its size given and left to the assembler.
fn statements_for(line: &Line, condition: Option<&str>) -> [String; 2] {
    let mut text = spelling::plain(&line.text);
    let target = text.rsplit_once("0x").filter(|_| line.text.contains(" <"));
    if let Some((head, Ok(target))) = target.map(|(head, digits)| (head, u64::from_str_radix(digits, 16))) {
        let from = if head.starts_with("blx") { line.address & !3 } else { line.address };
        let skew = if head.starts_with("blx") && condition.is_some() { -2 } else { 0 };
        text = format!("{head}.{:+}", target.wrapping_sub(from) as i64 + skew);
    } else if let Some(("mrc", rest)) = text.split_at_checked(3) {
        // GNU as does not read objdump's braces.
        text = format!("mrc{}", rest.replace(['{', '}'], ""));
    }
    let set = if line.is_thumb { ".thumb" } else { ".arm" };
    let block = condition.map(|condition| format!("it {condition}; ")).unwrap_or_default();
    [text.replace(".w\t", "\t").replace(".n\t", "\t"), text].map(|text| format!("{set}; {block}{text}"))
}

fn like_gnu_as(setup: &Setup, statements: &[String]) -> Result {
    let folder = TempDir::new()?;
    let lines: String = statements.iter().map(|it| format!("{it}; .balign {ROOM}, 0\n")).collect();
    std::fs::write(folder.path().join("all.s"), format!("{PROLOGUE}{lines}.word -1\n"))?;
    T32.tool("as").words("--no-warn all.s -o theirs").inside(folder.path()).output()?;
    Process::new(&setup.orrery).words("asm all.s -o ours").inside(folder.path()).output()?;
    let code = |name: &str| -> Result<Vec<u8>> {
        T32.tool("objcopy")
            .words("-O binary -j .text")
            .words(name)
            .arg("text")
            .inside(folder.path())
            .output()?;
        Ok(std::fs::read(folder.path().join("text"))?)
    };
    let (theirs, ours) = (code("theirs")?, code("ours")?);
    ensure!(ours.len() > ROOM * statements.len(), "only {} bytes of code", ours.len());
    let all = statements.iter().zip(theirs.chunks(ROOM).zip(ours.chunks(ROOM)));
    let differences = all.filter(|(_, (wanted, got))| wanted != got).take(20);
    let report: Vec<_> = differences
        .map(|(text, (wanted, got))| format!("`{text}` is {got:02x?}, not {wanted:02x?}"))
        .collect();
    ensure!(report.is_empty(), "{}", report.join("\n"));
    Ok(())
}

/// What people write and objdump does not. A line that only one set has names it.
fn spellings(setup: &Setup) -> Result {
    let text = std::fs::read_to_string(tests_folder().join("assembly/unified.txt"))?;
    let in_both = text.lines().flat_map(|line| [".arm", ".thumb"].map(|set| format!("{set}; {line}")));
    like_gnu_as(setup, &in_both.collect::<Vec<_>>())
}

/// In what GCC writes, each instruction and each piece of padding gets the size that GNU as gives it.
fn sizes(setup: &Setup, options: &str) -> Result {
    let folder = TempDir::new()?;
    let (source, options) =
        (tests_folder().join("assembly/ordinary.c"), format!("-S -fno-reorder-functions {options}"));
    let assembly = T32.build_with(&source, &options, folder.path())?;
    T32.tool("as").arg(&assembly).words("-o theirs").inside(folder.path()).output()?;
    Process::new(&setup.orrery).arg("asm").arg(&assembly).words("-o ours").inside(folder.path()).output()?;
    let (theirs, ours) = (objdump(&folder.path().join("theirs"))?, objdump(&folder.path().join("ours"))?);
    ensure!(theirs.len() > 100 && ours.len() >= theirs.len(), "{} lines and {}", theirs.len(), ours.len());
    // The last may be padding, and a linker chooses between `bl` and `blx`.
    for (wanted, got) in theirs.iter().zip(&ours).rev().skip(1) {
        let [one, other] =
            [wanted, got].map(|line| line.text.split('\t').next().map(|name| name.replace("blx", "bl")));
        let is_same = one == other && got.address - ours[0].address == wanted.address;
        ensure!(is_same, "at {:#x} there is `{}` instead of `{}`", wanted.address, got.text, wanted.text);
    }
    Ok(())
}
