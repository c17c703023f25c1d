//! Turns one group's attempts into clean sources, and says what became of every file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::choose::{Choice, PickedFile, choose, problem_of};
use super::pick::Override;
use super::{Intake, Pick, correction, times};
use crate::grading::gradebook::{AttemptRule, SubmissionFiles, Unused, Used};
use crate::grading::grades::is_in_time;
use crate::grading::name::{self, file_name, join};
use crate::grading::roster::Group;
use crate::results::Note;
use crate::submission::{Content, FileId, FileRole, FileTree, Item, Resolution, SubmittedFile, Unpacker};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::slashed;
use crate::support::{archive, atomic};

/// More files that cannot be read are only listed among the unused ones.
const MOST_UNREADABLE: usize = 3;

const AMBIGUOUS: &str = "it is not clear which file is meant";
const UNNAMED: &str = "it is named after no problem";
/// Why a source that a teacher could pick was not used.
pub const UNDECIDED: [&str; 2] = [AMBIGUOUS, UNNAMED];

/// What came of a group's attempts.
#[derive(Default)]
pub struct Work {
    /// One for each problem.
    pub problems: Vec<Found>,
    /// When the attempt that counts was handed in, by problem, where that is known.
    pub handed_in: BTreeMap<String, Timestamp>,
    pub notes: Vec<Note>,
    pub unused: Vec<Unused>,
}

/// What a group has for one problem.
pub enum Found {
    Program {
        files: SubmissionFiles,
        resolution: Arc<Resolution>,
    },
    /// Something was handed in, but the teacher must look at it, for this reason.
    Held(Note),
    /// Reading it went wrong, through a fault of ours.
    JudgeError(Diagnostic),
    Nothing,
}

/// What a group handed in at one time.
#[derive(Default)]
pub struct Attempt {
    time: Option<Timestamp>,
    pub tree: FileTree,
    picks: Vec<PickedFile>,
    /// One for each problem.
    choices: Vec<Choice>,
    /// What has become of its files.
    fates: BTreeMap<FileId, Fate>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Used,
    Ambiguous,
}

/// Where one group's files go.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    /// Where `sources/` is written, and where it will lie once it is whole.
    pub sources: &'a Path,
    pub final_sources: &'a Path,
    /// The name of their folder in each problem's, under `sources`.
    pub folder: &'a str,
    pub scratch: &'a Path,
}

