//! Linux on AArch64. What differs for a 32-bit program is in [`aarch32`].

use orrery_arm::{Abort, Arm, Config, Exception, SystemRegister};
use orrery_isa::VectorSlot;

use super::*;

const RT_SIGRETURN: i64 = 139;

/// Offsets in a signal frame, which is a `siginfo_t`, a `ucontext_t` and a frame record.
const UCONTEXT: usize = Info::SIZE;
const SIGCONTEXT: usize = UCONTEXT + 176;
const EXTENSIONS: usize = SIGCONTEXT + 288;
const FRAME_RECORD: usize = EXTENSIONS + 4096;

/// The magic numbers and sizes of the records among the extensions.
const FPSIMD: [u64; 2] = [0x4650_8001, 528];
const ESR: [u64; 2] = [0x4553_5201, 16];

/// The MMU ignores the top byte of a user address.
fn untag(address: u64) -> u64 {
    if address & 1 << 55 == 0 { address & u64::MAX >> 8 } else { address }
}

impl Port for Arm {
    const SIGNAL_RETURNS: SignalReturns = |abi| {
        if abi.is_eabi() {
            return aarch32::signal_returns(abi);
        }
        let number = encode::<Self>("movz", &[("s", 1), ("d", 8), ("i", RT_SIGRETURN)]);
        abi.record().int(number).int(encode::<Self>("svc", &[]))
    };

    fn at_start(board: &Board, start: &Start) -> Self {
        let mut cpu = Self::for_hosted_program(Config { clock_hz: board.clock_hz, ..Config::default() });
        if start.abi.is_eabi() {
            cpu.start_aarch32(start.pc);
        } else {
            cpu.registers_mut().pc = start.pc;
        }
        cpu.set_sp(start.sp);
        cpu
    }

    fn untagged(request: Request) -> u64 {
        if request.kind == AccessKind::Fetch { request.address } else { untag(request.address) }
    }

    fn classify(exception: Exception, hardware: &mut Hardware<Self>, space: &Space) -> Event {
        let (pc, cpu) = (hardware.cpu.pc(), &mut hardware.cpu);
        cpu.clear_exclusive();
        let (syndrome, sp) = (Some(cpu.syndrome(exception)), cpu.sp());
        Event::Fault(match exception {
            Exception::Svc(_) => return Event::Call,
            Exception::InstructionAbort(_) if untag(pc) != pc => {
                cpu.registers_mut().pc = untag(pc);
                return Event::Handled;
            }
            Exception::WaitTrapped { .. } => {
                cpu.skip_instruction();
                return Event::Handled;
            }
            Exception::Undefined if cpu.is_aarch32() => {
                match current_instruction(cpu, &hardware.memory, space) {
                    Some(word) if aarch32::is_breakpoint(cpu, word) => Fault::breakpoint(pc),
                    _ => Fault::illegal(pc),
                }
            }
            Exception::Brk(_) => Fault::breakpoint(pc),
            Exception::PcAlignment => Fault::misaligned(Signal::GENERIC_BUS, pc),
            Exception::SpAlignment => Fault {
                cause: Cause::Other("misaligned stack pointer"),
                ..Fault::misaligned(Signal::GENERIC_BUS, sp)
            },
            Exception::InstructionAbort(Abort { address, .. }) => {
                Fault { syndrome, ..Fault::access(space, AccessKind::Fetch, address) }
            }
            Exception::DataAbort(Abort { address, fault: orrery_arm::Fault::Alignment, .. }) => {
                Fault { syndrome, ..Fault::misaligned(Signal::GENERIC_BUS, untag(address)) }
            }
            Exception::DataAbort(Abort { address, write, maintenance, .. }) => {
                let kind = if write && !maintenance { AccessKind::Write } else { AccessKind::Read };
                Fault { syndrome, ..Fault::access(space, kind, untag(address)) }
            }
            _ => {
                return read_id_register(hardware, space)
                    .map_or(Event::Fault(Fault::illegal(pc)), |()| Event::Handled);
            }
        })
    }
}

/// Linux lets a program read MIDR, MPIDR, REVIDR and the feature registers.
fn read_id_register(hardware: &mut Hardware<Arm>, space: &Space) -> Option<()> {
    const MRS_FROM_ID_SPACE: u32 = 0xd538_0000;
    let word = current_instruction(&hardware.cpu, &hardware.memory, space)?;
    let (crm, op2) = (word as u16 >> 8 & 15, word as u16 >> 5 & 7);
    if word & !0xfff != MRS_FROM_ID_SPACE || !matches!((crm, op2), (0, 0 | 5 | 6) | (2..8, _)) {
        return None;
    }
    let register = SystemRegister::new(3, 0, 0, crm, op2);
    let value = hardware.cpu.read_system_register(register, hardware.now(), hardware.instructions());
    hardware.cpu.set_x(word as u8 & 31, value.unwrap_or(0));
    hardware.cpu.skip_instruction();
    Some(())
}

