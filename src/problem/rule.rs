//! Rules on how a solution is written. Each is judged as a test of its own, after the others.

use std::path::PathBuf;

use regex::{Regex, RegexBuilder};
use serde::Serialize;

use super::{Parts, Test, round_points};
use crate::submission::ShellLine;

#[derive(Clone, Debug, Serialize)]
pub struct CodeRule {
    pub check: Check,
    /// The teacher's words for a student who breaks it.
    pub reason: Option<String>,
    /// Whether breaking it costs all of the problem's points, as it has none of its own.
    pub is_binding: bool,
}

#[derive(Clone, Debug, Serialize)]
pub enum Check {
    /// A regular expression that the code must not match.
    Forbid(String),
    Require(String),
    /// It must succeed on the student's sources.
    Command {
        line: ShellLine,
        /// The problem's files that it names: each name in the line, and the file.
        #[serde(skip)]
        files: Vec<(PathBuf, PathBuf)>,
    },
    NoLeaks,
}

impl CodeRule {
    /// `^` and `$` stand for the ends of a line.
    pub fn regex(pattern: &str) -> Result<Regex, regex::Error> {
        RegexBuilder::new(pattern).multi_line(true).build()
    }

    pub fn files(&self) -> &[(PathBuf, PathBuf)] {
        match &self.check {
            Check::Command { files, .. } => files,
            _ => &[],
        }
    }
}

pub(super) fn points_of(rules: &[Test]) -> f64 {
    round_points(rules.iter().map(|rule| rule.points).sum())
}

impl Parts {
    /// The other tests have been given their points already.
    pub(super) fn add_rules(&mut self, rules: Vec<Test>) {
        let root = &mut self.scoring.groups[0];
        root.points = round_points(root.points + points_of(&rules));
        for rule in rules {
            self.scoring.add_test(0, rule, &mut self.tests);
        }
    }

    /// The tests that run the solution to see what it does, which is all but the rules.
    pub fn tests_of_behaviour(&self) -> &[Test] {
        &self.tests[..self.tests.iter().take_while(|test| test.rule().is_none()).count()]
    }

    pub fn checks_leaks(&self) -> bool {
        self.tests.iter().filter_map(Test::rule).any(|rule| matches!(rule.check, Check::NoLeaks))
    }
}
