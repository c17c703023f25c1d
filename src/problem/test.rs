//! One test: what the submission is given, and what is expected of it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::{CodeRule, ListedTest};
use crate::build::Suite;
use crate::compare::Comparison;
use crate::results::{TestResult, Verdict};
use crate::support::Data;

#[derive(Clone, Debug, Default)]
pub struct Test {
    /// Such as `sample/1`.
    pub name: String,
    pub kind: TestKind,
    /// Whether students may see its data.
    pub sample: bool,
    /// Its path is the test's place in messages, even where the input is empty and has no file of its own.
    pub input: Data,
    /// Absent where a checker or an interactor judges, or where only the files that are written count.
    pub answer: Option<Data>,
    pub expects: Expectations,
    /// The submission's arguments.
    pub args: Vec<String>,
    pub command: Option<CommandLine>,
    /// A folder whose content is placed in the working folder.
    pub files: Option<PathBuf>,
    pub comparison: Comparison,
    /// Further arguments for the checkers and the interactor.
    pub checker_args: Vec<String>,
    /// Arguments for each of the problem's validators, in their order. Validators past its end get none.
    pub validator_args: Vec<Vec<String>>,
    /// The innermost group that holds it, as an index into the scoring's groups.
    pub group: usize,
    /// The most that it can bring to its group's rule.
    pub points: f64,
    /// The later tests that are links to this one's files and are judged alike, so that one run serves them all.
    pub links: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub enum TestKind {
    /// The submission is run on an input.
    #[default]
    Pair,
    /// A framework runs it with the other tests of its suite, and has told of it like this.
    Unit { suite: Arc<Suite>, listed: Arc<ListedTest> },
    /// It looks at how the submission is written.
    Rule(Arc<CodeRule>),
}

/// What is asked of a run beyond its output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectations {
    pub exit_code: ExitCode,
    pub stderr: Option<Data>,
    /// A folder of the files that must have been written.
    pub files: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum ExitCode {
    /// Anything but 0 is a crash.
    #[default]
    Success,
    /// It is part of the answer.
    Exactly(u8),
    Any,
}

/// A line for the shell that starts the program, in place of starting it directly.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    pub line: String,
    /// The problem's files that it names: each name in the line, and the file.
    pub files: Vec<(PathBuf, PathBuf)>,
}

impl Test {
    /// Where a checker awards points outright, it may accept an output and give it few.
    pub fn is_fully_earned(&self, result: &TestResult) -> bool {
        let has_all = |points: f64| self.points > 0.0 && points >= self.points;
        result.verdict == Verdict::Ac && result.points.is_none_or(has_all)
    }

    /// Whether it has something to hold a run against, with no program of the author's.
    pub fn is_answered(&self) -> bool {
        !self.is_pair() || self.answer.is_some() || self.expects.files.is_some()
    }

    pub fn is_pair(&self) -> bool {
        matches!(self.kind, TestKind::Pair)
    }

    pub fn suite(&self) -> Option<&Arc<Suite>> {
        match &self.kind {
            TestKind::Unit { suite, .. } => Some(suite),
            _ => None,
        }
    }

    pub fn listed(&self) -> Option<&ListedTest> {
        match &self.kind {
            TestKind::Unit { listed, .. } => Some(listed),
            _ => None,
        }
    }

    pub fn rule(&self) -> Option<&CodeRule> {
        match &self.kind {
            TestKind::Rule(rule) => Some(rule),
            _ => None,
        }
    }

    /// Whether one process runs both.
    pub fn runs_with(&self, other: &Self) -> bool {
        self.suite().zip(other.suite()).is_some_and(|(own, others)| Arc::ptr_eq(own, others))
    }

    /// Whether its input is all that a program gets.
    pub fn is_input_only(&self) -> bool {
        self.is_pair() && self.args.is_empty() && self.files.is_none() && self.command.is_none()
    }
}
