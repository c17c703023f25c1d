//! Tests that ask for more than standard output: exit codes, standard error, files and command lines.

use serde_json::Value;

use crate::needs;
use crate::support::*;

const CAT: &str = r#"#include <stdio.h>
int main(int count, char **names) {
    if (count < 2) { fprintf(stderr, "usage: %s FILE...\n", names[0]); return 2; }
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(names[i], "rb");
        if (!file) { fprintf(stderr, "cannot open file\n"); return 1; }
        for (int byte; (byte = getc(file)) != EOF;) putchar(byte);
    }
}
"#;

fn messages(result: &Value) -> Vec<String> {
    let line = |test: &Value| {
        format!("{} {}", test["verdict"].as_str().unwrap(), test["message"].as_str().unwrap_or(""))
    };
    result["tests"].as_array().unwrap().iter().map(|test| line(test).trim().to_owned()).collect()
}

/// Tests in the manner of a systems course: no settings, and files that only the command lines tie to a test.
fn cat() -> Place {
    let place = Place::new();
    for (name, content) in [
        ("1.run", &b"./cat tests/1.in\r\n"[..]),
        ("1.in", b"one\n"),
        ("1.out", b"one\n"),
        ("2.run", b"./cat tests/2.in.a 2b.in|tr a-z A-Z"),
        ("2.in.a", b"a\n"),
        ("2b.in", b"b\n"),
        ("2.out", b"A\nB\n"),
        ("3.run", b"./cat tests/3.out"),
        ("3.out", b""),
        ("3.rc", b"1\n"),
        ("3.err", b"cannot open file\n"),
        ("4.run", b"./cat"),
        ("4.out", b""),
        ("4.rc", b"2"),
        ("4.err", b"usage: ./cat FILE...\n"),
        ("5.run", b"./cat tests/5.in"),
        ("5.in", b"\x04\0\0\0 \x01\0\0\0\n"),
        ("5.out", b"\x04\0\0\0 \x01\0\0\0\n"),
    ] {
        place.file(&format!("cat/tests/{name}"), content);
    }
    place
}

#[test]
fn a_command_line_gets_the_files_that_it_names_and_never_an_answer() {
    needs!("c", "unix");
    let place = cat();
    let ran = place.file("right.c", CAT).judge("run -p cat right.c --format json").exits(0);
    assert_eq!((messages(&ran.first()), ran.stderr.as_str()), (vec!["AC".to_owned(); 5], ""));

    let wrong = CAT
        .replace("return 1", "return 0")
        .replace("usage", "Usage")
        .replace("putchar(byte)", "if (byte != 10) putchar(byte)");
    let result = place.solve("wrong.c", wrong, "-p cat");
    let found = messages(&result);
    assert_eq!(found[0], "AC", "a last line end is free in a text");
    assert_eq!(found[2], "WA exited with code 0, where 1 was expected");
    assert!(found[3].starts_with("WA standard error, line 1: expected usage:"), "{found:?}");
    assert!(found[4].starts_with("WA"), "but not in bytes: {found:?}");
    assert_eq!(result["tests"][2]["hint"]["kind"], "exit-code");
    assert_eq!(result["tests"][2]["evidence"]["command"], "./cat tests/3.out");
}

#[test]
fn a_command_line_starts_a_script_too_and_a_crash_in_it_is_a_crash() {
    needs!("unix");
    let place = cat();
    assert_verdict(&place.solve("it's.sh", "cat \"$@\"", "-p cat -t 1 -t 2"), "AC");
    assert_verdict(&place.solve("stdin.sh", "cat", "-p cat -t 1"), "WA");
    place.file("cat/tests/4.run", "true | ./cat");
    assert_verdict(&place.solve("crash.sh", "kill -SEGV $$", "-p cat -t 4"), "RE");
}

#[test]
fn the_problem_can_expect_an_exit_code_or_take_any() {
    needs!("unix");
    let place = Place::with_test("", "5\n");
    for (setting, source, verdict) in [
        ("", "echo 5; exit 3", "RE"),
        ("exit_code = 'any'", "echo 5; exit 3", "AC"),
        ("exit_code = 'any'", "echo 4; exit 3", "WA"),
        ("exit_code = 'any'", "echo 5; kill -SEGV $$", "RE"),
        ("exit_code = 3", "echo 5; exit 3", "AC"),
        ("exit_code = 3", "echo 5", "WA"),
    ] {
        assert_verdict(&place.file("problem.toml", setting).solve("a.sh", source, ""), verdict);
    }
}

#[test]
fn standard_error_is_compared_only_when_asked_and_otherwise_warned_of() {
    needs!("unix");
    let place = Place::with_test("", "");
    place.file("1.err", "oops\n").file("a.sh", "true").file("build.err", "a log");
    place.judge("run a.sh").exits(0).says("standard error is not compared with this file (1 in all)");
    place
        .file("problem.toml", "check_stderr = true")
        .judge("run a.sh")
        .exits(1)
        .says("standard error, line 1");
    assert_eq!(place.file("problem.toml", "check_stderr = false").judge("run a.sh").exits(0).stderr, "");
}

#[test]
fn files_must_be_written_and_handing_them_in_earns_nothing() {
    needs!("unix");
    let place = Place::new();
    place
        .file("p/1.args", "out/sum.txt")
        .file("p/1.after/out/sum.txt", "\u{feff}5\r\n")
        .file("p/1.after/.DS_Store", "");
    let solve = |source| messages(&place.solve("a/a.sh", source, "-p p")).remove(0);
    assert_eq!(solve("echo working; mkdir out; echo 5 > $1"), "AC");
    assert_eq!(solve("mkdir out; echo 6 > $1"), "WA out/sum.txt, line 1: expected 5, got 6");
    place.file("a/out/sum.txt", "5\n").file("a/a.sh", "true");
    assert_fails(&place.judge("run -p p a --format json").first(), "WA", "wrote no file named out/sum.txt");
}

#[test]
fn a_test_of_arguments_needs_no_input() {
    needs!("unix");
    let place = Place::new();
    place.file("1.args", "a").file("1.out", "a\n").file("2.args", "b").file("2.out", "b\n");
    assert_eq!(verdicts(&place.solve("a.sh", "echo a", "")["tests"]), ["AC", "WA"]);
}

#[test]
fn what_cannot_work_is_an_error_that_names_the_file() {
    needs!("unix");
    for (name, content, cause) in [
        ("tests/1.rc", "one", "this is not an exit code"),
        ("tests/1.run", "./cat 'open", "this is not a command line"),
        ("tests/1.run", "./wcat tests/1.in", "must call it `./cat`"),
        ("tests/3.err", &"x".repeat(20_000), "2>&1"),
        ("problem.toml", "\nexit_code = 'all'", "problem.toml:2:"),
    ] {
        let place = cat();
        place.file(&format!("cat/{name}"), content).file("a.sh", "true");
        place.judge("run -p cat a.sh").exits(2).says(cause).says(name);
    }
}
