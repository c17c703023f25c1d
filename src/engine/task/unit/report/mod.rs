//! Reads the report of a test framework. One that is cut short or is no report at all says less, and is never an error.

mod jest;
mod lines;
#[cfg(test)]
mod tests;
mod xml;

use std::collections::HashMap;

use super::Status;
use crate::build::ReportFormat;

#[derive(Debug, Default)]
pub struct Report {
    pub cases: Vec<Case>,
    /// Why the tests could not be loaded.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub class: String,
    pub name: String,
    pub status: Status,
    pub message: String,
    pub trace: String,
    pub seconds: Option<f64>,
}

impl Case {
    fn new(name: &str, status: Status, message: &str) -> Self {
        Self { name: name.to_owned(), status, message: message.trim().to_owned(), ..Self::default() }
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self.status, Status::Passed | Status::Skipped)
    }
}

pub fn read(format: ReportFormat, text: &str) -> Report {
    let text = text.trim_start_matches('\u{feff}');
    let mut failure = None;
    let told = match format {
        ReportFormat::Junit => xml::junit(text),
        ReportFormat::Catch2 => xml::catch2(text),
        ReportFormat::Tap => lines::tap(text),
        ReportFormat::Go => lines::go(text),
        ReportFormat::Libtest => lines::libtest(text),
        ReportFormat::Unity => lines::unity(text),
        ReportFormat::Jest => jest::read(text, &mut failure),
    };
    Report { cases: merged(told), failure }
}

/// Some frameworks tell of each assertion under its test's name. Such a test passes only if they all do.
fn merged(told: Vec<Case>) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut places = HashMap::new();
    for mut case in told {
        case.class = case.class.replace(char::is_control, " ");
        let place = *places.entry((case.class.clone(), case.name.clone())).or_insert(cases.len());
        match cases.get_mut(place) {
            None => cases.push(case),
            Some(known) if known.is_failure() || case.status == Status::Passed => {}
            Some(known) => *known = case,
        }
    }
    cases
}
