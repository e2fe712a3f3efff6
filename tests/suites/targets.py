"""The architectures and calling conventions that suites are built for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str
    triple: str
    options: tuple[str, ...]
    qemu: tuple[str, ...]
    packages: tuple[str, ...]

    @property
    def compiler(self) -> tuple[str, ...]:
        return (f"{self.triple}-gcc", *self.options)


def mips(name: str, processor: str, abi: str, qemu: str) -> Target:
    triple = f"{processor}-linux-gnuabi64"
    return Target(name, triple, (f"-mabi={abi}",), (qemu, "-cpu", "5KEf"), (f"gcc-multilib-{triple}",))


def aarch32(name: str, instruction_set: str) -> Target:
    packages = ("gcc-arm-linux-gnueabihf", "libc6-dev-armhf-cross")
    return Target(name, "arm-linux-gnueabihf", (f"-m{instruction_set}",), ("qemu-arm",), packages)


A64 = Target(
    "a64",
    "aarch64-linux-gnu",
    (),
    ("qemu-aarch64", "-cpu", "cortex-a53"),
    ("gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"),
)
A32 = aarch32("a32", "arm")
T32 = aarch32("t32", "thumb")
N32 = mips("n32", "mips64el", "n32", "qemu-mipsn32el")
N32_BIG = mips("n32-be", "mips64", "n32", "qemu-mipsn32")
N64 = mips("n64", "mips64el", "64", "qemu-mips64el")

ALL = (A64, A32, T32, N32, N32_BIG, N64)
