//! Turns one author's attempts into clean sources, and says what became of every file.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::Timestamp;

use super::choose::{Choice, PickedFile, choose, problem_of};
use super::gradebook::{Assignment, HandIn, Student, Used};
use super::item::{Content, Item};
use super::layout::Author;
use super::name::{self, file_name, join};
use super::{Intake, Pick, correction};
use crate::results::{Judgement, Verdict};
use crate::submission::{self, Part, Selection, SubmittedFile, Unpacker};
use crate::support::diagnostic::{Context, Result};
use crate::support::file::slashed;
use crate::support::system::SYSTEM;
use crate::support::text::escape_line;
use crate::support::{archive, atomic};

/// What a student handed in at one time.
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

/// Where one student's files go.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub sources: &'a Path,
    /// The name of their folder in each problem's, under `sources`.
    pub folder: &'a str,
    pub scratch: &'a Path,
}

/// What a student's folders are called, unless another's are too.
pub fn folder_name(student: &Student) -> String {
    let is_numbered = student.id.bytes().all(|byte| byte.is_ascii_digit()) && student.id != student.name;
    name::safe(&if is_numbered { format!("{}_{}", student.name, student.id) } else { student.id.clone() })
}

/// Fills in the student, and gives a result for each problem: none for a hand-in that waits to be judged.
pub fn prepare(
    student: &mut Student,
    author: Author,
    picks: &[Pick],
    places: Places,
    intake: &Intake,
) -> Result<Vec<Option<Judgement>>> {
    let problems = intake.problem_names();
    let mut unpacker = Unpacker::new(places.scratch);
    // The latest comes first, so an attempt's index is its age.
    let mut attempts = Vec::new();
    for (time, items) in author.attempts.into_iter().rev() {
        let files = submission::read(unpacker.open(items)?, intake.languages);
        attempts.push(Attempt { time, files, ..Attempt::default() });
    }
    student.unused = author.unused;
    // Corrections add and remove files, so they come before any file is known by its index.
    let mut own_files = Vec::new();
    for pick in picks {
        own_files.extend(correction::apply(pick, &mut attempts, student, &mut unpacker, intake)?);
    }
    for pick in &own_files {
        let (age, picked) = find(pick, &attempts, &problems)?;
        attempts[age].picks.push(picked);
    }
    for attempt in &mut attempts {
        attempt.choices = choose(&attempt.files, &attempt.picks, intake)?;
    }

    let mut results = Vec::new();
    for (index, problem) in intake.problems.iter().enumerate() {
        let Some(age) = counting(&attempts, index) else {
            results.push(Some(missing(&student.id, problem)));
            continue;
        };
        let count = attempts.len();
        let attempt = &mut attempts[age];
        student.handed_in.extend(attempt.time.map(|time| (problem.name.clone(), time)));
        let choice = &attempt.choices[index];
        if let Choice::Program(selection) = choice {
            if let Some(pick) = attempt.picks.iter().find(|pick| pick.problem == index) {
                student
                    .repairs
                    .push(format!("took {}, as the teacher chose", attempt.files[pick.file].item.path));
            } else if age > 0 {
                student
                    .repairs
                    .push(format!("took {} from an earlier attempt: the latest has none", problem.name));
            } else if count > 1 {
                student.repairs.push(format!("took the latest of {count} attempts"));
            }
            let used = copy(student, index, &attempt.files, selection, places, intake)?;
            attempt.fates.extend(used.into_iter().map(|file| (file, Fate::Used)));
            results.push(None);
            continue;
        }
        if let Choice::Ambiguous(rivals) = choice {
            for &rival in rivals {
                attempt.fates.entry(rival).or_insert(Fate::Ambiguous);
            }
        }
        let message = explain(choice, &attempt.files, &student.id, &problem.name);
        let result = missing(&student.id, problem);
        results.push(Some(Judgement { verdict: Verdict::Skip, score: None, message, ..result }));
    }

    for (age, attempt) in attempts.iter().enumerate() {
        for (index, file) in attempt.files.iter().enumerate() {
            let reason = match attempt.fates.get(&index) {
                Some(Fate::Used) => continue,
                Some(Fate::Ambiguous) => "it is not clear which file is meant",
                None if age > 0 => "a later attempt counts",
                None => why_unused(file, &problems),
            };
            student.unused.push(file.item.unused(reason));
        }
    }
    if let Some(latest) = attempts.first().filter(|_| !student.hand_ins.is_empty()) {
        mention_left_out(student, latest, &problems);
    }
    let mut listed = HashSet::new();
    student.repairs.retain(|repair| listed.insert(repair.clone()));
    Ok(results)
}

