//! Shares out an attempt's files among the problems, and has the resolver find each problem's program.

use super::Intake;
use crate::grading::name::{self, file_name, folder, stem};
use crate::submission::{self, Content, Request, Requirements, Selection, SubmittedFile, Unresolved};
use crate::support::archive;
use crate::support::diagnostic::Result;
use crate::support::file::slashed;

/// What an attempt holds for one problem. Files are known by their index in it.
pub enum Choice {
    Program(Selection),
    /// Any of these could be meant.
    Ambiguous(Vec<usize>),
    /// This one may hold the solution.
    Unreadable(usize),
    /// These are source files, but named after no problem.
    Unnamed(Vec<usize>),
    /// This was handed in instead.
    NoSource(usize),
    Nothing,
}

/// A file that the teacher chose, with the problem that it is for.
#[derive(Clone, Copy)]
pub struct PickedFile {
    pub file: usize,
    pub problem: usize,
}

/// One choice for each problem.
pub fn choose(files: &[SubmittedFile], picks: &[PickedFile], intake: &Intake) -> Result<Vec<Choice>> {
    let problems = intake.problem_names();
    let owner_of = |(index, file): (usize, &SubmittedFile)| {
        let picked = picks.iter().find(|pick| pick.file == index).map(|pick| pick.problem);
        picked.or_else(|| problem_of(file, &problems)).or_else(|| problem_asking_for(file, intake))
    };
    let owners: Vec<Option<usize>> = files.iter().enumerate().map(owner_of).collect();

    let mut selections = Vec::new();
    for problem in 0..problems.len() {
        let picks = picks.iter().filter(|pick| pick.problem == problem).map(|pick| pick.file);
        let request = Request {
            languages: intake.languages,
            requirements: intake.requirements_of(problem),
            language: None,
            picks: &Vec::from_iter(picks),
            is_meant: &|file| owners[file] == Some(problem),
            may_stay: &|file| owners[file].is_none_or(|owner| owner == problem),
        };
        selections.push(submission::select(files, &request)?);
    }

    let is_stray = |&file: &usize| {
        let is_used = selections.iter().flatten().any(|selection| selection.program.contains(&file));
        let is_source = files[file].code.as_ref().is_some_and(|code| code.language.is_some());
        is_source && owners[file].is_none() && !is_used && !submission::is_named_as_test(files[file].path())
    };
    let strays: Vec<usize> = (0..files.len()).filter(is_stray).collect();
    let choice = |(problem, selection)| match selection {
        Ok(selection) => Choice::Program(selection),
        Err(Unresolved::Ambiguous(rivals)) => Choice::Ambiguous(rivals),
        Err(Unresolved::NoSource) => without_source(files, &owners, problem, &strays),
    };
    Ok(selections.into_iter().enumerate().map(choice).collect())
}

fn without_source(
    files: &[SubmittedFile],
    owners: &[Option<usize>],
    problem: usize,
    strays: &[usize],
) -> Choice {
    let may_hold_it = |&file: &usize| {
        matches!(files[file].item.content, Content::Unreadable(_))
            && owners[file].is_none_or(|owner| owner == problem)
    };
    let has_no_code = files.iter().all(|file| file.code.is_none());
    let came_instead = |&file: &usize| {
        files[file].item.file().is_some() && owners[file].map_or(has_no_code, |owner| owner == problem)
    };
    match (0..files.len()).find(may_hold_it) {
        Some(file) => Choice::Unreadable(file),
        None if !strays.is_empty() => Choice::Unnamed(strays.to_vec()),
        None => (0..files.len()).find(came_instead).map_or(Choice::Nothing, Choice::NoSource),
    }
}

impl Intake<'_> {
    pub(super) fn requirements_of(&self, problem: usize) -> &Requirements {
        self.requirements.get(problem).unwrap_or(&Requirements::NONE)
    }
}

/// The problem whose `files` or unit tests name this file, unless several do.
fn problem_asking_for(file: &SubmittedFile, intake: &Intake) -> Option<usize> {
    let mut asking =
        (0..intake.problems.len()).filter(|&problem| intake.requirements_of(problem).asks_for(file));
    asking.next().filter(|_| asking.next().is_none())
}

/// The problem that a file is for: the only one, or else the one that it or a folder around it is named after.
pub fn problem_of(file: &SubmittedFile, problems: &[&str]) -> Option<usize> {
    if problems.len() == 1 {
        return Some(0);
    }
    let path = slashed(file.path());
    let name = archive::stem(file_name(&path)).unwrap_or(stem(&path));
    let folders = folder(&path).rsplit('/').map(|folder| archive::stem(folder).unwrap_or(folder));
    let mut names = [name].into_iter().chain(folders);
    let named = names.clone().find_map(|name| name::problem_named(name, problems));
    named.or_else(|| names.find_map(|name| name::problem_mentioned(name, problems)))
}