impl Core for Arm {
    fn stack_pointer(&self) -> u64 {
        self.sp()
    }

    fn link(&self) -> u64 {
        self.x(if self.is_aarch32() { 14 } else { 30 })
    }

    fn call(&self) -> (u64, [u64; 8]) {
        let number = self.x(if self.is_aarch32() { 7 } else { 8 });
        (number & 0xffff_ffff, std::array::from_fn(|number| self.x(number as u8)))
    }

    fn set_result(&mut self, abi: Abi, result: Result<u64, Errno>) {
        self.set_x(
            0,
            abi.unsigned_word(result.unwrap_or_else(|error| abi.error_number(error).wrapping_neg())),
        );
    }

    fn set_second_result(&mut self, value: u64) {
        self.set_x(1, value);
    }

    fn set_thread_area(&mut self, abi: Abi, pointer: u64) {
        if abi.is_eabi() {
            self.set_read_only_thread_pointer(pointer)
        } else {
            self.set_thread_pointer(pointer)
        }
    }

    fn signal_frame(&self, delivery: &Delivery<'_>) -> (u64, Record) {
        let &Delivery { abi, fault, .. } = delivery;
        if abi.is_eabi() {
            return aarch32::signal_frame(self, delivery);
        }
        let abort = fault.and_then(|fault| Some((fault.address, fault.syndrome?)));
        let head = abi.record().raw(&delivery.info.bytes(abi)).quad(0).quad(0);
        let vectors =
            self.registers().vectors[..32].iter().flat_map(|&vector| [vector as u64, (vector >> 64) as u64]);
        let mut frame = (abi
            .put_signal_set(delivery.alternate_stack.put(abi, head, self.sp()), delivery.mask))
        .pad_to(SIGCONTEXT)
        .quad(abort.map_or(0, |(address, _)| address))
        .each(Record::quad, (0..31).map(|number| self.x(number)))
        .each(Record::quad, [self.sp(), self.pc(), self.pstate()])
        .pad_to(EXTENSIONS)
        .each(Record::int, FPSIMD)
        .each(Record::int, [self.fpsr().into(), self.fpcr().into()])
        .each(Record::quad, vectors);
        if let Some((_, syndrome)) = abort {
            frame = frame.each(Record::int, ESR).quad(syndrome);
        }
        let frame = frame.pad_to(FRAME_RECORD).quad(self.x(29)).quad(self.x(30));
        (delivery.top.wrapping_sub(frame.bytes.len() as u64) & !15, frame)
    }

    fn call_handler(&mut self, delivery: &Delivery<'_>, frame: u64) {
        let &Delivery { abi, info, action, returns, .. } = delivery;
        self.clear_exclusive();
        if abi.is_eabi() {
            return aarch32::call_handler(self, delivery, frame);
        }
        self.set_x(0, info.signal.0.into());
        if action.wants_info(abi) {
            self.set_x(1, frame);
            self.set_x(2, frame + UCONTEXT as u64);
        }
        self.set_x(29, frame + FRAME_RECORD as u64);
        self.set_x(30, if action.flags & Action::HAS_RESTORER != 0 { action.restorer } else { returns });
        self.set_sp(frame);
        self.registers_mut().pc = action.handler;
    }

    fn restore(
        &mut self,
        abi: Abi,
        has_info: bool,
        read: Reader<'_>,
    ) -> Option<(SignalSet, Option<AlternateStack>)> {
        if abi.is_eabi() {
            return aarch32::restore(self, abi, has_info, read);
        }
        let mut frame = read(self.sp(), FRAME_RECORD)?;
        frame.at = EXTENSIONS;
        if [frame.int(), frame.int()] != FPSIMD {
            return None;
        }
        self.set_fpsr(frame.int() as u32);
        self.set_fpcr(frame.int() as u32);
        for number in 0..32 {
            self.registers_mut()[VectorSlot(number)] =
                u128::from(frame.quad()) | u128::from(frame.quad()) << 64;
        }
        frame.at = SIGCONTEXT + 8;
        (0..31).for_each(|number| self.set_x(number, frame.quad()));
        self.set_sp(frame.quad());
        self.registers_mut().pc = frame.quad();
        self.set_nzcv(frame.quad() as u32 >> 28);
        frame.at = UCONTEXT + 16;
        let stack = AlternateStack::take(abi, &mut frame).ok();
        Some((abi.take_signal_set(&mut frame), stack))
    }
}
