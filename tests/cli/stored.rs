//! A class's `--out` over time: interruptions, regrading, and other writers.

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::grade::{GRADE, RIGHT, WRONG, class, grades};
use crate::needs;
use crate::support::*;

/// Sixteen runs that take a while, so that a grading can be caught in the middle.
pub fn slow_class() -> Place {
    let slow = |source| format!("import time\ntime.sleep(0.1)\n{source}");
    class(8, &[("al.py", &slow(RIGHT)), ("bo.py", &slow("print(2 * min(int(input()), 6))"))])
}

const SLOW_GRADES: [&str; 2] = ["al,al,100,100,100,,", "bo,bo,71.43,71.43,100,,"];

/// Starts a grading in a process group of its own, and waits for the first result in `out`.
pub fn under_way(place: &Place, arguments: &str, out: &str) -> Child {
    let mut command = place.command(&format!("{arguments} -j 1"));
    let mut child = start_apart(command.stdout(Stdio::null()).stderr(Stdio::null()));
    while !place.path(out).join(".grading/journal").metadata().is_ok_and(|it| it.len() > 0) {
        assert!(child.try_wait().unwrap().is_none(), "the grading has ended");
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

pub fn kill(mut child: Child) {
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
}

fn press_ctrl_c(mut child: Child) {
    interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn an_interrupted_grading_carries_on_to_the_same_grades() {
    needs!("python");
    let ends: &[fn(Child)] = if has("interrupt") { &[press_ctrl_c, kill] } else { &[kill] };
    for end in ends {
        let place = slow_class();
        end(under_way(&place, GRADE, "out"));
        assert!(!place.path("out/grades.csv").exists());
        place.judge(GRADE).exits(0).says("reused");
        assert_eq!(grades(&place), SLOW_GRADES);
    }
}

#[test]
#[cfg(unix)]
fn a_second_grading_leaves_the_first_alone() {
    use rustix::process::{Pid, Signal};
    needs!("python");
    let place = slow_class();
    let mut first = under_way(&place, GRADE, "out");
    let pause = |signal| rustix::process::kill_process(Pid::from_child(&first), signal).unwrap();
    pause(Signal::STOP);
    let second = place.judge(&format!("{GRADE} --fresh"));
    pause(Signal::CONT);
    assert!(first.wait().unwrap().success());
    second.exits(2).says("another `judge`");
    assert_eq!(grades(&place), SLOW_GRADES);
}

#[test]
fn a_full_disk_stops_a_grading_wherever_it_is_and_loses_nothing() {
    needs!("python", "unshare", "sandbox");
    let place = class(30, &[("al.sh", "read n; echo $((2 * n))"), ("bo.sh", "echo 4")]);
    fs::create_dir(place.path("disk")).unwrap();
    let mount = "mount -t tmpfs -o size=4k tmpfs disk";
    let works = |flags: &&str| Ran::of(place.program("unshare").args([flags, "sh", "-c", mount])).code == 0;
    let Some(flags) = ["-m", "-Urm"].into_iter().find(works).or_else(|| skip("namespaces").then_some(""))
    else {
        return;
    };
    // The disk grows until the grading fits.
    let script = format!(
        "{mount}; for size in $(seq 4 8 60) $(seq 68 16 400); do mount -o remount,size=${{size}}k disk; \
         \"$0\" grade class -p double --out disk/out >/dev/null && break; echo $?; done; cp -r disk/out out"
    );
    let ran = Ran::of(place.program("unshare").args([flags, "sh", "-c", &script, JUDGE])).exits(0);
    assert!(ran.stdout.lines().all(|code| code == "2"), "{ran:?}");
    assert_eq!(ran.stderr.matches("free some space").count(), ran.stdout.lines().count(), "{}", ran.stderr);
    ran.says("cannot save the results").says("report.html\n").says("results.json\n").says("60 reused, 0 new");
    assert_eq!(grades(&place), ["al,al,100,100,100,,", "bo,bo,3.45,3.45,100,,"]);
}

#[test]
fn a_regrading_runs_only_what_a_change_affects() {
    needs!("python");
    let place = class(5, &[("al.py", RIGHT), ("bo.py", WRONG), ("cy.py", "print(0)")]);
    let regrade = |flags: &str| place.judge(&format!("{GRADE} {flags}")).exits(0);
    regrade("");
    assert!(!regrade("").says("15 reused, 0 new").stdout.contains("Changed grades"));
    place.file("double/tests/secret/3.out", "9\n");
    regrade("").says("12 reused, 3 new").says("Changed grades\n  al: 100 -> 75\n  bo: 25 -> 50\n");
    place.file("class/cy.py", "print(10)");
    regrade("--format json").says("10 reused, 5 new").says("cy: 0 -> 25");
    place.file("double/problem.toml", "points = 8");
    regrade("").says("15 reused, 0 new").says("al: 75 -> 6");
    let journal = place.read("out/.grading/journal");
    assert_eq!(journal.lines().count(), 15);
    place.file("out/.grading/journal", &journal.replacen('{', "\0", 1)[..journal.len() - 9]);
    regrade("").says("13 reused, 2 new");
    for flags in ["--fresh", "--time-limit 3s", "--time-limit 3s --compare tokens"] {
        assert!(!regrade(flags).stderr.contains("reused"), "{flags}");
    }
    assert_eq!(grades(&place), ["al,al,6,6,8,,", "bo,bo,4,4,8,,", "cy,cy,2,2,8,,"]);
}

#[test]
fn refusals_and_explained_crashes_are_kept_until_their_cause_may_have_gone() {
    needs!("c");
    let program = |head: &str, then: &str| {
        format!(
            "#include <stdio.h>\n{head}\nint main() {{ int n; scanf(\"%d\", &n); {then} printf(\"%d\", 2 * n); }}"
        )
    };
    let crash = program("int *volatile p;", "if (n == 1) *p = 1;");
    let place = class(2, &[("al.c", &crash), ("bo.c", &program("#include \"given.h\"", ""))]);
    let regrade = || place.judge(&format!("{GRADE} --format json")).exits(0);
    let first = regrade();
    assert_eq!(first.verdicts(), ["RE", "CE"]);
    place.file("double/tests/secret/2.in", "2");
    let second = regrade().says("2 reused, 1 new");
    assert_eq!(second.first()["tests"][0], first.first()["tests"][0]);
    assert_eq!(second.json()["results"][1], first.json()["results"][1]);
    place.file("double/include/c/given.h", "");
    assert_eq!(regrade().verdicts(), ["RE", "AC"]);
}

#[test]
fn installing_a_library_reruns_the_failures_alone() {
    needs!("python");
    let place = class(2, &[("al.py", RIGHT), ("bo.py", "import twice")]);
    let prefix = place.path("../prefix");
    let library = prefix.join("lib/python/site-packages");
    fs::create_dir_all(&library).unwrap();
    place.file(
        "judge.toml",
        format!("[languages.python]\nexpose = [{prefix:?}]\nenv.PYTHONPATH = {library:?}"),
    );
    let regrade = |code| place.judge(&format!("{GRADE} --format json")).exits(code);
    assert_eq!(regrade(2).verdicts(), ["AC", "SKIP"]);
    fs::write(library.join("twice.py"), RIGHT).unwrap();
    assert_eq!(regrade(0).says("2 reused, 2 new").verdicts(), ["AC", "AC"]);
}

/// Every path below the current folder, with a file's content.
fn snapshot(place: &Place) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(place.path("")).sort_by_file_name().into_iter().flatten();
    entries.map(|it| (it.path().to_owned(), fs::read(it.path()).ok())).collect()
}

#[test]
fn a_folder_that_is_not_ours_to_write_stays_untouched() {
    let place = class(1, &[("al.py", RIGHT)]);
    place.file("mine/grades.csv", "mine").file("file", "mine").file("other/results.json", "{}");
    place.file("newer/results.json", r#"{"schema": 2}"#).file("newer/.grading/journal", "?");
    place.copy("tests/fixtures/0.1/graded", "ours");
    let before = snapshot(&place);
    let cases = [
        ("grade class -p double --out mine", "did not write"),
        ("grade class -p double --out file", "cannot use the --out folder"),
        ("grade class -p double --out other", "not the results of a class"),
        ("grade class -p double --out newer --fresh", "schema 2"),
        ("grade class -p double --out .", "could be overwritten"),
        ("grade ours/sources -p double --out ours", "could be overwritten"),
        ("grade class -p double --sheet ours/canvas.csv --out ours", "could be overwritten"),
        ("grade absent -p double --out new", "cannot open the submissions"),
        ("merge newer --out new", "schema 2"),
        ("merge ours --out mine", "did not write"),
        ("merge ours --out ours", "could be overwritten"),
    ];
    for (arguments, cause) in cases {
        place.judge(arguments).exits(2).says(cause);
        assert!(snapshot(&place) == before, "{arguments}");
    }
}
