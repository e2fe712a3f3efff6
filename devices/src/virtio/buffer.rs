//! A request as a device type sees it: bytes to read and room to write, however the driver has cut them up.

use std::collections::VecDeque;

use orrery_memory::{Memory, RamAddress};

pub(crate) struct Buffer {
    /// The one that it came from.
    pub(crate) queue: usize,
    /// Those that the driver has accepted.
    pub(crate) features: u64,
    pub(super) readable: Pieces,
    pub(super) writable: Pieces,
    pub(super) written: usize,
}

/// Ranges of guest memory that have been checked.
#[derive(Default)]
pub(super) struct Pieces {
    ranges: VecDeque<(RamAddress, usize)>,
    pub(super) length: usize,
}

impl Pieces {
    pub(super) fn push(&mut self, at: RamAddress, length: usize) {
        self.ranges.push_back((at, length));
        self.length += length;
    }

    /// Removes up to `most` bytes from the front, a range at a time, each with the count before it.
    fn take(&mut self, most: usize, mut each: impl FnMut(RamAddress, usize, usize)) -> usize {
        let mut done = 0;
        while let Some((at, left)) = self.ranges.front_mut().filter(|_| done < most) {
            let length = (most - done).min(*left);
            each(*at, length, done);
            (at.0, *left, done) = (at.0 + length, *left - length, done + length);
            if *left == 0 {
                self.ranges.pop_front();
            }
        }
        self.length -= done;
        done
    }
}

impl Buffer {
    pub(super) fn new(queue: usize, features: u64) -> Self {
        Self { queue, features, readable: Pieces::default(), writable: Pieces::default(), written: 0 }
    }

    pub(crate) fn unread(&self) -> usize {
        self.readable.length
    }

    pub(crate) fn room(&self) -> usize {
        self.writable.length
    }

    /// The next bytes, or as many as there are.
    pub(crate) fn read(&mut self, most: usize, memory: &Memory) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(most.min(self.unread()));
        self.readable.take(most, |at, length, _| bytes.extend_from_slice(memory.bytes(at, length)));
        bytes
    }

    /// Adds as many of the bytes as there is room for.
    pub(crate) fn write(&mut self, bytes: &[u8], memory: &mut Memory) {
        self.written += self.writable.take(bytes.len(), |at, length, done| {
            memory.bytes_mut(at, length).copy_from_slice(&bytes[done..][..length]);
        });
    }
}
