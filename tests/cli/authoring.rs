//! `judge init`, `new`, `add` and `generate`.

use std::fs::File;

use crate::needs;
use crate::support::*;

/// A problem that doubles a number below 1000.
fn doubling() -> Place {
    let place = Place::new();
    place.file("problem.toml", "validator = 'valid.sh'\ngenerator = 'gen.sh'");
    place
        .file("valid.sh", "read n; ((n < 1000)) || { echo too large >&2; exit 1; }")
        .file("gen.sh", "echo $2");
    place.file("solutions/accepted/a.sh", "read n; echo $((2 * n))");
    place.file("tests/secret/1.in", "1\n").file("tests/secret/1.out", "2\n");
    place
}

fn add(place: &Place, input: &str, arguments: &str) -> Ran {
    let stdin = File::open(place.file("../typed", input).path("../typed")).unwrap();
    Ran::of(place.command(&format!("add {arguments}")).stdin(stdin))
}

#[test]
fn init_writes_a_workspace_and_keeps_what_is_there() {
    let place = Place::new();
    place.judge("init course").exits(0);
    assert_eq!(place.judge("run -p course --format json").exits(0).verdicts(), ["AC", "AC"]);
    let own = ["course/judge.toml", "course/problems/xyzzy/statement.md"];
    own.iter().for_each(|name| _ = place.file(name, "# mine"));
    place.judge("init course").exits(0).says("Kept");
    assert_eq!(own.map(|name| place.read(name)), ["# mine"; 2]);
}

#[test]
fn a_new_problem_is_sound_in_every_language() {
    let place = Place::new();
    place.file("judge.toml", "");
    for language in ["python", "cpp", "c", "java", "rust"].into_iter().filter(|it| has(it)) {
        place.judge(&format!("new {language} --language {language}")).exits(0);
        place.judge(&format!("generate -p {language} --count 1")).exits(0).says("generated-1-100.in");
        let verified = place.judge(&format!("verify -p {language}")).exits(0);
        assert!(
            !verified.stderr.contains("reference") && !verified.stderr.contains("validator"),
            "{verified:?}"
        );
        add(&place, "1 2 3\n", &format!("-p {language}")).exits(2).says("expected two numbers");
    }
}

#[test]
fn new_refuses_what_it_cannot_do() {
    needs!("python");
    let place = Place::new();
    place.file("mine/notes", "").judge("new mine").exits(2).says("there already");
    place.judge("new ../out").exits(2).says("cannot be the name");
    place.judge("new a --language cobol").exits(2).says("no templates");
    Ran::of(place.command("new a -l rust").env("PATH", "")).exits(2).says("not installed");
    assert_eq!(place.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn add_takes_an_answer_from_the_reference_or_a_file() {
    needs!("unix");
    let place = doubling();
    add(&place, "21\n", "").exits(0).says("tests/secret/2.in");
    assert_eq!(place.read("tests/secret/2.out"), "42\n");
    place.file("../q", "4\n").file("../a", "8").judge("add sample/x --input ../q --answer ../a").exits(0);
    assert_eq!([place.read("tests/sample/x.in"), place.read("tests/sample/x.out")], ["4\n", "8"]);
    assert_eq!(verdicts(&place.judge("--format json").first()["tests"]), ["AC"; 3]);

    let bare = Place::new();
    add(&bare, "1\n", "").exits(2).says("no reference");
    add(bare.file("../a", "2\n"), "1\n", "--answer ../a").exits(0);
    assert_eq!(bare.read("tests/1.out"), "2\n");
}

#[test]
fn add_writes_nothing_that_is_invalid_or_in_the_way() {
    needs!("unix");
    let place = doubling();
    add(&place, "5000\n", "").exits(2).says("too large");
    add(&place, "5000\n", "--answer gen.sh").exits(2).says("too large");
    add(&place, "7\n", "1").exits(2).says("already");
    add(&place, "7\n", "../x").exits(2).says("cannot be the name");
    add(&place, "", "").exits(2).says("empty");
    assert_eq!(place.path("tests/secret").read_dir().unwrap().count(), 2);
    assert_eq!(place.read("tests/secret/1.in"), "1\n");
}

#[test]
fn generate_writes_only_what_is_missing() {
    needs!("unix");
    let place = doubling();
    place.file("tests/secret/2.in", "8\n").file("tests/secret/1.out", "mine");
    place.judge("generate --count 2").exits(0);
    let answers = ["1", "2", "generated-1-50", "generated-2-100"]
        .map(|it| place.read(&format!("tests/secret/{it}.out")));
    assert_eq!(answers, ["mine", "16\n", "100\n", "200\n"]);
    place.judge("generate --count 2").exits(0).says("Nothing to write");
    place
        .file("gen.sh", "echo 5000")
        .judge("generate --seed 9 --count 1")
        .exits(2)
        .says("SEED 9 and SIZE 100");
    assert!(!place.path("tests/secret/generated-9-100.in").exists());
}

#[test]
fn a_test_that_even_the_reference_fails_is_not_added() {
    needs!("python");
    let place = Place::new();
    add(place.copy("docs/examples/multi-pass", ""), "encode 9\n", "x").exits(2).says("--answer");
    assert!(!place.path("tests/secret/x.in").exists());
}

#[test]
fn a_test_is_not_added_beside_several_problems() {
    needs!("unix");
    let place = Place::new();
    for name in ["a/1.in", "a/1.out", "b/1.in", "b/1.out", "text"] {
        place.file(name, "1\n");
    }
    place.file("same.sh", "echo 1").file("other.sh", "echo 2");
    let stress = "stress other.sh --generator same.sh --against same.sh";
    for command in ["add --input text --answer text", &format!("{stress} --save")] {
        place.judge(command).exits(2).says("name one with -p: ./a, ./b");
    }
    place.judge(stress).exits(1);
    assert!(!place.path("tests").exists());
}
