//! Turns a [`Source`] into a [`Program`]. Compilers run in the sandbox, and their work is cached.

mod bundle;
mod compiler;
mod function;
mod header;
mod java;
mod job;
mod key;
pub mod language;
mod prebuilt;
mod program;
mod project;
mod toolchain;

use std::path::PathBuf;
use std::sync::Arc;

pub use bundle::Secrecy;
pub use function::{Function, Notation, Scalar, Signature, Type, check_arguments};
pub use prebuilt::BUILTIN_COMMAND;
pub use program::Program;

use self::compiler::Reuse;
use self::header::Headers;
use self::project::Project;
use self::toolchain::Toolchains;
use crate::build::language::{Files, Languages, Source};
use crate::runner::{Hidden, Runner, View};
use crate::support::diagnostic::Diagnostic;
use crate::support::file::own_path;
use crate::support::{Cache, Cancel};

/// Why there is no program.
#[derive(Clone, Debug)]
pub enum BuildError {
    /// The source's own fault, in the compiler's words.
    Rejected { language: Option<String>, message: String },
    /// Anything else, which is never a student's zero.
    Trouble(Diagnostic),
}

impl BuildError {
    /// The language is filled in once its self-test has passed.
    fn rejected(message: impl Into<String>) -> Self {
        Self::Rejected { language: None, message: message.into() }
    }
}

impl From<Diagnostic> for BuildError {
    fn from(error: Diagnostic) -> Self {
        Self::Trouble(error)
    }
}

/// What a build is for.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    /// With none it is no submission, but an author's tool such as a checker.
    pub assignment: Option<Assignment<'a>>,
    /// Kept out of sight of the compiler and the program.
    pub hidden: &'a Hidden,
    /// Which files beside the source must not be copied with it. None for a source of the author's.
    pub secrecy: Option<Secrecy<'a>>,
    /// With the address and undefined-behaviour sanitizers.
    pub sanitize: bool,
    pub cancel: &'a Cancel,
}

/// What a problem asks of the build of a submission.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    /// Folders laid over a submission, by language name. `default` serves any language that has none.
    pub includes: &'a [(String, PathBuf)],
    pub prefers_pypy: bool,
    pub function: Option<Function<'a>>,
    /// How many tests the program will run on.
    pub runs: usize,
}

pub struct Builder {
    runner: Arc<dyn Runner>,
    cache: Arc<Cache>,
    languages: Arc<Languages>,
    /// What the user has exposed to every program.
    exposed: Vec<PathBuf>,
    /// Ends the work that goes on in the background.
    interrupt: Cancel,
    toolchains: Toolchains,
    headers: Headers,
}

impl Builder {
    pub fn new(
        runner: Arc<dyn Runner>,
        cache: Arc<Cache>,
        languages: Arc<Languages>,
        exposed: Vec<PathBuf>,
        interrupt: Cancel,
    ) -> Self {
        let (toolchains, headers) = Default::default();
        Self { runner, cache, languages, exposed, interrupt, toolchains, headers }
    }

    pub fn build(&self, source: &Source, purpose: Purpose) -> Result<Program, BuildError> {
        match source {
            Source::Builtin(name) => Ok(self.builtin(name, purpose)?),
            Source::Command(words) => Ok(self.command(words, purpose)?),
            Source::Files(files) => match self.prebuilt(files, purpose)? {
                Some(program) => Ok(program),
                None => {
                    let mut program = self.compile(self.project(files, purpose)?, purpose)?;
                    program.sources.retain(|name| !name.starts_with(function::DRIVER));
                    Ok(program)
                }
            },
        }
    }

    fn project(&self, files: &Files, purpose: Purpose) -> Result<Project, BuildError> {
        let mut project = Project::read(files, &self.languages, purpose.secrecy)?;
        let Some(assignment) = purpose.assignment else { return Ok(project) };
        if assignment.prefers_pypy {
            project = self.under_pypy(&project, purpose).unwrap_or(project);
        }
        let (bare, language) = (project.clone(), project.language.clone());
        let own = language.name.as_str();
        let names = [own, if own == "pypy" { "python" } else { own }, "default"];
        let include = |name| assignment.includes.iter().find(|(language, _)| language == name);
        if let Some((_, folder)) = names.into_iter().find_map(include) {
            project.lay_over(folder, &self.languages)?;
        }
        // The author's own driver comes before ours.
        if let (Some(function), true) = (assignment.function, project.entry == bare.entry) {
            function::adapt(&mut project, function)?;
        }
        // An interpreter checks the syntax of the main file alone, which is now a driver.
        if language.is_interpreted() && project.entry != bare.entry && bare.main_file().is_ok() {
            self.compile(bare, purpose)?;
        }
        Ok(project)
    }

    /// Unless PyPy is absent, is too old for the syntax, or lacks a library.
    fn under_pypy(&self, project: &Project, purpose: Purpose) -> Option<Project> {
        let needs_cpython = |it: &PathBuf| ["numpy", "scipy"].iter().any(|word| project.mentions(it, word));
        if project.language.name != "python" || project.sources.iter().any(needs_cpython) {
            return None;
        }
        let project = Project { language: self.languages.named("pypy").ok()?.clone(), ..project.clone() };
        self.compile_unchecked(&project, purpose, Reuse::Allowed).ok().map(|_| project)
    }

    /// `needs` and what the user exposed, without the secrets, the home, the cache and this binary.
    fn view(&self, needs: impl IntoIterator<Item = PathBuf>, purpose: Purpose) -> Arc<View> {
        let exposed: Vec<PathBuf> = needs.into_iter().chain(self.exposed.iter().cloned()).collect();
        // This binary holds the bundled answers. Only a built-in program names it.
        let own = own_path().ok().filter(|own| !exposed.contains(own));
        let always = [std::env::home_dir(), Some(self.cache.root().to_owned()), own];
        let hidden = purpose.hidden.and(always.into_iter().flatten());
        let mut view = View::new(exposed, &hidden);
        view.trusted = purpose.assignment.is_none();
        Arc::new(view)
    }
}
