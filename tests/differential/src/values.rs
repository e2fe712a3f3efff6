//! Random operands that crowd around the edges, where mistakes are.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

#[derive(Clone, Copy)]
enum Lanes {
    Integer(u32),
    Float(u32),
}

pub(crate) struct Values {
    rng: SmallRng,
    /// What most vectors of this case hold, so that an instruction's operands suit each other.
    flavour: Lanes,
    /// Register numbers that this case keeps coming back to.
    favourites: [u32; 5],
}

const FLAVOURS: [Lanes; 9] = {
    use Lanes::{Float, Integer};
    [Integer(8), Integer(16), Integer(32), Integer(64), Float(16), Float(32), Float(32), Float(64), Float(64)]
};

fn ones(bits: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - bits)
}

impl Values {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: SmallRng::seed_from_u64(seed), flavour: FLAVOURS[0], favourites: [0; _] }
    }

    pub(crate) fn begin_case(&mut self) {
        self.flavour = self.pick(&FLAVOURS);
        self.favourites = std::array::from_fn(|_| self.below(32) as u32);
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.rng.random()
    }

    pub(crate) fn below(&mut self, limit: u64) -> u64 {
        self.rng.random_range(0..limit)
    }

    pub(crate) fn one_in(&mut self, n: u64) -> bool {
        self.below(n) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Random bits under `mask` one time in `n`, and otherwise none.
    pub(crate) fn sometimes(&mut self, n: u64, mask: u64) -> u64 {
        if self.one_in(n) { self.bits() & mask } else { 0 }
    }

    /// For a field of an instruction. One of five bits is taken to be a register.
    pub(crate) fn field(&mut self, width: u32) -> u64 {
        match (width, self.below(16)) {
            (5, 0) => self.pick(&[0, 31]),
            (5, 1..8) => self.pick(&self.favourites.clone()).into(),
            (6.., 0..8) => self.integer(width),
            _ => self.bits() & ones(width),
        }
    }

    pub(crate) fn integer(&mut self, bits: u32) -> u64 {
        let near = self.below(5).wrapping_sub(2);
        let power = 1u64 << self.below(bits.into());
        let value = match self.below(12) {
            0 => 0,
            1 => near,
            2 | 3 => (1u64 << (bits - 1)).wrapping_add(near),
            // The limits of the narrower types.
            4 => (1u64 << self.pick(&[7, 8, 15, 16, 31, 32])).wrapping_add(near),
            5 => power.wrapping_add(near),
            // Amounts by which to shift.
            6 => self.below(u64::from(bits) + 3),
            7 => self.bits() & (power - 1),
            8 => self.bits() & power.wrapping_neg(),
            _ => self.bits(),
        };
        ones(bits) & if self.one_in(3) { value.wrapping_neg() } else { value }
    }

    pub(crate) fn float(&mut self, bits: u32) -> u64 {
        let fraction_bits = match bits {
            16 => 10,
            32 => 23,
            _ => 52,
        };
        let (top, near) = (ones(bits - 1 - fraction_bits), self.below(5).wrapping_sub(2));
        let (bias, place) = (top / 2, self.below(fraction_bits.into()));
        let exponent = match self.below(16) {
            0 | 1 => 0,
            2 => top,
            3 => self.pick(&[1, 2, top - 2, top - 1]),
            // Products and quotients at the ends of the range.
            4 => self.pick(&[bias / 2, bias + bias / 2]).wrapping_add(near),
            // The limits of the integers and of the narrower formats.
            5 => (bias + self.pick(&[15, 23, 31, 32, 52, 63, 64, 127])).wrapping_add(near),
            6 => bias.wrapping_sub(self.pick(&[14, 24, 126, 149])).wrapping_add(near),
            7 | 8 => self.bits(),
            9 | 10 => bias + self.below(66),
            _ => bias.wrapping_add(near),
        };
        let fraction = match self.below(8) {
            0 | 1 => 0,
            2 => near,
            3 => 1 << place,
            4 => u64::MAX << place,
            // Ends in a one and then zeros, so that it rounds as a tie.
            5 => (self.bits() | 1) << place,
            _ => self.bits(),
        };
        self.below(2) << (bits - 1) | (exponent & top) << fraction_bits | fraction & ones(fraction_bits)
    }

    pub(crate) fn vector(&mut self) -> u128 {
        let lanes = if self.one_in(4) { self.pick(&FLAVOURS) } else { self.flavour };
        let (Lanes::Integer(bits) | Lanes::Float(bits)) = lanes;
        (0..128 / bits).fold(0, |vector, _| {
            let lane = if matches!(lanes, Lanes::Float(_)) { self.float(bits) } else { self.integer(bits) };
            vector << bits | u128::from(lane)
        })
    }

    /// For a 64-bit general register: a doubleword, or a word that is sign-extended `in_eight` times.
    pub(crate) fn general(&mut self, in_eight: u64) -> u64 {
        match self.below(8) {
            n if n < in_eight => self.integer(32) as i32 as u64,
            7 => self.sometimes(2, !0) << 32 | self.integer(32),
            _ => self.integer(64),
        }
    }

    /// Equal to `value`, or all but equal in its lowest lane, or of the other sign.
    pub(crate) fn relative(&mut self, value: u128) -> u128 {
        value ^ self.pick(&[0, 0, 0, 1, 1 << 31, 1 << 63, 1 << 31 | 1, 1 << 63 | 1])
    }
}
