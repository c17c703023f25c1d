//! Files on Unix.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Reading and writing at an offset, which leaves the file's own offset alone.
pub use std::os::unix::fs::FileExt as AtOffset;
pub use std::os::unix::fs::symlink;

/// A new file, for writing.
pub fn create(path: &Path, mode: u32) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(mode).open(path)
}

pub fn mode(meta: &Metadata) -> u32 {
    meta.mode()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Lets a program that runs as another user open it again, as `/dev/stdin`.
pub fn let_all_read(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o444))
}

/// Gives a file a second name, at which a program can read it.
pub fn link_or_copy(original: &Path, name: &Path) -> io::Result<()> {
    symlink(original, name)
}

/// Replaces any file that has the new name.
pub fn rename(old: &Path, new: &Path) -> io::Result<()> {
    fs::rename(old, new)
}

/// Equal for two paths that lead to one file.
pub fn identity(path: &Path) -> Option<Identity> {
    let meta = path.metadata().ok()?;
    Some((meta.dev(), meta.ino()))
}

/// Whether a hard link leads to this file.
pub fn has_other_names(path: &Path) -> bool {
    path.metadata().is_ok_and(|meta| meta.is_file() && meta.nlink() > 1)
}

/// Changes when another file takes its place.
pub(super) fn serial_number(meta: &Metadata) -> u64 {
    meta.ino()
}

/// When the file last changed. Unlike its time of modification, no tool can set this back.
pub fn change_time(meta: &Metadata) -> (i64, i64) {
    (meta.ctime(), meta.ctime_nsec())
}

/// A name that need not be UTF-8.
#[cfg(all(test, target_os = "linux"))]
pub fn name_of_bytes(bytes: &[u8]) -> &std::ffi::OsStr {
    std::os::unix::ffi::OsStrExt::from_bytes(bytes)
}

/// The device and the inode.
pub type Identity = (u64, u64);
