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

// Building A32's assembler for these would cost each program more than the rest of its start.
const RETURNS: &[u64] = &[
    0xe3a0_70ad, // mov r7, #173: rt_sigreturn
    0xef00_0000, // svc 0
    0xe3a0_7077, // mov r7, #119: sigreturn
    0xef00_0000, // svc 0
];
const COMPARE_AND_EXCHANGE_64: &[u64] = &[
    0xe92d_00f0, // push {r4-r7}
    0xe1c0_40d0, // ldrd r4, r5, [r0]
    0xe1c1_60d0, // ldrd r6, r7, [r1]
    0xe1b2_0f9f, // 1: ldrexd r0, r1, [r2]
    0xe030_3004, // eors r3, r0, r4
    0x0031_3005, // eorseq r3, r1, r5
    0x01a2_3f96, // strexdeq r3, r6, r7, [r2]
    0x0333_0001, // teqeq r3, #1
    0x0aff_fff9, // beq 1b
    0xe273_0000, // rsbs r0, r3, #0
    0xe8bd_00f0, // pop {r4-r7}
];
const COMPARE_AND_EXCHANGE: &[u64] = &[
    0xe192_3f9f, // 1: ldrex r3, [r2]
    0xe053_3000, // subs r3, r3, r0
    0x0182_3f91, // strexeq r3, r1, [r2]
    0x0333_0001, // teqeq r3, #1
    0x0aff_fffa, // beq 1b
    0xe273_0000, // rsbs r0, r3, #0
];
const BARRIER: &[u64] = &[0xf57f_f05b]; // dmb ish
const GET_TLS: &[u64] = &[0xee1d_0f70]; // mrc p15, 0, r0, c13, c0, 3
const BX_LR: u64 = 0xe12f_ff1e;

pub(super) fn signal_returns(abi: Abi) -> Record {
    abi.record().each(Record::int, RETURNS.iter().copied())
}

/// The page of helpers that Linux maps at 0xffff0000. A program has one thread and a signal ends a
/// reservation, so these need no barriers.
pub(in crate::hosted) fn user_helpers(abi: Abi) -> Record {
    const VERSION: u64 = 5;
    let helpers =
        [(0xf60, COMPARE_AND_EXCHANGE_64), (0xfa0, BARRIER), (0xfc0, COMPARE_AND_EXCHANGE), (0xfe0, GET_TLS)];
    let add = |page: Record, (at, code): (usize, &[u64])| {
        page.pad_to(at).each(Record::int, code.iter().copied()).int(BX_LR)
    };
    helpers.into_iter().fold(abi.record(), add).pad_to(PAGE_SIZE as usize - 4).int(VERSION)
}

/// Whether it is one of the undefined words that debuggers plant.
pub(super) fn is_breakpoint(cpu: &Arm, word: u32) -> bool {
    if cpu.registers().mode.is_compact() {
        matches!(word, 0xde01 | 0xf7f0_a000)
    } else {
        word & 0x0fff_ffff == 0x07f0_01f0
    }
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
