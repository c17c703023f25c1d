//! A framework's own command runs the tests and writes a report. Those that it does not get to are then run one by one.
//!
//! The report's name is new for each run, and nothing that a solution prints goes into it.

use std::time::Duration;

use super::events::End;
use super::report::{self, Case, Report};
use super::{Ended, Found, Status, Trial, ending_of};
use crate::build::{Program, ReportFormat, TestCommand};
use crate::engine::{evidence, verdict};
use crate::problem::ListedTest;
use crate::runner::{Ending, RunOutcome, Stop};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{head, memory_file};
use crate::support::units::{Limits, Size};

const MAX_REPORT: usize = 16 << 20;

/// Parts a test's id into its command's group, its class and its name.
const SEPARATOR: char = '\t';

/// How one process went.
struct Round {
    report: Report,
    outcome: RunOutcome,
    limits: Limits,
}

pub fn run(trial: &Trial, commands: &[TestCommand], tests: &[&ListedTest]) -> Result<Vec<Ended>> {
    let mut ended = vec![Ended::absent(None); tests.len()];
    for command in commands {
        let own =
            Vec::from_iter((0..tests.len()).filter(|&index| parts_of(tests[index])[0] == command.group));
        let program = match &command.program {
            _ if own.is_empty() => continue,
            Ok(program) => program,
            Err(said) => {
                own.into_iter().for_each(|index| ended[index] = Ended::absent(Some(said)));
                continue;
            }
        };
        // Where tests can be run alone, one limit does for all: it then shows at once that each has kept it.
        let can_split = command.recipe.single.is_some();
        let all = Round::of(trial, command, program, None, if can_split { 1 } else { own.len() as u32 })?;
        let is_within_limits = verdict::of_limits(&all.outcome, &all.limits).is_none();
        for index in own {
            let test = tests[index];
            let [_, class, name] = parts_of(test);
            ended[index] = if !can_split || (is_within_limits && all.report.says_of(class, name).is_some()) {
                all.ended(trial, command, test)
            } else {
                Round::of(trial, command, program, Some((class, name)), 1)?.ended(trial, command, test)
            };
        }
    }
    Ok(ended)
}

pub fn find(trial: &Trial, commands: &[TestCommand]) -> Result<Found> {
    let mut found = Found::default();
    for command in commands {
        let program = match &command.program {
            Ok(program) => program,
            Err(said) => {
                found.obstacle.get_or_insert(format!("the tests do not compile:\n{}", said.trim_end()));
                continue;
            }
        };
        let Round { report, outcome, limits } = Round::of(trial, command, program, None, 1)?;
        if let Some(failure) = &report.failure {
            found
                .obstacle
                .get_or_insert(format!("the tests cannot be loaded:\n{}", evidence::message(failure)));
        } else if report.cases.is_empty()
            || outcome.stop.is_some()
            || matches!(outcome.ending, Ending::Signalled(_))
        {
            let message = format!(
                "{} {}, and its report is not complete",
                command.recipe.name,
                ending_of(&outcome, &limits)
            );
            found.obstacle.get_or_insert(evidence::with_stderr(message, &outcome.stderr));
        }
        for Case { class, name, status, .. } in report.cases {
            let shown = command.prefix.iter().chain([&class, &name]).filter(|part| !part.is_empty());
            let mut shown = Vec::from_iter(shown.map(String::as_str));
            shown.dedup();
            let id = format!("{}{SEPARATOR}{class}{SEPARATOR}{name}", command.group);
            found.tests.push((ListedTest { id, name: shown.join("/"), ..ListedTest::default() }, status));
        }
    }
    Ok(found)
}

fn parts_of(test: &ListedTest) -> [&str; 3] {
    let mut parts = test.id.splitn(3, SEPARATOR);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

impl Round {
    /// Runs one test, or all of the command's, in the time of `count` tests.
    fn of(
        trial: &Trial,
        command: &TestCommand,
        program: &Program,
        test: Option<(&str, &str)>,
        count: u32,
    ) -> Result<Self> {
        let recipe = &command.recipe;
        let start = Duration::from_secs(recipe.start_seconds.into());
        let limits = Limits {
            cpu: trial.limits.cpu.saturating_mul(count) + start,
            wall: trial.limits.wall.saturating_mul(count) + 2 * start,
            memory: Size(trial.limits.memory.0.saturating_add(Size::mib(recipe.start_mib.into()).0)),
            ..trial.limits
        };
        let extension = if recipe.report == ReportFormat::Junit { "xml" } else { "txt" };
        let name = format!("report-{:032x}.{extension}", fastrand::u128(..));
        let mut invocation = command.invoke(program, &name, test, limits);
        invocation.spec.limits.cpu = limits.cpu.mul_f64(verdict::GRACE);
        let finished = trial.prepared.engine.runner.run(
            &invocation,
            &memory_file()?,
            Some(&memory_file()?),
            trial.cancel,
        )?;
        if finished.outcome.stop == Some(Stop::Cancelled) {
            return Err(Diagnostic::new("the test framework was interrupted"));
        }
        // The solution may have put anything in its place.
        let written =
            finished.open(&name).ok().flatten().map(|file| head(&file, MAX_REPORT)).unwrap_or_default();
        let report = report::read(recipe.report, &String::from_utf8_lossy(&written));
        Ok(Self { report, outcome: finished.outcome, limits })
    }

    fn ended(&self, trial: &Trial, command: &TestCommand, test: &ListedTest) -> Ended {
        let [_, class, name] = parts_of(test);
        let broke_a_limit = verdict::of_limits(&self.outcome, &self.limits).is_some();
        match self.report.says_of(class, name) {
            Some(case) if !(broke_a_limit && command.recipe.single.is_some()) => {
                // A report has only the time on the clock, which other work on the machine adds to.
                let time = case.seconds.unwrap_or(0.0).min(self.outcome.cpu.as_secs_f64());
                let Case { status, message, trace, .. } = case;
                let end = End { status, message, trace, cpu: time, wall: time, ..End::default() };
                trial.ended(test, &end, &self.outcome)
            }
            None if !self.report.cases.is_empty() && !broke_a_limit && self.outcome.succeeded() => {
                Ended::absent(None)
            }
            _ => trial.cut_short(&self.outcome, &self.limits),
        }
    }
}

impl Report {
    /// What it says of a test, or else of the file or the test around it that kept it from running.
    fn says_of(&self, class: &str, name: &str) -> Option<Case> {
        if let Some(own) = self.cases.iter().find(|case| case.class == class && case.name == name) {
            return Some(own.clone());
        }
        let holds =
            |case: &&Case| case.is_failure() && case.class == class && super::events::holds(&case.name, name);
        let unloaded =
            self.failure.clone().map(|message| Case { status: Status::Crashed, message, ..Case::default() });
        self.cases.iter().find(holds).cloned().or(unloaded)
    }
}
