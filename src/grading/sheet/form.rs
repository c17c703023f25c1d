//! Understands the teacher's sheet: whose it is, who is in it, and where the grade goes.

use super::members::{Member, is_identity, members, participant};
use crate::grading::gradebook::{Assignment, Original, Platform, SheetSettings};
use crate::grading::name::squash;
use crate::grading::table::{Record, Table, number};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::pattern;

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

impl<'a> Sheet<'a> {
    /// None when there is no sheet.
    pub fn of(settings: &'a SheetSettings, problems: &[Assignment]) -> Result<Option<Self>> {
        let Some(original) = &settings.original else { return Ok(None) };
        let Some((Table { separator, records }, platform)) = Table::parse(&original.text, find_header)?
        else {
            return Err(Diagnostic::new("no row of this sheet is a header that says who the students are").help(
                "use the CSV that Canvas, Moodle or Brightspace exports, or name a column ID, Username, Email or Name",
            ));
        };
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
    pub(super) fn grade_columns(&self) -> Vec<usize> {
        let header = self.header();
        let all = 0..header.cells.len();
        match self.platform {
            Platform::Canvas => {
                all.filter(|&at| pattern!(r"[(（]\d+[)）]$").is_match(header.cell(at))).collect()
            }
            Platform::Brightspace => all.filter(|&at| header.cell(at).contains(POINTS_GRADE)).collect(),
            Platform::Blackboard => all.filter(|&at| has_maximum_in_title(header.cell(at))).collect(),
            Platform::Github => Vec::from_iter(header.column("pointsawarded")),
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
            Platform::Plain | Platform::Gradescope => {
                all.filter(|&at| ["grade", "score", "points"].contains(&&*squash(header.cell(at)))).collect()
            }
        }
    }

    fn choose_column(&mut self, wanted: Option<&str>, problems: &[Assignment]) -> Result<()> {
        let (header, graded) = (self.header(), self.grade_columns());
        let title = |at: usize| {
            pattern!(r"([(（]\d+[)）]| Points Grade.*| ?\[[^\[]*[:：][^\[]*)$").replace(header.cell(at), "")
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
                let column = header.column("endoflineindicator").unwrap_or(widest);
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
        if self.new_title.as_ref().is_some_and(|title| self.original.encode(title).is_none()) {
            let error = Diagnostic::new(format!(
                "the sheet's encoding, {}, cannot spell `{name}`",
                self.original.encoding
            ));
            return Err(error.help("save the sheet as UTF-8, or give another --column"));
        }
        Ok(())
    }

    fn find_maximum(&mut self, points: Option<f64>) -> Result<()> {
        let in_title = pattern!(r"(?:MaxPoints:|\[[^\]]*[:：])[^\d\]>]*(\d[\d.,]*)[^\[]*$")
            .captures(self.header().cell(self.column));
        let (record, stated) = match (self.platform, self.points_row) {
            _ if self.new_title.is_some() => return Ok(()),
            (Platform::Moodle, _) => {
                let column = self.header().column("maximumgrade").unwrap_or(self.column + 1);
                // An assignment that is graded on a scale has words there.
                let mut rows = self.members.iter().map(|member| &self.records[member.record]);
                let record =
                    rows.find(|record| pattern!(r"^\d[\d.,]*([eE][-+]?\d+)?$").is_match(record.cell(column)));
                record.map_or((self.header(), ""), |record| (record, record.cell(column)))
            }
            (Platform::Github, _) => {
                let record = &self.records[self.members[0].record];
                // An assignment with no tests of GitHub's own has 0 points.
                let cell = self.header().column("pointsavailable").map(|at| record.cell(at));
                (record, cell.filter(|cell| *cell != "0").unwrap_or_default())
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

/// Blackboard's titles end like `[Total Pts: 10 Score] |1234`, in the teacher's language.
pub(super) fn has_maximum_in_title(title: &str) -> bool {
    pattern!(r"\[Total Pts|\[[^\]]*[:：][^\]]*\d[^\]]*\]\s*\|\s*\d+$").is_match(title)
}

pub(super) fn fault(record: &Record, what: &str) -> Diagnostic {
    record.locate(Diagnostic::new(what))
}

/// Its label is translated, but it is the row that has numbers and no id, above the first student's.
fn points_row(records: &[Record]) -> Option<usize> {
    let id = records[0].column("id")?;
    let mut rows = (1..records.len()).take_while(|&at| records[at].cell(id).is_empty());
    let is_such = |cell: &str| squash(cell) == "pointspossible" || number(cell).is_some();
    rows.find(|&at| records[at].texts().any(is_such))
}

fn find_header(records: &[Record]) -> Option<(usize, Platform)> {
    let has = |record: &Record, title: &str| record.column(title).is_some();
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
            && (has(record, "sisloginid")
                || ((has(record, "student")
                    || has(record, "sisuserid")
                    || squash(record.cell(0)) == "lastname")
                    && has(record, "section")));
        // A first column that names the assignment, such as `hw1`, looks like a participant's number.
        let is_constant =
            matches!(&records[at + 1..], [first, second, ..] if first.cell(0) == second.cell(0));
        let has_participants =
            shared.is_some() && !is_constant && rest.all(|row| row.cell(0).is_empty() || word(row) == shared);
        let is_moodle =
            (is_worksheet && has_participants) || (has(record, "identifier") && has(record, "maximumgrade"));
        let platform = if is_canvas {
            Platform::Canvas
        } else if has(record, "githubusername") {
            Platform::Github
        } else if has(record, "orgdefinedid") || has(record, "endoflineindicator") {
            Platform::Brightspace
        } else if record.texts().any(has_maximum_in_title) {
            Platform::Blackboard
        } else if is_moodle {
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
