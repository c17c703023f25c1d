//! The class in the terminal: students by problems, then what the teacher should know.

use console::{Alignment, Style, style};

use super::triage::triage;
use super::{count, hint, points, review};
use crate::grading::gradebook::{Gradebook, Student};
use crate::grading::{Change, Grade, Grades, ProblemGrade};
use crate::report::layout::{Column, hard_wrapped, side_by_side, width_with_gaps};
use crate::report::note;
use crate::results::{Verdict, Weight};
use crate::support::archive::is_ignored;
use crate::support::text::escape_line;
use crate::support::units::show_points;

/// The terminal shows this many groups, and this many names in each. The page has them all.
const MOST_GROUPS: usize = 8;
const MOST_NAMES: usize = 10;

pub fn table(grades: &Grades) -> String {
    let book = grades.book;
    let mut text = set_up_warning(grades) + &grid(grades);
    text += &section("Repairs", &repairs(book));
    text += &section("No student's files", &strays(book));
    text += &section("Triage", &groups(book));
    text += &section("To look into", &review_lines(grades));
    format!("{text}\n{}\n", hard_wrapped(&summary(grades), 0, 0).join("\n"))
}

/// The failures that most of the class shares. Empty when there are none.
pub fn set_up_warning(grades: &Grades) -> String {
    let lines: Vec<_> =
        grades.shared_failures.iter().flat_map(|failure| item(&failure.to_string())).collect();
    if lines.is_empty() {
        return String::new();
    }
    format!("{}\n{}\n\n", style("Probably the set-up's fault").yellow().bold(), lines.join("\n"))
}

/// Whose grade differs from the last grading's. Empty when nobody's does.
pub fn changes(changes: &[Change]) -> String {
    let mut lines = Vec::new();
    for Change { name, before, after } in changes {
        lines.extend(item(&format!("{name}: {} -> {}", points(*before), points(*after))));
    }
    section("Changed grades", &lines)
}

fn who(student: &Student) -> String {
    if student.id == student.name { student.id.clone() } else { format!("{} ({})", student.name, student.id) }
}

fn repairs(book: &Gradebook) -> Vec<String> {
    let mut lines = Vec::new();
    for student in &book.students {
        let repairs = note::repairs(&student.notes);
        if !repairs.is_empty() {
            lines.extend(item(&format!("{}: {}", who(student), repairs.join("; "))));
        }
    }
    lines
}

/// The files that belong to nobody, but for those that systems and editors leave about.
fn strays(book: &Gradebook) -> Vec<String> {
    let mut lines = Vec::new();
    for stray in &book.unmatched {
        if !stray.file.split('/').any(|part| is_ignored(part.as_ref())) {
            lines.extend(item(&format!("{}: {}", stray.file, stray.reason)));
        }
    }
    lines
}

fn review_lines(grades: &Grades) -> Vec<String> {
    let mut lines = Vec::new();
    // A warning has listed the replaced grades.
    for entry in review(grades).iter().filter(|entry| entry.weight != Weight::Replaced) {
        let names = listed(entry.students.iter().map(|&index| who(grades.students[index].student)));
        lines.extend(item(&format!("{names}: {}", entry.text)));
    }
    lines
}

/// The lines of one entry in a section.
fn item(text: &str) -> Vec<String> {
    hard_wrapped(text, 2, 4)
}

fn section(title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n{}\n{}\n", style(title).bold(), lines.join("\n"))
    }
}

fn column(title: &str, cells: impl Iterator<Item = String>, alignment: Alignment) -> Column {
    Column::new(style(escape_line(title)).bold(), cells, alignment)
}

/// The columns that say who a row is about.
fn name_columns(students: &[Student]) -> Vec<Column> {
    let names = students.iter().map(|student| escape_line(&student.name));
    let mut columns = vec![column("student", names, Alignment::Left).at_most(26)];
    if students.iter().any(|student| student.id != student.name) {
        let ids = students.iter().map(|student| escape_line(&student.id));
        columns.push(column("id", ids, Alignment::Left).at_most(20));
    }
    columns
}

