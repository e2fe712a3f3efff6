//! An x86-64 encoder in which opcodes are data, so that one line serves a family of instructions.

use orrery_isa::{Size, Width};

use super::{Assembler, Label, Reg, Relocated};

/// What a ModRM byte can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rm {
    Reg(Reg),
    At(Reg, i32),
    /// A base, an index with its scale's logarithm, and a displacement.
    Indexed(Reg, Reg, u8, i32),
    /// Only for instructions that end with it, or with a one-byte immediate.
    Label(Label),
}

/// A mandatory prefix or zero; the escape map, from 0 (none) to 3 (`0f 3a`); and the last byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Opcode(pub(super) u8, pub(super) u8, pub(super) u8);

pub(super) const fn plain(byte: u8) -> Opcode {
    Opcode(0, 0, byte)
}

pub(super) const fn escaped(byte: u8) -> Opcode {
    Opcode(0, 1, byte)
}

/// With a 32-bit displacement.
pub(super) const JUMP: u8 = 0xe9;

/// The eight classic operations, by their place in the opcode map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

/// A condition code. Flipping the low bit negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cc(pub(super) u8);

impl Cc {
    pub(super) const BELOW: Self = Self(2);
    pub(super) const ZERO: Self = Self(4);
    pub(super) const ABOVE: Self = Self(7);
    pub(super) const SIGN: Self = Self(8);
    pub(super) const PARITY: Self = Self(10);
    pub(super) const LESS: Self = Self(12);
    pub(super) const GREATER: Self = Self(15);
}

impl std::ops::Not for Cc {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Assembler {
    pub(super) fn byte(&mut self, byte: u8) {
        self.code.push(byte);
    }

    fn reference(&mut self, label: Label) {
        self.bytes(&[0; 4]);
        self.refer(label);
    }

    /// The REX bits R, X and B.
    fn extensions(reg: Reg, rm: Rm) -> u8 {
        let (base, index) = match rm {
            Rm::Reg(base) | Rm::At(base, _) => (base, 0),
            Rm::Indexed(base, index, ..) => (base, index),
            Rm::Label(_) => (0, 0),
        };
        reg >> 3 << 2 | index >> 3 << 1 | base >> 3
    }

    fn modrm(&mut self, reg: Reg, rm: Rm) {
        let reg = (reg & 7) << 3;
        let (base, index, displacement) = match rm {
            Rm::Reg(other) => return self.byte(0xc0 | reg | other & 7),
            Rm::Label(label) => {
                self.byte(reg | 5);
                return self.reference(label);
            }
            Rm::At(base, displacement) => (base & 7, (base & 7 == 4).then_some(4 << 3), displacement),
            Rm::Indexed(base, index, scale, displacement) => {
                (base & 7, Some(scale << 6 | (index & 7) << 3), displacement)
            }
        };
        let (mode, length) = match i8::try_from(displacement) {
            Ok(0) if base != 5 => (0, 0),
            Ok(_) => (0x40, 1),
            Err(_) => (0x80, 4),
        };
        match index {
            Some(index) => self.bytes(&[mode | reg | 4, index | base]),
            None => self.byte(mode | reg | base),
        }
        self.bytes(&displacement.to_le_bytes()[..length]);
    }

    /// `size` chooses the prefixes. One byte means that an operand is a byte register.
    pub(super) fn sized(&mut self, Opcode(prefix, map, byte): Opcode, size: Size, reg: Reg, rm: Rm) {
        if size == Size::B2 {
            self.byte(0x66);
        }
        if prefix != 0 {
            self.byte(prefix);
        }
        let rex = u8::from(size == Size::B8) << 3 | Self::extensions(reg, rm);
        if rex != 0 || size == Size::B1 {
            self.byte(0x40 | rex);
        }
        self.bytes([&[][..], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]][usize::from(map)]);
        self.byte(byte);
        self.modrm(reg, rm);
    }

    pub(super) fn op(&mut self, opcode: Opcode, width: Width, reg: Reg, rm: Rm) {
        self.sized(opcode, if width == Width::W64 { Size::B8 } else { Size::B4 }, reg, rm);
    }

    /// A 128-bit or scalar VEX instruction. Where it has no `second` operand, pass zero.
    pub(super) fn vex(
        &mut self,
        Opcode(prefix, map, byte): Opcode,
        width: Width,
        reg: Reg,
        second: Reg,
        rm: Rm,
    ) {
        let prefix = [0, 0x66, 0xf3, 0xf2].iter().position(|&known| known == prefix).unwrap_or(0) as u8;
        let (extensions, last) = (Self::extensions(reg, rm), (!second & 15) << 3 | prefix);
        if map == 1 && width == Width::W32 && extensions & 3 == 0 {
            self.bytes(&[0xc5, (!extensions & 4) << 5 | last, byte]);
        } else {
            self.bytes(&[
                0xc4,
                (!extensions & 7) << 5 | map,
                u8::from(width == Width::W64) << 7 | last,
                byte,
            ]);
        }
        self.modrm(reg, rm);
    }

    /// Ends an instruction with a one-byte immediate.
    pub(super) fn immediate(&mut self, byte: u8) {
        let end = self.code.len();
        if self.ends_in_reference() {
            self.code[end - 4..].copy_from_slice(&(-1i32).to_le_bytes());
        }
        self.byte(byte);
    }

    pub(super) fn load(&mut self, width: Width, to: Reg, from: Rm) {
        self.op(plain(0x8b), width, to, from);
    }

