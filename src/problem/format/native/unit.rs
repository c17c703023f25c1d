//! The `[unit]` table of `problem.toml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use walkdir::WalkDir;

use super::manifest::{Manifest, Unit};
use crate::build::{Suite, SuiteFile};
use crate::language::Source;
use crate::problem::config::{Document, SIZE_LIMIT};
use crate::problem::unit::Weight;
use crate::problem::{Parts, Streams, Task, Test, UNIT_LIST, UnitList, UnitTests, folder};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text;

/// Refuses the keys that cannot stand beside it.
pub fn check_company(problem: &Parts, manifest: &Manifest, file: &Document) -> Result<()> {
    let refuse = |message: &str, help: &str| Err(file.locate(Diagnostic::new(message).help(help), &["unit"]));
    if !matches!(&problem.task, Task::Batch(streams) if *streams == Streams::default()) {
        let help = "leave out [interactor], [function], `passes`, `input_file` and `output_file`";
        return refuse("unit tests are a kind of task of their own", help);
    }
    if !manifest.group.is_empty() {
        return refuse("unit tests cannot be put in groups", "weight them with `points` under [unit]");
    }
    let language = manifest.unit.as_ref().map_or("", |unit| unit.framework.language());
    if manifest.languages.iter().any(|name| name.replace("pypy", "python") != language) {
        let error = Diagnostic::new(format!("these unit tests can only be run on {language}"));
        return Err(file.locate(error.help("leave this key out"), &["languages"]));
    }
    if reference(problem).is_none() && !problem.root.join(UNIT_LIST).exists() {
        let help = "put one in solutions/accepted/, or set `reference`";
        return refuse("unit tests need a reference solution, from which their list is taken", help);
    }
    Ok(())
}

