use crate::Desk;
use crate::errors::gzip;
use crate::programs::*;

#[test]
fn the_demo_draws_the_same_picture_on_both_cores() {
    let run = Desk::with(&[]).run("demo");
    let text = String::from_utf8(run.stdout).unwrap();
    let picture: Vec<_> =
        text.lines().filter(|line| line.len() == 72 && !line.contains(char::is_alphabetic)).collect();
    assert_eq!((run.status, picture.len(), text.matches("in generated code").count()), (0, 38, 2));
    assert_eq!(picture[..19], picture[19..]);
    // On the real axis, the set runs from -2 to 1/4.
    assert_eq!((picture[9].find('@'), picture[9].rfind('@')), (Some(3), Some(60)));
}

#[test]
fn each_way_of_ending_has_its_status_and_outcome() {
    let desk = Desk::with(&[
        ("off", &arm(POWER_OFF, &[])),
        ("reset", &arm(RESET, &[])),
        ("spin", &spin()),
        ("asleep", &arm("wfi; b i=-1", &[])),
        ("exit", &mips((32, true), "ori t=4 i=7; ori t=25 i=1; sdbbp c=1", &[])),
        ("fpga", &mips((64, true), "lui t=8 i=0xbf00; ori t=9 i=0x42; sw t=9 b=8 i=0x500", &[])),
    ]);
    for (options, status, outcome, count) in [
        ("off", 0, "power-off", Some(("instructions", 3))),
        ("exit", 7, "exit", Some(("instructions", 3))),
        ("reset", 123, "reset", None),
        ("fpga", 123, "reset", None),
        ("--max-instructions 1_234_567 spin", 124, "limit", Some(("instructions", 1_234_567))),
        ("--max-cycles 99999999999 asleep", 124, "limit", Some(("cycles", 99_999_999_999u64))),
        ("--timeout 0.1 spin", 124, "limit", None),
        ("asleep", 124, "limit", Some(("instructions", 1))),
    ] {
        let run = desk.run(&format!("run --memory 4M --stats stats.json {options}"));
        let stats = desk.stats();
        assert_eq!((run.status, &stats["outcome"]), (status, &outcome.into()), "{options}: {}", run.stderr);
        assert!(count.is_none_or(|(name, value)| stats[name] == value), "{options}: {stats}");
    }
}

#[test]
fn every_engine_reaches_the_same_state_and_settings_change_it() {
    let desk = Desk::with(&[("spin", &spin())]);
    let state = |options: &str| {
        desk.run(&format!("run --memory 4M --max-instructions 100001 --stats stats.json {options} spin"));
        ["cycles", "state_hash"].map(|field| desk.stats()[field].clone())
    };
    let expected = state("--engine interp");
    for options in ["", "--engine lockstep", "--code-buffer 64K --jit-threshold 0", "--timing fast"] {
        assert_eq!(state(options), expected, "{options}");
    }
    let slower = state("--set taken_branch=10");
    assert_eq!(slower[0].as_u64().unwrap() - expected[0].as_u64().unwrap(), 10 * 49_999);
}

#[test]
fn a_reboot_starts_the_program_again_and_the_counts_go_on() {
    let desk =
        Desk::with(&[("reset", &arm(&format!("{UART} add d=1 n=1 i=97; strb t=1 n=9; {RESET}"), &[]))]);
    let run = desk.run("run --reboot --max-instructions 24 reset");
    assert_eq!((run.status, run.stdout), (124, b"aaaa".to_vec()));
}

#[test]
fn an_arm_kernel_gets_a_device_tree_with_its_command_line_and_initrd() {
    let print_tree =
        "movz d=2 i=2048; ldrb t=1 n=0; strb t=1 n=9; add s=1 d=0 n=0 i=1; sub d=2 n=2 i=1; cbnz t=2 i=-4";
    let kernel = image(&format!("{UART} {print_tree}; {POWER_OFF}"), 1 << 20);
    let desk = Desk::with(&[("Image", &kernel), ("Image.gz", &gzip(&kernel)), ("initrd", b"12345")]);
    let [tree, unpacked] = ["Image", "Image.gz"].map(|name| {
        desk.run(&format!("run --memory 64M --kernel {name} --initrd initrd --append quiet=yes")).stdout
    });
    assert!(tree.starts_with(&[0xd0, 0x0d, 0xfe, 0xed]) && tree == unpacked);
    let memory = [0x4000_0000u64, 64 << 20].map(u64::to_be_bytes).concat();
    for wanted in [b"quiet=yes\0", &b"/pl011@9000000\0"[..], &memory, &0x4030_0005u64.to_be_bytes()] {
        assert!(tree.windows(wanted.len()).any(|window| window == wanted), "{wanted:x?}");
    }
}

#[test]
fn a_mips_kernel_gets_its_command_line_and_environment_in_any_format() {
    // Prints argv[1], envp[0] and envp[1] through the UART, where the boot monitor leaves it.
    let print = "lbu t=10 b=8; sb t=10 b=9 i=0x3f8; bne s=10 i=-3; addiu t=8 s=8 i=1";
    let text = format!(
        "lui t=9 i=0xb800; lw t=8 b=5 i=4; {print}; lw t=8 b=6; {print}; lw t=8 b=6 i=4; {print}; ori t=25 i=1; sdbbp c=1"
    );
    for format in MIPS_FORMATS {
        let desk = Desk::with(&[("vmlinux", &mips(format, &text, &[])), ("initrd", b"12345")]);
        let run = desk.run("run --memory 16M --kernel vmlinux --initrd initrd --append quiet");
        let printed = String::from_utf8(run.stdout).unwrap();
        let expected = ["rd_start=0xffffffff80fd0000 rd_size=5 quiet", "memsize", "16777216", ""].join("\0");
        assert_eq!((run.status, printed), (2, expected), "{format:?}");
    }
}

#[test]
fn a_users_board_puts_things_where_it_says() {
    let board =
        br#"(version: 1, name: "tiny", architecture: Arm, timing: "flat.ron", clock_hz: 1_000_000, epoch: 0,
        ram: "2M", memory: [(name: "ram", store: Ram, base: 0x4000_0000, size: "2M")], console: "com",
        devices: [(name: "com", chip: Uart16550(stride: 4), at: [0x1000], nanoseconds: 50_000)])"#;
    let desk = Desk::with(&[
        ("boards/tiny.ron", board),
        ("boards/flat.ron", b"(version: 1, core: InOrder(issue_width: 1))"),
        ("program", &arm("movz d=9 i=0x1000; movz d=1 i=33; strb t=1 n=9; b i=0", &[])),
    ]);
    let run = desk.run("run --board boards/tiny.ron --max-instructions 4 --stats stats.json program");
    assert_eq!((run.stdout, &desk.stats()["cycles"]), (b"!".to_vec(), &54.into()), "{}", run.stderr);
}

#[test]
fn disasm_lists_each_instruction() {
    let desk = Desk::with(&[("arm", &arm("wfi", &[])), ("mips", &mips((32, true), "sdbbp c=1", &[]))]);
    for (file, line) in [("arm", "40100000:  d503207f  wfi\n"), ("mips", "80100000:  7000007f  sdbbp 0x1\n")]
    {
        let listing = String::from_utf8(desk.run(&format!("disasm {file}")).stdout).unwrap();
        assert!(listing.ends_with(line), "{listing}");
    }
}
