//! Checkers, interactors, passes, subtasks and coursework.

use serde_json::{Value, json};

use crate::needs;
use crate::support::*;

fn example(name: &str) -> Place {
    let place = Place::new();
    place.copy(&format!("docs/examples/{name}"), "");
    place
}

/// A problem of one test, whose checker or interactor is a shell script.
fn judged_by(role: &str, protocol: &str, script: &str) -> Place {
    let place = Place::with_test("5\n", "5\n");
    let manifest =
        format!("time_limit = 0.5\nwall_limit = 1\n[{role}]\nsource = 'judge.sh'\nprotocol = '{protocol}'");
    place.file("problem.toml", manifest).file("judge.sh", script);
    place
}

#[test]
fn every_example_is_sound_and_draws_no_warning() {
    needs!("python");
    let names = ["checker-cms", "checker-icpc", "checker-testlib", "coursework", "function", "interactive"];
    for name in names.into_iter().chain(["multi-pass", "subtasks"]) {
        let found = example(name).judge("verify --format json").exits(0).json();
        // A busy machine may thin a margin.
        let findings = found["problems"][0]["findings"].as_array().unwrap();
        assert!(
            findings.iter().all(|it| it["message"].as_str().unwrap().contains(" takes ")),
            "{findings:#?}"
        );
        assert!(verdicts(&found["results"]).starts_with(&["AC".into()]), "{found:#}");
    }
}

#[test]
fn a_checker_gives_its_message_and_its_partial_score() {
    needs!("unix");
    for (protocol, script, message) in [
        ("testlib", "echo 'points 0.25 near' >&2; exit 7", "points 0.25 near"),
        ("icpc", "echo 0.25 > $3/score_multiplier.txt; echo near > $3/judgemessage.txt; exit 42", "near"),
        ("cms", "echo 0.25; echo translate:partial >&2", "partially correct"),
    ] {
        let result = judged_by("checker", protocol, script).solve("a.sh", "echo 4", "");
        assert_fails(&result, "WA", message);
        assert_eq!((&result["score"], &result["tests"][0]["score"]), (&json!(25.0), &json!(0.25)));
    }
}

#[test]
fn a_checker_that_fails_is_a_judge_error_with_its_stderr() {
    needs!("unix");
    for (protocol, end) in [
        ("testlib", "exit 3"),
        ("testlib", "kill -ABRT $$"),
        ("testlib", "sleep 60"),
        ("icpc", "exit 0"),
        ("cms", "echo splendid"),
        ("cms", "echo 1.5"),
    ] {
        let place = judged_by("checker", protocol, &format!("echo last words >&2; {end}"));
        let result = place.file("a.sh", "echo 5").judge("run a.sh --format json").exits(2).first();
        assert_fails(&result, "JE", if end == "echo 1.5" { "from 0 to 1" } else { "last words" });
        assert_eq!(result["score"], Value::Null);
    }
}

#[test]
fn blame_goes_to_the_side_that_failed_first_on_every_repeat() {
    needs!("unix");
    let place = judged_by("interactor", "testlib", "echo 5; read -r reply; [ \"$reply\" = 5 ] && echo right");
    (2..=12).for_each(|test| _ = place.file(&format!("{test}.in"), "5\n"));
    for (source, verdict) in [
        ("read n; echo $n; read last", "AC"),
        ("read n; echo $n", "AC"),
        ("read n; echo 6; kill -SEGV $$", "WA"),
        ("echo 6; exit 1", "WA"),
        ("read n; echo 6; sleep 30", "WA"),
        ("kill -SEGV $$", "RE"),
        ("read n; exit 1", "RE"),
        ("read n; echo $n; read last; exit 1", "RE"),
        ("read n; echo $n; exit 1", "RE"),
        ("exit 0", "WA"),
    ] {
        for flags in ["-j 4", "-j 4 -v"] {
            let result = place.solve("a.sh", source, flags);
            assert_eq!(verdicts(&result["tests"]), [verdict; 12], "{source} {flags}: {result:#}");
        }
    }
}

