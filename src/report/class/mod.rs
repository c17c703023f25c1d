//! The reports of a class. Each is a function of the grades, and of the sources beside it.

mod feedback;
mod ledger;
mod page;
mod sheets;
mod table;
mod triage;

use std::collections::HashMap;
use std::path::Path;

use super::count;
use crate::compare::{DiffLine, Side};
use crate::grading::{Concern, ConcernKind, Grades};
use crate::results::{Judgement, TestResult, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::show_points;
pub(super) use feedback::{FailedTest, ResultSummary, redact_paths};
pub use table::{changes, set_up_warning, table};

/// What the teacher is told of the reports.
pub struct Written {
    /// The files to import or upload.
    pub names: Vec<&'static str>,
    pub warnings: Vec<Diagnostic>,
}

/// Writes the sheets, the feedback and `report.html` into the class's folder.
pub fn write(grades: &Grades, out: &Path) -> Result<Written> {
    let mut uploads = sheets::all(grades)?;
    uploads.extend(feedback::zipped(grades)?.map(|zip| (feedback::ZIP, zip)));
    let names = uploads.iter().map(|(name, _)| *name).collect();
    let mut files: Vec<_> = uploads.into_iter().map(|(name, content)| (name.to_owned(), content)).collect();
    for grade in &grades.students {
        files.push((format!("feedback/{}", grade.student.feedback_file), feedback::letter(grade).into()));
    }
    let warnings =
        [ledger::replace(out, &files)?, sheets::warnings(grades), feedback::warnings(grades)].concat();
    page::write(grades, out)?;
    Ok(Written { names, warnings })
}

fn points(score: Option<f64>) -> String {
    score.map_or("-".to_owned(), show_points)
}

fn passed(result: &Judgement) -> String {
    let passed = result.tests.iter().filter(|test| test.verdict == Verdict::Ac).count();
    format!("{passed} of {} passed", count(result.tests.len(), "test"))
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

/// What the teacher should look into, each with the students whom it concerns: one cause may be a whole class's.
/// Repairs are left out, and listed by student.
fn concerns<'a>(grades: &'a Grades) -> Vec<(&'a Concern, Vec<usize>)> {
    let mut students: HashMap<&Concern, Vec<usize>> = HashMap::new();
    for (index, grade) in grades.students.iter().enumerate() {
        for concern in grade.concerns.iter().filter(|concern| concern.kind != ConcernKind::Repair) {
            students.entry(concern).or_default().push(index);
        }
    }
    let mut concerns: Vec<_> = students.into_iter().collect();
    concerns.sort_by_key(|(concern, students)| (concern.kind, students[0], *concern));
    concerns
}

#[cfg(test)]
mod tests;
