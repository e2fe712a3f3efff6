//! C's types and calling conventions: where a function's arguments and result are, given its prototype.
//!
//! A [`Prototype`] is parsed for an [`Abi`]. As a caller, [`Prototype::begin_call`] puts [`Value`]s where
//! the function will look for them. As a callee, [`Prototype::arguments`] finds them, and
//! [`Prototype::return_with`] goes back. All three reach the machine only through [`Target`].

mod declaration;
mod frame;
mod lexer;
mod literal;
mod marshal;
mod passing;
mod types;
mod value;
mod variable;

pub use declaration::Prototype;
pub use frame::Frame;
pub use value::Value;
pub use variable::Variable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Aapcs64,
    /// With floats in VFP registers.
    Aapcs32,
    O32,
    N32,
    N64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    pub convention: Convention,
    pub big_endian: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    General(u8),
    /// Where MIPS keeps a double in a pair of registers, the even one stands for both. On 32-bit Arm
    /// it is a single.
    Float(u8),
    StackPointer,
    Link,
    Pc,
}

/// A stopped machine, as its program sees it.
pub trait Target {
    fn register(&self, register: Register) -> u128;
    fn set_register(&mut self, register: Register, value: u128);
    /// `None` if any of the range is not mapped.
    fn read(&self, address: u64, buffer: &mut [u8]) -> Option<()>;
    fn write(&mut self, address: u64, bytes: &[u8]) -> Option<()>;
    fn address_of(&self, symbol: &str) -> Option<u64>;
}

/// A prototype or a value that makes no sense, or that the target has no place for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct AbiError(String);

type Result<T, E = AbiError> = std::result::Result<T, E>;

macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::AbiError(format!($($message)+)))
    };
}
use refuse;

impl AbiError {
    fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {self}"))
    }
}

impl Abi {
    fn is_mips(self) -> bool {
        !matches!(self.convention, Convention::Aapcs64 | Convention::Aapcs32)
    }

    /// The bytes in a `long` or a pointer.
    fn pointer_size(self) -> usize {
        if matches!(self.convention, Convention::Aapcs64 | Convention::N64) { 8 } else { 4 }
    }

    /// The bytes that one general register, or one slot of the stack, carries.
    fn slot_size(self) -> usize {
        if matches!(self.convention, Convention::O32 | Convention::Aapcs32) { 4 } else { 8 }
    }

    /// The low `size` bytes of a number, as they lie in memory.
    fn bytes(self, number: u128, size: usize) -> Vec<u8> {
        if self.big_endian {
            number.to_be_bytes()[16 - size..].into()
        } else {
            number.to_le_bytes()[..size].into()
        }
    }

    fn number(self, bytes: &[u8]) -> u128 {
        let join = |number: u128, &byte: &u8| number << 8 | u128::from(byte);
        if self.big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rfold(0, join) }
    }

    /// A pointer as a 64-bit core sees it.
    fn address(self, bytes: &[u8]) -> u64 {
        extend(self.number(bytes), self.pointer_size(), self.is_mips()) as u64
    }
}

/// The integer that the low `size` bytes of `bits` stand for.
fn extend(bits: u128, size: usize, is_signed: bool) -> i128 {
    let spare = 128 - 8 * size;
    if is_signed { (bits << spare) as i128 >> spare } else { (bits << spare >> spare) as i128 }
}
