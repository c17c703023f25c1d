//! Moodle names a folder like `Jane Doe_123_assignsubmission_file`, or a file so with `_Main.java` after it.

use super::labelled::{Label, Naming};
use crate::grading::gradebook::Platform;
use crate::support::text::pattern;

pub struct Moodle;

impl Naming for Moodle {
    fn platform(&self) -> Platform {
        Platform::Moodle
    }

    fn parse<'a>(&self, entry: &'a str) -> Option<Label<'a>> {
        let form =
            pattern!(r"(?s)^(?<prefix>(?<name>.+?)_((?<id>\d*)_)?assignsubmission_[a-z]+_?)(?<file>.*)$");
        let label = Label::of(&form.captures(entry)?);
        // The default team has no id.
        Some(Label { id: if label.id.is_empty() { label.name } else { label.id }, ..label })
    }

    fn feedback_suffix(&self, label: &Label) -> &'static str {
        if label.file.is_empty() { "/feedback.txt" } else { "feedback.txt" }
    }

    /// A student may hand in both files and online text. Feedback goes back through the files.
    fn takes_feedback(&self, label: &Label) -> bool {
        label.prefix.contains("_file")
    }
}
