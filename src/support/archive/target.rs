//! The folder being filled. Every entry passes through here, whatever the format.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::{Budget, Changes, MAX_DEPTH, Skipped, UnpackError, unreadable};
use crate::support::diagnostic::Context;
use crate::support::file::{self, LocalNames, RealPath, symlink};
use crate::support::system::SYSTEM;

const OUTSIDE: &str = "it points outside the archive";
const CLASH: &str = "its name clashes with another entry's";
const DANGLING: &str = "it is a link to nothing in the archive";

pub struct Target<'a> {
    root: PathBuf,
    names: LocalNames,
    pub budget: &'a mut Budget,
    /// Name, place and destination. Links are made last, so that nothing is ever written through one.
    links: Vec<(String, PathBuf, String)>,
    skipped: Vec<Skipped>,
}

impl<'a> Target<'a> {
    pub fn new(root: &Path, budget: &'a mut Budget) -> Result<Self, UnpackError> {
        let made = fs::create_dir_all(root).and_then(|()| root.real());
        let root = made.context("make the folder", root).map_err(UnpackError::Machine)?;
        Ok(Self { root, names: LocalNames::new(SYSTEM), budget, links: Vec::new(), skipped: Vec::new() })
    }

    pub fn skip(&mut self, name: &str, reason: &'static str) {
        self.skipped.push(Skipped { name: name.chars().take(1024).collect(), reason });
    }

    pub fn folder(&mut self, name: &str) -> Result<(), UnpackError> {
        if let Some(path) = self.place(name)? {
            self.attempt(name, &path, fs::create_dir_all(&path))?;
        }
        Ok(())
    }

    /// Writes a file. Its declared size is already paid for, so it must not turn out larger.
    pub fn file(
        &mut self,
        name: &str,
        mode: u32,
        size: u64,
        mut content: impl Read,
    ) -> Result<(), UnpackError> {
        let Some(path) = self.place(name)? else { return Ok(()) };
        if path.is_file() {
            self.skip(name, "a later entry has the same name");
            self.attempt(name, &path, fs::remove_file(&path))?;
        }
        let mode = if mode & 0o111 == 0 { 0o644 } else { 0o755 };
        let created = file::create(&path, mode);
        let Some(mut file) = self.attempt(name, &path, created)? else { return Ok(()) };
        // Not `io::copy`: an error in reading is the archive's, and one in writing is ours.
        let (mut block, mut left) = ([0; 1 << 15], size);
        loop {
            let count = content.read(&mut block).map_err(unreadable)?;
            match left.checked_sub(count as u64) {
                Some(0) if count == 0 => return Ok(()),
                Some(rest) if count > 0 => left = rest,
                _ => return Err(unreadable(io::Error::other(format!("`{name}` is not of its stated size")))),
            }
            file.write_all(&block[..count]).context("unpack a file", &path).map_err(UnpackError::Machine)?;
        }
    }

