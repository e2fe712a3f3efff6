//! Integer vectors. Moves use SSE2, which every host has. The rest need AVX, and what has no short
//! sequence is left to [`VectorOp::evaluate`].

use orrery_isa::Width::{W32, W64};
use orrery_isa::{Size, VectorOp};

use super::assembler::{Opcode, Rm, escaped};
use super::*;
use crate::allocate::Located;
use crate::ir::Op;

/// A packed integer instruction. Those of the `0f 38` and `0f 3a` maps are written with that byte.
pub(super) const fn packed(code: u16) -> Opcode {
    let map = match code >> 8 {
        0x38 => 2,
        0x3a => 3,
        _ => 1,
    };
    Opcode(0x66, map, code as u8)
}

pub(super) const LOAD_VECTOR: Opcode = escaped(0x10);
pub(super) const STORE_VECTOR: Opcode = escaped(0x11);
/// Between a vector and an integer register or memory; the width chooses 32 or 64 bits.
pub(super) const MOVD_IN: Opcode = packed(0x6e);
pub(super) const MOVD_OUT: Opcode = packed(0x7e);
pub(super) const MOVQ: Opcode = Opcode(0xf3, 1, 0x7e);
pub(super) const PAND: Opcode = packed(0xdb);
pub(super) const POR: Opcode = packed(0xeb);
pub(super) const PXOR: Opcode = packed(0xef);
pub(super) const INSERTPS: Opcode = packed(0x3a21);
const PSHUFB: Opcode = packed(0x3800);
const PUNPCKLQDQ: Opcode = packed(0x6c);
const AESIMC: Opcode = packed(0x38db);
const AESENC: Opcode = packed(0x38dc);
const AESENCLAST: Opcode = packed(0x38dd);
const AESDECLAST: Opcode = packed(0x38df);

const SUB: [u16; 4] = [0xf8, 0xf9, 0xfa, 0xfb];
const GREATER: [u16; 4] = [0x64, 0x65, 0x66, 0x3837];
/// Extensions of the opcodes that shift by an immediate.
const SHIFT_RIGHT: u8 = 2;
const SHIFT_RIGHT_SIGNED: u8 = 4;
const SHIFT_LEFT: u8 = 6;

/// For each lane size, the one instruction that does `op`, or zero.
fn direct(op: VectorOp) -> [u16; 4] {
    match op {
        VectorOp::And => [0xdb; 4],
        VectorOp::Or => [0xeb; 4],
        VectorOp::Xor => [0xef; 4],
        VectorOp::Add => [0xfc, 0xfd, 0xfe, 0xd4],
        VectorOp::Sub => SUB,
        VectorOp::Mul => [0, 0xd5, 0x3840, 0],
        VectorOp::MulEven { signed } => [0, 0, if signed { 0x3828 } else { 0xf4 }, 0],
        VectorOp::Equal => [0x74, 0x75, 0x76, 0x3829],
        VectorOp::Greater { signed: true } => GREATER,
        VectorOp::Min { signed: true } => [0x3838, 0xea, 0x3839, 0],
        VectorOp::Min { signed: false } => [0xda, 0x383a, 0x383b, 0],
        VectorOp::Max { signed: true } => [0x383c, 0xee, 0x383d, 0],
        VectorOp::Max { signed: false } => [0xde, 0x383e, 0x383f, 0],
        VectorOp::AddSaturating { signed: true } => [0xec, 0xed, 0, 0],
        VectorOp::AddSaturating { signed: false } => [0xdc, 0xdd, 0, 0],
        VectorOp::SubSaturating { signed: true } => [0xe8, 0xe9, 0, 0],
        VectorOp::SubSaturating { signed: false } => [0xd8, 0xd9, 0, 0],
        VectorOp::Widen { signed: true } => [0x3820, 0x3823, 0x3825, 0],
        VectorOp::Widen { signed: false } => [0x3830, 0x3833, 0x3835, 0],
        VectorOp::Zip { high: false } => [0x60, 0x61, 0x62, 0x6c],
        VectorOp::Zip { high: true } => [0x68, 0x69, 0x6a, 0x6d],
        VectorOp::Unzip { odd } => [0, 0, 0, 0x6c + u16::from(odd)],
        _ => [0; 4],
    }
}

/// The byte numbers 0 to 15. Moving these as lanes gives the `pshufb` mask for that movement.
const BYTE_NUMBERS: u128 = 0x0f0e_0d0c_0b0a_0908_0706_0504_0302_0100;

