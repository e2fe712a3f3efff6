//! Floating point on the host's unit, exact in values and flags.
//!
//! Under Arm's rules the host is the guest, NaNs and all. FPCR stays zero, as Rust expects, except
//! round an instruction that needs other controls. The host's sticky flags gather for the guest.
//!
//! Under MIPS's rules the host disagrees about which NaNs signal and when a result is tiny. So its
//! invalid and underflow flags are ignored, and a cold path redoes in software whatever could raise them.

use std::mem::offset_of;

use orrery_float::{Environment, Flags, Format, Integer, Op, Relation, Rounding, Rules};
use orrery_isa::Width::{W32, W64};
use orrery_isa::{FloatOp, Size};

use super::assembler::{Cc, Transfer, wide};
use super::opcodes::*;
use super::*;
use crate::allocate::Located;

pub(super) fn trusted_flags(rules: Rules) -> Flags {
    let agreed = Flags::DIVIDE_BY_ZERO | Flags::OVERFLOW | Flags::INEXACT;
    match rules {
        Rules::Arm => agreed | Flags::INVALID | Flags::UNDERFLOW | Flags::INPUT_DENORMAL,
        Rules::MipsLegacy => agreed,
    }
}

/// In the order of FPCR's field, which has only the first four.
const ROUNDINGS: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero, Rounding::NearestAway];

fn format_field(format: Format) -> u32 {
    match format {
        Format::Single => 0,
        Format::Double => 1,
        Format::Half => 3,
    }
}

/// The instruction without its registers, and the FPCR that it needs.
pub(super) fn choose(float: FloatOp) -> Option<(u32, u32)> {
    let Environment { rounding, flush_to_zero, default_nan, alternative_half, .. } = float.environment;
    let rounding = ROUNDINGS.iter().position(|&known| known == rounding);
    let names_rounding = matches!(float.op, Op::Round { exact: false } | Op::ToInteger(_));
    let (opcode, field) = match (float.op, rounding) {
        (Op::Convert(Format::Single), None) if float.format == Format::Double => {
            (if float.lanes == 1 { FCVTXN | SCALAR } else { FCVTXN }, 0)
        }
        (_, Some(rounding)) if names_rounding => (opcode(float, rounding)?, 0),
        (_, Some(rounding @ ..4)) => (opcode(float, rounding)?, rounding as u32),
        _ => return None,
    };
    let switches = u32::from(flush_to_zero) | u32::from(default_nan) << 1 | u32::from(alternative_half) << 2;
    Some((opcode, field << 22 | switches << 24))
}

fn opcode(FloatOp { op, format, lanes, .. }: FloatOp, rounding: usize) -> Option<u32> {
    let (from_bits, to_bits) = op.widths(format);
    let (is_scalar, all_bits) = (lanes == 1, u32::from(lanes) * from_bits.max(to_bits));
    let double = u32::from(format == Format::Double) << 22;
    let full = if all_bits == 128 { FULL } else { 0 };
    let either = |vector: u32| (vector | SCALAR, vector);
    let (scalar, vector) = match op {
        Op::Convert(to) if to == format => return None,
        Op::Convert(to) if is_scalar => {
            return Some(FCVT | format_field(format) << 22 | format_field(to) << 15);
        }
        Op::Convert(_) if all_bits != 128 || from_bits.abs_diff(to_bits) == 48 => return None,
        Op::Convert(_) => {
            return Some(if from_bits < to_bits { FCVTL } else { FCVTN } | u32::from(lanes == 2) << 22);
        }
        _ if format == Format::Half || !is_scalar && (from_bits != to_bits || all_bits % 64 != 0) => {
            return None;
        }
        Op::ToInteger(integer) | Op::FromInteger(integer) => {
            let is_to = matches!(op, Op::ToInteger(_));
            let opcode = conversion(is_to, integer, is_scalar, rounding)?;
            return Some(opcode | if is_scalar { double } else { double | full });
        }
        Op::Add => (FADD, VFADD),
        Op::Sub => (FSUB, VFSUB),
        Op::Mul => (FMUL, VFMUL),
        Op::Div => (FDIV, VFDIV),
        Op::Sqrt => (FSQRT, VFSQRT),
        Op::MulAdd => (FMADD, FMLA),
        Op::Min => (FMIN, VFMIN),
        Op::Max => (FMAX, VFMAX),
        Op::MinNumber => (FMINNM, VFMINNM),
        Op::MaxNumber => (FMAXNM, VFMAXNM),
        Op::Round { exact: true } => (FRINTX, VFRINTX),
        Op::Round { exact: false } => {
            [(FRINTN, VFRINTN), (FRINTP, VFRINTP), (FRINTM, VFRINTM), (FRINTZ, VFRINTZ), (FRINTA, VFRINTA)]
                [rounding]
        }
        Op::Equal => either(FCMEQ),
        Op::GreaterOrEqual => either(FCMGE),
        Op::Greater => either(FCMGT),
        Op::MulExtended => either(FMULX),
        Op::ReciprocalEstimate => either(FRECPE),
        Op::ReciprocalStep => either(FRECPS),
        Op::ReciprocalSqrtEstimate => either(FRSQRTE),
        Op::ReciprocalSqrtStep => either(FRSQRTS),
        Op::ReciprocalExponent => return is_scalar.then_some(FRECPX | double),
        Op::Compare { signalling } => {
            return is_scalar.then_some(if signalling { FCMPE } else { FCMP } | double);
        }
    };
    Some(if is_scalar { scalar | double } else { vector | double | full })
}

