//! What `judge verify` finds out about problems. Its reports are functions of these.

use serde::{Serialize, Serializer};

use crate::results::{Judgement, SCHEMA};
use crate::support::diagnostic::{Diagnostic, shorten};

/// One problem, verified.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    pub problem: String,
    /// The names of the tests that were used.
    #[serde(skip)]
    pub tests: Vec<String>,
    #[serde(skip)]
    pub sections: Vec<Section>,
    /// How many inputs the validators passed, if there are any validators.
    pub valid_inputs: Option<usize>,
    /// How many of the invalid inputs they rejected, if there are any of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected_inputs: Option<usize>,
    pub timing: Option<Timing>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub solutions: Vec<Labelled>,
}

impl Verification {
    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).max()
    }

    pub fn note(&mut self, severity: Severity, diagnostic: Diagnostic) {
        let finding = Finding { severity, diagnostic };
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}

/// Tests that follow one another, and are in the same subtask or in none.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    /// Only a subtask has any.
    pub points: Option<f64>,
    pub tests: usize,
}

/// A solution's result, beside the label that it was filed under.
#[derive(Clone, Debug, Serialize)]
pub struct Labelled {
    #[serde(flatten)]
    pub judgement: Judgement,
    pub expected: String,
    /// Null when the tests that were left out could decide it.
    pub as_expected: Option<bool>,
}

/// In seconds of CPU time, before a language's factor.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Timing {
    pub limit: f64,
    /// The slowest test of the solutions that the limit must leave room for.
    pub slowest_accepted: Option<f64>,
    /// The slowest test of the fastest solution that must time out, unless they all overran the margin.
    pub fastest_too_slow: Option<f64>,
    /// A limit with a margin on both sides, if there is one.
    pub suggested: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    #[serde(flatten, serialize_with = "parts")]
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Unsound,
    /// Something could not be judged, as when a compiler is missing.
    Unchecked,
}

fn parts<S: Serializer>(it: &Diagnostic, serializer: S) -> Result<S::Ok, S::Error> {
    let path = it.path.as_ref().map(|path| shorten(path).to_string_lossy().into_owned());
    serializer.collect_map([("message", Some(it.message.clone())), ("path", path), ("help", it.help.clone())])
}

/// What `--format json` prints: the usual results, and the rest problem by problem.
#[derive(Serialize)]
pub struct Verified<'a> {
    schema: u32,
    isolation: String,
    results: Vec<&'a Labelled>,
    problems: &'a [Verification],
}

impl<'a> Verified<'a> {
    pub fn new(isolation: String, problems: &'a [Verification]) -> Self {
        let results = problems.iter().flat_map(|problem| &problem.solutions).collect();
        Self { schema: SCHEMA, isolation, results, problems }
    }
}
