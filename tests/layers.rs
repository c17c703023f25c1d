//! The source keeps to the layers that docs/architecture.md draws.

use std::path::{Path, PathBuf};

use regex::Regex;

/// From the top down. The parts of one layer do not use each other.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["marking"],
    &["session", "report", "batch"],
    &["authoring", "grading"],
    &["decoys", "diagnose"],
    &["engine"],
    &["problem"],
    &["build"],
    &["submission"],
    &["language"],
    &["results", "syntax"],
    &["compare", "runner"],
    &["support"],
];

/// Each of the crate's modules with its part, and its code without the comments.
fn modules() -> Vec<(PathBuf, String, String)> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(&source) {
        let path = entry.unwrap().into_path();
        let inner = path.strip_prefix(&source).unwrap().to_owned();
        let part = inner.iter().next().map(Path::new).and_then(Path::file_stem).unwrap_or_default();
        let part = part.to_string_lossy().into_owned();
        // Templates are programs for users, which only pass through as text.
        let is_template = inner.iter().any(|folder| folder == "templates");
        if inner.extension().is_some_and(|end| end == "rs") && !is_template && part != "lib" && part != "main"
        {
            let text = std::fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            found.push((inner, part, code.join("\n")));
        }
    }
    assert!(found.len() > 100, "the source was not found");
    found
}

fn depth(part: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&part))
}

/// The parts that a module names: after `crate::`, in a `crate::{...}`, or after enough `super::` to reach the root.
fn parts_used(path: &Path, code: &str) -> Vec<String> {
    let nesting = path.iter().count() - usize::from(path.ends_with("mod.rs"));
    let pattern = format!(r"(?:crate::|(?:super::){{{nesting},}})(\w+|\{{[^;]*\}})");
    let word = Regex::new(r"(?:^|[{,]\s*)(\w+)").unwrap();
    let mut parts = Vec::new();
    for found in Regex::new(&pattern).unwrap().captures_iter(code) {
        parts.extend(word.captures_iter(&found[1]).map(|name| name[1].to_owned()));
    }
    parts.retain(|part| depth(part).is_some());
    parts
}

#[test]
fn every_way_of_naming_a_part_is_seen() {
    let code = "use crate::cli::Status; use crate::{report, engine::Engine}; super::super::session::open()";
    assert_eq!(parts_used(Path::new("build/java.rs"), code), ["cli", "report", "engine", "session"]);
}

#[test]
fn a_module_uses_only_the_parts_below_its_own() {
    let mut upward = Vec::new();
    for (path, part, code) in modules() {
        let own = depth(&part).unwrap_or_else(|| panic!("`{part}` is in no layer"));
        for used in parts_used(&path, &code) {
            if used != part && depth(&used) <= Some(own) {
                upward.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn only_the_runner_and_support_know_the_system() {
    let system =
        Regex::new(r#"os::(unix|linux|windows|fd)|\b(rustix|libc|signal_hook|windows_sys)::|"/proc\b"#)
            .unwrap();
    let mut places = Vec::new();
    for (path, _, code) in modules().into_iter().filter(|(_, part, _)| part != "runner" && part != "support")
    {
        places.extend(system.find(&code).map(|found| format!("{}: {}", path.display(), found.as_str())));
    }
    assert!(places.is_empty(), "{places:#?}");
}

#[test]
fn the_engine_starts_no_process_itself() {
    for (path, _, code) in modules().into_iter().filter(|(_, part, _)| part == "engine") {
        assert!(!code.contains("process::"), "{} goes round the runner", path.display());
    }
}
