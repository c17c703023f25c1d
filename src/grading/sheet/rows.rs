//! The students of a sheet, and what their rows say of their work.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::form::{Sheet, fault, has_maximum_in_title};
use crate::grading::gradebook::Platform;
use crate::grading::name::squash;
use crate::grading::roster::Identity;
use crate::grading::table::Record;
use crate::grading::time::parse_cell;
use crate::support::diagnostic::Result;
use crate::support::text::{escape_line, pattern};

/// Headers, squashed, of columns that tell students apart. The first that a sheet has gives its key.
const IDS: [&str; 15] = [
    "id",
    "orgdefinedid",
    "username",
    "githubusername",
    "studentid",
    "sid",
    "idnumber",
    "sisuserid",
    "sisloginid",
    "login",
    "identifier",
    "studentrepositoryname",
    "email",
    "emailaddress",
    "student",
];
const NAMES: [&str; 5] = ["name", "fullname", "studentname", "student", "rosteridentifier"];
const TEAMS: [&str; 5] = ["group", "groupname", "team", "teamname", "studentrepositoryname"];
const TIMES: [&str; 2] = ["lastmodifiedsubmission", "submissiontimestamp"];

/// A student's row.
pub struct SheetRow {
    pub record: usize,
    /// No other row has it.
    pub key: String,
    pub name: String,
    pub ids: Vec<String>,
}

impl SheetRow {
    pub fn has_name(&self) -> bool {
        self.name != self.key
    }

    pub fn identity(&self) -> Identity {
        Identity { name: self.name.clone(), ids: self.ids.clone(), sheet_row: Some(self.key.clone()) }
    }
}

impl Sheet<'_> {
    /// When the platform took the work, where the sheet says so in English.
    pub fn handed_in(&self, row: &SheetRow) -> Option<Timestamp> {
        parse_cell(self.time_cell(row)?).ok()
    }

    pub fn extension(&self, row: &SheetRow) -> Option<Timestamp> {
        parse_cell(self.extension_cell(row)?).ok()
    }

    /// Fails if a time cannot be read. Where there is a deadline, passing over one would change who is late.
    pub fn check_times(&self) -> Result<()> {
        for row in &self.rows {
            for cell in [self.time_cell(row), self.extension_cell(row)].into_iter().flatten() {
                if !matches!(cell, "" | "-")
                    && let Err(help) = parse_cell(cell)
                {
                    let what = format!("`{}` cannot be read as a time", escape_line(cell.trim()));
                    return Err(fault(&self.records[row.record], &what).help(help));
                }
            }
        }
        Ok(())
    }

    fn time_cell(&self, row: &SheetRow) -> Option<&str> {
        let column = TIMES.iter().find_map(|title| self.header().column(title))?;
        Some(self.records[row.record].cell(column))
    }

    /// Moodle notes an extension in the status, or in a column of its own.
    fn extension_cell(&self, row: &SheetRow) -> Option<&str> {
        let record = &self.records[row.record];
        let note = pattern!(r"Extension granted until:?(.+?\d:\d\d(\s*[AaPp][Mm])?)");
        if let Some(parts) = record.texts().find_map(|cell| note.captures(cell)) {
            return Some(parts.get(1)?.as_str());
        }
        let column = self.header().texts().position(|title| title.starts_with("Extension"))?;
        Some(record.cell(column))
    }

    /// The cells that may name the student's team. Moodle's title for it is translated, but comes before the grade.
    pub fn teams(&self, row: &SheetRow) -> impl Iterator<Item = &str> {
        let record = &self.records[row.record];
        let may_be_group = |at: &usize| self.platform == Platform::Moodle && (2..self.column).contains(at);
        let is_titled = |at: &usize| TEAMS.contains(&&*squash(self.header().cell(*at)));
        (0..record.cells.len()).filter(move |at| may_be_group(at) || is_titled(at)).map(|at| record.cell(at))
    }
}

pub fn is_identity(title: &str) -> bool {
    IDS.iter().chain(&NAMES).chain(&["firstname", "lastname"]).any(|known| *known == squash(title))
}

/// Moodle's identifier is a translated word and a number.
pub fn participant(cell: &str) -> Option<&str> {
    Some(pattern!(r"^\D*[^\d\s]\s*(\d+)$").captures(cell)?.get(1)?.as_str())
}

