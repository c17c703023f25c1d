//! Changes one marker's file. A change is checked with everybody's marks first, so the files always give a grading.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::entry::{EXCUSED, Field, Spot, YES, merged_entries};
use super::read::{Column, columns, is_excuse, known_columns, prose, table_of};
use super::{Mark, Marks, MarksFolder};
use crate::grading::gradebook::{Gradebook, ProblemRecord, lock_file};
use crate::grading::name::squash;
use crate::grading::table::{self, MAX_SIZE};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::folded;
use crate::support::text::{csv_row, escape_line, pattern};
use crate::support::units::parse_cell;

/// A change of one cell. An empty value is none.
#[derive(Clone, Debug, Deserialize)]
pub struct Edit {
    pub spot: Spot,
    /// What the page showed. If the file says otherwise, it was changed elsewhere, and that is not overwritten.
    pub before: String,
    pub after: String,
}

pub struct Marker {
    pub name: String,
    out: PathBuf,
    file: PathBuf,
}

impl Marker {
    pub fn new(out: &Path, name: &str) -> Result<Self> {
        if !pattern!(r"^\w[\w .@-]{0,59}$").is_match(name) || crate::grading::name::safe(name) != name {
            let error =
                Diagnostic::new(format!("`{}` cannot be the name of a marker's file", escape_line(name)));
            return Err(error.help("give --as a name of letters and digits, such as `ada`"));
        }
        // On many disks `Ada.csv` and `ada.csv` are one file.
        let folder = MarksFolder::of(out);
        let wanted = format!("{name}.csv");
        let is_meant = |file: &PathBuf| folded(crate::support::path::file_name(file)) == folded(&wanted);
        let file = folder.files()?.into_iter().find(is_meant).unwrap_or(folder.path.join(wanted));
        Ok(Self { name: crate::support::path::stem(&file).to_owned(), out: out.to_owned(), file })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Takes all the markers' files into the gradebook. Gives this marker's rows.
    pub fn read(&self, book: &mut Gradebook) -> Result<Vec<Mark>> {
        let (marks, _) = MarksFolder::of(&self.out).read(&book.problems)?;
        self.take(&marks, book)
    }

    fn take(&self, marks: &Marks, book: &mut Gradebook) -> Result<Vec<Mark>> {
        let items = marks.rows.iter().filter(|row| row.student.is_empty()).cloned();
        let rows = items.chain(book.take_marks(marks)?);
        Ok(rows.filter(|row| row.path == self.file).collect())
    }

    /// Makes all the edits or none. When it returns, they are on the disk, and the gradebook is as the disk is.
    pub fn edit(&self, book: &mut Gradebook, edits: &[Edit]) -> Result<()> {
        // Other pages, of this marker too, wait their turn.
        let lock = lock_file(&self.out, "marks.lock")?;
        lock.lock().context("lock the marks", &self.out)?;
        let (marks, _) = MarksFolder::of(&self.out).read(&book.problems)?;
        let own = self.take(&marks, book)?;
        let Some(text) = self.edited(&own, edits, book)? else { return Ok(()) };

        let (edited, _) = Marks::parse(&text, &self.file, &book.problems)?;
        let mut changed = marks.clone();
        changed.rows.retain(|row| row.path != self.file);
        changed.rows.extend(edited.into_markers().rows);
        changed.rows.sort_by(|a, b| a.path.cmp(&b.path));
        let saved = self
            .take(&changed, book)
            .and_then(|own| check(edits, &own, book))
            .and_then(|()| self.write(&text));
        if saved.is_err() {
            book.take_marks(&marks)?;
        }
        saved
    }

    /// The file's new text, unless it says all this already.
    fn edited(&self, own: &[Mark], edits: &[Edit], book: &Gradebook) -> Result<Option<String>> {
        let values: HashMap<Spot, String> = merged_entries(own, &book.problems).into_iter().collect();
        let mut lines = HashMap::<Spot, Vec<usize>>::new();
        for row in own {
            for (spot, _) in row.entries(&book.problems) {
                lines.entry(spot).or_default().push(row.line);
            }
        }
        let names: HashMap<&str, &str> = book.students.iter().map(|it| (&*it.id, &*it.name)).collect();
        let mut draft = Draft::open(&self.file, &book.problems)?;
        for item in own.iter().filter(|row| row.student.is_empty()) {
            draft.items.insert(item.rubric.clone(), draft.row_at(item.line));
        }
        for Edit { spot, before, after } in edits {
            let value = values.get(spot).map_or("", String::as_str);
            if is_same(spot.field, value, after) {
                continue;
            } else if !is_same(spot.field, value, before) {
                return Err(Diagnostic::new("this was changed elsewhere meanwhile, perhaps in another tab"));
            }
            let lines = lines.get(spot).map_or(&[][..], Vec::as_slice);
            draft.put(spot, lines, &typed(after), names.get(&*spot.student).copied());
        }
        Ok(draft.text())
    }

    fn write(&self, text: &str) -> Result<()> {
        if text.len() as u64 >= MAX_SIZE.0 {
            return Err(Diagnostic::new(format!("the marks would be larger than {MAX_SIZE}")).at(&self.file));
        }
        let folder = MarksFolder::of(&self.out).path;
        std::fs::create_dir_all(&folder).context("make the folder", &folder)?;
        // Excel takes a file for UTF-8 only by this mark.
        let start = if text.is_ascii() { "" } else { "\u{feff}" };
        atomic::write_file(&self.file, |file| write!(file, "{start}{text}"))
    }
}

/// Whether the file, read again, gives what was meant, and whether that counts.
fn check(edits: &[Edit], own: &[Mark], book: &Gradebook) -> Result<()> {
    let values: HashMap<Spot, String> = merged_entries(own, &book.problems).into_iter().collect();
    for Edit { spot, after, .. } in edits {
        if !is_same(spot.field, values.get(spot).map_or("", String::as_str), after) {
            return Err(Diagnostic::new("the marks cannot hold this as it was given"));
        }
        let is_added =
            |row: &&Mark| row.student == spot.student && row.problem == spot.problem && row.add.is_some();
        if spot.field == Field::Add
            && let Some(student) = book.students.iter().find(|student| student.id == spot.student)
            && own.iter().filter(is_added).any(|row| !student.marks.contains(row))
        {
            return Err(Diagnostic::new(
                "another marker has given just these points, and they count only once",
            ));
        }
    }
    Ok(())
}

/// What a cell can hold of a text.
fn typed(text: &str) -> String {
    let text = prose(text).replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "");
    pattern!(r"^['\s]+([-=+@])").replace(text.trim(), "$1").into_owned()
}

