//! A bitmap display, which is only a way of looking at memory.

use serde::{Deserialize, Serialize};

/// Shows rows of words from `base`, each `0x00RRGGBB` and each a block of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Display {
    /// A physical address.
    pub base: u64,
    pub width: u32,
    pub height: u32,
    /// The size of one word's block.
    #[serde(default = "one")]
    pub unit_width: u32,
    #[serde(default = "one")]
    pub unit_height: u32,
}

fn one() -> u32 {
    1
}

impl Display {
    /// The most pixels across or down.
    pub const LARGEST: u32 = 4096;

    /// What shows the pixels that a [`Terminal`](crate::Chip::Terminal) keeps at `base`, as large as WinMIPS64 does.
    pub fn of_terminal(base: u64) -> Self {
        let side = 8 * crate::classroom::TERMINAL_SIDE as u32;
        Self { base, width: side, height: side, unit_width: 8, unit_height: 8 }
    }

    pub fn check(&self) -> Result<(), String> {
        let Self { width, height, unit_width, unit_height, .. } = *self;
        if ![width, height].iter().all(|side| (1..=Self::LARGEST).contains(side)) {
            Err(format!("a display has from 1 to {} pixels each way, not {width} by {height}", Self::LARGEST))
        } else if !(1..=width).contains(&unit_width) || !(1..=height).contains(&unit_height) {
            Err(format!(
                "a unit of {unit_width} by {unit_height} does not fit a display of {width} by {height}"
            ))
        } else {
            Ok(())
        }
    }
}
