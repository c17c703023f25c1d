//! Turns one author's attempts into clean sources, and says what became of every file.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;

use super::choose::{Attempt, Choice, problem_of};
use super::item::{Content, Item};
use super::layout::Author;
use super::mend::{self, Code, Opener, Piece};
use super::name::{self, file_name, folder, join};
use super::{Intake, Pick};
use crate::grading::gradebook::{HandIn, Student, Used};
use crate::results::{Judgement, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{archive, atomic};

/// A piece, by attempt and index.
type Place = (usize, usize);

/// Fills in the student, and gives a result for each problem: none for a hand-in that waits to be judged.
pub fn prepare(
    student: &mut Student,
    author: Author,
    picks: &[&Pick],
    (sources, scratch): (&Path, &Path),
    intake: &Intake,
) -> Result<Vec<Option<Judgement>>> {
    let problems = intake.problem_names();
    let mut opener = Opener::new(scratch);
    // The latest comes first.
    let (mut times, mut attempts) = (Vec::<Option<Timestamp>>::new(), Vec::new());
    for (time, items) in author.attempts.into_iter().rev() {
        times.push(time);
        attempts.push(mend::read(opener.open(items, 0)?, intake));
    }
    let picks = picks.iter().map(|pick| find(pick, &attempts, &problems)).collect::<Result<Vec<_>>>()?;
    let views: Vec<_> = attempts.iter().map(|pieces| Attempt::new(pieces, &problems)).collect();

    // What became of a piece: nothing to say if it was used.
    let mut fates: BTreeMap<Place, Option<&str>> = BTreeMap::new();
    let mut results = Vec::new();
    for (index, problem) in intake.problems.iter().enumerate() {
        let (age, choice) = latest(&views, index, &picks);
        let pieces = attempts.get(age).map_or(&[][..], Vec::as_slice);
        let mut result = missing(&student.id, &problem.name, problem.max_score);
        if choice != Choice::Nothing {
            student.late |= times[age].zip(intake.due).is_some_and(|(time, due)| time > due);
            (result.verdict, result.score) = (Verdict::Skip, None);
            result.message = explain(&choice, pieces, &student.id, &problem.name);
        }
        match choice {
            Choice::Files { files, has_entry } => {
                fates.extend(files.iter().map(|&at| ((age, at), None)));
                let chosen: Vec<_> = files
                    .iter()
                    .filter_map(|&at| Some((&pieces[at].item, pieces[at].code.as_ref()?)))
                    .collect();
                if picks.iter().any(|&(_, problem)| problem == index) {
                    student.repairs.push(format!("took {}, as --pick says", chosen[0].0.path));
                } else if age > 0 {
                    student
                        .repairs
                        .push(format!("took {} from an earlier attempt: the latest has none", problem.name));
                } else if attempts.len() > 1 {
                    student.repairs.push(format!("took the latest of {} attempts", attempts.len()));
                }
                let hand_in = copy(student, &problem.name, &chosen, has_entry, sources, &problems)?;
                student.hand_ins.push(hand_in);
            }
            Choice::Ambiguous(rivals) => {
                for at in rivals {
                    fates.entry((age, at)).or_insert(Some("it is not clear which file is meant"));
                }
            }
            _ => {}
        }
        results.push(student.hand_in(&problem.name).is_none().then_some(result));
    }

    student.unused = author.unused;
    for (age, pieces) in attempts.iter().enumerate() {
        for (at, piece) in pieces.iter().enumerate() {
            let reason =
                fates.get(&(age, at)).copied().unwrap_or_else(|| Some(why_unused(piece, age, &problems)));
            student.unused.extend(reason.map(|reason| piece.item.unused(reason)));
        }
    }
    if let Some(latest) = attempts.first().filter(|_| !student.hand_ins.is_empty()) {
        mention_left_out(student, latest, &problems, |at| fates.contains_key(&(0, at)));
    }
    let mut shown = std::collections::BTreeSet::new();
    student.repairs.retain(|repair| shown.insert(repair.clone()));
    Ok(results)
}

pub fn missing(student: &str, problem: &str, max_score: f64) -> Judgement {
    let result = Judgement::new(problem, "", Verdict::Missing, max_score);
    Judgement { student: Some(student.to_owned()), score: Some(0.0), ..result }
}

/// The attempt that counts for a problem: the one picked from, or else the latest that may hold a solution.
fn latest(attempts: &[Attempt], problem: usize, picks: &[(Place, usize)]) -> (usize, Choice) {
    let picked_age = picks.iter().find(|&&(_, picked)| picked == problem).map(|&((age, _), _)| age);
    let mut fallback = (0, Choice::Nothing);
    for (age, attempt) in
        attempts.iter().enumerate().filter(|&(age, _)| picked_age.is_none_or(|it| it == age))
    {
        let picks: Vec<_> =
            picks.iter().filter(|((it, _), _)| *it == age).map(|&((_, at), it)| (at, it)).collect();
        match attempt.choose(problem, &picks) {
            choice @ Choice::NoSource(_) if fallback.1 == Choice::Nothing => fallback = (age, choice),
            Choice::NoSource(_) | Choice::Nothing => {}
            choice => return (age, choice),
        }
    }
    fallback
}

/// The piece that a pick names, and the problem that it is for.
fn find(pick: &Pick, attempts: &[Vec<Piece>], problems: &[&str]) -> Result<(Place, usize)> {
    let wanted = pick.file.trim_start_matches("./");
    let prefixed = wanted
        .split_once(':')
        .and_then(|(problem, file)| Some((name::problem_named(problem, problems)?, file)));
    let file = prefixed.map_or(wanted, |(_, file)| file);
    let pieces = attempts.iter().enumerate().flat_map(|(age, pieces)| {
        pieces
            .iter()
            .enumerate()
            .filter_map(move |(at, piece)| Some(((age, at), &piece.item, piece.code.as_ref()?)))
    });
    let ends = |path: &str, end: &str| path.strip_suffix(end).is_some_and(|start| start.ends_with('/'));
    let ways: [&dyn Fn(&Item) -> bool; 3] =
        [&|item| item.origin == file, &|item| item.path == file, &|item| {
            ends(&item.origin, file) || ends(file, &item.origin)
        }];
    let mut found =
        ways.iter().map(|fits| pieces.clone().filter(|(_, item, _)| fits(item)).collect::<Vec<_>>());
    let found = found.find(|found| !found.is_empty()).unwrap_or_default();
    let error = |what: &str| Diagnostic::new(format!("--pick {}={}: {what}", pick.student, pick.file));
    match found.as_slice() {
        [] => Err(error("the student has no such source file")
            .suggest(file, pieces.map(|(_, item, _)| &*item.path))),
        [first, second, ..] if first.0.0 == second.0.0 => Err(error("several files have this name")
            .help(format!("give the whole path, such as `{}`", first.1.origin))),
        [(place, _, code), ..] => {
            match prefixed.map(|(problem, _)| problem).or(problem_of(&code.path, problems)) {
                Some(problem) => Ok((*place, problem)),
                None => Err(error("the file is named after no problem")
                    .help(format!("write `{}=PROBLEM:{file}`", pick.student))),
            }
        }
    }
}

fn explain(choice: &Choice, pieces: &[Piece], student: &str, problem: &str) -> Option<String> {
    let shown = |at: usize| {
        let item = &pieces[at].item;
        let is_unique = pieces.iter().filter(|other| other.item.path == item.path).count() == 1;
        crate::support::text::escape_line(if is_unique && !item.path.is_empty() {
            &item.path
        } else {
            &item.origin
        })
    };
    let listed = |all: &[usize]| {
        let names: Vec<String> = all.iter().take(6).map(|&at| shown(at)).collect();
        names.join(", ") + if all.len() > names.len() { ", ..." } else { "" }
    };
    let pick = |file: &str| {
        let word = format!("{}={file}", crate::support::text::escape_line(student));
        let is_plain = student.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        format!(
            "--pick {}",
            shlex::try_quote(&word).ok().filter(|_| !is_plain).unwrap_or(word.as_str().into())
        )
    };
    Some(match choice {
        Choice::Files { .. } | Choice::Nothing => return None,
        Choice::Ambiguous(all) => {
            format!("ambiguous, as any of {} could be meant; choose with {}", listed(all), pick("FILE"))
        }
        Choice::Unnamed(all) => {
            format!(
                "no file is named after it; if it is {}, say so with {}",
                listed(all),
                pick(&format!("{problem}:FILE"))
            )
        }
        Choice::Unreadable(at) => format!("{}: {}", shown(*at), pieces[*at].item.unused("").reason),
        Choice::NoSource(at) => format!("{} is not a source file in a known language", shown(*at)),
    })
}

/// Writes the chosen files under `sources/PROBLEM/STUDENT/`.
fn copy(
    student: &mut Student,
    problem: &str,
    chosen: &[(&Item, &Code)],
    has_entry: bool,
    sources: &Path,
    problems: &[&str],
) -> Result<HandIn> {
    let mut root = folder(&chosen[0].1.path);
    while !chosen.iter().all(|(_, code)| name::is_under(&code.path, root)) {
        root = folder(root);
    }
    let archives = chosen
        .iter()
        .flat_map(|(_, code)| folder(&code.path).split('/'))
        .filter(|it| archive::stem(it).is_some());
    student.repairs.extend(archives.map(|archive| format!("unpacked {archive}")));
    let is_extra = |level: &&str| {
        !level.is_empty() && archive::stem(level).is_none() && name::problem_named(level, problems).is_none()
    };
    let extra: Vec<&str> = root.split('/').filter(is_extra).collect();
    if !extra.is_empty() {
        student.repairs.push(format!("took the files out of {}/", extra.join("/")));
    }

    let is_numbered = student.id.bytes().all(|byte| byte.is_ascii_digit()) && student.id != student.name;
    let owner = if is_numbered { format!("{}_{}", student.name, student.id) } else { student.id.clone() };
    let folder_name = join(&name::safe(problem), &name::safe(&owner));
    let mut hand_in = HandIn { problem: problem.to_owned(), folder: folder_name, ..HandIn::default() };
    let mut digest = blake3::Hasher::new();
    let mut taken: Vec<String> = chosen.iter().map(|(_, code)| code.path.clone()).collect();
    for (item, code) in chosen {
        let (given, typed) = (file_name(&item.path), file_name(&code.path));
        let plain = join(folder(&code.path), &mend::plain_name(typed, problems));
        // A file that another names must keep its name, and one named after its author has no copy's mark.
        let is_named = chosen.len() > 1 && chosen.iter().any(|(_, other)| other.text().contains(typed));
        let is_authors = name::stem(typed) == student.id && !typed.starts_with(['-', '@']);
        let path = if is_named || is_authors || taken.contains(&plain) { &code.path } else { &plain };
        taken.push(path.clone());
        if file_name(path) != given {
            student.repairs.push(format!("renamed {given} to {}", file_name(path)));
        }
        student.repairs.extend(code.repairs.iter().cloned());
        let name = path[root.len()..].trim_start_matches('/').to_owned();
        atomic::put(&sources.join(&hand_in.folder).join(&name), &code.bytes)?;
        digest.update(format!("{name}\0{}\0", code.bytes.len()).as_bytes()).update(&code.bytes);
        let is_entry = has_entry && hand_in.files.is_empty();
        hand_in.files.push(Used { file: item.origin.clone(), name, is_entry });
    }
    Ok(HandIn { digest: digest.finalize().to_hex().to_string(), ..hand_in })
}

fn why_unused(piece: &Piece, age: usize, problems: &[&str]) -> &'static str {
    let built = ["", "exe", "out", "o", "obj", "class", "pyc", "jar"];
    let is_built = || {
        built.contains(&name::split_extension(&piece.item.path).1) && piece.item.file().is_some_and(is_binary)
    };
    match &piece.code {
        _ if age > 0 => "a later attempt counts",
        None if is_built() => "it is a compiled file, and only source is judged",
        None => "it is not a source file in a known language",
        Some(code) if code.language.is_some() && problem_of(&code.path, problems).is_none() => {
            "it is named after no problem"
        }
        Some(_) => "it is not part of the program that was judged",
    }
}

