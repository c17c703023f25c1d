//! A graded folder, open for one marker. It follows the files, and keeps the sheets and the feedback up with the marks.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::grading::gradebook::{Gradebook, REPORTS_LOCK, RESULTS, STATE, is_unfinished, lock_file};
use crate::grading::{Edit, Grades, Mark, Marker, MarksFolder, use_zone};
use crate::report::class::{self, page};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::stamp;
use crate::support::{atomic, digest};

/// The reports are written once the marks have stood still for this long.
const QUIET: Duration = Duration::from_millis(300);
/// After writing them has failed, it is tried again this much later.
const PATIENCE: Duration = Duration::from_secs(3);
/// Lies in the folder while the reports are written, so that whoever comes after a kill writes them again.
const WRITING: &str = "writing";

pub struct Desk {
    out: PathBuf,
    pub marker: Marker,
    state: Mutex<State>,
}

struct State {
    /// With the marks as they are on the disk, or as they last were sound.
    book: Gradebook,
    /// This marker's rows.
    own: Vec<Mark>,
    /// Of results.json and of the markers' files, as they were last read.
    results_stamp: String,
    marks_version: String,
    /// The digest of the marks that the reports show. None if they may be half written.
    written: Option<String>,
    is_behind: bool,
    write_at: Instant,
    status: Status,
}

/// What a page asks for again and again.
#[derive(Clone, Default, Serialize)]
pub struct Status {
    /// Goes up whenever the class may look different.
    version: u64,
    /// Goes up whenever the work and its results may.
    grading: u64,
    /// Whether the sheets and the feedback have yet to follow the marks.
    is_behind: bool,
    /// Whether a grading is under way, or was cut short.
    is_unfinished: bool,
    /// Why the marks on the disk cannot be taken.
    bad_marks: Option<String>,
    /// Why the results cannot be read, or the reports cannot be written.
    bad_reports: Option<String>,
}

