//! Walks a plan and lays out the IR's blocks.

use orrery_isa::{Branch, Guest, Ops, set_bits};
use orrery_memory::PAGE_MASK;

use super::builder::{Bool, Builder, Int, Path};
use super::plan::{Node, NodeId, Plan, Target};
use crate::ir::{Block, BlockId, Cost, Ir, Op, Value};

#[derive(Default)]
enum Join {
    #[default]
    Unreached,
    /// What holds on all the edges seen so far, and the blocks that they leave.
    Reached(Box<Path>, Vec<BlockId>),
    /// Its block, and the pages that it takes as checked.
    Built(BlockId, u8),
    /// Its turn came, and no forward edge had survived constant folding.
    Skipped,
}

struct Walk<'a, G: Guest> {
    builder: &'a mut Builder<G>,
    plan: &'a Plan,
    joins: Vec<Join>,
}

impl<G: Guest> Builder<G> {
    /// Gives `None` if the region is too large for the IR.
    pub(crate) fn build(&mut self, plan: &Plan) -> Option<Ir> {
        (self.mode, self.path) = (plan.mode, Path::new());
        self.bits.clear();
        self.ir.planned_page = plan.is_movable.then_some(plan.pages[0].0);
        self.ir.instructions.reserve(6 * plan.nodes.len());
        self.ir.points.reserve(2 * plan.nodes.len());
        let mut walk =
            Walk { builder: self, plan, joins: plan.nodes.iter().map(|_| Join::Unreached).collect() };
        walk.block(Some(Cost::default()), |walk| walk.go(plan.entry(), Target::Node(0)));
        plan.joins.iter().for_each(|&join| walk.build_join(join));
        let ir = std::mem::take(&mut self.ir);
        (ir.instructions.len().max(ir.constants.len()) < Value::LIMIT).then_some(ir)
    }
}

