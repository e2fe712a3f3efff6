//! The privileged instructions, and `rdhwr`. Moves stay out of [`system`](orrery_isa::Ops::system)
//! wherever they can, since exception handlers are made of them.

use orrery_isa::Width::{self, W32, W64};
use orrery_isa::{Branch, Step, World, instructions};
use orrery_memory::Privilege;

use super::load_store::touch_line;
use super::{Cpu, Gpr};
use crate::cp0::Timer;
use crate::mmu::ASID;
use crate::{Cp0, Exception, Mips, Quirks, cause, status};

instructions! { Mips;
    Alu    "010000 0000w ttttt ddddd 00000000 sss" "{|d:w}mfc0 {r:t}, ${u:d}, {u:s}" => mfc0(w, t, d, s);
    Alu    "010000 0010w ttttt ddddd 00000000 sss" "{|d:w}mtc0 {r:t}, ${u:d}, {u:s}" => mtc0(w, t, d, s);
    Alu    "010000 01011 ttttt 01100 00000 000000" "di {r:t}"                        => di(t);
    Alu    "010000 01011 ttttt 01100 00000 100000" "ei {r:t}"                        => ei(t);
    Alu    "010000 01w10 ttttt ddddd 00000 000000" "{rdpgpr|wrpgpr:w} {r:d}, {r:t}"  => move_between_sets(d, t);
    Alu    "011111 00000 ttttt ddddd 00000 111011" "rdhwr {r:t}, ${u:d}"             => rdhwr(t, d);

    System "010000 1 0000000000000000000 000001" "tlbr"         => tlbr();
    System "010000 1 0000000000000000000 000010" "tlbwi"        => tlbwi();
    System "010000 1 0000000000000000000 000110" "tlbwr"        => tlbwr();
    System "010000 1 0000000000000000000 001000" "tlbp"         => tlbp();
    System "010000 1 0000000000000000000 011000" "eret"         => eret();
    System "010000 1 0000000000000000000 011111" "deret"        => deret();
    System "010000 1 ccccccccccccccccccc 100000" "wait {hex:c}" => wait();

    Store  "101111 bbbbb ooooo iiiiiiiiiiiiiiii" "cache {hex:o}, {i:i}({r:b})" => cache(o, b, i);
}

/// What Config1 gives as the size of a cache line.
const LINE_BYTES: u64 = 32;

#[inline(always)]
fn read<E: Cpu>(e: &mut E, register: Cp0) -> Step<E::Int> {
    match register {
        Cp0::Count => e.system(|cpu, world| Ok(cpu.cp0(Cp0::Count, world.now))),
        _ => Ok(e.get(register.slot())),
    }
}

fn mfc0<E: Cpu>(e: &mut E, width: Width, rt: Gpr, number: u8, select: u8) -> Step {
    e.require_cp0()?;
    e.require_width(width)?;
    let Some(register) = Cp0::from_number(number, select) else {
        return e.set_gpr(rt, 0);
    };
    let value = read(e, register)?;
    e.set_result(if register.bits() == 32 { W32 } else { width }, rt, value)
}

/// In Release 2 even `mtc0` writes all of a 64-bit register.
fn mtc0<E: Cpu>(e: &mut E, width: Width, rt: Gpr, number: u8, select: u8) -> Step {
    e.require_cp0()?;
    e.require_width(width)?;
    let Some(register) = Cp0::from_number(number, select) else {
        return Ok(());
    };
    let (old, value) = (e.get(register.slot()), e.gpr(rt));
    let (kept, written) = (e.and(old, !register.writable()), e.and(value, register.writable()));
    let new = e.or(kept, written);
    let has_effects = match register {
        Cp0::Status => status_has_effects(e, old, new),
        Cp0::EntryHi => {
            let changed = e.xor(old, new);
            e.any_bits(changed, ASID)
        }
        _ => register.has_effects().into(),
    };
    if e.rarely(has_effects) {
        return operate(e, |cpu, world| cpu.set_cp0(register, cpu.gpr(rt.0), world));
    }
    e.set(register.slot(), new);
    Ok(())
}

/// Whether a new Status may change the mode or what addresses mean, or let an exception in.
#[inline(always)]
fn status_has_effects<E: Cpu>(e: &mut E, old: E::Int, new: E::Int) -> E::Bool {
    let changed = e.xor(old, new);
    let mode_changes = if e.mode().privilege() == Privilege::Kernel {
        // A handler juggles these on its way in and out, all the while in kernel mode.
        let others = e.and(changed, !(status::IE | status::IM | status::EXL | status::KSU | status::CU0));
        let (in_handler, base_mode) = (e.any_bits(new, status::EXL), e.and(new, status::KSU));
        let leaves_kernel = e.select(in_handler, 0, base_mode);
        e.or(others, leaves_kernel)
    } else {
        e.and(changed, !(status::IE | status::IM))
    };
    let requests = unmasked_requests(e, new);
    let effects = e.or(mode_changes, requests);
    e.ne(effects, 0)
}