/// Also tells the problem what its tests need of a submission.
pub fn read(table: &Unit, problem: &mut Parts, file: &Document) -> Result<UnitTests> {
    let public = files_of(table, "public", &problem.root, file)?;
    let hidden = files_of(table, "hidden", &problem.root, file)?;
    check_names(&public, &hidden, file)?;
    warn_of_unlisted(table, &[&public[..], &hidden].concat(), problem, file)?;
    let mut given_list = None;
    if reference(problem).is_none() {
        let list = read_list(&problem.root.join(UNIT_LIST))?;
        problem.requirements.modules = list.modules;
        given_list = Some(list.tests);
    }
    problem.requirements.languages = vec![table.framework.language().to_owned()];

    problem.requirements.is_library = !problem.tests.iter().any(Test::is_pair);
    let mut libraries = Vec::new();
    for place in ["lib", "include/java"] {
        let entries = folder::list(&problem.root.join(place))?.into_iter();
        libraries.extend(entries.filter(|entry| entry.name.ends_with(".jar")).map(|entry| entry.path));
    }
    let suite = |is_public, files| Suite {
        framework: table.framework,
        is_public,
        files,

        libraries: libraries.clone(),
    };
    // Hidden tests may draw on the public files, but not the other way round.
    let lent = public.iter().map(|file| SuiteFile { holds_tests: false, ..file.clone() });
    let hidden_suite = suite(false, lent.chain(hidden).collect());
    let mut suites = vec![suite(true, public), hidden_suite];
    suites.retain(|suite| suite.files.iter().any(|file| file.holds_tests));
    if suites.is_empty() {
        let error = Diagnostic::new(format!("no `.{}` file of tests is listed", table.framework.extension()));
        return Err(
            file.locate(error.help(r#"list them as public = ["..."] and hidden = ["..."]"#), &["unit"])
        );
    }
    let suites = suites.into_iter().map(Arc::new).collect();
    Ok(UnitTests { suites, weights: weights(table, file)?, given_list, is_listed: false })
}

fn read_list(path: &Path) -> Result<UnitList> {
    serde_json::from_str(&text::read(path, SIZE_LIMIT)?).map_err(|error| {
        Diagnostic::new(format!("this is not a list of unit tests: {error}"))
            .at(path)
            .help("get the kit anew")
    })
}

fn reference(problem: &Parts) -> Option<&Source> {
    let accepted = problem.jury.solutions.iter().find(|solution| solution.is_accepted());
    problem.jury.reference.as_ref().or(accepted.map(|solution| &solution.source))
}

/// The files that the list under `key` names, and the `conftest.py` files that pytest would find for them.
fn files_of(table: &Unit, key: &str, root: &Path, file: &Document) -> Result<Vec<SuiteFile>> {
    let listed = if key == "public" { &table.public } else { &table.hidden };
    let mut names: Vec<PathBuf> = Vec::new();
    for (index, text) in listed.iter().enumerate() {
        let name =
            plain_name(text, root).map_err(|error| file.locate(error, &["unit", key, &index.to_string()]))?;
        let walk = WalkDir::new(root.join(&name)).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !folder::is_ignored(entry.file_name())) {
            let entry = entry.context("read the unit tests", root.join(&name))?;
            if entry.file_type().is_file() {
                names.extend(entry.path().strip_prefix(root).map(Path::to_owned));
            }
        }
        let conftests = name.ancestors().skip(1).map(|above| above.join("conftest.py"));
        names.extend(conftests.filter(|conftest| root.join(conftest).is_file()));
    }
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    let suite_file = |name: PathBuf| SuiteFile {
        holds_tests: table.framework.may_hold_tests(&name),
        path: root.join(&name),
        name,
    };
    Ok(names.into_iter().map(suite_file).collect())
}

fn plain_name(text: &str, root: &Path) -> Result<PathBuf> {
    let Some(name) = folder::inner_path(text) else {
        let error = Diagnostic::new(format!("`{text}` is not inside the problem's folder"));
        return Err(error.help("give the path of a file or a folder from there"));
    };
    let path = root.join(&name);
    if !path.exists() {
        let near = folder::list(path.parent().unwrap_or(root)).unwrap_or_default();
        let error =
            Diagnostic::new(format!("`{text}` is not there")).help("give its path from the problem's folder");
        return Err(
            error.suggest(&folder::name_of(&path), near.iter().take(20).map(|entry| entry.name.as_str()))
        );
    }
    Ok(name)
}

/// A file of tests that is not listed would leave the grades to the others, unnoticed.
fn warn_of_unlisted(table: &Unit, listed: &[SuiteFile], problem: &mut Parts, file: &Document) -> Result<()> {
    for entry in folder::list(&problem.root)? {
        let is_test =
            entry.name.to_lowercase().contains("test") && table.framework.may_hold_tests(&entry.path);
        let is_reference = reference(problem).and_then(Source::path) == Some(&entry.path);
        if is_test && !is_reference && listed.iter().all(|tests| tests.path != entry.path) {
            let warning = Diagnostic::new(format!("`{}` is not listed, so its tests do not run", entry.name));
            problem
                .diagnostics
                .warnings
                .push(file.locate(warning.help("add it to `public` or `hidden`"), &["unit"]));
        }
    }
    Ok(())
}

/// A test is named after its file, without the folder.
fn check_names(public: &[SuiteFile], hidden: &[SuiteFile], file: &Document) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for tests in public.iter().chain(hidden).filter(|file| file.holds_tests) {
        if !seen.insert(tests.name.file_name()) {
            let error = Diagnostic::new(format!("`{}` is listed twice", folder::name_of(&tests.name)));
            return Err(
                file.locate(error.help("list it once, or give the two files different names"), &["unit"])
            );
        }
    }
    Ok(())
}

fn weights(table: &Unit, file: &Document) -> Result<Vec<Weight>> {
    let mut weights = Vec::new();
    for (pattern, &weight) in &table.points {
        let fault = |message: String| file.locate(Diagnostic::new(message), &["unit", "points", pattern]);
        let glob = GlobBuilder::new(pattern).backslash_escape(true).empty_alternates(true).build();
        let glob = glob.and_then(|glob| GlobSet::new([glob])).map_err(|error| fault(error.to_string()))?;
        if !(0.0..=1e6).contains(&weight) {
            return Err(fault(format!("{weight} is not a weight")).help("write a number from 0 to 1000000"));
        }
        let if_unused = fault(format!("no unit test matches `{pattern}`"));
        weights.push(Weight { pattern: pattern.clone(), glob, weight, if_unused });
    }
    Ok(weights)
}
