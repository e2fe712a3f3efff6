//! Loads and stores: the flat table's fast path, and the ways round it.

use std::mem::offset_of;

use orrery_isa::Size;
use orrery_isa::Width::{W32, W64};
use orrery_memory::PAGE_BITS;
use orrery_memory::table::{Entry, INDEX_BITS};

use super::assembler::{Alu, Cc, Rm, plain};
use super::integer::{RORX, SHR};
use super::*;
use crate::allocate::Located;
use crate::ir::{Op, Span};

/// Puts in `rdx` how far into a table the entry for `address` is.
pub(super) fn find_entry(asm: &mut Assembler, features: Features, address: Reg) {
    const ENTRY_BITS: u32 = size_of::<Entry>().ilog2();
    if features.avx2 {
        asm.vex(RORX, W32, RDX, 0, Rm::Reg(address));
    } else {
        asm.load(W32, RDX, Rm::Reg(address));
        asm.op(plain(0xc1), W32, SHR, Rm::Reg(RDX));
    }
    asm.immediate((PAGE_BITS - ENTRY_BITS) as u8);
    asm.alu_immediate(Alu::And, W32, Rm::Reg(RDX), ((1 << INDEX_BITS) - 1) << ENTRY_BITS);
}

/// Looks up the address that is in both `rax` and `address`, and gives the place of its addend.
pub(super) fn look_up(
    asm: &mut Assembler,
    features: Features,
    lookup: Lookup,
    address: Reg,
    missing: Label,
) -> Rm {
    find_entry(asm, features, address);
    let field = |offset: usize| Rm::Indexed(TABLE, RDX, 0, lookup.table + offset as i32);
    asm.alu(Alu::Sub, W64, RAX, field(lookup.tag));
    let last = lookup.last as i32;
    if lookup.aligned {
        asm.test_immediate(W64, Rm::Reg(RAX), !last);
        asm.jump_if(!Cc::ZERO, missing);
    } else {
        asm.alu_immediate(Alu::Cmp, W64, Rm::Reg(RAX), last);
        asm.jump_if(Cc::ABOVE, missing);
    }
    field(offset_of!(Entry, addend))
}

impl<'a> Memory<'a> for Emitter<'a> {
    fn probe(&mut self, span: Span, to: Reg, base: Reg, missing: Label) {
        if span.alignment > Size::B1 {
            self.asm.test_immediate(W32, Rm::Reg(base), span.alignment.bytes() as i32 - 1);
            self.asm.jump_if(!Cc::ZERO, missing);
        }
        let lookup = Lookup::new(span.kind, span.length.into());
        let address = self.address(base, span.offset);
        let addend = look_up(&mut self.asm, self.job.features, lookup, address, missing);
        self.asm.load(W64, to, addend);
    }

    fn mark_missed(&mut self, probe: Reg) {
        self.asm.load_constant(probe, 0);
    }

    fn branch_if_missed(&mut self, probe: Reg, missing: Label) {
        self.asm.test(W64, probe, Rm::Reg(probe));
        self.asm.jump_if(Cc::ZERO, missing);
    }

    fn probed_access(&mut self, located: &Located, hit: bool) {
        let Some((kind, access, offset)) = self.instruction(located).op.access() else { return };
        let base = reg(located.operands[0]);
        if !hit {
            let (site, routines) = (self.add_site(located), self.job.routines);
            self.address(base, offset);
            self.asm.load_number(RDX, site.into(), Relocated::FirstSite);
            self.asm.call(routines.lookup(self.uses_vectors, kind, access));
            self.asm.jump_if(Cc::BELOW, Label::Routine(routines.leave_bailed));
        }
        self.move_data(
            located,
            Rm::Indexed(base, if hit { reg(located.operands[1]) } else { RDX }, 0, offset),
        );
    }

    fn access(&mut self, located: &'a Located) {
        let Some((kind, access, offset)) = self.instruction(located).op.access() else { return };
        let (base, resume) = (reg(located.operands[0]), self.asm.label());
        let missing = self.cold(move |emitter| {
            emitter.call_site(located);
            emitter.asm.jump_if(!Cc::BELOW, resume);
            emitter.asm.jump(Label::Routine(emitter.job.routines.leave_bailed));
        });
        let lookup = Lookup::of(kind, access, self.job.table_for(access));
        let address = self.address(base, offset);
        let addend = look_up(&mut self.asm, self.job.features, lookup, address, missing);
        self.asm.load(W64, RDX, addend);
        self.asm.bind(resume);
        self.move_data(located, Rm::Indexed(base, RDX, 0, offset));
    }
}

impl Emitter<'_> {
    /// Puts the address in `rax`, and gives the register that has it soonest.
    fn address(&mut self, base: Reg, offset: i32) -> Reg {
        if offset == 0 {
            self.asm.load(W64, RAX, Rm::Reg(base));
            return base;
        }
        self.asm.lea(W64, RAX, Rm::At(base, offset));
        RAX
    }

    fn move_data(&mut self, located: &Located, place: Rm) {
        let (instruction, value) = (self.instruction(located), located.operands[2]);
        match instruction.op {
            Op::Load(access, _) if instruction.result == Some(Bank::Vector) => {
                self.load_vector(access.size, reg(located.result), place)
            }
            Op::Load(access, _) => {
                self.asm.load_extended(access.size, access.signed, reg(located.result), place)
            }
            Op::Store(access, _) if self.job.ir.bank(instruction.operands[2]) == Bank::Vector => {
                self.store_vector(access.size, place, reg(value));
            }
            Op::Store(access, _) => self.store(access.size, place, self.source(value)),
            _ => {}
        }
    }
}
