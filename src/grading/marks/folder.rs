//! The graded folder's `marks/`, which has a file for each marker and is read at every grading.

use std::fs;
use std::path::{Path, PathBuf};

use super::Marks;
use crate::grading::gradebook::{ProblemRecord, Shard};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::{archive, atomic, digest};

pub const MARKS: &str = "marks";

pub struct MarksFolder {
    pub(super) path: PathBuf,
}

impl MarksFolder {
    pub fn of(out: &Path) -> Self {
        Self { path: out.join(MARKS) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn files(&self) -> Result<Vec<PathBuf>> {
        if self.path.exists() { csv_files(&self.path) } else { Ok(Vec::new()) }
    }

    /// Changes whenever one of its files does. Take it before reading them, so that no change is missed.
    pub fn version(&self) -> String {
        let mut contents = Vec::new();
        for file in self.files().unwrap_or_default() {
            let content = fs::File::open(&file).and_then(digest::of_file).ok();
            contents.push((file.to_string_lossy().into_owned(), content.map(|hash| hash.to_string())));
        }
        digest::of(&contents)
    }

    /// The rows of all its files, and warnings.
    pub fn read(&self, problems: &[ProblemRecord]) -> Result<(Marks, Vec<Diagnostic>)> {
        let (marks, warnings) = Marks::read_all(&self.files()?, problems)?;
        Ok((marks.into_markers(), warnings))
    }

    /// Copies in the files of a shard's markers, under names that no marker can have.
    pub fn gather(&self, other: &Self, shard: Option<Shard>) -> Result<()> {
        let number = shard.map_or(1, |shard| shard.number);
        for file in other.files()? {
            let stem = file.file_stem().unwrap_or_default().display();
            let content = fs::read(&file).context("read the marks", &file)?;
            atomic::put(&self.path.join(format!("{stem} (shard {number}).csv")), content)?;
        }
        Ok(())
    }
}

impl Marks {
    /// The same rows, known as those of files in this folder.
    pub(super) fn into_markers(mut self) -> Self {
        for row in &mut self.rows {
            row.source = format!("{MARKS}/{}", row.source);
        }
        self
    }
}

/// In the order of their names, and without those that editors and systems leave about.
pub fn csv_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().context("read the marks", folder)? {
        let path = entry.context("read the marks", folder)?.path();
        let is_csv = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        if is_csv && !path.file_name().is_some_and(archive::is_ignored) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
