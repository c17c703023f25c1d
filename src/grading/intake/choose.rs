//! Shares out an attempt's files among the problems, and has the resolver find each problem's program.

use std::collections::BTreeMap;

use super::Intake;
use crate::grading::name;
use crate::grading::roster::Group;
use crate::submission::{
    self, Claim, Content, FileId, FileTree, Request, Resolution, SubmittedFile, Unresolved,
};
use crate::support::archive;
use crate::support::path::{file_name, folder, stem};

/// What an attempt holds for one problem.
pub enum Choice {
    Program(Box<Resolution>),
    /// Any of these could be meant.
    Ambiguous(Vec<FileId>),
    /// This one may hold the solution.
    Unreadable(FileId),
    /// These are source files, but named after no problem.
    Unnamed(Vec<FileId>),
    /// This was handed in instead.
    NoSource(FileId),
    Nothing,
}

/// A file that the teacher chose, with the problem that it is for.
#[derive(Clone, Copy)]
pub struct PickedFile {
    pub file: FileId,
    pub problem: usize,
    /// Whether it is the teacher's corrected copy, which counts as a pick only if the program lacks it otherwise.
    pub is_copy: bool,
}

/// One choice for each problem.
pub fn choose(tree: &FileTree, picks: &[PickedFile], group: &Group, intake: &Intake) -> Vec<Choice> {
    let problems = intake.problem_names();
    let mut owners = BTreeMap::new();
    for (id, file) in tree.iter() {
        let picked = picks.iter().find(|pick| pick.file == id).map(|pick| pick.problem);
        if let Some(owner) =
            picked.or_else(|| problem_of(file, &problems)).or_else(|| problem_asking_for(file, intake))
        {
            owners.insert(id, owner);
        }
    }

    let mut outcomes = Vec::new();
    for (problem, (requirements, given)) in intake.requirements.iter().enumerate() {
        let own_picks = picks.iter().filter(|pick| pick.problem == problem);
        let request = Request {
            languages: intake.languages,
            requirements,
            given,
            language: None,
            picks: &Vec::from_iter(own_picks.clone().filter(|pick| !pick.is_copy).map(|pick| pick.file)),
            claim: &|id| claim(owners.get(&id), problem),
            keeps_name: &|stem| keeps_name(stem, group, &problems),
        };
        let mut outcome = submission::resolve(tree, &request);
        // A pick would make the program start in a corrected copy, which is wrong for a module.
        if own_picks.clone().any(|pick| pick.is_copy && !uses(&outcome, pick.file)) {
            let picks = Vec::from_iter(own_picks.map(|pick| pick.file));
            outcome = submission::resolve(tree, &Request { picks: &picks, ..request });
        }
        outcomes.push(outcome);
    }

    let mut strays = Vec::new();
    for (id, code) in tree.codes().filter(|(id, code)| code.language.is_some() && !owners.contains_key(id)) {
        if !submission::is_named_as_test(&code.path) && !outcomes.iter().any(|outcome| uses(outcome, id)) {
            strays.push(id);
        }
    }
    let mut choices = Vec::new();
    for (problem, outcome) in outcomes.into_iter().enumerate() {
        choices.push(match outcome {
            Ok(resolution) => Choice::Program(Box::new(resolution)),
            Err(Unresolved::Ambiguous(candidates)) => Choice::Ambiguous(candidates),
            Err(Unresolved::NoSource) => without_source(tree, &|id| claim(owners.get(&id), problem), &strays),
        });
    }
    choices
}

fn claim(owner: Option<&usize>, problem: usize) -> Claim {
    match owner {
        None => Claim::Shared,
        Some(&owner) if owner == problem => Claim::Meant,
        Some(_) => Claim::Foreign,
    }
}

/// A file may be named after a problem such as `part-1`, or after its author.
fn keeps_name(stem: &str, group: &Group, problems: &[&str]) -> bool {
    let is_problems = problems.iter().any(|problem| name::squash(problem) == name::squash(stem));
    let is_authors = group.members.iter().any(|member| member.id == stem);
    (is_authors || (is_problems && !stem.contains(' '))) && !stem.starts_with(['-', '@'])
}

fn uses(outcome: &Result<Resolution, Unresolved>, file: FileId) -> bool {
    let mut placements = outcome.iter().flat_map(|resolution| &resolution.files);
    placements.any(|placement| placement.file == file && placement.role.is_program())
}

fn without_source(tree: &FileTree, claim: &dyn Fn(FileId) -> Claim, strays: &[FileId]) -> Choice {
    let mut files = tree.iter().filter(|&(id, _)| claim(id) != Claim::Foreign);
    if let Some((id, _)) = files.find(|(_, file)| matches!(file.item.content, Content::Unreadable(_))) {
        return Choice::Unreadable(id);
    } else if !strays.is_empty() {
        return Choice::Unnamed(strays.to_vec());
    }
    let has_no_code = tree.codes().next().is_none();
    for (id, file) in tree.iter() {
        if file.item.file().is_some()
            && (claim(id) == Claim::Meant || (claim(id) == Claim::Shared && has_no_code))
        {
            return Choice::NoSource(id);
        }
    }
    Choice::Nothing
}

/// The problem whose `files` or unit tests name this file, unless several do.
fn problem_asking_for(file: &SubmittedFile, intake: &Intake) -> Option<usize> {
    let mut asking =
        (0..intake.problems.len()).filter(|&problem| intake.requirements[problem].0.asks_for(file));
    asking.next().filter(|_| asking.next().is_none())
}

/// The problem that a file is for: the only one, or else the one that it or a folder around it is named after.
pub fn problem_of(file: &SubmittedFile, problems: &[&str]) -> Option<usize> {
    if problems.len() == 1 {
        return Some(0);
    }
    let path = file.path();
    let mut names = vec![archive::stem(file_name(path)).unwrap_or(stem(path))];
    for name in folder(path).ancestors().map(file_name) {
        names.push(archive::stem(name).unwrap_or(name));
    }
    let named = names.iter().find_map(|name| name::problem_named(name, problems));
    named.or_else(|| names.iter().find_map(|name| name::problem_mentioned(name, problems)))
}
