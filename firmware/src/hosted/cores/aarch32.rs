//! What Linux on AArch64 does differently for a 32-bit program.

use orrery_arm::Arm;
use orrery_memory::PAGE_SIZE;

use super::*;

/// Offsets in a `ucontext_t`. A frame is one of those, perhaps after a `siginfo_t`.
const SIGCONTEXT: usize = 20;
const REGISTERS: usize = SIGCONTEXT + 12;
const MASK: usize = SIGCONTEXT + 84;
const VFP: usize = MASK + 128;
const SIZE: usize = VFP + 512;

/// The magic number and size of the record of floating-point registers.
const VFP_HEAD: [u64; 2] = [0x5646_5001, 288];
const FPEXC_ENABLED: u64 = 1 << 30;

/// Instructions of A32, with `;` between them. Each label is a number, as if they began at zero.
fn assemble(record: Record, source: &str) -> Record {
    let words = source.split("; ").zip((0..).step_by(4)).map(|(line, pc)| {
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
        let word =
            Arm::table_for(Arm::A32).assemble(mnemonic, operands, pc, &mut |text: &str| text.parse().ok());
        word.expect("the table has this instruction").into()
    });
    record.each(Record::int, words)
}

/// `rt_sigreturn`, and then `sigreturn`.
pub(super) fn signal_returns(abi: Abi) -> Record {
    assemble(abi.record(), "mov r7, #173; svc 0; mov r7, #119; svc 0")
}

/// The page of helpers that Linux maps at 0xffff0000. A program has one thread and a signal ends a
/// reservation, so exclusives make these atomic.
pub(in crate::hosted) fn user_helpers(abi: Abi) -> Record {
    const VERSION: u64 = 5;
    const COMPARE_AND_EXCHANGE_64: &str = "push {r4, r5, r6, r7}; ldrd r4, [r0]; ldrd r6, [r1]; ldrexd r0, [r2]; \
        eors r3, r0, r4; eorseq r3, r1, r5; strexdeq r3, r6, [r2]; teqeq r3, #1; beq 12; rsbs r0, r3, #0; \
        pop {r4, r5, r6, r7}; bx lr";
    const COMPARE_AND_EXCHANGE: &str =
        "ldrex r3, [r2]; subs r3, r3, r0; strexeq r3, r1, [r2]; teqeq r3, #1; beq 0; rsbs r0, r3, #0; bx lr";
    let helpers = [
        (0xf60, COMPARE_AND_EXCHANGE_64),
        (0xfa0, "dmb ish; bx lr"),
        (0xfc0, COMPARE_AND_EXCHANGE),
        (0xfe0, "mrc 15, 0, r0, cr13, cr0, {3}; bx lr"),
    ];
    let page = helpers.into_iter().fold(abi.record(), |page, (at, source)| assemble(page.pad_to(at), source));
    page.pad_to(PAGE_SIZE as usize - 4).int(VERSION)
}

pub(super) fn signal_frame(cpu: &Arm, delivery: &Delivery<'_>) -> (u64, Record) {
    const WAS_WRITE: u64 = 1 << 11;
    let &Delivery { abi, fault, mask, .. } = delivery;
    let error = if matches!(fault, Some(Fault { cause: Cause::Access(AccessKind::Write), .. })) {
        WAS_WRITE
    } else {
        0
    };
    let doubles =
        cpu.registers().vectors[..16].iter().flat_map(|&vector| [vector as u64, (vector >> 64) as u64]);
    let context = (delivery.alternate_stack.put(abi, abi.record().quad(0), cpu.sp()))
        .each(Record::int, [0, error, mask as u64])
        .each(Record::int, (0..15).map(|number| cpu.x(number)))
        .each(Record::int, [cpu.pc(), cpu.pstate(), fault.map_or(0, |fault| fault.address)]);
    let context = (abi.put_signal_set(context, mask).pad_to(VFP))
        .each(Record::int, VFP_HEAD)
        .each(Record::quad, doubles)
        .each(Record::quad, [(cpu.fpsr() | cpu.fpcr()).into(), FPEXC_ENABLED])
        .pad_to(SIZE);
    let info = if delivery.action.wants_info(abi) { delivery.info.bytes(abi) } else { Vec::new() };
    let frame = abi.record().raw(&info).raw(&context.bytes);
    (abi.unsigned_word(delivery.top.wrapping_sub(frame.bytes.len() as u64) & !7), frame)
}

pub(super) fn call_handler(
    cpu: &mut Arm,
    &Delivery { abi, info, action, returns, .. }: &Delivery<'_>,
    frame: u64,
) {
    cpu.set_x(0, info.signal.0.into());
    if action.wants_info(abi) {
        cpu.set_x(1, frame);
        cpu.set_x(2, frame + Info::SIZE as u64);
    }
    let returns = returns + if action.wants_info(abi) { 0 } else { 8 };
    cpu.set_x(14, if action.flags & Action::HAS_RESTORER != 0 { action.restorer } else { returns });
    cpu.set_sp(frame);
    cpu.registers_mut().go_to(action.handler);
}

pub(super) fn restore(
    cpu: &mut Arm,
    abi: Abi,
    has_info: bool,
    read: Reader<'_>,
) -> Option<(SignalSet, Option<AlternateStack>)> {
    let mut context = read(cpu.sp() + if has_info { Info::SIZE as u64 } else { 0 }, SIZE)?;
    context.at = VFP;
    if [context.int(), context.int()] != VFP_HEAD {
        return None;
    }
    for number in 0..16 {
        cpu.registers_mut()[VectorSlot(number)] =
            u128::from(context.quad()) | u128::from(context.quad()) << 64;
    }
    let fpscr = context.int() as u32;
    cpu.set_fpsr(fpscr);
    cpu.set_fpcr(fpscr);
    context.at = REGISTERS;
    (0..15).for_each(|number| cpu.set_x(number, context.int()));
    cpu.registers_mut().pc = context.int();
    cpu.set_cpsr(context.int() as u32);
    context.at = 8;
    let stack = AlternateStack::take(abi, &mut context).ok().filter(|_| has_info);
    context.at = MASK;
    Some((abi.take_signal_set(&mut context), stack))
}
