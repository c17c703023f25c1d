//! The assignment is tested before the students are, and no work earns no points.

use crate::needs;
use crate::support::*;

const UNITTEST: &str = "[unit]\nframework = 'unittest'\npublic = ['test_it.py']\n";

/// The problem `p`, with these inputs and answers, and one student.
fn problem(settings: &str, tests: &[(&str, &str)]) -> Place {
    let place = Place::new();
    place.file("p/problem.toml", settings).file("class/ann.sh", "cat");
    for (number, (input, answer)) in tests.iter().enumerate() {
        place.file(&format!("p/tests/{number}.in"), format!("{input}\n"));
        place.file(&format!("p/tests/{number}.out"), format!("{answer}\n"));
    }
    place
}

fn unit_problem(body: &str) -> Place {
    let place = problem(UNITTEST, &[]);
    place.file("p/test_it.py", format!("import calc, unittest\nclass T(unittest.TestCase):\n{body}"));
    place.file("p/solutions/accepted/calc.py", "def add(a, b): return a + b");
    place
}

#[track_caller]
fn assert_refused(place: &Place, decoy: &str) {
    place.judge("grade class -p p --out out").exits(2).says(decoy);
    assert!(!place.path("out").exists());
    place.judge("verify -p p").exits(1).says(decoy);
    place.judge("export -p p --to students --out kit.zip").exits(2).says(decoy);
}

#[test]
fn a_problem_that_a_decoy_passes_is_refused() {
    needs!("unix");
    assert_refused(
        &problem("tolerance = 0.1", &[("1", "0.01"), ("2", "0.02")]),
        "always prints the answer of test 0",
    );
    assert_refused(&problem("tolerance = 0.1", &[("1", "1.01"), ("5", "5.02")]), "only prints its input");
    let place = problem("[checker]\nsource = 'check.sh'", &[("1", "2"), ("2", "3")]);
    assert_refused(place.file("p/check.sh", "exit 0"), "an empty program");
}

#[test]
fn a_decoy_that_is_simply_right_is_no_reason_to_refuse() {
    needs!("unix");
    problem("", &[("1", "1"), ("2", "2")]).judge("grade class -p p --out out").exits(0);
    let same = problem("compare = 'contains'", &[("1", "yes"), ("2", "yes")]);
    same.judge("grade class -p p --out out").exits(0).says("worth 100 of 100");
    let lopsided = problem("", &[("1", "no"), ("2", "no"), ("3", "no"), ("4", "yes")]);
    lopsided.judge("verify -p p").says("answer of test 0 passes tests worth 75 of 100");
    let even = problem("", &[("1", "no"), ("2", "no"), ("3", "yes"), ("4", "yes")]);
    assert!(!even.judge("verify -p p").stderr.contains("passes tests"));
}

#[test]
fn unit_tests_that_ask_for_nothing_are_refused() {
    needs!("python");
    assert_refused(&unit_problem("    def test(self): calc.add(1, 2)"), "a stand-in for anything");
    let place = unit_problem("    def test(self): self.assertIsInstance(calc.add(1, 2), int)");
    place.judge("grade class -p p --out earlier").exits(0);
    assert_refused(place.file("p/starter/calc.py", "def add(a, b):\n    return 0"), "the starter code");
}

#[test]
fn the_starter_and_an_empty_file_earn_nothing() {
    needs!("python");
    let place =
        unit_problem("    def test_a(self): pass\n    def test_b(self): self.assertEqual(calc.add(1, 2), 3)");
    place.file("p/problem.toml", format!("{UNITTEST}[[rule]]\nname = 'r'\nforbid = 'sum'\npoints = 20"));
    place.file("p/starter/calc.py", "def add(a, b):\n    pass\n");
    place
        .file("class/empty.py", "# later\n\"\"\"Ann\"\"\"\npass")
        .file("class/tried.py", "def add(a, b):\n    return a");
    place.file("class/starter.py", "# By Ann\r\n\r\ndef add(a, b):\r\n    pass  # ?");
    let of = graded(&place);
    assert_eq!(["empty", "starter", "tried"].map(|student| of(student)["score"].clone()), [0.0, 0.0, 60.0]);
    assert_fails(&of("starter"), "WA", "the starter code, unchanged");
}

