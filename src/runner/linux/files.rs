//! The working folder as the judge sees it: filled before a run, and read after it.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use walkdir::WalkDir;

use crate::runner::Content;
use crate::support::diagnostic::{Context, Result};
use crate::support::file::rewound;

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
            Content::Script(text) => {
                self.put(name, text.as_bytes())?;
                fs::set_permissions(self.at(name), Permissions::from_mode(0o755))
                    .context("place a script", name)
            }
            Content::File(file) => self.put(name, rewound(file)?),
            Content::Copy(path) => self.put(name, File::open(path).context("read the file", path)?),
            Content::Link(target) => self.link(name, target),
        }
    }

    fn make_folder(&self, name: &Path) -> io::Result<()> {
        let mut missing: Vec<_> =
            name.ancestors().map(|above| self.at(above)).filter(|path| !path.is_dir()).collect();
        while let Some(folder) = missing.pop() {
            // A submission's data file may have the name of a test's folder.
            let _ = fs::remove_file(&folder);
            fs::create_dir(&folder)?;
            self.hand_over(&File::open(&folder)?)?;
        }
        Ok(())
    }

    fn put(&self, name: impl AsRef<Path>, mut content: impl Read) -> Result<()> {
        let name = name.as_ref();
        let mut put = || {
            self.make_folder(name.parent().unwrap_or(name))?;
            // What is there may be a link that we placed.
            let _ = fs::remove_file(self.at(name)).or_else(|_| fs::remove_dir_all(self.at(name)));
            let mut file = File::create_new(self.at(name))?;
            self.hand_over(&file)?;
            io::copy(&mut content, &mut file).map(drop)
        };
        put().context("place a file in the working folder", name)
    }

    /// The program may run as another user, and only a file's owner can change its mode and its times.
    fn hand_over(&self, file: &File) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(0o777))?;
        // Where root lacks the right to do this, the mode still lets the program read and write.
        let _ = std::os::unix::fs::fchown(file, Some(self.at("").metadata()?.uid()), None);
        Ok(())
    }

    fn link(&self, name: &Path, target: &Path) -> Result<()> {
        self.make_folder(name.parent().unwrap_or(name))
            .and_then(|()| std::os::unix::fs::symlink(target, self.at(name)))
            .context("place a file in the working folder", name)
    }

    /// The regular file of that name, if the program left one.
    pub fn open(&self, name: &Path) -> Result<Option<File>> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let open = || -> io::Result<Option<File>> {
            let mut file = File::from(self.0.try_clone()?);
            for part in name {
                file = rustix::fs::openat(file, part, flags, Mode::empty())?.into();
            }
            Ok(file.metadata()?.is_file().then_some(file))
        };
        match open() {
            Err(error) if is_programs_doing(&error) => Ok(None),
            opened => opened.context("open a file in the working folder", name),
        }
    }

    /// The names of the regular files in it, at any depth.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let root = self.at("");
        let mut names = Vec::new();
        for entry in WalkDir::new(&root) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    names.extend(entry.path().strip_prefix(&root).map(Path::to_owned));
                }
                Err(error) if !error.io_error().is_some_and(is_programs_doing) => {
                    return Err(error).context("list the working folder", ".");
                }
                _ => {}
            }
        }
        Ok(names)
    }
}

/// Whether the error comes from what a program left: nothing, a link, a socket, or something closed or too deep.
/// Any other, such as too many open files, says nothing about the program.
fn is_programs_doing(error: &io::Error) -> bool {
    let causes = [Errno::NOENT, Errno::NOTDIR, Errno::LOOP, Errno::NXIO, Errno::ACCESS, Errno::NAMETOOLONG];
    Errno::from_io_error(error).is_some_and(|errno| causes.contains(&errno))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_program_can_cause_means_that_there_is_no_file() {
        let place = tempfile::tempdir().unwrap();
        let at = |name| place.path().join(name);
        fs::write(at("file"), "").unwrap();
        fs::create_dir(at("folder")).unwrap();
        std::os::unix::fs::symlink("file", at("link")).unwrap();
        std::os::unix::net::UnixListener::bind(at("socket")).unwrap();
        let folder = FolderHandle::new(File::open(place.path()).unwrap().into());
        for name in ["absent", "folder", "link", "socket", "file/below", &"long".repeat(99)] {
            assert!(folder.open(name.as_ref()).unwrap().is_none(), "{name}");
        }
        assert!(folder.open("file".as_ref()).unwrap().is_some());
        assert_eq!(folder.files().unwrap(), [Path::new("file")]);
        // The kernel is never asked about such a name, so this error is not one that a program can arrange.
        assert!(folder.open("a\0b".as_ref()).is_err());
        assert!(!is_programs_doing(&Errno::MFILE.into()));
    }
}
