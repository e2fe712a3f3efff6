//! The meanings of the floating-point instructions that A64 and AArch32 share, under A64's names.
//! A scalar is a vector of one lane.
#![allow(clippy::too_many_arguments, reason = "an instruction takes each of its fields")]

pub(crate) mod arithmetic;
pub(crate) mod compare;
pub(crate) mod convert;
pub(crate) mod moves;
pub(crate) mod pairwise;
mod shape;
pub(crate) mod status;

pub(crate) use shape::{Direction, Shape};
