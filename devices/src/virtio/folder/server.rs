//! The requests of 9P2000.L. Each is finished before the next starts, so there is never one to flush.

use orrery_host::Errno::{self, *};
use orrery_host::{Entry, FileKind, Host, Opened, Opening, Request, Status, Target};

use super::fids::{Fid, Fids, OpenFile, ROOT, join, parent};
use super::message::{Fields, Message};
use super::{MAX_MESSAGE, attributes};

const TSTATFS: u8 = 8;
const TLOPEN: u8 = 12;
const TLCREATE: u8 = 14;
const TSYMLINK: u8 = 16;
const TMKNOD: u8 = 18;
const TRENAME: u8 = 20;
const TREADLINK: u8 = 22;
const TGETATTR: u8 = 24;
const TSETATTR: u8 = 26;
const TREADDIR: u8 = 40;
const TFSYNC: u8 = 50;
const TLOCK: u8 = 52;
const TGETLOCK: u8 = 54;
const TLINK: u8 = 70;
const TMKDIR: u8 = 72;
const TRENAMEAT: u8 = 74;
const TUNLINKAT: u8 = 76;
const TVERSION: u8 = 100;
const TATTACH: u8 = 104;
const TFLUSH: u8 = 108;
const TWALK: u8 = 110;
const TREAD: u8 = 116;
const TWRITE: u8 = 118;
const TCLUNK: u8 = 120;
const TREMOVE: u8 = 122;

const VERSION: &[u8] = b"9P2000.L";
const MAX_WALK: u16 = 16;

const O_ACCMODE: u32 = 3;
const O_EXCL: u32 = 0o200;
const O_TRUNC: u32 = 0o1000;
const AT_REMOVEDIR: u32 = 0x200;

const LOCK_SUCCESS: u8 = 0;
const LOCK_TYPE_UNLCK: u8 = 2;

pub(super) type Answer = Result<Message, Errno>;

pub(super) struct Server<'a> {
    pub(super) host: &'a mut dyn Host,
    pub(super) fids: &'a mut Fids,
    /// For the body of the reply.
    pub(super) room: usize,
}

