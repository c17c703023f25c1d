//! The search for a fix.

use serde_json::Value;

use crate::needs;
use crate::support::*;

/// No test here waits for it, however slow the machine.
const BUDGET: &str = "2m";

/// The sum of the numbers from 1 to the input.
fn sums() -> Place {
    let place = Place::new();
    for (input, answer) in [(3, 6), (5, 15), (10, 55)] {
        place.file(&format!("p/{input}.in"), format!("{input}\n"));
        place.file(&format!("p/{input}.out"), format!("The sum is {answer}.\n"));
    }
    place
}

fn fix(place: &Place, name: &str, source: &str) -> Value {
    let found = place
        .file(name, source)
        .judge(&format!("fix -p p {name} --budget {BUDGET} --format json"))
        .exits(0)
        .json();
    assert_eq!(place.read(name), source);
    found
}

fn added(fix: &Value) -> Vec<&str> {
    let lines = fix["diff"].as_str().unwrap_or_else(|| panic!("{fix}")).lines().skip(2);
    lines.filter_map(|line| line.strip_prefix('+')).map(str::trim).collect()
}

const C: &str = r#"#include <stdio.h>
int main(void) {
    int n, sum = 0;
    scanf("%d", &n);
    for (int i = 1; i <= n; i++)
        sum += i;
    printf("The sum is %d.\n", sum);
}
"#;

const PYTHON: &str =
    "n = int(input())\ntotal = 0\nfor i in range(n + 1):\n    total += i\nprint(f\"The sum is {total}.\")\n";

#[test]
fn two_slips_and_a_compile_error_are_mended_in_c() {
    needs!("c");
    let place = sums();
    let found = fix(&place, "a.c", &C.replace("&n", "n").replace("%d.", "%d"));
    assert_eq!(added(&found), [r#"scanf("%d", &n);"#, r#"printf("The sum is %d.\n", sum);"#]);
    assert_eq!((&found["found"], &found["file"], &found["line"]), (&true.into(), &"a.c".into(), &4.into()));
    assert_eq!(added(&fix(&place, "a.c", &C.replace("+= i;", "+= i"))), ["sum += i;"]);
    assert_eq!(fix(&place, "a.c", C)["needed"], false);

    place.file("a.c", C.replace("<=", "<")).judge("run -p p a.c").exits(1).says("`judge fix`");
    let ran = place.judge(&format!("fix -p p a.c --budget {BUDGET}"));
    ran.exits(0).says("+    for (int i = 1; i <= n; i++)").says("passes all tests");
    place.file("a.c", "int main() {}").judge("fix -p p a.c --budget 1s").exits(1).says("no fix was found");
    place.file("a.sh", "echo").judge("fix -p p a.sh").exits(2).says("C, C++, Python or Java");
}

#[test]
#[ignore = "slow"]
fn cpp_java_and_prompts_are_mended_too() {
    needs!("cpp", "java", "python", "sandbox");
    let place = sums();
    assert_eq!(fix(&place, "a.cpp", &C.replace("<=", "<"))["line"], 5);
    let java = "public class A { public static void main(String[] a) {\nint n = new java.util.Scanner(System.in).nextInt(), sum = 0;\n\
        for (int i = 1; i < n; i++) sum += i;\nSystem.out.println(\"The sum is \" + sum + \".\"); } }\n";
    assert_eq!(added(&fix(&place, "A.java", java)), ["for (int i = 1; i <= n; i++) sum += i;"]);
    place.file("p/problem.toml", "prompts = 'ignore'");
    assert_eq!(
        fix(&place, "a.py", &PYTHON.replace("input()", "input('n? ')").replace(" + 1", ""))["line"],
        3
    );
}

#[test]
fn a_function_is_mended_inside_its_marks() {
    needs!("python");
    let place = Place::new();
    place.file("p/testcases.txt", "input:\n[1,4,6]\n4\noutput:\n5\n\ninput:\n[3,2]\n3\noutput:\n5\n");
    let source =
        "import absent\n# @lc code=begin\nclass Solution:\n  def f(self, a: List[int], top: int) -> int:
    return sum(n for n in a if 0 <= n < top)\n# @lc code=end\nprint(1 < 2)\n";
    assert_eq!(fix(&place, "solution.py", source)["line"], 5);
}

#[test]
fn a_fix_keeps_the_rules_and_passes_generated_inputs() {
    needs!("python");
    let place = Place::new();
    place.file("p/1.in", "4\n").file("p/1.out", "8\n");
    let wrong = "n = int(input())\nprint(n + 3)\n";
    assert_eq!(added(&fix(&place, "a.py", wrong)), ["print(n + 4)"]);

    place.file("p/problem.toml", "[[rule]]\nname = 'four'\nforbid = '4'");
    assert_eq!(added(&fix(&place, "a.py", wrong)), ["print(n + n)"]);

    place.file("p/problem.toml", "generator = 'gen.py'\nreference = 'twice.py'");
    place.file("p/gen.py", "import sys\nprint(sys.argv[2])").file("p/twice.py", "print(2 * int(input()))");
    assert_eq!(added(&fix(&place, "a.py", wrong)), ["print(n + n)"]);
}

#[test]
fn a_class_gets_fixes_that_change_no_grade_and_tell_a_student_only_the_line() {
    needs!("python");
    let place = Place::new();
    place
        .file("p/problem.toml", "feedback = 'full'\n[unit]\nframework = 'unittest'\npublic = ['test_it.py']");
    let tests = "import unittest, solution\nclass T(unittest.TestCase):\n\
        \x20   def test_some(self): self.assertEqual(solution.count([7, 8]), 2)\n\
        \x20   def test_none(self): self.assertEqual(solution.count([]), 0)\n";
    place
        .file("p/test_it.py", tests)
        .file("p/solutions/accepted/solution.py", "def count(xs):\n    return len(xs)\n");
    let printing = "def count(xs):\n    seen = 0\n    for x in xs:\n        seen += 1\n    print(seen)\n";
    place.file("class/ann.py", printing).file("class/bo.py", printing.replace("seen", "n"));
    place.file("class/cy.py", printing.replace("print", "return"));

    place.judge("grade class -p p --out plain").exits(0).says("same wrong value").says("returned None");
    let grade = format!("grade class -p p --fixes --fix-budget {BUDGET} --out");
    place.judge(&format!("{grade} out")).exits(0).says("2 students pass all tests with the same fix");
    assert_eq!(place.read("out/grades.csv"), place.read("plain/grades.csv"));
    let feedback = place.read("out/feedback/ann.txt");
    assert!(
        feedback.contains("line 5: with a small change") && !feedback.contains("return seen"),
        "{feedback}"
    );

    let again = place.judge("grade --out out --format json").exits(0).says(" 0 new").json();
    assert_eq!(added(&again["results"][0]["fix"]), ["return seen"]);
    assert!(again["results"][2].get("fix").is_none());

    for shard in 1..=2 {
        place.judge(&format!("{grade} {shard} --shard {shard}/2")).exits(0);
    }
    let merged = place.judge("merge 1 2 --out merged --format json").exits(0).json();
    assert_eq!(merged["results"][1]["fix"], again["results"][1]["fix"]);

    place.file("p/problem.toml", "[unit]\nframework = 'unittest'\npublic = ['test_it.py']");
    place.judge("grade --out out").exits(0);
    assert!(!place.read("out/feedback/ann.txt").contains("small change"));
}
