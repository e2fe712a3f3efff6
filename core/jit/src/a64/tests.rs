//! Writes down each word that the encoder makes beside what it should mean. The system test
//! `hosts::encoder` has GNU as confirm that file.

use orrery_float::{Environment, Format, Integer, Op, Rounding, Rules};
use orrery_isa::FloatOp;
use orrery_isa::Size::*;
use orrery_isa::Width::{W32, W64};

use super::assembler::{Cc, Transfer, bit_pattern, whole};
use super::opcodes::*;
use super::*;

fn float(asm: &mut Assembler, op: Op, format: Format, lanes: u8, rounding: Rounding) {
    let environment = Environment::new(Rules::Arm).rounded(rounding);
    asm.op(float::choose(FloatOp { op, format, lanes, environment }).unwrap().0, 1, 2, 0);
}

fn integer(bits: u8, signed: bool, fraction_bits: u8) -> Integer {
    Integer { bits, signed, fraction_bits }
}

fn back(asm: &mut Assembler, emit: fn(&mut Assembler, Label)) {
    let start = asm.here();
    asm.op(RET, 0, 0, 0);
    emit(asm, start);
}

type Case = (&'static str, fn(&mut Assembler));

#[rustfmt::skip]
const CASES: &[Case] = {
    use Format::*;
    use Rounding::*;
    &[
        ("mov x1, x2; mov v1.16b, v2.16b", |a| [Bank::Int, Bank::Vector].into_iter().for_each(|bank| a.copy(bank, 1, 2))),
        ("movz w1, #0", |a| a.load_constant(1, 0)),
        ("movn x1, #0", |a| a.load_constant(1, !0)),
        ("movn w1, #0xedcb", |a| a.load_constant(1, 0xffff_1234)),
        ("movz x1, #5, lsl #16; movk x1, #7, lsl #48", |a| a.load_constant(1, 0x0007_0000_0005_0000)),
        ("movn x1, #0xedcb; movk x1, #0xbfc0, lsl #16", |a| a.load_constant(1, 0xffff_ffff_bfc0_1234)),
        ("orr x1, xzr, #0x5555555555555555", |a| a.load_constant(1, u64::MAX / 3)),
        ("add x1, sp, #4095", |a| a.with_constant(ADD, W64, 1, SP, 4095)),
        ("sub w1, w2, #1, lsl #12", |a| a.with_constant(ADD, W32, 1, 2, 0xffff_f000)),
        ("add x1, x2, #0x123, lsl #12; add x1, x1, #0x456", |a| a.with_constant(SUB, W64, 1, 2, -0x12_3456i64 as u64)),
        ("cmn x2, #3", |a| a.with_constant(SUBS, W64, ZERO, 2, !2)),
        ("movz w17, #0x1001; cmp x2, x17", |a| a.with_constant(SUBS, W64, ZERO, 2, 0x1001)),
        ("tst x2, #0xfffffffffffff007", |a| a.with_constant(ANDS, W64, ZERO, 2, !0xff8)),
        ("eor w1, w2, #0xc3c3c3c3", |a| a.with_constant(EOR, W32, 1, 2, 0xc3c3_c3c3)),
        ("movz w17, #5; and w1, w2, w17", |a| a.with_constant(AND, W32, 1, 2, 5)),
        ("add x1, x2, x3, lsl #20", |a| a.shifted(ADD | WIDE, 1, 2, 3, 20)),
        ("ubfx x1, x2, #12, #16", |a| a.bitfield(UBFM, W64, 1, 2, 12, 27)),
        ("asr x1, x2, #40", |a| a.bitfield(SBFM, W64, 1, 2, 40, 63)),
        ("ror w1, w2, #7", |a| a.bitfield(EXTR, W32, 1, 2, 2, 7)),
        ("csel x1, x2, x3, lo; csinc x1, x2, x3, le", |a| { a.select(CSEL, Cc::BELOW, 1, 2, 3); a.select(CSINC, !Cc::GREATER, 1, 2, 3) }),
        ("ret; b.hi .-4; b.lt .-8; b.vs .-12; b.pl .-16", |a| back(a, |a, to| [Cc::ABOVE, Cc::LESS, Cc::OVERFLOW, !Cc::MINUS].into_iter().for_each(|it| a.jump_if(it, to)))),
        ("ret; bl .-4; tbnz w0, #0, .-8; ldr q0, .-12; adr x0, .-16", |a| back(a, |a, to| [BL, TBNZ, LDR_Q, ADR].into_iter().for_each(|it| a.reach(it, 0, to)))),
        ("ldr x1, [sp, #32760]; str x1, [x2, #8]", |a| { a.load(1, SP, 32760); a.store(1, 2, 8) }),
        ("ldur q1, [x2, #-256]", |a| a.transfer(whole(Bank::Vector).load(), 1, 2, -256)),
        ("str h1, [x2, #6]", |a| a.transfer(Transfer::new(Bank::Vector, B2), 1, 2, 6)),
        ("ldursw x1, [x2, #3]", |a| a.transfer(Transfer::new(Bank::Int, B4).load_signed(), 1, 2, 3)),
        ("movn x16, #256; ldrb w1, [x2, x16]", |a| a.transfer(Transfer::new(Bank::Int, B1).load(), 1, 2, -257)),
        ("ldp x1, x2, [x3, #504]; stp q1, q2, [sp, #1008]", |a| { a.pair(Bank::Int, true, [1, 2], 3, 504); a.pair(Bank::Vector, false, [1, 2], SP, 1008) }),
        ("dup v1.8h, v2.h[5]", |a| a.element(DUP | FULL, B2, 5, 1, 2)),
        ("mov s1, v2.s[0]", |a| a.element(DUP | SCALAR, B4, 0, 1, 2)),
        ("mov v1.b[15], v2.b[0]", |a| a.element(INS, B1, 15, 1, 2)),
        ("umov x1, v2.d[1]", |a| a.element(UMOV | FULL, B8, 1, 1, 2)),
        ("shl v1.2d, v2.2d, #63", |a| a.lane_shift(SHL, B8, true, 63, 1, 2)),
        ("ushr v1.16b, v2.16b, #8", |a| a.lane_shift(SSHR | UNSIGNED, B1, false, 8, 1, 2)),
        ("sshll v1.4s, v2.4h, #0", |a| a.lane_shift(SSHLL, B2, true, 0, 1, 2)),
        ("fadd v1.2d, v2.2d, v0.2d", |a| float(a, Op::Add, Double, 2, Up)),
        ("fcmgt d1, d2, d0", |a| float(a, Op::Greater, Double, 1, Up)),
        ("fcvt h1, d2", |a| float(a, Op::Convert(Half), Double, 1, Up)),
        ("fcvtl v1.2d, v2.2s", |a| float(a, Op::Convert(Double), Single, 2, Up)),
        ("fcvtxn s1, d2", |a| float(a, Op::Convert(Single), Double, 1, Odd)),
        ("fcvtau x1, s2", |a| float(a, Op::ToInteger(integer(64, false, 0)), Single, 1, NearestAway)),
        ("fcvtzs w1, d2, #32", |a| float(a, Op::ToInteger(integer(32, true, 32)), Double, 1, TowardZero)),
        ("fcvtzu v1.2d, v2.2d, #3", |a| float(a, Op::ToInteger(integer(64, false, 3)), Double, 2, TowardZero)),
        ("ucvtf d1, x2, #64", |a| float(a, Op::FromInteger(integer(64, false, 64)), Double, 1, Up)),
        ("scvtf v1.4s, v2.4s, #1", |a| float(a, Op::FromInteger(integer(32, true, 1)), Single, 4, Up)),
    ]
};

#[test]
fn the_encoder_makes_the_words_that_binutils_confirms() {
    let mut lines: Vec<(u32, &str)> = ALL.into();
    for (texts, emit) in CASES {
        let mut asm = Assembler::new();
        emit(&mut asm);
        let (code, _) = asm.finish().unwrap();
        assert_eq!(code.len(), 4 * texts.split("; ").count(), "{texts}");
        lines
            .extend(code.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).zip(texts.split("; ")));
    }
    let text: String = lines.into_iter().map(|(word, text)| format!("{word:08x}  {text}\n")).collect();
    expect_test::expect_file!["encodings.txt"].assert_eq(&text);
}

