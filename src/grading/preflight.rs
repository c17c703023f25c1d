//! Tries a problem before a class is graded on it, so that a broken one is one error and not hundreds of zeros.

use std::time::Duration;

use crate::build::Program;
use crate::engine::{Engine, Options, PreparedProblem, Submission, is_narrow_miss};
use crate::grading::gradebook::ProblemRecord;
use crate::language::Source;
use crate::problem::Problem;
use crate::results::{Judgement, Note, TestResult, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};

use crate::support::text;
use crate::support::units::Size;

pub struct CheckedProblem<'a> {
    pub problem: &'a Problem,
    pub assignment: ProblemRecord,
    /// The problem's own, or the one derived from its solutions.
    pub time_limit: Duration,
    /// The verdicts for the limits that the reference itself goes over.
    limits_in_doubt: Vec<Verdict>,
}

impl<'a> CheckedProblem<'a> {
    /// Fails if a right solution would not pass, or if one that does no work would.
    pub fn new(engine: &Engine, problem: &'a Problem, warn: &dyn Fn(&Diagnostic)) -> Result<Self> {
        let prepared = PreparedProblem::new(engine, problem)?;
        let assignment = ProblemRecord {
            name: problem.name.clone(),
            max_score: problem.points(),
            manual: problem.manual.clone(),
            feedback: problem.judging.feedback,
            digest: prepared.digest()?,
            starter: super::copies::starter(problem, engine),
        };
        let mut checked =
            Self { problem, assignment, time_limit: prepared.time_limit, limits_in_doubt: Vec::new() };
        let results = checked.try_reference(engine, warn)?;
        checked.limits_in_doubt =
            results.iter().map(|test| test.verdict).filter(|&verdict| is_limit(verdict)).collect();
        // In many packages an answer is only a note for the checker, so the reference is the better witness.
        if !results.iter().any(|test| test.score > 0.0) {
            try_answers(&prepared)?;
        }
        crate::decoys::check(&prepared)?.iter().for_each(warn);
        Ok(checked)
    }

    pub fn submission(&self, source: Source) -> Submission<'a> {
        Submission { time_limit: Some(self.time_limit), ..Submission::new(self.problem, "", source) }
    }

    /// A note for the teacher, if a student went over a limit
    /// that the reference does not keep either, or only just over the time limit.
    pub fn doubt_about(&self, engine: &Engine, result: &Judgement) -> Option<Note> {
        let problem = self.problem.name.clone();
        if let Some(test) = result.tests.iter().find(|test| self.limits_in_doubt.contains(&test.verdict)) {
            return Some(Note::ReferenceOverLimit { problem, verdict: test.verdict });
        }
        let language = result.language.as_ref().and_then(|name| engine.languages.named(name).ok());
        let limit = self.time_limit.mul_f64(language.map_or(1.0, |language| language.time_factor));
        let is_close = result.tests.iter().any(|test| is_narrow_miss(test, limit));
        is_close.then_some(Note::NarrowMiss { problem })
    }

    /// Gives its results. A reference may be a slow brute force, or be in a language that this machine lacks and
    /// the class does not use, so those failures are only warned of.
    fn try_reference(&self, engine: &Engine, warn: &dyn Fn(&Diagnostic)) -> Result<Vec<TestResult>> {
        let Some(source) = &self.problem.jury.reference else { return Ok(Vec::new()) };
        let options = Options { diagnosis: Some(crate::diagnose::briefly), ..Options::default() };
        let submissions = [self.submission(source.clone())];
        let Some(result) = engine.judge(&submissions, &options, &mut |_| ())?.pop() else {
            return Ok(Vec::new());
        };
        let failure = |test: Option<&TestResult>| {
            let what = match test {
                Some(test) => format!(
                    "{} on {}: {}",
                    test.verdict,
                    test.name,
                    test.message.as_deref().unwrap_or_default()
                ),
                None => format!("{}: {}", result.verdict, result.message.as_deref().unwrap_or_default()),
            };
            Diagnostic::new(format!("the reference of `{}` gets {}", self.problem.name, what.trim_end()))
                .at(source.path().unwrap_or(&self.problem.root))
        };
        if result.verdict != Verdict::Ac {
            let lost = result.tests.iter().find(|test| is_lost(test));
            if lost.is_some() || result.verdict == Verdict::Ce {
                let hint = lost
                    .and_then(|test| test.hint.as_ref())
                    .map(|hint| format!("{}; ", hint.text))
                    .unwrap_or_default();
                return Err(failure(lost).help(format!(
                    "{hint}mend the reference, the test or the checker; `judge verify` shows more"
                )));
            }
            warn(&failure(result.deciding_test()).help("check that a right solution can get full marks"));
        }
        Ok(result.tests)
    }
}

fn is_limit(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole)
}

/// Whether the test gave nothing, for another reason than a limit.
fn is_lost(test: &TestResult) -> bool {
    matches!(test.verdict, Verdict::Wa | Verdict::Re | Verdict::Je) && test.score == 0.0
}

/// Gives the checkers each answer as if a student had printed it.
fn try_answers(prepared: &PreparedProblem) -> Result<()> {
    let problem = prepared.problem;
    let Some(checker) = problem.judging.checkers.first().filter(|_| problem.task.has_plain_output()) else {
        return Ok(());
    };
    let indices: Vec<usize> = (0..problem.tests.len()).collect();
    let tried = prepared.engine.each(&indices, |&index| try_answer(prepared, index));
    for (test, tried) in problem.tests.iter().zip(tried) {
        tried.map_err(|error| {
            Diagnostic::new(format!("given the answer of test {}, {}", test.name, error.message.trim_end()))
                .at(checker.source.path().unwrap_or(&problem.root))
                .help("mend the checker or the answer; if answers are not meant as outputs, add a reference solution")
        })?;
    }
    Ok(())
}

fn try_answer(prepared: &PreparedProblem, index: usize) -> Result<()> {
    let Some(answer) = &prepared.problem.tests[index].answer else { return Ok(()) };
    let nobody = Program::default();
    let run = prepared.run(&nobody, index, &prepared.engine.interrupt);
    let Some(said) = prepared.rejection(run, &prepared.input(answer)?)? else { return Ok(()) };
    // Such a file only completes the pair, for a checker that needs no answer.
    let is_placeholder = text::read(answer.path(), Size::kib(1)).is_ok_and(|text| text.trim().is_empty());
    if is_placeholder { Ok(()) } else { Err(Diagnostic::new(format!("the checker rejects it: {said}"))) }
}
