//! Disks. The guest's writes go to an [`Overlay`], unless they are to go through to the image.
//!
//! An image that does not change is as fixed as the program, so what is read from it needs no tape.

mod image;
mod overlay;

pub use overlay::Overlay;

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use image::Image;
use overlay::{BLOCK_SIZE, Block};

use crate::native::note;

pub const SECTOR_SIZE: u64 = 512;
const MAX_OVERLAY: u64 = 8 << 30;

/// Its clones are the same disk. Offsets and lengths must lie inside it.
#[derive(Clone)]
pub struct Disk(Arc<Mutex<Inner>>);

/// The host could not do it, and the user has been told why.
#[derive(Debug)]
pub struct DiskError;

struct Inner {
    path: PathBuf,
    image: Image,
    overlay: Overlay,
    complaints: BTreeSet<String>,
}

impl Disk {
    pub fn open(path: &Path, write_through: bool) -> io::Result<Self> {
        let image = Image::open(path, write_through)?;
        let (path, overlay, complaints) = (std::path::absolute(path)?, Overlay::default(), BTreeSet::new());
        Ok(Self(Arc::new(Mutex::new(Inner { path, image, overlay, complaints }))))
    }

    fn inner(&self) -> MutexGuard<'_, Inner> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn path(&self) -> PathBuf {
        self.inner().path.clone()
    }

    /// The image's length, rounded up to whole sectors.
    pub fn size(&self) -> u64 {
        self.inner().image.length.next_multiple_of(SECTOR_SIZE)
    }

    /// It does not if the file is read-only, even if it was asked to.
    pub fn writes_through(&self) -> bool {
        self.inner().image.is_writable
    }

    /// Reads all of the image.
    pub fn image_hash(&self) -> io::Result<u64> {
        self.inner().image.hash()
    }

    pub fn overlay(&self) -> Overlay {
        self.inner().overlay.clone()
    }

    pub fn set_overlay(&self, overlay: Overlay) {
        self.inner().overlay = overlay;
    }

    /// Moves the overlay into the image, if this disk writes through.
    pub fn commit(&self) -> io::Result<()> {
        let size = self.size();
        let Inner { image, overlay, .. } = &mut *self.inner();
        if image.is_writable {
            for (number, block) in
                std::mem::take(overlay).blocks().filter(|&(number, _)| number < size.div_ceil(BLOCK_SIZE))
            {
                let offset = number * BLOCK_SIZE;
                image.write(offset, &block[..(size - offset).min(BLOCK_SIZE) as usize])?;
            }
        }
        image.flush()
    }
}

/// What a guest can do.
impl Disk {
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), DiskError> {
        self.attempt("read", |Inner { image, overlay, .. }| {
            image.read(offset, bytes)?;
            for (number, in_block, in_bytes) in blocks(offset, bytes.len()) {
                if let Some(block) = overlay.get(number) {
                    bytes[in_bytes].copy_from_slice(&block[in_block]);
                }
            }
            Ok(())
        })
    }

    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), DiskError> {
        self.attempt("written", |inner| match inner.image.is_writable {
            true => inner.image.write(offset, bytes),
            false => blocks(offset, bytes.len()).try_for_each(|(number, in_block, in_bytes)| {
                inner.write_over(number, in_block, &bytes[in_bytes])
            }),
        })
    }

    /// What has been written through will now outlast a crash of the host.
    pub fn flush(&self) -> Result<(), DiskError> {
        self.attempt("flushed", |inner| inner.image.flush())
    }

    /// The guest no longer cares what these bytes are.
    pub fn discard(&self, offset: u64, length: u64) {
        let Inner { image, overlay, .. } = &mut *self.inner();
        let first = offset.div_ceil(BLOCK_SIZE);
        overlay.forget(first..first.max((offset + length) / BLOCK_SIZE));
        if image.is_writable {
            image.punch_hole(offset, length);
        }
    }

    fn attempt(
        &self,
        done: &str,
        action: impl FnOnce(&mut Inner) -> io::Result<()>,
    ) -> Result<(), DiskError> {
        let inner = &mut *self.inner();
        action(inner).map_err(|cause| {
            let complaint = format!(
                "{}: cannot be {done}, so the guest gets an I/O error: {cause}",
                inner.path.display()
            );
            if inner.complaints.insert(complaint.clone()) {
                note(&complaint);
            }
            DiskError
        })
    }
}

impl Inner {
    fn write_over(&mut self, number: u64, range: Range<usize>, bytes: &[u8]) -> io::Result<()> {
        const ZEROS: Block = [0; _];
        let known = self.overlay.get(number);
        let mut block = *known.unwrap_or(&ZEROS);
        // Formatting a large disk writes a great many zeros over zeros, and they need no room.
        if known.is_none() && (range.len() < block.len() || bytes == ZEROS) {
            self.image.read(number * BLOCK_SIZE, &mut block)?;
            if block[range.clone()] == *bytes {
                return Ok(());
            }
        }
        if known.is_none() && self.overlay.size() >= MAX_OVERLAY {
            let limit = MAX_OVERLAY >> 30;
            return Err(io::Error::other(format!(
                "its overlay is full at {limit} GiB, and more needs --write-through"
            )));
        }
        block[range].copy_from_slice(bytes);
        self.overlay.set(number, block);
        Ok(())
    }
}

/// Cuts a range of a disk at its blocks: each one's number, the part of it, and that part's place in the range.
fn blocks(offset: u64, length: usize) -> impl Iterator<Item = (u64, Range<usize>, Range<usize>)> {
    let end = offset + length as u64;
    (offset / BLOCK_SIZE..end.div_ceil(BLOCK_SIZE)).map(move |number| {
        let start = number * BLOCK_SIZE;
        let from =
            |base| (start.max(offset) - base) as usize..((start + BLOCK_SIZE).min(end) - base) as usize;
        (number, from(start), from(offset))
    })
}
