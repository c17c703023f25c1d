//! A Jupyter notebook as one text: its code cells as they were written, each under a comment that numbers it.

use std::borrow::Cow;

use regex::bytes::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use crate::support::text::{escape_line, pattern};
use crate::support::units::Size;

const CELL: &str = "# Code cell ";

/// Its saved outputs may be far larger than any source.
pub const MAX_NOTEBOOK: Size = Size::mib(256);

#[derive(Deserialize)]
pub struct Notebook {
    pub cells: Vec<Cell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
pub struct Cell {
    cell_type: String,
    /// A text, or a list of lines.
    #[serde(default)]
    source: Value,
    #[serde(default)]
    pub metadata: Value,
}

impl Notebook {
    /// The error completes a sentence about the file.
    pub fn read(json: &[u8]) -> Result<Self, String> {
        let notebook: Self = serde_json::from_slice(json)
            .or_else(|_| serde_json::from_slice(&without_nan(json)))
            .map_err(|error| format!("it is not a notebook that can be read: {error}"))?;
        let kernel = notebook.metadata["kernelspec"]["language"].as_str().unwrap_or("python");
        if !kernel.to_lowercase().starts_with("python") {
            return Err(format!(
                "it is a notebook in {}, and only Python ones are judged",
                escape_line(kernel)
            ));
        }
        Ok(notebook)
    }

    /// The comment above a cell has its id too, if nbgrader has given it one.
    pub fn script(&self) -> String {
        let mut cells = Vec::new();
        for (number, cell) in (1..).zip(self.cells.iter().filter(|cell| cell.is_code())) {
            let id = cell.grade_id().map(|id| format!(" ({id})")).unwrap_or_default();
            cells.push(format!("{CELL}{number}{id}\n{}\n", cell.source().trim_end()));
        }
        cells.join("\n\n")
    }
}

impl Cell {
    pub fn is_code(&self) -> bool {
        self.cell_type == "code"
    }

    pub fn source(&self) -> String {
        let source: String = match &self.source {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            text => text.as_str().unwrap_or_default().to_owned(),
        };
        source.replace("\r\n", "\n")
    }

    pub fn grade_id(&self) -> Option<&str> {
        self.metadata["nbgrader"]["grade_id"].as_str().filter(|id| !id.contains(char::is_control))
    }
}

/// Python writes numbers into a saved output that JSON does not have.
fn without_nan(json: &[u8]) -> Cow<'_, [u8]> {
    let numbers = Regex::new(r#"(?s-u)("(?:[^"\\]|\\.)*")|NaN|-?Infinity"#).expect("a fixed pattern");
    numbers
        .replace_all(json, |found: &Captures| found.get(1).map_or(&b"0"[..], |text| text.as_bytes()).to_vec())
}

/// Whether a script is a notebook that Jupyter has saved as one, and that calls on IPython.
pub fn is_exported(script: &str) -> bool {
    script.contains("get_ipython(") && pattern!(r"(?m)^# In\[.*\]:$").is_match(script)
}

/// The code cell that a line of such a script lies in, and the line there. All are counted from 1.
pub fn cell_of(script: &str, line: usize) -> Option<(usize, usize)> {
    let mut found = None;
    for (at, text) in (1..line).zip(script.lines()) {
        if let Some(number) = text.strip_prefix(CELL).and_then(|rest| rest.split(' ').next()?.parse().ok()) {
            found = Some((number, line - at));
        }
    }
    found
}
