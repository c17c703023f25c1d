//! A class's `--out` folder. One `judge` at a time writes to it, and it is marked as unfinished until all is written.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{GRADING, Gradebook, RESULTS};
use crate::grading::marks::MARKS;
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;

/// Marks the folder as ours, and holds what is of no use to a teacher.
pub const STATE: &str = ".grading";
const UNFINISHED: &str = "unfinished";
/// Held by whoever writes the results and the reports.
pub const REPORTS_LOCK: &str = "reports.lock";

pub struct OutFolder {
    path: PathBuf,
    /// The system releases this lock even if we are killed.
    _lock: File,
    _reports: File,
    /// What the folder held, without its tests' results.
    pub earlier: Option<Gradebook>,
}

impl OutFolder {
    /// A folder that is refused stays untouched. `inputs` are what must not be overwritten.
    pub fn claim<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let real = path.real().ok();
        let is_inside = |input: &&PathBuf| {
            real.as_ref().is_some_and(|out| input.real().is_ok_and(|input| input.starts_with(out)))
        };
        if let Some(input) = inputs.into_iter().find(is_inside) {
            let error = Diagnostic::new("this lies in the --out folder, where it could be overwritten");
            return Err(error.at(input).help("move it, or give --out another folder"));
        }
        let is_empty = match path.read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => true,
            entries => {
                // The teacher may have put these there for the first grading.
                let mut entries = entries.context("use the --out folder", path)?.flatten();
                entries.all(|entry| entry.file_name() == MARKS || entry.file_name() == GRADING)
            }
        };
        let state = path.join(STATE);
        let mut earlier = path.join(RESULTS).exists().then(|| Gradebook::load(path)).transpose()?;
        for student in earlier.iter_mut().flat_map(|book| &mut book.students) {
            for result in &mut student.results {
                result.tests = Vec::new();
            }
        }
        // Results alone make it ours too: an upload or a copy may have left the hidden files behind.
        if !is_empty && earlier.is_none() && !state.is_dir() {
            let error = Diagnostic::new("the --out folder holds files that `judge` did not write").at(path);
            return Err(error.help("name a new or empty folder"));
        }
        let lock = lock_file(path, "lock")?;
        match lock.try_lock() {
            Ok(()) => {
                // A marking page holds this one only while it writes, so it is worth waiting for.
                let reports = lock_file(path, REPORTS_LOCK)?;
                reports.lock().context("lock the folder", path)?;
                Ok(Self { path: path.to_owned(), _lock: lock, _reports: reports, earlier })
            }
            Err(TryLockError::WouldBlock) => {
                Err(Diagnostic::new("another `judge` is writing to this folder")
                    .at(path)
                    .help("wait for it to end, or give --out another folder"))
            }
            Err(TryLockError::Error(error)) => {
                Err(Diagnostic::new(format!("cannot lock the folder: {error}"))
                    .at(path)
                    .help("give --out a folder on a file system that has locks"))
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn journal(&self) -> PathBuf {
        self.path.join(STATE).join("journal")
    }

    /// Comes before the first change.
    pub fn begin(&self) -> Result<()> {
        atomic::put(&self.path.join(STATE).join(UNFINISHED), "")
    }

    /// Comes after the reports, so that grades are compared with the last ones that the teacher saw.
    pub fn finish(&self, book: &Gradebook) -> Result<()> {
        book.save(&self.path)?;
        atomic::remove_file(&self.path.join(STATE).join(UNFINISHED))
    }
}

/// Opens one of the folder's locks, without taking it.
pub fn lock_file(folder: &Path, name: &str) -> Result<File> {
    let state = folder.join(STATE);
    fs::create_dir_all(&state)
        .and_then(|()| File::options().create(true).append(true).read(true).open(state.join(name)))
        .context("use the --out folder", folder)
}

/// Whether a grading into `folder` is under way, or was cut short.
pub fn is_unfinished(folder: &Path) -> Result<bool> {
    folder.join(STATE).join(UNFINISHED).try_exists().context("read the results", folder)
}
