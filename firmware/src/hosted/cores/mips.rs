//! Linux on MIPS, with its three ABIs.

use orrery_mips::{Config, Cp0, Exception, Mips, slots, status};

use super::*;
use crate::hosted::Convention;

const V0: u8 = 2;
const V1: u8 = 3;
const A0: u8 = 4;
const A3: u8 = 7;
const T9: u8 = 25;
const SP: u8 = 29;
const RA: u8 = 31;

const O32_SIGRETURN: i64 = 4119;

/// `si_code` for SIGFPE.
const FPE_INTDIV: i32 = 1;
const FPE_INTOVF: i32 = 2;
/// FCSR's causes in the order that Linux looks at them: each one's bit, `si_code` and name.
const FLOAT_CAUSES: [(u32, i32, &str); 5] = [
    (16, 7, "invalid floating-point operation"),
    (15, 3, "floating-point division by zero"),
    (14, 4, "floating-point overflow"),
    (13, 5, "floating-point underflow"),
    (12, 6, "inexact floating-point result"),
];

/// A frame starts with room for the handler's arguments.
const FRAME_HEAD: usize = 24;

/// As a 64-bit register holds a pointer.
fn pointer(abi: Abi, value: u64) -> u64 {
    if abi.word() == 4 { value as i32 as u64 } else { value }
}

/// Clears the causes that are enabled, which would otherwise trap again when FCSR is next written.
fn without_traps(fcsr: u32) -> u32 {
    fcsr & !((fcsr & 0xf80) << 5 | 1 << 17)
}

impl Port for Mips {
    /// The return from a frame with a `siginfo_t`, then from one without.
    const SIGNAL_RETURNS: SignalReturns = |abi| {
        let rt_sigreturn = match abi.convention {
            Convention::O32 => 4193,
            Convention::N32 => 6211,
            _ => 5211,
        };
        let call = |number| {
            [encode::<Self>("addiu", &[("t", V0.into()), ("i", number)]), encode::<Self>("syscall", &[])]
        };
        abi.record().each(Record::int, [rt_sigreturn, O32_SIGRETURN].into_iter().flat_map(call))
    };

    fn at_start(_: &Board, start: &Start) -> Self {
        const HARDWARE_REGISTERS: u64 = 0xf | 1 << 29;
        let mut cpu = Self::new(Config { big_endian: start.abi.big_endian, ..Config::default() });
        cpu[Cp0::Status] =
            status::USER | status::UX | status::CU1 | if start.paired_fprs { 0 } else { status::FR };
        cpu[Cp0::HwrEna] = HARDWARE_REGISTERS;
        // This brings the mode up to date too.
        cpu.set_fcsr(0);
        cpu.set_gpr(SP, start.sp);
        cpu.registers_mut().pc = start.pc;
        cpu
    }

    fn classify(exception: Exception, hardware: &mut Hardware<Self>, space: &Space) -> Event {
        let (pc, cpu) = (hardware.cpu.pc(), &mut hardware.cpu);
        cpu.registers_mut()[slots::LINK] = 0;
        // Compilers check for these two with `break` and `teq`.
        let trap = |code: u32| match code {
            6 => Fault::new(Signal::FPE, FPE_INTOVF, pc, "integer overflow"),
            7 => Fault::new(Signal::FPE, FPE_INTDIV, pc, "integer division by zero"),
            _ => Fault::breakpoint(pc),
        };
        Event::Fault(match exception {
            Exception::Syscall => return Event::Call,
            Exception::AddressError { address, kind: AccessKind::Fetch } => {
                Fault::misaligned(Signal::MIPS_BUS, address)
            }
            Exception::AddressError { address, kind } => {
                match mips_unaligned::emulate(hardware, space, address, kind) {
                    Ok(()) => return Event::Handled,
                    Err(fault) => fault,
                }
            }
            Exception::TlbModified { address } => Fault::access(space, AccessKind::Write, address),
            Exception::TlbRefill { address, kind } | Exception::TlbInvalid { address, kind } => {
                Fault::access(space, kind, address)
            }
            // Assemblers disagree on which half of the field holds the code.
            Exception::Break(code) => {
                trap(if code < 1 << 10 { code } else { (code & 0x3ff) << 10 | code >> 10 })
            }
            Exception::Trap(code) => trap(code),
            Exception::Overflow => trap(6),
            Exception::FloatingPoint => {
                let fcsr = cpu.fcsr();
                cpu.set_fcsr(without_traps(fcsr));
                let raised =
                    FLOAT_CAUSES.into_iter().find(|(bit, ..)| (fcsr ^ without_traps(fcsr)) >> bit & 1 != 0);
                let (_, code, what) = raised.unwrap_or(FLOAT_CAUSES[0]);
                Fault::new(Signal::FPE, code, pc, what)
            }
            _ => Fault::illegal(pc),
        })
    }
}

/// Only o32 still has frames without a `siginfo_t`.
fn has_info(delivery: &Delivery<'_>) -> bool {
    delivery.abi.convention != Convention::O32 || delivery.action.wants_info(delivery.abi)
}

