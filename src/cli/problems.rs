//! Finds the problems that the flags name, and tells what is wrong with them.

use std::path::Path;

use super::flags::ProblemFlags;
use super::{Status, output};
use crate::problem::{Catalog, Fallback, Problem};
use crate::session::Session;
use crate::support::diagnostic::{Diagnostic, Result};

impl ProblemFlags {
    pub fn catalog(&self, session: &Session) -> Catalog {
        session.catalog(self.settings())
    }

    /// The problems that `-p` names, or those around. What is wrong with them is told, and shows in the status.
    pub fn all(&self, session: &Session) -> Result<(Vec<Problem>, Status)> {
        Ok(screen(self.load(session)?))
    }

    /// The same, with nothing told of what is wrong.
    pub fn load(&self, session: &Session) -> Result<Vec<Result<Problem>>> {
        let selection = self.catalog(session).select(&self.problems)?;
        if selection.bundled_fallback {
            output::note("there are no tests here, so these are the bundled problems");
        }
        Ok(selection.problems)
    }

    /// The one problem that `-p` names, or that goes with `solution`.
    pub fn one(&self, session: &Session, solution: Option<&Path>) -> Result<Problem> {
        self.one_or_here(session, solution, Fallback::Never)
    }

    /// Like [`ProblemFlags::one`], but with no `-p` the current folder may become the problem.
    pub fn one_or_here(
        &self,
        session: &Session,
        solution: Option<&Path>,
        fallback: Fallback,
    ) -> Result<Problem> {
        let catalog = self.catalog(session);
        if self.problems.is_empty() {
            return catalog.for_solution(solution, fallback);
        }
        let mut found = catalog.select(&self.problems)?.problems;
        if found.len() == 1 {
            return found.remove(0);
        }
        let names: Vec<_> = found.iter().flatten().map(|problem| problem.origin.address.as_str()).collect();
        Err(Diagnostic::new("this command takes one problem")
            .help(format!("choose from: {}", names.join(", "))))
    }
}

/// Tells what is wrong with the problems, and keeps those that can be judged.
pub fn screen(loaded: Vec<Result<Problem>>) -> (Vec<Problem>, Status) {
    let mut problems = Vec::new();
    let mut status = Status::Passed;
    for problem in loaded {
        match problem {
            Ok(problem) => {
                problem.diagnostics.warnings.iter().for_each(output::warn);
                for fault in &problem.diagnostics.faults {
                    status = output::error(fault);
                }
                problems.push(problem);
            }
            Err(error) => status = output::error(&error),
        }
    }
    (problems, status)
}

/// A problem with a fault is trouble, whatever its solutions do.
pub fn status_of_problems(problems: &[Problem]) -> Status {
    let are_sound = problems.iter().all(|problem| problem.diagnostics.faults.is_empty());
    if are_sound { Status::Passed } else { Status::Trouble }
}
