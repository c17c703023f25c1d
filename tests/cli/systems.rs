//! The portable runner, which these tests choose on Linux too, and what differs from one system to the next.

use std::collections::HashSet;
use std::io::Write;
use std::time::Duration;

use serde_json::Value;

use crate::grade::{RIGHT, WRONG, class};
use crate::needs;
use crate::support::*;

fn portable(place: &Place, arguments: &str) -> Ran {
    Ran::of(place.program(JUDGE).args(arguments.split(' ')).env("JUDGE_RUNNER", "portable"))
}

fn solve(place: &Place, name: &str, source: &str) -> Value {
    portable(place.file(name, source), &format!("run {name} --format json")).first()
}

/// A Python program that starts another, and then does `rest`.
fn parent_of(child: &str, rest: &str) -> String {
    format!(
        "import subprocess, sys, time\nchild = subprocess.Popen([sys.executable, '-c', {child:?}])\n{rest}"
    )
}

#[test]
fn it_says_that_it_confines_nothing_and_grades_only_when_asked() {
    needs!("python");
    let place = class(1, &[("al.py", RIGHT)]);
    let ran = portable(&place, "run -p double class/al.py --format json").exits(0);
    let ran = ran.says("a program can read the answers").says("WSL 2").says("`--isolation limits` silences");
    assert_eq!(ran.json()["isolation"], "limits");
    portable(&place, "run -p double class/al.py --isolation landlock")
        .exits(2)
        .says("`landlock` is not available");
    portable(&place, "grade class -p double --out out").exits(2).says("WSL 2").says("--isolation limits");
    assert!(!place.path("out/grades.csv").exists());
    let asked = portable(&place, "grade class -p double --out out --isolation limits").exits(0);
    assert!(!asked.stderr.contains("not available") && !asked.stderr.contains("confined"), "{asked:?}");
    Ran::of(place.command("doctor").env("JUDGE_RUNNER", "other")).exits(2).says("JUDGE_RUNNER");
}

/// The other tests of these kinds are written for the shell, and so are not run on Windows.
#[test]
fn checkers_interactors_passes_and_generators_work_with_only_python() {
    needs!("python");
    let place = Place::new();
    for kind in ["checker-icpc", "checker-testlib", "interactive", "multi-pass"] {
        portable(place.copy(&format!("docs/examples/{kind}"), kind), &format!("verify -p {kind}")).exits(0);
    }
    let waiting = solve(place.copy("docs/examples/interactive", "."), "a.py", "raise SystemExit(5)");
    assert_fails(&waiting, "RE", "code 5");

    let place = Place::with_test("1\n", "1\n");
    place.file("generator.py", "print(2)").file("solutions/accepted/a.py", "print(input())");
    portable(place.file("a.py", "print(1)"), "stress a.py --generator generator.py --save").exits(1);
    portable(&place, "run a.py").exits(1).says("expected 2");
}

#[test]
fn children_count_against_the_limits() {
    needs!("python");
    let place = Place::with_test("", "");
    place.file("problem.toml", "memory_limit = 64\ntime_limit = 1\nwall_limit = 20");
    let hog = parent_of("import time; kept = b'x' * (100 << 20); time.sleep(15)", "child.wait()");
    assert_fails(&solve(&place, "a.py", &hog), "MLE", "64 MiB");
    let files = "for name in 'abc': open(name, 'wb').truncate(30 << 20)";
    assert_fails(&solve(&place, "a.py", files), "OLE", "working folder");

    needs!("cpu-time");
    let spinner = parent_of("import time\nwhile time.process_time() < 5: pass", "time.sleep(15)");
    assert_fails(&solve(&place, "a.py", &spinner), "TLE", "of CPU time");
}

#[test]
fn children_end_with_the_run() {
    needs!("python");
    let place = Place::with_test("", "");
    place.file("problem.toml", "time_limit = 20");
    let log = place.path("../beats");
    let path = format!("log = {log:?}\n");
    let child =
        format!("{path}import time\nfor _ in range(500): open(log, 'a').write('.'); time.sleep(0.02)");
    let parent =
        parent_of(&child, &format!("{path}import os\nwhile not os.path.exists(log): time.sleep(0.01)"));
    assert_verdict(&solve(&place, "a.py", &parent), "AC");
    let beats_after = |pause| {
        std::thread::sleep(Duration::from_millis(pause));
        log.metadata().unwrap().len()
    };
    assert_eq!(beats_after(100), beats_after(400));
}

#[test]
fn a_crash_is_named_as_the_system_names_it() {
    needs!("c");
    let place = Place::with_test("", "");
    let name = if cfg!(windows) { "STATUS_ACCESS_VIOLATION" } else { "SIGSEGV" };
    let crash = solve(&place, "a.c", "int main() { *(volatile int *)8 = 1; }");
    assert_fails(&crash, "RE", &format!("{name} (invalid memory access)"));
    assert_verdict(&solve(place.file("1.rc", "255"), "b.c", "int main() { return -1; }"), "AC");
}

#[test]
fn the_line_ends_that_a_runtime_adds_are_no_fault_even_in_exact_output() {
    needs!("python");
    let place = Place::with_test("", "a\nb\n");
    place.file("problem.toml", "compare = 'exact'");
    place.file("1.after/copy.txt", "c\n").file("1.err", "d\n").file("1.rc", "0");
    let rest = "print('c', file=open('copy.txt', 'w')); import sys; print('d', file=sys.stderr)";
    assert_verdict(&solve(&place, "a.py", &format!("print('a'); print('b'); {rest}")), "AC");
    assert_verdict(&solve(&place, "a.py", &format!("print('a\\r'); print('b'); {rest}")), "WA");

    let binary = Place::with_test("", "a\r\n");
    binary.file("problem.toml", "compare = 'exact'\nbinary = true");
    let writing = |bytes| format!("import sys; sys.stdout.buffer.write(b'{bytes}')");
    assert_verdict(&solve(&binary, "a.py", &writing(r"a\r\n")), "AC");
    assert_verdict(&solve(&binary, "a.py", &writing(r"a\n")), "WA");
}

