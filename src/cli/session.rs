//! Resolves the flags and the workspace, once, into a catalogue of problems and an engine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::flags::{MachineFlags, ProblemFlags};
use super::{Status, output};
use crate::build::Builder;
use crate::build::language::Languages;
use crate::engine::{Engine, default_jobs};
use crate::problem::config::Workspace;
use crate::problem::{Catalog, Problem};
use crate::runner::Sandbox;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::units::Size;
use crate::support::{Cache, Cancel};

const MAX_JOBS: usize = 256;

pub struct Session {
    pub here: PathBuf,
    pub workspace: Workspace,
    pub cache: Arc<Cache>,
    pub interrupt: Cancel,
}

impl Session {
    pub fn open(interrupt: &Cancel) -> Result<Self> {
        let here = std::env::current_dir().context("find the current folder", ".")?;
        let workspace = Workspace::find(&here)?;
        let (cache, warning) = Cache::open(workspace.cache_limit)?;
        warning.iter().for_each(output::warn);
        Ok(Self { here, workspace, cache: Arc::new(cache), interrupt: interrupt.clone() })
    }

    pub fn catalog(&self, flags: &ProblemFlags) -> Catalog {
        Catalog::new(&self.workspace, flags.settings(), &self.here, self.cache.root())
    }

    /// The problems that `-p` names, or those around. What is wrong with them is told, and shows in the status.
    pub fn problems(&self, flags: &ProblemFlags) -> Result<(Vec<Problem>, Status)> {
        let selection = self.catalog(flags).select(&flags.problems)?;
        if selection.bundled_fallback {
            output::note("there are no tests here, so these are the bundled problems");
        }
        Ok(screen(selection.problems))
    }

    /// The one problem that `-p` names, or that goes with `solution`.
    pub fn problem(&self, flags: &ProblemFlags, solution: Option<&Path>) -> Result<Problem> {
        if flags.problems.is_empty() {
            return self.catalog(flags).for_solution(solution);
        }
        match <[_; 1]>::try_from(self.catalog(flags).select(&flags.problems)?.problems) {
            Ok([problem]) => problem,
            Err(several) => {
                let names: Vec<_> =
                    several.iter().flatten().map(|problem| problem.address.as_str()).collect();
                Err(Diagnostic::new("this command takes one problem")
                    .help(format!("choose from: {}", names.join(", "))))
            }
        }
    }

    pub fn languages(&self) -> Result<Languages> {
        let manifest = self.workspace.root.as_ref().map(|root| root.join(crate::problem::config::FILE_NAME));
        Languages::new(&self.workspace.languages).map_err(|error| Diagnostic { path: manifest, ..error })
    }

    /// Programs are kept from the workspace's problems, from `problems`, and from `hidden`.
    pub fn engine(&self, flags: &MachineFlags, problems: &[Problem], hidden: &[PathBuf]) -> Result<Engine> {
        let mut engine = self.quiet_engine(flags)?;
        engine.builder.sandbox.warning().iter().for_each(output::warn);
        problems
            .iter()
            .map(|problem| problem.memory_limit)
            .max()
            .and_then(short_stack)
            .iter()
            .for_each(output::warn);
        let workspace = self.workspace.root.as_ref().map(|_| &self.workspace.problems);
        let secrets = problems.iter().flat_map(|problem| &problem.secrets).chain(workspace).chain(hidden);
        engine.hidden = secrets.filter_map(|path| path.canonicalize().ok()).collect();
        Ok(engine)
    }

    pub fn quiet_engine(&self, flags: &MachineFlags) -> Result<Engine> {
        let given = flags
            .expose
            .iter()
            .map(|path| path.metadata().context("expose the path", path).map(|_| self.here.join(path)));
        let exposed = given.chain(self.workspace.expose.iter().cloned().map(Ok)).collect::<Result<_>>()?;
        let (languages, sandbox) = (self.languages()?, Sandbox::start(flags.isolation.level())?);
        let builder = Builder::new(sandbox, self.cache.clone(), languages, exposed, self.interrupt.clone());
        Ok(Engine::new(
            builder,
            flags.jobs.map_or_else(default_jobs, usize::from).min(MAX_JOBS),
            self.interrupt.clone(),
        ))
    }
}

/// Tells what is wrong with the problems, and keeps those that can be judged.
pub fn screen(loaded: Vec<Result<Problem>>) -> (Vec<Problem>, Status) {
    let (mut problems, mut status) = (Vec::new(), Status::Passed);
    for problem in loaded {
        match problem {
            Ok(problem) => {
                problem.warnings.iter().for_each(output::warn);
                status = problem.faults.iter().map(output::error).fold(status, Status::max);
                problems.push(problem);
            }
            Err(error) => status = output::error(&error),
        }
    }
    (problems, status)
}

/// No program can raise a hard limit, so deep recursion may fail here that would pass elsewhere.
fn short_stack(memory_limit: Size) -> Option<Diagnostic> {
    let hard = rustix::process::getrlimit(rustix::process::Resource::Stack).maximum.map(Size)?;
    let warning = Diagnostic::new(format!(
        "the stack cannot grow past {hard} here, which is less than the memory limit"
    ));
    (hard < memory_limit).then(|| warning.help("raise the hard limit that `ulimit -Hs` shows"))
}
