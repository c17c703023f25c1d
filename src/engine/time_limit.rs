//! The time limit of a package that gives none: a multiple of what its own solutions take on this machine.
//!
//! Deriving is a judging of its own, which ends before the one that needs the limit is scheduled.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;

use super::{Engine, Listener, Options, PreparedProblem, Submission, scheduler};
use crate::problem::{JurySolution, Problem, Test, TimeLimit};
use crate::results::{Judgement, TestResult, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest;
use crate::support::file::stamp;

/// What a solution that sets the limit may take.
const CEILING: Duration = Duration::from_secs(60);

/// A derived limit is remembered, so that it stays the same from one judging to the next.
pub fn of(engine: &Engine, problem: &Problem) -> Result<Duration> {
    match problem.limits.time {
        TimeLimit::Fixed(limit) => Ok(limit),
        TimeLimit::Derived { factor, step } => {
            let derivation = Derivation::new(engine, problem, factor, step)?;
            match engine.cache.recall(&derivation.key) {
                Some(limit) => Ok(limit),
                None => {
                    let derived = derivation.run(&mut |_| {})?;
                    derived.doubt.map_or(Ok(derived.limit), Err)
                }
            }
        }
    }
}

/// The limit of each submission. One problem is measured at a time, so that no more programs run than there are jobs.
pub fn of_each(engine: &Engine, submissions: &[Submission]) -> Vec<Result<Duration>> {
    let mut known = HashMap::new();
    let limit = |submission: &Submission| match submission.time_limit {
        Some(limit) => Ok(limit),
        None => {
            let problem = submission.problem;
            known.entry(scheduler::address(problem)).or_insert_with(|| of(engine, problem)).clone()
        }
    };
    submissions.iter().map(limit).collect()
}

impl<'a> PreparedProblem<'a> {
    /// Derives the time limit afresh, if it is derived at all. Also gives the judgements that it came from.
    pub fn measured(
        engine: &'a Engine,
        problem: &'a Problem,
        listen: Listener,
    ) -> Result<(Self, Vec<Judgement>)> {
        let TimeLimit::Derived { factor, step } = problem.limits.time else {
            return Ok((Self::new(engine, problem)?, Vec::new()));
        };
        // A limit in doubt serves here, where the author is about to be told of the failure itself.
        let Derived { limit, judgements, .. } =
            Derivation::new(engine, problem, factor, step)?.run(listen)?;
        Ok((Self::with_time_limit(engine, problem, limit)?, judgements))
    }
}

struct Derivation<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    factor: f64,
    step: Duration,
    submissions: Vec<Submission<'a>>,
    /// Of each submission's language.
    time_factors: Vec<f64>,
    key: String,
}

struct Derived {
    limit: Duration,
    judgements: Vec<Judgement>,
    /// Why the limit may be too low. Such a limit judges nobody, and is not remembered.
    doubt: Option<Diagnostic>,
}

#[derive(Serialize)]
struct TimeLimitKey<'a> {
    factor: f64,
    step: Duration,
    programs: Vec<String>,
    time_factors: &'a [f64],
    inputs: Vec<(&'a str, String)>,
}

impl<'a> Derivation<'a> {
    fn new(engine: &'a Engine, problem: &'a Problem, factor: f64, step: Duration) -> Result<Self> {
        let prepared = PreparedProblem::with_time_limit(engine, problem, CEILING)?;
        let solutions: Vec<&JurySolution> =
            problem.jury.solutions.iter().filter(|jury| jury.sets_time_limit).collect();
        let built = engine.each(&solutions, |solution| prepared.build(&solution.source, &engine.interrupt));
        let mut submissions = Vec::new();
        let mut programs = Vec::new();
        let mut time_factors = Vec::new();
        for (solution, program) in solutions.iter().zip(built) {
            let Ok(program) = program else { continue };
            let submission = Submission::new(problem, &solution.name, solution.source.clone());
            submissions.push(Submission { time_limit: Some(CEILING), ..submission });
            time_factors.push(program.time_factor());
            programs.push(program.key);
        }
        let inputs =
            problem.tests.iter().map(|test| (test.name.as_str(), input_stamp(problem, test))).collect();
        let key = digest::of(&TimeLimitKey { factor, step, programs, time_factors: &time_factors, inputs });
        Ok(Self { engine, problem, factor, step, submissions, time_factors, key })
    }

    fn run(self, listen: Listener) -> Result<Derived> {
        let options = Options { exhaustive: true, ..Options::default() };
        let judgements = self.engine.judge(&self.submissions, &options, listen)?;
        let mut seconds = Vec::new();
        for (judgement, time_factor) in judgements.iter().zip(&self.time_factors) {
            let accepted = judgement.tests.iter().filter(|test| is_accepted(test));
            seconds.extend(accepted.map(|test| test.cpu().as_secs_f64() / time_factor));
        }
        let slowest = seconds.into_iter().reduce(f64::max).ok_or_else(|| self.nothing_ran(&judgements))?;
        let steps = (slowest * self.factor / self.step.as_secs_f64()).ceil().max(1.0);
        let limit = Duration::try_from_secs_f64(steps * self.step.as_secs_f64()).unwrap_or(Duration::MAX);
        let limit = limit.min(10 * CEILING);
        log::debug!(
            "the slowest accepted run of {} took {slowest} s, which gives {limit:?}",
            self.problem.name
        );
        let doubt = self.unmeasured_test(&judgements);
        if doubt.is_none() {
            self.engine.cache.remember(&self.key, &limit);
        }
        Ok(Derived { limit, judgements, doubt })
    }

    /// A test on which every solution failed may be the slowest of all.
    fn unmeasured_test(&self, judgements: &[Judgement]) -> Option<Diagnostic> {
        let ran: Vec<_> = judgements.iter().filter(|judgement| !judgement.tests.is_empty()).collect();
        let is_measured = |&index: &usize| ran.iter().any(|judgement| is_accepted(&judgement.tests[index]));
        let index = (0..self.problem.tests.len()).find(|index| !is_measured(index))?;
        let first = ran.first()?;
        let test = &first.tests[index];
        Some(self.underivable(format!("passes {}: {} gets {}", test.name, first.submission, test.verdict)))
    }

    fn nothing_ran(&self, judgements: &[Judgement]) -> Diagnostic {
        let cause = judgements.iter().find_map(|judgement| judgement.message.as_ref());
        match (cause, self.unmeasured_test(judgements)) {
            (Some(cause), _) => self.underivable(format!("ran to derive one from: {cause}")),
            (None, Some(failure)) => failure,
            (None, None) => self.underivable("ran to derive one from".into()),
        }
    }

    fn underivable(&self, cause: String) -> Diagnostic {
        let error = Diagnostic::new(format!("there is no time limit, and no accepted solution {cause}"));
        error.at(&self.problem.root).help("give one with --time-limit")
    }
}

/// A package accepts an output that earns anything, though to us only full marks are AC.
fn is_accepted(test: &TestResult) -> bool {
    test.verdict == Verdict::Ac || test.score > 0.0 || test.points.is_some()
}

/// An unpacked zip has new files each time, so only their sizes can tell.
fn input_stamp(problem: &Problem, test: &Test) -> String {
    let path = test.input.path();
    if problem.origin.scratch.is_empty() {
        stamp(path)
    } else {
        path.metadata().map_or(0, |meta| meta.len()).to_string()
    }
}
