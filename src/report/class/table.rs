//! The class in the terminal: students by problems, then what the teacher should know.

use console::{Alignment, Style, measure_text_width, pad_str, style, truncate_str};

use super::triage::triage;
use super::{Totals, concerns, count, hint, points};
use crate::grading::gradebook::{Change, Gradebook, Row, Student};
use crate::results::{Judgement, Verdict};
use crate::support::archive::is_ignored;
use crate::support::text::escape_line;
use crate::support::units::show_points;

const WIDTH: usize = 80;
/// The terminal shows this many groups, and this many names in each. The page has them all.
const MOST_GROUPS: usize = 8;
const MOST_NAMES: usize = 10;

pub fn table(book: &Gradebook) -> String {
    let who = |student: &Student| match student.id == student.name {
        true => student.id.clone(),
        false => format!("{} ({})", student.name, student.id),
    };
    let repaired = book.students.iter().filter(|student| !student.repairs.is_empty());
    let repairs = repaired.flat_map(|it| wrap(&format!("{}: {}", who(it), it.repairs.join("; ")), 2, 4));
    let concerns = concerns(book).into_iter().flat_map(|(concern, students)| {
        wrap(&format!("{}: {concern}", listed(students.iter().map(|&at| who(&book.students[at])))), 2, 4)
    });
    let strays = book.unmatched.iter().filter(|it| !it.file.split('/').any(|part| is_ignored(part.as_ref())));
    let sections = [
        ("Repairs", repairs.collect()),
        (
            "No student's files",
            strays.flat_map(|it| wrap(&format!("{}: {}", it.file, it.reason), 2, 4)).collect(),
        ),
        ("Triage", groups(book)),
        ("To look into", concerns.collect()),
    ];
    let sections: String = sections.into_iter().map(|(title, lines)| section(title, &lines)).collect();
    format!("{}\n{sections}\n{}\n", grid(book).join("\n"), wrap(&summary(book), 0, 0).join("\n"))
}

/// Whose grade differs from the last grading's. Empty when nobody's does.
pub fn changes(changes: &[Change]) -> String {
    let line =
        |it: &Change| wrap(&format!("{}: {} -> {}", it.name, points(it.before), points(it.after)), 2, 4);
    section("Changed grades", &changes.iter().flat_map(line).collect::<Vec<_>>())
}

fn section(title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n{}\n{}\n", style(title).bold(), lines.join("\n"))
    }
}

struct Column {
    /// The title comes first.
    cells: Vec<String>,
    width: usize,
    alignment: Alignment,
}

impl Column {
    fn new(title: &str, cells: impl Iterator<Item = String>, most: usize, alignment: Alignment) -> Self {
        let cells: Vec<String> =
            [style(escape_line(title)).bold().to_string()].into_iter().chain(cells).collect();
        let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0).min(most);
        Self { cells, width, alignment }
    }

    fn cell(&self, line: usize) -> String {
        let cell = &self.cells[line];
        let cell = if measure_text_width(cell) > self.width {
            truncate_str(cell, self.width, "…")
        } else {
            cell.into()
        };
        pad_str(&cell, self.width, self.alignment, None).into_owned()
    }
}

/// Problems that do not fit beside the others go on in a table below.
fn grid(book: &Gradebook) -> Vec<String> {
    let mut fixed = vec![Column::new(
        "student",
        book.rows().map(|row| escape_line(&row.student.name)),
        26,
        Alignment::Left,
    )];
    if book.students.iter().any(|student| student.id != student.name) {
        fixed.push(Column::new(
            "id",
            book.rows().map(|row| escape_line(&row.student.id)),
            20,
            Alignment::Left,
        ));
    }
    let mut columns = Vec::new();
    for (index, problem) in book.problems.iter().enumerate() {
        let results = book.rows().map(|row| &row.results[index]);
        let width = results.clone().map(|result| points(result.score).len()).max().unwrap_or(0);
        columns.push(Column::new(
            &problem.name,
            results.map(|result| cell(result, width)),
            20,
            Alignment::Right,
        ));
    }
    columns.push(Column::new("total", book.rows().map(|row| points(row.total())), 12, Alignment::Right));
    let marks = book.rows().map(|row| {
        let marks = [(row.student.late, "late"), (!row.flags().is_empty(), "look")];
        let marks: Vec<&str> = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        if marks.is_empty() { String::new() } else { style(marks.join(" ")).yellow().to_string() }
    });
    columns.push(Column {
        cells: [String::new()].into_iter().chain(marks).collect(),
        width: 9,
        alignment: Alignment::Left,
    });

    let width = |columns: &[Column]| columns.iter().map(|column| column.width + 2).sum::<usize>();
    let (mut lines, mut rest) = (Vec::new(), columns.as_slice());
    while !rest.is_empty() {
        let fitting = (1..=rest.len())
            .rev()
            .find(|&count| width(&fixed) + width(&rest[..count]) <= WIDTH + 2)
            .unwrap_or(1);
        // The marks stay beside the total.
        let (shown, later) =
            rest.split_at(if fitting + 1 == rest.len() && fitting > 1 { fitting - 1 } else { fitting });
        for line in 0..=book.students.len() {
            let cells: Vec<String> = fixed.iter().chain(shown).map(|column| column.cell(line)).collect();
            lines.push(cells.join("  ").trim_end().to_owned());
        }
        lines.extend((!later.is_empty()).then(String::new));
        rest = later;
    }
    lines
}

