//! Joins what a test's own files expect of a run with what the problem's settings do.

use crate::compare::Mode;
use crate::problem::config::Settings;
use crate::problem::{ExitCode, Test};
use crate::runner::STDERR_KEPT;
use crate::support::Data;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::head;

/// Gives a warning if some tests have an `X.err` that is not compared.
pub fn settle(tests: &mut [Test], settings: &Settings) -> Result<Option<Diagnostic>> {
    let mut uncompared = Vec::new();
    for test in tests {
        test.comparison = settings.comparison();
        if test.command.is_some() && !settings.chooses_comparison() && has_binary_answer(test)? {
            test.comparison.mode = Mode::Exact;
        }
        let has_own_exit_code = test.expects.exit_code != ExitCode::Success;
        if !has_own_exit_code {
            test.expects.exit_code = settings.exit_code.unwrap_or_default();
        }
        if !settings.check_stderr.unwrap_or(has_own_exit_code) {
            uncompared.extend(test.expects.stderr.take());
        }
        test.expects.stderr.iter().try_for_each(check_size)?;
    }
    let Some(first) = uncompared.first().filter(|_| settings.check_stderr.is_none()) else { return Ok(None) };
    let warning = Diagnostic::new(format!(
        "standard error is not compared with this file ({} in all)",
        uncompared.len()
    ));
    Ok(Some(
        warning
            .at(first.path())
            .help("write `check_stderr = true` in problem.toml, or `false` if that is meant"),
    ))
}

/// Tools such as packers print bytes, which must not be taken for text with loose line ends, nor for UTF-16.
fn has_binary_answer(test: &Test) -> Result<bool> {
    let Some(answer) = &test.answer else { return Ok(false) };
    let start = head(&answer.open("read the answer")?, 4096);
    Ok(start.contains(&0) && encoding_rs::Encoding::for_bom(&start).is_none())
}

fn check_size(stderr: &Data) -> Result<()> {
    let size = stderr.path().metadata().context("read the test", stderr.path())?.len();
    if size <= STDERR_KEPT as u64 {
        return Ok(());
    }
    let error = Diagnostic::new(format!("only {STDERR_KEPT} bytes of standard error can be compared"))
        .at(stderr.path());
    Err(error.help("have the test's X.run send it to standard output, with `2>&1`"))
}
