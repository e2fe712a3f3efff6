//! A region as text, for people.

use std::fmt;

use orrery_isa::Guest;

use crate::cache::Region;
use crate::frontend::Plan;
use crate::ir::Variable;
use crate::{Jit, Key, x64};

pub struct Listing {
    pub key: Key,
    pub guest: Vec<(u64, String)>,
    pub ir: String,
    /// Host instructions, by position in the code buffer.
    pub hot: Vec<(usize, String)>,
    pub cold: Vec<(usize, String)>,
}

impl<G: Guest> Jit<G> {
    /// Where each region's code is in the host's address space, and the guest address that it starts
    /// at. That includes dead regions, until the buffer is emptied.
    pub fn code_map(&self) -> impl Iterator<Item = (std::ops::Range<usize>, u64)> {
        let address = |position: u32| self.cache.buffer.address(position as usize);
        self.cache
            .regions
            .iter()
            .map(move |region| (address(region.code.start)..address(region.code.end), region.key.pc))
    }

    /// Each live region, oldest first.
    pub fn listings(&self) -> impl Iterator<Item = Listing> {
        // A builder of its own leaves `self` untouched, and gives the same IR as the first time.
        let mut compiler = self.compiler.duplicate();
        self.cache.regions.iter().filter_map(move |region @ Region { key, code, cold_start, .. }| {
            let plan = region.plan.as_deref()?;
            let host = |from: u32, to: u32| {
                x64::disassemble(&self.cache.buffer.bytes()[from as usize..to as usize], from as usize)
            };
            Some(Listing {
                key: *key,
                guest: guest_code::<G>(plan),
                ir: compiler.build(plan)?.print(Variable::name::<G>),
                hot: host(code.start, *cold_start),
                cold: host(*cold_start, code.end),
            })
        })
    }
}

fn guest_code<G: Guest>(plan: &Plan) -> Vec<(u64, String)> {
    let words =
        plan.nodes.iter().flat_map(|node| [(node.pc, Some(node.word)), (node.pc.wrapping_add(4), node.slot)]);
    let mut lines: Vec<_> =
        words.filter_map(|(pc, word)| Some((pc, G::table().disassemble(word?.bits, pc)))).collect();
    lines.sort();
    lines.dedup();
    lines
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "region {:#x}, {:?} mode {:#x}",
            self.key.pc,
            self.key.mode.privilege(),
            self.key.mode.bits()
        )?;
        writeln!(f, "guest:")?;
        self.guest.iter().try_for_each(|(pc, text)| writeln!(f, "    {pc:x}  {text}"))?;
        write!(f, "ir:\n{}", self.ir)?;
        for (title, code) in [("host:", &self.hot), ("host, cold:", &self.cold)] {
            writeln!(f, "{title}")?;
            code.iter().try_for_each(|(position, text)| writeln!(f, "    {position:x}  {text}"))?;
        }
        Ok(())
    }
}
