//! From a download to a class whose hand-ins lie ready under `sources/`.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time};
use jiff::{Timestamp, tz::TimeZone};

use super::hand_in;
use super::item::{Content, Item};
use super::layout::{Author, Layout};
use super::lms;
use super::name;
use super::pending::PendingClass;
use super::sheet::{self, Standing};
use crate::build::language::Languages;
use crate::build::submission::{self, Includes, Links};
use crate::grading::gradebook::{Assignment, Gradebook, Platform, SOURCES, Shard, SheetSettings, Student};
use crate::results::{SCHEMA, Verdict};
use crate::support::archive::{self, Budget};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};

pub struct Intake<'a> {
    pub problems: Vec<Assignment>,
    pub languages: &'a Languages,
    /// For each problem, what it lays over a submission.
    pub includes: Vec<Includes<'a>>,
    /// From [`sheet_settings`](super::sheet_settings).
    pub sheet: SheetSettings,
    pub due: Option<Timestamp>,
    pub picks: Vec<Pick>,
    pub shard: Option<Shard>,
    /// The teacher's own files and folders, which may lie among the submissions: the problems, the sheet.
    pub ignored: Vec<PathBuf>,
}

/// Written `STUDENT=FILE`, or `STUDENT=PROBLEM:FILE` for a file that is named after no problem.
#[derive(Clone, Debug)]
pub struct Pick {
    pub(super) student: String,
    pub(super) file: String,
}

impl FromStr for Pick {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A student's name may itself start with `=`.
        let at = text.match_indices('=').map(|(at, _)| at).find(|&at| at > 0 && at + 1 < text.len());
        let at = at.ok_or("write STUDENT=FILE, such as 1234=main.py")?;
        Ok(Self { student: text[..at].to_owned(), file: text[at + 1..].to_owned() })
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.student, self.file)
    }
}

/// A time with no offset is local, and a date alone means the end of that day.
pub fn parse_due(text: &str) -> Result<Timestamp, &'static str> {
    let local = || {
        let day_only =
            text.parse::<Date>().ok().filter(|_| text.len() <= 10).map(|day| day.to_datetime(Time::MAX));
        TimeZone::system().to_timestamp(day_only.or_else(|| text.parse::<DateTime>().ok())?).ok()
    };
    text.parse()
        .ok()
        .or_else(local)
        .ok_or("write it as 2027-03-01, \"2027-03-01 17:00\" or 2027-03-01T17:00+01:00")
}

/// Goes away with its content, and has a fixed name so that the next run clears what a killed one left.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