/// To or from an integer. A vector's bit for doubles is also the one that its fixed-point form wants.
fn conversion(is_to: bool, integer: Integer, is_scalar: bool, rounding: usize) -> Option<u32> {
    let (bits, fraction) = (u32::from(integer.bits), u32::from(integer.fraction_bits));
    let fixed =
        |scalar: u32, vector: u32| (scalar | (64 - fraction) << 10, vector | (2 * bits - fraction) << 16);
    let (scalar, vector) = match (is_to, fraction) {
        _ if bits < 32 || fraction > bits => return None,
        (true, 0) => {
            [(FCVTNS, VFCVTNS), (FCVTPS, VFCVTPS), (FCVTMS, VFCVTMS), (FCVTZS, VFCVTZS), (FCVTAS, VFCVTAS)]
                [rounding]
        }
        (true, _) if ROUNDINGS[rounding] == Rounding::TowardZero => fixed(FCVTZS_FIXED, VFCVTZS_FIXED),
        (true, _) => return None,
        (false, 0) => (SCVTF, VSCVTF),
        (false, _) => fixed(SCVTF_FIXED, VSCVTF_FIXED),
    };
    let unsigned = u32::from(!integer.signed);
    Some(if is_scalar { scalar | (bits / 64) << 31 | unsigned << 16 } else { vector | (unsigned * UNSIGNED) })
}

/// Whether the cold paths cover all that MIPS does differently.
fn suits_mips(FloatOp { op, format, lanes, environment }: FloatOp) -> bool {
    (lanes == 1 && format != Format::Half && !environment.flush_to_zero)
        && match op {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Sqrt | Op::Compare { .. } | Op::FromInteger(_) => {
                true
            }
            Op::Convert(to) => to != Format::Half,
            Op::ToInteger(integer) => integer.signed,
            _ => false,
        }
}

impl<'a> Emitter<'a> {
    pub(super) fn float_flags(&mut self, located: &Located) {
        self.asm.op(GET_FPSR, X16, 0, 0);
        self.asm.transfer(
            Transfer::new(Bank::Int, Size::B4),
            X16,
            SP,
            offset_of!(StackFrame, host_flags) as i32,
        );
        self.asm.op(SET_FPSR, ZERO, 0, 0);
        self.call_site(located);
    }

