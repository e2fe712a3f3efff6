//! What the allocator needs to know of the future: next uses, live variables and loops.

use orrery_isa::SlotSet;
use smallvec::SmallVec;

use crate::ir::{BlockId, Ir, Op, Variable};

/// The position of a use that never comes.
const NEVER: u16 = u16::MAX;

pub(crate) struct Loop {
    pub(crate) header: BlockId,
    pub(crate) written: SlotSet,
    /// The variables that gain from a register, those that gain most first.
    pub(crate) favourites: Vec<Variable>,
}

pub(crate) struct Liveness {
    /// For each value, the position of its first use.
    pub(crate) first_use: Vec<u16>,
    /// For each operand of each instruction, the position of that value's next use.
    pub(crate) next_use: Vec<[u16; 4]>,
    /// For each value, the variable that it is put in before anything could see the old contents.
    pub(crate) destination: Vec<Option<Variable>>,
    /// For each block, the variables that the region reads, from there on, before it writes them.
    pub(crate) live_in: Vec<SlotSet>,
    pub(crate) live_out: Vec<SlotSet>,
    pub(crate) loops: Vec<Loop>,
    /// For each block, its place in `loops`.
    pub(crate) innermost: Vec<Option<usize>>,
}

impl Liveness {
    pub(crate) fn new(ir: &Ir) -> Self {
        let (values, blocks) = (ir.instructions.len(), ir.blocks.len());
        let mut liveness = Self {
            first_use: vec![NEVER; values],
            next_use: vec![[NEVER; 4]; values],
            destination: vec![None; values],
            live_in: vec![0; blocks],
            live_out: vec![0; blocks],
            loops: Vec::new(),
            innermost: vec![None; blocks],
        };
        let written = liveness.scan(ir);
        liveness.propagate(ir, &written);
        liveness.find_loops(ir, &written);
        liveness
    }

    /// Gives the variables that each block writes.
    fn scan(&mut self, ir: &Ir) -> Vec<SlotSet> {
        let mut written = vec![0; ir.blocks.len()];
        for (id, block) in ir.blocks.iter().enumerate().rev() {
            for index in block.instructions.clone().rev() {
                let instruction = &ir.instructions[index];
                for (position, value) in instruction.operands.iter().enumerate().rev() {
                    if let Some(at) = value.instruction() {
                        self.next_use[index][position] =
                            std::mem::replace(&mut self.first_use[at], index as u16);
                    }
                }
                match instruction.op {
                    Op::Get(variable) => self.live_in[id] |= variable.bit(),
                    Op::Set(variable) => {
                        written[id] |= variable.bit();
                        let sees = |op: Op| {
                            op.reads_all_variables() || matches!(op, Op::Get(read) if read == variable)
                        };
                        if let Some(at) = instruction.operands[0].instruction()
                            && ir.instructions[at].point == instruction.point
                            && !ir.instructions[at + 1..index].iter().any(|between| sees(between.op))
                            && !matches!(ir.instructions[at].op, Op::Get(_))
                        {
                            self.destination[at] = Some(variable);
                        }
                    }
                    _ => {}
                }
            }
        }
        written
    }

    fn propagate(&mut self, ir: &Ir, written: &[SlotSet]) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, block) in ir.blocks.iter().enumerate().rev() {
                let out = block.successors.iter().fold(0, |live, &successor| live | self.live_in[successor]);
                changed |= std::mem::replace(&mut self.live_out[id], out) != out;
                self.live_in[id] |= out & !written[id];
            }
        }
    }

    fn find_loops(&mut self, ir: &Ir, written: &[SlotSet]) {
        let latches = (0..ir.blocks.len()).filter(|&id| matches!(ir.terminator(id).op, Op::Loop));
        let mut headers: SmallVec<[BlockId; 8]> =
            latches.map(|latch| ir.blocks[latch].successors[0]).collect();
        headers.sort_unstable();
        headers.dedup();
        for header in headers {
            let body = loop_body(ir, header);
            let written = body.iter().fold(0, |all, &id| all | written[id]);
            body.iter().for_each(|&id| self.innermost[id] = Some(self.loops.len()));
            self.loops.push(Loop {
                header,
                written,
                favourites: self.favourites(ir, header, &body, written),
            });
        }
    }

    fn favourites(&self, ir: &Ir, header: BlockId, body: &[BlockId], written: SlotSet) -> Vec<Variable> {
        let mut gains = [0u16; Variable::COUNT];
        for instruction in body.iter().flat_map(|&id| &ir.instructions[ir.blocks[id].instructions.clone()]) {
            for at in instruction.operands.iter().filter_map(|value| value.instruction()) {
                let variable = match (ir.instructions[at].op, instruction.op) {
                    (Op::Get(read), _) if self.live_in[header] & read.bit() != 0 => read,
                    (_, Op::Set(variable)) if self.destination[at] == Some(variable) => variable,
                    _ => continue,
                };
                gains[variable.index()] += 1;
            }
        }
        // A variable that is carried round the loop would put memory on its critical path.
        let live = self.live_in[header];
        let rank = |variable: &Variable| {
            let gain = gains[variable.index()];
            let class = [live, live & written].iter().filter(|&set| set & variable.bit() != 0).count() as u16;
            std::cmp::Reverse(gain + 2 * class * class)
        };
        let mut favourites: Vec<Variable> =
            Variable::each(live | written).filter(|variable| gains[variable.index()] > 0).collect();
        favourites.sort_by_key(rank);
        favourites
    }
}

/// The blocks from `header` on that lead back to it.
fn loop_body(ir: &Ir, header: BlockId) -> Vec<BlockId> {
    let mut leads_back = vec![false; ir.blocks.len()];
    leads_back[header] = true;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for id in (header..ir.blocks.len()).rev() {
            if !leads_back[id] && ir.blocks[id].successors.iter().any(|&successor| leads_back[successor]) {
                (leads_back[id], changed) = (true, true);
            }
        }
    }
    (header..ir.blocks.len()).filter(|&id| leads_back[id]).collect()
}
