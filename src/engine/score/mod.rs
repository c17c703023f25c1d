//! Turns what checkers say into points, decides what need not be run, and adds it all up.

mod credit;
mod grader;
mod skips;
#[cfg(test)]
mod tests;
mod total;

pub use credit::{Earned, credit};
pub use skips::Skips;
pub use total::total;

use crate::problem::Problem;

pub fn max_score(problem: &Problem) -> f64 {
    problem.scoring.root().points
}
