//! Between structures in memory and registers that each hold one member of several.

use orrery_isa::{Ops, Step, VectorOp};

use super::lanes::{bytes, shuffle};
use super::permute::{unzip, zip};
use super::*;
use crate::mode::strict_alignment;
use crate::ops::{access, element_access};

/// Whole registers.
#[derive(Clone, Copy)]
pub(crate) struct Multiple {
    pub shape: Shape,
    pub registers: u8,
    /// The elements in a structure.
    pub interleaving: u8,
}

impl Multiple {
    pub(crate) fn bytes(self) -> u64 {
        u64::from(self.registers) * self.shape.extent().bytes()
    }

    /// What each register is to hold.
    pub(crate) fn load<E: ArmOps>(self, e: &mut E, base: E::Int) -> Step<[V<E>; 4]> {
        let mut parts = [load_part(e, self.shape, base, 0)?; 4];
        for (at, part) in parts.iter_mut().enumerate().take(self.registers.into()).skip(1) {
            *part = load_part(e, self.shape, base, at)?;
        }
        Ok(deinterleave(e, self.shape, self.interleaving, parts))
    }

    pub(crate) fn store<E: ArmOps>(self, e: &mut E, base: E::Int, read: impl Fn(&mut E, u8) -> V<E>) -> Step {
        let mut values = [read(e, 0); 4];
        (1..self.registers).for_each(|at| values[usize::from(at)] = read(e, at));
        let parts = interleave(e, self.shape, self.interleaving, values);
        (0..self.registers.into()).try_for_each(|at| store_part(e, self.shape, base, at, parts[at]))
    }
}

/// One lane of each register. Those are `stride` apart, from `first`.
#[derive(Clone, Copy)]
pub(crate) struct Single {
    pub shape: Shape,
    /// None to replicate the element to every lane.
    pub index: Option<u8>,
    pub registers: u8,
}

impl Single {
    pub(crate) fn bytes(self) -> u64 {
        u64::from(self.registers) * self.shape.size.bytes()
    }

    pub(crate) fn load<E: ArmOps>(self, e: &mut E, base: E::Int, first: Vreg, stride: u8) -> Step {
        let size = self.shape.size;
        let mut elements = [e.load_vector(access(e, size), base)?; 4];
        for at in 1..self.registers {
            let address = e.add(base, u64::from(at) * size.bytes());
            elements[usize::from(at)] = e.load_vector(access(e, size), address)?;
        }
        for (at, element) in (0..self.registers).zip(elements) {
            let register = first.after(at * stride);
            if let Some(index) = self.index {
                write_all(e, register.lane(Lane { size, index }), element);
            } else {
                let all = e.vector(VectorOp::Broadcast(0), size, element, element);
                write(e, self.shape, register, all);
            }
        }
        Ok(())
    }

    pub(crate) fn store<E: ArmOps>(self, e: &mut E, base: E::Int, first: Vreg, stride: u8) -> Step {
        let lane = Lane { size: self.shape.size, index: self.index.unwrap_or(0) };
        (0..self.registers).try_for_each(|at| {
            let element = read(e, first.after(at * stride).lane(lane));
            let address = e.add(base, u64::from(at) * lane.size.bytes());
            e.store_vector(access(e, lane.size), address, element)
        })
    }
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
