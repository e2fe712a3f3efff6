//! The Procedure Call Standard for the Arm 64-bit Architecture. Variable arguments are like any other.

use super::{Passing, Place, Plan};
use crate::types::{Signature, Type, Types};

const REGISTERS: usize = 8;
const INDIRECT_RESULT: u8 = 8;

/// The standard's NGRN, NSRN and NSAA.
#[derive(Default)]
struct Next {
    general: usize,
    float: usize,
    stack: usize,
}

pub(super) fn plan(types: &Types, signature: &Signature) -> Plan {
    let mut result = Next::default().argument(&types[signature.result]);
    if result.is_indirect {
        result = Passing::split(8, 8, |_| Place::General(INDIRECT_RESULT)).indirect();
    }
    let mut next = Next::default();
    let arguments = signature.parameters.iter().map(|&(_, of)| next.argument(&types[of])).collect();
    Plan { arguments, result, stack_size: next.stack }
}

impl Next {
    fn argument(&mut self, of: &Type) -> Passing {
        match of.float_size.filter(|each| of.size <= 4 * each) {
            // A float, or a homogeneous aggregate of them.
            Some(each) => claim(&mut self.float, of.size, each, Place::Float)
                .unwrap_or_else(|| self.on_stack(of.size, of.alignment)),
            None if of.size > 16 => self.in_general(8, 8).indirect(),
            None => self.in_general(of.size.next_multiple_of(8), of.alignment),
        }
    }

    fn in_general(&mut self, size: usize, alignment: usize) -> Passing {
        self.general = self.general.next_multiple_of(alignment.div_ceil(8));
        claim(&mut self.general, size, 8, Place::General).unwrap_or_else(|| self.on_stack(size, alignment))
    }

    fn on_stack(&mut self, size: usize, alignment: usize) -> Passing {
        let offset = self.stack.next_multiple_of(alignment.max(8));
        self.stack = offset + size;
        Passing::split(size, size, |_| Place::Stack(offset))
    }
}

/// An argument that does not wholly fit still uses up the registers that were left.
fn claim(next: &mut usize, size: usize, each: usize, bank: fn(u8) -> Place) -> Option<Passing> {
    let first = *next;
    *next += size / each;
    (*next <= REGISTERS).then(|| Passing::split(size, each, |index| bank((first + index) as u8)))
}
