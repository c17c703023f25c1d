//! Each shortcut is taken, and changes nothing but the time.

mod java;
mod python;

use serde_json::Value;

use crate::needs;
use crate::support::*;

/// The results without their measurements, and the log.
fn judged(place: &Place, arguments: &str, shortcuts: &str) -> (Value, String) {
    let mut command = place.command(&format!("{arguments} --format json"));
    command.env("JUDGE_SHORTCUTS", shortcuts).env("JUDGE_LOG", "debug");
    // The system's Python is the one that has its libraries.
    let ran = Ran::of(command.env("PATH", format!("/usr/bin:{}", std::env::var("PATH").unwrap())));
    let mut results = ran.json()["results"].take();
    forget_measurements(&mut results);
    (results, ran.stderr)
}

fn forget_measurements(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(forget_measurements),
        Value::Object(fields) => {
            fields.retain(|name, _| !name.ends_with("_ms") && !name.ends_with("_kib"));
            fields.values_mut().for_each(forget_measurements);
        }
        _ => {}
    }
}

/// Requires the same results with the shortcuts as without. Gives them, and the log of the run with the shortcuts.
#[track_caller]
fn both_ways(place: &Place, arguments: &str) -> (Value, String) {
    let (plain, plain_log) = judged(place, arguments, "off");
    assert!(!plain_log.contains("warm process") && !plain_log.contains("compile server"));
    std::fs::remove_dir_all(place.cache()).unwrap();
    let (quick, log) = judged(place, arguments, "on");
    assert!(!log.contains(SHORTCUTS_DIFFER), "{log}");
    for (plain, quick) in plain.as_array().unwrap().iter().zip(quick.as_array().unwrap()) {
        assert!(plain == quick, "without shortcuts: {plain:#}\nwith them: {quick:#}");
    }
    (quick, log)
}

/// Only a sandbox can keep a process warm.
fn is_sandboxed() -> bool {
    !Place::with_test("", "").judge("run -c true").stdout.contains("isolation: limits") || skip("namespaces")
}

#[test]
fn the_setting_turns_them_off_and_the_variable_comes_first() {
    needs!("python", "sandbox");
    let place = Place::with_test("", "");
    place.file("a.py", "pass").file("judge.toml", "problems = '.'\nshortcuts = false");
    let is_warm = |variable| judged(&place, "run -p . a.py", variable).1.contains("hook.py");
    assert_eq!([is_warm(""), is_warm("on")], [false, true]);
    Ran::of(place.command("run -p . a.py").env("JUDGE_SHORTCUTS", "no!")).exits(2).says("`on` or `off`");
}

#[test]
fn go_shares_only_its_standard_library() {
    needs!("go");
    let place = Place::with_test("", "1\n");
    let program =
        |body: &str| format!("package main\nimport \"fmt\"\nfunc main() {{ fmt.Println({body}) }}\n");
    place.file("a.go", program("1")).file("b.go", program("\"word-of-b\"")).file("c.go", program("x"));
    let (results, log) = both_ways(&place, "run -j 1 a.go b.go c.go");
    assert_eq!(verdicts(&results), ["AC", "WA", "CE"]);
    assert_eq!(log.matches("\"-export\"").count(), 2, "it is filled once, and tried once");
    let files = walkdir::WalkDir::new(place.cache()).into_iter().flatten();
    let shared: Vec<_> = files.filter(|file| file.path().to_string_lossy().contains("go-build/")).collect();
    let has_secret = |file: &walkdir::DirEntry| {
        std::fs::read(file.path()).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"word-of-b").is_some())
    };
    assert!(!shared.is_empty() && !shared.iter().any(has_secret));
}
