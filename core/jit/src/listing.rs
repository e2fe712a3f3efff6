//! One region at each step of its compilation, for people.
//!
//! Nothing is kept for this but the region's plan, in memory or in the store. Compiling that again gives the same result, and
//! this time the back end notes where each piece of code came from.

use std::fmt;

use orrery_isa::{Guest, Mode};

use crate::allocate::{Allocation, Location, Step};
use crate::backend::{A64Text, Backend, Disassembled, Job, Place, Target};
use crate::compiler::Compiler;
use crate::frontend::Plan;
use crate::ir::{Ir, Line, Value, Variable};
use crate::{Jit, Optimisations, RegionId, RegionLink, RegionSummary};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub summary: RegionSummary,
    pub guest: Vec<ListingLine>,
    /// The IR with no simplification, shared lookups or trimming. Empty if that is too large to build.
    pub plain_ir: Vec<ListingLine>,
    /// Notes give the host register of each value, and of the guest's registers at each join.
    pub ir: Vec<ListingLine>,
    /// Host instructions. Notes name guest registers in memory, and where jumps out of the region go.
    pub hot: Vec<ListingLine>,
    pub cold: Vec<ListingLine>,
    pub links: Vec<RegionLink>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListingLine {
    /// The guest instruction that it comes from. Labels and a region's entry come from none.
    pub pc: Option<u64>,
    /// A guest address, or a position in the code buffer. IR has neither.
    pub address: Option<u64>,
    pub text: String,
    pub note: String,
}

impl<G: Guest> Jit<G> {
    /// Gives `None` unless the region is live. The host code is what runs, unless another back end is asked for.
    pub fn listing(&self, id: RegionId, other: Option<Backend>, a64: A64Text) -> Option<Listing> {
        let region = self.cache.regions.get(id.index())?;
        let (plan, backend) = (&self.plan_of(region)?, other.unwrap_or(self.cache.backend));
        let compiler = |optimisations| Compiler::<G>::new(self.taken_branch, optimisations);
        let (ir, allocation) = compiler(self.optimisations).compile(plan, backend)?;
        let plain = compiler(Optimisations::PLAIN_IR).build(plan);

        let (target, features) = (backend.target(), backend.features);
        let (routines, routine_code) = target.routines(features);
        let job = self.cache.job(region.key, plan, &ir, &allocation);
        let mut emitted = target.emit(&Job { routines: &routines, features, notes_sources: true, ..job })?;
        let origin = if other.is_some() { routine_code.len() as u32 } else { region.code.start };
        let place =
            Place { origin, region: id, first_site: 0, first_link: 0, salt: region.salt, pages: &plan.pages };
        emitted.relocate(target, &place);
        let code =
            if other.is_some() { &emitted.code } else { &self.cache.buffer.bytes()[origin as usize..] };

        let note = |line: &Disassembled| match line.target {
            None => line.variable.map(Variable::name::<G>),
            Some(aim) if aim < routine_code.len() => Some(routines.name(aim as u32).into()),
            Some(aim) => {
                let elsewhere = self.region_at(aim).filter(|&found| other.is_none() && found != id)?;
                Some(format!("region {:#x}", self.cache.region(elsewhere).key.address()))
            }
        };
        let line = |line: Disassembled| {
            let after =
                emitted.sources.partition_point(|&(start, _)| (origin + start) as usize <= line.position);
            ListingLine {
                pc: emitted.sources[..after]
                    .last()
                    .and_then(|&(_, instruction)| owner(plan, &ir, instruction?)),
                address: Some(line.position as u64),
                note: note(&line).unwrap_or_default(),
                text: line.text,
            }
        };
        let host = |from: u32, to: u32| {
            let lines = target.disassemble(&code[from as usize..to as usize], (origin + from) as usize, a64);
            lines.into_iter().map(line).collect()
        };
        Some(Listing {
            summary: self.summary(id),
            guest: guest_code::<G>(plan),
            plain_ir: plain
                .map(|ir| ir_lines::<G>(plan, &ir, &Allocation::default(), target))
                .unwrap_or_default(),
            ir: ir_lines::<G>(plan, &ir, &allocation, target),
            hot: host(0, emitted.cold_start),
            cold: host(emitted.cold_start, emitted.literal_start),
            links: self.links_from(id).collect(),
        })
    }
}

/// The guest instruction behind an instruction of the IR. An edge belongs to the one that it leaves.
fn owner(plan: &Plan, ir: &Ir, instruction: usize) -> Option<u64> {
    let point = ir.point(&ir.instructions[instruction]);
    let position = if point.cost != 0 { point.pc } else { plan.nodes[usize::from(point.after?)].pc };
    Some(plan.mode.at(position).0)
}

fn guest_code<G: Guest>(plan: &Plan) -> Vec<ListingLine> {
    let mut words: Vec<_> = plan.words().map(|(pc, word)| (plan.mode.at(pc), word.bits)).collect();
    words.sort_unstable_by_key(|&((pc, _), _)| pc);
    words.dedup();
    let line = |((pc, mode), word): ((u64, Mode), u32)| ListingLine {
        pc: Some(pc),
        address: Some(pc),
        text: G::table_for(mode.encoding()).disassemble_in(word, pc, mode.block()),
        note: String::new(),
    };
    words.into_iter().map(line).collect()
}

fn ir_lines<G: Guest>(
    plan: &Plan,
    ir: &Ir,
    allocation: &Allocation,
    target: &dyn Target,
) -> Vec<ListingLine> {
    // A value is shown in the first register that it is seen in.
    let mut registers = vec![None; ir.instructions.len()];
    for step in allocation.steps.iter().rev() {
        let Step::Run(located) = step else { continue };
        let operands = ir.instructions[located.instruction].operands.into_iter().zip(located.operands);
        for (value, location) in operands.chain([(Value::of(located.instruction), located.result)]) {
            if let (Some(index), Location::Register(register)) = (value.instruction(), location) {
                registers[index] = Some(register);
            }
        }
    }
    let line = |(line, text)| match line {
        Line::Label(block) => {
            let residents = allocation.residents(block).iter().map(|&(variable, register)| {
                format!("{} in {}", variable.name::<G>(), target.register_name(register))
            });
            ListingLine { text, note: residents.collect::<Vec<_>>().join(", "), ..ListingLine::default() }
        }
        Line::Instruction(index) => ListingLine {
            pc: owner(plan, ir, index),
            address: None,
            text,
            note: registers[index].map(|register| target.register_name(register)).unwrap_or_default(),
        },
    };
    ir.lines(Variable::name::<G>).into_iter().map(line).collect()
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RegionSummary { start, mode, .. } = self.summary;
        writeln!(f, "region {start:#x}, {:?} mode {:#x}", mode.privilege(), mode.bits())?;
        for (title, lines) in
            [("guest", &self.guest), ("ir", &self.ir), ("host", &self.hot), ("host, cold", &self.cold)]
        {
            writeln!(f, "{title}:")?;
            for ListingLine { pc, address, text, note } in lines {
                let place = address.map(|address| format!("    {address:x}  ")).unwrap_or_default();
                let source = pc.filter(|_| pc != address).map(|pc| format!("{pc:#x} ")).unwrap_or_default();
                let line = format!("{:<60} ; {source}{note}", place + text);
                writeln!(f, "{}", line.trim_end_matches([' ', ';']))?;
            }
        }
        Ok(())
    }
}