#[test]
fn an_interactor_that_crashes_or_hangs_is_a_judge_error() {
    needs!("unix");
    for end in ["kill -SEGV $$", "read n; exit 3", "sleep 60"] {
        let place = judged_by("interactor", "testlib", &format!("echo last words >&2; {end}"));
        assert_fails(&place.solve("a.sh", "echo 1; read n", ""), "JE", "last words");
    }
}

#[test]
fn two_sides_that_both_wait_get_a_hint_about_flushing() {
    needs!("unix");
    let result = judged_by("interactor", "testlib", "read n").solve("a.sh", "read n", "");
    assert_fails(&result, "TLE", "idle");
    assert_eq!(result["tests"][0]["hint"]["kind"], "no-flush");
}

#[test]
fn an_interactor_scores_under_each_protocol() {
    needs!("unix");
    for (protocol, end) in [
        ("testlib", "echo points 0.5 >&2; exit 7"),
        ("icpc", "echo 0.5 > $3/score.txt; exit 42"),
        ("cms", "echo 0.5 >&2"),
    ] {
        let result = judged_by("interactor", protocol, &format!("read n; {end}")).solve("a.sh", "echo 1", "");
        assert_eq!(result["score"], 50.0, "{result:#}");
    }
}

#[test]
fn a_cms_manager_reads_the_input_and_talks_through_named_pipes() {
    needs!("unix");
    let score = "if [ \"$reply\" = $((2 * n)) ]; then echo 1; else echo 0.25; echo odd >&2; fi";
    let asks_first = format!("read n; exec 5<$1 6>$2; echo $n >&6; read reply <&5; {score}");
    let only_listens = format!("read n; read reply <$1; {score}");
    for (manager, start) in [(asks_first, "read n"), (only_listens, "n=21")] {
        let place = Place::with_test("21\n", "");
        place
            .file("problem.toml", "interactor = {source = 'manager.sh', protocol = 'cms'}")
            .file("manager.sh", manager);
        assert_verdict(&place.solve("a.sh", format!("{start}; echo $((2 * n))"), ""), "AC");
        let result = place.solve("a.sh", format!("{start}; echo $n"), "");
        assert_fails(&result, "WA", "odd");
        assert_eq!(result["score"], 25.0);
        assert_verdict(&place.solve("a.sh", "exit 1", ""), "RE");
    }
}

#[test]
fn the_dialogue_shows_under_verbose() {
    needs!("python");
    let ran = example("interactive").judge("run -v -t sample").exits(0);
    ran.says("dialogue > 50\n           < lower\n           > 25\n           < correct\n");
}

#[test]
fn passes_share_nothing_but_what_the_checker_hands_on() {
    needs!("python", "unix");
    let place = example("multi-pass");
    let smuggler =
        "read task word; if [ $task = encode ]; then echo $word > note; echo 0; else cat note || echo; fi";
    assert_verdict(&place.solve("a.sh", smuggler, ""), "WA");
    assert_verdict(&place.solve("a.sh", "read task word; [ $task = encode ] && echo 1", ""), "RE");
    place.file("checker.py", "import sys\nopen(sys.argv[3] + 'nextpass.in', 'w')\nsys.exit(42)");
    assert_fails(&place.solve("a.sh", "echo 1", ""), "JE", "2 passes");
}

