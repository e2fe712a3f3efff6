//! Integer vectors, and cryptography where the host has it.

use orrery_isa::{Function, Size, VectorOp, sha};

use super::opcodes::*;
use super::*;
use crate::allocate::Located;
use crate::ir::Op;

fn sign(opcode: u32, signed: bool) -> u32 {
    if signed { opcode } else { opcode | UNSIGNED }
}

/// The one instruction that does `op` on lanes of this size.
fn direct(op: VectorOp, size: Size) -> Option<u32> {
    let opcode = match op {
        VectorOp::And => return Some(VAND | FULL),
        VectorOp::Or => return Some(VORR | FULL),
        VectorOp::Xor => return Some(VEOR | FULL),
        VectorOp::AndNot => return Some(VBIC | FULL),
        VectorOp::Shuffle => return Some(TBL),
        VectorOp::Extract(bytes) => return Some(EXT | u32::from(bytes) << 11),
        VectorOp::Add => VADD,
        VectorOp::Sub => VSUB,
        VectorOp::Mul if size < Size::B8 => VMUL,
        VectorOp::Equal => CMEQ,
        VectorOp::Greater { signed } => sign(CMGT, signed),
        VectorOp::Min { signed } if size < Size::B8 => sign(SMIN, signed),
        VectorOp::Max { signed } if size < Size::B8 => sign(SMAX, signed),
        VectorOp::AddSaturating { signed } => sign(SQADD, signed),
        VectorOp::SubSaturating { signed } => sign(SQSUB, signed),
        VectorOp::Zip { high } => [ZIP1, ZIP2][usize::from(high)],
        VectorOp::Unzip { odd } => [UZP1, UZP2][usize::from(odd)],
        _ => return None,
    };
    Some(on_lanes(opcode, size))
}

fn on_lanes(opcode: u32, size: Size) -> u32 {
    opcode | FULL | size.log2() << 22
}

impl Emitter<'_> {
    /// Gives `None`, having emitted nothing, if the operation is not done inline.
    pub(super) fn vector(&mut self, op: Op, located: &Located) -> Option<()> {
        let (to, [a, b, ..]) = (reg(located.result), located.operands);
        match op {
            Op::VectorConstant | Op::VectorFrom if let Some(value) = self.constant_vector(located) => {
                self.vector_constant(to, value)
            }
            Op::VectorFrom => self.asm.op(FMOV_IN, to, reg(a), 0),
            Op::Lane(size, index) => self.lane(size.min(Size::B8), index, to, reg(a)),
            Op::Vector(op, size) => {
                self.lanewise(op, size.min(Size::B8), to, reg(a), reg(if op.is_unary() { a } else { b }))?
            }
            Op::Compute(function, variant) if self.job.features.sha => {
                let opcode = sha_opcode(function, variant)?;
                let [a, b, c] = [0, 1, 2].map(|position| reg(located.operands[position]));
                self.in_place(to, a, [b, c], |asm, work| asm.op(opcode, work, b, c));
            }
            _ => return None,
        }
        Some(())
    }

    pub(super) fn lane(&mut self, size: Size, index: u8, to: Reg, a: Reg) {
        self.asm.element(if size == Size::B8 { UMOV | FULL } else { UMOV }, size, index, to, a);
    }

    fn vector_constant(&mut self, to: Reg, value: u128) {
        if value == 0 {
            return self.asm.op(CLEAR, to, 0, 0);
        }
        let literal = self.pooled_vector(value);
        self.asm.reach(LDR_Q, to, literal);
    }

    /// For an instruction whose result replaces its `first` operand.
    pub(super) fn in_place(
        &mut self,
        to: Reg,
        first: Reg,
        others: [Reg; 2],
        emit: impl FnOnce(&mut Assembler, Reg),
    ) {
        let work = if to != first && others.contains(&to) { V31 } else { to };
        self.asm.copy(Bank::Vector, work, first);
        emit(&mut self.asm, work);
        self.asm.copy(Bank::Vector, to, work);
    }

    fn lanewise(&mut self, op: VectorOp, size: Size, to: Reg, a: Reg, b: Reg) -> Option<()> {
        let has_aes = self.job.features.aes;
        match op {
            _ if let Some(opcode) = direct(op, size) => self.asm.op(opcode, to, a, b),
            VectorOp::Min { signed } | VectorOp::Max { signed } => {
                let (yes, no) = if matches!(op, VectorOp::Max { .. }) { (a, b) } else { (b, a) };
                self.asm.op(on_lanes(sign(CMGT, signed), size), V31, a, b);
                self.in_place(to, V31, [a, b], |asm, work| asm.op(BSL | FULL, work, yes, no));
            }
            VectorOp::MulEven { signed } => {
                self.asm.op(XTN, V30, a, 0);
                self.asm.op(XTN, V31, b, 0);
                self.asm.op(sign(VSMULL, signed), to, V30, V31);
            }
            VectorOp::ShiftLeft(amount) if u32::from(amount) == size.bits() => self.vector_constant(to, 0),
            VectorOp::ShiftLeft(amount) => self.asm.lane_shift(SHL, size, true, amount, to, a),
            VectorOp::ShiftRight { amount: 0, .. } => self.asm.copy(Bank::Vector, to, a),
            VectorOp::ShiftRight { amount, signed } => {
                self.asm.lane_shift(sign(SSHR, signed), size, false, amount, to, a)
            }
            VectorOp::ShiftLeftEach | VectorOp::ShiftRightEach => {
                // The host looks only at each amount's low byte, and takes that as signed.
                self.vector_constant(V31, size.pack(|_| size.bits().into()));
                self.asm.op(on_lanes(CMGT | UNSIGNED, size), V31, V31, b);
                let amounts = if op == VectorOp::ShiftLeftEach { b } else { V30 };
                if amounts != b {
                    self.asm.op(on_lanes(VNEG, size), amounts, b, 0);
                }
                self.asm.op(on_lanes(USHL, size), to, a, amounts);
                self.asm.op(VAND | FULL, to, to, V31);
            }
            VectorOp::Widen { signed } if size < Size::B8 => {
                self.asm.lane_shift(sign(SSHLL, signed), size, true, 0, to, a)
            }
            VectorOp::Broadcast(index) => self.asm.element(DUP | FULL, size, index, to, a),
            VectorOp::KeepFirst => self.asm.element(DUP | SCALAR, size, 0, to, a),
            VectorOp::Insert(index) => {
                self.in_place(to, a, [b, b], |asm, work| asm.element(INS, size, index, work, b))
            }
            VectorOp::MulCarryless if has_aes => self.asm.op(PMULL, to, a, b),
            VectorOp::AesSubstitute { inverse } if has_aes => {
                // The host adds a round key first.
                self.vector_constant(V30, 0);
                self.in_place(to, a, [V30, V30], |asm, work| {
                    asm.op(if inverse { AESD } else { AESE }, work, V30, 0)
                });
            }
            VectorOp::AesMix { inverse } if has_aes => {
                self.asm.op(if inverse { AESIMC } else { AESMC }, to, a, 0)
            }
            _ => return None,
        }
        Some(())
    }
}

fn sha_opcode(function: &Function, variant: u32) -> Option<u32> {
    let known: [(_, &[u32]); 3] = [
        (&sha::SHA1_ROUNDS, &[SHA1C, SHA1P, SHA1M]),
        (&sha::SHA256_ROUNDS, &[SHA256H, SHA256H2]),
        (&sha::SHA256_SCHEDULE, &[SHA256SU]),
    ];
    known.into_iter().find(|&(known, _)| std::ptr::eq(function, known))?.1.get(variant as usize).copied()
}
