//! Compares a program's output with the answer, as streams of bytes.

mod contains;
mod cursor;
mod diff;
mod halves;
mod icpc;
mod late_decimals;
mod letters;
mod number;
mod numbers;
mod patterns;
mod reader;
mod scan;
mod screen;
#[cfg(test)]
mod tests;
mod unordered;
mod values;

use std::fs::File;
use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use cursor::Source;
pub use icpc::icpc_flags;
pub use letters::{lines, words};
pub use number::parse as number;
pub use numbers::{numbers, repeats_input};
pub use patterns::{bad_pattern, literal_patterns};
use reader::Reader;
use screen::Thousands;
pub use screen::{ESCAPE, without_escape_codes};
pub use values::{Likeness, Values};

/// The first difference, or `None` if the output is right. The files' own offsets are neither used nor moved.
pub fn compare(comparison: &Comparison, answer: &File, output: &File) -> io::Result<Option<Difference>> {
    if halves::agree(comparison, answer, output)? {
        return Ok(None);
    }
    compare_sources(comparison, answer, output)
}

/// Whether [`compare`] would accept this output, for texts in memory.
pub fn accepts(comparison: &Comparison, answer: &[u8], output: &[u8]) -> bool {
    matches!(compare_sources(comparison, &answer, &output), Ok(None))
}

/// The first difference under `contains`, where words do not count as part of one of the longer `phrases`.
pub fn difference_among(
    comparison: &Comparison,
    phrases: &[Vec<u8>],
    answer: &[u8],
    output: &[u8],
) -> Option<Difference> {
    // Texts in memory can always be read.
    compare_screens(comparison, phrases, &answer, &output).ok()?
}

fn compare_sources(
    comparison: &Comparison,
    answer: &dyn Source,
    output: &dyn Source,
) -> io::Result<Option<Difference>> {
    match comparison.mode {
        Mode::Numbers { .. } | Mode::Contains => compare_screens(comparison, &[], answer, output),
        Mode::Regex => {
            let mut answer = Reader::new(answer);
            let mut output = Reader::new(output);
            let difference = patterns::difference(comparison, &mut answer, &mut output)?;
            answer.finish()?;
            output.finish()?;
            Ok(difference)
        }
        _ => {
            let mismatch = find(comparison, answer, output)?;
            mismatch.map(|at| diff::describe(comparison, answer, output, at)).transpose()
        }
    }
}

/// A comma is first taken to mark thousands, and if that fails, to part the numbers of a list.
fn compare_screens(
    comparison: &Comparison,
    phrases: &[Vec<u8>],
    answer: &dyn Source,
    output: &dyn Source,
) -> io::Result<Option<Difference>> {
    let mut first = None;
    for thousands in [Thousands::WherePossible, Thousands::WhereLikely, Thousands::AfterCurrency] {
        let mut answer = Reader::of_screen(answer, thousands);
        let mut output = Reader::of_screen(output, thousands);
        let (difference, may_be_list) = if comparison.mode == Mode::Contains {
            let difference = contains::difference(comparison, phrases, &mut answer, &mut output);
            // `1,500` does not hold 500, unless the answer has such a list too.
            (difference, answer.has_guessed || (output.has_guessed && thousands == Thousands::WherePossible))
        } else {
            let difference = numbers::difference(comparison, &mut answer, &mut output);
            (difference, answer.has_guessed || output.has_guessed)
        };
        answer.finish()?;
        output.finish()?;
        if difference.is_none() {
            return Ok(None);
        }
        first = first.or(difference);
        if !may_be_list {
            break;
        }
    }
    Ok(first)
}

fn find(comparison: &Comparison, answer: &dyn Source, output: &dyn Source) -> io::Result<Option<Mismatch>> {
    match scan::first_mismatch(comparison, answer, output)? {
        Some(_) if comparison.mode == Mode::Unordered => {
            unordered::first_mismatch(comparison, answer, output)
        }
        found => Ok(found),
    }
}

/// Where the answer and the output part ways.
#[derive(Clone, Copy)]
struct Mismatch {
    answer: Position,
    output: Position,
}

#[derive(Clone, Copy)]
struct Position {
    offset: u64,
    /// From 1.
    line: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// Like `line 3: expected winnable, got hopeless`. Safe to show.
    pub message: String,
    pub diff: Vec<DiffLine>,
    pub expected: Found,
    pub got: Found,
}

/// What stands at the first difference, on one side.
#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    /// A word, or under `unordered` a line. Of a very long one, only the part around the difference.
    Text(Vec<u8>),
    /// A blank or a line end.
    Space(u8),
    End,
}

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
    /// Only the numbers count, by their values. The tolerance is that of `Tokens`.
    Numbers {
        tolerance: Option<f64>,
    },
    /// Each line of the answer stands in the output, in order.
    Contains,
    /// Each line of the answer is a pattern for its line of the output.
    Regex,
}

impl Mode {
    /// Whether the answer only says what the output must hold, rather than being a right output.
    pub fn has_free_wording(self) -> bool {
        matches!(self, Self::Numbers { .. } | Self::Contains | Self::Regex)
    }

    /// Whether the text is a row of words, however they are spread over lines.
    fn is_by_word(self) -> bool {
        matches!(self, Self::Tokens { .. } | Self::Icpc { .. })
    }

    /// Whether every blank and line end counts.
    fn is_space_sensitive(self) -> bool {
        matches!(self, Self::Exact | Self::Icpc { space_sensitive: true, .. })
    }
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
