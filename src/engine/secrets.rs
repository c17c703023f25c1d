//! Which files a submission must neither read nor have copied into its build.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Engine;
use crate::language::{Languages, Source};
use crate::problem::{Problem, Task};
use crate::runner::Hidden;
use crate::support::file::RealPath;

pub struct Secrets<'a> {
    problem: &'a Problem,
    languages: &'a Languages,
    folders: Hidden,
    /// The real paths of the tests' files and of the author's programs.
    authors_files: OnceLock<HashSet<PathBuf>>,
}

impl<'a> Secrets<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Self {
        let folders = engine.hidden.and(&problem.origin.secrets);
        Self { problem, languages: &engine.languages, folders, authors_files: OnceLock::new() }
    }

    /// What no program sees, as real paths.
    pub fn folders(&self) -> &Hidden {
        &self.folders
    }

    /// Tells of a real path whether it must stay out of the build of `source`.
    ///
    /// A solver may work inside the problem's folder. Their own files come along then, but none of the author's.
    pub fn kept_from(&self, source: &Source) -> impl Fn(&Path) -> bool {
        let home = source.path().unwrap_or(Path::new(".")).real().unwrap_or_default();
        let is_command = matches!(source, Source::Command(_));
        move |path| {
            let holders: Vec<_> = self.folders.around(path).collect();
            if holders.is_empty() {
                return false;
            }
            // A command may name any source, the author's too. The user chose it.
            if is_command && self.languages.for_file(path).is_some() {
                return false;
            }
            // A source in a folder that is judged may be judged alone too, and is still part of that folder.
            let is_part = |held: &Path| held.starts_with(&home) && self.languages.for_file(held).is_some();
            if !is_command && holders.iter().any(|held| !home.starts_with(held) && !is_part(held)) {
                return true;
            }
            let authors = self.authors_files.get_or_init(|| authors_files(self.problem));
            path.ancestors().any(|above| authors.contains(above) && !home.starts_with(above))
        }
    }
}

fn authors_files(problem: &Problem) -> HashSet<PathBuf> {
    let mut paths: Vec<&Path> = Vec::new();
    for test in problem.tests.iter().chain(&problem.unanswered) {
        paths.push(test.input.path());
        paths.extend(test.answer.as_ref().map(|answer| answer.path()));
        paths.extend(test.expects.stderr.as_ref().map(|stderr| stderr.path()));
        paths.extend([&test.files, &test.expects.files].into_iter().flatten().map(PathBuf::as_path));
    }
    if let Task::Unit(unit) = &problem.task {
        paths.extend(unit.suites.iter().flat_map(|suite| &suite.files).map(|file| file.path.as_path()));
    }
    let checkers = problem.judges().map(|checker| &checker.source);
    let solutions =
        problem.jury.solutions.iter().map(|solution| &solution.source).chain(&problem.jury.reference);
    let programs = checkers.chain(solutions).chain(&problem.jury.validators).chain(&problem.jury.generator);
    paths.extend(programs.filter_map(Source::path));
    paths.into_iter().filter_map(|path| path.real().ok()).collect()
}
