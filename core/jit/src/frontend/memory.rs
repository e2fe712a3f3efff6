//! Addresses, and the sharing of one page lookup between accesses from the same base.

use orrery_isa::{Access, Binary, Guest, Size, Width};
use orrery_memory::{AccessKind, PAGE_MASK};

use super::builder::{Builder, Int};
use crate::ir::{Bank, Op, Span, Value};

/// A wider span would cross a page so often that its probe cost more than it saved.
const MAX_SPAN: i64 = 192;
/// How many lookups stay on offer. Each one that is shared holds a register.
const REMEMBERED: usize = 4;
const MAX_OFFSET: i64 = 1 << 24;

/// A probe that later accesses may share. It is removed as dead if none does.
#[derive(Clone, Copy)]
pub(super) struct Lookup {
    /// The probe's base is `root` plus `distance`.
    root: Int,
    distance: i64,
    /// The access that it was made for is the next instruction.
    probe: usize,
}

fn small(constant: u64) -> Option<i64> {
    Some(constant as i64).filter(|offset| offset.unsigned_abs() < MAX_OFFSET as u64)
}

impl<G: Guest> Builder<G> {
    /// The base, probe and offset for the access that is pushed next.
    pub(super) fn address(&mut self, kind: AccessKind, access: Access, address: Int) -> (Value, Value, i32) {
        let (base, offset) = match (address, self.fresh(address)) {
            (Int::Constant(address), _) => {
                (self.push_int(Op::Copy, [(address & !PAGE_MASK).into()]), (address & PAGE_MASK) as i64)
            }
            (_, Some((Op::Binary(Binary::Add, Width::W64), base, Int::Constant(offset)))) => {
                small(offset).map_or((address, 0), |offset| (base, offset))
            }
            _ => (address, 0),
        };
        let base = self.value_of(base);
        let shareable = self.optimisations.share_lookups && !access.unprivileged;
        let probe = if shareable { self.share(kind, access, base, offset) } else { Value::NONE };
        (base, probe, offset as i32)
    }

    /// Writes `value` as a root plus a distance.
    fn trace(&self, mut value: Value) -> (Int, i64) {
        let mut distance = 0;
        while let Some(definition) = self.ir.definition(value) {
            let [a, b, ..] = definition.operands;
            match (definition.op, self.ir.constant(b).and_then(small)) {
                (Op::Copy, _) => value = a,
                (Op::Binary(Binary::Add, Width::W64), Some(step)) => (value, distance) = (a, distance + step),
                _ => break,
            }
        }
        (self.int_of(value), distance)
    }

    fn share(&mut self, kind: AccessKind, access: Access, base: Value, offset: i64) -> Value {
        let (root, distance) = self.trace(base);
        let alignment = if access.aligned { access.size } else { Size::B1 };
        let wanted = |offset: i64| {
            let usable = offset.abs() < MAX_OFFSET && offset % alignment.bytes() as i64 == 0;
            usable.then_some(Span {
                kind,
                offset: offset as i32,
                length: access.size.bytes() as u16,
                alignment,
            })
        };
        for index in (0..self.path.lookups.len()).rev() {
            let lookup = self.path.lookups[index];
            if lookup.root == root
                && let Some(span) = wanted(distance - lookup.distance + offset)
                && self.widen(lookup.probe, span)
            {
                self.path.lookups[index..].rotate_left(1);
                self.ir.instructions[lookup.probe + 1].operands[1] = Value::of(lookup.probe);
                return Value::of(lookup.probe);
            }
        }
        if let Some(span) = wanted(offset) {
            if self.path.lookups.len() == REMEMBERED {
                self.path.lookups.remove(0);
            }
            self.path.lookups.push(Lookup { root, distance, probe: self.ir.instructions.len() });
            self.push(Op::Probe(span), &[base], Some(Bank::Int));
        }
        Value::NONE
    }

    fn widen(&mut self, probe: usize, wanted: Span) -> bool {
        let Op::Probe(span) = &mut self.ir.instructions[probe].op else { return false };
        let end = |span: &Span| i64::from(span.offset) + i64::from(span.length);
        let offset = span.offset.min(wanted.offset);
        let length = end(span).max(end(&wanted)) - i64::from(offset);
        let kind = if wanted.kind == AccessKind::Write { wanted.kind } else { span.kind };
        let alignment = span.alignment.max(wanted.alignment);
        // Asking more for the sake of an access that may not happen could make the probe always fail.
        let is_certain = probe >= self.block_start;
        let fits = length <= MAX_SPAN && (is_certain || (kind, alignment) == (span.kind, span.alignment));
        if fits {
            *span = Span { kind, offset, length: length as u16, alignment };
        }
        fits
    }
}
