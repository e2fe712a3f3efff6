//! A translation as a debugger wants it: whatever the privilege, and in words.

use orrery_isa::inspect::{Walk, size_in_words};
use orrery_memory::{AccessKind, Privilege};

use super::{KSEG0, KSEG3, SSEG, Segment, USEG_END, XKPHYS, XKSEG, XSSEG, segment};
use crate::{Cp0, Mips, status};

const KSEG1: u64 = 0xffff_ffff_a000_0000;

/// The segment's name, and who may use it.
fn segment_name(address: u64) -> (&'static str, &'static str) {
    match address {
        ..USEG_END => ("useg", "programs"),
        USEG_END..XSSEG => ("xuseg", "64-bit programs"),
        XSSEG..XKPHYS => ("xsseg", "a 64-bit supervisor"),
        XKPHYS..XKSEG => ("xkphys", "a 64-bit kernel"),
        XKSEG..KSEG0 => ("xkseg", "a 64-bit kernel"),
        KSEG0..KSEG1 => ("kseg0", "the kernel, through the caches"),
        KSEG1..SSEG => ("kseg1", "the kernel, bypassing the caches"),
        SSEG..KSEG3 => ("sseg", "the supervisor"),
        KSEG3.. => ("kseg3", "the kernel"),
    }
}

impl Mips {
    /// The address as the core would hold it, and its segment were every segment allowed.
    fn any_segment(&self, address: u64) -> (u64, Option<Segment>) {
        let status = self[Cp0::Status];
        let is_narrow = status & status::UX == 0 && address >> 32 == 0;
        let address = if is_narrow { address as i32 as u64 } else { address };
        (address, segment(address, Privilege::Kernel, status | status::UX | status::SX | status::KX))
    }

    pub(crate) fn locate(&self, address: u64) -> Option<u64> {
        match self.any_segment(address) {
            (address, Some(Segment::Mapped)) => Some(self.look_up(address, AccessKind::Read).ok()?.0),
            (_, Some(Segment::Unmapped { physical })) => Some(physical),
            (_, None) => None,
        }
    }

    pub(crate) fn explain(&self, address: u64) -> Walk {
        let mut walk = Walk { steps: Vec::new(), physical: self.locate(address) };
        let (address, Some(kind)) = self.any_segment(address) else {
            walk.note("Segment", None, "The address is in no segment: an address error.");
            return walk;
        };
        let (name, users) = segment_name(address);
        let how = match kind {
            Segment::Mapped => "The TLB maps it",
            Segment::Unmapped { .. } if address < USEG_END => "While Status.ERL is set, it is not mapped",
            Segment::Unmapped { .. } => "It is not mapped: its low bits are the physical address",
        };
        walk.note("Segment", None, format!("The address is in {name}, which is for {users}. {how}."));
        if segment(address, self.registers.mode.privilege(), self[Cp0::Status]).is_none() {
            let meaning = "In its present mode the core may not use this segment: an address error.";
            walk.note("Status", Some(self[Cp0::Status]), meaning);
        }
        if matches!(kind, Segment::Mapped) {
            self.explain_tlb(address, &mut walk);
        }
        if walk.physical.is_some() {
            walk.note("Physical address", walk.physical, "This goes to the bus.");
        }
        walk
    }

    fn explain_tlb(&self, address: u64, walk: &mut Walk) {
        let asid = self.asid();
        let Some(index) = self.tlb.find(address, asid) else {
            let meaning = format!(
                "No entry matches this page and ASID {asid}: a TLB refill exception, whose handler looks \
                 the page up in the kernel's own tables."
            );
            return walk.note("TLB", None, meaning);
        };
        let entry = self.tlb.entry(index);
        let offset_bits = entry.page_mask().count_ones() + 12;
        let owner = if entry.lo()[0] & 1 != 0 { "every ASID".into() } else { format!("ASID {asid}") };
        let meaning =
            format!("It matches, and maps a pair of {} pages for {owner}.", size_in_words(offset_bits));
        walk.note(format!("TLB entry {index}"), Some(entry.hi()), meaning);

        let (half, page) = ((address >> offset_bits & 1) as usize, entry.page(address));
        let offset = address % (1 << offset_bits);
        let state = match (page.valid, page.dirty) {
            (false, _) => "V is clear: a TLB invalid exception".into(),
            (true, dirty) => format!(
                "Its frame is at {:#x}, and the offset is {offset:#x}. D is {}",
                page.physical - offset,
                if dirty {
                    "set, so it may be written"
                } else {
                    "clear, so a store raises a TLB modified exception"
                },
            ),
        };
        let meaning =
            format!("Address bit {offset_bits} chooses the {} page. {state}.", ["even", "odd"][half]);
        walk.note(format!("EntryLo{half}"), Some(entry.lo()[half]), meaning);
    }
}

#[cfg(test)]
mod tests {
    use orrery_isa::World;
    use orrery_isa::inspect::{Inspect, Register};
    use orrery_memory::{Layout, Memory};

    use crate::{Config, Mips};

    fn index(list: &[Register], name: &str) -> usize {
        list.iter().position(|register| register.is_called(name)).expect(name)
    }

    #[test]
    fn a_walk_follows_the_registers_and_the_tlb() {
        let (mut mips, mut memory) =
            (Mips::new(Config::default()), Memory::new(Layout::flat(0, 4096)).unwrap());
        assert_eq!([Mips::register_list(), Mips::o32_register_list()].map(|list| index(list, "t0")), [12, 8]);
        let staged = [
            ("status", 0x10),
            ("entryhi", 0x40_0005),
            ("pagemask", 0x6000),
            ("entrylo1", 0x2002),
            ("index", 3),
        ];
        for (name, value) in staged {
            let world = &mut World { memory: &mut memory, now: 0, instructions: 0 };
            mips.write_register(index(Mips::register_list(), name), value, world);
        }
        mips.write_indexed_tlb(&mut memory);
        let outline = |address| {
            let walk = mips.walk(address, &memory);
            (walk.physical, walk.steps.iter().map(|step| &*step.title).collect::<Vec<_>>().join(", "))
        };
        assert_eq!(
            outline(0x40_5678),
            (Some(0x8_1678), "Segment, TLB entry 3, EntryLo1, Physical address".into())
        );
        assert_eq!(outline(0x40_1678), (None, "Segment, TLB entry 3, EntryLo0".into()));
        assert_eq!(outline(0x50_0000), (None, "Segment, TLB".into()));
        assert_eq!(outline(0xa000_1234), (Some(0x1234), "Segment, Status, Physical address".into()));
    }
}
