//! Tries a problem before a class is graded on it, so that a broken one is one error and not hundreds.

use std::time::Duration;

use crate::build::Program;
use crate::build::language::Source;
use crate::engine::{Engine, PreparedProblem, Submission, score};
use crate::grading::gradebook::Assignment;
use crate::problem::Problem;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::memory_file;

pub struct CheckedProblem<'a> {
    pub problem: &'a Problem,
    pub assignment: Assignment,
    /// The problem's own, or the one derived from its solutions.
    pub time_limit: Duration,
}

impl<'a> CheckedProblem<'a> {
    pub fn new(engine: &Engine, problem: &'a Problem) -> Result<Self> {
        if problem.tests.is_empty() {
            return Err(Diagnostic::new(format!("`{}` has no tests", problem.name)).at(&problem.root));
        }
        let prepared = PreparedProblem::new(engine, problem)?;
        try_checkers(&prepared)?;
        let (name, max_score) = (problem.name.clone(), score::max_score(problem));
        let assignment =
            Assignment { name, max_score, feedback: problem.feedback, digest: prepared.digest()? };
        Ok(Self { problem, assignment, time_limit: prepared.time_limit })
    }

    pub fn submission(&self, source: Source) -> Submission<'a> {
        Submission { time_limit: Some(self.time_limit), ..Submission::new(self.problem, "", source) }
    }
}

/// A checker may refuse an answer file, or choke on one. One that can judge neither that nor silence is broken.
fn try_checkers(prepared: &PreparedProblem) -> Result<()> {
    let (problem, nobody) = (prepared.problem, Program::default());
    let (Some(checker), Some(answer), None) =
        (problem.checkers.first(), &problem.tests[0].answer, problem.task.interactor())
    else {
        return Ok(());
    };
    let run = prepared.run(&nobody, 0, &prepared.engine.interrupt);
    let silence = memory_file()?;
    let tried = prepared.accepts(run, &prepared.input(answer)?);
    tried.or_else(|error| prepared.accepts(run, &silence).map_err(|_| error)).map(drop).map_err(|error| {
        Diagnostic::new(format!("given the answer of test {}, {}", run.test.name, error.message.trim_end()))
            .at(checker.source.path().unwrap_or(&problem.root))
            .help("mend the checker; `judge verify` tries it")
    })
}
