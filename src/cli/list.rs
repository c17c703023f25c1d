//! `judge list`

use clap::Args;
use console::{Alignment, measure_text_width, pad_str, style};
use serde::Serialize;

use super::flags::{MachineFlags, PlainFormat, ProblemFlags};
use super::problems::status_of_problems;
use super::{Status, open_session, output};
use crate::engine::score;
use crate::problem::{Problem, Task, TimeLimit};
use crate::report;
use crate::results::SCHEMA;
use crate::support::Cancel;
use crate::support::diagnostic::Result;
use crate::support::text::escape_line;
use crate::support::units::show_time;

#[derive(Args)]
pub struct List {
    /// Show each test's name
    #[arg(short, long)]
    verbose: bool,
    /// How to print the list
    #[arg(long, default_value = "table")]
    format: PlainFormat,
    #[command(flatten)]
    problems: ProblemFlags,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    title: Option<&'a str>,
    /// What `-p` takes.
    address: &'a str,
    kind: &'static str,
    /// Null when it is derived from the problem's solutions.
    time_limit_ms: Option<u128>,
    memory_limit_kib: u64,
    max_score: f64,
    tests: Vec<&'a str>,
}

impl List {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = open_session(interrupt)?;
        let (mut problems, mut status) = self.problems.all(&session)?;
        session.complete(MachineFlags::default().settings(), &mut problems)?;
        status = status.max(status_of_problems(&problems));
        output::print(match self.format {
            PlainFormat::Table => self.table(&problems),
            PlainFormat::Json => {
                let problems: Vec<_> = problems.iter().map(listed).collect();
                report::json(&serde_json::json!({ "schema": SCHEMA, "problems": problems }))
            }
        })?;
        Ok(status)
    }

    fn table(&self, problems: &[Problem]) -> String {
        let width =
            problems.iter().map(|it| measure_text_width(&escape_line(&it.name))).max().unwrap_or(0).max(7);
        let row = |[name, tests, samples, time, memory, kind]: [&str; 6]| {
            let name = pad_str(name, width, Alignment::Left, None);
            format!("{name}  {tests:>5}  {samples:>7}  {time:>7}  {memory:>8}  {kind}")
        };
        let mut text =
            format!("{}\n", style(row(["Problem", "Tests", "Samples", "Time", "Memory", "Kind"])).dim());
        for problem in problems {
            let time = fixed_limit(problem).map_or("derived".into(), show_time);
            let samples = problem.tests.iter().filter(|test| test.sample).count().to_string();
            let (tests, memory) = (problem.tests.len().to_string(), problem.limits.memory.to_string());
            text +=
                &(row([&escape_line(&problem.name), &tests, &samples, &time, &memory, kind(problem)]) + "\n");
            text.extend(
                problem
                    .tests
                    .iter()
                    .filter(|_| self.verbose)
                    .map(|test| format!("  {}\n", escape_line(&test.name))),
            );
        }
        text
    }
}

fn listed(problem: &Problem) -> Listed<'_> {
    Listed {
        name: &problem.name,
        title: problem.title.as_deref(),
        address: &problem.origin.address,
        kind: kind(problem),
        time_limit_ms: fixed_limit(problem).map(|limit| limit.as_millis()),
        memory_limit_kib: problem.limits.memory.as_kib(),
        max_score: score::max_score(problem),
        tests: problem.tests.iter().map(|test| test.name.as_str()).collect(),
    }
}

fn fixed_limit(problem: &Problem) -> Option<std::time::Duration> {
    match problem.limits.time {
        TimeLimit::Fixed(limit) => Some(limit),
        TimeLimit::Derived { .. } => None,
    }
}

fn kind(problem: &Problem) -> &'static str {
    let kinds = [
        (problem.task.passes() > 1, "multi-pass"),
        (problem.task.interactor().is_some(), "interactive"),
        (problem.task.signature().is_some(), "function"),
        (matches!(problem.task, Task::Unit(_)), "unit"),
        (!problem.judging.checkers.is_empty(), "checker"),
    ];
    kinds.into_iter().find(|(is, _)| *is).map_or("standard", |(_, name)| name)
}
