//! Joins a built solution with a suite of unit tests and its framework.
//!
//! The solution is built first, and alone. So its compiler never sees a test, and what the public suite's process can
//! read holds nothing of the hidden one.

mod command;
mod framework;
mod java;
mod modules;
mod python;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use command::{Recipe, ReportFormat, TestCommand};
pub use framework::Framework;

use super::job::JobError;
use super::program::WorkingFile;
use super::{Builder, Program, Purpose};
use crate::language::Language;
use crate::submission::Project;
use crate::submission::bundle::Bundle;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::digest;

/// The unit tests that are run together.
#[derive(Clone, Debug, PartialEq)]
pub struct Suite {
    pub framework: Framework,
    pub is_public: bool,
    pub files: Vec<SuiteFile>,
    /// The problem's own jars, among which the framework may be, or its folder of installed libraries.
    pub libraries: Vec<PathBuf>,
    /// Present if it is the student who writes the tests. The files are then only helpers.
    pub subjects: Option<Subjects>,
}

/// What a student's tests are run on.
#[derive(Clone, Debug, PartialEq)]
pub struct Subjects {
    pub reference: PathBuf,
    /// The solutions with a planted fault, each with its name.
    pub faults: Vec<(String, PathBuf)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SuiteFile {
    /// Its path from the problem's folder.
    pub name: PathBuf,
    pub path: PathBuf,
    /// If not, it is data or a helper.
    pub holds_tests: bool,
    pub is_public: bool,
    /// What is left of it, where a part is secret.
    pub content: Option<Arc<[u8]>>,
}

pub enum Harness {
    Driven(Box<Driver>),
    Commands(Vec<TestCommand>),
}

/// A program of ours that reads which tests to run, and reports on each as it goes.
pub struct Driver {
    pub program: Program,
    /// Its twin that is a copy of a warm process.
    pub warm: Option<Program>,
    /// The most steps that it may announce as it loads the solution.
    pub steps: u32,
    /// The files of tests that do not compile against the solution: each one's stem, and the compiler's words.
    compile_errors: Vec<(String, String)>,
}

impl Suite {
    /// Where a message about it points.
    pub fn place(&self) -> &Path {
        let reference = self.subjects.iter().map(|subjects| &subjects.reference);
        self.test_files().map(|file| &file.path).chain(reference).next().map_or(Path::new(""), |path| path)
    }

    fn test_files(&self) -> impl Iterator<Item = &SuiteFile> {
        self.files.iter().filter(|file| file.holds_tests)
    }

    /// A copy of the reference, or a starter, among its files must not be tested in the place of a submission's.
    pub fn without(&self, modules: &[PathBuf]) -> Self {
        let mut suite = self.clone();
        suite.files.retain(|file| !modules.iter().any(|module| self.stands_for(file, module)));
        suite
    }

    fn stands_for(&self, file: &SuiteFile, module: &Path) -> bool {
        match &self.framework {
            framework if framework.has_tests_in_solution() && file.holds_tests => false,
            Framework::Junit | Framework::Command(_) => {
                file.name.file_name() == module.file_name() && !file.is_header()
            }
            _ => file.name.ends_with(module) && module != Path::new("__init__.py"),
        }
    }

    fn bundle(&self) -> Result<Bundle> {
        let mut bundle = Bundle::default();
        for file in &self.files {
            bundle.insert(file.name.clone(), file.read()?);
        }
        Ok(bundle)
    }
}

impl SuiteFile {
    pub fn read(&self) -> Result<Vec<u8>> {
        match &self.content {
            Some(content) => Ok(content.to_vec()),
            None => std::fs::read(&self.path).context("read the unit tests", &self.path),
        }
    }

    fn is_header(&self) -> bool {
        self.name.extension().is_some_and(|own| ["h", "hh", "hpp", "hxx"].iter().any(|header| own == *header))
    }

    fn working_file(&self, builder: &Builder) -> Result<WorkingFile> {
        let original = match &self.content {
            Some(content) => builder.store_one(content)?,
            None => self.path.clone(),
        };
        Ok(WorkingFile { name: self.name.clone(), original, is_copy: true })
    }
}

impl Driver {
    /// Why the test of this name may be missing: the error of its own file, or else of any.
    pub fn compile_error(&self, test: &str) -> Option<&str> {
        let own = self.compile_errors.iter().find(|(stem, _)| test.split('/').next() == Some(stem));
        own.or(self.compile_errors.first()).map(|(_, error)| error.as_str())
    }
}

impl Harness {
    /// Changes with the solution, the tests and the framework.
    pub fn key(&self) -> String {
        match self {
            Self::Driven(driver) => driver.program.key.clone(),
            Self::Commands(commands) => digest::of(&Vec::from_iter(
                commands.iter().map(|it| (&it.recipe, it.program.as_ref().map(|program| &program.key))),
            )),
        }
    }
}

impl Builder {
    /// An error is never the solution's fault.
    pub fn harness(&self, solution: &Program, suite: &Suite, purpose: Purpose) -> Result<Harness> {
        let suite = &suite.without(&purpose.requirements().modules);
        let mut driver = match &suite.framework {
            Framework::Command(recipe) => {
                return command::commands(self, solution, recipe, suite, purpose).map(Harness::Commands);
            }
            Framework::Junit => java::driver(self, language_of(solution, "java")?, solution, suite, purpose)?,
            _ => python::driver(self, language_of(solution, "python")?, solution, suite, purpose)?,
        };
        let program = &mut driver.program;
        program.key =
            digest::of(&(&solution.key, &suite.framework, suite.bundle()?.digest(), &program.command));
        Ok(Harness::Driven(Box::new(driver)))
    }

    /// Fails if a library does not compile, where that is for its framework to say.
    pub(super) fn check_library(&self, project: &Project, purpose: Purpose) -> Result<(), JobError> {
        match purpose.suite().and_then(|suite| Some((suite, suite.framework.recipe()?))) {
            Some((suite, recipe)) if suite.subjects.is_none() && purpose.requirements().is_library => {
                command::check(
                    self,
                    project,
                    recipe,
                    &suite.without(&purpose.requirements().modules),
                    purpose,
                )
            }
            _ => Ok(()),
        }
    }

    /// What a solution may import because its tests do: in an IDE, both have JUnit on their class path.
    pub(super) fn test_libraries(&self, project: &Project, purpose: Purpose) -> Vec<PathBuf> {
        let suite =
            purpose.suite().filter(|suite| suite.framework == Framework::Junit && project.mentions("junit"));
        suite.map(|suite| java::jars(self, suite)).unwrap_or_default()
    }

    /// Puts a file in the cache, and gives its path there.
    fn store_one(&self, content: &[u8]) -> Result<PathBuf> {
        let mut bundle = Bundle::default();
        bundle.insert("file".into(), content.to_vec());
        Ok(self.store(&bundle)?.join("file"))
    }
}

fn language_of<'a>(solution: &'a Program, name: &str) -> Result<&'a Arc<Language>> {
    let extension = if name == "python" { "py" } else { name };
    let fits = |language: &&Arc<Language>| {
        language.name == "pypy" && extension == "py" || language.extensions.iter().any(|own| own == extension)
    };
    let error = || Diagnostic::new(format!("the unit tests can only be run on source files in {name}"));
    solution.language.as_ref().filter(fits).ok_or_else(error)
}
