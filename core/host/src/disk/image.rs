//! A raw image of a disk, in a file.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

const QCOW_MAGIC: [u8; 4] = *b"QFI\xfb";
/// An image is hashed in pieces of this size, less those that are all zeros.
const PIECE: usize = 64 << 10;

pub(super) struct Image {
    file: File,
    pub(super) length: u64,
    pub(super) is_writable: bool,
    /// When it was opened.
    modified: Option<SystemTime>,
    /// It has been written since it was last made durable.
    is_dirty: bool,
}

impl Image {
    /// One that is to be written and cannot be is opened for reading.
    pub(super) fn open(path: &Path, to_write: bool) -> io::Result<Self> {
        use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
        // Opening a pipe could wait for ever.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let open = |write| File::options().read(true).write(write).open(path).map(|file| (file, write));
        let (file, is_writable) = match open(to_write && !metadata.permissions().readonly()) {
            Err(error) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem) => open(false)?,
            opened => opened?,
        };
        // A file system that has no locks is no reason to refuse.
        if let Err(TryLockError::WouldBlock) =
            if is_writable { file.try_lock() } else { file.try_lock_shared() }
        {
            return Err(io::Error::other(
                "it is in use, and an image that is written through cannot be shared",
            ));
        }
        let metadata = file.metadata()?;
        let mut image = Self {
            file,
            length: metadata.len(),
            is_writable,
            modified: metadata.modified().ok(),
            is_dirty: false,
        };
        let mut magic = [0; 4];
        image.read(0, &mut magic)?;
        match (image.length, magic) {
            (0, _) => Err(io::Error::other("it is empty")),
            (_, QCOW_MAGIC) => {
                Err(io::Error::other("it is a qcow image: `qemu-img convert -O raw` makes a raw one"))
            }
            _ => Ok(image),
        }
    }

    /// What is past the end reads as zeros.
    pub(super) fn read(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let inside = self.length.saturating_sub(offset).min(bytes.len() as u64);
        let (inside, outside) = bytes.split_at_mut(inside as usize);
        outside.fill(0);
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(inside).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other("it has become shorter"),
            _ => error,
        })
    }

    pub(super) fn write(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.is_dirty = true;
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(bytes)?;
        self.length = self.length.max(offset + bytes.len() as u64);
        Ok(())
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        if self.is_dirty {
            self.file.sync_data()?;
        }
        self.is_dirty = false;
        Ok(())
    }

    /// Of its contents, however they are stored.
    pub(super) fn hash(&mut self) -> io::Result<u64> {
        let now = self.file.metadata()?;
        if !self.is_writable && (now.len(), now.modified().ok()) != (self.length, self.modified) {
            return Err(io::Error::other("it was changed while the machine was running"));
        }
        let (mut hash, mut piece, zeros) = (Xxh3::new(), vec![0; PIECE], vec![0; PIECE]);
        let mut offset = 0;
        while let Some(data) = self.next_data(offset).filter(|&data| data < self.length) {
            offset = data - data % PIECE as u64;
            self.read(offset, &mut piece)?;
            if piece != zeros {
                hash.update(&offset.to_le_bytes());
                hash.update(&piece);
            }
            offset += PIECE as u64;
        }
        Ok(hash.digest())
    }
}

/// Holes only save time and space, so a host may do without.
#[cfg(target_os = "linux")]
impl Image {
    fn next_data(&self, offset: u64) -> Option<u64> {
        match rustix::fs::seek(&self.file, rustix::fs::SeekFrom::Data(offset)) {
            Err(rustix::io::Errno::NXIO) => None,
            found => Some(found.unwrap_or(offset)),
        }
    }

    pub(super) fn punch_hole(&mut self, offset: u64, length: u64) {
        use rustix::fs::FallocateFlags as Flags;
        _ = rustix::fs::fallocate(&self.file, Flags::PUNCH_HOLE | Flags::KEEP_SIZE, offset, length);
    }
}

#[cfg(not(target_os = "linux"))]
impl Image {
    fn next_data(&self, offset: u64) -> Option<u64> {
        Some(offset)
    }

    pub(super) fn punch_hole(&mut self, _offset: u64, _length: u64) {}
}
