//! The settings that flags, a problem and a workspace may each give, and how they combine.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::written::{self, Quantity};
use crate::compare::{Comparison, Mode};
use crate::problem::ExitCode;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::Size;

/// Settings for a problem. Flags beat `problem.toml`, which beats the `[defaults]` of `judge.toml`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// CPU time per test. By default "2s".
    #[serde(deserialize_with = "written::time")]
    #[schemars(with = "Option<Quantity>")]
    pub time_limit: Option<Duration>,
    /// Wall-clock time per test. By default twice the time limit, plus a second.
    #[serde(deserialize_with = "written::time")]
    #[schemars(with = "Option<Quantity>")]
    pub wall_limit: Option<Duration>,
    /// Resident memory. By default "256MiB".
    #[serde(deserialize_with = "written::memory")]
    #[schemars(with = "Option<Quantity>")]
    pub memory_limit: Option<Size>,
    /// By default "64MiB", or twice the answer's size if that is more.
    #[serde(deserialize_with = "written::size")]
    #[schemars(with = "Option<Quantity>")]
    pub output_limit: Option<Size>,
    /// How the output is compared with the answer. By default "lines".
    pub compare: Option<CompareMode>,
    /// How far a number may be off, absolutely or relative to the answer. Implies "tokens", unless "numbers" is chosen.
    #[serde(deserialize_with = "written::tolerance")]
    #[schemars(with = "Option<Quantity>")]
    pub tolerance: Option<f64>,
    /// Whether upper and lower case count as the same.
    pub ignore_case: Option<bool>,
    /// Whether test files are used byte for byte, never re-encoded.
    pub binary: Option<bool>,
    /// The file that the program reads instead of standard input.
    #[serde(deserialize_with = "written::file_name")]
    pub input_file: Option<String>,
    /// The file that the program writes instead of standard output.
    #[serde(deserialize_with = "written::file_name")]
    pub output_file: Option<String>,
    /// Runs the program on a terminal, and types a line of the input each time that it waits.
    pub prompts: Option<Prompts>,
    /// The exit code that is expected, or "any". By default 0, and any other is a crash.
    #[serde(deserialize_with = "written::exit_code")]
    #[schemars(with = "Option<Quantity>")]
    pub exit_code: Option<ExitCode>,
    /// Whether standard error is compared with a test's X.err. It always is for a test that has an X.rc.
    pub check_stderr: Option<bool>,
    /// Shared equally by the tests, unless there are groups. By default 100.
    #[serde(deserialize_with = "written::points")]
    pub points: Option<f64>,
    /// The share of a test that an output earns if it is right but for case, blanks and punctuation. By default 0.
    #[serde(deserialize_with = "written::share")]
    pub formatting_credit: Option<f64>,
    /// What students are told. By default "samples".
    pub feedback: Option<Feedback>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CompareMode {
    /// Line by line, ignoring blanks at the end of a line and blank lines at the end
    Lines,
    /// Word by word, however they are spaced
    Tokens,
    /// Byte by byte
    Exact,
    /// The same lines in any order
    Unordered,
    /// The numbers in order, whatever text stands around them
    Numbers,
    /// Each line of the answer somewhere in the output, in order
    Contains,
    /// Each line of the answer as a regular expression for its line of the output
    Regex,
}

impl CompareMode {
    fn takes_tolerance(self) -> bool {
        matches!(self, Self::Tokens | Self::Numbers)
    }
}

/// What becomes of the unfinished line that stands when a program waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Prompts {
    /// It is left out of the output.
    Ignore,
    /// It is kept, with what was typed, so that the output is what a person would see.
    Echo,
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

impl Settings {
    /// Refuses a tolerance beside a mode that has no use for one.
    pub fn check(&self) -> Result<()> {
        if self.tolerance.is_some() && self.rules_out_tolerance() {
            let error = Diagnostic::new(
                "a tolerance applies only where the output is compared as `tokens` or `numbers`",
            );
            return Err(error.help("leave out either the tolerance or `compare`"));
        }
        Ok(())
    }

