//! What one command works with: the workspace and the cache, and from them the languages, the runner and the engine.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Engine, default_jobs};
use crate::language::Languages;
use crate::problem::config::{self, Settings, Workspace};
use crate::problem::{Catalog, Problem};
use crate::runner::{self, Level};
use crate::submission::Reach;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::{Cache, Cancel};

const MAX_JOBS: usize = 256;

pub struct Session {
    pub here: PathBuf,
    pub workspace: Workspace,
    pub cache: Arc<Cache>,
    pub interrupt: Cancel,
    warn: fn(&Diagnostic),
    tell_fault: fn(&Diagnostic),
}

/// How programs are to be run. What is left open is chosen for the machine.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub jobs: Option<usize>,
    pub isolation: Option<Level>,
    /// Further paths that programs may read.
    pub exposed: &'a [PathBuf],
    /// The solutions are the user's own, and may use the libraries around them.
    pub is_for_solver: bool,
}

impl Machine<'_> {
    pub fn for_solver(self) -> Self {
        Self { is_for_solver: true, ..self }
    }
}

impl Session {
    /// `warn` hears of whatever is amiss and does not stop the command, and `tell_fault` of what keeps a problem
    /// from being completed.
    pub fn open(interrupt: &Cancel, warn: fn(&Diagnostic), tell_fault: fn(&Diagnostic)) -> Result<Self> {
        let here = std::env::current_dir().context("find the current folder", ".")?;
        Self::open_in(here, interrupt, warn, tell_fault)
    }

    /// As if `here`, which is absolute, were the current folder.
    pub fn open_in(
        here: PathBuf,
        interrupt: &Cancel,
        warn: fn(&Diagnostic),
        tell_fault: fn(&Diagnostic),
    ) -> Result<Self> {
        let workspace = Workspace::find(&here)?;
        let (cache, warning) = Cache::open(workspace.cache_limit)?;
        warning.iter().for_each(warn);
        log::debug!("the workspace is {:?}, and the cache {}", workspace.root, cache.root().display());
        Ok(Self { here, workspace, cache: Arc::new(cache), interrupt: interrupt.clone(), warn, tell_fault })
    }

    /// `overrides` come before what a problem or the workspace says.
    pub fn catalog(&self, overrides: Settings) -> Catalog {
        Catalog::new(&self.workspace, overrides, &self.here, self.cache.root())
    }

    pub fn languages(&self) -> Result<Languages> {
        let manifest = self.workspace.root.as_ref().map(|root| root.join(config::FILE_NAME));
        let languages = Languages::new(&self.workspace.languages)
            .map_err(|error| Diagnostic { path: manifest, ..error })?;
        Ok(if self.takes_shortcuts()? { languages } else { languages.without_shortcuts() })
    }

    /// The variable comes before the workspace's setting.
    fn takes_shortcuts(&self) -> Result<bool> {
        match std::env::var("JUDGE_SHORTCUTS").unwrap_or_default().as_str() {
            "" => Ok(self.workspace.shortcuts),
            "true" | "on" | "1" => Ok(true),
            "false" | "off" | "0" => Ok(false),
            other => {
                Err(Diagnostic::new(format!("JUDGE_SHORTCUTS is `{other}`")).help("set it to `on` or `off`"))
            }
        }
    }

    /// An engine for judging `problems`, which are complete from here on: only an engine can list their unit tests.
    /// What keeps those from being listed is told, and becomes a fault of that problem.
    ///
    /// Programs are kept from these problems, from the workspace's, and from `hidden`.
    pub fn engine(&self, machine: Machine, problems: &mut [Problem], hidden: &[PathBuf]) -> Result<Engine> {
        let engine = self.engine_for_pairs(machine, problems, hidden)?;
        for problem in problems {
            let Some(complete) = engine.list_unit_tests(problem) else { continue };
            for fault in &complete.diagnostics.faults {
                if !problem.diagnostics.faults.contains(fault) {
                    (self.tell_fault)(fault);
                }
            }
            for warning in &complete.diagnostics.warnings {
                if !problem.diagnostics.warnings.contains(warning) {
                    (self.warn)(warning);
                }
            }
            *problem = complete;
        }
        Ok(engine)
    }

    /// Completes the problems for a command that judges nothing. An engine is started only if one of them needs it.
    pub fn complete(&self, machine: Machine, problems: &mut [Problem]) -> Result<()> {
        if problems.iter().any(|problem| problem.task.unlisted().is_some()) {
            self.engine(machine, problems, &[])?;
        }
        Ok(())
    }

    /// An engine for a command that only makes or runs inputs, and so has no use for unit tests.
    pub fn engine_for_pairs(
        &self,
        machine: Machine,
        problems: &[Problem],
        hidden: &[PathBuf],
    ) -> Result<Engine> {
        let mut languages = self.languages()?;
        for problem in problems {
            if let Some(extension) = problem.foreign_extension(&languages) {
                languages.admit(&extension)?;
            }
        }
        let mut engine = self.engine_with(machine, languages)?;
        engine.runner.warning().iter().for_each(self.warn);
        short_stack(problems).iter().for_each(self.warn);
        let workspace = self.workspace.root.as_ref().map(|_| &self.workspace.problems);
        let secrets = problems.iter().flat_map(|problem| &problem.origin.secrets);
        engine.hidden = engine.hidden.and(secrets.chain(workspace).chain(hidden));
        if machine.is_for_solver {
            engine.builder.reach = Reach::Outside;
            engine.reads_signatures = true;
        }
        Ok(engine)
    }

    /// An engine for looking at the machine: it hides no problem, and warns of nothing.
    pub fn bare_engine(&self, machine: Machine) -> Result<Engine> {
        self.engine_with(machine, self.languages()?)
    }

    fn engine_with(&self, machine: Machine, languages: Languages) -> Result<Engine> {
        let mut exposed = Vec::new();
        for path in machine.exposed {
            path.metadata().context("expose the path", path)?;
            exposed.push(self.here.join(path));
        }
        exposed.extend(self.workspace.expose.iter().cloned());
        let languages = Arc::new(languages);
        let runner = runner::start(machine.isolation)?;
        let jobs = machine.jobs.unwrap_or_else(default_jobs).min(MAX_JOBS);
        log::debug!("{jobs} jobs, at the level `{}`", runner.isolation().level);
        Ok(Engine::new(runner, self.cache.clone(), languages, exposed, jobs, self.interrupt.clone()))
    }
}

/// No program can raise a hard limit, so deep recursion may fail here that would pass elsewhere.
fn short_stack(problems: &[Problem]) -> Option<Diagnostic> {
    let ceiling = runner::stack_ceiling()?;
    if problems.iter().all(|problem| problem.limits.memory <= ceiling) {
        return None;
    }
    let message = format!("the stack cannot grow past {ceiling} here, which is less than the memory limit");
    Some(Diagnostic::new(message).help("raise the hard limit that `ulimit -Hs` shows"))
}
