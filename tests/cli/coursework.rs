//! The manual's assignments, as `judge new --kind` starts them.

use crate::needs;
use crate::support::*;

/// Its accepted solution passes, its wrong one fails, and its settings are short.
fn is_sound(flags: &str) {
    let place = Place::new();
    place.judge(&format!("new week-1 {flags}")).exits(0);
    let found = place.judge("verify -p week-1 --format json").exits(0).json();
    let verdicts = verdicts(&found["results"]);
    assert!(verdicts[0] == "AC" && verdicts.iter().any(|verdict| verdict != "AC"), "{found:#}");
    let settings = place.read("week-1/problem.toml");
    assert!(settings.lines().filter(|line| !line.is_empty()).count() <= 10, "{settings}");
}

#[test]
fn prompts() {
    needs!("python", "sandbox");
    is_sound("--kind prompts");
}

#[test]
fn command_line() {
    needs!("python", "unix");
    is_sound("--kind command-line");
}

#[test]
fn unit_tests_in_python() {
    needs!("python", "pytest");
    is_sound("--kind unit");
}

#[test]
fn unit_tests_in_java() {
    needs!("java", "junit5");
    is_sound("--kind unit --language java");
}

#[test]
fn a_project_with_a_makefile() {
    needs!("c", "make", "unix");
    is_sound("--kind project");
}

#[test]
fn rules() {
    needs!("python", "pycodestyle", "unix");
    is_sound("--kind rules");
}
