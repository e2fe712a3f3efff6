//! The state of IR under construction, and the translation of one instruction.

use std::marker::PhantomData;

use orrery_isa::{Binary, Branch, Guest, Mode, Ops, Semantics, SlotSet, Step};
use smallvec::SmallVec;

use super::memory::Lookup;
use super::plan::{NodeId, Word};
use super::simplify::Bits;
use crate::Optimisations;
use crate::ir::{AFTER_DELAY, Bank, Cost, Instruction, Ir, Op, Point, Test, Value, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Int {
    Constant(u64),
    Value(Value),
}

impl From<u64> for Int {
    fn from(constant: u64) -> Self {
        Self::Constant(constant)
    }
}

/// A condition is no instruction of its own: it is fused into whatever consumes it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bool {
    Constant(bool),
    Test(Test, Int, Int),
}

impl From<bool> for Bool {
    fn from(constant: bool) -> Self {
        Self::Constant(constant)
    }
}

/// What is known on the way from the root of a tree to the current instruction.
#[derive(Clone)]
pub(super) struct Path {
    pub(super) variables: [Value; Variable::COUNT],
    /// Those that held no more than 32 bits at the root.
    pub(super) narrow: SlotSet,
    pub(super) owed: Cost,
    pub(super) last_node: Option<NodeId>,
    /// The most ticks that any path from the entry takes to get here.
    pub(super) longest: i32,
    /// A bit for each of the plan's pages that is known to be mapped as planned.
    pub(super) checked_pages: u8,
    /// Bits that a `bail_if` has shown to be zero.
    pub(super) zero_bits: SmallVec<[(Value, u64); 2]>,
    pub(super) lookups: SmallVec<[Lookup; 4]>,
}

impl Path {
    pub(super) fn new() -> Self {
        Self {
            variables: [Value::NONE; _],
            narrow: 0,
            owed: Cost::default(),
            last_node: None,
            longest: 0,
            checked_pages: 1,
            zero_bits: SmallVec::new(),
            lookups: SmallVec::new(),
        }
    }
}

pub(crate) struct Builder<G: Guest> {
    semantics: Vec<Semantics<Self>>,
    pub(super) optimisations: Optimisations,
    pub(super) taken_branch: i32,
    /// Those of the current point.
    pub(super) address: u64,
    pub(super) mode: Mode,
    pub(super) ir: Ir,
    /// For each instruction of the IR, what is known of its result.
    pub(super) bits: Vec<Bits>,
    pub(super) path: Path,
    /// Where the current block's instructions start.
    pub(super) block_start: usize,
    /// Where those of the current guest instruction start.
    pub(super) instruction_start: usize,
    pub(super) after_delay: Option<Int>,
    /// Writes wait for the end of their instruction, so that it can always be restarted.
    pub(super) writes: Vec<(Variable, Value)>,
    pub(super) branch: Option<(Branch, Bool, Int)>,
    guest: PhantomData<fn() -> G>,
}

impl<G: Guest> Builder<G> {
    pub(crate) fn new(taken_branch: i32, optimisations: Optimisations) -> Self {
        Self {
            semantics: G::semantics(),
            optimisations,
            taken_branch,
            address: 0,
            mode: G::PERMISSIVE_MODE,
            ir: Ir::default(),
            bits: Vec::new(),
            path: Path::new(),
            block_start: 0,
            instruction_start: 0,
            after_delay: None,
            writes: Vec::new(),
            branch: None,
            guest: PhantomData,
        }
    }

    /// What is pushed from now on belongs to the boundary before `pc`.
    pub(super) fn move_to(&mut self, pc: u64, after_delay: Option<Int>) {
        self.ir.points.push(Point { pc, owed: self.path.owed, cost: 0, after: self.path.last_node });
        (self.address, self.mode) = self.mode.at(pc);
        self.after_delay = after_delay;
        self.instruction_start = self.ir.instructions.len();
    }

    pub(super) fn spend(&mut self, cost: Cost) {
        self.path.owed = self.path.owed + cost;
        self.path.longest += cost.ticks;
        self.ir.longest = self.ir.longest.max(self.path.longest);
    }

    /// Whether the instruction at the current point has any effect.
    pub(super) fn condition(&mut self, word: Word) -> Bool {
        self.writes.clear();
        if let Some(point) = self.ir.points.last_mut() {
            point.cost = word.cost;
        }
        if self.mode.interworks() { G::condition(self, word.bits) } else { true.into() }
    }

