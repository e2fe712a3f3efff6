//! Loads and stores: the flat table's fast path, and the ways round it.

use std::mem::offset_of;

use orrery_isa::Width::{W32, W64};
use orrery_isa::{Access, Size};
use orrery_memory::table::{self, Entry, INDEX_BITS};
use orrery_memory::{AccessKind, PAGE_BITS, PAGE_SIZE};

use super::assembler::{Alu, Assembler, Cc, Label, Rm, plain};
use super::emitter::{Emitter, reg};
use super::integer::{RORX, SHR};
use super::*;
use crate::allocate::{Located, Step};
use crate::ir::{Bank, Op, Span, Value};

#[derive(Clone, Copy)]
pub(super) struct Lookup {
    kind: AccessKind,
    length: u64,
    aligned: bool,
    /// From the current privilege's table to the one to look in.
    table: i32,
}

impl Lookup {
    pub(super) fn of(kind: AccessKind, access: Access, table: i32) -> Self {
        Self { kind, length: access.size.bytes(), aligned: access.aligned, table }
    }
}

/// Puts in `rdx` how far into a table the entry for `address` is.
pub(super) fn find_entry(asm: &mut Assembler, features: Features, address: Reg) {
    const ENTRY_BITS: u32 = size_of::<Entry>().ilog2();
    if features.modern {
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
    let tag = if lookup.kind == AccessKind::Write {
        offset_of!(Entry, write_tag)
    } else {
        offset_of!(Entry, read_tag)
    };
    asm.alu(Alu::Sub, W64, RAX, field(tag));
    let last = (PAGE_SIZE - lookup.length) as i32;
    if lookup.aligned {
        asm.test_immediate(W64, Rm::Reg(RAX), !last);
        asm.jump_if(!Cc::ZERO, missing);
    } else {
        asm.alu_immediate(Alu::Cmp, W64, Rm::Reg(RAX), last);
        asm.jump_if(Cc::ABOVE, missing);
    }
    field(offset_of!(Entry, addend))
}

impl<'a> Emitter<'a> {
    /// Puts the address in `rax`, and gives the register that has it soonest.
    fn address(&mut self, base: Reg, offset: i32) -> Reg {
        if offset == 0 {
            self.asm.load(W64, RAX, Rm::Reg(base));
            return base;
        }
        self.asm.lea(W64, RAX, Rm::At(base, offset));
        RAX
    }

    /// Emits `steps`, which start with `first`, twice: for a probe that hit, and, cold, for one that missed.
    pub(super) fn test_probe(&mut self, probe: Value, first: &Located, steps: &'a [Step]) {
        let span = if let Op::Probe(span) = self.instruction(first).op { Some(span) } else { None };
        let (register, steps) =
            if span.is_some() { (reg(first.result), &steps[1..]) } else { (reg(first.operands[1]), steps) };
        let done = self.asm.label();
        let missing = self.cold(move |emitter| {
            if span.is_some() {
                emitter.asm.load_constant(register, 0);
            }
            emitter.steps(steps, Some((probe, false)));
            emitter.asm.jump(done);
        });
        if let Some(span) = span {
            self.probe(span, register, reg(first.operands[0]), missing);
        } else {
            self.asm.test(W64, register, Rm::Reg(register));
            self.asm.jump_if(Cc::ZERO, missing);
        }
        self.steps(steps, Some((probe, true)));
        self.asm.bind(done);
    }

    fn probe(&mut self, span: Span, to: Reg, base: Reg, missing: Label) {
        if span.alignment > Size::B1 {
            self.asm.test_immediate(W32, Rm::Reg(base), span.alignment.bytes() as i32 - 1);
            self.asm.jump_if(!Cc::ZERO, missing);
        }
        let lookup = Lookup { kind: span.kind, length: span.length.into(), aligned: false, table: 0 };
        let address = self.address(base, span.offset);
        let addend = look_up(&mut self.asm, self.features, lookup, address, missing);
        self.asm.load(W64, to, addend);
    }

    pub(super) fn probed_access(&mut self, located: &Located, hit: bool) {
        let Some((kind, access, offset)) = self.instruction(located).op.access() else { return };
        let base = reg(located.operands[0]);
        if !hit {
            let site = self.output.add_site(self.job, located);
            let routines =
                [self.routines.lookup(self.uses_vectors, kind, access), self.routines.leave_bailed];
            let [lookup, bailed] = routines.map(|position| self.asm.label_at(position));
            self.address(base, offset);
            self.asm.load_constant(RDX, site.into());
            self.asm.call(lookup);
            self.asm.jump_if(Cc::BELOW, bailed);
        }
        self.move_data(
            located,
            Rm::Indexed(base, if hit { reg(located.operands[1]) } else { RDX }, 0, offset),
        );
    }

    pub(super) fn access(&mut self, located: &'a Located) {
        let Some((kind, access, offset)) = self.instruction(located).op.access() else { return };
        let (base, resume) = (reg(located.operands[0]), self.asm.label());
        let bailed = self.asm.label_at(self.routines.leave_bailed);

        let missing = self.cold(move |emitter| {
            emitter.call_site(located);
            emitter.asm.jump_if(!Cc::BELOW, resume);
            emitter.asm.jump(bailed);
        });
        let mode = self.job.key.mode;
        let [own, other] =
            [mode.privilege(), access.privilege(mode)].map(|privilege| table::position(privilege, 0) as i32);
        let lookup = Lookup::of(kind, access, (other - own) * size_of::<Entry>() as i32);
        let address = self.address(base, offset);
        let addend = look_up(&mut self.asm, self.features, lookup, address, missing);
        self.asm.load(W64, RDX, addend);
        self.asm.bind(resume);
        self.move_data(located, Rm::Indexed(base, RDX, 0, offset));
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
