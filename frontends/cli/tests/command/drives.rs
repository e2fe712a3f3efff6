//! What `--drive` refuses, and what it does when the host fails.

use crate::Desk;

fn desk() -> Desk {
    let count = include_bytes!("../../../api/tests/rewinding/fixtures/count.s");
    Desk::with(&[
        ("count.s", count),
        ("image", b"a"),
        ("empty", b""),
        ("packed", b"QFI\xfb"),
        ("exit.s", b"li $v0, 10"),
    ])
}

#[test]
fn a_drive_that_will_not_do_is_refused_with_its_cause() {
    let desk = desk();
    let rom = |options: &str| format!("--board virt --bios count.s {options}");
    for (options, cause) in [
        (rom("--drive absent"), "absent: cannot be a drive"),
        (rom("--drive ."), "not a regular file"),
        (rom("--drive empty"), "it is empty"),
        (rom("--drive packed"), "qcow"),
        (rom(&"--drive image ".repeat(9)), "at most 8 of the 9 drives"),
        (rom("--drive image --drive image --write-through"), "it is in use"),
        (rom("--drive image --write-through --record run"), "--record"),
        (rom("--write-through"), "--drive"),
        (rom("--set console=drive0"), "consoles are uart, hvc0"),
        ("--drive image exit.s".into(), "can have a drive"),
    ] {
        let run = desk.run(&format!("run --timeout 10 {options}"));
        assert!(run.status == 125 && run.stderr.contains(cause), "{options}: {}", run.stderr);
    }
}

#[test]
fn a_suite_can_give_a_case_a_drive() {
    // Prints the drive's capacity:
    // mov x1, 0x0a000000; ldr w0, [x1, 0x100]; add w0, w0, '0'; mov x1, 0x09000000; strb w0, [x1]; b .
    let rom =
        [0xd2a1_4001, 0xb941_0020, 0x1100_c000, 0xd2a1_2001, 0x3900_0020, 0x1400_0000].map(u32::to_le_bytes);
    let suite =
        br#"(version: 1, cases: [(program: "size.rom", board: "virt", drives: ["image"], until: "3")])"#;
    let desk = Desk::with(&[
        ("suite/disks.ron", suite),
        ("suite/size.rom", rom.as_flattened()),
        ("suite/image", &[0; 1536]),
    ]);
    let run = desk.run("test suite/disks.ron");
    assert_eq!(run.status, 0, "{}{}", String::from_utf8_lossy(&run.stdout), run.stderr);
}

#[cfg(unix)]
#[test]
fn a_write_that_the_host_refuses_is_an_error_for_the_guest_and_is_explained_once() {
    let (desk, mut shell) = (desk(), std::process::Command::new("sh"));
    let line = r#"ulimit -f 0; exec "$0" run --board virt --bios count.s --drive image --write-through"#;
    shell.args(["-c", line, env!("CARGO_BIN_EXE_orrery")]).current_dir(desk.path(""));
    let run = crate::Finished::from(shell.output().unwrap());
    assert_eq!((run.status, &run.stdout[..]), (0, &b"bbbbb"[..]));
    assert_eq!(run.stderr.matches("image: cannot be written, so the guest gets an I/O error").count(), 1);
}
