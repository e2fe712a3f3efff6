//! The instructions that the back end uses, each with its other fields zero.

/// The text is what the word means as it stands. A test holds it to that.
macro_rules! opcodes {
    ($($name:ident $word:literal $text:literal)*) => {
        $(pub(super) const $name: u32 = $word;)*

        #[cfg(test)]
        pub(super) const ALL: &[(u32, &str)] = &[$(($word, $text)),*];
    };
}

/// The 64-bit form of an integer instruction.
pub(super) const WIDE: u32 = 1 << 31;
/// A vector instruction on all 128 bits.
pub(super) const FULL: u32 = 1 << 30;
/// The unsigned twin of a vector instruction.
pub(super) const UNSIGNED: u32 = 1 << 29;
/// Makes a vector instruction work on one lane, and clear the rest.
pub(super) const SCALAR: u32 = 0x5000_0000;

#[rustfmt::skip]
opcodes! {
    ADD      0x0b00_0000 "add w0, w0, w0"
    ADDS     0x2b00_0000 "adds w0, w0, w0"
    SUB      0x4b00_0000 "sub w0, w0, w0"
    SUBS     0x6b00_0000 "subs w0, w0, w0"
    AND      0x0a00_0000 "and w0, w0, w0"
    ANDS     0x6a00_0000 "ands w0, w0, w0"
    ORR      0x2a00_0000 "orr w0, w0, w0"
    EOR      0x4a00_0000 "eor w0, w0, w0"
    ORN      0x2a20_0000 "orn w0, w0, w0"
    MUL      0x1b00_7c00 "mul w0, w0, w0"
    SMULL    0x9b20_7c00 "smull x0, w0, w0"
    UMULL    0x9ba0_7c00 "umull x0, w0, w0"
    SMULH    0x9b40_7c00 "smulh x0, x0, x0"
    UMULH    0x9bc0_7c00 "umulh x0, x0, x0"
    UDIV     0x1ac0_0800 "udiv w0, w0, w0"
    SDIV     0x1ac0_0c00 "sdiv w0, w0, w0"
    LSLV     0x1ac0_2000 "lslv w0, w0, w0"
    LSRV     0x1ac0_2400 "lsrv w0, w0, w0"
    ASRV     0x1ac0_2800 "asrv w0, w0, w0"
    RORV     0x1ac0_2c00 "rorv w0, w0, w0"
    CLZ      0x5ac0_1000 "clz w0, w0"
    REV_W    0x5ac0_0800 "rev w0, w0"
    REV_X    0xdac0_0c00 "rev x0, x0"
    SBFM     0x1300_0000 "sbfm w0, w0, #0, #0"
    UBFM     0x5300_0000 "ubfm w0, w0, #0, #0"
    EXTR     0x1380_0000 "extr w0, w0, w0, #0"
    CSEL     0x1a80_0000 "csel w0, w0, w0, eq"
    CSINC    0x1a80_0400 "csinc w0, w0, w0, eq"
    MOVN     0x1280_0000 "movn w0, #0"
    MOVZ     0x5280_0000 "movz w0, #0"
    MOVK     0x7280_0000 "movk w0, #0"

    B        0x1400_0000 "b ."
    BL       0x9400_0000 "bl ."
    B_IF     0x5400_0000 "b.eq ."
    CBZ      0x3400_0000 "cbz w0, ."
    CBNZ     0x3500_0000 "cbnz w0, ."
    TBZ      0x3600_0000 "tbz w0, #0, ."
    TBNZ     0x3700_0000 "tbnz w0, #0, ."
    BR       0xd61f_0000 "br x0"
    BLR      0xd63f_0000 "blr x0"
    RET      0xd65f_03c0 "ret"
    ADR      0x1000_0000 "adr x0, ."
    LDR_W    0x1800_0000 "ldr w0, ."
    LDR_X    0x5800_0000 "ldr x0, ."
    LDR_Q    0x9c00_0000 "ldr q0, ."
    GET_FPSR 0xd53b_4420 "mrs x0, fpsr"
    SET_FPSR 0xd51b_4420 "msr fpsr, x0"
    SET_FPCR 0xd51b_4400 "msr fpcr, x0"

    VAND     0x0e20_1c00 "and v0.8b, v0.8b, v0.8b"
    VBIC     0x0e60_1c00 "bic v0.8b, v0.8b, v0.8b"
    VORR     0x0ea0_1c00 "orr v0.8b, v0.8b, v0.8b"
    VEOR     0x2e20_1c00 "eor v0.8b, v0.8b, v0.8b"
    BSL      0x2e60_1c00 "bsl v0.8b, v0.8b, v0.8b"
    VADD     0x0e20_8400 "add v0.8b, v0.8b, v0.8b"
    VSUB     0x2e20_8400 "sub v0.8b, v0.8b, v0.8b"
    VMUL     0x0e20_9c00 "mul v0.8b, v0.8b, v0.8b"
    VNEG     0x2e20_b800 "neg v0.8b, v0.8b"
    CMEQ     0x2e20_8c00 "cmeq v0.8b, v0.8b, v0.8b"
    CMGT     0x0e20_3400 "cmgt v0.8b, v0.8b, v0.8b"
    SMAX     0x0e20_6400 "smax v0.8b, v0.8b, v0.8b"
    SMIN     0x0e20_6c00 "smin v0.8b, v0.8b, v0.8b"
    SQADD    0x0e20_0c00 "sqadd v0.8b, v0.8b, v0.8b"
    SQSUB    0x0e20_2c00 "sqsub v0.8b, v0.8b, v0.8b"
    USHL     0x2e20_4400 "ushl v0.8b, v0.8b, v0.8b"
    XTN      0x0ea1_2800 "xtn v0.2s, v0.2d"
    VSMULL   0x0ea0_c000 "smull v0.2d, v0.2s, v0.2s"
    ZIP1     0x0e00_3800 "zip1 v0.8b, v0.8b, v0.8b"
    ZIP2     0x0e00_7800 "zip2 v0.8b, v0.8b, v0.8b"
    UZP1     0x0e00_1800 "uzp1 v0.8b, v0.8b, v0.8b"
    UZP2     0x0e00_5800 "uzp2 v0.8b, v0.8b, v0.8b"
    EXT      0x6e00_0000 "ext v0.16b, v0.16b, v0.16b, #0"
    TBL      0x4e00_0000 "tbl v0.16b, {v0.16b}, v0.16b"
    CLEAR    0x6f00_e400 "movi v0.2d, #0"
    FMOV_IN  0x9e67_0000 "fmov d0, x0"

    PMULL    0x0ee0_e000 "pmull v0.1q, v0.1d, v0.1d"
    AESE     0x4e28_4800 "aese v0.16b, v0.16b"
    AESD     0x4e28_5800 "aesd v0.16b, v0.16b"
    AESMC    0x4e28_6800 "aesmc v0.16b, v0.16b"
    AESIMC   0x4e28_7800 "aesimc v0.16b, v0.16b"
    SHA1C    0x5e00_0000 "sha1c q0, s0, v0.4s"
    SHA1P    0x5e00_1000 "sha1p q0, s0, v0.4s"
    SHA1M    0x5e00_2000 "sha1m q0, s0, v0.4s"
    SHA256H  0x5e00_4000 "sha256h q0, q0, v0.4s"
    SHA256H2 0x5e00_5000 "sha256h2 q0, q0, v0.4s"
    SHA256SU 0x5e00_6000 "sha256su1 v0.4s, v0.4s, v0.4s"

    FADD     0x1e20_2800 "fadd s0, s0, s0"
    FSUB     0x1e20_3800 "fsub s0, s0, s0"
    FMUL     0x1e20_0800 "fmul s0, s0, s0"
    FDIV     0x1e20_1800 "fdiv s0, s0, s0"
    FMAX     0x1e20_4800 "fmax s0, s0, s0"
    FMIN     0x1e20_5800 "fmin s0, s0, s0"
    FMAXNM   0x1e20_6800 "fmaxnm s0, s0, s0"
    FMINNM   0x1e20_7800 "fminnm s0, s0, s0"
    FSQRT    0x1e21_c000 "fsqrt s0, s0"
    FMADD    0x1f00_0000 "fmadd s0, s0, s0, s0"
    FCMP     0x1e20_2000 "fcmp s0, s0"
    FCMPE    0x1e20_2010 "fcmpe s0, s0"
    FCMP_0   0x1e20_2008 "fcmp s0, #0.0"
    FRINTN   0x1e24_4000 "frintn s0, s0"
    FRINTP   0x1e24_c000 "frintp s0, s0"
    FRINTM   0x1e25_4000 "frintm s0, s0"
    FRINTZ   0x1e25_c000 "frintz s0, s0"
    FRINTA   0x1e26_4000 "frinta s0, s0"
    FRINTX   0x1e27_4000 "frintx s0, s0"
    FCVTNS   0x1e20_0000 "fcvtns w0, s0"
    FCVTPS   0x1e28_0000 "fcvtps w0, s0"
    FCVTMS   0x1e30_0000 "fcvtms w0, s0"
    FCVTZS   0x1e38_0000 "fcvtzs w0, s0"
    FCVTAS   0x1e24_0000 "fcvtas w0, s0"
    SCVTF    0x1e22_0000 "scvtf s0, w0"
    FRECPX   0x5ea1_f800 "frecpx s0, s0"

    VFADD    0x0e20_d400 "fadd v0.2s, v0.2s, v0.2s"
    VFSUB    0x0ea0_d400 "fsub v0.2s, v0.2s, v0.2s"
    VFMUL    0x2e20_dc00 "fmul v0.2s, v0.2s, v0.2s"
    VFDIV    0x2e20_fc00 "fdiv v0.2s, v0.2s, v0.2s"
    VFMAX    0x0e20_f400 "fmax v0.2s, v0.2s, v0.2s"
    VFMIN    0x0ea0_f400 "fmin v0.2s, v0.2s, v0.2s"
    VFMAXNM  0x0e20_c400 "fmaxnm v0.2s, v0.2s, v0.2s"
    VFMINNM  0x0ea0_c400 "fminnm v0.2s, v0.2s, v0.2s"
    VFSQRT   0x2ea1_f800 "fsqrt v0.2s, v0.2s"
    FMLA     0x0e20_cc00 "fmla v0.2s, v0.2s, v0.2s"
    FMULX    0x0e20_dc00 "fmulx v0.2s, v0.2s, v0.2s"
    FCMEQ    0x0e20_e400 "fcmeq v0.2s, v0.2s, v0.2s"
    FCMGE    0x2e20_e400 "fcmge v0.2s, v0.2s, v0.2s"
    FCMGT    0x2ea0_e400 "fcmgt v0.2s, v0.2s, v0.2s"
    FRECPE   0x0ea1_d800 "frecpe v0.2s, v0.2s"
    FRECPS   0x0e20_fc00 "frecps v0.2s, v0.2s, v0.2s"
    FRSQRTE  0x2ea1_d800 "frsqrte v0.2s, v0.2s"
    FRSQRTS  0x0ea0_fc00 "frsqrts v0.2s, v0.2s, v0.2s"
    VFRINTN  0x0e21_8800 "frintn v0.2s, v0.2s"
    VFRINTP  0x0ea1_8800 "frintp v0.2s, v0.2s"
    VFRINTM  0x0e21_9800 "frintm v0.2s, v0.2s"
    VFRINTZ  0x0ea1_9800 "frintz v0.2s, v0.2s"
    VFRINTA  0x2e21_8800 "frinta v0.2s, v0.2s"
    VFRINTX  0x2e21_9800 "frintx v0.2s, v0.2s"
    VFCVTNS  0x0e21_a800 "fcvtns v0.2s, v0.2s"
    VFCVTPS  0x0ea1_a800 "fcvtps v0.2s, v0.2s"
    VFCVTMS  0x0e21_b800 "fcvtms v0.2s, v0.2s"
    VFCVTZS  0x0ea1_b800 "fcvtzs v0.2s, v0.2s"
    VFCVTAS  0x0e21_c800 "fcvtas v0.2s, v0.2s"
    VSCVTF   0x0e21_d800 "scvtf v0.2s, v0.2s"
    FCVTL    0x0e21_7800 "fcvtl v0.4s, v0.4h"
    FCVTN    0x0e21_6800 "fcvtn v0.4h, v0.4s"
    FCVTXN   0x2e61_6800 "fcvtxn v0.2s, v0.2d"
}

// These mean nothing until a field has been filled in.
pub(super) const SHL: u32 = 0x4f00_5400;
pub(super) const SSHR: u32 = 0x4f00_0400;
pub(super) const SSHLL: u32 = 0x0f00_a400;
pub(super) const DUP: u32 = 0x0e00_0400;
pub(super) const INS: u32 = 0x6e00_0400;
pub(super) const UMOV: u32 = 0x0e00_3c00;
pub(super) const FCVT: u32 = 0x1e22_4000;
pub(super) const FCVTZS_FIXED: u32 = 0x1e18_0000;
pub(super) const SCVTF_FIXED: u32 = 0x1e02_0000;
pub(super) const VFCVTZS_FIXED: u32 = 0x0f00_fc00;
pub(super) const VSCVTF_FIXED: u32 = 0x0f00_e400;
