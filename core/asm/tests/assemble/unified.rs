//! A32 and T32. The words are those of GNU as and ld.

use object::{Object, ObjectSymbol};
use orrery_asm::Dialect::{self, Gnu};
use orrery_asm::InstructionSet::{self, A32, A64, Mips, T32};
use orrery_asm::{Options, Source, Style, help, highlight, infer};

use crate::{address, attempt, code, first_error, program, section};

fn thumb(text: &str) -> Vec<u16> {
    let program = program(Gnu, format!(".syntax unified; .thumb\n{text}"));
    section(&program, ".text").bytes.as_chunks().0.iter().map(|&half| u16::from_le_bytes(half)).collect()
}

#[test]
fn a32_has_shorthands_and_older_spellings() {
    for (text, word) in [
        ("mov r0, #-1", 0xe3e0_0000),
        ("add r0, #-4 @ a comment", 0xe240_0004),
        ("AND R0, R1, #0xffffff00", 0xe3c1_00ff),
        ("ldreqb a1, [v1, +r2]", 0x07d4_0002),
        ("addhss r0, r1", 0x2090_0001),
        ("stmfd sp!, {r4-r6, lr}", 0xe92d_4070),
        ("push {r4}", 0xe52d_4004),
        ("a: adr r0, a", 0xe24f_0008),
        ("ldr r0, =0xff00", 0xe3a0_0cff),
        ("movt r0, #:upper16:0x12345678", 0xe341_0234),
        ("vadd.s32 q0, q1", 0xf220_0842),
        ("fcvtds d0, s0", 0xeeb7_0ac0),
    ] {
        assert_eq!(code(&program(Gnu, format!(".arm; {text}"))), [word], "{text}");
    }
}

#[test]
fn t32_is_narrow_where_it_can_be() {
    assert_eq!(thumb("adds r0, r0, #1; add r0, r0, #1"), [0x3001, 0xf100, 0x0001]);
    assert_eq!(thumb("ite eq; addeq r0, r0, #1; movne r0, r1"), [0xbf0c, 0x3001, 0x4608]);
    assert_eq!(thumb("movs r0, #a; movs r0, #b; a = 1; b = 256"), [0x2001, 0xf45f, 0x7080]);
    assert_eq!(thumb("adds.w r0, #1"), [0xf110, 0x0001]);
}

#[test]
fn widening_one_branch_can_widen_another() {
    assert_eq!(thumb("beq 1f; b 1f; .space 254; 1:")[..2], [0xd07f, 0xe07e]);
    assert_eq!(thumb("beq 1f; b 2f; .space 254; 1: .space 2000; 2:")[..4], [0xf000, 0x8081, 0xf000, 0xbc67]);
}

#[test]
fn branches_change_the_instruction_set_as_a_linker_would_have_them() {
    let text = ".syntax unified; .type a, %function; a: bl t; b t; .word t; .thumb_func; _start: t2:; .thumb_func; t: bl a";
    let program = program(Gnu, text);
    assert_eq!(code(&program), [0xfa00_0001, 0xea00_0001, 0x40_000d, 0xeff8_f7ff, 0xe51f_f004, 0x40_000d]);
    assert_eq!(
        (program.entry, address(&program, "t"), address(&program, "t2")),
        (0x40_000d, 0x40_000d, 0x40_000c)
    );
    let file = object::File::parse(&*program.elf).unwrap();
    let marks =
        file.symbols().filter_map(|it| Some((it.name().ok()?.strip_prefix('$')?, it.address() & 0xff)));
    assert_eq!(marks.collect::<Vec<_>>(), [("a", 0), ("d", 8), ("t", 12), ("a", 16), ("d", 20)]);
}

#[test]
fn an_it_block_is_held_to_its_conditions() {
    let cause =
        |text: &str| first_error(attempt(Some(Gnu), format!(".syntax unified; .thumb; {text}"))).cause;
    assert!(cause("ite eq; moveq r0, r1; moveq r0, r2").contains("`ne`"));
    assert!(cause("it eq; cbzeq r0, .+8").contains("cannot be in an IT block"));
    assert!(cause("itt eq; moveq r0, r1; it ne").contains("inside another"));
}

#[test]
fn registers_named_as_in_winmips64_do_not_mislead() {
    let inferred =
        |text: &str| -> (Dialect, InstructionSet) { infer(&[Source::new("a.s", text)], &Options::default()) };
    assert_eq!(inferred("mov r0, #1 @ not x0\nadd r1, r0, r0\nsub r2, r1, r0"), (Gnu, A32));
    assert_eq!(inferred("main: push {lr}\nbl f\npop {pc}"), (Gnu, A32));
    assert_eq!(inferred("daddi r1, r0, 1\nmov r2, r1\nhalt"), (Dialect::WinMips64, Mips));
    assert_eq!(inferred("main: mov x0, #1\nmov r1, #2\nadd x0, x0, x1"), (Gnu, A64));
}

#[test]
fn an_editor_knows_the_syntax() {
    let styles: Vec<Style> =
        highlight(Gnu, A32, "a: addeq r0, #1 @ one").into_iter().map(|(_, style)| style).collect();
    assert_eq!(styles, [Style::Label, Style::Mnemonic, Style::Register, Style::Number, Style::Comment]);
    for (set, mnemonic, meaning) in
        [(A32, "ldrbne", "a byte"), (A32, "bls", "Branches"), (T32, "itte", "conditional")]
    {
        assert!(
            help(set, mnemonic).and_then(|it| it.meaning).is_some_and(|it| it.contains(meaning)),
            "{mnemonic}"
        );
    }
}
