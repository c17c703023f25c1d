//! Finds the cause and the line of a crash in C or C++, by running the test again with sanitizers.

use crate::build::Mode;
use crate::engine::{Failure, PreparedProblem, TestRun};
use crate::results::{Hint, HintKind, TestResult, Verdict};

pub(super) fn cause(failure: &Failure, position: usize) -> Option<Hint> {
    let (run, result) = failure.tests[position];
    if !needs_sanitizers(run, result) {
        return None;
    }
    failure.remembered("sanitizers", position, || with_sanitizers(failure.prepared, run, result))
}

pub fn with_sanitizers(prepared: &PreparedProblem, run: TestRun, crash: &TestResult) -> Option<Hint> {
    if !needs_sanitizers(run, crash) {
        return None;
    }
    let program = prepared.rebuild(run, Mode::Sanitized)?.ok()?;
    let rerun = prepared.probe(run.of(&program)).ok()?;
    rerun.hint.filter(|_| rerun.verdict == Verdict::Re)
}

fn needs_sanitizers(run: TestRun, result: &TestResult) -> bool {
    // A warning names a line that may not be the cause.
    let has_line =
        result.hint.as_ref().is_some_and(|hint| hint.line.is_some() && hint.kind != HintKind::Warning);
    let overflowed_stack = result.verdict == Verdict::Mle && result.hint.is_some();
    let is_c_family = run.program.language.as_ref().is_some_and(|language| language.is_c_family());
    (result.verdict == Verdict::Re || overflowed_stack)
        && is_c_family
        && !has_line
        && !run.program.is_sanitized
}
