//! Debian's kernel on each board.

use std::path::{Path, PathBuf};

use crate::abi::{A32, A64, Abi, N32, N64, O32, T32};
use crate::process::Process;
use crate::setup::{Result, fetch, tests_folder};

#[derive(Clone, Copy)]
pub(crate) struct Board {
    pub(crate) name: &'static str,
    pub(crate) abis: &'static [Abi],
    console: &'static str,
    memory: &'static str,
}

pub(crate) const VIRT: Board =
    Board { name: "virt", abis: &[A64, A32, T32], console: "ttyAMA0", memory: "512M" };
pub(crate) const BOARDS: [Board; 2] =
    [Board { name: "malta", abis: &[N32, N64, O32], console: "ttyS0", memory: "256M" }, VIRT];

#[derive(Clone, Copy)]
pub(crate) enum Kernel {
    AsShipped,
    /// Without Malta's decompressor, which is two thirds of its boot.
    Unpacked,
}

/// A kernel, and an initramfs that runs a script and powers off.
pub(crate) struct Linux {
    board: Board,
    pub(crate) kernel: PathBuf,
    pub(crate) initramfs: PathBuf,
}

impl Linux {
    /// The programs are put in `/bin`.
    pub(crate) fn new(board: Board, kernel: Kernel, script: &Path, programs: &[PathBuf]) -> Result<Self> {
        let option = match kernel {
            Kernel::AsShipped => "",
            Kernel::Unpacked => "--unpacked",
        };
        let kernel = fetch(|fetch| fetch.arg("kernel").arg(board.name).words(option))?;
        let initramfs = fetch(|fetch| {
            programs.iter().fold(fetch.arg("initramfs").arg(board.name).arg(script), Process::arg)
        })?;
        Ok(Self { board, kernel, initramfs })
    }

    /// `modules` has their names, between commas.
    pub(crate) fn with_modules(board: Board, script: &Path, modules: &str) -> Result<Self> {
        let kernel = fetch(|fetch| fetch.arg("kernel").arg(board.name).arg("--unpacked"))?;
        let initramfs =
            fetch(|fetch| fetch.arg("initramfs").arg(board.name).arg(script).arg("--modules").arg(modules))?;
        Ok(Self { board, kernel, initramfs })
    }

    /// Adds the options of `orrery run` that boot it.
    pub(crate) fn boot(&self, orrery: Process, parameters: &str) -> Process {
        let Board { name, console, memory, .. } = self.board;
        let orrery = orrery.arg("--board").arg(name).arg("--memory").arg(memory);
        let orrery = orrery.arg("--kernel").arg(&self.kernel).arg("--initrd").arg(&self.initramfs);
        orrery.arg("--append").arg(format!("console={console} nokaslr panic=-1 {parameters}"))
    }
}

pub(crate) fn guest_file(name: &str) -> PathBuf {
    tests_folder().join("system/guest").join(name)
}
