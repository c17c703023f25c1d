//! A batch task: the program reads an input and writes an output, which is then compared or checked.

use std::fs::File;
use std::path::Path;

use super::{Finding, Pass, PassOutcome, checker, farewell, function};
use crate::compare::{self, Mode};
use crate::engine::verdict::{self, Decision};
use crate::engine::{PreparedProblem, hint, rivals, test_data};
use crate::problem::Test;
use crate::results::Verdict;
use crate::runner::{Content, Ending, Finished, Invocation, RunOutcome, Stop, spool};
use crate::support::Data;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{empty_input, head, memory_file_with};
use crate::support::system::SYSTEM;
use crate::support::text::{decode, escape_line};

/// What a run left behind.
pub struct Execution {
    pub outcome: RunOutcome,
    /// Absent if it was to be a file, and the program wrote none.
    pub output: Option<File>,
    written: Vec<WrittenFile>,
}

/// A file that the program was to write.
struct WrittenFile {
    name: String,
    expected: Data,
    found: Option<File>,
}

impl PreparedProblem<'_> {
    /// Whether the comparison or the checkers would pass a program that prints this for every test. What else the
    /// test expects, such as files or an exit code, is not looked at.
    pub fn accepts_output(&self, test_index: usize, output: &File) -> Result<bool> {
        let program = Default::default();
        let run = self.run(&program, test_index, &self.engine.interrupt);
        if !self.checkers.is_empty() {
            return Ok(run.test.is_fully_earned(&self.checked(run, output)?));
        }
        let data = self.open(run.test)?;
        let pass = self.first_pass(run, &data);
        let same_output =
            |_: Pass| output.try_clone().map(Some).context("read the output", run.test.input.path());
        Ok(is_right(&pass, output)? && !rivals::is_indiscriminate(&pass, output, same_output)?)
    }
}

pub fn run(pass: &Pass) -> Result<PassOutcome> {
    let mut execution = execute(pass)?;
    let mut finding = judge(pass, &execution)?;
    if !finding.is_accepted()
        && let Some(excused) = farewell::excuse(pass, &execution)?
    {
        (execution, finding) = excused;
    }
    Ok(PassOutcome { output: execution.output, ..PassOutcome::new(execution.outcome, finding) })
}

/// Whether an output is right, whatever else the run did.
pub fn is_right(pass: &Pass, output: &File) -> Result<bool> {
    if !pass.prepared.checkers.is_empty() {
        return Ok(checker::check(pass, output).is_ok_and(|checked| checked.result.accepted));
    }
    Ok(pass.run.test.answer.is_none() || difference(pass, None, &pass.data.answer, output)?.is_none())
}

pub fn judge(pass: &Pass, execution: &Execution) -> Result<Finding> {
    match pass.failure(&execution.outcome) {
        Some(mut failure) => {
            function::check_library(pass, &execution.outcome)?;
            if failure.hint.is_none() && only_exit_code_is_amiss(pass, execution, failure.verdict()) {
                failure.hint = Some(hint::right_but_for_exit_code());
            }
            Ok(Finding::Decided(failure))
        }
        None => examine(pass, execution),
    }
}

/// A program that wrote to standard error, or that was to print nothing, may have failed in earnest.
fn only_exit_code_is_amiss(pass: &Pass, execution: &Execution, verdict: Verdict) -> bool {
    let RunOutcome { ending, stderr, stop, .. } = &execution.outcome;
    let has_exited = verdict == Verdict::Re && stop.is_none() && matches!(ending, Ending::Exited(_));
    let can_tell = stderr.is_empty() && pass.data.answer_size.0 > 0 && pass.prepared.checkers.is_empty();
    has_exited
        && can_tell
        && pass.run.test.command.is_none()
        && execution.output.as_ref().is_some_and(|output| matches!(is_right(pass, output), Ok(true)))
}

