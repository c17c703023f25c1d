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
use super::tally::{self, Tally};
use super::{Engine, Event, Listener, Options, PreparedProblem, Submission, TestRun};
use crate::build::{BuildError, Program};
use crate::problem::Problem;
use crate::results::{Judgement, TestResult, Verdict};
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
    engine.on_all_jobs(tests, &|| scheduler.work());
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
    building: usize,
    /// By the submission's index.
    open: BTreeMap<usize, OpenSubmission<'a>>,
}

/// A submission that is built, and has tests left to start or to finish.
struct OpenSubmission<'a> {
    program: Arc<Program>,
    tally: Tally<'a>,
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
                    self.open(submission);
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

    /// Builds a submission, and offers its tests to the workers.
    fn open(&self, index: usize) {
        let submission = &self.submissions[index];
        let tests = submission.tests.len();
        match self.build(index) {
            Ok(program) => {
                if let Some(warnings) = &program.compiler_warnings {
                    self.tell(Event::CompilerWarned(warnings));
                }
                let tally = Tally::new(submission, self.options);
                let open = OpenSubmission {
                    program: Arc::new(program),
                    tally,
                    untaken: 0..tests,
                    unfinished: tests,
                };
                self.queue().open.insert(index, open);
            }
            Err(failure) => {
                self.tell(Event::Advanced(tests));
                self.announce(index, tally::unbuilt(submission, failure));
            }
        }
        self.queue().building -= 1;
        self.built.notify_all();
    }

    fn build(&self, index: usize) -> Result<Program, BuildError> {
        let submission = &self.submissions[index];
        if submission.tests.is_empty() || submission.problem.task.unlisted().is_some() {
            let fault = submission.problem.diagnostics.faults.first().cloned();
            return Err(fault.unwrap_or_else(|| Diagnostic::new("there are no tests to run")).into());
        }
        catch_panic(|| self.cache(self.prepared(index)?).build(&submission.source, self.options.mode))?
    }

    fn test(&self, Batch { submission: index, program, size, needed }: Batch) {
        let Ok(prepared) = self.prepared(index) else { return };
        let tests = &self.submissions[index].tests;
        let runs: Vec<_> =
            needed.iter().map(|&position| self.run(prepared, &program, tests[position])).collect();
        let results = self.cache(prepared).judge(&runs);
        for warning in prepared.take_warnings() {
            self.tell(Event::Warning(&warning));
        }
        self.tell(Event::Advanced(size));

        let mut queue = self.queue();
        let Some(open) = queue.open.get_mut(&index) else { return };
        for (position, result) in needed.into_iter().zip(results) {
            open.tally.record(position, result);
        }
        open.unfinished -= size;
        if open.unfinished == 0
            && let Some(open) = queue.open.remove(&index)
        {
            drop(queue);
            self.finish(index, prepared, open);
        }
    }

    fn run<'t>(&'t self, prepared: &PreparedProblem<'t>, program: &'t Program, test: usize) -> TestRun<'t> {
        let verbose = self.options.verbose;
        TestRun { dialogue: verbose, whole_stderr: verbose, ..prepared.run(program, test, &self.cancel) }
    }

    fn finish(&self, index: usize, prepared: &PreparedProblem, open: OpenSubmission) {
        let submission = &self.submissions[index];
        let mut settled = open.tally.settle();
        let is_crash = |verdict| matches!(verdict, Verdict::Re | Verdict::Mle);
        if self.options.explain
            && let Some((test, crash)) =
                settled.results.iter_mut().find(|(_, result)| is_crash(result.verdict))
        {
            let run = self.run(prepared, &open.program, *test);
            if let Some(hint) = self.cache(prepared).explain(&submission.source, run, crash) {
                crash.hint = Some(hint);
            }
        }
        if self.options.investigate {
            self.investigate(prepared, submission, &open.program, &mut settled.results);
        }
        self.announce(index, settled.judgement(prepared, submission, &open.program));
    }

    /// Seeks the cause of the first test that is too slow, and of the first that is wrong.
    fn investigate(
        &self,
        prepared: &PreparedProblem,
        submission: &Submission,
        program: &Program,
        results: &mut [(usize, TestResult)],
    ) {
        for verdict in [Verdict::Tle, Verdict::Wa] {
            let Some(first) = results.iter().position(|(_, result)| result.verdict == verdict) else {
                continue;
            };
            let (test, result) = &results[first];
            let run = self.run(prepared, program, *test);
            let cause = match verdict {
                Verdict::Tle => prepared.explain_slowness(&submission.source, run, results),
                _ => prepared.explain_wrong_answer(run, result),
            };
            if cause.is_some() {
                results[first].1.hint = cause;
            }
        }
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
