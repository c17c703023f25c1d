//! From a download to a class whose submissions lie ready under `sources/`.

mod attempts;
mod choose;
mod commits;
mod correction;
mod download;
mod pick;
mod platforms;
mod times;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::gradebook::{
    Gradebook, GradingSettings, ProblemRecord, SOURCES, Shard, SheetSettings, Student, Unused,
};
use super::grades::Lateness;
use super::pending::{PendingClass, Waiting};
use super::roster::{Group, Roster, Stray};
use super::{Mark, Marks, Sheet, name};
use crate::language::{Languages, Source};
use crate::results::{Judgement, SCHEMA, Verdict};
use crate::submission::{self, Content, FileTree, Given, Item, Links, Requirements};
use crate::support::archive::{self, Budget};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result, catch_panic};
use crate::support::file::{RealPath, folded};
use crate::support::text::escape_line;
use crate::syntax::Reader;
pub use attempts::UNDECIDED;
use attempts::{Found, Places, Work};
pub use commits::Git;
use download::Download;
pub use pick::Pick;

pub struct Intake<'a> {
    pub problems: Vec<ProblemRecord>,
    pub languages: &'a Languages,
    pub reader: &'a Reader,
    /// None if it is not installed.
    pub git: Option<Git<'a>>,
    /// For each problem, what it asks of a submission and what it lays over one.
    pub requirements: Vec<(&'a Requirements, Given)>,
    /// From [`sheet_settings`](super::sheet_settings).
    pub sheet: SheetSettings,
    pub settings: GradingSettings,
    pub marks: Marks,
    pub picks: Vec<Pick>,
    pub shard: Option<Shard>,
    /// The teacher's own files and folders, which may lie among the submissions: the problems, the sheet.
    pub ignored: Vec<PathBuf>,
}

/// Goes away with its content, and has a fixed name so that the next run clears what a killed one left.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// In the scratch folder, for a download that is an archive.
const UNPACKED: &str = "class";

/// Where a download's files lie.
struct Disk {
    root: PathBuf,
    /// Whether we have unpacked them, so that their own times say nothing.
    is_unpacked: bool,
    /// For the files of earlier commits.
    commits: PathBuf,
}

impl Disk {
    fn of(download: &Path, scratch: &Path) -> Result<Self> {
        let is_unpacked = !download.is_dir();
        let root = if is_unpacked { &scratch.join(UNPACKED) } else { download };
        let root = root.real().context("open the submissions", download)?;
        Ok(Self { root, is_unpacked, commits: scratch.join("commits") })
    }
}

