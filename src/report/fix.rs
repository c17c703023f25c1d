//! What `judge fix` prints.

use console::Style;
use serde::Serialize;

use super::count;
use crate::diagnose::fix::Searched;
use crate::results::{Fix, SCHEMA};
use crate::support::text::{escape_line, escape_text};

#[derive(Serialize)]
pub struct FixReport {
    schema: u32,
    /// False if the solution passes as it is.
    pub needed: bool,
    pub found: bool,
    tried: usize,
    #[serde(flatten)]
    fix: Option<Fix>,
}

impl FixReport {
    pub fn of(Searched { tried, fix }: Searched) -> Self {
        Self { schema: SCHEMA, needed: true, found: fix.is_some(), tried, fix }
    }

    pub fn needless() -> Self {
        Self { needed: false, ..Self::of(Searched::default()) }
    }

    /// Empty if there is no fix.
    pub fn diff(&self) -> String {
        let mut text = String::new();
        for line in self.fix.iter().flat_map(|fix| fix.diff.lines()) {
            let colour = match line.chars().next() {
                Some('-') => Style::new().red(),
                Some('+') => Style::new().green(),
                _ => Style::new(),
            };
            text += &format!("{}\n", colour.apply_to(escape_text(line)));
        }
        text
    }

    pub fn summary(&self) -> String {
        let tried = count(self.tried, "edit");
        match &self.fix {
            Some(fix) => format!("with this edit of {}, the program passes all tests", place_of(fix)),
            None if self.needed => {
                format!("no fix was found among {tried}; --budget gives the search more time")
            }
            None => "the program passes all tests as it is".to_owned(),
        }
    }
}

/// Such as `sort.py, line 3`.
pub fn place_of(fix: &Fix) -> String {
    match fix.cell {
        Some((cell, line)) => format!("code cell {cell}, line {line}"),
        None => format!("{}, line {}", escape_line(&fix.file), fix.line),
    }
}