#[test]
fn subtasks_score_by_their_rules() {
    needs!("unix");
    let place = Place::new();
    let group = |name, points, rest| format!("[[group]]\nname = '{name}'\npoints = {points}\n{rest}\n");
    let groups = [
        group("samples", 0, ""),
        group("all", 10, ""),
        group("each", 30, "scoring = 'each'"),
        group("min", 40, "scoring = 'min'"),
        group("last", 20, "requires = ['all']"),
    ];
    place.file("problem.toml", groups.concat() + "[checker]\nsource = 'check.sh'\nprotocol = 'cms'");
    place.file("check.sh", "cat $3");
    for name in ["samples", "all", "each", "min", "last"] {
        (1..=3)
            .for_each(|test| _ = place.file(&format!("tests/{name}/{test}.in"), format!("{name}{test}\n")));
    }
    let solve = |cases: &str| place.solve("a.sh", format!("case $(cat) in {cases} *) echo 1;; esac"), "");
    let of_groups = |result: &Value| verdicts(&result["groups"]).join(" ");

    assert_eq!(solve("")["score"], 100.0);
    let result = solve("samples2) echo 0;;");
    assert_eq!((&result["score"], of_groups(&result).as_str()), (&json!(100.0), "WA AC AC AC AC"));
    let result = solve("all1) echo 0;; each2) echo 0.5;; min1) echo 0.5;; min3) echo 0.25;;");
    assert_eq!((&result["score"], of_groups(&result).as_str()), (&json!(35.0), "AC WA WA WA SKIP"));
    assert_eq!(verdicts(&result["tests"])[3..6], ["WA", "SKIP", "SKIP"]);
}

#[test]
fn a_test_that_subtasks_share_by_a_link_counts_in_each() {
    needs!("unix");
    let place = Place::new();
    place.file("problem.toml", "group = [{name = 'a', points = 30}, {name = 'b', points = 70}]");
    for (name, text) in [("a/1", "1"), ("a/2", "2"), ("b/3", "3")] {
        place.file(&format!("tests/{name}.in"), text).file(&format!("tests/{name}.out"), text);
    }
    for name in ["2.in", "2.out"] {
        symlink(format!("../a/{name}"), place.path(&format!("tests/b/{name}"))).unwrap();
    }
    let tests = |source| place.solve("a.sh", source, "-j 1")["tests"].take();
    assert_eq!(verdicts(&tests("tr 1 0")), ["WA", "SKIP", "AC", "AC"]);
    let shared = tests("tr 2 0");
    assert_eq!(verdicts(&shared), ["AC", "WA", "WA", "SKIP"]);
    assert_eq!((&shared[2]["name"], &shared[2]["wall_ms"]), (&json!("b/2"), &shared[1]["wall_ms"]));
}

#[test]
fn an_authors_driver_takes_a_submission_of_any_name() {
    needs!("python", "cpp", "java");
    let place = example("coursework");
    let right = place.read("solutions/accepted/lower.py");
    assert_verdict(&place.solve("main.py", &right, ""), "AC");
    assert_fails(&place.solve("my work.py", "def count(word, path)\n", ""), "CE", "line 1");

    let place = Place::with_test("4\n", "8\n");
    place.file("include/cpp/twice.h", "int twice(int);").file(
        "include/cpp/main.cpp",
        "#include <cstdio>\n#include \"twice.h\"\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", twice(n)); }",
    );
    place.file(
        "include/java/Main.java",
        "public class Main { public static void main(String[] a) { System.out.println(Twice.of(4)); } }",
    );
    assert_verdict(
        &place.solve("main.cpp", "#include \"twice.h\"\nint twice(int n) { return 2 * n; }", ""),
        "AC",
    );
    let with_main = "public class Twice { static int of(int n) { return 2 * n; } public static void main(String[] a) {} }";
    assert_verdict(&place.solve("hw.java", with_main, ""), "AC");
}

#[test]
fn a_named_output_file_must_be_written() {
    needs!("unix");
    let place = Place::with_test("4\n", "4\n");
    place.file("problem.toml", "input_file = 'x.txt'\noutput_file = 'y.txt'");
    assert_verdict(&place.solve("a.sh", "cp x.txt y.txt; echo noise", ""), "AC");
    assert_fails(&place.solve("a.sh", "cat x.txt", ""), "WA", "y.txt");
}