/// As the manual's `DecodeBitMasks` builds them.
#[test]
fn every_logical_immediate_is_found_and_no_other() {
    let mut patterns = std::collections::BTreeMap::new();
    for (period, ones) in (1..=6).flat_map(|log2| (1..1u32 << log2).map(move |ones| (1u32 << log2, ones))) {
        let repeated = (0..64).step_by(period as usize).fold(0u64, |all, at| all | ((1 << ones) - 1) << at);
        for rotation in 0..period {
            let field = (period / 64) << 22 | rotation << 16 | (!(2 * period - 1) & 63 | (ones - 1)) << 10;
            patterns.insert(repeated.rotate_right(rotation), field);
        }
    }
    for value in patterns.keys().flat_map(|&value| [value, value ^ 1, value ^ 1 << 40, value & value >> 9]) {
        assert_eq!(bit_pattern(W64, value), patterns.get(&value).copied(), "{value:#x}");
    }
}

#[test]
fn a_jump_crosses_the_whole_buffer_and_no_more() {
    let farthest = A64.reach() as isize - 4;
    for (distance, reaches) in [(farthest - 4, true), (-farthest - 4, true), (farthest, false)] {
        let mut jump = A64.jump().to_vec();
        let found = A64.lengthen(&mut jump, distance).map(|()| A64.jump_distance(&jump));
        assert_eq!(found, reaches.then_some(distance));
    }
}
