//! The boot ROM's monitor, and ROMs that are given as source.

use std::fs::File;

use crate::{Desk, Finished};

/// What the monitor answers to each command. It is then told to power off.
fn monitor(options: &str, commands: &[&str]) -> Vec<String> {
    let desk = Desk::with(&[("keys", format!("{}\rq\r", commands.join("\r")).as_bytes())]);
    let mut command = desk.command(&format!("run --monitor --timeout 60 {options}"));
    let run = Finished::from(command.stdin(File::open(desk.path("keys")).unwrap()).output().unwrap());
    assert_eq!(run.status, 0, "{}", run.stderr);
    let text = String::from_utf8(run.stdout).unwrap().replace('\r', "");
    let answers = text.split("\n> ").skip(1).take(commands.len());
    answers.map(|answer| answer.split_once('\n').unwrap_or_default().1.to_owned()).collect()
}

#[test]
fn the_arm_monitor_runs_code_to_a_breakpoint_and_on() {
    // add x0, x0, x10; brk #1; add x0, x0, #1; ret
    let program = "8b0a0000 d4200020 91000400 d65f03c0";
    let write = format!("w 40100000 {program}");
    let commands = [&write, "M 0x40100000 5", "r 0 20", "r 10 9", "g 40100000", "m 40100001", "r", "g"];
    let answers = monitor("--board virt", &commands);
    assert_eq!(answers[1], format!("0000000040100000: {program}\n0000000040100010: 00000000"));
    assert_eq!(answers[4..6], ["stopped at 0000000040100004, ESR f2000001", "no word is there"]);
    assert!(answers[6].starts_with("x0  0000000000000029"), "{}", answers[6]);
    assert!(answers[6].ends_with("sp  0000000040200000  pc  0000000040100008"), "{}", answers[6]);
    assert_eq!(answers[7], "returned 000000000000002a");
}

#[test]
fn the_mips_monitor_does_so_in_either_byte_order() {
    // addu $2, $4, $10; break; jr $ra; addiu $2, $2, 1
    let program = "008a1021 0000000d 03e00008 24420001";
    let write = format!("w 80100000 {program}");
    let commands = [&write, "M 0x80100000 5", "r 4 20", "r 10 9", "g 80100000", "m 80100001", "r", "g"];
    for big_endian in [false, true] {
        let answers = monitor(&format!("--board malta --set big_endian={big_endian}"), &commands);
        assert_eq!(answers[1], format!("ffffffff80100000: {program}\nffffffff80100010: 00000000"));
        assert_eq!(answers[4..6], ["stopped at ffffffff80100004, Cause 00000024", "no word is there"]);
        assert!(answers[6].contains("$2  0000000000000029"), "{}", answers[6]);
        assert_eq!(answers[7], "returned 000000000000002a");
    }
}

#[test]
fn a_monitor_answers_a_bad_command_with_help() {
    let long = format!("m{}", " z".repeat(200));
    let commands = ["h", "m", "m xyz", "w 100", "r 1", "r 32 0", "r 1a 0", &long, "q\x7f\x7fz"];
    for board in ["--board virt", "--board malta"] {
        let answers = monitor(board, &commands);
        assert_eq!(answers.len(), commands.len());
        assert!(answers.iter().all(|answer| answer.starts_with("m ADDRESS [COUNT]")), "{answers:?}");
    }
}

#[test]
fn the_example_roms_take_three_timer_interrupts() {
    let desk = Desk::with(&[
        ("virt.s", include_bytes!("../../../../assets/examples/rom/timer-a64.s")),
        ("malta.s", include_bytes!("../../../../assets/examples/rom/timer-mips.s")),
    ]);
    for board in ["virt", "malta"] {
        let run = desk.run(&format!("run --board {board} --bios {board}.s --timeout 60"));
        assert_eq!((run.status, &run.stdout[..]), (0, &b"1\n2\n3\n"[..]), "{}", run.stderr);
    }
}

#[test]
fn a_mistake_in_a_rom_is_shown_with_its_line() {
    let run = Desk::with(&[("rom.s", b"nop\nadd x0, w1, x2\n")]).run("run --board virt --bios rom.s");
    assert_eq!(run.status, 125);
    assert!(run.stderr.contains("rom.s:2") && run.stderr.contains("expected `x1`"), "{}", run.stderr);
}