/// Finds the group's program for each problem, and writes it under `sources/`.
pub fn prepare(group: &Group, places: Places, intake: &Intake) -> Result<Work> {
    let problems = intake.problem_names();
    let mut work = Work::default();
    let mut attempts = open(group, places.scratch, intake, &mut work)?;
    let count = attempts.len();
    // The age of the latest attempt that counts for any problem, if later ones are passed over for being late.
    let mut latest = count;
    for (index, &problem) in problems.iter().enumerate() {
        let ages = by_preference(&attempts, group, problem, intake);
        let Some(age) = counting(&attempts, &ages, index) else {
            work.problems.push(Found::Nothing);
            continue;
        };
        let is_by_deadline = age > 0 && ages[0] > 0;
        latest = latest.min(if is_by_deadline { age } else { 0 });
        let Attempt { time, tree, picks, choices, fates } = &mut attempts[age];
        work.handed_in.extend(time.map(|time| (problem.to_owned(), time)));
        let student = group.first().id.clone();
        let mut choice = std::mem::replace(&mut choices[index], Choice::Nothing);
        if group.mixed.contains(time)
            && picks.iter().all(|pick| pick.problem != index)
            && let Some(candidates) = rival_versions(tree, index, &problems)
        {
            work.notes.push(Note::TeamsLatestUnknown);
            choice = Choice::Ambiguous(candidates);
        }
        let found = match choice {
            Choice::Program(resolution) => {
                let program = resolution.files.iter().filter(|placement| placement.role.is_program());
                let changed = times::last_changed(group, program.map(|placement| &tree[placement.file].item));
                work.handed_in.extend(changed.map(|time| (problem.to_owned(), time)));
                if let Some(pick) = picks.iter().find(|pick| pick.problem == index && !pick.is_copy) {
                    work.notes.push(Note::TookChosen { file: tree[pick.file].item.path.clone() });
                } else if is_by_deadline && let Some(time) = *time {
                    let is_on_time = is_in_time(time, &group.members, problem, &intake.settings);
                    work.notes.push(Note::TookByDeadline { problem: problem.to_owned(), is_on_time });
                } else if age > 0 {
                    work.notes.push(Note::TookEarlierAttempt { problem: problem.to_owned() });
                } else if count > 1 {
                    work.notes.push(Note::TookLatestAttempt { attempts: count });
                }
                let used = resolution.files.iter().filter(|placement| placement.role != FileRole::Spare);
                fates.extend(used.map(|placement| (placement.file, Fate::Used)));
                work.notes
                    .extend(resolution.notes.iter().cloned().chain(extra_folders(&resolution, &problems)));
                save(problem, tree, *resolution, places)?
            }
            Choice::Ambiguous(candidates) => {
                for &candidate in &candidates {
                    fates.entry(candidate).or_insert(Fate::Ambiguous);
                }
                let candidates = candidates.iter().map(|&file| shown(tree, file)).collect();
                Found::Held(Note::Ambiguous { candidates, student })
            }
            Choice::Unnamed(candidates) => {
                let candidates = candidates.iter().map(|&file| shown(tree, file)).collect();
                Found::Held(Note::NoFileNamed { problem: problem.to_owned(), candidates, student })
            }
            Choice::Unreadable(file) => Found::Held(Note::Unreadable {
                file: shown(tree, file),
                why: tree[file].item.unused("").reason,
            }),
            Choice::NoSource(file) => Found::Held(Note::NotSource { file: shown(tree, file) }),
            Choice::Nothing => Found::Nothing,
        };
        work.problems.push(found);
    }

    for (age, attempt) in attempts.iter().enumerate() {
        for (index, file) in attempt.tree.iter() {
            let reason = match attempt.fates.get(&index) {
                Some(Fate::Used) => continue,
                Some(Fate::Ambiguous) => AMBIGUOUS,
                None if age < latest && latest < count => {
                    "it came after the deadline, and an earlier attempt counts"
                }
                None if age > latest || (age > 0 && latest == count) => "a later attempt counts",
                None => why_unused(file, &problems),
            };
            work.unused.push(file.item.unused(reason));
        }
    }
    if work.problems.iter().any(|found| matches!(found, Found::Program { .. })) {
        work.notes.extend(left_out(&attempts[latest], &problems));
    }
    Ok(work)
}

/// The attempts with the teacher's overrides and their choices. The latest comes first, so an index is an age.
fn open(group: &Group, scratch: &Path, intake: &Intake, work: &mut Work) -> Result<Vec<Attempt>> {
    let mut unpacker = Unpacker::new(scratch);
    let mut attempts = Vec::new();
    for (&time, items) in group.attempts.iter().rev() {
        attempts.push(Attempt {
            time,
            tree: intake.tree(unpacker.open(items.clone())?),
            ..Attempt::default()
        });
    }
    let own: Vec<&Item> =
        attempts.iter().flat_map(|attempt| &attempt.tree.files).map(|file| &file.item).collect();
    let overrides = group.picks.iter().map(|pick| pick.meaning(&own)).collect::<Result<Vec<_>>>()?;
    // Corrections add and remove files, so they come before any file is known by its index.
    let mut chosen = Vec::new();
    for (pick, meaning) in group.picks.iter().zip(overrides) {
        match meaning {
            Override::Choose(pick) => chosen.push((pick, false)),
            Override::Replace(copy) => {
                let file = correction::apply(pick, &copy, &mut attempts, work, &mut unpacker, intake)?;
                chosen.extend(file.map(|pick| (pick, true)));
            }
        }
    }
    for (pick, is_copy) in &chosen {
        let (age, picked) = find(pick, &attempts, &intake.problem_names())?;
        attempts[age].picks.push(PickedFile { is_copy: *is_copy, ..picked });
    }
    for attempt in &mut attempts {
        attempt.choices = choose(&attempt.tree, &attempt.picks, group, intake);
    }
    Ok(attempts)
}

