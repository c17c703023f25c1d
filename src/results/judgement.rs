//! The versioned results. Every report is a function of these, and saved results are these as JSON.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::compare::DiffLine;
use crate::results::{Note, SavedNotes, Verdict};

pub const SCHEMA: u32 = 1;

/// What `judge` prints with `--format json`, and saves as a class's `results.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Results {
    /// The version of this format.
    pub schema: u32,
    /// The sandbox level in force: `namespaces`, `landlock` or `limits`.
    pub isolation: String,
    pub results: Vec<Judgement>,
}

/// One submission to one problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    pub problem: String,
    pub submission: String,
    pub student: Option<String>,
    pub verdict: Verdict,
    /// Null when the submission could not be judged, or when tests were left out.
    pub score: Option<f64>,
    pub max_score: f64,
    /// The compiler's message, or why the submission could not be judged.
    pub message: Option<String>,
    pub language: Option<String>,
    /// Only for a problem that takes both programs and functions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
    #[serde(flatten, serialize_with = "SavedNotes::write", deserialize_with = "SavedNotes::read")]
    #[schemars(with = "SavedNotes")]
    pub notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    pub tests: Vec<TestResult>,
    /// Only under `grade --fixes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
}

/// A small edit with which a failing submission passes all tests. It may come from another student's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fix {
    pub file: String,
    /// The first line that changes, or before which one is added.
    pub line: usize,
    /// For a notebook: the code cell that holds this line, and the line there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<(usize, usize)>,
    /// A unified diff.
    pub diff: String,
    /// The edit in words that are the same for all who made this mistake, whatever they called their variables.
    #[serde(default)]
    pub change: String,
}

/// What became of a submission. A verdict does not say: `SKIP` is also that of a test which was not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It has a score, whether it passed, failed or did not compile.
    Scored,
    /// Tests were left out on request, so it has no score.
    Partial,
    /// Nothing was handed in, which is a zero.
    Missing,
    /// It has no score until a person has looked at it. The message says why.
    Held,
    /// It has no score, through a fault of ours or of the problem.
    JudgeError,
}

impl Judgement {
    /// A judgement with no tests and no score.
    pub fn new(problem: &str, submission: &str, verdict: Verdict, max_score: f64) -> Self {
        Self {
            problem: problem.to_owned(),
            submission: submission.to_owned(),
            student: None,
            verdict,
            score: None,
            max_score,
            message: None,
            language: None,
            form: None,
            notes: Vec::new(),
            groups: Vec::new(),
            tests: Vec::new(),
            fix: None,
        }
    }

    pub fn outcome(&self) -> Outcome {
        match (self.verdict, self.score) {
            (Verdict::Missing, _) => Outcome::Missing,
            (Verdict::Je, _) => Outcome::JudgeError,
            (_, Some(_)) => Outcome::Scored,
            (Verdict::Skip, None) if self.tests.is_empty() => Outcome::Held,
            (_, None) => Outcome::Partial,
        }
    }

    /// Takes away the score and the tests' results, and leaves the submission to a person.
    pub fn held(self, reason: &Note) -> Self {
        let message = Some(reason.to_string());
        Self { verdict: Verdict::Skip, score: None, message, groups: Vec::new(), tests: Vec::new(), ..self }
    }

    /// The test that decides the verdict: any judge error, or else the first failure.
    pub fn deciding_test(&self) -> Option<&TestResult> {
        let first = |wanted: fn(Verdict) -> bool| self.tests.iter().find(|test| wanted(test.verdict));
        first(|verdict| verdict == Verdict::Je).or_else(|| first(Verdict::is_failure))
    }

    /// What shows that a test was passed by luck, if anything does.
    pub fn luck(&self) -> Option<&Hint> {
        let passed = self.tests.iter().filter(|test| test.verdict == Verdict::Ac);
        passed.filter_map(|test| test.hint.as_ref()).next()
    }

    /// How many tests were accepted.
    pub fn passed(&self) -> usize {
        self.tests.iter().filter(|test| test.verdict == Verdict::Ac).count()
    }

    /// The CPU time of the slowest test.
    pub fn slowest(&self) -> Duration {
        self.tests.iter().map(TestResult::cpu).max().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Program,
    Function,
}

/// One subtask.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestResult {
    pub name: String,
    /// What a unit test says of itself. It is as secret as the test's data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The points that a unit test is worth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worth: Option<f64>,
    /// Whether students may see this test's data.
    #[serde(default)]
    pub sample: bool,
    /// Whether it is a rule, of which a student is always told.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rule: bool,
    pub verdict: Verdict,
    /// From 0 to 1.
    pub score: f64,
    /// The points that a checker awarded outright, in packages that score that way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub message: Option<String>,
    pub hint: Option<Hint>,
    /// For a failure, and for any test of an interactive problem under `-v`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

impl TestResult {
    /// A result with no measurements.
    pub fn new(name: &str, sample: bool, verdict: Verdict) -> Self {
        Self {
            name: name.to_owned(),
            description: None,
            worth: None,
            sample,
            rule: false,
            verdict,
            score: if verdict == Verdict::Ac { 1.0 } else { 0.0 },
            points: None,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            message: None,
            hint: None,
            evidence: None,
        }
    }

    pub fn cpu(&self) -> Duration {
        Duration::try_from_secs_f64(self.cpu_ms / 1e3).unwrap_or_default()
    }
}

/// What a reader needs to understand a result. Each text is short, and has its control characters spelled out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// What an ICPC checker tells a student in place of the test's `message`. It may be empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team_message: Option<String>,
    /// The test's command line, or its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The input, when it is short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// The lines around the first difference.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<DiffLine>,
    /// The start of a wrong output, where a checker judged it and there is no diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The same for equal wrong outputs, so that they can be grouped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_digest: Option<String>,
    /// The end of the program's standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// Lines from the interactor start with `<`, lines from the program with `>`. Under `prompts`, what the terminal
    /// showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogue: Option<String>,
}

/// The cause of a failure, where the evidence shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub kind: HintKind,
    pub text: String,
    /// The line of the solution's source, where known.
    pub line: Option<u32>,
    /// What a student is told in place of the `text`, where that names a setting which only the teacher can change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub for_student: Option<String>,
}

impl Hint {
    pub fn new(kind: HintKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), line: None, for_student: None }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line: line.try_into().ok(), ..self }
    }

    /// Adds what the problem's author could change.
    pub fn with_advice(self, advice: &str) -> Self {
        let text = format!("{}; {advice}", self.text);
        Self { text, for_student: self.for_student.or(Some(self.text)), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HintKind {
    ExtraText,
    Spacing,
    Case,
    Precision,
    LineOrder,
    Overflow,
    Invisible,
    NoOutput,
    ShortOutput,
    NoFlush,
    StackOverflow,
    OutOfBounds,
    DivisionByZero,
    Exception,
    Sandbox,
    ExitCode,
    EndOfInput,
    TooSlow,
    FileIo,
    Warning,
    Notation,
    Formatting,
    Wording,
    ReturnsNone,
    UndefinedBehaviour,
    Chance,
}
