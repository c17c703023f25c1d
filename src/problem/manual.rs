//! Points that no test gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something for which the teacher gives points by hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ManualItem {
    /// The title of its column in the marks.
    pub name: String,
    /// The most that can be given.
    pub points: f64,
}

impl ManualItem {
    pub fn sum(items: &[Self]) -> f64 {
        super::round_points(items.iter().map(|item| item.points).sum())
    }
}