fn is_binary(file: &Path) -> bool {
    use std::io::Read;
    let mut head = Vec::new();
    std::fs::File::open(file).and_then(|file| file.take(512).read_to_end(&mut head)).is_ok()
        && head.contains(&0)
}

/// Where something was judged, what lay beside it is worth a line.
fn mention_left_out(
    student: &mut Student,
    pieces: &[Piece],
    problems: &[&str],
    is_settled: impl Fn(usize) -> bool,
) {
    let mut left_out = Vec::new();
    for (_, piece) in pieces.iter().enumerate().filter(|&(at, _)| !is_settled(at)) {
        match &piece.item.content {
            Content::Unreadable(why) if student.notes.len() < 3 => {
                student.notes.push(format!("judged without {}: {why}", piece.item.path));
            }
            Content::File(_)
                if piece.code.as_ref().is_some_and(|code| {
                    code.language.is_some() && problem_of(&code.path, problems).is_none()
                }) =>
            {
                student.notes.push(format!("{} is named after no problem", piece.item.path));
            }
            Content::EmptyFolder | Content::Unreadable(_) => {}
            Content::File(_) | Content::Litter => left_out.push(file_name(&piece.item.path)),
        }
    }
    if !left_out.is_empty() {
        let more =
            left_out.len().checked_sub(3).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
        left_out.truncate(3);
        student.repairs.push(format!("left out {}{}", left_out.join(", "), more.unwrap_or_default()));
    }
}
