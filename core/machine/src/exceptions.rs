//! A sample of the exceptions that a run has taken, spread over all of it, for a timeline.

use std::fmt::Debug;

use orrery_isa::timing::Ticks;

const CAPACITY: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exceptional {
    pub at: Ticks,
    pub pc: u64,
    pub is_interrupt: bool,
    pub name: String,
}

#[derive(Default)]
pub struct Exceptions {
    sample: Vec<Exceptional>,
    /// The least time between two of a kind. It doubles whenever the sample fills.
    gap: Ticks,
    /// When the next of each kind may be kept.
    next: [Ticks; 2],
}

impl Exceptions {
    /// In order of time.
    pub fn sample(&self) -> &[Exceptional] {
        &self.sample
    }

    /// Forgets those after `now`.
    pub fn truncate(&mut self, now: Ticks) {
        self.sample.retain(|exception| exception.at <= now);
        self.next = self.next.map(|next| next.min(now + 1));
    }

    #[inline]
    pub(crate) fn note(&mut self, at: Ticks, pc: u64, is_interrupt: bool, exception: &dyn Debug) {
        if at >= self.next[usize::from(is_interrupt)] {
            self.keep(Exceptional { at, pc, is_interrupt, name: format!("{exception:x?}") });
        }
    }

    #[cold]
    fn keep(&mut self, exception: Exceptional) {
        self.next[usize::from(exception.is_interrupt)] = exception.at + self.gap + 1;
        self.sample.push(exception);
        while self.sample.len() > CAPACITY {
            self.gap = 2 * self.gap + 1;
            let mut next = [0; 2];
            self.sample.retain(|old| {
                let next = &mut next[usize::from(old.is_interrupt)];
                (old.at >= *next).then(|| *next = old.at + self.gap + 1).is_some()
            });
        }
    }
}
