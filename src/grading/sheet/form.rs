//! Understands the teacher's sheet: whose it is, who is in it, and where the grade goes.

use std::collections::BTreeMap;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use super::table::{self, Record, number};
use crate::grading::gradebook::{Assignment, Original, Platform, SheetSettings};
use crate::grading::name::squash;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::pattern;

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
const NAMES: [&str; 4] = ["name", "fullname", "studentname", "student"];
const POINTS_GRADE: &str = " Points Grade";

pub struct Sheet<'a> {
    pub original: &'a Original,
    pub platform: Platform,
    pub separator: u8,
    /// The header, and the rows under it.
    pub records: Vec<Record>,
    pub members: Vec<Member>,
    pub column: usize,
    /// The header of the grades' column, if it is to be added.
    pub new_title: Option<String>,
    /// Canvas's row of maximum points.
    pub points_row: Option<usize>,
    /// The sheet's own maximum.
    pub maximum: Option<f64>,
}

/// A student's row.
pub struct Member {
    pub record: usize,
    /// No other row has it.
    pub key: String,
    pub name: String,
    pub ids: Vec<String>,
}

impl<'a> Sheet<'a> {
    /// None when there is no sheet.
    pub fn of(settings: &'a SheetSettings, problems: &[Assignment]) -> Result<Option<Self>> {
        let Some(original) = &settings.original else { return Ok(None) };
        let readings = table::SEPARATORS.into_iter().rev().filter_map(|separator| {
            let mut records = table::parse(&original.text, separator);
            let (header, platform) = find_header(&records)?;
            Some((platform, separator, records.split_off(header)))
        });
        let Some((platform, separator, records)) =
            readings.max_by_key(|(_, _, records)| records[0].cells.len())
        else {
            return Err(Diagnostic::new("no row of this sheet is a header that says who the students are").help(
                "use the CSV that Canvas, Moodle or Brightspace exports, or name a column ID, Username, Email or Name",
            ));
        };
        if let Some(record) = records.iter().find(|record| record.has_open_quote(&original.text)) {
            return Err(fault(record, "a quote is opened and never closed")
                .help("close it, or export the sheet again"));
        }
        let points_row = points_row(&records).filter(|_| platform == Platform::Canvas);
        let members = members(&records, platform, points_row)?;
        let mut sheet = Self {
            original,
            platform,
            separator,
            records,
            members,
            column: 0,
            new_title: None,
            points_row,
            maximum: None,
        };
        sheet.choose_column(settings.column.as_deref(), problems)?;
        sheet.find_maximum(settings.points)?;
        Ok(Some(sheet))
    }

    pub fn header(&self) -> &Record {
        &self.records[0]
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.members.iter().map(move |member| self.records[member.record].cell(column))
    }

    /// When Moodle took the work, where the worksheet is in English.
    pub fn handed_in(&self, member: &Member) -> Option<Timestamp> {
        let column = self.header().texts().position(|cell| cell == "Last modified (submission)")?;
        let time = DateTime::strptime("%A, %d %B %Y, %I:%M %p", self.records[member.record].cell(column));
        TimeZone::system().to_timestamp(time.ok()?).ok()
    }

    /// Whether numbers are written `7,5`.
    pub fn has_decimal_comma(&self) -> bool {
        let numbers = self.records[1..]
            .iter()
            .flat_map(Record::texts)
            .filter(|cell| pattern!(r"^\d+[.,]\d+$").is_match(cell));
        let (commas, points): (Vec<_>, Vec<_>) = numbers.partition(|cell| cell.contains(','));
        commas.len() > points.len() || (points.is_empty() && self.separator == b';')
    }

    /// The columns that the platform takes grades from.
    fn grade_columns(&self) -> Vec<usize> {
        let header = self.header();
        let all = 0..header.cells.len();
        match self.platform {
            Platform::Canvas => {
                all.filter(|&at| pattern!(r"[(（]\d+[)）]$").is_match(header.cell(at))).collect()
            }
            Platform::Brightspace => all.filter(|&at| header.cell(at).contains(POINTS_GRADE)).collect(),
            Platform::Blackboard => all.filter(|&at| header.cell(at).contains("[Total Pts")).collect(),
            // Its headers are translated, but the grade always stands before the maximum, which all rows share.
            Platform::Moodle => {
                let is_maximum = |at| {
                    self.cells(at).all(|cell| number(cell).is_some() && Some(cell) == self.cells(at).next())
                };
                let by_place = || all.clone().rev().find(|&at| at > 0 && is_maximum(at + 1));
                all.clone()
                    .find(|&at| squash(header.cell(at)) == "grade")
                    .or_else(by_place)
                    .into_iter()
                    .collect()
            }
            _ => {
                all.filter(|&at| ["grade", "score", "points"].contains(&&*squash(header.cell(at)))).collect()
            }
        }
    }

