//! The buffer on Windows: two views of one section.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::ptr::{null, with_exposed_provenance};

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Diagnostics::Debug::FlushInstructionCache;
use windows_sys::Win32::System::Memory::*;
use windows_sys::Win32::System::Threading::GetCurrentProcess;

pub(super) struct Views {
    writable: View,
    pub(super) executable: usize,
    _executable: View,
}

/// It keeps its section alive.
struct View(usize);

impl View {
    fn new(section: &OwnedHandle, access: FILE_MAP) -> io::Result<Self> {
        // SAFETY: the handle is open, and the host chooses the address.
        let start = unsafe { MapViewOfFile(section.as_raw_handle(), access, 0, 0, 0) }.Value;
        if start.is_null() { Err(io::Error::last_os_error()) } else { Ok(Self(start.expose_provenance())) }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: this owns the view, and nothing borrowed from it outlives it.
        unsafe {
            UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS {
                Value: std::ptr::with_exposed_provenance_mut(self.0),
            })
        };
    }
}

impl Views {
    pub(super) fn new(size: usize) -> io::Result<Self> {
        // SAFETY: this names no file and no memory, and gives a new handle or null.
        let section = unsafe {
            let section = CreateFileMappingW(
                INVALID_HANDLE_VALUE,
                null(),
                PAGE_EXECUTE_READWRITE,
                0,
                size as u32,
                null(),
            );
            HandleOrNull::from_raw_handle(section)
        };
        let section = OwnedHandle::try_from(section).map_err(|_| io::Error::last_os_error())?;
        let writable = View::new(&section, FILE_MAP_WRITE)?;
        let executable = View::new(&section, FILE_MAP_READ | FILE_MAP_EXECUTE)?;
        Ok(Self { writable, executable: executable.0, _executable: executable })
    }

    /// Calls `write` with the address at which the `length` bytes at `position` can be written.
    pub(super) fn write(&mut self, position: usize, length: usize, write: impl FnOnce(usize)) {
        write(self.writable.0 + position);
        // SAFETY: the range is mapped, and this changes none of it.
        unsafe {
            FlushInstructionCache(
                GetCurrentProcess(),
                with_exposed_provenance(self.executable + position),
                length,
            )
        };
    }
}
