//! Brightspace names a folder like `1234-567 - Jane Doe - Mar 1, 2027 205 PM`, or a file so with ` - Main.java` after it.

use jiff::civil::DateTime;

use super::labelled::{Label, Naming, capture};
use crate::grading::gradebook::Platform;
use crate::support::text::pattern;

pub struct Brightspace;

impl Naming for Brightspace {
    fn platform(&self) -> Platform {
        Platform::Brightspace
    }

    fn parse<'a>(&self, entry: &'a str) -> Option<Label<'a>> {
        let form = pattern!(
            r"(?s)^(?<prefix>(?<id>\d+)-\d+ - (?<name>.+?) ?- (?<time>[^-]*\d{4}.*?))( ?- (?<file>.+))?$"
        );
        let parts = form.captures(entry)?;
        let clock = pattern!(r"^([A-Za-z]{3})[a-z.]* (\d+), (\d{4}) (\d{1,2})[:_]?(\d\d)\D*([AP]M)$");
        let time = clock
            .captures(capture(&parts, "time"))
            .and_then(|time| DateTime::strptime("%b %d %Y %I %M %p", time.extract::<6>().1.join(" ")).ok());
        Some(Label { time, ..Label::of(&parts) })
    }

    fn feedback_suffix(&self, label: &Label) -> &'static str {
        if label.file.is_empty() { "/feedback.txt" } else { " - feedback.txt" }
    }
}
