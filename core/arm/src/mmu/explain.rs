//! A translation, in words.

use orrery_isa::inspect::{Walk, WalkStep, size_in_words};
use orrery_memory::{Memory, Permissions, Privilege};

use super::descriptor::Mapping;
use super::flat;
use super::walk::{Lookup, Region};
use crate::slots::{MAIR_EL1, SCTLR_EL1, TCR_EL1};
use crate::system::sctlr;
use crate::{Arm, Fault};

impl Arm {
    pub(crate) fn explain(&self, tagged: u64, memory: &Memory) -> Walk {
        let (mut walk, address) = (Walk::default(), self.untagged(tagged));
        if address != tagged {
            walk.note("Tag", Some(tagged >> 56), "TCR_EL1.TBI is set, so the top byte is ignored.");
        }
        if !self.mmu_enabled() {
            walk.physical = flat(address).ok();
            let fault =
                if walk.physical.is_some() { "" } else { " This one is too large: an address size fault." };
            let meaning =
                format!("SCTLR_EL1.M is clear, so the MMU is off and addresses are physical.{fault}");
            walk.note("MMU", Some(self.registers[SCTLR_EL1]), meaning);
            return walk;
        }
        let Ok(region) = Region::of(address, &self.registers) else {
            let meaning = "The address is between the lower and upper ranges that TCR_EL1.T0SZ and T1SZ set: \
                           a translation fault.";
            walk.note("Range", Some(self.registers[TCR_EL1]), meaning);
            return walk;
        };
        let in_tables = explain_tables(&region, address, memory, &mut walk);
        let in_tlb = self.tlb.find(address, self.registers.space as u16);
        if let Some(cached) = in_tlb.filter(|&cached| Some(cached) != in_tables) {
            let meaning = "The TLB still holds an older translation, which wins until a tlbi removes it.";
            walk.note("TLB", Some(cached.physical(address)), meaning);
        }
        if let Some(mapping) = in_tlb.or(in_tables) {
            walk.physical = Some(mapping.physical(address));
            walk.note("Physical address", walk.physical, self.describe(mapping, address));
        }
        walk
    }

    fn describe(&self, mapping: Mapping, address: u64) -> String {
        let rights = |privilege| {
            let Permissions { read, write, execute } = mapping.permissions(privilege);
            let execute = execute && !(write && self.registers[SCTLR_EL1] & sctlr::WXN != 0);
            let verbs = [(read, "read"), (write, "write"), (execute, "execute")];
            let verbs: Vec<_> = verbs.into_iter().filter_map(|(may, verb)| may.then_some(verb)).collect();
            if verbs.is_empty() { "nothing".into() } else { verbs.join(", ") }
        };
        format!(
            "The low {} bits, {:#x}, are the offset. It is {} memory, mapped for {}. EL1 may: {}. EL0 may: {}.",
            mapping.size_bits(),
            address % (1 << mapping.size_bits()),
            if mapping.is_device(self.registers[MAIR_EL1]) { "device" } else { "normal" },
            if mapping.is_global() { "every ASID".into() } else { format!("ASID {}", self.registers.space) },
            rights(Privilege::Kernel),
            rights(Privilege::User),
        )
    }
}

fn explain_tables(region: &Region, address: u64, memory: &Memory, walk: &mut Walk) -> Option<Mapping> {
    let (number, half) = if region.upper { (1, "upper") } else { (0, "lower") };
    let meaning = format!(
        "The address is in the {half} range, of {} in pages of {}. This register points to its first table.",
        size_in_words(region.address_bits()),
        size_in_words(region.granule_bits()),
    );
    walk.note(format!("TTBR{number}_EL1"), Some(region.ttbr), meaning);
    let outcome = region.walk_noting(address, memory, |lookup| walk.steps.push(explain_level(&lookup)));
    let cause = match outcome {
        Ok(mapping) => return Some(mapping),
        Err(_) if region.walks_disabled() => {
            format!("TCR_EL1.EPD{number} forbids walks: a translation fault.")
        }
        Err(Fault::AddressSize(_)) => "That is beyond what TCR_EL1.IPS allows: an address size fault.".into(),
        Err(Fault::AccessFlag(_)) => "The entry's AF bit is clear: an access flag fault.".into(),
        Err(Fault::ExternalOnWalk(_)) => "No memory holds that table: an external abort.".into(),
        Err(_) => "Nothing is mapped here: a translation fault.".into(),
    };
    walk.note("Fault", None, cause);
    None
}

fn explain_level(lookup: &Lookup) -> WalkStep {
    let &Lookup { level, ref bits, table, index, descriptor } = lookup;
    let size = size_in_words(bits.start);
    let found = match (descriptor & 3, bits.start) {
        (3, _) if level < 3 => "points to the next table".into(),
        (3, _) => format!("maps a page of {size}"),
        (1, 21 | 29 | 30) => format!("maps a block of {size}"),
        _ => "is not valid".into(),
    };
    WalkStep {
        title: format!("Level {level} table"),
        address: Some(table + 8 * index),
        value: Some(descriptor),
        meaning: format!(
            "Address bits {} to {} choose entry {index} of the table at {table:#x}. It {found}.",
            bits.end - 1,
            bits.start
        ),
    }
}
