//! Decides which cells of the teacher's sheet take a grade.

use std::collections::HashMap;

use super::Grade;
use crate::grading::sheet::{Cell, Sheet};
use crate::results::Note;

/// Gives the points to enter, by the keys of the sheet's rows. Adds a note for each cell that holds something else.
pub fn enter<'a>(students: &mut [Grade<'a>], sheet: &Sheet) -> HashMap<&'a str, f64> {
    let cells: HashMap<&str, Cell> = sheet.rows.iter().map(|row| (&*row.key, sheet.cell(row))).collect();
    let mut entered = HashMap::new();
    for grade in students {
        let Some(points) = grade.points() else { continue };
        // A grade for somebody who handed in nothing is for work that reached the teacher by another way.
        let keeps_grade = grade.is_missing() && points == 0.0 && !grade.total.is_set();
        for key in &grade.student.sheet_rows {
            let cell = cells.get(&**key).copied().unwrap_or(Cell::Empty);
            match cell {
                Cell::Excused => {
                    grade.review.push(Note::Excused);
                    continue;
                }
                Cell::Grade(old) if keeps_grade => {
                    if !cell.holds(points) {
                        grade.review.push(Note::SheetKeeps { cell: old.to_owned() });
                    }
                    continue;
                }
                Cell::Grade(old) if !cell.holds(points) => {
                    grade.review.push(Note::SheetReplaced { cell: old.to_owned(), points });
                }
                Cell::Grade(_) | Cell::Empty => {}
            }
            entered.insert(key.as_str(), points);
        }
    }
    entered
}
