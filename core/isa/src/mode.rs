//! The word on which the reading and the meaning of instructions depend.

use orrery_memory::Privilege;
use serde::{Deserialize, Serialize};

/// How a mode reads memory as instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// Words of four bytes, each of which runs.
    Plain,
    /// The two encodings between which a branch may switch, or *interwork*. Addresses have 32 bits,
    /// and each instruction has a [condition](crate::Guest::condition). This one has words.
    Wide,
    /// This one has instructions of one or two halfwords, which may lie in a [block](Mode::block).
    /// The word for two has the first in its upper half.
    Compact,
}

/// Everything that an instruction's meaning depends on and that rarely changes, such as the byte
/// order or whether the FPU is on. Generated code is specialised for one mode, so only
/// [`Ops::system`](crate::Ops::system) and exception entry may change it, except for the part that
/// travels in a [position](Self::position).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mode(u32);

impl Mode {
    const STEPPING: u32 = 4;
    const INTERWORKS: u32 = 1 << 22;
    const COMPACT: u32 = 1 << 23;
    const BLOCK_SHIFT: u32 = 24;

    /// `bits` are the guest's own, and number 19 at most.
    pub const fn new(privilege: Privilege, bits: u32) -> Self {
        debug_assert!(bits < Self::INTERWORKS >> 3);
        Self(bits << 3 | privilege as u32)
    }

    /// In this mode [`Guest::stepped`](crate::Guest::stepped) follows each instruction.
    pub const fn stepping(self) -> Self {
        Self(self.0 | Self::STEPPING)
    }

    #[inline]
    pub const fn is_stepping(self) -> bool {
        self.0 & Self::STEPPING != 0
    }

    #[inline]
    pub const fn privilege(self) -> Privilege {
        match self.0 & 3 {
            0 => Privilege::User,
            1 => Privilege::Supervisor,
            _ => Privilege::Kernel,
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        (self.0 & (Self::INTERWORKS - 1)) >> 3
    }

    #[inline]
    pub const fn has(self, bit: u32) -> bool {
        self.bits() & bit != 0
    }

    #[inline(always)]
    pub const fn encoding(self) -> Encoding {
        match (self.interworks(), self.is_compact()) {
            (_, true) => Encoding::Compact,
            (true, _) => Encoding::Wide,
            _ => Encoding::Plain,
        }
    }

    /// It is outside any block.
    #[inline]
    pub const fn with_encoding(self, encoding: Encoding) -> Self {
        let bits = [0, Self::INTERWORKS, Self::INTERWORKS | Self::COMPACT][encoding as usize];
        Self(self.0 & (Self::INTERWORKS - 1) | bits)
    }

    #[inline(always)]
    pub const fn interworks(self) -> bool {
        self.0 & Self::INTERWORKS != 0
    }

    #[inline(always)]
    pub const fn is_compact(self) -> bool {
        self.0 & Self::COMPACT != 0
    }

    /// What an earlier instruction has said of this one and the next few, or zero. For Arm it is ITSTATE.
    #[inline(always)]
    pub const fn block(self) -> u8 {
        (self.0 >> Self::BLOCK_SHIFT) as u8
    }

    #[inline(always)]
    pub const fn with_block(self, block: u8) -> Self {
        Self(self.0 & ((1 << Self::BLOCK_SHIFT) - 1) | (block as u32) << Self::BLOCK_SHIFT)
    }

    /// An instruction's address, with all that ordinary instructions change of the mode: bit 0 for the
    /// compact encoding, and the block from bit 32 up. Branches go to positions, and the JIT knows
    /// code by them. In the plain encoding a position is just an address.
    #[inline(always)]
    pub const fn position(self, pc: u64) -> u64 {
        pc | self.is_compact() as u64 | (self.block() as u64) << 32
    }

    /// The address and the mode at a position.
    #[inline(always)]
    pub const fn at(self, position: u64) -> (u64, Self) {
        if !self.interworks() {
            return (position, self);
        }
        let mode = Self(self.0 & !Self::COMPACT | ((position as u32 & 1) * Self::COMPACT));
        (position & 0xffff_fffe, mode.with_block((position >> 32) as u8))
    }

    /// What all the modes share that positions lead to from this one.
    #[inline(always)]
    pub const fn common(self) -> Self {
        Self(self.0 & (Self::COMPACT - 1))
    }

    /// The address that a computed one stands for.
    #[inline(always)]
    pub const fn wrap(self, address: u64) -> u64 {
        if self.interworks() { address as u32 as u64 } else { address }
    }

    /// What the address of an instruction is a multiple of.
    #[inline(always)]
    pub const fn alignment(self) -> u64 {
        if self.is_compact() { 2 } else { 4 }
    }

    #[inline(always)]
    pub const fn can_fetch_at(self, pc: u64) -> bool {
        pc & (self.alignment() - 1) == 0
    }

    /// The bytes that an instruction takes.
    #[inline(always)]
    pub const fn length_of(self, word: u32) -> u64 {
        if self.is_compact() && word >> 16 == 0 { 2 } else { 4 }
    }
}
