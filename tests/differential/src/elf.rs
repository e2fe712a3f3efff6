//! Wraps the harness in an executable.

use crate::Target;
use crate::layout::{IMAGE, literals};
use crate::target::to_bytes;

/// Where the harness's code is loaded, after the headers.
pub(crate) const HARNESS: u64 = IMAGE.start + 0x100;

/// One segment that allows everything covers the image.
pub(crate) fn executable(target: impl Target) -> Vec<u8> {
    const EXECUTABLE: u64 = 2;
    const LOAD: u64 = 1;
    const READ_WRITE_EXECUTE: u64 = 7;

    let (harness, big_endian) = (target.harness(), target.is_big_endian());
    let (pointer, size) = (harness.pointer_bytes, IMAGE.end - IMAGE.start);
    let (header_size, segment_size) = if pointer == 8 { (64, 56) } else { (52, 32) };
    let header = [
        (EXECUTABLE, 2),
        (harness.machine.into(), 2),
        (1, 4),
        (HARNESS, pointer),
        (header_size, pointer),
        (0, pointer),
        (harness.flags.into(), 4),
        (header_size, 2),
        (segment_size, 2),
        (1 + u64::from(harness.note.is_some()), 2),
        (0, 6),
    ];
    let segment = |kind: u64, offset: u64, size: u64| {
        let (mut fields, address) = (vec![(kind, 4)], IMAGE.start + offset);
        fields.extend([offset, address, address, size, size, 8].map(|value| (value, pointer)));
        fields.insert(if pointer == 8 { 1 } else { 6 }, (READ_WRITE_EXECUTE, 4));
        fields
    };
    let note_offset = header_size + 2 * segment_size;
    let note = harness.note.map(|(kind, bytes)| segment(kind.into(), note_offset, bytes.len() as u64));

    let mut file = vec![0x7f, b'E', b'L', b'F', pointer as u8 / 4, 1 + u8::from(big_endian), 1];
    file.resize(16, 0);
    let fields = header.into_iter().chain(segment(LOAD, 0, size)).chain(note.into_iter().flatten());
    file.extend(fields.flat_map(|(value, length)| to_bytes(big_endian, value.into(), length)));
    file.extend(harness.note.iter().flat_map(|&(_, bytes)| bytes));
    file.resize((HARNESS - IMAGE.start) as usize, 0);
    file.extend(harness.code.iter().flat_map(|&word| to_bytes(big_endian, word.into(), 4)));
    file.resize(size as usize, 0);
    literals().for_each(|(address, byte)| file[(address - IMAGE.start) as usize] = byte);
    file
}
