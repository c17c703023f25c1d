//! What a problem is made of.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::compare::Comparison;
use crate::diagnostic::Diagnostic;
use crate::language::Source;
use crate::units::Size;

#[derive(Clone, Debug)]
pub struct Problem {
    pub name: String,
    pub title: Option<String>,
    /// What to write after `-p` to get this problem again.
    pub address: String,
    /// The folder that holds it, absolute. For a zip or a bundled problem, an unpacked copy.
    pub root: PathBuf,
    /// Keeps unpacked or rewritten files alive.
    pub scratch: Vec<Arc<tempfile::TempDir>>,
    /// Everything that a submission must not read, canonical: the root, and whatever lies or links outside it.
    pub secrets: Vec<PathBuf>,
    pub statement: Option<PathBuf>,
    /// In the order in which they are judged.
    pub tests: Vec<Test>,
    /// What keeps the problem from ever counting as passed, such as an input with no answer. The rest is judged.
    pub faults: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,

    pub time_limit: TimeLimit,
    /// By default twice the time limit, plus a second.
    pub wall_limit: Option<Duration>,
    pub memory_limit: Size,
    /// By default 64 MiB, or twice the answer's size if that is more.
    pub output_limit: Option<Size>,

    /// All must accept. With none and no interactor, each test's comparison decides.
    pub checkers: Vec<Checker>,
    pub interactor: Option<Checker>,
    /// How often the submission may be run on one test: more than 1 for a multi-pass problem.
    pub passes: u32,
    /// Test files are used byte for byte.
    pub binary: bool,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// Folders laid over a submission, by language name. `default` serves any language that has none.
    pub includes: Vec<(String, PathBuf)>,
    pub function: Option<Signature>,
    pub feedback: Feedback,

    pub reference: Option<Source>,
    /// An input is valid when each exits with 0 or 42.
    pub validators: Vec<Source>,
    pub generator: Option<Source>,
    pub solutions: Vec<FiledSolution>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeLimit {
    Fixed(Duration),
    /// The slowest test among the solutions that set the limit, times `factor`, rounded up to a multiple of `step`.
    Derived {
        factor: f64,
        step: Duration,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Test {
    /// Such as `sample/1`.
    pub name: String,
    /// Whether students may see its data.
    pub sample: bool,
    pub input: PathBuf,
    /// Absent only where a checker or an interactor judges.
    pub answer: Option<PathBuf>,
    /// The submission's arguments.
    pub args: Vec<String>,
    /// A folder whose content is placed in the working folder.
    pub files: Option<PathBuf>,
    pub comparison: Comparison,
    /// Further arguments for the checkers and the interactor.
    pub checker_args: Vec<String>,
}

/// A checker or an interactor.
#[derive(Clone, Debug, PartialEq)]
pub struct Checker {
    pub source: Source,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Icpc,
    Cms,
}

/// What a checker gave for one test, beyond accepting or rejecting it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Credit {
    /// A share of the test's worth, from 0 to 1: a CMS score, or `score_multiplier.txt`.
    Share(f64),
    /// A number on the problem's own scale: `score.txt`, or testlib's `points`.
    Points(f64),
}

/// What students are told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Feedback {
    /// Everything about the samples, and only the verdicts of the other tests.
    #[default]
    Samples,
    /// Everything about every test.
    Full,
    /// The score alone.
    Score,
}

/// The method that a solution may define instead of being a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Signature {
    pub class: String,
    pub method: String,
    pub parameters: Vec<Type>,
    pub returns: Type,
}

/// Written `int`, `long`, `double`, `bool` or `string`, with `[]` after it for an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Type {
    pub scalar: Scalar,
    pub array: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Scalar {
    Int,
    Long,
    Double,
    Bool,
    String,
}

/// A solution that the author filed under the verdict it must get.
#[derive(Clone, Debug)]
pub struct FiledSolution {
    /// Such as `wrong_answer/greedy.py`.
    pub name: String,
    pub source: Source,
    /// Such as `wrong_answer`.
    pub label: String,
    /// Whether a derived time limit must leave room for it.
    pub sets_time_limit: bool,
}