#[test]
fn a_rule_gives_points_to_an_attempt_and_none_to_a_stub() {
    needs!("c", "unix");
    let place = problem("[[rule]]\nname = 'r'\nforbid = 'goto'\npoints = 30", &[("1", "2"), ("2", "4")]);
    place.file("class/stub.c", "#include <stdio.h>\nint main(int argc, char **argv) { return 0; }");
    place.file("class/tried.c", "#include <stdio.h>\nint main() { printf(\"%d\", 2 * getchar()); }");
    let of = graded(&place);
    assert_eq!(["stub", "tried"].map(|student| of(student)["score"].clone()), [0.0, 30.0]);
}

#[test]
fn a_task_may_be_to_tidy_the_starter() {
    needs!("python", "unix");
    let place = problem("[[rule]]\nname = 'r'\nforbid = 'eval'\npoints = 50", &[("1", "2"), ("2", "4")]);
    place.file("p/starter/a.py", "print(2*eval(input()))").file("class/idle.py", "print(2*eval(input()))\n");
    place.file("class/tidy.py", "print(2 * int(input()))");
    let of = graded(&place);
    assert_eq!(["idle", "tidy"].map(|student| of(student)["score"].clone()), [0.0, 100.0]);
}

#[test]
fn ending_the_process_before_the_driver_does_earns_nothing() {
    needs!("python", "c");
    let place = problem("", &[("2", "4"), ("3", "6")]);
    place.file("p/include/python/main.py", "from solution import twice\nprint(twice(int(input())))");
    place.file(
        "p/include/c/main.c",
        "int twice(int);\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }",
    );
    place.file("class/whole.py", "import os\nprint(2 * int(input()), flush=True)\nos._exit(0)");
    place.file("class/prints.py", "def twice(n):\n    print(2 * n)\n    raise SystemExit");
    place.file("class/c.c", "#include <stdlib.h>\nint twice(int n) { printf(\"%d\\n\", 2 * n); exit(0); }");
    place.file("class/careful.py", "import sys\ndef twice(n):\n    if n < 0: sys.exit(0)\n    return 2 * n");
    let of = graded_with_exit(&place, 2);
    assert_eq!([&of("whole")["score"], &of("careful")["score"]], [0.0, 100.0]);
    for student in ["prints", "c"] {
        assert_fails(&of(student), "SKIP", "before the problem's driver has finished");
    }
}

#[test]
fn a_checker_that_has_answers_for_some_tests_needs_them_all() {
    needs!("unix");
    let place = problem("[checker]\nsource = 'check.sh'", &[("1", "2")]);
    place.file("p/check.sh", "cmp $2 $3").file("p/tests/1.in", "2\n");
    place.judge("grade class -p p --out out").exits(2).says("1.out");
}

#[test]
fn a_rules_command_reads_the_students_file_and_runs_the_teachers_script() {
    needs!("python", "unix");
    let place = problem("[[rule]]\nname = 'r'\ncommand = '! grep eval sol.py'", &[("1", "1")]);
    place.file("p/sol.py", "print(input())").file("s/sol.py", "print(eval(input()))");
    assert_tests(&place.judge("run s -p p --format json").first(), "AC WA");
    place.file("p/problem.toml", "[[rule]]\nname = 'r'\ncommand = 'python3 sol.py'").file("p/sol.py", "pass");
    assert_tests(&place.judge("run s -p p --format json").first(), "AC AC");
}

#[test]
fn an_object_that_equals_anything_passes_no_assertion_of_a_mock() {
    needs!("python");
    let place = unit_problem(
        "    def test_a(self):\n        from unittest import mock\n        told = mock.Mock()\n        \
         calc.tell(told)\n        told.assert_called_once_with(3, mock.ANY, by=[4])",
    );
    let tells = |first, by| format!("from unittest.mock import ANY\ndef tell(f): f({first}, 0, by=[{by}])");
    place.file("p/solutions/accepted/calc.py", tells("3", "4")).file("class/right.py", tells("1 + 2", "4"));
    place.file("class/first.py", tells("ANY", "4")).file("class/inner.py", tells("3", "ANY"));
    let of = graded(&place);
    assert_eq!(["right", "first", "inner"].map(|student| of(student)["score"].clone()), [100.0, 0.0, 0.0]);
}

#[test]
fn hedging_between_two_answers_earns_nothing() {
    needs!("unix");
    let place = problem("compare = 'contains'", &[("1", "low"), ("2", "fair"), ("3", "high"), ("4", "top")]);
    place.file("class/hedge.sh", "echo fair or high");
    place.file("class/right.sh", "read n; set -- low fair high top; echo \"It is ${!n}, of low to top\"");
    let of = graded(&place);
    assert_eq!(["hedge", "right"].map(|student| of(student)["score"].clone()), [0.0, 100.0]);
}
