//! Plans and schedules runs, tells of its progress in events, and makes the verdicts.

mod case;
mod checker;
mod dialogue;
mod evidence;
mod fingerprint;
mod hint;
mod memory;
mod prepared;
mod run;
mod schedule;
pub mod score;
mod tally;
mod task;
mod time_limit;
mod verdict;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, RwLock};
use std::time::Duration;

pub use prepared::PreparedProblem;
pub use run::TestRun;

use crate::build::Builder;
use crate::build::language::Source;
use crate::problem::Problem;
use crate::results::{Judgement, TestResult};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

pub struct Engine {
    pub builder: Builder,
    pub jobs: usize,
    /// Set by Ctrl-C.
    pub interrupt: Cancel,
    /// Kept from every submission, beyond its problem's secrets: other problems and other submissions. Real paths.
    pub hidden: Vec<PathBuf>,
    /// Every run holds this shared, except a retry, which holds it alone.
    machine: RwLock<()>,
}

/// One submission to judge.
#[derive(Clone)]
pub struct Submission<'a> {
    pub problem: &'a Problem,
    pub name: String,
    pub source: Source,
    /// The indices of the tests to run, in the order to run them.
    pub tests: Vec<usize>,
    /// In place of the problem's.
    pub time_limit: Option<Duration>,
}

impl<'a> Submission<'a> {
    /// On every test.
    pub fn new(problem: &'a Problem, name: impl Into<String>, source: Source) -> Self {
        Self {
            problem,
            name: name.into(),
            source,
            tests: (0..problem.tests.len()).collect(),
            time_limit: None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Options<'a> {
    /// Skip a submission's tests after its first failure.
    pub fail_fast: bool,
    /// Run the tests of a subtask that is lost, too.
    pub exhaustive: bool,
    /// Rerun the first crash of a C or C++ submission with sanitizers.
    pub explain: bool,
    /// Record what an interactor and the submission say.
    pub dialogue: bool,
    pub store: Option<&'a dyn Store>,
    /// Ends this judging early, as an interruption does.
    pub cancel: Option<Cancel>,
}

/// Results from an earlier judging. A key changes with anything that could change its result.
pub trait Store: Sync {
    fn get(&self, key: &str) -> Option<TestResult>;
    /// An error ends the judging.
    fn put(&self, key: &str, result: &TestResult) -> Result<()>;
}

/// Events come one at a time, and cannot affect a result.
pub enum Event<'a> {
    Warning(&'a Diagnostic),
    /// So many more tests are settled: run, recalled or skipped.
    Advanced(usize),
    /// Each entry comes once, in any order, with its index.
    Judged(usize, Box<Judgement>),
}

impl Engine {
    pub fn new(builder: Builder, jobs: usize, interrupt: Cancel) -> Self {
        Self { builder, jobs: jobs.max(1), interrupt, hidden: Vec::new(), machine: RwLock::default() }
    }

    /// Judges the entries in parallel. The verdicts do not depend on how many jobs there are.
    pub fn stream(
        &self,
        submissions: &[Submission],
        options: &Options,
        listen: &mut (dyn FnMut(Event) + Send),
    ) -> Result<()> {
        schedule::run(self, submissions, options, listen)
    }

    /// Does `work` for each item, as many at once as there are jobs, and gives the results in order.
    pub fn each<T: Sync, R: Send + Sync>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let (next, results) = (AtomicUsize::new(0), Vec::from_iter(items.iter().map(|_| OnceLock::new())));
        self.on_all_jobs(items.len(), &|| {
            while let Some((item, result)) =
                items.iter().zip(&results).nth(next.fetch_add(1, Ordering::Relaxed))
            {
                result.get_or_init(|| work(item));
            }
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Runs `work` once in each job's thread, but in no more than `most`.
    fn on_all_jobs(&self, most: usize, work: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| {
            // With fewer threads than asked for, the work is only slower.
            (1..self.jobs.min(most))
                .for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
            work();
        });
    }

    /// Like [`Engine::stream`], with the judgements kept and put in the entries' order.
    pub fn judge(
        &self,
        submissions: &[Submission],
        options: &Options,
        listen: &mut (dyn FnMut(Event) + Send),
    ) -> Result<Vec<Judgement>> {
        let mut judged = vec![None; submissions.len()];
        self.stream(submissions, options, &mut |event| match event {
            Event::Judged(index, judgement) => judged[index] = Some(*judgement),
            other => listen(other),
        })?;
        Ok(judged.into_iter().flatten().collect())
    }
}

/// One job for each physical core: two programs on one core's two threads slow each other down.
pub fn default_jobs() -> usize {
    let siblings = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list");
    let threads_per_core = if siblings.is_ok_and(|list| list.contains([',', '-'])) { 2 } else { 1 };
    let available = std::thread::available_parallelism().map_or(1, usize::from);
    (available / threads_per_core).max(available.min(2))
}
