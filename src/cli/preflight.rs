//! `judge preflight`, which an autograder's `setup.sh` runs, so that an image in which right work fails is never built.

use clap::Args;

use super::flags::{MachineFlags, ProblemFlags};
use super::problems::status_of_problems;
use super::{Status, open_session, output};
use crate::engine::{Engine, Options};
use crate::grading::CheckedProblem;
use crate::problem::Problem;
use crate::results::{Outcome, Verdict};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Args)]
pub struct Preflight {
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Preflight {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = open_session(interrupt)?;
        let (mut problems, status) = self.problems.all(&session)?;
        let engine = session.engine(self.machine.settings(), &mut problems, &[])?;
        let status = status.max(status_of_problems(&problems));
        if status != Status::Passed {
            return Ok(status);
        }
        for problem in &problems {
            engine.ensure_secrecy(problem)?;
            for name in &problem.requirements.languages {
                engine.builder.self_test(engine.languages.named(name)?)?;
            }
            try_reference(&engine, problem)?;
            output::note(&format!("`{}` can be graded here", problem.name));
        }
        Ok(Status::Passed)
    }
}

/// `grade` only warns of a reference that cannot be run or is over a limit. Here no teacher looks before a score counts.
fn try_reference(engine: &Engine, problem: &Problem) -> Result<()> {
    let checked = CheckedProblem::new(engine, problem, &output::warn)?;
    let submissions = Vec::from_iter(problem.jury.reference.iter().map(|it| checked.submission(it.clone())));
    for result in engine.judge(&submissions, &Options::default(), &mut |_| ())? {
        let is_over_limit = result
            .tests
            .iter()
            .any(|test| matches!(test.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole));
        if is_over_limit || result.outcome() != Outcome::Scored {
            let error = Diagnostic::new(format!("the reference of `{}` cannot pass here", problem.name));
            return Err(error.help("raise the limit, or name what it needs in apt.txt or requirements.txt"));
        }
    }
    Ok(())
}
