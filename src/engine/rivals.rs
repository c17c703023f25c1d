//! Under `contains` an output may hold more than its answer, so the other tests' answers say what it must not be.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;

use super::task::Pass;
use super::{PreparedProblem, TestRun, test_data};
use crate::compare::{self, Mode};
use crate::problem::{Problem, Test};
use crate::support::diagnostic::Result;
use crate::support::digest;
use crate::support::file::head;
use crate::support::text::decode;

/// These bound the work on each output, however many tests there are.
const MOST_RIVALS: usize = 64;
const MOST_PHRASES: usize = 1000;
const LONGEST_ANSWER: usize = 16 << 10;
const MOST_WITNESSES: usize = 8;

#[derive(Default)]
pub struct Rivals {
    /// A test for each answer that differs from the others, with that answer.
    answers: Vec<(usize, Vec<u8>)>,
    /// The lines of all the answers.
    pub phrases: Vec<Vec<u8>>,
    /// Of all that they add to a test's result.
    pub digest: String,
}

impl Rivals {
    /// A test that cannot be read is reported when it is run.
    fn of(problem: &Problem) -> Self {
        let mut answers = Vec::new();
        let mut phrases = BTreeSet::new();
        let mut digests = Vec::new();
        let mut seen = HashSet::new();
        for (index, test) in problem.tests.iter().enumerate() {
            let Some(answer) = short_answer(test).filter(|answer| seen.insert(answer.clone())) else {
                continue;
            };
            if phrases.len() < MOST_PHRASES {
                phrases.extend(compare::lines(&answer).map(|line| line.trim_ascii().to_vec()));
            }
            if answers.len() < MOST_RIVALS {
                let command = test.command.as_ref().map(|command| &command.line);
                digests.push(digest::of(&(
                    test_data::digest(test).ok(),
                    &test.args,
                    command,
                    test.comparison,
                )));
                answers.push((index, answer));
            }
        }
        let digest = digest::of(&(&phrases, digests));
        Self { answers, phrases: Vec::from_iter(phrases), digest }
    }

    /// The tests whose answers stand in this text.
    fn held_by(&self, problem: &Problem, text: &[u8]) -> Vec<usize> {
        let mut held = Vec::new();
        for (index, answer) in &self.answers {
            let comparison = &problem.tests[*index].comparison;
            if compare::difference_among(comparison, &self.phrases, answer, text).is_none() {
                held.push(*index);
            }
        }
        held
    }
}

fn short_answer(test: &Test) -> Option<Vec<u8>> {
    let answer = test.answer.as_ref().filter(|_| test.comparison.mode == Mode::Contains)?;
    let bytes = head(&answer.open("read the answer").ok()?, LONGEST_ANSWER + 1);
    let text = decode(&bytes).text.trim().as_bytes().to_vec();
    (bytes.len() <= LONGEST_ANSWER && !text.is_empty()).then_some(text)
}

impl PreparedProblem<'_> {
    /// None where the other tests have no bearing on this one.
    pub(super) fn rivals(&self, test: &Test) -> Option<&Rivals> {
        let has_rivals = test.comparison.mode == Mode::Contains && test.answer.is_some();
        (has_rivals && !self.problem.judges_by_program())
            .then(|| self.rivals.get_or_init(|| Rivals::of(self.problem)))
    }
}

/// Whether the program says the same few answers at once, whatever it is asked.
///
/// One output cannot show that, since a right one may hold other answers by chance, as a list of primes does. So
/// `output_of` is asked what the program prints for some other tests.
pub fn is_indiscriminate(
    pass: &Pass,
    output: &File,
    output_of: impl Fn(Pass) -> Result<Option<File>>,
) -> Result<bool> {
    let prepared = pass.prepared;
    let problem = prepared.problem;
    let Some(rivals) = prepared.rivals(pass.run.test) else { return Ok(false) };
    let held = rivals.held_by(problem, &head(output, usize::MAX));
    if held.len() < 2 {
        return Ok(false);
    }
    let mut is_unexplained = holds_more_than_its_test(pass, rivals, &held);
    let mut has_witness = false;
    for (index, _) in rivals.answers.iter().take(MOST_WITNESSES) {
        let test = &problem.tests[*index];
        let data = prepared.open(test)?;
        let witness = prepared.first_pass(TestRun { test, index: *index, ..pass.run }, &data);
        if what_is_given(&witness) == what_is_given(pass) && test.files == pass.run.test.files {
            continue;
        }
        let printed = output_of(witness)?.map(|output| head(&output, usize::MAX)).unwrap_or_default();
        if rivals.held_by(problem, &printed) != held {
            return Ok(false);
        }
        has_witness = true;
        is_unexplained |= holds_more_than_its_test(&witness, rivals, &held);
    }
    Ok(has_witness && is_unexplained)
}

/// A right program may repeat its input, and one answer may be part of another.
fn holds_more_than_its_test(pass: &Pass, rivals: &Rivals, held: &[usize]) -> bool {
    let own = [what_is_given(pass), head(&pass.data.answer, usize::MAX)].join(&b'\n');
    let explained = rivals.held_by(pass.prepared.problem, &own);
    held.iter().any(|index| !explained.contains(index))
}

fn what_is_given(pass: &Pass) -> Vec<u8> {
    let test = pass.run.test;
    let command = test.command.as_ref().map_or("", |command| &command.line);
    [command.into(), test.args.join(" ").into_bytes(), head(pass.input, usize::MAX)].join(&b'\n')
}