/// Whether two values of a field mean the same, as `7,50` and `7.5` do.
fn is_same(field: Field, one: &str, other: &str) -> bool {
    let meaning = |text: &str| match (field, typed(text)) {
        (Field::Set, text) if is_excuse(&text) => EXCUSED.to_owned(),
        (Field::Manual | Field::Set | Field::Add | Field::DaysLate, text) => text
            .parse()
            .or_else(|_| parse_cell(&text, ""))
            .map_or(text, |number: f64| (number + 0.0).to_string()),
        (_, text) => text,
    };
    meaning(one) == meaning(other)
}

/// A marker's file as cells. Those that no edit touches stay as they are, for the marker may have typed them.
struct Draft<'a> {
    problems: &'a [ProblemRecord],
    /// What stands above the header.
    preamble: String,
    separator: u8,
    header: Vec<String>,
    rows: Vec<Row>,
    /// By the name of an item of the rubric, the row that defines it.
    items: HashMap<Option<String>, usize>,
}

#[derive(Default)]
struct Row {
    /// In the file as it was read, or 0.
    line: usize,
    cells: Vec<String>,
    is_edited: bool,
}

impl<'a> Draft<'a> {
    fn open(file: &Path, problems: &'a [ProblemRecord]) -> Result<Self> {
        let text =
            if file.exists() { table::read(file, &mut Vec::new())?.text } else { "student,name".to_owned() };
        let table = table_of(&text)?;
        let header = &table.records[0];
        // Columns are known by their exact titles from here on.
        let known = known_columns(problems);
        let mut titles = header.cells.clone();
        for (title, column) in titles.iter_mut().zip(columns(header, problems)?.0) {
            if let Some((exact, _)) = known.iter().find(|(_, other)| *other == column) {
                title.clone_from(exact);
            }
        }
        let preamble = text[..header.start()].to_owned();
        let records = table.records.iter().filter(|record| record.cells != header.cells);
        let rows =
            records.map(|it| Row { line: it.line, cells: it.cells.clone(), is_edited: false }).collect();
        Ok(Self {
            problems,
            preamble,
            separator: table.separator,
            header: titles,
            rows,
            items: HashMap::new(),
        })
    }

    fn row_at(&self, line: usize) -> usize {
        self.rows.partition_point(|row| row.line != 0 && row.line < line)
    }

