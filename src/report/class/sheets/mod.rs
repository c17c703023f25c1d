//! `grades.csv` and the platform's sheet. A student with no score never gets a zero.

#[cfg(test)]
mod tests;

use crate::grading::gradebook::Platform;
use crate::grading::{Grade, Grades};
use crate::report::note;
use crate::results::{Outcome, Verdict, Weight};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{csv_file, escape_csv, escape_line};
use crate::support::units::show_points;

const GRADES: &str = "grades.csv";
const CANVAS: &str = "canvas.csv";
const CANVAS_CHANGES: &str = "canvas-import.csv";
const MOODLE: &str = "moodle.csv";
const BRIGHTSPACE: &str = "brightspace.csv";
const BLACKBOARD: &str = "blackboard.csv";
const OTHER: &str = "sheet.csv";

/// Each with its file's name.
pub fn all(grades: &Grades) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let mut sheets = vec![(GRADES, grades_csv(grades).into())];
    let Some(sheet) = &grades.sheet else {
        sheets.extend((grades.book.platform == Platform::Canvas).then(|| (CANVAS, canvas(grades).into())));
        return Ok(sheets);
    };
    let name = match sheet.platform {
        Platform::Canvas => CANVAS,
        Platform::Moodle => MOODLE,
        Platform::Brightspace => BRIGHTSPACE,
        Platform::Blackboard => BLACKBOARD,
        Platform::Plain | Platform::Gradescope | Platform::Github | Platform::Ilias => OTHER,
    };
    sheets.push((name, sheet.filled(grades.max, &grades.in_sheet)?));
    if sheet.platform == Platform::Canvas {
        sheets.push((CANVAS_CHANGES, sheet.only_changes(grades.max, &grades.in_sheet)?));
    }
    Ok(sheets)
}

/// What the teacher should know before they import a sheet.
pub fn warnings(grades: &Grades) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut replaced = String::new();
    for grade in &grades.students {
        for note in grade.review.iter().filter(|note| note.weight() == Weight::Replaced) {
            replaced +=
                &format!("\n  {}: {}", escape_line(&grade.student.name), escape_line(note.to_string()));
        }
    }
    if !replaced.is_empty() {
        let warning = Diagnostic::new(format!("the sheet held other grades:{replaced}"));
        warnings.push(warning.help("to keep one, put it in the column `set` of --marks"));
    }
    if grades.sheet.is_some() || grades.book.platform != Platform::Canvas {
        return warnings;
    }
    if grades.students.iter().all(|grade| canvas_row(grade).is_none()) {
        let warning =
            Diagnostic::new(format!("{CANVAS} has no rows, as nobody has both a score and a user id"));
        warnings
            .push(warning.help("anonymous grading hides the ids: download again once the names are shown"));
    } else if grades.book.sheet.points.is_none() {
        let max = show_points(grades.max);
        let warning =
            Diagnostic::new(format!("{CANVAS} is out of {max}, and Canvas does not scale what it imports"));
        warnings.push(
            warning.help("give what the assignment is worth with --points, or the gradebook with --sheet"),
        );
    }
    warnings
}

/// Empty where there is no score.
fn cell(points: Option<f64>) -> String {
    points.map(show_points).unwrap_or_default()
}

fn grades_csv(grades: &Grades) -> String {
    let mut header = vec!["student", "name"];
    header.extend(grades.book.problems.iter().map(|problem| problem.name.as_str()));
    header.extend(["total", "max", "late", "note", "judged", "days_late", "review", "same_as"]);
    let mut rows: Vec<Vec<String>> = vec![header.into_iter().map(escape_csv).collect()];
    for grade in &grades.students {
        let mut cells = vec![escape_csv(&grade.student.id), escape_csv(&grade.student.name)];
        cells.extend(grade.problems.iter().map(|problem| cell(problem.points.score.points)));
        cells.push(cell(grade.points()));
        cells.push(show_points(grades.max));
        cells.push(if grade.is_late() { "yes" } else { "" }.to_owned());
        cells.push(escape_csv(&notes(grade).join(" | ")));
        cells.push(cell(grade.judged.points));
        cells.push(grade.days_late().map(|days| days.to_string()).unwrap_or_default());
        cells.push(escape_csv(&note::doubts(&grade.review).join(" | ")));
        cells.push(escape_csv(&same_as(grade, grades)));
        rows.push(cells);
    }
    csv_file(rows)
}

/// The other students' ids, each problem's after its name if there are several problems.
fn same_as<'a>(grade: &Grade<'a>, grades: &Grades<'a>) -> String {
    let listed = |(problem, ids): (&str, Vec<&str>)| match grade.problems.len() {
        1 => ids.join(", "),
        _ => format!("{problem}: {}", ids.join(", ")),
    };
    grades.same_as(grade.student).into_iter().map(listed).collect::<Vec<_>>().join(" | ")
}

fn notes(grade: &Grade) -> Vec<String> {
    let mut notes = Vec::new();
    for result in &grade.student.results {
        if let (Outcome::Held, Some(reason)) = (result.outcome(), &result.message) {
            notes.push(format!("{}: {reason}", result.problem));
        } else if matches!(result.verdict, Verdict::Missing | Verdict::Je | Verdict::Ce) {
            notes.push(format!("{}: {}", result.problem, result.verdict));
        }
    }
    notes.extend(note::doubts(&grade.student.notes));
    notes
}

/// Canvas matches students by the id in its files' names. A blank would wipe a grade, so such rows are left out.
fn canvas(grades: &Grades) -> String {
    let title = grades.book.sheet.column.clone().unwrap_or_else(|| grades.book.title());
    let header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", &title].map(str::to_owned);
    let maximum = ["Points Possible", "", "", "", "", &show_points(grades.max)].map(str::to_owned);
    csv_file([header, maximum].into_iter().chain(grades.students.iter().filter_map(canvas_row)))
}

fn canvas_row(grade: &Grade) -> Option<[String; 6]> {
    let student = grade.student;
    // The ids of anonymous grading are not the users'.
    let is_anonymous = student.name == format!("anon_{}", student.id);
    let cell = if grade.is_excused() { Some("EX".to_owned()) } else { grade.points().map(show_points) };
    let cell = cell.filter(|_| !is_anonymous)?;
    Some([&*escape_csv(&student.name), &student.id, "", "", "", &cell].map(str::to_owned))
}