pub fn execute(pass: &Pass) -> Result<Execution> {
    let (finished, stdout) = start(pass, pass.invocation()?)?;
    collect(pass, finished, stdout)
}

/// Gives the program its input, and runs it to its end. The file is its standard output.
pub fn start<'a>(pass: &Pass<'a>, mut program: Invocation<'a>) -> Result<(Finished<'a>, File)> {
    let streams = pass.prepared.problem.task.streams();
    let spare = pass.prepared.spare_copy(pass.input)?;
    let stdin = match &streams.input_file {
        Some(name) => {
            program.place(name, Content::File(pass.input));
            &empty_input()?
        }
        None => spare.as_ref().unwrap_or(pass.input),
    };
    let stdout = spool(pass.data.answer_size, pass.limits.output)?;
    let finished = pass.prepared.engine.runner.run(&program, stdin, Some(&stdout), pass.run.cancel)?;
    Ok((finished, stdout))
}

/// Takes what is to be judged from a run that has ended.
pub fn collect(pass: &Pass, mut finished: Finished, stdout: File) -> Result<Execution> {
    let output = match &pass.prepared.problem.task.streams().output_file {
        Some(name) => open_output(&mut finished, name.as_ref(), pass)?,
        None => Some(pass.prepared.as_written(stdout)?),
    };
    let mut written = Vec::new();
    for (name, expected) in test_data::expected_files(pass.run.test)? {
        let found = open_output(&mut finished, &name, pass)?;
        let name = escape_line(name.as_os_str().as_encoded_bytes());
        written.push(WrittenFile { name, expected: expected.into(), found });
    }
    Ok(Execution { outcome: finished.outcome, output, written })
}

/// The output limit holds for a file as it does for standard output.
fn open_output(finished: &mut Finished, name: &Path, pass: &Pass) -> Result<Option<File>> {
    let Some(file) = finished.open(pass.run.program.working_path(name))? else { return Ok(None) };
    if file.metadata().context("read the output", name)?.len() > pass.limits.output.0 {
        finished.outcome.stop = Some(Stop::Output);
    }
    pass.prepared.as_written(file).map(Some)
}

/// The first thing that is amiss decides: the output, then the files, then standard error.
fn examine(pass: &Pass, execution: &Execution) -> Result<Finding> {
    let Some(output) = &execution.output else {
        let name = pass.prepared.problem.task.streams().output_file.as_deref();
        return Ok(Finding::Decided(verdict::of_missing_file(name.unwrap_or_default())));
    };
    let has_checker = !pass.prepared.checkers.is_empty();
    let mut amiss = None;
    if !has_checker && pass.run.test.answer.is_some() {
        amiss = difference(pass, None, &pass.data.answer, output)?;
        if amiss.is_some() && earns_formatting_credit(pass, execution, output)? {
            amiss = amiss.map(|wrong| wrong.earning(pass.prepared.problem.judging.formatting_credit));
        }
    }
    if amiss.is_none() {
        amiss = side_effects(pass, execution)?;
    }
    Ok(match amiss {
        Some(mut wrong) => {
            // Where any exit code will do, a crash shows only in what it left undone.
            if execution.outcome.ending != Ending::Exited(0) {
                wrong.hint = pass.run.cause_of_crash(&execution.outcome.stderr).or(wrong.hint);
            }
            Finding::Decided(wrong)
        }
        None if has_checker => Finding::Checked(checker::check(pass, output)?),
        None => Finding::Decided(verdict::of_agreement()),
    })
}

/// All else that the test expects must be right.
fn earns_formatting_credit(pass: &Pass, execution: &Execution, output: &File) -> Result<bool> {
    if pass.prepared.problem.judging.formatting_credit == 0.0 {
        return Ok(false);
    }
    let [answer, output] = [&pass.data.answer, output].map(|file| head(file, usize::MAX));
    Ok(hint::is_formatting(&pass.run.test.comparison, &answer, &output)
        && side_effects(pass, execution)?.is_none())
}

