//! C's library, for programs that Orrery has assembled. Each function is a stub that makes a system
//! call of its own, with the arguments where the caller left them.
//!
//! Output is not buffered. A call that has to wait for input starts again, so none takes any
//! before it has all that it needs.

mod eabi;
mod heap;
mod source;
mod stdio;
mod strings;
mod table;

pub(crate) use source::library_source;

use std::collections::BTreeMap;

use orrery_memory::{AccessKind, PAGE_MASK, PAGE_SIZE};
use serde::{Deserialize, Serialize};

use super::{Answer, Unfinished};
use crate::c;
use crate::hosted::Kernel;
use crate::hosted::abi::Convention;
use crate::hosted::signals::Signal;
use table::FUNCTIONS;

/// The number of the first function's system call. No ABI has calls of its own this high.
const FIRST_CALL: u64 = 0x7000;
const ARGUMENT_REGISTERS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub(in crate::hosted) struct Library {
    /// By descriptor.
    inputs: BTreeMap<i32, stdio::Input>,
    /// For each power of two, the block of that size that was freed last.
    freed: [u64; 32],
    random: c::Random,
    /// Where `strtok` goes on.
    next_token: u64,
}

/// A function at work.
struct Call<'a, 'k> {
    kernel: &'a mut Kernel<'k>,
    library: &'a mut Library,
    name: &'static str,
    /// How many arguments have been taken from each place.
    integers: usize,
    doubles: u8,
    stacked: u64,
}

impl Kernel<'_> {
    /// `None` if this is not one of the library's calls.
    pub(super) fn call_library(&mut self, number: u64) -> Option<Answer> {
        let &(name, function) = FUNCTIONS.get(usize::try_from(number.checked_sub(FIRST_CALL)?).ok()?)?;
        let mut library = self.process.library.take()?;
        let answer = function(&mut Call {
            kernel: self,
            library: &mut library,
            name,
            integers: 0,
            doubles: 0,
            stacked: 0,
        });
        self.process.library = Some(library);
        Some(match answer {
            Err(Unfinished::Error(_)) => Ok(FAILED),
            answer => answer,
        })
    }
}

/// Also `EOF`.
const FAILED: u64 = u64::MAX;

impl c::Arguments for Call<'_, '_> {
    type Error = Unfinished;

    fn word(&self) -> usize {
        self.kernel.abi.word()
    }

    fn integer(&mut self) -> Answer {
        self.integers += 1;
        let count = if self.kernel.abi.has_narrow_registers() { 4 } else { ARGUMENT_REGISTERS };
        self.kernel.core.call().1[..count].get(self.integers - 1).copied().map_or_else(|| self.stacked(), Ok)
    }

    /// A pair of narrow registers starts at an even one, and the stack goes on as if it were more of them.
    fn sized_integer(&mut self, size: usize) -> Answer {
        if size < 8 || !self.kernel.abi.has_narrow_registers() {
            return self.integer();
        }
        if self.integers % 2 == 1 {
            self.integer()?;
        }
        Ok(self.unsigned()? | self.unsigned()? << 32)
    }

    /// Among a variable number of arguments, where only A64 passes it unlike an integer.
    fn double(&mut self) -> Answer<f64> {
        match (self.kernel.abi.convention, usize::from(self.doubles)) {
            (Convention::A64, ..ARGUMENT_REGISTERS) => Ok(self.named_double()),
            (Convention::A64, _) => self.stacked().map(f64::from_bits),
            _ => self.sized_integer(8).map(f64::from_bits),
        }
    }

    fn string(&mut self, address: u64, most: usize) -> Answer<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < most {
            let at = self.kernel.abi.unsigned_word(address).wrapping_add(text.len() as u64);
            let length =
                (PAGE_SIZE - (at & PAGE_MASK)).min((most - text.len()) as u64).min(text.len() as u64 + 64);
            let piece = self.load(at, length)?;
            text.extend(piece.iter().take_while(|&&byte| byte != 0));
            if piece.contains(&0) {
                break;
            }
        }
        Ok(text)
    }
}

impl Call<'_, '_> {
    fn stacked(&mut self) -> Answer {
        let size = if self.kernel.abi.has_narrow_registers() { 4 } else { 8 };
        self.stacked += 1;
        let bytes =
            self.load(self.kernel.core.stack_pointer().wrapping_add(size * (self.stacked - 1)), size)?;
        let mut fields = self.kernel.abi.fields(bytes);
        Ok(if size == 4 { fields.int() } else { fields.quad() })
    }

    fn int(&mut self) -> Answer<i32> {
        Ok(c::Arguments::integer(self)? as i32)
    }

    /// A pointer or a size.
    fn unsigned(&mut self) -> Answer {
        c::Arguments::integer(self).map(|value| self.kernel.abi.unsigned_word(value))
    }

    fn long(&mut self) -> Answer<i64> {
        let unused = 64 - 8 * self.kernel.abi.word();
        Ok((self.unsigned()? << unused) as i64 >> unused)
    }

    fn named_double(&mut self) -> f64 {
        self.doubles += 1;
        f64::from_bits(self.kernel.core.float_register(self.kernel.abi.pick(0, 12) + self.doubles - 1))
    }

    /// A string argument: its address, and its text.
    fn located_text(&mut self) -> Answer<(u64, Vec<u8>)> {
        let address = self.unsigned()?;
        Ok((address, c::Arguments::string(self, address, usize::MAX)?))
    }

    fn text(&mut self) -> Answer<Vec<u8>> {
        Ok(self.located_text()?.1)
    }

    fn give_double(&mut self, value: f64) -> Answer {
        self.kernel.core.set_float_register(0, value.to_bits());
        Ok(0)
    }

    fn give_long_long(&mut self, value: u64) -> Answer {
        if self.kernel.abi.has_narrow_registers() {
            self.kernel.core.set_second_result(value >> 32);
        }
        Ok(value)
    }

    fn crash(&mut self, signal: Signal, deed: &str) -> Unfinished {
        Unfinished::End(self.kernel.crash(signal, &format!("`{}` {deed}", self.name)))
    }

    /// Ends the program unless it may use this memory. Each byte takes a cycle.
    fn reach(&mut self, address: u64, length: u64, kind: AccessKind) -> Answer<()> {
        if self.kernel.process.space.pieces(address, length, Some(kind)).is_err() {
            let verb = if kind == AccessKind::Write { "write to" } else { "read from" };
            return Err(self
                .crash(Signal::SEGV, &format!("cannot {verb} {address:#x}: is that argument an address?")));
        }
        self.kernel.spent += length;
        Ok(())
    }

    fn load(&mut self, address: u64, length: u64) -> Answer<Vec<u8>> {
        self.reach(address, length, AccessKind::Read)?;
        Ok(self.kernel.bytes(address, length)?)
    }

    /// Gives the address back.
    fn store(&mut self, address: u64, bytes: &[u8]) -> Answer {
        self.reach(address, bytes.len() as u64, AccessKind::Write)?;
        self.kernel.put_bytes(address, bytes)?;
        Ok(address)
    }

    fn store_text(&mut self, address: u64, text: &[u8]) -> Answer {
        self.store(address, &[text, b"\0"].concat())
    }

    fn store_number(&mut self, address: u64, size: usize, value: u64) -> Answer {
        self.store(address, &self.kernel.abi.record().number(size, value).bytes)
    }

    fn fill(&mut self, address: u64, byte: u8, length: u64) -> Answer {
        self.reach(address, length, AccessKind::Write)?;
        self.kernel.put_bytes(address, &vec![byte; length as usize])?;
        Ok(address)
    }
}
