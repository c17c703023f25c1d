//! Hands builds and tests to the worker threads.
//!
//! A worker takes the next test of the earliest entry that has one left, and otherwise builds the next entry. So
//! compiling overlaps with testing, and only about as many entries are open as there are workers.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::memory::Memory;
use super::tally::{self, Tally};
use super::{Engine, Event, Options, PreparedProblem, Submission, TestRun};
use crate::build::Program;
use crate::results::{Judgement, Verdict};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

pub fn run(
    engine: &Engine,
    submissions: &[Submission],
    options: &Options,
    listen: &mut (dyn FnMut(Event) + Send),
) -> Result<()> {
    let schedule = Schedule {
        engine,
        submissions,
        options,
        cancel: options.cancel.as_ref().unwrap_or(&engine.interrupt).child(),
        arenas: submissions.iter().map(|submission| (arena_key(submission), OnceLock::new())).collect(),
        board: Mutex::default(),
        built: Condvar::new(),
        listen: Mutex::new(listen),
        error: OnceLock::new(),
    };
    engine
        .on_all_jobs(submissions.iter().map(|submission| submission.tests.len()).sum(), &|| schedule.work());
    match schedule.error.get() {
        Some(error) => Err(error.clone()),
        None if schedule.cancel.is_cancelled() => Err(Diagnostic::new("interrupted")),
        None => Ok(()),
    }
}

fn arena_key(submission: &Submission) -> (usize, Option<Duration>) {
    (std::ptr::from_ref(submission.problem).addr(), submission.time_limit)
}

struct Schedule<'a, 'l> {
    engine: &'a Engine,
    submissions: &'a [Submission<'a>],
    options: &'a Options<'a>,
    cancel: Cancel,
    arenas: HashMap<(usize, Option<Duration>), OnceLock<Result<PreparedProblem<'a>>>>,
    board: Mutex<Board<'a>>,
    built: Condvar,
    listen: Mutex<&'l mut (dyn FnMut(Event) + Send)>,
    error: OnceLock<Diagnostic>,
}

#[derive(Default)]
struct Board<'a> {
    next_submission: usize,
    building: usize,
    open: BTreeMap<usize, Open<'a>>,
}

/// An entry that is built, and has tests left to start or to finish.
struct Open<'a> {
    program: Arc<Program>,
    tally: Tally<'a>,
    next: usize,
    unfinished: usize,
}

enum Task {
    Build(usize),
    Test { submission: usize, position: usize, program: Arc<Program>, skip: bool },
}

impl<'a> Schedule<'a, '_> {
    fn work(&self) {
        while let Some(task) = self.next_task() {
            match task {
                Task::Build(submission) => self.build(submission),
                Task::Test { submission, position, program, skip } => {
                    self.test(submission, position, &program, skip)
                }
            }
        }
    }

    fn board(&self) -> MutexGuard<'_, Board<'a>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_task(&self) -> Option<Task> {
        let mut board = self.board();
        while !self.cancel.is_cancelled() {
            if let Some((&submission, open)) = board
                .open
                .iter_mut()
                .find(|(submission, open)| open.next < self.submissions[**submission].tests.len())
            {
                let position = open.next;
                open.next += 1;
                let (program, skip) = (open.program.clone(), open.tally.skip_reason(position).is_some());
                return Some(Task::Test { submission, position, program, skip });
            } else if board.next_submission < self.submissions.len() {
                (board.next_submission, board.building) = (board.next_submission + 1, board.building + 1);
                return Some(Task::Build(board.next_submission - 1));
            } else if board.building == 0 {
                break;
            }
            board = self.built.wait(board).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn prepared(&self, submission: &Submission<'a>) -> Result<&PreparedProblem<'a>> {
        let make = || PreparedProblem::new(self.engine, submission.problem, submission.time_limit);
        self.arenas[&arena_key(submission)].get_or_init(make).as_ref().map_err(Clone::clone)
    }

    fn build(&self, index: usize) {
        let submission = &self.submissions[index];
        let prepared = if submission.tests.is_empty() {
            Err(Diagnostic::new("there are no tests to run"))
        } else {
            self.prepared(submission)
        };
        match prepared
            .map_err(Into::into)
            .and_then(|prepared| self.memory(prepared).build(&submission.source))
        {
            Ok(program) => {
                let (program, tally) = (Arc::new(program), Tally::new(submission, self.options));
                self.board()
                    .open
                    .insert(index, Open { program, tally, next: 0, unfinished: submission.tests.len() });
            }
            Err(failure) => {
                self.tell(Event::Advanced(submission.tests.len()));
                self.announce(index, tally::unbuilt(submission, failure));
            }
        }
        self.board().building -= 1;
        self.built.notify_all();
    }

    fn test(&self, index: usize, position: usize, program: &Program, skip: bool) {
        let submission = &self.submissions[index];
        let Ok(prepared) = self.prepared(submission) else { return };
        let run = self.run(prepared, program, submission.tests[position]);
        let result = (!skip).then(|| self.memory(prepared).judge(run));
        prepared.take_warnings().iter().for_each(|warning| self.tell(Event::Warning(warning)));
        self.tell(Event::Advanced(1));

        let mut board = self.board();
        let Some(open) = board.open.get_mut(&index) else { return };
        result.into_iter().for_each(|result| open.tally.record(position, result));
        open.unfinished -= 1;
        if open.unfinished == 0
            && let Some(open) = board.open.remove(&index)
        {
            drop(board);
            self.finish(index, prepared, open);
        }
    }

    fn run<'t>(&'t self, prepared: &PreparedProblem<'t>, program: &'t Program, index: usize) -> TestRun<'t> {
        let mut run = prepared.run(program, index, &self.cancel);
        run.dialogue = self.options.dialogue;
        run
    }

    fn finish(&self, index: usize, prepared: &PreparedProblem, open: Open) {
        let submission = &self.submissions[index];
        let mut results = open.tally.settle();
        let crash =
            results.iter_mut().find(|(_, result)| matches!(result.verdict, Verdict::Re | Verdict::Mle));
        if let Some((test, result)) = crash.filter(|_| self.options.explain) {
            let run = self.run(prepared, &open.program, *test);
            result.hint =
                self.memory(prepared).explain(&submission.source, run, result).or(result.hint.take());
        }
        let results = results.into_iter().map(|(_, result)| result).collect();
        self.announce(index, tally::judgement(prepared, submission, &open.program, results));
    }

    fn memory<'m>(&'m self, prepared: &'m PreparedProblem) -> Memory<'m> {
        Memory { prepared, store: self.options.store, cancel: &self.cancel, error: &self.error }
    }

    /// What an interruption cut short is no judgement.
    fn announce(&self, index: usize, judgement: Judgement) {
        if !self.cancel.is_cancelled() {
            self.tell(Event::Judged(index, Box::new(judgement)));
        }
    }

    fn tell(&self, event: Event) {
        (self.listen.lock().unwrap_or_else(PoisonError::into_inner))(event);
    }
}
