//! Conversions between formats, to integral values, and to and from integers.

use crate::unit::{Kind, TOP, Unit};
use crate::{Flags, Integer, Rules};

impl<const BITS: u32> Unit<BITS> {
    pub(crate) fn convert<const TO: u32>(&mut self, a: u64) -> u64 {
        let a = self.unpack(a);
        let mut to = Unit::<TO>::new(self.environment);
        let result = if to.has_specials() || matches!(a.kind, Kind::Zero | Kind::Number) {
            to.pack(a)
        } else {
            to.flags |= Flags::INVALID;
            Unit::<TO>::signed(a.negative, if a.is_nan() { 0 } else { Unit::<TO>::SIGN - 1 })
        };
        self.flags |= to.flags;
        result
    }

    pub(crate) fn round_to_integral(&mut self, a: u64, exact: bool) -> u64 {
        let a = self.unpack(a);
        if a.kind != Kind::Number || a.exponent >= 0 {
            return self.pack(a);
        }
        let (whole, inexact) = self.environment.rounding.shift(a.negative, a.significand, -a.exponent as u32);
        if inexact && exact {
            self.flags |= Flags::INEXACT;
        }
        if whole == 0 { Self::signed(a.negative, 0) } else { self.round(a.negative, whole, 0) }
    }

    #[inline]
    pub(crate) fn float_to_fixed(&mut self, a: u64, integer: Integer) -> u64 {
        let a = self.unpack(a);
        let mask = u64::MAX >> (64 - integer.bits);
        let (lowest, highest) = if integer.signed { (mask / 2 + 1, mask / 2) } else { (0, mask) };
        let limit = if a.negative { lowest } else { highest };
        let exponent = a.exponent + i32::from(integer.fraction_bits);
        let rounded = match a.kind {
            Kind::Zero => Some((0, false)),
            Kind::Number if exponent < 0 => {
                Some(self.environment.rounding.shift(a.negative, a.significand, -exponent as u32))
            }
            Kind::Number if exponent + (TOP as i32) < 64 => Some((a.significand << exponent, false)),
            _ => None,
        };
        if let Some((magnitude, inexact)) = rounded.filter(|&(magnitude, _)| magnitude <= limit) {
            self.flags |= if inexact { Flags::INEXACT } else { Flags::NONE };
            return mask & if a.negative { magnitude.wrapping_neg() } else { magnitude };
        }
        self.flags |= Flags::INVALID;
        match self.environment.rules {
            Rules::MipsLegacy => highest,
            Rules::Arm if a.is_nan() => 0,
            Rules::Arm => limit,
        }
    }

    #[inline]
    pub(crate) fn fixed_to_float(&mut self, a: u64, integer: Integer) -> u64 {
        let mask = u64::MAX >> (64 - integer.bits);
        let negative = integer.signed && a & mask > mask / 2;
        match mask & if negative { a.wrapping_neg() } else { a } {
            0 => 0,
            magnitude => self.round(negative, magnitude, -i32::from(integer.fraction_bits)),
        }
    }
}
