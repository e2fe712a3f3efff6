//! Linux's arm64 `Image` format, and plain code with no header.

use super::{File, LoadError};

const HEADER_SIZE: u64 = 64;
const TEXT_OFFSET: u64 = 8;
const IMAGE_SIZE: u64 = 16;
const FLAGS: u64 = 24;
const MAGIC: std::ops::Range<usize> = 56..60;
const PE_OFFSET: u64 = 60;
/// Where kernels went before their headers said.
const FLAT_OFFSET: u64 = 0x8_0000;

#[derive(Clone)]
pub struct Image {
    pub file: File,
    /// How far it goes past the first [boundary](Self::ALIGNMENT) in RAM.
    pub(crate) offset: u64,
    /// With the memory that it needs after its own bytes, if it says.
    pub(crate) size: Option<u64>,
}

impl Image {
    pub(crate) const ALIGNMENT: u64 = 2 << 20;

    pub(super) fn has_magic(bytes: &[u8]) -> bool {
        bytes.get(MAGIC) == Some(b"ARM\x64")
    }

    /// Nothing in such a file tells it from any other, so its name must.
    pub(super) fn is_flat(file: &File) -> bool {
        let name = file.name.to_ascii_lowercase();
        name.ends_with(".flat") || name.ends_with(".bin")
    }

    pub(super) fn flat(file: File) -> Self {
        Self { offset: FLAT_OFFSET, size: None, file }
    }

    pub(super) fn parse(file: File) -> Result<Self, LoadError> {
        file.reaches(HEADER_SIZE)?;
        if number(&file, FLAGS, 8)? & 1 != 0 {
            return Err(file.error("a big-endian AArch64 kernel, and Orrery's Arm core is little-endian"));
        }
        check_pe_sections(&file)?;
        let (text_offset, size) = (number(&file, TEXT_OFFSET, 8)?, number(&file, IMAGE_SIZE, 8)?);
        // The first stretch is left for the device tree.
        Ok(Self {
            offset: Self::ALIGNMENT + text_offset % Self::ALIGNMENT,
            size: Some(size.max(file.size())),
            file,
        })
    }
}

/// An Image's own header does not give the file's length, but most are EFI programs too.
fn check_pe_sections(file: &File) -> Result<(), LoadError> {
    let pe = number(file, PE_OFFSET, 4)?;
    if !file.bytes.starts_with(b"MZ") || number(file, pe, 4)? != u64::from(u32::from_le_bytes(*b"PE\0\0")) {
        return Ok(());
    }
    let (sections, first) = (number(file, pe + 6, 2)?, pe + 24 + number(file, pe + 20, 2)?);
    let end_of = |section| Ok(number(file, section + 16, 4)? + number(file, section + 20, 4)?);
    file.reaches(
        (0..sections).try_fold(0, |end: u64, index| end_of(first + 40 * index).map(|next| end.max(next)))?,
    )
}

fn number(file: &File, offset: u64, size: u64) -> Result<u64, LoadError> {
    file.reaches(offset + size)?;
    Ok(file.bytes[offset as usize..][..size as usize]
        .iter()
        .rfold(0, |value, &byte| value << 8 | u64::from(byte)))
}
