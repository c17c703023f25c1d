//! `judge run`: finding tests, the kinds of solution, and exit codes.

use crate::needs;
use crate::support::*;

/// Sums two numbers. The first test is a sample.
pub fn sums() -> Place {
    let place = Place::new();
    for (name, input, answer) in
        [("sample/1", "1 2", "3"), ("secret/2", "2 2", "4"), ("secret/10", "-5 1", "-4")]
    {
        place.file(&format!("sum/tests/{name}.in"), format!("{input}\n"));
        place.file(&format!("sum/tests/{name}.out"), format!("{answer}\n"));
    }
    place.file("right.sh", "read a b; echo $((a + b))").file("product.sh", "read a b; echo $((a * b))");
    place
}

#[test]
fn an_empty_folder_gets_the_bundled_problems_with_no_compiler() {
    let ran = Ran::of(Place::new().command("--format json").env("PATH", "")).exits(0).says("bundled");
    assert_eq!(ran.verdicts(), ["AC", "AC"]);
}

#[test]
fn a_built_in_has_the_limits_of_any_solution() {
    needs!("sandbox");
    let ran = Place::new().judge("run -p xyzzy -t sample --memory-limit 1024KiB --format json").exits(1);
    assert_eq!(ran.verdicts(), ["MLE"]);
}

#[test]
fn two_more_files_are_one_more_test() {
    needs!("unix");
    let place = sums();
    place.judge("run right.sh").exits(0).says("3 of 3");
    place.file("sum/tests/secret/new.in", "1 1\n").file("sum/tests/secret/new.ans", "3\n");
    place.judge("run right.sh").exits(1).says("3 of 4");
    assert_eq!(place.judge("list --format json").exits(0).json()["problems"][0]["tests"][3], "secret/new");
}

#[test]
fn an_input_with_no_answer_is_named_and_the_rest_is_judged() {
    needs!("unix");
    let place = Place::with_test("1\n", "1\n");
    let result = place.file("b.in", "2\n").judge("run -c cat --format json").exits(2).says("b.in").first();
    assert_eq!(verdicts(&result["tests"]), ["AC"]);
    assert!(result["score"].is_null());
}

#[test]
fn no_tests_is_never_success() {
    needs!("unix");
    let place = sums();
    place.file("empty/problem.toml", "").judge("run -p empty right.sh").exits(2).says("no tests");
    place.judge("run -p sum -t nothing right.sh").exits(2).says("no test matches");
    place.judge("run -p sum").exits(2).says("no reference");
    place.judge("run -p sum absent.py").exits(2).says("absent.py");
}

#[test]
fn the_first_failure_is_in_natural_order_with_any_number_of_jobs() {
    needs!("unix");
    let place = sums();
    place.file("a.sh", "read a b; [ $a = 2 ] && { sleep 0.2; exit 3; }; echo 3");
    for (flags, tests) in [("", ["AC", "RE", "WA"]), ("--fail-fast", ["AC", "RE", "SKIP"])] {
        for jobs in [1, 3] {
            let result = place.judge(&format!("run a.sh -j {jobs} {flags} --format json")).exits(1).first();
            assert_verdict(&result, "RE");
            assert_eq!(verdicts(&result["tests"]), tests);
            assert_eq!(result["score"].is_null(), !flags.is_empty());
        }
    }
}

#[test]
fn tests_are_chosen_by_name_folder_or_glob() {
    needs!("unix");
    let place = sums();
    for (flags, count) in [("-t secret", 2), ("-t 'secret/*'", 2), ("-t 1", 1), ("-t sample/1 -t 10", 2)] {
        let result = place.judge(&format!("run right.sh {flags} --format json")).exits(0).first();
        assert_eq!(result["tests"].as_array().unwrap().len(), count, "{flags}");
        assert!(result["score"].is_null());
    }
}

#[test]
fn every_kind_of_solution_is_judged() {
    needs!("c", "python", "unix");
    let place = sums();
    place.file("dir/main.c", "#include <stdio.h>\n#include \"add.h\"\nint main() { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\\n\", add(a, b)); }");
    place
        .file("dir/add.h", "int add(int, int);")
        .file("dir/add.c", "int add(int a, int b) { return a + b; }");
    Ran::of(place.program("gcc").args(["dir/main.c", "dir/add.c", "-o", "ready"])).exits(0);
    place.file("helper.py", "def add(words): return sum(map(int, words))");
    place.file("sol.py", "import helper\nprint(helper.add(input().split()))");
    place.file("script", "#!/usr/bin/env python3\r\nprint(sum(map(int, input().split())))\r\n");
    let absolute = place.path("sol.py");
    let commands = format!(
        "-c 'python3 sol.py' -c ./ready -c ./script -c 'python3 {}' -c 'awk \"{{print \\$1+\\$2}}\"'",
        absolute.display()
    );
    let ran = place.judge(&format!("run -p sum dir ready sol.py script {commands} --format json"));
    assert_eq!(ran.exits(0).verdicts(), ["AC"; 9]);
    place.judge("run -p sum -c 'no-such-program x'").exits(2).says("not installed");
    place.file("notes.txt", "").judge("run -p sum notes.txt").exits(2).says("no language");
}

