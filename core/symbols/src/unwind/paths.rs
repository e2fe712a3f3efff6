//! Follows a function along every branch, stepping over its calls.

use std::collections::HashSet;

use orrery_isa::{BranchKind, Flow, Guest, Mode, Size, Slot, Summariser};

use super::Memory;
use super::facts::Facts;

/// The instructions that one search may visit.
const BUDGET: usize = 1 << 13;

/// The guest's instructions.
pub(super) struct Code<'a, G: Guest> {
    cpu: &'a G,
    pub(super) mode: Mode,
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
        let mode = cpu.registers().mode;
        Self {
            cpu,
            mode,
            memory: Memory { read, is_big_endian, is_unsigned: mode.interworks() },
            summariser: Summariser::default(),
        }
    }

    pub(super) fn word(&self, position: u64) -> Option<u32> {
        let (pc, mode) = self.mode.at(position);
        let last_halfword = || self.memory.bytes(pc, Size::B2).filter(|_| mode.is_compact());
        let bytes =
            self.memory.bytes(pc, Size::B4).or_else(last_halfword).filter(|_| mode.can_fetch_at(pc))?;
        Some(self.cpu.word_in(mode.encoding(), (bytes as u32).to_le_bytes()))
    }

    fn after(&self, position: u64) -> u64 {
        let (pc, mode) = self.mode.at(position);
        G::following(pc, mode, self.word(position).unwrap_or(0))
    }

    /// A system instruction does nothing, and a trap is taken to return.
    pub(super) fn run(&mut self, position: u64, facts: &mut Facts) -> Effect {
        let Some(word) = self.word(position) else { return Effect::Unreadable };
        let (pc, mode) = self.mode.at(position);
        let table = G::table_for(mode.encoding());
        let Some(row) = table.decode(word) else { return Effect::Undefined };
        if table.row(row).form.syntax == "eret" {
            return Effect::ExceptionReturn;
        }
        let summary = facts.consulting(&self.memory, |facts| {
            std::mem::swap(facts, &mut self.summariser.known);
            let summary = self.summariser.summarise(row, word, pc, mode);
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
        let (mut pc, is_near) = (from, to.wrapping_sub(from) < BUDGET as u64);
        while is_near
            && self.mode.wrap(pc) < to
            && matches!(self.run(pc, &mut Facts::default()), Effect::Plain)
        {
            pc = self.after(pc);
        }
        pc == to
    }

    pub(super) fn call_before(&mut self, return_address: u64) -> Option<Call> {
        [4, 8, 2].map(|back| return_address.wrapping_sub(back)).into_iter().find_map(|site| {
            let Flow { branch, target, .. } = self.flow(site)?;
            let returns_here = branch.fall_through(self.after(site)) == return_address;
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
                // Perhaps it is a branch that is skipped, and the registers stay as they are.
                if code.mode.interworks() && code.flow(pc).is_some_and(|flow| flow.taken.is_none()) {
                    self.add(code.after(pc), facts.clone());
                }
                match code.run(pc, &mut facts) {
                    Effect::Plain | Effect::System => {
                        self.add(code.after(pc), facts);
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
        let (fixed, next) = (code.flow(pc)?, code.after(pc));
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
