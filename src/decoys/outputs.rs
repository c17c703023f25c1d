//! The decoys whose output is known without running them.

use std::collections::HashMap;
use std::fs::File;

use super::{Decoy, Trial};
use crate::compare::{self, Comparison, Mode};
use crate::engine::{PreparedProblem, score};
use crate::problem::builtin::garbage::GARBAGE;
use crate::problem::{ExitCode, Test};
use crate::results::{TestResult, Verdict};
use crate::support::diagnostic::Result;
use crate::support::file::{head, memory_file_with};

/// A longer answer is nobody's constant. In bytes.
const LONGEST_CONSTANT: usize = 1 << 16;
/// So many different answers are tried as constants, and the commonest few are given a score too.
const MOST_CONSTANTS: usize = 64;
const SCORED_CONSTANTS: usize = 2;

/// What a decoy prints.
enum Output {
    Text(Vec<u8>),
    Input,
}

pub fn trials(prepared: &PreparedProblem) -> Vec<Trial> {
    if !prepared.problem.task.has_plain_output() || !prepared.problem.tests.iter().any(is_by_output) {
        return Vec::new();
    }
    let answers = answers(prepared);
    let all =
        answers.iter().flat_map(|(_, text)| [text.trim_ascii_end(), b"\n"]).collect::<Vec<_>>().concat();
    let mut decoys = vec![
        (Decoy::Empty, Output::Text(Vec::new()), true),
        (Decoy::Garbage, Output::Text(GARBAGE[1].1.to_vec()), true),
        (Decoy::Echo, Output::Input, true),
    ];
    for (rank, (test, text)) in answers.into_iter().enumerate() {
        decoys.push((Decoy::Constant(test.name.clone()), Output::Text(text), rank < SCORED_CONSTANTS));
    }
    decoys.push((Decoy::AllAnswers, Output::Text(all), true));
    let trials = prepared
        .engine
        .each(&decoys, |(decoy, output, is_scored)| trial(prepared, decoy, output, *is_scored));
    trials.into_iter().flatten().collect()
}

/// Whether a program passes it by what it prints alone.
fn is_by_output(test: &Test) -> bool {
    let expects = &test.expects;
    let ends_well = !matches!(expects.exit_code, ExitCode::Exactly(1..));
    test.is_pair()
        && test.command.is_none()
        && expects.files.is_none()
        && expects.stderr.is_none()
        && ends_well
}

/// The different answers, the commonest first, each with the first test that has it.
fn answers<'a>(prepared: &PreparedProblem<'a>) -> Vec<(&'a Test, Vec<u8>)> {
    let mut counts = HashMap::new();
    for (index, test) in prepared.problem.tests.iter().enumerate().filter(|(_, test)| is_by_output(test)) {
        let Some(Ok(answer)) = test.answer.as_ref().map(|answer| prepared.input(answer)) else { continue };
        let text = head(&answer, LONGEST_CONSTANT);
        // The first few are kept, so that memory does not grow with the tests.
        if text.len() < LONGEST_CONSTANT && (counts.len() < MOST_CONSTANTS || counts.contains_key(&text)) {
            counts.entry(text).or_insert((0, index)).0 += 1;
        }
    }
    let mut answers = Vec::from_iter(counts);
    answers.sort_by_key(|&(_, (count, first))| (std::cmp::Reverse(count), first));
    answers.into_iter().map(|(text, (_, first))| (&prepared.problem.tests[first], text)).collect()
}

/// Unless it `is_scored`, its first failure ends the trial, and there is none.
fn trial(prepared: &PreparedProblem, decoy: &Decoy, output: &Output, is_scored: bool) -> Option<Trial> {
    let problem = prepared.problem;
    let mut results = Vec::new();
    for (index, test) in problem.tests_of_behaviour().iter().enumerate() {
        // A checker that fails on a decoy has given it no points.
        let passes = is_by_output(test)
            && output
                .on(prepared, test)
                .and_then(|file| prepared.accepts_output(index, &file))
                .unwrap_or(false);
        if (!passes && !is_scored) || prepared.engine.interrupt.is_cancelled() {
            return None;
        }
        results.push(TestResult::new(
            &test.name,
            test.sample,
            if passes { Verdict::Ac } else { Verdict::Wa },
        ));
    }
    let passed = results.iter().filter(|result| result.verdict == Verdict::Ac).count();
    let total =
        score::total(problem, &results, &mut |_, _, _| Err("a decoy is not worth a grader's run".into()));
    let mut tests = problem.tests_of_behaviour().iter();
    let is_right =
        passed == results.len() && tests.all(|test| is_the_answer(prepared, test, output.on(prepared, test)));
    Some(Trial { decoy: decoy.clone(), passed, score: total.map_or(0.0, |total| total.score), is_right })
}

impl Output {
    fn on(&self, prepared: &PreparedProblem, test: &Test) -> Result<File> {
        match self {
            Self::Text(text) => memory_file_with(text),
            Self::Input => prepared.input(&test.input),
        }
    }
}

/// Whether an output is the test's answer word for word, so that no looseness let it pass.
pub fn is_the_answer(prepared: &PreparedProblem, test: &Test, output: Result<File>) -> bool {
    let strict = Comparison { mode: Mode::Tokens { tolerance: None }, ..test.comparison };
    match (test.answer.as_ref().map(|answer| prepared.input(answer)), output) {
        (Some(Ok(answer)), Ok(output)) => matches!(compare::compare(&strict, &answer, &output), Ok(None)),
        _ => false,
    }
}
