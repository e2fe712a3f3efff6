//! The encoding table.

use orrery_arm::Arm;
use orrery_isa::Guest;

/// Consecutive words from address 0, and what GNU objdump prints for them.
const OBJDUMP: &[(u32, &str)] = &[
    (0x3000_0020, "adr x0, 0x5"),
    (0x9000_0001, "adrp x1, 0x0"),
    (0x9100_03bf, "mov sp, x29"),
    (0x9140_4020, "add x0, x1, #0x10, lsl #12"),
    (0x7100_1c7f, "cmp w3, #0x7"),
    (0xab82_0c3f, "cmn x1, x2, asr #3"),
    (0x4b01_0be0, "neg w0, w1, lsl #2"),
    (0x8b21_4be0, "add x0, sp, w1, uxtw #2"),
    (0xcb22_63ff, "sub sp, sp, x2"),
    (0xfa01_03e0, "ngcs x0, x1"),
    (0xb200_f3e0, "mov x0, #0x5555555555555555"),
    (0x1280_0020, "mov w0, #0xfffffffe"),
    (0xd2a0_0000, "movz x0, #0x0, lsl #16"),
    (0xf2f7_dde0, "movk x0, #0xbeef, lsl #48"),
    (0x7218_1c1f, "tst w0, #0xff00"),
    (0xaae1_27e0, "mvn x0, x1, ror #9"),
    (0xd37d_f020, "lsl x0, x1, #3"),
    (0x131f_7c20, "asr w0, w1, #31"),
    (0x9340_7c20, "sxtw x0, w1"),
    (0x5300_3c20, "uxth w0, w1"),
    (0x937e_7c20, "sbfiz x0, x1, #2, #32"),
    (0x3304_2c20, "bfxil w0, w1, #4, #8"),
    (0x93c1_4420, "ror x0, x1, #17"),
    (0x1a9f_27e0, "cset w0, cc"),
    (0xda81_5420, "cneg x0, x1, mi"),
    (0xfa43_1804, "ccmp x0, #0x3, #0x4, ne"),
    (0x9ba2_7c20, "umull x0, w1, w2"),
    (0x9ac2_5c20, "crc32cx w0, w1, x2"),
    (0xb7ff_ffc3, "tbnz x3, #63, 0x68"),
    (0x5400_020d, "b.le 0xb4"),
    (0xd65f_03c0, "ret"),
    (0x79c0_0c20, "ldrsh w0, [x1, #6]"),
    (0xf862_d820, "ldr x0, [x1, w2, sxtw #3]"),
    (0x3862_7820, "ldrb w0, [x1, x2, lsl #0]"),
    (0x781f_e820, "sttrh w0, [x1, #-2]"),
    (0xa9be_7bfd, "stp x29, x30, [sp, #-32]!"),
    (0x68c1_0440, "ldpsw x0, x1, [x2], #8"),
    (0xc820_8861, "stlxp w0, x1, x2, [x3]"),
    (0xf980_0813, "prfm pstl2strm, [x0, #16]"),
    (0xd503_233f, "paciasp"),
    (0xd503_24df, "bti jc"),
    (0xd503_39bf, "dmb ishld"),
    (0xd50b_7420, "dc zva, x0"),
    (0xd508_83a0, "tlbi vale1is, x0"),
    (0xd508_7861, "at s1e0w, x1"),
    (0xd503_42ff, "msr daifclr, #0x2"),
    (0xd53b_e040, "mrs x0, cntvct_el0"),
    (0xd510_03e0, "msr dbgwcr3_el1, x0"),
    (0xd53f_ffe0, "mrs x0, s3_7_c15_c15_7"),
];

#[test]
fn rows_are_distinct_and_survive_reassembly() {
    assert_eq!(Arm::table().mistakes(), Vec::<String>::new());
}

#[test]
fn aarch32_rows_are_distinct_and_survive_reassembly() {
    let mistakes = [Arm::A32, Arm::T32].map(|set| Arm::table_for(set).mistakes());
    assert!(mistakes.iter().all(Vec::is_empty), "{mistakes:#?}");
}

#[test]
fn disassembly_agrees_with_objdump() {
    for (pc, &(word, text)) in (0..).step_by(4).zip(OBJDUMP) {
        assert_eq!(Arm::table().disassemble(word, pc), text);
    }
}

/// The manual lets a core run these or refuse them, and sljit relies on its running them.
#[test]
fn should_be_one_bits_are_ignored() {
    let table = Arm::table();
    for (word, should_be_one, text) in [
        (0x9b4a_7e7e, 0x0000_7c00, "smulh x30, x19, x10"),
        (0x9bc2_7c20, 0x0000_7c00, "umulh x0, x1, x2"),
        (0xc85f_7c20, 0x001f_7c00, "ldxr x0, [x1]"),
        (0xc802_7c20, 0x0000_7c00, "stxr w2, x0, [x1]"),
        (0xc87f_0820, 0x001f_0000, "ldxp x0, x2, [x1]"),
        (0xc8df_fc20, 0x001f_7c00, "ldar x0, [x1]"),
        (0xc89f_fc20, 0x001f_7c00, "stlr x0, [x1]"),
    ] {
        assert_eq!(table.disassemble(word & !should_be_one, 0), text);
        assert_eq!(table.disassemble(word, 0), text);
    }
    assert_eq!(table.encode("umulh", &[("d", 0), ("n", 1), ("m", 2)]).unwrap(), 0x9bc2_7c20);
}
