//! The tests that are written and do not run, even for the reference. Nobody is graded by them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::problem::ListedTest;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;

const MOST_NAMED: usize = 20;

/// What came of a suite with the reference.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub ran: Vec<ListedTest>,
    /// Their names.
    pub skipped: Vec<String>,
}

/// A warning if some tests do not run, and an error if most do not. `written` has the name of each test's function.
pub fn check(listings: &[Listing], written: &[String]) -> Result<Option<Diagnostic>> {
    let ran: Vec<&String> = listings.iter().flat_map(|listing| &listing.ran).map(|test| &test.name).collect();
    let mut unrun: Vec<&String> = listings.iter().flat_map(|listing| &listing.skipped).collect();
    let mut found = HashMap::<&str, usize>::new();
    for name in ran.iter().chain(&unrun) {
        let name = name.split(['[', '(']).next().unwrap_or_default();
        *found.entry(name.rsplit('/').next().unwrap_or_default()).or_default() += 1;
    }
    for function in written {
        // A library may make several tests of one function, and add to its name.
        let is_expanded = |name: &&str| name.strip_prefix(function.as_str()).is_some_and(starts_with_number);
        match found.get_mut(function.as_str()) {
            Some(count @ 1..) => *count -= 1,
            Some(_) => unrun.push(function),
            None => unrun.extend((!found.keys().any(is_expanded)).then_some(function)),
        }
    }
    if unrun.is_empty() {
        return Ok(None);
    }
    let mut names: Vec<String> = unrun.iter().take(MOST_NAMED).map(escape_line).collect();
    names.extend((unrun.len() > MOST_NAMED).then(|| "...".to_owned()));
    let finding = Diagnostic::new(format!(
        "with the reference, {} of {} tests are skipped or never run, so nobody is graded by them: {}",
        unrun.len(),
        unrun.len() + ran.len(),
        names.join(", ")
    ));
    let finding =
        finding.help("enable or delete them; the framework also passes over a test whose name is used twice");
    if unrun.len() > ran.len() { Err(finding) } else { Ok(Some(finding)) }
}

fn starts_with_number(suffix: &str) -> bool {
    matches!(suffix.as_bytes(), [b'_', b'0'..=b'9', ..])
}
