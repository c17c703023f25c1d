//! Finds out whether a failure comes from how the input ends, by running the test on an input that goes on.

use crate::engine::Failure;
use crate::problem::Test;
use crate::results::{Hint, HintKind, TestResult, Verdict};
use crate::support::Data;
use crate::support::text::pattern;

/// In bytes.
const LARGEST_INPUT: usize = 1 << 20;
/// It can be read as a number, a word or a line.
const MORE: &[u8] = b"\n7\n5\n3\n";

/// A test is given as it was saved, and a program that reads up to a line end may never find the last one.
pub fn missing_newline(failure: &Failure, position: usize) -> Option<Hint> {
    let input =
        plain_input(failure, position).filter(|input| input.last().is_some_and(|&last| last != b'\n'))?;
    failure.remembered("final newline", position, || {
        let text = "the test's input has no newline at its end, and with one the program passes";
        let passes = probe(failure, position, &[&input[..], b"\n"].concat())?.verdict == Verdict::Ac;
        passes.then(|| Hint::new(HintKind::EndOfInput, text))
    })
}

/// In C and C++, reading past the end is no crash. A program that never asks whether the input has ended cannot tell
/// that more follows it, unless it reads too far.
pub fn past_the_end(failure: &Failure, position: usize) -> Option<Hint> {
    let printed = output_digest(failure.tests[position].1)?;
    if !reads_blindly(failure, position) {
        return None;
    }
    let input = plain_input(failure, position)?;
    let longer = probe(failure, position, &[&input, MORE].concat())?;
    let heeds_more =
        matches!(longer.verdict, Verdict::Ac | Verdict::Wa) && output_digest(&longer) != Some(printed);
    // The second run rules out a program that prints something else each time.
    if !heeds_more || output_digest(&probe(failure, position, &input)?) != Some(printed) {
        return None;
    }
    let text = "the program reads past the end of the input: more text there changes its output";
    Some(Hint::new(HintKind::EndOfInput, text))
}

/// The test's input, if the program simply reads that and prints.
fn plain_input(failure: &Failure, position: usize) -> Option<Vec<u8>> {
    let (run, _) = failure.tests[position];
    let problem = failure.prepared.problem;
    let is_plain =
        problem.task.has_plain_output() && problem.judging.prompts.is_none() && !problem.judging.binary;
    if is_plain && run.test.is_pair() { failure.prepared.input_of(run, LARGEST_INPUT) } else { None }
}

fn probe(failure: &Failure, position: usize, input: &[u8]) -> Option<TestResult> {
    let (mut run, _) = failure.tests[position];
    let test = Test { input: Data::in_memory("the input", input), ..run.test.clone() };
    run.test = &test;
    failure.prepared.probe(run).ok()
}

fn output_digest(result: &TestResult) -> Option<&String> {
    result.evidence.as_ref()?.output_digest.as_ref()
}

/// Whether each read is a statement whose result is dropped, and nothing looks for the end.
fn reads_blindly(failure: &Failure, position: usize) -> bool {
    let (run, _) = failure.tests[position];
    let Some(language) = run.program.language.as_ref().filter(|language| language.is_c_family()) else {
        return false;
    };
    let may_look = pattern!(
        r"(?-u)EOF|\bf?eof\b|getc|\bf?read|fgets|mmap|rdbuf|_iterator|\.(?:peek|get|fail|good)\b|(?:[(=!~&|]|return)\s*(?:std::)?(?:cin\s*[>)]|f?scanf|getline)|for\s*\((?u:[^;]*;[^;]*)(?:cin|scanf|getline)|ifstream"
    );
    let reader = &failure.prepared.engine.builder.reader;
    let mut outlines = run.program.own_files.iter().map(|file| file.outline(language, reader));
    run.test.is_input_only() && outlines.all(|outline| outline.is_ok_and(|it| !may_look.is_match(&it.code())))
}
