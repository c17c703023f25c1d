//! What keeps working inside the sandbox.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::needs;

#[test]
fn harmless_calls_work_and_no_program_is_root() {
    needs!("c");
    let place = Place::with_test("7\n", "done\n");
    place.file("a.c", std::fs::read(repository("tests/programs/harmless.c")).unwrap());
    for setting in settings() {
        setting.judge(&place, "run a.c").exits(0);
    }
    place.judge("run a.c --isolation limits").exits(0).says("isolation: limits");
}

#[test]
fn every_installed_language_passes_its_self_test() {
    let installed =
        ["c", "cpp", "rust", "python", "java", "go", "javascript"].into_iter().filter(|it| has(it));
    let names = installed.collect::<Vec<_>>().join(" ");
    for setting in settings().into_iter().filter(|it| it.abi != Some(4)) {
        let findings = setting.judge(&Place::new(), &format!("doctor {names} --format json")).exits(0).json();
        assert_eq!(findings["isolation"], setting.level);
        for language in findings["languages"].as_array().unwrap() {
            // Another user does not have root's own toolchains.
            let excused = setting.user.is_some() && language["status"] == "missing";
            assert!(excused || (language["status"] == "ok" && language["version"].is_string()), "{language}");
        }
    }
}

#[test]
fn a_clean_sanitizer_build_is_accepted() {
    needs!("c");
    let place = Place::with_test("", "1\n");
    place.file(
        "a.c",
        "#include <stdio.h>\n#include <stdlib.h>\nint main() { printf(\"%d\\n\", malloc(9) != 0); }",
    );
    place.file("judge.toml", "problems = '.'\n[languages.c]\ncompile = ['gcc', '-fsanitize=address,undefined', '-o', 'program', '{sources}']");
    Ran::of(place.program("gcc").args(["-fsanitize=address", "a.c", "-o", "ready"])).exits(0);
    for setting in main_settings() {
        setting.judge(&place, "run -p . a.c ready").exits(0);
    }
}

#[test]
fn a_toolchain_under_a_private_home_is_reached_and_left_as_it_was() {
    for setting in main_settings() {
        let place = Place::with_test("", "mine\n");
        place
            .file("../home/kit/bin/say", "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/word\"")
            .file("../home/kit/lib/word", "mine\n");
        place
            .file(
                "judge.toml",
                "problems = '.'\n[languages.say]\nextensions = ['say']\nrun = ['say', '{main}']",
            )
            .file("a.say", "");
        let mode = |name: &str, mode| {
            std::fs::set_permissions(place.path(name), PermissionsExt::from_mode(mode)).unwrap()
        };
        mode("../home/kit/bin/say", 0o755);
        mode("../home", 0o700);
        let judge = |arguments| {
            let mut command = setting.command(&place, arguments);
            let path = format!("{}:/usr/bin:/bin", place.path("../home/kit/bin").display());
            Ran::of(command.env("HOME", place.path("../home")).env("PATH", path)).exits(0)
        };
        judge("run -p . a.say");
        let is_lent = is_root() && setting.user.is_none() && setting.level == "landlock";
        assert_eq!(judge("doctor say --format json").json()["keeps_read_capability"], is_lent, "{setting:?}");
        assert_eq!(place.path("../home").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn an_exposed_path_can_be_read() {
    let place = Place::with_test("", "word\n");
    place
        .file("../data/list", "word\n")
        .file("a.sh", format!("cat {}", place.path("../data/list").display()));
    for setting in main_settings() {
        setting.judge(&place, "run a.sh").exits(1);
        setting.judge(&place, "run a.sh --expose ../data").exits(0);
    }
    place.file("judge.toml", "problems = '.'\nexpose = ['../data']").judge("run -p . a.sh").exits(0);
}
