//! A MIPS64 Release 2 core, modelled on the 5KEf, in either byte order.
//!
//! `instructions` holds the tables and their meanings. The rest is what the privileged
//! architecture adds: `cp0`, the `mmu`, and the control side of the `fpu`.

mod cp0;
mod cpu;
mod fpu;
mod instructions;
mod mmu;
mod mode;
pub mod slots;

pub use cp0::{Cp0, Exception, cause, status};
pub use cpu::{Config, Mips};
