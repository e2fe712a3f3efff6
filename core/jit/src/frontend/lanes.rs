//! Follows a lane back through the insertions and broadcasts that only carried it.
//!
//! AArch32's S and D registers are lanes of the slots. Without this, each use of one would wait for
//! the last write to any of its neighbours.

use orrery_isa::{Guest, Size, VectorOp};

use super::builder::Builder;
use crate::ir::{Bank, Op, Value};

impl<G: Guest> Builder<G> {
    /// The earliest vector in this block that has the lane, and its index there.
    pub(super) fn origin(&self, mut vector: Value, size: Size, mut index: u8) -> (Value, u8) {
        let is_near = |at: &usize| *at >= self.block_start && self.optimisations.simplify;
        while let Some(at) = vector.instruction().filter(is_near) {
            let definition = &self.ir.instructions[at];
            let (Op::Vector(op, moved), [a, b, ..]) = (definition.op, definition.operands) else { break };
            let Some(shift) = moved.log2().checked_sub(size.log2()) else { break };
            let within = index % (1 << shift);
            (vector, index) = match op {
                VectorOp::Insert(place) if place == index >> shift => (b, within),
                VectorOp::Insert(_) => (a, index),
                VectorOp::Broadcast(place) => (a, place << shift | within),
                _ => break,
            };
        }
        (vector, index)
    }

    /// A vector with the same first lane.
    pub(super) fn first_lane(&mut self, vector: Value, size: Size) -> Value {
        let source = self.ir.definition(vector).map(|definition| definition.operands[0]);
        match self.origin(vector, size, 0) {
            (origin, 0) => origin,
            (origin, _) if Some(origin) == source => vector,
            (origin, index) => {
                self.push(Op::Vector(VectorOp::Broadcast(index), size), &[origin], Some(Bank::Vector))
            }
        }
    }
}
