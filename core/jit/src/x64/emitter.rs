//! Turns an allocated region into code: hot blocks first, then cold paths, then literals.

use orrery_isa::{Size, Width};

use super::assembler::{Assembler, Cc, Label, Rm};
use super::routines::in_frame;
use super::vector::{LOAD_VECTOR, STORE_VECTOR};
use super::*;
use crate::allocate::{Located, Location, Step};
use crate::backend::{Emitted, Job};
use crate::ir::{Bank, BlockId, Instruction, Op, Value};

/// A path that is emitted after the hot code.
type Cold<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

/// An integer operand, as x86 sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Rm(Rm),
    Constant(u64),
}

pub(super) struct Emitter<'a> {
    pub(super) asm: Assembler,
    pub(super) job: &'a Job<'a>,
    pub(super) routines: &'a Routines,
    pub(super) features: Features,
    pub(super) output: Emitted,
    pub(super) block_labels: Vec<Label>,
    pub(super) uses_vectors: bool,
    /// The instruction of the IR that is being emitted.
    current: Option<usize>,
    cold: Vec<(Label, Option<usize>, Cold<'a>)>,
    literals: Vec<(Label, u128)>,
}

pub(crate) fn emit(job: &Job<'_>, routines: &Routines, features: Features) -> Emitted {
    let mut asm = Assembler::new(job.origin);
    let mut emitter = Emitter {
        block_labels: job.ir.blocks.iter().map(|_| asm.label()).collect(),
        asm,
        job,
        routines,
        features,
        output: Emitted::default(),
        uses_vectors: job.ir.instructions.iter().any(|instruction| instruction.result == Some(Bank::Vector)),
        current: None,
        cold: Vec::new(),
        literals: Vec::new(),
    };
    emitter.prologue();
    let order = job.layout();
    for (position, &block) in order.iter().enumerate() {
        emitter.block(block, order.get(position + 1).copied());
    }
    emitter.finish()
}

pub(super) fn reg(location: Location) -> Reg {
    match location {
        Location::Register(register) => register.0 % Register::FIRST_VECTOR,
        _ => unreachable!("the operand's role asks for a register"),
    }
}

impl<'a> Emitter<'a> {
    fn block(&mut self, block: BlockId, next: Option<BlockId>) {
        self.asm.bind(self.block_labels[block]);
        let [steps @ .., Step::Run(terminator)] =
            &self.job.allocation.steps[self.job.allocation.blocks[block].clone()]
        else {
            unreachable!("a block ends in a terminator");
        };
        self.steps(steps, None);
        self.begin(Some(terminator.instruction));
        self.terminator(terminator, block, next);
    }

    /// What follows is for this instruction of the IR.
    fn begin(&mut self, instruction: Option<usize>) {
        self.current = instruction;
        if self.job.notes_sources {
            self.output.sources.push((self.asm.position(), instruction));
        }
    }

    /// `probed` is a probe whose outcome these steps may take for granted.
    pub(super) fn steps(&mut self, mut steps: &'a [Step], probed: Option<(Value, bool)>) {
        while let [step, ..] = steps {
            let mut count = 1;
            let (Step::Move { instruction, .. } | Step::Run(Located { instruction, .. })) = *step;
            self.begin(Some(instruction));
            match (step, self.job.probe_in(step), probed) {
                (Step::Move { to, from, .. }, ..) => self.transfer(*to, *from),
                (Step::Run(located), None, _) => self.run(located),
                (Step::Run(located), Some(probe), Some((known, hit))) if probe == known => {
                    self.probed_access(located, hit)
                }
                (Step::Run(located), Some(probe), _) => {
                    count = if probed.is_some() { 1 } else { self.job.run_length(steps, probe) };
                    self.test_probe(probe, located, &steps[..count]);
                }
            }
            steps = &steps[count..];
        }
    }

    fn run(&mut self, located: &'a Located) {
        let [a, b, ..] = located.operands;
        match self.instruction(located).op {
            Op::Copy => self.transfer(located.result, a),
            Op::InPage => self.in_page(reg(located.result), self.source(a)),
            Op::Binary(op, width) => {
                self.binary(op, width, reg(located.result), self.source(a), self.source(b))
            }
            Op::AddShifted(amount, width) => self.add_shifted(amount, width, located),
            Op::Unary(op) => self.unary(op, reg(located.result), self.source(a)),
            Op::Select(test) => self.select(test, located),

            Op::Load(..) | Op::Store(..) | Op::Touch(..) => self.access(located),
            Op::BailIf(test) => {
                let condition = self.compare(test, located);
                self.bail_if(condition, located);
            }
            Op::CheckPage(page, frame) => {
                self.compare_page(page, frame);
                self.bail_if(!Cc::ZERO, located);
            }
            Op::GetFloatFlags | Op::SetFloatFlags => self.float_flags(located),
            op => {
                let inlined = match op {
                    Op::Float(float) => self.float(float, located),
                    Op::Compute(function, variant) => self.sha(function, variant, located),
                    _ => self.vector(op, located),
                };
                if inlined.is_none() {
                    self.call_site(located);
                }
            }
        }
    }