/// The attempts' ages, from the one that is most wanted for this problem.
fn by_preference(attempts: &[Attempt], group: &Group, problem: &str, intake: &Intake) -> Vec<usize> {
    let is_wanted = |&age: &usize| {
        intake.settings.attempt == AttemptRule::Latest
            || attempts[age]
                .time
                .is_some_and(|time| is_in_time(time, &group.members, problem, &intake.settings))
    };
    let (wanted, late): (Vec<usize>, Vec<usize>) = (0..attempts.len()).partition(is_wanted);
    // An attempt with no time may have come at any, so it is the last resort.
    let (timed, untimed): (Vec<usize>, Vec<usize>) =
        late.iter().partition(|&&age| attempts[age].time.is_some());
    wanted.into_iter().chain(timed.into_iter().rev()).chain(untimed).collect()
}

/// The attempt that counts for a problem: the one picked from, or else the first of `ages` that may hold a solution, or
/// else the first with anything for it.
fn counting(attempts: &[Attempt], ages: &[usize], problem: usize) -> Option<usize> {
    let first = |counts: &dyn Fn(&Attempt) -> bool| ages.iter().copied().find(|&age| counts(&attempts[age]));
    first(&|attempt| attempt.picks.iter().any(|pick| pick.problem == problem))
        .or_else(|| {
            first(&|attempt| !matches!(attempt.choices[problem], Choice::NoSource(_) | Choice::Nothing))
        })
        .or_else(|| first(&|attempt| !matches!(attempt.choices[problem], Choice::Nothing)))
}

/// In an attempt with a folder for each of a team's members: the problem's sources, if theirs differ.
fn rival_versions(tree: &FileTree, problem: usize, problems: &[&str]) -> Option<Vec<FileId>> {
    let mut versions = BTreeMap::<&str, BTreeSet<&[u8]>>::new();
    let mut sources = Vec::new();
    for (id, code) in tree.codes().filter(|&(id, _)| problem_of(&tree[id], problems) == Some(problem)) {
        versions.entry(name::split_top(&tree[id].item.path).0).or_default().insert(&code.bytes);
        sources.push(id);
    }
    (BTreeSet::from_iter(versions.values()).len() > 1).then_some(sources)
}

/// The file that a pick names, with the age of its attempt.
fn find(pick: &Pick, attempts: &[Attempt], problems: &[&str]) -> Result<(usize, PickedFile)> {
    let (problem, wanted) = pick.target(problems);
    let wanted = wanted.trim_start_matches("./");

    let mut sources = Vec::new();
    for (age, attempt) in attempts.iter().enumerate() {
        let files = attempt.tree.iter().filter(|(_, file)| file.code.is_some());
        sources.extend(files.map(|(index, file)| (age, index, file)));
    }
    let ends = |path: &str, end: &str| path.strip_suffix(end).is_some_and(|start| start.ends_with('/'));
    let ways: [&dyn Fn(&Item) -> bool; 3] =
        [&|item| item.origin == wanted, &|item| item.path == wanted, &|item| {
            // In the marks, a longer path is that of a corrected copy, which must not be passed over if it is gone.
            ends(&item.origin, wanted) || (pick.row.is_none() && ends(wanted, &item.origin))
        }];
    let mut found =
        ways.iter().map(|fits| Vec::from_iter(sources.iter().filter(|(.., file)| fits(&file.item))));
    let found = found.find(|found| !found.is_empty()).unwrap_or_default();

    let Some(&&(age, index, file)) = found.first() else {
        let names = sources.iter().map(|(.., file)| &*file.item.path);
        return Err(pick.fault("the student has no such source file").suggest(wanted, names));
    };
    if found.get(1).is_some_and(|&&(other_age, ..)| other_age == age) {
        let help = format!("give the whole path, such as `{}`", file.item.origin);
        return Err(pick.fault("several files have this name").help(help));
    }
    let problem = problem.or(problem_of(file, problems)).ok_or_else(|| pick.lacks_problem())?;
    Ok((age, PickedFile { file: index, problem, is_copy: false }))
}

