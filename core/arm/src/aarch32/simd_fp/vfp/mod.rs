//! Scalar floating point, and the transfers that it shares with NEON.

pub(super) mod arithmetic;
pub(super) mod convert;
pub(super) mod load_store;
pub(super) mod moves;
