//! Reads a folder in whichever format it has, into the parts of a problem.

pub mod cph;
mod icpc;
mod inline;
mod leetgo;
mod native;
mod other_judges;
mod polygon;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use inline::InlineTest;
pub use native::{FILE_NAME as MANIFEST, STARTER, schema};
pub use polygon::short_name;

use super::folder::{self, FolderItem};
use super::{JurySolution, Parts, Test};
use crate::language::{Definition, Languages, Source};
use crate::problem::config::Settings;
use crate::support::Data;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;

/// The settings above and below a problem's own.
#[derive(Clone, Copy)]
pub struct Layers<'a> {
    pub flags: &'a Settings,
    pub defaults: &'a Settings,
    /// The workspace's changes to the built-in languages.
    pub languages: &'a BTreeMap<String, Definition>,
    /// Where files may be rewritten, since nothing is ever written into a package.
    pub cache: &'a Path,
}

impl Layers<'_> {
    fn around(&self, own: &Settings) -> Settings {
        self.flags.over(&own.over(self.defaults))
    }

    /// A foreign format has its own limits and rules of comparison, which a workspace's defaults leave alone.
    fn around_package(&self, own: &Settings) -> Settings {
        let Settings { feedback, points, binary, .. } = *self.defaults;
        self.flags.over(&own.over(&Settings { feedback, points, binary, ..Settings::default() }))
    }

    fn languages(&self) -> Result<Languages> {
        Languages::new(self.languages)
    }

    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        let parent = self.cache.join("tmp");
        std::fs::create_dir_all(&parent)
            .and_then(|()| tempfile::tempdir_in(parent.real()?))
            .context("make a temporary folder", &parent)
    }
}

type Loader = fn(&Path, Layers<'_>) -> Result<Parts>;

/// The format that a file in the folder declares.
fn declared(folder: &Path) -> Option<Loader> {
    if folder.join(native::FILE_NAME).symlink_metadata().is_ok() || leetgo::is_problem(folder) {
        Some(native::load)
    } else if other_judges::is_problem(folder) {
        Some(other_judges::load)
    } else if icpc::is_package(folder) {
        Some(icpc::load)
    } else {
        polygon::is_package(folder).then_some(polygon::load)
    }
}

/// Whether a file in the folder says that it is a problem.
pub fn is_marked(folder: &Path) -> bool {
    declared(folder).is_some()
}

pub fn load(folder: &Path, layers: Layers<'_>) -> Result<Parts> {
    let root = folder.real().context("open the problem", folder)?;
    let mut problem = declared(&root).unwrap_or(native::load)(&root, layers)?;
    if layers.flags.chooses_comparison() && problem.judges_by_program() {
        let warning =
            "--compare and --tolerance have no effect here: the problem's own program judges the output";
        problem.diagnostics.warnings.push(Diagnostic::new(warning).at(&root));
    }
    if problem.jury.reference.is_none() {
        let accepted = problem.jury.solutions.iter().find(|solution| solution.is_accepted());
        problem.jury.reference = accepted.map(|solution| solution.source.clone());
    }
    problem.origin.secrets = secrets(&problem);
    Ok(problem)
}

/// The real places of what the reader noted and of the author's programs, less those inside another.
fn secrets(problem: &Parts) -> Vec<PathBuf> {
    let judges = problem.judges().map(|checker| &checker.source);
    let filed = problem.jury.solutions.iter().map(|solution| &solution.source);
    let planned = problem.jury.plan.iter().map(|test| &test.generator);
    let programs =
        judges.chain(filed).chain(planned).chain(&problem.jury.reference).chain(&problem.jury.generator);
    let paths = programs.chain(&problem.jury.validators).filter_map(Source::path);
    let real: BTreeSet<PathBuf> =
        paths.chain(problem.origin.secrets.iter().map(PathBuf::as_path)).flat_map(Path::real).collect();
    let mut secrets: Vec<PathBuf> = real.into_iter().filter(|path| path.is_file() || path.is_dir()).collect();
    secrets.dedup_by(|later, earlier| later.starts_with(earlier));
    secrets
}

/// The programs in a folder, each a file or a folder, without what compilers, runs and writers leave among them.
fn programs(folder: &Path) -> Result<Vec<FolderItem>> {
    const OTHER: [&str; 17] = [
        "exe", "bin", "o", "hi", "class", "pyc", "in", "out", "ans", "txt", "md", "pdf", "log", "yaml",
        "desc", "orig", "disabled",
    ];
    let is_program = |entry: &FolderItem| match entry.name.rsplit_once('.') {
        Some((_, extension)) => !OTHER.contains(&extension) && extension != "dSYM",
        None if entry.is_folder => folder::list_some(&entry.path, 100).is_ok_and(|inner| !inner.is_empty()),
        None => folder::is_script(&entry.path),
    };
    let mut programs = Vec::from_iter(folder::list(folder)?.into_iter().filter(is_program));
    // A header belongs to the source of its name.
    let is_header = |path: &Path| path.extension().is_some_and(|own| own == "h" || own == "hpp");
    let sources: BTreeSet<PathBuf> =
        programs.iter().filter(|it| !is_header(&it.path)).map(|it| it.path.with_extension("")).collect();
    programs.retain(|it| !(is_header(&it.path) && sources.contains(&it.path.with_extension(""))));
    Ok(programs)
}

/// The programs under `folder/<label>/`, the accepted ones first, with no promises yet.
fn filed_solutions(folder: &Path) -> Result<Vec<JurySolution>> {
    let mut solutions = Vec::new();
    for label in folder::list(folder)?.into_iter().filter(|entry| entry.is_folder) {
        solutions.extend(programs(&label.path)?.into_iter().map(|program| {
            let name = format!("{}/{}", label.name, program.name);
            JurySolution::new(name, Source::at(program.path), &label.name, Vec::new())
        }));
    }
    solutions.sort_by_key(|solution| solution.label != "accepted");
    Ok(solutions)
}

/// The samples that an editor keeps together in one `file`, each an input and an output. A case with no output is a
/// trial of the user's own: it is shown, and nothing is ever written for it.
fn saved_tests(problem: &mut Parts, editor: &str, file: &Path, cases: Vec<[String; 2]>) -> Result<Vec<Test>> {
    if cases.len() > folder::MAX_TESTS {
        return Err(folder::too_many(file));
    }
    let mut tests = Vec::new();
    for (number, [input, output]) in (1..).zip(cases) {
        let input = Data::in_memory(file, input.as_bytes());
        let test = Test { name: format!("{editor}/{number}"), sample: true, input, ..Test::default() };
        if output.is_empty() {
            problem.unanswered.push(test);
        } else {
            tests.push(Test { answer: Some(Data::in_memory(file, output.as_bytes())), ..test });
        }
    }
    if let Some(first) = problem.unanswered.first() {
        let warning = format!("a case with no output is not judged, such as {}", first.name);
        problem.diagnostics.warnings.push(Diagnostic::new(warning).at(file));
    }
    Ok(tests)
}

fn unknown_label(solution: &JurySolution) -> Diagnostic {
    let message =
        format!("`{}` is not a known label, so nothing is expected of {}", solution.label, solution.name);
    let usual = ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error", "partially_accepted"];
    Diagnostic::new(message).suggest(&solution.label, usual)
}

fn unsupported(feature: &str) -> Diagnostic {
    Diagnostic::new(format!("{feature} is not supported"))
}

fn no_answer(input: &Path) -> Diagnostic {
    Diagnostic::new(format!("the input {} has no answer", folder::name_of(input))).at(input)
}