    pub(super) fn store(&mut self, size: Size, to: Rm, from: Reg) {
        self.sized(plain(if size == Size::B1 { 0x88 } else { 0x89 }), size, from, to);
    }

    pub(super) fn store_immediate(&mut self, size: Size, to: Rm, value: i32) {
        self.sized(plain(if size == Size::B1 { 0xc6 } else { 0xc7 }), size, 0, to);
        self.bytes(&value.to_le_bytes()[..size.bytes().min(4) as usize]);
    }

    /// Loads `size` bytes and extends them to 64 bits.
    pub(super) fn load_extended(&mut self, size: Size, signed: bool, to: Reg, from: Rm) {
        match (size, signed) {
            (Size::B1, false) => {
                self.sized(escaped(0xb6), if matches!(from, Rm::Reg(_)) { size } else { Size::B4 }, to, from)
            }
            (Size::B2, false) => self.op(escaped(0xb7), Width::W32, to, from),
            (Size::B4, false) => self.load(Width::W32, to, from),
            (Size::B1, true) => self.op(escaped(0xbe), Width::W64, to, from),
            (Size::B2, true) => self.op(escaped(0xbf), Width::W64, to, from),
            (Size::B4, true) => self.op(plain(0x63), Width::W64, to, from),
            (Size::B8 | Size::B16, _) => self.load(Width::W64, to, from),
        }
    }

    /// Leaves the flags alone.
    pub(super) fn load_constant(&mut self, to: Reg, value: u64) {
        if let Ok(small) = u32::try_from(value) {
            self.short(0xb8, Width::W32, to);
            self.bytes(&small.to_le_bytes());
        } else if let Ok(small) = i32::try_from(value as i64) {
            self.store_immediate(Size::B8, Rm::Reg(to), small);
        } else {
            self.short(0xb8, Width::W64, to);
            self.bytes(&value.to_le_bytes());
        }
    }

    /// The low half of `value` is relocated.
    pub(super) fn load_number(&mut self, to: Reg, value: u64, what: Relocated) {
        let is_wide = value >> 32 != 0;
        self.short(0xb8, if is_wide { Width::W64 } else { Width::W32 }, to);
        self.number(value as u32, what);
        self.bytes(&value.to_le_bytes()[4..if is_wide { 8 } else { 4 }]);
    }

    /// Leaves room for any immediate, which is relocated.
    pub(super) fn alu_number(&mut self, op: Alu, to: Rm, value: i32, what: Relocated) {
        self.op(plain(0x81), Width::W64, op as u8, to);
        self.number(value as u32, what);
    }

    /// An instruction whose last opcode byte holds its register.
    pub(super) fn short(&mut self, opcode: u16, width: Width, reg: Reg) {
        let rex = u8::from(width == Width::W64) << 3 | reg >> 3;
        if rex != 0 {
            self.byte(0x40 | rex);
        }
        let bytes = (opcode | u16::from(reg & 7)).to_be_bytes();
        self.bytes(&bytes[usize::from(bytes[0] == 0)..]);
    }

    pub(super) fn lea(&mut self, width: Width, to: Reg, address: Rm) {
        self.op(plain(0x8d), width, to, address);
    }

    pub(super) fn alu(&mut self, op: Alu, width: Width, to: Reg, from: Rm) {
        self.op(plain((op as u8) << 3 | 3), width, to, from);
    }

    pub(super) fn alu_immediate(&mut self, op: Alu, width: Width, to: Rm, value: i32) {
        let is_small = i8::try_from(value).is_ok();
        self.op(plain(if is_small { 0x83 } else { 0x81 }), width, op as u8, to);
        self.bytes(&value.to_le_bytes()[..if is_small { 1 } else { 4 }]);
    }

    pub(super) fn test(&mut self, width: Width, a: Reg, b: Rm) {
        self.op(plain(0x85), width, a, b);
    }

    pub(super) fn test_immediate(&mut self, width: Width, a: Rm, mask: i32) {
        if let Ok(small) = u8::try_from(mask) {
            self.sized(plain(0xf6), Size::B1, 0, a);
            return self.byte(small);
        }
        self.op(plain(0xf7), width, 0, a);
        self.bytes(&mask.to_le_bytes());
    }

    pub(super) fn move_if(&mut self, condition: Cc, to: Reg, from: Rm) {
        self.op(escaped(0x40 | condition.0), Width::W64, to, from);
    }

    /// The distance to `label` from the end of a two-byte jump, if it is known and near.
    fn near(&self, label: Label) -> Option<u8> {
        let distance = self.bound(label)?.wrapping_sub(self.position() + 2) as i32;
        i8::try_from(distance).ok().map(|distance| distance as u8)
    }

    pub(super) fn jump(&mut self, label: Label) {
        if let Some(distance) = self.near(label) {
            return self.bytes(&[0xeb, distance]);
        }
        self.byte(JUMP);
        self.reference(label);
    }

    pub(super) fn jump_if(&mut self, condition: Cc, label: Label) {
        if let Some(distance) = self.near(label) {
            return self.bytes(&[0x70 | condition.0, distance]);
        }
        self.bytes(&[0x0f, 0x80 | condition.0]);
        self.reference(label);
    }

    pub(super) fn call(&mut self, label: Label) {
        self.byte(0xe8);
        self.reference(label);
    }

    pub(super) fn ret(&mut self) {
        self.byte(0xc3);
    }
}
