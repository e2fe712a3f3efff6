//! The privileged test ROMs pass under each engine, and under QEMU.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::abi::{A64, Abi, N64};
use crate::process::Process;
use crate::setup::{Result, Setup, Suite, ensure, fetch, sources};

const SECONDS: u32 = 120;

#[derive(Clone, Copy)]
pub(crate) struct Target {
    name: &'static str,
    folder: &'static str,
    board: &'static str,
    cores: usize,
    toolchain: Abi,
    flags: [&'static str; 2],
    qemu: &'static str,
    qemu_options: &'static str,
}

const ARM: Target = Target {
    name: "arm",
    folder: "roms/arm",
    board: "virt",
    cores: 1,
    toolchain: A64,
    flags: ["", "-Wl,-N,-Ttext=0x40080000,--build-id=none,--no-warn-rwx-segments"],
    qemu: "qemu-system-aarch64",
    qemu_options: "-M virt -cpu cortex-a53",
};

pub(crate) const CLUSTER: Target = Target { name: "cluster", folder: "roms/cluster", cores: 4, ..ARM };

const MIPS_FLAGS: &str = "-march=mips64r2 -mno-abicalls -fno-pic -G0 -Wa,-mno-fix-loongson3-llsc \
    -Wl,-Ttext-segment=0xffffffff80100000,--section-start=.boot=0xffffffffbfc00200";

const MIPS_LITTLE: Target = Target {
    name: "mips-little",
    folder: "roms/mips",
    board: "malta",
    cores: 1,
    toolchain: N64,
    flags: ["-EL", MIPS_FLAGS],
    qemu: "qemu-system-mips64el",
    qemu_options: "-M malta -cpu MIPS64R2-generic -m 256 -vga none -icount shift=2,sleep=off",
};

const MIPS_BIG: Target =
    Target { name: "mips-big", flags: ["-EB", MIPS_FLAGS], qemu: "qemu-system-mips64", ..MIPS_LITTLE };

pub(crate) fn add(suite: &mut Suite) {
    for target in [ARM, CLUSTER, MIPS_LITTLE, MIPS_BIG] {
        suite.add(format!("roms::{}::runner", target.name), move |setup| target.through_the_runner(setup));
        for (name, source) in sources(target.folder, "S") {
            let (name, copy) = (format!("roms::{}::{name}", target.name), source.clone());
            suite.add(format!("{name}::engines"), move |setup| target.under_each_engine(setup, &copy));
            suite.add(format!("{name}::qemu"), move |_| target.under_qemu(&source));
        }
    }
}

impl Target {
    pub(crate) fn build(self, source: &Path, defines: &str, folder: &TempDir) -> Result<PathBuf> {
        let rom = folder.path().join(source.file_name().unwrap_or_default()).with_extension("elf");
        let compiler = self.flags.into_iter().fold(self.toolchain.tool("gcc"), Process::words);
        compiler.words(defines).arg(source).words("-nostdlib -static -o").arg(&rom).output()?;
        Ok(rom)
    }

    /// A ROM's exit status is the number of the check that failed.
    fn under_each_engine(self, setup: &Setup, source: &Path) -> Result {
        let folder = TempDir::new()?;
        let rom = self.build(source, "", &folder)?;
        let run = |options| -> Result<_> {
            let run = setup.run(|orrery| {
                orrery
                    .words(&format!("{options} --board {} --cpus {}", self.board, self.cores))
                    .arg(&rom)
                    .within(SECONDS)
            })?;
            run.process.exited(0)?;
            Ok(run)
        };
        let reference = run("--engine interp")?;
        if reference.statistics.outcome != "exit" {
            return Err(reference.process.failure("it stopped without giving its verdict"));
        }
        ["--engine jit", "--engine jit --jit-threshold 0", "--engine lockstep --jit-threshold 0"]
            .into_iter()
            .try_for_each(|options| run(options)?.matches(&reference))
    }

    /// `orrery test` finds them all, and their boards.
    fn through_the_runner(self, setup: &Setup) -> Result {
        let (folder, all) = (TempDir::new()?, sources(self.folder, "S"));
        all.iter().try_for_each(|(_, source)| self.build(source, "", &folder).map(drop))?;
        let orrery = Process::new(&setup.orrery)
            .words(&format!("test --no-recordings --cpus {}", self.cores))
            .arg(folder.path());
        let summary = orrery.within(SECONDS).output()?;
        ensure!(summary.starts_with(&format!("{} pass in ", all.len())), "{summary}");
        Ok(())
    }

    fn under_qemu(self, source: &Path) -> Result {
        let folder = TempDir::new()?;
        let rom = self.build(source, "-DQEMU", &folder)?;
        let qemu =
            Process::new(fetch(|fetch| fetch.words("qemu 7"))?.join(self.qemu)).words(self.qemu_options);
        let qemu = qemu.words("-nic none -display none -serial null -monitor none -semihosting -kernel");
        qemu.arg(rom).words(&format!("-smp {}", self.cores)).within(SECONDS).finish()?.exited(0)
    }
}
