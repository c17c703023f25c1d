//! Writes `grades.csv` and the platform's sheet. A student with no score never gets a zero.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use crate::grading::gradebook::Platform;
use crate::grading::{Grade, Grades, ProblemGrade, Sheet, csv_row};
use crate::results::Verdict;
use crate::support::atomic;
use crate::support::diagnostic::Result;
use crate::support::text::escape_csv;
use crate::support::units::show_points;

const GRADES: &str = "grades.csv";
/// The last is for a sheet of any other kind.
const SHEETS: [(Platform, &str); 5] = [
    (Platform::Canvas, "canvas.csv"),
    (Platform::Moodle, "moodle.csv"),
    (Platform::Brightspace, "brightspace.csv"),
    (Platform::Blackboard, "blackboard.csv"),
    (Platform::Plain, "sheet.csv"),
];

/// Gives the names of the files written.
pub fn write(grades: &Grades, out: &Path) -> Result<Vec<&'static str>> {
    let sheet = match &grades.sheet {
        Some(sheet) => Some((sheet.platform, filled(sheet, grades)?)),
        None if grades.book.platform == Platform::Canvas => {
            Some((Platform::Canvas, canvas(grades).into_bytes()))
        }
        None => None,
    };
    atomic::write_file(&out.join(GRADES), |file| file.write_all(grades_csv(grades).as_bytes()))?;
    let mut written = vec![GRADES];
    for (platform, name) in SHEETS {
        match &sheet {
            Some((kind, bytes)) if *kind == platform => {
                atomic::write_file(&out.join(name), |file| file.write_all(bytes))?;
                written.push(name);
            }
            // An earlier run's sheet would hold grades that no longer stand.
            _ => atomic::remove_file(&out.join(name))?,
        }
    }
    Ok(written)
}

fn line(cells: &[impl AsRef<str>]) -> String {
    csv_row(cells, b',') + "\n"
}

/// Empty where there is no score.
fn cell(points: Option<f64>) -> String {
    points.map(show_points).unwrap_or_default()
}

fn grades_csv(grades: &Grades) -> String {
    let mut header = vec!["student", "name"];
    header.extend(grades.book.problems.iter().map(|problem| problem.name.as_str()));
    header.extend(["total", "max", "late", "note", "judged", "days_late", "review"]);
    let mut text = line(&header.into_iter().map(escape_csv).collect::<Vec<_>>());
    for grade in &grades.students {
        let mut cells = vec![escape_csv(&grade.student.id), escape_csv(&grade.student.name)];
        cells.extend(grade.problems.iter().map(|problem| cell(problem.score.points)));
        cells.push(cell(grade.total.scaled.points));
        cells.push(show_points(grade.total.scaled.max));
        cells.push(if grade.is_late { "yes" } else { "" }.to_owned());
        cells.push(escape_csv(&notes(grade).join(" | ")));
        // The total is what the tests gave, and no day is charged for.
        cells.extend([cell(grade.total.scaled.points), String::new()]);
        let concerns: Vec<&str> = grade.concerns.iter().map(|concern| concern.text.as_str()).collect();
        cells.push(escape_csv(&concerns.join(" | ")));
        text += &line(&cells);
    }
    text
}

fn notes(grade: &Grade) -> Vec<String> {
    let mut notes = Vec::new();
    for ProblemGrade { result, .. } in &grade.problems {
        match (result.verdict, &result.message) {
            (Verdict::Skip, Some(message)) => notes.push(format!("{}: {message}", result.problem)),
            (Verdict::Missing | Verdict::Je | Verdict::Ce, _) => {
                notes.push(format!("{}: {}", result.problem, result.verdict))
            }
            _ => {}
        }
    }
    notes.extend(grade.student.notes.iter().cloned());
    notes
}

/// Canvas matches students by the id in its files' names. A blank would wipe a grade, so such rows are left out.
fn canvas(grades: &Grades) -> String {
    let title = grades.book.sheet.column.clone().unwrap_or_else(|| grades.book.title());
    let mut text = line(&["Student", "ID", "SIS User ID", "SIS Login ID", "Section", &title]);
    text += &line(&["Points Possible", "", "", "", "", &show_points(grades.full.in_sheet.max)]);
    for Grade { student, total, .. } in &grades.students {
        // The ids of anonymous grading are not the users'.
        let is_anonymous = student.name == format!("anon_{}", student.id);
        if let Some(points) = total.in_sheet.points
            && !is_anonymous
        {
            text += &line(&[&*escape_csv(&student.name), &student.id, "", "", "", &show_points(points)]);
        }
    }
    text
}

fn filled(sheet: &Sheet, grades: &Grades) -> Result<Vec<u8>> {
    let mut by_key = HashMap::new();
    for grade in &grades.students {
        by_key.extend(grade.student.sheet_rows.iter().map(|key| (key.as_str(), grade)));
    }
    sheet.filled(grades.full.in_sheet.max, |key, old| {
        let grade = by_key.get(key)?;
        let is_excused = old.eq_ignore_ascii_case("EX");
        // Such a grade is for work that reached the teacher by another way.
        let is_graded_by_hand = grade.is_missing() && !matches!(old, "" | "-");
        if is_excused || is_graded_by_hand { None } else { grade.total.in_sheet.points }
    })
}
