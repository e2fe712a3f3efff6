//! What each instruction does with its operands. Liveness, the allocator and its checker know
//! instructions only through this file.

use orrery_isa::Access;
use orrery_memory::AccessKind;

use super::{AFTER_DELAY, Instruction, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Read from a register, unless it is a constant.
    Use,
    /// An integer that may be read from memory as well.
    UseAnywhere,
    /// As `Use`, but read only on bailing out.
    ColdUse,
}

impl Op {
    /// The access that it makes, with its offset from the first operand.
    #[inline]
    pub(crate) fn access(self) -> Option<(AccessKind, Access, i32)> {
        match self {
            Self::Load(access, offset) => Some((AccessKind::Read, access, offset)),
            Self::Store(access, offset) => Some((AccessKind::Write, access, offset)),
            Self::Touch(kind, access, offset) => Some((kind, access, offset)),
            _ => None,
        }
    }

    /// Whether it can leave in the middle of a block, and so needs a map of the guest's state.
    pub(crate) fn can_bail(self) -> bool {
        matches!(
            self,
            Self::Load(..) | Self::Store(..) | Self::Touch(..) | Self::BailIf(_) | Self::CheckPage(..)
        )
    }

    /// Whether the guest's whole state must be known here.
    pub(crate) fn reads_all_variables(self) -> bool {
        self.can_bail() || matches!(self, Self::Loop | Self::Exit(_) | Self::ExitIndirect | Self::Interpret)
    }

    pub(crate) fn is_terminator(self) -> bool {
        matches!(
            self,
            Self::Branch(_) | Self::Jump | Self::Loop | Self::Exit(_) | Self::ExitIndirect | Self::Interpret
        )
    }

    /// Whether it matters even when its result is unused.
    pub(crate) fn has_effect(self) -> bool {
        self.can_bail()
            || self.is_terminator()
            || matches!(self, Self::Set(_) | Self::Float(_) | Self::SetFloatFlags)
    }

    fn role(self, position: usize) -> Role {
        match self {
            _ if position == AFTER_DELAY && self.reads_all_variables() => Role::ColdUse,
            Self::Binary(..) | Self::Unary(_) | Self::Select(_) | Self::BailIf(_) | Self::Branch(_) => {
                Role::UseAnywhere
            }
            _ => Role::Use,
        }
    }
}

impl Instruction {
    /// Each operand with its position. All are read before the result is written.
    pub(crate) fn uses(&self) -> impl Iterator<Item = (usize, Value, Role)> + use<> {
        let op = self.op;
        let present = self.operands.into_iter().enumerate().filter(|&(_, value)| value != Value::NONE);
        present.map(move |(position, value)| (position, value, op.role(position)))
    }
}
