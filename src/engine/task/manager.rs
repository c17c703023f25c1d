//! The manager of a CMS task. It reads the input on standard input, talks through two named pipes, and prints its score.
//!
//! The protocol `cms` also stands for an interactor that talks on its standard streams, so one run tells them apart.

use std::time::Duration;

use bstr::ByteSlice;

use super::protocol::{self, ANSWER, INPUT};
use crate::build::Program;
use crate::engine::PreparedProblem;
use crate::runner::{Content, Invocation};
use crate::support::diagnostic::Result;
use crate::support::file::{empty_input, head, memory_file};
use crate::support::units::Limits;

/// The file in its working folder that takes its standard output.
pub const STDOUT: &str = "score";

/// CMS puts the input beside it under this name too.
pub const INPUT_FILE: &str = "input.txt";
/// What the second argument holds in the trial run, until a manager writes there.
const UNTOUCHED: &[u8] = b"nothing was written here\n";

/// A manager that is given no sensible reply may never end.
const TRIAL_TIME: Duration = Duration::from_secs(3);

/// A run in which the pipes of the dialogue have names, and the standard streams lead to files.
pub fn invoke<'a>(manager: &Program, limits: Limits) -> Invocation<'a> {
    let line = format!("exec ./manager /dev/fd/3 /dev/fd/4 3<&0 4>&1 <{INPUT} >{STDOUT}");
    manager.invoke_by_shell(&line, "manager", &[], limits)
}

/// Runs the program as an ordinary interactor would be run, with nobody to talk to. Only a manager writes to its
/// second argument, or ends with a score on standard output and none on standard error.
pub fn is_manager(prepared: &PreparedProblem, program: &Program) -> Result<bool> {
    let problem = prepared.problem;
    let test = problem
        .tests
        .iter()
        .find(|test| test.is_pair() && test.input.file().is_some_and(|path| path.is_file()));
    let input = || test.map_or_else(empty_input, |test| prepared.input(&test.input));
    let limits = Limits { cpu: TRIAL_TIME, wall: 4 * TRIAL_TIME, ..prepared.tool_limits() };
    let first_argument = input()?;
    let mut trial = program.invoke(&[INPUT, ANSWER], limits);
    trial.keeps_folder = true;
    trial.place(INPUT, Content::File(&first_argument));
    trial.place(INPUT_FILE, Content::File(&first_argument));
    trial.place(ANSWER, Content::Bytes(UNTOUCHED));
    let stdout = memory_file()?;
    let finished =
        prepared.engine.runner.run(&trial, &input()?, Some(&stdout), &prepared.engine.interrupt)?;

    let has_written =
        finished.open(ANSWER)?.is_some_and(|file| head(&file, 2 * UNTOUCHED.len()) != UNTOUCHED);
    let is_score = |text: &[u8]| protocol::number(text.lines().next().unwrap_or_default()).is_ok();
    let outcome = &finished.outcome;
    Ok(has_written || (outcome.succeeded() && is_score(&head(&stdout, 100)) && !is_score(&outcome.stderr)))
}