    /// These settings, with `lower` filling the gaps.
    pub fn over(&self, lower: &Self) -> Self {
        let tolerant = lower.compare.filter(|mode| mode.takes_tolerance()).unwrap_or(CompareMode::Tokens);
        Self {
            time_limit: self.time_limit.or(lower.time_limit),
            wall_limit: self.wall_limit.or(lower.wall_limit.filter(|&wall| Some(wall) >= self.time_limit)),
            memory_limit: self.memory_limit.or(lower.memory_limit),
            output_limit: self.output_limit.or(lower.output_limit),
            compare: self.compare.or(self.tolerance.map(|_| tolerant)).or(lower.compare),
            tolerance: self.tolerance.or(lower.tolerance.filter(|_| !self.rules_out_tolerance())),
            ignore_case: self.ignore_case.or(lower.ignore_case),
            binary: self.binary.or(lower.binary),
            input_file: self.input_file.clone().or_else(|| lower.input_file.clone()),
            output_file: self.output_file.clone().or_else(|| lower.output_file.clone()),
            prompts: self.prompts.or(lower.prompts),
            exit_code: self.exit_code.or(lower.exit_code),
            check_stderr: self.check_stderr.or(lower.check_stderr),
            points: self.points.or(lower.points),
            formatting_credit: self.formatting_credit.or(lower.formatting_credit),
            feedback: self.feedback.or(lower.feedback),
        }
    }

    pub fn chooses_comparison(&self) -> bool {
        self.compare.is_some() || self.tolerance.is_some()
    }

    pub fn comparison(&self) -> Comparison {
        let mode = match (self.compare, self.tolerance) {
            (Some(CompareMode::Exact), _) => Mode::Exact,
            (Some(CompareMode::Unordered), _) => Mode::Unordered,
            (Some(CompareMode::Numbers), tolerance) => Mode::Numbers { tolerance },
            (Some(CompareMode::Contains), _) => Mode::Contains,
            (Some(CompareMode::Regex), _) => Mode::Regex,
            (Some(CompareMode::Lines), _) | (None, None) => Mode::Lines,
            (Some(CompareMode::Tokens) | None, tolerance) => Mode::Tokens { tolerance },
        };
        Comparison { mode, ignore_case: self.ignore_case.unwrap_or(false) }
    }

    fn rules_out_tolerance(&self) -> bool {
        self.compare.is_some_and(|mode| !mode.takes_tolerance())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn between_places_the_higher_comparison_wins() {
        let mode = |compare| Settings { compare: Some(compare), ..Settings::default() };
        let tolerant = Settings { tolerance: Some(0.5), ..Settings::default() };
        let tokens = Mode::Tokens { tolerance: Some(0.5) };
        assert_eq!(tolerant.over(&mode(CompareMode::Exact)).comparison().mode, tokens);
        assert_eq!(mode(CompareMode::Tokens).over(&tolerant).comparison().mode, tokens);
        assert_eq!(mode(CompareMode::Exact).over(&tolerant).comparison().mode, Mode::Exact);
        let numbers = Mode::Numbers { tolerance: Some(0.5) };
        assert_eq!(tolerant.over(&mode(CompareMode::Numbers)).comparison().mode, numbers);
        assert!(mode(CompareMode::Exact).over(&tolerant).check().is_ok());
    }

    #[test]
    fn a_raised_time_limit_is_not_cut_short_by_a_lower_wall_limit() {
        let seconds = |count| Some(Duration::from_secs(count));
        let problem = Settings { wall_limit: seconds(5), ..Settings::default() };
        let flag = |count| Settings { time_limit: seconds(count), ..Settings::default() };
        assert_eq!(flag(10).over(&problem).wall_limit, None);
        assert_eq!(flag(1).over(&problem).wall_limit, seconds(5));
        assert_eq!(Settings::default().over(&problem).wall_limit, seconds(5));
    }
}