fn missing(student: &str, problem: &Assignment) -> Judgement {
    let result = Judgement::new(&problem.name, "", Verdict::Missing, problem.tested_points());
    Judgement { student: Some(student.to_owned()), score: Some(0.0), ..result }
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

/// Why a choice cannot be judged, if it cannot.
fn explain(choice: &Choice, files: &[SubmittedFile], student: &str, problem: &str) -> Option<String> {
    let shown = |index: usize| {
        let item = &files[index].item;
        let is_unique = files.iter().filter(|other| other.item.path == item.path).count() == 1;
        escape_line(if is_unique && !item.path.is_empty() { &item.path } else { &item.origin })
    };
    let listed = |all: &[usize]| {
        let names: Vec<String> = all.iter().take(6).map(|&index| shown(index)).collect();
        names.join(", ") + if all.len() > names.len() { ", ..." } else { "" }
    };
    let pick = |file: &str| {
        let word = format!("{}={file}", escape_line(student));
        let is_plain = student.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        format!("--pick {}", if is_plain { word } else { (SYSTEM.quote)(&word) })
    };
    Some(match choice {
        Choice::Program(_) | Choice::Nothing => return None,
        Choice::Ambiguous(all) => {
            format!("ambiguous, as any of {} could be meant; choose with {}", listed(all), pick("FILE"))
        }
        Choice::Unnamed(all) => {
            let pick = pick(&format!("{problem}:FILE"));
            format!("no file is named after it; if it is {}, say so with {pick}", listed(all))
        }
        Choice::Unreadable(index) => format!("{}: {}", shown(*index), files[*index].item.unused("").reason),
        Choice::NoSource(index) => format!("{} is not a source file in a known language", shown(*index)),
    })
}

/// Writes a program and what stays with it under `sources/PROBLEM/STUDENT/`, and gives the files that it uses.
fn copy(
    student: &mut Student,
    index: usize,
    files: &[SubmittedFile],
    selection: &Selection,
    Places { sources, folder, .. }: Places,
    intake: &Intake,
) -> Result<Vec<usize>> {
    let problems = &intake.problem_names();
    let problem = problems[index];
    // A file may be named after a problem such as `part-1`, or after its author.
    let keeps_name = |stem: &str| {
        let is_problems = problems.iter().any(|problem| name::squash(problem) == name::squash(stem));
        (stem == student.id || (is_problems && !stem.contains(' '))) && !stem.starts_with(['-', '@'])
    };
    let arrangement = submission::arrange(files, selection, intake.requirements_of(index), &keeps_name);
    let root = slashed(&arrangement.root);
    let is_extra = |level: &&str| {
        !level.is_empty() && archive::stem(level).is_none() && name::problem_named(level, problems).is_none()
    };
    let extra: Vec<&str> = root.split('/').filter(is_extra).collect();
    student.repairs.extend(arrangement.repairs);
    if !extra.is_empty() {
        student.repairs.push(format!("took the files out of {}/", extra.join("/")));
    }
    student.notes.extend(arrangement.warnings);

    let mut hand_in = HandIn {
        problem: problem.to_owned(),
        folder: join(&name::safe(problem), folder),
        doubt: arrangement.doubt,
        is_guess: !selection.rivals.is_empty(),
        ..HandIn::default()
    };
    let mut digest = blake3::Hasher::new();
    let mut used = Vec::new();
    for name in &arrangement.folders {
        let folder = sources.join(&hand_in.folder).join(name);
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
        atomic::put(&sources.join(&hand_in.folder).join(&name), &bytes)?;
        digest.update(format!("{name}\0{}\0", bytes.len()).as_bytes()).update(&bytes);

        let is_entry = selection.has_entry && hand_in.files.is_empty();
        let list = if member.part == Part::Program { &mut hand_in.files } else { &mut hand_in.other_files };
        list.push(Used { file: file.item.origin.clone(), name, is_entry });
        if member.part != Part::Spare {
            used.push(member.file);
        }
    }
    student.hand_ins.push(HandIn { digest: digest.finalize().to_hex().to_string(), ..hand_in });
    Ok(used)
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
fn mention_left_out(student: &mut Student, attempt: &Attempt, problems: &[&str]) {
    let mut left_out = Vec::new();
    for (_, file) in attempt.files.iter().enumerate().filter(|(index, _)| !attempt.fates.contains_key(index))
    {
        let path = &file.item.path;
        match &file.item.content {
            Content::Unreadable(why) if student.notes.len() < 3 => {
                student.notes.push(format!("judged without {path}: {why}"));
            }
            Content::File(_) if is_stray(file, problems) => {
                student.notes.push(format!("{path} is named after no problem"));
            }
            Content::EmptyFolder | Content::Unreadable(_) => {}
            Content::File(_) | Content::Ignored => left_out.push(file_name(path)),
        }
    }
    match left_out.len() {
        0 => {}
        1..=3 => student.repairs.push(format!("left out {}", left_out.join(", "))),
        count => {
            student.repairs.push(format!("left out {} and {} more", left_out[..3].join(", "), count - 3))
        }
    }
}
