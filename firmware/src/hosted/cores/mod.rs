//! What Linux does differently on each core: calls, faults and signal frames.

mod aarch32;
mod arm;
mod mips;
mod mips_unaligned;

pub(super) use aarch32::user_helpers;

use orrery_devices::board::Board;
use orrery_isa::{Guest, Request, VectorSlot};
use orrery_machine::Hardware;
use orrery_memory::{AccessKind, Memory};

use super::abi::{Fields, Record};
use super::signals::{Action, AlternateStack, Info, Signal, SignalSet};
use super::space::Space;
use super::{Abi, Errno};

/// A core that can run a Linux program.
#[expect(private_bounds, reason = "only this module can make a core one")]
pub trait HostedCore: Port {}

impl<G: Port> HostedCore for G {}

pub(super) struct Start {
    pub abi: Abi,
    pub pc: u64,
    pub sp: u64,
    /// MIPS's Status.FR is clear.
    pub paired_fprs: bool,
}

/// The code to which a signal handler returns. Unwinders know it by its instructions.
pub(super) type SignalReturns = fn(Abi) -> Record;

pub(super) trait Port: Guest + Core {
    const SIGNAL_RETURNS: SignalReturns;

    fn at_start(board: &Board, start: &Start) -> Self;

    /// The address that the MMU would look up.
    fn untagged(request: Request) -> u64 {
        request.address
    }

    /// Also carries out the instructions that Linux emulates.
    fn classify(exception: Self::Exception, hardware: &mut Hardware<Self>, space: &Space) -> Event;
}

/// Reads a structure of this length from an address.
pub(super) type Reader<'a> = &'a dyn Fn(u64, usize) -> Option<Fields>;

pub(super) trait Core: AnyCore {
    fn stack_pointer(&self) -> u64;

    fn link(&self) -> u64;

    /// A system call's number, and the registers that may hold its arguments.
    fn call(&self) -> (u64, [u64; 8]);

    fn set_result(&mut self, abi: Abi, result: Result<u64, Errno>);

    fn set_second_result(&mut self, value: u64);

    fn set_thread_area(&mut self, abi: Abi, pointer: u64);

    /// Where the frame goes, and what it holds.
    fn signal_frame(&self, delivery: &Delivery<'_>) -> (u64, Record);

    fn call_handler(&mut self, delivery: &Delivery<'_>, frame: u64);

    /// Takes the registers from the frame at the stack pointer, and gives the rest of it.
    fn restore(
        &mut self,
        abi: Abi,
        has_info: bool,
        read: Reader<'_>,
    ) -> Option<(SignalSet, Option<AlternateStack>)>;
}

/// What is the same for every guest.
pub(super) trait AnyCore {
    fn pc(&self) -> u64;

    fn is_pc_aligned(&self) -> bool;

    /// In T32 it must be a halfword, as `svc` is.
    fn skip_instruction(&mut self);

    fn disassemble(&self, bytes: [u8; 4]) -> String;

    fn float_register(&self, number: u8) -> u64;

    fn set_float_register(&mut self, number: u8, bits: u64);
}

impl<G: Guest> AnyCore for G {
    fn pc(&self) -> u64 {
        self.registers().pc
    }

    fn is_pc_aligned(&self) -> bool {
        self.registers().mode.can_fetch_at(self.pc())
    }

    fn skip_instruction(&mut self) {
        let registers = self.registers_mut();
        let next = registers.after_delay.take().unwrap_or(G::following(registers.pc, registers.mode, 0));
        registers.go_to(next);
    }

    fn disassemble(&self, bytes: [u8; 4]) -> String {
        let (encoding, block) = (self.registers().mode.encoding(), self.registers().mode.block());
        G::table_for(encoding).disassemble_in(self.word_in(encoding, bytes), self.pc(), block)
    }

    fn float_register(&self, number: u8) -> u64 {
        let (slot, low) = place_of_double(self, number);
        (self.registers()[slot] >> low) as u64
    }

    fn set_float_register(&mut self, number: u8, bits: u64) {
        let (slot, low) = place_of_double(self, number);
        let vector = &mut self.registers_mut()[slot];
        *vector = *vector & !(u128::from(u64::MAX) << low) | u128::from(bits) << low;
    }
}

/// AArch32 has two in each vector.
fn place_of_double(cpu: &impl Guest, number: u8) -> (VectorSlot, u8) {
    if cpu.registers().mode.interworks() {
        (VectorSlot(number / 2), number % 2 * 64)
    } else {
        (VectorSlot(number), 0)
    }
}

fn current_instruction<G: Guest>(cpu: &G, memory: &Memory, space: &Space) -> Option<u32> {
    Some(cpu.word_in(cpu.registers().mode.encoding(), space.read(memory, cpu.pc(), 4).ok()?.try_into().ok()?))
}

fn encode<G: Guest>(mnemonic: &str, fields: &[(&str, i64)]) -> u64 {
    G::table().encode(mnemonic, fields).expect("the table has this instruction").into()
}

pub(super) enum Event {
    Call,
    Handled,
    Fault(Fault),
}

pub(super) struct Fault {
    pub signal: Signal,
    /// `si_code`.
    pub code: i32,
    pub address: u64,
    pub cause: Cause,
    /// Arm's ESR, for an abort.
    pub syndrome: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Access(AccessKind),
    Misaligned,
    Other(&'static str),
}

impl Fault {
    fn new(signal: Signal, code: i32, address: u64, what: &'static str) -> Self {
        Self { signal, code, address, cause: Cause::Other(what), syndrome: None }
    }

    fn illegal(pc: u64) -> Self {
        const ILL_ILLOPC: i32 = 1;
        Self::new(Signal::ILL, ILL_ILLOPC, pc, "undefined or privileged instruction")
    }

    fn breakpoint(pc: u64) -> Self {
        const TRAP_BRKPT: i32 = 1;
        Self::new(Signal::TRAP, TRAP_BRKPT, pc, "breakpoint or trap instruction")
    }

    fn access(space: &Space, kind: AccessKind, address: u64) -> Self {
        const SEGV_MAPERR: i32 = 1;
        const SEGV_ACCERR: i32 = 2;
        let code = if space.area(address).is_some() { SEGV_ACCERR } else { SEGV_MAPERR };
        Self { signal: Signal::SEGV, code, address, cause: Cause::Access(kind), syndrome: None }
    }

    fn misaligned(sigbus: Signal, address: u64) -> Self {
        const BUS_ADRALN: i32 = 1;
        Self { signal: sigbus, code: BUS_ADRALN, address, cause: Cause::Misaligned, syndrome: None }
    }
}

/// A signal on its way to its handler.
pub(super) struct Delivery<'a> {
    pub abi: Abi,
    pub info: Info,
    pub action: Action,
    pub fault: Option<&'a Fault>,
    /// The mask to come back to.
    pub mask: SignalSet,
    pub alternate_stack: AlternateStack,
    /// The frame goes under this.
    pub top: u64,
    /// The address of the [`SignalReturns`].
    pub returns: u64,
}