    fn finish(mut self) -> Emitted {
        self.output.cold_start = self.asm.position();
        while !self.cold.is_empty() {
            for (label, instruction, path) in std::mem::take(&mut self.cold) {
                self.asm.bind(label);
                self.begin(instruction);
                path(&mut self);
            }
        }
        self.output.literal_start = self.asm.position();
        self.asm.align(16);
        for (label, literal) in self.literals {
            self.asm.bind(label);
            self.asm.bytes(&literal.to_le_bytes());
        }
        Emitted { code: self.asm.finish(), ..self.output }
    }

    pub(super) fn instruction(&self, located: &Located) -> &'a Instruction {
        &self.job.ir.instructions[located.instruction]
    }

    /// The label of a path to be emitted later.
    pub(super) fn cold(&mut self, path: impl FnOnce(&mut Self) + 'a) -> Label {
        let label = self.asm.label();
        self.cold.push((label, self.current, Box::new(path)));
        label
    }

    pub(super) fn literal(&mut self, value: u128) -> Rm {
        let known = self.literals.iter().find(|&&(_, known)| known == value).map(|&(label, _)| label);
        Rm::Label(known.unwrap_or_else(|| {
            let label = self.asm.label();
            self.literals.push((label, value));
            label
        }))
    }

    pub(super) fn jump_to_routine(&mut self, position: usize) {
        let routine = self.asm.label_at(position);
        self.asm.jump(routine);
    }

    /// Has Rust do the instruction. If that bails out, the carry is set.
    pub(super) fn call_site(&mut self, located: &Located) {
        let site = self.output.add_site(self.job, located);
        self.asm.load_constant(RAX, site.into());
        let routine = self.asm.label_at(self.routines.site(self.uses_vectors));
        self.asm.call(routine);
    }

    pub(super) fn bail(&mut self, located: &Located) {
        self.call_site(located);
        self.jump_to_routine(self.routines.leave_bailed);
    }

    fn bail_if(&mut self, condition: Cc, located: &'a Located) {
        let bail = self.cold(move |emitter| emitter.bail(located));
        self.asm.jump_if(condition, bail);
    }

    pub(super) fn source(&self, location: Location) -> Source {
        Source::Rm(match location {
            Location::Constant(index) => return Source::Constant(self.job.ir.constants[usize::from(index)]),
            Location::Home(variable) => Rm::At(GUEST, variable.offset() as i32 - GUEST_BIAS),
            Location::Spill(slot) => in_frame(size_of::<StackFrame>() + 16 * usize::from(slot)),
            Location::Register(_) | Location::Nowhere => Rm::Reg(reg(location)),
        })
    }

    /// Leaves the flags alone. At 32 bits, the upper half of `to` is unspecified.
    pub(super) fn load(&mut self, width: Width, to: Reg, from: Source) {
        match from {
            Source::Rm(Rm::Reg(same)) if same == to => {}
            Source::Rm(from) => self.asm.load(width, to, from),
            Source::Constant(constant) => self.asm.load_constant(to, constant & width.mask()),
        }
    }

    pub(super) fn in_register(&mut self, source: Source, scratch: Reg) -> Reg {
        if let Source::Rm(Rm::Reg(reg)) = source {
            return reg;
        }
        self.load(Width::W64, scratch, source);
        scratch
    }

    pub(super) fn as_rm(&mut self, source: Source, scratch: Reg) -> Rm {
        match source {
            Source::Rm(rm) => rm,
            Source::Constant(_) => Rm::Reg(self.in_register(source, scratch)),
        }
    }

    /// May use `rax`.
    pub(super) fn store(&mut self, size: Size, to: Rm, from: Source) {
        match from {
            Source::Constant(constant) if size < Size::B8 || constant as i32 as u64 == constant => {
                self.asm.store_immediate(size, to, constant as i32);
            }
            _ => {
                let from = self.in_register(from, RAX);
                self.asm.store(size, to, from);
            }
        }
    }

    fn transfer(&mut self, to: Location, from: Location) {
        let is_vector =
            |location| matches!(location, Location::Register(register) if register.bank() == Bank::Vector);
        match (self.source(to), self.source(from)) {
            (Source::Rm(Rm::Reg(reg)), Source::Rm(from)) if is_vector(to) => {
                self.asm.op(LOAD_VECTOR, Width::W32, reg, from)
            }
            (Source::Rm(to), Source::Rm(Rm::Reg(reg))) if is_vector(from) => {
                self.asm.op(STORE_VECTOR, Width::W32, reg, to)
            }
            (Source::Rm(Rm::Reg(to)), from) => self.load(Width::W64, to, from),
            (Source::Rm(to), from) => self.store(Size::B8, to, from),
            (Source::Constant(_), _) => unreachable!("nothing moves into a constant"),
        }
    }
}
