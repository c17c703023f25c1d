//! Packages of ICPC and Kattis, in the legacy format and in 2025-09, with DOMjudge's extensions.

mod aggregated;
mod constants;
mod data;
mod graded;
mod manifest;
mod submissions;
#[cfg(test)]
mod tests;
mod tools;
mod yaml;

use std::path::Path;

use constants::Constants;
use manifest::{Domjudge, Manifest};
use yaml::Yaml;

use super::{Layers, programs, unsupported};
use crate::language::{Languages, Source};
use crate::problem::config::{SIZE_LIMIT, Settings};
use crate::problem::{Checker, Parts, Protocol, Task, TimeLimit, folder};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

const FILE_NAME: &str = "problem.yaml";

pub fn is_package(folder: &Path) -> bool {
    let has = |name: &&str| folder.join(name).exists();
    [FILE_NAME, "domjudge-problem.ini"].iter().any(has)
        || (has(&"data/secret") && [".timelimit", "submissions", "problem_statement"].iter().any(has))
}

/// The format takes a file or a folder with such a name to be absent. Hidden ones are never listed.
fn is_legal_name(name: &str) -> bool {
    !name.starts_with('-')
}

pub fn load(root: &Path, layers: Layers<'_>) -> Result<Parts> {
    let mut warnings = Vec::new();
    let file = Yaml::read(&root.join(FILE_NAME))?;
    let manifest = Manifest::read(&file, &mut warnings)?;
    let domjudge = Domjudge::read(root, &mut warnings)?;
    let own = manifest.settings(&file)?;
    if own.time_limit.zip(domjudge.settings.time_limit).is_some_and(|(own, other)| own != other) {
        let warning = Diagnostic::new("this time limit gives way to the one in DOMjudge's files");
        warnings.push(file.locate(warning, "time_limit"));
    }
    let settings = layers.around_package(&domjudge.settings.over(&own));
    let (margins, derived) = manifest.timing(&file)?;
    let mut problem = Parts::new(root, &settings);
    problem.title = manifest.title().or(domjudge.title);
    problem.diagnostics.warnings = warnings;
    problem.limits.margins = margins;
    problem.limits.tools = manifest.tool_limits(&file)?;
    problem.toolchain.prefers_pypy = true;
    problem.toolchain.prefers_cpp23 = true;
    problem.judging.hides_judge_messages = true;

    let languages = layers.languages()?;
    read_programs(&mut problem, &manifest, &file, &languages)?;
    if let Some(error) = domjudge.special.filter(|_| !problem.judges_by_program()) {
        return Err(error);
    }
    let constants = Constants::new(&manifest.constants);
    read_tests(&mut problem, &manifest, &constants, &settings, &languages)?;
    submissions::read(&mut problem, manifest.is_legacy())?;
    constants.apply(&mut problem, layers)?;

    if settings.time_limit.is_none() && problem.jury.solutions.iter().any(|solution| solution.sets_time_limit)
    {
        problem.limits.time = derived;
    } else if settings.time_limit.is_none() {
        let limit = layers.defaults.time_limit.unwrap_or(std::time::Duration::from_secs(10));
        let message = "this package has no time limit, and no accepted submission to derive one from";
        let help = format!("{} s is used; choose another with --time-limit", limit.as_secs_f64());
        problem.diagnostics.warnings.push(Diagnostic::new(message).at(root).help(help));
        problem.limits.time = TimeLimit::Fixed(limit);
    }
    let statements = ["statement", "problem_statement", "problem.pdf", "problem.html", "problem.txt"];
    problem.origin.statement = statements.iter().map(|name| root.join(name)).find(|path| path.exists());
    Ok(problem)
}

