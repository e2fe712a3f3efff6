//! On any other system there is no buffer, and so no back end.

use std::io;

pub(super) struct Views {
    pub(super) executable: usize,
}

impl Views {
    pub(super) fn new(_: usize) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn write(&mut self, _: usize, _: usize, _: impl FnOnce(usize)) {}
}