    fn choose_column(&mut self, wanted: Option<&str>, problems: &[Assignment]) -> Result<()> {
        let (header, graded) = (self.header(), self.grade_columns());
        let title = |at: usize| {
            pattern!(r"([(（]\d+[)）]| Points Grade.*| \[Total Pts.*)$").replace(header.cell(at), "")
        };
        let default = problems.iter().map(|problem| problem.name.as_str()).collect::<Vec<_>>().join(", ");
        let name = wanted.unwrap_or(&default).trim();
        let all = 0..header.cells.len();
        let mut found: Vec<usize> = all.clone().filter(|&at| header.cell(at) == name).collect();
        if found.is_empty() {
            found =
                all.filter(|&at| squash(&title(at)) == squash(name) && !squash(name).is_empty()).collect();
        }
        if found.is_empty() && wanted.is_none() {
            found.clone_from(&graded);
        }
        let titles = |columns: &[usize]| {
            columns.iter().map(|&at| format!("`{}`", header.cell(at))).collect::<Vec<_>>().join(", ")
        };
        match found[..] {
            [at] if self.members.iter().any(|member| self.records[member.record].cell(at) == member.name)
                || is_identity(header.cell(at)) =>
            {
                return Err(fault(header, &format!("{} says who the students are", titles(&found)))
                    .help("give the grades' column with --column"));
            }
            [at] => self.column = at,
            [] if self.platform == Platform::Moodle => {
                let error =
                    fault(header, &format!("this worksheet has no column `{}`", wanted.unwrap_or("Grade")));
                return Err(error.help(format!(
                    "give --column one of {}",
                    titles(&(1..header.cells.len()).collect::<Vec<_>>())
                )));
            }
            [] => {
                let widest = self.records.iter().map(|record| record.cells.len()).max().unwrap_or(0);
                let column =
                    header.texts().position(|cell| squash(cell) == "endoflineindicator").unwrap_or(widest);
                let is_bare = self.platform == Platform::Brightspace && !name.contains(POINTS_GRADE);
                let suffix = if is_bare { POINTS_GRADE } else { "" };
                self.column = column;
                self.new_title = Some(format!("{name}{suffix}"));
            }
            _ => {
                let error = fault(header, "several columns could take the grades");
                return Err(error.help(format!("give --column one of {}, or a new name", titles(&found))));
            }
        }
        if self.new_title.as_ref().is_some_and(|title| table::encode(title, self.original).is_none()) {
            let error = Diagnostic::new(format!(
                "the sheet's encoding, {}, cannot spell `{name}`",
                self.original.encoding
            ));
            return Err(error.help("save the sheet as UTF-8, or give another --column"));
        }
        Ok(())
    }

    fn find_maximum(&mut self, points: Option<f64>) -> Result<()> {
        let in_title =
            pattern!(r"(?:MaxPoints:|Total Pts:) *(\d[\d.,]*)").captures(self.header().cell(self.column));
        let (record, stated) = match (self.platform, self.points_row) {
            _ if self.new_title.is_some() => return Ok(()),
            (Platform::Moodle, _) => {
                let record = &self.records[self.members[0].record];
                let named = self.header().texts().position(|cell| squash(cell) == "maximumgrade");
                let cell = record.cell(named.unwrap_or(self.column + 1));
                (record, if pattern!(r"^\d[\d.,]*$").is_match(cell) { cell } else { "" })
            }
            (_, Some(row)) => (&self.records[row], self.records[row].cell(self.column)),
            _ => (self.header(), in_title.and_then(|parts| parts.get(1)).map_or("", |part| part.as_str())),
        };
        let maximum = number(stated).filter(|&maximum| maximum > 0.0);
        match (maximum, points) {
            (None, None) if !stated.is_empty() => {
                Err(fault(record, &format!("it is not clear what the maximum grade `{stated}` means"))
                    .help("give it with --points"))
            }
            (Some(maximum), Some(points)) if points > maximum && self.platform == Platform::Moodle => {
                Err(fault(record, &format!("Moodle ignores grades above this maximum, {maximum}"))
                    .help("leave out --points, or lower it"))
            }
            _ => {
                self.maximum = maximum;
                Ok(())
            }
        }
    }
}

