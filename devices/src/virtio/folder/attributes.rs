//! The requests about files and not their contents. Every file is root's, and a change of owner has no effect.

use orrery_host::{Errno, Opened, Opening, Request, Status, Timestamp};

use super::fids::OpenFile;
use super::message::{Fields, Message};
use super::server::{Answer, Server};

const GETATTR_BASIC: u64 = 0x7ff;

const SETATTR_MODE: u32 = 1 << 0;
const SETATTR_SIZE: u32 = 1 << 3;
/// For each time: it is to change, and to the one given and not to now.
const SETATTR_ATIME: (u32, u32) = (1 << 4, 1 << 7);
const SETATTR_MTIME: (u32, u32) = (1 << 5, 1 << 8);

const V9FS_MAGIC: u32 = 0x0102_1997;
/// Of blocks and of files, all free. The host's own figures would make each run differ.
const CAPACITY: u64 = 1 << 28;
const MAX_NAME: u32 = 255;

pub(super) fn statfs() -> Message {
    let reply = Message::new().u32(V9FS_MAGIC).u32(Status::BLOCK_SIZE as u32);
    [CAPACITY; 5].into_iter().fold(reply, Message::u64).u64(0).u32(MAX_NAME)
}

impl Server<'_> {
    pub(super) fn getattr(&mut self, fid: u32) -> Answer {
        let status = self.host.status(self.fids.get(fid)?.target())?;
        let (user, group, device) = (0, 0, 0);
        let reply = Message::new().u64(GETATTR_BASIC).qid(status.kind, status.inode);
        let reply = reply.u32(status.mode() as u32).u32(user).u32(group);
        let sizes = [status.links, device, status.size, Status::BLOCK_SIZE, status.blocks()];
        let birth_and_versions = [0; 4];
        Ok([&sizes, status.times().as_flattened(), &birth_and_versions]
            .concat()
            .into_iter()
            .fold(reply, Message::u64))
    }

    pub(super) fn setattr(&mut self, fid: u32, mut fields: Fields) -> Answer {
        let (valid, mode, _owners, size) = (fields.u32()?, fields.u32()?, fields.u64()?, fields.u64()?);
        let mut time = |(changes, is_given): (u32, u32)| {
            let (seconds, nanoseconds) = (fields.u64()? as i64, fields.u64()?.min(999_999_999) as u32);
            let time =
                if valid & is_given != 0 { Timestamp { seconds, nanoseconds } } else { Timestamp::NOW };
            Ok::<_, Errno>((valid & changes != 0).then_some(time))
        };
        let times = [time(SETATTR_ATIME)?, time(SETATTR_MTIME)?];
        if valid & SETATTR_SIZE != 0 {
            self.truncate(fid, size)?;
        }
        let target = self.fids.get(fid)?.target();
        if times.iter().any(Option::is_some) {
            self.host.perform(Request::SetTimes(target, times))?;
        }
        if valid & SETATTR_MODE != 0 {
            self.host.perform(Request::SetMode(target, mode))?;
        }
        Ok(Message::new())
    }

    fn truncate(&mut self, fid: u32, length: u64) -> Result<(), Errno> {
        let fid = self.fids.get(fid)?;
        if let Some(OpenFile { handle, writes: true }) = fid.file {
            return self.host.perform(Request::Truncate { file: handle, length }).map(drop);
        }
        let how = Opening { write: true, no_follow: true, ..Opening::default() };
        let Opened::File { handle, .. } = self.host.open(&fid.path, how)? else { return Err(Errno::EISDIR) };
        let truncated = self.host.perform(Request::Truncate { file: handle, length });
        self.host.perform(Request::Close(handle)).and(truncated).map(drop)
    }
}
