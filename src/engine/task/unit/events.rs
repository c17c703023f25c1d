//! What the driver of a test framework reports: a line for each beginning and end, marked with a token.
//!
//! The token is new for each process, and reaches only the driver. So nothing that a solution prints is an event.

use std::time::Duration;

use bstr::ByteSlice;
use serde::Deserialize;

use crate::problem::TestFacts;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Begin {
        id: String,
    },
    End(Box<End>),
    /// A statement or a cell that is run as the solution loads, and that can be left out.
    Step {
        id: String,
    },
    Stepped,
}

/// Of a test, or of a container of tests such as a file or a class. The whole suite is the container with no id.
#[derive(Debug, Default, Deserialize)]
pub struct End {
    pub id: String,
    /// Only a test has one.
    pub name: Option<String>,
    pub status: Status,
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub trace: String,
    pub hint: Option<String>,
    /// The points that the test has given itself.
    pub score: Option<f64>,
    #[serde(flatten)]
    pub facts: TestFacts,
    pub cpu: f64,
    pub wall: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    /// An assertion did not hold.
    Failed,
    #[default]
    Crashed,
    /// It calls a method of the tests that does not compile against the solution.
    Uncompiled,
    /// It went over a limit of the test's own.
    TimedOut,
    Skipped,
}

/// All that one process reported.
#[derive(Debug, Default)]
pub struct Transcript {
    /// Whether the framework got as far as the first line of the solution.
    pub has_started: bool,
    pub ends: Vec<End>,
    /// What had begun and not ended when the process did, outermost first.
    pub open: Vec<String>,
    /// The step that was under way then.
    pub step: Option<String>,
}

impl Transcript {
    pub fn read(output: &[u8], token: &str) -> Self {
        let mut transcript = Self::default();
        let mut steps = Vec::new();
        let events = output
            .lines()
            .filter_map(|line| serde_json::from_slice(line.strip_prefix(token.as_bytes())?).ok());
        for event in events {
            match event {
                Event::Begin { id } => {
                    transcript.has_started = true;
                    transcript.open.push(id);
                }
                Event::End(end) => {
                    transcript.open.retain(|id| !holds(&end.id, id));
                    transcript.ends.push(*end);
                }
                Event::Step { id } => steps.push(id),
                Event::Stepped => drop(steps.pop()),
            }
        }
        transcript.step = steps.pop();
        transcript
    }

    /// Whether the driver got to its end.
    pub fn is_complete(&self) -> bool {
        self.has_started && self.open.is_empty()
    }

    /// The test's own end, or else the failure of a container that kept it from running.
    pub fn end_of(&self, test: &str) -> Option<&End> {
        let is_failed_container = |end: &&End| end.status != Status::Passed && holds(&end.id, test);
        self.ends.iter().find(|end| end.id == test).or_else(|| self.ends.iter().find(is_failed_container))
    }
}

/// Whether `inner` is `outer`, or lies in it.
pub fn holds(outer: &str, inner: &str) -> bool {
    outer.is_empty() || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl End {
    pub fn cpu(&self) -> Duration {
        Duration::try_from_secs_f64(self.cpu).unwrap_or_default()
    }

    pub fn wall(&self) -> Duration {
        Duration::try_from_secs_f64(self.wall).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_with_the_token_count_and_a_failed_file_stands_for_its_tests() {
        let end = |id, status| {
            format!(r#"{{"event":"end","id":"{id}","name":null,"status":"{status}","cpu":0,"wall":0}}"#)
        };
        let begin = |id| format!(r#"T {{"event":"begin","id":"{id}"}}"#);
        let lines = [
            begin(""),
            begin("a"),
            format!("T {}", end("a", "crashed")),
            begin("ab/x"),
            end("ab/x", "passed"),
        ];
        let transcript = Transcript::read(lines.join("\n").as_bytes(), "T");
        assert_eq!(transcript.end_of("a/x").map(|end| end.status), Some(Status::Crashed));
        assert!(transcript.end_of("ab/x").is_none() && !transcript.is_complete());
        assert_eq!(transcript.open, ["", "ab/x"]);
    }
}
