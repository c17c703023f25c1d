//! A fault of the machine is never a verdict against a program.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::needs;

/// Stops a process that the test has started, and then all below it. Gives their ids.
fn freeze(pid: Pid) -> Vec<Pid> {
    let _ = kill_process(pid, Signal::STOP);
    let threads =
        std::fs::read_dir(format!("/proc/{}/task", pid.as_raw_pid())).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    let children = lists.split_whitespace().filter_map(|child| Pid::from_raw(child.parse().unwrap()));
    [pid].into_iter().chain(children.flat_map(freeze)).collect()
}

/// The arguments that judge `a.sh`.
fn run_script(setting: Setting, place: &Place) -> String {
    format!("run {} --format json", setting.solution(place, "a.sh"))
}

#[test]
fn a_pause_is_not_the_programs_time() {
    for setting in cold_and_warm(main_settings().filter(|setting| setting.user.is_none())) {
        let place = Place::with_test("", "");
        let mark = format!("0.3{:09}", fastrand::u32(..1_000_000_000));
        place.file("a.sh", format!("sleep {mark}; sleep 0.2")).file("problem.toml", "wall_limit = 2");
        let mut command = setting.command(&place, &run_script(setting, &place));
        let judge = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        assert!(comes_true(|| is_running(&mark)));
        let frozen = freeze(Pid::from_child(&judge));
        std::thread::sleep(Duration::from_secs(3));
        for pid in frozen {
            let _ = kill_process(pid, Signal::CONT);
        }
        let results: serde_json::Value =
            serde_json::from_slice(&judge.wait_with_output().unwrap().stdout).unwrap();
        assert_verdict(&results["results"][0], "AC");
    }
}

/// The result of `a.sh`, when `judge` is started by a shell that has run `set_up`.
fn judged_after(setting: Setting, place: &Place, set_up: &str) -> serde_json::Value {
    let script = format!("{set_up} && exec \"$0\" \"$@\"");
    setting
        .run(&mut setting.command_under(place, &["bash", "-c", &script], &run_script(setting, place)))
        .first()
}

#[test]
fn a_low_hard_limit_is_named_and_a_soft_one_is_lifted() {
    let hungry = [
        ("s", 4096, "printf -v signs '! %.0s' {1..150000}; : $(($signs 1))"),
        ("f", 1024, "head -c 2000000 /dev/zero >big"),
        ("n", 100, "for i in $(seq 120); do exec {file}</dev/null || exit; done"),
        ("v", 2_000_000, "dd bs=2100M count=1 status=none </dev/null"),
        ("d", 1_000_000, "dd bs=1100M count=1 status=none </dev/null"),
    ];
    for setting in cold_and_warm(main_settings().filter(|setting| setting.user.is_none())) {
        for (flag, value, script) in hungry {
            let place = Place::with_test("", "");
            place.file("a.sh", script).file("problem.toml", "time_limit = 10");
            let result = judged_after(setting, &place, &format!("ulimit -{flag} {value}"));
            assert_fails(&result, "JE", &format!("raise `ulimit -H -{flag}`"));
            assert_verdict(&judged_after(setting, &place, &format!("ulimit -S -{flag} {value}")), "AC");
        }
    }
}

#[test]
fn asking_for_more_stack_than_the_machine_allows_is_no_failure() {
    let place = Place::with_test("", "");
    place.file("a.sh", "ulimit -s unlimited");
    for setting in cold_and_warm(main_settings()) {
        assert_verdict(&judged_after(setting, &place, "ulimit -s 8192"), "AC");
    }
}

#[test]
fn a_low_limit_on_time_or_processes_is_named() {
    needs!("root");
    // The limit on processes counts all of a user's, so this test has a user to itself.
    let alone = |setting| Setting { user: Some(SOMEBODY + 1), ..setting };
    for setting in cold_and_warm(main_settings().filter(|setting| setting.user.is_some()).map(alone)) {
        let place = Place::with_test("", "");
        place.file("problem.toml", "time_limit = 10").file("a.sh", "while ((SECONDS < 30)); do :; done");
        assert_fails(&judged_after(setting, &place, "ulimit -t 1"), "JE", "raise `ulimit -H -t`");
        place.file("a.sh", "exec sh -c 'for i in $(seq 60); do sleep 9 & done'");
        assert_fails(&judged_after(setting, &place, "ulimit -u 40"), "JE", "raise `ulimit -H -u`");
    }
}

#[test]
fn a_full_disk_is_a_judge_error_and_a_full_allowance_is_a_verdict() {
    needs!("unshare");
    let place = Place::with_test("", "");
    let can_mount = is_root() && Ran::of(place.program("unshare").args(["-m", "true"])).code == 0;
    if !can_mount && !skip("mount") {
        return;
    }
    std::fs::create_dir(place.path("../small")).unwrap();
    let on_disk = main_settings().filter(|setting| setting.level == "landlock" && setting.user.is_none());
    for setting in cold_and_warm(on_disk) {
        let judge = |size: &str, source: &str| {
            place.file("a.sh", source).file("problem.toml", "time_limit = 10");
            let script = format!("mount -t tmpfs -o {size},mode=1777 small $TMPDIR && exec \"$0\" \"$@\"");
            let wrapper = ["unshare", "-m", "sh", "-c", &script];
            let mut command = setting.command_under(&place, &wrapper, &run_script(setting, &place));
            setting.run(command.env("TMPDIR", place.path("../small"))).first()
        };
        let write = |name: &str| format!("head -c 40000000 /dev/zero >{name}");
        let tidy = format!("exec 3>gone; rm gone; {}", write("&3"));
        assert_fails(&judge("size=8m", &tidy), "JE", "the disk had room for only");
        assert_fails(&judge("size=8m", &format!("{}; exit 0", write("a"))), "JE", "free some space");
        assert_fails(&judge("nr_inodes=50", "touch $(seq 99); exit 0"), "JE", "free some space");
        assert_verdict(&judge("size=8m", "echo >little"), "AC");
        assert_verdict(&judge("size=100m", &["a", "b", "c"].map(write).join(";")), "OLE");
        assert_verdict(&judge("size=100m", "echo No space left on device >&2; exit 1"), "RE");
    }
}
