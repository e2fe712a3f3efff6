//! Loads and stores: the flat table's fast path, and the ways round it.

use std::mem::offset_of;

use orrery_isa::Size;
use orrery_isa::Width::W64;
use orrery_memory::PAGE_BITS;
use orrery_memory::table::{Entry, INDEX_BITS};

use super::assembler::{Cc, Transfer};
use super::opcodes::*;
use super::*;
use crate::allocate::Located;
use crate::ir::{Op, Span};

const ADDEND: usize = offset_of!(Entry, addend);
const _: () = assert!(
    offset_of!(Entry, read_tag) + 8 == ADDEND && ADDEND + 8 == offset_of!(Entry, write_tag),
    "one instruction loads a tag and the addend"
);

/// Points `x17` at the entry for `address`.
pub(super) fn find_entry(asm: &mut Assembler, address: Reg) {
    asm.bitfield(UBFM, W64, X17, address, PAGE_BITS, PAGE_BITS + INDEX_BITS - 1);
    asm.shifted(ADD | WIDE, X17, TABLE, X17, size_of::<Entry>().ilog2());
}

/// Uses `x17` and `tag`. It writes `addend` even if it misses.
pub(super) fn look_up(
    asm: &mut Assembler,
    lookup: Lookup,
    address: Reg,
    [tag, addend]: [Reg; 2],
    missing: Label,
) {
    find_entry(asm, address);
    if lookup.table != 0 {
        asm.with_constant(ADD, W64, X17, X17, lookup.table as u64);
    }
    let both = if lookup.tag < ADDEND { [tag, addend] } else { [addend, tag] };
    asm.pair(Bank::Int, true, both, X17, lookup.tag.min(ADDEND));
    asm.op(SUB | WIDE, tag, address, tag);
    let (opcode, limit, fails) =
        if lookup.aligned { (ANDS, !lookup.last, !Cc::EQUAL) } else { (SUBS, lookup.last, Cc::ABOVE) };
    asm.with_constant(opcode, W64, ZERO, tag, limit);
    asm.jump_if(fails, missing);
}

impl<'a> Memory<'a> for Emitter<'a> {
    fn access(&mut self, located: &'a Located) {
        let Some((kind, access, offset)) = self.instruction(located).op.access() else { return };
        let resume = self.asm.label();
        let missing = self.cold(move |emitter| {
            emitter.call_site(located);
            emitter.jump(resume);
        });
        let address = self.address(reg(located.operands[0]), offset);
        look_up(
            &mut self.asm,
            Lookup::of(kind, access, self.job.table_for(access)),
            address,
            [X30, X17],
            missing,
        );
        self.asm.bind(resume);
        self.move_data(located, |asm, transfer, data| asm.transfer_indexed(transfer, data, address, X17));
    }

    fn probe(&mut self, span: Span, to: Reg, base: Reg, missing: Label) {
        if span.alignment > Size::B1 {
            self.asm.with_constant(ANDS, W64, ZERO, base, span.alignment.bytes() - 1);
            self.asm.jump_if(!Cc::EQUAL, missing);
        }
        let address = self.address(base, span.offset);
        let addend = if to == address { X17 } else { to };
        look_up(&mut self.asm, Lookup::new(span.kind, span.length.into()), address, [X30, addend], missing);
        self.asm.copy(Bank::Int, to, addend);
    }

    fn mark_missed(&mut self, probe: Reg) {
        self.asm.load_constant(probe, 0);
    }

    fn branch_if_missed(&mut self, probe: Reg, missing: Label) {
        self.asm.reach(CBZ | WIDE, probe, missing);
    }

    fn probed_access(&mut self, located: &Located, hit: bool) {
        let instruction = self.instruction(located);
        let Some((kind, access, offset)) = instruction.op.access() else { return };
        let ([base, probe], values) =
            ([0, 1].map(|at| reg(located.operands[at])), [0, 1].map(|at| instruction.operands[at]));
        if !hit {
            let address = self.address(base, offset);
            self.asm.copy(Bank::Int, X16, address);
            self.call_with_site(located, self.job.routines.lookup(self.uses_vectors, kind, access));
            self.move_data(located, |asm, transfer, data| asm.transfer_indexed(transfer, data, X16, X17));
        } else if offset == 0 {
            self.move_data(located, |asm, transfer, data| asm.transfer_indexed(transfer, data, base, probe));
        } else {
            if self.summed.replace(values) != Some(values) {
                self.asm.op(ADD | WIDE, SUM, base, probe);
            }
            self.move_data(located, |asm, transfer, data| asm.transfer(transfer, data, SUM, offset));
        }
    }
}

impl Emitter<'_> {
    /// The register that has the sum: `base` or `x16`.
    fn address(&mut self, base: Reg, offset: i32) -> Reg {
        if offset == 0 {
            return base;
        }
        self.asm.with_constant(ADD, W64, X16, base, offset as u64);
        X16
    }

    fn move_data(&mut self, located: &Located, emit: impl FnOnce(&mut Assembler, Transfer, Reg)) {
        let instruction = self.instruction(located);
        match (instruction.op, instruction.result) {
            (Op::Load(access, _), Some(bank)) => {
                let transfer = Transfer::new(bank, access.size);
                let is_signed = access.signed && bank == Bank::Int;
                emit(
                    &mut self.asm,
                    if is_signed { transfer.load_signed() } else { transfer.load() },
                    reg(located.result),
                );
            }
            (Op::Store(access, _), _) => {
                let data = self.operand(located.operands[2], X30);
                emit(
                    &mut self.asm,
                    Transfer::new(self.job.ir.bank(instruction.operands[2]), access.size),
                    data,
                );
            }
            _ => {}
        }
    }
}
