//! Adds the results of tests up through the tree of groups.

use std::collections::HashMap;

use super::grader;
use crate::engine::verdict;
use crate::language::Source;
use crate::problem::{Member, Problem, Rule, ScoreMode, Test, round_points};
use crate::results::Verdict::{self, Ac, Je, Skip, Wa};
use crate::results::{GroupResult, TestResult};

/// Runs a package's grader with these arguments and this input, and gives its output.
pub type RunGrader<'a> = &'a mut dyn FnMut(&Source, &[String], &str) -> Result<String, String>;

#[derive(Clone, Debug, PartialEq)]
pub struct Total {
    pub score: f64,
    pub groups: Vec<GroupResult>,
    /// Only where a package's grader overrides the rule that the first failure decides.
    pub verdict: Option<Verdict>,
}

/// Of a test or a group.
#[derive(Clone, Copy)]
pub struct Subtotal {
    pub verdict: Verdict,
    pub score: f64,
}

const SKIPPED: Subtotal = Subtotal { verdict: Skip, score: 0.0 };

/// A test with no result counts as skipped. Running tests that could be skipped changes no score.
pub fn total(problem: &Problem, results: &[TestResult], grader: RunGrader<'_>) -> Result<Total, String> {
    let scoring = &problem.scoring;
    let by_name = results.iter().map(|result| (result.name.as_str(), result)).collect();
    let mut adder = Adder { problem, results: by_name, subtotals: vec![SKIPPED; scoring.groups.len()] };
    let Subtotal { verdict, mut score } = adder.group(0, grader)?;
    let full = scoring.root().points;
    if scoring.pass_fail {
        score = if verdict == Ac { full } else { 0.0 };
    }
    let is_broken =
        |rule: &Test| adder.results.get(rule.name.as_str()).is_some_and(|result| result.verdict.is_failure());
    if problem.tests.iter().filter(|test| test.rule().is_some_and(|rule| rule.is_binding)).any(is_broken) {
        score = 0.0;
    }

    let usual = verdict::of_all(results.iter().map(|result| result.verdict));
    let verdict = match verdict {
        _ if usual == Je || !matches!(scoring.root().rule, Rule::Graded { .. }) => None,
        Skip => None,
        Ac if results.len() < problem.tests.len() || usual == Skip => None,
        // A grader accepts whatever earns a point. To us, only full marks are AC.
        Ac if scoring.bounded && score < full => Some(Wa).filter(|_| usual == Ac),
        verdict => Some(verdict).filter(|&verdict| verdict != usual),
    };
    let listed = scoring.groups.iter().zip(&adder.subtotals).filter(|(group, _)| group.listed);
    let groups = listed.map(|(group, subtotal)| GroupResult {
        name: group.name.clone(),
        verdict: subtotal.verdict,
        score: subtotal.score,
        max_score: group.points,
    });
    Ok(Total { score, groups: groups.collect(), verdict })
}

struct Adder<'a> {
    problem: &'a Problem,
    results: HashMap<&'a str, &'a TestResult>,
    /// For each group.
    subtotals: Vec<Subtotal>,
}

impl Adder<'_> {
    fn group(&mut self, index: usize, run: RunGrader<'_>) -> Result<Subtotal, String> {
        let group = &self.problem.scoring.groups[index];
        if group.requires.iter().any(|&other| self.subtotals[other].verdict != Ac) {
            return Ok(SKIPPED);
        }
        let mut members = Vec::with_capacity(group.members.len());
        for &member in &group.members {
            let subtotal = match member {
                Member::Test(test) => self.test(test, &group.rule),
                Member::Group(inner) => self.group(inner, run)?,
            };
            members.push(subtotal);
            if group.stops && subtotal.verdict.is_failure() && matches!(group.rule, Rule::Graded { .. }) {
                break;
            }
        }
        let verdict = verdict::of_all(members.iter().map(|member| member.verdict));
        let scores: Vec<f64> = members.iter().map(|member| member.score).collect();
        let mut subtotal = match &group.rule {
            Rule::All => Subtotal { verdict, score: if verdict == Ac { group.points } else { 0.0 } },

            Rule::Each => Subtotal { verdict, score: ScoreMode::Sum.combine(&scores) },
            Rule::Min => Subtotal { verdict, score: ScoreMode::Min.combine(&scores) },
            Rule::Graded { .. } if verdict == Je => Subtotal { verdict, score: 0.0 },
            Rule::Graded { grader, .. } => {
                members.retain(|member| member.verdict != Skip);
                match members.is_empty() && !group.members.is_empty() {
                    true => SKIPPED,
                    false => grader::grade(grader, &members, run)?,
                }
            }
        };
        // Parts of the points, added up again, miss them by a rounding error.
        let is_points = (subtotal.score - group.points).abs() <= 1e-10 * group.points;
        subtotal.score = if is_points { group.points } else { round_points(subtotal.score) };
        self.subtotals[index] = subtotal;
        Ok(subtotal)
    }

    fn test(&self, index: usize, rule: &Rule) -> Subtotal {
        let test = &self.problem.tests[index];
        let Some(result) = self.results.get(test.name.as_str()) else { return SKIPPED };
        let score = match rule {
            Rule::Graded { reject_score, .. } if result.verdict != Ac => *reject_score,
            _ => result.points.unwrap_or(result.score * test.points),
        };
        Subtotal { verdict: result.verdict, score }
    }
}
