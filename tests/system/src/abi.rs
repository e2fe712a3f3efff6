//! Debian's cross toolchains, and the qemu-user that runs what each makes.

use std::path::{Path, PathBuf};

use crate::process::Process;
use crate::setup::Result;

#[derive(Clone, Copy)]
pub(crate) struct Abi {
    pub(crate) name: &'static str,
    triple: &'static str,
    flag: &'static str,
    libraries: &'static str,
    qemu: &'static str,
}

const LITTLE: &str = "mips64el-linux-gnuabi64";
const BIG: &str = "mips64-linux-gnuabi64";

pub(crate) const A64: Abi = Abi::new("a64", "aarch64-linux-gnu", "", "lib", "aarch64 -cpu cortex-a53");
// QEMU's default for 64-bit programs is its 5KEf, which ignores writes to FCSR.
pub(crate) const N32: Abi = Abi::new("n32", LITTLE, "-mabi=n32", "lib32", "mipsn32el -cpu MIPS64R2-generic");
pub(crate) const N64: Abi = Abi::new("n64", LITTLE, "-mabi=64", "lib", "mips64el -cpu MIPS64R2-generic");
pub(crate) const O32: Abi = Abi::new("o32", LITTLE, "-mabi=32", "libo32", "mipsel");

pub(crate) const A32: Abi = Abi::new("a32", "arm-linux-gnueabihf", "-marm", "lib", "arm");
pub(crate) const T32: Abi = Abi::new("t32", "arm-linux-gnueabihf", "-mthumb", "lib", "arm");

/// Those that run programs: [`ALL`], T32, and in the `full` form A32 too.
pub(crate) fn running(full: bool) -> impl Iterator<Item = Abi> {
    ALL.into_iter().chain([T32]).chain(full.then_some(A32))
}

pub(crate) const ALL: [Abi; 7] = [
    A64,
    N32,
    N64,
    O32,
    Abi::new("n32-big", BIG, "-mabi=n32", "lib32", "mipsn32 -cpu MIPS64R2-generic"),
    Abi::new("n64-big", BIG, "-mabi=64", "lib", "mips64 -cpu MIPS64R2-generic"),
    Abi::new("o32-big", BIG, "-mabi=32", "libo32", "mips"),
];

impl Abi {
    const fn new(
        name: &'static str,
        triple: &'static str,
        flag: &'static str,
        libraries: &'static str,
        qemu: &'static str,
    ) -> Self {
        Self { name, triple, flag, libraries, qemu }
    }

    pub(crate) fn is_mips(self) -> bool {
        self.triple.starts_with("mips")
    }

    pub(crate) fn is_aarch32(self) -> bool {
        self.triple.starts_with("arm")
    }

    pub(crate) fn tool(self, name: &str) -> Process {
        Process::new(format!("{}-{name}", self.triple))
    }

    pub(crate) fn compiler(self) -> Process {
        self.tool("gcc").words(self.flag)
    }

    pub(crate) fn sysroot(self) -> PathBuf {
        Path::new("/usr").join(self.triple)
    }

    pub(crate) fn libc(self) -> PathBuf {
        self.sysroot().join(self.libraries).join("libc.so.6")
    }

    /// Builds a static Linux program in `folder`, as `SOURCE-ABI`.
    pub(crate) fn build(self, source: &Path, folder: &Path) -> Result<PathBuf> {
        self.build_with(source, "-O2 -static -lm", folder)
    }

    pub(crate) fn build_with(self, source: &Path, flags: &str, folder: &Path) -> Result<PathBuf> {
        let program =
            folder.join(format!("{}-{}", source.file_stem().unwrap_or_default().display(), self.name));
        self.compiler().arg(source).words(flags).arg("-o").arg(&program).output()?;
        Ok(program)
    }

    pub(crate) fn qemu(self) -> Process {
        let (target, options) = self.qemu.split_once(' ').unwrap_or((self.qemu, ""));
        Process::new(format!("qemu-{target}")).words(options)
    }
}