/// A file's path, or its path in the download where that alone tells it from the others.
fn shown(tree: &FileTree, id: FileId) -> String {
    let item = &tree[id].item;
    let is_unique = tree.files.iter().filter(|other| other.item.path == item.path).count() == 1;
    if is_unique && !item.path.is_empty() { item.path.clone() } else { item.origin.clone() }
}

/// The folders around the program that are no archive's and no problem's.
fn extra_folders(resolution: &Resolution, problems: &[&str]) -> Option<Note> {
    let root = slashed(&resolution.root);
    let mut extra: Vec<&str> = root.split('/').collect();
    extra.retain(|level| {
        !level.is_empty() && archive::stem(level).is_none() && name::problem_named(level, problems).is_none()
    });
    (!extra.is_empty()).then(|| Note::TookOutOfFolder { folder: extra.join("/") })
}

/// Writes a program and what stays with it under `sources/PROBLEM/STUDENT/`.
fn save(problem: &str, tree: &FileTree, mut resolution: Resolution, places: Places) -> Result<Found> {
    let mut files = SubmissionFiles {
        problem: problem.to_owned(),
        folder: join(&name::safe(problem), places.folder),
        is_guess: !resolution.alternatives.is_empty(),
        ..SubmissionFiles::default()
    };
    let mut digest = blake3::Hasher::new();
    let mut copies = HashMap::new();
    for placement in &resolution.files {
        let file = &tree[placement.file];
        let Some(original) = file.item.file() else { continue };
        let bytes = match &file.code {
            Some(code) => code.bytes.to_vec(),
            None => std::fs::read(original).context("read the file", original)?,
        };
        let name = slashed(&placement.name);
        let inner = Path::new(&files.folder).join(&name);
        atomic::put(&places.sources.join(&inner), &bytes)?;
        copies.insert(original.to_owned(), places.final_sources.join(inner));
        digest.update(format!("{name}\0{}\0", bytes.len()).as_bytes()).update(&bytes);

        let list = if placement.role.is_program() { &mut files.files } else { &mut files.other_files };
        list.push(Used { file: file.item.origin.clone(), name, is_entry: placement.role == FileRole::Entry });
    }
    files.digest = digest.finalize().to_hex().to_string();
    // The group's archives are unpacked only for now.
    resolution.use_copies(&copies);
    Ok(Found::Program { files, resolution: Arc::new(resolution) })
}

fn is_stray(file: &SubmittedFile, problems: &[&str]) -> bool {
    file.code.as_ref().is_some_and(|code| code.language.is_some()) && problem_of(file, problems).is_none()
}

fn why_unused(file: &SubmittedFile, problems: &[&str]) -> &'static str {
    match file.code {
        None if file.is_compiled => "it is a compiled file, and only source is judged",
        None => "it is not a source file in a known language",
        Some(_) if is_stray(file, problems) => UNNAMED,
        Some(_) => "it is not part of the program that was judged",
    }
}

/// Where something was judged, what lay beside it is worth a line.
fn left_out(attempt: &Attempt, problems: &[&str]) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut files = Vec::new();
    let mut strays = Vec::new();
    for (index, file) in attempt.tree.iter() {
        let path = &file.item.path;
        match &file.item.content {
            _ if attempt.fates.contains_key(&index) => {}
            Content::Unreadable(why) if notes.len() < MOST_UNREADABLE => {
                notes.push(Note::JudgedWithout { file: path.clone(), why: why.clone() });
            }
            Content::File(_) if is_stray(file, problems) => strays.push(path.clone()),
            Content::EmptyFolder | Content::Unreadable(_) => {}
            Content::File(_) | Content::Ignored => files.push(file_name(path).to_owned()),
        }
    }
    if !strays.is_empty() {
        notes.push(Note::NamedAfterNoProblem { files: strays });
    }
    if !files.is_empty() {
        notes.push(Note::LeftOut { files });
    }
    notes
}
