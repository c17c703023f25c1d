//! `judge verify`

use serde_json::{Value, json};

use crate::needs;
use crate::support::*;

/// A sound problem, in which the answer is the input.
fn sound() -> Place {
    let place = Place::with_test("1\n", "1\n");
    place.file("2.in", "2\n").file("2.out", "2\n").file("statement.md", "Repeat it.");
    place
        .file("problem.toml", "validator = 'valid.sh'")
        .file("valid.sh", "grep -qx '[0-9]' || { echo no digit; exit 1; }");
    place.file("solutions/accepted/cat.sh", "cat").file("solutions/wrong_answer/one.sh", "echo 1");
    place
}

fn column(found: &Value, key: &str) -> Value {
    found["results"].as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[test]
fn the_bundled_solutions_get_their_labels() {
    let place = Place::new();
    place.copy("problems", "");
    for (language, extension) in [("cpp", "cpp"), ("java", "java"), ("python", "py"), ("rust", "rs")] {
        if !has(language) {
            let files = walkdir::WalkDir::new(place.path("")).into_iter().flatten().map(|it| it.into_path());
            files
                .filter(|it| it.extension() == Some(extension.as_ref()))
                .for_each(|it| std::fs::remove_file(it).unwrap());
        }
    }
    let found = place.judge("verify --format json").exits(0).json();
    assert!(column(&found, "as_expected").as_array().unwrap().iter().all(|it| it == true), "{found:#}");
    assert_eq!(found["problems"].as_array().unwrap().len(), 2);
}

#[test]
fn a_sound_problem_gets_a_matrix_and_no_warning() {
    needs!("unix");
    let place = sound();
    place.file(&format!("solutions/accepted/{}.sh", "long".repeat(30)), "cat");
    let ran = place.judge("verify -v").exits(0).says("  .W\n").says("2         AC  AC  WA\n");
    assert!(ran.stdout.lines().all(|line| line.len() <= 80) && ran.stderr.is_empty(), "{ran:#?}");
    ran.says("is sound: 3/3 solutions as labelled, 2/2 inputs valid").says("suggested 1 s");
}

#[test]
fn each_fault_makes_a_problem_unsound() {
    needs!("unix");
    sound()
        .file("3.in", "x\n")
        .file("3.out", "x\n")
        .judge("verify")
        .exits(1)
        .says("3 is not a valid input: no digit");
    sound().file("2.out", "3\n").judge("verify").exits(1).says("does not reproduce the answer to 2");
    sound().file("solutions/wrong_answer/bad.sh", ") (").judge("verify").exits(1).says("expected WA, got CE");
    let place = sound();
    place.file("solutions/time_limit_exceeded/fast.sh", "cat");
    let found = place.judge("verify --format json").exits(1).says("expected TLE, got AC").json();
    assert_eq!(column(&found, "expected"), json!(["accepted", "time_limit_exceeded", "wrong_answer"]));
    assert_eq!(column(&found, "as_expected"), json!([true, false, true]));
}

#[test]
fn what_cannot_be_judged_is_not_called_unsound() {
    needs!("unix");
    let place = sound();
    place.file(
        "judge.toml",
        "problems = '.'\n[languages.absent]\nextensions = ['zz']\nrun = ['no-such-tool', '{main}']",
    );
    place
        .file("solutions/accepted/a.zz", "")
        .judge("verify -p .")
        .exits(2)
        .says("`no-such-tool` is not installed");
    sound().file("valid.sh", ") (").judge("verify").exits(2).says("the validator does not compile");
}

#[test]
fn some_of_the_tests_cannot_refute_a_failure() {
    needs!("unix");
    let place = sound();
    assert_eq!(
        column(&place.judge("verify -t 1 --format json").exits(0).json(), "as_expected"),
        json!([true, null])
    );
    place.judge("verify -t nothing").exits(2).says("no test matches");
}

#[test]
fn omissions_and_oddities_are_warnings() {
    let place = Place::with_test("", "");
    let ran = place.file("2.in", "").file("2.out", "").judge("verify").exits(0);
    let ran = ran.says("no statement").says("no validator").says("no reference solution");
    ran.says("duplicate tests: 2 = 1").says("empty inputs: 1, 2").says("empty answers: 1, 2");
}

#[test]
fn a_judge_that_takes_garbage_is_a_warning() {
    needs!("unix");
    for (role, script, warning) in [
        ("checker", "exit 0", "the checker accepts garbage"),
        ("checker", "exit 3", "the checker fails on garbage"),
        ("interactor", "exit 0", "the interactor accepts garbage"),
        ("checker", r"LC_ALL=C grep -q $'\x80' $2 && exit 3; exit 1", "(bytes that are not UTF-8)"),
        ("interactor", r"LC_ALL=C grep -q $'\x80' && exit 3; exit 1", "(bytes that are not UTF-8)"),
    ] {
        let place = Place::with_test("1\n", "1\n");
        place.file("problem.toml", format!("{role}.source = 'judge.sh'")).file("judge.sh", script);
        // One that takes any output lets a decoy pass.
        place.judge("verify").exits(i32::from(script == "exit 0")).says(warning);
    }
}

#[test]
fn a_thin_margin_is_a_warning_with_a_better_limit() {
    crate::needs!("python", "cpu-time");
    let burning =
        |seconds| format!("import time\nwhile time.process_time() < {seconds}: pass\nprint(input())");
    let place = Place::with_test("1\n", "1\n");
    place.file("solutions/accepted/slow.py", burning(0.6));
    place
        .judge("verify --time-limit 1")
        .exits(0)
        .says("more than 1/2 of the time limit")
        .says("time limit to 2 s");
    place
        .file("solutions/accepted/slow.py", burning(0.0))
        .file("solutions/time_limit_exceeded/near.py", burning(1.3));
    place.judge("verify --time-limit 1").exits(0).says("less than 1.5 times the time limit");
}

#[test]
fn groups_have_constraints_expected_scores_and_columns() {
    needs!("unix");
    let place = Place::new();
    let manifest = |expect: &str| {
        let groups =
            "group = [{name = 'small', points = 30, validator_args = ['5']}, {name = 'large', points = 70}]";
        place.file(
            "problem.toml",
            format!("validator = 'valid.sh'\ntime_limit = 0.3\n{groups}\n[expect]\n{expect}"),
        )
    };
    place.file("valid.sh", "read n; ((n <= ${1:-9}))").file("solutions/accepted/cat.sh", "cat");
    place.file("solutions/partially_accepted/low.sh", "tr 9 0");
    let test = |name: &str, text: &str| {
        place.file(&format!("tests/{name}.in"), text).file(&format!("tests/{name}.out"), text)
    };
    for (name, text) in
        [("sample/1", "1\n"), ("small/1", "2\n"), ("small/2", "5\n"), ("large/1", "8\n"), ("large/2", "9\n")]
    {
        test(name, text);
    }
    place.file("tests/invalid/big.in", "10\n").file("tests/invalid/small/big.in", "6\n");
    let ran =
        manifest("'partially_accepted/low.sh' = ['small']\n'accepted/cat.sh' = 100").judge("verify").exits(0);
    ran.says("  sample small large\n")
        .says("  .      ..    .W\n")
        .says("small (30), large (70)")
        .says("2 invalid inputs");

    manifest("'partially_accepted/low.sh' = 70")
        .judge("verify")
        .exits(1)
        .says("expected a score of 70, got 30");
    manifest("'partially_accepted/low.sh' = []")
        .judge("verify")
        .exits(1)
        .says("expected the group small to fail");
    manifest("'partially_accepted/low.sh' = ['smal']").judge("verify").exits(2).says("did you mean `small`?");
    manifest("'partial/low.sh' = 30").judge("verify").exits(2).says("problem.toml:5:");
    manifest("").file("tests/invalid/fine.in", "6\n").judge("verify").exits(1).says("accepts invalid/fine");
    test("small/2", "6\n").judge("verify").exits(1).says("small/2 is not a valid input under `5`");

    place.file("problem.toml", "group = [{name = 'small', points = 30, validator_args = ['5']}]");
    place.judge("verify -t sample").exits(1).says("no validator to reject the invalid inputs");
    std::fs::remove_dir_all(place.path("tests/invalid")).unwrap();
    place.judge("verify -t sample").exits(1).says("no validator to take the groups'");
}

#[test]
fn the_score_of_a_solution_that_times_out_is_checked_too() {
    needs!("unix");
    let place = sound();
    place.file("solutions/time_limit_exceeded/a.sh", "grep 2 || while ((SECONDS < 9)); do :; done");
    place.file("problem.toml", "time_limit = 0.2\nexpect = {'time_limit_exceeded/a.sh' = 0}");
    place.judge("verify").exits(1).says("expected a score of 0, got 50");
}

#[test]
fn the_validator_also_sees_files_as_they_are_saved() {
    needs!("unix");
    let place = sound();
    place.file("2.in", "2\r\n").file("invalid/crlf.in", "2\r\n");
    place.judge("verify").exits(0).says("rejects 2 as saved on disk").says("1 invalid input");

    let package = Place::new();
    package.file("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 1}");
    package
        .file("data/secret/1.in", "1\n")
        .file("data/secret/1.ans", "1\n")
        .file("data/invalid_input/x.in", "x\n");
    package.file("input_validators/v.sh", "grep -q 1 && exit 42; exit 43").judge("verify").exits(0);
    package.file("input_validators/v.sh", "exit 42").judge("verify").exits(1).says("accepts invalid_input/x");
}

#[test]
fn a_finding_names_the_authors_file_and_the_tests_that_were_meant() {
    needs!("unix");
    let place = Place::new();
    place.file(
        "k/problem.yaml",
        "problem_format_version: 2025-09\nlimits: {time_limit: 2}\nconstants: {top: 9}",
    );
    for name in ["easy", "hard"] {
        place
            .file(&format!("k/data/secret/{name}.in"), name)
            .file(&format!("k/data/secret/{name}.ans"), name);
    }
    place.file("k/submissions/wrong_answer/w.sh", "echo easy # {{top}}");
    place.file("k/submissions/submissions.yaml", "wrong_answer/w.sh: {secret/har*: {required: [AC]}}");
    place
        .judge("verify -p k")
        .exits(1)
        .says("of `secret/har*`, got none\n --> k/submissions/wrong_answer/w.sh");
}
