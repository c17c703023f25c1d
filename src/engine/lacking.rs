//! Refuses by name what a problem asks for and this system cannot do, before anything is tried in its place.

use crate::problem::{Check, Problem, Test};
use crate::runner::{self, Runner};
use crate::support::diagnostic::Result;
use crate::support::system::SYSTEM;

/// For judging the problem.
pub fn refuse_problem(problem: &Problem, runner: &dyn Runner) -> Result<()> {
    if problem.judging.prompts.is_some() && !runner.has_terminal() {
        return Err(runner::no_terminal().at(&problem.root));
    }
    if problem.checks_leaks() && !SYSTEM.has_valgrind {
        return Err(SYSTEM.lacks("`no_leaks` needs Valgrind").at(&problem.root));
    }
    refuse_shell_lines(problem, &problem.tests)
}

/// For building a solution and running it on these tests.
pub fn refuse_shell_lines<'a>(problem: &Problem, tests: impl IntoIterator<Item = &'a Test>) -> Result<()> {
    let has_line = |test: &Test| {
        test.command.is_some() || test.rule().is_some_and(|rule| matches!(rule.check, Check::Command { .. }))
    };
    if !SYSTEM.has_shell && (problem.requirements.build.is_some() || tests.into_iter().any(has_line)) {
        let need = "`build`, a test's `.run` and a rule's `command` are lines for a Unix shell";
        return Err(SYSTEM.lacks(need).at(&problem.root));
    }
    Ok(())
}
