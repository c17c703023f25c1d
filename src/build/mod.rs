//! Turns a [`Source`] into a [`Program`]. Compilers run in the sandbox, and their work is cached.

mod cargo;
mod check;
mod compiler;
mod function;
mod inspect;
mod installed;
mod java;
mod job;
mod key;
mod message;
mod mode;
mod notebook;

mod portable;
mod prebuilt;
mod program;

mod sampler;
mod self_test;

mod shortcut;
mod sources;
mod start;
mod toolchain;
mod unit;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use check::checked_project;
pub use function::{Cases, Function, Method, Scalar, Signature, Type, marked_part};
pub use mode::Mode;

pub use portable::Portable;
pub use prebuilt::BUILTIN_COMMAND;
pub use program::Program;
pub use sampler::{OwnLine, SAMPLES_FILE};
pub use toolchain::debian_package;
pub use unit::{Driver, Framework, Harness, Recipe, ReportFormat, Subjects, Suite, SuiteFile, TestCommand};

use self::shortcut::Shortcuts;
use self::toolchain::Toolchains;
use crate::language::{Files, Languages, Source};
use crate::runner::{Hidden, Runner, View};
use crate::submission::Project;
use crate::submission::bundle::Secrecy;
use crate::submission::{Gatherer, Given, Reach, Requirements, Resolution};
use crate::support::diagnostic::Diagnostic;
use crate::support::file::{RealPath, own_path};
use crate::support::{Cache, Cancel};
use crate::syntax::Reader;

/// Why there is no program.
#[derive(Clone, Debug)]
pub enum BuildError {
    /// The source's own fault, in the compiler's words, with the project as it was last tried.
    Rejected { language: Option<String>, message: String, project: Option<Arc<Project>> },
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

    pub fn project(&self) -> Option<Arc<Project>> {
        match self {
            Self::Rejected { project, .. } => project.clone(),
            Self::Unclear(_) | Self::Trouble(_) => None,
        }
    }

    pub fn rejected(message: impl Into<String>) -> Self {
        Self::Rejected { language: None, message: message.into(), project: None }
    }
}

impl From<Diagnostic> for BuildError {
    fn from(error: Diagnostic) -> Self {
        Self::Trouble(error)
    }
}

pub enum Resolved {
    Ready(Box<Program>),
    Sources(Arc<Resolution>),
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

    fn suite(&self) -> Option<&'a Suite> {
        self.assignment?.suite
    }

    fn requirements(&self) -> &'a Requirements {
        self.assignment.map_or(Requirements::NONE, |assignment| assignment.requirements)
    }
}

/// What a problem asks of the build of a submission.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub requirements: &'a Requirements,
    pub given: &'a Given,
    /// What a `build` should make, where no `run` says.
    pub program_name: &'a str,
    pub prefers_pypy: bool,
    pub function: Option<Function<'a>>,

    /// The first suite of its unit tests.
    pub suite: Option<&'a Suite>,
    /// How many tests the program will run on.
    pub runs: usize,
}

pub struct Builder {
    runner: Arc<dyn Runner>,
    cache: Arc<Cache>,
    languages: Arc<Languages>,
    pub reader: Reader,
    /// What the user has exposed to every program.
    exposed: Vec<PathBuf>,
    /// A solver's own file may draw on what lies around it. A student's may not.
    pub reach: Reach,
    /// If not, nothing of a submission stays in the cache once its program is dropped.
    pub keeps_submissions: bool,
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
        let reader = Reader::new(runner.clone(), interrupt.clone());
        Self {
            runner,
            cache,
            languages,
            reader,
            exposed,
            reach: Reach::Folder,
            keeps_submissions: true,
            interrupt,
            toolchains,
            shortcuts,
        }
    }

    pub fn build(&self, source: &Source, purpose: Purpose) -> Result<Program, BuildError> {
        match self.resolve(source, purpose)? {
            Resolved::Ready(program) => Ok(*program),
            Resolved::Sources(resolution) => self.build_project(&resolution.chosen, purpose),
        }
    }

    /// Finds out what a source is. Anything that is no project of ours comes ready to run.
    pub fn resolve(&self, source: &Source, purpose: Purpose) -> Result<Resolved, BuildError> {
        let program = match source {
            Source::Builtin(name) => self.builtin(name, purpose)?,
            Source::Command(words) => self.command(words, purpose)?,
            Source::Files(files) => match (self.prebuilt(files, purpose)?, self.cargo_target(files, purpose))
            {
                (Some(_), _) if !purpose.requirements().languages.is_empty() => {
                    return Err(BuildError::rejected(
                        purpose.requirements().other_language("is a ready program"),
                    ));
                }
                (Some(program), _) => program,
                (None, Some(target)) => self.build_with_cargo(&target, purpose)?,
                (None, None) => return Ok(Resolved::Sources(Arc::new(self.resolution(files, purpose)?))),
            },
        };
        Ok(Resolved::Ready(Box::new(program)))
    }

    fn resolution(&self, files: &Files, purpose: Purpose) -> Result<Resolution, BuildError> {
        let nothing = Given::default();
        let given = purpose.assignment.map_or(&nothing, |assignment| assignment.given);
        // The author's programs may share a header, wherever they lie in the problem.
        let reach = if purpose.secrecy.is_none() { Reach::Outside } else { self.reach };
        let gatherer = self.gatherer(reach, purpose.secrecy);
        gatherer.resolve(files, purpose.requirements(), given)?.map_err(BuildError::Unclear)
    }

    fn gatherer<'a>(&'a self, reach: Reach, secrecy: Option<Secrecy<'a>>) -> Gatherer<'a> {
        Gatherer { languages: &self.languages, reader: &self.reader, secrecy, reach }
    }

    /// The headers and modules that go into a build with `source`, by their paths from its folder.
    pub fn imports(&self, source: &Path, reach: Reach) -> BTreeSet<PathBuf> {
        let Some(language) = self.languages.for_file(source) else { return BTreeSet::new() };
        self.gatherer(reach, None).imports(source, language)
    }

    /// The files and folders besides `source` on which its build depends.
    pub fn dependencies(&self, source: &Path) -> Vec<PathBuf> {
        let mut paths = Vec::from_iter(
            self.imports(source, Reach::Outside).iter().map(|name| source.with_file_name(name)),
        );
        paths.extend(
            self.languages.for_file(source).into_iter().flat_map(|language| language.include.clone()),
        );
        for package in cargo::Target::of(source).map(|target| target.folders()).unwrap_or_default() {
            paths.extend([package.join("Cargo.toml"), package.join("src")]);
        }
        paths.iter().filter_map(|path| path.real().ok()).collect()
    }

    /// Fails if any of a program's files have left the cache since it was built, as when a cleaner came by.
    pub fn ensure_whole(&self, program: &Program) -> Result<(), Diagnostic> {
        if program.folder.as_os_str().is_empty() || self.cache.is_whole(&program.folder) {
            return Ok(());
        }
        let error =
            Diagnostic::new("the build was removed from the cache while it was in use").at(self.cache.root());
        Err(error.help("judge it again"))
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
