//! Hands builds and tests to the worker threads.
//!
//! A worker takes the next test of the earliest entry that has one left, and otherwise builds the next entry. So
//! compiling overlaps with testing, and only about as many entries are open as there are workers.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::memory::Memory;
use super::tally::{self, Tally};
use super::{Arena, Engine, Entry, Event, Options, Trial};
use crate::build::Program;
use crate::results::{Judgement, Verdict};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

pub fn run(
    engine: &Engine,
    entries: &[Entry],
    options: &Options,
    listen: &mut (dyn FnMut(Event) + Send),
) -> Result<()> {
    let schedule = Schedule {
        engine,
        entries,
        options,
        cancel: options.cancel.as_ref().unwrap_or(&engine.interrupt).child(),
        arenas: entries.iter().map(|entry| (arena_key(entry), OnceLock::new())).collect(),
        board: Mutex::default(),
        built: Condvar::new(),
        listen: Mutex::new(listen),
        error: OnceLock::new(),
    };
    engine.on_all_jobs(entries.iter().map(|entry| entry.tests.len()).sum(), &|| schedule.work());
    match schedule.error.get() {
        Some(error) => Err(error.clone()),
        None if schedule.cancel.is_cancelled() => Err(Diagnostic::new("interrupted")),
        None => Ok(()),
    }
}

fn arena_key(entry: &Entry) -> (usize, Option<Duration>) {
    (std::ptr::from_ref(entry.problem).addr(), entry.time_limit)
}

struct Schedule<'a, 'l> {
    engine: &'a Engine,
    entries: &'a [Entry<'a>],
    options: &'a Options<'a>,
    cancel: Cancel,
    arenas: HashMap<(usize, Option<Duration>), OnceLock<Result<Arena<'a>>>>,
    board: Mutex<Board<'a>>,
    built: Condvar,
    listen: Mutex<&'l mut (dyn FnMut(Event) + Send)>,
    error: OnceLock<Diagnostic>,
}

#[derive(Default)]
struct Board<'a> {
    next_entry: usize,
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
    Test { entry: usize, position: usize, program: Arc<Program>, skip: bool },
}

impl<'a> Schedule<'a, '_> {
    fn work(&self) {
        while let Some(task) = self.next_task() {
            match task {
                Task::Build(entry) => self.build(entry),
                Task::Test { entry, position, program, skip } => self.test(entry, position, &program, skip),
            }
        }
    }

    fn board(&self) -> MutexGuard<'_, Board<'a>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_task(&self) -> Option<Task> {
        let mut board = self.board();
        while !self.cancel.is_cancelled() {
            if let Some((&entry, open)) =
                board.open.iter_mut().find(|(entry, open)| open.next < self.entries[**entry].tests.len())
            {
                let position = open.next;
                open.next += 1;
                let (program, skip) = (open.program.clone(), open.tally.skip_reason(position).is_some());
                return Some(Task::Test { entry, position, program, skip });
            } else if board.next_entry < self.entries.len() {
                (board.next_entry, board.building) = (board.next_entry + 1, board.building + 1);
                return Some(Task::Build(board.next_entry - 1));
            } else if board.building == 0 {
                break;
            }
            board = self.built.wait(board).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn arena(&self, entry: &Entry<'a>) -> Result<&Arena<'a>> {
        let make = || Arena::new(self.engine, entry.problem, entry.time_limit);
        self.arenas[&arena_key(entry)].get_or_init(make).as_ref().map_err(Clone::clone)
    }

    fn build(&self, index: usize) {
        let entry = &self.entries[index];
        let arena = if entry.tests.is_empty() {
            Err(Diagnostic::new("there are no tests to run"))
        } else {
            self.arena(entry)
        };
        match arena.map_err(Into::into).and_then(|arena| self.memory(arena).build(&entry.source)) {
            Ok(program) => {
                let (program, tally) = (Arc::new(program), Tally::new(entry, self.options));
                self.board()
                    .open
                    .insert(index, Open { program, tally, next: 0, unfinished: entry.tests.len() });
            }
            Err(failure) => {
                self.tell(Event::Advanced(entry.tests.len()));
                self.announce(index, tally::unbuilt(entry, failure));
            }
        }
        self.board().building -= 1;
        self.built.notify_all();
    }

    fn test(&self, index: usize, position: usize, program: &Program, skip: bool) {
        let entry = &self.entries[index];
        let Ok(arena) = self.arena(entry) else { return };
        let trial = self.trial(arena, program, entry.tests[position]);
        let result = (!skip).then(|| self.memory(arena).judge(trial));
        arena.take_warnings().iter().for_each(|warning| self.tell(Event::Warning(warning)));
        self.tell(Event::Advanced(1));

        let mut board = self.board();
        let Some(open) = board.open.get_mut(&index) else { return };
        result.into_iter().for_each(|result| open.tally.record(position, result));
        open.unfinished -= 1;
        if open.unfinished == 0
            && let Some(open) = board.open.remove(&index)
        {
            drop(board);
            self.finish(index, arena, open);
        }
    }

    fn trial<'t>(&'t self, arena: &Arena<'t>, program: &'t Program, index: usize) -> Trial<'t> {
        let mut trial = arena.trial(program, index, &self.cancel);
        trial.dialogue = self.options.dialogue;
        trial
    }

    fn finish(&self, index: usize, arena: &Arena, open: Open) {
        let entry = &self.entries[index];
        let mut results = open.tally.settle();
        let crash =
            results.iter_mut().find(|(_, result)| matches!(result.verdict, Verdict::Re | Verdict::Mle));
        if let Some((test, result)) = crash.filter(|_| self.options.explain) {
            let trial = self.trial(arena, &open.program, *test);
            result.hint = self.memory(arena).explain(&entry.source, trial, result).or(result.hint.take());
        }
        let results = results.into_iter().map(|(_, result)| result).collect();
        self.announce(index, tally::judgement(arena, entry, &open.program, results));
    }

    fn memory<'m>(&'m self, arena: &'m Arena) -> Memory<'m> {
        Memory { arena, store: self.options.store, cancel: &self.cancel, error: &self.error }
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
