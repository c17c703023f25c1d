//! Turns one group's attempts into clean sources, and says what became of every file.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;

use super::choose::{Choice, PickedFile, choose, problem_of};
use super::pick::Override;
use super::{Intake, Pick, correction};
use crate::grading::gradebook::{SubmissionFiles, Unused, Used};
use crate::grading::name::{self, file_name, join};
use crate::grading::roster::Group;
use crate::results::{Note, Weight};
use crate::submission::{self, Content, Item, Part, Selection, SubmittedFile, Unpacker};
use crate::support::diagnostic::{Context, Result};
use crate::support::file::slashed;
use crate::support::{archive, atomic};

/// More files that cannot be read are only listed among the unused ones.
const MOST_UNREADABLE: usize = 3;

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
        /// Why a failure may be this system's doing, and not the program's.
        doubt: Option<Note>,
    },
    /// Something was handed in, but the teacher must look at it, for this reason.
    Held(Note),
    Nothing,
}

/// What a group handed in at one time.
#[derive(Default)]
pub struct Attempt {
    time: Option<Timestamp>,
    pub files: Vec<SubmittedFile>,
    picks: Vec<PickedFile>,
    /// One for each problem.
    choices: Vec<Choice>,
    /// What has become of files, by their index.
    fates: BTreeMap<usize, Fate>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Used,
    Ambiguous,
}

/// Where one group's files go.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub sources: &'a Path,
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
    for (index, &problem) in problems.iter().enumerate() {
        let Some(age) = counting(&attempts, index) else {
            work.problems.push(Found::Nothing);
            continue;
        };
        let Attempt { time, files, picks, choices, fates } = &mut attempts[age];
        work.handed_in.extend(time.map(|time| (problem.to_owned(), time)));
        let student = group.first().id.clone();
        let found = match &choices[index] {
            Choice::Program(selection) => {
                if let Some(pick) = picks.iter().find(|pick| pick.problem == index) {
                    work.notes.push(Note::TookChosen { file: files[pick.file].item.path.clone() });
                } else if age > 0 {
                    work.notes.push(Note::TookEarlierAttempt { problem: problem.to_owned() });
                } else if count > 1 {
                    work.notes.push(Note::TookLatestAttempt { attempts: count });
                }
                let (found, used) = copy(group, index, files, selection, places, intake, &mut work.notes)?;
                fates.extend(used.into_iter().map(|file| (file, Fate::Used)));
                found
            }
            Choice::Ambiguous(candidates) => {
                for &candidate in candidates {
                    fates.entry(candidate).or_insert(Fate::Ambiguous);
                }
                let candidates = candidates.iter().map(|&file| shown(files, file)).collect();
                Found::Held(Note::Ambiguous { candidates, student })
            }
            Choice::Unnamed(candidates) => {
                let candidates = candidates.iter().map(|&file| shown(files, file)).collect();
                Found::Held(Note::NoFileNamed { problem: problem.to_owned(), candidates, student })
            }
            &Choice::Unreadable(file) => Found::Held(Note::Unreadable {
                file: shown(files, file),
                why: files[file].item.unused("").reason,
            }),
            &Choice::NoSource(file) => Found::Held(Note::NotSource { file: shown(files, file) }),
            Choice::Nothing => Found::Nothing,
        };
        work.problems.push(found);
    }

    for (age, attempt) in attempts.iter().enumerate() {
        for (index, file) in attempt.files.iter().enumerate() {
            let reason = match attempt.fates.get(&index) {
                Some(Fate::Used) => continue,
                Some(Fate::Ambiguous) => "it is not clear which file is meant",
                None if age > 0 => "a later attempt counts",
                None => why_unused(file, &problems),
            };
            work.unused.push(file.item.unused(reason));
        }
    }
    if work.problems.iter().any(|found| matches!(found, Found::Program { .. })) {
        work.notes.extend(left_out(&attempts[0], &problems));
    }
    Ok(work)
}

/// The attempts with the teacher's overrides and their choices. The latest comes first, so an index is an age.
fn open(group: &Group, scratch: &Path, intake: &Intake, work: &mut Work) -> Result<Vec<Attempt>> {
    let mut unpacker = Unpacker::new(scratch);
    let mut attempts = Vec::new();
    for (&time, items) in group.attempts.iter().rev() {
        let files = submission::read(unpacker.open(items.clone())?, intake.languages);
        attempts.push(Attempt { time, files, ..Attempt::default() });
    }
    let own: Vec<&Item> = attempts.iter().flat_map(|attempt| &attempt.files).map(|file| &file.item).collect();
    let overrides = group.picks.iter().map(|pick| pick.meaning(&own)).collect::<Result<Vec<_>>>()?;
    // Corrections add and remove files, so they come before any file is known by its index.
    let mut chosen = Vec::new();
    for (pick, meaning) in group.picks.iter().zip(overrides) {
        match meaning {
            Override::Choose(pick) => chosen.push(pick),
            Override::Replace(copy) => {
                chosen.extend(correction::apply(pick, &copy, &mut attempts, work, &mut unpacker, intake)?);
            }
        }
    }
    for pick in &chosen {
        let (age, picked) = find(pick, &attempts, &intake.problem_names())?;
        attempts[age].picks.push(picked);
    }
    for attempt in &mut attempts {
        attempt.choices = choose(&attempt.files, &attempt.picks, intake)?;
    }
    Ok(attempts)
}

