//! What a stress run and a round of mutants found. Their reports are functions of these, and so is their JSON.

use serde::Serialize;

use crate::results::TestResult;

/// What `judge stress` prints with `--format json`.
#[derive(Debug, Serialize)]
pub struct Search {
    pub schema: u32,
    pub found: bool,
    pub seed: u64,
    /// The inputs tried, up to and including the one that failed.
    pub runs: usize,
    /// How many of them differ. A generator that ignores its seed makes few.
    pub distinct: usize,
    pub largest_size: u8,
    #[serde(flatten)]
    pub failure: Option<Counterexample>,
}

/// An input on which a solution fails.
#[derive(Clone, Debug, Serialize)]
pub struct Counterexample {
    pub input: String,
    /// Null where the problem's own program judges without an answer.
    pub expected: Option<String>,
    /// Empty unless the solution ran to its end.
    pub output: String,
    #[serde(flatten)]
    pub result: TestResult,
    /// What the generator was called with when the failure first showed, and how much it printed.
    pub generator_seed: u64,
    pub generator_size: u8,
    pub generated_bytes: usize,
    pub shrinking: Shrinking,
    /// The test that holds this input, after `--save`.
    pub saved: Option<String>,
}

/// How far shrinking went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shrinking {
    /// No edit makes it smaller.
    Complete,
    /// It is as the generator made it.
    BySizeOnly,
    /// It was edited, and no validator could tell whether it is still valid.
    Unchecked,
    OutOfTime,
}

/// What `judge verify --mutants` prints with `--format json`.
#[derive(Debug, Serialize)]
pub struct Mutation {
    pub schema: u32,
    pub problems: Vec<Strength>,
}

/// How a problem's tests fared against the mutants of one accepted solution.
#[derive(Debug, Serialize)]
pub struct Strength {
    pub problem: String,
    pub solution: String,
    /// Those that compile.
    pub mutants: usize,
    pub rejected: usize,
    /// The changes for which `--budget` left no time.
    pub untried: usize,
    /// The generated inputs that the survivors were tried on. Null without a generator.
    pub runs: Option<usize>,
    pub survivors: Vec<Survivor>,
}

/// A mutant that passes every test.
#[derive(Debug, Serialize)]
pub struct Survivor {
    pub line: usize,
    pub column: usize,
    pub from: String,
    pub to: String,
    /// The line as the mutant has it.
    pub code: String,
    /// An input that kills it.
    pub input: Option<String>,
    /// The test that holds that input, after `--save`.
    pub saved: Option<String>,
}
