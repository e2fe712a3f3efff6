//! Advanced SIMD loads and stores of multiple structures and of a single structure.

use orrery_isa::{Bits, FromField, Ops, Size, Step, VectorOp, instructions};

use super::lanes::{V, bytes, shuffle};
use super::permute::zip;
use super::*;
use crate::a64::{Reg, RegOrSp, access, base_address, element_access, strict_alignment};

instructions! { Arm;
    LoadMultiple "0q 001100 p 1 0 mmmmm oooo zz nnnnn ttttt"
        "ld{interleaving:qzo} {multiple:t,qzo}, [{xsp:n}]{multiple_step:p,m,qzo}" if multiple(qzo, p, m)
        => load_multiple(qzo, t, n, pm);
    StoreMultiple "0q 001100 p 0 0 mmmmm oooo zz nnnnn ttttt"
        "st{interleaving:qzo} {multiple:t,qzo}, [{xsp:n}]{multiple_step:p,m,qzo}" if multiple(qzo, p, m)
        => store_multiple(qzo, t, n, pm);
    FloatLoad "0q 001101 p 1 r mmmmm oo e s zz nnnnn ttttt"
        "ld{1|2|3|4:er}{|||r:o} {single:t,oer,qsz}, [{xsp:n}]{single_step:p,m,oer,qsz}" if single({true}, o, s, z, p, m)
        => load_single(oer, qsz, t, n, pm);
    Store "0q 001101 p 0 r mmmmm oo e s zz nnnnn ttttt"
        "st{1|2|3|4:er} {single:t,oer,qsz}, [{xsp:n}]{single_step:p,m,oer,qsz}" if single({false}, o, s, z, p, m)
        => store_single(oer, qsz, t, n, pm);
}

/// Whole registers, from `qzo`: Q, size and opcode.
#[derive(Clone, Copy)]
pub(super) struct Multiple {
    pub shape: Shape,
    /// Zero for a reserved opcode.
    pub registers: u8,
    /// The elements in a structure.
    pub interleaving: u8,
}

impl FromField for Multiple {
    #[inline(always)]
    fn from_field(Bits { value, .. }: Bits) -> Self {
        let (interleaving, registers) = match value & 15 {
            0b0111 => (1, 1),
            0b1010 => (1, 2),
            0b0110 => (1, 3),
            0b0010 => (1, 4),
            0b1000 => (2, 2),
            0b0100 => (3, 3),
            0b0000 => (4, 4),
            _ => (0, 0),
        };
        Self { shape: Shape::from_field(Bits { value: value >> 4, width: 3 }), registers, interleaving }
    }
}

impl Multiple {
    pub(super) fn bytes(self) -> u64 {
        u64::from(self.registers) * self.shape.extent().bytes()
    }
}

/// One lane of each register.
#[derive(Clone, Copy)]
pub(super) struct Single {
    pub shape: Shape,
    /// None to replicate the element to every lane.
    pub index: Option<u8>,
    pub registers: u8,
}

impl Single {
    /// `opcode` is that field and R. `byte` is Q, S and size, which mostly say where the lane starts.
    #[inline(always)]
    pub(super) fn new(opcode: u32, byte: u32) -> Self {
        let scale = opcode >> 2;
        let size = Size::from_log2(match scale {
            3 => byte & 3,
            2 => 2 + (byte & 1),
            _ => scale,
        });
        let index = (scale != 3).then_some((byte >> size.log2()) as u8);
        Self { shape: Shape::vector(size, byte & 8 != 0), index, registers: (opcode & 3) as u8 + 1 }
    }

    pub(super) fn bytes(self) -> u64 {
        u64::from(self.registers) * self.shape.size.bytes()
    }
}

fn multiple(Multiple { shape, registers, interleaving }: Multiple, post_index: bool, m: u8) -> bool {
    registers != 0 && (interleaving == 1 || shape.count() > 1) && (post_index || m == 0)
}

fn single(load: bool, scale: u8, s: bool, size: u8, post_index: bool, m: u8) -> bool {
    let sized = match scale {
        0 => true,
        1 => size & 1 == 0,
        2 => size == 0 || size == 1 && !s,
        _ => load && !s,
    };
    sized && (post_index || m == 0)
}

/// `pm` is the post-index bit and Rm, where 31 stands for the size of the transfer.
fn write_back<E: Ops>(e: &mut E, n: RegOrSp, base: E::Int, pm: u8, bytes: u64) {
    let step = match pm {
        0 => return,
        63 => e.constant(bytes),
        _ => Reg(pm & 31).read(e),
    };
    let moved = e.add(base, step);
    n.write(e, moved);
}

/// A register's worth of elements, in the order of memory.
fn load_part<E: ArmOps>(e: &mut E, shape: Shape, base: E::Int, part: usize) -> Step<V<E>> {
    let address = e.add(base, part as u64 * shape.extent().bytes());
    if !strict_alignment(e.mode()) {
        return e.load_vector(element_access(e, shape.extent(), shape.size), address);
    }
    (0..shape.count() as u8).try_fold(e.vector_constant(0), |vector, index| {
        let address = e.add(address, u64::from(index) * shape.size.bytes());
        let element = e.load_vector(access(e, shape.size), address)?;
        Ok(e.vector(VectorOp::Insert(index), shape.size, vector, element))
    })
}

fn store_part<E: ArmOps>(e: &mut E, shape: Shape, base: E::Int, part: usize, value: V<E>) -> Step {
    let address = e.add(base, part as u64 * shape.extent().bytes());
    if !strict_alignment(e.mode()) {
        return e.store_vector(element_access(e, shape.extent(), shape.size), address, value);
    }
    (0..shape.count()).try_for_each(|index| {
        let address = e.add(address, u64::from(index) * shape.size.bytes());
        let element = e.lane(value, shape.size, index);
        e.store(access(e, shape.size), address, element)
    })
}

