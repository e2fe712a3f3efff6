//! The classroom board's bitmap display, digits and keypad.

use orrery_asm::Source;
use orrery_devices::Chip;

use crate::input::Input;
use crate::{Address, Display, Machine, Program};

/// The Digital Lab's register for the key that is held down.
const HELD_KEY: u64 = 7;

/// A digit's size, and each segment's left, top, width and height in it.
const DIGIT: (usize, usize) = (64, 96);
const SEGMENTS: [[usize; 4]; 8] = [
    [16, 8, 28, 6],
    [44, 14, 6, 31],
    [44, 51, 6, 31],
    [16, 82, 28, 6],
    [10, 51, 6, 31],
    [10, 14, 6, 31],
    [16, 45, 28, 6],
    [54, 82, 6, 6],
];
const LIT: u32 = 0xff_3020;
const UNLIT: u32 = 0x28_1010;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// `0x00RRGGBB`, row by row from the top.
    pub pixels: Vec<u32>,
}

impl Picture {
    fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![0; width * height] }
    }

    fn fill(&mut self, [left, top, width, height]: [usize; 4], colour: u32) {
        for row in self.pixels.chunks_mut(self.width).skip(top).take(height) {
            row.iter_mut().skip(left).take(width).for_each(|pixel| *pixel = colour);
        }
    }

    /// The contents of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>, std::io::Error> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let bytes: Vec<u8> =
            self.pixels.iter().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1)).collect();
        encoder.write_header()?.write_image_data(&bytes)?;
        Ok(file)
    }
}

impl Machine {
    /// How the board's bitmap display is set, if it has one and the program runs on the board.
    pub fn display(&self) -> Option<Display> {
        self.board.display.filter(|_| !matches!(self.program(), Program::Hosted(_)))
    }

    /// What a display that is set like this would show. Where there is no memory, it is black.
    pub fn screen(&self, display: &Display) -> Picture {
        let side = |pixels: u32| pixels.clamp(1, Display::LARGEST) as usize;
        let mut picture = Picture::new(side(display.width), side(display.height));
        let (wide, high) = (side(display.unit_width), side(display.unit_height));
        let mut row = vec![0; 4 * (picture.width / wide)];
        for y in 0..picture.height / high {
            row.fill(0);
            self.read(Address::Physical(display.base.wrapping_add((y * row.len()) as u64)), &mut row).ok();
            for (x, &bytes) in row.as_chunks().0.iter().enumerate() {
                let word =
                    if self.is_big_endian() { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
                picture.fill([x * wide, y * high, wide, high], word & 0xff_ffff);
            }
        }
        picture
    }

    /// The board's display, and under it the digits, if any of their segments is lit.
    pub fn screenshot(&self) -> Option<Picture> {
        Some(self.picture(&self.display()?))
    }

    /// The same, for a display that is set like this.
    pub fn picture(&self, display: &Display) -> Picture {
        let screen = self.screen(display);
        let Some(digits) = self.digits().filter(|&digits| digits != [0, 0]) else { return screen };
        let mut picture = Picture::new(screen.width.max(2 * DIGIT.0), screen.height + DIGIT.1);
        for (row, shown) in picture.pixels.chunks_mut(picture.width).zip(screen.pixels.chunks(screen.width)) {
            row[..shown.len()].copy_from_slice(shown);
        }
        for (digit, start) in digits.into_iter().zip([picture.width / 2 - DIGIT.0, picture.width / 2]) {
            for (bit, [left, top, width, height]) in SEGMENTS.into_iter().enumerate() {
                let colour = if digit >> bit & 1 == 1 { LIT } else { UNLIT };
                picture.fill([start + left, screen.height + top, width, height], colour);
            }
        }
        picture
    }

    fn digital_lab(&self) -> Option<u64> {
        Some(self.board.devices.iter().find(|part| part.chip == Chip::DigitalLab)?.at[0])
    }

    /// The left and right seven-segment digits. From bit 0, the segments go clockwise from the top, and
    /// the middle one and the point follow.
    pub fn digits(&self) -> Option<[u8; 2]> {
        Some((self.core.bus().peek(self.digital_lab()?, 2)? as u16).to_be_bytes())
    }

    /// Holds down a key of the hexadecimal keypad, or lets go.
    pub fn hold_key(&mut self, key: Option<u8>) {
        if let Some(lab) = self.digital_lab() {
            self.apply(Input::Device { address: lab + HELD_KEY, byte: key.map_or(0, |key| key % 16 + 1) });
        }
    }
}

/// MARS's display is set by hand, so by custom a program's comments say how, in the words of its window.
pub(crate) fn settings_in_comments(sources: &[Source]) -> Vec<(String, String)> {
    const LABELS: [(&str, &str); 5] = [
        ("unit width", "unit_width"),
        ("unit height", "unit_height"),
        ("display width", "width"),
        ("display height", "height"),
        ("base address for display", "base"),
    ];
    let comments = sources.iter().flat_map(|source| source.text.split(|&byte| byte == b'\n').take(200));
    let comments: Vec<_> = comments
        .filter_map(|line| Some(String::from_utf8_lossy(line).split_once('#')?.1.to_ascii_lowercase()))
        .collect();
    let value = |label: &str, comment: &String| {
        let after = comment.split_once(label)?.1;
        let number = after
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .find(|word| word.starts_with(char::is_numeric))?;
        // Only what MARS offers is believed.
        match (label.split(' ').next()?, number.strip_prefix("0x")) {
            ("base", Some(digits)) => u32::from_str_radix(digits, 16).ok(),
            ("unit", _) => number.parse().ok().filter(|size| (1..=32).contains(size)),
            ("display", _) => number.parse().ok().filter(|size| (64..=1024).contains(size)),
            _ => None,
        }
    };
    let setting = |(label, key)| {
        let value = comments.iter().find_map(|comment| value(label, comment))?;
        Some((format!("display.{key}"), value.to_string()))
    };
    LABELS.into_iter().filter_map(setting).collect()
}
