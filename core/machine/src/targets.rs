//! Where branches have gone in the interpreter, so that the JIT can guess at indirect ones.

const ENTRIES: usize = 1 << 12;

#[derive(Clone, Copy, Default)]
struct Entry {
    target: u64,
    /// The low bits of the branch's address. A mistake only costs a wrong guess.
    tag: u32,
    varies: bool,
}

pub(crate) struct Targets(Box<[Entry; ENTRIES]>);

impl Default for Targets {
    fn default() -> Self {
        Self(Box::new([Entry::default(); ENTRIES]))
    }
}

impl Targets {
    #[inline]
    pub(crate) fn note(&mut self, branch: u64, target: u64) {
        let entry = &mut self.0[branch as usize / 4 % ENTRIES];
        let varies = entry.tag == branch as u32 && (entry.varies || entry.target != target);
        *entry = Entry { target, tag: branch as u32, varies };
    }

    /// The only place to which this branch is known to have gone.
    pub(crate) fn usual(&self, branch: u64) -> Option<u64> {
        let entry = self.0[branch as usize / 4 % ENTRIES];
        (entry.tag == branch as u32 && !entry.varies).then_some(entry.target)
    }
}
