//! What `jest --json` writes.

use serde::Deserialize;
use serde_json::Value;

use super::{Case, Status};
use crate::support::text::pattern;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    assertion_results: Vec<Test>,
    message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    /// In milliseconds.
    duration: Option<f64>,
    failure_messages: Option<Vec<String>>,
    #[serde(default)]
    failure_details: Value,
}

/// Sets `failure` if a file could not be loaded.
pub fn read(text: &str, failure: &mut Option<String>) -> Vec<Case> {
    let Ok(run) = serde_json::from_str::<Run>(text) else { return Vec::new() };
    let mut cases = Vec::new();
    for file in run.test_results {
        if file.assertion_results.is_empty() {
            *failure =
                Some(parted(file.message.trim_start().trim_start_matches("● Test suite failed to run")).0);
        }
        for test in file.assertion_results {
            let (message, trace) =
                parted(test.failure_messages.iter().flatten().next().map_or("", String::as_str));
            let is_assertion =
                test.failure_details[0].get("matcherResult").is_some() || message.contains("expect(");
            let status = match test.status.as_str() {
                "passed" => Status::Passed,
                "failed" if message.contains("Exceeded timeout") => Status::TimedOut,
                "failed" if is_assertion => Status::Failed,
                "failed" => Status::Crashed,
                _ => Status::Skipped,
            };
            let message = if is_assertion { message.trim_start_matches("Error: ") } else { &message };
            let seconds = test.duration.map(|milliseconds| milliseconds / 1e3);
            cases.push(Case {
                class: test.ancestor_titles.join(" "),
                trace,
                seconds,
                ..Case::new(&test.title, status, message)
            });
        }
    }
    cases
}

/// The message of an error, and those of its frames that are not jest's own.
fn parted(error: &str) -> (String, String) {
    let error = pattern!(r"\x1b\[[\d;]*m").replace_all(error, "");
    let (frames, mut message): (Vec<&str>, Vec<&str>) =
        error.lines().partition(|line| line.trim_start().starts_with("at "));
    message.retain(|line| !line.trim().is_empty());
    let is_own = |frame: &&str| !pattern!(r"node_modules|/nodejs/|node:|<anonymous>\)").is_match(frame);
    (message.join("\n"), Vec::from_iter(frames.into_iter().filter(is_own)).join("\n"))
}
