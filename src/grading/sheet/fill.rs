//! Puts grades into the teacher's sheet: into a whole copy, or into one that holds nothing else.

use std::collections::HashMap;

use super::rows::is_identity;
use super::{Sheet, SheetRow};
use crate::grading::name::squash;
use crate::grading::table::{self, number};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::csv_row;
use crate::support::units::show_points;

/// Squashed.
const EXCUSED: [&str; 4] = ["ex", "excused", "exempt", "exempted"];
/// What Blackboard shows in place of a grade, squashed.
const UNGRADED: [&str; 2] = ["needsgrading", "inprogress"];

/// What a student's cell holds before it is filled in.
#[derive(Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Empty,
    Excused,
    Grade(&'a str),
}

/// What a student's cell is filled in with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entered {
    Points(f64),
    Excused,
}

impl Cell<'_> {
    pub fn points(self) -> Option<f64> {
        match self {
            Self::Grade(old) => number(old),
            _ => None,
        }
    }

    pub fn holds(self, points: f64) -> bool {
        self.points().map(show_points) == Some(show_points(points))
    }
}

impl Sheet<'_> {
    pub fn cell(&self, row: &SheetRow) -> Cell<'_> {
        let is_added = self.new_title.is_some();
        match self.records[row.record].cell(self.column) {
            old if is_added || matches!(old, "" | "-") => Cell::Empty,
            old if UNGRADED.contains(&&*squash(old)) => Cell::Empty,
            old if EXCUSED.contains(&&*squash(old)) => Cell::Excused,
            old => Cell::Grade(old),
        }
    }

    pub fn cells_by_key(&self) -> HashMap<&str, Cell<'_>> {
        self.rows.iter().map(|row| (&*row.key, self.cell(row))).collect()
    }

    /// A copy in which only the grades' column differs.
    ///
    /// `points` are by the rows' keys, and other cells stay as they are. `maximum` is for a column that is added.
    pub fn filled(&self, maximum: f64, points: &HashMap<&str, Entered>) -> Result<Vec<u8>> {
        let is_added = self.new_title.is_some();
        let mut column = self.new_cells(maximum, points);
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
        self.encode(&table::rewrite(&self.original.text, self.separator, changes.into_iter()))
    }

    /// Only the grades that are new, and whose they are.
    ///
    /// Canvas posts every cell that differs from its own, so a whole copy would undo what was graded since the export.
    pub fn only_changes(&self, maximum: f64, points: &HashMap<&str, Entered>) -> Result<Vec<u8>> {
        let mut column = self.new_cells(maximum, points);
        column.entry(0).or_insert_with(|| self.header().cell(self.column).to_owned());
        for row in &self.rows {
            if matches!(points.get(&*row.key), Some(&Entered::Points(points)) if self.cell(row).holds(points))
            {
                column.remove(&row.record);
            }
        }
        let identity = self.identity_columns();
        let mut text = String::new();
        for (index, record) in self.records.iter().enumerate() {
            if let Some(grade) = column.get(&index) {
                let mut cells: Vec<String> = identity.iter().map(|&at| record.cell(at).to_owned()).collect();
                cells.push(grade.clone());
                text += &csv_row(&cells, self.separator);
                text.push('\n');
            }
        }
        self.encode(&text)
    }

    /// Canvas wants its ids, and the section that follows them under a title that may be translated.
    fn identity_columns(&self) -> Vec<usize> {
        let is_id =
            |title: &str| is_identity(title) || matches!(&*squash(title), "integrationid" | "rootaccount");
        let section = self.header().texts().take_while(|title| is_id(title)).count();
        let section = self
            .header()
            .column("section")
            .unwrap_or(section.max(self.header().column("id").unwrap_or(0) + 1));
        let graded = self.grade_columns();
        (0..=section)
            .filter(|at| *at < self.header().cells.len() && *at != self.column && !graded.contains(at))
            .collect()
    }

    /// The cells of the grades' column that are written, by record.
    fn new_cells(&self, maximum: f64, points: &HashMap<&str, Entered>) -> HashMap<usize, String> {
        let decimal_mark = if self.has_decimal_comma() { "," } else { "." };
        let written = |points: f64| show_points(points).replace('.', decimal_mark);
        let mut column = HashMap::new();
        for row in &self.rows {
            match points.get(&*row.key) {
                Some(&Entered::Points(points)) => column.insert(row.record, written(points)),
                Some(Entered::Excused) => column.insert(row.record, "EX".to_owned()),
                None => None,
            };
        }
        if let Some(title) = &self.new_title {
            column.insert(0, title.clone());
            column.extend(self.points_row.map(|row| (row, written(maximum))));
        }
        column
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>> {
        self.original.encode(text).ok_or_else(|| {
            Diagnostic::new("the sheet cannot be written in its own encoding")
                .help("save it as UTF-8, and run again")
        })
    }
}
