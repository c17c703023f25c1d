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
        // A small number before two large ones ends a name such as `team_1`.
        let team = pattern!(r"(?s)^(?<prefix>(?<name>[^\d.]+_\d{1,2})_(?<id>\d{4,})_\d{4,}_)(?<file>.+)$");
        let usual =
            pattern!(r"(?s)^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)?_(?<id>\d+)_\d+_)(?<file>.+)$");
        let typed = pattern!(
            r"^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)?_(?<id>\d+)_)(?<file>(text|link)\.html)$"
        );
        let marked =
            pattern!(r"(?s)^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)_(?<id>\d+)_\d+_)(?<file>.+)$");
        // A mark that follows the two ids is part of the student's own file name.
        let marked = marked.captures(entry).filter(|parts| !usual.is_match(capture(parts, "name")));
        let unmarked = || [team, usual, typed].iter().find_map(|form| form.captures(entry));
        let parts = anonymous.captures(entry).or(marked).or_else(unmarked)?;
        Some(Label::of(&parts))
    }

    fn feedback_suffix(&self, _: &Label) -> &'static str {
        "feedback.txt"
    }
}