#[test]
fn the_environment_is_fixed() {
    needs!("unix");
    let place = Place::with_test("", "C.UTF-8 none 0\n");
    place.file("a.sh", "echo $LANG ${SECRET:-none} $(ls -A | wc -l)");
    Ran::of(place.command("run a.sh").env("SECRET", "1").env("LC_ALL", "C")).exits(0);
}

#[test]
fn flags_may_come_first_and_run_may_be_left_out() {
    needs!("unix");
    let place = sums();
    for arguments in
        ["right.sh", "-p sum right.sh", "-j 1 run right.sh", "--color never list", "--format json list"]
    {
        place.judge(arguments).exits(0).says("sum");
    }
    place.judge("lsit").exits(2).says("list");
}

#[test]
fn a_faulty_setting_names_its_line_and_the_way_out() {
    needs!("unix");
    let place = sums();
    place.file("sum/problem.toml", "title = 'Sum'\ntime_limt = 1\n");
    place.judge("run -p sum right.sh").exits(2).says("problem.toml:2:1").says("did you mean `time_limit`?");
    for slip in ["tolerance = 1e6", "time_limit = 2000", "memory_limit = 0"] {
        place.file("sum/problem.toml", slip).judge("list").exits(2).says("problem.toml:1:").says("help: ");
    }
}

#[test]
fn a_problems_settings_are_never_passed_over_in_silence() {
    needs!("unix");
    let place = sums();
    place.file("sum/Problem.toml.txt", "points = 7").judge("run -p sum right.sh").exits(2).says("rename");
    place.file("sum/problem.toml", "points = 7").file("sum/checker.py", "");
    let ran = place.judge("run -p sum/tests right.sh --format json").exits(0).says("checker is not used");
    assert_eq!(ran.first()["score"], 7.0);
}

#[test]
fn a_group_is_chosen_by_its_name() {
    needs!("unix");
    let place = sums();
    place.file("sum/tests/secret/small/1.in", "0 0").file("sum/tests/secret/small/1.out", "0");
    place.judge("run right.sh -t small").exits(0).says("1 of 1");
}

#[test]
fn a_scratch_input_shows_its_output_and_is_no_fault_when_left_out() {
    needs!("unix");
    let place = sums();
    place.file("sum/tests/mine.in", "4000 321\n");
    for flags in ["", "-t mine"] {
        place.judge(&format!("run right.sh {flags}")).exits(2).says("mine.in").says("output   4321");
    }
    let ran = place.judge("run right.sh -t sample").exits(0);
    assert!(!ran.stdout.contains("4321") && ran.stderr.is_empty(), "{ran:?}");
}

#[test]
fn in_a_flat_contest_folder_each_solution_has_its_own_tests() {
    needs!("unix");
    let place = Place::new();
    place.file("a_1.in", "ab\n").file("a_1.ans", "ab\n").file("b_1.in", "ab\n").file("b_1.ans", "ba\n");
    place.file("a.sh", "cat").file("b.sh", "rev").file("c_1.in", "unanswered\n");
    let ran = place.judge("run a.sh b.sh --format json").exits(0).says("tests named after `a`");
    assert_eq!(ran.first()["score"], 100.0);
    place.judge("run -p . a.sh -t '[ab]*'").exits(1).says("1 of 2");
}

#[test]
fn verbose_shows_all_of_standard_error_even_of_a_passing_test() {
    needs!("unix");
    let place = Place::with_test("", "ok\n");
    place.file("a.sh", "seq -f 'step %g' 9000 >&2; seq -s, 90 >&2; echo ok");
    assert!(!place.judge("run a.sh").exits(0).stdout.contains("step"));
    let ran = place.judge("run a.sh -v").exits(0).says(",89,90");
    assert_eq!(ran.stdout.matches("step").count(), 9000);
}

#[test]
fn the_help_fits_one_screen_and_names_every_flag() {
    let place = Place::new();
    let help = place.judge("run --help").exits(0).stdout;
    assert!(help.lines().count() <= 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    let flags = |text: &str| {
        let words = text.split([' ', ',', '.', '\n']).filter(|word| word.starts_with("--"));
        words.map(String::from).collect::<std::collections::BTreeSet<_>>()
    };
    let completions = place.judge("completions fish").stdout.replace(" -l ", " --");
    let of_run = completions.lines().filter(|line| line.contains("using_subcommand run\""));
    let of_run: Vec<&str> = of_run.filter_map(|line| line.split(" -d ").next()).collect();
    assert_eq!(flags(&format!("{help} --help")), flags(&of_run.join("\n")));
}
