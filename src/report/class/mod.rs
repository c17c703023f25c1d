//! The reports of a class. Each is a function of the gradebook, and of the sources beside it.

mod feedback;
mod page;
mod table;
mod triage;

use std::collections::HashMap;
use std::path::Path;

use crate::compare::{DiffLine, Side};
use crate::grading::gradebook::Gradebook;
use crate::results::{Judgement, TestResult, Verdict};
use crate::support::diagnostic::Result;
use crate::support::units::show_points;
pub(super) use feedback::{Details, Failure, redact_paths, score};
pub use table::{changes, table};

const ERROR_OUTPUT: &str = "Error output";

/// Writes `feedback/` and `report.html` into the class's folder.
pub fn write(book: &Gradebook, out: &Path) -> Result<()> {
    feedback::write(book, &out.join("feedback"))?;
    page::write(book, out)
}

fn points(score: Option<f64>) -> String {
    score.map_or("-".to_owned(), show_points)
}

/// `1 test`, `2 tests`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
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

fn hint(test: &TestResult) -> Option<String> {
    let hint = test.hint.as_ref()?;
    Some(hint.line.map_or(hint.text.clone(), |line| format!("{} (line {line})", hint.text)))
}

/// The evidence beside the diff, with a title for each text.
fn exhibits(test: &TestResult) -> Vec<(&'static str, &str)> {
    let all = test.evidence.iter().flat_map(|it| {
        [("Input", &it.input), ("Output", &it.output), ("Dialogue", &it.dialogue), (ERROR_OUTPUT, &it.stderr)]
    });
    all.filter_map(|(title, text)| Some((title, text.as_deref()?.trim_end()))).collect()
}

fn diff(test: &TestResult) -> &[DiffLine] {
    test.evidence.as_ref().map_or(&[], |evidence| &evidence.diff)
}

/// What the teacher should look into, each with the students whom it concerns: one cause may be a whole class's.
fn concerns(book: &Gradebook) -> Vec<(String, Vec<usize>)> {
    let mut students: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, row) in book.rows().enumerate() {
        row.flags().into_iter().for_each(|flag| students.entry(flag).or_default().push(index));
    }
    let mut concerns: Vec<_> = students.into_iter().collect();
    concerns.sort_by(|a, b| (a.1[0], &a.0).cmp(&(b.1[0], &b.0)));
    concerns
}

/// The totals of those who handed something in and have a score, from the lowest.
struct Totals(Vec<f64>);

impl Totals {
    fn of(book: &Gradebook) -> Self {
        let mut totals: Vec<f64> =
            book.rows().filter(|row| !row.is_missing()).filter_map(|row| row.total()).collect();
        totals.sort_by(f64::total_cmp);
        Self(totals)
    }

    fn mean(&self) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.iter().sum::<f64>() / self.0.len() as f64)
    }

    fn median(&self) -> Option<f64> {
        Some((self.0.get(self.0.len().checked_sub(1)? / 2)? + self.0[self.0.len() / 2]) / 2.0)
    }
}

#[cfg(test)]
mod tests;
