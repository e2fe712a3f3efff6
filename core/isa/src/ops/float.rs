//! Floating-point primitives on the lanes of a vector.

use orrery_float::{Environment, Flags, Format, Op};
use serde::{Deserialize, Serialize};

/// `op` on each of the lowest `lanes` lanes. Operands and results are packed, each at its own
/// width, and the rest of the result is zero. A scalar is one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FloatOp {
    pub op: Op,
    pub format: Format,
    pub lanes: u8,
    pub environment: Environment,
}

impl FloatOp {
    /// The same as [`Self::evaluate`], and quicker, but it disturbs the host's flags.
    #[inline(never)]
    pub fn evaluate_natively(&self, operands: &[u128; 3]) -> (u128, Flags) {
        orrery_float::evaluate_natively(self.op, self.format, self.environment, self.lanes, operands)
            .unwrap_or_else(|| self.evaluate(*operands))
    }

    #[inline(never)]
    pub fn evaluate(self, operands: [u128; 3]) -> (u128, Flags) {
        let (from, to) = self.op.widths(self.format);
        (0..u32::from(self.lanes)).fold((0, Flags::NONE), |(result, raised), lane| {
            let operands = operands.map(|operand| (operand >> (lane * from)) as u64);
            let (value, flags) = orrery_float::evaluate(self.op, self.format, self.environment, operands);
            (result | u128::from(value) << (lane * to), raised | flags)
        })
    }
}
