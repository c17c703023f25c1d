//! Reads the marks as spreadsheets save them. A cell that could mean two things is an error, never a guess.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::folder::csv_files;
use super::{Mark, Marks};
use crate::grading::gradebook::ProblemRecord;
use crate::grading::name::{self, squash};
use crate::grading::table::{self, Record, Table};
use crate::grading::time::parse_time;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::text::{escape_line, pattern};
use crate::support::units::{parse_cell, show_points};

const COLUMNS: [(&str, Column); 16] = [
    ("student", Column::Student),
    ("problem", Column::Problem),
    ("due", Column::Due),
    ("handed_in", Column::HandedIn),
    ("days_late", Column::DaysLate),
    ("set", Column::Set),
    ("add", Column::Add),
    ("comment", Column::Comment),
    ("file", Column::File),
    ("line", Column::Line),
    ("rubric", Column::Rubric),
    ("private", Column::Private),
    ("pair", Column::Pair),
    ("checked", Column::Checked),
    ("use", Column::Use),
    ("team", Column::Team),
];
/// Many an ordinary word is one letter from these, so none is taken for their misspelling.
const COMMON_WORDS: [Column; 4] = [Column::File, Column::Line, Column::Pair, Column::Checked];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column<'a> {
    Student,
    Problem,
    Due,
    HandedIn,
    DaysLate,
    Set,
    Add,
    Comment,
    File,
    Line,
    Rubric,
    Private,
    Pair,
    Checked,
    Use,
    Team,
    Manual(&'a str),
    /// One that the teacher keeps for themselves.
    Other(&'a str),
    Untitled,
}

/// The columns that have an effect, by title. One of ours gives way to points of the same name that are given by hand.
pub(super) fn known_columns(problems: &[ProblemRecord]) -> Vec<(String, Column<'_>)> {
    let manual = problems.iter().flat_map(|problem| &problem.manual);
    let mut known: Vec<_> = manual.map(|item| (item.name.clone(), Column::Manual(&item.name))).collect();
    for (name, column) in COLUMNS {
        let is_taken = known.iter().any(|(title, _)| title == name);
        known.push((if is_taken { format!("judge {name}") } else { name.to_owned() }, column));
    }
    known
}

impl Marks {
    /// Checks all that does not depend on the class, and gives warnings too.
    pub fn read(path: &Path, problems: &[ProblemRecord]) -> Result<(Self, Vec<Diagnostic>)> {
        let mut warnings = Vec::new();
        let text = table::read(path, &mut warnings)?.text;
        let (marks, unused_columns) = Self::parse(&text, path, problems)?;
        Ok((marks, [warnings, unused_columns].concat()))
    }

    /// Each path is a file, or a folder of CSV files. A file that is named twice is read once.
    pub fn read_all(paths: &[PathBuf], problems: &[ProblemRecord]) -> Result<(Self, Vec<Diagnostic>)> {
        let mut all = Self::default();
        let mut warnings = Vec::new();
        let mut seen = Vec::new();
        for path in paths {
            let files = if path.is_dir() { csv_files(path)? } else { vec![path.clone()] };
            if files.is_empty() {
                warnings.push(Diagnostic::new("this folder of marks holds no CSV file").at(path));
            }
            for file in files {
                let real = file.real().unwrap_or(file.clone());
                if !seen.contains(&real) {
                    seen.push(real);
                    let (marks, more) = Self::read(&file, problems)?;
                    all.rows.extend(marks.rows);
                    warnings.extend(more);
                }
            }
        }
        Ok((all, warnings))
    }

    /// `text` is what the file at `path` holds, or is about to.
    pub(super) fn parse(
        text: &str,
        path: &Path,
        problems: &[ProblemRecord],
    ) -> Result<(Self, Vec<Diagnostic>)> {
        let (mut rows, warnings) = rows(text, problems).map_err(|error| error.at(path))?;
        for row in &mut rows {
            row.source = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            row.path = path.to_owned();
        }
        Ok((Self { rows }, warnings.into_iter().map(|warning| warning.at(path)).collect()))
    }
}

fn rows(text: &str, problems: &[ProblemRecord]) -> Result<(Vec<Mark>, Vec<Diagnostic>)> {
    let table = table_of(text)?;
    let header = &table.records[0];
    let (columns, warnings) = columns(header, problems).map_err(|error| header.locate(error))?;
    let mut rows = Vec::new();
    // Files that were joined have the header several times.
    for record in table.records.iter().filter(|record| record.cells != header.cells) {
        rows.push(row(record, &columns, problems).map_err(|error| record.locate(error))?);
    }
    Ok((rows, warnings.into_iter().map(|warning| header.locate(warning)).collect()))
}

pub(super) fn table_of(text: &str) -> Result<Table> {
    let Some((table, ())) = Table::parse(text, find_header)? else {
        let error = Diagnostic::new("the marks have no column `student`")
            .help("start with a header such as `student,add,comment`");
        return Err(Diagnostic { position: Some((1, 1)), ..error });
    };
    Ok(table)
}

fn find_header(records: &[Record]) -> Option<(usize, ())> {
    Some((records.iter().position(|record| record.column("student").is_some())?, ()))
}

pub(super) fn columns<'a>(
    header: &'a Record,
    problems: &'a [ProblemRecord],
) -> Result<(Vec<Column<'a>>, Vec<Diagnostic>)> {
    let known = known_columns(problems);
    let mut columns = Vec::new();
    let mut warnings = Vec::new();
    for title in header.texts() {
        let exact = known.iter().find(|(name, _)| name == title);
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
            let mut telling = known.iter().filter(|(_, column)| !COMMON_WORDS.contains(column));
            if let Some((meant, _)) = telling.find(|(name, _)| is_near(name)) {
                return Err(unknown.help(format!("did you mean `{meant}`?")));
            }
            warnings.push(unknown.suggest(title, known.iter().map(|(name, _)| name.as_str())));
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
            Column::DaysLate => mark.days_late = Some(count(cell, 0, "a number of days")?),
            Column::Set if is_excuse(cell) => mark.excused = true,
            Column::Set => mark.set = Some(points(cell)?),
            Column::Add => mark.add = Some(signed_points(cell)?),
            Column::Comment => mark.comment = Some(prose(cell)),
            Column::File => mark.place.file = Some(cell.replace('\\', "/")),
            Column::Line => mark.place.line = Some(count(cell, 1, "a line's number")? as usize),
            Column::Rubric => mark.rubric = Some(cell.to_owned()),
            Column::Private => mark.private = Some(prose(cell)),
            Column::Pair => mark.pair = Some(cell.to_owned()),
            Column::Checked => mark.checked = !["no", "n", "false", "0"].contains(&&*squash(cell)),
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
        check_item(&mark)?;
    }
    if mark.excused && mark.problem.is_some() && problems.len() > 1 {
        let error = Diagnostic::new("`EX` excuses a student from the whole assignment");
        return Err(error.help("leave `problem` empty, or `set` the points of that problem"));
    }
    for (name, &points) in &mark.manual {
        check_manual(name, points, mark.problem.as_deref(), problems)?;
    }
    Ok(mark)
}

/// A row with no student defines an item of the rubric, and says nothing else.
fn check_item(row: &Mark) -> Result<()> {
    if row.rubric.is_none() {
        return Err(Diagnostic::new("this row names no student").help("give their id from grades.csv"));
    }
    if !(Mark { rubric: None, add: None, comment: None, private: None, ..row.clone() }).is_blank() {
        let error = Diagnostic::new("an item of the rubric has only an `add`, a `comment` and a `problem`");
        return Err(error.help("name the student, or empty the other cells"));
    }
    Ok(())
}

pub(super) fn is_excuse(cell: &str) -> bool {
    ["ex", "excused"].contains(&&*cell.to_lowercase())
}

pub(super) fn prose(cell: &str) -> String {
    cell.replace("\r\n", "\n").replace(['\u{a0}', '\u{202f}'], " ")
}

/// A whole number, which a spreadsheet may have given decimals.
fn count(cell: &str, least: u32, meant: &str) -> Result<u32> {
    let usage = format!("write a whole number, {least} or more");
    match parse_cell(cell, &usage)? {
        number if number.fract() == 0.0 && (f64::from(least)..1e9).contains(&number) => Ok(number as u32),
        _ => Err(unclear(cell, meant).help(usage)),
    }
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