/// A column for each problem, then the total, then the flags for late work and for what needs a look.
fn score_columns(grades: &Grades) -> Vec<Column> {
    let mut columns = Vec::new();
    for (index, assignment) in grades.book.problems.iter().enumerate() {
        let problems = grades.students.iter().map(|grade| &grade.problems[index]);
        let width =
            problems.clone().map(|problem| points(problem.points.score.points).len()).max().unwrap_or(0);
        let cells = problems.map(|problem| cell(problem, width));
        columns.push(column(&assignment.name, cells, Alignment::Right).at_most(20));
    }
    let totals = grades.students.iter().map(|grade| points(grade.points()));
    columns.push(column("total", totals, Alignment::Right).at_most(12));
    let mut last = Column::new("", grades.students.iter().map(flags), Alignment::Left);
    // The table breaks at the same problem, whoever is flagged.
    last.width = "late look".len();
    columns.push(last);
    columns
}

fn flags(grade: &Grade) -> String {
    let text = match (grade.is_late(), !grade.review.is_empty()) {
        (true, true) => "late look",
        (true, false) => "late",
        (false, true) => "look",
        (false, false) => return String::new(),
    };
    style(text).yellow().to_string()
}

/// Problems that do not fit beside the others go on in a table below.
fn grid(grades: &Grades) -> String {
    let names = name_columns(&grades.book.students);
    let scores = score_columns(grades);
    // No gap follows the last column.
    let room = (crate::report::columns() + 2).saturating_sub(width_with_gaps(&names));
    let mut tables = Vec::new();
    let mut rest = scores.as_slice();
    while !rest.is_empty() {
        let mut fitting =
            (1..=rest.len()).rfind(|&count| width_with_gaps(&rest[..count]) <= room).unwrap_or(1);
        // The flags stay beside the total.
        if fitting + 1 == rest.len() && fitting > 1 {
            fitting -= 1;
        }
        let (shown, later) = rest.split_at(fitting);
        tables.push(side_by_side(&Vec::from_iter(names.iter().chain(shown))));
        rest = later;
    }
    tables.join("\n")
}

fn cell(problem: &ProblemGrade, width: usize) -> String {
    let result = problem.result;
    let colour = match result.verdict {
        Verdict::Ac => Style::new().green(),
        Verdict::Missing => Style::new().dim(),
        Verdict::Je | Verdict::Skip => Style::new().yellow(),
        _ => Style::new().red(),
    };
    format!("{} {:>width$}", colour.apply_to(result.verdict), points(problem.points.score.points))
}

fn groups(book: &Gradebook) -> Vec<String> {
    let groups = triage(book);
    let mut lines = Vec::new();
    for group in groups.iter().take(MOST_GROUPS) {
        let (warning, colour) =
            if group.is_suspect() { ("warning: ", Style::new().yellow()) } else { ("", Style::new()) };
        let headline = hard_wrapped(&format!("{warning}{}: {}", group.problem, group.headline()), 2, 4);
        lines.extend(headline.iter().map(|line| colour.apply_to(line).to_string()));
        let message = group.message().and_then(|message| message.lines().next()).map(str::to_owned);
        let hint = group.example().and_then(hint).map(|hint| format!("hint: {hint}"));
        let names = format!("by {}", listed(group.students.iter().map(|&at| book.students[at].name.clone())));
        lines.extend([message, hint, Some(names)].iter().flatten().flat_map(|text| hard_wrapped(text, 4, 6)));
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

fn summary(grades: &Grades) -> String {
    let book = grades.book;
    let statistics = grades.statistics();
    let counts = [
        (statistics.totals.len(), "graded"),
        (grades.count(|grade| grade.is_missing() && !grade.is_excused()), "missing"),
        (grades.count(Grade::is_excused), "excused"),
        (grades.count(Grade::is_unscored), "without a score"),
        (grades.count(Grade::is_late), "late"),
    ];
    let counts = counts.iter().filter(|(number, _)| *number > 0);
    let counts: Vec<String> = counts.map(|(number, what)| format!("{number} {what}")).collect();
    let mean =
        statistics.mean.map(|mean| format!("; mean {} of {}", show_points(mean), show_points(grades.max)));
    let students = count(book.students.len(), "student");
    format!("{students} from {}: {}{}", book.platform.name(), counts.join(", "), mean.unwrap_or_default())
}
