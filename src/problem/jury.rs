//! Solutions that the author filed under a label, and what each label promises.

use std::collections::HashSet;

use super::{Jury, Problem};
use crate::language::Source;
use crate::results::Verdict::{self, Ac, Ce, Je, Mle, Ole, Re, Skip, Tle, Wa};
use crate::results::{GroupResult, Judgement, TestResult};
use crate::support::text::escape_line;
use crate::support::units::show_points;

/// A solution that the author filed under the verdict it must get.
#[derive(Clone, Debug)]
pub struct JurySolution {
    /// Such as `wrong_answer/greedy.py`.
    pub name: String,
    pub source: Source,
    /// Such as `wrong_answer`.
    pub label: String,
    /// Whether a derived time limit must leave room for it.
    pub sets_time_limit: bool,
    /// Whether it must overrun the time limit by the problem's margin.
    pub must_time_out: bool,
    /// All must hold. A label with no known meaning has none.
    pub promises: Vec<ExpectedVerdict>,
}

/// Where `tests` is `None`, a promise covers them all.
#[derive(Clone, Debug, PartialEq)]
pub enum ExpectedVerdict {
    /// The submission's verdict is one of these.
    Verdict(Vec<Verdict>),
    /// Every test gets one of these.
    Permitted { verdicts: Vec<Verdict>, tests: Option<Vec<usize>> },
    /// Some test gets one of these. `pattern` is what the author chose the tests by.
    Required { verdicts: Vec<Verdict>, tests: Option<Vec<usize>>, pattern: Option<String> },
    /// The checker says this about some test.
    Message { text: String, tests: Option<Vec<usize>> },
    /// The score of a subtask, or of the whole, lies in this range.
    Score { low: f64, high: f64, group: Option<String> },
    /// These subtasks pass, and no others that carry points.
    Groups(Vec<String>),
    /// It earns something, but not everything.
    Partial,
}

pub(super) const FAILURES: [Verdict; 5] = [Wa, Tle, Mle, Ole, Re];

impl ExpectedVerdict {
    /// What a label means, in any of the spellings in use: folders, Polygon's tags, DOMjudge's results.
    pub(super) fn of_label(label: &str) -> Option<Self> {
        let label = label.trim().to_lowercase().replace(['-', ' '], "_");
        if matches!(label.as_str(), "partially_accepted" | "partial") {
            return Some(Self::Partial);
        }
        let verdicts = label.split("_or_").map(|label| {
            Some::<&[Verdict]>(match label {
                "accepted" | "ac" | "correct" | "main" => &[Ac],
                "wrong_answer" | "wa" | "presentation_error" | "no_output" => &[Wa],
                "time_limit_exceeded" | "tle" | "time_limit" | "timelimit" => &[Tle],
                "time_limit_exceeded_not_needed" | "slow_do_not_use_for_tle" | "slow_accepted" => &[Ac, Tle],
                "memory_limit_exceeded" | "mle" | "memory_limit" => &[Mle],
                "output_limit_exceeded" | "ole" | "output_limit" => &[Ole],
                "run_time_error" | "runtime_error" | "run_error" | "rte" | "re" => &[Re],
                "compile_error" | "compiler_error" | "compilation_error" | "ce" => &[Ce],
                "rejected" => &FAILURES,
                "brute_force" => &[Tle, Mle, Re],
                _ => return None,
            })
        });
        Some(Self::Verdict(verdicts.collect::<Option<Vec<_>>>()?.concat()))
    }

    /// How the judgement breaks this promise, if it does.
    fn breach(&self, problem: &Problem, judgement: &Judgement) -> Option<String> {
        match self {
            Self::Verdict(verdicts) => {
                let is_kept = verdicts.contains(&judgement.verdict)
                    || (verdicts.contains(&Ac) && accepts_all(judgement));
                (!is_kept).then(|| format!("expected {}, got {}", list(verdicts), judgement.verdict))
            }
            _ if judgement.verdict == Ce => Some("it does not compile".to_owned()),
            Self::Permitted { verdicts, tests } => {
                let mut results = covered(tests, problem, judgement).into_iter();
                let test = results
                    .find(|test| test.verdict != Skip && !verdicts.contains(&package_verdict(test)))?;
                Some(format!("expected {} on {}, got {}", list(verdicts), test.name, test.verdict))
            }
            Self::Required { verdicts, tests, pattern } => {
                let results = covered(tests, problem, judgement);
                let is_kept = results.iter().any(|test| verdicts.contains(&package_verdict(test)));
                let among = pattern
                    .as_ref()
                    .map_or(String::new(), |pattern| format!(" of `{}`", escape_line(pattern)));
                (!is_kept).then(|| format!("expected {} on some test{among}, got none", list(verdicts)))
            }
            Self::Message { text, tests } => {
                let results = covered(tests, problem, judgement);
                let is_kept = results
                    .iter()
                    .flat_map(|test| &test.message)
                    .any(|said| said.contains(&escape_line(text)));
                (!is_kept).then(|| format!("expected the checker to say `{text}`"))
            }
            Self::Score { low, high, group } => wrong_score(*low, *high, group.as_deref(), judgement),
            Self::Groups(names) => wrong_group(names, judgement),
            Self::Partial => {
                let score = judgement.score?;
                let is_everything = problem.scoring.bounded && score >= judgement.max_score;
                let is_nothing = score <= 0.0 && !accepts_all(judgement);
                (is_everything || is_nothing)
                    .then(|| format!("expected a partial score, got {}", show_points(score)))
            }
        }
    }
}

