//! Linux programs, run without a kernel, behave as under qemu-user.

use std::path::Path;

use tempfile::TempDir;

use crate::abi::{self, Abi};
use crate::board::guest_file;
use crate::process::Process;
use crate::setup::{Result, Setup, Suite, ensure, sources};

const SECONDS: u32 = 120;

pub(crate) fn add(suite: &mut Suite) {
    for abi in abi::running(suite.setup.full) {
        for (name, source) in sources("hosted", "c") {
            suite.add(format!("hosted::{}::{name}", abi.name), move |setup| like_qemu(setup, abi, &source));
        }
        suite.add(format!("hosted::{}::footprint", abi.name), move |setup| footprint(setup, abi));
    }
    suite
        .add("hosted::t32::particulars".into(), |setup| like_qemu(setup, abi::T32, &guest_file("aarch32.c")));
    suite.add("hosted::t32::dynamic".into(), dynamic);
    suite.add("hosted::t32::semihosting".into(), semihosting);
}

/// Each run starts in an empty folder, in which it may write.
fn like_qemu(setup: &Setup, abi: Abi, source: &Path) -> Result {
    let folder = TempDir::new()?;
    let program = abi.build(source, folder.path())?;
    let expected = abi.qemu().arg(&program).inside(TempDir::new()?.path()).within(SECONDS).output()?;
    ["--engine interp", "--engine jit", "--engine jit --jit-threshold 0"].into_iter().try_for_each(
        |options| {
            let home = TempDir::new()?;
            let run = setup.run(|orrery| {
                orrery.words(options).words("--dir .").arg(&program).inside(home.path()).within(SECONDS)
            })?;
            run.process.exited(0)?;
            run.process.printed(&expected)
        },
    )
}

fn dynamic(setup: &Setup) -> Result {
    let folder = TempDir::new()?;
    let program = abi::T32.build_with(&guest_file("trivial.c"), "-O2", folder.path())?;
    let run = setup.run(|orrery| orrery.arg("--sysroot").arg(abi::T32.sysroot()).arg(&program))?;
    run.process.exited(0)?;
    run.process.printed("hello\n")
}

/// A 32-bit program on a bare board, in each of the four ways that it can call the host.
fn semihosting(setup: &Setup) -> Result {
    let folder = TempDir::new()?;
    let flags = "-nostdlib -static -Wl,-Ttext=0x40080000,--build-id=none";
    let program = abi::T32.build_with(&guest_file("semihosting32.S"), flags, folder.path())?;
    let expected = abi::T32.qemu().arg(&program).finish()?;
    let run = setup.run(|orrery| orrery.words("--board virt").arg(&program))?;
    expected.exited(7)?;
    run.process.exited(7)?;
    run.process.printed(&expected.stdout)
}

/// A trivial program needs little memory, and little address space.
fn footprint(setup: &Setup, abi: Abi) -> Result {
    const MAX_KIB: u64 = 30 << 10;

    let folder = TempDir::new()?;
    let program = abi.build(&guest_file("trivial.c"), folder.path())?;
    let report = folder.path().join("peak");
    let limited = Process::new("sh").arg("-c").arg(r#"ulimit -v 2000000 && exec "$@""#).arg("sh");
    let measured = limited.words("/usr/bin/time --format=%M --output").arg(&report);
    let finished = measured.arg(&setup.orrery).arg("run").arg(program).within(SECONDS).finish()?;
    finished.exited(0)?;
    finished.printed("hello\n")?;

    let peak: u64 = std::fs::read_to_string(report)?.trim().parse()?;
    setup.note(format_args!("{peak} KiB resident"));
    ensure!(peak < MAX_KIB, "it took {peak} KiB of resident memory");
    Ok(())
}
