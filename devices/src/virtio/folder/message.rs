//! How 9P writes its messages: little-endian numbers, and strings led by their lengths.

use orrery_host::{Errno, FileKind};

/// A size, a type and a tag.
pub(super) const HEADER: usize = 7;

const QID_DIRECTORY: u8 = 0x80;
const QID_LINK: u8 = 0x02;

/// What is left to read of a request.
pub(super) struct Fields<'a>(pub(super) &'a [u8]);

/// The body of a reply.
pub(super) struct Message(pub(super) Vec<u8>);

macro_rules! numbers {
    ($($number:ident)*) => {$(
        impl Fields<'_> {
            pub(super) fn $number(&mut self) -> Result<$number, Errno> {
                let (bytes, rest) = self.0.split_first_chunk().ok_or(Errno::EINVAL)?;
                self.0 = rest;
                Ok($number::from_le_bytes(*bytes))
            }
        }

        impl Message {
            pub(super) fn $number(self, value: $number) -> Self {
                self.bytes(&value.to_le_bytes())
            }
        }
    )*};
}
numbers!(u8 u16 u32 u64);

impl<'a> Fields<'a> {
    pub(super) fn bytes(&mut self, length: usize) -> Result<&'a [u8], Errno> {
        self.0.split_off(..length).ok_or(Errno::EINVAL)
    }

    pub(super) fn string(&mut self) -> Result<&'a [u8], Errno> {
        let length = self.u16()?;
        self.bytes(length.into())
    }
}

impl Message {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(super) fn string(self, text: &[u8]) -> Self {
        self.u16(text.len() as u16).bytes(text)
    }

    pub(super) fn data(self, data: &[u8]) -> Self {
        self.u32(data.len() as u32).bytes(data)
    }

    /// A file's identity. The version of zero tells a client not to trust a cache.
    pub(super) fn qid(self, kind: FileKind, inode: u64) -> Self {
        let kind = match kind {
            FileKind::Directory => QID_DIRECTORY,
            FileKind::Link => QID_LINK,
            _ => 0,
        };
        self.u8(kind).u32(0).u64(inode)
    }

    pub(super) fn finish(self, kind: u8, tag: u16) -> Vec<u8> {
        Self::new().u32((HEADER + self.len()) as u32).u8(kind).u16(tag).bytes(&self.0).0
    }
}
