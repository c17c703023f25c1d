//! Reads the marks as spreadsheets save them. A cell that could mean two things is an error, never a guess.

use std::path::Path;

use jiff::Timestamp;

use super::{Mark, Marks};
use crate::grading::gradebook::ProblemRecord;
use crate::grading::name::{self, squash};
use crate::grading::table::{self, Record, Table};
use crate::grading::time::parse_time;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{escape_line, pattern};
use crate::support::units::{parse_cell, show_points};

const COLUMNS: [(&str, Column); 9] = [
    ("student", Column::Student),
    ("problem", Column::Problem),
    ("due", Column::Due),
    ("handed_in", Column::HandedIn),
    ("set", Column::Set),
    ("add", Column::Add),
    ("comment", Column::Comment),
    ("use", Column::Use),
    ("team", Column::Team),
];

#[derive(Clone, Copy, PartialEq)]
enum Column<'a> {
    Student,
    Problem,
    Due,
    HandedIn,
    Set,
    Add,
    Comment,
    Use,
    Team,
    Manual(&'a str),
    /// One that the teacher keeps for themselves.
    Other(&'a str),
    Untitled,
}

impl Marks {
    /// Checks all that does not depend on the class, and gives warnings too.
    pub fn read(path: &Path, problems: &[ProblemRecord]) -> Result<(Self, Vec<Diagnostic>)> {
        let mut warnings = Vec::new();
        let text = table::read(path, &mut warnings)?.text;
        let (rows, unused_columns) = rows(&text, problems).map_err(|error| error.at(path))?;
        warnings.extend(unused_columns.into_iter().map(|warning| warning.at(path)));
        Ok((Self { path: path.to_owned(), rows }, warnings))
    }
}

fn rows(text: &str, problems: &[ProblemRecord]) -> Result<(Vec<Mark>, Vec<Diagnostic>)> {
    let Some((table, ())) = Table::parse(text, find_header)? else {
        let error = Diagnostic::new("the marks have no column `student`")
            .help("start with a header such as `student,add,comment`");
        return Err(Diagnostic { position: Some((1, 1)), ..error });
    };
    let header = &table.records[0];
    let (columns, warnings) = columns(header, problems).map_err(|error| header.locate(error))?;
    let mut rows = Vec::new();
    // Files that were joined have the header several times.
    for record in table.records.iter().filter(|record| record.cells != header.cells) {
        rows.push(row(record, &columns, problems).map_err(|error| record.locate(error))?);
    }
    Ok((rows, warnings.into_iter().map(|warning| header.locate(warning)).collect()))
}

fn find_header(records: &[Record]) -> Option<(usize, ())> {
    Some((records.iter().position(|record| record.column("student").is_some())?, ()))
}

fn columns<'a>(
    header: &'a Record,
    problems: &'a [ProblemRecord],
) -> Result<(Vec<Column<'a>>, Vec<Diagnostic>)> {
    let manual = problems.iter().flat_map(|problem| &problem.manual);
    let known: Vec<_> = manual.map(|item| (&*item.name, Column::Manual(&item.name))).chain(COLUMNS).collect();
    let mut columns = Vec::new();
    let mut warnings = Vec::new();
    for title in header.texts() {
        let exact = known.iter().find(|(name, _)| *name == title);
        let column = match exact.or_else(|| known.iter().find(|(name, _)| squash(name) == squash(title))) {
            Some(&(_, column)) => column,
            None if title.is_empty() => Column::Untitled,
            None => Column::Other(title),
        };
        if column != Column::Untitled && columns.contains(&column) {
            return Err(Diagnostic::new(format!("there are two columns `{title}`")).help("keep one of them"));
        }
        if column == Column::Other(title) && squash(title) != "name" {
            let unknown = Diagnostic::new(format!("the column `{}` has no effect", escape_line(title)));
            let is_near =
                |name: &str| name.len() > 3 && strsim::osa_distance(&squash(name), &squash(title)) == 1;
            if let Some((meant, _)) = known.iter().find(|(name, _)| is_near(name)) {
                return Err(unknown.help(format!("did you mean `{meant}`?")));
            }
            warnings.push(unknown.suggest(title, known.iter().map(|(name, _)| *name)));
        }
        columns.push(column);
    }
    Ok((columns, warnings))
}

