//! What a guest architecture is.
//!
//! A guest is a [`Table`] of encodings, a function over [`Ops`] for each row, and a [`Guest`] that
//! holds its state and runs its MMU and exceptions. The interpreter, the JIT, the disassembler and
//! the timing model are all derived from those.

mod bits;
mod guest;
pub mod inspect;
mod mode;
pub mod observe;
mod ops;
mod registers;
mod summary;
pub mod table;
pub mod timing;

pub use bits::set_bits;
pub use guest::{Guest, Request, RequestFault, World};
pub use mode::{Encoding, Mode};
pub use ops::*;
pub use registers::{Registers, Slot, SlotSet, VectorSlot};
pub use summary::{Flow, Knowledge, Summariser, Summary};
pub use table::{Bits, FromField, Table};
pub use timing::Class;

/// Cycles since reset.
pub type Cycles = u64;

/// The time of an event that is not going to happen.
pub const NEVER: Cycles = Cycles::MAX;
