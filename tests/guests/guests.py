"""Debian's kernels, root file systems and QEMU builds, each made once and kept outside the checkout."""

import fcntl
import hashlib
import lzma
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "orrery"
SUITE = "bookworm"
QEMU_SUITES = {"7": SUITE, "10": f"{SUITE}-backports"}


@dataclass(frozen=True)
class Board:
    name: str
    debian: str
    cc: str
    kernel: str = ""
    console: str = ""
    memory: str = ""
    qemu_system: str = ""
    qemu_user: str = ""
    hosted_abi: str = ""
    programs: str = ""

    @property
    def label(self) -> str:
        """It names the board's programs in the cache."""
        return f"{self.name}-{self.programs}" if self.programs else self.name


# On Malta QEMU gets its best CPU, the one with 64 TLB entries: with the 5KEf's 32 it thrashes.
BOARDS = {
    "virt": Board("virt", "arm64", "aarch64-linux-gnu-gcc", "linux-image-arm64", "ttyAMA0", "512M",
                  "qemu-system-aarch64 -M virt -cpu cortex-a53", "qemu-aarch64 -cpu cortex-a53", "A64"),
    "malta": Board("malta", "mips64el", "mips64el-linux-gnuabi64-gcc -mabi=n32", "linux-image-5kc-malta",
                   "ttyS0", "256M", "qemu-system-mips64el -M malta -cpu MIPS64R2-generic -vga none",
                   "qemu-mipsn32el", "n32"),
}
# The same board and kernel, with 32-bit programs.
ARMHF = replace(BOARDS["virt"], programs="armhf", cc="arm-linux-gnueabihf-gcc")
HOST = Board("host", "amd64", "gcc")


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The cache's file or folder of this name. It appears whole or not at all, and is made only once."""
    path = CACHE / name
    (CACHE / "locks").mkdir(parents=True, exist_ok=True)
    with open(CACHE / "locks" / name, "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=CACHE, prefix="draft-") as folder:
                draft = Path(folder, name)
                make(draft)
                draft.rename(path)
    return path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def unpack(arch: str, dest: Path, packages: Sequence[str], suite: str = SUITE) -> None:
    print(f"fetching {' '.join(packages)} for {arch}", file=sys.stderr)
    suites = " ".join(sorted({SUITE, suite}))
    env = {**os.environ, "GUEST_SUITES": suites, "GUEST_CACHE": str(CACHE / "apt")}
    subprocess.run([HERE / "unpack", arch, dest, *packages], env=env, check=True,
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def kernel_package(board: Board) -> Path:
    return cached(f"{board.name}-linux", lambda tree: unpack(board.debian, tree, [board.kernel]))


def kernel(board: Board) -> Path:
    return next(kernel_package(board).glob("boot/vmlinuz-*"))


def modules(board: Board, names: Sequence[str]) -> dict[str, bytes]:
    """These modules and all that they need, as files that `init` loads in the order of their names."""
    paths = {path.stem.replace("-", "_"): path for path in kernel_package(board).glob("lib/modules/**/*.ko")}
    ordered: dict[str, bytes] = {}

    def add(name: str) -> None:
        contents = paths[name].read_bytes()
        for needed in re.findall(r"[^,]+", re.findall(rb"\0depends=([^\0]*)", contents)[0].decode()):
            add(needed.replace("-", "_"))
        ordered[name] = contents

    for name in names:
        for module in virtio_modules(board) if name == "virtio" else [name]:
            add(module)
    return {f"modules/{index:02}-{name}.ko": contents for index, (name, contents) in enumerate(ordered.items())}


def virtio_modules(board: Board) -> list[str]:
    """The board's transport, and all that a disk, a console, entropy and a shared folder need."""
    return ["virtio_pci" if board.name == "malta" else "virtio_mmio", "virtio_blk", "virtio_console", "virtio_rng",
            "9pnet_virtio", "9p", "crc32c_generic", "ext4"]


def unpacked_kernel(board: Board) -> Path:
    """The kernel without its decompressor, which is two thirds of Malta's boot."""
    if board.name != "malta":
        return kernel(board)

    def make(image: Path) -> None:
        packed = kernel(board).read_bytes()
        # The decompressor holds the magic number too, ahead of the payload.
        payload = lzma.LZMADecompressor().decompress(packed[packed.rindex(b"\xfd7zXZ\0"):])
        # The payload is a bare image, with a jump to the kernel's entry after room for the vectors.
        base, headers = 0xFFFFFFFF80100000, 0x1000
        elf = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 2, 8, 1, base + 0x400, 64, 0, 0x80000001,
                          64, 56, 1, 64, 0, 0)
        segment = struct.pack("<IIQQQQQQ", 1, 7, headers, base, base, len(payload), len(payload), headers)
        image.write_bytes((elf + segment).ljust(headers, b"\0") + payload)

    return cached(f"{board.name}-{kernel(board).name.replace('vmlinuz', 'vmlinux')}", make)


def debian_tree(board: Board, packages: Sequence[str]) -> Path:
    """Busybox and these packages, less what would only take up a guest's memory."""
    packages = sorted({"busybox-static", *packages})

    def make(tree: Path) -> None:
        unpack(board.programs or board.debian, tree, packages)
        for unused in ("share/doc", "share/man", "share/locale", "share/info", "lib/*/gconv"):
            for folder in tree.glob(f"usr/{unused}"):
                shutil.rmtree(folder)
        for folder in ("proc", "sys", "dev", "tmp"):
            (tree / folder).mkdir(exist_ok=True)
        (tree / "dev/null").touch()  # for chroot, under which nothing is mounted

    return cached(f"{board.label}-debian-{digest(packages)}", make)


def root(board: Board, files: dict[str, bytes], packages: Sequence[str] = ()) -> Path:
    """A root folder with these files added. Its /init runs the shell script among them named `main`."""
    files = {"init": (HERE / "init").read_bytes(), **files}

    def make(folder: Path) -> None:
        shutil.copytree(debian_tree(board, packages), folder, symlinks=True)
        for name, contents in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(contents)
            (folder / name).chmod(0o755)

    return cached(f"{board.label}-root-{digest(sorted(files.items()), sorted(packages))}", make)


def initramfs(folder: Path) -> Path:
    script = "find . | LC_ALL=C sort | cpio --create --format=newc --owner=0:0 --quiet"
    return cached(f"{folder.name}.cpio",
                  lambda archive: archive.write_bytes(subprocess.check_output(script, shell=True, cwd=folder)))


def disk(folder: Path) -> Path:
    """An ext4 image of a root folder. Copy it before writing through to it."""
    def make(image: Path) -> None:
        image.touch()
        subprocess.run([shutil.which("mke2fs") or "/sbin/mke2fs", "-q", "-t", "ext4", "-d", folder, image, "128M"],
                       check=True, stdout=subprocess.DEVNULL)
        image.chmod(0o444)

    return cached(f"{folder.name}.ext4", make)


def firmware() -> Path:
    """A folder of the images that Debian builds for QEMU's boards."""
    images = {"u-boot-virt.bin": "usr/lib/u-boot/qemu_arm64/u-boot.bin",
              "u-boot-malta.bin": "usr/lib/u-boot/malta64el/u-boot.bin",
              "edk2-virt.fd": "usr/share/qemu-efi-aarch64/QEMU_EFI.fd"}

    def make(folder: Path) -> None:
        tree = folder.with_name("tree")
        unpack(HOST.debian, tree, ["u-boot-qemu", "qemu-efi-aarch64"])
        folder.mkdir()
        for name, path in images.items():
            (tree / path).rename(folder / name)

    return cached("firmware", make)


def qemu(version: str) -> Path:
    """A folder of commands that run this QEMU on its own libraries, whatever the host has installed."""
    suite = QEMU_SUITES[version]
    parts = ("system-arm", "system-mips", "system-common", "system-data", "user")

    def make(tree: Path) -> None:
        unpack(HOST.debian, tree, [f"qemu-{part}/{suite}" for part in parts], suite)
        home = shlex.quote(str(CACHE / tree.name))
        libs, usr_libs = f"{home}/lib/x86_64-linux-gnu", f"{home}/usr/lib/x86_64-linux-gnu"
        (tree / "commands").mkdir()
        for program in tree.glob("usr/bin/qemu-*"):
            data = f"-L {home}/usr/share/qemu" if program.name.startswith("qemu-system-") else ""
            command = tree / "commands" / program.name
            command.write_text(f"#!/bin/sh\nQEMU_MODULE_DIR={usr_libs}/qemu exec {libs}/ld-linux-x86-64.so.2 "
                               f'--library-path {usr_libs}:{libs} {home}/usr/bin/{program.name} {data} "$@"\n')
            command.chmod(0o755)

    return cached(f"qemu{version}", make) / "commands"
