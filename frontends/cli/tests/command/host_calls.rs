use crate::Desk;
use crate::programs::*;

/// Copies up to 64 bytes of the named file to the console, and exits with the error number.
fn semihosted_cat(name: &str) -> Vec<u8> {
    let data = ARM_BASE + DATA as u64;
    let (open, transfer, exit) = ([data + 64, 0, name.len() as u64], [0, data + 512, 64], [0x2_0026, 0]);
    let blocks: Vec<u8> =
        [&open[..], &transfer, &exit].concat().into_iter().flat_map(u64::to_le_bytes).collect();
    let call =
        |operation: u8, block: u8| format!("movz d=0 i={operation}; add d=1 n=9 i={block}; hlt i=0xf000;");
    let text = [
        "movz d=9 i=0x4010 h=1; movk d=9 i=0x800;",
        &call(0x01, 0),
        "str z=3 t=0 n=9 i=3; tbnz t=0 b=31 i=15;",
        &call(0x06, 24),
        "movz d=2 i=64; sub d=2 n=2 m=0; str z=3 t=2 n=9 i=5; movz d=2 i=1; str z=3 t=2 n=9 i=3;",
        &call(0x05, 24),
        "nop; nop; nop;",
        &call(0x13, 0),
        "str z=3 t=0 n=9 i=7;",
        &call(0x18, 48),
    ];
    arm(&text.concat(), &[&blocks, name.as_bytes()].concat())
}

/// The same through UHI.
fn uhi_cat(name: &str, format: (usize, bool)) -> Vec<u8> {
    let text =
        "lui t=16 i=0x8010; addiu t=4 s=16 i=0x800; ori t=5 i=0; ori t=25 i=2; sdbbp c=1; bltz s=2 i=9;
        addu d=4 s=2; addiu t=5 s=16 i=0xa00; ori t=6 i=64; ori t=25 i=4; sdbbp c=1;
        ori t=4 i=1; addu d=6 s=2; ori t=25 i=5; sdbbp c=1;
        addu d=4 s=3; ori t=25 i=1; sdbbp c=1";
    mips(format, text, &[name.as_bytes(), &[0]].concat())
}

#[test]
fn a_program_opens_only_files_in_the_folder() {
    let desk = Desk::with(&[("shared/inside", b"hello"), ("outside", b"secret")]);
    let [inside, outside] = ["shared/inside", "outside"].map(|name| desk.path(name).canonicalize().unwrap());
    let mut cases = vec![
        ("--dir shared", "inside", 0),
        ("--dir shared", inside.to_str().unwrap(), 0),
        ("--dir shared", "absent", 2),
        ("--dir shared", "../outside", 13),
        ("--dir shared", outside.to_str().unwrap(), 2),
        ("", "outside", 2),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside", desk.path("shared/link")).unwrap();
        cases.push(("--dir shared", "link", 13));
    }
    for (options, name, errno) in cases {
        for program in [semihosted_cat(name), uhi_cat(name, (64, false)), uhi_cat(name, (32, true))] {
            std::fs::write(desk.path("cat"), program).unwrap();
            let run = desk.run(&format!("run --max-instructions 1000 {options} cat"));
            let expected: &[u8] = if errno == 0 { b"hello" } else { b"" };
            assert_eq!((run.status, &*run.stdout), (errno, expected), "{options} {name}: {}", run.stderr);
        }
    }
}

#[test]
fn a_program_reads_standard_input_to_its_end() {
    for program in [semihosted_cat(":tt"), uhi_cat("/dev/stdin", (64, true))] {
        for text in [&b"typed"[..], b""] {
            let desk = Desk::with(&[("cat", &program), ("text", text)]);
            let input = std::fs::File::open(desk.path("text")).unwrap();
            let output = desk.command("run --max-instructions 1000 cat").stdin(input).output().unwrap();
            assert_eq!((output.status.code(), &*output.stdout), (Some(0), text));
        }
    }
}

#[test]
fn a_program_gets_its_arguments_even_if_they_look_like_options() {
    let text = "lui t=16 i=0x8010; ori t=4 i=2; addiu t=5 s=16 i=0x800; ori t=25 i=11; sdbbp c=1;
        addu d=4 s=5; ori t=25 i=13; sdbbp c=1; ori t=25 i=9; sdbbp c=1; addu d=4 s=2; ori t=25 i=1; sdbbp c=1";
    let run = Desk::with(&[("program", &mips((64, false), text, &[]))]).run("run program one --memory");
    assert_eq!((run.status, run.stdout), (3, b"--memory".to_vec()), "{}", run.stderr);
}
