//! Addresses for the sections.

use orrery_mips::Quirks;

use super::Placement;
use crate::problem::{Outcome, Problem, quoted};
use crate::reader::LIBRARY;
use crate::section::{Content, Part, SectionId, check_stored, family};
use crate::{Dialect, Section, Target};

/// The largest page that an operating system might use.
const PAGE: u64 = 0x1_0000;

pub(super) struct Layout {
    /// Still without their bytes. The first is `.text`.
    pub sections: Vec<Section>,
    /// For each part, the index of the section that it is in.
    homes: Vec<usize>,
    pub placement: Placement,
}

fn usual_origin(name: &str, dialect: Dialect) -> Option<u64> {
    Some(match name {
        // SPIM's start-up code comes first.
        ".text" if dialect == Dialect::Spim => 0x40_0024,
        ".text" if dialect.has_separate_spaces() => Quirks::CODE_BASE,
        ".text" => 0x40_0000,
        ".data" if dialect.has_separate_spaces() => 0,
        _ if !dialect.is_mips32() => return None,
        ".extern" => 0x1000_0000,
        ".data" => 0x1001_0000,
        ".ktext" => 0x8000_0000,
        ".kdata" => 0x9000_0000,
        _ => return None,
    })
}

pub(super) fn lay_out(parts: &[Part], target: &Target) -> Outcome<Layout> {
    let is_32_bit = target.instruction_set.address_size() == 4;
    let highest = if is_32_bit { u32::MAX.into() } else { u64::MAX - PAGE };
    // Firmware is packed, since no one sets the permissions of its pages.
    let least_alignment = if target.origins.is_empty() || target.dialect != Dialect::Gnu { PAGE } else { 8 };
    let name_of = |index: usize| family(&parts[index].name);
    let mut order: Vec<usize> = (0..parts.len()).collect();
    order.sort_by_cached_key(|&index| {
        let first_of_family = (0..index).find(|&other| name_of(other) == name_of(index)).unwrap_or(index);
        (
            parts[first_of_family].content,
            name_of(index) == ".ktext",
            name_of(index) == LIBRARY,
            first_of_family,
        )
    });

    let (mut sections, mut homes, mut bases) =
        (Vec::<Section>::new(), vec![0; parts.len()], vec![0; parts.len()]);
    let (mut end, mut stored, mut stored_end) = (0u64, 0, 0);
    for index in order.into_iter().filter(|&index| parts[index].content != Content::Remarks) {
        let (part, name) = (&parts[index], name_of(index));
        let too_high = || Problem::new(format!("section {} does not fit in the address space", quoted(name)));
        let align = |address: u64, to: u64| address.checked_next_multiple_of(to).ok_or_else(too_high);
        let base = match sections.last() {
            Some(last) if last.name == name && part.origin.is_none() => {
                align(last.address + last.size, part.alignment)?
            }
            _ => {
                let origin =
                    part.origin.or(target.origins.get(name).copied()).or(usual_origin(name, target.dialect));
                let gap = if name == LIBRARY { 8 } else { 0 };
                let address = match origin {
                    Some(origin) if is_32_bit => origin & highest,
                    Some(origin) => origin,
                    None => align(
                        end.saturating_add(gap),
                        least_alignment.max(part.alignment.next_power_of_two()),
                    )?,
                };
                let (is_code, is_writable) = (part.content == Content::Code, part.content >= Content::Data);
                sections.push(Section {
                    name: name.into(),
                    address,
                    size: 0,
                    bytes: Vec::new(),
                    is_code,
                    is_writable,
                });
                address
            }
        };
        let last = sections.len() - 1;
        let part_end =
            base.checked_add(part.size).filter(|&it| it.saturating_sub(1) <= highest).ok_or_else(too_high)?;
        let section = &mut sections[last];
        if !part.bytes.is_empty() {
            // Zeroes between parts are stored too.
            stored += part.bytes.len() as u64 + (base - stored_end.clamp(section.address, base));
            stored_end = base + part.bytes.len() as u64;
            check_stored(stored)?;
        }
        section.size = part_end - section.address;
        end = if part.origin.is_some() { end.max(part_end) } else { part_end };
        (homes[index], bases[index]) = (last, base);
    }
    check_overlaps(&sections, target)?;
    let is_code = homes.iter().map(|&home| sections[home].is_code).collect();
    let placement = Placement::new(bases, is_code, end.next_multiple_of(least_alignment), target);
    Ok(Layout { sections, homes, placement })
}

/// MARS lets data overwrite earlier data.
fn check_overlaps(sections: &[Section], target: &Target) -> Outcome {
    for (index, a) in sections.iter().enumerate() {
        let clashes = |b: &&Section| {
            let is_tolerated = target.dialect.is_mips32() && !a.is_code && !b.is_code;
            !is_tolerated && a.address.max(b.address) < (a.address + a.size).min(b.address + b.size)
        };
        if let Some(b) = sections[..index].iter().find(clashes) {
            let [a, b] =
                [a, b].map(|it| format!("{} at {:#x}, of {} bytes,", quoted(&it.name), it.address, it.size));
            return Err(Problem::new(format!("{a} and {b} overlap")));
        }
    }
    Ok(())
}

impl Layout {
    pub(super) fn home(&self, part: SectionId) -> usize {
        self.homes[part.0 as usize]
    }

    pub(super) fn section_of(&self, part: SectionId) -> &Section {
        &self.sections[self.home(part)]
    }

    /// Moves the parts' bytes into their sections, and adds the global offset table if anything uses it.
    pub(super) fn gather(&self, parts: Vec<Part>, target: &Target) -> Vec<Section> {
        let mut sections = self.sections.clone();
        for (id, part) in (0..).map(SectionId).zip(parts).filter(|(_, part)| !part.bytes.is_empty()) {
            let (base, home) = (self.placement.base(id), self.home(id));
            let section = &mut sections[home];
            section.bytes.resize((base - section.address) as usize, 0);
            section.bytes.extend(part.bytes);
        }
        sections.extend(self.placement.offset_table(target));
        sections
    }
}
