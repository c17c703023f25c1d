//! A test's files, opened and normalised for one run.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::PreparedProblem;
use crate::compare::Mode;
use crate::problem::Test;
use crate::runner::{Content, Invocation};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{memory_file, seal};
use crate::support::units::Size;
use crate::support::{Data, archive, digest, file, text};

/// A larger file is copied to disk, so that memory stays bounded however many jobs run.
const IN_MEMORY: Size = Size::mib(64);

pub struct TestData {
    /// A copy. Given the file itself, a program could learn where the answers lie, or open it for writing.
    pub input: File,
    /// Never handed to a submission. Empty when there is none.
    pub answer: File,
    pub answer_size: Size,
}

impl PreparedProblem<'_> {
    pub(super) fn open(&self, test: &Test) -> Result<TestData> {
        let input = self.copy(&test.input, "read the test", self.normalises(test))?;
        let Some(data) = &test.answer else {
            return Ok(TestData { input, answer: memory_file()?, answer_size: Size(0) });
        };
        let answer = self.answer(test, data)?;
        let answer_size = Size(answer.metadata().context("read the answer", data.path())?.len());
        Ok(TestData { input, answer, answer_size })
    }

    /// A text that is expected of a run on `test`, fit to be compared or checked.
    pub(super) fn answer(&self, test: &Test, data: &Data) -> Result<File> {
        let answer = data.open("read the answer")?;
        // The comparer takes any line ends, but an author's checker may not.
        let needs_copy = self.normalises(test)
            && (self.problem.judges_by_program()
                || text::needs_decoding(&answer).context("read the answer", data.path())?);
        if needs_copy {
            self.copy(data, "read the answer", true)
        } else if test.comparison.mode == Mode::Exact {
            // A program on this system may have made it.
            self.as_written(answer)
        } else {
            Ok(answer)
        }
    }

    /// What a program wrote, without the returns that its runtime adds on Windows.
    pub(super) fn as_written(&self, output: File) -> Result<File> {
        if self.problem.judging.binary { Ok(output) } else { text::with_lf(output) }
    }

    fn normalises(&self, test: &Test) -> bool {
        !self.problem.judging.binary && test.comparison.mode != Mode::Exact
    }

    /// An input that a submission may have for its own while a checker is yet to read `input`, if `input` will not
    /// do. Only a copy in memory can be made read-only.
    pub(super) fn spare_copy(&self, input: &File) -> Result<Option<File>> {
        if !self.problem.judges_by_program() || file::is_sealed(input) {
            return Ok(None);
        }
        let mut spare = self.engine.cache.scratch_file()?;
        io::copy(&mut file::rewound(input)?, &mut spare)
            .context("copy the test", self.engine.cache.root())?;
        Ok(Some(spare))
    }

    /// An input as programs get it.
    pub fn input(&self, data: &Data) -> Result<File> {
        self.copy(data, "read the test", !self.problem.judging.binary)
    }

    /// An input byte for byte, as another judge would hand it over.
    pub fn raw_input(&self, data: &Data) -> Result<File> {
        self.copy(data, "read the test", false)
    }

    fn copy(&self, data: &Data, action: &str, normalises: bool) -> Result<File> {
        let mut file = data.open(action)?;
        let is_large = file.metadata().context(action, data.path())?.len() > IN_MEMORY.0;
        let mut copy = if is_large { self.engine.cache.scratch_file()? } else { memory_file()? };
        if normalises {
            let done = text::copy_normalised(&file, &mut copy).context(action, data.path())?;
            if let Some(warning) = done.warning() {
                self.warn(Diagnostic::new(warning).at(data.path()));
            }
        } else {
            io::copy(&mut file, &mut copy).context(action, data.path())?;
        }
        if !is_large {
            seal(&copy).context(action, data.path())?;
        }
        Ok(copy)
    }
}

/// Has the test's own files copied into a program's working folder.
pub fn place_files(test: &Test, program: &mut Invocation) -> Result<()> {
    for (name, path) in given_files(test)? {
        program.place(name, if path.is_dir() { Content::Folder } else { Content::Copy(path) });
    }
    Ok(())
}

/// The files that a run must have written, each with its name in the working folder.
pub fn expected_files(test: &Test) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut files = files_under(test.expects.files.as_deref())?;
    files.retain(|(name, path)| path.is_file() && !name.iter().any(archive::is_ignored));
    Ok(files)
}

/// Changes when any of the test's files does, and costs no reading of them.
pub fn stamp(test: &Test) -> String {
    all_data(test).unwrap_or_default().iter().map(|(_, data)| file::stamp(data.path())).collect()
}

/// A digest of all of the test's data.
pub fn digest(test: &Test) -> Result<String> {
    let mut parts = Vec::new();
    for (role, data) in all_data(test)? {
        let content = digest::of_file(data.open("read the test")?).context("read the test", data.path())?;
        parts.push((role, content.to_hex().to_string()));
    }
    Ok(digest::of(&parts))
}

/// Whether all of the test's data can be read, and is ASCII.
pub fn is_ascii(test: &Test) -> bool {
    let is_ascii =
        |data: &Data| data.open("read the test").is_ok_and(|file| file::head(&file, usize::MAX).is_ascii());
    all_data(test).is_ok_and(|all| all.iter().all(|(_, data)| is_ascii(data)))
}

/// Each with its part in the test.
fn all_data(test: &Test) -> Result<Vec<(String, Data)>> {
    let mut all = vec![("input".to_owned(), test.input.clone())];
    all.extend(test.answer.clone().map(|answer| ("answer".to_owned(), answer)));
    all.extend(test.expects.stderr.clone().map(|stderr| ("stderr".to_owned(), stderr)));
    let suite = test.suite().into_iter().flat_map(|suite| &suite.files);
    all.extend(suite.map(|file| (format!("suite {}", file.name.display()), file.path.clone().into())));
    for subjects in test.suite().iter().filter_map(|suite| suite.subjects.as_ref()) {
        for root in subjects.faults.iter().map(|(_, path)| path).chain([&subjects.reference]) {
            let inner = files_under(Some(root))?.into_iter().map(|(_, path)| path);
            let files = inner.chain([root.clone()]).filter(|path| path.is_file());
            all.extend(files.map(|path| ("subject".to_owned(), path.into())));
        }
    }
    for (role, files) in [("given", given_files(test)?), ("expected", expected_files(test)?)] {
        let files = files.into_iter().filter(|(_, path)| !path.is_dir());
        all.extend(files.map(|(name, path)| (format!("{role} {}", name.display()), path.into())));
    }
    Ok(all)
}

/// Each with its name in the working folder.
fn given_files(test: &Test) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut files = test.command.as_ref().map(|command| command.files.clone()).unwrap_or_default();
    files.extend(test.rule().into_iter().flat_map(|rule| rule.files()).cloned());
    files.extend(files_under(test.files.as_deref())?);
    Ok(files)
}

fn files_under(root: Option<&Path>) -> Result<Vec<(PathBuf, PathBuf)>> {
    let Some(root) = root else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for entry in WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name() {
        let path = entry.context("read the test's files", root)?.into_path();
        if let Ok(name) = path.strip_prefix(root)
            && (path.is_file() || path.is_dir())
        {
            found.push((name.to_owned(), path));
        }
    }
    Ok(found)
}
