//! The tests that the editor extension cph keeps for `A.cpp`, in `.cph/.A.cpp_HASH.prob`. They are read in place.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::Layers;
use crate::problem::config::Settings;
use crate::problem::{Parts, Test};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::text::{self, escape_line};
use crate::support::units::Size;

const FOLDER: &str = ".cph";
const EXTENSION: &str = "prob";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    name: Option<String>,
    tests: Vec<Case>,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In megabytes.
    memory_limit: Option<f64>,
    #[serde(default)]
    interactive: bool,
    #[serde(default)]
    src_path: PathBuf,
    custom_checker_path: Option<String>,
}

#[derive(Deserialize)]
struct Case {
    input: String,
    output: String,
}

pub fn is_problem(path: &Path) -> bool {
    path.extension() == Some(EXTENSION.as_ref()) && path.is_file()
}

/// The file for this solution, or else for one that differs from it only in its extension.
///
/// The hash in the name is of the path that the solution had, so a folder that has moved may hold several. The one
/// for the present path counts, or else the latest.
pub fn find(solution: &Path) -> Option<PathBuf> {
    let mut found = Vec::new();
    for entry in solution.with_file_name(FOLDER).read_dir().ok()?.flatten() {
        let path = entry.path();
        if let Some(source) = source_name(&path).filter(|source| source.file_stem() == solution.file_stem()) {
            let is_own = source.file_name() == solution.file_name();
            let is_current = read(&path).is_ok_and(|saved| saved.src_path == solution);
            found.push((is_own, is_current, entry.metadata().and_then(|meta| meta.modified()).ok(), path));
        }
    }
    found.into_iter().max().map(|(.., path)| path)
}

/// The name of the solution that a file is for, without its extension.
pub fn name(file: &Path) -> String {
    escape_line(source_name(file).unwrap_or(file).file_stem().unwrap_or_default().as_encoded_bytes())
}

fn source_name(file: &Path) -> Option<&Path> {
    let stem = file.file_stem().filter(|_| file.extension() == Some(EXTENSION.as_ref()))?.to_str()?;
    let (name, _hash) = stem.strip_prefix('.')?.rsplit_once('_')?;
    Some(Path::new(name))
}

fn read(file: &Path) -> Result<Saved> {
    serde_json::from_str(&text::read(file, Size::mib(256))?).map_err(|error| {
        let message = format!("these tests of cph cannot be read: {}", escape_line(error.to_string()));
        Diagnostic::new(message).at(file).help("fetch the problem again in your editor")
    })
}

pub fn load(file: &Path, layers: Layers<'_>) -> Result<Parts> {
    let file = file.real().context("open the tests", file)?;
    let saved = read(&file)?;
    if saved.interactive {
        let error = Diagnostic::new("this problem is interactive, and cph keeps no interactor").at(&file);
        return Err(error.help("play the interactor yourself with `judge exec`"));
    } else if saved.custom_checker_path.is_some_and(|path| !path.trim().is_empty()) {
        let error = super::unsupported("a checker that is set in cph").at(&file);
        return Err(error.help("put the tests in a folder, with a [checker] in problem.toml"));
    }
    let positive = |limit: Option<f64>| limit.filter(|limit| (1.0..1e9).contains(limit));
    let own = Settings {
        time_limit: positive(saved.time_limit).map(|limit| Duration::from_millis(limit as u64)),
        memory_limit: positive(saved.memory_limit).map(|limit| Size::mib(limit as u64)),
        ..Settings::default()
    };
    let settings = layers.around(&own);
    let mut problem = Parts::new(file.parent().unwrap_or(&file), &settings);
    problem.title = saved.name;
    problem.origin.shown_root.clone_from(&file);
    let cases = saved.tests.into_iter().map(|case| [case.input, case.output].map(as_typed));
    let mut tests: Vec<Test> = super::saved_tests(&mut problem, "cph", &file, cases.collect())?;
    for test in &mut tests {
        test.comparison = problem.judging.comparison;
    }
    problem.share_by_weight(tests, settings.points.unwrap_or(100.0));
    Ok(problem)
}

/// An output that was left empty in the editor is no answer.
fn as_typed(text: String) -> String {
    if text.trim().is_empty() { String::new() } else { text }
}
