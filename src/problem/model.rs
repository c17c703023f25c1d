//! What a problem is made of.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Constraints, ExitCode, JurySolution, ManualItem, PlannedTest, Scoring, Streams, Task, Test};
use crate::compare::Comparison;
use crate::language::Source;
use crate::problem::config::{Feedback, Prompts, Settings};
use crate::submission::Requirements;
use crate::support::diagnostic::Diagnostic;
use crate::support::units::{Limits, Size};

/// What a format reads. A [`Problem`](super::Problem) is built from these, and lends them out to be read.
#[derive(Clone, Debug)]
pub struct Parts {
    pub name: String,
    pub title: Option<String>,
    /// The folder that holds it, absolute. For a zip or a bundled problem, an unpacked copy.
    pub root: PathBuf,
    pub origin: Origin,
    pub diagnostics: Diagnostics,

    pub task: Task,
    pub requirements: Requirements,
    pub toolchain: Toolchain,
    pub limits: ProblemLimits,
    pub judging: Judging,

    /// In the order in which they are judged.
    pub tests: Vec<Test>,
    /// The inputs that have no answer, each with the `answer` at which one would pair up with it.
    pub unanswered: Vec<Test>,
    pub scoring: Scoring,
    /// What the teacher gives points for, beside those in `scoring`.
    pub manual: Vec<ManualItem>,
    pub jury: Jury,
}

/// Where a problem came from, and where its files lie.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// What to write after `-p` to get this problem again.
    pub address: String,
    /// What its tests' names start with, if it shares its folder with other problems.
    pub label: Option<String>,
    /// The root as messages name it: for a zip, a path into the archive.
    pub shown_root: PathBuf,
    /// Keeps unpacked or rewritten files alive.
    pub scratch: Vec<Arc<tempfile::TempDir>>,
    /// Everything that a submission must not read, canonical: the root, and whatever lies or links outside it.
    pub secrets: Vec<PathBuf>,
    /// What the settings call public or hidden, for the list of [`Secrets`](super::Secrets).
    pub listed: Vec<(PathBuf, super::Role)>,
    /// Whether it is in our own format, and not a contest package.
    pub is_native: bool,
    pub statement: Option<PathBuf>,
    /// Where a new test may be written, as `NAME.in` and `NAME.out`, whatever the layout of the others. The folder
    /// need not exist. Bundled, zipped and foreign problems have none.
    pub new_tests: Option<PathBuf>,
}

/// What is amiss with a problem.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    /// What keeps the problem from ever counting as passed, such as an input with no answer. The rest is judged.
    pub faults: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// Warnings that concern only the author, who hears them from `judge verify`.
    pub remarks: Vec<Diagnostic>,
}

/// How programs are built and started for a problem.
#[derive(Clone, Debug, Default)]
pub struct Toolchain {
    /// What a test's command line calls the submission: the name of the problem's own folder, even in a zip.
    pub program_name: String,
    /// The programs in `PATH` without which nothing can be judged.
    pub needed_programs: Vec<NeededProgram>,
    /// Python runs under PyPy where it can, since the limits and the labels assume so.
    pub prefers_pypy: bool,
    /// C++ is built as C++23, as the judge that the package was made for builds it.
    pub prefers_cpp23: bool,
}

/// The limits as a problem states them. Those of one run follow from these.
#[derive(Clone, Copy, Debug)]
pub struct ProblemLimits {
    pub time: TimeLimit,
    /// By default twice the time limit, plus a second.
    pub wall: Option<Duration>,
    pub memory: Size,
    /// By default 64 MiB, or twice the answer's size if that is more.
    pub output: Option<Size>,
    pub margins: Margins,
    pub tools: ToolLimits,
}

/// How a test's data reaches a program, how its output is judged, and what students are told of that.
#[derive(Clone, Debug, Default)]
pub struct Judging {
    /// Present if pairs are run on a terminal.
    pub prompts: Option<Prompts>,
    /// Test files are used byte for byte.
    pub binary: bool,
    /// For a test that is yet to be added. Each test has its own.
    pub comparison: Comparison,
    /// For a test that is yet to be added, too.
    pub exit_code: ExitCode,
    /// All must accept. With none and no interactor, each test's comparison decides.
    pub checkers: Vec<Checker>,
    /// Whether what an ICPC checker tells the judges is kept from students, even if it tells them nothing.
    pub hides_judge_messages: bool,
    /// The share of a test that an output earns if it is right but for its formatting.
    pub formatting_credit: f64,
    /// Whether a function may be right with another result than the answer.
    pub has_several_answers: bool,
    pub feedback: Feedback,
}

/// What the author makes and checks the tests with.
#[derive(Clone, Debug, Default)]
pub struct Jury {
    pub reference: Option<Source>,
    pub solutions: Vec<JurySolution>,
    pub generator: Option<Source>,
    pub plan: Vec<PlannedTest>,
    /// An input is valid when each exits with 0 or 42.
    pub validators: Vec<Source>,
    /// One for each group of `problem.toml`.
    pub constraints: Vec<Constraints>,
    /// Inputs that a validator must reject. They are never judged.
    pub invalid_inputs: Vec<Test>,
}