    /// Gives `None`, having emitted nothing, if the operation is not done inline.
    pub(super) fn float(&mut self, float: FloatOp, located: &'a Located) -> Option<()> {
        let is_mips = float.environment.rules == Rules::MipsLegacy;
        let (opcode, controls) = choose(float).filter(|_| !is_mips || suits_mips(float))?;
        let (to, is_vector) = (reg(located.result), self.instruction(located).result == Some(Bank::Vector));
        let [a, b, c] = [0, 1, 2]
            .map(|at| if at < float.op.arity() { self.operand(located.operands[at], X17) } else { 0 });
        // A repair needs the operands.
        let is_repaired = is_mips && !matches!(float.op, Op::FromInteger(_));
        let work =
            if is_repaired && is_vector && [a, b][..float.op.arity()].contains(&to) { V31 } else { to };

        if controls != 0 {
            self.asm.load_constant(X16, controls.into());
            self.asm.op(SET_FPCR, X16, 0, 0);
        }
        match float.op {
            Op::MulAdd if float.lanes == 1 => self.asm.op(opcode | u32::from(c) << 10, work, a, b),
            Op::MulAdd => self.in_place(work, c, [a, b], |asm, work| asm.op(opcode, work, a, b)),
            Op::Compare { .. } => self.asm.op(opcode, 0, a, b),
            _ => self.asm.op(opcode, work, a, b),
        }
        if controls != 0 {
            self.asm.op(SET_FPCR, ZERO, 0, 0);
        }
        if matches!(float.op, Op::Compare { .. }) {
            self.relation(to);
        }
        if is_repaired {
            self.check_for_mips(float, located, work);
        }
        Some(())
    }

    /// Leaves the flags alone.
    fn relation(&mut self, to: Reg) {
        const _: () = assert!(Relation::UNORDERED == 1);
        self.asm.load_constant(to, Relation::EQUAL);
        for (condition, relation) in [(Cc::MINUS, Relation::LESS), (Cc::GREATER, Relation::GREATER)] {
            self.asm.load_constant(X16, relation);
            self.asm.select(CSEL, condition, to, X16, to);
        }
        self.asm.select(CSINC, !Cc::OVERFLOW, to, to, ZERO);
    }

    /// Keeps the result in `work`, or has software find the right one.
    fn check_for_mips(&mut self, float: FloatOp, located: &'a Located, work: Reg) {
        let (to, a, done) = (reg(located.result), reg(located.operands[0]), self.asm.label());
        let repair = self.cold(move |emitter| {
            emitter.call_site(located);
            emitter.jump(done);
        });
        let format = if let Op::Convert(to) = float.op { to } else { float.format };
        let [operand_kind, kind] = [float.format, format].map(|format| format_field(format) << 22);
        match float.op {
            Op::Compare { .. } => self.asm.jump_if(Cc::OVERFLOW, repair),
            Op::ToInteger(integer) => {
                // The host gives zero for a NaN, and otherwise saturates. Both ends fold onto the greater.
                let width = if integer.bits == 64 { W64 } else { W32 };
                self.repair_nan(operand_kind, a, repair);
                self.asm.bitfield(SBFM, width, X16, to, width.bits() - 1, width.bits() - 1);
                self.asm.op(EOR | wide(width), X16, X16, to);
                self.asm.with_constant(ADDS, width, ZERO, X16, 1);
                self.asm.jump_if(Cc::OVERFLOW, repair);
            }
            Op::Add | Op::Sub | Op::Sqrt | Op::Convert(Format::Double) => self.repair_nan(kind, work, repair),
            _ => {
                let keep = self.asm.label();
                let extreme = self.cold(move |emitter| {
                    // A zero operand is the usual cause, and makes any number exact.
                    emitter.repair_nan(kind, work, repair);
                    for &operand in &located.operands[..float.op.arity()] {
                        emitter.asm.op(FCMP_0 | operand_kind, 0, reg(operand), 0);
                        emitter.asm.jump_if(Cc::EQUAL, keep);
                    }
                    emitter.jump(repair);
                });
                // This finds the three least exponents and the greatest.
                let (size, fraction) = if format == Format::Double { (Size::B8, 52) } else { (Size::B4, 23) };
                self.lane(size, 0, X16, work);
                self.asm.bitfield(UBFM, W64, X16, X16, fraction, 63);
                self.asm.with_constant(ADD, W32, X16, X16, 1);
                self.asm.with_constant(ANDS, W32, ZERO, X16, size.mask() >> (fraction + 1) & !3);
                self.asm.jump_if(Cc::EQUAL, extreme);
                self.asm.bind(keep);
            }
        }
        self.asm.copy(Bank::Vector, to, work);
        self.asm.bind(done);
    }

    fn repair_nan(&mut self, kind: u32, value: Reg, repair: Label) {
        self.asm.op(FCMP | kind, 0, value, value);
        self.asm.jump_if(Cc::OVERFLOW, repair);
    }
}
