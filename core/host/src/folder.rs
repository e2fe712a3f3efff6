//! The only host files that a guest may open.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;

/// A host folder. Neither `..` nor a link leads out of it.
#[derive(Clone)]
pub struct Folder {
    dir: Arc<Dir>,
    path: PathBuf,
}

impl Folder {
    pub fn new(path: &Path) -> io::Result<Self> {
        let dir = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        Ok(Self { dir: Arc::new(dir), path: std::path::absolute(path)? })
    }

    pub(super) fn dir(&self) -> &Dir {
        &self.dir
    }

    /// A guest's name for a file, as a path for [`Self::dir`]. Relative names start in the folder.
    /// Absolute ones mean what they do on the host, so must lie inside it.
    pub(super) fn resolve<'a>(&self, name: &'a [u8]) -> io::Result<&'a Path> {
        let path = Path::new(str::from_utf8(name).map_err(|_| io::ErrorKind::InvalidFilename)?);
        Ok(path.strip_prefix(&self.path).unwrap_or(path))
    }
}
