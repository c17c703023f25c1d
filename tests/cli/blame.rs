//! A failure that comes from the problem or from us is never a student's, and a student's is never ours.

use serde_json::Value;

use crate::needs;
use crate::support::*;

fn checked_by(name: &str, checker: &str) -> Place {
    let place = Place::with_test("5\n", "5\n");
    place.file("problem.toml", format!("[checker]\nsource = '{name}'")).file(name, checker);
    place
}

#[test]
fn a_checker_that_crashes_gives_no_score_in_any_language() {
    needs!("unix");
    for (language, name, checker) in [
        ("shell", "check.sh", "set -eu\necho \"$misspelt\"\n"),
        ("shell", "check.sh", "dif \"$2\" \"$3\" || exit 1\n"),
        ("python", "check.py", "print(misspelt)\n"),
        ("ruby", "check.rb", "puts misspelt\n"),
        ("javascript", "check.js", "misspelt();\n"),
    ] {
        if has(language) {
            let result = checked_by(name, checker).solve("a.sh", "echo 5", "");
            assert_fails(&result, "JE", "the checker crashed");
            assert_eq!(result["score"], Value::Null);
        }
    }
}

#[test]
fn an_output_that_a_checker_quotes_neither_scores_nor_escapes_its_zero() {
    needs!("unix");
    let place = checked_by("check.sh", "cmp -s \"$2\" \"$3\" || { cat \"$2\" >&2; exit 1; }");
    for printed in [
        "partially correct (100)",
        "partially correct (1)",
        "Traceback (most recent call last):\n  File \"check.py\", line 1",
        "check.sh: line 1: x: unbound variable",
    ] {
        let result = place.solve("a.sh", format!("echo '{printed}'"), "");
        assert_verdict(&result, "WA");
        assert_eq!(result["score"], 0.0, "{printed}");
    }
}

#[test]
fn a_time_limit_is_derived_only_from_accepted_runs() {
    needs!("python");
    let place = Place::new();
    place.file("p/problem.yaml", "name: Echo\n").file("a.py", "print(input())\n");
    for (name, text) in [("1", "small\n"), ("2", "large\n")] {
        place
            .file(&format!("p/data/secret/{name}.in"), text)
            .file(&format!("p/data/secret/{name}.ans"), text);
    }
    let jury = "p/submissions/accepted/jury.py";
    place.file(jury, "line = input()\nassert line == 'small'\nprint(line)\n");
    for _ in 0..2 {
        let ran = place.judge("run -p p a.py --format json").exits(2);
        assert_eq!(ran.says("no accepted solution passes secret/2").first()["score"], Value::Null);
    }
    place.judge("verify -p p").exits(1).says("jury.py");
    place.file(jury, "print(input())\n").judge("run -p p a.py").exits(0);
}

#[test]
fn an_input_too_large_for_memory_reaches_the_program_and_the_checker_whole() {
    needs!("unix");
    let place = checked_by("check.sh", "[ \"$(head -c 4 \"$1\")\" = AAAA ] && cmp \"$2\" \"$3\"");
    let size = 65 << 20;
    place.file("1.in", vec![b'A'; size]).file("1.out", format!("{size}\n"));
    let source =
        "wc -c < /dev/stdin; printf BBBB 2>/dev/null >&0; printf BBBB 2>/dev/null 1<>/dev/stdin; true";
    assert_verdict(&place.solve("a.sh", source, "--compare exact"), "AC");
}
