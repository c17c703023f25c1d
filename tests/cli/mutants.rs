//! `judge verify --mutants`

use serde_json::Value;

use crate::needs;
use crate::support::*;

/// Whether a number is below 3, with tests that stay away from the boundary.
fn weak_problem(name: &str, solution: &str) -> Place {
    let place = Place::new();
    place.file("problem.toml", "").file(&format!("solutions/accepted/{name}"), solution);
    place.file("tests/1.in", "0\n").file("tests/1.out", "low\n");
    place.file("tests/2.in", "9\n").file("tests/2.out", "high\n");
    place
}

fn measured(place: &Place, flags: &str, code: i32) -> Value {
    place.judge(&format!("verify --mutants --format json {flags}")).exits(code).json()["problems"][0].take()
}

fn survivors(strength: &Value) -> Vec<String> {
    let shown = |it: &Value| format!("{}: {}", it["line"], it["to"].as_str().unwrap());
    strength["survivors"].as_array().unwrap().iter().map(shown).collect()
}

const PYTHON: &str = "# 1 < 2\nprint('low' if int(input()) < 3 else 'high')\n";

#[test]
fn survivors_are_killed_by_saved_inputs() {
    needs!("python", "unix");
    let place = weak_problem("a.py", PYTHON);
    let blind = measured(&place, "", 0);
    assert_eq!((&blind["mutants"], &blind["rejected"]), (&4.into(), &1.into()));
    assert_eq!(survivors(&blind), ["2: <=", "2: 4", "2: 2"]);

    place.file("problem.toml", "generator = 'gen.sh'").file("gen.sh", "echo $(($1 % 2 + 2))");
    place.judge("verify --mutants").exits(1).says("reject 1 of 4 mutants (25%)").says("int(input()) <= 3");
    assert!(!place.path("tests/mutant-1.in").exists());
    measured(&place, "--save", 0);
    assert!(place.path("tests/mutant-2.out").exists() && !place.path("tests/mutant-3.in").exists());
    assert_eq!(measured(&place, "", 0)["rejected"], 4);
}

#[test]
fn compiled_languages_are_mutated_and_what_does_not_compile_does_not_count() {
    let c = "#include \"io.h\"\nint main() { int n; scanf(\"%d\", &n);\n puts(n < N ? \"low\" : \"high\"); }";
    let java = "class A { public static void main(String[] a) {\n\n System.out.println(new java.util.Scanner(System.in).nextInt() < \"...\".length() ? \"low\" : \"high\"); } }";
    let rust = "fn main() { let s = std::io::read_to_string(std::io::stdin()).unwrap(); let t = ((),); t.0;\n\n println!(\"{}\", if s.trim() < \"3\" { \"low\" } else { \"high\" }); }";
    for (language, name, source) in
        [("c", "a.c", c), ("cpp", "a.cpp", c), ("java", "A.java", java), ("rust", "a.rs", rust)]
    {
        if has(language) {
            let place = weak_problem(name, source);
            place.file("solutions/accepted/io.h", "#include <stdio.h>\n#define N 3");
            let strength = measured(&place, &format!("--solution {name}"), 0);
            assert_eq!(
                (survivors(&strength), &strength["mutants"]),
                (vec!["3: <=".to_owned()], &2.into()),
                "{name}"
            );
        }
    }
}

#[test]
fn a_slower_mutant_survives_and_an_endless_one_does_not() {
    needs!("python");
    let slow = "import time\nwhile False: pass\nwhile time.process_time() < 0.3 * False: pass\n";
    let place = Place::with_test("", "");
    let strength = measured(place.file("a.py", slow), "--solution a.py --time-limit 700ms", 0);
    assert!(survivors(&strength).contains(&"3: True".to_owned()), "{strength:#}");
    assert!(!survivors(&strength).contains(&"2: True".to_owned()), "{strength:#}");
}

#[test]
fn a_solution_that_fails_measures_nothing() {
    needs!("python");
    let place = weak_problem("a.py", "print('low')");
    place.judge("verify --mutants").exits(2).says("gets WA on 2");
    place.judge("verify --mutants --solution b.py").exits(2).says("accepted/a.py");
    place.judge("verify --save").exits(2).says("--mutants");
}

#[test]
fn a_mutant_that_is_only_slow_meets_a_large_input() {
    needs!("python", "unix");
    let place = Place::with_test("1\n", "1\n");
    place.file("problem.toml", "generator = 'gen.sh'\ntime_limit = 0.5").file("gen.sh", "echo $2");
    place.file("a.py", "n = input()\nwhile n == '100' and False: pass\nprint(n)\n");
    let strength = measured(&place, "--solution a.py --runs 3", 1);
    let slow = strength["survivors"].as_array().unwrap().iter().find(|it| it["to"] == "True").unwrap();
    assert_eq!(slow["input"], "100\n");
}

#[test]
fn a_budget_bounds_the_trial_of_the_mutants_too() {
    needs!("python");
    let place = weak_problem("a.py", PYTHON);
    let strength = measured(&place, "--budget 1ms", 0);
    assert_eq!((&strength["mutants"], &strength["untried"]), (&0.into(), &4.into()));
}
