//! The keys of `problem.toml`, beside those of [`Settings`].

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::build::ReportFormat;
use crate::problem::config::{MOVE_TO_TOP, Settings, keys_of, written};
use crate::problem::{Protocol, Type};
use crate::support::diagnostic::Diagnostic;

/// A problem of `judge`. Every key is optional.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "problem.toml")]
pub struct Manifest {
    pub title: Option<String>,
    /// A path, or "builtin:NAME". By default the first of solutions/accepted/.
    pub reference: Option<String>,
    /// Reads an input, and exits with 0 or 42 if it is valid. A path, or "builtin:NAME".
    pub validator: Option<String>,
    /// Called with a seed and a size from 1 to 100, prints one input. A path, or "builtin:NAME".
    pub generator: Option<String>,
    /// The test plan: calls of generators, such as "gen.py 10 {1..5}", with a test for each expansion of the braces.
    pub generate: Vec<String>,
    /// For `judge verify`: what solutions must earn, by their paths from solutions/.
    #[schemars(with = "BTreeMap<String, Earnings>")]
    pub expect: BTreeMap<SolutionPath, Earnings>,
    /// A program that judges the output.
    pub checker: Option<Judge>,
    /// A program that talks with the submission.
    pub interactor: Option<Judge>,
    /// How often a submission may be run on one test, when an ICPC checker or interactor asks for another pass.
    pub passes: Option<u32>,
    /// The subtasks.
    pub group: Vec<Subtask>,
    /// The method that a solution may define instead of being a program.
    pub function: Option<Function>,
    /// Tests that a framework runs against the solution's code.
    pub unit: Option<Unit>,
    /// A submission in any other language is CE.
    pub languages: Vec<String>,
    /// The files that were asked for. They settle which file is meant, and a missing one is named.
    pub files: Vec<String>,
    /// A line for the shell, such as "make", in place of the language's command to compile.
    pub build: Option<String>,
    /// The words that start the program, such as "./wc", from the folder where it was built.
    pub run: Option<String>,
    /// Rules on how a solution is written.
    pub rule: Vec<Rule>,
    /// Points that the teacher gives by hand. They come out of the problem's.
    pub manual: Vec<Manual>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judge {
    /// A path within the problem's folder.
    pub source: String,
    #[serde(default)]
    pub protocol: Protocol,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Subtask {
    /// It holds the tests under tests/NAME/ or tests/secret/NAME/.
    pub name: String,
    #[serde(deserialize_with = "written::points")]
    #[schemars(with = "f64")]
    pub points: Option<f64>,
    #[serde(default)]
    pub scoring: SubtaskRule,
    /// The groups that must pass; otherwise this one is skipped and scores 0.
    #[serde(default)]
    pub requires: Vec<String>,
    /// The plan of its tests, like the problem's `generate`.
    #[serde(default)]
    pub generate: Vec<String>,
    /// The validator's arguments for its tests, by which it checks the group's constraints.
    #[serde(default)]
    pub validator_args: Vec<String>,
}

/// A key of `[expect]`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct SolutionPath(pub String);

impl<'de> Deserialize<'de> for SolutionPath {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let key = String::deserialize(from)?;
        if [keys_of::<Manifest>(), keys_of::<Settings>()].concat().contains(&key.as_str()) {
            return Err(written::refusal(
                Diagnostic::new(format!("`{key}` is not a solution")).help(MOVE_TO_TOP),
            ));
        }
        Ok(Self(key))
    }
}

/// A score, or the names of the groups that pass.
#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "this is neither a score nor a list of groups; write \"accepted/a.py\" = 30, with the quotes"
)]
pub enum Earnings {
    Score(f64),
    Groups(Vec<String>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manual {
    /// The title of its column in the marks.
    pub name: String,
    #[serde(deserialize_with = "written::points")]
    #[schemars(with = "f64")]
    pub points: Option<f64>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SubtaskRule {
    /// The points are earned only if every test passes.
    #[default]
    All,
    /// The tests share the points equally.
    Each,
    /// The points are scaled by the lowest score of a test.
    Min,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Function {
    pub class: String,
    /// With none, a test is a list of calls of the class's methods, and a list of their arguments.
    pub method: Option<String>,
    /// Each is int, long, double, bool, char, string, ListNode or TreeNode, with a [] after it for each array.
    #[schemars(with = "Option<Vec<String>>")]
    pub parameters: Option<Vec<Type>>,
    /// One of those, or "void" to judge the first argument as it is afterwards.
    #[schemars(with = "Option<String>")]
    pub returns: Option<Type>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unit {
    /// One of pytest, unittest, doctest, nbgrader, junit, gtest, catch2, unity, jest, cargo and go.
    pub framework: Option<String>,
    /// For any other framework: a line for sh that runs `{tests}` and writes the file `{report}`.
    pub command: Option<String>,
    /// A line like it that runs only the test `{name}`. With it, a crash or an endless loop costs one test.
    pub single: Option<String>,
    /// What those lines write.
    pub report: Option<ReportFormat>,
    /// What students hand in.
    #[serde(default)]
    pub submit: Submit,
    /// The files and folders of the tests that students see, with their helpers and data.
    #[serde(default)]
    pub public: Vec<String>,
    /// Likewise, of the tests of which students learn only the name and the verdict.
    #[serde(default)]
    pub hidden: Vec<String>,
    /// Weights, by a glob over the tests' names. By default a test has the suite's own, or else 1.
    #[serde(default)]
    pub points: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Submit {
    #[default]
    Solution,
    /// Tests, which must pass on the reference and catch the solutions in `solutions/wrong_answer/`.
    Tests,
}

/// It has one of `forbid`, `require`, `command` and `no_leaks`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// It is shown as the test rule/NAME.
    pub name: String,
    /// A regular expression that the code must not match, outside its comments and strings.
    pub forbid: Option<String>,
    /// Likewise, one that it must match.
    pub require: Option<String>,
    /// A line for the shell that must succeed, such as "pycodestyle {sources}".
    pub command: Option<String>,
    /// Whether Valgrind must find no lost memory on the problem's tests.
    #[serde(default)]
    pub no_leaks: bool,
    /// They come out of the problem's. With none, breaking the rule scores 0.
    #[serde(default, deserialize_with = "written::points")]
    #[schemars(with = "Option<f64>")]
    pub points: Option<f64>,
    /// Your words for a student who breaks it.
    pub reason: Option<String>,
}

/// The JSON Schema of `problem.toml`.
pub fn schema() -> schemars::Schema {
    let mut schema = schemars::schema_for!(Manifest);
    let settings = schemars::schema_for!(Settings);
    for key in ["properties", "$defs"] {
        let more = settings.get(key).and_then(|value| value.as_object()).cloned().unwrap_or_default();
        if let Some(own) = schema.get_mut(key).and_then(|value| value.as_object_mut()) {
            own.extend(more);
        }
    }
    schema
}
