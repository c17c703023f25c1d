//! A test's files, opened and mended for one run.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use super::PreparedProblem;
use crate::compare::Mode;
use crate::problem::Test;
use crate::runner::{Folder, memory_file, seal};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text;
use crate::support::units::Size;

pub struct Case {
    /// A sealed copy, which leads nowhere.
    pub input: File,
    /// Never handed to a submission. Empty when there is none.
    pub answer: File,
    pub answer_size: Size,
}

impl PreparedProblem<'_> {
    pub(super) fn open(&self, test: &Test) -> Result<Case> {
        let as_it_is = self.problem.binary || test.comparison.mode == Mode::Exact;
        let input = File::open(&test.input).context("read the test", &test.input)?;
        let input = self.copy(input, &test.input, !as_it_is)?;
        let Some(path) = &test.answer else {
            return Ok(Case { input, answer: memory_file()?, answer_size: Size(0) });
        };
        let mut answer = File::open(path).context("read the answer", path)?;
        // The comparer takes any line ends, but an author's checker may not.
        if !as_it_is
            && (self.problem.judges_by_program()
                || text::needs_decoding(&answer).context("read the answer", path)?)
        {
            answer = self.copy(answer, path, true)?;
        }
        let answer_size = Size(answer.metadata().context("read the answer", path)?.len());
        Ok(Case { input, answer, answer_size })
    }

    /// An input as programs get it.
    pub fn input(&self, path: &Path) -> Result<File> {
        self.copy(File::open(path).context("read the test", path)?, path, !self.problem.binary)
    }

    fn copy(&self, mut file: File, path: &Path, mend: bool) -> Result<File> {
        let mut copy = memory_file()?;
        if !mend {
            io::copy(&mut file, &mut copy).context("read the test", path)?;
        } else if let Some(warning) =
            text::copy_normalised(&file, &mut copy).context("read the test", path)?.warning()
        {
            self.warn(Diagnostic::new(warning).at(path));
        }
        seal(&copy).context("read the test", path)?;
        Ok(copy)
    }
}

pub fn rewound(mut file: &File) -> Result<&File> {
    file.rewind().map(|()| file).map_err(|error| Diagnostic::new(format!("cannot reread a file: {error}")))
}

/// Copies the test's own files into a working folder.
pub fn place_files(test: &Test, folder: &Folder) -> Result<()> {
    files(test)?.iter().try_for_each(|(name, path)| match path.is_dir() {
        true => folder.make_folder(name).context("place the test's files", path),
        false => folder.put(name, File::open(path).context("read the test", path)?),
    })
}

/// A digest of everything that the test has on disk.
pub fn digest(test: &Test) -> Result<String> {
    let pair = [Some(&test.input), test.answer.as_ref()]
        .into_iter()
        .flatten()
        .map(|it| (PathBuf::new(), it.clone()));
    let mut all = blake3::Hasher::new();
    for (name, path) in pair.chain(files(test)?).filter(|(_, path)| !path.is_dir()) {
        let content =
            File::open(&path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
        all.update(name.as_os_str().as_encoded_bytes())
            .update(content.context("read the test", &path)?.as_bytes());
    }
    Ok(all.finalize().to_hex().to_string())
}

/// Each with its name in the working folder.
fn files(test: &Test) -> Result<Vec<(PathBuf, PathBuf)>> {
    let Some(root) = &test.files else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name() {
        let path = entry.context("read the test's files", root)?.into_path();
        if let (Ok(name), true) = (path.strip_prefix(root), path.is_file() || path.is_dir()) {
            found.push((name.to_owned(), path));
        }
    }
    Ok(found)
}
