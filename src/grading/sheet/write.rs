//! Writes `grades.csv` and the platform's sheet. A student with no score never gets a zero.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use super::form::Form;
use super::table;
use crate::grading::gradebook::{Gradebook, Platform, Row};
use crate::results::Verdict;
use crate::support::atomic;
use crate::support::diagnostic::{Diagnostic, Result};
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
pub fn write_sheets(book: &Gradebook, out: &Path) -> Result<Vec<&'static str>> {
    let sheet = match Form::of(&book.sheet, &book.problems)? {
        Some(form) => Some((form.platform, fill(&form, book)?)),
        None => (book.platform == Platform::Canvas).then(|| (Platform::Canvas, canvas(book).into_bytes())),
    };
    atomic::write_file(&out.join(GRADES), |file| file.write_all(grades(book).as_bytes()))?;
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

fn scaled(book: &Gradebook, row: Row, points: Option<f64>) -> Option<String> {
    let factor = points.filter(|_| book.max_score() > 0.0).map_or(1.0, |points| points / book.max_score());
    Some(show_points(row.total()? * factor))
}

fn lines(rows: impl Iterator<Item = Vec<String>>) -> String {
    rows.map(|cells| table::row(&cells, b',') + "\n").collect()
}

fn grades(book: &Gradebook) -> String {
    let problems = book.problems.iter().map(|problem| problem.name.as_str());
    let header = ["student", "name"].into_iter().chain(problems).chain(["total", "max", "late", "note"]);
    let rows = book.rows().map(|row| {
        let mut cells = vec![escape_csv(&row.student.id), escape_csv(&row.student.name)];
        cells.extend(row.results.iter().map(|result| result.score.map(show_points).unwrap_or_default()));
        // A judge error's own words can name a machine's folders, and would differ from run to run.
        let notes = row.results.iter().filter_map(|result| match result.verdict {
            Verdict::Skip => Some(format!("{}: {}", result.problem, result.message.as_deref()?)),
            Verdict::Missing | Verdict::Je | Verdict::Ce => {
                Some(format!("{}: {}", result.problem, result.verdict))
            }
            _ => None,
        });
        cells.extend([
            scaled(book, row, book.sheet.points).unwrap_or_default(),
            show_points(book.sheet.points.unwrap_or(book.max_score())),
            if row.student.late { "yes" } else { "" }.to_owned(),
            escape_csv(&notes.chain(row.student.notes.iter().cloned()).collect::<Vec<_>>().join(" | ")),
        ]);
        cells
    });
    lines([header.map(escape_csv).collect()].into_iter().chain(rows))
}

/// Canvas matches students by the id in its files' names. A blank would wipe a grade, so such rows are left out.
fn canvas(book: &Gradebook) -> String {
    let line = |name: &str, id: &str, grade: &str| [name, id, "", "", "", grade].map(str::to_owned).to_vec();
    let title = book.sheet.column.clone().unwrap_or_else(|| book.title());
    let header =
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", &title].map(str::to_owned).to_vec();
    let maximum = line("Points Possible", "", &show_points(book.sheet.points.unwrap_or(book.max_score())));
    // The ids of anonymous grading are not the users'.
    let known = book.rows().filter(|row| row.student.name != format!("anon_{}", row.student.id));
    let rows = known.filter_map(|row| {
        Some(line(&escape_csv(&row.student.name), &row.student.id, &scaled(book, row, book.sheet.points)?))
    });
    lines([header, maximum].into_iter().chain(rows))
}

fn fill(form: &Form, book: &Gradebook) -> Result<Vec<u8>> {
    let points = book.sheet.points.or(form.maximum);
    let point = if form.has_decimal_comma() { "," } else { "." };
    let rows: HashMap<_, _> =
        book.rows().flat_map(|row| row.student.sheet_rows.iter().map(move |key| (key, row))).collect();
    let mut grades: HashMap<usize, String> = HashMap::new();
    for member in &form.members {
        let Some(&row) = rows.get(&member.key) else { continue };
        let old = if form.new_title.is_some() { "" } else { form.records[member.record].cell(form.column) };
        // The teacher has excused this student, or graded work that came by another way.
        let is_settled = old.eq_ignore_ascii_case("EX") || (row.is_missing() && !matches!(old, "" | "-"));
        grades.extend(
            scaled(book, row, points)
                .filter(|_| !is_settled)
                .map(|it| (member.record, it.replace('.', point))),
        );
    }
    if let Some(title) = &form.new_title {
        grades.insert(0, title.clone());
        let maximum = show_points(points.unwrap_or(book.max_score())).replace('.', point);
        grades.extend(form.points_row.map(|row| (row, maximum)));
    }
    let changes = form.records.iter().enumerate().filter_map(|(at, record)| {
        let grade = grades.remove(&at).or(form.new_title.as_ref().map(|_| String::new()))?;
        let mut cells = record.cells.clone();
        let replaced = usize::from(form.new_title.is_none());
        cells.resize(cells.len().max(form.column + replaced), String::new());
        cells.splice(form.column..form.column + replaced, [grade]);
        Some((record, cells))
    });
    table::encode(&table::rewrite(&form.original.text, form.separator, changes), form.original).ok_or_else(
        || {
            Diagnostic::new("the sheet cannot be written in its own encoding")
                .help("save it as UTF-8, and run again")
        },
    )
}
