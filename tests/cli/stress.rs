//! `judge stress`: finding, shrinking, saving, and who gets the blame.

use serde_json::Value;

use crate::needs;
use crate::support::*;

const COUNT_UP: &str = "echo $2; seq -s ' ' $(($1 % 50 + 1)) $(($1 % 50 + $2))";
const SUM: &str = "read n; read line; echo $((${line// /+}))";
const VALID: &str = "read n; read -a all; ((n > 0 && n == ${#all[@]})) && ! read";

/// A bare folder with a generator of lists, a solution that adds them up, and `sol.sh`.
fn lists(solution: &str) -> Place {
    let place = Place::new();
    place.file("gen.sh", COUNT_UP).file("sum.sh", SUM).file("valid.sh", VALID).file("sol.sh", solution);
    place
}

fn stress(place: &Place, flags: &str) -> Ran {
    place.judge(&format!("stress --generator gen.sh --against sum.sh {flags}"))
}

fn found(place: &Place, flags: &str) -> Value {
    stress(place, &format!("sol.sh --format json {flags}")).exits(1).json()
}

#[test]
fn the_published_mistakes_shrink_to_one_small_maze_whatever_the_jobs() {
    needs!("cpp");
    let place = Place::new();
    place.copy("problems/xyzzy/solutions/wrong_answer", "");
    for (solution, seed) in [("first_cycle.cpp", 2), ("first_cycle.cpp", 3), ("any_cycle.cpp", 4)] {
        let command =
            format!("stress -p xyzzy {solution} --seed {seed} --format json --budget 5m --shrink-budget 5m");
        let [one, three] = [1, 3].map(|jobs| place.judge(&format!("{command} -j{jobs}")).exits(1).json());
        for key in ["input", "runs", "generator_seed"] {
            assert_eq!(one[key], three[key]);
        }
        let rooms: u32 = one["input"].as_str().unwrap().split_whitespace().next().unwrap().parse().unwrap();
        assert!(rooms <= 8 && one["expected"].as_str().unwrap().lines().count() == 1, "{one:#}");
        assert_ne!(one["expected"], one["output"]);
        assert_eq!((&one["found"], &one["seed"]), (&true.into(), &seed.into()));
    }
}

#[test]
fn a_right_solution_passes_within_the_budget() {
    needs!("unix");
    let place = lists(SUM);
    stress(&place, "sol.sh --runs 6").exits(0).says("No failure in 6 inputs of sizes 1 to 100");
    let json = stress(&place, "-c 'bash sol.sh' --runs 3 --max-size 7 --format json").exits(0).json();
    assert_eq!((&json["found"], &json["largest_size"]), (&false.into(), &7.into()));
    stress(&place, "sol.sh --runs 1000000 --budget 200ms").exits(0).says("--budget");
}

#[test]
fn with_no_validator_an_input_keeps_its_shape_and_is_called_unchecked() {
    needs!("unix");
    let place = lists("read n; read line; echo $((${line// /+} + (n >= 3)))");
    let unchecked = found(&place, "--runs 4");
    assert_eq!((&unchecked["shrinking"], &unchecked["input"]), (&"unchecked".into(), &"3\n1 1 1\n".into()));
    stress(&place, "sol.sh --runs 4").exits(1).says("validity is unchecked");
    assert_eq!(found(&lists("echo 0"), "--save")["shrinking"], "by-size-only");
    assert_eq!(found(&place, "--runs 4 --validator valid.sh")["input"], "3\n0 0 0\n");
}

#[test]
fn a_shrunk_input_fails_in_the_same_way() {
    needs!("unix");
    let place =
        lists("read n; read line; ((n > 3)) && exit 3; ((n == 3)) && exit 4; ((n == 2)) || echo $line");
    let json = found(&place, "--runs 2 --validator valid.sh");
    assert_eq!((&json["verdict"], &json["input"]), (&"RE".into(), &"4\n0 0 0 0\n".into()));
}

#[test]
fn a_timeout_is_found() {
    needs!("unix");
    let place = lists("for ((i = 0; i < 50000000; i++)); do :; done");
    assert_verdict(&found(&place, "--time-limit 100ms"), "TLE");
}