    /// A hard link becomes a copy.
    pub fn copy(&mut self, name: &str, mode: u32, original: &str) -> Result<(), UnpackError> {
        let Some(path) = self.path_of(original).ok().filter(|path| path.is_file()) else {
            self.skip(name, DANGLING);
            return Ok(());
        };
        let opened = File::open(&path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (size, file) = opened.context("read the file", &path).map_err(UnpackError::Machine)?;
        self.budget.spend(size, 0)?;
        self.file(name, mode, size, file)
    }

    pub fn link(&mut self, name: &str, destination: &str) -> Result<(), UnpackError> {
        if destination.starts_with('/') {
            self.skip(name, OUTSIDE);
        } else if destination.is_empty() || destination.len() > 1024 {
            self.skip(name, DANGLING);
        } else if let Some(path) = self.place(name)? {
            self.links.push((name.to_owned(), path, destination.to_owned()));
        }
        Ok(())
    }

    /// Makes the links, then removes those that lead out: only the whole set shows where each one leads.
    pub fn finish(mut self) -> Result<Changes, UnpackError> {
        let mut made = Vec::new();
        for (name, path, destination) in std::mem::take(&mut self.links) {
            if !SYSTEM.has_links {
                self.copy_for_link(&name, &path, &destination)?;
            } else if self.attempt(&name, &path, symlink(destination, &path))?.is_some() {
                made.push((name, path));
            }
        }
        // Removing one link can leave another dangling, so look again until all is well.
        loop {
            let before = made.len();
            for (name, path) in std::mem::take(&mut made) {
                match path.real() {
                    Ok(end) if end.starts_with(&self.root) => made.push((name, path)),
                    end => {
                        fs::remove_file(&path)
                            .context("remove the link", &path)
                            .map_err(UnpackError::Machine)?;
                        self.skip(&name, if end.is_ok() { OUTSIDE } else { DANGLING });
                    }
                }
            }
            if made.len() == before {
                return Ok(Changes {
                    skipped: self.skipped,
                    originals: self.names.into_originals().collect(),
                });
            }
        }
    }

    /// Where links cannot be made, a link to a file becomes a copy.
    fn copy_for_link(&mut self, name: &str, path: &Path, destination: &str) -> Result<(), UnpackError> {
        // A drive or a server's name would lead anywhere, and must not even be looked up.
        let is_plain = !destination.contains([':', '\\']);
        let end = is_plain.then(|| path.with_file_name(destination).real().ok()).flatten();
        match end.as_deref().and_then(|end| end.strip_prefix(&self.root).ok()) {
            Some(inner) if self.root.join(inner).is_file() => {
                return self.copy(name, 0, &inner.to_string_lossy().replace('\\', "/"));
            }
            Some(_) => self.skip(name, "it is a link to a folder, which this system cannot make"),
            None => self.skip(name, if end.is_some() { OUTSIDE } else { DANGLING }),
        }
        Ok(())
    }

    /// Where an entry goes, or else why it has no place. A leading `/` or drive is dropped, as by `unzip`.
    fn path_of(&mut self, name: &str) -> Result<PathBuf, &'static str> {
        let name = match name.as_bytes() {
            [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => &name[2..],
            _ => name,
        };
        let parts = name.split('/').filter(|part| !matches!(*part, "" | "."));
        if parts.clone().any(|part| part == "..") {
            return Err(OUTSIDE);
        } else if parts.clone().count() > MAX_DEPTH + 1 {
            return Err("it lies too many folders deep");
        }
        Ok(self.root.join(PathBuf::from_iter(self.names.path(parts).split_terminator('/'))))
    }

    /// Where an entry goes, with the folders around it made.
    fn place(&mut self, name: &str) -> Result<Option<PathBuf>, UnpackError> {
        let path = match self.path_of(name) {
            Ok(path) => path,
            Err(reason) => {
                self.skip(name, reason);
                return Ok(None);
            }
        };
        // Folders that are only implied count too, or a few entries could make millions.
        let implied = path.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
        self.budget.spend(0, implied as u64)?;
        let made = path.parent().filter(|_| implied > 0).map_or(Ok(()), fs::create_dir_all);
        Ok(self.attempt(name, &path, made)?.map(|()| path))
    }

    /// Skips an entry whose name is at fault; any other error is ours.
    fn attempt<T>(
        &mut self,
        name: &str,
        path: &Path,
        result: io::Result<T>,
    ) -> Result<Option<T>, UnpackError> {
        let reason = match result.as_ref().map_err(io::Error::kind) {
            Err(ErrorKind::AlreadyExists | ErrorKind::NotADirectory | ErrorKind::IsADirectory) => CLASH,
            // Windows has no errors of its own for a folder that is in a file's way, or a file in a folder's.
            Err(ErrorKind::PermissionDenied) if path.is_dir() => CLASH,
            Err(ErrorKind::NotFound) if path.ancestors().any(Path::is_file) => CLASH,
            Err(ErrorKind::InvalidFilename | ErrorKind::InvalidInput) => "no file can have this name",
            _ => return result.map(Some).context("unpack a file", path).map_err(UnpackError::Machine),
        };
        self.skip(name, reason);
        Ok(None)
    }
}
