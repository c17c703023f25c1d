//! The versioned record of a class, saved as `results.json`. Every class report is a function of it.

mod copies;
mod folder;
mod saved;
mod shard;
mod student;

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LatePenalty, Mark, Sheet};
use crate::problem::{Feedback, ManualItem, round_points};
use crate::results::Judgement;
pub use copies::{CopyPair, Passage};
pub use folder::{OutFolder, REPORTS_LOCK, STATE, is_unfinished, lock_file};
pub use saved::schema;
pub use shard::{Shard, Shards};
pub use student::{SameAs, Student, SubmissionFiles, Unused, Used};

pub const RESULTS: &str = "results.json";
pub const GRADING: &str = "grading.toml";
pub const SOURCES: &str = "sources";

/// A class's results: those of `judge run`, and who handed in what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Gradebook {
    /// The version of this format.
    pub schema: u32,
    /// The sandbox level in force: `namespaces`, `landlock` or `limits`.
    pub isolation: String,
    pub platform: Platform,
    /// The part of the class that this is, unless it is the whole.
    pub shard: Option<Shard>,
    /// A digest of who is in the whole class and of their files' names, the same in all its shards.
    pub class: String,
    pub problems: Vec<ProblemRecord>,
    pub sheet: SheetSettings,
    #[serde(default)]
    pub settings: GradingSettings,
    /// The rows of the marks that define an item, each with its name under `rubric`.
    #[serde(default)]
    pub rubric: Vec<Mark>,
    pub students: Vec<Student>,
    /// Files that are no student's.
    pub unmatched: Vec<Unused>,
    /// The most similar comes first.
    #[serde(skip)]
    pub copies: Vec<CopyPair>,
}

/// Where the submissions came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    /// One file or folder for each student.
    #[default]
    Plain,
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Gradescope,
    Github,
    Ilias,
}

impl Platform {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain files",
            Self::Canvas => "Canvas",
            Self::Moodle => "Moodle",
            Self::Blackboard => "Blackboard",
            Self::Brightspace => "Brightspace",
            Self::Gradescope => "Gradescope",
            Self::Github => "GitHub Classroom",
            Self::Ilias => "ILIAS",
        }
    }
}

/// A problem, as far as reports need it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProblemRecord {
    pub name: String,
    /// With the points that are given by hand.
    pub max_score: f64,
    #[serde(default)]
    pub manual: Vec<ManualItem>,
    /// The starter code without its layout, comments and names. Sharing it makes no two submissions copies.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub starter: String,
    pub feedback: Feedback,
    /// Changes with the tests, the limits or the scoring.
    pub digest: String,
}

impl ProblemRecord {
    /// The most that the tests can give.
    pub fn tested_points(&self) -> f64 {
        round_points(self.max_score - ManualItem::sum(&self.manual))
    }
}

/// The flags that bear on grades and are recorded nowhere else. The shards of a class must agree on them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GradingSettings {
    #[schemars(with = "Option<String>")]
    pub due: Option<Timestamp>,
    pub late: Option<LatePenalty>,
    pub grace_seconds: u32,
    pub attempt: AttemptRule,
    /// The zone by whose clock days of lateness are counted, if there is a deadline and the zone has a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    /// A digest of the teacher's own marks, whose rows are with the students.
    pub marks: Option<String>,
    /// Each as `STUDENT=FILE`.
    pub picks: BTreeSet<String>,
    /// The last names of the exposed paths, since the folders above them differ between machines.
    pub exposed: BTreeSet<String>,
}

/// Which of a student's attempts or commits counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum AttemptRule {
    /// The last one
    #[default]
    Latest,
    /// The last before the student's deadline, or else the first after it
    OnTime,
}

/// How the platform's grade sheet is made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SheetSettings {
    pub column: Option<String>,
    /// What a full total is scaled to.
    pub points: Option<f64>,
    pub original: Option<Original>,
}

impl SheetSettings {
    /// What every total is out of: `--points`, or else the sheet's maximum, or else the problems' points.
    pub fn maximum(&self, sheet: Option<&Sheet>, problems: &[ProblemRecord]) -> f64 {
        let stated = self.points.or(sheet.and_then(|sheet| sheet.maximum));
        stated.unwrap_or(problems.iter().map(|problem| problem.max_score).sum())
    }
}

/// The teacher's own sheet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Original {
    pub text: String,
    pub encoding: String,
    pub has_bom: bool,
}

impl Gradebook {
    /// Each student's result for the problem with this index.
    pub fn results_for(&self, problem: usize) -> impl Iterator<Item = &Judgement> + Clone {
        self.students.iter().map(move |student| &student.results[problem])
    }

    /// The problems' names, as one.
    pub fn title(&self) -> String {
        self.problems.iter().map(|problem| problem.name.as_str()).collect::<Vec<_>>().join(", ")
    }
}

#[cfg(test)]
pub mod tests;
