//! What there is to say about one instruction: its meaning and forms, its fields, and how to mend it.
//! The encoding tables themselves turn its text into a word.

mod advice;
mod fields;
mod help;

use orrery_arm::Arm;
use orrery_isa::{Guest, Table};
use orrery_mips::Mips;

use crate::InstructionSet;
pub(crate) use advice::suggestion;
pub use fields::{WordField, fields};
pub use help::{Help, help};

pub(crate) fn table(set: InstructionSet) -> &'static Table {
    match set {
        InstructionSet::A64 => Arm::table(),
        InstructionSet::A32 => Arm::table_for(Arm::A32),
        InstructionSet::T32 => Arm::table_for(Arm::T32),
        InstructionSet::Mips => Mips::table(),
    }
}
