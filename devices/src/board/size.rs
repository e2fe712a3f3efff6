//! Amounts of memory, as people write them.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

const UNITS: [(char, u32); 4] = [('T', 40), ('G', 30), ('M', 20), ('K', 10)];

/// A number of bytes, written as `4096`, `64K`, `512M` or `2GiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let upper = text.trim().to_ascii_uppercase();
        let bare = upper.strip_suffix("IB").or(upper.strip_suffix('B')).unwrap_or(&upper);
        let with_unit = UNITS.iter().find_map(|&(unit, shift)| Some((bare.strip_suffix(unit)?, shift)));
        let (number, shift) = with_unit.unwrap_or((bare, 0));
        let bytes = number.trim().parse::<u64>().ok().and_then(|number| number.checked_mul(1 << shift));
        bytes.map(Self).ok_or_else(|| format!("`{text}` is not a size such as 64K, 512M or 2G"))
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match UNITS.iter().find(|&&(_, shift)| self.0 != 0 && self.0.trailing_zeros() >= shift) {
            Some((unit, shift)) => write!(formatter, "{} {unit}iB", self.0 >> shift),
            None => write!(formatter, "{} bytes", self.0),
        }
    }
}
