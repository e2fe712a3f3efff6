//! What a board must obey beyond its syntax.

use orrery_bus::{MAX_CORES, Range, Space};
use orrery_memory::{Layout, PAGE_MASK};

use super::{Architecture, Board, CLOCK_HZ, CORE, FileError, Name, Part, Region, Size, Store, Text};
use crate::{Chip, fw_cfg};

/// The most regions, devices or wires. Each access and each interrupt scans them.
const MAX_ITEMS: usize = 256;

impl Board {
    pub(super) fn check(&self, text: &Text) -> Result<(), FileError> {
        let counts =
            [("memory", self.memory.len()), ("devices", self.devices.len()), ("wires", self.wires.len())];
        if let Some((list, count)) = counts.into_iter().find(|&(_, count)| count > MAX_ITEMS) {
            return Err(
                text.error_at_word(list, format!("`{list}` has {count} items, and the limit is {MAX_ITEMS}"))
            );
        }
        let at = |name| move |cause| text.error_at(name, cause);
        for region in &self.memory {
            check_region(region).map_err(at(&region.name))?;
        }
        for (index, part) in self.devices.iter().enumerate() {
            check_part(part, &self.devices[..index]).map_err(at(&part.name))?;
        }
        self.check_overlaps().map_err(|(name, cause)| text.error_at(name, cause))?;
        let (core_inputs, core_outputs) = match self.architecture {
            Architecture::Arm => (2, 3),
            Architecture::Mips => (8, 0),
        };
        for wire in &self.wires {
            self.check_pin(&wire.from, "output", core_outputs, Chip::outputs).map_err(at(&wire.from.0))?;
            self.check_pin(&wire.to, "input", core_inputs, Chip::inputs).map_err(at(&wire.to.0))?;
        }
        if let Some(name) = &self.console
            && !self.known_part(name).map_err(at(name))?.chip.can_be_console()
        {
            return Err(text.error_at(
                name,
                format!("`{name}` cannot be the console, as it is not a UART or a terminal"),
            ));
        }
        self.check_settings().map_err(|(field, cause)| text.error_at_word(&format!("{field}:"), cause))
    }

    /// Checks what a user can change without a new file. An error is a field's name and a cause.
    pub fn check_settings(&self) -> Result<(), (&'static str, String)> {
        let Self { name, ram, clock_hz, .. } = self;
        self.devices.iter().try_for_each(|part| part.chip.check()).map_err(|cause| ("devices", cause))?;
        self.check_overlaps().map_err(|(_, cause)| ("devices", cause))?;
        self.check_files().map_err(|cause| ("fw_cfg", cause))?;
        let most = Size(self.capacity(Store::Ram).min(Layout::MAX_SIZE.saturating_sub(self.other_memory())));
        if ram.0 == 0 || ram.0 & PAGE_MASK != 0 {
            Err((
                "ram",
                format!("{ram} of memory will not do: give a whole number of 4 KiB pages, such as 512M"),
            ))
        } else if *ram > most {
            Err(("ram", format!("{ram} of memory is more than the {most} that `{name}` has room for")))
        } else if !CLOCK_HZ.contains(clock_hz) {
            Err(("clock_hz", format!("a clock of {clock_hz} Hz is outside the range of 1 MHz to 100 GHz")))
        } else if !(1..=MAX_CORES).contains(&self.cores) {
            Err(("cores", format!("a board has from 1 to {MAX_CORES} cores, not {}", self.cores)))
        } else if self.cores > 1 && self.architecture == Architecture::Mips {
            Err(("cores", "a MIPS board has only one core".into()))
        } else if self.big_endian && self.architecture == Architecture::Arm {
            Err(("big_endian", "only a MIPS core can be big-endian".into()))
        } else if self.tlb_entries.is_some() && self.architecture == Architecture::Arm {
            Err(("tlb_entries", "only a MIPS core's TLB has a size to set".into()))
        } else if let Some(entries @ (0 | 65..)) = self.tlb_entries {
            Err(("tlb_entries", format!("a TLB has from 1 to 64 entries, not {entries}")))
        } else {
            self.display.map_or(Ok(()), |display| display.check()).map_err(|cause| ("display", cause))
        }
    }

