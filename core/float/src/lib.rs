//! IEEE 754 arithmetic in software, with each architecture's NaN and flush rules as parameters.
//!
//! [`evaluate`] uses only integer arithmetic, so it can run while the host's floating-point flags
//! belong to a guest. [`evaluate_natively`] is a short cut for when they do not.

mod arithmetic;
mod compare;
mod convert;
mod environment;
mod estimate;
mod native;
mod operation;
mod round;
mod unit;

pub use environment::{Environment, Flags, Rounding, Rules};
pub use estimate::{unsigned_reciprocal_estimate, unsigned_reciprocal_sqrt_estimate};
pub use native::evaluate_natively;
pub use operation::{Format, Integer, Op, Relation};

use unit::Unit;

/// Computes `op` on operands of `format`, each in the low bits of a word; higher bits are ignored.
pub fn evaluate(op: Op, format: Format, environment: Environment, operands: [u64; 3]) -> (u64, Flags) {
    match format {
        Format::Half => evaluate_in::<16>(op, environment, operands),
        Format::Single => evaluate_in::<32>(op, environment, operands),
        Format::Double => evaluate_in::<64>(op, environment, operands),
    }
}

#[inline(always)]
fn evaluate_in<const BITS: u32>(op: Op, environment: Environment, [a, b, c]: [u64; 3]) -> (u64, Flags) {
    let mut unit = Unit::<BITS>::new(environment);
    let result = match op {
        Op::Add => unit.add(a, b, false),
        Op::Sub => unit.add(a, b, true),
        Op::Mul => unit.mul(a, b, false),
        Op::MulExtended => unit.mul(a, b, true),
        Op::Div => unit.div(a, b),
        Op::Sqrt => unit.sqrt(a),
        Op::MulAdd => unit.mul_add(a, b, c),
        Op::Min => unit.extreme(a, b, Relation::LESS, false),
        Op::Max => unit.extreme(a, b, Relation::GREATER, false),
        Op::MinNumber => unit.extreme(a, b, Relation::LESS, true),
        Op::MaxNumber => unit.extreme(a, b, Relation::GREATER, true),
        Op::Compare { signalling } => unit.compare(a, b, signalling),
        Op::Equal => unit.test(a, b, Relation::EQUAL, false),
        Op::GreaterOrEqual => unit.test(a, b, Relation::GREATER | Relation::EQUAL, true),
        Op::Greater => unit.test(a, b, Relation::GREATER, true),
        Op::Round { exact } => unit.round_to_integral(a, exact),
        Op::Convert(Format::Half) => unit.convert::<16>(a),
        Op::Convert(Format::Single) => unit.convert::<32>(a),
        Op::Convert(Format::Double) => unit.convert::<64>(a),
        Op::ToInteger(integer) => unit.float_to_fixed(a, integer),
        Op::FromInteger(integer) => unit.fixed_to_float(a, integer),
        Op::ReciprocalEstimate => unit.reciprocal_estimate(a),
        Op::ReciprocalExponent => unit.reciprocal_exponent(a),
        Op::ReciprocalSqrtEstimate => unit.reciprocal_sqrt_estimate(a),
        Op::ReciprocalStep => unit.newton_step(a, b, 2, 0),
        Op::ReciprocalSqrtStep => unit.newton_step(a, b, 3, -1),
    };
    (result, unit.flags)
}
