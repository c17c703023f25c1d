//! One submission's results as they come in, and the judgement made of them.

use super::score::{self, Skips};
use super::{Options, PreparedProblem, Submission, verdict};
use crate::build::{BuildError, Program};
use crate::problem::{STARTER, Test};
use crate::results::{Judgement, TestResult, Verdict};
use crate::support::diagnostic::Diagnostic;

pub struct Tally<'a> {
    submission: &'a Submission<'a>,
    options: &'a Options<'a>,
    /// By position in the submission's order of tests.
    results: Vec<Option<TestResult>>,
    skips: Skips<'a>,
    first_failure: usize,
}

/// Why a test's result does not count.
enum Skip {
    /// It can earn nothing any more, for this reason.
    Lost(String),
    /// The user asked to stop at the first failure. It might still have earned points.
    FailFast,
}

/// A submission's results once they are all in.
pub struct Settled {
    /// In the problem's order, each with its test's index.
    pub results: Vec<(usize, TestResult)>,
    /// Whether tests were left out that could have earned points, so that there is no score.
    is_partial: bool,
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

    /// Whether the test at this position is still to be run. Only earlier results can make it needless.
    pub fn needs(&self, position: usize) -> bool {
        self.results[position].is_none() && self.skip(position).is_none()
    }

    fn skip(&self, position: usize) -> Option<Skip> {
        if !self.options.exhaustive
            && let Some(reason) = self.skips.reason(self.submission.tests[position])
        {
            return Some(Skip::Lost(reason));
        }
        (self.options.fail_fast && position > self.first_failure).then_some(Skip::FailFast)
    }

