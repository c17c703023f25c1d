//! The working folder as the launcher sees it: emptied before each run, and measured during it.

use std::convert::Infallible;
use std::fs::{self, File, Permissions};
use std::io;
use std::ops::ControlFlow::{self, Continue};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::mount::{MountFlags, mount_remount};
use walkdir::WalkDir;

use super::privileges::user_id;
use super::{Result, Step};
use crate::runner::spec::MAX_ENTRIES;
use crate::support::units::Size;

/// The times of modification and of change, the mode and the size. A program can set the first back, and the
/// second may be too coarse, but in memory a folder's size counts its entries.
type Stamp = (i64, (i64, i64), u32, u64);

/// A folder that tells at the cost of one call whether anything was done to it.
pub struct Stamped {
    folder: File,
    stamp: Stamp,
}

impl Stamped {
    pub fn new(path: &Path) -> io::Result<Self> {
        fs::set_permissions(path, Permissions::from_mode(0o755))?;
        let folder = File::open(path)?;
        // From a date long past, a change shows even within one tick of the clock.
        let long_ago = SystemTime::UNIX_EPOCH;
        folder.set_times(fs::FileTimes::new().set_modified(long_ago).set_accessed(long_ago))?;
        Ok(Self { stamp: Self::read(&folder)?, folder })
    }

    fn read(folder: &File) -> io::Result<Stamp> {
        folder
            .metadata()
            .map(|meta| (meta.mtime(), (meta.ctime(), meta.ctime_nsec()), meta.mode(), meta.len()))
    }

    pub fn is_untouched(&self) -> bool {
        Self::read(&self.folder).is_ok_and(|stamp| stamp == self.stamp)
    }
}

enum Backing {
    /// In a file system of its own, mounted here, which enforces the size.
    Memory { mount: PathBuf, size: u64 },
    /// Under this private folder, which is removed at the end.
    Disk(tempfile::TempDir),
}

pub struct WorkFolder {
    path: PathBuf,
    /// Its path for the program.
    inside: PathBuf,
    stamped: Stamped,
    backing: Backing,
    /// What the judge put there, which is not charged to the program.
    placed: Usage,
}

#[derive(Default)]
struct Usage {
    bytes: u64,
    entries: u64,
}

impl WorkFolder {
    pub fn temporary(name: &str, root: bool) -> Result<Self> {
        let make = || -> io::Result<Self> {
            let private = Permissions::from_mode(0o700);
            let base = tempfile::Builder::new().prefix(name).rand_bytes(0).permissions(private).tempdir()?;
            let path = base.path().canonicalize()?.join("work");
            fs::create_dir(&path)?;
            if root {
                for folder in [base.path(), &path] {
                    std::os::unix::fs::chown(folder, Some(user_id()), None)?;
                }
            }
            let stamped = Stamped::new(&path)?;
            log::debug!("made the working folder {}", path.display());
            Ok(Self {
                inside: path.clone(),
                path,
                stamped,
                backing: Backing::Disk(base),
                placed: Usage::default(),
            })
        };
        make().step("make a working folder in $TMPDIR")
    }

    pub fn mounted(path: PathBuf, inside: &str) -> io::Result<Self> {
        let stamped = Stamped::new(&path)?;
        let backing = Backing::Memory { mount: path.clone(), size: 0 };
        Ok(Self { path, inside: inside.into(), stamped, backing, placed: Usage::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn inside(&self) -> &Path {
        &self.inside
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self.backing, Backing::Disk(_))
    }

    pub fn empty(&mut self) -> Result<()> {
        if !self.stamped.is_untouched() {
            let emptied = wipe(&self.path).and_then(|()| Stamped::new(&self.path));
            self.stamped = emptied.step("empty the working folder")?;
        }
        Ok(())
    }

    /// Makes room for whatever the judge will put there.
    pub fn open_up(&mut self) -> Result<()> {
        self.resize(1 << 40)
    }

    /// Lets the program write `limit`, and somewhat more, so that going over it can be seen.
    pub fn limit(&mut self, limit: Size) -> Result<()> {
        let Continue(placed) = self.measure(&mut uninterrupted);
        self.placed = placed.unwrap_or_default();
        self.resize(self.placed.bytes.saturating_add(limit.0).saturating_add(Size::mib(32).0))
    }

    fn resize(&mut self, wanted: u64) -> Result<()> {
        if let Backing::Memory { mount, size } = &mut self.backing
            && *size != wanted
        {
            let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOATIME;
            mount_remount(&*mount, flags, format!("size={wanted}")).step("size the working folder")?;
            *size = wanted;
        }
        Ok(())
    }

    /// What the program has written. A folder that is too full to count, or closed to us, is over any limit.
    /// On a disk this takes a while, so `meanwhile` is called often, and can break it off.
    pub fn written<B>(&self, meanwhile: &mut impl FnMut() -> ControlFlow<B>) -> ControlFlow<B, Size> {
        Continue(match self.measure(meanwhile)? {
            Some(usage) if usage.entries <= self.placed.entries + MAX_ENTRIES => {
                Size(usage.bytes.saturating_sub(self.placed.bytes))
            }
            _ => Size(u64::MAX),
        })
    }

    fn measure<B>(&self, meanwhile: &mut impl FnMut() -> ControlFlow<B>) -> ControlFlow<B, Option<Usage>> {
        if !self.is_on_disk() {
            return Continue(rustix::fs::fstatvfs(self).ok().map(|system| Usage {
                bytes: (system.f_blocks - system.f_bfree) * system.f_frsize,
                entries: system.f_files - system.f_ffree,
            }));
        }
        let mut usage = Usage::default();
        if self.stamped.is_untouched() {
            return Continue(Some(usage));
        }
        for entry in WalkDir::new(&self.path).min_depth(1).into_iter().take(4 * MAX_ENTRIES as usize) {
            meanwhile()?;
            match entry.and_then(|entry| entry.metadata()).map_err(io::Error::from) {
                Ok(meta) if meta.is_file() => usage.bytes = usage.bytes.saturating_add(meta.len()),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Continue(None),
                _ => {}
            }
            usage.entries += 1;
        }
        Continue(Some(usage))
    }
}

/// For measuring when no program runs, and there is nothing to do meanwhile.
pub fn uninterrupted() -> ControlFlow<Infallible> {
    Continue(())
}

impl AsFd for WorkFolder {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stamped.folder.as_fd()
    }
}

impl Drop for WorkFolder {
    fn drop(&mut self) {
        if let Backing::Disk(base) = &self.backing {
            let _ = wipe(base.path());
        }
    }
}

/// Empties a folder of any depth and any modes, by moving what is in its subfolders up until none is left.
fn wipe(folder: &Path) -> io::Result<()> {
    // The judge's own subfolders are open already, and may not be ours to change.
    let open = |path: &Path| drop(fs::set_permissions(path, Permissions::from_mode(0o700)));
    let list = |path: &Path| fs::read_dir(path)?.collect::<io::Result<Vec<_>>>();
    open(folder);
    let mut pending = Vec::new();
    for entry in list(folder)? {
        if entry.file_type()?.is_dir() {
            pending.push(entry.path());
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    while let Some(subfolder) = pending.pop() {
        open(&subfolder);
        for entry in list(&subfolder)? {
            if entry.file_type()?.is_dir() {
                let raised = folder.join(fastrand::u128(..).to_string());
                open(&entry.path());
                fs::rename(entry.path(), &raised)?;
                pending.push(raised);
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        fs::remove_dir(subfolder)?;
    }
    Ok(())
}
