//! An AArch64 encoder in which opcodes are data. What no immediate can hold goes through a scratch register.

use orrery_isa::Width::{W32, W64};
use orrery_isa::{Size, Width};

use super::opcodes::*;
use super::*;

/// A condition code. Flipping the low bit negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cc(u32);

impl Cc {
    pub(super) const EQUAL: Self = Self(0);
    pub(super) const BELOW: Self = Self(3);
    pub(super) const MINUS: Self = Self(4);
    pub(super) const OVERFLOW: Self = Self(6);
    pub(super) const ABOVE: Self = Self(8);
    pub(super) const LESS: Self = Self(11);
    pub(super) const GREATER: Self = Self(12);
}

impl std::ops::Not for Cc {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Where an instruction keeps the number of words to its target.
#[derive(Clone, Copy)]
pub(super) struct Field {
    shift: u32,
    bits: u32,
}

impl Field {
    pub(super) const JUMP: Self = Self { shift: 0, bits: 26 };

    #[inline]
    pub(super) fn of(word: u32) -> Option<Self> {
        match word & 0xff00_0000 {
            top if top & 0x7c00_0000 == B => Some(Self::JUMP),
            top if top & 0x7e00_0000 == TBZ => Some(Self { shift: 5, bits: 14 }),
            top if top & 0x7e00_0000 == CBZ || matches!(top, B_IF | ADR | LDR_W | LDR_X | LDR_Q) => {
                Some(Self { shift: 5, bits: 19 })
            }
            _ => None,
        }
    }

    /// In bytes, from the instruction's start.
    #[inline]
    pub(super) fn distance(self, word: u32) -> isize {
        4 * ((word << (32 - self.shift - self.bits)) as i32 >> (32 - self.bits)) as isize
    }

    #[inline]
    pub(super) fn with(self, word: u32, distance: isize) -> Option<u32> {
        let mask = ((1 << self.bits) - 1) << self.shift;
        Some(word & !mask | ((distance / 4) as u32) << self.shift & mask)
            .filter(|&it| self.distance(it) == distance)
    }
}

/// A load or a store, still without its registers.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    bits: u32,
    size: Size,
}

/// A store of a whole register.
pub(super) fn whole(bank: Bank) -> Transfer {
    Transfer::new(bank, if bank == Bank::Int { Size::B8 } else { Size::B16 })
}

impl Transfer {
    /// A store.
    pub(super) fn new(bank: Bank, size: Size) -> Self {
        Self {
            bits: (size.log2() % 4) << 30 | (size.log2() / 4) << 23 | u32::from(bank == Bank::Vector) << 26,
            size,
        }
    }

    pub(super) fn load(self) -> Self {
        Self { bits: self.bits | 1 << 22, ..self }
    }

    pub(super) fn load_signed(self) -> Self {
        if self.size < Size::B8 { Self { bits: self.bits | 2 << 22, ..self } } else { self.load() }
    }

    pub(super) fn scaled(self, base: Reg, offset: i32) -> Option<u32> {
        let steps = offset as u32 >> self.size.log2();
        (steps < 1 << 12 && steps << self.size.log2() == offset as u32)
            .then_some(0x3900_0000 | self.bits | steps << 10 | u32::from(base) << 5)
    }
}

pub(super) fn wide(width: Width) -> u32 {
    if width == W64 { WIDE } else { 0 }
}

/// The field for a logical immediate: a run of ones, rotated, in a pattern that repeats.
pub(super) fn bit_pattern(width: Width, value: u64) -> Option<u32> {
    let value = if width == W32 { (value & W32.mask()) * 0x1_0000_0001 } else { value };
    // The lowest one that has a zero below it.
    let start = (value & !value.rotate_left(1)).trailing_zeros();
    let run = value.rotate_right(start);
    let ones = run.trailing_ones();
    let period = ones + run.leading_zeros();
    (start < 64 && period.is_power_of_two() && run.rotate_right(period) == run).then(|| {
        let (rotation, length) =
            (start.wrapping_neg() % period, ((2 * period).wrapping_neg() % 64) | (ones - 1));
        (period / 64) << 22 | rotation << 16 | length << 10
    })
}

/// The field for an addition's immediate.
fn twelve_bits(value: u64) -> Option<u32> {
    match value {
        ..0x1000 => Some((value as u32) << 10),
        _ if value & !0xff_f000 == 0 => Some(1 << 22 | value as u32 >> 2),
        _ => None,
    }
}

impl Assembler {
    /// Where an instruction has fewer registers, pass zero.
    pub(super) fn op(&mut self, opcode: u32, to: Reg, a: Reg, b: Reg) {
        self.bytes(&(opcode | u32::from(b) << 16 | u32::from(a) << 5 | u32::from(to)).to_le_bytes());
    }

    /// A branch, or whatever else counts from its own address.
    pub(super) fn reach(&mut self, opcode: u32, register: Reg, label: Label) {
        let to_next = Field::of(opcode).and_then(|field| field.with(opcode, 4));
        self.op(to_next.expect("the instruction has a target"), register, 0, 0);
        self.refer(label);
    }

    pub(super) fn jump_if(&mut self, condition: Cc, label: Label) {
        self.reach(B_IF | condition.0, 0, label);
    }

    pub(super) fn copy(&mut self, bank: Bank, to: Reg, from: Reg) {
        match bank {
            _ if to == from => {}
            Bank::Int => self.op(ORR | WIDE, to, ZERO, from),
            Bank::Vector => self.op(VORR | FULL, to, from, from),
        }
    }

