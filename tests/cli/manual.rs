//! The manual says what is so: its commands run, its links lead somewhere, and its schemas are current.

use std::path::PathBuf;

use crate::needs;
use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths =
        docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([repository("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Lines that start with `$ ` run in order, in one shell, in a copy of the checkout. A verdict may be a failure.
#[test]
fn the_commands_that_the_pages_show_run() {
    needs!("python", "cpp", "java", "sandbox");
    let path =
        format!("{}:{}", PathBuf::from(JUDGE).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let (mut count, shared) = (0, Place::new());
    for (page, text) in pages() {
        let commands: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
        let script: String =
            commands.iter().map(|line| format!("{line}\n[ $? -lt 2 ] || exit 2\n")).collect();
        let place = Place::new();
        place.copy("problems", "problems").copy("docs/examples", "docs/examples").file("judge.toml", "");
        let mut shell = place.program("sh");
        let ran =
            Ran::of(shell.args(["-xc", &script]).env("PATH", &path).env("JUDGE_CACHE_DIR", shared.cache()));
        assert_eq!(ran.code, 0, "{}:\n{}", page.display(), ran.stderr);
        count += commands.len();
    }
    assert!(count > 15, "only {count} commands were found");
}

#[test]
fn links_lead_somewhere() {
    for (page, text) in pages() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|it| !it.is_empty() && !it.starts_with("http")) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn the_schemas_are_current() {
    for name in ["workspace", "problem", "results"] {
        let saved = std::fs::read_to_string(repository(&format!("docs/schemas/{name}.json"))).unwrap();
        let printed = Place::new().judge(&format!("schema {name}")).exits(0).stdout;
        assert!(printed == saved, "run `judge schema {name} > docs/schemas/{name}.json`");
    }
}

#[test]
fn help_completions_and_the_man_page_cover_the_commands() {
    let place = Place::new();
    place.judge("--help").exits(0).says("Examples:");
    for arguments in ["completions bash", "completions zsh", "completions fish", "man"] {
        place.judge(arguments).exits(0).says("stress").says("mutants");
    }
}
