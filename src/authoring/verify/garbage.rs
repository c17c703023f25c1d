//! Whether the checker or the interactor rejects output that cannot be right.

use super::Verifier;
use crate::authoring::verify::record::{Severity, Verification};
use crate::engine::PreparedProblem;
use crate::language::Source;
use crate::problem::builtin::garbage::{self, GARBAGE};
use crate::results::Verdict;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::memory_file_with;
use crate::support::text;
use crate::support::units::Size;

/// How many tests it is tried on.
const TESTS: usize = 3;

impl Verifier<'_> {
    pub(super) fn feed_garbage(&self, prepared: &PreparedProblem, found: &mut Verification) {
        let problem = self.problem;
        let Some(judge) = problem.task.interactor().or(problem.judging.checkers.first()) else { return };
        let role = if problem.task.interactor().is_some() { "interactor" } else { "checker" };
        let is_blank = |index: usize| {
            let answer = problem.tests[index].answer.as_ref().filter(|_| problem.task.interactor().is_none());
            answer.is_some_and(|answer| {
                text::read(answer.path(), Size::kib(1)).is_ok_and(|it| it.trim().is_empty())
            })
        };
        let faults = prepared.engine.each(&GARBAGE, |(what, bytes)| {
            let pairs = self.tests.iter().filter(|&&index| problem.tests[index].is_pair());
            let spread = pairs.step_by(self.tests.len().div_ceil(TESTS));
            spread.filter(|&&index| !(bytes.is_empty() && is_blank(index))).find_map(|&index| {
                let name = &problem.tests[index].name;
                match is_accepted(prepared, index, what, bytes) {
                    Ok(accepted) => accepted.then(|| format!("accepts garbage ({what}) on {name}")),
                    Err(error) => Some(format!("fails on garbage ({what}) on {name}: {}", error.message)),
                }
            })
        });
        if let Some(fault) = faults.into_iter().flatten().next() {
            let warning = Diagnostic::new(format!("the {role} {fault}"));
            let warning = warning.at(judge.source.path().unwrap_or(&problem.root));
            found.note(Severity::Warning, warning.help("it should reject whatever is not a right answer"));
        }
    }
}

fn is_accepted(prepared: &PreparedProblem, index: usize, what: &str, bytes: &[u8]) -> Result<bool> {
    let cancel = &prepared.engine.interrupt;
    if prepared.problem.task.has_plain_output() {
        let output = memory_file_with(bytes)?;
        return Ok(prepared.rejection(prepared.run(&Default::default(), index, cancel), &output)?.is_none());
    }
    // It takes a program to hold up one end of a dialogue, or to be run again.
    let printer = Source::Builtin(garbage::printer(what));
    let result = prepared.judge(prepared.run(&prepared.tool(&printer, "printer of garbage")?, index, cancel));
    match result.verdict {
        Verdict::Je => Err(Diagnostic::new(result.message.unwrap_or_default())),
        verdict => Ok(verdict == Verdict::Ac),
    }
}
