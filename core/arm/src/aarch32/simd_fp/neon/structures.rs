//! Element and structure loads and stores. The field `f` says all but which registers take part.

use orrery_isa::{Size, Step, instructions};
use orrery_memory::AccessKind::{self, Read, Write};

use crate::aarch32::simd_fp::*;
use crate::ops::require_alignment;
use crate::simd::structures::{Multiple, Single};
use crate::simd::{Shape, V, join_halves, read, upper_half, write_all};

instructions! { Arm;
    LoadMultiple "1111 0100 aD10 nnnn dddd ffffffff mmmm"
        "vld{members:af}{c}.{member_bits:af} {structures:af,Dd}, [{r:n}{alignment:af}]{step:m}"
        if of_registers(af, Dd, n) => transfer({Read}, af, Dd, n, m);
    StoreMultiple "1111 0100 aD00 nnnn dddd ffffffff mmmm"
        "vst{members:af}{c}.{member_bits:af} {structures:af,Dd}, [{r:n}{alignment:af}]{step:m}"
        if of_registers(af, Dd, n) => transfer({Write}, af, Dd, n, m);
    FloatLoad "1111 0100 aD10 nnnn dddd ffffffff mmmm"
        "vld{members:af}{c}.{member_bits:af} {structures:af,Dd}, [{r:n}{alignment:af}]{step:m}"
        if of_one_lane(af, Dd, n) => transfer({Read}, af, Dd, n, m);
    Store "1111 0100 aD00 nnnn dddd ffffffff mmmm"
        "vst{members:af}{c}.{member_bits:af} {structures:af,Dd}, [{r:n}{alignment:af}]{step:m}"
        if of_one_lane(af, Dd, n) => transfer({Write}, af, Dd, n, m);
    FloatLoad "1111 0100 aD10 nnnn dddd ffffffff mmmm"
        "vld{members:af}{c}.{member_bits:af} {structures:af,Dd}, [{r:n}{alignment:af}]{step:m}"
        if of_all_lanes(af, Dd, n) => transfer({Read}, af, Dd, n, m);
}

/// Which part of each register takes part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::aarch32::simd_fp) enum Part {
    Whole,
    Lane(u8),
    /// One element goes to every lane.
    AllLanes,
}

#[derive(Clone, Copy)]
pub(in crate::aarch32::simd_fp) struct Structures {
    pub part: Part,
    pub members: u8,
    pub size: Size,
    pub registers: u8,
    pub stride: u8,
    /// In bytes.
    pub alignment: u8,
}

impl Structures {
    /// From `af`, unless that is reserved.
    #[inline]
    pub(in crate::aarch32::simd_fp) fn new(field: u32) -> Option<Self> {
        let [high, low, size, flags] = [6, 4, 2, 0].map(|shift| (field >> shift & 3) as u8);
        match (field >> 8, high) {
            (0, _) => Self::whole(high << 2 | low, size, flags),
            (_, 3) => Self::all_lanes(low + 1, size, flags),
            _ => Self::one_lane(low + 1, high, size << 2 | flags),
        }
    }

    fn whole(kind: u8, log2: u8, align: u8) -> Option<Self> {
        let (members, registers, stride) = match kind {
            0b0111 => (1, 1, 1),
            0b1010 => (1, 2, 1),
            0b0110 => (1, 3, 1),
            0b0010 => (1, 4, 1),
            0b1000 | 0b1001 => (2, 2, 1 + kind % 2),
            0b0011 => (2, 4, 1),
            0b0100 | 0b0101 => (3, 3, 1 + kind % 2),
            0b0000 | 0b0001 => (4, 4, 1 + kind % 2),
            _ => return None,
        };
        let (size, alignment) = (Size::from_log2(log2.into()), if align == 0 { 1 } else { 4 << align });
        let exists = (8 * registers) % alignment == 0 && (members == 1 || narrow(size));
        exists.then_some(Self { part: Part::Whole, members, size, registers, stride, alignment })
    }

    /// From the top, `bits` has the index, whether registers are spaced, and the alignment.
    fn one_lane(members: u8, log2: u8, bits: u8) -> Option<Self> {
        let is_spaced = log2 > 0 && bits >> log2 & 1 != 0;
        let alignment = match (members, log2, bits & if log2 == 2 { 3 } else { 1 }) {
            (1, ..) if is_spaced => return None,
            (.., 0) => 1,
            (1, 1, 1) | (1, 2, 3) | (2, _, 1) | (4, 0 | 1, 1) | (4, 2, 2) => members << log2,
            (4, 2, 1) => 8,
            _ => return None,
        };
        let (part, size) = (Part::Lane(bits >> (log2 + 1)), Size::from_log2(log2.into()));
        Some(Self { part, members, size, registers: members, stride: 1 + u8::from(is_spaced), alignment })
    }

