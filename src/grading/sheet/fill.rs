//! Makes a copy of the teacher's sheet in which only the grades' column differs.

use std::collections::HashMap;

use super::form::Sheet;
use super::table;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::show_points;

impl Sheet<'_> {
    /// `new_points` is given a student's key and what their cell holds. Where it gives none, the cell stays as it is.
    /// `maximum` is for a column that has to be added.
    pub fn filled(&self, maximum: f64, new_points: impl Fn(&str, &str) -> Option<f64>) -> Result<Vec<u8>> {
        let decimal_mark = if self.has_decimal_comma() { "," } else { "." };
        let written = |points: f64| show_points(points).replace('.', decimal_mark);
        let is_added = self.new_title.is_some();

        // The column's new cells, by record.
        let mut column: HashMap<usize, String> = HashMap::new();
        for member in &self.members {
            let old = if is_added { "" } else { self.records[member.record].cell(self.column) };
            if let Some(points) = new_points(&member.key, old) {
                column.insert(member.record, written(points));
            }
        }
        if let Some(title) = &self.new_title {
            column.insert(0, title.clone());
            if let Some(row) = self.points_row {
                column.insert(row, written(maximum));
            }
        }

        let mut changes = Vec::new();
        for (index, record) in self.records.iter().enumerate() {
            let cell = column.remove(&index);
            if cell.is_none() && !is_added {
                continue;
            }
            let replaced = if is_added { self.column..self.column } else { self.column..self.column + 1 };
            let mut cells = record.cells.clone();
            cells.resize(cells.len().max(replaced.end), String::new());
            cells.splice(replaced, [cell.unwrap_or_default()]);
            changes.push((record, cells));
        }
        let text = table::rewrite(&self.original.text, self.separator, changes.into_iter());
        table::encode(&text, self.original).ok_or_else(|| {
            Diagnostic::new("the sheet cannot be written in its own encoding")
                .help("save it as UTF-8, and run again")
        })
    }
}
