//! The files that pass between the judge and a program.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use walkdir::WalkDir;

use crate::runner::Content;
use crate::support::diagnostic::{Context, Result};
use crate::support::file::{memory_file, rewound};
use crate::support::units::Size;

/// A file for a program's output: on disk when much is `expected` and there is ample room for `limit`.
pub fn spool(expected: Size, limit: Size) -> Result<File> {
    let on_disk = expected > Size::mib(4) && room().is_some_and(|room| room.0 / 64 > limit.0);
    match on_disk.then(tempfile::tempfile) {
        // The mode lets a program that runs as another user open `/dev/stdout`.
        Some(Ok(file)) if file.set_permissions(Permissions::from_mode(0o666)).is_ok() => Ok(file),
        _ => memory_file(),
    }
}

/// Fails when the disk of the working folders is full: a program that failed just now may not be at fault.
pub fn ensure_room() -> Result<()> {
    match room() {
        Some(room) if room < Size::mib(1) => {
            Err(io::Error::from(io::ErrorKind::StorageFull)).context("run programs", std::env::temp_dir())
        }
        _ => Ok(()),
    }
}

fn room() -> Option<Size> {
    let disk = rustix::fs::statvfs(std::env::temp_dir()).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(Size(disk.f_bavail.saturating_mul(disk.f_frsize)))
}

/// The working folder of one run. What a program leaves there is untrusted: links are never followed.
pub struct FolderHandle(OwnedFd);

impl FolderHandle {
    pub(super) fn new(folder: OwnedFd) -> Self {
        Self(folder)
    }

    fn at(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new(&format!("/proc/self/fd/{}", self.0.as_raw_fd())).join(name)
    }

    pub fn place(&self, name: &Path, content: &Content) -> Result<()> {
        match content {
            Content::Folder => self.make_folder(name).context("make a folder in the working folder", name),
            Content::Bytes(bytes) => self.put(name, *bytes),
            Content::File(file) => self.put(name, rewound(file)?),
            Content::Copy(path) => self.put(name, File::open(path).context("read the file", path)?),
            Content::Link(target) => self.link(name, target),
        }
    }

    /// Open to all, since the program may run as another user.
    fn make_folder(&self, name: &Path) -> io::Result<()> {
        let mut missing: Vec<_> =
            name.ancestors().map(|above| self.at(above)).filter(|path| !path.exists()).collect();
        while let Some(folder) = missing.pop() {
            fs::create_dir(&folder)?;
            fs::set_permissions(&folder, Permissions::from_mode(0o777))?;
        }
        Ok(())
    }

    fn put(&self, name: impl AsRef<Path>, mut content: impl Read) -> Result<()> {
        let name = name.as_ref();
        let mut put = || {
            self.make_folder(name.parent().unwrap_or(name))?;
            // What is there may be a link that we placed.
            let _ = fs::remove_file(self.at(name));
            let mut file = File::create_new(self.at(name))?;
            file.set_permissions(Permissions::from_mode(0o777))?;
            io::copy(&mut content, &mut file).map(drop)
        };
        put().context("place a file in the working folder", name)
    }

    fn link(&self, name: &Path, target: &Path) -> Result<()> {
        self.make_folder(name.parent().unwrap_or(name))
            .and_then(|()| std::os::unix::fs::symlink(target, self.at(name)))
            .context("place a file in the working folder", name)
    }

    /// The regular file of that name, if the program left one.
    pub fn open(&self, name: impl AsRef<Path>) -> Option<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let step = |from: OwnedFd, part| rustix::fs::openat(from, part, flags, Mode::empty()).ok();
        let file = File::from(name.as_ref().iter().try_fold(self.0.try_clone().ok()?, step)?);
        file.metadata().ok()?.is_file().then_some(file)
    }

    /// The names of the regular files in it, at any depth.
    pub fn files(&self) -> Vec<PathBuf> {
        let root = self.at("");
        let files = WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.filter_map(|entry| Some(entry.path().strip_prefix(&root).ok()?.to_owned())).collect()
    }
}
