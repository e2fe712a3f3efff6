//! IEEE 754 arithmetic in software, with each architecture's NaN and flush rules as parameters.

mod environment;
mod operation;

pub use environment::{Environment, Flags, Rounding, Rules};
pub use operation::{Format, Integer, Op, Relation};

/// Computes `op` on operands of `format`, each in the low bits of a word; higher bits are ignored.
pub fn evaluate(op: Op, format: Format, environment: Environment, operands: [u64; 3]) -> (u64, Flags) {
    unimplemented!("{op:?} {format:?} {environment:?} {operands:?}")
}
