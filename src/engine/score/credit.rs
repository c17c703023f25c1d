//! What one test earns, given what its checker said.

use crate::problem::{Awards, Credit, Problem, Protocol};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Earned {
    /// From 0 to 1.
    pub score: f64,
    /// The points that the checker awarded outright, in packages that score that way.
    pub points: Option<f64>,
}

impl Earned {
    pub fn is_whole(self) -> bool {
        self.score >= 1.0
    }
}

/// A checker that works in floating point may miss full marks by this share.
const SLACK: f64 = 1e-9;

/// A number from a testlib or CMS checker decides by itself. An error is the checker's fault: a judge error.
pub fn credit(
    problem: &Problem,
    test: usize,
    accepted: bool,
    credit: Option<Credit>,
) -> Result<Earned, String> {
    let test = &problem.tests[test];
    let awards = problem.scoring.groups[test.group].awards;
    let earned =
        |score: f64, points| Earned { score: if score >= 1.0 - SLACK { 1.0 } else { score.abs() }, points };
    let Some(credit) = credit else {
        if accepted && awards == (Awards::Unbounded { required: true }) {
            return Err("the checker accepted the output but gave no score, which this problem needs".into());
        }
        return Ok(earned(if accepted { 1.0 } else { 0.0 }, None));
    };
    let (Credit::Share(number) | Credit::Points(number)) = credit;
    let is_icpc = problem.judges().all(|checker| checker.protocol == Protocol::Icpc);
    if !number.is_finite() {
        return Err(format!("the checker gave a score of {number}"));
    } else if !accepted && is_icpc && problem.judges_by_program() {
        return Err("the checker gave a score for an output that it rejected".into());
    }
    let out_of = match (awards, credit) {
        (Awards::Nothing, _) => {
            return Err("the checker gave a score for a test that is only passed or failed".into());
        }
        (Awards::Unbounded { .. }, Credit::Points(points)) => return Ok(earned(1.0, Some(points))),
        (Awards::Unbounded { .. }, Credit::Share(_)) => {
            return Err("the checker gave a share of a test that has no maximum".into());
        }
        (Awards::Share, _) | (_, Credit::Share(_)) => 1.0,
        (Awards::Percent, _) => 100.0,
        // With nothing to earn, as on a sample, there is no telling a part from the whole.
        (Awards::Points, _) if test.points == 0.0 => return Ok(earned(1.0, None)),
        (Awards::Points, _) => test.points,
    };
    let share = number / out_of;
    if !(0.0..=1.0 + SLACK).contains(&share) {
        return Err(format!("the checker gave a score of {number}, where it must be from 0 to {out_of}"));
    }
    Ok(earned(share, (is_icpc && awards == Awards::Points).then_some(share.min(1.0) * test.points)))
}
