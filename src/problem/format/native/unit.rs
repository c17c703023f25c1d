//! The `[unit]` table of `problem.toml`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use walkdir::WalkDir;

use super::manifest::{Manifest, Unit};
use crate::build::{Suite, SuiteFile};
use crate::language::Source;
use crate::problem::config::Document;
use crate::problem::secrets::SECRET_FOLDERS;
use crate::problem::unit::Weight;
use crate::problem::{Parts, Role, Secrets, Streams, Task, Test, UNIT_LIST, UnitList, UnitTests, folder};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text;
use crate::support::units::Size;

/// Of a kit's list of tests, which `export` writes and no person.
const LIST_LIMIT: Size = Size::mib(128);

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
    warn_of_unlisted(table, &[&public[..], &hidden].concat(), problem, file)?;
    if let Some(name) = table.public.iter().find(|name| table.hidden.contains(name)) {
        let error = Diagnostic::new(format!("`{name}` is listed twice, as public and as hidden"));
        return Err(file.locate(error.help("list it once; hidden tests get the public files too"), &["unit"]));
    }
    list_roles(table, &public, &hidden, problem);
    let (public, hidden) = sort_out(public, hidden, problem);
    check_names(&public, &hidden, file)?;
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

/// Tells the list of secrets what the table says.
fn list_roles(table: &Unit, public: &[SuiteFile], hidden: &[SuiteFile], problem: &mut Parts) {
    let root = &problem.root;
    let mut listed = Vec::new();
    for (names, role) in [(&table.hidden, Role::Hidden), (&table.public, Role::Shown)] {
        let names = names.iter().filter_map(|text| folder::inner_path(text));
        listed.extend(names.map(|name| (root.join(name), role)));
    }
    for file in public {
        let is_secret = |above: &&Path| SECRET_FOLDERS.iter().any(|name| above.ends_with(name));
        listed.extend(file.name.ancestors().skip(1).find(is_secret).map(|it| (root.join(it), Role::Hidden)));
    }
    // A link among the hidden files makes a secret of what it leads to.
    let links = hidden.iter().filter(|file| file.path.is_symlink());
    listed.extend(links.map(|file| (file.path.clone(), Role::Hidden)));
    // In a folder that is the reference as a whole, only its name tells a test from the solution.
    let project = reference(problem).and_then(Source::path).filter(|path| path.is_dir());
    let mut tests = Vec::new();
    for file in public.iter().chain(hidden) {
        let inner = project.and_then(|project| file.path.strip_prefix(project).ok());
        if inner.is_some_and(|inner| inner.to_string_lossy().to_lowercase().contains("test")) {
            let holders = listed.iter().rev().filter(|(path, _)| file.path.starts_with(path));
            let role = holders.max_by_key(|(path, _)| path.iter().count()).map_or(Role::Shown, |it| it.1);
            tests.push((file.path.clone(), role));
        }
    }
    listed.extend(tests);
    problem.origin.secrets.extend(hidden.iter().map(|file| file.path.clone()));
    problem.origin.listed = listed;
}

/// The files of each suite. A hidden file is hidden wherever it is listed, and no suite gets a solution or an answer.
fn sort_out(
    mut public: Vec<SuiteFile>,
    mut hidden: Vec<SuiteFile>,
    problem: &Parts,
) -> (Vec<SuiteFile>, Vec<SuiteFile>) {
    let secrets = Secrets::of(problem);
    hidden.extend(public.extract_if(.., |file| secrets.secret(&file.path) == Some(Role::Hidden)));
    public.retain(|file| secrets.secret(&file.path).is_none());
    // Hidden tests may use a tool or an input, where the table names that very file.
    let is_named = |file: &SuiteFile| problem.origin.listed.contains(&(file.path.clone(), Role::Hidden));
    let mut seen: HashSet<PathBuf> = public.iter().map(|file| file.name.clone()).collect();
    hidden.retain(|file| match secrets.secret(&file.path) {
        Some(Role::Solution | Role::Answer) => false,
        Some(Role::Input | Role::Judge | Role::Tool) if !is_named(file) || file.path.is_symlink() => false,
        _ => seen.insert(file.name.clone()),
    });
    (public, hidden)
}

fn read_list(path: &Path) -> Result<UnitList> {
    serde_json::from_str(&text::read(path, LIST_LIMIT)?).map_err(|error| {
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
    let mut seen = HashSet::new();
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
    let mut seen = HashSet::new();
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
