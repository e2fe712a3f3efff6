//! ROMs that are assembled from source, among them our own boot ROM.

use orrery_asm::{Diagnostics, Dialect, InstructionSet, Options, Source};
use orrery_devices::board::{Architecture, Board};

use crate::load::File;

/// The source of the boot ROM, a monitor for `virt` or `malta`.
pub fn monitor(architecture: Architecture) -> File {
    let (name, source) = match architecture {
        Architecture::Arm => ("monitor-a64.s", include_str!("monitor-a64.s")),
        Architecture::Mips => ("monitor-mips.s", include_str!("monitor-mips.s")),
    };
    File { name: name.into(), bytes: source.into() }
}

/// The image of a source in GNU's syntax. `.text` is at the reset vector, and other sections follow.
pub fn assemble(source: &File, board: &Board) -> Result<File, Diagnostics> {
    let (instruction_set, origin) = match board.architecture {
        Architecture::Arm => (InstructionSet::A64, 0),
        Architecture::Mips => (InstructionSet::Mips, 0xbfc0_0000),
    };
    let options = Options {
        dialect: Some(Dialect::Gnu),
        instruction_set: Some(instruction_set),
        big_endian: board.big_endian,
        origins: [(".text".into(), origin)].into(),
        ..Options::default()
    };
    let sources = [Source::new(&source.name, &*source.bytes)];
    let assembled = orrery_asm::assemble(&sources, &options)?;

    let mut bytes = Vec::new();
    for section in assembled.sections.iter().filter(|section| !section.bytes.is_empty()) {
        let start = (section.address as u32).wrapping_sub(origin as u32) as usize;
        bytes.resize(bytes.len().max(start + section.bytes.len()), 0);
        bytes[start..][..section.bytes.len()].copy_from_slice(&section.bytes);
    }
    Ok(File { name: source.name.clone(), bytes })
}