impl ProblemLimits {
    fn new(settings: &Settings) -> Self {
        Self {
            time: TimeLimit::Fixed(settings.time_limit.unwrap_or(Duration::from_secs(2))),
            wall: settings.wall_limit,
            memory: settings.memory_limit.unwrap_or(Size::mib(256)),
            output: settings.output_limit,
            margins: Margins { accepted: 2.0, too_slow: 1.5 },
            tools: ToolLimits::default(),
        }
    }

    /// The limits of one test, given the time limit in force: derived or scaled, if need be.
    pub fn of_test(&self, time_limit: Duration, answer_size: Size) -> Limits {
        let usual_wall = time_limit.saturating_mul(2).saturating_add(Duration::from_secs(1));
        Limits {
            cpu: time_limit,
            wall: self.stated_wall(time_limit).unwrap_or(usual_wall),
            memory: self.memory,
            output: self.output.unwrap_or(Size(answer_size.0.saturating_mul(2)).max(Size::mib(64))),
        }
    }

    /// A language with more time gets as much more on the wall clock.
    fn stated_wall(&self, time_limit: Duration) -> Option<Duration> {
        let wall = self.wall?;
        match self.time {
            TimeLimit::Fixed(base) if time_limit > base => {
                Duration::try_from_secs_f64(wall.as_secs_f64() * time_limit.div_duration_f64(base)).ok()
            }
            _ => Some(wall),
        }
    }
}

impl Parts {
    /// A problem with these settings and nothing else, named after its folder.
    pub(super) fn new(root: &Path, settings: &Settings) -> Self {
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned();
        Self {
            name: name.clone(),
            title: None,
            root: root.to_owned(),
            origin: Origin {
                address: name.clone(),
                shown_root: root.to_owned(),
                secrets: vec![root.to_owned()],
                ..Origin::default()
            },
            diagnostics: Diagnostics::default(),
            task: Task::Batch(Streams {
                input_file: settings.input_file.clone(),
                output_file: settings.output_file.clone(),
            }),
            requirements: Requirements::default(),
            toolchain: Toolchain { program_name: name, ..Toolchain::default() },
            limits: ProblemLimits::new(settings),
            judging: Judging {
                binary: settings.binary.unwrap_or(false),
                comparison: settings.comparison(),
                exit_code: settings.exit_code.unwrap_or_default(),
                formatting_credit: settings.formatting_credit.unwrap_or(0.0),
                feedback: settings.feedback.unwrap_or_default(),
                ..Judging::default()
            },
            tests: Vec::new(),
            unanswered: Vec::new(),
            scoring: Scoring::default(),
            manual: Vec::new(),
            jury: Jury::default(),
        }
    }

    /// A path as the author knows it, where the problem's file is a copy in the cache.
    pub fn shown(&self, path: &Path) -> PathBuf {
        let copies = self.origin.scratch.iter().map(|scratch| scratch.path());
        let inner =
            [self.root.as_path()].into_iter().chain(copies).find_map(|top| path.strip_prefix(top).ok());
        inner.map_or(path.to_owned(), |inner| self.origin.shown_root.join(inner).components().collect())
    }

    /// What the tests and the teacher can give together.
    pub fn points(&self) -> f64 {
        super::round_points(self.scoring.root().points + ManualItem::sum(&self.manual))
    }

    /// Whether it is of our own format, and a program reads its input as a person would type it.
    pub fn could_take_prompts(&self) -> bool {
        self.origin.new_tests.is_some()
            && matches!(&self.task, Task::Batch(streams) if streams.input_file.is_none())
    }

    /// The checkers, and then the interactor.
    pub fn judges(&self) -> impl Iterator<Item = &Checker> {
        self.judging.checkers.iter().chain(self.task.interactor())
    }

    /// Whether a program of the author's judges the output, so that a test needs no answer.
    pub fn judges_by_program(&self) -> bool {
        self.judges().next().is_some()
    }
}

#[derive(Clone, Debug)]
pub struct NeededProgram {
    pub name: String,
    /// Points at the setting that needs it.
    pub place: Diagnostic,
}

/// What a package allows its checkers and validators, in place of the usual limits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ToolLimits {
    pub time: Option<Duration>,
    pub memory: Option<Size>,
}

/// How far the time limit should be from the filed solutions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margins {
    /// The limit is at least this many times the slowest test of the solutions that set it.
    pub accepted: f64,
    /// A solution that must time out takes at least this many times the limit.
    pub too_slow: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum TimeLimit {
    Fixed(Duration),
    /// The slowest test among the solutions that set the limit, times `factor`, rounded up to a multiple of `step`.
    Derived {
        factor: f64,
        step: Duration,
    },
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
