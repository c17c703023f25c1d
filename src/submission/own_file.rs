//! A source of the student's as it was handed in, and how to point them to a line of it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use regex::Captures;

use super::notebook;
use crate::language::Language;
use crate::support::text::{decode, escape_line, pattern};
use crate::syntax::{Outline, Reader, Unread};

#[derive(Clone, Debug)]
pub struct OwnFile {
    /// Its path in the build.
    pub name: PathBuf,
    pub text: Arc<str>,
    /// The name of the notebook whose code cells it is.
    notebook: Option<String>,
    outline: OnceLock<Result<Arc<Outline>, Unread>>,
}

impl OwnFile {
    pub fn new(name: PathBuf, bytes: &[u8], notebook: Option<String>) -> Self {
        Self { name, text: decode(bytes).text.into(), notebook, outline: OnceLock::new() }
    }

    pub(super) fn with_text(&self, text: &str) -> Self {
        Self::new(self.name.clone(), text.as_bytes(), self.notebook.clone())
    }

    /// It is read when a rule or a hint first needs it.
    pub fn outline(&self, language: &Language, reader: &Reader) -> Result<Arc<Outline>, Unread> {
        self.outline
            .get_or_init(|| reader.outline(&language.dialect, self.text.as_bytes()).map(Arc::new))
            .clone()
    }

    /// Such as `sort.py, line 3`, or `sort.ipynb, code cell 2, line 1`.
    pub fn place(&self, line: usize) -> String {
        match self.notebook.as_ref().zip(self.cell_of(line)) {
            Some((name, (cell, line))) => format!("{}, code cell {cell}, line {line}", escape_line(name)),
            None => format!("{}, line {line}", escape_line(&*self.name.to_string_lossy())),
        }
    }

    /// For a notebook: the code cell that holds this line, and the line there.
    pub fn cell_of(&self, line: usize) -> Option<(usize, usize)> {
        self.notebook.as_ref().and(notebook::cell_of(&self.text, line))
    }
}

/// A traceback or a tool's message, with each line of a notebook's script told as a line of its cell.
pub fn with_cells(message: &str, files: &[OwnFile]) -> String {
    if files.iter().all(|file| file.notebook.is_none()) {
        return message.to_owned();
    }
    let places = pattern!(r#"(?:File "([^"\n]+)", line |([^\s:"]+\.py):)(\d+)"#);
    places
        .replace_all(message, |found: &Captures| in_cell(found, files).unwrap_or_else(|| found[0].to_owned()))
        .into()
}

fn in_cell(place: &Captures, files: &[OwnFile]) -> Option<String> {
    let name = place.get(1).or(place.get(2))?.as_str().trim_start_matches("./");
    let line = place[3].parse().ok()?;
    let file = files.iter().find(|file| file.name.ends_with(name))?;
    file.cell_of(line).map(|_| file.place(line))
}