fn cell(result: &Judgement, width: usize) -> String {
    let colour = match result.verdict {
        Verdict::Ac => Style::new().green(),
        Verdict::Missing => Style::new().dim(),
        Verdict::Je | Verdict::Skip => Style::new().yellow(),
        _ => Style::new().red(),
    };
    format!("{} {:>width$}", colour.apply_to(result.verdict), points(result.score))
}

fn groups(book: &Gradebook) -> Vec<String> {
    let (groups, mut lines) = (triage(book), Vec::new());
    for group in groups.iter().take(MOST_GROUPS) {
        let (warning, colour) =
            if group.is_suspect() { ("warning: ", Style::new().yellow()) } else { ("", Style::new()) };
        let headline = wrap(&format!("{warning}{}: {}", group.problem, group.headline()), 2, 4);
        lines.extend(headline.iter().map(|line| colour.apply_to(line).to_string()));
        let message = group.message().and_then(|message| message.lines().next()).map(str::to_owned);
        let hint = group.example().and_then(hint).map(|hint| format!("hint: {hint}"));
        let names = format!("by {}", listed(group.students.iter().map(|&at| book.students[at].name.clone())));
        lines.extend([message, hint, Some(names)].iter().flatten().flat_map(|text| wrap(text, 4, 6)));
    }
    if groups.len() > MOST_GROUPS {
        lines.push(format!("  and {} in report.html", count(groups.len() - MOST_GROUPS, "more group")));
    }
    lines
}

fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = (names.len() > MOST_NAMES).then(|| format!(" and {} more", names.len() - MOST_NAMES));
    names.take(MOST_NAMES).collect::<Vec<_>>().join("; ") + &more.unwrap_or_default()
}

fn summary(book: &Gradebook) -> String {
    let totals = Totals::of(book);
    let tally = |holds: fn(&Row) -> bool| book.rows().filter(holds).count();
    let counts = [
        (totals.0.len(), "graded"),
        (tally(|row| row.is_missing()), "missing"),
        (tally(|row| row.total().is_none()), "without a score"),
        (tally(|row| row.student.late), "late"),
    ];
    let counts: Vec<String> = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("{number} {what}"))
        .collect();
    let mean = totals
        .mean()
        .map(|mean| format!("; mean {} of {}", show_points(mean), show_points(book.max_score())));
    let students = count(book.students.len(), "student");
    format!("{students} from {}: {}{}", book.platform.name(), counts.join(", "), mean.unwrap_or_default())
}

/// Makes the text harmless and breaks it into lines, at spaces where it can.
fn wrap(text: &str, first_indent: usize, indent: usize) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), " ".repeat(first_indent));
    for word in escape_line(text).split_inclusive(' ') {
        let is_long = indent + measure_text_width(word) > WIDTH;
        let parts: Vec<&str> = if is_long { word.split_inclusive(|_| true).collect() } else { vec![word] };
        for part in parts {
            if measure_text_width(&line) + measure_text_width(part.trim_end()) > WIDTH {
                lines.push(std::mem::replace(&mut line, " ".repeat(indent)).trim_end().to_owned());
            }
            line += part;
        }
    }
    lines.push(line.trim_end().to_owned());
    lines
}