impl Desk {
    pub fn open(out: &Path, marker: &str) -> Result<Self> {
        if !out.join(RESULTS).is_file() {
            let error = Diagnostic::new("this is not a graded folder").at(out);
            return Err(error.help("name the --out folder of a `judge grade` that has finished"));
        }
        let marker = Marker::new(out, marker)?;
        let results_stamp = stamp(&out.join(RESULTS));
        let mut book = Gradebook::load(out)?;
        // A time in the marks must mean what it does in a grading.
        if let Some(zone) = &book.settings.time_zone {
            use_zone(zone);
        }
        class::adopt(&Grades::of(&book)?, out)?;
        let written = written_marks(&book, out);
        let marks_version = MarksFolder::of(out).version();
        let own = marker.read(&mut book)?;
        let is_behind = written != Some(marks_digest(&book));
        let status = Status::default();
        let state = State {
            book,
            own,
            results_stamp,
            marks_version,
            written,
            is_behind,
            write_at: Instant::now(),
            status,
        };
        Ok(Self { out: out.to_owned(), marker, state: Mutex::new(state) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn title(&self) -> String {
        self.state().book.title()
    }

    pub fn status(&self) -> Status {
        self.status_of(&self.state())
    }

    fn status_of(&self, state: &State) -> Status {
        let is_unfinished = is_unfinished(&self.out).unwrap_or(false);
        Status { is_behind: state.is_behind, is_unfinished, ..state.status.clone() }
    }

    /// The class and its status, as JSON.
    pub fn class(&self) -> Result<String> {
        let mut state = self.state();
        self.follow_marks(&mut state);
        let grades = Grades::of(&state.book)?;
        let class = page::Class::of(&grades, Some((&self.marker.name, &state.own)));
        Ok(format!(r#"{{"class":{},"status":{}}}"#, page::json(&class), page::json(&self.status_of(&state))))
    }

    /// One student's sources and failures, as JSON.
    pub fn work(&self, id: &str) -> Option<String> {
        let state = self.state();
        let student = state.book.students.iter().find(|student| student.id == id)?;
        Some(page::json(&page::Work::of(student, &self.out, page::FOR_MARKING)))
    }

    /// When it returns without an error, the edits are in the marker's file.
    pub fn edit(&self, edits: &[Edit]) -> Result<()> {
        let mut state = self.state();
        let saved = self.marker.edit(&mut state.book, edits);
        state.marks_version.clear();
        self.follow_marks(&mut state);
        saved
    }

    /// Follows the files, and writes the reports if they are due. Gives what the teacher should hear of.
    pub fn tend(&self) -> Vec<Diagnostic> {
        if Instant::now() < self.state().write_at {
            return Vec::new();
        }
        self.catch_up().unwrap_or_else(|error| {
            let mut state = self.state();
            state.write_at = Instant::now() + PATIENCE;
            state.status.bad_reports = Some(page::explained(&error));
            vec![error]
        })
    }

    /// Writes the reports a last time. Fails if they are left behind the marks.
    pub fn close(&self) -> Result<Vec<Diagnostic>> {
        let warnings = self.catch_up()?;
        let state = self.state();
        if state.is_behind || state.status.bad_marks.is_some() {
            let error = Diagnostic::new(
                "the marks are saved, but the sheets and the feedback do not show them all yet",
            );
            return Err(error.help("the next grading of this folder writes them, and so does `judge mark`"));
        }
        Ok(warnings)
    }

    fn catch_up(&self) -> Result<Vec<Diagnostic>> {
        let results = self.out.join(RESULTS);
        let mut state = self.state();
        self.follow_marks(&mut state);
        let known = state.results_stamp.clone();
        if !state.is_behind && known == stamp(&results) {
            state.status.bad_reports = None;
            return Ok(Vec::new());
        }
        drop(state);

        // A grading holds this lock from start to end, and takes in the marks itself.
        let lock = lock_file(&self.out, REPORTS_LOCK)?;
        if lock.try_lock().is_err() {
            return Ok(Vec::new());
        }
        if known != stamp(&results) {
            self.follow_results(&lock)?;
        }
        self.write_reports(&lock)
    }

    fn follow_marks(&self, state: &mut State) {
        let version = MarksFolder::of(&self.out).version();
        if version == state.marks_version {
            return;
        }
        state.marks_version = version;
        state.status.bad_marks = match self.marker.read(&mut state.book) {
            Ok(own) => {
                state.own = own;
                None
            }
            Err(error) => Some(page::located(&error)),
        };
        state.status.version += 1;
        state.is_behind = state.written != Some(marks_digest(&state.book));
        state.write_at = Instant::now() + QUIET;
    }

    fn follow_results(&self, _lock: &File) -> Result<()> {
        let results_stamp = stamp(&self.out.join(RESULTS));
        let book = Gradebook::load(&self.out)?;
        let mut state = self.state();
        state.written = written_marks(&book, &self.out);
        (state.book, state.results_stamp) = (book, results_stamp);
        state.status.grading += 1;
        state.marks_version.clear();
        self.follow_marks(&mut state);
        Ok(())
    }

    /// From a copy of the gradebook, so that marking goes on meanwhile.
    fn write_reports(&self, _lock: &File) -> Result<Vec<Diagnostic>> {
        let mut state = self.state();
        if !state.is_behind || state.status.bad_marks.is_some() {
            return Ok(Vec::new());
        }
        state.written = None;
        let book = state.book.clone();
        drop(state);

        let sign = self.out.join(STATE).join(WRITING);
        atomic::put(&sign, "")?;
        let warnings = class::write_marked(&Grades::of(&book)?, &self.out)?;
        book.save(&self.out)?;
        atomic::remove_file(&sign)?;

        let mut state = self.state();
        state.written = Some(marks_digest(&book));
        state.is_behind = state.written != Some(marks_digest(&state.book));
        state.results_stamp = stamp(&self.out.join(RESULTS));
        state.status.bad_reports = None;
        Ok(warnings)
    }
}

/// `book` is as it was saved.
fn written_marks(book: &Gradebook, out: &Path) -> Option<String> {
    (!out.join(STATE).join(WRITING).exists()).then(|| marks_digest(book))
}

fn marks_digest(book: &Gradebook) -> String {
    digest::of(&(&book.rubric, Vec::from_iter(book.students.iter().map(|student| &student.marks))))
}