#[test]
fn a_crash_comes_with_its_line() {
    needs!("c", "unix");
    let place = lists("");
    place.file("sol.c", "#include <stdio.h>\nint main(void) {\n  volatile int n, z = 0;\n  scanf(\"%d\", &n);\n  return n / z;\n}");
    stress(&place, "sol.c").exits(1).says("division by zero (sol.c:5)");
}

#[test]
fn the_problems_own_programs_take_their_own_blame() {
    needs!("unix");
    for (file, text, blame) in [
        ("gen.sh", "echo oops >&2; exit 3", "the generator exited with code 3: oops"),
        ("gen.sh", "echo 2; echo 1", "the validator rejects the generator's input"),
        ("valid.sh", "if", "the validator does not compile"),
        ("sum.sh", "exit 5", "the reference failed: exited with code 5"),
        ("sum.sh", "if", "the reference does not compile"),
    ] {
        stress(lists("echo wrong").file(file, text), "sol.sh --validator valid.sh").exits(2).says(blame);
    }
    Place::with_test("", "").file("a.sh", "").judge("stress a.sh").exits(2).says("--generator");
}

#[test]
fn the_problems_checker_and_comparison_decide() {
    needs!("unix");
    let place = lists("read n; read line; echo \" $((${line// /+}))\"");
    stress(&place, "sol.sh --runs 2").exits(1).says("spaces");
    stress(place.file("problem.toml", "title = 'x'\ncompare = 'tokens'"), "sol.sh --runs 2").exits(0);
    place.file("problem.toml", "[checker]\nsource = 'check.sh'").file("check.sh", "grep -q '[0-9]' $2");
    stress(place.file("sol.sh", "echo 7"), "sol.sh --runs 2").exits(0);
    stress(place.file("sol.sh", "echo no"), "sol.sh --runs 2").exits(1);
    stress(place.file("check.sh", "exit 1"), "sol.sh --runs 2").exits(2).says("the reference failed");
}

#[test]
fn a_saved_input_is_a_test_and_is_saved_once() {
    needs!("unix");
    let place = lists("echo 0");
    for _ in 0..2 {
        assert_eq!(found(&place, "--save --validator valid.sh")["saved"], "tests/stress-1.in");
    }
    assert_eq!([place.read("tests/stress-1.in"), place.read("tests/stress-1.out")], ["1\n1\n", "1\n"]);
    assert_eq!(place.judge("run sol.sh sum.sh --format json").verdicts(), ["WA", "AC"]);
    place.judge("stress -p xyzzy sol.sh --save").exits(2).says("judge init");
}

#[test]
fn an_interactive_failure_shows_its_dialogue() {
    needs!("python", "unix");
    let place = Place::new();
    place.copy("docs/examples/interactive", "").file("../gen.sh", "echo 100").file("sol.sh", "echo nonsense");
    place.judge("stress sol.sh --generator ../gen.sh --shrink-budget 1ms").exits(1).says("> nonsense");
}

#[test]
fn large_sizes_come_early_and_a_generator_takes_arguments() {
    needs!("unix");
    let place = lists("read n; read line; echo $((${line// /+} + (n > 20)))");
    place.file("my gen.sh", "[ $1 = -n ] && echo $2 && seq -s ' ' $2");
    let stress = |generator: &str| {
        let flags = "stress sol.sh --against sum.sh --shrink-budget 1ms --format json --generator";
        Ran::of(place.command(flags).arg(generator))
    };
    assert!(stress("'my gen.sh' -n {size} {seed}").exits(1).json()["runs"].as_u64().unwrap() <= 10);
    stress("my gen.sh").exits(2).says("the generator exited");
    stress("gen.sh 5").exits(2).says("{seed}");
    stress("bash gen.sh").exits(2).says("needs no interpreter");
    stress("'my gen.sh' -m {size} {seed}").exits(2).says("arguments were `-m 1 ");
}

#[test]
fn a_generator_that_repeats_itself_is_pointed_out() {
    needs!("unix");
    let place = lists(SUM);
    assert!(!stress(&place, "sol.sh --runs 4").exits(0).stdout.contains("distinct"));
    place.file("gen.sh", "echo 1; echo 7");
    stress(&place, "sol.sh --runs 4").exits(0).says("only 1 distinct input");
}
