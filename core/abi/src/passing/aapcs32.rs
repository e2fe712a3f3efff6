//! The Procedure Call Standard for the 32-bit Arm Architecture, with floats in VFP registers. A
//! function with variable arguments has none there.

use super::{Passing, Place, Plan};
use crate::types::{Kind, Signature, Type, Types};

const GENERAL: usize = 4;
const SINGLES: usize = 16;

/// The standard's NCRN and NSAA, and a bit for each single that is still free.
struct Next {
    general: usize,
    stack: usize,
    singles: Option<u32>,
}

pub(super) fn plan(types: &Types, signature: &Signature) -> Plan {
    let start =
        || Next { general: 0, stack: 0, singles: signature.ellipsis.is_none().then_some((1 << SINGLES) - 1) };
    let (mut next, result) = (start(), &types[signature.result]);
    let is_composite = matches!(result.kind, Kind::Record { .. } | Kind::Complex(_));
    let result = if is_composite && result.size > 4 && next.float_size(result).is_none() {
        next.in_general(4, 4).indirect()
    } else {
        start().argument(result)
    };
    let arguments = signature.parameters.iter().map(|&(_, of)| next.argument(&types[of])).collect();
    Plan { arguments, result, stack_size: next.stack }
}

impl Next {
    /// For a float or a homogeneous aggregate of them, if those go in VFP registers.
    fn float_size(&self, of: &Type) -> Option<usize> {
        of.float_size.filter(|each| self.singles.is_some() && of.size <= 4 * each)
    }

    fn argument(&mut self, of: &Type) -> Passing {
        let (Some(each), Some(free)) = (self.float_size(of), self.singles) else {
            return self.in_general(of.size.next_multiple_of(4), of.alignment);
        };
        // A single may fill the gap that an earlier double left.
        let wanted = |first: usize| ((1 << (of.size / 4)) - 1) << first;
        let first = (0..SINGLES).step_by(each / 4).find(|&first| free & wanted(first) == wanted(first));
        self.singles = Some(first.map_or(0, |first| free & !wanted(first)));
        match first {
            Some(first) => Passing::split(of.size, 4, |index| Place::Float((first + index) as u8)),
            None => self.split(of.size, of.alignment, 0),
        }
    }

    fn in_general(&mut self, size: usize, alignment: usize) -> Passing {
        self.general = self.general.next_multiple_of(alignment.div_ceil(4)).min(GENERAL);
        let left = GENERAL - self.general;
        // It is split only if it would be the first thing on the stack.
        let registers = if size / 4 <= left || self.stack == 0 { left.min(size / 4) } else { 0 };
        let passing = self.split(size, alignment, registers);
        self.general = GENERAL.min(self.general + size / 4);
        passing
    }

    /// So many words go in general registers, and the rest on the stack.
    fn split(&mut self, size: usize, alignment: usize, registers: usize) -> Passing {
        let (first, offset) = (self.general, self.stack.next_multiple_of(alignment.max(4)));
        if size > 4 * registers {
            self.stack = offset + size - 4 * registers;
        }
        Passing::split(size, 4, |index| match index.checked_sub(registers) {
            None => Place::General((first + index) as u8),
            Some(stacked) => Place::Stack(offset + 4 * stacked),
        })
    }
}