    /// Translates the instruction at the current point. Unless it is known whether it `passes`, it
    /// must do nothing but compute integers.
    pub(super) fn translate(&mut self, word: Word, passes: Bool) -> Step<Option<(Branch, Bool, Int)>> {
        self.writes.clear();
        self.branch = None;
        if let Some(point) = self.ir.points.last_mut() {
            point.cost = word.cost;
        }
        if !matches!(passes, Bool::Constant(false)) {
            self.semantics[word.row.index()](self, word.bits)?;
        }
        if let Bool::Test(..) = passes {
            self.choose_writes(passes);
        }
        for index in 0..self.writes.len() {
            self.writes[index].1 = self.after_faults(self.writes[index].1);
        }
        for index in 0..self.writes.len() {
            let (variable, value) = self.writes[index];
            let old = std::mem::replace(&mut self.path.variables[variable.index()], value);
            if self.int_of(old) != self.int_of(value) {
                self.push(Op::Set(variable), &[value], None);
            }
        }
        self.spend(Cost { ticks: word.cost.into(), instructions: 1 });
        Ok(self.branch)
    }

    fn choose_writes(&mut self, passes: Bool) {
        let mut writes = std::mem::take(&mut self.writes);
        for (variable, value) in &mut writes {
            let old = self.read(*variable);
            let chosen = self.select(passes, self.int_of(*value), self.int_of(old));
            *value = self.value_of(chosen);
        }
        self.writes = writes;
    }

    /// Computes a written-back base again after the access, when it can take the old one's register.
    fn after_faults(&mut self, value: Value) -> Value {
        let crosses_fault =
            |at: usize| self.ir.instructions[at + 1..].iter().any(|later| later.op.can_bail());
        match self.fresh(self.int_of(value)) {
            Some((op @ Op::Binary(Binary::Add, _), base, offset @ Int::Constant(_)))
                if value.instruction().is_some_and(crosses_fault) =>
            {
                self.push_ints(op, [base, offset], Some(Bank::Int))
            }
            _ => value,
        }
    }

    pub(super) fn read(&mut self, variable: Variable) -> Value {
        if let Some(&(_, value)) = self.writes.iter().rfind(|&&(written, _)| written == variable) {
            return value;
        }
        if self.path.variables[variable.index()] == Value::NONE {
            self.path.variables[variable.index()] = self.push(Op::Get(variable), &[], Some(variable.bank()));
        }
        self.path.variables[variable.index()]
    }

    pub(super) fn push(&mut self, op: Op, given: &[Value], result: Option<Bank>) -> Value {
        let mut operands = [Value::NONE; 4];
        operands[..given.len()].copy_from_slice(given);
        if let Some(target) = self.after_delay.filter(|_| op.reads_all_variables()) {
            operands[AFTER_DELAY] = self.value_of(target);
        }
        let instruction = Instruction { op, operands, result, point: (self.ir.points.len() - 1) as u16 };
        self.bits.push(self.bits_of_result(&instruction));
        self.ir.instructions.push(instruction);
        Value::of(self.ir.instructions.len() - 1)
    }

    pub(super) fn push_ints<const N: usize>(
        &mut self,
        op: Op,
        operands: [Int; N],
        result: Option<Bank>,
    ) -> Value {
        let operands = operands.map(|operand| self.value_of(operand));
        self.push(op, &operands, result)
    }

    pub(super) fn push_int<const N: usize>(&mut self, op: Op, operands: [Int; N]) -> Int {
        Int::Value(self.push_ints(op, operands, Some(Bank::Int)))
    }

    /// What an address in the plan will be when the region runs.
    pub(super) fn code_address(&mut self, planned: u64) -> Int {
        match self.ir.planned_page {
            Some(page) => self.push_int(Op::InPage, [planned.wrapping_sub(page).into()]),
            None => planned.into(),
        }
    }

    /// The reverse of [`Self::code_address`].
    pub(super) fn planned_address(&self, address: Int) -> Option<u64> {
        match (address, self.ir.planned_page) {
            (Int::Constant(planned), None) => Some(planned),
            (Int::Value(value), Some(page)) => {
                let definition =
                    self.ir.definition(value).filter(|definition| matches!(definition.op, Op::InPage))?;
                Some(page.wrapping_add(self.ir.constant(definition.operands[0])?))
            }
            _ => None,
        }
    }

    pub(super) fn value_of(&mut self, int: Int) -> Value {
        match int {
            Int::Constant(constant) => self.ir.add_constant(constant),
            Int::Value(value) => value,
        }
    }

    pub(super) fn int_of(&self, value: Value) -> Int {
        self.ir.constant(value).map_or(Int::Value(value), Int::Constant)
    }

    /// How `int` was computed, if that was in the current guest instruction. Reaching further
    /// back for operands would keep them in registers for longer.
    pub(super) fn fresh(&self, int: Int) -> Option<(Op, Int, Int)> {
        let Int::Value(value) = int else { return None };
        let definition =
            self.ir.instructions[value.instruction().filter(|&at| at >= self.instruction_start)?];
        Some((definition.op, self.int_of(definition.operands[0]), self.int_of(definition.operands[1])))
    }
}
