//! Text in an unknown encoding, read so that its strings can be given their bytes back.
//!
//! A byte that is not part of UTF-8 becomes one of the last private-use characters.

use std::borrow::Cow;

const FIRST_STAND_IN: u32 = 0x10_ff00;

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16_lossy(&units).into()
    };
    let bytes = match bytes {
        [0xff, 0xfe, rest @ ..] => return utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => return utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => rest,
    };
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let stand_in = |&byte: &u8| char::from_u32(FIRST_STAND_IN + u32::from(byte));
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stand_in)))
        .collect()
}

/// The byte that a character stands in for, if it does.
pub(crate) fn raw_byte(character: char) -> Option<u8> {
    u32::from(character).checked_sub(FIRST_STAND_IN).map(|byte| byte as u8)
}

/// What a character most likely looked like to its author, who was on Windows if not using UTF-8.
pub(crate) fn appearance(character: char) -> char {
    match raw_byte(character) {
        Some(0x91) => '‘',
        Some(0x92) => '’',
        Some(0x93) => '“',
        Some(0x94) => '”',
        Some(0x96) => '–',
        Some(byte) => byte.into(),
        None => character,
    }
}

/// Text that is safe to show on a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .map(appearance)
        .map(|it| if it.is_control() && it != '\t' { '\u{fffd}' } else { it })
        .collect()
}

/// The lines of a file from any system.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'))
}
