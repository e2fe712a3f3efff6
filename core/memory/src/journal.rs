//! The difference between memory at two moments.

use rustc_hash::FxHashSet;

use crate::{Frame, Page};

/// Who has asked for a journal. Each has checkpoints of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeper {
    History,
    Lockstep,
}

impl Keeper {
    pub(crate) const ALL: [Self; 2] = [Self::History, Self::Lockstep];
}

/// The frames that may differ between now and another moment, as they were then.
#[derive(Default)]
pub struct Journal {
    /// A frame that had never been written needs no copy.
    pages: Vec<(Frame, Option<Box<Page>>)>,
}

impl Journal {
    pub(crate) fn add(&mut self, frame: Frame, page: Option<&Page>) {
        let copy = |page: &Page| Box::<[u8]>::from(&page[..]).try_into().expect("it is a page long");
        self.pages.push((frame, page.map(copy)));
    }

    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        self.pages.iter().map(|&(frame, _)| frame)
    }

    pub fn pages(&self) -> impl Iterator<Item = (Frame, &Page)> {
        self.pages.iter().map(|(frame, page)| (*frame, page.as_deref().unwrap_or(&[0; _])))
    }

    pub(crate) fn pages_mut(&mut self) -> impl Iterator<Item = (Frame, &mut Page)> {
        self.pages
            .iter_mut()
            .map(|(frame, page)| (*frame, &mut **page.get_or_insert_with(|| Box::new([0; _]))))
    }

    /// What it takes of the host's memory.
    pub fn size(&self) -> usize {
        size_of_val(&self.pages[..])
            + size_of::<Page>() * self.pages.iter().filter(|(_, page)| page.is_some()).count()
    }

    /// Takes in the journal that leads from now to this one's near end, so that it leads all the way.
    pub fn absorb(&mut self, nearer: Self) {
        let known: FxHashSet<Frame> = self.frames().collect();
        self.pages.extend(nearer.pages.into_iter().filter(|(frame, _)| !known.contains(frame)));
    }
}
