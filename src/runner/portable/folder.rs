//! A run's working folder: filled before the run, measured during it, read after it, and then removed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::system;
use crate::runner::spec::MAX_ENTRIES;
use crate::runner::{Content, Finished, Invocation, RunOutcome, WorkingFolder};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{self, RealPath, rewound};
use crate::support::units::Size;

/// With less room than this, a write may have failed.
const FULL: Size = Size::mib(1);

pub struct Folder {
    /// Only its owner can enter it. The program gets the folder inside, so its `..` is no place of the user's.
    _around: TempDir,
    path: PathBuf,
    /// What we put there, which is not charged to the program.
    placed: Contents,
    is_kept: bool,
}

#[derive(Default)]
struct Contents {
    bytes: u64,
    entries: u64,
}

impl Folder {
    pub fn filled_for(program: &Invocation) -> Result<Self> {
        let mut folder =
            Self::new(program.keeps_folder).context("make a working folder", std::env::temp_dir())?;
        for (name, content) in &program.files {
            folder.place(name, content)?;
        }
        folder.placed = folder.contents(u64::MAX);
        Ok(folder)
    }

    fn new(is_kept: bool) -> io::Result<Self> {
        let around = tempfile::Builder::new().prefix("judge-").tempdir()?;
        file::set_mode(around.path(), 0o700)?;
        let path = around.path().real()?.join("work");
        fs::create_dir(&path)?;
        Ok(Self { _around: around, path, placed: Contents::default(), is_kept })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn with_outcome(self, outcome: RunOutcome) -> Finished<'static> {
        Finished { outcome, folder: if self.is_kept { Some(Box::new(self)) } else { None } }
    }

    fn place(&self, name: &Path, content: &Content) -> Result<()> {
        let placed = match content {
            Content::Folder => self.make_folder(name),
            Content::Bytes(bytes) => self.put(name, *bytes),
            Content::Script(text) => self.put(name, text.as_bytes()),
            Content::File(file) => self.put(name, rewound(file)?),
            Content::Copy(path) => self.put(name, File::open(path).context("read the file", path)?),
            Content::Link(target) => self.make_way(name).and_then(|path| file::link_or_copy(target, &path)),
        };
        placed.context("place a file in the working folder", name)
    }

    fn make_folder(&self, name: &Path) -> io::Result<()> {
        // A submission's data file may have the name of a test's folder.
        for file in name.ancestors().map(|above| self.path.join(above)).filter(|path| path.is_file()) {
            fs::remove_file(file)?;
        }
        fs::create_dir_all(self.path.join(name))
    }

    /// Gives the path for a new file. What was there is removed, since it may be a link that we placed.
    fn make_way(&self, name: &Path) -> io::Result<PathBuf> {
        self.make_folder(name.parent().unwrap_or(name))?;
        let path = self.path.join(name);
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        Ok(path)
    }

    fn put(&self, name: &Path, mut content: impl Read) -> io::Result<()> {
        io::copy(&mut content, &mut file::create(&self.make_way(name)?, 0o755)?).map(drop)
    }

    /// What the program has written. A folder with too many entries is over any limit.
    pub fn written(&self) -> Size {
        let most_entries = self.placed.entries + MAX_ENTRIES;
        let now = self.contents(most_entries);
        Size(if now.entries > most_entries { u64::MAX } else { now.bytes.saturating_sub(self.placed.bytes) })
    }

    /// Stops counting once it is past `most_entries`.
    fn contents(&self, most_entries: u64) -> Contents {
        let mut contents = Contents::default();
        for entry in WalkDir::new(&self.path).min_depth(1).into_iter().flatten() {
            // Asked of the file itself: Windows updates a folder's listing only when a file is closed.
            let size = entry
                .path()
                .symlink_metadata()
                .ok()
                .filter(fs::Metadata::is_file)
                .map_or(0, |meta| meta.len());
            contents.bytes = contents.bytes.saturating_add(size);
            contents.entries += 1;
            if contents.entries > most_entries {
                break;
            }
        }
        contents
    }

    /// A program's output lies on this disk too, so a full one may have cut it short.
    pub fn rule_out_full_disk(&self) -> Result<()> {
        if system::room(&self.path).is_none_or(|room| room >= FULL) {
            return Ok(());
        }
        let help = "free some space, or set TMPDIR (on Windows, TMP) to another place, then run the same command again";
        Err(Diagnostic::new("the disk became full during the run").at(std::env::temp_dir()).help(help))
    }
}

impl WorkingFolder for Folder {
    fn open(&self, name: &Path) -> Result<Option<File>> {
        let path = self.path.join(name);
        let has_link = name.ancestors().any(|above| self.path.join(above).is_symlink());
        if has_link || !path.is_file() {
            return Ok(None);
        }
        match File::open(path) {
            // Windows says the same of a file that a virus scanner holds, which is not the program's doing.
            Err(error) if cfg!(unix) && error.kind() == ErrorKind::PermissionDenied => Ok(None),
            opened => opened.map(Some).context("open a file in the working folder", name),
        }
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let files =
            WalkDir::new(&self.path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        Ok(files.filter_map(|file| Some(file.path().strip_prefix(&self.path).ok()?.to_owned())).collect())
    }
}
