//! Telling the user where a program died, and of what.

use std::ops::Range;

use orrery_machine::Outcome;
use orrery_memory::AccessKind;
use serde::{Deserialize, Serialize};

use super::cores::{Cause, Fault};
use super::signals::Signal;
use super::{Kernel, STACK_GUARD};
use crate::load::{Elf, File};

/// Code that was mapped from a file.
#[derive(Serialize, Deserialize)]
struct Image {
    addresses: Range<u64>,
    /// The guest's path to it, unless it is the program.
    path: Option<Vec<u8>>,
    offset: u64,
}

/// Where code came from. Symbols are read only when they are wanted.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Images {
    mapped: Vec<Image>,
}

impl Images {
    pub(super) fn add(&mut self, addresses: Range<u64>, path: Option<Vec<u8>>, offset: u64) {
        self.mapped
            .retain(|old| old.addresses.end <= addresses.start || addresses.end <= old.addresses.start);
        self.mapped.push(Image { addresses, path, offset });
    }
}

/// The symbol, and the distance into it, for a place in the file.
fn symbol(elf: &Elf, offset: u64) -> Option<String> {
    let segment = elf.loadable().find(|segment| segment.in_file.contains(&(offset as usize)))?;
    let address = segment.address.wrapping_add(offset - segment.in_file.start as u64);
    let symbols = elf.symbols();
    symbols.symbol_at(address).map(|(symbol, distance)| format!("{}+{distance:#x}", symbol.name))
}

impl Kernel<'_> {
    fn name_of(&mut self, address: u64) -> Option<String> {
        let images = &self.process.images;
        let image = images.mapped.iter().find(|image| image.addresses.contains(&address))?;
        let offset = image.offset + (address - image.addresses.start);
        let Some(path) = &image.path else { return symbol(self.program, offset) };
        let name = String::from_utf8_lossy(path).into_owned();
        let library = self
            .host
            .read_image(path)
            .ok()
            .and_then(|bytes| Elf::parse(File { name: name.clone(), bytes }).ok());
        let symbol = library.and_then(|library| symbol(&library, offset));
        Some(symbol.map_or(format!("{name}+{offset:#x}"), |symbol| format!("{symbol} ({name})")))
    }

    fn place(&mut self, address: u64) -> String {
        self.name_of(address).map_or(format!("{address:#x}"), |name| format!("{address:#x} in {name}"))
    }

    /// Further lines for a message: the instruction, or if there is none, the last call.
    pub(super) fn whereabouts(&mut self) -> String {
        let pc = self.core.pc();
        let bytes =
            self.process.space.translate(pc, AccessKind::Fetch).ok().and_then(|_| self.bytes(pc, 4).ok());
        match bytes.and_then(|bytes| bytes.try_into().ok()).filter(|_| self.core.is_pc_aligned()) {
            Some(bytes) => format!("\n  at {}: {}", self.place(pc), self.core.disassemble(bytes)),
            None => format!(
                "\n  at {}\n  with the return address {}",
                self.place(pc),
                self.place(self.core.link())
            ),
        }
    }

    pub(super) fn describe(&self, &Fault { address, cause, .. }: &Fault) -> String {
        let kind = match cause {
            Cause::Access(kind) => kind,
            Cause::Misaligned => return format!("access to the misaligned address {address:#x}"),
            Cause::Other(what) => return what.into(),
        };
        let (verb, refusal) = match kind {
            AccessKind::Read => ("load from", "inaccessible"),
            AccessKind::Write => ("store to", "read-only"),
            AccessKind::Fetch => ("jump to", "non-executable"),
        };
        let guard = self.process.stack.start - STACK_GUARD..self.process.stack.start;
        match self.process.space.area(address) {
            None if guard.contains(&address) => format!("stack overflow: {verb} the address {address:#x}"),
            None => format!("{verb} the unmapped address {address:#x}"),
            Some(area) if area.protection == 0 => format!("{verb} the inaccessible address {address:#x}"),
            Some(_) => format!("{verb} the {refusal} address {address:#x}"),
        }
    }

    pub(super) fn crash(&mut self, signal: Signal, cause: &str) -> Outcome {
        let status = signal.exit_status(self.abi);
        // Like a shell, say nothing when a reader such as `head` has had enough.
        if signal == Signal::PIPE {
            return Outcome::Exit(status);
        }
        let message =
            format!("the program was killed by {}: {cause}{}", signal.name(self.abi), self.whereabouts());
        Outcome::Fault { message, status }
    }
}
