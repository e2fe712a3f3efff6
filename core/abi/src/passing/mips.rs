//! o32, n32 and n64. All three lay the arguments out as if in a structure of slots, and pass the first
//! few slots in registers. They differ in which slots go to the floating-point unit.

use super::{Passing, Place, Plan};
use crate::Convention;
use crate::types::{Kind, Member, Signature, Type, Types};

const V0: u8 = 2;
const A0: u8 = 4;
const F12: u8 = 12;

struct Slots<'a> {
    types: &'a Types,
    size: usize,
    in_registers: usize,
    /// o32's caller keeps room on the stack for the slots that are in registers too.
    first_on_stack: usize,
    next: usize,
}

pub(super) fn plan(types: &Types, signature: &Signature) -> Plan {
    let (is_o32, size) = (types.abi.convention == Convention::O32, types.abi.slot_size());
    let (in_registers, first_on_stack) = if is_o32 { (4, 0) } else { (8, 8) };
    let mut slots = Slots { types, size, in_registers, first_on_stack, next: 0 };
    let result = result(types, &types[signature.result])
        .unwrap_or_else(|| slots.take(size, size, |_| false).indirect());

    let mut leads = slots.next == 0 && signature.ellipsis.is_none();
    let argument = |(index, &(_, of)): (usize, &(String, _))| {
        let of: &Type = &types[of];
        // o32 has two registers for floats, but only for those that lead the list.
        leads &= index < 2 && matches!(of.kind, Kind::Float);
        if is_o32 && leads {
            slots.take(of.size, of.alignment, |_| false);
            Passing::split(of.size, of.size, |_| Place::Float(F12 + 2 * index as u8))
        } else if is_o32 || signature.ellipsis.is_some_and(|named| index >= named) {
            slots.take(of.size, of.alignment, |_| false)
        } else {
            slots.take_named(of)
        }
    };
    let arguments = signature.parameters.iter().enumerate().map(argument).collect();
    Plan { arguments, result, stack_size: (slots.next.max(in_registers) - first_on_stack) * size }
}

impl Slots<'_> {
    /// `is_float` is asked about the offset of each piece.
    fn take(&mut self, size: usize, alignment: usize, is_float: impl Fn(usize) -> bool) -> Passing {
        let first = self.next.next_multiple_of(alignment.div_ceil(self.size));
        self.next = first + size.div_ceil(self.size);
        Passing::split(size, self.size, |index| match first + index {
            slot if slot >= self.in_registers => Place::Stack((slot - self.first_on_stack) * self.size),
            slot if is_float(index * self.size) => Place::Float(F12 + slot as u8),
            slot => Place::General(A0 + slot as u8),
        })
    }

    /// Under n32 or n64.
    fn take_named(&mut self, of: &Type) -> Passing {
        let types = self.types;
        match &of.kind {
            // The parts of a complex number have a register each if they can, or else it is like a structure.
            Kind::Complex(_) if of.size <= 16 && self.next + 2 <= self.in_registers => {
                self.next += 2;
                Passing::split(of.size, of.size / 2, |index| {
                    Place::Float(F12 + (self.next - 2 + index) as u8)
                })
            }
            Kind::Complex(_) => self.take(of.size, of.alignment, |_| of.size > 16),
            Kind::Record { members, is_union: false } => self.take(of.size, of.alignment, |offset| {
                members.iter().any(|member| member.offset == offset && float_size(types, member) == Some(8))
            }),
            kind => self.take(of.size, of.alignment, |_| matches!(kind, Kind::Float)),
        }
    }
}

fn float_size(types: &Types, member: &Member) -> Option<usize> {
    types[member.of].float_size.filter(|_| matches!(types[member.of].kind, Kind::Float))
}

/// `None` if it is returned in memory.
fn result(types: &Types, of: &Type) -> Option<Passing> {
    let even = |index: usize| Place::Float(2 * index as u8);
    Some(match &of.kind {
        _ if of.size > 16 => return None,
        Kind::Float => Passing::split(of.size, 8, even),
        Kind::Complex(_) => Passing::split(of.size, of.size / 2, even),
        Kind::Record { .. } if types.abi.convention == Convention::O32 => return None,
        Kind::Record { members, is_union: false }
            if members.len() == 1 && float_size(types, &members[0]).is_some() =>
        {
            Passing::split(of.size, 8, |index| Place::Float(index as u8))
        }
        Kind::Record { members, is_union: false }
            if members.len() == 2 && members.iter().all(|member| float_size(types, member).is_some()) =>
        {
            let piece = |(index, member): (_, &Member)| {
                (member.offset..member.offset + types[member.of].size, even(index))
            };
            Passing { pieces: members.iter().enumerate().map(piece).collect(), is_indirect: false }
        }
        _ => Passing::split(of.size, types.abi.slot_size(), |index| Place::General(V0 + index as u8)),
    })
}