impl Emitter<'_> {
    pub(super) fn avx(&mut self, opcode: Opcode, to: Reg, a: Reg, b: Rm) {
        self.asm.vex(opcode, W32, to, a, b);
    }

    pub(super) fn avx_literal(&mut self, opcode: Opcode, to: Reg, a: Reg, b: u128) {
        let b = self.literal(b);
        self.avx(opcode, to, a, b);
    }

    pub(super) fn load_vector(&mut self, size: Size, to: Reg, from: Rm) {
        match size {
            Size::B16 => self.asm.op(LOAD_VECTOR, W32, to, from),
            Size::B8 => self.asm.op(MOVQ, W32, to, from),
            Size::B4 => self.asm.op(MOVD_IN, W32, to, from),
            Size::B1 | Size::B2 => {
                self.asm.load_extended(size, false, RAX, from);
                self.asm.op(MOVD_IN, W32, to, Rm::Reg(RAX));
            }
        }
    }

    pub(super) fn store_vector(&mut self, size: Size, to: Rm, from: Reg) {
        match size {
            Size::B16 => self.asm.op(STORE_VECTOR, W32, from, to),
            Size::B8 | Size::B4 => self.asm.sized(MOVD_OUT, size, from, to),
            Size::B1 | Size::B2 => {
                self.asm.op(MOVD_OUT, W32, from, Rm::Reg(RAX));
                self.asm.store(size, to, RAX);
            }
        }
    }

    /// Gives `None`, having emitted nothing, if the operation is not done inline.
    pub(super) fn vector(&mut self, op: Op, located: &Located) -> Option<()> {
        let (to, [a, b, ..]) = (reg(located.result), located.operands);
        match op {
            Op::VectorConstant | Op::VectorFrom if let Some(value) = self.constant_vector(located) => {
                self.vector_constant(to, value)
            }
            Op::VectorFrom => self.asm.op(MOVD_IN, W64, to, Rm::Reg(reg(a))),
            Op::Lane(size @ (Size::B4 | Size::B8), 0) => self.asm.sized(MOVD_OUT, size, reg(a), Rm::Reg(to)),
            Op::Lane(size, index) if self.job.features.avx2 => {
                let opcode = packed([0x3a14, 0x3a15, 0x3a16, 0x3a16][size.log2() as usize]);
                self.asm.vex(opcode, if size == Size::B8 { W64 } else { W32 }, reg(a), 0, Rm::Reg(to));
                self.asm.immediate(index);
            }
            Op::Vector(op, size) if self.job.features.avx2 => {
                return self.lanewise(op, size, to, reg(a), if op.is_unary() { reg(a) } else { reg(b) });
            }
            _ => return None,
        }
        Some(())
    }

    fn vector_constant(&mut self, to: Reg, value: u128) {
        match value {
            0 => self.asm.op(PXOR, W32, to, Rm::Reg(to)),
            _ => {
                let literal = self.literal(value);
                self.asm.op(LOAD_VECTOR, W32, to, literal);
            }
        }
    }

    fn lanewise(&mut self, op: VectorOp, size: Size, to: Reg, a: Reg, b: Reg) -> Option<()> {
        let lane = size.log2().min(3) as usize;
        if let code @ 1.. = direct(op)[lane] {
            self.avx(packed(code), to, if op.is_unary() { 0 } else { a }, Rm::Reg(b));
            return Some(());
        }
        match (op, size) {
            (VectorOp::AndNot, _) => self.avx(packed(0xdf), to, b, Rm::Reg(a)),
            (VectorOp::Greater { signed: false }, _) => {
                let signs = size.pack(|_| 1 << (size.bits() - 1));
                self.avx_literal(PXOR, XMM14, a, signs);
                self.avx_literal(PXOR, XMM15, b, signs);
                self.avx(packed(GREATER[lane]), to, XMM14, Rm::Reg(XMM15));
            }
            (VectorOp::ShiftLeftEach | VectorOp::ShiftRightEach, _) => {
                let opcode = packed(if op == VectorOp::ShiftLeftEach { 0x3847 } else { 0x3845 });
                self.asm.vex(opcode, if size == Size::B8 { W64 } else { W32 }, to, a, Rm::Reg(b));
            }
            (VectorOp::MulCarryless, _) if self.job.features.aes => {
                self.avx(packed(0x3a44), to, a, Rm::Reg(b));
                self.asm.immediate(0);
            }
            (VectorOp::AesSubstitute { inverse }, _) if self.job.features.aes => {
                self.avx_literal(if inverse { AESDECLAST } else { AESENCLAST }, to, a, 0);
            }
            (VectorOp::AesMix { inverse: true }, _) if self.job.features.aes => {
                self.avx(AESIMC, to, 0, Rm::Reg(a))
            }
            (VectorOp::AesMix { inverse: false }, _) if self.job.features.aes => {
                // The host mixes only as part of a round, so undo the rest of one first.
                self.avx_literal(AESDECLAST, to, a, 0);
                self.avx_literal(AESENC, to, to, 0);
            }
            (VectorOp::Mul, Size::B1) => {
                let (multiply, low_bytes) = (packed(0xd5), Size::B2.pack(|_| 0xff));
                self.shift_lanes(SHIFT_RIGHT, Size::B2, XMM14, a, 8);
                self.avx_literal(PAND, XMM15, b, !low_bytes);
                self.avx(multiply, XMM14, XMM14, Rm::Reg(XMM15));
                self.avx(multiply, XMM15, a, Rm::Reg(b));
                self.avx_literal(PAND, XMM15, XMM15, low_bytes);
                self.avx(POR, to, XMM14, Rm::Reg(XMM15));
            }
            (VectorOp::ShiftLeft(amount), _) => self.shift_lanes(SHIFT_LEFT, size, to, a, amount),
            (VectorOp::ShiftRight { amount, signed: false }, _) => {
                self.shift_lanes(SHIFT_RIGHT, size, to, a, amount)
            }
            (VectorOp::ShiftRight { amount, .. }, Size::B2 | Size::B4) => {
                self.shift_lanes(SHIFT_RIGHT_SIGNED, size, to, a, amount)
            }
            (VectorOp::ShiftRight { amount, .. }, _) => {
                // Flipping and then subtracting the shifted sign bit extends it.
                let amount = amount.min(size.bits() as u8 - 1);
                let signs = size.pack(|_| 1 << (size.bits() - 1) >> amount);
                self.shift_lanes(SHIFT_RIGHT, size, to, a, amount);
                self.avx_literal(PXOR, to, to, signs);
                self.avx_literal(packed(SUB[lane]), to, to, signs);
            }
            (VectorOp::Unzip { odd }, Size::B4) => {
                self.avx(escaped(0xc6), to, a, Rm::Reg(b));
                self.asm.immediate(if odd { 0xdd } else { 0x88 });
            }
            (VectorOp::Unzip { .. }, _) => {
                let order = op.evaluate(size, BYTE_NUMBERS, BYTE_NUMBERS);
                self.avx_literal(PSHUFB, XMM14, a, order);
                self.avx_literal(PSHUFB, XMM15, b, order);
                self.avx(PUNPCKLQDQ, to, XMM14, Rm::Reg(XMM15));
            }
            (VectorOp::Extract(bytes), _) => {
                self.avx(packed(0x3a0f), to, b, Rm::Reg(a));
                self.asm.immediate(bytes);
            }
            (VectorOp::Shuffle, _) => {
                // `pshufb` gives zero where the index has its top bit set.
                self.avx_literal(packed(0xdc), XMM15, b, Size::B1.pack(|_| 0x70));
                self.avx(PSHUFB, to, a, Rm::Reg(XMM15));
            }
            (VectorOp::Broadcast(_), _) => {
                self.avx_literal(PSHUFB, to, a, op.evaluate(size, BYTE_NUMBERS, 0))
            }
            (VectorOp::Insert(index), _) => self.insert(size, index, to, a, b),
            (VectorOp::KeepFirst, Size::B8) => self.avx(MOVQ, to, 0, Rm::Reg(a)),
            (VectorOp::KeepFirst, _) => self.avx_literal(PAND, to, a, size.mask().into()),
            _ => return None,
        }
        Some(())
    }

    /// Bytes are shifted in pairs, and what crossed between them is masked off.
    fn shift_lanes(&mut self, direction: u8, size: Size, to: Reg, a: Reg, amount: u8) {
        self.avx(packed(0x70 + size.log2().max(1) as u16), direction, to, Rm::Reg(a));
        self.asm.immediate(amount);
        if size == Size::B1 {
            let kept = if direction == SHIFT_LEFT { 0xff << amount } else { 0xff >> amount };
            self.avx_literal(PAND, to, to, size.pack(|_| kept));
        }
    }

    fn insert(&mut self, size: Size, index: u8, to: Reg, a: Reg, b: Reg) {
        const PBLENDD: Opcode = packed(0x3a02);
        let (opcode, from, selector) = match (size, index) {
            (Size::B8 | Size::B16, 1..) => return self.avx(PUNPCKLQDQ, to, a, Rm::Reg(b)),
            (Size::B8 | Size::B16, 0) => (PBLENDD, b, 3),
            (Size::B4, 0) => (PBLENDD, b, 1),
            (Size::B4, _) => (INSERTPS, b, index << 4),
            (Size::B1 | Size::B2, _) => {
                self.asm.op(MOVD_OUT, W32, b, Rm::Reg(RAX));
                (packed(if size == Size::B1 { 0x3a20 } else { 0xc4 }), RAX, index)
            }
        };
        self.avx(opcode, to, a, Rm::Reg(from));
        self.asm.immediate(selector);
    }
}
