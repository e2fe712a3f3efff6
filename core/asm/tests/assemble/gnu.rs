//! GNU's dialects. Words are those that GNU as and ld give. `tests/assembly` compares whole programs.

use orrery_asm::Dialect::Gnu;
use orrery_asm::{InstructionSet, Options, Source, Target, assemble};

use crate::{address, code, data, program, section};

#[test]
fn a_name_means_what_it_did_where_it_was_used() {
    let text = "n = 1\n1: mov x0, n\n.set n, n + 1\n1: mov x0, #n + later\nb 1b\nb 1f\n1: ret\nlater = 1";
    assert_eq!(code(&program(Gnu, text)), [0xd280_0020, 0xd280_0060, 0x17ff_ffff, 0x1400_0001, 0xd65f_03c0]);
}

#[test]
fn literals_are_shared_and_aligned() {
    let text = "ldr x0, =5\nldr w1, =6\nldr x2, =2 + 3\nret";
    assert_eq!(code(&program(Gnu, text)), [0x5800_00c0, 0x1800_0061, 0x5800_0082, 0xd65f_03c0, 6, 0, 5, 0]);
}

#[test]
fn m4_and_req_name_registers() {
    let text = "define(`i_r', `x19')\ndefine(step, 1) // m4\nv .req v1\nadd i_r, i_r, step\nmov V.16b, v.16b";
    assert_eq!(code(&program(Gnu, text)), [0x9100_0673, 0x4ea1_1c21]);
}

#[test]
fn macros_conditions_and_repetitions_nest() {
    let text = r".macro m a, b=2, rest:vararg
        .if \a; .byte \a, \b; .elseif \b == 2; .exitm; .endif
        .irp x, \rest; .byte \x; .endr
        .endm
        .data; m 1; m 0; m 0, 1, 8, 9; M b=4, a=3
        .rept 2; .irpc c, 56; .byte \c; .endr; .endr";
    assert_eq!(data(&program(Gnu, text)), [1, 2, 8, 9, 3, 4, 5, 6, 5, 6]);
}

#[test]
fn expressions_have_gnu_precedence() {
    let text = ".data\na: .byte 1 | 2 + 4, 1 << 2 + 1, -7 / 2, 3 < 4, 010, 'a, b - a\n.2byte 1\nb:";
    assert_eq!(data(&program(Gnu, text)), [7, 5, 253, 255, 8, b'a', 9, 1, 0]);
}

#[test]
fn mips_delay_slots_are_filled_unless_the_source_does_it() {
    let text = "a: blt $t0, 7, a\n.set noreorder\njr $ra\nli $a4, 0x10000";
    assert_eq!(code(&program(Gnu, text)), [0x2981_0007, 0x1420_fffe, 0, 0x03e0_0008, 0x3c08_0001]);
}

#[test]
fn position_independent_code_gets_an_offset_table() {
    let program =
        program(Gnu, "f: lw $25, %call16(f)($28)\nlw $2, %got_disp(f)($28)\nlw $2, %got_page(f+8)($28)");
    assert_eq!(code(&program), [0x8f99_8010, 0x8f82_8010, 0x8f82_8010]);
    assert_eq!(section(&program, ".got").bytes, 0x40_0000u32.to_le_bytes());
}

#[test]
fn firmware_is_packed_from_its_origin() {
    let options = Options {
        dialect: Some(Gnu),
        instruction_set: Some(InstructionSet::Mips),
        big_endian: true,
        origins: [(".text".into(), 0xffff_ffff_bfc0_0000)].into(),
        ..Options::default()
    };
    let rom = assemble(&[Source::new("a.s", "j a\n.section .rodata\na: .dword a")], &options).unwrap();
    assert_eq!(section(&rom, ".text").bytes, [0x0b, 0xf0, 0, 2, 0, 0, 0, 0]);
    assert_eq!(section(&rom, ".rodata").bytes, 0xffff_ffff_bfc0_0008u64.to_be_bytes());
    assert_eq!(Target::of_elf(&rom.elf), Some(rom.target));
}

#[test]
fn the_library_supplies_what_is_used_and_not_defined() {
    fn library(_: &Target, name: &str) -> Option<String> {
        let body = [("_start", "bl main"), ("puts", "b write"), ("write", "b own"), ("own", "brk 0")];
        body.iter().find(|it| it.0 == name).map(|(_, body)| format!(".globl {name}\n{name}: {body}"))
    }
    let options = Options { library: Some(library), ..Options::default() };
    // The library keeps to its own `own`, as it must to its own `exit`.
    let program = assemble(&[Source::new("a.s", "main: bl puts\nown: bl own")], &options).unwrap();
    assert_eq!((program.entry, section(&program, ".library").size), (address(&program, "_start"), 16));
    assert_eq!((program.sources.len(), program.mnemonics.len()), (1, 2));
}