/// Rearranges the elements of three registers, taken as one row: `source` gives where each is from.
fn gather<E: Ops>(
    e: &mut E,
    shape: Shape,
    [a, b, c, unused]: [V<E>; 4],
    source: impl Fn(u8) -> u8,
) -> [V<E>; 4] {
    let (size, extent) = (shape.size.log2(), shape.extent().log2());
    let [a, b, c] = [0, 1, 2].map(|to| {
        let [x, y, z] = [(0, a), (1, b), (2, c)].map(|(from, vector)| {
            let indices = bytes(e, |byte| {
                let at = source(((to << extent) + byte) >> size) << size | byte & ((1 << size) - 1);
                if at >> extent == from { at - (from << extent) } else { 0x80 }
            });
            shuffle(e, vector, indices)
        });
        let xy = Lanes::BYTES.or(e, x, y);
        Lanes::BYTES.or(e, xy, z)
    });
    [a, b, c, unused]
}

fn deinterleave<E: Ops>(e: &mut E, shape: Shape, ways: u8, parts @ [a, b, c, d]: [V<E>; 4]) -> [V<E>; 4] {
    let mut split = |a, b| [false, true].map(|odd| unzip(e, shape, odd, a, b));
    match ways {
        1 => parts,
        2 => {
            let [even, odd] = split(a, b);
            [even, odd, c, d]
        }
        3 => {
            let count = shape.count() as u8;
            gather(e, shape, parts, |element| element % count * 3 + element / count)
        }
        _ => {
            let ([even_ab, odd_ab], [even_cd, odd_cd]) = (split(a, b), split(c, d));
            let ([first, third], [second, fourth]) = (split(even_ab, even_cd), split(odd_ab, odd_cd));
            [first, second, third, fourth]
        }
    }
}

fn interleave<E: Ops>(e: &mut E, shape: Shape, ways: u8, registers @ [a, b, c, d]: [V<E>; 4]) -> [V<E>; 4] {
    let mut merge = |a, b| [false, true].map(|high| zip(e, shape, high, a, b));
    match ways {
        1 => registers,
        2 => {
            let [low, high] = merge(a, b);
            [low, high, c, d]
        }
        3 => gather(e, shape, registers, |element| element % 3 * shape.count() as u8 + element / 3),
        _ => {
            let ([low_ac, high_ac], [low_bd, high_bd]) = (merge(a, c), merge(b, d));
            let ([first, second], [third, fourth]) = (merge(low_ac, low_bd), merge(high_ac, high_bd));
            [first, second, third, fourth]
        }
    }
}

/// The registers of a list, each with its position.
fn list(t: u8, count: u8) -> impl Iterator<Item = (usize, u8)> {
    (t..t + count).map(|register| register % 32).enumerate()
}

fn load_multiple<E: ArmOps>(e: &mut E, form: Multiple, t: u8, n: RegOrSp, pm: u8) -> Step {
    require_fp(e)?;
    let base = base_address(e, n)?;
    let mut parts = [load_part(e, form.shape, base, 0)?; 4];
    for (at, _) in list(t, form.registers).skip(1) {
        parts[at] = load_part(e, form.shape, base, at)?;
    }
    let values = deinterleave(e, form.shape, form.interleaving, parts);
    list(t, form.registers).for_each(|(at, register)| write(e, form.shape, register, values[at]));
    write_back(e, n, base, pm, form.bytes());
    Ok(())
}

fn store_multiple<E: ArmOps>(e: &mut E, form: Multiple, t: u8, n: RegOrSp, pm: u8) -> Step {
    require_fp(e)?;
    let base = base_address(e, n)?;
    let mut values = [read(e, t); 4];
    list(t, form.registers).skip(1).for_each(|(at, register)| values[at] = read(e, register));
    let parts = interleave(e, form.shape, form.interleaving, values);
    list(t, form.registers).try_for_each(|(at, _)| store_part(e, form.shape, base, at, parts[at]))?;
    write_back(e, n, base, pm, form.bytes());
    Ok(())
}

fn load_single<E: ArmOps>(e: &mut E, opcode: u32, byte: u32, t: u8, n: RegOrSp, pm: u8) -> Step {
    require_fp(e)?;
    let form = Single::new(opcode, byte);
    let (size, base) = (form.shape.size, base_address(e, n)?);
    let mut elements = [e.load_vector(access(e, size), base)?; 4];
    for (at, _) in list(t, form.registers).skip(1) {
        let address = e.add(base, at as u64 * size.bytes());
        elements[at] = e.load_vector(access(e, size), address)?;
    }
    for (at, register) in list(t, form.registers) {
        if let Some(index) = form.index {
            write_lane(e, Lane { size, index }, register, elements[at]);
        } else {
            let all = e.vector(VectorOp::Broadcast(0), size, elements[at], elements[at]);
            write(e, form.shape, register, all);
        }
    }
    write_back(e, n, base, pm, form.bytes());
    Ok(())
}

fn store_single<E: ArmOps>(e: &mut E, opcode: u32, byte: u32, t: u8, n: RegOrSp, pm: u8) -> Step {
    require_fp(e)?;
    let form = Single::new(opcode, byte);
    let (size, base) = (form.shape.size, base_address(e, n)?);
    for (at, register) in list(t, form.registers) {
        let element = read_lane(e, Lane { size, index: form.index.unwrap_or(0) }, register);
        let address = e.add(base, at as u64 * size.bytes());
        e.store_vector(access(e, size), address, element)?;
    }
    write_back(e, n, base, pm, form.bytes());
    Ok(())
}
