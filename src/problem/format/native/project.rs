//! The keys `languages`, `files`, `build` and `run`.

use std::path::PathBuf;

use super::manifest::Manifest;
use crate::language::unknown_placeholder;
use crate::problem::config::Document;
use crate::problem::format::Layers;
use crate::problem::{NeededProgram, Parts, folder};
use crate::submission::ShellLine;
use crate::support::diagnostic::{Diagnostic, Result};

pub fn read(problem: &mut Parts, manifest: &Manifest, file: &Document, layers: Layers) -> Result<()> {
    if !manifest.languages.is_empty() {
        let known = layers.languages()?;
        for (index, name) in manifest.languages.iter().enumerate() {
            known.named(name).map_err(|error| file.locate(error, &["languages", &index.to_string()]))?;
        }
        problem.requirements.languages.clone_from(&manifest.languages);
    }
    for (index, text) in manifest.files.iter().enumerate() {
        let name = file_name(text).map_err(|error| file.locate(error, &["files", &index.to_string()]))?;
        problem.requirements.files.push(name);
    }
    if let Some(text) = &manifest.build {
        if manifest.unit.is_some() || manifest.function.is_some() {
            let error = Diagnostic::new("unit tests and functions are built by `judge` itself");
            return Err(file.locate(error.help("leave this key out"), &["build"]));
        }
        problem.requirements.build = Some(shell_line(problem, text, file, &["build"])?);
    }
    if let Some(text) = &manifest.run {
        problem.requirements.run = Some(run_words(text).map_err(|error| file.locate(error, &["run"]))?);
        if let Some(name) = problem.requirements.interpreter().map(str::to_owned) {
            need(problem, &name, file, &["run"]);
        }
    }
    Ok(())
}

/// Checks the line under `keys`, and notes the programs that it needs.
pub fn shell_line(problem: &mut Parts, text: &str, file: &Document, keys: &[&str]) -> Result<ShellLine> {
    words(text).map_err(|error| file.locate(error, keys))?;
    let bare = text.replace("{sources}", "").replace("{main}", "").replace("${", "");
    if let Some(unknown) = unknown_placeholder(&bare).filter(|_| !text.contains('\'')) {
        let error = Diagnostic::new(format!("unknown placeholder `{unknown}`"));
        return Err(file.locate(error.suggest(unknown, ["{sources}", "{main}"]), keys));
    }
    let line = ShellLine(text.to_owned());
    for name in line.programs() {
        need(problem, name, file, keys);
    }
    Ok(line)
}

pub fn need(problem: &mut Parts, name: &str, file: &Document, keys: &[&str]) {
    let place = file.locate(Diagnostic::new(""), keys);
    problem.toolchain.needed_programs.push(NeededProgram { name: name.to_owned(), place });
}

fn words(text: &str) -> Result<Vec<String>> {
    match shlex::split(text) {
        None => Err(Diagnostic::new("a quote in this command is not closed").help("close it")),
        Some(words) if words.is_empty() => {
            Err(Diagnostic::new("this command is empty").help("leave the key out"))
        }
        Some(words) => Ok(words),
    }
}

fn run_words(text: &str) -> Result<Vec<String>> {
    let words = words(text)?;
    if let Some(operator) =
        words.iter().find(|word| ["|", "||", "&&", ";", "<", ">"].contains(&word.as_str()))
    {
        let error = Diagnostic::new(format!("`run` has no shell to read `{operator}`"));
        return Err(error.help("give a program and its arguments, and put a shell's line in a test's X.run"));
    }
    file_name(&words[0]).map_err(|error| error.help("write `./NAME`, or the name of a program in PATH"))?;
    Ok(words)
}

fn file_name(text: &str) -> Result<PathBuf> {
    let is_one_file = !text.contains(['*', '?']) && !text.ends_with(['/', '\\']);
    match folder::inner_path(text) {
        Some(name) if is_one_file => Ok(name),
        _ => Err(Diagnostic::new(format!("`{text}` is not the name of a file in a submission"))
            .help("write a name such as `wc.c` or `src/wc.c`")),
    }
}
