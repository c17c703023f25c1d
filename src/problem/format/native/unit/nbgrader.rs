//! nbgrader's source notebook, which holds the tests and the solution. No program is given the solution's cells.

use serde_json::{Value, json};

use crate::build::SuiteFile;
use crate::language::NOTEBOOK;
use crate::problem::{ManualItem, Secrets, folder};
use crate::submission::{MAX_NOTEBOOK, Notebook, NotebookCell};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{self, pattern};

pub struct SourceNotebook {
    /// With the hidden regions cut out, and whole. Each is absent if it would have no test of its own.
    pub public: Option<SuiteFile>,
    pub hidden: Option<SuiteFile>,
    /// The answers and the tasks that a person grades.
    pub manual: Vec<ManualItem>,
    /// All its code, without the hidden regions and with them.
    shown_code: String,
    code: String,
}

impl SourceNotebook {
    /// nbgrader hands out the files beside a notebook. Here those come along that its code names, and they are public
    /// unless only a hidden region does.
    pub fn add_data(&self, notebook: &SuiteFile, data: &mut Vec<SuiteFile>, secrets: &Secrets) {
        let home = notebook.path.with_file_name("");
        for path in folder::files_under(&home) {
            let Ok(name) = path.strip_prefix(&home) else { continue };
            let top = name.iter().next().unwrap_or_default().to_string_lossy();
            let word = top.strip_suffix(".py").unwrap_or(&top);
            let is_public = self.shown_code.contains(word);
            if let Some(listed) = data.iter_mut().find(|listed| listed.path == path) {
                listed.name = name.to_owned();
                listed.is_public |= is_public;
            } else if self.code.contains(word)
                && secrets.secret(&path).is_none()
                && name.extension() != Some(NOTEBOOK.as_ref())
            {
                data.push(SuiteFile {
                    name: name.to_owned(),
                    path: path.clone(),
                    holds_tests: false,
                    is_public,
                    content: None,
                });
            }
        }
    }
}

fn without_hidden_regions(source: &str) -> String {
    pattern!(r"(?ms)^[^\n]*BEGIN HIDDEN TESTS.*?(?:END HIDDEN TESTS[^\n]*\n?|\z)")
        .replace_all(source, "")
        .into_owned()
}

pub fn read(file: &SuiteFile) -> Result<SourceNotebook> {
    let json = text::read(&file.path, MAX_NOTEBOOK)?;
    let notebook = Notebook::read(json.as_bytes()).map_err(|why| Diagnostic::new(why).at(&file.path))?;
    let mut public = Vec::new();
    let mut hidden = Vec::new();
    let mut manual = Vec::new();
    let code = notebook.script();
    for cell in &notebook.cells {
        let Some(id) = cell.grade_id() else { continue };
        let points = cell.metadata["nbgrader"]["points"].as_f64().unwrap_or_default();
        let is_solution = is(cell, "solution");
        if is(cell, "task") || (is(cell, "grade") && is_solution) {
            manual.push(ManualItem { name: id.to_owned(), points });
        }
        if !cell.is_code() || !(is_solution || is(cell, "grade") || is(cell, "locked")) {
            continue;
        }
        let source = if is_solution { String::new() } else { cell.source() };
        if pattern!(r"(?m)^\s*### *(?:HASHED )?AUTOTEST\b").is_match(&source) {
            let error = Diagnostic::new(format!(
                "the cell `{id}` has AUTOTEST lines, which only nbgrader can expand"
            ));
            return Err(error
                .at(&file.path)
                .help("list the notebook that `nbgrader generate_assignment --source_with_tests` writes"));
        }
        let shown = without_hidden_regions(&source);
        let is_test = is(cell, "grade") && !is_solution;
        let is_hidden = shown != source;
        public.push(kept(id, &shown, is_solution, is_test && !is_hidden, points));
        hidden.push(kept(id, &source, is_solution, is_test && is_hidden, points));
    }
    Ok(SourceNotebook {
        public: with_cells(file, public, true),
        hidden: with_cells(file, hidden, false),
        manual,
        shown_code: without_hidden_regions(&code),
        code,
    })
}

fn is(cell: &NotebookCell, kind: &str) -> bool {
    cell.metadata["nbgrader"][kind] == true
}

/// A solution's cell is kept empty, to mark its place among the others.
fn kept(id: &str, source: &str, is_solution: bool, is_test: bool, points: f64) -> Value {
    let marks = json!({ "grade_id": id, "grade": is_test, "solution": is_solution, "locked": !is_solution, "points": points });
    json!({ "cell_type": "code", "source": source, "metadata": { "nbgrader": marks } })
}

fn with_cells(file: &SuiteFile, cells: Vec<Value>, is_public: bool) -> Option<SuiteFile> {
    let has_tests = cells.iter().any(|cell| cell["metadata"]["nbgrader"]["grade"] == true);
    let content = Some(json!({ "cells": cells }).to_string().into_bytes().into());
    has_tests.then(|| SuiteFile { content, is_public, ..file.clone() })
}
