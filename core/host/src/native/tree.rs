//! The guest's file tree: its own folder as `/`, with the sysroot showing through from beneath.
//!
//! Links are followed here, since an absolute one in a sysroot means a place in that sysroot. This
//! is not what confines the guest: every path still goes through a [`Dir`], which has no way out.

use std::io::ErrorKind;
use std::path::PathBuf;

use cap_std::fs::{Dir, Metadata};

use super::system;
use crate::Errno::{self, *};
use crate::Folder;

const MAX_LINKS: u32 = 40;

pub(super) struct Tree {
    pub folder: Option<Folder>,
    pub sysroot: Option<Folder>,
}

/// Where a file is, or could be made.
pub(super) struct Place<'a> {
    root: &'a Folder,
    in_sysroot: bool,
    /// From the root, with no links or `..`.
    pub path: PathBuf,
    pub metadata: Option<Metadata>,
}

impl Tree {
    /// `follow` says whether to follow a link at the end of the path.
    pub(super) fn find(&self, path: &[u8], follow: bool) -> Result<Place<'_>, Errno> {
        let own = self.folder.as_ref().map_or(Err(ENOENT), |folder| Place::walk(folder, false, path, follow));
        let exists =
            |found: &Result<Place<'_>, Errno>| found.as_ref().is_ok_and(|place| place.metadata.is_some());
        match &self.sysroot {
            Some(sysroot) if path.starts_with(b"/") && !exists(&own) => {
                let beneath = Place::walk(sysroot, true, path, follow);
                if exists(&beneath) || own.is_err() { beneath } else { own }
            }
            _ => own,
        }
    }
}

/// A path's names, last first. The root's own path on the host is another way to write `/`.
fn names(root: &Folder, path: &[u8]) -> Vec<Vec<u8>> {
    let path = root.resolve(path).map_or(path, |inside| inside.as_os_str().as_encoded_bytes());
    path.rsplit(|&byte| byte == b'/').filter(|name| !name.is_empty()).map(Vec::from).collect()
}

impl<'a> Place<'a> {
    fn walk(root: &'a Folder, in_sysroot: bool, path: &[u8], follow: bool) -> Result<Self, Errno> {
        let mut place =
            Self { root, in_sysroot, path: ".".into(), metadata: Some(root.dir().dir_metadata()?) };
        let (mut names, mut links, as_directory) = (names(root, path), 0, path.ends_with(b"/"));
        while let Some(name) = names.pop() {
            if !place.metadata.as_ref().ok_or(ENOENT)?.is_dir() {
                return Err(ENOTDIR);
            }
            match &name[..] {
                b"." => continue,
                // The top is its own parent, but what is beside it on the host is refused outright.
                b".." if place.is_root() && !names.is_empty() && !in_sysroot => return Err(EACCES),
                b".." => place.go_up(),
                name => place.path.push(system::name(name)?),
            }
            place.look()?;
            if place.metadata.as_ref().is_some_and(Metadata::is_symlink)
                && (follow || as_directory || !names.is_empty())
            {
                links += 1;
                if links > MAX_LINKS {
                    return Err(ELOOP);
                }
                let contents = place.link_contents()?;
                if contents.starts_with(b"/") {
                    place.path = ".".into()
                } else {
                    place.go_up()
                }
                place.look()?;
                names.extend(self::names(root, &contents));
            }
        }
        if as_directory && place.metadata.as_ref().is_some_and(|found| !found.is_dir()) {
            Err(ENOTDIR)
        } else {
            Ok(place)
        }
    }

    fn is_root(&self) -> bool {
        self.path.as_os_str() == "."
    }

    fn go_up(&mut self) {
        if !self.is_root() {
            self.path.pop();
        }
    }

    fn look(&mut self) -> Result<(), Errno> {
        self.metadata = match self.dir().symlink_metadata(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            metadata => Some(metadata?),
        };
        Ok(())
    }

    pub(super) fn link_contents(&self) -> Result<Vec<u8>, Errno> {
        if !self.metadata.as_ref().ok_or(ENOENT)?.is_symlink() {
            return Err(EINVAL);
        }
        Ok(self.dir().read_link_contents(&self.path)?.into_os_string().into_encoded_bytes())
    }

    /// Relative in the guest's own folder, and absolute in the sysroot.
    pub(super) fn guest_path(&self) -> Vec<u8> {
        let names = self.path.iter().skip(1).map(|name| [b"/", name.as_encoded_bytes()].concat());
        let path: Vec<u8> = (!self.in_sysroot).then_some(b'.').into_iter().chain(names.flatten()).collect();
        if path.is_empty() { b"/".into() } else { path }
    }

    pub(super) fn dir(&self) -> &'a Dir {
        self.root.dir()
    }

    pub(super) fn writable(&self) -> Result<&'a Dir, Errno> {
        if self.in_sysroot { Err(EROFS) } else { Ok(self.dir()) }
    }

    pub(super) fn vacant(&self) -> Result<&'a Dir, Errno> {
        if self.metadata.is_some() { Err(EEXIST) } else { self.writable() }
    }

    pub(super) fn removable(&self) -> Result<&'a Dir, Errno> {
        match self.metadata {
            None => Err(ENOENT),
            Some(_) if self.is_root() => Err(EBUSY),
            Some(_) => self.writable(),
        }
    }
}
