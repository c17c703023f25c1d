use super::*;

fn rows(format: ReportFormat, text: &str) -> String {
    let row =
        |case: &Case| format!("{} {:?} {}", case.name, case.status, case.message.trim()).trim().to_owned();
    Vec::from_iter(read(format, text).cases.iter().map(row)).join("; ")
}

#[test]
fn tap_has_names_directives_and_details() {
    let text = "TAP version 13\n1..5\nok 1 - a\nnot ok 2 b\n  ---\n  got: 3\n  ...\nok 3 c # SKIP no\nok 4\n    ok 1 inner\nok 5 b\nokay\n";
    assert_eq!(rows(ReportFormat::Tap, text), "a Passed; b Failed got: 3; c Skipped; 4 Passed");
}

#[test]
fn junit_tells_a_failure_from_an_error_and_a_broken_file_says_nothing() {
    let text = r#"<testsuite><testcase name="a"/><testcase name="b"><failure message="1 != 2">at b</failure></testcase>
        <testcase name="c"><error>boom</error></testcase><testcase name="d" status="notrun"/></testsuite>"#;
    assert_eq!(rows(ReportFormat::Junit, text), "a Passed; b Failed 1 != 2; c Crashed boom; d Skipped");
    assert_eq!(rows(ReportFormat::Junit, &text[..60]), "");
}

#[test]
fn in_go_a_printed_pass_cannot_cover_a_failure() {
    let text = "=== RUN   TestA\n=== RUN   TestA/x\n--- PASS: TestA/x (0.00s)\n    a_test.go:5: got 1\n=== RUN   TestA/y\n\
        open line--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/x (0.00s)\n    --- PASS: TestA/y (0.00s)\n\
        === RUN   TestB\n    a_test.go:9: after\n--- FAIL: TestB (0.00s)\n    --- PASS: TestB/z (0.00s)\n";
    let expected = "TestA/x Failed a_test.go:5: got 1; TestA/y Passed; TestB/z Failed a_test.go:9: after";
    assert_eq!(rows(ReportFormat::Go, text), expected);
}