/// Blackboard's titles are translated, but its sheets start with the last name, the first name and the login.
fn is_by_place(header: &Record, platform: Platform) -> bool {
    let has_three_before_grades = header.texts().position(has_maximum_in_title).is_some_and(|at| at > 2);
    platform == Platform::Blackboard && has_three_before_grades && header.column("username").is_none()
}

fn id_columns(header: &Record, platform: Platform) -> Vec<usize> {
    let login = is_by_place(header, platform).then_some(2);
    login.into_iter().chain(IDS.iter().filter_map(|title| header.column(title))).collect()
}

/// With what stands between the parts of a name.
fn name_columns(header: &Record, platform: Platform) -> (Vec<usize>, &'static str) {
    let whole = NAMES.iter().find_map(|title| header.column(title));
    let parts: Vec<usize> =
        ["firstname", "lastname"].iter().filter_map(|title| header.column(title)).collect();
    let is_second_free = !is_identity(header.cell(1)) && squash(header.cell(1)) != "status";
    match (platform, whole, &parts[..]) {
        (_, Some(at), _) => (vec![at], ""),
        (Platform::Canvas, _, &[first, last]) => (vec![last, first], ", "),
        (Platform::Canvas, ..) => (vec![0], ""),
        (Platform::Moodle, ..) if is_second_free => (vec![1], ""),
        (_, _, []) if is_by_place(header, platform) => (vec![1, 0], " "),
        _ => (parts, " "),
    }
}

/// The column with the number by which Moodle or Canvas knows a student. Other sheets have none.
fn platform_column(header: &Record, platform: Platform) -> Option<usize> {
    match platform {
        Platform::Moodle => Some(header.column("identifier").unwrap_or(0)),
        Platform::Canvas => header.column("id"),
        _ => None,
    }
}

fn platform_id(cell: &str, platform: Platform) -> Option<&str> {
    if platform == Platform::Moodle { participant(cell) } else { Some(cell).filter(|id| !id.is_empty()) }
}

/// A data tool may have saved 101 as 101.0.
fn without_decimals(id: &str) -> String {
    id.strip_suffix(".0").filter(|id| id.parse::<u64>().is_ok()).unwrap_or(id).to_owned()
}

pub fn rows(records: &[Record], platform: Platform, points_row: Option<usize>) -> Result<Vec<SheetRow>> {
    let header = &records[0];
    let id_columns = id_columns(header, platform);
    let (name_columns, joint) = name_columns(header, platform);
    let own_column = platform_column(header, platform);
    let mut rows = Vec::new();
    let mut lines = BTreeMap::new();
    for (at, record) in records.iter().enumerate() {
        let parts = name_columns.iter().map(|&column| record.cell(column));
        let name = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(joint);
        let own_id = own_column.and_then(|column| platform_id(record.cell(column), platform));
        // Canvas has rows about the columns, and a made-up student for previews.
        let is_nobody = match platform {
            Platform::Canvas => own_id.is_none() || name == "Student, Test",
            Platform::Moodle => own_id.is_none(),
            _ => false,
        };
        if is_nobody || Some(at) == points_row || record.cells == header.cells {
            continue;
        }
        let mut ids = Vec::from_iter(own_id);
        ids.extend(id_columns.iter().map(|&column| record.cell(column).trim_start_matches('#')));
        ids.extend(record.texts().filter(|cell| pattern!(r"^[^@\s]+@[^@\s]+$").is_match(cell)));
        let ids: Vec<String> = ids.into_iter().filter(|id| !id.is_empty()).map(without_decimals).collect();
        let key = ids.first().unwrap_or(&name).clone();
        if key.is_empty() {
            continue;
        }
        if pattern!(r"^\d[.,]\d+E\+\d+$").is_match(&key) {
            let error = fault(record, &format!("a spreadsheet has rounded the id to {key}"));
            return Err(error.help("export the sheet again"));
        }
        if let Some(line) = lines.insert(key.clone(), record.line) {
            let error = fault(record, &format!("`{key}` is also on line {line}"));
            return Err(error.help("keep one row for each student"));
        }
        let name = if name.is_empty() { key.clone() } else { name };
        rows.push(SheetRow { record: at, key, name, ids });
    }
    if rows.is_empty() {
        let error = fault(header, "there are no students under this header");
        return Err(error.help("export the sheet again, with the whole class"));
    }
    Ok(rows)
}
