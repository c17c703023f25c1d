//! Hands builds and tests to the worker threads.
//!
//! A worker runs the tests of the submission that it has built, so that its sandbox and any warm process serve them all,
//! and then builds the next. Once none is left to build, it helps the others. So compiling overlaps with testing, and
//! only as many submissions are open as there are workers.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::result_cache::ResultCache;
use super::retry::{Tried, Tries};
use super::tally::{self, Tally};
use super::{
    Engine, Event, Failure, Listener, Options, PreparedProblem, Submission, TestRun, test_data, verdict,
};
use crate::build::{BuildError, Program, Resolved};
use crate::problem::Problem;
use crate::results::{Judgement, Note, Verdict};
use crate::submission::Project;
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result, catch_panic};

/// `time_limits` has one for each submission, or the reason why there is none.
pub fn run(
    engine: &Engine,
    submissions: &[Submission],
    time_limits: &[Result<Duration>],
    options: &Options,
    listen: Listener,
) -> Result<()> {
    let limits = submissions.iter().zip(time_limits);
    let keys =
        limits.filter_map(|(submission, limit)| Some((address(submission.problem), *limit.as_ref().ok()?)));
    let scheduler = Scheduler {
        engine,
        submissions,
        time_limits,
        options,
        cancel: options.cancel.as_ref().unwrap_or(&engine.interrupt).child(),
        problems: keys.map(|key| (key, OnceLock::new())).collect(),
        queue: Mutex::default(),
        built: Condvar::new(),
        listen: Mutex::new(listen),
        error: OnceLock::new(),
    };
    let tests = submissions.iter().map(|submission| submission.tests.len()).sum();
    engine.on_all_jobs(if options.takes_one_job { 1 } else { tests }, &|| scheduler.work());
    match scheduler.error.get() {
        Some(error) => Err(error.clone()),
        None if scheduler.cancel.is_cancelled() => Err(Diagnostic::new("interrupted")),
        None => Ok(()),
    }
}

/// Tells one problem from another, whatever their names.
pub fn address(problem: &Problem) -> usize {
    std::ptr::from_ref(problem).addr()
}

struct Scheduler<'a, 'l> {
    engine: &'a Engine,
    submissions: &'a [Submission<'a>],
    time_limits: &'a [Result<Duration>],
    options: &'a Options<'a>,
    cancel: Cancel,
    /// By address and time limit. Each is prepared by the first worker that needs it.
    problems: HashMap<(usize, Duration), OnceLock<Result<PreparedProblem<'a>>>>,
    queue: Mutex<Queue<'a>>,
    built: Condvar,
    listen: Mutex<Listener<'l>>,
    /// What ended the judging early, such as a result that could not be saved.
    error: OnceLock<Diagnostic>,
}

#[derive(Default)]
struct Queue<'a> {
    next_submission: usize,
    /// How many workers hold a submission whose tests they may yet offer.
    building: usize,
    /// By the submission's index.
    open: BTreeMap<usize, OpenSubmission<'a>>,
}

/// A submission that is built, and has tests left to start or to finish.
struct OpenSubmission<'a> {
    program: Arc<Program>,
    tally: Tally<'a>,
    tries: Tries,
    /// The positions of the tests that no worker has taken yet.
    untaken: Range<usize>,
    unfinished: usize,
}

enum Work {
    Build { submission: usize },
    Tests(Batch),
}

/// Tests of one submission that one process runs: a single pair, or a suite of unit tests.
struct Batch {
    submission: usize,
    program: Arc<Program>,
    size: usize,
    /// The positions of those that are not to be skipped.
    needed: Vec<usize>,
}

impl OpenSubmission<'_> {
    fn take(&mut self, submission: &Submission) -> Option<Range<usize>> {
        let test = |position: usize| &submission.problem.tests[submission.tests[position]];
        let first = self.untaken.next()?;
        while !self.untaken.is_empty() && test(self.untaken.start).runs_with(test(first)) {
            self.untaken.next();
        }
        Some(first..self.untaken.start)
    }
}

