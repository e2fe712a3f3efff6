//! What a back end is given and what it returns, and the parts of emission that suit any host.

use orrery_memory::Frame;

use crate::allocate::{Allocation, Located, Step};
use crate::cache::{Key, Link, RegionId};
use crate::ir::{BlockId, Cost, Ir, Op, Value};
use crate::site::Site;

pub(crate) struct Job<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) allocation: &'a Allocation,
    pub(crate) key: Key,
    /// The mode's salt for the jump cache.
    pub(crate) salt: u32,
    /// Where the code will lie in the buffer.
    pub(crate) origin: usize,
    /// The numbers that the region, its first site and its first link will have.
    pub(crate) region: RegionId,
    pub(crate) first_site: u32,
    pub(crate) first_link: u32,
    /// The region is to keep its tally in the [ledger](crate::ledger).
    pub(crate) is_counted: bool,
    /// Asks for [`Emitted::sources`].
    pub(crate) notes_sources: bool,
}

#[derive(Default)]
pub(crate) struct Emitted {
    /// It starts with the entry that checks the region's page.
    pub(crate) code: Vec<u8>,
    /// These are positions in the buffer.
    pub(crate) entry: usize,
    pub(crate) cold_start: usize,
    pub(crate) literal_start: usize,
    pub(crate) sites: Vec<Site>,
    pub(crate) links: Vec<Link>,
    /// Positions in order, each with the instruction of the IR that the code from there on is for.
    pub(crate) sources: Vec<(usize, Option<usize>)>,
}

impl Emitted {
    pub(crate) fn add_site(&mut self, job: &Job<'_>, located: &Located) -> u32 {
        self.sites.push(Site::new(job, located));
        job.first_site + self.sites.len() as u32 - 1
    }

    /// `end` is where the jump ends. Its stub is filled in later.
    pub(crate) fn add_link(&mut self, job: &Job<'_>, pc: u64, frame: Option<Frame>, end: usize) {
        self.links.push(Link { from: job.region, pc, frame, end: end as u32, stub: 0..0 });
    }
}

impl Job<'_> {
    /// The probe that a step makes or uses.
    pub(crate) fn probe_in(&self, step: &Step) -> Option<Value> {
        let Step::Run(located) = step else { return None };
        let instruction = &self.ir.instructions[located.instruction];
        match instruction.op {
            Op::Probe(_) => Some(Value::of(located.instruction)),
            Op::Load(..) | Op::Store(..) => {
                Some(instruction.operands[1]).filter(|&probe| probe != Value::NONE)
            }
            _ => None,
        }
    }

    /// How many of `steps` one test of `probe` should cover. They are emitted twice, so it ends at a long gap.
    pub(crate) fn run_length(&self, steps: &[Step], probe: Value) -> usize {
        const MAX_GAP: usize = 4;
        let uses_probe = |step| self.probe_in(step) == Some(probe);
        let mut length = 1;
        while let Some(gap) = steps[length..].iter().take(MAX_GAP).position(uses_probe) {
            length += gap + 1;
        }
        length
    }

    /// Where a block leads if it does nothing but jump.
    pub(crate) fn skip_empty(&self, block: BlockId) -> BlockId {
        let is_empty = self.allocation.blocks[block].len() == 1
            && self.ir.blocks[block].owed.is_none()
            && matches!(self.ir.terminator(block).op, Op::Jump)
            && self.ir.edge_cost(block) == Cost::default();
        if is_empty { self.ir.blocks[block].successors[0] } else { block }
    }

    /// The order in which to emit blocks: each is followed by its likelier successor if it can be.
    pub(crate) fn layout(&self) -> Vec<BlockId> {
        let mut placed = vec![false; self.ir.blocks.len()];
        let (mut order, mut waiting) = (Vec::with_capacity(placed.len()), vec![0]);
        while let Some(block) = waiting.pop() {
            if std::mem::replace(&mut placed[block], true) {
                continue;
            }
            order.push(block);
            let mut successors = self.ir.blocks[block].successors.clone();
            successors.sort_unstable();
            waiting.extend(successors.into_iter().rev().map(|successor| self.skip_empty(successor)));
        }
        order
    }
}
