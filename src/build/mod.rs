//! Turns a [`Source`] into a [`Program`]. Compilers run in the sandbox, and their work is cached.

pub mod bundle;
mod cargo;
mod compiler;
mod function;
mod inspect;
pub mod java;
mod job;
mod key;
mod message;
mod mode;
mod own_file;
mod portable;
mod prebuilt;
mod program;
pub mod project;
mod sampler;
mod self_test;
mod shell_line;
mod shortcut;
mod start;
mod toolchain;
mod unit;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use bundle::{Reach, Secrecy};
pub use function::{Function, Notation, Scalar, Signature, Type, check_arguments};
pub use mode::Mode;
pub use own_file::OwnFile;
pub use portable::Portable;
pub use prebuilt::BUILTIN_COMMAND;
pub use program::Program;
pub use sampler::{OwnLine, SAMPLES_FILE};
pub use shell_line::{ShellLine, debian_package};
pub use unit::{Framework, Harness, Suite, SuiteFile, imported_modules};

use self::compiler::Reuse;
use self::job::JobError;
use self::project::Project;
use self::shortcut::Shortcuts;
use self::toolchain::Toolchains;
use crate::language::{Files, Language, Languages, Source};
use crate::runner::{Hidden, Runner, View};
use crate::submission::{Assembly, Requirements, Resolver};
use crate::support::diagnostic::Diagnostic;
use crate::support::file::own_path;
use crate::support::{Cache, Cancel};

/// Why there is no program.
#[derive(Clone, Debug)]
pub enum BuildError {
    /// The source's own fault, in the compiler's words.
    Rejected { language: Option<String>, message: String },
    /// The files are no program, or could be several. A person must look, so it gets no score.
    Unclear(Diagnostic),
    /// Anything else, which is never a student's zero.
    Trouble(Diagnostic),
}

impl BuildError {
    /// For a program that is not on trial. `what` names it, as in "the reference".
    pub fn about(self, what: &str, place: &Path) -> Diagnostic {
        match self {
            Self::Rejected { message, .. } => {
                Diagnostic::new(format!("{what} does not compile:\n{}", message.trim_end())).at(place)
            }
            Self::Unclear(error) | Self::Trouble(error) => {
                Diagnostic { message: format!("{what}: {}", error.message), ..error }
            }
        }
    }

    /// The language is filled in once its self-test has passed.
    pub fn rejected(message: impl Into<String>) -> Self {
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
    pub mode: Mode,
    /// In place of the built-in standard of C++.
    pub prefers_cpp23: bool,
    pub cancel: &'a Cancel,
}

impl<'a> Purpose<'a> {
    /// For a program of our own, from which nothing needs to be hidden.
    fn of_tool(cancel: &'a Cancel) -> Self {
        Self {
            assignment: None,
            hidden: Hidden::NOTHING,
            secrecy: None,
            mode: Mode::Judged,
            prefers_cpp23: false,
            cancel,
        }
    }

    fn requirements(&self) -> &'a Requirements {
        self.assignment.map_or(Requirements::NONE, |assignment| assignment.requirements)
    }

    fn checks_leaks(&self) -> bool {
        self.assignment.is_some_and(|assignment| assignment.checks_leaks)
    }
}

/// What a problem asks of the build of a submission.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub requirements: &'a Requirements,
    /// What a `build` should make, where no `run` says.
    pub program_name: &'a str,
    pub prefers_pypy: bool,
    pub function: Option<Function<'a>>,
    /// Whether the program will also run under Valgrind.
    pub checks_leaks: bool,
    /// How many tests the program will run on.
    pub runs: usize,
}

pub struct Builder {
    runner: Arc<dyn Runner>,
    cache: Arc<Cache>,
    languages: Arc<Languages>,
    /// What the user has exposed to every program.
    exposed: Vec<PathBuf>,
    /// A solver's own file may draw on what lies around it. A student's may not.
    pub reach: Reach,
    /// Ends the work that goes on in the background.
    interrupt: Cancel,
    toolchains: Toolchains,
    shortcuts: Shortcuts,
}

impl Builder {
    pub fn new(
        runner: Arc<dyn Runner>,
        cache: Arc<Cache>,
        languages: Arc<Languages>,
        exposed: Vec<PathBuf>,
        interrupt: Cancel,
    ) -> Self {
        let (toolchains, shortcuts) = Default::default();
        Self { runner, cache, languages, exposed, reach: Reach::Folder, interrupt, toolchains, shortcuts }
    }

