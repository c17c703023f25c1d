//! The marks: CSV files of what no test can know.
//!
//! The teacher's own files are read at every grading, and never written. Those in the graded folder's `marks/` are the
//! markers'. They can be taken into a finished gradebook too, and each marker's page edits that marker's file.

mod assign;
mod entry;
mod folder;
mod join;
mod marker;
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
pub use entry::{Spot, merged_entries};
pub use folder::{MARKS, MarksFolder};
pub use marker::{Edit, Marker};

/// One row of the marks. With no student, it defines an item of the rubric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Mark {
    /// The name of its file, which starts with `marks/` if that is a marker's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    /// Where that file lies. Saved results do not say.
    #[serde(skip)]
    pub path: PathBuf,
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
    /// How late the work came, in place of all that times say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<u32>,
    pub set: Option<f64>,
    /// Whether `set` is `EX`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
    pub add: Option<f64>,
    pub comment: Option<String>,
    /// The code that the comment is about.
    #[serde(skip_serializing_if = "Place::is_nowhere")]
    pub place: Place,
    /// The name of the rubric's item that the row gives, or defines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rubric: Option<String>,
    /// A note that no student sees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private: Option<String>,
    /// The id of a student with similar work. The private note is then about the two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<String>,
    /// Whether a marker is done with the work. With `pair`, they have found it to be no copy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub checked: bool,
    #[serde(rename = "use")]
    pub file: Option<String>,
    pub team: Option<String>,
    /// The points given by hand, by name.
    pub manual: BTreeMap<String, f64>,
    /// The cells of the teacher's own columns, by title.
    pub others: BTreeMap<String, String>,
}

/// A place in a submission. A line with no file is one of the main file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Place {
    pub file: Option<String>,
    /// From 1.
    pub line: Option<usize>,
}

impl Place {
    pub fn is_nowhere(&self) -> bool {
        *self == Self::default()
    }
}

impl Mark {
    /// The marker whose file holds the row, unless that is one of the teacher's own.
    pub fn marker(&self) -> Option<&str> {
        let file = self.source.strip_prefix(MARKS)?.strip_prefix('/')?;
        Some(super::name::stem(file))
    }

    /// Whether the row bears on a grade or its feedback, which a private note does not.
    pub fn is_for_student(&self) -> bool {
        !Self { private: None, pair: None, checked: false, ..self.clone() }.is_blank()
    }

    /// Whether the row says nothing, but for whom and what it is about.
    fn is_blank(&self) -> bool {
        self.content() == Self { problem: self.problem.clone(), place: self.place.clone(), ..Self::default() }
    }

    /// The row without where it stands, whom it names and the teacher's own columns.
    fn content(&self) -> Self {
        Self {
            source: String::new(),
            path: PathBuf::new(),
            line: 0,
            student: String::new(),
            others: BTreeMap::new(),
            ..self.clone()
        }
    }

    /// What the row says to judge.
    pub fn pick(&self) -> Option<Pick> {
        Some(Pick {
            student: self.student.clone(),
            file: self.file.clone()?,
            problem: self.problem.clone(),
            row: Some((self.path.clone(), self.line)),
        })
    }

    fn file_path(&self) -> PathBuf {
        if self.path.as_os_str().is_empty() { self.source.as_str().into() } else { self.path.clone() }
    }

    fn fault(&self, what: impl Into<String>) -> Diagnostic {
        Diagnostic { position: Some((self.line, 1)), ..Diagnostic::new(what).at(self.file_path()) }
    }
}

/// The rows of some files of marks, in order, before they are matched with students.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub rows: Vec<Mark>,
}

impl Marks {
    /// The same for two files that say the same, however they were saved.
    pub fn digest(&self) -> String {
        let unplaced = |row: &Mark| Mark { source: String::new(), line: 0, ..row.clone() };
        digest::of(&Vec::from_iter(self.rows.iter().map(unplaced)))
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
                return Err(row
                    .fault(error)
                    .help("give the points on that scale, or a bonus in the column `add`"));
            }
        }
        Ok(())
    }

    /// The corrected copies that the rows name.
    pub fn copies(&self) -> Vec<PathBuf> {
        self.rows.iter().filter_map(|row| row.pick()?.copy()).collect()
    }

    /// The rows that are about a student.
    fn given(&self) -> impl Iterator<Item = &Mark> {
        self.rows.iter().filter(|row| !row.student.is_empty())
    }
}
