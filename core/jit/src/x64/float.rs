//! Floating point on the host's unit, exact in values and flags.
//!
//! The host's default environment serves for all that is inline, so MXCSR's controls never change and Rust can
//! be called at any time. Its sticky flags gather for the guest. Wherever architectures can differ
//! (a NaN, a result on the edge of underflow, a conversion out of range) a cold path redoes the
//! operation in software, and the host has raised no flag that software will not.

use std::mem::offset_of;

use orrery_float::{Flags, Format, Integer, Op, Relation, Rounding};
use orrery_isa::Width::{W32, W64};
use orrery_isa::{FloatOp, Size, Width};

use super::assembler::{Alu, Cc, Opcode, Rm, escaped, plain};
use super::integer::{SHL, SHR};
use super::routines::in_frame;
use super::vector::{INSERTPS, LOAD_VECTOR, MOVD_OUT, MOVQ, PAND, POR, PXOR, packed};
use super::*;
use crate::allocate::Located;

/// Every invalid operation takes a cold path, and hosts and guests disagree on which NaNs signal, so
/// the host's invalid flag is ignored.
pub(super) const TRUSTED_FLAGS: u8 =
    Flags::DIVIDE_BY_ZERO.0 | Flags::OVERFLOW.0 | Flags::UNDERFLOW.0 | Flags::INEXACT.0;

const MXCSR: Opcode = escaped(0xae);
const LOAD_MXCSR: u8 = 2;
const STORE_MXCSR: u8 = 3;
const MOVDDUP: Opcode = Opcode(0xf2, 1, 0x12);
const PTEST: Opcode = packed(0x3817);

const SQRT: u8 = 0x51;
const ADD: u8 = 0x58;
const MUL: u8 = 0x59;
const CONVERT: u8 = 0x5a;
const SUB: u8 = 0x5c;
const MIN: u8 = 0x5d;
const DIV: u8 = 0x5e;
const MAX: u8 = 0x5f;
const COMPARE: u8 = 0xc2;

/// Predicates of `vcmpps`, all quiet.
const EQUAL: u8 = 0x00;
const UNORDERED: u8 = 0x03;
const EQUAL_OR_UNORDERED: u8 = 0x08;
const LESS: u8 = 0x11;
const NOT_LESS: u8 = 0x15;
const GREATER_OR_EQUAL: u8 = 0x1d;
const GREATER: u8 = 0x1e;

/// The lanes that an instruction works on.
#[derive(Clone, Copy)]
struct Shape {
    double: bool,
    lanes: u8,
}

impl Shape {
    fn size(self) -> Size {
        if self.double { Size::B8 } else { Size::B4 }
    }

    fn width(self) -> Width {
        if self.double { W64 } else { W32 }
    }

    fn is_scalar(self) -> bool {
        self.lanes == 1
    }

    fn opcode(self, byte: u8) -> Opcode {
        Opcode([[0, 0x66], [0xf3, 0xf2]][usize::from(self.is_scalar())][usize::from(self.double)], 1, byte)
    }

    /// `ucomiss` or `ucomisd`.
    fn compare_scalars(self) -> Opcode {
        Opcode(if self.double { 0x66 } else { 0 }, 1, 0x2e)
    }

    fn splat(self, bits: u64) -> u128 {
        self.size().pack(|_| bits)
    }

    fn magnitudes(self) -> u128 {
        self.splat(self.size().mask() >> 1)
    }

    fn power_of_two(self, exponent: i32) -> u64 {
        if self.double { ((1023 + exponent) as u64) << 52 } else { ((127 + exponent) as u64) << 23 }
    }

    fn smallest_normal(self) -> u128 {
        self.splat(self.power_of_two(if self.double { -1022 } else { -126 }))
    }
}

/// The rounding control of `roundsd`.
fn host_rounding(rounding: Rounding) -> Option<u8> {
    [Rounding::NearestEven, Rounding::Down, Rounding::Up, Rounding::TowardZero]
        .iter()
        .position(|&mode| mode == rounding)
        .map(|mode| mode as u8)
}

