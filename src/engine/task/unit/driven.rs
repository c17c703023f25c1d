//! A driver of ours runs a whole suite, and is started again for the rest whenever something brings it down.

use std::time::Duration;

use super::events::{End, Transcript, holds};
use super::{Ended, Found, Status, Trial, ending_of};
use crate::build::{Driver, Program};
use crate::engine::task::Usage;
use crate::engine::{evidence, retry, verdict};
use crate::problem::ListedTest;
use crate::runner::{Laps, RunOutcome, Stop};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{head, memory_file, memory_file_with};
use crate::support::text::{escape_line, escape_text};
use crate::support::units::Size;

/// What a framework may take to start, which is no test's time.
const HEAD_START: Duration = Duration::from_secs(30);

/// A test begins and ends, and so may a class around it.
const LAPS_PER_TEST: u32 = 4;
const SPARE_LAPS: u32 = 16;

/// In one suite.
const MAX_TESTS: u32 = 10_000;

/// After this many steps of a solution have each brought a process down, the next costs its whole file.
const MAX_AVOIDED: usize = 8;

/// How one process of the driver went.
struct Round {
    transcript: Transcript,
    outcome: RunOutcome,
}

pub fn run(trial: &Trial, driver: &Driver, tests: &[&ListedTest]) -> Result<Vec<Ended>> {
    let mut ended: Vec<Option<Ended>> = vec![None; tests.len()];
    let mut avoided = Vec::new();
    let mut is_in_doubt = false;
    loop {
        let pending: Vec<usize> = (0..tests.len()).filter(|&index| ended[index].is_none()).collect();
        if pending.is_empty() {
            return Ok(ended.into_iter().flatten().map(|ended| Ended { is_in_doubt, ..ended }).collect());
        }
        let ids: Vec<&str> = pending.iter().map(|&index| tests[index].id.as_str()).collect();
        let round = Round::of(trial, driver, &ids, &avoided, tests.len())?;
        let mut culprit = round.culprit(&ids);
        if let Some(step) = round.transcript.step.as_ref().filter(|_| avoided.len() < MAX_AVOIDED) {
            avoided.push(format!("{step}\t{}", ending_of(&round.outcome, &trial.limits)));
            is_in_doubt |= retry::may_be_load(&round.outcome, &trial.limits);
            culprit = None;
        }
        for index in pending {
            let test = tests[index];
            ended[index] = match round.transcript.end_of(&test.id) {
                Some(end) => Some(trial.ended(test, end, &round.outcome)),
                None if round.transcript.is_complete() => {
                    Some(Ended::absent(driver.compile_error(&test.name)))
                }
                None if culprit.is_some_and(|culprit| holds(culprit, &test.id)) => {
                    Some(trial.cut_short(&round.outcome, &trial.limits))
                }
                None => None,
            };
        }
    }
}

pub fn find(trial: &Trial, driver: &Driver) -> Result<Found> {
    let Round { transcript, outcome } = Round::of(trial, driver, &[], &[], MAX_TESTS as usize)?;
    let stops = |end: &&End| match end.status {
        Status::Passed | Status::Skipped => false,
        Status::Uncompiled => true,
        _ => end.name.is_none() || !transcript.is_complete(),
    };
    let mut obstacle =
        driver.compile_error("").map(|error| format!("the tests do not compile:\n{}", error.trim_end()));
    if let Some(end) = transcript.ends.iter().rfind(stops) {
        let place = escape_line(end.name.as_ref().unwrap_or(&end.id));
        let said = if end.trace.contains(end.message.trim()) {
            &end.trace
        } else {
            &format!("{}\n{}", end.message, end.trace)
        };
        obstacle.get_or_insert(format!("`{place}` fails:\n{}", escape_text(said.trim_end())));
    } else if let Some(open) = transcript.open.last() {
        let message = format!(
            "the run of the tests {}, at `{}`",
            ending_of(&outcome, &trial.limits),
            escape_line(open)
        );
        obstacle.get_or_insert(evidence::with_stderr(message, &outcome.stderr));
    }
    let mut tests = Vec::new();
    for End { id, name, status, facts, .. } in transcript.ends {
        tests.extend(name.map(|name| (ListedTest { id, name, facts }, status)));
    }
    Ok(Found { tests, obstacle })
}

impl Round {
    /// Runs the tests with these ids, or with none, all that there are.
    ///
    /// The driver's copy has run the same code as a new process has. But a process that comes down or near its memory
    /// limit may owe that to being a copy, and is run again as a new one.
    fn of(trial: &Trial, driver: &Driver, ids: &[&str], avoided: &[String], most: usize) -> Result<Self> {
        let plan = Vec::from_iter(ids.iter().copied().chain(avoided.iter().map(String::as_str))).join("\n");
        // Runs share a warm process only if they have the same number of laps, so that is rounded.
        let most = u32::try_from(most.max(trial.prepared.problem.tests.len())).unwrap_or(MAX_TESTS);
        let count =
            LAPS_PER_TEST * most + SPARE_LAPS + 2 * driver.steps.clamp(256, MAX_TESTS).next_power_of_two();
        let laps = Laps { count, head_start: HEAD_START };
        if let Some(warm) = driver.warm.as_ref().filter(|_| trial.takes_shortcuts)
            && let Ok(round) = Self::drive(trial, warm, &plan, laps)
            && (round.transcript.is_complete() || round.outcome.stop == Some(Stop::Cpu))
            && !retry::is_near_the_memory_limit(Usage::of(&round.outcome), &trial.limits)
        {
            return Ok(round);
        }
        Self::drive(trial, &driver.program, &plan, laps)
    }

    fn drive(trial: &Trial, driver: &Program, plan: &str, laps: Laps) -> Result<Self> {
        let token = format!("{:032x}", fastrand::u128(..));
        let plan = memory_file_with([&token, plan].join("\n").trim_end().as_bytes())?;
        let mut program = driver.invoke(&[""; 0], trial.limits);
        program.spec.limits.cpu = trial.limits.cpu.mul_f64(verdict::GRACE);
        // The events are ours, so the problem's limit on output does not apply to them.
        program.spec.limits.output = Size::mib(64);
        program.spec.laps = laps;
        let events = memory_file()?;
        let outcome = trial.prepared.engine.runner.run(&program, &plan, Some(&events), trial.cancel)?.outcome;
        let transcript = Transcript::read(&head(&events, usize::MAX), &token);
        if !transcript.has_started || outcome.stop == Some(Stop::Cancelled) {
            let message = format!("the test framework {}", ending_of(&outcome, &trial.limits));
            return Err(Diagnostic::new(evidence::with_stderr(message, &outcome.stderr)));
        }
        Ok(Self { transcript, outcome })
    }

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
