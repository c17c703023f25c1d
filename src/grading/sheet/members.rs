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
pub struct Member {
    pub record: usize,
    /// No other row has it.
    pub key: String,
    pub name: String,
    pub ids: Vec<String>,
}

impl Member {
    pub fn has_name(&self) -> bool {
        self.name != self.key
    }

    pub fn identity(&self) -> Identity {
        Identity { name: self.name.clone(), ids: self.ids.clone(), sheet_row: Some(self.key.clone()) }
    }
}

impl Sheet<'_> {
    /// When the platform took the work, where the sheet says so in English.
    pub fn handed_in(&self, member: &Member) -> Option<Timestamp> {
        parse_cell(self.time_cell(member)?).ok()
    }

    pub fn extension(&self, member: &Member) -> Option<Timestamp> {
        parse_cell(self.extension_cell(member)?).ok()
    }

    /// Fails if a time cannot be read. Where there is a deadline, passing over one would change who is late.
    pub fn check_times(&self) -> Result<()> {
        for member in &self.members {
            for cell in [self.time_cell(member), self.extension_cell(member)].into_iter().flatten() {
                if !matches!(cell, "" | "-")
                    && let Err(help) = parse_cell(cell)
                {
                    let what = format!("`{}` cannot be read as a time", escape_line(cell.trim()));
                    return Err(fault(&self.records[member.record], &what).help(help));
                }
            }
        }
        Ok(())
    }

    fn time_cell(&self, member: &Member) -> Option<&str> {
        let column = TIMES.iter().find_map(|title| self.header().column(title))?;
        Some(self.records[member.record].cell(column))
    }

    /// Moodle notes an extension in the status, or in a column of its own.
    fn extension_cell(&self, member: &Member) -> Option<&str> {
        let record = &self.records[member.record];
        let note = pattern!(r"Extension granted until:?(.+?\d:\d\d(\s*[AaPp][Mm])?)");
        if let Some(parts) = record.texts().find_map(|cell| note.captures(cell)) {
            return Some(parts.get(1)?.as_str());
        }
        let column = self.header().texts().position(|title| title.starts_with("Extension"))?;
        Some(record.cell(column))
    }

    /// The cells that may name the member's team. Moodle's title for it is translated, but comes before the grade.
    pub fn teams(&self, member: &Member) -> impl Iterator<Item = &str> {
        let record = &self.records[member.record];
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

pub fn members(records: &[Record], platform: Platform, points_row: Option<usize>) -> Result<Vec<Member>> {
    let header = &records[0];
    let id_columns = id_columns(header, platform);
    let (name_columns, joint) = name_columns(header, platform);
    let mut members = Vec::new();
    let mut lines = BTreeMap::new();
    for (at, record) in records.iter().enumerate().skip(1).filter(|&(at, _)| Some(at) != points_row) {
        let name = name_columns
            .iter()
            .map(|&at| record.cell(at))
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(joint);
        let own = match platform {
            Platform::Moodle => Some(participant(record.cell(header.column("identifier").unwrap_or(0)))),
            Platform::Canvas => {
                Some(header.column("id").map(|at| record.cell(at)).filter(|id| !id.is_empty()))
            }
            _ => None,
        };
        // Canvas has rows about the columns, and a made-up student for previews.
        if own == Some(None)
            || (platform == Platform::Canvas && name == "Student, Test")
            || record.cells == header.cells
        {
            continue;
        }
        let listed = id_columns.iter().map(|&at| record.cell(at).trim_start_matches('#'));
        let addresses = record.texts().filter(|cell| pattern!(r"^[^@\s]+@[^@\s]+$").is_match(cell));
        let ids: Vec<String> = own
            .flatten()
            .into_iter()
            .chain(listed)
            .chain(addresses)
            .filter(|id| !id.is_empty())
            // A data tool may have saved 101 as 101.0.
            .map(|id| id.strip_suffix(".0").filter(|id| id.parse::<u64>().is_ok()).unwrap_or(id).to_owned())
            .collect();
        let key = ids.first().unwrap_or(&name).clone();
        if pattern!(r"^\d[.,]\d+E\+\d+$").is_match(&key) {
            return Err(fault(record, &format!("a spreadsheet has rounded the id to {key}"))
                .help("export the sheet again"));
        }
        if !key.is_empty() {
            if let Some(line) = lines.insert(key.clone(), record.line) {
                return Err(fault(record, &format!("`{key}` is also on line {line}"))
                    .help("keep one row for each student"));
            }
            members.push(Member {
                record: at,
                name: if name.is_empty() { key.clone() } else { name },
                key,
                ids,
            });
        }
    }
    if members.is_empty() {
        return Err(fault(header, "there are no students under this header")
            .help("export the sheet again, with the whole class"));
    }
    Ok(members)
}
