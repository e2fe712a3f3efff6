//! The catalogue: each chip that a board file can name, with its banks and pins.

use std::num::NonZeroU8;

use orrery_bus::{Device, Space};
use serde::Deserialize;

use crate::board::{Board, Part};
use crate::classroom::{DigitalLab, KeyboardAndDisplay, Terminal};
use crate::{
    gic, gt64120, i8042, i8254, i8259, malta_fpga, mc146818, piix4, pl011, pl031, uart16550, virtio,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Chip {
    GicV2,
    Pl011,
    Pl031,
    Gt64120,
    Piix4,
    I8259Pair,
    I8254,
    Mc146818,
    /// `stride` is the bytes from one register to the next.
    Uart16550 {
        stride: NonZeroU8,
    },
    I8042,
    MaltaFpga,
    KeyboardAndDisplay,
    DigitalLab,
    /// `pixels` is where in RAM it draws.
    Terminal {
        pixels: u64,
    },
    VirtioConsole,
    VirtioEntropy,
}

impl Chip {
    /// The length of each bank of registers that the board places.
    pub fn banks(self, space: Space) -> Vec<u64> {
        match self {
            Self::VirtioConsole | Self::VirtioEntropy => vec![virtio::bank(space)],
            Self::GicV2 => vec![0x1_0000, 0x1_0000],
            Self::Pl011 | Self::Pl031 | Self::Gt64120 => vec![0x1000],
            Self::Piix4 => vec![0x800],
            Self::I8259Pair => vec![2, 2, 2],
            Self::I8254 => vec![4],
            Self::Mc146818 => vec![2],
            Self::Uart16550 { stride } => vec![8 * u64::from(stride.get())],
            Self::I8042 => vec![1, 1],
            Self::MaltaFpga => vec![0x900],
            Self::KeyboardAndDisplay | Self::Terminal { .. } => vec![0x10],
            Self::DigitalLab => vec![8],
        }
    }

    pub fn is_virtio(self) -> bool {
        matches!(self, Self::VirtioConsole | Self::VirtioEntropy)
    }

    /// The space that a chip must be in, if it cannot be in any other.
    pub(crate) fn only_space(self) -> Option<Space> {
        match self {
            Self::Gt64120 | Self::GicV2 => Some(Space::System),
            Self::Piix4 => Some(Space::PciConfig),
            _ => None,
        }
    }

    pub(crate) fn inputs(self) -> u32 {
        match self {
            Self::GicV2 => gic::INTERRUPTS as u32,
            Self::I8259Pair => 16,
            Self::Piix4 => 4,
            _ => 0,
        }
    }

    pub(crate) fn outputs(self) -> u32 {
        match self {
            Self::Gt64120 | Self::MaltaFpga | Self::Terminal { .. } => 0,
            Self::GicV2 | Self::I8042 | Self::KeyboardAndDisplay | Self::DigitalLab => 2,
            Self::Piix4 => 16,
            _ => 1,
        }
    }

    pub(crate) fn can_be_console(self) -> bool {
        matches!(
            self,
            Self::Pl011
                | Self::Uart16550 { .. }
                | Self::KeyboardAndDisplay
                | Self::Terminal { .. }
                | Self::VirtioConsole
        )
    }

    pub(crate) fn build(self, part: &Part, board: &Board) -> Box<dyn Device> {
        let Board { clock_hz, epoch, big_endian, .. } = *board;
        match self {
            Self::GicV2 => Box::new(gic::Gic::default()),
            Self::Pl011 => Box::new(pl011::Pl011::new(clock_hz)),
            Self::Pl031 => Box::new(pl031::Pl031::new(clock_hz, epoch)),
            Self::Gt64120 => Box::new(gt64120::Gt64120::new(part.at[0], big_endian)),
            Self::Piix4 => Box::new(piix4::Piix4::new(clock_hz)),
            Self::I8259Pair => Box::new(i8259::I8259Pair::new()),
            Self::I8254 => Box::new(i8254::I8254::new(clock_hz)),
            Self::Mc146818 => Box::new(mc146818::Mc146818::new(clock_hz, epoch)),
            Self::Uart16550 { stride } => Box::new(uart16550::Uart16550::new(stride.get().into(), clock_hz)),
            Self::I8042 => Box::new(i8042::I8042::default()),
            Self::MaltaFpga => Box::new(malta_fpga::MaltaFpga::new(big_endian)),
            Self::KeyboardAndDisplay => Box::new(KeyboardAndDisplay::new(clock_hz)),
            Self::DigitalLab => Box::new(DigitalLab::default()),
            Self::Terminal { pixels } => Box::new(Terminal::new(pixels)),
            Self::VirtioConsole => virtio::device(virtio::Console, part.space, clock_hz),
            Self::VirtioEntropy => virtio::device(virtio::Entropy { seed: board.seed }, part.space, clock_hz),
        }
    }
}
