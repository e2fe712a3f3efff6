//! Linux's arm64 boot protocol, which other programs get too: EL1, the MMU off, and x0 pointing at
//! a device tree.

use orrery_arm::Arm;
use orrery_devices::board::Board;
use orrery_isa::{Guest, Slot};
use orrery_machine::Hardware;

use super::device_tree::device_tree;
use crate::load::{Elf, Executable, Image, LoadError, Placer, Program};

const RESET_VECTOR: u64 = 0;
/// The largest page.
const ALIGNMENT: u64 = 64 << 10;
const MAX_COMMAND_LINE: usize = 2047;

pub(super) fn boot(hardware: &mut Hardware<Arm>, board: &Board, program: &Program) -> Result<(), LoadError> {
    let mut placer = Placer::new(&mut hardware.memory, board, program)?;
    let entry = match program.executable().filter(|_| program.bios().is_none()) {
        None => placer.place_bios(program, RESET_VECTOR).map(|()| RESET_VECTOR)?,
        Some(Executable::Elf(elf)) => placer.place_elf(elf, |address| address).map(|()| elf.entry)?,
        Some(Executable::Image(image)) => {
            let start = placer
                .ram
                .start
                .checked_next_multiple_of(Image::ALIGNMENT)
                .map_or(u64::MAX, |base| base.saturating_add(image.offset));
            placer.place(&image.file, start, &image.file.bytes, image.size.unwrap_or(image.file.size()))?;
            if image.size.is_none() {
                // Its variables and stack could be anywhere near it.
                let middle = placer.ram.start.midpoint(placer.ram.end);
                placer.used = placer.ram.start..placer.used.end.max(middle);
            }
            start
        }
    };
    let next_free = |placer: &Placer| placer.used.end.checked_next_multiple_of(ALIGNMENT).unwrap_or(u64::MAX);

    let mut initrd = None;
    if let Some(file) = program.initrd() {
        let start = next_free(&placer);
        placer.place_file(file, start)?;
        initrd = Some(start..start + file.size());
    }

    let tree = device_tree(board, program.command_line(MAX_COMMAND_LINE)?, initrd)
        .map_err(|cause| program.file().error(format!("no device tree can be made for it: {cause}")))?;
    // Boot loaders and bare-metal programs look for it at the start of RAM.
    let fits_first = placer.used.start - placer.ram.start >= tree.len() as u64;
    let tree_address = if fits_first { placer.ram.start } else { next_free(&placer) };
    placer.place(program.file(), tree_address, &tree, tree.len() as u64)?;

    let stack_top = placer.ram.end;
    let registers = hardware.cpu.registers_mut();
    (registers.pc, registers[Slot(0)]) = (entry, tree_address);
    if program.bios().is_none() && program.elf().is_some_and(Elf::is_aarch32) {
        // It can only run at EL0, where it could not set these up.
        hardware.cpu.enable_fp();
        hardware.cpu.start_aarch32(entry);
        hardware.cpu.set_sp(stack_top);
    }
    Ok(())
}
