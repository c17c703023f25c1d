//! A function task is run as a batch task, once a driver is built in. This reads off the tests what the driver needs.

use crate::build::{Notation, Scalar, check_arguments};
use crate::compare::Mode;
use crate::problem::{Problem, Test};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::units::Size;

/// How many answers are looked at.
const ANSWERS: usize = 100;

/// How the answers write the method's result. It fails if the tests do not suit a driver.
pub fn notation(problem: &Problem) -> Result<Notation> {
    let signature =
        problem.task.signature().ok_or_else(|| Diagnostic::new("the problem takes no function"))?;
    for test in &problem.tests {
        check_arguments(test.input.path(), signature)?;
    }
    let answers = problem.tests.iter().filter_map(|test| test.answer.as_ref());
    let answers: Vec<String> =
        answers.flat_map(|answer| text::read(answer.path(), Size::mib(1))).take(ANSWERS).collect();
    let notation = Notation::fitting(&answers, signature.returns);

    let is_tolerant = |test: &Test| matches!(test.comparison.mode, Mode::Tokens { tolerance: Some(_) });
    let compares_numbers = !problem.judges_by_program() && problem.tests.iter().any(is_tolerant);
    if compares_numbers && signature.returns.scalar == Scalar::Double && notation.is_glued() {
        let error = Diagnostic::new("a tolerance cannot apply to doubles that touch brackets or commas");
        return Err(error.at(&problem.root).help("write each answer as a count and then the numbers"));
    }
    Ok(notation)
}
