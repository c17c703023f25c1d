//! One entry's results as they come in, and the judgement made of them.

use std::io::Write;

use super::{Options, PreparedProblem, Submission, evidence};
use crate::build::language::Source;
use crate::build::{BuildError, Program};
use crate::engine::score::{self, Skips};
use crate::problem::Test;
use crate::results::{Judgement, TestResult, Verdict};
use crate::runner::memory_file;

const AFTER_FAILURE: &str = "an earlier test failed";

pub struct Tally<'a> {
    submission: &'a Submission<'a>,
    options: &'a Options<'a>,
    /// By position in the entry's order.
    results: Vec<Option<TestResult>>,
    skips: Skips<'a>,
    first_failure: usize,
}

impl<'a> Tally<'a> {
    pub fn new(submission: &'a Submission<'a>, options: &'a Options<'a>) -> Self {
        let results = vec![None; submission.tests.len()];
        Self {
            submission,
            options,
            results,
            skips: Skips::new(submission.problem),
            first_failure: usize::MAX,
        }
    }

    /// Why the test at this position need not be run. Only earlier results can bring that about.
    pub fn skip_reason(&self, position: usize) -> Option<String> {
        let is_known = self.results[position].is_some();
        self.moot(position).or_else(|| is_known.then(|| "it is a link to a test that has run".into()))
    }

    /// Why the result at this position does not count.
    fn moot(&self, position: usize) -> Option<String> {
        let lost = || self.skips.reason(self.submission.tests[position]).filter(|_| !self.options.exhaustive);
        lost().or_else(|| {
            (self.options.fail_fast && position > self.first_failure).then(|| AFTER_FAILURE.into())
        })
    }

    /// The result also stands for the tests that are links to this one.
    pub fn record(&mut self, position: usize, result: TestResult) {
        let Submission { problem, tests, .. } = self.submission;
        for &link in &problem.tests[tests[position]].links {
            let Test { name, sample, .. } = &problem.tests[link];
            if let Some(later) = tests.iter().position(|&it| it == link) {
                self.put(later, TestResult { name: name.clone(), sample: *sample, ..result.clone() });
            }
        }
        self.put(position, result);
    }

    /// The first result stays, since tests may have been skipped on its word.
    fn put(&mut self, position: usize, result: TestResult) {
        if self.results[position].is_some() {
            return;
        }
        self.skips.record(self.submission.tests[position], &result);
        if result.verdict != Verdict::Ac && result.verdict != Verdict::Skip {
            self.first_failure = self.first_failure.min(position);
        }
        self.results[position] = Some(result);
    }

    /// The results in test order, each with its test's index, as one job would have had them: a test that ran
    /// only because an earlier failure was not yet known counts as skipped.
    pub fn settle(self) -> Vec<(usize, TestResult)> {
        let mut replay = Self::new(self.submission, self.options);
        for (position, result) in self.results.into_iter().enumerate() {
            let (test, reason) =
                (&self.submission.problem.tests[self.submission.tests[position]], replay.moot(position));
            let kept = result.filter(|_| reason.is_none());
            let skipped =
                || TestResult { message: reason, ..TestResult::new(&test.name, test.sample, Verdict::Skip) };
            replay.put(position, kept.unwrap_or_else(skipped));
        }
        let mut settled: Vec<_> =
            self.submission.tests.iter().copied().zip(replay.results.into_iter().flatten()).collect();
        settled.sort_by_key(|(index, _)| *index);
        settled
    }
}

fn blank(submission: &Submission, verdict: Verdict) -> Judgement {
    Judgement::new(&submission.problem.name, &submission.name, verdict, score::max_score(submission.problem))
}

pub fn unbuilt(submission: &Submission, failure: BuildError) -> Judgement {
    match failure {
        BuildError::Rejected { language, message } => {
            Judgement { score: Some(0.0), message: Some(message), language, ..blank(submission, Verdict::Ce) }
        }
        BuildError::Trouble(error) => {
            Judgement { message: Some(error.to_string()), ..blank(submission, Verdict::Je) }
        }
    }
}

pub fn judgement(
    prepared: &PreparedProblem,
    submission: &Submission,
    program: &Program,
    tests: Vec<TestResult>,
) -> Judgement {
    let problem = submission.problem;
    let language = program.language.as_ref().map(|language| language.name.clone());
    let mut judgement = Judgement { language, form: program.form, tests, ..blank(submission, Verdict::Ac) };
    let trouble = |judgement, message| Judgement { verdict: Verdict::Je, message, ..judgement };
    if let Some(test) = judgement.deciding_test() {
        let message = test.message.as_ref().map(|message| format!("{}: {message}", test.name));
        judgement.verdict = test.verdict;
        if judgement.verdict == Verdict::Je {
            return trouble(judgement, message);
        }
    }
    if let Some(fault) = problem.faults.first() {
        return trouble(judgement, Some(format!("the problem is incomplete: {fault}")));
    }
    let cut_short = judgement
        .tests
        .iter()
        .any(|test| test.verdict == Verdict::Skip && test.message.as_deref() == Some(AFTER_FAILURE));
    if cut_short || judgement.tests.len() < problem.tests.len() {
        return judgement;
    }
    match score::total(problem, &judgement.tests, &mut |source, arguments, input| {
        grade(prepared, source, arguments, input)
    }) {
        Ok(total) => {
            let verdict = total.verdict.unwrap_or(judgement.verdict);
            Judgement { verdict, score: Some(total.score), groups: total.groups, ..judgement }
        }
        Err(message) => trouble(judgement, Some(message)),
    }
}

/// Runs a package's own grader.
fn grade(
    prepared: &PreparedProblem,
    source: &Source,
    arguments: &[String],
    input: &str,
) -> Result<String, String> {
    let run = || {
        let (grader, mut stdin) = (prepared.tool(source, "grader")?, memory_file()?);
        let _ = stdin.write_all(input.as_bytes());
        prepared.run_tool(&grader, "grader", arguments, &stdin, &prepared.engine.interrupt)
    };
    let (outcome, output) = run().map_err(|error| error.to_string())?;
    match outcome.succeeded() {
        true => Ok(String::from_utf8_lossy(&evidence::head(&output, 4096)).into()),
        false => Err(evidence::with_stderr(format!("the grader {}", outcome.ending), &outcome.stderr)),
    }
}
