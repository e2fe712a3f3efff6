//! What YAMON, the Malta's boot monitor, does before it starts a program.

use orrery_devices::Chip;
use orrery_devices::board::Board;
use orrery_isa::{Guest, World};
use orrery_machine::Hardware;
use orrery_mips::{Cp0, Mips, status};

use crate::load::{Executable, File, LoadError, Placer, Program};

const KSEG0: u64 = 0xffff_ffff_8000_0000;
const RESET_VECTOR: u64 = 0x1fc0_0000;
/// A CoreLV card, whose system controller is the GT-64120.
const REVISION: (u64, u32) = (0x1fc0_0010, 0x420);
/// The arguments and the environment. The stack starts below them.
const TABLES: u64 = 0x2000;
const MAX_COMMAND_LINE: usize = 4000;
/// The largest page.
const ALIGNMENT: u64 = 64 << 10;
/// What is left free above an initrd, where the kernel makes its first allocations.
const HEADROOM: u64 = 128 << 10;

const BRIDGE: u64 = 0x1be0_0000;
const BRIDGE_DECODE: u64 = 0x68;
/// Puts I/O ports at 0x18000000, with PCI memory on either side of them.
const BRIDGE_WINDOWS: [(u64, u32); 6] =
    [(0x48, 0xc0), (0x50, 0x40), (0x58, 0x80), (0x60, 0x3f), (0x80, 0xc1), (0x88, 0x5e)];
const CONFIG_ADDRESS: u64 = 0xcf8;
const CONFIG_DATA: u64 = 0xcfc;
const PIRQ_ROUTES: (u32, u32) = (0x60, 0x0b0b_0a0a);

pub(super) fn boot(hardware: &mut Hardware<Mips>, board: &Board, program: &Program) -> Result<(), LoadError> {
    let word = |value: u32| if board.big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
    let mut placer = Placer::new(&mut hardware.memory, board, program)?;
    match program.executable().filter(|_| program.bios().is_none()) {
        Some(Executable::Elf(elf)) => {
            placer.place_elf(elf, physical)?;
            let mut command_line = program.command_line(MAX_COMMAND_LINE)?.to_owned();
            if let Some(initrd) = program.initrd() {
                let start = KSEG0 | place_initrd(&mut placer, initrd)?;
                command_line = format!("rd_start={start:#x} rd_size={} {command_line}", initrd.size());
            }
            let low_memory = placer.ram.end - placer.ram.start;
            let tables = tables(&command_line, low_memory, board.ram.0, word);
            // A program that is linked over the tables has no use for them.
            let size = tables.len() as u64;
            let is_clear = |start: u64, length: u64| start >= TABLES + size || start + length <= TABLES;
            if elf.loadable().all(|segment| is_clear(physical(segment.physical), segment.size)) {
                placer.place(&elf.file, TABLES, &tables, size)?;
            }
            set_up_bridge(hardware, board, word);
            leave_error_level(hardware);
            hardware.cpu.registers_mut().pc = elf.entry;
            let argv = KSEG0 | TABLES;
            for (register, value) in [(4, 2), (5, argv), (6, argv + 12), (7, low_memory), (29, argv - 64)] {
                hardware.cpu.set_gpr(register, value);
            }
        }
        _ => placer.place_bios(program, RESET_VECTOR)?,
    }
    // The board shows its revision over this word of the ROM, if it has one.
    if board.devices.iter().any(|part| part.chip == Chip::MaltaFpga) {
        _ = hardware.memory.write(REVISION.0, &word(REVISION.1));
    }
    Ok(())
}

fn leave_error_level(hardware: &mut Hardware<Mips>) {
    let mut world =
        World { now: hardware.now(), instructions: hardware.instructions(), memory: &mut hardware.memory };
    hardware.cpu.set_cp0(Cp0::Status, status::BEV, &mut world);
}

/// Where an address in an unmapped segment leads. Any other is taken to be physical already.
fn physical(address: u64) -> u64 {
    match address {
        KSEG0..0xffff_ffff_c000_0000 | 0x8000_0000..0xc000_0000 => address & 0x1fff_ffff,
        0x8000_0000_0000_0000..0xc000_0000_0000_0000 => address & ((1 << 59) - 1),
        _ => address,
    }
}

/// It goes at the top of low memory, out of the way of a kernel that unpacks itself.
fn place_initrd(placer: &mut Placer, initrd: &File) -> Result<u64, LoadError> {
    let highest = placer.ram.end.saturating_sub(initrd.size() + HEADROOM) & !(ALIGNMENT - 1);
    let start = highest.max(placer.used.end.checked_next_multiple_of(ALIGNMENT).unwrap_or(u64::MAX));
    placer.place_file(initrd, start).map(|()| start)
}

/// `argv` and then `envp`, each ending in a null, and then their strings. Pointers have 32 bits.
fn tables(command_line: &str, low_memory: u64, all_memory: u64, word: impl Fn(u32) -> [u8; 4]) -> Vec<u8> {
    let (low_memory, all_memory) = (low_memory.to_string(), all_memory.to_string());
    let arguments = ["kernel", command_line].map(Some);
    let environment = ["memsize", &low_memory, "ememsize", &all_memory, "modetty0", "38400n8r"].map(Some);
    let entries = [&arguments[..], &[None], &environment, &[None]].concat();
    let (mut pointers, mut strings) = (Vec::new(), Vec::new());
    for entry in &entries {
        let address = (KSEG0 | TABLES) as u32 + (4 * entries.len() + strings.len()) as u32;
        pointers.extend(word(entry.map_or(0, |_| address)));
        strings.extend(entry.iter().flat_map(|text| text.bytes().chain([0])));
    }
    [pointers, strings].concat()
}

fn set_up_bridge(hardware: &mut Hardware<Mips>, board: &Board, word: impl Fn(u32) -> [u8; 4]) {
    let address_of = |chip| board.devices.iter().find(|part| part.chip == chip).map(|part| part.at[0]);
    let Some(at_reset) = address_of(Chip::Gt64120) else { return };
    let mut write = |address, value: u32| {
        hardware.bus.write(address, 4, value.into(), hardware.now(), &mut hardware.memory)
    };
    write(at_reset + BRIDGE_DECODE, (BRIDGE >> 21) as u32);
    for (register, value) in BRIDGE_WINDOWS {
        write(BRIDGE + register, value);
    }
    if let Some(south_bridge) = address_of(Chip::Piix4) {
        write(BRIDGE + CONFIG_ADDRESS, 1 << 31 | south_bridge as u32 | PIRQ_ROUTES.0);
        write(BRIDGE + CONFIG_DATA, u32::from_le_bytes(word(PIRQ_ROUTES.1)));
    }
}
