//! Call frame information, from `.debug_frame` and `.eh_frame`.

use std::ops::Range;

use gimli::{
    BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, Register, RegisterRule, UnwindContext,
    UnwindSection, Vendor,
};
use orrery_isa::{Size, Slot};

use super::Memory;
use super::facts::{Facts, GENERAL_REGISTERS};
use crate::elf::{Reader, Sections};

/// The description of one function.
struct Entry {
    addresses: Range<u64>,
    is_in_eh_frame: bool,
    offset: usize,
}

/// By address.
pub(crate) struct CallFrames(Vec<Entry>);

/// Where the caller's registers are at one instruction.
struct Rules {
    /// The caller's stack pointer is this register plus the offset.
    base: (Register, i64),
    return_address: Register,
    registers: Vec<(Register, RegisterRule<usize>)>,
}

fn open(sections: &Sections) -> (DebugFrame<Reader<'_>>, EhFrame<Reader<'_>>, BaseAddresses) {
    let mut debug_frame = DebugFrame::from(sections.get(".debug_frame"));
    let mut eh_frame = EhFrame::from(sections.get(".eh_frame"));
    let (address_size, vendor) = if sections.is_64_bit { (8, Vendor::AArch64) } else { (4, Vendor::Default) };
    debug_frame.set_address_size(address_size);
    debug_frame.set_vendor(vendor);
    eh_frame.set_address_size(address_size);
    eh_frame.set_vendor(vendor);
    (debug_frame, eh_frame, BaseAddresses::default().set_eh_frame(sections.eh_frame_address))
}

impl CallFrames {
    pub(crate) fn read(sections: &Sections) -> Self {
        let (debug_frame, eh_frame, bases) = open(sections);
        let mut entries = list(&eh_frame, &bases, sections, true);
        entries.extend(list(&debug_frame, &bases, sections, false));
        entries.sort_by_key(|entry| entry.addresses.start);
        Self(entries)
    }

    /// The caller's registers, and the return address unless this is the outermost frame.
    pub(super) fn unwind(
        &self,
        sections: &Sections,
        pc: u64,
        facts: &Facts,
        sp: Slot,
        memory: &Memory<'_>,
    ) -> Option<(Option<u64>, Facts)> {
        let entry = self.0[..self.0.partition_point(|entry| entry.addresses.start <= pc)].last();
        let entry = entry.filter(|entry| entry.addresses.contains(&pc))?;
        let (debug_frame, eh_frame, bases) = open(sections);
        let rules = match entry.is_in_eh_frame {
            true => rules(&eh_frame, &bases, entry, pc),
            false => rules(&debug_frame, &bases, entry, pc),
        }?;

        let slot =
            |Register(number)| u8::try_from(number).ok().filter(|&it| it < GENERAL_REGISTERS).map(Slot);
        let base = facts[slot(rules.base.0)?]?.wrapping_add_signed(rules.base.1);
        let size = if sections.has_narrow_registers { Size::B4 } else { Size::B8 };
        let mut caller = facts.clone();
        caller[sp] = Some(base);
        for (register, rule) in rules.registers {
            let Some(register) = slot(register) else { continue };
            caller[register] = match rule {
                RegisterRule::SameValue => continue,
                RegisterRule::Offset(offset) => memory.saved_register(base.wrapping_add_signed(offset), size),
                RegisterRule::ValOffset(offset) => Some(base.wrapping_add_signed(offset)),
                RegisterRule::Register(other) => slot(other).and_then(|other| facts[other]),
                _ => None,
            };
        }
        Some((slot(rules.return_address).and_then(|link| caller[link]), caller))
    }
}

fn list<'a>(
    section: &impl UnwindSection<Reader<'a>>,
    bases: &BaseAddresses,
    sections: &Sections,
    is_in_eh_frame: bool,
) -> Vec<Entry> {
    let (mut entries, mut found) = (section.entries(bases), Vec::new());
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(partial) = entry
            && let Ok(function) = partial.parse(UnwindSection::cie_from_offset)
            && let start = sections.place(function.initial_address())
            && sections.is_code(start)
        {
            let addresses = start..start.saturating_add(function.len());
            found.push(Entry { addresses, is_in_eh_frame, offset: function.offset() });
        }
    }
    found
}

fn rules<'a>(
    section: &impl UnwindSection<Reader<'a>>,
    bases: &BaseAddresses,
    entry: &Entry,
    pc: u64,
) -> Option<Rules> {
    let function =
        section.fde_from_offset(bases, entry.offset.into(), UnwindSection::cie_from_offset).ok()?;
    let address = function.initial_address().wrapping_add(pc - entry.addresses.start);
    let mut context = UnwindContext::new();
    let row = function.unwind_info_for_address(section, bases, &mut context, address).ok()?;
    let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
    let return_address = function.cie().return_address_register();
    Some(Rules { base: (register, offset), return_address, registers: row.registers().cloned().collect() })
}
