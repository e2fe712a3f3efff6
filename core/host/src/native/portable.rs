//! Stand-ins for a host without POSIX modes, links and polling.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, Metadata, OpenOptions, Permissions};

pub(crate) type Identity = PathBuf;

pub(super) fn identity(_: &Metadata, path: &Path) -> Identity {
    path.into()
}

pub(super) fn permissions_and_links(metadata: &Metadata) -> (u32, u64) {
    (if metadata.permissions().readonly() { 0o555 } else { 0o755 }, 1)
}

pub(super) fn with_mode(metadata: &Metadata, mode: u32) -> Permissions {
    let mut permissions = metadata.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    permissions
}

pub(super) fn set_creation_mode(_: &mut OpenOptions, _: u32) {}

pub(super) fn make_directory(dir: &Dir, path: &Path, _: u32) -> io::Result<()> {
    dir.create_dir(path)
}

pub(super) fn symlink(_: &Dir, _: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn name(bytes: &[u8]) -> io::Result<&OsStr> {
    Ok(str::from_utf8(bytes).map_err(|_| io::ErrorKind::InvalidFilename)?.as_ref())
}

pub(super) fn read_input(length: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = vec![0; length];
    let count = io::stdin().read(&mut bytes)?;
    bytes.truncate(count);
    Ok(Some(bytes))
}
