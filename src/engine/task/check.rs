//! A check: the test's input is code, which `build/check.py` runs after the submission.
//!
//! Only that driver is given the password, so a submission cannot pass by what it prints or by how it exits.

use super::{Finding, Pass, PassOutcome, batch};
use crate::engine::verdict;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{head, memory_file_with};
use crate::support::text::escape_line;

const REPORT_BYTES: usize = 1000;

pub fn run(pass: &Pass) -> Result<PassOutcome> {
    let password = format!("{:032x}", fastrand::u128(..));
    let input = memory_file_with(&[password.as_bytes(), b"\n", &head(pass.input, usize::MAX)].concat())?;
    let execution = batch::execute(&Pass { input: &input, ..*pass })?;
    let report = execution.output.as_ref().map(|output| head(output, REPORT_BYTES)).unwrap_or_default();
    let report = String::from_utf8_lossy(&report);
    let ending = report.strip_prefix(&password).and_then(|rest| rest.trim_start().split_once(' '));
    let decision = match (pass.failure(&execution.outcome), ending) {
        (Some(failure), _) => failure,
        (None, Some(("passed", _))) => verdict::of_agreement(),
        (None, Some(("failed", reason))) => verdict::of_failed_check(escape_line(reason)),
        (None, Some(("broken", reason))) => {
            return Err(Diagnostic::new(format!("the check cannot be used: {}", escape_line(reason))));
        }
        (None, _) => verdict::of_early_exit(),
    };
    Ok(PassOutcome::new(execution.outcome, Finding::Decided(decision)))
}