impl Intake<'_> {
    /// Replaces `out/sources`, and gives warnings too.
    pub fn read(&self, download: &Path, out: &Path) -> Result<(PendingClass, Vec<Diagnostic>)> {
        let scratch = Scratch(out.join(".unpacked"));
        atomic::empty_folder(&scratch.0)?;
        let sheet = Sheet::of(&self.sheet, &self.problems)?;
        let Download { platform, groups, unmatched } =
            self.open(download, out, &scratch.0, sheet.as_ref())?;
        let mut roster = Roster { platform, groups: groups.into_values().collect() };
        let mut digest = digest_of_files(&roster);
        let rubric = self.marks.rubric(Vec::new())?;
        let disk = Disk::of(download, &scratch.0)?;
        let warnings = self.complete(&mut roster, sheet.as_ref(), &rubric, &unmatched, &disk)?;
        // A team goes to one shard as a whole, so the shards must agree on who is in it.
        for team in roster.groups.iter().filter(|group| group.members.len() > 1) {
            for member in &team.members {
                digest.update(member.id.as_bytes()).update(b"\0");
            }
        }

        let book = Gradebook {
            schema: SCHEMA,
            platform,
            shard: self.shard,
            class: digest.finalize().to_hex().to_string(),
            rubric,
            unmatched,
            problems: self.problems.clone(),
            sheet: self.sheet.clone(),
            settings: self.settings.clone(),
            ..Gradebook::default()
        };
        let mut class = PendingClass { book, waiting: Vec::new() };
        let folders = distinct_names(roster.groups.iter().map(Group::first), folder_name);
        let final_sources = &out.join(SOURCES);
        atomic::write_folder(final_sources, |sources| {
            for (place, group) in roster.groups.iter().enumerate() {
                if self.shard.is_none_or(|shard| shard.holds(place)) {
                    let own = Scratch(scratch.0.join("student"));
                    let places = Places { sources, final_sources, folder: &folders[place], scratch: &own.0 };
                    // A bug that one submission brings out must not cost the others their grades.
                    let work = catch_panic(|| attempts::prepare(group, places, self)).unwrap_or_else(|bug| {
                        let problems = self.problems.iter().map(|_| Found::JudgeError(bug.clone())).collect();
                        Ok(Work { problems, ..Work::default() })
                    });
                    self.enter(group, &work?, &mut class, out);
                }
            }
            Ok(())
        })?;
        Ok((class, warnings))
    }

    fn open(&self, download: &Path, out: &Path, scratch: &Path, sheet: Option<&Sheet>) -> Result<Download> {
        let root = download.real().context("open the submissions", download)?;
        let title = root.file_name().unwrap_or_default().to_string_lossy();
        let is_archive = !root.is_dir();
        let items = if !is_archive {
            let ignored = self.ignored.iter().map(PathBuf::as_path).chain([out]);
            let ignored: Vec<PathBuf> = ignored.filter_map(|path| path.real().ok()).collect();
            submission::list(&root, Links::Refuse, &|path| ignored.iter().any(|ignored| ignored == path))?
        } else if self.languages.source_name(&title).is_some() {
            let error = Diagnostic::new("this is one source file, not a class").at(download);
            return Err(error.help("name the folder or the archive of submissions, or use `judge run`"));
        } else {
            submission::unpack(download, &scratch.join(UNPACKED), &mut Budget::default())?
        };
        let sorted =
            platforms::recognise(items, archive::stem(&title).unwrap_or(&title), is_archive, sheet, self);
        if sorted.groups.is_empty() {
            let error = Diagnostic::new("there are no submissions here").at(download);
            return Err(error
                .help("give a platform's download, or one source file, archive or folder for each student"));
        }
        if let Some(folder) = platforms::folder_of_many(&sorted, self) {
            let error = Diagnostic::new(format!(
                "`{}` seems to hold a folder for each of several students",
                escape_line(folder)
            ));
            return Err(error
                .at(download)
                .help("put all the students' folders side by side in one, and grade that"));
        }
        Ok(sorted)
    }

    /// Adds to the download's groups all that the sheet and the teacher know of them. Gives warnings.
    fn complete(
        &self,
        roster: &mut Roster,
        sheet: Option<&Sheet>,
        rubric: &[Mark],
        unmatched: &[Unused],
        disk: &Disk,
    ) -> Result<Vec<Diagnostic>> {
        let mut warnings = Vec::new();
        if let Some(sheet) = sheet {
            warnings.extend(roster.enrol(sheet));
        }
        self.marks.check_maximum(&self.problems, self.sheet.maximum(sheet, &self.problems))?;
        self.marks.assign(roster, rubric)?;
        if let Some(sheet) = sheet {
            roster.set_kept_apart(sheet);
        }
        roster.record_names();
        warnings.extend(times::settle(roster, disk, self)?);
        roster.join_teams();
        if let Some(sheet) = sheet {
            warnings.extend(roster.doubt_mismatches(sheet, &self.strays(unmatched))?);
        }
        roster.groups.sort_by(|a, b| a.first().order(b.first()));
        pick::hand_out(&self.picks, roster)?;

        let names = distinct_names(roster.students(), |student| student.feedback_file.clone());
        for (student, name) in roster.groups.iter_mut().flat_map(|group| &mut group.members).zip(names) {
            student.feedback_file = name;
        }
        Ok(warnings)
    }

    /// Puts a group's members into the gradebook, and its submissions into the queue.
    fn enter(&self, group: &Group, work: &Work, class: &mut PendingClass, out: &Path) {
        let first = class.book.students.len();
        for member in &group.members {
            class.book.students.push(self.with_work(member.clone(), group, work));
        }
        for (problem, found) in work.problems.iter().enumerate() {
            if let Found::Program { files, resolution } = found {
                let students = (first..class.book.students.len()).collect();
                class.waiting.push(Waiting {
                    students,
                    problem,
                    source: Source::at(out.join(SOURCES).join(files.label())),
                    resolution: resolution.clone(),
                });
            }
        }
    }

    fn with_work(&self, mut student: Student, group: &Group, work: &Work) -> Student {
        student.add_notes(&work.notes);
        student.unused = [&group.unused[..], &work.unused].concat();

        for (problem, found) in self.problems.iter().zip(&work.problems) {
            let blank = Judgement::new(&problem.name, "", Verdict::Je, problem.tested_points());
            let result = match (found, &group.doubt) {
                (Found::Program { files, .. }, _) => {
                    student.submissions.push(files.clone());
                    Judgement { submission: files.label(), ..blank }
                }
                (Found::Held(reason), _) | (Found::Nothing, Some(reason)) => blank.held(reason),
                (Found::JudgeError(bug), _) => Judgement { message: Some(bug.to_string()), ..blank },
                (Found::Nothing, None) => Judgement { verdict: Verdict::Missing, score: Some(0.0), ..blank },
            };
            student.results.push(Judgement { student: Some(student.id.clone()), ..result });
        }
        times::record(&mut student, &work.handed_in, group, self);
        let mut problems = self.problems.iter();
        student.late =
            problems.any(|problem| Lateness::by_time(&student, &problem.name, &self.settings).is_late());
        student
    }

    fn strays<'u>(&self, unmatched: &'u [Unused]) -> Vec<Stray<'u>> {
        let is_litter = |part: &str| part.starts_with('.') || archive::is_ignored(part.as_ref());
        let files = unmatched
            .iter()
            .map(|unused| unused.file.as_str())
            .filter(|file| !file.split('/').any(is_litter));
        files.map(|file| Stray { file, is_work: self.may_be_work(file) }).collect()
    }

    /// Whether the path is that of a source or an archive.
    fn may_be_work(&self, path: &str) -> bool {
        let file = name::file_name(path);
        self.languages.source_name(file).is_some() || archive::stem(file).is_some()
    }

    /// Whether it is that of a source, a header or an archive.
    fn may_be_code(&self, path: &str) -> bool {
        self.may_be_work(path) || self.languages.reading(Path::new(path)).is_some()
    }

    fn has_deadline(&self) -> bool {
        self.settings.due.is_some() || self.marks.has_deadline()
    }

    fn tree(&self, items: Vec<Item>) -> FileTree {
        FileTree::read(items, self.languages, self.reader)
    }

    fn problem_names(&self) -> Vec<&str> {
        self.problems.iter().map(|problem| problem.name.as_str()).collect()
    }
}