fn is_inline(FloatOp { op, format, lanes, environment }: FloatOp) -> bool {
    let nearest = environment.rounding == Rounding::NearestEven;
    let is_whole = |integer: Integer| integer.fraction_bits == 0 && integer.bits >= 32;
    let is_packed_word = |integer: Integer| format == Format::Single && integer.bits == 32 && integer.signed;
    format != Format::Half
        && match op {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Sqrt | Op::MulAdd => nearest,
            Op::Min
            | Op::Max
            | Op::MinNumber
            | Op::MaxNumber
            | Op::Equal
            | Op::GreaterOrEqual
            | Op::Greater => true,
            Op::Compare { .. } => lanes == 1,
            Op::Round { .. } => host_rounding(environment.rounding).is_some(),
            Op::Convert(to) => nearest && to != Format::Half && to != format,
            Op::ToInteger(integer) => {
                is_whole(integer)
                    && host_rounding(environment.rounding).is_some()
                    && (lanes == 1 || is_packed_word(integer))
            }
            Op::FromInteger(integer) => {
                nearest && is_whole(integer) && (lanes == 1 || is_packed_word(integer))
            }
            _ => false,
        }
}

/// Gives where it has put them.
pub(super) fn save_host_flags(asm: &mut Assembler) -> Rm {
    let flags = in_frame(offset_of!(StackFrame, host_flags));
    asm.op(MXCSR, W32, STORE_MXCSR, flags);
    asm.op(plain(0xd1), W32, SHR, flags);
    flags
}

impl<'a> Emitter<'a> {
    pub(super) fn clear_host_flags(&mut self) {
        self.asm.op(MXCSR, W32, LOAD_MXCSR, Rm::Label(routines::DEFAULT_MXCSR));
    }

    pub(super) fn float_flags(&mut self, located: &Located) {
        save_host_flags(&mut self.asm);
        self.clear_host_flags();
        self.call_site(located);
    }

    /// Gives `None`, having emitted nothing, if the operation is not done inline.
    pub(super) fn float(&mut self, float: FloatOp, located: &'a Located) -> Option<()> {
        (self.job.features.avx2 && is_inline(float)).then_some(())?;
        let shape = Shape { double: float.format == Format::Double, lanes: float.lanes };
        let (to, done) = (reg(located.result), self.asm.label());
        let repair = self.cold(move |emitter| {
            emitter.call_site(located);
            emitter.asm.jump(done);
        });
        if float.environment.flush_to_zero && !matches!(float.op, Op::FromInteger(_)) {
            self.avoid_subnormals(float.op, shape, located, repair);
        }
        let rounding = host_rounding(float.environment.rounding).unwrap_or_default();
        match float.op {
            Op::Compare { .. } => {
                self.relation(shape, to, reg(located.operands[0]), reg(located.operands[1]), repair)
            }
            Op::ToInteger(integer) if shape.is_scalar() => {
                self.convert_to_integer(shape, integer, rounding, to, reg(located.operands[0]), repair)
            }
            Op::FromInteger(integer) if shape.is_scalar() => {
                self.convert_integer(shape, integer, located, repair)
            }
            _ => {
                let shape = self.lanes(float, shape, located, repair);
                match u64::from(shape.lanes) * shape.size().bytes() {
                    16 => self.avx(LOAD_VECTOR, to, 0, Rm::Reg(XMM15)),
                    8 => self.avx(MOVQ, to, 0, Rm::Reg(XMM15)),
                    _ => {
                        self.avx(INSERTPS, to, XMM15, Rm::Reg(XMM15));
                        self.asm.immediate(0b1110);
                    }
                }
            }
        }
        self.asm.bind(done);
        Some(())
    }

    /// Flushing changes nothing if the operands are far enough from the ends of the range that
    /// neither they nor the result can be subnormal.
    fn avoid_subnormals(&mut self, op: Op, shape: Shape, located: &Located, repair: Label) {
        let margin = if shape.double && !matches!(op, Op::Convert(_)) { 400 } else { 36 };
        for position in 0..op.arity() {
            self.avx_literal(PAND, XMM15, reg(located.operands[position]), shape.magnitudes());
            if op == Op::Div && position == 1 {
                let large = self.literal(shape.splat(shape.power_of_two(margin)));
                self.repair_if_any(shape, NOT_LESS, XMM15, large, repair);
            }
            // Taking one from the bits turns zero into a NaN, which is less than nothing.
            self.avx_literal(packed(if shape.double { 0xfb } else { 0xfa }), XMM15, XMM15, shape.splat(1));
            let small = self.literal(shape.splat(shape.power_of_two(-margin)));
            self.repair_if_any(shape, LESS, XMM15, small, repair);
        }
    }

