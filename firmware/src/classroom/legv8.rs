//! The Arm core as LEGv8's simulators have it. Their few services are each a `hlt`.

use orrery_arm::{Arm, Config, Exception};
use orrery_devices::board::Board;
use orrery_machine::{Handling, Outcome};
use orrery_memory::AccessKind;

use super::fault::Fault;
use super::map::MemoryMap;
use super::service::{Answer, Service, Unfinished};
use super::{ClassroomProgram, Port};

const HALT: u32 = 0;
const DUMP: u32 = 1;
const PRINT_LINE: u32 = 2;
/// The register's number is added to this.
const PRINT_REGISTER: u32 = 0x20;

const SP: u8 = 28;
const FP: u8 = 29;
const LR: u8 = 30;

impl Port for Arm {
    /// `hlt #0`.
    const END: u32 = 0xd440_0000;

    fn at_start(_: &ClassroomProgram, board: &Board, map: &MemoryMap) -> Self {
        let mut cpu = Self::for_hosted_program(Config { clock_hz: board.clock_hz, ..Config::default() });
        let stack = map.stack_pointer & !15;
        cpu.set_sp(stack);
        cpu.set_x(SP, stack);
        cpu.set_x(FP, stack);
        cpu
    }

    fn call(service: &mut Service<'_, Self>) -> Answer {
        let cpu = &service.hardware.cpu;
        let show = |number: u32| format!("X{number}: {0:#018x} ({0})\n", cpu.x(number as u8) as i64);
        let text = match service.instruction().unwrap_or(0) >> 5 & 0xffff {
            HALT => return Err(Unfinished::Exit(0)),
            DUMP => (0..32).map(show).collect(),
            PRINT_LINE => "\n".into(),
            number @ PRINT_REGISTER..0x40 => show(number - PRINT_REGISTER),
            _ => return Err(Fault::Undefined.into()),
        };
        service.print(text);
        Ok(())
    }

    fn serve(service: &mut Service<'_, Self>, exception: Exception) -> Handling {
        let pc = service.pc();
        if service.classroom.map.is_past_code(pc) || pc == 0 && service.hardware.cpu.x(LR) == 0 {
            return Handling::End(Outcome::Exit(0));
        }
        let fault = match exception {
            Exception::Hlt(_) => return service.attempt_call(),
            Exception::DataAbort(abort) => {
                let kind = if abort.write { AccessKind::Write } else { AccessKind::Read };
                Fault::Access { address: abort.address, kind }
            }
            Exception::InstructionAbort(_) | Exception::PcAlignment => {
                Fault::Access { address: pc, kind: AccessKind::Fetch }
            }
            Exception::Brk(code) => Fault::Break(code.into()),
            _ => Fault::Undefined,
        };
        service.end_with(&fault)
    }
}
