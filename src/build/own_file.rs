//! A source of the student's as it was handed in, and how to point them to a line of it.

use std::path::PathBuf;

use regex::Captures;

use crate::submission::notebook;
use crate::support::text::{escape_line, pattern};

#[derive(Clone, Debug)]
pub struct OwnFile {
    /// Its path in the build.
    pub name: PathBuf,
    pub text: String,
}

impl OwnFile {
    /// Such as `sort.py, line 3`, or `sort.ipynb, code cell 2, line 1`.
    pub fn place(&self, line: usize) -> String {
        match notebook::origin(&self.text).zip(self.cell_of(line)) {
            Some((name, (cell, line))) => format!("{name}, code cell {cell}, line {line}"),
            None => format!("{}, line {line}", escape_line(&*self.name.to_string_lossy())),
        }
    }

    /// For a notebook: the code cell that holds this line, and the line there.
    pub fn cell_of(&self, line: usize) -> Option<(usize, usize)> {
        notebook::cell_of(&self.text, line)
    }
}

/// A traceback or a tool's message, with each line of a notebook's script told as a line of its cell.
pub fn with_cells(message: &str, files: &[OwnFile]) -> String {
    let in_cell = |found: &Captures| {
        let name = found.get(1).or(found.get(2))?.as_str().trim_start_matches("./");
        let line = found[3].parse().ok()?;
        let file = files.iter().find(|file| file.name.ends_with(name))?;
        file.cell_of(line).map(|_| file.place(line))
    };
    let places = pattern!(r#"(?:File "([^"\n]+)", line |([^\s:"]+\.py):)(\d+)"#);
    places
        .replace_all(message, |found: &Captures| in_cell(found).unwrap_or_else(|| found[0].to_owned()))
        .into()
}
