//! What a board's display shows, and the classroom's digits and keypad.

use std::sync::Arc;

use orrery_asm::Source;
use orrery_bus::{PixelFormat, Scanout};
use orrery_devices::Chip;
use orrery_memory::{Frame, RamAddress};
use rustc_hash::FxHashMap;

use crate::input::Input;
use crate::{Display, Machine, Program};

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

/// The last picture that was drawn, and what from.
pub(crate) struct Screen {
    source: (Scanout, Sizes),
    picture: Arc<Picture>,
}

/// The width and height of a picture, and of the block in it that one pixel of memory fills.
type Sizes = [[usize; 2]; 2];

impl Machine {
    /// How the board's bitmap display is set, if it has one and the program runs on the board.
    pub fn display(&self) -> Option<Display> {
        self.board.display.filter(|_| !matches!(self.program(), Program::Hosted(_)))
    }

    /// What the board's display shows. While that does not change, this gives the same `Arc`.
    pub fn screenshot(&mut self) -> Option<Arc<Picture>> {
        let Some(scanout) = self.core.bus().scanout() else { return Some(self.picture(&self.display()?)) };
        let size = [scanout.width, scanout.rows.len()];
        Some(self.draw(scanout, [size, [1, 1]]))
    }

    /// Draws again only the rows whose memory has been written.
    fn draw(&mut self, scanout: Scanout, sizes @ [[width, height], [wide, high]]: Sizes) -> Arc<Picture> {
        let (memory, source) = (self.core.bus_and_memory().1, (scanout, sizes));
        let is_new = self.screen.as_ref().is_none_or(|screen| screen.source != source);
        let fresh = || Screen { source, picture: Arc::new(Picture::new(width, height)) };
        self.screen.take_if(|_| is_new);
        let Screen { source: (scanout, _), picture } = self.screen.get_or_insert_with(fresh);

        let (length, mut written) = (scanout.width * scanout.format.bytes(), FxHashMap::default());
        for (y, start) in scanout.rows.iter().enumerate() {
            let Some(start) = *start else { continue };
            let mut is_stale = is_new;
            for frame in start.frame().0..=RamAddress(start.0 + length - 1).frame().0 {
                is_stale |= *written.entry(frame).or_insert_with(|| memory.redraws(Frame(frame)));
            }
            if is_stale {
                let lines = &mut Arc::make_mut(picture).pixels[y * high * width..][..high * width];
                let pixels = memory.bytes(start, length).chunks(scanout.format.bytes());
                lines
                    .chunks_mut(wide)
                    .zip(pixels)
                    .for_each(|(block, it)| block.fill(scanout.format.colour(it)));
                (1..high).for_each(|line| lines.copy_within(..width, line * width));
            }
        }
        Arc::clone(picture)
    }

    /// What a bitmap display that is set like this would show. Where there is no memory, it is black.
    fn bitmap(&mut self, display: &Display) -> Arc<Picture> {
        let side = |pixels: u32, most: usize| (pixels as usize).clamp(1, most);
        let [width, height] = [display.width, display.height].map(|it| side(it, Display::LARGEST as usize));
        let (wide, high) = (side(display.unit_width, width), side(display.unit_height, height));
        let pitch = 4 * (width / wide) as u64;
        let row = |y| Some(self.core.memory().locate(display.base.wrapping_add(y * pitch), pitch)?.0);
        let format =
            if self.is_big_endian() { PixelFormat::Xrgb8888BigEndian } else { PixelFormat::Xrgb8888 };
        let scanout =
            Scanout { width: width / wide, rows: (0..(height / high) as u64).map(row).collect(), format };
        self.draw(scanout, [[width, height], [wide, high]])
    }

    /// Such a bitmap, and under it the digits, if any of their segments is lit.
    pub fn picture(&mut self, display: &Display) -> Arc<Picture> {
        let screen = self.bitmap(display);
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
        Arc::new(picture)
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
