//! Follows a function along every branch, stepping over its calls.

use std::collections::HashSet;

use orrery_isa::{BranchKind, Flow, Guest, Size, Slot, Summariser};

use super::Memory;
use super::facts::Facts;

/// The instructions that one search may visit.
const BUDGET: usize = 1 << 13;

/// The guest's instructions.
pub(super) struct Code<'a, G: Guest> {
    cpu: &'a G,
    pub(super) memory: Memory<'a>,
    summariser: Summariser<G, Facts>,
}

pub(super) struct Call {
    pub(super) site: u64,
    pub(super) target: Option<u64>,
}

pub(super) enum Effect {
    Plain,
    /// A trap, or a system instruction.
    System,
    Branch(Flow),
    ExceptionReturn,
    Undefined,
    Unreadable,
}

impl<'a, G: Guest> Code<'a, G> {
    pub(super) fn new(cpu: &'a G, read: &'a dyn Fn(u64, &mut [u8]) -> bool) -> Self {
        let is_big_endian = cpu.instruction_word([0, 0, 0, 1]) == 1;
        Self { cpu, memory: Memory { read, is_big_endian }, summariser: Summariser::default() }
    }

    pub(super) fn word(&self, pc: u64) -> Option<u32> {
        let bytes = self.memory.bytes(pc, Size::B4).filter(|_| pc.is_multiple_of(4))?;
        Some(self.cpu.instruction_word((bytes as u32).to_le_bytes()))
    }

    /// A system instruction does nothing, and a trap is taken to return.
    pub(super) fn run(&mut self, pc: u64, facts: &mut Facts) -> Effect {
        let Some(word) = self.word(pc) else { return Effect::Unreadable };
        let Some(row) = G::table().decode(word) else { return Effect::Undefined };
        if G::table().row(row).form.syntax == "eret" {
            return Effect::ExceptionReturn;
        }
        let summary = facts.consulting(&self.memory, |facts| {
            std::mem::swap(facts, &mut self.summariser.known);
            let summary = self.summariser.summarise(row, word, pc, self.cpu.registers().mode);
            std::mem::swap(facts, &mut self.summariser.known);
            summary
        });
        summary.flow.map_or(if summary.stops { Effect::System } else { Effect::Plain }, Effect::Branch)
    }

    /// What the word alone says of a branch.
    fn flow(&mut self, pc: u64) -> Option<Flow> {
        match self.run(pc, &mut Facts::default()) {
            Effect::Branch(flow) => Some(flow),
            _ => None,
        }
    }

    /// Whether only plain instructions lie between them.
    pub(super) fn runs_straight(&mut self, from: u64, to: u64) -> bool {
        to.wrapping_sub(from) < BUDGET as u64
            && (from..to).step_by(4).all(|pc| matches!(self.run(pc, &mut Facts::default()), Effect::Plain))
    }

    pub(super) fn call_before(&mut self, return_address: u64) -> Option<Call> {
        [4, 8].map(|back| return_address.wrapping_sub(back)).into_iter().find_map(|site| {
            let Flow { branch, target, .. } = self.flow(site)?;
            let returns_here = branch.fall_through(site.wrapping_add(4)) == return_address;
            (branch.kind == BranchKind::Call && returns_here).then_some(Call { site, target })
        })
    }
}

/// How a path ends.
pub(super) enum End {
    Goal,
    Return(Option<u64>),
    /// Through a register.
    Jump(Option<u64>),
    ExceptionReturn,
    /// At memory that cannot be read, or with the budget spent.
    Lost,
}

/// A search that visits each instruction once.
pub(super) struct Paths {
    open: Vec<(u64, Facts)>,
    visited: HashSet<u64>,
    goal: Option<u64>,
    link: Slot,
}

impl Paths {
    pub(super) fn new(start: u64, facts: Facts, goal: Option<u64>, link: Slot) -> Self {
        Self { open: vec![(start, facts)], visited: HashSet::new(), goal, link }
    }

    pub(super) fn add(&mut self, pc: u64, facts: Facts) {
        self.open.push((pc, facts));
    }

    pub(super) fn next<G: Guest>(&mut self, code: &mut Code<'_, G>) -> Option<(End, Facts)> {
        while let Some((pc, mut facts)) = self.open.pop() {
            let end = if self.goal == Some(pc) {
                Some(End::Goal)
            } else if self.visited.len() == BUDGET {
                Some(End::Lost)
            } else if self.visited.insert(pc) {
                match code.run(pc, &mut facts) {
                    Effect::Plain | Effect::System => {
                        self.add(pc.wrapping_add(4), facts);
                        continue;
                    }
                    Effect::Branch(flow) => self.branch(code, pc, flow, &mut facts),
                    Effect::ExceptionReturn => Some(End::ExceptionReturn),
                    Effect::Unreadable => Some(End::Lost),
                    Effect::Undefined => None,
                }
            } else {
                None
            };
            if let Some(end) = end {
                return Some((end, facts));
            }
        }
        None
    }

    /// Even a branch whose condition is known goes both ways, since a loop is followed only once.
    fn branch<G: Guest>(
        &mut self,
        code: &mut Code<'_, G>,
        pc: u64,
        flow: Flow,
        facts: &mut Facts,
    ) -> Option<End> {
        let (fixed, next) = (code.flow(pc)?, pc.wrapping_add(4));
        let mut untaken = facts.clone();
        if flow.branch.runs_slot(true) {
            code.run(next, facts);
        }
        if flow.branch.runs_slot(false) {
            untaken.clone_from(facts);
        }
        match (flow.branch.kind, fixed.target) {
            (BranchKind::Call, _) => {
                untaken[self.link] = None;
                self.add(flow.branch.fall_through(next), untaken);
            }
            (BranchKind::Return, _) => return Some(End::Return(flow.target)),
            (BranchKind::Jump, None) => return Some(End::Jump(flow.target)),
            (BranchKind::Jump, Some(target)) => {
                let mut ways =
                    [(true, target, facts.clone()), (false, flow.branch.fall_through(next), untaken)];
                // The way that it will really go is tried first.
                ways.sort_by_key(|&(taken, ..)| flow.taken == Some(taken));
                let possible = ways.into_iter().filter(|&(taken, ..)| fixed.taken != Some(!taken));
                self.open.extend(possible.map(|(_, pc, facts)| (pc, facts)));
            }
        }
        None
    }
}