fn fault(record: &Record, what: &str) -> Diagnostic {
    Diagnostic { position: Some((record.line, 1)), ..Diagnostic::new(what) }
}

/// Its label is translated, but it is the row that has numbers and no id, above the first student's.
fn points_row(records: &[Record]) -> Option<usize> {
    let id = records[0].texts().position(|cell| squash(cell) == "id")?;
    let mut rows = (1..records.len()).take_while(|&at| records[at].cell(id).is_empty());
    let is_such = |cell: &str| squash(cell) == "pointspossible" || number(cell).is_some();
    rows.find(|&at| records[at].texts().any(is_such))
}

fn is_identity(title: &str) -> bool {
    IDS.iter().chain(&NAMES).chain(&["firstname", "lastname"]).any(|known| *known == squash(title))
}

/// Moodle's identifier is a translated word and a number.
fn participant(cell: &str) -> Option<&str> {
    Some(pattern!(r"^\D*[^\d\s]\s*(\d+)$").captures(cell)?.get(1)?.as_str())
}

fn find_header(records: &[Record]) -> Option<(usize, Platform)> {
    let has = |record: &Record, title: &str| record.texts().any(|cell| squash(cell) == title);
    let exported = records.iter().enumerate().find_map(|(at, record)| {
        let mut rest =
            records[at + 1..].iter().filter(|row| row.cells.len() * 2 > record.cells.len()).peekable();
        let word =
            |row: &Record| participant(row.cell(0)).map(|id| row.cell(0).trim_end_matches(id).to_owned());
        let shared = rest.peek().and_then(|row| word(row));
        // German worksheets start with `ID` as rosters do, but go on with a long word: `Teilnehmer/in`.
        let is_roster = is_identity(record.cell(0)) && shared.as_ref().is_none_or(|word| word.len() < 10);
        let is_full = record.texts().filter(|cell| !cell.is_empty()).count() > 4 && !is_roster;
        let is_worksheet =
            (is_full || (has(record, "identifier") && has(record, "grade"))) && word(record) != shared;
        let is_canvas = has(record, "id")
            && (has(record, "sisloginid") || (has(record, "student") && has(record, "section")));
        let platform = if is_canvas {
            Platform::Canvas
        } else if has(record, "orgdefinedid") || has(record, "endoflineindicator") {
            Platform::Brightspace
        } else if record.texts().any(|cell| cell.contains("[Total Pts")) {
            Platform::Blackboard
        } else if is_worksheet
            && shared.is_some()
            && rest.all(|row| row.cell(0).is_empty() || word(row) == shared)
        {
            Platform::Moodle
        } else if squash(record.cell(0)) == "student" && squash(record.cell(1)) == "id" {
            Platform::Canvas
        } else {
            return None;
        };
        Some((at, platform))
    });
    exported.or_else(|| {
        Some((records.iter().position(|record| record.texts().any(is_identity))?, Platform::Plain))
    })
}

fn members(records: &[Record], platform: Platform, points_row: Option<usize>) -> Result<Vec<Member>> {
    let header = &records[0];
    let find = |title: &str| header.texts().position(|cell| squash(cell) == title);
    let id_columns: Vec<usize> = IDS.iter().filter_map(|title| find(title)).collect();
    let whole_name = NAMES.iter().find_map(|title| find(title));
    let name_columns: Vec<usize> = match (platform, whole_name) {
        (Platform::Canvas, None) => vec![0],
        (Platform::Moodle, None) if !is_identity(header.cell(1)) && squash(header.cell(1)) != "status" => {
            vec![1]
        }
        (_, Some(at)) => vec![at],
        (_, None) => ["firstname", "lastname"].into_iter().filter_map(find).collect(),
    };
    let mut members = Vec::new();
    let mut lines = BTreeMap::new();
    for (at, record) in records.iter().enumerate().skip(1).filter(|&(at, _)| Some(at) != points_row) {
        let name =
            name_columns.iter().map(|&at| record.cell(at)).collect::<Vec<_>>().join(" ").trim().to_owned();
        let own = match platform {
            Platform::Moodle => Some(participant(record.cell(0))),
            Platform::Canvas => Some(find("id").map(|at| record.cell(at)).filter(|id| !id.is_empty())),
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
