//! The disk of `$TMPDIR`, which holds large outputs and, outside a namespace, the working folders.

use std::fs::{File, Permissions};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;

use serde::{Deserialize, Serialize};

use crate::support::diagnostic::Result;
use crate::support::file::memory_file;
use crate::support::units::Size;

/// A file for a program's output: on disk when much is `expected` and there is ample room for `limit`.
pub fn spool(expected: Size, limit: Size) -> Result<File> {
    if expected > Size::mib(4)
        && let Ok(file) = tempfile::tempfile()
        && room(&file).is_some_and(|room| room.0 / 64 > limit.0)
        // The mode lets a program that runs as another user open `/dev/stdout`.
        && file.set_permissions(Permissions::from_mode(0o666)).is_ok()
    {
        return Ok(file);
    }
    memory_file()
}

/// How much more fits on the disk that holds `file`. Pipes and files in memory are on none.
pub fn room(file: impl AsFd) -> Option<Size> {
    let disk = rustix::fs::fstatvfs(file).ok().filter(|disk| disk.f_blocks > 0)?;
    let is_out_of_inodes = disk.f_files > 0 && disk.f_favail == 0;
    Some(Size(if is_out_of_inodes { 0 } else { disk.f_bavail.saturating_mul(disk.f_frsize) }))
}

/// The extremes that were seen during a run.
#[derive(Default, Serialize, Deserialize)]
pub struct DiskUse {
    /// By the program, to its output or its folder.
    pub most_written: Size,
    /// Absent if it could write to no disk.
    pub least_room: Option<Size>,
}

impl DiskUse {
    pub fn note(&mut self, written: Size, room: Option<Size>) {
        self.most_written = self.most_written.max(written);
        self.least_room = self.least_room.into_iter().chain(room).min();
    }
}
