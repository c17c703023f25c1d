//! Files with no name: in memory on Linux, and elsewhere in the temporary folder.

pub use system::*;

#[cfg(target_os = "linux")]
mod system {
    use std::fs::File;
    use std::io;

    use rustix::fs::{MemfdFlags, SealFlags};

    pub fn create() -> io::Result<File> {
        Ok(rustix::fs::memfd_create("judge", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
    }

    pub fn seal(file: &File) -> io::Result<()> {
        Ok(rustix::fs::fcntl_add_seals(file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?)
    }

    pub fn is_sealed(file: &File) -> bool {
        rustix::fs::fcntl_get_seals(file).is_ok_and(|seals| seals.contains(SealFlags::WRITE))
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::fs::File;
    use std::io;

    pub use tempfile::tempfile as create;

    pub fn seal(_: &File) -> io::Result<()> {
        Ok(())
    }

    pub fn is_sealed(_: &File) -> bool {
        false
    }
}
