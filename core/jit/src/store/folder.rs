//! The store's folder: whose it is, what its files are called, and how much it may hold.
//!
//! Runs share it without locks. Each writes only a file of its own, and any may delete any.

use std::cmp::Reverse;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

const MAX_SIZE: u64 = 256 << 20;
/// A run keeps all that suit it open.
const MAX_FILES: usize = 32;
pub(super) const MAX_PACK_SIZE: u64 = 64 << 20;

/// No file with another ending is ever touched.
const PACK: &str = ".orrery-code";
const DRAFT: &str = ".orrery-draft";

pub(super) struct Folder {
    path: PathBuf,
    /// A hash of the build and the settings. Packs with another are not for this run.
    pub(super) identity: u64,
}

/// Whoever can write the store can choose what this process runs. Windows leaves that to the folder's own ACL.
fn is_private(metadata: &Metadata) -> bool {
    std::cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
        }
        _ => {
            _ = metadata;
            true
        }
    }
}

impl Folder {
    pub(super) fn open(path: &Path, identity: u64) -> io::Result<Self> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path).map_err(|error| {
            if error.kind() == io::ErrorKind::AlreadyExists {
                io::ErrorKind::NotADirectory.into()
            } else {
                error
            }
        })?;
        if !is_private(&fs::metadata(path)?) {
            return Err(io::Error::other("it must be your own, and no one else may be able to write to it"));
        }
        Ok(Self { path: std::path::absolute(path)?, identity })
    }

    /// The names of the store's files.
    fn files(&self) -> impl Iterator<Item = (String, Metadata)> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let files =
            entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.metadata().ok()?)));
        files.filter(|(name, metadata)| metadata.is_file() && (name.ends_with(PACK) || name.ends_with(DRAFT)))
    }

    /// Those for this run, oldest first.
    pub(super) fn packs(&self) -> impl Iterator<Item = PathBuf> {
        let prefix = format!("{:016x}-", self.identity);
        let suits = |name: &String| name.starts_with(&prefix) && name.ends_with(PACK);
        let mut names: Vec<_> = self.files().map(|(name, _)| name).filter(suits).collect();
        names.sort_unstable();
        names.into_iter().take(MAX_FILES).map(|name| self.path.join(name))
    }

    /// Gives its size too. The file is checked once it is open, in case the folder has been swapped.
    pub(super) fn open_private(&self, path: &Path) -> Option<(File, u64)> {
        // Windows sets a file's time only through a handle that can write.
        let file = File::options().read(true).write(cfg!(windows)).open(path).ok()?;
        let size = file.metadata().ok().filter(is_private)?.len();
        Some((file, size))
    }

    /// Only its owner can read it.
    pub(super) fn create_draft(&self) -> io::Result<NamedTempFile> {
        self.trim(MAX_FILES - 1, MAX_SIZE - MAX_PACK_SIZE);
        tempfile::Builder::new().prefix("").rand_bytes(12).suffix(DRAFT).tempfile_in(&self.path)
    }

    /// Runs that stored the same thing at the same time choose the same name.
    pub(super) fn publish(&self, draft: TempPath, older: usize, checksum: u64) -> io::Result<()> {
        draft.persist(self.path.join(format!("{:016x}-{older:02}-{checksum:016x}{PACK}", self.identity)))?;
        self.trim(MAX_FILES, MAX_SIZE);
        Ok(())
    }

    /// Keeps the files that were used last. So the drafts of killed runs, and other builds' packs, go in time.
    fn trim(&self, count: usize, size: u64) {
        let mut files: Vec<_> = self.files().collect();
        files.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        let mut total = 0;
        for (index, (name, metadata)) in files.into_iter().enumerate() {
            total = metadata.len().saturating_add(total);
            if index >= count || total > size {
                _ = fs::remove_file(self.path.join(name));
            }
        }
    }
}
