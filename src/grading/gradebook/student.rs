//! What the gradebook holds about one student.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SOURCES;
use super::saved::StudentNotes;
use crate::grading::{Mark, name};
use crate::results::{Judgement, Note};
use crate::support::digest;
use crate::support::file::RealPath;
use crate::support::text::decode;

/// A roster entry, which is a row of grades.csv: one student, or a team that the download knows as one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Student {
    pub id: String,
    pub name: String,
    /// What else the download or the sheet calls them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_names: Vec<String>,
    /// Their logins, addresses and other numbers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_ids: Vec<String>,
    /// If the entry is a team's, the names of those in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    /// The id of their team's entry, if it has one. They have its marks too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part_of: Option<String>,
    /// By the download and the deadline. `days_late` in the marks outranks it.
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

    /// Of the marks that judge their work on a problem, if there are any.
    pub fn digest_of_marks(&self, problem: &str) -> Option<String> {
        let mut judged = Vec::new();
        for mark in self.marks.iter().filter(|mark| mark.problem.as_ref().is_none_or(|own| own == problem)) {
            if !mark.manual.is_empty()
                || mark.rubric.is_some()
                || !mark.place.is_nowhere()
                || mark.add.or(mark.set).is_some()
            {
                judged.push(digest::of(&(
                    &mark.manual,
                    &mark.rubric,
                    &mark.place,
                    &mark.comment,
                    mark.add,
                    mark.set,
                )));
            }
        }
        judged.sort();
        (!judged.is_empty()).then(|| digest::of(&judged))
    }

    /// Notes which of their submissions are no longer the ones that were marked in the `earlier` grading.
    pub fn compare_with(&mut self, earlier: &Self) {
        for now in &mut self.submissions {
            let Some(then) = earlier.submission(&now.problem) else { continue };
            let is_same = then.digest == now.digest;
            now.earlier_marks =
                if is_same { then.earlier_marks.clone() } else { earlier.digest_of_marks(&now.problem) };
        }
    }

    /// Whether any row bears on their grade or their feedback.
    pub fn is_marked(&self) -> bool {
        self.marks.iter().any(Mark::is_for_student)
    }

    /// The rows about their work on a problem and another student's. Either of the two may hold them.
    pub fn marks_on_pair<'a>(&'a self, other: &'a Self, problem: &'a str) -> impl Iterator<Item = &'a Mark> {
        [(self, other), (other, self)].into_iter().flat_map(move |(holder, named)| {
            holder.own_marks().filter(move |mark| {
                mark.pair.as_ref().is_some_and(|id| name::plain_id(id) == name::plain_id(&named.id))
                    && mark.problem.as_ref().is_none_or(|own| own == problem)
            })
        })
    }

    /// The file of theirs that a mark for this problem, or for the total, is about.
    pub fn file_at(&self, problem: Option<&str>, file: Option<&str>) -> Option<(&SubmissionFiles, &Used)> {
        let mut meant =
            self.submissions.iter().filter(|it| problem.is_none_or(|problem| problem == it.problem));
        let Some(file) = file else {
            let only = meant.next().filter(|_| meant.next().is_none())?;
            return Some((only, only.files.first()?));
        };
        let files = meant.flat_map(|submission| submission.all_files().map(move |used| (submission, used)));
        // The teacher may know a file by its name before a repair.
        files.clone().find(|(_, used)| used.name == file).or_else(|| {
            files.clone().find(|(_, used)| {
                Path::new(&used.file).ends_with(file) || Path::new(&used.name).ends_with(file)
            })
        })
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
    /// If other files were marked before these came, the digest of the marks as they were then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier_marks: Option<String>,
}

impl SubmissionFiles {
    pub fn all_files(&self) -> impl Iterator<Item = &Used> + Clone {
        self.files.iter().chain(&self.other_files)
    }

    pub fn path(&self, out: &Path, file: &Used) -> PathBuf {
        out.join(SOURCES).join(&self.folder).join(&file.name)
    }

    /// The start of a file's text, with `\n` for each line end, and whether that is all. No link leads it out of `out`.
    pub fn read(&self, out: &Path, file: &Used, most: u64) -> io::Result<(String, bool)> {
        let path = self.path(out, file).real()?;
        if !path.starts_with(out.real()?.join(SOURCES)) || !path.is_file() {
            return Err(io::Error::other("it is no file of the graded folder"));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
        let is_whole = bytes.len() as u64 <= most;
        // A letter that is cut in two must not make the text pass for one in another encoding.
        let text = if is_whole { decode(&bytes).text } else { String::from_utf8_lossy(&bytes) };
        Ok((text.replace("\r\n", "\n").replace('\r', "\n"), is_whole))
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
