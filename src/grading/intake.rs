//! From a download to a class whose hand-ins lie ready under `sources/`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::hand_in::Places;
use super::item::{Content, Item};
use super::late::Lateness;
use super::layout::{Author, Layout};
use super::pending::PendingClass;
use super::roster::{self, Standing};
use super::{Marks, Pick, Sheet, hand_in, lms, name, teams};
use crate::grading::gradebook::{
    Assignment, Gradebook, GradingSettings, Platform, SOURCES, Shard, SheetSettings, Student,
};
use crate::language::Languages;
use crate::results::{SCHEMA, Verdict};
use crate::submission::{self, Links, Requirements};
use crate::support::archive::{self, Budget};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{RealPath, folded};

pub struct Intake<'a> {
    pub problems: Vec<Assignment>,
    pub languages: &'a Languages,
    /// For each problem, what it lays over a submission.
    pub requirements: Vec<&'a Requirements>,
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

impl Intake<'_> {
    /// Replaces `out/sources`, and gives warnings too.
    pub fn read(&self, download: &Path, out: &Path) -> Result<(PendingClass, Vec<Diagnostic>)> {
        let scratch = Scratch(out.join(".unpacked"));
        atomic::empty_folder(&scratch.0)?;
        let mut warnings = Vec::new();
        let sheet = Sheet::of(&self.sheet, &self.problems)?;
        let Layout { platform, authors, unmatched } = self.open(download, out, &scratch.0, sheet.as_ref())?;
        let class = digest(authors.values());
        let mut people =
            roster::enrol(sheet.as_ref(), platform, authors.into_values().collect(), &mut warnings);
        self.marks.assign(&mut people)?;
        warnings.extend(self.find_times(&mut people, platform, download.is_dir()));
        teams::share(&mut people);
        if let Some(sheet) = &sheet {
            roster::settle(sheet, platform, &mut people, &mut warnings)?;
        }
        people.sort_by(|a, b| a.student.order(&b.student));
        let picks = self.picks_by_student(&people)?;
        let folders = distinct_names(&people, hand_in::folder_name);
        let letters = distinct_names(&people, |student| student.feedback_file.clone());

        let mut book = Gradebook {
            schema: SCHEMA,
            platform,
            shard: self.shard,
            class,
            unmatched,
            problems: self.problems.clone(),
            sheet: self.sheet.clone(),
            settings: self.settings.clone(),
            ..Gradebook::default()
        };
        let mut results = Vec::new();
        atomic::write_folder(&out.join(SOURCES), |sources| {
            for (place, Standing { mut student, author, doubt, .. }) in people.into_iter().enumerate() {
                if self.shard.is_some_and(|shard| !shard.holds(place)) {
                    continue;
                }
                let own = Scratch(scratch.0.join("student"));
                student.feedback_file.clone_from(&letters[place]);
                let places = Places { sources, folder: &folders[place], scratch: &own.0 };
                let prepared = hand_in::prepare(&mut student, author, &picks[place], places, self)?;
                for mut result in prepared {
                    // Somebody whose work may lie under another name is not known to have handed in nothing.
                    if let (Some(result), Some(doubt)) = (&mut result, &doubt) {
                        result.verdict = Verdict::Skip;
                        result.score = None;
                        result.message = Some(doubt.clone());
                    }
                    results.push(result);
                }
                let lateness = |problem: &Assignment| Lateness::of(&student, &problem.name, &self.settings);
                student.late = self.problems.iter().any(|problem| lateness(problem) != Lateness::OnTime);
                book.students.push(student);
            }
            Ok(())
        })?;
        Ok((PendingClass { book, results }, warnings))
    }

    fn open(&self, download: &Path, out: &Path, scratch: &Path, sheet: Option<&Sheet>) -> Result<Layout> {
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
            submission::unpack(download, &scratch.join("class"), &mut Budget::default())?
        };
        let layout = lms::recognise(items, archive::stem(&title).unwrap_or(&title), is_archive, sheet, self);
        if layout.authors.is_empty() {
            let error = Diagnostic::new("there are no submissions here").at(download);
            return Err(error
                .help("give a platform's download, or one source file, archive or folder for each student"));
        }
        Ok(layout)
    }

    /// Where no attempt has a time, plain files on disk go by their own. Warns if late work cannot be told.
    fn find_times(
        &self,
        people: &mut [Standing],
        platform: Platform,
        is_on_disk: bool,
    ) -> Option<Diagnostic> {
        let has_times = people.iter().any(|person| person.author.attempts.keys().any(Option::is_some));
        let has_deadline = self.settings.due.is_some() || self.marks.rows.iter().any(|row| row.due.is_some());
        let uses_files = !has_times && platform == Platform::Plain && is_on_disk;
        // A copy of the download has other times, so they are recorded only where they decide something.
        let is_timed = |person: &&mut Standing| uses_files && (has_deadline || person.student.team.is_some());
        for Standing { author, .. } in people.iter_mut().filter(is_timed) {
            if let Some(items) = author.attempts.remove(&None) {
                author.attempts.insert(last_changed(&items), items);
            }
        }
        let is_untimed = |person: &&mut Standing| person.author.attempts.keys().next_back() == Some(&None);
        for person in people.iter_mut().filter(|person| has_deadline && has_times && is_untimed(person)) {
            person
                .student
                .notes
                .push("the time of handing in cannot be read, so the work counts as on time".into());
        }
        let warning = match (has_deadline, has_times) {
            (true, false) if uses_files => {
                "--due goes by when each file was last changed, which copying can alter"
            }
            (true, false) => "--due has no effect: this download does not say when work was handed in",
            (false, _) if self.settings.late.is_some() => "--late takes no points without --due",
            _ => return None,
        };
        Some(Diagnostic::new(warning))
    }

    /// In the order of `people`. A team shares its hand-in, and so each member's picks.
    fn picks_by_student(&self, people: &[Standing]) -> Result<Vec<Vec<Pick>>> {
        let students: Vec<&Student> = people.iter().map(|person| &person.student).collect();
        let mut all = Vec::new();
        for pick in &self.picks {
            all.push((pick.owner(&students)?, pick.clone()));
        }
        for (place, student) in students.iter().enumerate() {
            all.extend(student.own_marks().filter_map(|row| Some((place, self.marks.pick(row)?))));
        }
        let mut picks = vec![Vec::<Pick>::new(); people.len()];
        for (owner, pick) in all {
            let team = &students[owner].team;
            for place in
                (0..people.len()).filter(|&at| at == owner || (team.is_some() && students[at].team == *team))
            {
                if !picks[place].iter().any(|other| other.file == pick.file && other.problem == pick.problem)
                {
                    picks[place].push(pick.clone());
                }
            }
        }
        Ok(picks)
    }

    pub(super) fn problem_names(&self) -> Vec<&str> {
        self.problems.iter().map(|problem| problem.name.as_str()).collect()
    }
}

/// A name for each student that is theirs alone even where case is folded, as it may be on a disk of any system.
fn distinct_names(people: &[Standing], name_of: fn(&Student) -> String) -> Vec<String> {
    let mut counts = HashMap::<String, usize>::new();
    for person in people {
        *counts.entry(folded(&name_of(&person.student))).or_default() += 1;
    }
    let distinct = |Standing { student, .. }: &Standing| {
        let usual = name_of(student);
        if counts[&folded(&usual)] > 1 { name::set_apart(&usual, &student.id) } else { usual }
    };
    people.iter().map(distinct).collect()
}

fn last_changed(items: &[Item]) -> Option<Timestamp> {
    let files = items.iter().filter_map(Item::file);
    files.filter_map(|file| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()).max()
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