impl Server<'_> {
    pub(super) fn perform(&mut self, kind: u8, mut fields: Fields) -> Answer {
        let fid = match kind {
            TVERSION => return self.version(fields.u32()?, fields.string()?),
            TFLUSH => return Ok(Message::new()),
            _ => fields.u32()?,
        };
        match kind {
            TATTACH => {
                let reply = self.identify(ROOT)?;
                self.fids.add(fid, ROOT.into()).map(|()| reply)
            }
            TWALK => self.walk(fid, fields),
            TCLUNK => self.fids.clunk(fid, self.host).map(|_| Message::new()),
            TLOPEN => self.open(fid, self.path(fid)?, fields.u32()?, None),
            TLCREATE => self.open(fid, self.entry(fid, &mut fields)?, fields.u32()?, Some(fields.u32()?)),
            TREAD => {
                let (file, offset, length) =
                    (self.file(fid)?.handle, fields.u64()?, self.count(fields.u32()?));
                Ok(Message::new().data(&self.host.bytes(Request::Read { file, offset, length })?))
            }
            TWRITE => {
                let (file, offset, count) = (self.file(fid)?, fields.u64()?, fields.u32()?);
                let (file, data) =
                    (file.writes.then_some(file.handle).ok_or(EBADF)?, fields.bytes(count as usize)?);
                Ok(self.change(Request::Write { file, offset, data })?.u32(count))
            }
            TFSYNC => match self.fids.get(fid)?.file {
                Some(file) => self.change(Request::Sync(file.handle)),
                None => Ok(Message::new()),
            },
            TREADDIR => self.readdir(fid, fields.u64()?, self.count(fields.u32()?)),
            TREADLINK => {
                Ok(Message::new().string(&self.host.bytes(Request::ReadLink(&self.fids.get(fid)?.path))?))
            }
            TGETATTR => self.getattr(fid),
            TSETATTR => self.setattr(fid, fields),
            TSTATFS => self.fids.get(fid).map(|_| attributes::statfs()),
            TMKDIR => {
                let path = self.entry(fid, &mut fields)?;
                self.change(Request::MakeDirectory(&path, fields.u32()?))?;
                self.identify(&path)
            }
            TSYMLINK => {
                let path = self.entry(fid, &mut fields)?;
                self.change(Request::Symlink { contents: fields.string()?, path: &path })?;
                self.identify(&path)
            }
            TLINK => {
                let (from, to) = (self.path(fields.u32()?)?, self.entry(fid, &mut fields)?);
                self.change(Request::Link { from: &from, to: &to })
            }
            TMKNOD => Err(EPERM),
            TRENAME => self.rename(&self.path(fid)?, fields),
            TRENAMEAT => self.rename(&self.entry(fid, &mut fields)?, fields),
            TUNLINKAT => {
                let (path, flags) = (self.entry(fid, &mut fields)?, fields.u32()?);
                self.change(Request::Remove { path: &path, directory: flags & AT_REMOVEDIR != 0 })
            }
            TREMOVE => {
                let path = self.fids.clunk(fid, self.host)?;
                let directory = self.status(&path)?.kind == FileKind::Directory;
                self.change(Request::Remove { path: &path, directory })
            }
            // There is one client, and it has already settled locks among its own processes.
            TLOCK => Ok(Message::new().u8(LOCK_SUCCESS)),
            TGETLOCK => fields.u8().map(|_| Message::new().u8(LOCK_TYPE_UNLCK).bytes(fields.0)),
            _ => Err(EOPNOTSUPP),
        }
    }

    fn path(&self, fid: u32) -> Result<Vec<u8>, Errno> {
        Ok(self.fids.get(fid)?.path.clone())
    }

    /// The path of the name that comes next, in this directory.
    fn entry(&self, directory: u32, fields: &mut Fields) -> Result<Vec<u8>, Errno> {
        join(&self.fids.get(directory)?.path, fields.string()?)
    }

    fn file(&self, fid: u32) -> Result<OpenFile, Errno> {
        self.fids.get(fid)?.file.ok_or(EBADF)
    }

    /// As many of the bytes that are asked for as fit in the reply.
    fn count(&self, asked: u32) -> usize {
        (asked as usize).min(self.room.saturating_sub(size_of::<u32>()))
    }

    fn status(&mut self, path: &[u8]) -> Result<Status, Errno> {
        self.host.status(Target::Path { path, follow: false })
    }

    fn identify(&mut self, path: &[u8]) -> Answer {
        self.status(path).map(|status| Message::new().qid(status.kind, status.inode))
    }

    fn change(&mut self, request: Request) -> Answer {
        self.host.perform(request).map(|_| Message::new())
    }

    fn version(&mut self, size: u32, version: &[u8]) -> Answer {
        let size = MAX_MESSAGE.min(size as usize);
        self.fids.clear(self.host);
        self.fids.message_size = Some(size);
        Ok(Message::new().u32(size as u32).string(if version == VERSION { VERSION } else { b"unknown" }))
    }

    /// One that fails after its first name says how far it got, and makes no fid.
    fn walk(&mut self, fid: u32, mut fields: Fields) -> Answer {
        let (mut path, new, names) = (self.path(fid)?, fields.u32()?, fields.u16()?);
        if names > MAX_WALK {
            return Err(EINVAL);
        }
        let (mut qids, mut is_directory) = (Message::new(), true);
        for walked in 0..names {
            let next = match fields.string()? {
                _ if !is_directory => Err(ENOTDIR),
                b"." => Ok(path),
                b".." => Ok(parent(&path).into()),
                name => join(&path, name),
            };
            match next.and_then(|next| Ok((self.status(&next)?, next))) {
                Ok((Status { kind, inode, .. }, next)) => {
                    (qids, path, is_directory) = (qids.qid(kind, inode), next, kind == FileKind::Directory);
                }
                Err(error) if walked == 0 => return Err(error),
                Err(_) => return Ok(Message::new().u16(walked).bytes(&qids.0)),
            }
        }
        if new == fid {
            self.fids.clunk(fid, self.host)?;
        }
        self.fids.add(new, path).map(|()| Message::new().u16(names).bytes(&qids.0))
    }

    fn open(&mut self, fid: u32, path: Vec<u8>, flags: u32, create: Option<u32>) -> Answer {
        let (fid, writes) = (self.fids.get_to_open(fid)?, flags & O_ACCMODE != 0);
        let (exclusive, truncate) = (create.is_some() && flags & O_EXCL != 0, writes && flags & O_TRUNC != 0);
        let how = Opening { write: writes, create, exclusive, truncate, no_follow: true };
        let reply = match self.host.open(&path, how)? {
            Opened::File { handle, inode } => {
                *fid = Fid { path, file: Some(OpenFile { handle, writes }), listed: None };
                Message::new().qid(FileKind::Regular, inode)
            }
            Opened::Directory(_) => self.identify(&path)?,
        };
        // The client may move as much at once as a message holds.
        Ok(reply.u32(0))
    }

    /// The new directory and name come next.
    fn rename(&mut self, from: &[u8], mut fields: Fields) -> Answer {
        let to = self.entry(fields.u32()?, &mut fields)?;
        self.change(Request::Rename { from, to: &to }).inspect(|_| self.fids.rename(from, &to))
    }

    fn readdir(&mut self, fid: u32, mut offset: u64, count: usize) -> Answer {
        let path = self.path(fid)?;
        let mut entries = Vec::new();
        for (name, path) in [(".", &path[..]), ("..", parent(&path))] {
            entries.push(Entry {
                name: name.into(),
                kind: FileKind::Directory,
                inode: self.status(path)?.inode,
            });
        }
        let (dots, listed) = (entries.len(), &mut self.fids.get_mut(fid)?.listed);
        entries.extend(self.host.list(&path)?);
        let skipped = match &*listed {
            Some((last, name)) if *last == offset && offset > dots as u64 => {
                dots + entries[dots..].partition_point(|entry| entry.name[..] <= name[..])
            }
            _ => offset as usize,
        };
        let mut data = Message::new();
        for Entry { name, kind, inode } in entries.into_iter().skip(skipped) {
            offset = offset.wrapping_add(1);
            let entry = Message::new().qid(kind, inode).u64(offset).u8(kind as u8).string(&name);
            if data.len() + entry.len() > count {
                break;
            }
            (data, *listed) = (data.bytes(&entry.0), Some((offset, name.into())));
        }
        Ok(Message::new().data(&data.0))
    }
}