#[inline(always)]
fn unmasked_requests<E: Cpu>(e: &mut E, status: E::Int) -> E::Int {
    if e.has(Quirks::EDGE_INTERRUPTS) {
        // Edges are in no slot, so any may be waiting.
        return e.constant(status::IM);
    }
    let (cause, interrupts) = (e.get(Cp0::Cause.slot()), e.and(status, status::IM));
    let unmasked = e.or(interrupts, cause::WP);
    e.and(cause, unmasked)
}

fn di<E: Cpu>(e: &mut E, rt: Gpr) -> Step {
    e.require_cp0()?;
    let old = e.get(Cp0::Status.slot());
    let new = e.and(old, !status::IE);
    e.set(Cp0::Status.slot(), new);
    e.set_gpr(rt, old)
}

fn ei<E: Cpu>(e: &mut E, rt: Gpr) -> Step {
    e.require_cp0()?;
    let old = e.get(Cp0::Status.slot());
    let requests = unmasked_requests(e, old);
    let interrupts = e.ne(requests, 0);
    if e.rarely(interrupts) {
        operate(e, |cpu, _| cpu[Cp0::Status] |= status::IE)?;
    } else {
        let new = e.or(old, status::IE);
        e.set(Cp0::Status.slot(), new);
    }
    e.set_gpr(rt, old)
}

/// There is one set of registers, so the previous set is the current one.
fn move_between_sets<E: Cpu>(e: &mut E, rd: Gpr, rt: Gpr) -> Step {
    e.require_cp0()?;
    let value = e.gpr(rt);
    e.set_gpr(rd, value)
}

fn rdhwr<E: Cpu>(e: &mut E, rt: Gpr, number: u8) -> Step {
    if !e.mode().has(crate::mode::CP0_USABLE) {
        let enabled = e.get(Cp0::HwrEna.slot());
        let refused = e.no_bits(enabled, 1 << number);
        e.raise_if(refused, Exception::ReservedInstruction)?;
    }
    let (width, value) = match number {
        0 => {
            let ebase = read(e, Cp0::EBase)?;
            (W64, e.and(ebase, 0x3ff))
        }
        1 => (W64, e.constant(LINE_BYTES)),
        2 => (W32, read(e, Cp0::Count)?),
        3 => (W64, e.constant(Timer::CYCLES_PER_TICK)),
        29 => (W64, read(e, Cp0::UserLocal)?),
        _ => return Err(e.raise(Exception::ReservedInstruction)),
    };
    e.set_result(width, rt, value)
}

/// Runs a privileged operation on the whole core.
#[inline(always)]
fn operate<E: Cpu>(e: &mut E, operation: impl FnOnce(&mut Mips, &mut World<'_>)) -> Step {
    e.require_cp0()?;
    e.system(|cpu, world| {
        operation(cpu, world);
        Ok(0)
    })?;
    Ok(())
}

fn tlbr<E: Cpu>(e: &mut E) -> Step {
    operate(e, |cpu, _| cpu.read_tlb())
}

fn tlbwi<E: Cpu>(e: &mut E) -> Step {
    operate(e, |cpu, world| cpu.write_indexed_tlb(world.memory))
}

fn tlbwr<E: Cpu>(e: &mut E) -> Step {
    operate(e, |cpu, world| cpu.write_random_tlb(world.memory))
}

fn tlbp<E: Cpu>(e: &mut E) -> Step {
    operate(e, |cpu, _| cpu.probe_tlb())
}

fn wait<E: Cpu>(e: &mut E) -> Step {
    operate(e, |cpu, _| cpu.registers.waiting = true)
}

fn eret<E: Cpu>(e: &mut E) -> Step {
    e.require_cp0()?;
    let target = e.system(|cpu, world| Ok(cpu.leave_handler(world.memory)))?;
    e.branch(Branch::JUMP, true.into(), target);
    Ok(())
}

fn deret<E: Cpu>(e: &mut E) -> Step {
    e.require_cp0()?;
    let target = e.system(|cpu, _| cpu.leave_debug_handler())?;
    e.branch(Branch::JUMP, true.into(), target);
    Ok(())
}

/// The first four operations choose a line by its index, and translate nothing.
fn cache<E: Cpu>(e: &mut E, operation: u8, base: Gpr, offset: i64) -> Step {
    e.require_cp0()?;
    if operation >> 2 < 4 { Ok(()) } else { touch_line(e, base, offset) }
}
