//! Advanced SIMD, grouped as in the manual. Its instructions on floats have a file of their own.

pub(super) mod crypto;
pub(super) mod different;
pub(super) mod float;
pub(super) mod immediate;
pub(super) mod misc;
pub(super) mod permute;
pub(super) mod same;
pub(super) mod scalar;
pub(super) mod shift;
pub(super) mod spellings;
pub(super) mod structures;
