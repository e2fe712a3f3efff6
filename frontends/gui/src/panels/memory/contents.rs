//! Reading and searching memory, on the machine's thread.

use orrery_api::{Address, Unmapped};

use crate::link::{Query, Session};

const PAGE: u64 = 4096;
/// One search looks at this many pages, and reads this many of them at most.
const PAGES_TRIED: u64 = 1 << 20;
const PAGES_READ: usize = 1 << 16;

#[derive(PartialEq)]
pub(super) struct Window {
    pub(super) start: Address,
    pub(super) length: usize,
}

pub(super) struct Contents {
    pub(super) start: Address,
    pub(super) bytes: Vec<Byte>,
}

#[derive(Clone, Copy)]
pub(super) struct Byte {
    /// Nothing where there is no memory.
    pub(super) value: Option<u8>,
    /// How many writes ago it was written, if it was lately.
    pub(super) age: Option<usize>,
}

impl Query for Window {
    type Answer = Contents;

    fn answer(&self, session: &mut Session) -> Contents {
        let recent = session.recent();
        let byte = |offset| {
            let at = self.start.offset(offset as u64);
            let age = recent.writes.iter().position(|write| {
                let start = if let Address::Physical(_) = at { write.physical } else { write.address };
                at.value().wrapping_sub(start) < write.size.into()
            });
            Byte { value: session.read_number(at, 1).ok().map(|value| value as u8), age }
        };
        Contents { start: self.start, bytes: (0..self.length).map(byte).collect() }
    }
}

/// The next place after `from` that holds some text in quotes, or a value of `size` bytes.
pub(super) fn search(session: &Session, from: Address, wanted: &str, size: usize) -> Result<u64, String> {
    let needle: Vec<u8> = match wanted.strip_prefix('"').map(|text| text.trim_end_matches('"')) {
        Some(text) => text.into(),
        None => match session.evaluate(wanted) {
            Ok(value) => in_memory(value.into(), size, session.is_big_endian()),
            Err(_) => wanted.into(),
        },
    };
    let mut at = from.offset(1);
    let mut read = 0;
    for _ in 0..PAGES_TRIED {
        let rest = PAGE - at.value() % PAGE;
        let mut bytes = [0; 2 * PAGE as usize];
        let length = (rest as usize + needle.len()).min(bytes.len());
        let length = match session.read(at, &mut bytes[..length]) {
            Ok(()) => length,
            Err(Unmapped(end)) => end.value().wrapping_sub(at.value()) as usize,
        };
        if let Some(offset) = memchr::memmem::find(&bytes[..length], &needle) {
            return Ok(at.offset(offset as u64).value());
        }
        at = at.offset(rest);
        read += usize::from(length > 0);
        if read == PAGES_READ {
            break;
        }
    }
    Err(format!("that is nowhere between here and {:#x}", at.value()))
}

pub(super) fn in_memory(value: u128, size: usize, is_big_endian: bool) -> Vec<u8> {
    if is_big_endian { value.to_be_bytes()[16 - size..].into() } else { value.to_le_bytes()[..size].into() }
}