fn read_tests(
    problem: &mut Parts,
    manifest: &Manifest,
    constants: &Constants,
    settings: &Settings,
    languages: &Languages,
) -> Result<()> {
    let path = problem.root.join("data");
    let mut reader = data::Reader {
        problem,
        constants,
        flags: manifest.validator_flags.as_ref().map_or(&[], |flags| &flags.all),
        is_legacy: manifest.is_legacy(),
        comparison: settings.chooses_comparison().then(|| settings.comparison()),
        entries_seen: 0,
        tests_seen: 0,
    };
    let data = reader.folder(&path, "", &manifest.grading.clone().unwrap_or_default())?;
    let points = settings.points.unwrap_or(100.0);
    if manifest.is_legacy() || data.uses_legacy_grading() {
        graded::arrange(problem, &data, manifest, languages, points)?;
    } else {
        aggregated::arrange(problem, &data, manifest.says("scoring"), points)?;
    }
    // A group with no tests would be accepted, or lost, whatever the submission does.
    let is_empty = |group: &&crate::problem::Group| group.listed && group.members.is_empty();
    let empty = problem.scoring.groups.iter().filter(is_empty).map(|group| path.join(&group.name));
    problem
        .diagnostics
        .faults
        .extend(empty.map(|place| Diagnostic::new("this group has no tests").at(place)));
    if problem.tests.is_empty() {
        let fault = Diagnostic::new("this package has no tests").at(&path);
        problem
            .diagnostics
            .faults
            .push(fault.help("they are pairs such as data/secret/1.in and 1.ans; run its generators"));
    }
    problem.origin.secrets.push(path);
    Ok(())
}

fn read_programs(problem: &mut Parts, manifest: &Manifest, file: &Yaml, languages: &Languages) -> Result<()> {
    let root = problem.root.clone();
    if root.join("static_validator").exists() {
        return Err(unsupported("static validation").at(root.join("static_validator")));
    }
    let single = root.join("output_validator");
    let mut parts = folder::list(&single)?;
    parts.retain(|part| tools::can_run(&part.path, languages));
    let mut validators = match &parts[..] {
        // One in a language that we lack must fail to build, or the default validator would judge in its place.
        [] if !programs(&single)?.is_empty() => vec![single],
        [] => tools::in_folder(problem, "output_validators", languages)?,
        [only] if only.is_folder => vec![only.path.clone()],
        _ => vec![single],
    };
    let is_needed = ["custom", "interactive", "multi-pass"].into_iter().find(|word| manifest.says(word));
    let key = if manifest.is_legacy() { "validation" } else { "type" };
    if let (Some(word), []) = (is_needed, &validators[..]) {
        let error = Diagnostic::new(format!("`{word}` needs an output validator, and the package has none"));
        let place = if manifest.is_legacy() { "output_validators/" } else { "output_validator/" };
        return Err(file.locate(error.help(format!("put it in {place}")), key));
    } else if manifest.is_legacy() && is_needed.is_none() {
        let unused =
            Diagnostic::new("this validator is not used: problem.yaml does not say `validation: custom`");
        problem.diagnostics.warnings.extend(validators.drain(..).map(|path| unused.clone().at(path)));
    } else if manifest.says("interactive") && validators.len() > 1 {
        return Err(
            Diagnostic::new("an interactive problem has only one output validator").at(&validators[1])
        );
    }
    problem.judging.checkers.extend(
        validators.into_iter().map(|path| Checker { source: Source::at(path), protocol: Protocol::Icpc }),
    );
    let interactor = problem.judging.checkers.pop_if(|_| manifest.says("interactive"));
    problem.task =
        interactor.map_or_else(|| problem.task.clone(), Task::Interactive).in_passes(manifest.passes());

    for name in ["input_validators", "input_format_validators"] {
        let validators = tools::in_folder(problem, name, languages)?;
        problem.jury.validators.extend(validators.into_iter().map(Source::at));
    }
    for entry in folder::list(&root.join("include"))?.into_iter().filter(|entry| entry.is_folder) {
        problem.requirements.includes.push((language(&entry.name), entry.path));
    }
    Ok(())
}

/// Our name for one of the format's languages.
fn language(code: &str) -> String {
    match code {
        "python3" | "python3numpy" => "python",
        "cppgmp" => "cpp",
        "cgmp" => "c",
        "bash" => "shell",
        same => same,
    }
    .to_owned()
}

/// Python 2 goes by its own name, so that it is never run as Python 3 and blamed for failing.
fn python2(path: &Path) -> Option<String> {
    let shebang = || text::read(path, SIZE_LIMIT).ok()?.lines().next()?.strip_prefix("#!").map(String::from);
    let extension = path.extension()?;
    (extension == "py2" || (extension == "py" && shebang()?.contains("python2")))
        .then(|| "python2".to_owned())
}