impl Intake<'_> {
    /// Replaces `out/sources`, and gives warnings too.
    pub fn read(&self, download: &Path, out: &Path) -> Result<(PendingClass, Vec<Diagnostic>)> {
        let scratch = Scratch(out.join(".unpacked"));
        atomic::empty_folder(&scratch.0)?;
        let mut warnings = Vec::new();
        let Layout { platform, authors, unmatched } = self.open(download, out, &scratch.0)?;
        let class = digest(authors.values());
        let mut people = sheet::enrol(
            &self.sheet,
            &self.problems,
            platform,
            authors.into_values().collect(),
            &mut warnings,
        )?;
        if let Some(due) = self.due {
            warnings.extend(mark_late_without_times(
                &mut people,
                due,
                platform == Platform::Plain && download.is_dir(),
            ));
        }
        people.sort_by(|a, b| a.student.order(&b.student));
        let students: Vec<&Student> = people.iter().map(|person| &person.student).collect();
        let pickers = self.picks.iter().map(|pick| picker(pick, &students)).collect::<Result<Vec<_>>>()?;

        let mut book = Gradebook {
            schema: SCHEMA,
            platform,
            shard: self.shard,
            class,
            unmatched,
            problems: self.problems.clone(),
            sheet: self.sheet.clone(),
            ..Gradebook::default()
        };
        let mut results = Vec::new();
        atomic::write_folder(&out.join(SOURCES), |sources| {
            for (place, Standing { mut student, author, doubt }) in people.into_iter().enumerate() {
                if self.shard.is_some_and(|shard| !shard.holds(place)) {
                    continue;
                }
                let own_picks = self.picks.iter().zip(&pickers).filter(|(_, picker)| **picker == place);
                let picks: Vec<_> = own_picks.map(|(pick, _)| pick).collect();
                let own = Scratch(scratch.0.join("student"));
                let prepared = hand_in::prepare(&mut student, author, &picks, (sources, &own.0), self)?;
                for mut result in prepared {
                    // Somebody whose work may lie under another name is not known to have handed in nothing.
                    if let (Some(result), Some(doubt)) = (&mut result, &doubt) {
                        result.verdict = Verdict::Skip;
                        result.score = None;
                        result.message = Some(doubt.clone());
                    }
                    results.push(result);
                }
                book.students.push(student);
            }
            Ok(())
        })?;
        Ok((PendingClass { book, results }, warnings))
    }

    fn open(&self, download: &Path, out: &Path, scratch: &Path) -> Result<Layout> {
        let root = download.canonicalize().context("open the submissions", download)?;
        let title = root.file_name().unwrap_or_default().to_string_lossy();
        let is_archive = !root.is_dir();
        let items = if !is_archive {
            let ignored = self.ignored.iter().map(PathBuf::as_path).chain([out]);
            let ignored: Vec<PathBuf> = ignored.filter_map(|path| path.canonicalize().ok()).collect();
            submission::list(&root, Links::Refuse, &|path| ignored.iter().any(|ignored| ignored == path))?
        } else if self.languages.source_name(&title).is_some() {
            let error = Diagnostic::new("this is one source file, not a class").at(download);
            return Err(error.help("name the folder or the archive of submissions, or use `judge run`"));
        } else {
            submission::unpack(download, &scratch.join("class"), &mut Budget::default())?
        };
        let layout = lms::recognise(items, archive::stem(&title).unwrap_or(&title), is_archive, self);
        if layout.authors.is_empty() {
            let error = Diagnostic::new("there are no submissions here").at(download);
            return Err(error
                .help("give a platform's download, or one source file, archive or folder for each student"));
        }
        Ok(layout)
    }

    pub(super) fn problem_names(&self) -> Vec<&str> {
        self.problems.iter().map(|problem| problem.name.as_str()).collect()
    }
}

/// Where no attempt has a time, files on disk have only their own to go by.
fn mark_late_without_times(people: &mut [Standing], due: Timestamp, is_on_disk: bool) -> Option<Diagnostic> {
    if people.iter().any(|person| person.author.attempts.keys().any(Option::is_some)) {
        return None;
    }
    if !is_on_disk {
        return Some(Diagnostic::new(
            "--due has no effect: this download does not say when work was handed in",
        ));
    }
    for person in people {
        person.student.late = was_changed_after(&person.author, due);
    }
    Some(Diagnostic::new("--due goes by when each file was last changed, which copying can alter"))
}

fn was_changed_after(author: &Author, due: Timestamp) -> bool {
    let files = author.attempts.values().flatten().filter_map(Item::file);
    files
        .filter_map(|file| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok())
        .any(|time| time > due)
}

fn digest<'a>(authors: impl Iterator<Item = &'a Author>) -> String {
    let mut digest = blake3::Hasher::new();
    for author in authors {
        digest.update(author.id.as_bytes()).update(b"\0");
        for item in author.attempts.values().flatten().filter(|item| item.content != Content::Ignored) {
            let size = item.file().and_then(|file| file.metadata().ok()).map_or(0, |file| file.len());
            digest.update(format!("{}\0{size}\0", item.path).as_bytes());
        }
    }
    digest.finalize().to_hex().to_string()
}

/// The place of the student whom a pick names, by id or else by name.
fn picker(pick: &Pick, students: &[&Student]) -> Result<usize> {
    let mut named =
        (0..students.len()).filter(|&at| name::squash(&students[at].name) == name::squash(&pick.student));
    let only_named = named.next().filter(|_| named.next().is_none());
    students.iter().position(|student| student.id == pick.student).or(only_named).ok_or_else(|| {
        Diagnostic::new(format!("--pick names `{}`, who is not one student of this class", pick.student))
            .suggest(&pick.student, students.iter().map(|student| student.id.as_str()))
    })
}
