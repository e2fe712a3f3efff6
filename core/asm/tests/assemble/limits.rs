//! No source hangs the assembler, exhausts memory or makes it panic.

use orrery_asm::Dialect::{self, Gnu, Mars};
use orrery_asm::{InstructionSet, Options, Source, assemble, highlight};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{attempt, data, first_error, program};

#[test]
fn the_endless_and_the_huge_are_refused() {
    let deep = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let long_comment = format!(".rept 1000\n.ident \"{}\"\n.endr", "a".repeat(100_000));
    for (dialect, text, cause) in [
        (Mars, ".macro m\nm\nm\n.end_macro\nm", "nested more than 100 deep"),
        (Gnu, ".macro m\nm; m\n.endm\nm", "nested more than 100 deep"),
        (Gnu, ".include \"a.s\"\n.include \"a.s\"", "nested more than 100 deep"),
        (Mars, ".data\n.space 4294967296", "more than 1024 MiB"),
        (Mars, ".data\n.word 1:0x7fffffffffffffff", "more than 1024 MiB"),
        (Gnu, ".space 1 << 29\n.byte 1", "more than 64 MiB"),
        (Gnu, ".data\n.space 1 << 29\n.section .data.more\n.byte 1", "more than 64 MiB"),
        (Gnu, &format!(".word {deep}"), "nested more than 200 deep"),
        (Gnu, &format!(".word {}1", "-".repeat(100_000)), "nested more than 200 deep"),
        (Mars, &format!("li $t0, {deep}"), "too deeply nested"),
        (Gnu, "a = b\nb = a\n.word a", "nested more than 200 deep"),
        (Mars, ".eqv a b\n.eqv b a\na", "in terms of itself"),
        (Gnu, ".rept 1 << 60\n.endr", "more than 1000000 lines"),
        (Gnu, &long_comment, "more than 64 MiB of text"),
    ] {
        let error = first_error(attempt(Some(dialect), text));
        assert!(error.cause.contains(cause), "{:.80}: {}", text, error.cause);
    }
}

#[test]
fn long_chains_are_worked_out_once() {
    let doubling: String = (0..60).map(|n| format!("a{n} = a{0} + a{0}\n", n + 1)).collect();
    let text = format!("{doubling}a60 = 1\n.data\n.byte a0 >> 60, 0{}", "+1-1".repeat(20_000));
    assert_eq!(data(&program(Gnu, text)), [1, 0]);
}

#[test]
fn an_empty_area_is_not_stored() {
    assert!(program(Gnu, "ret\n.bss\n.space 1 << 29").elf.len() < 1 << 14);
}

const HEADS: &str = ".text .data .ktext .bss .section .pushsection .popsection .previous .word .byte .dword .float .double \
    .ascii .asciiz .space .fill .align .balign .org .set .equ .eqv .comm .extern .globl .size .macro .endm .end_macro .rept \
    .irp .irpc .endr .if .ifc .else .endif .exitm .include .incbin .ltorg .inst .gpword define( a a: b: 1: a= .= m li la dli lw \
    ld sd ulw ush l.d li.d add addi subu and sll rol div mulo seq sge beq blt ble b j jal jr break mfc1.d daddui dmul halt \
    ldr mov movz adrp andi eori subis sturw stxr prnt fmov \
    .syntax\tunified;.thumb .arm .thumb_func .thumb_set .inst.n it itte addeq bl blx b.n cbz adr push ldm ldrd strexd mrc \
    vldr vmov.i32 vld1.8 vpush vcvt.f64.s32";
const OPERANDS: &str = "$t0 $0 $31 $f0 $f31 $ $x r1 f2 x0 w1 xzr sp d0 v0.4s a b m . 1b 1f 0 1 -1 3 64 0x8000 0xffffffff 1.5 \
    0x7fffffffffffffff 0x8000000000000000 1e999 0x 'a' '\\ ' \"a.s\" \"\\x\" \" \\a \\@ \\() %a %hi( %got( :lo12: :abs_g3: \
    :got: ( ) ($sp) [ ] , , , , : ; = # + - * / << ! /* */ // “ é \u{a0} \r .req lsl \
    r0 pc q1 s31 eq { } {r0-pc} {d0[1]} {q15} [r0] @ a(GOT) :lower16:";

#[test]
fn no_jumble_of_tokens_panics() {
    let mut random = SmallRng::seed_from_u64(6);
    let (heads, operands): (Vec<_>, Vec<_>) = (HEADS.split(' ').collect(), OPERANDS.split(' ').collect());
    let rounds = std::env::var("ORRERY_PROGRAMS").map_or(5000, |count| count.parse().unwrap());
    let mut assembled = 0;
    for _ in 0..rounds {
        let mut text = String::new();
        for _ in 0..random.random_range(1..5) {
            text += heads.choose(&mut random).unwrap();
            for index in 0..random.random_range(0..5) {
                text += if index == 0 { " " } else { ["", " ", ", ", ", "].choose(&mut random).unwrap() };
                text += operands.choose(&mut random).unwrap();
            }
            text += "\n";
        }
        let dialect = *Dialect::ALL.choose(&mut random).unwrap();
        let set =
            *[InstructionSet::A64, InstructionSet::Mips, InstructionSet::A32].choose(&mut random).unwrap();
        assert!(highlight(dialect, set, &text).iter().all(|(range, _)| text.get(range.clone()).is_some()));
        // Nothing is learnt from the slow refusal of a repetition that is too long.
        let mut bytes = text.replace(".rept 0x", ".rept 0").into_bytes();
        if random.random_ratio(1, 4) {
            let index = random.random_range(0..bytes.len());
            bytes[index] = random.random();
        }
        let dialect = Some(dialect).filter(|_| random.random_ratio(3, 4));
        let options = Options { dialect, instruction_set: Some(set), ..Options::default() };
        match assemble(&[Source::new("a.s", bytes)], &options) {
            Ok(_) => assembled += 1,
            Err(diagnostics) => assert!(diagnostics.to_string().contains("error"), "{text}"),
        }
    }
    assert!(assembled > rounds / 100, "only {assembled} got as far as a file");
}
