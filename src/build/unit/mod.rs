//! Joins a built solution with a suite of unit tests and the driver of its framework.
//!
//! The solution is built first, and alone. So its compiler never sees a test, and what the public suite's process can
//! read holds nothing of the hidden one.

mod java;
mod modules;
mod python;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::program::WorkingFile;
use super::{Builder, Program, Purpose};
use crate::language::Language;
use crate::submission::bundle::Bundle;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    Pytest,
    Unittest,
    /// JUnit 5 where a test imports it, and otherwise JUnit 4.
    Junit,
}

/// The unit tests that one process runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Suite {
    pub framework: Framework,
    pub is_public: bool,
    pub files: Vec<SuiteFile>,

    /// The problem's own jars, among which the framework may be.
    pub libraries: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SuiteFile {
    /// Its path from the problem's folder.
    pub name: PathBuf,
    pub path: PathBuf,
    /// If not, it is data or a helper.
    pub holds_tests: bool,
}

pub struct Harness {
    /// The driver. It reads which tests to run, and reports on each.
    pub program: Program,
    /// The files of tests that do not compile against the solution: each one's stem, and the compiler's words.
    compile_errors: Vec<(String, String)>,
}

impl Framework {
    pub fn language(self) -> &'static str {
        if self == Self::Junit { "java" } else { "python" }
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Junit { "java" } else { "py" }
    }

    pub fn may_hold_tests(self, file: &Path) -> bool {
        let is_plumbing = ["conftest.py", "__init__.py"].iter().any(|name| file.ends_with(name));
        file.extension().is_some_and(|extension| extension == self.extension()) && !is_plumbing
    }

    pub fn how_to_write_tests(self) -> &'static str {
        match self {
            Self::Pytest => "a test is a function whose name starts with `test`",
            Self::Unittest => "a test is a method of a `unittest.TestCase` whose name starts with `test`",
            Self::Junit => "a test is a method marked `@Test`",
        }
    }
}

impl Suite {
    /// Where a message about it points.
    pub fn place(&self) -> &Path {
        self.test_files().next().map_or(Path::new(""), |file| &file.path)
    }

    fn test_files(&self) -> impl Iterator<Item = &SuiteFile> {
        self.files.iter().filter(|file| file.holds_tests)
    }

    /// A copy of the reference, or a starter, among its files must not be tested in the place of a submission's.
    pub fn without(&self, modules: &[PathBuf]) -> Self {
        let is_module = |file: &SuiteFile, module: &PathBuf| match self.framework {
            Framework::Junit => file.name.file_name() == module.file_name(),
            _ => file.name.ends_with(module) && module != Path::new("__init__.py"),
        };
        let mut suite = self.clone();
        suite.files.retain(|file| !modules.iter().any(|module| is_module(file, module)));
        suite
    }

    fn bundle(&self) -> Result<Bundle> {
        let mut bundle = Bundle::default();
        for file in &self.files {
            bundle.add_file(&file.name, &file.path)?;
        }
        Ok(bundle)
    }
}

impl SuiteFile {
    fn working_file(&self) -> WorkingFile {
        WorkingFile { name: self.name.clone(), original: self.path.clone(), is_copy: true }
    }
}

impl Harness {
    /// Why the test of this name may be missing: the error of its own file, or else of any.
    pub fn compile_error(&self, test: &str) -> Option<&str> {
        let own = self.compile_errors.iter().find(|(stem, _)| test.split('/').next() == Some(stem));
        own.or(self.compile_errors.first()).map(|(_, error)| error.as_str())
    }
}

impl Builder {
    /// An error is never the solution's fault.
    pub fn harness(&self, solution: &Program, suite: &Suite, purpose: Purpose) -> Result<Harness> {
        let language = language_of(solution, suite)?;
        let suite = &suite.without(&purpose.requirements().modules);
        let mut harness = match suite.framework {
            Framework::Pytest | Framework::Unittest => {
                python::harness(self, language, solution, suite, purpose)?
            }
            Framework::Junit => java::harness(self, language, solution, suite, purpose)?,
        };
        let program = &mut harness.program;
        program.key =
            digest::of(&(&solution.key, suite.framework, suite.bundle()?.digest(), &program.command));
        Ok(harness)
    }
}

fn language_of<'a>(solution: &'a Program, suite: &Suite) -> Result<&'a Arc<Language>> {
    let extension = suite.framework.extension();
    let fits = |language: &&Arc<Language>| {
        language.name == "pypy" && extension == "py" || language.extensions.iter().any(|own| own == extension)
    };
    solution.language.as_ref().filter(fits).ok_or_else(|| {
        Diagnostic::new(format!(
            "the unit tests can only be run on source files in {}",
            suite.framework.language()
        ))
    })
}
