//! Rules, with a file for each kind of check. A check gives the breach, in words that any student may read.

mod command;
mod leaks;
mod pattern;

use crate::engine::attempt::TestAttempt;
use crate::engine::{PreparedProblem, TestRun, verdict};
use crate::problem::{Check, CodeRule};
use crate::support::diagnostic::{Diagnostic, Result};

/// The most places that are told of one breach.
const MAX_PLACES: usize = 5;

/// It takes no time of the submission's, so none is recorded.
pub fn run(prepared: &PreparedProblem, rule: &CodeRule, run: TestRun) -> Result<TestAttempt> {
    let breach = match &rule.check {
        Check::NoLeaks => leaks::find(prepared, run)?,
        _ if run.program.own_files.is_empty() => {
            return Err(
                Diagnostic::new("this rule needs the source").help("judge that, and not a ready program")
            );
        }
        Check::Forbid(pattern) => pattern::forbidden(pattern, run.program, &prepared.engine.builder.reader)?,
        Check::Require(pattern) => pattern::lacking(pattern, run.program, &prepared.engine.builder.reader)?,
        Check::Command { line, files } => command::objection(prepared, line, files, run)?,
    };
    Ok(TestAttempt::certain(verdict::of_rule(rule, breach).on(run.test)))
}

fn listed(mut places: Vec<String>) -> Option<String> {
    if places.len() > MAX_PLACES {
        let more = places.len() - MAX_PLACES;
        places.splice(MAX_PLACES.., [format!("and {more} more")]);
    }
    (!places.is_empty()).then(|| places.join("\n"))
}
