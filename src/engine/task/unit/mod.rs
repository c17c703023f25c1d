//! Unit tests: one process runs a whole suite, and is started again for the rest whenever a test brings it down.

mod events;
mod listing;
mod unrun;

use std::time::Duration;

pub use events::Status;

use self::events::{End, Transcript, holds};
use crate::build::{Harness, Program, Suite};
use crate::engine::attempt::TestAttempt;
use crate::engine::verdict::{self, Decision};
use crate::engine::{PreparedProblem, TestRun, evidence, hint};
use crate::problem::TestKind;
use crate::results::{Evidence, Verdict};
use crate::runner::{Ending, Laps, RunOutcome, Stop};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{head, memory_file, memory_file_with};
use crate::support::units::{Limits, Size};

/// What a framework may take to start, which is no test's time.
const HEAD_START: Duration = Duration::from_secs(30);

/// A test begins and ends, and so may a class around it.
const LAPS_PER_TEST: u32 = 4;
const SPARE_LAPS: u32 = 16;

/// How one process of the driver went.
struct Round {
    transcript: Transcript,
    outcome: RunOutcome,
}

/// The runs are of one program, on tests of `suite`.
pub fn run(prepared: &PreparedProblem, suite: &Suite, runs: &[TestRun]) -> Result<Vec<TestAttempt>> {
    let Some(first) = runs.first() else { return Ok(Vec::new()) };
    let harness = prepared.harness(first.program, suite, first.cancel)?;
    let limits =
        prepared.problem.limits.of_test(first.time_limit.mul_f64(first.program.time_factor()), Size(0));
    let mut attempts: Vec<Option<TestAttempt>> = runs.iter().map(|_| None).collect();
    loop {
        let pending: Vec<usize> = (0..runs.len()).filter(|&index| attempts[index].is_none()).collect();
        if pending.is_empty() {
            return Ok(attempts.into_iter().flatten().collect());
        }
        let ids: Vec<&str> = pending.iter().map(|&index| id_of(&runs[index])).collect();
        let round = drive(prepared, &harness.program, &ids, limits, first.cancel)?;
        let culprit = round.culprit(&ids);
        for (index, id) in pending.into_iter().zip(ids) {
            let test = UnitRun {
                run: TestRun { program: &harness.program, ..runs[index] },
                limits: &limits,
                outcome: &round.outcome,
            };
            attempts[index] = match round.transcript.end_of(id) {
                Some(end) => Some(test.ended(end)),
                None if round.transcript.is_complete() => Some(test.absent(&harness)),
                None => culprit.filter(|culprit| holds(culprit, id)).map(|_| test.cut_short()),
            };
        }
    }
}

fn id_of<'a>(run: &TestRun<'a>) -> &'a str {
    match &run.test.kind {
        TestKind::Unit { id, .. } => id,
        _ => "",
    }
}

/// Runs the tests with these ids, or with none, all that there are. `limits` hold for each test.
fn drive(
    prepared: &PreparedProblem,
    driver: &Program,
    ids: &[&str],
    limits: Limits,
    cancel: &Cancel,
) -> Result<Round> {
    let token = format!("{:032x}", fastrand::u128(..));
    let plan = memory_file_with([&[token.as_str()], ids].concat().join("\n").as_bytes())?;
    let mut program = driver.invoke(&[""; 0], limits);
    program.spec.limits.cpu = limits.cpu.mul_f64(verdict::GRACE);
    // The events are ours, so the problem's limit on output does not apply to them.
    program.spec.limits.output = Size::mib(64);
    let tests = if ids.is_empty() { listing::MAX_TESTS } else { ids.len() as u32 };
    program.spec.laps = Laps { count: LAPS_PER_TEST * tests + SPARE_LAPS, head_start: HEAD_START };
    let events = memory_file()?;
    let outcome = prepared.engine.runner.run(&program, &plan, Some(&events), cancel)?.outcome;
    let transcript = Transcript::read(&head(&events, usize::MAX), &token);
    if !transcript.has_started || outcome.stop == Some(Stop::Cancelled) {
        let cause = verdict::of_limits(&outcome, &limits)
            .map_or(outcome.ending.to_string(), |broken| broken.reason().into());
        return Err(Diagnostic::new(evidence::with_stderr(
            format!("the test framework {cause}"),
            &outcome.stderr,
        )));
    }
    Ok(Round { transcript, outcome })
}

impl Round {
    /// The test or the container that brought the process down. It is sure to hold one of `ids`, unless a test ended,
    /// so every round settles something.
    fn culprit(&self, ids: &[&str]) -> Option<&str> {
        let is_first = ids.iter().all(|id| self.transcript.end_of(id).is_none());
        let mut open = self.transcript.open.iter().rev();
        let innermost = open.find(|open| ids.iter().any(|id| holds(open, id)))?;
        // Memory adds up from test to test, and a container may have been brought down by a test that has ended.
        let is_certain = ids.contains(&innermost.as_str()) && self.outcome.stop != Some(Stop::Memory);
        (is_first || is_certain).then_some(innermost)
    }
}

/// One test's part in a process.
struct UnitRun<'a> {
    run: TestRun<'a>,
    limits: &'a Limits,
    outcome: &'a RunOutcome,
}

impl UnitRun<'_> {
    fn ended(&self, end: &End) -> TestAttempt {
        let own = self.share(end.cpu(), end.wall(), end.trace.as_bytes());
        let decision = verdict::of_limits(&own, self.limits).unwrap_or_else(|| {
            verdict::of_unit_test(end.status, &end.message, self.limits, self.run.out_of_memory())
        });
        self.attempt(decision, &own)
    }

    /// The process ended while this test, or its file or class, was under way.
    fn cut_short(&self) -> TestAttempt {
        let failure = verdict::of_run(self.outcome, self.limits, self.run.test, self.run.out_of_memory());
        self.attempt(failure.unwrap_or_else(verdict::of_early_exit), self.outcome)
    }

    /// The framework got to its end, and never came upon this test.
    fn absent(&self, harness: &Harness) -> TestAttempt {
        let decision = verdict::of_absent_test(harness.compile_error(&self.run.test.name));
        self.attempt(decision, &self.share(Duration::ZERO, Duration::ZERO, b""))
    }

    /// The outcome as it would be for a process that ran this test alone.
    fn share(&self, cpu: Duration, wall: Duration, stderr: &[u8]) -> RunOutcome {
        RunOutcome {
            ending: Ending::Exited(0),
            stop: None,
            cpu,
            wall,
            stderr: stderr.to_vec(),
            ..self.outcome.clone()
        }
    }

    fn attempt(&self, mut decision: Decision, outcome: &RunOutcome) -> TestAttempt {
        let mut evidence = Evidence::default();
        if decision.verdict() != Verdict::Ac {
            evidence.stderr = evidence::stderr(&self.run.program.without_build_path(&outcome.stderr));
        }
        if decision.verdict() == Verdict::Re {
            decision.hint =
                hint::input_at_import(&outcome.stderr).or_else(|| self.run.cause_of_crash(&outcome.stderr));
        }
        TestAttempt::new(self.run.test, decision, evidence, outcome, self.limits)
    }
}
