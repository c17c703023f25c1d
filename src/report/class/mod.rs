//! The reports of a class. Each is a function of the grades, and of the sources beside it.

mod copies;
mod feedback;
mod ledger;
pub mod page;
mod redact;
mod sheets;
mod table;
mod triage;

use std::collections::HashMap;
use std::path::Path;

use jiff::Timestamp;

use super::count;
use crate::compare::{DiffLine, Side};
use crate::grading::gradebook::Platform;
use crate::grading::{Grades, local_zone};
use crate::results::{Judgement, TestResult, Weight};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::show_points;
pub(super) use feedback::{FailedTest, ResultSummary};
pub(super) use redact::redact_paths;
pub use table::{changes, set_up_warning, table};

/// What the teacher is told of the reports.
pub struct Written {
    /// The files to import or upload.
    pub names: Vec<&'static str>,
    pub warnings: Vec<Diagnostic>,
}

/// Each file's path under the class's folder, and its content.
type Files = Vec<(String, Vec<u8>)>;

/// Writes the sheets, the feedback, the list of copies and `report.html` into the class's folder.
pub fn write(grades: &Grades, out: &Path) -> Result<Written> {
    let (mut files, mut written) = marked_files(grades, out)?;
    files.push((copies::NAME.to_owned(), copies::csv(grades.book).into()));
    written.warnings =
        [ledger::replace(out, &files, &[])?, sheets::warnings(grades), written.warnings].concat();
    page::write(grades, out)?;
    Ok(written)
}

/// Writes again all that marks can change. Gives warnings, but for those on the sheet, which the page shows.
pub fn write_marked(grades: &Grades, out: &Path) -> Result<Vec<Diagnostic>> {
    let (files, written) = marked_files(grades, out)?;
    let moved = ledger::replace(out, &files, &[copies::NAME])?;
    page::write(grades, out)?;
    Ok([moved, written.warnings].concat())
}

/// In a folder that was copied without its hidden files, takes each file for ours that is as these grades would make it.
pub fn adopt(grades: &Grades, out: &Path) -> Result<()> {
    if !ledger::exists(out) {
        // Marking must open a folder that cannot be written to, as far as reading it goes.
        let _ = ledger::start(out, &marked_files(grades, out)?.0);
    }
    Ok(())
}

/// The sheets and the feedback.
fn marked_files(grades: &Grades, out: &Path) -> Result<(Files, Written)> {
    let mut uploads = sheets::all(grades)?;
    let feedback = feedback::files(grades, out);
    uploads.extend(feedback::zipped(grades, &feedback)?.map(|zip| (feedback::ZIP, zip)));
    let names = uploads.iter().map(|(name, _)| *name).collect();
    let mut files: Files = uploads.into_iter().map(|(name, content)| (name.to_owned(), content)).collect();
    let warnings = feedback::warnings(&feedback);
    files.extend(feedback.into_iter().map(|file| (format!("feedback/{}", file.name), file.text.into())));
    Ok((files, Written { names, warnings }))
}

/// Says in which order to upload the files, where that matters.
pub fn upload_order(grades: &Grades) -> Option<&'static str> {
    (grades.book.platform == Platform::Moodle).then_some(
        "upload the grading worksheet to Moodle first, and feedback.zip after it: \
         the other way round, Moodle skips the grades",
    )
}

/// Says when the deadline is, and in which zone times without an offset were read.
pub fn time_zone(due: Option<Timestamp>) -> String {
    let Some(zone) = local_zone() else {
        return "this machine's time zone cannot be found, so each time must have its offset".to_owned();
    };
    let name = zone
        .iana_name()
        .map_or("this machine's time zone".to_owned(), |name| format!("the time zone {name}"));
    match due {
        Some(due) => {
            format!("work is due at {}, in {name}", due.to_zoned_datetime(zone).strftime("%Y-%m-%d %H:%M%:z"))
        }
        None => format!("times without an offset are in {name}"),
    }
}

fn points(score: Option<f64>) -> String {
    score.map_or("-".to_owned(), show_points)
}

fn passed(result: &Judgement) -> String {
    format!("{} of {} passed", result.passed(), count(result.tests.len(), "test"))
}

fn side(line: &DiffLine) -> &'static str {
    match line.side {
        Side::Both => "",
        Side::Expected => "expected",
        Side::Output => "got",
    }
}

fn hint(test: &TestResult) -> Option<&str> {
    test.hint.as_ref().map(|hint| hint.text.as_str())
}

/// A text of a test's evidence, beside the diff.
#[derive(Clone, Copy, PartialEq)]
enum Exhibit {
    Command,
    Input,
    Output,
    Dialogue,
    ErrorOutput,
}

impl Exhibit {
    fn title(self) -> &'static str {
        match self {
            Self::Command => "Command",
            Self::Input => "Input",
            Self::Output => "Output",
            Self::Dialogue => "Dialogue",
            Self::ErrorOutput => "Error output",
        }
    }
}

fn exhibits(test: &TestResult) -> Vec<(Exhibit, &str)> {
    let Some(evidence) = &test.evidence else { return Vec::new() };
    let texts = [
        (Exhibit::Command, &evidence.command),
        (Exhibit::Input, &evidence.input),
        (Exhibit::Output, &evidence.output),
        (Exhibit::Dialogue, &evidence.dialogue),
        (Exhibit::ErrorOutput, &evidence.stderr),
    ];
    texts.into_iter().filter_map(|(exhibit, text)| Some((exhibit, text.as_deref()?.trim_end()))).collect()
}

fn diff(test: &TestResult) -> &[DiffLine] {
    test.evidence.as_ref().map_or(&[], |evidence| &evidence.diff)
}

/// One thing to look into, with all the students whom it concerns: one cause may be a whole class's.
struct ReviewItem {
    weight: Weight,
    text: String,
    /// Indices into the gradebook's students.
    students: Vec<usize>,
}

/// The most urgent comes first.
fn review(grades: &Grades) -> Vec<ReviewItem> {
    // A saved note has only its words, so those tell which notes are the same.
    let mut alike: HashMap<(Weight, String), Vec<usize>> = HashMap::new();
    for (index, grade) in grades.students.iter().enumerate() {
        for note in &grade.review {
            alike.entry((note.weight(), note.to_string())).or_default().push(index);
        }
    }
    let mut items: Vec<_> =
        alike.into_iter().map(|((weight, text), students)| ReviewItem { weight, text, students }).collect();
    items.sort_by(|a, b| (a.weight, a.students[0], &a.text).cmp(&(b.weight, b.students[0], &b.text)));
    items
}

#[cfg(test)]
mod one_grade;
#[cfg(test)]
mod tests;
