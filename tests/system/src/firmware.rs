//! Debian's builds of U-Boot and EDK2, as it ships them.

use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;

use tempfile::TempDir;

use crate::board::{BOARDS, Board, Kernel, Linux, VIRT, guest_file};
use crate::process::Process;
use crate::setup::{Result, Setup, Suite, fetch};

/// Firmware waits by polling a counter, and a slow core gets there in fewer instructions.
const SLOW_CLOCK: &str = "--set clock_hz=50_000_000";

pub(crate) fn add(suite: &mut Suite) {
    for board in BOARDS {
        suite.add(format!("firmware::{}::u_boot", board.name), move |setup| u_boot(setup, board));
    }
    suite.add("firmware::virt::u_boot_from_disk".into(), u_boot_from_disk);
    suite.add("firmware::virt::edk2_shell".into(), edk2_shell);
    suite.add("firmware::virt::edk2_kernel".into(), edk2_kernel);
}

fn image(name: &str) -> Result<PathBuf> {
    Ok(fetch(|fetch| fetch.arg("firmware"))?.join(name))
}

fn start(setup: &Setup, board: Board, firmware: &str) -> Result<Process> {
    let orrery =
        Process::new(&setup.orrery).words("run --board").arg(board.name).arg("--bios").arg(image(firmware)?);
    Ok(orrery.words(if setup.full { "" } else { SLOW_CLOCK }).within(600))
}

/// It reaches its prompt, and a setting that it saves in flash is there after a reset.
fn u_boot(setup: &Setup, board: Board) -> Result {
    let (prompt, size, greeting) = match board.name {
        "virt" => ("=> ", "Flash: 128 MiB", ("stop autoboot", " ")),
        _ => ("maltael # ", "Flash: 4 MiB", ("Net:", "")),
    };
    // U-Boot has no way to turn a Malta off, so it runs `li $4, 0; li $25, 1; sdbbp 1`.
    let leave = if board.name == "virt" {
        "poweroff\n"
    } else {
        "setenv a ffffffff80100000; mw $a 24040000; mw ffffffff80100004 24190001; mw ffffffff80100008 7000007f; go $a\n"
    };
    let orrery = start(setup, board, &format!("u-boot-{}.bin", board.name))?.arg("--reboot");
    let steps = [
        (size, ""),
        greeting,
        (prompt, "setenv planet saturn; saveenv; reset\n"),
        ("Loading Environment from Flash... OK", ""),
        greeting,
        (prompt, "printenv planet\n"),
        ("planet=saturn", ""),
        (prompt, leave),
    ];
    orrery.converse(&steps)?.exited(0)
}

fn linux() -> Result<Linux> {
    Linux::new(VIRT, Kernel::AsShipped, &guest_file("started.sh"), &[])
}

/// Left alone, it finds a menu in the first partition of a virtio disk, and boots that.
fn u_boot_from_disk(setup: &Setup) -> Result {
    const MENU: &str =
        "label debian\nkernel /kernel\ninitrd /initrd\nappend console=ttyAMA0 quiet panic=-1\n";
    const FIRST_SECTOR: u32 = 2048;
    const SECTORS: u32 = 128 << 11;

    let (linux, folder) = (linux()?, TempDir::new()?);
    let [files, disk] = ["files", "disk"].map(|name| folder.path().join(name));
    std::fs::create_dir_all(files.join("extlinux"))?;
    std::fs::write(files.join("extlinux/extlinux.conf"), MENU)?;
    std::fs::copy(&linux.kernel, files.join("kernel"))?;
    std::fs::copy(&linux.initramfs, files.join("initrd"))?;
    let mut table = std::fs::File::create(&disk)?;
    table.set_len(512 * u64::from(FIRST_SECTOR + SECTORS))?;
    let options = format!("-q -t ext4 -E offset={} -d", 512 * FIRST_SECTOR);
    Process::new("/sbin/mke2fs")
        .words(&options)
        .arg(&files)
        .arg(&disk)
        .arg(format!("{}k", SECTORS / 2))
        .output()?;
    table.seek(SeekFrom::Start(446))?;
    table.write_all(&[0x80, 0x83, FIRST_SECTOR, SECTORS].map(u32::to_le_bytes).concat())?;
    table.seek(SeekFrom::Start(510))?;
    table.write_all(&[0x55, 0xaa])?;

    let orrery = start(setup, VIRT, "u-boot-virt.bin")?.arg("--drive").arg(&disk);
    let steps = [("Found /extlinux/extlinux.conf", ""), ("Starting kernel", ""), ("Linux is running", "")];
    orrery.converse(&steps)?.exited(0)
}

/// A variable that the shell keeps in flash is there after a reset.
fn edk2_shell(setup: &Setup) -> Result {
    let steps = [
        ("any other key to continue", " "),
        ("Shell> ", "set planet saturn\r"),
        ("Shell> ", "reset\r"),
        ("any other key to continue", " "),
        ("Shell> ", "echo %planet%-rings\r"),
        ("saturn-rings", "reset -s\r"),
    ];
    start(setup, VIRT, "edk2-virt.fd")?.arg("--reboot").converse(&steps)?.exited(0)
}

/// It takes the kernel, the initrd and the command line from fw_cfg.
fn edk2_kernel(setup: &Setup) -> Result {
    let orrery = linux()?.boot(start(setup, VIRT, "edk2-virt.fd")?, "");
    let steps =
        [("EFI stub: Booting Linux Kernel", ""), ("by EDK II", ""), ("Linux is running under EFI", "")];
    orrery.converse(&steps)?.exited(0)
}
