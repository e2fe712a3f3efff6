//! Assembly source runs as under SPIM, and with a C library that behaves as glibc does under qemu-user.

use std::path::Path;

use tempfile::TempDir;

use crate::abi::{self, Abi};
use crate::process::Process;
use crate::setup::{Result, Setup, Suite, sources, tests_folder};

const INPUT: &str = " -17 \n2.5e3\nsome more\nwords";
const SECONDS: u32 = 60;

pub(crate) fn add(suite: &mut Suite) {
    for (name, source) in [sources("classroom", "s"), sources("../assets/examples/spim", "s")].concat() {
        suite.add(format!("classroom::spim::{name}"), move |setup| like_spim(setup, &source));
    }
    for abi in [abi::A64, abi::N32, abi::T32] {
        suite.add(format!("classroom::library::{}", abi.name), move |setup| like_glibc(setup, abi));
    }
}

/// Each run starts in an empty folder, in which it may write.
fn output(process: Process) -> Result<String> {
    process.inside(TempDir::new()?.path()).input(INPUT).within(SECONDS).output()
}

fn prints(setup: &Setup, options: &str, source: &Path, expected: &str) -> Result {
    ["--engine interp", "--engine lockstep --jit-threshold 0"].into_iter().try_for_each(|engine| {
        let home = TempDir::new()?;
        let run = setup.run(|orrery| {
            let orrery = orrery.words(engine).words(options).words("--dir .").arg(source).arg("argument");
            orrery.inside(home.path()).input(INPUT).within(SECONDS)
        })?;
        run.process.exited(0)?;
        run.process.printed(expected)
    })
}

fn like_spim(setup: &Setup, source: &Path) -> Result {
    let printed = output(Process::new("spim").arg("-file").arg(source))?;
    let (_banner, expected) = printed.split_once("exceptions.s\n").ok_or("SPIM has loaded no handler")?;
    prints(setup, "--dialect spim", source, expected)
}

fn like_glibc(setup: &Setup, abi: Abi) -> Result {
    let folder = TempDir::new()?;
    let (source, assembly) = (tests_folder().join("classroom/library.c"), folder.path().join("library.s"));
    abi.compiler().words("-O1 -fno-builtin -S -o").arg(&assembly).arg(source).output()?;
    let expected = output(abi.qemu().arg(abi.build(&assembly, folder.path())?).arg("argument"))?;
    prints(setup, "", &assembly, &expected)
}
