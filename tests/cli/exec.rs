//! `judge exec`: a program on the user's own streams.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::needs;
use crate::run::sums;
use crate::support::*;

#[test]
fn nothing_is_cut_and_the_exit_code_is_the_programs() {
    needs!("unix");
    let place = Place::new();
    place.file("a.sh", "cat /dev/stdin; seq 30000; seq 30000 >&2; exit 7").file("my.txt", "first\n");
    let ran = Ran::of(place.command("exec a.sh").stdin(File::open(place.path("my.txt")).unwrap())).exits(7);
    assert_eq!(ran.stderr.lines().count(), 30_000);
    assert_eq!(ran.stdout, format!("first\n{}", ran.stderr));
    place.file("b.sh", "kill -SEGV $$").judge("exec b.sh").exits(139).says("SIGSEGV");
    place.file("c.sh", "if").judge("exec c.sh").exits(2).says("does not compile");
    place.file("d.sh", "for ((i = 0; i < 9000000; i++)); do :; done");
    place.judge("exec d.sh --time-limit 50ms").exits(137).says("CPU time, over the limit of 50 ms");
}

#[test]
fn a_person_can_play_the_interactor_for_longer_than_the_limits() {
    needs!("unix");
    let place = Place::with_test("", "");
    place.file("problem.toml", "time_limit = '50ms'\nwall_limit = '100ms'\ninteractor.source = 'ask.sh'");
    place.file("ask.sh", "").file("a.sh", "echo '? 5'; read reply; sleep 0.3; echo \"! $reply\"");
    let mut judge = place.command("exec a.sh").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut keyboard = judge.stdin.take().unwrap();
    let mut screen = BufReader::new(judge.stdout.take().unwrap()).lines();
    assert_eq!(screen.next().unwrap().unwrap(), "? 5");
    keyboard.write_all(b"yes\n").unwrap();
    assert_eq!(screen.next().unwrap().unwrap(), "! yes");
    assert!(judge.wait().unwrap().success());
    place.judge("exec a.sh -t 1").exits(2).says("play the interactor");
}

#[test]
fn a_test_is_fed_as_the_problem_would_feed_it() {
    needs!("unix");
    let place = sums();
    let printed = |arguments: &str| place.judge(arguments).exits(0).stdout;
    place.file("sum/tests/mine.in", "40 2\n");
    assert_eq!([printed("exec right.sh -t sample/1"), printed("exec right.sh -t mine")], ["3\n", "42\n"]);
    assert_eq!(printed("exec right.sh -t ./sum/tests/mine.in"), "42\n");
    place.judge("exec right.sh -t secret").exits(2).says("secret/2, secret/10");
    place.judge("exec right.sh -t none").exits(2).says("no test matches");
    place.file("sum/problem.toml", "input_file = 'a.in'\noutput_file = 'a.out'");
    place.file("files.sh", "rev a.in > a.out");
    assert_eq!(printed("exec files.sh -t sample/1"), "2 1\n");
}

#[test]
fn the_answers_stay_out_of_reach() {
    needs!("sandbox");
    let place = sums();
    place.file("peek.sh", format!("cat '{}'", place.path("sum/tests/sample/1.out").display()));
    assert_eq!(place.judge("exec peek.sh -t sample/1").exits(1).stdout, "");
}

#[test]
fn the_debugger_stops_at_the_crash_on_that_test() {
    needs!("linux", "c", "gdb");
    let place = Place::with_test("41\n", "");
    let source = "#include <stdio.h>\nint main(void) {\n  int n, *p = 0;\n  scanf(\"%d\", &n);\n  *p = n;\n}";
    place.file("a.c", source).file("../commands", "print n + 1\n");
    let commands = File::open(place.path("../commands")).unwrap();
    let ran = Ran::of(place.command("exec a.c -t 1 --gdb").stdin(commands));
    ran.says("unconfined").says("a.c:5").says("*p = n;").says("$1 = 42");
    let ran = Ran::of(place.command("exec a.c --gdb").stdin(File::open(place.path("1.in")).unwrap()));
    ran.says("< .input").says("a.c:5");
    place.file("b.sh", "").judge("exec b.sh --gdb").exits(2).says("machine code");
}
