//! Rules on how a solution is written.

use crate::needs;
use crate::support::*;

const PATTERNS: &str = "[[rule]]\nname = 'no-sort'\nforbid = '\\bsorted\\('\npoints = 10\nreason = 'Sort by hand.'\n\
    [[rule]]\nname = 'function'\nrequire = '^def '\n";
const RIGHT: &str = "def main():\n    print(input())  # sorted(\n\n\nmain()\n'sorted('\n";

fn problem(settings: &str) -> Place {
    let place = Place::new();
    place.file("p/problem.toml", settings);
    place.file("p/tests/a/1.in", "31337\n").file("p/tests/a/1.out", "31337\n");
    place
}

#[test]
fn patterns_cost_points_or_all_and_the_student_is_always_told() {
    needs!("python");
    let place = problem(&format!("feedback = 'score'\n{PATTERNS}"));
    place.file("p/include/python/given.py", "def order(items):\n    return sorted(items)\n");
    place.file("class/right/main.py", RIGHT).file("class/right/test_mine.py", "sorted([])");
    place.file("class/sorts/main.py", format!("import more\n{RIGHT}"));
    place.file("class/sorts/more.py", "\nf'{sorted([])}'");
    place.file("class/flat.py", "print(input())\n\"\"\"\ndef \"\"\"");
    let of = graded(&place);
    for (student, tests, score) in
        [("right", "AC AC AC", 100), ("sorts", "AC WA AC", 90), ("flat", "AC AC WA", 0)]
    {
        assert_tests(&of(student), tests);
        assert_eq!(of(student)["score"], f64::from(score));
    }
    let told = "more.py, line 2: `sorted(` is not allowed";
    let letter = place.read("out/feedback/sorts.txt");
    assert!(letter.contains(told) && letter.contains("Sort by hand.") && !letter.contains("a/1"), "{letter}");
    assert!(place.read("out/feedback/flat.txt").contains("scores 0"));
    let report = place.judge("run class/sorts -p p --format gradescope").json();
    assert_eq!([0, 1].map(|test| report["tests"][test]["visibility"].clone()), ["hidden", "visible"]);
    assert!(report["tests"][1]["output"].as_str().unwrap().contains(told));
    assert_tests(&place.judge("run class/sorts -p p -t no-sort --format json").first(), "WA");

    place.judge("grade class -p p --out out").exits(0).says("reused, 0 new");
    place.file("p/problem.toml", PATTERNS.replace("sorted", "reversed"));
    assert_verdict(&graded(&place)("sorts"), "AC");
}

#[test]
fn rules_stand_beside_groups_and_unit_tests() {
    needs!("python");
    let sorts = format!("{RIGHT}sorted([])");
    let place = problem(&format!("points = 50\n[[group]]\nname = 'a'\npoints = 40\n{PATTERNS}"));
    let result = place.solve("a.py", &sorts, "-p p");
    assert_eq!([&result["score"], &result["max_score"]], [40.0, 50.0]);

    let tests = "import calc, unittest\nclass T(unittest.TestCase):\n    def test(self): calc.f()\n";
    place.file("u/problem.toml", format!("[unit]\nframework = 'unittest'\npublic = ['t.py']\n{PATTERNS}"));
    place.file("u/t.py", tests).file("u/solutions/accepted/calc.py", "def f(): pass");
    let result = place.solve("a.py", "def f(): sorted([])", "-p u");
    assert_eq!([&result["score"], &result["max_score"]], [90.0, 100.0]);
}

#[test]
fn the_authors_commands_pass_over_rules() {
    needs!("python");
    let place = problem(&format!("generator = 'gen.py'\n{PATTERNS}"));
    place.file("p/gen.py", "import sys\nprint(sys.argv[1])");
    place.file("p/solutions/accepted/a.py", "def f(n):\n    return n + 0\n\n\nprint(f(int(input())))\n");
    place.file("p/tests/a/2.in", "5\n").judge("generate -p p").exits(0);
    assert_eq!(place.read("p/tests/a/2.out"), "5\n");
    place.judge("verify -p p").exits(0);
    place.judge("verify -p p --mutants --runs 2").says("mutant");
    place.file("flat.py", "print(input())").judge("stress flat.py -p p --runs 3").exits(0);
}

