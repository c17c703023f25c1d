//! Turns what checkers say into points, decides what need not be run, and adds it all up.

mod credit;
mod grader;
mod skips;
#[cfg(test)]
mod tests;
mod total;

pub use credit::{Earned, credit};
pub use skips::Skips;
pub use total::{Total, total};

use crate::problem::{Member, Problem};

pub fn max_score(problem: &Problem) -> f64 {
    problem.scoring.root().points
}

/// A test's part of the maximum, such that the parts of all the tests add up to it.
pub fn worth(problem: &Problem, test: usize) -> f64 {
    let scoring = &problem.scoring;
    let points = |member| scoring.points_of(member, &problem.tests);
    let (mut worth, mut member) = (max_score(problem), Member::Test(test));
    for group in scoring.lineage(problem.tests[test].group) {
        let counted = scoring.groups[group].counted();
        let all: f64 = counted.iter().copied().map(points).sum();
        worth *= if all > 0.0 && counted.contains(&member) { points(member) / all } else { 0.0 };
        member = Member::Group(group);
    }
    crate::problem::tidy(worth)
}
