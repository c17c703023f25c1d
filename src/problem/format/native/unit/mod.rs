//! The `[unit]` table of `problem.toml`.

mod doctest;
mod files;
mod nbgrader;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use globset::{GlobBuilder, GlobSet};

use super::manifest::{Manifest, Submit, Unit};
use crate::build::{Framework, Recipe, ReportFormat, Subjects, Suite, SuiteFile};
use crate::language::Source;
use crate::problem::config::{Document, Settings};
use crate::problem::unit::Weight;
use crate::problem::{
    Parts, Role, Secrets, Streams, Task, Test, TimeLimit, UNIT_LIST, UnitList, UnitTests, folder,
};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::path::stem;
use crate::support::text;
use crate::support::units::Size;

/// What nbgrader gives a cell.
const CELL_TIME: Duration = Duration::from_secs(30);

/// Of a kit's list of tests, which `export` writes and no person.
const LIST_LIMIT: Size = Size::mib(128);

/// Also tells the problem what its tests need of a submission.
pub fn read(
    table: &Unit,
    problem: &mut Parts,
    manifest: &Manifest,
    settings: &Settings,
    file: &Document,
) -> Result<UnitTests> {
    let framework = framework(table, file)?;
    check_company(problem, &framework, manifest, file)?;
    let (mut public, mut hidden) = files::find(table, &framework, problem, file)?;
    if framework == Framework::Nbgrader {
        (public, hidden) = split_notebooks([public, hidden].concat(), problem, settings, file)?;
    }
    for file in public.iter_mut().chain(&mut hidden).filter(|file| file.holds_tests) {
        if framework == Framework::Doctest && framework.may_hold_tests(&file.name) {
            let source = text::decode(&file.read()?).text.replace("\r\n", "\n");
            file.content = Some(doctest::examples_of(&source).into_bytes().into());
        }
    }
    let mut given_list = None;
    if reference(problem).is_none() {
        if !problem.root.join(UNIT_LIST).exists() {
            let error =
                Diagnostic::new("unit tests need a reference solution, from which their list is taken");
            return Err(
                file.locate(error.help("put one in solutions/accepted/, or set `reference`"), &["unit"])
            );
        }
        let list = read_list(&problem.root.join(UNIT_LIST))?;
        problem.requirements.modules = list.modules;
        given_list = Some(list.tests);
    }
    if let Some(language) = framework.language() {
        problem.requirements.languages = vec![language.to_owned()];
    }
    problem.requirements.is_library = !problem.tests.iter().any(Test::is_pair);

    let libraries = libraries(&framework, &problem.root)?;
    let suite = Suite {
        framework: framework.clone(),
        is_public: false,
        files: Vec::new(),
        libraries,
        subjects: None,
    };
    // Hidden tests may draw on the public files, but not the other way round.
    let is_lent = |file: &&SuiteFile| !(framework.has_tests_in_solution() && file.holds_tests);
    let lent = public.iter().filter(is_lent).map(|file| SuiteFile { holds_tests: false, ..file.clone() });
    let hidden = Suite { files: lent.chain(hidden).collect(), ..suite.clone() };
    let mut suites = vec![Suite { is_public: true, files: public, ..suite }, hidden.clone()];
    suites.retain(|suite| suite.files.iter().any(|file| file.holds_tests));
    if table.submit == Submit::Tests {
        suites = vec![for_students_tests(hidden, problem, file)?];
    } else if suites.is_empty() {
        let help = format!(
            r#"list them as public = ["..."] and hidden = ["..."]; {}"#,
            framework.how_to_write_tests()
        );
        return Err(file.locate(Diagnostic::new("no file of tests is listed").help(help), &["unit"]));
    }
    Ok(UnitTests {
        suites: suites.into_iter().map(Arc::new).collect(),
        weights: weights(table, file)?,
        given_list,
        is_listed: false,
        has_fixed_total: settings.points.is_some(),
    })
}

