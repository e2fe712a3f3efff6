//! The IR as text.

use orrery_isa::{Access, Guest, Slot};

use super::{AFTER_DELAY, Bank, BlockId, Instruction, Ir, Op, Test, Value, Variable};

impl Variable {
    pub(crate) fn name<G: Guest>(self) -> String {
        match self.bank() {
            Bank::Int => G::slot_name(Slot(self.0)),
            Bank::Vector => G::vector_slot_name(self.vector_slot()),
        }
    }
}

/// `ShiftRight { amount: 3 }` as `shift_right{amount:3}`.
fn snake(item: impl std::fmt::Debug) -> String {
    let mut text = String::new();
    for c in format!("{item:?}").chars().filter(|&c| c != ' ') {
        if c.is_uppercase() && text.ends_with(char::is_alphabetic) {
            text.push('_');
        }
        text.push(c.to_ascii_lowercase());
    }
    text
}

fn access(verb: &str, access: Access, offset: i32) -> String {
    let flags = [(access.signed, ".signed"), (access.aligned, ".aligned"), (access.unprivileged, ".user")];
    let flags: String = flags.into_iter().filter_map(|(set, name)| set.then_some(name)).collect();
    format!("{verb}.{}{flags}[{offset:+}]", access.size.bits())
}

fn test(verb: &str, Test(condition, width): Test) -> String {
    format!("{verb}.{}.{}", snake(condition), width.bits())
}

/// What a line of text stands for.
#[derive(Clone, Copy)]
pub(crate) enum Line {
    Label(BlockId),
    Instruction(usize),
}

impl Ir {
    pub(crate) fn print(&self, name: fn(Variable) -> String) -> String {
        self.lines(name).into_iter().map(|(_, text)| text + "\n").collect()
    }

    pub(crate) fn lines(&self, name: fn(Variable) -> String) -> Vec<(Line, String)> {
        let mut lines = Vec::new();
        for (id, block) in self.blocks.iter().enumerate() {
            lines.push((Line::Label(id), format!("block{id}:")));
            for index in block.instructions.clone() {
                let instruction = &self.instructions[index];
                if matches!(instruction.op, Op::Nop) {
                    continue;
                }
                let mut operands: Vec<String> = (instruction.uses())
                    .map(|(position, value, _)| match position {
                        AFTER_DELAY if instruction.op.reads_all_variables() => {
                            format!("then {}", self.value(value))
                        }
                        _ => self.value(value),
                    })
                    .collect();
                if instruction.op.is_terminator() {
                    operands.extend(block.successors.iter().map(|successor| format!("block{successor}")));
                }
                let result = instruction.result.map(|_| format!("{} = ", self.value(Value::of(index))));
                let line = format!(
                    "    {}{} {}",
                    result.unwrap_or_default(),
                    self.verb(instruction, name),
                    operands.join(", ")
                );
                lines.push((Line::Instruction(index), line.trim_end().into()));
            }
        }
        lines
    }

    fn value(&self, value: Value) -> String {
        match (self.constant(value), self.bank(value)) {
            (Some(constant), _) if (constant as i64).unsigned_abs() < 4096 => (constant as i64).to_string(),
            (Some(constant), _) => format!("{constant:#x}"),
            (None, Bank::Int) => format!("%{}", value.0),
            (None, Bank::Vector) => format!("%v{}", value.0),
        }
    }

    fn verb(&self, instruction: &Instruction, name: fn(Variable) -> String) -> String {
        match instruction.op {
            Op::Get(variable) => format!("get[{}]", name(variable)),
            Op::Set(variable) => format!("set[{}]", name(variable)),
            Op::Binary(op, width) => format!("{}.{}", snake(op), width.bits()),
            Op::AddShifted(amount, width) => format!("add_shifted({amount}).{}", width.bits()),
            Op::Unary(op) => snake(op),
            Op::Select(condition) => test("select", condition),
            Op::BailIf(condition) => test("bail_if", condition),
            Op::Branch(condition) => test("branch", condition),
            Op::Probe(span) => format!("probe.{}[{:+}; {}]", snake(span.kind), span.offset, span.length),
            Op::Load(what, offset) => access("load", what, offset),
            Op::Store(what, offset) => access("store", what, offset),
            Op::Touch(kind, what, offset) => access(&format!("touch.{}", snake(kind)), what, offset),
            Op::Vector(op, size) => format!("vector.{}.{}", snake(op), size.bits()),
            Op::Compute(function, immediate) => format!("compute.{}({immediate})", function.name),
            Op::Float(float) => format!("float.{}.{}x{}", snake(float.op), float.format.bits(), float.lanes),
            Op::CheckPage(..) => "check_page".into(),
            Op::Exit(_) => "exit".into(),
            op => snake(op),
        }
    }
}
