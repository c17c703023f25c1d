//! Unit tests. One process runs many, and whatever brings it down costs only the test that did so.
//!
//! `driven` has the frameworks that tell of each test as it goes, and `reported` those that write a report.

mod catches;
mod driven;
mod events;
mod listing;
mod report;
mod reported;
mod unrun;

use std::time::Duration;

pub use catches::BuiltSubjects;
pub use events::Status;

use self::events::End;
use crate::build::{Harness, Program, Suite};
use crate::engine::attempt::TestAttempt;
use crate::engine::verdict::{self, Decision, OutOfMemory};
use crate::engine::{PreparedProblem, TestRun, evidence, hint};
use crate::problem::{ListedTest, Test};
use crate::results::{Evidence, Hint, HintKind, Verdict};
use crate::runner::{Ending, RunOutcome};
use crate::support::Cancel;
use crate::support::diagnostic::Result;
use crate::support::units::{Limits, Size};

/// One suite, about to be run on one solution.
#[derive(Clone, Copy)]
struct Trial<'a> {
    prepared: &'a PreparedProblem<'a>,
    solution: &'a Program,
    harness: &'a Harness,
    /// Of each test.
    limits: Limits,
    takes_shortcuts: bool,
    cancel: &'a Cancel,
}

/// How one test went, with the outcome of a process that would have run it alone.
#[derive(Clone)]
struct Ended {
    decision: Decision,
    outcome: RunOutcome,
    /// Whether it ran without a step that a busy machine may have stopped.
    is_in_doubt: bool,
}

/// What a run of a whole suite came upon.
#[derive(Default)]
struct Found {
    tests: Vec<(ListedTest, Status)>,
    /// Why there may be more, in words that go on from "with the reference,".
    obstacle: Option<String>,
}

/// The runs are of one program, on tests of `suite`.
pub fn run(prepared: &PreparedProblem, suite: &Suite, runs: &[TestRun]) -> Result<Vec<TestAttempt>> {
    let Some(first) = runs.first() else { return Ok(Vec::new()) };
    let limits =
        prepared.problem.limits.of_test(first.time_limit.mul_f64(first.program.time_factor()), Size(0));
    if let Some(subjects) = &suite.subjects {
        return catches::run(prepared, suite, subjects, runs, limits);
    }
    let harness = &prepared.harness(first.program, suite, first.cancel)?;
    let TestRun { program: solution, takes_shortcuts, cancel, .. } = *first;
    let trial = Trial { prepared, solution, harness, limits, takes_shortcuts, cancel };
    let ended = trial.run(&Vec::from_iter(runs.iter().filter_map(|run| run.test.listed())))?;
    Ok(runs.iter().zip(ended).map(|(run, ended)| ended.attempt(run, &limits)).collect())
}

impl Trial<'_> {
    /// Gives one for each of these tests.
    fn run(&self, tests: &[&ListedTest]) -> Result<Vec<Ended>> {
        match self.harness {
            Harness::Driven(driver) => driven::run(self, driver, tests),
            Harness::Commands(commands) => reported::run(self, commands, tests),
        }
    }

    /// Runs all that there are, once.
    fn find(&self) -> Result<Found> {
        match self.harness {
            Harness::Driven(driver) => driven::find(self, driver),
            Harness::Commands(commands) => reported::find(self, commands),
        }
    }

    fn out_of_memory(&self) -> OutOfMemory<'_> {
        OutOfMemory::of(self.solution)
    }

    /// The framework saw this test to its end, in a process that had this outcome.
    fn ended(&self, test: &ListedTest, end: &End, process: &RunOutcome) -> Ended {
        let outcome = share(process, end.cpu(), end.wall(), end.trace.as_bytes());
        let said = self.solution.without_build_path(end.message.as_bytes());
        let mut decision = verdict::of_limits(&outcome, &self.limits).unwrap_or_else(|| {
            let whole = verdict::of_unit_test(
                end.status,
                &String::from_utf8_lossy(&said),
                &self.limits,
                self.out_of_memory(),
            );
            match end.score.zip(test.facts.weight) {
                Some((score, weight)) => verdict::of_own_score(whole, score, weight),
                None => whole,
            }
        });
        if let Some(text) = &end.hint {
            let text = self.solution.without_build_path(text.as_bytes());
            decision.hint =
                Some(Hint::new(HintKind::Exception, evidence::message(&String::from_utf8_lossy(&text))));
        }
        Ended { decision, outcome, is_in_doubt: false }
    }

    /// The process ended while this test, or its file or class, was under way.
    fn cut_short(&self, outcome: &RunOutcome, limits: &Limits) -> Ended {
        let failure = verdict::of_run(outcome, limits, &Test::default(), self.out_of_memory());
        Ended {
            decision: failure.unwrap_or_else(verdict::of_early_exit),
            outcome: outcome.clone(),
            is_in_doubt: false,
        }
    }
}

impl Ended {
    /// Of a test that never came up.
    fn absent(compile_error: Option<&str>) -> Self {
        Self {
            decision: verdict::of_absent_test(compile_error),
            outcome: RunOutcome::of_success(Vec::new()),
            is_in_doubt: false,
        }
    }

    fn attempt(self, run: &TestRun, limits: &Limits) -> TestAttempt {
        let Self { mut decision, outcome, is_in_doubt } = self;
        let mut evidence = Evidence::default();
        if decision.verdict() != Verdict::Ac {
            evidence.stderr = evidence::stderr(&run.program.without_build_path(&outcome.stderr));
        }
        if decision.verdict() == Verdict::Re {
            let cause =
                hint::input_at_import(&outcome.stderr).or_else(|| run.cause_of_crash(&outcome.stderr));
            decision.hint = cause.or(decision.hint);
        }
        let mut attempt = TestAttempt::new(run.test, decision, evidence, &outcome, limits);
        attempt.is_in_doubt |= is_in_doubt && attempt.result.verdict.is_failure();
        attempt
    }
}

/// The outcome as it would be for a process that ran one test alone.
fn share(process: &RunOutcome, cpu: Duration, wall: Duration, stderr: &[u8]) -> RunOutcome {
    RunOutcome {
        ending: Ending::Exited(0),
        stop: None,
        cpu,
        wall,
        stderr: stderr.to_vec(),
        ..process.clone()
    }
}

/// How a process ended, in words that go on from its name.
fn ending_of(outcome: &RunOutcome, limits: &Limits) -> String {
    verdict::of_limits(outcome, limits).map_or(outcome.ending.to_string(), |broken| broken.reason().into())
}
