//! A function task is run as a batch task, once a driver is built in. This says which problems take a function, and
//! holds its result against the answer.

use std::fs::File;

use super::Pass;
use crate::build::{Cases, Signature};
use crate::compare::Likeness;
use crate::engine::Engine;
use crate::language::Source;
use crate::problem::{Problem, Streams, Task};
use crate::results::Form;
use crate::runner::RunOutcome;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::head;
use crate::support::text::escape_line;

/// The most bytes of a result that are compared by value. The text of a longer one must be the answer's.
const MAX_RESULT: u64 = 16 << 20;

/// None unless a solution may be a function: the problem says so, or its tests are plain pairs.
pub fn cases(problem: &Problem) -> Option<Cases<'_>> {
    let tests = || problem.tests.iter().filter(|test| test.is_pair());
    let is_plain = matches!(&problem.task, Task::Batch(streams) if *streams == Streams::default())
        && problem.judging.prompts.is_none()
        && problem.requirements.build.is_none()
        && problem.requirements.run.is_none()
        && tests().all(|test| test.is_input_only());
    if problem.task.signature().is_none() && !is_plain {
        return None;
    }
    let mut pairs: Vec<_> = tests().map(|test| (&test.input, test.answer.as_ref())).collect();
    // A problem that has no tests yet has a stand-in, which lies nowhere.
    pairs.retain(|(input, _)| !input.path().as_os_str().is_empty());
    if pairs.is_empty() {
        pairs.extend(problem.unanswered.iter().map(|test| (&test.input, None)));
    }
    Some(Cases::new(pairs))
}

/// The problem's own, or else the one that its reference shows.
pub fn signature(engine: &Engine, problem: &Problem, cases: &Cases) -> Result<Option<Signature>> {
    match (problem.task.signature(), problem.jury.reference.as_ref().and_then(Source::path)) {
        (None, Some(reference)) => engine.builder.signature_of(reference, cases),
        (stated, _) => Ok(stated.cloned()),
    }
}

/// The site has this library for every solution, so a crash for want of it is this machine's fault.
pub fn check_library(pass: &Pass, outcome: &RunOutcome) -> Result<()> {
    let is_function = pass.run.program.form == Some(Form::Function);
    if is_function && outcome.stderr.trim_ascii_end().ends_with(b"No module named 'sortedcontainers'") {
        let error = Diagnostic::new("the solution uses `sortedcontainers`, which this Python lacks");
        return Err(error.help("install it with `pip install sortedcontainers`"));
    }
    Ok(())
}

/// Whether a function gave the answer's value. How that is written is the driver's doing, and not the solution's.
pub fn gives_the_answer(pass: &Pass, answer: &File, output: &File) -> Result<bool> {
    let is_small = |file: &File| file.metadata().is_ok_and(|meta| meta.len() <= MAX_RESULT);
    if pass.run.program.form != Some(Form::Function) || !is_small(answer) || !is_small(output) {
        return Ok(false);
    }
    let [answer, output] = [answer, output].map(|file| head(file, usize::MAX));
    let likeness = pass.run.program.values.map(|it| it.likeness(&pass.run.test.comparison, &answer, &output));
    match likeness.unwrap_or(Likeness::Different) {
        Likeness::Different if pass.prepared.problem.judging.has_several_answers => {
            let [answer, output] = [answer, output].map(|text| start_of(&text));
            let message =
                format!("the result {output} is not the saved {answer}, but the statement allows several");
            Err(Diagnostic::new(message)
                .help("a checker can judge it, or `--compare lines` takes only the saved one"))
        }
        Likeness::Same => Ok(true),
        Likeness::Different => Ok(false),
        Likeness::SameButForInnerOrder => {
            let error =
                Diagnostic::new("the result has the answer's arrays, but in another order inside them");
            Err(error.help("only the statement says whether that is right; a checker can judge it"))
        }
    }
}

fn start_of(value: &[u8]) -> String {
    const SHOWN: usize = 60;
    let value = value.trim_ascii();
    let rest = if value.len() > SHOWN { "..." } else { "" };
    escape_line(&value[..value.len().min(SHOWN)]) + rest
}
