//! Limits hold for the whole process tree, and the tree ends with its test.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::needs;

/// For the tests that take long: the warm path is tried for only one of the users.
fn few_settings() -> impl Iterator<Item = Setting> {
    cold_and_warm(main_settings()).into_iter().filter(|setting| !setting.warm || setting.user.is_none())
}

/// Each way to use too much gets `verdict`. The same with a small amount is accepted.
fn check(limits: &str, ways: &[(&str, u32, u32, &str)]) {
    let place = Place::new();
    build(&place, "glutton");
    place.file("problem.toml", limits);
    let mut expected = Vec::new();
    for (index, (way, little, much, verdict)) in ways.iter().enumerate() {
        add_test(&place, &format!("{index}-{way}-little"), &format!("{way} {little}"), "done\n");
        add_test(&place, &format!("{index}-{way}-much"), &format!("{way} {much}"), "done\n");
        expected.extend(["AC", verdict]);
    }
    for setting in few_settings() {
        let glutton = setting.solution(&place, "../glutton");
        let result = setting.judge(&place, &format!("run {glutton} -j 4 --format json")).first();
        assert_eq!(verdicts(&result["tests"]), expected, "{result:#}");
    }
}

#[test]
fn time_counts_in_every_thread_and_child() {
    needs!("c");
    let ways =
        ["threads", "children", "session", "unreaped", "brief-unreaped"].map(|way| (way, 20, 1200, "TLE"));
    check("time_limit = '200ms'\nwall_limit = '20s'", &ways);
}

#[test]
fn memory_counts_wherever_it_is_kept_but_only_once() {
    needs!("c");
    let ways =
        ["heap", "heaps", "heaps-behind-mappings", "shared", "headless"].map(|way| (way, 16, 160, "MLE"));
    let files = ["files", "unnamed-files"].map(|way| (way, 8, 60, "MLE"));
    check("memory_limit = 48", &[&ways[..], &files, &[("forked-heap", 24, 96, "MLE")]].concat());
}

#[test]
fn the_folder_and_the_processes_are_capped() {
    needs!("c");
    let ways = [("files", 8, 100, "OLE"), ("unnamed-files", 8, 100, "OLE"), ("processes", 50, 400, "RE")];
    check("time_limit = 5", &[&ways[..], &[("deep-folders", 100, 12_000, "OLE")]].concat());
}

#[test]
fn a_program_that_is_costly_to_measure_changes_no_later_figure() {
    needs!("c");
    let place = Place::new();
    build(&place, "glutton");
    place.file("problem.toml", "time_limit = 30");
    for (name, arguments) in
        ["heap 0", "mappings 24000", "heap 0", "long-names 9000", "heap 0"].iter().enumerate()
    {
        add_test(&place, &name.to_string(), arguments, "done\n");
    }
    for setting in few_settings() {
        let glutton = setting.solution(&place, "../glutton");
        let result = setting.judge(&place, &format!("run {glutton} -j 1 --format json")).first();
        assert_eq!(verdicts(&result["tests"]), ["AC", "RE", "AC", "AC", "AC"], "{result:#}");
        let memory = |index: usize| result["tests"][index]["memory_kib"].as_u64().unwrap();
        // The launcher's code for measuring is loaded once, and takes about 2 MiB where it is not optimised.
        assert!(memory(2).max(memory(4)) < memory(0) + 4096, "{result:#}");
    }
}

/// A script that leaves a process behind in a session of its own, and the mark of that process.
fn leaver(then: &str) -> (Place, String) {
    let (place, mark) = (Place::with_test("", ""), format!("25.{:09}", fastrand::u32(..1_000_000_000)));
    place
        .file("a.sh", format!("(setsid sleep {mark} &); sleep 0.1; {then}"))
        .file("problem.toml", "wall_limit = 20");
    (place, mark)
}

#[test]
fn nothing_outlives_its_test() {
    for setting in cold_and_warm(settings_with_limits()) {
        let (place, mark) = leaver("");
        setting.judge(&place, &format!("run {}", setting.solution(&place, "a.sh"))).exits(0);
        assert!(!is_running(&mark));
    }
}

#[test]
fn nothing_outlives_the_judge() {
    for setting in cold_and_warm(main_settings()) {
        for (signal, code) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
            let (place, mark) = leaver("sleep 15");
            let temporary = place.path("../tmp");
            std::fs::create_dir(&temporary).unwrap();
            let mut command = setting.command(&place, &format!("run {}", setting.solution(&place, "a.sh")));
            command.env_remove("JUDGE_LOG");
            let judge = command.env("TMPDIR", &temporary).stdout(Stdio::piped()).spawn().unwrap();
            assert!(comes_true(|| is_running(&mark)), "the process that must end never began");
            kill_process(Pid::from_child(&judge), signal).unwrap();
            let output = judge.wait_with_output().unwrap();
            assert_eq!((output.status.code(), output.stdout.len()), (code, 0));
            assert!(
                if code.is_some() { !is_running(&mark) } else { comes_true(|| !is_running(&mark)) },
                "{setting:?}"
            );
            let files = || {
                walkdir::WalkDir::new(&temporary)
                    .min_depth(if code.is_some() { 1 } else { 2 })
                    .into_iter()
                    .count()
            };
            assert!(comes_true(|| files() == 0), "{setting:?}");
        }
    }
}