/// The attempt that counts for a problem: the one picked from, or else the latest that may hold a solution, or else
/// the latest with anything for it.
fn counting(attempts: &[Attempt], problem: usize) -> Option<usize> {
    let first = |counts: &dyn Fn(&Attempt) -> bool| attempts.iter().position(counts);
    first(&|attempt| attempt.picks.iter().any(|pick| pick.problem == problem))
        .or_else(|| {
            first(&|attempt| !matches!(attempt.choices[problem], Choice::NoSource(_) | Choice::Nothing))
        })
        .or_else(|| first(&|attempt| !matches!(attempt.choices[problem], Choice::Nothing)))
}

/// The file that a pick names, with the age of its attempt.
fn find(pick: &Pick, attempts: &[Attempt], problems: &[&str]) -> Result<(usize, PickedFile)> {
    let (problem, wanted) = pick.target(problems);
    let wanted = wanted.trim_start_matches("./");

    let mut sources = Vec::new();
    for (age, attempt) in attempts.iter().enumerate() {
        let files = attempt.files.iter().enumerate().filter(|(_, file)| file.code.is_some());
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
    Ok((age, PickedFile { file: index, problem }))
}

/// A file's path, or its path in the download where that alone tells it from the others.
fn shown(files: &[SubmittedFile], index: usize) -> String {
    let item = &files[index].item;
    let is_unique = files.iter().filter(|other| other.item.path == item.path).count() == 1;
    if is_unique && !item.path.is_empty() { item.path.clone() } else { item.origin.clone() }
}

/// Writes a program and what stays with it under `sources/PROBLEM/STUDENT/`, and gives the files that it uses too.
fn copy(
    group: &Group,
    index: usize,
    files: &[SubmittedFile],
    selection: &Selection,
    Places { sources, folder, .. }: Places,
    intake: &Intake,
    notes: &mut Vec<Note>,
) -> Result<(Found, Vec<usize>)> {
    let problems = &intake.problem_names();
    let problem = problems[index];
    // A file may be named after a problem such as `part-1`, or after its author.
    let keeps_name = |stem: &str| {
        let is_problems = problems.iter().any(|problem| name::squash(problem) == name::squash(stem));
        let is_authors = group.members.iter().any(|member| member.id == stem);
        (is_authors || (is_problems && !stem.contains(' '))) && !stem.starts_with(['-', '@'])
    };
    let arrangement = submission::arrange(files, selection, intake.requirements_of(index), &keeps_name);
    let root = slashed(&arrangement.root);
    let is_extra = |level: &&str| {
        !level.is_empty() && archive::stem(level).is_none() && name::problem_named(level, problems).is_none()
    };
    let extra: Vec<&str> = root.split('/').filter(is_extra).collect();
    notes.extend(Note::sentences(&arrangement.repairs, &arrangement.warnings));
    if !extra.is_empty() {
        notes.push(Note::TookOutOfFolder { folder: extra.join("/") });
    }

    let mut copied = SubmissionFiles {
        problem: problem.to_owned(),
        folder: join(&name::safe(problem), folder),
        is_guess: !selection.rivals.is_empty(),
        ..SubmissionFiles::default()
    };
    let mut digest = blake3::Hasher::new();
    let mut used = Vec::new();
    for name in &arrangement.folders {
        let folder = sources.join(&copied.folder).join(name);
        std::fs::create_dir_all(&folder).context("make the folder", &folder)?;
    }
    for member in arrangement.members {
        let file = &files[member.file];
        let bytes = match (&file.code, file.item.file()) {
            (Some(code), _) => code.bytes.clone(),
            (None, Some(path)) => std::fs::read(path).context("read the file", path)?,
            (None, None) => continue,
        };
        let name = slashed(&member.name);
        atomic::put(&sources.join(&copied.folder).join(&name), &bytes)?;
        digest.update(format!("{name}\0{}\0", bytes.len()).as_bytes()).update(&bytes);

        let is_entry = selection.has_entry && copied.files.is_empty();
        let list = if member.part == Part::Program { &mut copied.files } else { &mut copied.other_files };
        list.push(Used { file: file.item.origin.clone(), name, is_entry });
        if member.part != Part::Spare {
            used.push(member.file);
        }
    }
    copied.digest = digest.finalize().to_hex().to_string();
    let doubt = arrangement.doubt.map(|text| Note::Sentence(Weight::Doubt, text));
    Ok((Found::Program { files: copied, doubt }, used))
}

fn is_stray(file: &SubmittedFile, problems: &[&str]) -> bool {
    file.code.as_ref().is_some_and(|code| code.language.is_some()) && problem_of(file, problems).is_none()
}

fn why_unused(file: &SubmittedFile, problems: &[&str]) -> &'static str {
    match file.code {
        None if file.is_compiled() => "it is a compiled file, and only source is judged",
        None => "it is not a source file in a known language",
        Some(_) if is_stray(file, problems) => "it is named after no problem",
        Some(_) => "it is not part of the program that was judged",
    }
}

/// Where something was judged, what lay beside it is worth a line.
fn left_out(attempt: &Attempt, problems: &[&str]) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut files = Vec::new();
    for (index, file) in attempt.files.iter().enumerate() {
        let path = &file.item.path;
        match &file.item.content {
            _ if attempt.fates.contains_key(&index) => {}
            Content::Unreadable(why) if notes.len() < MOST_UNREADABLE => {
                notes.push(Note::JudgedWithout { file: path.clone(), why: why.clone() });
            }
            Content::File(_) if is_stray(file, problems) => {
                notes.push(Note::NamedAfterNoProblem { file: path.clone() });
            }
            Content::EmptyFolder | Content::Unreadable(_) => {}
            Content::File(_) | Content::Ignored => files.push(file_name(path).to_owned()),
        }
    }
    if !files.is_empty() {
        notes.push(Note::LeftOut { files });
    }
    notes
}
