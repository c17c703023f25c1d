//! The versioned record of a class, saved as `results.json`. Every class report is a function of it.

mod folder;
mod shard;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{LatePenalty, Mark};
use crate::language::{Files, Source};
use crate::problem::{Feedback, ManualItem, round_points};
use crate::results::{Judgement, Results, SCHEMA};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};
pub use folder::{OutFolder, STATE};
pub use shard::{Shard, Shards};

pub const RESULTS: &str = "results.json";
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
    pub problems: Vec<Assignment>,
    pub sheet: SheetSettings,
    #[serde(default)]
    pub settings: GradingSettings,
    pub students: Vec<Student>,
    /// Files that are no student's.
    pub unmatched: Vec<Unused>,
    /// For a class, one for each student and problem, in the order of `students`, then of `problems`.
    pub results: Vec<Judgement>,
}

/// Where the hand-ins came from.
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
        }
    }
}

/// A problem, as far as reports need it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    pub name: String,
    /// With the points that are given by hand.
    pub max_score: f64,
    #[serde(default)]
    pub manual: Vec<ManualItem>,
    /// The starter code without its layout, comments and names. Sharing it makes no two hand-ins copies.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub starter: String,
    pub feedback: Feedback,
    /// Changes with the tests, the limits or the scoring.
    pub digest: String,
}

impl Assignment {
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
    /// A digest of the marks, whose rows are with the students.
    pub marks: Option<String>,
    /// Each as `STUDENT=FILE`.
    pub picks: BTreeSet<String>,
    /// The last names of the exposed paths, since the folders above them differ between machines.
    pub exposed: BTreeSet<String>,
}

/// How the platform's grade sheet is made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SheetSettings {
    pub column: Option<String>,
    /// What a full total is scaled to.
    pub points: Option<f64>,
    pub original: Option<Original>,
}

/// The teacher's own sheet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Original {
    pub text: String,
    pub encoding: String,
    pub has_bom: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Student {
    pub id: String,
    pub name: String,
    pub late: bool,
    /// When the attempt that counts was handed in, by problem, where that is known.
    #[schemars(with = "BTreeMap<String, String>")]
    pub handed_in: BTreeMap<String, Timestamp>,
    /// A later deadline that the platform has granted.
    #[schemars(with = "Option<String>")]
    pub extension: Option<Timestamp>,
    /// Students with the same word share their hand-in.
    pub team: Option<String>,
    /// The student's own rows come first, and then those of a team that the download knows.
    pub marks: Vec<Mark>,
    /// For each problem where another student has the same program.
    pub same_as: Vec<SameAs>,
    /// What the teacher should look into.
    pub notes: Vec<String>,
    /// What was mended in the copy under `sources/`.
    pub repairs: Vec<String>,
    pub hand_ins: Vec<HandIn>,
    pub unused: Vec<Unused>,
    /// The path under `feedback/` by which the platform knows whom a file is for.
    pub feedback_file: String,
    /// The keys of this student's rows in the teacher's sheet: several for a team.
    pub sheet_rows: Vec<String>,
}

/// The students whose hand-in is the same as this one, but for layout, comments and names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SameAs {
    pub problem: String,
    /// Their ids.
    pub students: Vec<String>,
}

impl Student {
    pub fn hand_in(&self, problem: &str) -> Option<&HandIn> {
        self.hand_ins.iter().find(|hand_in| hand_in.problem == problem)
    }

    /// Whether the platform knows them by their feedback's name, which it does only for those whom its download names.
    pub fn is_in_download(&self) -> bool {
        let plain = super::name::plain_feedback_file(&self.id);
        self.feedback_file != plain && self.feedback_file != super::name::set_apart(&plain, &self.id)
    }

    /// The rows for one problem, or with None those for the total.
    pub fn marks_for(&self, problem: Option<&str>) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(move |mark| mark.problem.as_deref() == problem)
    }

    /// Without the rows of their team.
    pub fn own_marks(&self) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(|mark| mark.student == self.id)
    }

    /// By name, with no ties.
    pub fn order(&self, other: &Self) -> Ordering {
        let by_name = alphanumeric_sort::compare_str(self.name.to_lowercase(), other.name.to_lowercase());
        by_name.then_with(|| self.id.cmp(&other.id))
    }
}