fn row(record: &Record, columns: &[Column], problems: &[ProblemRecord]) -> Result<Mark> {
    let mut mark = Mark { line: record.line, ..Mark::default() };
    for (at, cell) in record.texts().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        // The quote keeps a spreadsheet from taking the cell for a formula.
        let cell = if pattern!(r"^'[-=+@]").is_match(cell) { &cell[1..] } else { cell };
        match columns.get(at).unwrap_or(&Column::Untitled) {
            Column::Student => cell.clone_into(&mut mark.student),
            Column::Problem => mark.problem = Some(problem(cell, problems)?),
            Column::Due => mark.due = Some(time(cell)?),
            Column::HandedIn => mark.handed_in = Some(time(cell)?),
            Column::Set => mark.set = Some(points(cell)?),
            Column::Add => mark.add = Some(signed_points(cell)?),
            Column::Comment => {
                mark.comment = Some(cell.replace("\r\n", "\n").replace(['\u{a0}', '\u{202f}'], " "))
            }
            Column::Use => mark.file = Some(cell.replace('\\', "/")),
            Column::Team => mark.team = Some(cell.to_owned()),
            Column::Manual(name) => _ = mark.manual.insert((*name).to_owned(), points(cell)?),
            Column::Other(title) => _ = mark.others.insert((*title).to_owned(), cell.to_owned()),
            Column::Untitled => {
                let error =
                    Diagnostic::new(format!("`{}` stands under no column's title", escape_line(cell)));
                return Err(
                    error.help("give the column a title, or put quotes around a cell that holds a comma")
                );
            }
        }
    }
    if mark.student.is_empty() {
        return Err(Diagnostic::new("this row names no student").help("give their id from grades.csv"));
    }
    for (name, &points) in &mark.manual {
        check_manual(name, points, mark.problem.as_deref(), problems)?;
    }
    Ok(mark)
}

fn unclear(cell: &str, meant: &str) -> Diagnostic {
    Diagnostic::new(format!("`{}` cannot be read as {meant}", escape_line(cell)))
}

fn time(cell: &str) -> Result<Timestamp> {
    parse_time(cell).map_err(|help| unclear(cell, "a time").help(help))
}

fn problem(cell: &str, problems: &[ProblemRecord]) -> Result<String> {
    let names: Vec<&str> = problems.iter().map(|problem| problem.name.as_str()).collect();
    let exact = names.iter().position(|name| *name == cell);
    match exact.or_else(|| names.iter().position(|name| squash(name::file_name(name)) == squash(cell))) {
        Some(at) => Ok(names[at].to_owned()),
        None => {
            Err(Diagnostic::new(format!("there is no problem `{}`", escape_line(cell))).suggest(cell, names))
        }
    }
}

fn points(cell: &str) -> Result<f64> {
    match signed_points(cell)? {
        ..0.0 => {
            Err(Diagnostic::new(format!("`{cell}` is below 0")).help("take points away in the column `add`"))
        }
        points => Ok(points),
    }
}

fn signed_points(cell: &str) -> Result<f64> {
    let points = parse_cell(cell, "write points such as 8, 7.5 or -2")?;
    if points.abs() > 1e9 {
        return Err(unclear(cell, "points").help("write at most a billion"));
    }
    Ok(points)
}

fn check_manual(name: &str, points: f64, problem: Option<&str>, problems: &[ProblemRecord]) -> Result<()> {
    let meant = problems.iter().filter(|assignment| problem.is_none_or(|problem| problem == assignment.name));
    let items: Vec<_> = meant.flat_map(|problem| &problem.manual).filter(|item| item.name == name).collect();
    match items[..] {
        [item] if points <= item.points => Ok(()),
        [item] => Err(Diagnostic::new(format!("`{name}` is worth at most {}", show_points(item.points)))
            .help("give a bonus in the column `add`")),
        [] => Err(Diagnostic::new(format!("this row's problem has no points for `{name}`"))
            .help("put them in a row for the problem that has")),
        _ => Err(Diagnostic::new(format!("several problems have points for `{name}`"))
            .help("say which one in the column `problem`")),
    }
}
