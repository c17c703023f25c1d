//! Gradescope's `results.json`. It tells a student what a file in a class's `feedback/` would.

use std::collections::HashMap;

use serde::Serialize;

use super::class::{FailedTest, ResultSummary, redact_paths};
use super::note;
use crate::grading::Score;
use crate::problem::{Feedback, Problem, round_points};
use crate::results::{Judgement, Outcome, Results, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::show_points;

#[derive(Serialize)]
struct Report {
    /// With no score anywhere, Gradescope reports a failed autograder and records no grade.
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    /// Gradescope shows students no total beside hidden tests, so this does.
    output: String,
    output_format: &'static str,
    stdout_visibility: &'static str,
    tests: Vec<Test>,
}

/// Only a unit test has a score of its own, since a subtask's points are not the sum of its tests'.
#[derive(Serialize)]
struct Test {
    name: String,
    status: &'static str,
    output: String,
    visibility: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_score: Option<f64>,
}

/// Unless `is_whole`, a problem could not be loaded, and the points of the others are no grade.
pub fn gradescope(results: &Results, problems: &[Problem], is_whole: bool) -> Result<String> {
    let mut paragraphs = Vec::new();
    let mut tests = Vec::new();
    let mut scores = Vec::new();
    for problem in problems {
        let mut own = results.results.iter().filter(|result| result.problem == problem.name);
        let (result, None) = (own.next(), own.next()) else {
            let error = Diagnostic::new(format!("`{}` has several solutions, but one score", problem.name));
            return Err(error.help("give `--format gradescope` one solution for each problem"));
        };
        let Some(result) = result else { continue };
        let mut score = Score::of(result);
        // The platform shows no result without a score, and this student must learn what to hand in.
        if result.outcome() == Outcome::Held && result.language.is_none() {
            score.points = Some(0.0);
        }
        paragraphs.push(format!("{}: {score}\n{}", problem.name, summary(result, problem.judging.feedback)));
        for item in &problem.manual {
            paragraphs.push(format!(
                "Your teacher gives up to {} more for {}.\n",
                show_points(item.points),
                item.name
            ));
        }
        let repairs = note::for_student(&result.notes);
        if problem.judging.feedback != Feedback::Score && !repairs.is_empty() {
            paragraphs.push(repairs);
        }
        tests.extend(tests_of(result, problem));
        scores.push(score);
    }
    let is_complete = is_whole && scores.len() == problems.len();
    let total = Score::sum(scores.into_iter()).points.filter(|_| is_complete).map(round_points);
    let mut outcomes = results.results.iter().map(Judgement::outcome);
    if !is_complete || outcomes.any(|outcome| matches!(outcome, Outcome::JudgeError | Outcome::Partial)) {
        paragraphs.push("There is no grade yet. Please tell your teacher.\n".to_owned());
    }
    Ok(super::json(&Report {
        score: total,
        output: redact_paths(&paragraphs.join("\n")),
        output_format: "text",
        stdout_visibility: "hidden",
        tests,
    }))
}

/// A student can hand in again at once, and so is told what to put right.
fn summary(result: &Judgement, policy: Feedback) -> String {
    if result.outcome() != Outcome::Held {
        return ResultSummary(result, policy).to_string();
    }
    let reason = result.message.as_deref().unwrap_or_default();
    format!("Your files could not be judged. Put this right, and hand them in again:\n\n{reason}\n")
}

fn tests_of(result: &Judgement, problem: &Problem) -> Vec<Test> {
    let policy = problem.judging.feedback;
    let own = problem
        .tests
        .iter()
        .filter_map(|test| Some((&test.name, test.listed()?.facts.visibility.as_deref()?)));
    let visibilities: HashMap<&String, &str> = own.collect();
    let mut tests = Vec::new();
    for test in &result.tests {
        let is_shown = test.rule || (policy != Feedback::Score && (test.sample || policy == Feedback::Full));
        let visibility = match visibilities.get(&test.name) {
            _ if is_shown => "visible",
            Some(own) if policy != Feedback::Score => own,
            _ => "hidden",
        };
        // Not even a hidden test holds secrets: the file may be passed on.
        let is_told = visibility != "hidden";
        let evidence = (is_told && test.verdict.is_failure()).then(|| FailedTest(test).to_string());
        let name = test.description.as_ref().filter(|_| is_told).unwrap_or(&test.name);
        let worth = test.worth.filter(|_| result.score.is_some());
        tests.push(Test {
            name: redact_paths(&format!("{}: {name}", result.problem)),
            status: if test.verdict == Verdict::Ac { "passed" } else { "failed" },
            output: redact_paths(
                format!("{}\n{}", test.verdict.meaning(), evidence.unwrap_or_default()).trim_end(),
            ),
            visibility: visibility.to_owned(),
            score: worth.map(|worth| round_points(worth * test.score)),
            max_score: worth.map(round_points),
        });
    }
    tests
}
