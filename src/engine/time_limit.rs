//! The time limit of a package that gives none: a multiple of what its own solutions take on this machine.

use std::time::Duration;

use super::{Arena, Engine, Entry, Event, Options};
use crate::build::language::stamp;
use crate::problem::{Problem, TimeLimit};
use crate::results::{Judgement, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};

/// What a solution that sets the limit may take.
const CEILING: Duration = Duration::from_secs(60);

/// The result is remembered, so that it stays the same from one judging to the next.
pub fn derive(arena: &Arena, factor: f64, step: Duration) -> Result<Duration> {
    let survey = Survey::new(arena, factor, step);
    match arena.engine.builder.cache.recall(&survey.question) {
        Some(limit) => Ok(limit),
        None => Ok(survey.run(&mut |_| {})?.0),
    }
}

impl<'a> Arena<'a> {
    /// Derives the time limit afresh, if it is derived at all. Also gives the judgements that it came from.
    pub fn measured(
        engine: &'a Engine,
        problem: &'a Problem,
        listen: &mut (dyn FnMut(Event) + Send),
    ) -> Result<(Self, Vec<Judgement>)> {
        let TimeLimit::Derived { factor, step } = problem.time_limit else {
            return Ok((Self::new(engine, problem, None)?, Vec::new()));
        };
        let mut arena = Self::new(engine, problem, Some(CEILING))?;
        let (limit, judgements) = Survey::new(&arena, factor, step).run(listen)?;
        arena.time_limit = limit;
        Ok((arena, judgements))
    }
}

struct Survey<'a> {
    arena: &'a Arena<'a>,
    factor: f64,
    step: Duration,
    /// Each with its language's factor.
    entries: Vec<(Entry<'a>, f64)>,
    /// All that the limit depends on.
    question: String,
}

impl<'a> Survey<'a> {
    fn new(arena: &'a Arena<'a>, factor: f64, step: Duration) -> Self {
        let (engine, problem) = (arena.engine, arena.problem);
        let (mut entries, mut question) = (Vec::new(), format!("time limit {factor} {step:?}"));
        for solution in problem.solutions.iter().filter(|solution| solution.sets_time_limit) {
            if let Ok(program) = arena.build(&solution.source, false, &engine.interrupt) {
                question += &format!(" {} {}", program.key, program.time_factor());
                let entry = Entry::new(problem, &solution.name, solution.source.clone());
                entries.push((Entry { time_limit: Some(CEILING), ..entry }, program.time_factor()));
            }
        }
        // An unpacked zip has new files each time.
        let mark = |path: &std::path::Path| match problem.scratch.is_empty() {
            true => stamp(path),
            false => format!("{:?}", path.metadata().map(|meta| meta.len()).ok()),
        };
        question.extend(problem.tests.iter().map(|test| format!(" {} {}", test.name, mark(&test.input))));
        Self { arena, factor, step, entries, question }
    }

    fn run(self, listen: &mut (dyn FnMut(Event) + Send)) -> Result<(Duration, Vec<Judgement>)> {
        let Self { arena: Arena { engine, problem, .. }, factor, step, entries, question } = self;
        let (entries, factors): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let judgements =
            engine.judge(&entries, &Options { exhaustive: true, ..Options::default() }, listen)?;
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