    /// Leaves the result in `xmm15`, so that the repair still has the operands. Gives its shape.
    fn lanes(&mut self, float: FloatOp, shape: Shape, located: &Located, repair: Label) -> Shape {
        let [a, b, c] = [0, 1, 2].map(|position| reg(located.operands[position.min(float.op.arity() - 1)]));
        // Two singles fill half a register. Repeating them keeps the other half from raising flags.
        let is_half = !shape.double && shape.lanes == 2;
        let (a, b) = if is_half { (self.repeated(XMM15, a), self.repeated(XMM14, b)) } else { (a, b) };
        let rounding = host_rounding(float.environment.rounding).unwrap_or_default();
        let unary = if shape.is_scalar() { a } else { 0 };
        match float.op {
            Op::Add => self.avx(shape.opcode(ADD), XMM15, a, Rm::Reg(b)),
            Op::Sub => self.avx(shape.opcode(SUB), XMM15, a, Rm::Reg(b)),
            Op::Mul => self.avx(shape.opcode(MUL), XMM15, a, Rm::Reg(b)),
            Op::Div => self.avx(shape.opcode(DIV), XMM15, a, Rm::Reg(b)),
            Op::Sqrt => self.avx(shape.opcode(SQRT), XMM15, unary, Rm::Reg(a)),
            Op::MulAdd if is_half => {
                let addend = in_frame(offset_of!(StackFrame, temporary));
                self.store_vector(Size::B8, addend, c);
                self.store_vector(Size::B8, in_frame(offset_of!(StackFrame, temporary) + 8), c);
                self.avx(packed(0x38a8), XMM15, b, addend);
            }
            Op::MulAdd => {
                self.avx(LOAD_VECTOR, XMM15, 0, Rm::Reg(c));
                self.asm.vex(
                    packed(0x38b8 + u16::from(shape.is_scalar())),
                    shape.width(),
                    XMM15,
                    a,
                    Rm::Reg(b),
                );
            }
            Op::Round { exact } => self.round(shape, a, rounding | if exact { 0 } else { 8 }),
            Op::Convert(_) => {
                let converted = Shape { double: !shape.double, ..shape };
                self.avx(shape.opcode(CONVERT), XMM15, unary, Rm::Reg(a));
                self.check_result(converted, shape.double, repair);
                return converted;
            }
            Op::FromInteger(_) => {
                self.avx(escaped(0x5b), XMM15, 0, Rm::Reg(a));
                return shape;
            }
            Op::ToInteger(_) => {
                self.avx_literal(PAND, XMM14, a, shape.magnitudes());
                let limit = self.literal(shape.splat(shape.power_of_two(31)));
                self.repair_if_any(shape, NOT_LESS, XMM14, limit, repair);
                self.round(shape, a, rounding);
                self.avx(packed(0x5b), XMM15, 0, Rm::Reg(XMM15));
                return shape;
            }
            op => {
                self.choose(op, shape, [0, 1].map(|position| reg(located.operands[position])), repair);
                return shape;
            }
        }
        self.check_result(shape, matches!(float.op, Op::Mul | Op::Div | Op::MulAdd), repair);
        shape
    }

    fn repeated(&mut self, scratch: Reg, from: Reg) -> Reg {
        self.avx(MOVDDUP, scratch, 0, Rm::Reg(from));
        scratch
    }

    fn round(&mut self, shape: Shape, a: Reg, control: u8) {
        let opcode = packed(0x3a08 + 2 * u16::from(shape.is_scalar()) + u16::from(shape.double));
        self.avx(opcode, XMM15, if shape.is_scalar() { a } else { 0 }, Rm::Reg(a));
        self.asm.immediate(control);
    }

    /// Comparisons, minima and maxima, which raise nothing unless an operand is a NaN.
    fn choose(&mut self, op: Op, shape: Shape, [a, b]: [Reg; 2], repair: Label) {
        if shape.is_scalar() {
            self.avx(shape.compare_scalars(), a, 0, Rm::Reg(b));
            self.asm.jump_if(Cc::PARITY, repair);
        } else {
            self.repair_if_any(shape, UNORDERED, a, Rm::Reg(b), repair);
        }
        // The host gives the second of two zeros, so try both orders and combine the signs.
        let (opcode, combine) = match op {
            Op::Min | Op::MinNumber => (MIN, POR),
            Op::Max | Op::MaxNumber => (MAX, PAND),
            _ => {
                self.avx(shape.opcode(COMPARE), XMM15, a, Rm::Reg(b));
                return self.asm.immediate(match op {
                    Op::Equal => EQUAL,
                    Op::Greater => GREATER,
                    _ => GREATER_OR_EQUAL,
                });
            }
        };
        self.avx(shape.opcode(opcode), XMM14, a, Rm::Reg(b));
        self.avx(shape.opcode(opcode), XMM15, b, Rm::Reg(a));
        self.avx(combine, XMM15, XMM15, Rm::Reg(XMM14));
    }

