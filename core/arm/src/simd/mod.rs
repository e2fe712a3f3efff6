//! The SIMD&FP registers, and the meanings of the integer vector instructions that A64 and AArch32 share.
//!
//! A meaning is an operation on [`Lanes`], given to a function that knows where that group of
//! instructions finds its operands. Those functions have A64's names.
#![allow(clippy::too_many_arguments, reason = "an instruction takes each of its fields")]

mod bits;
pub(crate) mod crypto;
pub(crate) mod different;
pub(crate) mod element;
pub(crate) mod immediate;
mod lanes;
pub(crate) mod misc;
pub(crate) mod permute;
pub(crate) mod reading;
mod register;
pub(crate) mod same;
mod saturate;
pub(crate) mod shape;
pub(crate) mod shift;
pub(crate) mod structures;

pub(crate) use lanes::{BinaryOp, Lanes, UnaryOp, V};
pub(crate) use register::*;
pub(crate) use shape::{Element, Lane, Shape, Shift};

use crate::ops::{ArmOps, require_fp};
