//! Small packages in each foreign format, as folders and as zips. In each, the answer is the input.

use std::io::Write;

use serde_json::{Value, json};

use crate::needs;
use crate::support::*;

const TESTS: [(&str, &str); 6] = [
    ("data/sample/1.in", "a\n"),
    ("data/sample/1.ans", "a\n"),
    ("data/secret/easy/1.in", "b\n"),
    ("data/secret/easy/1.ans", "b\n"),
    ("data/secret/hard/1.in", "c\n"),
    ("data/secret/hard/1.ans", "c\n"),
];

/// Verifies the package in both forms, and gives each solution's name, verdict and score.
#[track_caller]
fn verified(parts: &[&[(&str, &str)]]) -> Vec<String> {
    let (place, files) = (Place::new(), parts.concat());
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in &files {
        place.file(&format!("echo/{name}"), content);
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    place.file("echo.zip", zip.finish().unwrap().into_inner());
    let [folder, zipped] = ["echo", "echo.zip"].map(|path| {
        let found = place.judge(&format!("verify --format json -p {path}")).exits(0).json();
        let line =
            |it: &Value| format!("{} {} {}", it["submission"], it["verdict"], it["score"]).replace('"', "");
        found["results"].as_array().unwrap().iter().map(line).collect::<Vec<_>>()
    });
    let left =
        walkdir::WalkDir::new(place.path("echo")).into_iter().flatten().filter(|it| it.path().is_file());
    assert_eq!((&folder, left.count()), (&zipped, files.len()));
    folder
}

#[test]
fn legacy_with_the_default_validator_and_a_derived_limit() {
    needs!("unix");
    let files = [
        ("problem.yaml", "name: Echo\nnovelty: 1"),
        ("input_validators/valid.sh", "grep -q '[a-c]' && exit 42"),
        ("submissions/accepted/loud.sh", "echo; tr a-z A-Z"),
        ("submissions/run_time_error/fail.sh", "cat; exit 1"),
        ("submissions/wrong_answer/a.sh", "echo a"),
    ];
    let expected = ["accepted/loud.sh AC 100.0", "run_time_error/fail.sh RE 0.0", "wrong_answer/a.sh WA 0.0"];
    assert_eq!(verified(&[&TESTS, &files]), expected);
}

#[test]
fn legacy_with_scores_a_grader_and_a_driver() {
    needs!("unix");
    let files = [
        ("problem.yaml", "type: scoring\nvalidation: custom score"),
        ("output_validators/check/build", "#!/bin/sh\ncp check run"),
        (
            "output_validators/check/check",
            "#!/bin/sh\ncmp -s - $2 || exit 43\necho 5 > $3/score.txt; exit 42",
        ),
        ("graders/scale.sh", "read verdict score; echo $verdict $((score * $1))"),
        ("data/testdata.yaml", "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample"),
        ("data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted"),
        ("data/secret/easy/testdata.yaml", "grading: custom\ngrader_flags: '6'\nrange: 0 30"),
        ("data/secret/hard/testdata.yaml", "grading: custom\ngrader_flags: '14'\nrange: 0 70"),
        ("include/bash/inner/main.sh", ". $(dirname $0)/../solution.sh; answer"),
        ("submissions/accepted/all.sh", "answer() { cat; }"),
        ("submissions/partially_accepted/b.sh", "answer() { echo b; }"),
    ];
    assert_eq!(verified(&[&TESTS, &files]), ["accepted/all.sh AC 100.0", "partially_accepted/b.sh WA 30.0"]);
}

#[test]
fn the_format_of_2025_with_groups_and_two_interactive_passes() {
    needs!("unix");
    let manifest = "problem_format_version: 2025-09\nname: Echo\ntype: [scoring, interactive, multi-pass]\n\
        limits: {time_limit: 2}\nconstants: {again: z}";
    let interactor = "cat $1; read reply; [ \"$reply\" = $(cat $1) ] || exit 43\n\
        [ $reply = {{again}} ] || echo {{again}} > $3/nextpass.in; exit 42";
    let files = [
        ("problem.yaml", manifest),
        ("output_validator/talk.sh", interactor),
        ("data/secret/easy/test_group.yaml", "max_score: 40"),
        ("data/secret/hard/test_group.yaml", "max_score: 60\nrequire_pass: secret/easy"),
        ("submissions/submissions.yaml", "wrong_answer/no_c.sh: {score: 40}"),
        ("submissions/accepted/echo.sh", "read x; echo $x"),
        ("submissions/wrong_answer/no_c.sh", "read x; echo ${x/c/d}"),
        ("submissions/wrong_answer/no_z.sh", "read x; echo ${x/z/d}"),
    ];
    let expected =
        ["accepted/echo.sh AC 100.0", "wrong_answer/no_c.sh WA 40.0", "wrong_answer/no_z.sh WA 0.0"];
    assert_eq!(verified(&[&TESTS, &files]), expected);
}

#[test]
fn domjudge_with_its_time_limit_and_tags() {
    needs!("unix");
    let files = [
        ("domjudge-problem.ini", "name = 'Echo'\ntimelimit = 0.2"),
        ("submissions/accepted/cat.sh", "cat"),
        (
            "submissions/mixed/spin.sh",
            "# @EXPECTED_RESULTS@: TIMELIMIT, RUN-ERROR\nwhile ((SECONDS < 9)); do :; done",
        ),
    ];
    assert_eq!(verified(&[&TESTS, &files]), ["accepted/cat.sh AC 100.0", "mixed/spin.sh TLE 0.0"]);
}

#[test]
fn polygon_with_a_checker_that_uses_the_packages_header() {
    needs!("cpp", "unix");
    let manifest = r#"<problem short-name="echo"><judging><testset name="tests">
        <time-limit>1000</time-limit><memory-limit>268435456</memory-limit><test-count>1</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
        </testset></judging><files><resources><file path="files/first.h"/></resources></files>
        <assets><checker type="testlib"><source path="check.cpp" type="cpp.g++17"/></checker><solutions>
        <solution tag="main"><source path="cat.sh"/></solution>
        <solution tag="rejected"><source path="b.sh"/></solution></solutions></assets></problem>"#;
    let files = [
        ("problem.xml", manifest),
        ("files/first.h", "#include <cstdio>\nint first(char *path) { return fgetc(fopen(path, \"r\")); }"),
        ("check.cpp", "#include \"first.h\"\nint main(int, char **v) { return first(v[2]) != first(v[3]); }"),
        ("tests/01", "a\r\n"),
        ("tests/01.a", "a\r\n"),
        ("cat.sh", "cat"),
        ("b.sh", "echo b"),
    ];
    assert_eq!(verified(&[&files]), ["main/cat.sh AC 100.0", "rejected/b.sh WA 0.0"]);
}

fn package(place: &Place, name: &str, manifest: &str) {
    TESTS.iter().for_each(|(file, content)| _ = place.file(&format!("{name}/{file}"), content));
    place
        .file(&format!("{name}/problem.yaml"), manifest)
        .file(&format!("{name}/submissions/accepted/a.sh"), "cat");
}

#[test]
fn a_broken_package_is_named_and_the_others_are_judged() {
    needs!("unix");
    let place = Place::new();
    package(&place, "broken", "validation: custom");
    package(&place, "good", "novelty: 1");
    package(&place, "unsupported", "problem_format_version: 2025-09\ntype: submit-answer");
    for command in ["run", "verify"] {
        let ran = place.judge(&format!("{command} --format json")).exits(2).says("broken/problem.yaml:1");
        let ran = ran.says("needs an output validator").says("submit-answer").says("`novelty`");
        assert_eq!((ran.verdicts(), &ran.first()["problem"]), (vec!["AC".into()], &json!("good")));
    }
}

#[test]
fn python_runs_under_pypy_where_it_can_and_python_2_is_a_missing_language() {
    needs!("python", "pypy", "unix");
    let place = Place::new();
    package(&place, ".", "");
    let language = |source| place.solve("a.py", source, "--time-limit 5 -t sample")["language"].take();
    assert_eq!([language("print(input())"), language("import numpy")], ["pypy", "python"]);
    place.file("submissions/accepted/old.py", "#!/usr/bin/env python2\nprint raw_input()");
    place.judge("verify").exits(2).says("add `[languages.python2]`");
}

#[test]
fn a_legacy_package_may_have_old_flags_and_stray_files() {
    needs!("unix");
    let files = [
        ("problem.yaml", "validation: custom"),
        (
            "data/testdata.yaml",
            "grader_flags: no_errors\ninput_validator_flags: {name: valid, flags: abc}\n\
            output_validator_flags: {name: check, flags: -s}",
        ),
        ("data/secret/-old.in", "x\n"),
        ("data/secret/-old.ans", "y\n"),
        ("input_validators/valid.sh", "grep -q \"[$1]\" && exit 42"),
        ("input_validators/notes.rst", "Checks the letter."),
        ("output_validators/check.sh", "[ $4 = -s ] && cmp - $2 && exit 42"),
        ("output_validators/figures/plot.png", ""),
        ("submissions/accepted/cat.sh", "cat"),
        ("submissions/accepted/-draft.sh", "exit 1"),
    ];
    assert_eq!(verified(&[&TESTS, &files]), ["accepted/cat.sh AC 100.0"]);
}

#[test]
fn validators_get_what_2025_promises_and_students_only_the_teams_message() {
    needs!("unix");
    let place = Place::new();
    package(&place, "p", "problem_format_version: 2025-09\nlimits: {time_limit: 5}");
    let check = "cmp -s - $2 && exit 42; { seq 30000; echo 'far out'; } > $3/judgemessage.txt\n\
        [ $(cat $1) = a ] && echo try again > $3/teammessage.txt; exit 43";
    place
        .file("p/output_validator/check.sh", check)
        .file("p/input_validators/valid.sh", "[ \"$*\" = 'first second' ] && exit 42")
        .file("p/data/test_group.yaml", "input_validator_args: [first]\nargs: [second]")
        .file("p/submissions/wrong_answer/x.sh", "echo x")
        .file("p/submissions/submissions.yaml", "wrong_answer/x.sh: {message: far out}");
    place.judge("verify -p p").exits(0).says("3/3 inputs valid");

    place.file("p/data/sample/2.in", "d\n").file("p/data/sample/2.ans", "d\n");
    place
        .file("class/ada.sh", "echo x")
        .file("class/bo.sh", "tr d x")
        .judge("grade class -p p --out out")
        .exits(0);
    let letters = place.path("out/feedback").read_dir().unwrap();
    let letters: String = letters.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    assert!(letters.contains("try again") && !letters.contains("1 / 2 / 3"), "{letters}");

    place.file(
        "p/problem.yaml",
        "problem_format_version: 2025-09\nlimits: {time_limit: 5, validation_time: 0.1}",
    );
    place.file("p/output_validator/check.sh", "while ((SECONDS < 5)); do :; done; exit 42");
    assert_fails(&place.solve("a.sh", "cat", "-p p -t sample/1"), "JE", "100 ms");
}

#[test]
fn a_package_takes_cpp_23() {
    needs!("cpp", "unix");
    let place = Place::new();
    package(&place, ".", "");
    let source = "#include <cstdio>\n#if __cplusplus > 202002\nint main() { putchar(getchar()); }\n#endif";
    assert_verdict(&place.solve("a.cpp", source, "--time-limit 5 -t sample"), "AC");
}

#[test]
fn a_polygon_checker_is_told_the_group_and_an_interactor_is_not() {
    needs!("unix");
    let manifest = r#"<problem><judging><testset name="tests">
        <time-limit>5000</time-limit><memory-limit>268435456</memory-limit><tests><test group="g"/></tests>
        <input-path-pattern>%d</input-path-pattern><answer-path-pattern>%d.a</answer-path-pattern></testset></judging>
        <assets><checker><source path="check.sh"/></checker><interactor><source path="talk.sh"/></interactor>
        <solutions><solution tag="main"><source path="a.sh"/></solution></solutions></assets></problem>"#;
    let files = [
        ("problem.xml", manifest),
        ("1", ""),
        ("a.sh", "echo hi"),
        ("talk.sh", "read word; [ $#$word = 3hi ]"),
    ];
    let new = [("check.sh", "[ \"${*:4}\" = '--testset tests --group g' ]")];
    let old = [("check.sh", "[ $# = 3 ]"), ("files/testlib.h", "void registerTestlibCmd();")];
    assert_eq!([verified(&[&files, &new]), verified(&[&files, &old])], [["main/a.sh AC 100.0"]; 2]);

    let place = Place::new();
    let under_pypy = manifest.replace(r#""a.sh""#, r#""a.py" type="python.pypy3-64""#);
    for (name, content) in [&files[..], &new, &[("problem.xml", &under_pypy), ("a.py", "")]].concat() {
        place.file(name, content);
    }
    let result = place.judge("run --format json").first();
    assert!(result["language"] == "pypy" || result["message"].to_string().contains("pypy3"), "{result:#}");
}