    fn check_files(&self) -> Result<(), String> {
        let most = fw_cfg::NAME_LENGTH;
        match self.fw_cfg.keys().find(|name| !(1..=most).contains(&name.len())) {
            Some(name) => Err(format!("a file of fw_cfg has a name of 1 to {most} bytes, unlike `{name}`")),
            None if self.fw_cfg.len() > MAX_ITEMS => Err(format!("fw_cfg has room for {MAX_ITEMS} files")),
            None if !self.fw_cfg.is_empty() && self.devices.iter().all(|part| part.chip != Chip::FwCfg) => {
                Err(format!("`{}` has no fw_cfg to hold files", self.name))
            }
            None => Ok(()),
        }
    }

    fn check_overlaps(&self) -> Result<(), (&Name, String)> {
        let regions = self.memory.iter().map(|region| {
            (&region.name, Range { space: Space::System, start: region.base, length: region.size.0 })
        });
        let banks = self.devices.iter().flat_map(|part| part.ranges().map(move |range| (&part.name, range)));
        let all: Vec<_> = regions.chain(banks).collect();
        for (index, &(name, range @ Range { start, length, .. })) in all.iter().enumerate() {
            if start.checked_add(length).is_none() {
                return Err((name, format!("`{name}` runs past the end of the address space")));
            }
            if let Some((other, taken)) = all[..index].iter().find(|(_, taken)| taken.overlaps(&range)) {
                let (first, last) = (taken.start, taken.start + taken.length - 1);
                return Err((
                    name,
                    format!("`{name}` at {start:#x} overlaps `{other}`, at {first:#x} to {last:#x}"),
                ));
            }
        }
        Ok(())
    }

    fn known_part(&self, name: &str) -> Result<&Part, String> {
        self.part(name).ok_or_else(|| format!("there is no device named `{name}`"))
    }

    fn check_pin(
        &self,
        (name, pin): &(Name, u32),
        kind: &str,
        of_core: u32,
        of_chip: fn(Chip) -> u32,
    ) -> Result<(), String> {
        match if **name == *CORE { of_core } else { of_chip(self.known_part(name)?.chip) } {
            0 => Err(format!("`{name}` has no {kind}s")),
            pins if *pin >= pins => Err(format!("`{name}` has no {kind} {pin}: its last is {}", pins - 1)),
            _ => Ok(()),
        }
    }
}

fn check_region(Region { name, store, base, size, offset }: &Region) -> Result<(), String> {
    let most = Size(if *store == Store::Ram { Layout::MAX_SIZE } else { 1 << 30 });
    if size.0 == 0 || (base | size.0 | offset) & PAGE_MASK != 0 {
        Err(format!("`{name}` must be one or more whole 4 KiB pages"))
    } else if offset.saturating_add(size.0) > most.0 {
        Err(format!("`{name}` reaches past the limit of {most}"))
    } else {
        Ok(())
    }
}

fn check_part(Part { name, chip, space, at, .. }: &Part, earlier: &[Part]) -> Result<(), String> {
    let banks = chip.banks(*space).len();
    if **name == *CORE || earlier.iter().any(|part| *part.name == **name) {
        Err(format!("the name `{name}` is already taken"))
    } else if at.len() != banks {
        Err(format!(
            "`{name}` needs {banks} in `at`, one address for each bank of registers, but has {}",
            at.len()
        ))
    } else if let Some(only) = chip.only_space().filter(|only| only != space) {
        Err(format!("`{name}` must be in the space {only:?}"))
    } else if chip.is_virtio() && !matches!(space, Space::System | Space::PciConfig) {
        Err(format!("`{name}` must be in the space System, for MMIO, or PciConfig"))
    } else if chip.memory() != 0 && *chip != Chip::Gd5446 && at.iter().any(|start| start & PAGE_MASK != 0) {
        Err(format!("`{name}` is memory, so it must start on a 4 KiB boundary"))
    } else {
        chip.check()
    }
}
