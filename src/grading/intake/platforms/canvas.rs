//! Canvas names each file like `doejane_LATE_1234_98765_Main.java`: the student, their id, and the file's id.

use super::labelled::{Label, Naming, capture};
use crate::grading::gradebook::Platform;
use crate::support::text::pattern;

pub struct Canvas;

impl Naming for Canvas {
    fn platform(&self) -> Platform {
        Platform::Canvas
    }

    fn parse<'a>(&self, entry: &'a str) -> Option<Label<'a>> {
        let anonymous =
            pattern!(r"(?s)^(?<prefix>(?<late>LATE_)?(?<name>anon_(?<id>[A-Za-z0-9]{5}))_\d+_)(?<file>.+)$");
        let usual =
            pattern!(r"(?s)^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)?_(?<id>\d+)_\d+_)(?<file>.+)$");
        let typed = pattern!(
            r"^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)?_(?<id>\d+)_)(?<file>(text|link)\.html)$"
        );
        let marked =
            pattern!(r"(?s)^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)_(?<id>\d+)_\d+_)(?<file>.+)$");
        // A mark that follows the two ids is part of the student's own file name.
        let marked = marked.captures(entry).filter(|parts| !usual.is_match(capture(parts, "name")));
        if let Some(parts) = anonymous.captures(entry).or(marked) {
            return Some(Label::of(&parts));
        }
        Some(Label::of(&usual.captures(entry).or_else(|| typed.captures(entry))?))
    }

    /// In `cs101_5_501_9001_a.py` the id may be 5, or 501 with the team's name `cs101_5`.
    fn readings<'a>(&self, entry: &'a str) -> Vec<Label<'a>> {
        let mut readings = Vec::from_iter(self.parse(entry));
        while let Some(next) = readings.last().and_then(|label| with_longer_name(entry, label)) {
            readings.push(next);
        }
        // A small number before a larger one more likely ends a name, if what follows can be a file's id.
        let is_team_number = |label: &Label| {
            pattern!(r"^_\d{1,2}_(\d{1,2}_)*\d{3,}_\d{4,}_")
                .is_match(entry.get(label.name.len()..).unwrap_or_default())
        };
        readings.sort_by_key(is_team_number);
        readings
    }

    /// Canvas takes the first two numbers for the student and the file, so the name must hold none.
    fn feedback_prefix(&self, label: &Label) -> String {
        let name = pattern!(r"_(\d)").replace_all(label.name, "-$1");
        if label.name.starts_with("anon_") {
            label.prefix.into()
        } else {
            label.prefix.replacen(label.name, &name, 1)
        }
    }

    /// What was typed into Canvas has no file's id.
    fn takes_feedback(&self, label: &Label) -> bool {
        !matches!(label.file, "text.html" | "link.html")
    }

    fn feedback_suffix(&self, _: &Label) -> &'static str {
        "feedback.txt"
    }
}

/// The reading in which the label's id is the end of the name.
fn with_longer_name<'a>(entry: &'a str, label: &Label) -> Option<Label<'a>> {
    let rest = entry.strip_prefix(label.name)?;
    let (_, [number, id, file]) = pattern!(r"(?s)^(_\d+)_(\d+)_\d+_(.+)$").captures(rest)?.extract();
    let name = &entry[..label.name.len() + number.len()];
    Some(Label { id, name, file, prefix: &entry[..entry.len() - file.len()], ..Label::default() })
}
