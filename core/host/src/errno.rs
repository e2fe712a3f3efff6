//! The errors that the host, and so system calls, return.

use serde::{Deserialize, Serialize};

macro_rules! errors {
    ($($name:ident $generic:literal $($mips:literal)?),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[allow(clippy::upper_case_acronyms)]
        pub enum Errno {
            $($name),*
        }

        impl Errno {
            /// Linux's usual number for it, then the one on MIPS.
            pub fn numbers(self) -> (u64, u64) {
                let numbers: &[u64] = match self {
                    $(Self::$name => &[$generic $(, $mips)?]),*
                };
                (numbers[0], numbers[numbers.len() - 1])
            }
        }
    };
}

// Each has its number, then the one on MIPS if that differs.
errors! {
    EPERM 1, ENOENT 2, ESRCH 3, EINTR 4, EIO 5, ENXIO 6, EBADF 9, ECHILD 10, EAGAIN 11, ENOMEM 12,
    EACCES 13, EFAULT 14, EBUSY 16, EEXIST 17, EXDEV 18, ENODEV 19, ENOTDIR 20, EISDIR 21, EINVAL 22,
    EMFILE 24, ENOTTY 25, EFBIG 27, ENOSPC 28, ESPIPE 29, EROFS 30, EMLINK 31, EPIPE 32, ERANGE 34,
    ENAMETOOLONG 36 78, ENOSYS 38 89, ENOTEMPTY 39 93, ELOOP 40 90, EOVERFLOW 75 79, ENOTSOCK 88 95,
    EOPNOTSUPP 95 122, EAFNOSUPPORT 97 124, ETIMEDOUT 110 145,
}

impl From<std::io::Error> for Errno {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::*;
        match error.kind() {
            NotFound => Self::ENOENT,
            PermissionDenied => Self::EACCES,
            AlreadyExists => Self::EEXIST,
            NotADirectory => Self::ENOTDIR,
            IsADirectory => Self::EISDIR,
            DirectoryNotEmpty => Self::ENOTEMPTY,
            ReadOnlyFilesystem => Self::EROFS,
            StorageFull | QuotaExceeded => Self::ENOSPC,
            FileTooLarge => Self::EFBIG,
            ResourceBusy => Self::EBUSY,
            CrossesDevices => Self::EXDEV,
            TooManyLinks => Self::EMLINK,
            InvalidFilename => Self::ENAMETOOLONG,
            InvalidInput => Self::EINVAL,
            BrokenPipe => Self::EPIPE,
            Unsupported => Self::EOPNOTSUPP,
            _ => Self::EIO,
        }
    }
}
