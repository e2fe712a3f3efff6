//! Analyses and transformations of a finished IR. Folding happens earlier, as it is built.

mod dead_code;
mod extensions;
mod liveness;

pub(crate) use dead_code::remove_dead_code;
pub(crate) use extensions::remove_extensions;
pub(crate) use liveness::{Liveness, Loop};
