//! Tells problems from other folders, by looking at little.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::problem::folder::{self, FolderItem};
use crate::problem::format::is_marked;
use crate::problem::layout::{self, FileRole, Sign};
use crate::support::archive::is_archive;
use crate::support::diagnostic::Result;

/// How many entries of one folder tell whether it holds tests.
const GLANCE: usize = 2000;

/// A look through folders that ends, however large they are.
pub struct Search {
    /// The entries that may still be read.
    budget: usize,
    /// How many entries of one folder are tried as problems.
    widest: usize,
    /// The folders that could not be looked into for problems.
    pub unreadable: Vec<PathBuf>,
}

impl Search {
    /// For a folder that we merely happen to be in, such as a home.
    pub fn brief() -> Self {
        Self { budget: 30_000, widest: GLANCE, unreadable: Vec::new() }
    }

    /// For a folder that the user named.
    pub fn thorough() -> Self {
        Self { budget: 2_000_000, widest: folder::MAX_ENTRIES, unreadable: Vec::new() }
    }

    fn glance(&mut self, folder: &Path) -> Vec<FolderItem> {
        self.list(folder, GLANCE)
    }

    fn list(&mut self, folder: &Path, limit: usize) -> Vec<FolderItem> {
        let entries = match self.budget {
            0 => Vec::new(),
            budget => folder::list_some(folder, limit.min(budget)).unwrap_or_default(),
        };
        // Looking into a folder costs about as much as reading ten entries.
        let folders = 1 + entries.iter().filter(|entry| entry.is_folder).count();
        self.budget = self.budget.saturating_sub(entries.len() + 10 * folders);
        entries
    }

    pub fn is_problem(&mut self, folder: &Path) -> bool {
        if is_marked(folder) {
            return true;
        }
        let entries = self.glance(folder);
        let mut inner = entries.iter().filter(|entry| entry.is_folder);
        if inner.clone().any(|entry| is_marked(&entry.path)) {
            return false;
        }
        has_pair(&entries)
            || inner.any(|entry| match layout::role_of_folder(&entry.name) {
                Some(role) => role == FileRole::Input && entries.iter().any(is_answer_folder),
                None if is_for_tests(&entry.name) => self.holds_tests(&entry.path, 3),
                None => is_one_test(&self.glance(&entry.path)),
            })
    }

    fn holds_tests(&mut self, folder: &Path, depth: usize) -> bool {
        let entries = self.glance(folder);
        let mut inner = entries.iter().filter(|entry| entry.is_folder);
        has_pair(&entries)
            || entries.iter().any(|entry| entry.is_file && is_numbered_input(&entry.name))
            || (inner.clone().any(is_input_folder) && inner.clone().any(is_answer_folder))
            || (depth > 0
                && inner.any(|entry| !is_marked(&entry.path) && self.holds_tests(&entry.path, depth - 1)))
    }

    /// The problems in `folder`, down to `depth` levels below it: itself, if it is one.
    pub fn problems(&mut self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        if self.budget > 0 && self.is_problem(folder) {
            return vec![folder.to_owned()];
        } else if folder::list_some(folder, 1).is_err() {
            self.unreadable.push(folder.to_owned());
            return Vec::new();
        } else if depth == 0 {
            return Vec::new();
        }
        let mut entries = self.list(folder, self.widest);
        entries.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        let inner = entries.iter().filter(|entry| entry.is_folder);
        let mut found: Vec<_> = inner.flat_map(|entry| self.problems(&entry.path, depth - 1)).collect();
        // Beside packages, a tree of bare pairs is a copy of their samples or the like.
        let is_child = |problem: &PathBuf| problem.parent() == Some(folder);
        if found.iter().any(|problem| is_child(problem) && is_marked(problem)) {
            found.retain(|problem| is_child(problem) || is_marked(problem));
        }
        found
    }

