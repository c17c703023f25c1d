//! Tests an assignment before any student is tested by it, with decoys: submissions that do no work.
//!
//! Where one of them gets full marks without being right, the problem is refused. `outputs` has the decoys that need
//! no process, and `programs` those that do.

mod outputs;
mod programs;

use serde::{Deserialize, Serialize};

use crate::engine::PreparedProblem;
use crate::problem::STARTER;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest;
use crate::support::file::own_identity;
use crate::support::units::show_points;

/// From this share of the points on, a decoy earns too much to go unmentioned.
const MUCH: f64 = 0.51;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Decoy {
    Empty,
    Garbage,
    Echo,
    /// It always prints the answer of the test with this name.
    Constant(String),
    AllAnswers,
    Starter,
    /// For unit tests: every name in it is an object that equals everything.
    Anything,
}

/// How a decoy fared.
#[derive(Debug, Serialize, Deserialize)]
struct Trial {
    decoy: Decoy,
    /// How many tests it passed, rules aside.
    passed: usize,
    score: f64,
    /// Whether it passed them all only because it does what is asked, as when all tests have one answer.
    is_right: bool,
}

/// The error refuses the problem. Otherwise it gives a warning, if the best decoy earns much.
pub fn check(prepared: &PreparedProblem) -> Result<Option<Diagnostic>> {
    let problem = prepared.problem;
    let tests = problem.tests_of_behaviour().len();
    if tests == 0 || !problem.diagnostics.faults.is_empty() {
        return Ok(None);
    }
    let trials = trials(prepared)?;
    if let Some(Trial { decoy, .. }) = trials.iter().find(|trial| trial.passed == tests && !trial.is_right) {
        let error = Diagnostic::new(format!("{} passes every test of `{}`", decoy.name(), problem.name));
        return Err(error.at(&problem.origin.shown_root).help(decoy.remedy(prepared)));
    }
    // Any answer passes its own test, which says nothing. Nor does an echo that is the task.
    let telling = trials
        .iter()
        .filter(|trial| trial.passed > 1 && !(trial.is_right && matches!(trial.decoy, Decoy::Echo)));
    let best = telling.max_by(|a, b| a.score.total_cmp(&b.score));
    let max = problem.scoring.root().points;
    Ok(best.filter(|best| best.score > 0.0 && best.score >= MUCH * max).map(
        |Trial { decoy, score, .. }| {
            let (score, max) = (show_points(*score), show_points(max));
            Diagnostic::new(format!(
                "{} passes tests worth {score} of {max} points in `{}`",
                decoy.name(),
                problem.name
            ))
            .help(match decoy {
                Decoy::Starter => {
                    "unless that is meant, take the solution out of it, or add tests that it fails"
                }
                _ => "unless that is meant, add tests that it fails",
            })
        },
    ))
}

fn trials(prepared: &PreparedProblem) -> Result<Vec<Trial>> {
    let starter = digest::of_tree(&prepared.problem.root.join(STARTER)).ok();
    let key = format!("decoys {}", digest::of(&(own_identity(), prepared.digest()?, starter)));
    if let Some(trials) = prepared.engine.cache.recall(&key) {
        return Ok(trials);
    }
    let mut trials = outputs::trials(prepared);
    let is_complete = programs::add_trials(prepared, &mut trials)?;
    if is_complete && !prepared.engine.interrupt.is_cancelled() {
        prepared.engine.cache.remember(&key, &trials);
    }
    Ok(trials)
}

impl Decoy {
    fn name(&self) -> String {
        match self {
            Self::Empty => "an empty program".into(),
            Self::Garbage => "a program that prints garbage".into(),
            Self::Echo => "a program that only prints its input".into(),
            Self::Constant(test) => format!("a program that always prints the answer of test {test}"),
            Self::AllAnswers => "a program that prints all the answers at once".into(),
            Self::Starter => "the starter code".into(),
            Self::Anything => "a module whose functions all return a stand-in for anything".into(),
        }
    }

    fn remedy(&self, prepared: &PreparedProblem) -> &'static str {
        let problem = prepared.problem;
        if problem.tests.iter().any(|test| test.suite().is_some()) {
            "add a test that asserts what the code returns or does"
        } else if problem.judges_by_program() {
            "have the checker or the interactor reject that, or add a test on which it is wrong"
        } else {
            "the comparison is too loose for these tests: choose a stricter `compare` or `tolerance` than `contains` \
             and the like, write more of the output into the answers, or add a test that it fails"
        }
    }
}