    fn all_lanes(members: u8, log2: u8, flags: u8) -> Option<Self> {
        let (two, is_aligned) = (1 + flags / 2, flags % 2 == 1);
        let alignment = match (members, log2, is_aligned) {
            (4, 3, true) => 16,
            (_, 3, _) | (1, 0, true) | (3, _, true) => return None,
            (.., false) => 1,
            _ => (members << log2).min(8),
        };
        let (registers, stride) = if members == 1 { (two, 1) } else { (members, two) };
        let size = Size::from_log2(log2.min(2).into());
        Some(Self { part: Part::AllLanes, members, size, registers, stride, alignment })
    }

    fn bytes(self) -> u64 {
        match self.part {
            Part::Whole => 8 * u64::from(self.registers),
            _ => u64::from(self.members) * self.size.bytes(),
        }
    }
}

fn part(field: u32, first: u8, n: u8) -> Option<Part> {
    let form = Structures::new(field)?;
    (first + (form.registers - 1) * form.stride < 32 && is_not_pc(n)).then_some(form.part)
}

fn of_registers(field: u32, first: u8, n: u8) -> bool {
    part(field, first, n) == Some(Part::Whole)
}

fn of_one_lane(field: u32, first: u8, n: u8) -> bool {
    matches!(part(field, first, n), Some(Part::Lane(_)))
}

fn of_all_lanes(field: u32, first: u8, n: u8) -> bool {
    part(field, first, n) == Some(Part::AllLanes)
}

/// The base moves on by `m`. 13 there stands for the size of the transfer, and 15 for nothing.
fn transfer<E: ArmOps>(e: &mut E, kind: AccessKind, field: u32, first: u8, n: R, m: R) -> Step {
    require_fp(e)?;
    let (form, base) = (Structures::new(field).expect("the guard has seen it"), n.read(e));
    if form.alignment > 1 {
        require_alignment(e, kind, base, base, form.alignment)?;
    }
    match form.part {
        Part::Whole => whole(e, kind, form, base, first)?,
        _ => single(e, kind, form, base, first)?,
    }
    let step = match m.0 {
        15 => return Ok(()),
        13 => e.constant(form.bytes()),
        _ => m.read(e),
    };
    let moved = add32(e, base, step);
    n.write(e, moved);
    Ok(())
}

fn single<E: ArmOps>(e: &mut E, kind: AccessKind, form: Structures, base: E::Int, first: u8) -> Step {
    let index = if let Part::Lane(index) = form.part { Some(index) } else { None };
    let single = Single { shape: Shape::vector(form.size, false), index, registers: form.members };
    if kind == Write {
        return single.store(e, base, d(first), form.stride);
    }
    single.load(e, base, d(first), form.stride)?;
    if form.registers > form.members {
        let copy = read(e, d(first));
        write_all(e, d(first + 1), copy);
    }
    Ok(())
}

/// Where each member has two or four D registers, they move in pairs.
fn whole<E: ArmOps>(e: &mut E, kind: AccessKind, form: Structures, base: E::Int, first: u8) -> Step {
    let in_pairs = (form.registers / form.members).is_multiple_of(2);
    let (registers, stride) = if in_pairs { (form.registers / 2, 2) } else { (form.registers, form.stride) };
    let multiple =
        Multiple { shape: Shape::vector(form.size, in_pairs), registers, interleaving: form.members };
    if kind == Write {
        return multiple.store(e, base, |e, at| read_run(e, in_pairs, first + at * stride));
    }
    let values = multiple.load(e, base)?;
    (0..registers).zip(values).for_each(|(at, value)| write_run(e, in_pairs, first + at * stride, value));
    Ok(())
}

/// One D register, or a pair that need not be a Q register.
fn read_run<E: ArmOps>(e: &mut E, is_pair: bool, first: u8) -> V<E> {
    if even(is_pair, u32::from(first & 1)) {
        return read(e, v(is_pair, first));
    }
    let (low, high) = (read(e, d(first)), read(e, d(first + 1)));
    join_halves(e, low, high)
}

fn write_run<E: ArmOps>(e: &mut E, is_pair: bool, first: u8, value: V<E>) {
    if even(is_pair, u32::from(first & 1)) {
        return write_all(e, v(is_pair, first), value);
    }
    let high = upper_half(e, value);
    write_all(e, d(first), value);
    write_all(e, d(first + 1), high);
}
