//! SHA-1 and SHA-256 on the host's own instructions, which order the state's words differently.

use std::mem::offset_of;

use orrery_isa::Width::W32;
use orrery_isa::{Function, Size, sha};

use super::assembler::{Opcode, Rm, escaped};
use super::routines::in_frame;
use super::vector::{LOAD_VECTOR, PAND, STORE_VECTOR, packed};
use super::*;
use crate::allocate::Located;

const SHA1RNDS4: Opcode = Opcode(0, 3, 0xcc);
const SHA256RNDS2: Opcode = Opcode(0, 2, 0xcb);
const SHA256MSG2: Opcode = Opcode(0, 2, 0xcd);
const SHUFPS: Opcode = escaped(0xc6);
const PADDD: Opcode = packed(0xfe);
const PALIGNR: Opcode = packed(0x3a0f);

/// Selectors for `shufps`. The first two take a pair from each operand, and reverse it.
const LOW_PAIRS: u8 = 0x11;
const HIGH_PAIRS: u8 = 0xbb;
const REVERSED: u8 = 0x1b;
const UPPER_HALF: u8 = 0xee;

impl Emitter<'_> {
    /// Gives `None`, having emitted nothing, if the function is not done inline.
    pub(super) fn sha(&mut self, function: &Function, variant: u32, located: &Located) -> Option<()> {
        let (to, operands) = (reg(located.result), [0, 1, 2].map(|position| reg(located.operands[position])));
        let is = |known| self.job.features.sha && std::ptr::eq(function, known);
        if is(&sha::SHA1_ROUNDS) {
            self.sha1_rounds(to, operands, variant);
        } else if is(&sha::SHA256_ROUNDS) {
            self.sha256_rounds(to, operands, variant);
        } else if is(&sha::SHA256_SCHEDULE) {
            self.sha256_schedule(to, operands);
        } else {
            return None;
        }
        Some(())
    }

    fn shuffle(&mut self, to: Reg, low: Reg, high: Reg, selector: u8) {
        self.avx(SHUFPS, to, low, Rm::Reg(high));
        self.asm.immediate(selector);
    }

    fn sha1_rounds(&mut self, to: Reg, [abcd, e, schedule]: [Reg; 3], function: u32) {
        // The schedule already has the round's constant, which the host adds again.
        let constant: u32 = [0x5a82_7999, 0x6ed9_eba1, 0x8f1b_bcdc][function as usize];
        self.avx_literal(PAND, XMM15, e, u32::MAX.into());
        self.avx(PADDD, XMM15, XMM15, Rm::Reg(schedule));
        self.avx_literal(PADDD, XMM15, XMM15, Size::B4.pack(|_| constant.wrapping_neg().into()));
        self.shuffle(XMM15, XMM15, XMM15, REVERSED);
        self.shuffle(XMM14, abcd, abcd, REVERSED);
        self.asm.op(SHA1RNDS4, W32, XMM14, Rm::Reg(XMM15));
        self.asm.immediate(function as u8);
        self.shuffle(to, XMM14, XMM14, REVERSED);
    }

    fn sha256_rounds(&mut self, to: Reg, [wanted, other, schedule]: [Reg; 3], half: u32) {
        /// The host takes the schedule from here.
        const XMM0: Reg = 0;
        let (abcd, efgh) = if half == 0 { (wanted, other) } else { (other, wanted) };
        let (abef, cdgh, saved) = (XMM14, XMM15, in_frame(offset_of!(StackFrame, temporary)));
        self.shuffle(abef, efgh, abcd, LOW_PAIRS);
        self.shuffle(cdgh, efgh, abcd, HIGH_PAIRS);
        self.asm.op(STORE_VECTOR, W32, XMM0, saved);
        self.asm.op(LOAD_VECTOR, W32, XMM0, Rm::Reg(schedule));
        self.asm.op(SHA256RNDS2, W32, cdgh, Rm::Reg(abef));
        self.shuffle(XMM0, XMM0, XMM0, UPPER_HALF);
        self.asm.op(SHA256RNDS2, W32, abef, Rm::Reg(cdgh));
        self.asm.op(LOAD_VECTOR, W32, XMM0, saved);
        self.shuffle(to, abef, cdgh, if half == 0 { HIGH_PAIRS } else { LOW_PAIRS });
    }

    fn sha256_schedule(&mut self, to: Reg, [partial, w8, w12]: [Reg; 3]) {
        self.avx(PALIGNR, XMM15, w12, Rm::Reg(w8));
        self.asm.immediate(4);
        self.avx(PADDD, XMM15, XMM15, Rm::Reg(partial));
        self.asm.op(SHA256MSG2, W32, XMM15, Rm::Reg(w12));
        self.asm.op(LOAD_VECTOR, W32, to, Rm::Reg(XMM15));
    }
}