impl<G: Guest> Walk<'_, G> {
    /// Builds a block and its subtree.
    fn block(&mut self, owed: Option<Cost>, fill: impl FnOnce(&mut Self)) -> BlockId {
        let ir = &mut self.builder.ir;
        let (id, start) = (ir.blocks.len(), ir.instructions.len());
        ir.blocks.push(Block { instructions: start..start, owed, ..Block::default() });
        self.builder.block_start = start;
        fill(self);
        self.builder.ir.blocks[id].subtree_end = self.builder.ir.instructions.len();
        id
    }

    fn terminate<const N: usize>(&mut self, op: Op, operands: [Int; N]) -> BlockId {
        self.builder.push_ints(op, operands, None);
        let ir = &mut self.builder.ir;
        let id = ir.blocks.len() - 1;
        ir.blocks[id].instructions.end = ir.instructions.len();
        id
    }

    /// Builds both outcomes of a condition, the likelier first.
    fn fork(&mut self, condition: Bool, likely: bool, side: &dyn Fn(&mut Self, bool)) {
        let (test, a, b) = match condition {
            Bool::Constant(outcome) => return side(self, outcome),
            Bool::Test(test, a, b) => (test, a, b),
        };
        let parent = self.terminate(Op::Branch(test), [a, b]);
        let path = self.builder.path.clone();
        let first = self.block(None, |walk| side(walk, likely));
        self.builder.path = path;
        let second = self.block(None, |walk| side(walk, !likely));
        self.builder.ir.blocks[parent].successors =
            if likely { [first, second] } else { [second, first] }.into();
    }

    fn build_join(&mut self, node: NodeId) {
        let join = &mut self.joins[usize::from(node)];
        let Join::Reached(path, sources) = std::mem::replace(join, Join::Skipped) else { return };
        let id = self.builder.ir.blocks.len();
        *join = Join::Built(id, path.checked_pages);
        sources.into_iter().for_each(|source| self.builder.ir.blocks[source].successors.push(id));
        self.builder.path = *path;
        self.block(Some(self.builder.path.owed), |walk| walk.run(node));
    }

    fn go(&mut self, pc: u64, target: Target) {
        if let Some(node) = self.approach(pc, target) {
            self.run(node);
        }
    }

    /// Follows an edge. Gives the node to translate next, unless that ended the block.
    fn approach(&mut self, pc: u64, target: Target) -> Option<NodeId> {
        self.builder.move_to(pc, None);
        let Target::Node(id) = target else {
            if target == Target::System {
                self.terminate(Op::Interpret, []);
            } else {
                self.exit(pc);
            }
            return None;
        };
        let node = &self.plan.nodes[usize::from(id)];
        for index in set_bits(node.pages & !self.builder.path.checked_pages) {
            self.builder.push(Op::CheckPage(index), &[], None);
        }
        self.builder.path.checked_pages |= node.pages;
        if !node.is_join {
            return Some(id);
        }
        self.join(id, node);
        None
    }

    fn exit(&mut self, pc: u64) {
        if self.plan.mode.at(pc).1.block() != 0 {
            self.terminate(Op::Interpret, []);
            return;
        }
        let checked = |&(index, &(page, _)): &(usize, &(u64, _))| {
            page == pc & !PAGE_MASK && self.builder.path.checked_pages & 1 << index != 0
        };
        let page = self.plan.pages.iter().enumerate().find(checked).map(|(index, _)| index as u8);
        // What lies beside a movable region's page depends on where that is mapped.
        if self.plan.is_movable && page.is_none() {
            let target = self.builder.code_address(pc);
            self.terminate(Op::ExitIndirect, [target]);
        } else {
            self.terminate(Op::Exit(page), []);
        }
    }

    fn join(&mut self, id: NodeId, node: &Node) {
        match self.joins[usize::from(id)] {
            Join::Built(header, pages) if pages & !self.builder.path.checked_pages == 0 => {
                let latch = self.terminate(Op::Loop, []);
                self.builder.ir.blocks[latch].successors.push(header);
            }
            Join::Built(..) | Join::Skipped => self.exit(node.pc),
            Join::Unreached | Join::Reached(..) => {
                let source = self.terminate(Op::Jump, []);
                self.merge(id, node, source);
            }
        }
    }

    /// Only constants, and which variables are narrow, survive a join. Nothing survives a loop.
    fn merge(&mut self, id: NodeId, node: &Node, source: BlockId) {
        let (builder, join) = (&*self.builder, &mut self.joins[usize::from(id)]);
        let (here, narrow) =
            (&builder.path, if node.is_loop_header { 0 } else { builder.narrow_variables() });
        let Join::Reached(path, sources) = join else {
            let constant = |value: Value| {
                if value.constant().is_some() && !node.is_loop_header { value } else { Value::NONE }
            };
            let (owed, longest, checked_pages) = (here.owed, here.longest, here.checked_pages);
            let path = Path {
                variables: here.variables.map(constant),
                narrow,
                owed,
                longest,
                checked_pages,
                ..Path::new()
            };
            *join = Join::Reached(Box::new(path), vec![source]);
            return;
        };
        sources.push(source);
        path.longest = path.longest.max(here.longest);
        path.narrow &= narrow;
        path.checked_pages &= here.checked_pages;
        for (known, &other) in path.variables.iter_mut().zip(&here.variables) {
            if *known != Value::NONE && builder.int_of(*known) != builder.int_of(other) {
                *known = Value::NONE;
            }
        }
    }

    /// Translates instructions until the block ends.
    fn run(&mut self, id: NodeId) {
        let mut next = Some(id);
        while let Some(id) = next {
            let node = &self.plan.nodes[usize::from(id)];
            self.builder.move_to(node.pc, None);
            self.builder.path.last_node = Some(id);
            let passes = self.builder.condition(node.word);
            if node.may_be_skipped {
                let likely = node.edges.len() < 2 || node.edges[0].0 != node.next;
                return self.fork(passes, likely, &|walk, passes| walk.run_or_skip(node, passes));
            }
            next = self.translate(node, passes);
        }
    }

    fn run_or_skip(&mut self, node: &Node, passes: bool) {
        self.builder.move_to(node.pc, None);
        if let Some(next) = self.translate(node, passes.into()) {
            self.run(next);
        }
    }

    /// Gives the node to translate next, unless this one ended the block.
    fn translate(&mut self, node: &Node, passes: Bool) -> Option<NodeId> {
        match self.builder.translate(node.word, passes) {
            Ok(None) => return self.approach(node.next, node.target(node.next)),
            Err(_) => _ = self.terminate(Op::Interpret, []),
            Ok(Some((branch, condition, target))) => {
                let likely = node.edges.first().is_none_or(|&(pc, _)| pc != branch.fall_through(node.next));
                self.fork(condition, likely, &|walk, taken| walk.leave_branch(node, branch, taken, target));
            }
        }
        None
    }

    /// Each side of a branch has its own copy of the delay slot, so the branch itself is plain.
    fn leave_branch(&mut self, node: &Node, branch: Branch, taken: bool, target: Int) {
        let next = node.next;
        let destination = if taken { target } else { self.builder.code_address(branch.fall_through(next)) };
        if taken {
            self.builder.spend(Cost { ticks: self.builder.taken_branch, instructions: 0 });
        }
        if branch.runs_slot(taken) {
            self.builder.move_to(next, Some(destination));
            if !matches!(node.slot.map(|slot| self.builder.translate(slot, true.into())), Some(Ok(None))) {
                self.terminate(Op::Interpret, []);
                return;
            }
        }
        if let Some(pc) = self.builder.planned_address(destination) {
            // Skipping it leads there too, and that need not be a join.
            let is_shared = node.may_be_skipped && pc == next;
            return self.go(pc, if is_shared { Target::Outside } else { node.target(pc) });
        }
        self.builder.move_to(node.pc, None);
        // The plan may expect an inlined call to return, or an indirect branch to go where it always has.
        let expected = node.edges.iter().find(|&&(pc, _)| !node.may_be_skipped || pc != next);
        let expected =
            expected.filter(|(_, target)| matches!(target, Target::Node(_)) && !self.plan.is_movable);
        let as_expected = expected.map_or(Bool::Constant(false), |&(pc, _)| self.builder.eq(destination, pc));
        self.fork(as_expected, true, &|walk, as_expected| match expected {
            Some(&(pc, target)) if as_expected => walk.go(pc, target),
            _ => {
                walk.builder.move_to(node.pc, None);
                walk.terminate(Op::ExitIndirect, [destination]);
            }
        });
    }
}

impl Node {
    fn target(&self, pc: u64) -> Target {
        self.edges.iter().find(|&&(to, _)| to == pc).map_or(Target::Outside, |&(_, target)| target)
    }
}