/// What a student's folders under `sources/` are called, unless another's are too.
fn folder_name(student: &Student) -> String {
    let is_numbered = student.id.bytes().all(|byte| byte.is_ascii_digit()) && student.id != student.name;
    name::safe(&if is_numbered { format!("{}_{}", student.name, student.id) } else { student.id.clone() })
}

/// A name for each student that is theirs alone even where case is folded, as it may be on a disk of any system.
fn distinct_names<'a>(
    students: impl Iterator<Item = &'a Student> + Clone,
    name_of: fn(&Student) -> String,
) -> Vec<String> {
    let mut counts = HashMap::<String, usize>::new();
    for student in students.clone() {
        *counts.entry(folded(&name_of(student))).or_default() += 1;
    }
    let mut names = Vec::new();
    for student in students {
        let usual = name_of(student);
        names.push(if counts[&folded(&usual)] > 1 { name::set_apart(&usual, &student.id) } else { usual });
    }
    names
}

/// Of who is in the download, and of their files' names and sizes.
fn digest_of_files(roster: &Roster) -> blake3::Hasher {
    let mut digest = blake3::Hasher::new();
    for group in &roster.groups {
        digest.update(group.first().id.as_bytes()).update(b"\0");
        for item in group.attempts.values().flatten().filter(|item| item.content != Content::Ignored) {
            let size = item.file().and_then(|file| file.metadata().ok()).map_or(0, |file| file.len());
            digest.update(format!("{}\0{size}\0", item.path).as_bytes());
        }
    }
    digest
}