#[test]
fn a_style_checker_sees_only_the_sources_and_its_own_failure_is_no_zero() {
    needs!("python", "pycodestyle", "unix");
    let rule = |command: &str| format!("[[rule]]\nname = 'style'\ncommand = '{command}'");
    let place = problem(&rule("pycodestyle {sources}"));
    place.file("right.py", RIGHT).judge("run right.py -p p").exits(0);
    place.file("s/-it's.py", "x=input()\nprint(x)\n").file("s/setup.cfg", "[pycodestyle]\nignore = E\n");
    place.judge("run s -p p").exits(1).says(".py:1:2: E225");

    place.file("p/lax.cfg", "[pycodestyle]\nignore = E225\n");
    place.file("p/problem.toml", rule("pycodestyle --config=lax.cfg {sources}")).judge("run s -p p").exits(0);
    for broken in ["pycodestyle --no-such {sources}", "python3 -m no_such {sources}"] {
        place.file("p/problem.toml", rule(broken));
        assert_verdict(&place.judge("run s -p p --format json").first(), "JE");
    }
}

#[test]
fn a_leak_is_told_by_its_line_and_by_nothing_of_a_hidden_test() {
    needs!("c", "cpp", "make", "valgrind");
    let rule = "[[rule]]\nname = 'leaks'\nno_leaks = true\npoints = 10";
    let place = problem(rule);
    let leaks = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { int n; scanf(\"%d\", &n);\n\
        char *p = malloc(n);\nprintf(\"%d\\n\", n); p = 0; }\n";
    place.file("class/leaks/a.c", leaks).file("class/frees.c", leaks.replace("p = 0", "free(p)"));
    place.file("class/news.cpp", leaks.replace("malloc(n)", "new char[n]"));
    place.file("class/crashes.c", leaks.replace("p = 0", "abort()"));
    let of = graded(&place);
    assert_tests(&of("frees"), "AC AC");
    assert_tests(&of("crashes"), "RE WA");
    for student in ["leaks", "news"] {
        let letter = place.read(&format!("out/feedback/{student}.txt"));
        assert!(letter.contains("line 4: memory that is") && !letter.contains("337"), "{letter}");
    }

    place.file("p/problem.toml", format!("build = 'make'\n{rule}")).file("p/tests/a/1.run", "cat | ./p");
    for (flags, tests) in [("-g", "AC WA"), ("-static", "AC JE")] {
        place.file("class/leaks/Makefile", format!("CFLAGS = {flags}\na:\n"));
        assert_tests(&place.judge("run class/leaks -p p --format json").first(), tests);
    }
}

#[test]
fn a_rule_that_cannot_work_is_an_error_with_its_line() {
    for (keys, line, cause) in [
        ("", 2, "exactly one thing"),
        ("forbid = 'a'\nrequire = 'b'", 2, "exactly one thing"),
        ("forbid = 'sort('", 3, "no regular expression"),
        ("forbid = \"\\bsort\"", 3, "backspace"),
        ("require = 'a|'", 3, "matches any code"),
        ("forbid = 'a'\npoints = 101", 4, "only 100"),
        ("forbid = 'a'\n[[rule]]\nname = 'r'\nforbid = 'b'", 5, "two tests named rule/r"),
        ("command = 'no-such-lint {sources}'", 3, "`no-such-lint` is not installed"),
        ("command = './check.sh'", 3, "is not there"),
    ] {
        if keys.contains("no-such") && !has("unix") {
            continue;
        }
        let place = problem(&format!("[[rule]]\nname = 'r'\n{keys}"));
        place.file("class/a.py", RIGHT);
        place.judge("grade class -p p --out out").exits(2).says(cause).says(&format!("problem.toml:{line}:"));
    }
}
