//! Plans and schedules runs, tells of its progress in events, and makes the verdicts.

mod attempt;
mod cache_key;
mod evidence;
mod exec;
mod failure;
mod hint;
mod jobs;
mod lacking;

mod prepared;
mod result_cache;
mod retry;
mod rivals;
mod run;
mod scheduler;
pub mod score;
mod secrets;

mod tally;
mod task;
mod test_data;
#[cfg(test)]
mod tests;
mod time_limit;
mod tool;
mod trial;
mod verdict;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use exec::Exec;
pub use failure::{Diagnosis, Failure};
pub use jobs::default_jobs;
pub use prepared::PreparedProblem;
pub use result_cache::Store;
pub use run::TestRun;
pub use verdict::is_narrow_miss;

use self::jobs::Machine;
use crate::build::{Builder, Mode};
use crate::language::{Languages, Source};
use crate::problem::Problem;
use crate::results::Judgement;
use crate::runner::{Hidden, Runner};
use crate::submission::Resolution;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{Cache, Cancel};

pub struct Engine {
    pub runner: Arc<dyn Runner>,
    pub cache: Arc<Cache>,
    pub languages: Arc<Languages>,
    pub builder: Builder,
    pub jobs: usize,
    /// Set by Ctrl-C.
    pub interrupt: Cancel,
    /// Kept from every submission, beyond its problem's secrets: other problems and other submissions.
    pub hidden: Hidden,
    /// Whether a solution may show its own signature where the problem has none. A student's must not.
    pub reads_signatures: bool,
    machine: Machine,
}

/// One submission to judge.
#[derive(Clone)]
pub struct Submission<'a> {
    pub problem: &'a Problem,
    pub name: String,
    pub source: Source,
    /// What the source has been resolved to, where that is known already.
    pub resolution: Option<Arc<Resolution>>,
    /// The indices of the tests to run, in the order to run them.
    pub tests: Vec<usize>,
    /// In place of the problem's.
    pub time_limit: Option<Duration>,
}

impl<'a> Submission<'a> {
    /// On every test.
    pub fn new(problem: &'a Problem, name: impl Into<String>, source: Source) -> Self {
        let tests = (0..problem.tests.len()).collect();
        Self { problem, name: name.into(), source, resolution: None, tests, time_limit: None }
    }
}

#[derive(Clone, Default)]
pub struct Options<'a> {
    /// Skip a submission's tests after its first failure.
    pub fail_fast: bool,
    /// Run the tests of a subtask that is lost, too.
    pub exhaustive: bool,
    /// What seeks the causes of failures, once the verdicts are settled.
    pub diagnosis: Option<Diagnosis>,
    /// Record all of each test's standard error, and what an interactor and the submission say.
    pub verbose: bool,
    /// Let an empty program and the starter code keep the tests that they pass.
    pub is_of_decoys: bool,
    /// Do all the work on the caller's thread, since the other jobs are busy.
    pub takes_one_job: bool,
    /// How the submissions are built.
    pub mode: Mode,
    pub store: Option<&'a dyn Store>,
    /// Ends this judging early, as an interruption does.
    pub cancel: Option<Cancel>,
}

/// Events come one at a time, and cannot affect a result.
pub enum Event<'a> {
    Warning(&'a Diagnostic),
    /// What the compiler said of a submission that it accepted.
    CompilerWarned(&'a str),
    /// So many more tests are settled: run, found in the result cache, or skipped.
    Advanced(usize),
    /// All are judged, and a fix is now sought for so many. From here on, it is searches that advance.
    Searching(usize),
    /// Each submission comes once, in any order, with its index.
    Judged(usize, Box<Judgement>),
}

pub type Listener<'a> = &'a mut (dyn FnMut(Event) + Send);

impl Engine {
    /// Every program may read the `exposed` paths.
    pub fn new(
        runner: Arc<dyn Runner>,
        cache: Arc<Cache>,
        languages: Arc<Languages>,
        exposed: Vec<PathBuf>,
        jobs: usize,
        interrupt: Cancel,
    ) -> Self {
        let builder =
            Builder::new(runner.clone(), cache.clone(), languages.clone(), exposed, interrupt.clone());
        let jobs = jobs.max(1);
        Self {
            runner,
            cache,
            languages,
            builder,
            jobs,
            interrupt,
            hidden: Hidden::NOTHING.clone(),
            reads_signatures: false,
            machine: Machine::default(),
        }
    }

    /// Judges the submissions in parallel. The verdicts do not depend on how many jobs there are.
    pub fn stream(&self, submissions: &[Submission], options: &Options, listen: Listener) -> Result<()> {
        scheduler::run(self, submissions, &time_limit::of_each(self, submissions), options, listen)
    }

    /// Like [`Engine::stream`], with the judgements kept and put in the submissions' order.
    pub fn judge(
        &self,
        submissions: &[Submission],
        options: &Options,
        listen: Listener,
    ) -> Result<Vec<Judgement>> {
        let mut judged = vec![None; submissions.len()];
        self.stream(submissions, options, &mut |event| match event {
            Event::Judged(index, judgement) => judged[index] = Some(*judgement),
            other => listen(other),
        })?;
        Ok(judged.into_iter().flatten().collect())
    }
}
