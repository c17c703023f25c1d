//! Points with their maximum.

use std::fmt;

use crate::results::Judgement;
use crate::support::units::show_points;

/// So many points out of so many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// None where there is no score, which is not the same as 0.
    pub points: Option<f64>,
    pub max: f64,
}

impl Score {
    pub fn of(result: &Judgement) -> Self {
        Self { points: result.score, max: result.max_score }
    }

    /// Has no points unless every part has.
    pub fn sum(parts: impl Iterator<Item = Self> + Clone) -> Self {
        Self { points: parts.clone().map(|part| part.points).sum(), max: parts.map(|part| part.max).sum() }
    }

    /// The same share of another maximum.
    pub fn scaled_to(self, max: f64) -> Self {
        let factor = if self.max > 0.0 { max / self.max } else { 1.0 };
        Self { points: self.points.map(|points| points * factor), max }
    }
}

/// Such as `7.5 / 10`.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.points {
            Some(points) => write!(f, "{} / {}", show_points(points), show_points(self.max)),
            None => f.write_str("not graded yet"),
        }
    }
}
