//! JUnit XML, for CI systems: a suite for each submission, and a case for each test.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::results::{Judgement, Results, Verdict};
use crate::support::text::escape_line;

pub fn junit(results: &Results) -> String {
    let mut report = Report::new("judge");
    report.add_test_suites(results.results.iter().map(suite));
    report.to_string().unwrap_or_default()
}

fn suite(judgement: &Judgement) -> TestSuite {
    let name = escape_line(format!("{}: {}", judgement.problem, judgement.submission));
    let mut suite = TestSuite::new(&name);
    for test in &judgement.tests {
        let mut case = TestCase::new(escape_line(&test.name), status(test.verdict, test.message.as_deref()));
        case.set_classname(&name)
            .set_time(Duration::try_from_secs_f64(test.wall_ms / 1e3).unwrap_or_default());
        suite.add_test_case(case);
    }
    // A compile error or a broken problem must fail the suite, though no test shows it.
    if judgement.verdict != Verdict::Ac
        && judgement.tests.iter().all(|test| test.verdict != judgement.verdict)
    {
        let mut case = TestCase::new("submission", status(judgement.verdict, judgement.message.as_deref()));
        case.set_classname(&name);
        suite.add_test_case(case);
    }
    suite
}

fn status(verdict: Verdict, message: Option<&str>) -> TestCaseStatus {
    let mut status = match verdict {
        Verdict::Ac => return TestCaseStatus::success(),
        Verdict::Skip => TestCaseStatus::skipped(),
        Verdict::Je => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_type(verdict.code()).set_message(message.unwrap_or(verdict.meaning()));
    status
}
