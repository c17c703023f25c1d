//! Python's frameworks. The tests and the solution are copied side by side, as they lie on a student's machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use serde::Serialize;
use walkdir::WalkDir;

use super::{Driver, Framework, Suite};
use crate::build::notebook::{self, needs_ipython};
use crate::build::program::{WorkingFile, environment};
use crate::build::shortcut::{COPYING, may_be_warm};
use crate::build::{Builder, Program, Purpose};
use crate::language::{Language, Tool};
use crate::runner::WarmStart;
use crate::submission::bundle::Bundle;
use crate::submission::{Notebook, Project};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::slashed;
use crate::support::path::{file_name, stem};
use crate::support::system::SYSTEM;

const DRIVERS: [(&str, &str); 10] = [
    ("judge_doctest.py", include_str!("judge_doctest.py")),
    ("judge_events.py", include_str!("judge_events.py")),
    ("judge_evidence.py", include_str!("judge_evidence.py")),
    ("judge_gradescope.py", include_str!("judge_gradescope.py")),
    ("judge_loading.py", include_str!("judge_loading.py")),
    ("judge_nbgrader.py", include_str!("judge_nbgrader.py")),
    ("judge_pytest.py", include_str!("judge_pytest.py")),
    ("judge_unittest.py", include_str!("judge_unittest.py")),
    notebook::RUNNER,
    COPYING,
];

/// The folder, in the working one, of the files that do not lie under their own names.
const APART: &str = ".apart";

/// The package that a suite may need, and how to get it.
const PYTEST: (&str, &str) =
    ("pytest", "run `pip install pytest`, or on Debian `sudo apt install python3-pytest`");
const GRADESCOPE: (&str, &str) = ("gradescope_utils", "run `pip install gradescope-utils`");

/// What a driver is told of one solution and one suite. Each path starts at the working folder.
#[derive(Default, Serialize)]
struct Job {
    /// The files that hold tests, and all the teacher's sources.
    files: Vec<String>,
    sources: Vec<String>,
    /// The modules that the tests import, and the folders where they lie.
    modules: Vec<String>,
    folders: Vec<String>,
    /// By name, where a file lies that the driver reads and removes before the solution runs.
    apart: BTreeMap<String, String>,
    /// By name, where a module of the solution's lies whose place a hidden helper has taken.
    displaced: BTreeMap<String, String>,
    /// For nbgrader, the name of the student's notebook.
    notebook: String,
    /// The folder that holds IPython, if a notebook needs it.
    ipython: Option<PathBuf>,
    uses_gradescope: bool,
}

pub fn driver(
    builder: &Builder,
    language: &Arc<Language>,
    solution: &Program,
    suite: &Suite,
    purpose: Purpose,
) -> Result<Driver> {
    let project =
        solution.project.as_ref().ok_or_else(|| Diagnostic::new("unit tests need a solution's source"))?;
    let mut job = Job::default();
    let working_files =
        job.place_files(builder, solution, project, suite, &purpose.requirements().modules)?;
    let sources = suite.bundle()?;
    let texts = job.sources.iter().map(|name| sources.bytes(name.as_ref()));
    let text = bstr::join("\n", texts);
    job.uses_gradescope = text.contains_str(GRADESCOPE.0);
    let could_tell = WarmStart::TELLING_PATHS.iter().any(|path| text.contains_str(path));

    let mut language = language.clone();
    if !solution.head_start.is_zero()
        || (suite.framework == Framework::Nbgrader && has_magics(&sources, suite))
    {
        let ipython = builder.ipython(&language)?;
        language = ipython.language;
        job.ipython = Some(ipython.packages);
    }
    let needed = [(suite.framework == Framework::Pytest, PYTEST), (job.uses_gradescope, GRADESCOPE)];
    let (python, packages) =
        interpreter(builder, &language, needed.into_iter().filter(|it| it.0).map(|it| it.1))?;
    let mut drivers = Bundle::default();
    drivers.files.extend(DRIVERS.map(|(name, text)| (name.into(), text.into())));
    let drivers = builder.store(&drivers)?;

    let text = |path: &Path| path.to_string_lossy().into_owned();
    let command = vec![
        text(&python.program),
        "-B".into(),
        text(&drivers.join(format!("judge_{:?}.py", suite.framework).to_lowercase())),
        Vec::from_iter(packages.iter().map(|folder| text(folder))).join(SYSTEM.list_separator),
        suite.files.iter().any(|file| file.name.ends_with("conftest.py")).to_string(),
        serde_json::to_string(&job).unwrap_or_default(),
    ];
    // Without the solution's own folder, the view is the same for the whole class.
    let has_links = working_files.iter().any(|file| !file.is_copy);
    let needs = python.needs.iter().cloned().chain(language.exposed()).chain(packages).chain([drivers]);
    let program = Program {
        working_files,
        // Without the solution's search path, by which a file of it could stand in for the framework.
        env: environment(Some(&language), std::slice::from_ref(&python)),
        view: builder.view(needs.chain(has_links.then(|| solution.folder.clone())), purpose),
        quick_start: None,
        command,
        ..solution.clone()
    };
    let is_shared =
        !has_links && !could_tell && program.depth == 0 && may_be_warm(builder, project, &program.env);
    let start = WarmStart {
        words: program.command.len() - 1,
        env: vec![("JUDGE_WARM".into(), "1".into())],
        is_shared,
    };
    let warm = is_shared.then(|| Program { warm: Some(start), ..program.clone() });
    let lines: usize = project.own_files.iter().map(|file| file.text.lines().count()).sum();
    let steps = u32::try_from(
        lines + sources.files.values().map(|it| it.find_iter("grade_id").count()).sum::<usize>(),
    );
    Ok(Driver { program, warm, steps: steps.unwrap_or(u32::MAX), compile_errors: Vec::new() })
}

