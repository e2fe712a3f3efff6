//! `malloc` and its kin. A block's size is a power of two, and the program's own memory holds the rest
//! of what is known of it.

use super::{Answer, Call};
use crate::hosted::signals::Signal;

/// It holds a mark, and then the next freed block of the size.
const HEADER: u64 = 16;
/// The mark is one of these, plus the logarithm of the size.
const IN_USE: u64 = 0xa110_ca7e_d000_0000;
const FREED: u64 = 0xf4ee_d000_0000_0000;

impl Call<'_, '_> {
    fn header(&mut self, block: u64) -> Option<[u64; 2]> {
        let mut fields = self.kernel.fields(block.wrapping_sub(HEADER), HEADER as usize).ok()?;
        Some([fields.quad(), fields.quad()])
    }

    fn set_header(&mut self, block: u64, mark: u64, next: u64) -> Answer {
        self.store(block - HEADER, &self.kernel.abi.record().quad(mark).quad(next).bytes)?;
        Ok(block)
    }

    /// The logarithm of the size of a block that is in use.
    fn order(&mut self, block: u64) -> Answer<usize> {
        let orders = self.library.freed.len() as u64;
        let deed = match self.header(block) {
            Some([mark, _]) if mark.wrapping_sub(IN_USE) < orders => return Ok((mark - IN_USE) as usize),
            Some([mark, _]) if mark.wrapping_sub(FREED) < orders => "which has been freed already",
            _ => "which `malloc` did not return, or which follows a block that was overrun",
        };
        Err(self.crash(Signal::ABRT, &format!("was given {block:#x}, {deed}")))
    }

    pub(super) fn malloc(&mut self, size: u64) -> Answer {
        let order =
            size.max(HEADER).checked_next_power_of_two().map_or(usize::MAX, |size| size.ilog2() as usize);
        let Some(&(mut block)) = self.library.freed.get(order) else { return Ok(0) };
        if block == 0 {
            block = self.kernel.process.heap.end.next_multiple_of(HEADER) + HEADER;
            let end = block + (1 << order);
            if self.kernel.brk(end)? != end {
                return Ok(0);
            }
        } else {
            let Some([_, next]) = self.header(block).filter(|&[mark, _]| mark == FREED + order as u64) else {
                return Err(self.crash(Signal::ABRT, "found that a write has gone past the end of a block"));
            };
            self.library.freed[order] = next;
        }
        self.set_header(block, IN_USE + order as u64, 0)
    }

    pub(super) fn calloc(&mut self, size: u64) -> Answer {
        match self.malloc(size)? {
            0 => Ok(0),
            block => self.fill(block, 0, size),
        }
    }

    pub(super) fn realloc(&mut self, block: u64, size: u64) -> Answer {
        let room = if block == 0 { 0 } else { 1 << self.order(block)? };
        if size <= room && block != 0 {
            return Ok(block);
        }
        let larger = self.malloc(size)?;
        if larger != 0 {
            self.copy(larger, block, room)?;
            self.free(block)?;
        }
        Ok(larger)
    }

    pub(super) fn free(&mut self, block: u64) -> Answer {
        if block != 0 {
            let order = self.order(block)?;
            let next = std::mem::replace(&mut self.library.freed[order], block);
            self.set_header(block, FREED + order as u64, next)?;
        }
        Ok(0)
    }
}