fn framework(table: &Unit, file: &Document) -> Result<Framework> {
    let refuse = |key: &str, message: &str, help: &str| {
        Err(file.locate(Diagnostic::new(message).help(help), &["unit", key]))
    };
    match (&table.framework, &table.command, table.report) {
        (Some(name), None, None) if table.single.is_none() => {
            Framework::named(name).map_err(|error| file.locate(error, &["unit", "framework"]))
        }
        (Some(_), ..) => refuse(
            "framework",
            "a framework is run in its own way",
            "leave out either this, or `command`, `single` and `report`",
        ),
        (None, Some(command), _) if !command.contains("{report}") => refuse(
            "command",
            "this line does not say where the report goes",
            "have it write the file {report}",
        ),
        (None, Some(command), Some(report @ (ReportFormat::Junit | ReportFormat::Tap))) => {
            Ok(Framework::Command(Arc::new(Recipe::of_command(command, table.single.as_deref(), report))))
        }
        (None, Some(_), _) => {
            refuse("command", "the report has no format", r#"add report = "junit" or report = "tap""#)
        }
        (None, None, _) => {
            let error = Diagnostic::new("nothing says how the tests are run");
            Err(file.locate(error.help(r#"add a `framework`, such as "pytest", or a `command`"#), &["unit"]))
        }
    }
}

/// Refuses the keys that cannot stand beside the table.
fn check_company(problem: &Parts, framework: &Framework, manifest: &Manifest, file: &Document) -> Result<()> {
    let refuse = |message: &str, help: &str| Err(file.locate(Diagnostic::new(message).help(help), &["unit"]));
    if !matches!(&problem.task, Task::Batch(streams) if *streams == Streams::default()) {
        let help = "leave out [interactor], [function], `passes`, `input_file` and `output_file`";
        return refuse("unit tests are a kind of task of their own", help);
    }
    if !manifest.group.is_empty() {
        return refuse("unit tests cannot be put in groups", "weight them with `points` under [unit]");
    }
    if let Some(language) = framework.language()
        && manifest.languages.iter().any(|name| name.replace("pypy", "python") != language)
    {
        let error = Diagnostic::new(format!("these unit tests can only be run on {language}"));
        return Err(file.locate(error.help("leave this key out"), &["languages"]));
    }
    Ok(())
}

fn libraries(framework: &Framework, root: &Path) -> Result<Vec<PathBuf>> {
    if let Some(recipe) = framework.recipe() {
        return Ok(recipe
            .installed
            .iter()
            .map(|name| root.join(name))
            .filter(|path| path.is_dir())
            .collect());
    }
    let mut jars = Vec::new();
    for place in ["lib", "include/java"] {
        let entries = folder::list(&root.join(place))?.into_iter();
        jars.extend(entries.filter(|entry| entry.name.ends_with(".jar")).map(|entry| entry.path));
    }
    Ok(jars)
}

/// The public and the hidden files, once the source notebook is split into its tests and the reference.
fn split_notebooks(
    files: Vec<SuiteFile>,
    problem: &mut Parts,
    settings: &Settings,
    file: &Document,
) -> Result<(Vec<SuiteFile>, Vec<SuiteFile>)> {
    let (notebooks, mut data): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.holds_tests);
    let mut public = Vec::new();
    let mut hidden = Vec::new();
    let mut manual = Vec::new();
    let mut source = None;
    for notebook in &notebooks {
        let read = nbgrader::read(notebook)?;
        if (read.public.is_some() || read.hidden.is_some()) && source.replace(&notebook.path).is_some() {
            let error = Diagnostic::new("more than one of these notebooks has tests");
            return Err(file.locate(error.help("make each notebook a problem of its own"), &["unit"]));
        }
        read.add_data(notebook, &mut data, &Secrets::of(problem));
        public.extend(read.public);
        hidden.extend(read.hidden);
        manual.extend(read.manual);
    }
    for file in data {
        if file.is_public { public.push(file) } else { hidden.push(file) }
    }
    // A kit's notebook has only the tests.
    if reference(problem).is_none() && !problem.root.join(UNIT_LIST).exists() {
        problem.jury.reference = source.map(Source::at);
    }
    if problem.manual.is_empty() {
        problem.set_aside_for(manual);
    }
    if settings.time_limit.is_none() {
        problem.limits.time = TimeLimit::Fixed(CELL_TIME);
    }
    Ok((public, hidden))
}

/// The solutions are now what is tested, and so none of them is judged as a submission.
fn for_students_tests(helpers: Suite, problem: &mut Parts, file: &Document) -> Result<Suite> {
    let refuse = |message: &str, help: &str| {
        Err(file.locate(Diagnostic::new(message).help(help), &["unit", "submit"]))
    };
    if helpers.framework.has_tests_in_solution()
        || helpers.framework.language().is_none()
        || !problem.requirements.is_library
    {
        let help = "choose a framework with files of tests, such as pytest or junit, and have no pairs";
        return refuse("students cannot write the tests of this problem", help);
    }
    let mut faults = Vec::new();
    for solution in problem.jury.solutions.iter().filter(|solution| solution.label == "wrong_answer") {
        faults.extend(solution.source.path().map(|path| (stem(path).to_owned(), path.to_owned())));
    }
    let Some(reference) = reference(problem).and_then(Source::path).filter(|_| !faults.is_empty()) else {
        return refuse(
            "there is no fault for the students' tests to catch",
            "put faulty solutions in solutions/wrong_answer/",
        );
    };
    let subjects = Subjects { reference: reference.to_owned(), faults };
    problem.origin.secrets.push(subjects.reference.clone());
    problem.origin.listed.push((subjects.reference.clone(), Role::Solution));
    problem.jury.reference = None;
    problem.jury.solutions.clear();
    problem.requirements.is_tests = true;
    let parts = folder::files_under(&subjects.reference).into_iter().chain([subjects.reference.clone()]);
    problem.requirements.subjects =
        parts.filter(|path| path.is_file()).map(|path| stem(&path).to_owned()).collect();
    let files = helpers.files.iter().map(|file| SuiteFile { holds_tests: false, ..file.clone() }).collect();
    Ok(Suite { files, subjects: Some(subjects), ..helpers })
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
