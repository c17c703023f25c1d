//! Compares a program's output with the answer, as streams of bytes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub mode: Mode,
    pub ignore_case: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Mode {
    /// Ignores line-end style, blanks at the end of a line and blank lines at the end.
    #[default]
    Lines,
    /// The tolerance is absolute or relative to the answer. Two integers are still compared exactly.
    Tokens {
        tolerance: Option<f64>,
    },
    Exact,
    /// The lines of `Lines`, as a multiset.
    Unordered,
    /// The default output validator of ICPC packages.
    Icpc {
        space_sensitive: bool,
        absolute: Option<f64>,
        relative: Option<f64>,
    },
}

/// One line of the window around a first difference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiffLine {
    pub side: Side,
    /// From 1: in the answer for an `expected` line, otherwise in the output.
    pub number: u64,
    /// The line, with invisible characters spelled out, cut at the words that differ: pieces 1, 3, 5... differ.
    pub pieces: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Both,
    Expected,
    Output,
}
