//! Operands and moves, and which file does which operation.

use orrery_isa::{Size, Width};

use super::assembler::Rm;
use super::routines::in_frame;
use super::vector::{LOAD_VECTOR, STORE_VECTOR};
use super::*;
use crate::allocate::{Located, Location};
use crate::ir::{Op, Test};

/// An integer operand, as x86 sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Rm(Rm),
    Constant(u64),
}

impl<'a> Compute<'a> for Emitter<'a> {
    fn transfer(&mut self, to: Location, from: Location) {
        let is_vector =
            |location| matches!(location, Location::Register(register) if register.bank() == Bank::Vector);
        match (self.source(to), self.source(from)) {
            (Source::Rm(Rm::Reg(reg)), Source::Rm(from)) if is_vector(to) => {
                self.asm.op(LOAD_VECTOR, Width::W32, reg, from)
            }
            (Source::Rm(to), Source::Rm(Rm::Reg(reg))) if is_vector(from) => {
                self.asm.op(STORE_VECTOR, Width::W32, reg, to)
            }
            (Source::Rm(Rm::Reg(to)), from) => self.load(Width::W64, to, from),
            (Source::Rm(to), from) => self.store(Size::B8, to, from),
            (Source::Constant(_), _) => unreachable!("nothing moves into a constant"),
        }
    }

    fn compute(&mut self, op: Op, located: &'a Located) -> Option<()> {
        let [a, b, ..] = located.operands;
        match op {
            Op::InPage => self.in_page(reg(located.result), self.source(a)),
            Op::Binary(op, width) => {
                self.binary(op, width, reg(located.result), self.source(a), self.source(b))
            }
            Op::AddShifted(amount, width) => self.add_shifted(amount, width, located),
            Op::Unary(op) => self.unary(op, reg(located.result), self.source(a)),
            Op::Select(test) => self.select(test, located),
            Op::GetFloatFlags | Op::SetFloatFlags => self.float_flags(located),
            Op::Float(float) => return self.float(float, located),
            Op::Compute(function, variant) => return self.sha(function, variant, located),
            _ => return self.vector(op, located),
        }
        Some(())
    }

    fn branch_if(&mut self, test: Test, located: &Located, label: Label) {
        let condition = self.compare(test, located);
        self.asm.jump_if(condition, label);
    }
}

impl Emitter<'_> {
    pub(super) fn literal(&mut self, value: u128) -> Rm {
        Rm::Label(self.pooled_vector(value))
    }

    pub(super) fn source(&self, location: Location) -> Source {
        Source::Rm(match location {
            Location::Constant(index) => return Source::Constant(self.job.ir.constants[usize::from(index)]),
            Location::Home(variable) => Rm::At(GUEST, variable.offset() as i32 - GUEST_BIAS),
            Location::Spill(slot) => in_frame(StackFrame::spill(slot)),
            Location::Register(_) | Location::Nowhere => Rm::Reg(reg(location)),
        })
    }

    /// Leaves the flags alone. At 32 bits, the upper half of `to` is unspecified.
    pub(super) fn load(&mut self, width: Width, to: Reg, from: Source) {
        match from {
            Source::Rm(Rm::Reg(same)) if same == to => {}
            Source::Rm(from) => self.asm.load(width, to, from),
            Source::Constant(constant) => self.asm.load_constant(to, constant & width.mask()),
        }
    }

    pub(super) fn in_register(&mut self, source: Source, scratch: Reg) -> Reg {
        if let Source::Rm(Rm::Reg(reg)) = source {
            return reg;
        }
        self.load(Width::W64, scratch, source);
        scratch
    }

    pub(super) fn as_rm(&mut self, source: Source, scratch: Reg) -> Rm {
        match source {
            Source::Rm(rm) => rm,
            Source::Constant(_) => Rm::Reg(self.in_register(source, scratch)),
        }
    }

    /// May use `rax`.
    pub(super) fn store(&mut self, size: Size, to: Rm, from: Source) {
        match from {
            Source::Constant(constant) if size < Size::B8 || constant as i32 as u64 == constant => {
                self.asm.store_immediate(size, to, constant as i32);
            }
            _ => {
                let from = self.in_register(from, RAX);
                self.asm.store(size, to, from);
            }
        }
    }
}