    pub fn build(&self, source: &Source, purpose: Purpose) -> Result<Program, BuildError> {
        match source {
            Source::Builtin(name) => Ok(self.builtin(name, purpose)?),
            Source::Command(words) => Ok(self.command(words, purpose)?),
            Source::Files(files) => match self.prebuilt(files, purpose)? {
                Some(_) if !purpose.requirements().languages.is_empty() => {
                    Err(BuildError::rejected(purpose.requirements().other_language("is a ready program")))
                }
                Some(program) => Ok(program),
                None => match self.cargo_target(files, purpose) {
                    Some(target) => self.build_with_cargo(&target, purpose),
                    None => self.build_sources(files, purpose),
                },
            },
        }
    }

    fn resolver<'a>(&'a self, purpose: Purpose<'a>) -> Resolver<'a> {
        Resolver {
            languages: &self.languages,
            requirements: purpose.requirements(),
            secrecy: purpose.secrecy,
            reach: self.reach,
        }
    }

    fn build_sources(&self, files: &Files, purpose: Purpose) -> Result<Program, BuildError> {
        let resolver = self.resolver(purpose);
        let mut assembly = resolver.resolve(files)?;
        if self.suits_pypy(&assembly.project, purpose) {
            assembly = resolver.resolve(&Files { language: Some("pypy".into()), ..files.clone() })?;
        }
        let language = &assembly.project.language;
        let error = match self.compile_any(&assembly, purpose) {
            Ok(program) => return Ok(program),
            Err(JobError::Refused(said)) => {
                self.ensure_compiler_works(language, &said)?;
                JobError::Refused(said)
            }
            Err(JobError::OverLimit(limit)) => {
                self.ensure_compiler_works(language, "")?;
                JobError::OverLimit(limit)
            }
            Err(trouble) => trouble,
        };
        Err(match error.into() {
            BuildError::Rejected { message, .. } => {
                let missing =
                    assembly.missing.iter().map(|name| format!("{name} was asked for, and is missing\n"));
                let said = own_file::with_cells(&message, &assembly.project.own_files);
                let message = missing.chain([said]).chain(language.advice_on(&message)).collect();
                BuildError::Rejected { language: Some(language.name.clone()), message }
            }
            other => other,
        })
    }

    /// The project, or else the first of its fallbacks that compiles. A refusal is the project's own.
    fn compile_any(&self, assembly: &Assembly, purpose: Purpose) -> Result<Program, JobError> {
        let compile = |project| self.compile_with_driver(project, assembly.driven.as_ref(), purpose);
        let refusal = match compile(assembly.project.clone()) {
            Err(refusal @ JobError::Refused(_)) => refusal,
            done => return done,
        };
        for project in assembly.fallbacks() {
            log::debug!("it did not compile, and is tried again: {:?}", project.repairs.last());
            match compile(project) {
                Err(JobError::Refused(_)) => {}
                Err(JobError::OverLimit(_)) => break,
                done => return done,
            }
        }
        Err(refusal)
    }

    /// `driven` is the student's main file, where the problem's driver has taken its place.
    fn compile_with_driver(
        &self,
        mut project: Project,
        driven: Option<&PathBuf>,
        purpose: Purpose,
    ) -> Result<Program, JobError> {
        let own = driven.unwrap_or(&project.entry).clone();
        // The author's own driver comes before ours.
        if let Some(function) = purpose.assignment.and_then(|assignment| assignment.function)
            && !project.is_driven
        {
            function::adapt(&mut project, function)?;
        }
        if let (Mode::Sampled, Some(sampler)) = (purpose.mode, project.language.sampler) {
            sampler.add_to(&mut project);
        }
        // An interpreter checks the syntax of the main file alone, and a driver's is not in doubt.
        if project.language.is_interpreted() && project.entry != own {
            self.compile(&Project { entry: own, ..project.clone() }, purpose, Reuse::Allowed)?;
        }
        self.compile(&project, purpose, Reuse::Allowed)
    }

    /// Where the problem prefers it, unless PyPy is absent, is too old for the syntax, or lacks a library.
    fn suits_pypy(&self, project: &Project, purpose: Purpose) -> bool {
        let is_preferred = purpose.assignment.is_some_and(|assignment| assignment.prefers_pypy);
        let needs_cpython = || ["numpy", "scipy"].iter().any(|library| project.mentions(library));
        let compiles = |pypy: &Arc<Language>| {
            self.compile(&Project { language: pypy.clone(), ..project.clone() }, purpose, Reuse::Allowed)
                .is_ok()
        };
        is_preferred
            && project.language.name == "python"
            && !needs_cpython()
            && self.languages.named("pypy").is_ok_and(compiles)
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