impl Queue<'_> {
    /// `last` is the submission that this worker has worked on last.
    fn take(&mut self, submissions: &[Submission], last: Option<usize>) -> Option<Work> {
        if let Some(tests) = last.and_then(|last| self.take_tests(submissions, last)) {
            return Some(tests);
        }
        if self.next_submission < submissions.len() {
            let submission = self.next_submission;
            self.next_submission += 1;
            self.building += 1;
            return Some(Work::Build { submission });
        }
        let open: Vec<usize> = self.open.keys().copied().collect();
        open.into_iter().find_map(|submission| self.take_tests(submissions, submission))
    }

    fn take_tests(&mut self, submissions: &[Submission], submission: usize) -> Option<Work> {
        let open = self.open.get_mut(&submission)?;
        let positions = open.take(&submissions[submission])?;
        let size = positions.len();
        let needed = positions.filter(|&position| open.tally.needs(position)).collect();
        Some(Work::Tests(Batch { submission, program: open.program.clone(), size, needed }))
    }
}

impl<'a> Scheduler<'a, '_> {
    /// A worker that fails ends the judging. Otherwise the others would wait for its build for ever.
    fn work(&self) {
        if let Err(error) = catch_panic(|| self.work_to_the_end()) {
            let _ = self.error.set(error);
            let _queue = self.queue();
            self.cancel.cancel();
            self.built.notify_all();
        }
    }

    fn work_to_the_end(&self) {
        let mut last = None;
        while let Some(work) = self.next_work(last) {
            match work {
                Work::Build { submission } => {
                    last = Some(submission);
                    self.begin(submission);
                }
                Work::Tests(batch) => {
                    last = Some(batch.submission);
                    self.test(batch);
                }
            }
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue<'a>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits while there is no work now, but a build that is under way will bring some.
    fn next_work(&self, last: Option<usize>) -> Option<Work> {
        let mut queue = self.queue();
        while !self.cancel.is_cancelled() {
            let work = queue.take(self.submissions, last);
            if work.is_some() || queue.building == 0 {
                return work;
            }
            queue = self.built.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn prepared(&self, index: usize) -> Result<&PreparedProblem<'a>> {
        let problem = self.submissions[index].problem;
        let time_limit = self.time_limits[index].clone()?;
        let prepare = || PreparedProblem::with_time_limit(self.engine, problem, time_limit);
        self.problems[&(address(problem), time_limit)].get_or_init(prepare).as_ref().map_err(Clone::clone)
    }

    /// Resolves a submission, unless that has been done, and makes its first try.
    fn begin(&self, index: usize) {
        let mut tries = Tries::default();
        let built = catch_panic(|| match self.resolve(index)? {
            Resolved::Ready(program) => Ok(*program),
            Resolved::Sources(resolution) => {
                tries = Tries::new(Some(resolution.clone()));
                self.build(index, &resolution.chosen)
            }
        });
        self.open(index, tries, built.unwrap_or_else(|panic| Err(panic.into())));
    }

    fn resolve(&self, index: usize) -> Result<Resolved, BuildError> {
        let submission = &self.submissions[index];
        if submission.tests.is_empty() || submission.problem.task.unlisted().is_some() {
            let fault = submission.problem.diagnostics.faults.first().cloned();
            return Err(fault.unwrap_or_else(|| Diagnostic::new("there are no tests to run")).into());
        }
        match &submission.resolution {
            Some(resolution) => Ok(Resolved::Sources(resolution.clone())),
            None => self.prepared(index)?.resolve(&submission.source, self.options.mode, &self.cancel),
        }
    }

    fn build(&self, index: usize, project: &Project) -> Result<Program, BuildError> {
        catch_panic(|| self.prepared(index)?.build_project(project, self.options.mode, &self.cancel))?
    }

    /// Offers the tests of a program to the workers. If there is no program, that try is over.
    fn open(&self, index: usize, tries: Tries, built: Result<Program, BuildError>) {
        let submission = &self.submissions[index];
        let tests = submission.tests.len();
        match built {
            Ok(program) => {
                if let Some(warnings) = program.compiler_warnings.as_ref().filter(|_| tries.is_first()) {
                    self.tell(Event::CompilerWarned(warnings));
                }
                let (program, tally) = (Arc::new(program), Tally::new(submission, self.options));
                self.queue().open.insert(
                    index,
                    OpenSubmission { program, tally, tries, untaken: 0..tests, unfinished: tests },
                );
                self.let_go();
            }
            Err(failure) => {
                if tries.is_first() {
                    self.tell(Event::Advanced(tests));
                }
                let project = failure.project();
                let tried = Tried { judgement: tally::unbuilt(submission, failure), program: None, project };
                self.carry_on(index, tries, tried);
            }
        }
    }

    /// Makes the next try of a submission, or else concludes it.
    fn carry_on(&self, index: usize, mut tries: Tries, tried: Tried) {
        let submission = &self.submissions[index];
        let next = catch_panic(|| tries.record(tried, &self.engine.builder.reader));
        let judgement = match next {
            Ok(Some(next)) => return self.open(index, tries, self.build(index, &next)),
            Ok(None) => catch_panic(|| self.conclude(index, tries)),
            Err(panic) => Err(panic),
        };
        self.announce(index, judgement.unwrap_or_else(|panic| tally::unbuilt(submission, panic.into())));
        self.let_go();
    }

    fn let_go(&self) {
        self.queue().building -= 1;
        self.built.notify_all();
    }

    fn test(&self, Batch { submission: index, program, size, needed }: Batch) {
        let Ok(prepared) = self.prepared(index) else { return };
        let submission = &self.submissions[index];
        let runs: Vec<_> =
            needed.iter().map(|&position| self.run(prepared, &program, submission.tests[position])).collect();
        let results = catch_panic(|| self.cache(prepared).judge(&runs))
            .unwrap_or_else(|bug| runs.iter().map(|run| verdict::of_error(&bug).on(run.test)).collect());
        for warning in prepared.take_warnings() {
            self.tell(Event::Warning(&warning));
        }
        if self.queue().open.get(&index).is_some_and(|open| open.tries.is_first()) {
            self.tell(Event::Advanced(size));
        }
        let mut queue = self.queue();
        let Some(open) = queue.open.get_mut(&index) else { return };
        for (position, result) in needed.into_iter().zip(results) {
            open.tally.record(position, result);
        }
        open.unfinished -= size;
        if open.unfinished == 0
            && let Some(open) = queue.open.remove(&index)
        {
            queue.building += 1;
            drop(queue);
            let mut settled = open.tally.settle();
            if !self.options.is_of_decoys {
                settled.discount_idleness(prepared, submission, &program);
            }
            let judgement = settled.judgement(prepared, submission, &program);
            self.carry_on(
                index,
                open.tries,
                Tried { judgement, project: program.project.clone(), program: Some(open.program) },
            );
        }
    }

    fn run<'t>(&'t self, prepared: &PreparedProblem<'t>, program: &'t Program, test: usize) -> TestRun<'t> {
        let verbose = self.options.verbose;
        TestRun { dialogue: verbose, whole_stderr: verbose, ..prepared.run(program, test, &self.cancel) }
    }

    /// The judgement that stands, with the hints that a diagnosis adds.
    fn conclude(&self, index: usize, tries: Tries) -> Judgement {
        let submission = &self.submissions[index];
        let Tried { mut judgement, program, .. } =
            tries.conclude(|doubt, judgement| may_cost_points(doubt, judgement, submission));
        if let (Some(diagnosis), Some(program), Ok(prepared)) =
            (self.options.diagnosis, &program, self.prepared(index))
            && (judgement.verdict.is_failure() || judgement.verdict == Verdict::Ac)
        {
            let mut indices = submission.tests.clone();
            indices.sort_unstable();
            let runs = indices.into_iter().map(|test| self.run(prepared, program, test));
            let failure = Failure {
                prepared,
                tests: runs.zip(&judgement.tests).collect(),
                cache: self.cache(prepared),
            };
            for (position, hint) in diagnosis(&failure).into_iter().rev() {
                judgement.tests[position].hint = Some(hint);
            }
        }
        judgement
    }

    fn cache<'c>(&'c self, prepared: &'c PreparedProblem) -> ResultCache<'c> {
        ResultCache { prepared, store: self.options.store, cancel: &self.cancel, error: &self.error }
    }

    /// What an interruption cut short is no judgement.
    fn announce(&self, index: usize, judgement: Judgement) {
        if !self.cancel.is_cancelled() {
            self.tell(Event::Judged(index, Box::new(judgement)));
        }
    }

    fn tell(&self, event: Event) {
        let mut listen = self.listen.lock().unwrap_or_else(PoisonError::into_inner);
        listen(event);
    }
}

/// A wrong guess at an encoding changes only what is not ASCII, which a test that is all ASCII never accepts.
fn may_cost_points(doubt: &Note, judgement: &Judgement, submission: &Submission) -> bool {
    let problem = submission.problem;
    if !matches!(doubt, Note::GuessedEncoding { .. })
        || judgement.tests.is_empty()
        || problem.judges_by_program()
    {
        return true;
    }
    let has_failed =
        |name: &str| judgement.tests.iter().any(|test| test.name == name && test.verdict.is_failure());
    problem.tests.iter().any(|test| !test_data::is_ascii(test) && has_failed(&test.name))
}
