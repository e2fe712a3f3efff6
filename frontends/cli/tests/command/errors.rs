use std::io::Write;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::Desk;
use crate::programs::*;

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_bad_input_gives_its_cause_and_status_125() {
    let (kernel, vmlinux) = (image(POWER_OFF, 30 << 20), mips((64, false), "wait", &[]));
    let desk = Desk::with(&[
        ("Image", &kernel),
        ("vmlinux", &vmlinux),
        ("empty", b""),
        ("short.img", &kernel[..kernel.len() - 1]),
        ("short.gz", &gzip(&kernel)[..40]),
        ("short.elf", &vmlinux[..1000]),
        ("x86", &elf(62, (64, false), 0x1000, vec![], &[])),
        ("nowhere", &elf(183, (64, false), 0x2000_0000, vec![], &[])),
        ("notes.txt", &[b'a'; 100]),
        ("big", &vec![1; 5 << 20]),
        ("bad.ron", b"(\n    version: 1,\n    nmae: \"mine\",\n)"),
        ("slow.ron", b"(\n    version: 1, core: InOrder(\n    issue_width: 0,\n))"),
    ]);
    for (options, cause) in [
        ("--kernel missing", "missing: cannot be read"),
        ("--kernel .", ".: cannot be read"),
        ("--kernel Image --initrd missing", "missing: cannot be read"),
        ("--kernel empty", "empty: the file is empty"),
        ("--kernel short.img", "short.img: truncated"),
        ("--kernel short.gz", "short.gz: truncated"),
        ("--kernel short.elf", "short.elf: truncated"),
        ("--kernel notes.txt", "notes.txt: not an ELF file or an arm64 Image"),
        ("--kernel x86", "x86: wrong architecture: it is for x86-64"),
        ("--board malta --kernel Image", "Image: wrong architecture: it is for AArch64"),
        ("--board virt --kernel vmlinux", "vmlinux: wrong architecture: it is for MIPS"),
        ("--board virt nowhere", "nowhere: it loads at 0x20000000, where `virt` has no memory"),
        ("--memory 16M --kernel Image", "Image: too little memory: loading it takes 32 MiB"),
        ("--memory 34M --kernel Image --initrd big", "big: too little memory"),
        ("--memory 1M --kernel vmlinux", "vmlinux: too little memory"),
        ("--memory 4M --kernel vmlinux --initrd big", "big: too little memory"),
        ("--memory 512 --kernel Image", "512 bytes of memory"),
        ("--memory 3G --kernel vmlinux", "more than the 2 GiB"),
        ("--board malta --bios big", "do not fit in the 4 MiB"),
        ("--board malta --bios notes.txt --kernel vmlinux", "notes.txt: `malta` has no fw_cfg"),
        ("--display --set display.width=0 --kernel Image", "from 1 to 4096 pixels"),
        ("--display --set display.width=800 --kernel vmlinux", "no display of a fixed size"),
        ("--set fw_cfg.opt/a=b --kernel vmlinux", "`malta` has no fw_cfg"),
        ("--board bad.ron --kernel Image", "bad.ron:3: Unexpected field named `nmae`"),
        ("--board missing.ron --kernel Image", "missing.ron: cannot be read"),
        ("--board vert --kernel Image", "no board named `vert`: use virt, malta"),
        ("--timing slow.ron --kernel Image", "slow.ron:3: `issue_width` is from 1 to 4"),
        ("--set colour=red --kernel Image", "cannot set `colour`"),
        ("--set clock_hz=5 --kernel Image", "5 Hz"),
        ("--set tlb_entries=65 --kernel vmlinux", "from 1 to 64"),
        ("--dir missing --kernel Image", "missing: cannot be opened as a folder"),
        ("--dump-jit missing/file --kernel Image", "missing/file: cannot be written"),
    ] {
        _ = std::fs::remove_file(desk.path("stats.json"));
        let run = desk.run(&format!("run --stats stats.json {options}"));
        assert!(run.status == 125 && run.stderr.contains(cause), "{options}: {} {}", run.status, run.stderr);
        assert_eq!((run.stdout, &desk.stats()["outcome"]), (vec![], &"error".into()), "{options}");
    }
}

#[test]
fn a_bad_option_gives_status_125() {
    let desk = Desk::with(&[("spin", &spin())]);
    for line in [
        "walk",
        "run",
        "run --fast spin",
        "run --bios spin",
        "run --initrd spin spin",
        "run --kernel spin spin",
        "run --board virt --bios spin spin",
        "run --board virt --bios spin --initrd spin",
        "run --board virt --bios spin --monitor",
        "run --type <entre> spin",
        "run --engine steam spin",
        "run --timeout soon spin",
        "run --code-buffer 1 spin",
        "run --stats missing/stats.json spin",
        "disasm missing",
    ] {
        let run = desk.run(line);
        assert!(run.status == 125 && !run.stderr.is_empty(), "{line}: {}", run.status);
    }
    assert_eq!(desk.run("run --help").status, 0);
}

#[test]
fn damaged_headers_never_crash_it() {
    let mut random = SmallRng::seed_from_u64(1);
    let originals =
        [spin(), image(POWER_OFF, 4096), mips((32, true), "wait", &[]), mips((64, false), "wait", &[])];
    for (case, mut file) in originals.into_iter().cycle().take(100).enumerate() {
        for _ in 0..random.random_range(1..4) {
            let (start, length) = (random.random_range(2..64) * 4, random.random_range(1..=8));
            file[start..start + length].fill([0, 0x7f, 0xff, random.random()][random.random_range(0..4)]);
        }
        let desk = Desk::with(&[("file", &file)]);
        let run = desk.run("run --memory 8M --max-instructions 10 --kernel file --initrd file");
        assert!([0, 124, 125].contains(&run.status), "case {case}: {}", run.stderr);
        assert!([0, 125].contains(&desk.run("disasm file").status), "case {case}");
    }
}
