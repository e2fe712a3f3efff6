//! Strings and memory.

use super::{Answer, Call};
use crate::c::{self, Arguments};

/// The first difference, if the shorter is followed by zeroes.
fn difference(a: &[u8], b: &[u8]) -> u64 {
    let byte = |text: &[u8], index| i64::from(text.get(index).copied().unwrap_or(0));
    let mut differences = (0..a.len().max(b.len())).map(|index| byte(a, index) - byte(b, index));
    differences.find(|&difference| difference != 0).unwrap_or(0) as u64
}

impl Call<'_, '_> {
    pub(super) fn copy(&mut self, to: u64, from: u64, length: u64) -> Answer {
        let bytes = self.load(from, length)?;
        self.store(to, &bytes)
    }

    pub(super) fn memcmp(&mut self, a: u64, b: u64, length: u64) -> Answer {
        Ok(difference(&self.load(a, length)?, &self.load(b, length)?))
    }

    pub(super) fn strncmp(&mut self, strings: [u64; 2], most: u64, fold: fn(&u8) -> u8) -> Answer {
        let mut folded =
            |at| self.string(at, most as usize).map(|text| text.iter().map(fold).collect::<Vec<_>>());
        Ok(difference(&folded(strings[0])?, &folded(strings[1])?))
    }

    pub(super) fn strncpy(&mut self, to: u64, from: u64, length: u64) -> Answer {
        let text = self.string(from, length as usize)?;
        self.fill(to, 0, length)?;
        self.store(to, &text)
    }

    pub(super) fn strncat(&mut self, (to, start): (u64, Vec<u8>), from: u64, most: u64) -> Answer {
        let text = self.string(from, most as usize)?;
        self.store_text(to + start.len() as u64, &text).map(|_| to)
    }

    pub(super) fn strdup(&mut self, text: &[u8]) -> Answer {
        match self.malloc(text.len() as u64 + 1)? {
            0 => Ok(0),
            block => self.store_text(block, text),
        }
    }

    pub(super) fn strchr(
        &self,
        (start, text): (u64, Vec<u8>),
        byte: u8,
        find: fn(u8, &[u8]) -> Option<usize>,
    ) -> u64 {
        find(byte, &[&text[..], b"\0"].concat()).map_or(0, |index| start + index as u64)
    }

    pub(super) fn strstr(&self, (start, text): (u64, Vec<u8>), part: &[u8]) -> u64 {
        memchr::memmem::find(&text, part).map_or(0, |index| start + index as u64)
    }

    pub(super) fn strtok(&mut self, text: u64, separators: &[u8]) -> Answer {
        let start = if text == 0 { self.library.next_token } else { text };
        let (text, mut separates) = (self.string(start, usize::MAX)?, [false; 256]);
        separators.iter().for_each(|&byte| separates[usize::from(byte)] = true);
        let run = |text: &[u8], wanted| {
            text.iter().take_while(|&&byte| separates[usize::from(byte)] == wanted).count()
        };
        let first = run(&text, true);
        let end = first + run(&text[first..], false);
        self.library.next_token = start + (end + 1).min(text.len()) as u64;
        if end < text.len() {
            self.store_text(start + end as u64, b"")?;
        }
        Ok(if first == end { 0 } else { start + first as u64 })
    }

    /// Tells the caller where its number ended, if it asked.
    fn note_end(&mut self, pointer: u64, end: u64) -> Answer {
        if pointer == 0 { Ok(0) } else { self.store_number(pointer, self.word(), end) }
    }

    pub(super) fn strtol(&mut self) -> Answer<i128> {
        let ((start, text), end, base) = (self.located_text()?, self.unsigned()?, self.int()?);
        let (value, length) = c::integer(&text, base as u32);
        self.note_end(end, start + length as u64).map(|_| value)
    }

    pub(super) fn strtod(&mut self) -> Answer {
        let ((start, text), end) = (self.located_text()?, self.unsigned()?);
        let (value, length) = c::float(&text);
        self.note_end(end, start + length as u64)?;
        self.give_double(value)
    }

    pub(super) fn as_long(&self, value: i128) -> u64 {
        let limit = 1 << (8 * self.word() - 1);
        value.clamp(-limit, limit - 1) as u64
    }

    /// n32 keeps even an unsigned word sign-extended.
    pub(super) fn as_unsigned_long(&self, value: i128) -> u64 {
        let value = if value.abs() >> (8 * self.word()) == 0 { value as u64 } else { u64::MAX };
        if self.word() == 4 { value as i32 as u64 } else { value }
    }
}