impl Job {
    /// Gives all the files of the working folder.
    fn place_files(
        &mut self,
        builder: &Builder,
        solution: &Program,
        project: &Project,
        suite: &Suite,
        wanted: &[PathBuf],
    ) -> Result<Vec<WorkingFile>> {
        let modules = modules(solution, wanted)?;
        self.modules = top_names(wanted).into_iter().map(String::from).collect();
        self.folders = import_folders(&modules, wanted);
        let mut files = [solution.working_files.clone(), modules.clone()].concat();
        for (number, file) in suite.files.iter().enumerate() {
            let mut placed = file.working_file(builder)?;
            let name = slashed(&file.name);
            let apart = format!("{APART}/{number}/{}", file_name(&file.name));
            let own = modules.iter().find(|own| own.name == file.name);
            if file.holds_tests && suite.framework.has_tests_in_solution() {
                placed.name = apart.clone().into();
                self.apart.insert(name.clone(), apart);
            } else if name.ends_with(".py") {
                if let Some(own) = own.filter(|_| !file.is_public) {
                    files.push(WorkingFile { name: apart.clone().into(), ..own.clone() });
                    self.displaced.insert(stem(&file.name).to_owned(), apart);
                }
                self.sources.push(name.clone());
            }
            self.files.extend(file.holds_tests.then_some(name));
            files.push(placed);
        }
        if suite.framework == Framework::Nbgrader {
            self.notebook = slashed(&project.lead);
            let apart = format!("{APART}/notebook");
            let original = builder.store_one(project.bundle.bytes(&project.lead))?;
            files.push(WorkingFile { name: apart.clone().into(), original, is_copy: true });
            self.apart.insert(self.notebook.clone(), apart);
        }
        Ok(files)
    }
}

/// Whether the teacher's own cells need IPython.
fn has_magics(sources: &Bundle, suite: &Suite) -> bool {
    let mut notebooks = suite.test_files().filter_map(|file| Notebook::read(sources.bytes(&file.name)).ok());
    notebooks.any(|notebook| needs_ipython(&notebook.script()))
}

/// The interpreter that has the first of these packages, and the folders of all.
fn interpreter(
    builder: &Builder,
    language: &Language,
    needed: impl Iterator<Item = (&'static str, &'static str)>,
) -> Result<(Tool, Vec<PathBuf>)> {
    let mut pythons = Vec::new();
    let mut folders = Vec::new();
    for (package, advice) in needed {
        let missing = || {
            Diagnostic::new(format!("{package} is not installed, and the unit tests need it")).help(advice)
        };
        let (python, folder) = builder.python_with(language, package)?.ok_or_else(missing)?;
        pythons.push(python);
        folders.push(folder);
    }
    pythons.extend(builder.tools(language)?.pop());
    let python = pythons.into_iter().next().ok_or_else(|| Diagnostic::new("Python has no interpreter"))?;
    Ok((python, folders))
}

/// What an `import` of each module starts with.
fn top_names(modules: &[PathBuf]) -> Vec<&str> {
    modules.iter().filter_map(|module| module.iter().next()).map(|top| stem(Path::new(top))).collect()
}

/// The solution's Python files, without those by which it could steer the framework.
fn modules(solution: &Program, wanted: &[PathBuf]) -> Result<Vec<WorkingFile>> {
    let mut modules = Vec::new();
    for entry in WalkDir::new(&solution.folder).sort_by_file_name() {
        let path = entry.context("read the build", &solution.folder)?.into_path();
        let Ok(name) = path.strip_prefix(&solution.folder) else { continue };
        let is_source = solution.language.iter().any(|language| {
            name.extension()
                .is_some_and(|extension| language.extensions.iter().any(|own| extension == own.as_str()))
        });
        if is_source && !name.ends_with("conftest.py") && name != Path::new("__init__.py") {
            modules.push(WorkingFile { name: name.to_owned(), original: name.to_owned(), is_copy: true });
        }
    }
    // Another version of a module must not be imported in place of the one that was chosen.
    let is_other_version = |file: &WorkingFile| {
        wanted.iter().any(|module| file.name.ends_with(module))
            && solution.own_files.iter().all(|own| own.name != file.name)
    };
    modules.retain(|file| !is_other_version(file));
    Ok(modules)
}

/// The working folder, and the one from which the tests can import each module, such as `src`.
fn import_folders(modules: &[WorkingFile], all_wanted: &[PathBuf]) -> Vec<String> {
    let mut folders = vec![".".to_owned()];
    for wanted in all_wanted {
        let module = modules.iter().find(|module| module.name.ends_with(wanted));
        let folder = module.and_then(|module| module.name.ancestors().nth(wanted.iter().count())?.to_str());
        folders.extend(folder.filter(|folder| !folder.is_empty()).map(str::to_owned));
    }
    folders
}
