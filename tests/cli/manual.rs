//! The manual says what is so: its examples are real, its links lead somewhere, and its schemas are current.

use std::path::PathBuf;

use crate::needs;
use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths =
        docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([repository("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// A line that starts with `$ ` in a `console` block, and the lines under it.
struct Example<'a> {
    command: &'a str,
    shown: String,
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples: Vec<Example> = Vec::new();
    let mut is_console = false;
    for line in page.lines() {
        if let Some(language) = line.strip_prefix("```") {
            is_console = language == "console";
        } else if let Some(command) = line.strip_prefix("$ ") {
            assert!(is_console, "this must stand in a `console` block: {line}");
            examples.push(Example { command, shown: String::new() });
        } else if is_console {
            examples.last_mut().expect("a `console` block starts with a command").shown +=
                &format!("{line}\n");
        }
    }
    examples
}

/// Whether the two are the same but for what is measured. A line `...` stands for any number of lines.
fn shows(shown: &str, printed: &str) -> bool {
    let mut pattern = String::new();
    for line in masked(shown).lines() {
        pattern += &if line == "..." { r"(?:.*\n)*".into() } else { regex::escape(line) + r"\n" };
    }
    regex::Regex::new(&format!(r"\A{pattern}\z")).unwrap().is_match(&masked(printed))
}

#[test]
fn only_figures_and_what_is_left_out_may_differ() {
    let printed = "a.c  AC  1.3 ms  4.3 MiB  3/3\nmore\nend\n";
    assert!(shows("a.c  AC  12 ms  14 MiB  3/3\n...\nend\n", printed));
    assert!(!shows("a.c  AC  1.3 ms  4.3 MiB  2/3\n...\n", printed));
    assert!(!shows("...\nmore\n", printed));
}

/// A page's commands run in order, in one shell, in a copy of the checkout. A verdict may be a failure.
/// Where the page shows output, it is all that a terminal would: both streams.
#[test]
fn the_examples_print_what_the_pages_show() {
    needs!("python", "cpp", "java", "sandbox");
    let path =
        format!("{}:{}", PathBuf::from(JUDGE).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let shared = Place::new();
    let mut compared = 0;
    for (page, text) in pages() {
        let examples = examples(&text);
        let mut script = String::from("printed=$PWD/../printed\n");
        for (index, Example { command, .. }) in examples.iter().enumerate() {
            script += &format!("{{ {command}\n}} >\"${{printed}}{index}\" 2>&1\n");
            script += &format!("[ $? -lt 2 ] || {{ cat \"${{printed}}{index}\"; exit 2; }}\n");
        }
        let place = Place::new();
        place.copy("problems", "problems").copy("docs/examples", "docs/examples").file("judge.toml", "");
        let mut shell = place.program("sh");
        shell.args(["-c", &script]).env("PATH", &path).env("JUDGE_CACHE_DIR", shared.cache());
        let ran = Ran::of(&mut shell);
        assert_eq!(ran.code, 0, "{}:\n{}{}", page.display(), ran.stdout, ran.stderr);
        for (index, Example { command, shown }) in examples.iter().enumerate() {
            if !shown.is_empty() {
                let printed = place.read(&format!("../printed{index}"));
                assert!(shows(shown, &printed), "{}: `{command}` prints:\n{printed}", page.display());
                compared += 1;
            }
        }
    }
    assert!(compared >= 5, "only {compared} examples show their output");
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
