//! A gradebook as `results.json`. Every release must open what earlier ones saved.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Gradebook, RESULTS, Student};
use crate::results::{Judgement, Note, Results, SCHEMA, SavedNotes};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};

/// The results lie in one list, so that whatever reads those of `judge run` reads a class's too.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Saved<Book, Item> {
    #[serde(flatten)]
    book: Book,
    /// For a class, one for each student and problem, in the order of `students`, then of `problems`.
    results: Vec<Item>,
}

/// Notes as a student's JSON holds them.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StudentNotes {
    /// What the teacher should look into.
    notes: Vec<String>,
    /// What was mended in the copy under `sources/`.
    repairs: Vec<String>,
}

impl StudentNotes {
    pub fn write<S: Serializer>(notes: &[Note], serializer: S) -> Result<S::Ok, S::Error> {
        let SavedNotes { repairs, warnings } = SavedNotes::of(notes);
        Self { notes: warnings, repairs }.serialize(serializer)
    }

    pub fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Note>, D::Error> {
        let Self { notes, repairs } = Self::deserialize(deserializer)?;
        Ok(SavedNotes { repairs, warnings: notes }.open())
    }
}

impl Gradebook {
    pub fn save(&self, out: &Path) -> Result<()> {
        let results = self.students.iter().flat_map(|student| &student.results).collect();
        self.save_copies(out)?;
        atomic::write_file(&out.join(RESULTS), |file| {
            serde_json::to_writer_pretty(&mut *file, &Saved { book: self, results })?;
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
        let Saved::<Self, Judgement> { mut book, results } = parse(&path)?;
        if results.len() != book.students.len() * book.problems.len() {
            return Err(damaged(&path, "there is not one result for each student and problem"));
        }
        if book.students.iter().any(leads_out) {
            return Err(damaged(&path, "a path leads out of the folder"));
        }
        let ids: HashSet<String> = book.students.iter().map(|student| student.id.clone()).collect();
        let mut results = results.into_iter();
        for student in &mut book.students {
            student.part_of = student.part_of.take().or_else(|| team_entry(student, &ids));
            student.results = results.by_ref().take(book.problems.len()).collect();
        }
        book.load_copies(out);
        Ok(book)
    }
}

/// The JSON Schema of all results. Those of a class have every key, and others only the required ones.
pub fn schema() -> schemars::Schema {
    let mut schema = schemars::schema_for!(Saved<Gradebook, Judgement>);
    let plain = schemars::schema_for!(Results);
    for key in ["title", "description", "required"] {
        schema.insert(key.to_owned(), plain.get(key).cloned().unwrap_or_default());
    }
    schema
}

/// Results of 0.2 do not name it. A member has its rows, or else its id for a team's word that no row gave them.
fn team_entry(student: &Student, ids: &HashSet<String>) -> Option<String> {
    if let Some(shared) = student.marks.iter().find(|mark| mark.student != student.id) {
        return Some(shared.student.clone());
    }
    let is_named = student.marks.iter().any(|mark| mark.team.is_some());
    student.team.clone().filter(|word| !is_named && *word != student.id && ids.contains(word))
}

fn leads_out(student: &Student) -> bool {
    let mut paths = vec![&student.feedback_file];
    for submission in &student.submissions {
        paths.push(&submission.folder);
        paths.extend(submission.all_files().map(|file| &file.name));
    }
    paths.iter().flat_map(|path| path.split('/')).any(|part| matches!(part, "" | ".."))
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let file = File::open(path).context("read the results", path)?;
    serde_json::from_reader(BufReader::new(file)).map_err(|error| damaged(path, &error.to_string()))
}

fn damaged(path: &Path, why: &str) -> Diagnostic {
    let message = format!("these are not the results of a class: {why}");
    Diagnostic::new(message).at(path).help("grade again into another --out folder")
}
