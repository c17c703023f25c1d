//! pytest and unittest. The tests and the solution are copied side by side, as they lie on a student's machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::{Framework, Harness, Suite, SuiteFile};
use crate::build::program::{WorkingFile, environment};
use crate::build::{Builder, Program, Purpose};
use crate::language::{Language, Tool};
use crate::submission::bundle::Bundle;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::path::stem;
use crate::support::system::SYSTEM;

const DRIVERS: [(&str, &str); 4] = [
    ("judge_events.py", include_str!("judge_events.py")),
    ("judge_evidence.py", include_str!("judge_evidence.py")),
    ("judge_pytest.py", include_str!("judge_pytest.py")),
    ("judge_unittest.py", include_str!("judge_unittest.py")),
];

/// Where a system's packages, such as Debian's `python3-pytest`, are installed for.
const SYSTEM_PYTHON: &str = "/usr/bin/python3";

pub fn harness(
    builder: &Builder,
    language: &Arc<Language>,
    solution: &Program,
    suite: &Suite,
    purpose: Purpose,
) -> Result<Harness> {
    let usual = builder.tools(language)?.pop().ok_or_else(|| Diagnostic::new("Python has no interpreter"))?;
    let (python, packages, driver) = match suite.framework {
        Framework::Pytest => {
            let (python, packages) = with_pytest(builder, usual)?;
            (python, packages, "judge_pytest.py")
        }
        _ => (usual, PathBuf::new(), "judge_unittest.py"),
    };
    let mut drivers = Bundle::default();
    drivers.files.extend(DRIVERS.map(|(name, text)| (name.into(), text.into())));
    let drivers = builder.store(&drivers)?;

    let wanted = &purpose.requirements().modules;
    let modules = modules(solution, wanted)?;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let mut command = vec![text(&python.program), "-B".into(), text(&drivers.join(driver)), text(&packages)];
    command.push(import_folders(&modules, wanted).join(SYSTEM.list_separator));
    command.push(top_names(wanted).join(SYSTEM.list_separator));
    let sources = suite.files.iter().filter(|file| file.name.extension().is_some_and(|it| it == "py"));
    command.push(Vec::from_iter(sources.map(|file| text(&file.name))).join(SYSTEM.list_separator));
    command.extend(suite.test_files().map(|file| text(&file.name)));

    let mut working_files = [solution.working_files.clone(), modules].concat();
    working_files.extend(suite.files.iter().map(SuiteFile::working_file));
    let needs = python.needs.iter().cloned().chain(language.exposed()).chain([
        packages,
        drivers,
        solution.folder.clone(),
    ]);
    let program = Program {
        command,
        working_files,
        // Without the solution's search path, by which a file of it could stand in for the framework.
        env: environment(Some(language), std::slice::from_ref(&python)),
        view: builder.view(needs, purpose),
        ..solution.clone()
    };
    Ok(Harness { program, compile_errors: Vec::new() })
}

/// What an `import` of each module starts with.
fn top_names(modules: &[PathBuf]) -> Vec<&str> {
    modules.iter().filter_map(|module| module.iter().next()).map(|top| stem(Path::new(top))).collect()
}

/// An interpreter that has pytest, and the folder where that lies.
fn with_pytest(builder: &Builder, usual: Tool) -> Result<(Tool, PathBuf)> {
    if let Some(packages) = builder.python_package(&usual, "pytest") {
        return Ok((usual, packages));
    }
    if let Ok(system) = builder.locate(SYSTEM_PYTHON.as_ref())
        && let Some(packages) = builder.python_package(&system, "pytest")
    {
        return Ok((system, packages));
    }
    let error = Diagnostic::new("pytest is not installed, and the unit tests need it");
    Err(error.help("run `pip install pytest`, or on Debian `sudo apt install python3-pytest`"))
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
        folders.extend(
            folder
                .filter(|folder| !folder.is_empty() && !folder.contains(SYSTEM.list_separator))
                .map(str::to_owned),
        );
    }
    folders
}
