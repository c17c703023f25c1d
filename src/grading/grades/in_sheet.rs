//! Decides which cells of the teacher's sheet take a grade. Where a cell stays, it is the student's grade everywhere.

use std::collections::HashMap;

use super::Grade;
use crate::grading::gradebook::Platform;
use crate::grading::sheet::{Cell, Entered, Sheet};
use crate::results::Note;

/// What the sheet holds in place of a grade of ours.
#[derive(Clone, Debug, PartialEq)]
pub enum Kept {
    Excused,
    /// The cell's text. The student handed in nothing, so it is for work that reached the teacher by another way.
    Grade(String),
}

/// Gives what to enter, by the keys of the sheet's rows. Adds a note for each cell that holds something else.
pub fn enter<'a>(students: &mut [Grade<'a>], sheet: &Sheet) -> HashMap<&'a str, Entered> {
    let cells = sheet.cells_by_key();
    let mut entered = HashMap::new();
    for grade in students {
        let student = grade.student;
        let points = grade.points();
        let is_set = grade.total.is_set() || grade.problems.iter().any(|problem| problem.points.is_set());
        let has_nothing =
            grade.is_missing() && !is_set && points.map_or(!student.is_marked(), |points| points == 0.0);
        let is_excused_in_marks = grade.is_excused();
        for key in &student.sheet_rows {
            let cell = cells.get(&**key).copied().unwrap_or(Cell::Empty);
            if is_excused_in_marks {
                match (cell, sheet.platform) {
                    (Cell::Excused, _) => {}
                    // These take nothing but a grade.
                    (_, Platform::Moodle | Platform::Blackboard | Platform::Brightspace) => {
                        grade.review.push(Note::ExcuseInPlatform);
                    }
                    _ => _ = entered.insert(key.as_str(), Entered::Excused),
                }
                continue;
            }
            let (kept, note) = match (cell, points) {
                (Cell::Excused, _) => (Kept::Excused, Note::Excused),
                (Cell::Grade(_), Some(_)) if has_nothing && cell.holds(0.0) => continue,
                (Cell::Grade(old), _) if has_nothing => {
                    (Kept::Grade(old.to_owned()), Note::SheetKeeps { cell: old.to_owned() })
                }
                (_, None) => continue,
                (_, Some(points)) => {
                    if let Cell::Grade(old) = cell
                        && !cell.holds(points)
                    {
                        grade.review.push(Note::SheetReplaced { cell: old.to_owned(), points });
                    }
                    entered.insert(key.as_str(), Entered::Points(points));
                    continue;
                }
            };
            grade.review.push(note);
            if student.sheet_rows.len() == 1 {
                grade.keep(kept, cell.points());
            }
        }
    }
    entered
}

impl Grade<'_> {
    /// Nothing that we worked out counts, so none of it is shown.
    pub(super) fn keep(&mut self, kept: Kept, points: Option<f64>) {
        for problem in &mut self.problems {
            problem.points.replace(None);
        }
        self.total.replace(points);
        self.judged.points = None;
        self.kept = Some(kept);
    }
}
