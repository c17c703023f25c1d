//! Checks that a test's files hold what the settings take them for: lines that can be typed, and patterns.

use walkdir::WalkDir;

use super::Test;
use crate::compare::{Mode, bad_pattern, numbers};
use crate::runner::{MOST_TYPED_BYTES, untypable_line};
use crate::support::Data;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::head;
use crate::support::text::decode;

/// Fails unless `text`, the content of the test's input, can be typed at a terminal.
pub fn check_typable(test: &Test, text: &[u8]) -> Result<()> {
    let Some((line, reason)) = untypable_line(text) else { return Ok(()) };
    let error = Diagnostic::new(format!("this line cannot be typed at a terminal: {reason}"));
    Err(at_line(error, &test.input, line).help("change the input, or leave out `prompts`"))
}

pub(super) fn check_input(test: &Test) -> Result<()> {
    // UTF-16 takes twice the room.
    check_typable(test, &start(&test.input, 2 * MOST_TYPED_BYTES + 4))
}

pub(super) fn check_patterns(test: &Test) -> Result<()> {
    if test.comparison.mode != Mode::Regex {
        return Ok(());
    }
    let files = test.expects.files.iter().flat_map(WalkDir::new).flatten();
    let files = files.filter(|entry| entry.path().is_file()).map(|entry| Data::from(entry.into_path()));
    for answer in test.answer.iter().chain(&test.expects.stderr).cloned().chain(files) {
        if let Some((line, reason)) = bad_pattern(&start(&answer, usize::MAX)) {
            let error = Diagnostic::new(format!("this line is not a regular expression: {reason}"));
            return Err(at_line(error, &answer, line).help(r"write a sign such as ( or * as \( or \*"));
        }
    }
    Ok(())
}

/// A warning, if the answer gives its comparison nothing to look for.
pub(super) fn empty_demand(test: &Test) -> Option<Diagnostic> {
    let answer = test.answer.as_ref()?;
    let text = || start(answer, 1 << 20);
    let message = match test.comparison.mode {
        Mode::Numbers { .. } if numbers(&text()).next().is_none() => {
            "this answer has no number, so any output without one passes"
        }
        Mode::Contains if text().trim_ascii().is_empty() => "this answer is empty, so any output passes",
        _ => return None,
    };
    Some(Diagnostic::new(message).at(answer.path()).help("choose another `compare`, unless that is meant"))
}

/// As UTF-8. A file that cannot be read is reported when its test is run.
fn start(data: &Data, bytes: usize) -> Vec<u8> {
    let bytes = data.open("read the test").map(|file| head(&file, bytes)).unwrap_or_default();
    decode(&bytes).text.as_bytes().to_vec()
}

fn at_line(error: Diagnostic, file: &Data, line: usize) -> Diagnostic {
    Diagnostic { position: Some((line, 1)), ..error.at(file.path()) }
}
