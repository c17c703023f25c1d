//! Puts new tests among a problem's own.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use super::Example;
use crate::problem::Problem;
use crate::support::diagnostic::{Context, Diagnostic, Result};

/// Where a problem's new tests go.
pub struct TestWriter {
    folder: PathBuf,
    names: Vec<String>,
    /// Of the tests that have nothing but an input and an answer.
    inputs: Vec<PathBuf>,
}

impl TestWriter {
    pub fn of(problem: &Problem) -> Result<Self> {
        let Some(folder) = problem.origin.new_tests.clone() else {
            let (kind, help) = if !problem.origin.is_native {
                ("in another tool's format", "make them with that tool; `judge` only reads its files")
            } else if problem.origin.shown_root != problem.root {
                ("in an archive", "unpack it first")
            } else {
                ("bundled", "`judge init` writes the bundled problems where they can be changed")
            };
            return Err(Diagnostic::new(format!(
                "tests cannot be added to `{}`: it is {kind}",
                problem.name
            ))
            .help(help));
        };
        let names = problem.tests.iter().chain(&problem.unanswered).map(|test| test.name.clone()).collect();
        let plain = problem.tests.iter().filter(|test| test.is_input_only());
        Ok(Self { folder, names, inputs: plain.map(|test| test.input.path().to_owned()).collect() })
    }

    /// The file of a test that has this very input.
    pub fn holder(&self, input: &[u8]) -> Option<&Path> {
        let is_as_long = |path: &Path| path.metadata().is_ok_and(|meta| meta.len() == input.len() as u64);
        self.inputs
            .iter()
            .map(PathBuf::as_path)
            .find(|it| is_as_long(it) && fs::read(it).is_ok_and(|it| it == input))
    }

    /// `prefix`, and the first number that is free after it.
    pub fn free_name(&self, prefix: &str) -> String {
        (1..).map(|number| format!("{prefix}{number}")).find(|name| !self.is_taken(name)).unwrap_or_default()
    }

    pub fn is_taken(&self, name: &str) -> bool {
        let inner = self.path(name, "");
        let inner = inner.strip_prefix(self.base()).unwrap_or(&inner);
        self.names.iter().any(|known| Path::new(known) == inner)
            || [".in", ".out", ".ans", ".expected"]
                .iter()
                .any(|it| self.path(name, it).symlink_metadata().is_ok())
    }

    /// Fails unless a new test may have this name.
    pub fn check(&self, name: &str) -> Result<()> {
        let is_plain =
            |part| matches!(part, Component::Normal(it) if !it.as_encoded_bytes().starts_with(b"."));
        if name.is_empty() || name.ends_with('/') || !Path::new(name).components().all(is_plain) {
            let error = Diagnostic::new(format!("`{name}` cannot be the name of a test"));
            Err(error.help("use a name such as `big` or `sample/2`"))
        } else if self.is_taken(name) {
            let error =
                Diagnostic::new(format!("there is already a test `{name}`")).at(self.path(name, ".in"));
            Err(error.help("choose another name, or remove that test"))
        } else {
            Ok(())
        }
    }

    /// Gives the path of its input.
    pub fn put(&mut self, name: &str, example: &Example) -> Result<PathBuf> {
        self.check(name)?;
        let (input, answer) = (self.path(name, ".in"), self.path(name, ".out"));
        // The answer goes first: one with no input is ignored, while an input with no answer breaks the problem.
        example.answer.iter().try_for_each(|content| write_new(&answer, content))?;
        write_new(&input, &example.input).inspect_err(|_| drop(fs::remove_file(&answer)))?;
        self.inputs.push(input.clone());
        Ok(input)
    }

    /// Like [`TestWriter::put`] under the next free name, unless a test has this input already.
    pub fn keep(&mut self, prefix: &str, example: &Example) -> Result<PathBuf> {
        match self.holder(&example.input) {
            Some(path) => Ok(path.to_owned()),
            None => self.put(&self.free_name(prefix), example),
        }
    }

    /// The folder that tests' names start from.
    fn base(&self) -> &Path {
        self.folder.parent().filter(|_| self.folder.ends_with("secret")).unwrap_or(&self.folder)
    }

    fn path(&self, name: &str, extension: &str) -> PathBuf {
        (if name.contains('/') { self.base() } else { &self.folder }).join(format!("{name}{extension}"))
    }
}

/// Fails if the file exists, and leaves no part of it behind on a full disk.
pub fn write_new(path: &Path, content: &[u8]) -> Result<()> {
    let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(path));
    file.and_then(|mut file| file.write_all(content).inspect_err(|_| drop(fs::remove_file(path))))
        .context("write the file", path)
}
