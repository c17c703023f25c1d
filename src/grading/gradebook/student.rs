//! What the gradebook holds about one student.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SOURCES;
use super::saved::StudentNotes;
use crate::grading::{Mark, name};

use crate::results::{Judgement, Note};

/// A roster entry, which is a row of grades.csv: one student, or a team that the download knows as one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Student {
    pub id: String,
    pub name: String,
    pub late: bool,
    /// When the attempt that counts was handed in, by problem, where that is known.
    #[schemars(with = "BTreeMap<String, String>")]
    pub handed_in: BTreeMap<String, Timestamp>,
    /// Whether the work may have come at another time than `handed_in` says, or at any time if that says nothing.
    pub is_time_in_doubt: bool,
    /// A later deadline that the platform has granted.
    #[schemars(with = "Option<String>")]
    pub extension: Option<Timestamp>,
    /// Students with the same word share their submission.
    pub team: Option<String>,
    /// The student's own rows come first, and then those of a team that the download knows.
    pub marks: Vec<Mark>,
    /// For each problem where another student has the same program.
    pub same_as: Vec<SameAs>,
    #[serde(flatten, serialize_with = "StudentNotes::write", deserialize_with = "StudentNotes::read")]
    #[schemars(with = "StudentNotes")]
    pub notes: Vec<Note>,
    #[serde(rename = "hand_ins")]
    pub submissions: Vec<SubmissionFiles>,
    pub unused: Vec<Unused>,
    /// The path under `feedback/` by which the platform knows whom a file is for.
    pub feedback_file: String,
    /// The keys of this student's rows in the teacher's sheet: several for a team.
    pub sheet_rows: Vec<String>,
    /// One for each of the gradebook's problems. The JSON has all students' in one list.
    #[serde(skip)]
    pub results: Vec<Judgement>,
}

/// The students whose submission is the same as this one, but for layout, comments and names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SameAs {
    pub problem: String,
    /// Their ids.
    pub students: Vec<String>,
}

impl Student {
    pub fn submission(&self, problem: &str) -> Option<&SubmissionFiles> {
        self.submissions.iter().find(|submission| submission.problem == problem)
    }

    /// Adds those that the student does not have yet.
    pub fn add_notes(&mut self, notes: &[Note]) {
        for note in notes {
            if !self.notes.contains(note) {
                self.notes.push(note.clone());
            }
        }
    }

    /// Whether the platform knows them by their feedback's name, which it does only for those whom its download names.
    pub fn is_in_download(&self) -> bool {
        let plain = name::plain_feedback_file(&self.id);
        self.feedback_file != plain && self.feedback_file != name::set_apart(&plain, &self.id)
    }

    /// Whether their feedback's name is not like their own, as when Canvas files a team's work under a member's id.
    pub fn is_under_other_name(&self) -> bool {
        let start = self.feedback_file.split('_').next().unwrap_or_default();
        !name::is_alike(start, &self.name) && !name::is_alike(&self.feedback_file, &self.name)
    }

    /// Where their feedback goes if the platform would show `feedback_file` to their whole team.
    pub fn private_feedback_file(&self) -> String {
        name::plain_feedback_file(&self.id)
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
pub struct SubmissionFiles {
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
}

impl SubmissionFiles {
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
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Used {
    /// The path in the download.
    pub file: String,
    /// The path of the copy, in the submission's folder.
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