    /// The result also stands for the tests that are links to this one.
    pub fn record(&mut self, position: usize, result: TestResult) {
        let Submission { problem, tests, .. } = self.submission;
        for &link in &problem.tests[tests[position]].links {
            if let Some(later) = tests.iter().position(|&test| test == link) {
                let test = &problem.tests[link];
                self.put(
                    later,
                    TestResult { name: test.name.clone(), sample: test.sample, ..result.clone() },
                );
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

    /// The results as one job would have had them: a test that ran only because an earlier failure was not yet
    /// known counts as skipped.
    pub fn settle(self) -> Settled {
        let Submission { problem, tests, .. } = self.submission;
        let mut replay = Self::new(self.submission, self.options);
        let mut is_partial = tests.len() < problem.tests.len();
        for (position, result) in self.results.into_iter().enumerate() {
            let skipped = |reason| verdict::of_skipping(reason).on(&problem.tests[tests[position]]);
            let result = match replay.skip(position) {
                None => result.unwrap_or_else(|| skipped(None)),
                Some(Skip::Lost(reason)) => skipped(Some(reason)),
                Some(Skip::FailFast) => {
                    is_partial = true;
                    skipped(Some("an earlier test failed".into()))
                }
            };
            replay.put(position, result);
        }
        let mut results: Vec<_> = tests.iter().copied().zip(replay.results.into_iter().flatten()).collect();
        results.sort_by_key(|(index, _)| *index);
        Settled { results, is_partial }
    }
}

impl Settled {
    /// No work earns no points, whichever tests it happens to pass.
    pub fn discount_idleness(
        &mut self,
        prepared: &PreparedProblem,
        submission: &Submission,
        program: &Program,
    ) {
        let problem = submission.problem;
        let (rules, tests): (Vec<_>, Vec<_>) =
            self.results.iter().map(|(_, result)| result).partition(|result| result.rule);
        let Some(project) = program.project.as_ref().filter(|_| !prepared.is_authors(&submission.source))
        else {
            return;
        };
        let passes_some = tests.iter().any(|test| test.score > 0.0);
        if !passes_some && rules.is_empty() {
            return;
        }
        let passes_all = tests.iter().all(|test| test.verdict == Verdict::Ac);
        let reader = &prepared.engine.builder.reader;
        // Where the starter passes as it is, the task may be to comment it. Where nothing is to be printed, an empty program is right.
        let starter = problem.root.join(STARTER);
        let reason = if starter.is_dir()
            && project.is_starter(
                &starter,
                passes_all && !(rules.is_empty() && problem.manual.is_empty()),
                reader,
            ) {
            "this is the starter code, unchanged, which earns nothing"
        } else if !passes_all && project.is_empty(reader) {
            "the program is empty, which earns nothing"
        } else if !passes_all && !passes_some && project.is_stub(reader) {
            "the program does nothing, which earns nothing"
        } else {
            return;
        };
        for (index, result) in self.results.iter_mut().filter(|(_, result)| result.score > 0.0) {
            *result = verdict::of_idleness(reason).on(&problem.tests[*index]);
        }
    }

    pub fn judgement(
        self,
        prepared: &PreparedProblem,
        submission: &Submission,
        program: &Program,
    ) -> Judgement {
        let problem = submission.problem;
        let mut judgement = Judgement {
            language: program.language.as_ref().map(|language| language.name.clone()),
            form: program.form,
            notes: program.project.as_ref().map(|project| project.notes.clone()).unwrap_or_default(),
            tests: self
                .results
                .into_iter()
                .map(|(index, result)| described(result, &problem.tests[index]))
                .collect(),
            ..blank(submission, Verdict::Ac)
        };
        let unjudged = |judgement, message| Judgement { verdict: Verdict::Je, message, ..judgement };
        if let Some(test) = judgement.deciding_test() {
            let message = test.message.as_ref().map(|message| format!("{}: {message}", test.name));
            judgement.verdict = test.verdict;
            if judgement.verdict == Verdict::Je {
                return unjudged(judgement, message);
            }
        }
        if let Some(fault) = problem.diagnostics.faults.first() {
            return unjudged(judgement, Some(format!("the problem is incomplete: {fault}")));
        }
        if self.is_partial {
            return judgement;
        }
        let total = score::total(problem, &judgement.tests, &mut |source, arguments, input| {
            prepared.run_grader(source, arguments, input).map_err(|error| error.to_string())
        });
        match total {
            Ok(total) => {
                let verdict = total.verdict.unwrap_or(judgement.verdict);
                Judgement { verdict, score: Some(total.score), groups: total.groups, ..judgement }
            }
            Err(message) => unjudged(judgement, Some(message)),
        }
    }
}

/// A test's points are no part of a saved result, since they change with the other tests.
fn described(result: TestResult, test: &Test) -> TestResult {
    match test.listed() {
        Some(listed) => TestResult { description: listed.description(), worth: Some(test.points), ..result },
        None => result,
    }
}

/// The judgement on a submission of which no program came.
pub fn unbuilt(submission: &Submission, failure: BuildError) -> Judgement {
    let judgement = blank(submission, verdict::of_build(&failure));
    match failure {
        BuildError::Rejected { language, message, project } => {
            let notes = project.map(|project| project.notes.clone()).unwrap_or_default();
            Judgement { score: Some(0.0), message: Some(message), language, notes, ..judgement }
        }
        // The place is the submission itself, and a student may read this, so it is left out.
        BuildError::Unclear(error) => {
            Judgement { message: Some(Diagnostic { path: None, ..error }.to_string()), ..judgement }
        }
        BuildError::Trouble(error) => Judgement { message: Some(error.to_string()), ..judgement },
    }
}

fn blank(submission: &Submission, verdict: Verdict) -> Judgement {
    Judgement::new(&submission.problem.name, &submission.name, verdict, score::max_score(submission.problem))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Source;
    use crate::problem::fixture::Tree;

    const SUBTASKS: &str = "[[group]]\nname = 'a'\npoints = 40\n[[group]]\nname = 'b'\npoints = 60\n";

    /// The settled verdicts, and whether they leave the score open, when results arrive in this order.
    fn settled(options: &Options, arrivals: &[(usize, Verdict)]) -> (String, bool) {
        let tree =
            Tree::of("").pairs("tests/a", "1 2").pairs("tests/b", "1 2").with("problem.toml", SUBTASKS);
        let problem = tree.load().unwrap();
        let submission = Submission::new(&problem, "", Source::at(""));
        let mut tally = Tally::new(&submission, options);
        for &(position, verdict) in arrivals {
            tally.record(position, TestResult::new(&problem.tests[position].name, false, verdict));
        }
        let settled = tally.settle();
        let verdicts: Vec<_> = settled.results.iter().map(|(_, result)| result.verdict.code()).collect();
        (verdicts.join(" "), settled.is_partial)
    }

    #[test]
    fn a_test_that_ran_before_its_subtask_was_known_to_be_lost_counts_as_skipped() {
        let arrivals = [(1, Verdict::Re), (3, Verdict::Ac), (2, Verdict::Ac), (0, Verdict::Wa)];
        assert_eq!(settled(&Options::default(), &arrivals), ("WA SKIP AC AC".into(), false));
        let exhaustive = Options { exhaustive: true, ..Options::default() };
        assert_eq!(settled(&exhaustive, &arrivals), ("WA RE AC AC".into(), false));
    }

    #[test]
    fn failing_fast_leaves_the_score_open_only_if_points_could_still_be_earned() {
        let options = Options { fail_fast: true, ..Options::default() };
        assert_eq!(settled(&options, &[(0, Verdict::Wa)]), ("WA SKIP SKIP SKIP".into(), true));
        let late = [(0, Verdict::Ac), (1, Verdict::Ac), (2, Verdict::Wa)];
        assert_eq!(settled(&options, &late), ("AC AC WA SKIP".into(), false));
    }
}
