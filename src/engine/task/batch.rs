//! A batch task: the program reads an input and writes an output, which is then compared or checked.

use std::fs::File;

use super::{Finding, Pass, PassOutcome, checker};
use crate::compare;
use crate::engine::verdict;
use crate::runner::{Content, RunOutcome, Stop, spool};
use crate::support::diagnostic::{Context, Result};
use crate::support::file::empty_input;

pub fn run(pass: &Pass) -> Result<PassOutcome> {
    let (outcome, output) = execute(pass)?;
    let test = pass.run.test;
    let finding = match (pass.failure(&outcome), &output) {
        (Some(failure), _) => Finding::Failed(failure),
        (None, None) => {
            let name = pass.prepared.problem.task.streams().output_file.as_deref();
            Finding::Failed(verdict::of_missing_file(name.unwrap_or_default()))
        }
        (None, Some(output)) if pass.prepared.checkers.is_empty() => {
            let difference = compare::compare(&test.comparison, &pass.data.answer, output);
            Finding::Compared(difference.context("compare the output", test.input.path())?)
        }
        (None, Some(output)) => Finding::Checked(checker::check(pass, output)?),
    };
    Ok(PassOutcome { output, ..PassOutcome::new(outcome, finding) })
}

/// Runs the submission, and gives its output: none if it was to write a file and did not.
pub fn execute(pass: &Pass) -> Result<(RunOutcome, Option<File>)> {
    let streams = pass.prepared.problem.task.streams();
    let mut program = pass.invocation()?;
    program.keeps_folder = streams.output_file.is_some();
    let spare = pass.prepared.spare_copy(pass.input)?;
    let stdin = match &streams.input_file {
        Some(name) => {
            program.place(name, Content::File(pass.input));
            &empty_input()?
        }
        None => spare.as_ref().unwrap_or(pass.input),
    };
    let stdout = spool(pass.data.answer_size, pass.limits.output)?;
    let mut finished = pass.prepared.engine.runner.run(&program, stdin, Some(&stdout), pass.run.cancel)?;
    let Some(name) = &streams.output_file else { return Ok((finished.outcome, Some(stdout))) };

    let output = finished.open(name)?;
    if let Some(file) = &output
        && file.metadata().context("read the output", name)?.len() > pass.limits.output.0
    {
        finished.outcome.stop = Some(Stop::Output);
    }
    Ok((finished.outcome, output))
}
