//! The numbers by which a client refers to files.

use std::collections::BTreeMap;

use orrery_host::Errno::{self, *};
use orrery_host::{Handle, Host, Request, Target};
use serde::{Deserialize, Serialize};

const MAX_FIDS: usize = 1 << 16;
/// This leaves Orrery some descriptors of its own, under the usual limit of 1,024.
const MAX_OPEN_FILES: usize = 768;
const MAX_PATH: usize = 4096;

pub(super) const ROOT: &[u8] = b".";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Fid {
    /// From [`ROOT`], with no `..` in it.
    #[serde(with = "serde_bytes")]
    pub(super) path: Vec<u8>,
    pub(super) file: Option<OpenFile>,
    /// The last entry that a listing gave, and its offset. Going on by name misses nothing when files are removed meanwhile.
    pub(super) listed: Option<(u64, serde_bytes::ByteBuf)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct OpenFile {
    pub(super) handle: Handle,
    pub(super) writes: bool,
}

impl Fid {
    /// An open file may have lost its name. A link is never followed: the client does that.
    pub(super) fn target(&self) -> Target<'_> {
        self.file.map_or(Target::Path { path: &self.path, follow: false }, |file| Target::File(file.handle))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fids {
    /// The longest that the client has agreed to.
    pub(super) message_size: Option<usize>,
    all: BTreeMap<u32, Fid>,
}

/// The path of an entry in a directory.
pub(super) fn join(directory: &[u8], name: &[u8]) -> Result<Vec<u8>, Errno> {
    let is_separator = |&byte: &u8| byte == 0 || std::path::is_separator(byte.into());
    match name {
        b"" | b"." | b".." => Err(EINVAL),
        _ if name.iter().any(is_separator) => Err(EINVAL),
        _ if directory.len() + name.len() >= MAX_PATH => Err(ENAMETOOLONG),
        _ => Ok([directory, b"/", name].concat()),
    }
}

/// The root is its own.
pub(super) fn parent(path: &[u8]) -> &[u8] {
    path.iter().rposition(|&byte| byte == b'/').map_or(ROOT, |end| &path[..end])
}

impl Fids {
    pub(super) fn get(&self, fid: u32) -> Result<&Fid, Errno> {
        self.all.get(&fid).ok_or(EBADF)
    }

    pub(super) fn get_mut(&mut self, fid: u32) -> Result<&mut Fid, Errno> {
        self.all.get_mut(&fid).ok_or(EBADF)
    }

    /// One that is not open, if there is room for another open file.
    pub(super) fn get_to_open(&mut self, fid: u32) -> Result<&mut Fid, Errno> {
        if self.all.values().filter(|fid| fid.file.is_some()).count() >= MAX_OPEN_FILES {
            return Err(EMFILE);
        }
        self.all.get_mut(&fid).filter(|fid| fid.file.is_none()).ok_or(EBADF)
    }

    pub(super) fn add(&mut self, fid: u32, path: Vec<u8>) -> Result<(), Errno> {
        match self.all.len() {
            _ if self.all.contains_key(&fid) => return Err(EBADF),
            MAX_FIDS.. => return Err(EMFILE),
            _ => self.all.insert(fid, Fid { path, file: None, listed: None }),
        };
        Ok(())
    }

    /// Gives the path that it had.
    pub(super) fn clunk(&mut self, fid: u32, host: &mut dyn Host) -> Result<Vec<u8>, Errno> {
        let Fid { path, file, .. } = self.all.remove(&fid).ok_or(EBADF)?;
        if let Some(file) = file {
            host.perform(Request::Close(file.handle))?;
        }
        Ok(path)
    }

    pub(super) fn clear(&mut self, host: &mut dyn Host) {
        for file in std::mem::take(self).all.into_values().filter_map(|fid| fid.file) {
            _ = host.perform(Request::Close(file.handle));
        }
    }

    /// Fids go with their files, as far as a path can reach.
    pub(super) fn rename(&mut self, from: &[u8], to: &[u8]) {
        for Fid { path, .. } in self.all.values_mut() {
            if let Some(rest @ ([] | [b'/', ..])) = path.strip_prefix(from)
                && to.len() + rest.len() <= MAX_PATH
            {
                *path = [to, rest].concat();
            }
        }
    }
}
