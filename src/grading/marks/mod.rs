//! The teacher's marks: a CSV file of what no test can know. It is read at every grading, and never written.

mod assign;
mod read;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Pick;
use super::gradebook::ProblemRecord;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest;
use crate::support::units::show_points;

/// One row of the marks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Mark {
    /// In the file, from 1.
    pub line: usize,
    /// In results, the id of whom the row fits: the student who holds it, or their team.
    pub student: String,
    /// Null for the total.
    pub problem: Option<String>,
    #[schemars(with = "Option<String>")]
    pub due: Option<Timestamp>,
    /// When the work came, in place of what the download says.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub handed_in: Option<Timestamp>,
    pub set: Option<f64>,
    pub add: Option<f64>,
    pub comment: Option<String>,
    #[serde(rename = "use")]
    pub file: Option<String>,
    pub team: Option<String>,
    /// The points given by hand, by name.
    pub manual: BTreeMap<String, f64>,
    /// The cells of the teacher's own columns, by title.
    pub others: BTreeMap<String, String>,
}

/// A file of marks, before its rows are matched with students.
#[derive(Debug, Default)]
pub struct Marks {
    pub path: PathBuf,
    pub rows: Vec<Mark>,
}

impl Marks {
    /// The same for two files that say the same, however they were saved.
    pub fn digest(&self) -> String {
        let rows: Vec<_> = self.rows.iter().map(|row| Mark { line: 0, ..row.clone() }).collect();
        digest::of(&rows)
    }

    pub fn has_deadline(&self) -> bool {
        self.rows.iter().any(|row| row.due.is_some())
    }

    /// Points that are set above their maximum were meant for another scale. `max` is that of the total.
    pub fn check_maximum(&self, problems: &[ProblemRecord], max: f64) -> Result<()> {
        for row in &self.rows {
            let problem = problems.iter().find(|problem| Some(&problem.name) == row.problem.as_ref());
            let (what, max) =
                problem.map_or(("the total", max), |problem| (&problem.name, problem.max_score));
            if let Some(set) = row.set.filter(|&set| set > max + 1e-6) {
                let error =
                    format!("`set` is {}, but {what} is out of {}", show_points(set), show_points(max));
                return Err(self
                    .fault(row.line, error)
                    .help("give the points on that scale, or a bonus in the column `add`"));
            }
        }
        Ok(())
    }

    /// The corrected copies that the rows name.
    pub fn copies(&self) -> Vec<PathBuf> {
        self.rows.iter().filter_map(|row| self.pick(row)?.copy()).collect()
    }

    /// What the row says to judge.
    pub fn pick(&self, row: &Mark) -> Option<Pick> {
        Some(Pick {
            student: row.student.clone(),
            file: row.file.clone()?,
            problem: row.problem.clone(),
            row: Some((self.path.clone(), row.line)),
        })
    }

    fn fault(&self, line: usize, what: impl Into<String>) -> Diagnostic {
        Diagnostic { position: Some((line, 1)), ..Diagnostic::new(what).at(&self.path) }
    }
}