    /// Leaves the flags alone.
    pub(super) fn load_constant(&mut self, to: Reg, value: u64) {
        let width = if value >> 32 == 0 { W32 } else { W64 };
        let part = |index: u32| (value >> (16 * index)) as u16;
        let other_than = |filler: u16| (0..width.bits() / 16).filter(move |&index| part(index) != filler);
        let filler = if other_than(u16::MAX).count() < other_than(0).count() { u16::MAX } else { 0 };
        if other_than(filler).count() > 1
            && let Some(pattern) = bit_pattern(width, value)
        {
            return self.op(0x3200_0000 | wide(width) | pattern, to, ZERO, 0);
        }
        let mut put = |opcode: u32, index: u32, part: u16| {
            self.op(opcode | wide(width) | index << 21 | u32::from(part) << 5, to, 0, 0)
        };
        let mut parts = other_than(filler);
        let first = parts.next().unwrap_or(0);
        put(if filler == 0 { MOVZ } else { MOVN }, first, part(first) ^ filler);
        parts.for_each(|index| put(MOVK, index, part(index)));
    }

    /// `opcode` is the register form of an addition, a subtraction or a logical operation. `a` is not
    /// [`ZERO`], and is [`SP`] only for a small sum. May use `x17`.
    pub(super) fn with_constant(&mut self, opcode: u32, width: Width, to: Reg, a: Reg, value: u64) {
        const KIND: u32 = 3 << 29;
        let (value, head) = (value & width.mask(), opcode & KIND | wide(width));
        if matches!(opcode, ADD | ADDS | SUB | SUBS) {
            let negated = value.wrapping_neg() & width.mask();
            let (head, amount) = if negated < value { (head ^ ADD ^ SUB, negated) } else { (head, value) };
            if let Some(field) = twelve_bits(amount) {
                return self.op(0x1100_0000 | head | field, to, a, 0);
            }
            if matches!(opcode, ADD | SUB) && amount < 1 << 24 {
                for (from, part) in [(a, amount & !0xfff), (to, amount & 0xfff)] {
                    self.op(0x1100_0000 | head | twelve_bits(part).unwrap_or_default(), to, from, 0);
                }
                return;
            }
        } else if let Some(pattern) = bit_pattern(width, value) {
            return self.op(0x1200_0000 | head | pattern, to, a, 0);
        }
        self.load_constant(X17, value);
        self.op(opcode | wide(width), to, a, X17);
    }

    /// With `b` shifted left.
    pub(super) fn shifted(&mut self, opcode: u32, to: Reg, a: Reg, b: Reg, amount: u32) {
        self.op(opcode | amount << 10, to, a, b);
    }

    /// `SBFM` and `UBFM`, or `EXTR` with a register for `rotation`.
    pub(super) fn bitfield(&mut self, opcode: u32, width: Width, to: Reg, a: Reg, rotation: u32, top: u32) {
        self.op(opcode | wide(width) | wide(width) >> 9 | top << 10, to, a, rotation as u8);
    }

    pub(super) fn select(&mut self, opcode: u32, condition: Cc, to: Reg, yes: Reg, no: Reg) {
        self.op(opcode | WIDE | condition.0 << 12, to, yes, no);
    }

    /// May use `x16`.
    pub(super) fn transfer(&mut self, transfer: Transfer, data: Reg, base: Reg, offset: i32) {
        if let Some(word) = transfer.scaled(base, offset) {
            self.op(word, data, 0, 0);
        } else if (-256..256).contains(&offset) {
            self.op(0x3800_0000 | transfer.bits | (offset as u32 % 512) << 12, data, base, 0);
        } else {
            self.load_constant(X16, offset as u64);
            self.transfer_indexed(transfer, data, base, X16);
        }
    }

    pub(super) fn transfer_indexed(&mut self, transfer: Transfer, data: Reg, base: Reg, index: Reg) {
        self.op(0x3820_6800 | transfer.bits, data, base, index);
    }

    pub(super) fn load(&mut self, to: Reg, base: Reg, offset: usize) {
        self.transfer(whole(Bank::Int).load(), to, base, offset as i32);
    }

    pub(super) fn store(&mut self, from: Reg, base: Reg, offset: usize) {
        self.transfer(whole(Bank::Int), from, base, offset as i32);
    }

    /// Stores or loads two whole registers.
    pub(super) fn pair(
        &mut self,
        bank: Bank,
        loads: bool,
        [first, second]: [Reg; 2],
        base: Reg,
        offset: usize,
    ) {
        let steps = offset as u32 >> whole(bank).size.log2();
        debug_assert!(steps < 64);
        let kind = u32::from(bank == Bank::Vector) << 26 | u32::from(loads) << 22;
        self.op(0xa900_0000 | kind | steps << 15 | u32::from(second) << 10, first, base, 0);
    }

    /// `DUP`, `INS` or `UMOV`, with the lane that it names.
    pub(super) fn element(&mut self, opcode: u32, size: Size, index: u8, to: Reg, a: Reg) {
        self.op(opcode, to, a, (2 * index + 1) << size.log2());
    }

    /// An instruction whose immediate tells both a lane's size and a shift.
    pub(super) fn lane_shift(&mut self, opcode: u32, size: Size, is_left: bool, amount: u8, to: Reg, a: Reg) {
        let bits = size.bits() as u8;
        self.op(opcode, to, a, if is_left { bits + amount } else { 2 * bits - amount });
    }
}
