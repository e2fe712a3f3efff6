//! Ways to write some bits, and to read them back.

use crate::link::Session;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Format {
    #[default]
    Hex,
    Signed,
    Unsigned,
    Binary,
    Text,
    /// Single precision for 32 bits, and double for 64.
    Float,
}

pub(crate) fn low_bits(value: u128, bits: u8) -> u128 {
    value & u128::MAX >> (128 - bits)
}

pub(crate) fn signed(value: u128, bits: u8) -> i128 {
    (value as i128) << (128 - bits) >> (128 - bits)
}

impl Format {
    pub(crate) const ALL: [(Self, &str); 6] = [
        (Self::Hex, "Hex"),
        (Self::Signed, "Signed"),
        (Self::Unsigned, "Unsigned"),
        (Self::Binary, "Binary"),
        (Self::Text, "Text"),
        (Self::Float, "Float"),
    ];

    pub(crate) fn write(self, value: u128, bits: u8) -> String {
        let (value, digits) = (low_bits(value, bits), usize::from(bits));
        match (self, bits) {
            (Self::Signed, _) => signed(value, bits).to_string(),
            (Self::Unsigned, _) => value.to_string(),
            (Self::Binary, _) => format!("{value:0digits$b}"),
            (Self::Text, _) => {
                value.to_be_bytes()[16 - digits.div_ceil(8)..].iter().map(|&it| character(it)).collect()
            }
            (Self::Float, 32) => format!("{:?}", f32::from_bits(value as u32)),
            (Self::Float, 64) => format!("{:?}", f64::from_bits(value as u64)),
            _ => format!("{value:00$x}", digits.div_ceil(4)),
        }
    }

    /// The most characters that [`Self::write`] gives.
    pub(crate) fn width(self, bits: u8) -> usize {
        match (self, bits) {
            (Self::Float, 32) => 15,
            (Self::Float, 64) => 24,
            _ => [u128::MAX, 1 << (bits - 1)]
                .map(|it| self.write(it, bits).chars().count())
                .into_iter()
                .fold(0, usize::max),
        }
    }

    /// A number with a point where this shows floats, and otherwise an expression.
    pub(crate) fn read(self, text: &str, bits: u8, session: &Session) -> Result<u128, String> {
        let value = match (self, bits, text.trim().parse::<f32>(), text.trim().parse::<f64>()) {
            (Self::Float, 32, Ok(single), _) => single.to_bits().into(),
            (Self::Float, 64, _, Ok(double)) => double.to_bits(),
            _ => session.evaluate(text)?,
        };
        let fits = bits >= 64 || value >> bits == 0 || (value as i64) >> (bits - 1) == -1;
        fits.then(|| low_bits(value.into(), bits)).ok_or_else(|| format!("that does not fit in {bits} bits"))
    }
}

/// A value in decimal, if it looks like a count and not like an address.
pub(crate) fn small_decimal(value: u128, bits: u8) -> String {
    Some(signed(value, bits))
        .filter(|&it| it != 0 && (-99_999..1_000_000).contains(&it))
        .map_or(String::new(), |it| it.to_string())
}

pub(crate) fn character(byte: u8) -> char {
    if byte == b' ' || byte.is_ascii_graphic() { byte.into() } else { '·' }
}
