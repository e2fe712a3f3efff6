//! What only a POSIX host has.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use cap_std::fs::{
    Dir, DirBuilder, DirBuilderExt, Metadata, MetadataExt, OpenOptions, OpenOptionsExt, Permissions,
    PermissionsExt,
};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// A guest sets no set-user-ID, set-group-ID or sticky bit on the host.
const PLAIN: u32 = 0o777;

pub(crate) type Identity = (u64, u64);

pub(super) fn identity(metadata: &Metadata, _: &Path) -> Identity {
    (metadata.dev(), metadata.ino())
}

pub(super) fn permissions_and_links(metadata: &Metadata) -> (u32, u64) {
    (metadata.mode() & PLAIN, metadata.nlink())
}

pub(super) fn with_mode(_: &Metadata, mode: u32) -> Permissions {
    Permissions::from_mode(mode & PLAIN)
}

pub(super) fn set_creation_mode(options: &mut OpenOptions, mode: u32) {
    options.mode(mode & PLAIN);
}

pub(super) fn make_directory(dir: &Dir, path: &Path, mode: u32) -> io::Result<()> {
    dir.create_dir_with(path, DirBuilder::new().mode(mode & PLAIN))
}

pub(super) fn symlink(dir: &Dir, contents: &Path, path: &Path) -> io::Result<()> {
    dir.symlink(contents, path)
}

pub(super) fn name(bytes: &[u8]) -> io::Result<&OsStr> {
    Ok(OsStr::from_bytes(bytes))
}

/// Gives nothing if no input comes for a moment. A pipe that keeps up is read as a file would be,
/// so how its writer was scheduled does not show in the run.
pub(super) fn read_input(length: usize) -> io::Result<Option<Vec<u8>>> {
    const MOMENT: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
    let (input, mut bytes, mut filled) = (io::stdin(), vec![0; length], 0);
    while filled < length {
        let ready = poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&MOMENT)) == Ok(1);
        match if ready { rustix::io::read(&input, &mut bytes[filled..]) } else { Err(Errno::AGAIN) } {
            Err(Errno::AGAIN | Errno::INTR) if filled == 0 => return Ok(None),
            Err(error) if filled == 0 => return Err(error.into()),
            Ok(0) | Err(_) => break,
            Ok(count) => filled += count,
        }
        if io::IsTerminal::is_terminal(&input) {
            break;
        }
    }
    bytes.truncate(filled);
    Ok(Some(bytes))
}
