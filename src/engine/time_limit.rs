//! The time limit of a package that gives none: a multiple of what its own solutions take on this machine.

use std::time::Duration;

use super::{Engine, Event, Options, PreparedProblem, Submission};
use crate::build::language::stamp;
use crate::problem::{Problem, TimeLimit};
use crate::results::{Judgement, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};

/// What a solution that sets the limit may take.
const CEILING: Duration = Duration::from_secs(60);

/// The result is remembered, so that it stays the same from one judging to the next.
pub fn derive(prepared: &PreparedProblem, factor: f64, step: Duration) -> Result<Duration> {
    let survey = Survey::new(prepared, factor, step);
    match prepared.engine.builder.cache.recall(&survey.question) {
        Some(limit) => Ok(limit),
        None => Ok(survey.run(&mut |_| {})?.0),
    }
}

impl<'a> PreparedProblem<'a> {
    /// Derives the time limit afresh, if it is derived at all. Also gives the judgements that it came from.
    pub fn measured(
        engine: &'a Engine,
        problem: &'a Problem,
        listen: &mut (dyn FnMut(Event) + Send),
    ) -> Result<(Self, Vec<Judgement>)> {
        let TimeLimit::Derived { factor, step } = problem.time_limit else {
            return Ok((Self::new(engine, problem, None)?, Vec::new()));
        };
        let mut prepared = Self::new(engine, problem, Some(CEILING))?;
        let (limit, judgements) = Survey::new(&prepared, factor, step).run(listen)?;
        prepared.time_limit = limit;
        Ok((prepared, judgements))
    }
}

struct Survey<'a> {
    prepared: &'a PreparedProblem<'a>,
    factor: f64,
    step: Duration,
    /// Each with its language's factor.
    submissions: Vec<(Submission<'a>, f64)>,
    /// All that the limit depends on.
    question: String,
}

impl<'a> Survey<'a> {
    fn new(prepared: &'a PreparedProblem<'a>, factor: f64, step: Duration) -> Self {
        let (engine, problem) = (prepared.engine, prepared.problem);
        let (mut submissions, mut question) = (Vec::new(), format!("time limit {factor} {step:?}"));
        for solution in problem.solutions.iter().filter(|solution| solution.sets_time_limit) {
            if let Ok(program) = prepared.build(&solution.source, false, &engine.interrupt) {
                question += &format!(" {} {}", program.key, program.time_factor());
                let submission = Submission::new(problem, &solution.name, solution.source.clone());
                submissions
                    .push((Submission { time_limit: Some(CEILING), ..submission }, program.time_factor()));
            }
        }
        // An unpacked zip has new files each time.
        let mark = |path: &std::path::Path| match problem.scratch.is_empty() {
            true => stamp(path),
            false => format!("{:?}", path.metadata().map(|meta| meta.len()).ok()),
        };
        question.extend(problem.tests.iter().map(|test| format!(" {} {}", test.name, mark(&test.input))));
        Self { prepared, factor, step, submissions, question }
    }

    fn run(self, listen: &mut (dyn FnMut(Event) + Send)) -> Result<(Duration, Vec<Judgement>)> {
        let Self { prepared: PreparedProblem { engine, problem, .. }, factor, step, submissions, question } =
            self;
        let (submissions, factors): (Vec<_>, Vec<_>) = submissions.into_iter().unzip();
        let judgements =
            engine.judge(&submissions, &Options { exhaustive: true, ..Options::default() }, listen)?;
        let times = judgements.iter().zip(factors).flat_map(|(judgement, factor)| {
            let finished = judgement
                .tests
                .iter()
                .filter(|it| !matches!(it.verdict, Verdict::Tle | Verdict::Je | Verdict::Skip));
            finished.map(move |test| test.cpu().as_secs_f64() / factor)
        });
        let slowest = times.reduce(f64::max).ok_or_else(|| {
            let cause = judgements
                .iter()
                .find_map(|it| it.message.clone())
                .map_or(String::new(), |it| format!(": {it}"));
            let error = Diagnostic::new(format!(
                "there is no time limit, and no accepted solution ran to derive one from{cause}"
            ));
            error.at(&problem.root).help("give one with --time-limit")
        })?;
        let steps = (slowest * factor / step.as_secs_f64()).ceil().max(1.0);
        let limit = Duration::try_from_secs_f64(steps * step.as_secs_f64())
            .unwrap_or(Duration::MAX)
            .min(10 * CEILING);
        engine.builder.cache.remember(&question, &limit);
        Ok((limit, judgements))
    }
}
