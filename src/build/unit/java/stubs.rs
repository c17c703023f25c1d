//! Lets a file of tests compile although some of its methods do not, as when they call one that the solution lacks.
//!
//! Each such method gets a body that reports the compiler's error, so only the tests that reach it fail.

use std::collections::BTreeMap;
use std::path::Path;

use crate::language::Language;
use crate::submission::bundle::Bundle;
use crate::support::path::normalised;
use crate::support::text::pattern;
use crate::syntax::{DefinitionKind, Outline, Reader, Span, edited};

/// One of `javac`'s errors.
struct Error<'a> {
    line: usize,
    /// Its first line, and the lines under the quoted source.
    message: &'a str,
    details: &'a str,
    whole: &'a str,
}

/// The sources without what `javac` has `said` is wrong. None if an error lies in no method and no import.
pub fn stubbed(sources: &Bundle, said: &str, language: &Language, reader: &Reader) -> Option<Bundle> {
    // A library that is not there is the cause of all the other errors.
    if pattern!(r"error: package (?:org|com|net|edu)\.[\w.]+ does not exist").is_match(said) {
        return None;
    }
    let mut by_file = BTreeMap::<_, Vec<Error>>::new();
    for found in
        pattern!(r"(?m)^(.+\.java):(\d+): error: (.*)\n(?:.*\n\s*\^\n)?((?:[ \t].*\n)*)").captures_iter(said)
    {
        let (whole, [file, line, message, details]) = found.extract();
        let error = Error { line: line.parse().ok()?, message, details, whole };
        by_file.entry(normalised(Path::new(file))).or_default().push(error);
    }
    let mut stubbed = sources.clone();
    for (name, errors) in by_file {
        let source = sources.files.get(&name)?;
        let outline = reader.outline(&language.dialect, source).ok()?;
        let mut edits = Vec::new();
        for error in &errors {
            edits.extend(edit_for(error, &outline)?);
        }
        stubbed.files.insert(name, edited(source, edits));
    }
    (stubbed.files != sources.files).then_some(stubbed)
}

/// The inner None is for an error at the end of a capture that was cut short.
fn edit_for(error: &Error, outline: &Outline) -> Option<Option<(Span, String)>> {
    let mut lines = outline.text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(error.line.checked_sub(1)?).map(str::len).sum();
    let Some(column) = error.whole.lines().nth(2).and_then(|marks| marks.find('^')) else {
        return Some(None);
    };
    let line = lines.next()?;
    let place = start + line.char_indices().nth(column).map_or(0, |(offset, _)| offset);

    let methods = outline.definitions.iter().filter(|it| it.kind == DefinitionKind::Function);
    if let Some(body) = methods.filter_map(|method| method.body.clone()).find(|body| body.contains(&place)) {
        let line_ends = "\n".repeat(outline.at(&body).matches('\n').count());
        let report = literal(&format!("{}\n{}", error.summary(), error.whole.trim_start_matches("./")));
        let stub = format!(
            "{{ System.setProperty(\"judge.uncompiled\", {report}); throw new Error();{line_ends} }}"
        );
        return Some(Some((body, stub)));
    }
    // Without the import, the methods that need it are refused in their turn.
    let import =
        pattern!(r"\bimport\s[^;\n]*;").find_iter(line).find(|it| it.range().contains(&(place - start)))?;
    Some(Some((start + import.start()..start + import.end(), String::new())))
}

impl Error<'_> {
    /// The same for all tests that miss the same thing.
    fn summary(&self) -> String {
        let details = self.details.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        let mut parts = vec![self.message.to_owned()];
        parts.extend(details.filter(|line| !line.starts_with("location:")));
        parts.join("; ").replace("cannot find symbol; symbol:", "cannot find symbol:")
    }
}

fn literal(text: &str) -> String {
    serde_json::Value::from(&text[..text.floor_char_boundary(2000)]).to_string()
}