#[test]
fn what_a_system_lacks_is_refused_by_name() {
    needs!("python");
    let place = Place::with_test("", "1\n");
    assert_fails(
        &solve(place.file("problem.toml", "prompts = 'echo'"), "a.py", "print(1)"),
        "JE",
        "`prompts`",
    );
    place.file("class/al.py", "print(1)");
    portable(&place, "grade class -p . --out ../out --isolation limits").exits(2).says("`prompts`");
    assert!(!place.path("../out").exists());

    let built = solve(place.file("problem.toml", "build = 'true'"), "a.py", "print(1)");
    if cfg!(windows) {
        assert_fails(&built, "JE", "lines for a Unix shell");
    } else {
        assert_verdict(&built, "AC");
    }
}

#[test]
#[cfg(windows)]
fn nothing_is_advised_or_tried_in_place_of_what_windows_lacks() {
    needs!("python");
    let place = Place::with_test("", "1\n");
    let with = |settings: &str| solve(place.file("problem.toml", settings), "a.py", "print(1)");
    assert_fails(
        &with("[[rule]]\nname = 'a'\nno_leaks = true"),
        "JE",
        "`no_leaks` needs Valgrind, which Windows lacks",
    );
    assert_fails(&with("[[rule]]\nname = 'a'\ncommand = 'flake8'"), "JE", "lines for a Unix shell");
    assert_fails(&with("build = 'make'"), "JE", "lines for a Unix shell");
    place.judge("exec a.py").says("lines for a Unix shell");
    place.file("1.run", "./program | sort");
    assert_fails(&with(""), "JE", "lines for a Unix shell");
    place.judge("exec a.py -t 1").says("lines for a Unix shell");
}

#[test]
#[cfg(windows)]
fn paths_are_taken_and_given_as_cmd_spells_them() {
    needs!("python");
    let place = class(2, &[("my work/a.py", "print('Result:', 2 * int(input()))")]);
    let ran = place.judge(r"run -p double -t 'secret\2' 'class\my work\a.py'").exits(1);
    let ran = ran.says(r#"-t secret/2 "class\my work\a.py""#).says("the right answer is there");
    assert!(!ran.stdout.contains("prompts"), "{ran:?}");
}

#[test]
fn no_name_in_a_download_costs_a_student_points() {
    needs!("python");
    let place = class(1, &[]);
    let mut zip = zip::ZipWriter::new(std::fs::File::create(place.path("class.zip")).unwrap());
    let files = [
        (r"al\src\double.py", RIGHT),
        ("C:/bo/double.py", RIGHT),
        ("cy/aux.py", RIGHT),
        ("di/double.py", RIGHT),
        ("di/Double.py", RIGHT),
        ("nul.py", RIGHT),
        ("Eve/a.py", RIGHT),
        ("eve/a.py", WRONG),
        ("con/what?.py", RIGHT),
        ("con/what?.py:Zone.Identifier", ""),
        ("Ian Jr./hw 12:30.py", RIGHT),
        ("fay/aux.py", WRONG),
        ("gus/main.py", "import aux"),
        ("gus/aux.py", RIGHT),
    ];
    for (name, text) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    let grade = || portable(&place, "grade class.zip -p double --out out --isolation limits");
    grade().exits(if cfg!(windows) { 2 } else { 0 });
    let grades = place.read("out/grades.csv");
    let gets = |student: &str, score: &str| grades.contains(&format!("\n{student},{student},{score},"));
    let right = ["al", "bo", "cy", "di", "nul", "Eve", "con", "Ian Jr."];
    assert!(right.iter().all(|student| gets(student, "100")), "{grades}");
    assert!(gets("eve", "0") && gets("fay", "0"), "{grades}");
    if cfg!(windows) {
        assert!(gets("gus", "") && grades.contains("cannot keep the name `aux.py`"), "{grades}");
    } else {
        assert!(gets("gus", "100"), "{grades}");
    }

    let again = grade();
    assert!(!again.stderr.contains("edited") && place.read("out/grades.csv") == grades, "{again:?}");
    assert!(place.path("out/feedback/al.txt").exists());
    for folder in ["out/feedback", "out/sources/double"] {
        let entries = place.path(folder).read_dir().unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().to_ascii_lowercase());
        assert_eq!(HashSet::<_>::from_iter(names).len(), 11, "{folder}");
    }
}

#[test]
#[cfg(windows)]
fn a_sheet_that_is_open_in_a_spreadsheet_is_named_and_kept() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READING_ONLY: u32 = 1;

    needs!("python");
    let place = class(1, &[("al.py", RIGHT)]);
    let grade = "grade class -p double --out out";
    place.judge(grade).exits(0);
    let before = place.read("out/grades.csv");
    place.file("class/bo.py", RIGHT);
    let open =
        std::fs::File::options().read(true).share_mode(SHARE_READING_ONLY).open(place.path("out/grades.csv"));
    place.judge(grade).exits(2).says("grades.csv").says("close the program that has it open");
    assert_eq!(place.read("out/grades.csv"), before);
    drop(open.unwrap());
    place.judge(grade).exits(0);
}