/// `struct sigcontext`. A signal in a delay slot resumes at the branch.
fn put_context(cpu: &Mips, abi: Abi, record: Record) -> Record {
    const USED_MATH: u64 = 1;
    let registers = cpu.registers();
    let pc = registers.pc.wrapping_sub(if registers.after_delay.is_some() { 4 } else { 0 });
    let (hi, lo, fcsr) = (registers[slots::HI], registers[slots::LO], cpu.fcsr().into());
    let files = (0..32).map(|number| cpu.gpr(number)).chain((0..32).map(|number| cpu.fpr(number)));
    if abi.convention == Convention::O32 {
        let record = record.quad(0).quad(pc).each(Record::quad, files);
        record.each(Record::int, [0, fcsr, 0, USED_MATH, 0]).each(Record::quad, [hi, lo, 0, 0, 0])
    } else {
        let record = record.each(Record::quad, files).each(Record::quad, [hi, 0, 0, 0, lo, 0, 0, 0, pc]);
        record.each(Record::int, [fcsr, USED_MATH, 0, 0])
    }
}

fn take_context(cpu: &mut Mips, abi: Abi, frame: &mut Fields) {
    let o32 = abi.convention == Convention::O32;
    let early_pc = o32.then(|| [frame.quad(), frame.quad()][1]);
    (0..32).for_each(|number| cpu.set_gpr(number, frame.quad()));
    (0..32).for_each(|number| cpu.set_fpr(number, frame.quad()));
    let (pc, hi, lo, fcsr) = if let Some(pc) = early_pc {
        let [_, fcsr, _, _, _] = std::array::from_fn(|_| frame.int());
        let [hi, lo, _, _, _] = std::array::from_fn(|_| frame.quad());
        (pc, hi, lo, fcsr)
    } else {
        let [hi, _, _, _, lo, _, _, _, pc] = std::array::from_fn(|_| frame.quad());
        let [fcsr, _, _, _] = std::array::from_fn(|_| frame.int());
        (pc, hi, lo, fcsr)
    };
    cpu.set_fcsr(without_traps(fcsr as u32));
    let registers = cpu.registers_mut();
    (registers.pc, registers.after_delay, registers[slots::HI], registers[slots::LO]) = (pc, None, hi, lo);
}

impl Core for Mips {
    fn stack_pointer(&self) -> u64 {
        self.gpr(SP)
    }

    fn link(&self) -> u64 {
        self.gpr(RA)
    }

    fn call(&self) -> (u64, [u64; 8]) {
        (self.gpr(V0), std::array::from_fn(|index| self.gpr(A0 + index as u8)))
    }

    fn set_result(&mut self, abi: Abi, result: Result<u64, Errno>) {
        let value = result.unwrap_or_else(|error| abi.error_number(error));
        self.set_gpr(V0, if abi.convention == Convention::O32 { pointer(abi, value) } else { value });
        self.set_gpr(A3, result.is_err().into());
    }

    fn set_second_result(&mut self, value: u64) {
        self.set_gpr(V1, value);
    }

    fn set_thread_area(&mut self, abi: Abi, address: u64) {
        self[Cp0::UserLocal] = pointer(abi, address);
    }

    fn signal_frame(&self, delivery: &Delivery<'_>) -> (u64, Record) {
        let (abi, mut frame) = (delivery.abi, delivery.abi.record().pad_to(FRAME_HEAD));
        if has_info(delivery) {
            frame = frame.raw(&delivery.info.bytes(abi)).word(0).word(0);
            frame = delivery.alternate_stack.put(abi, frame, self.gpr(SP));
        }
        let frame = abi.put_signal_set(put_context(self, abi, frame), delivery.mask);
        (delivery.top.wrapping_sub(32 + frame.bytes.len() as u64) & !15, frame)
    }

    fn call_handler(&mut self, delivery: &Delivery<'_>, frame: u64) {
        let (body, handler) = (frame + FRAME_HEAD as u64, pointer(delivery.abi, delivery.action.handler));
        let (info, context, returns) = match has_info(delivery) {
            true => (body, body + Info::SIZE as u64, delivery.returns),
            false => (0, body, delivery.returns + 8),
        };
        let signal = delivery.info.signal.0.into();
        for (number, value) in
            [(A0, signal), (A0 + 1, info), (A0 + 2, context), (T9, handler), (SP, frame), (RA, returns)]
        {
            self.set_gpr(number, value);
        }
        let registers = self.registers_mut();
        (registers.pc, registers.after_delay, registers[slots::LINK]) = (handler, None, 0);
    }

    fn restore(
        &mut self,
        abi: Abi,
        has_info: bool,
        read: Reader<'_>,
    ) -> Option<(SignalSet, Option<AlternateStack>)> {
        let context = put_context(self, abi, abi.record()).bytes.len();
        let before =
            FRAME_HEAD + if has_info { Info::SIZE + (5 * abi.word()).next_multiple_of(8) } else { 0 };
        let (mut frame, mut stack) = (read(self.gpr(SP), before + context + abi.signal_set_size())?, None);
        if has_info {
            frame.at = FRAME_HEAD + Info::SIZE + 2 * abi.word();
            stack = AlternateStack::take(abi, &mut frame).ok();
        }
        frame.at = before;
        take_context(self, abi, &mut frame);
        Some((abi.take_signal_set(&mut frame), stack))
    }
}