/// The files that are judged as one student's solution to one problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HandIn {
    pub problem: String,
    /// Under `sources/`.
    pub folder: String,
    /// The main file comes first.
    pub files: Vec<Used>,
    /// What stays with the program: data, libraries, build files, and sources that it does not use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_files: Vec<Used>,
    /// Whether another of its files might have been meant in place of the main one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
    /// Of the files' names and content.
    pub digest: String,
    /// Why a failure may be this system's doing. The result's message keeps it.
    #[serde(skip)]
    pub doubt: Option<String>,
}

impl HandIn {
    pub fn all_files(&self) -> impl Iterator<Item = &Used> {
        self.files.iter().chain(&self.other_files)
    }

    pub fn path(&self, out: &Path, file: &Used) -> PathBuf {
        out.join(SOURCES).join(&self.folder).join(&file.name)
    }

    /// What results call it: its only file or else its folder, under `sources/`.
    pub fn label(&self) -> String {
        match self.files.as_slice() {
            [only] => format!("{}/{}", self.folder, only.name),
            _ => self.folder.clone(),
        }
    }

    /// What the engine judges.
    pub fn source(&self, out: &Path) -> Source {
        match self.files.as_slice() {
            [only] if self.other_files.is_empty() => Source::at(self.path(out, only)),
            files => Source::Files(Files {
                path: out.join(SOURCES).join(&self.folder),
                entry: files.first().filter(|_| !self.is_guess).map(|file| file.name.clone()),
                ..Files::default()
            }),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Used {
    /// The path in the download.
    pub file: String,
    /// The path of the copy, in the hand-in's folder.
    pub name: String,
    /// Whether the program starts here. It starts in no file of a function or a library.
    pub is_entry: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unused {
    /// The path in the download.
    pub file: String,
    pub reason: String,
}

/// One student, with a result for each problem.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub student: &'a Student,
    pub results: &'a [Judgement],
}

impl Gradebook {
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        let results = self.results.chunks(self.problems.len().max(1));
        self.students.iter().zip(results).map(|(student, results)| Row { student, results })
    }

    /// Of all problems together.
    pub fn points(&self) -> f64 {
        self.problems.iter().map(|problem| problem.max_score).sum()
    }

    /// The problems' names, as one.
    pub fn title(&self) -> String {
        self.problems.iter().map(|problem| problem.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    pub fn save(&self, out: &Path) -> Result<()> {
        atomic::write_file(&out.join(RESULTS), |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            writeln!(file)
        })
    }

    pub fn load(out: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            schema: u64,
        }
        let path = out.join(RESULTS);
        let Version { schema } = parse(&path)?;
        if schema > SCHEMA.into() {
            let message = format!("these results have schema {schema}, and this judge reads up to {SCHEMA}");
            return Err(Diagnostic::new(message).at(path).help("use a newer judge, or another --out folder"));
        }
        let book: Self = parse(&path)?;
        if book.results.len() != book.students.len() * book.problems.len() {
            return Err(damaged(&path, "there is not one result for each student and problem"));
        }
        let hand_ins = book.students.iter().flat_map(|student| &student.hand_ins);
        let sources =
            hand_ins.flat_map(|hand_in| hand_in.all_files().map(|file| &file.name).chain([&hand_in.folder]));
        let paths = sources.chain(book.students.iter().map(|student| &student.feedback_file));
        if paths.flat_map(|path| path.split('/')).any(|part| matches!(part, "" | "..")) {
            return Err(damaged(&path, "a path leads out of the folder"));
        }
        Ok(book)
    }
}

/// The JSON Schema of all results. Those of a class have every key, and others only the required ones.
pub fn schema() -> schemars::Schema {
    let mut schema = schemars::schema_for!(Gradebook);
    let plain = schemars::schema_for!(Results);
    for key in ["title", "description", "required"] {
        schema.insert(key.to_owned(), plain.get(key).cloned().unwrap_or_default());
    }
    schema
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let file = File::open(path).context("read the results", path)?;
    serde_json::from_reader(BufReader::new(file)).map_err(|error| damaged(path, &error.to_string()))
}

fn damaged(path: &Path, why: &str) -> Diagnostic {
    let message = format!("these are not the results of a class: {why}");
    Diagnostic::new(message).at(path).help("grade again into another --out folder")
}

#[cfg(test)]
pub mod tests;