    fn repair_if_any(&mut self, shape: Shape, predicate: u8, a: Reg, b: Rm, repair: Label) {
        self.avx(shape.opcode(COMPARE), XMM14, a, b);
        self.asm.immediate(predicate);
        let bits = u32::from(shape.lanes) * shape.size().bits();
        let lanes = if bits < 128 { self.literal((1 << bits) - 1) } else { Rm::Reg(XMM14) };
        self.avx(PTEST, XMM14, 0, lanes);
        self.asm.jump_if(!Cc::ZERO, repair);
    }

    /// A tiny result that rounds up to the smallest normal underflows on some guests only.
    fn check_result(&mut self, shape: Shape, may_underflow: bool, repair: Label) {
        let (mut a, mut b, mut predicate, mut condition) = (XMM15, Rm::Reg(XMM15), UNORDERED, Cc::PARITY);
        if may_underflow {
            self.avx_literal(PAND, XMM14, XMM15, shape.magnitudes());
            (a, b, predicate, condition) =
                (XMM14, self.literal(shape.smallest_normal()), EQUAL_OR_UNORDERED, Cc::ZERO);
        }
        if !shape.is_scalar() {
            return self.repair_if_any(shape, predicate, a, b, repair);
        }
        self.avx(shape.compare_scalars(), a, 0, b);
        self.asm.jump_if(condition, repair);
    }

    fn relation(&mut self, shape: Shape, to: Reg, a: Reg, b: Reg, repair: Label) {
        self.avx(shape.compare_scalars(), a, 0, Rm::Reg(b));
        self.asm.jump_if(Cc::PARITY, repair);
        self.asm.load_constant(to, Relation::EQUAL);
        for (condition, relation) in [(Cc::BELOW, Relation::LESS), (Cc::ABOVE, Relation::GREATER)] {
            self.asm.load_constant(RAX, relation);
            self.asm.move_if(condition, to, Rm::Reg(RAX));
        }
    }

    /// The range is checked first, on the bits, since converting would raise inexact.
    fn convert_to_integer(
        &mut self,
        shape: Shape,
        integer: Integer,
        rounding: u8,
        to: Reg,
        a: Reg,
        repair: Label,
    ) {
        const TOWARD_ZERO: u8 = 3;
        let width = shape.width();
        let bits = i32::from(integer.bits) - i32::from(integer.signed);
        let limit = shape.power_of_two(bits.min(63) - i32::from(rounding != TOWARD_ZERO));
        self.asm.op(MOVD_OUT, width, a, Rm::Reg(RAX));
        if integer.signed {
            self.asm.op(plain(0xd1), width, SHL, Rm::Reg(RAX));
        }
        self.asm.load_constant(RDX, limit << u32::from(integer.signed));
        self.asm.alu(Alu::Cmp, width, RAX, Rm::Reg(RDX));
        self.asm.jump_if(!Cc::BELOW, repair);
        let mut whole = a;
        if rounding != TOWARD_ZERO {
            self.round(shape, a, rounding);
            whole = XMM15;
        }
        self.asm.vex(shape.opcode(0x2c), if bits == 31 { W32 } else { W64 }, to, 0, Rm::Reg(whole));
    }

    fn convert_integer(&mut self, shape: Shape, integer: Integer, located: &Located, repair: Label) {
        let (to, from) = (reg(located.result), self.source(located.operands[0]));
        let from = self.as_rm(from, RAX);
        self.asm.load_extended(
            if integer.bits == 32 { Size::B4 } else { Size::B8 },
            integer.signed,
            RAX,
            from,
        );
        if integer.bits == 64 && !integer.signed {
            self.asm.test(W64, RAX, Rm::Reg(RAX));
            self.asm.jump_if(Cc::SIGN, repair);
        }
        self.avx(PXOR, to, to, Rm::Reg(to));
        self.asm.vex(shape.opcode(0x2a), W64, to, to, Rm::Reg(RAX));
    }
}
