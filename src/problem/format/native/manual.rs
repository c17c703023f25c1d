//! Reads the `[[manual]]` tables.

use super::manifest::Manual;
use crate::problem::config::Document;
use crate::problem::{ManualItem, round_points};
use crate::support::diagnostic::{Diagnostic, Result};

/// The marks have these columns already.
const TAKEN: [&str; 8] = ["student", "problem", "due", "set", "add", "comment", "use", "team"];

pub fn read(tables: &[Manual], file: &Document) -> Result<Vec<ManualItem>> {
    let mut items: Vec<ManualItem> = Vec::new();
    for (index, Manual { name, points }) in tables.iter().enumerate() {
        let name = name.trim();
        let mut taken = TAKEN.iter().copied().chain(items.iter().map(|item| item.name.as_str()));
        if name.is_empty() || taken.any(|taken| taken.to_lowercase() == name.to_lowercase()) {
            let error = Diagnostic::new(format!("`{name}` cannot be the title of a new column in the marks"));
            return Err(
                file.locate(error.help("give it a name of its own"), &["manual", &index.to_string(), "name"])
            );
        }
        items.push(ManualItem { name: name.to_owned(), points: points.unwrap_or(0.0) });
    }
    Ok(items)
}

/// What is left of the problem's points for its tests.
pub fn points_left(points: f64, items: &[ManualItem], file: &Document) -> Result<f64> {
    let by_hand = ManualItem::sum(items);
    if by_hand > points + 1e-6 {
        let error =
            Diagnostic::new(format!("{by_hand} points are given by hand, but the problem has only {points}"));
        return Err(file
            .locate(error.help("lower them, or raise the problem's `points`"), &["manual", "0", "points"]));
    }
    Ok(round_points(points - by_hand).max(0.0))
}