fn side_effects(pass: &Pass, execution: &Execution) -> Result<Option<Decision>> {
    let test = pass.run.test;
    for WrittenFile { name, expected, found } in &execution.written {
        let Some(found) = found else { return Ok(Some(verdict::of_missing_file(name))) };
        if let Some(wrong) = difference(pass, Some(name), &pass.prepared.answer(test, expected)?, found)? {
            return Ok(Some(wrong));
        }
    }
    let Some(expected) = &test.expects.stderr else { return Ok(None) };
    let stderr = memory_file_with(&pass.run.program.without_build_path(&execution.outcome.stderr))?;
    difference(pass, Some("standard error"), &pass.prepared.answer(test, expected)?, &stderr)
}

/// `place` names what is compared, unless that is the output.
fn difference(pass: &Pass, place: Option<&str>, expected: &File, found: &File) -> Result<Option<Decision>> {
    let test = pass.run.test;
    let compared = compare::compare(&test.comparison, expected, found);
    let Some(difference) = compared.context("compare the output", test.input.path())? else {
        return Ok(if place.is_none() { part_of_another_answer(pass, found) } else { None });
    };
    if place.is_none() && (repeats_input(pass, found) || function::gives_the_answer(pass, expected, found)?) {
        return Ok(None);
    }
    if !pass.prepared.problem.judging.binary && matches_legacy_answer(test, expected, found)? {
        return Ok(None);
    }
    // The hints speak of what the program prints.
    let hint = place.is_none().then(|| hint::from_output(&test.comparison, expected, found, &difference));
    let mut wrong = verdict::of_difference(place, difference);
    wrong.hint = hint.flatten();
    let problem = pass.prepared.problem;
    if problem.judging.prompts.is_none() && problem.could_take_prompts() && SYSTEM.has_prompts {
        wrong.hint = wrong.hint.map(hint::with_rule_on_prompts);
    }
    Ok(Some(wrong))
}

/// `not leap` does not say `leap`, if it is another test's answer.
fn part_of_another_answer(pass: &Pass, output: &File) -> Option<Decision> {
    let test = pass.run.test;
    let phrases = &pass.prepared.rivals(test)?.phrases;
    let [answer, output] = [&pass.data.answer, output].map(|file| head(file, usize::MAX));
    let mut difference = compare::difference_among(&test.comparison, phrases, &answer, &output)?;
    difference.message += ", except among words that make it another answer";
    Some(verdict::of_difference(None, difference))
}

fn repeats_input(pass: &Pass, output: &File) -> bool {
    let comparison = &pass.run.test.comparison;
    if !matches!(comparison.mode, Mode::Numbers { .. }) {
        return false;
    }
    match [pass.input, &pass.data.answer, output].map(hint::read_small) {
        [Some(input), Some(answer), Some(output)] => {
            compare::repeats_input(comparison, &input, &answer, &output)
        }
        _ => false,
    }
}

/// Whether an output in UTF-8 says what an answer in an older encoding does. That encoding is a guess, so it is an
/// error if they differ only outside ASCII.
fn matches_legacy_answer(test: &Test, answer: &File, output: &File) -> Result<bool> {
    let Some((answer, output)) = hint::read_small(answer).zip(hint::read_small(output)) else {
        return Ok(false);
    };
    if str::from_utf8(&answer).is_ok() || str::from_utf8(&output).is_err() || output.is_ascii() {
        return Ok(false);
    } else if compare::accepts(&test.comparison, decode(&answer).text.as_bytes(), &output) {
        return Ok(true);
    }
    let ascii = |text: &[u8]| Vec::from_iter(text.iter().copied().filter(u8::is_ascii));
    if compare::accepts(&test.comparison, &ascii(&answer), &ascii(&output)) {
        let error =
            Diagnostic::new("the answer is not UTF-8, and the output differs from it only in such letters");
        return Err(error.help("save the answer as UTF-8"));
    }
    Ok(false)
}
