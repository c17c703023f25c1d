//! Grades a class: from the platform's download to the gradebook, and from there to its sheets.

/// A regular expression, compiled once.
macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($text).expect("the pattern is valid"));
        &*PATTERN
    }};
}

mod choose;
mod export;
pub mod gradebook;
mod hand_in;
mod intake;
mod item;
mod journal;
mod layout;
mod mend;
mod name;
mod ready;
mod sheet;

pub use intake::{Intake, Pick, parse_due};
pub use journal::Journal;
pub use ready::{Ready, terms};
pub use sheet::{sheet_settings, write_sheets};

#[cfg(test)]
mod tests;