/// The results of the tests that a promise covers.
fn covered<'a>(
    tests: &Option<Vec<usize>>,
    problem: &Problem,
    judgement: &'a Judgement,
) -> Vec<&'a TestResult> {
    let Some(tests) = tests else { return judgement.tests.iter().collect() };
    let names: HashSet<_> = tests.iter().map(|&index| &problem.tests[index].name).collect();
    judgement.tests.iter().filter(|test| names.contains(&test.name)).collect()
}

/// To a package, a test that was awarded points is accepted, however few they are.
fn package_verdict(test: &TestResult) -> Verdict {
    if test.points.is_some() { Ac } else { test.verdict }
}

fn accepts_all(judgement: &Judgement) -> bool {
    judgement.verdict != Ce
        && !judgement.tests.is_empty()
        && judgement.tests.iter().all(|test| package_verdict(test) == Ac)
}

fn list(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}

fn wrong_score(low: f64, high: f64, group: Option<&str>, judgement: &Judgement) -> Option<String> {
    let (score, place) = match group {
        Some(name) => {
            (judgement.groups.iter().find(|group| group.name == name)?.score, format!(" in {name}"))
        }
        None => (judgement.score?, String::new()),
    };
    // A third of the points may be written as it is shown.
    if (low - 1e-6..=high + 1e-6).contains(&score) || show_points(score) == low.to_string() {
        return None;
    }
    let range = if low == high { low.to_string() } else { format!("{low} to {high}") };
    Some(format!("expected a score of {range}{place}, got {}", show_points(score)))
}

fn wrong_group(passing: &[String], judgement: &Judgement) -> Option<String> {
    // With no score, some tests were left out, and no group is known to pass.
    judgement.score?;
    for GroupResult { name, verdict, max_score, .. } in &judgement.groups {
        let must_pass = passing.contains(name);
        if must_pass && *verdict != Ac {
            return Some(format!("expected the group {name} to pass, got {verdict}"));
        } else if !must_pass && *verdict == Ac && *max_score > 0.0 {
            return Some(format!("expected the group {name} to fail, got {verdict}"));
        }
    }
    None
}

impl Jury {
    /// The solutions that are filed, after the reference if that is not among them.
    pub fn all_solutions(&self) -> Vec<JurySolution> {
        let is_apart = |source: &Source| {
            !self.solutions.iter().any(|filed| filed.source == *source && filed.is_accepted())
        };
        let reference = self.reference.clone().filter(is_apart).map(JurySolution::reference);
        reference.into_iter().chain(self.solutions.iter().cloned()).collect()
    }
}

impl JurySolution {
    pub(super) fn new(name: String, source: Source, label: &str, promises: Vec<ExpectedVerdict>) -> Self {
        let sets_time_limit = promises.iter().any(|expected| match expected {
            ExpectedVerdict::Verdict(verdicts) => verdicts == &[Ac],
            ExpectedVerdict::Permitted { verdicts, tests: None } => !verdicts.contains(&Tle),
            _ => false,
        });
        let must_time_out = promises.iter().any(|expected| match expected {
            ExpectedVerdict::Verdict(verdicts) | ExpectedVerdict::Required { verdicts, .. } => {
                verdicts == &[Tle]
            }
            _ => false,
        });
        Self { name, source, label: label.to_owned(), sets_time_limit, must_time_out, promises }
    }

    /// A reference solution that is not filed under a label.
    pub fn reference(source: Source) -> Self {
        Self::new("reference".into(), source, "accepted", vec![ExpectedVerdict::Verdict(vec![Ac])])
    }

    /// Whether it must pass every test.
    pub fn is_accepted(&self) -> bool {
        self.promises.iter().any(|expected| match expected {
            ExpectedVerdict::Verdict(verdicts) | ExpectedVerdict::Permitted { verdicts, tests: None } => {
                verdicts == &[Ac]
            }
            _ => false,
        })
    }

    /// Whether its promises speak of single tests, so that none may be skipped when they are checked.
    pub fn needs_every_test(&self) -> bool {
        use ExpectedVerdict::{Message, Permitted, Required};
        self.promises
            .iter()
            .any(|expected| matches!(expected, Permitted { .. } | Required { .. } | Message { .. }))
    }

    /// Whether its promises speak of points, which are known only if it is judged past its first failure.
    pub fn needs_score(&self) -> bool {
        use ExpectedVerdict::{Groups, Partial, Score};
        self.promises.iter().any(|expected| matches!(expected, Score { .. } | Groups(_) | Partial))
    }

    /// The texts that a checker must say of it.
    pub fn expected_messages(&self) -> impl Iterator<Item = &str> {
        self.promises.iter().filter_map(|expected| match expected {
            ExpectedVerdict::Message { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }

    /// Whether it got what its label promises. The error says what is amiss.
    pub fn meets(&self, problem: &Problem, judgement: &Judgement) -> Result<(), String> {
        if matches!(judgement.verdict, Je | Skip) {
            return Err("it could not be judged".to_owned());
        }
        self.promises.iter().find_map(|promise| promise.breach(problem, judgement)).map_or(Ok(()), Err)
    }
}
