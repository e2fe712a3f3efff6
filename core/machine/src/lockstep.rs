//! Runs a stretch of generated code, goes back, has the interpreter repeat it, and compares.
//!
//! Generated code changes only registers and RAM, so going back needs just the tracker's journal,
//! and no device or host sees anything twice.

use orrery_isa::timing::Ticks;
use orrery_isa::{Guest, Registers, Slot, VectorSlot};
use orrery_jit::{Jit, RegionId, Run};
use orrery_memory::{Frame, Memory, Page};

use crate::decoded::DecodedCode;
use crate::interpreter::Interpreter;

/// Short enough that a difference is found near its cause.
const STRETCH: Ticks = 50_000;

pub(crate) fn run<G: Guest>(
    jit: &mut Jit<G>,
    region: RegionId,
    budget: Ticks,
    core: &mut Interpreter<G>,
    code: &mut DecodedCode<G>,
) -> Result<Option<Run>, String> {
    core.hardware.memory.checkpoint();
    let before = core.hardware.cpu.registers().clone();
    let Some(run) = jit.run(region, budget.min(STRETCH), core) else { return Ok(None) };

    let start = before.pc;
    let compiled = std::mem::replace(core.hardware.cpu.registers_mut(), before);
    let mut pages = core.hardware.memory.checkpoint();
    pages.iter_mut().for_each(|(frame, page)| core.hardware.memory.swap_frame(*frame, page));

    let (ticks, instructions) =
        (core.hardware.ticks + run.ticks, core.hardware.instructions + run.instructions);
    while core.hardware.ticks < ticks && core.exception.is_none() {
        if let Some((frame, _)) = core.fetch() {
            core.run(code, frame, ticks, true);
        }
    }

    let hardware = &mut core.hardware;
    let mut differences = register_differences::<G>(hardware.cpu.registers(), &compiled);
    differences.extend(core.exception.map(|exception| format!("only the interpreter raised {exception:?}")));
    differences.extend(difference("ticks", hardware.ticks, ticks));
    differences.extend(difference("instructions", hardware.instructions, instructions));
    // Generated code left the frames that only the interpreter wrote as they were.
    let untouched = hardware.memory.checkpoint();
    let untouched = untouched.iter().filter(|(frame, _)| pages.iter().all(|(written, _)| written != frame));
    let expected = pages.iter().chain(untouched);
    differences
        .extend(expected.filter_map(|(frame, page)| memory_difference(&hardware.memory, *frame, page)));
    if differences.is_empty() {
        return Ok(Some(run));
    }
    let (count, differences) = (run.instructions, differences.join("\n  "));
    Err(format!("the engines differ after {count} instructions from {start:#x}:\n  {differences}"))
}

fn difference<T: PartialEq + std::fmt::Debug>(name: &str, interpreted: T, compiled: T) -> Option<String> {
    (interpreted != compiled).then(|| format!("{name}: {interpreted:x?} interpreted, {compiled:x?} compiled"))
}

fn register_differences<G: Guest>(interpreted: &Registers, compiled: &Registers) -> Vec<String> {
    if interpreted == compiled {
        return Vec::new();
    }
    let words = (0..Slot::COUNT as u8)
        .map(Slot)
        .map(|slot| difference(&G::slot_name(slot), interpreted[slot], compiled[slot]));
    let vectors = (0..VectorSlot::COUNT as u8).map(VectorSlot);
    let vectors =
        vectors.map(|slot| difference(&G::vector_slot_name(slot), interpreted[slot], compiled[slot]));
    let others = [
        difference("pc", (interpreted.pc, interpreted.after_delay), (compiled.pc, compiled.after_delay)),
        difference("float flags", interpreted.float_flags, compiled.float_flags),
        difference("mode", (interpreted.mode, interpreted.space), (compiled.mode, compiled.space)),
    ];
    words.chain(vectors).chain(others).flatten().collect()
}

fn memory_difference(memory: &Memory, frame: Frame, compiled: &Page) -> Option<String> {
    let interpreted = memory.bytes(frame.start(), compiled.len());
    if interpreted == compiled {
        return None;
    }
    let at = interpreted.iter().zip(compiled).position(|(a, b)| a != b)?;
    difference(&format!("RAM at offset {:#x}", frame.start().0 + at), interpreted[at], compiled[at])
}
