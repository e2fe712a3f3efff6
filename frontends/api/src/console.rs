//! What the guest has written to its console.

use std::collections::VecDeque;

/// How much of the latest output a history keeps.
const TRANSCRIPT: usize = 4 << 20;

/// The guest's output, of which the host gets each byte once, however often the past is repeated.
#[derive(Default)]
pub(crate) struct Console {
    /// How many bytes the guest has written by now, and by the furthest moment.
    pub(crate) written: u64,
    furthest: u64,
    pub(crate) untaken: Vec<u8>,
    /// It ends at the furthest moment.
    pub(crate) transcript: Option<VecDeque<u8>>,
}

impl Console {
    pub(crate) fn add(&mut self, bytes: &[u8]) {
        let new = bytes.get((self.furthest - self.written) as usize..).unwrap_or_default();
        self.untaken.extend(new);
        if let Some(transcript) = &mut self.transcript {
            transcript.extend(new);
            transcript.drain(..transcript.len().saturating_sub(TRANSCRIPT));
        }
        self.written += bytes.len() as u64;
        self.furthest = self.furthest.max(self.written);
    }

    /// The transcript up to now, from the byte with this number on, as far as it is kept.
    pub(crate) fn since(&self, first: u64) -> Vec<u8> {
        let Some(transcript) = &self.transcript else { return Vec::new() };
        let index = |position: u64| transcript.len().saturating_sub((self.furthest - position) as usize);
        transcript.range(index(first.min(self.written))..index(self.written)).copied().collect()
    }

    pub(crate) fn erase_future(&mut self) {
        if let Some(transcript) = &mut self.transcript {
            transcript.truncate(transcript.len().saturating_sub((self.furthest - self.written) as usize));
        }
        self.furthest = self.written;
    }
}
