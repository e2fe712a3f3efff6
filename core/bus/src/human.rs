//! What passes between a person and the devices: keys, a pointer and a picture.

use orrery_memory::RamAddress;
use serde::{Deserialize, Serialize};

/// Something done with the keyboard or the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// A key or a button, by its number in Linux's `input-event-codes.h`.
    Key { code: u16, is_down: bool },
    /// The pointer is at this column and row of a picture with so many columns and rows.
    Pointer { at: [u16; 2], size: [u16; 2] },
    /// In notches away from the user.
    Wheel(i8),
}

/// The picture that a display is sending out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scanout {
    pub width: usize,
    /// Where each row starts, from the top. A row that is nowhere is black.
    pub rows: Vec<Option<RamAddress>>,
    pub format: PixelFormat,
}

/// Pixels are little-endian unless they say otherwise, with blue in the low bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    /// A byte, which chooses a `0x00RRGGBB`.
    Indexed(Box<[u32; 256]>),
    Rgb555,
    Rgb565,
    Rgb888,
    Xrgb8888,
    Xrgb8888BigEndian,
}

impl PixelFormat {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Indexed(_) => 1,
            Self::Rgb555 | Self::Rgb565 => 2,
            Self::Rgb888 => 3,
            Self::Xrgb8888 | Self::Xrgb8888BigEndian => 4,
        }
    }

    /// One pixel, as `0x00RRGGBB`.
    #[inline]
    pub fn colour(&self, pixel: &[u8]) -> u32 {
        let widen = |shift: u32, bits: u32| {
            let level = u32::from(u16::from_le_bytes([pixel[0], pixel[1]])) >> shift & ((1 << bits) - 1);
            level << (8 - bits) | level >> (2 * bits - 8)
        };
        match self {
            Self::Indexed(palette) => palette[usize::from(pixel[0])],
            Self::Rgb555 => widen(10, 5) << 16 | widen(5, 5) << 8 | widen(0, 5),
            Self::Rgb565 => widen(11, 5) << 16 | widen(5, 6) << 8 | widen(0, 5),
            Self::Rgb888 | Self::Xrgb8888 => u32::from_le_bytes([pixel[0], pixel[1], pixel[2], 0]),
            Self::Xrgb8888BigEndian => u32::from_be_bytes([0, pixel[1], pixel[2], pixel[3]]),
        }
    }
}