    /// Puts the value in place of the spot's cells, which stand on these lines.
    fn put(&mut self, spot: &Spot, lines: &[usize], value: &str, student_name: Option<&str>) {
        let name = spot.name.as_deref().unwrap_or_default();
        let (column, value) = match spot.field {
            Field::Manual => (Column::Manual(name), value.to_owned()),
            Field::Set => (Column::Set, value.to_owned()),
            Field::Add => (Column::Add, value.to_owned()),
            Field::DaysLate => (Column::DaysLate, value.to_owned()),
            Field::Comment => (Column::Comment, as_text(value)),
            Field::Private => (Column::Private, as_text(value)),
            Field::Use => (Column::Use, as_text(value)),
            Field::Checked => (Column::Checked, if value.is_empty() { "" } else { YES }.to_owned()),
            Field::Rubric => (Column::Rubric, if value.is_empty() { String::new() } else { as_text(name) }),
        };
        for &line in lines {
            self.set(self.row_at(line), column, "");
        }
        if !value.is_empty() {
            let row = match lines.first() {
                Some(&line) => self.row_at(line),
                None => self.row_for(spot, student_name),
            };
            self.set(row, column, &value);
        }
    }

    /// An item has one row. Each thing that a student is given has its own, so that it is the same row in a copy of
    /// the file whatever they are given later.
    fn row_for(&mut self, spot: &Spot, student_name: Option<&str>) -> usize {
        let row = self.rows.len();
        if spot.student.is_empty() && *self.items.entry(spot.name.clone()).or_insert(row) != row {
            return self.items[&spot.name];
        }
        self.rows.push(Row::default());
        let named = match spot.field {
            _ if spot.student.is_empty() => Some(Column::Rubric),
            Field::Private | Field::Checked => Some(Column::Pair),
            _ => None,
        };
        let line = spot.line.map(|line| line.to_string());
        let cells = [
            (Some(Column::Student), Some(&spot.student)),
            (Some(Column::Problem), spot.problem.as_ref()),
            (named, spot.name.as_ref()),
            (Some(Column::File), spot.file.as_ref()),
            (Some(Column::Line), line.as_ref()),
        ];
        for (column, value) in cells.into_iter().filter_map(|(column, value)| column.zip(value)) {
            self.set(row, column, &as_text(value));
        }
        if let Some((at, name)) = self.name_column().zip(student_name) {
            self.rows[row].put(at, &as_text(&escape_line(name)));
        }
        row
    }

    /// The column that only helps whoever reads the file.
    fn name_column(&self) -> Option<usize> {
        let is_points =
            self.problems.iter().flat_map(|it| &it.manual).any(|item| squash(&item.name) == "name");
        self.header.iter().position(|title| squash(title) == "name").filter(|_| !is_points)
    }

    fn title(&self, column: Column) -> Option<String> {
        known_columns(self.problems).into_iter().find(|(_, known)| *known == column).map(|(title, _)| title)
    }

    fn set(&mut self, row: usize, column: Column, value: &str) {
        let Some(title) = self.title(column) else { return };
        let at = self.header.iter().position(|other| *other == title).unwrap_or(self.header.len());
        if at == self.header.len() {
            self.header.push(title);
        }
        self.rows[row].put(at, value);
    }

    /// Without the rows that edits have emptied. None if there was no edit.
    fn text(self) -> Option<String> {
        let place_of =
            |column| self.header.iter().position(|title| Some(title) == self.title(column).as_ref());
        let [student, rubric] = [Column::Student, Column::Rubric].map(place_of);
        let keys = [Column::Student, Column::Problem, Column::File, Column::Line, Column::Pair].map(place_of);
        let name = self.name_column();
        let mut text = format!("{}{}\n", self.preamble, csv_row(&self.header, self.separator));
        for row in &self.rows {
            let is_item = student.and_then(|at| row.cells.get(at)).is_none_or(|cell| cell.trim().is_empty());
            let is_key = |at| keys.contains(&at) || at == name || (is_item && at == rubric);
            let mut cells = row.cells.iter().enumerate();
            if !row.is_edited || cells.any(|(at, cell)| !cell.trim().is_empty() && !is_key(Some(at))) {
                let mut cells = row.cells.clone();
                cells.resize(self.header.len(), String::new());
                text += &(csv_row(&cells, self.separator) + "\n");
            }
        }
        self.rows.iter().any(|row| row.is_edited).then_some(text)
    }
}

impl Row {
    fn put(&mut self, at: usize, value: &str) {
        self.cells.resize(self.cells.len().max(at + 1), String::new());
        value.clone_into(&mut self.cells[at]);
        self.is_edited = true;
    }
}

/// The quote keeps a spreadsheet from taking the cell for a formula, and is dropped when it is read.
fn as_text(text: &str) -> String {
    if text.starts_with(['-', '=', '+', '@']) { format!("'{text}") } else { text.to_owned() }
}