    /// The problem that `folder` is or is in, looking no higher than `top`.
    pub fn enclosing(&mut self, folder: &Path, top: Option<&Path>) -> Option<PathBuf> {
        let line: Vec<&Path> =
            folder.ancestors().take_while(|above| top.is_none_or(|top| above.starts_with(top))).collect();
        if let Some(marked) = line.iter().find(|above| is_marked(above)) {
            return Some(marked.to_path_buf());
        }
        // With no marker, only the names of a problem's own folders lead up to it. The highest is tried first.
        let mut candidates = Vec::new();
        for step in line.windows(2).take(3).rev() {
            if is_own_folder(step[0]) {
                candidates.push(step[1]);
            }
        }
        if is_own_folder(folder) {
            candidates.push(folder);
        } else {
            candidates.insert(0, folder);
        }
        candidates.into_iter().find(|candidate| self.is_problem(candidate)).map(Path::to_owned)
    }
}

/// Whether it is named like one of the folders in a problem.
fn is_own_folder(path: &Path) -> bool {
    ["tests", "secret", "sample", "solutions", "include", "src"].contains(&&*folder::name_of(path))
}

/// The problems in a folder that is known to hold problems: each of its folders and archives is one, even an
/// empty one, unless it is a folder of problems in turn.
pub fn members(collection: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder::list(collection)?;
    let wanted = entries.iter().filter(|entry| !entry.name.starts_with('_'));
    let places = wanted.flat_map(|entry| {
        if entry.is_folder {
            member(&entry.path)
        } else {
            Vec::from_iter(is_lone_archive(&entry.path).then(|| entry.path.clone()))
        }
    });
    Ok(places.collect())
}

pub fn member(folder: &Path) -> Vec<PathBuf> {
    let found = Search::thorough().problems(folder, 2);
    let is_plain = |problem: &PathBuf| !is_marked(problem) && !problem.join("tests").is_dir();
    if found.iter().all(is_plain) { vec![folder.to_owned()] } else { found }
}

/// An archive that has not been unpacked beside itself.
pub fn is_lone_archive(path: &Path) -> bool {
    is_archive(path) && !path.with_extension("").is_dir()
}

fn is_for_tests(folder: &str) -> bool {
    let name = folder.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let name = name.strip_suffix('s').unwrap_or(&name);
    [
        "test", "testcase", "testdata", "case", "data", "sample", "secret", "hidden", "public", "subtask",
        "group",
    ]
    .contains(&name)
}

fn is_input_folder(entry: &FolderItem) -> bool {
    entry.is_folder && layout::role_of_folder(&entry.name) == Some(FileRole::Input)
}

fn is_answer_folder(entry: &FolderItem) -> bool {
    entry.is_folder && layout::role_of_folder(&entry.name) == Some(FileRole::Answer)
}

/// `1.in` is a test even before it has an answer, which cannot be said of `setup.in`.
fn is_numbered_input(file: &str) -> bool {
    layout::classify(file, false).is_some_and(|part| {
        (part.role, part.sign) == (FileRole::Input, Sign::Extension)
            && part.test.ends_with(|c: char| c.is_ascii_digit())
    })
}

fn has_pair(entries: &[FolderItem]) -> bool {
    // For each test's name, whether something starts a run, and whether something says what must come of it.
    let mut sides = HashMap::<String, (bool, bool)>::new();
    for part in entries
        .iter()
        .filter(|entry| entry.is_file || entry.is_folder)
        .filter_map(|entry| layout::classify(&entry.name, entry.is_folder))
    {
        if part.sign == Sign::Bare && !part.test.contains(|c: char| c.is_ascii_digit()) {
            continue;
        }
        let (is_started, is_answered) = sides.entry(part.test).or_default();
        *is_started |= matches!(part.role, FileRole::Input | FileRole::Args | FileRole::Command);
        *is_answered |= matches!(part.role, FileRole::Answer | FileRole::After);
        if *is_started && *is_answered {
            return true;
        }
    }
    false
}

/// A folder such as `test1/`, with an `input.txt`, its answer and nothing else.
fn is_one_test(entries: &[FolderItem]) -> bool {
    let is_nameless =
        |entry: &FolderItem| layout::classify(&entry.name, false).is_some_and(|part| part.test.is_empty());
    entries.iter().all(is_nameless) && has_pair(entries)
}
