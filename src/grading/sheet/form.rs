//! Understands the teacher's sheet: whose it is, who is in it, and where the grade goes.

use super::rows::{SheetRow, is_identity, participant, rows};
use crate::grading::gradebook::{Original, Platform, ProblemRecord, SheetSettings};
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
    pub rows: Vec<SheetRow>,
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
    pub fn of(settings: &'a SheetSettings, problems: &[ProblemRecord]) -> Result<Option<Self>> {
        let Some(original) = &settings.original else { return Ok(None) };
        let Some((Table { separator, records }, platform)) = Table::parse(&original.text, find_header)?
        else {
            return Err(Diagnostic::new("no row of this sheet is a header that says who the students are").help(
                "use the CSV that Canvas, Moodle or Brightspace exports, or name a column ID, Username, Email or Name",
            ));
        };
        let points_row = points_row(&records).filter(|_| platform == Platform::Canvas);
        let rows = rows(&records, platform, points_row)?;
        let mut sheet = Self {
            original,
            platform,
            separator,
            records,
            rows,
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
        self.rows.iter().map(move |row| self.records[row.record].cell(column))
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
            Platform::Moodle => Vec::from_iter(header.column("grade").or_else(|| self.before_maximum())),
            Platform::Plain | Platform::Gradescope | Platform::Ilias => {
                all.filter(|&at| ["grade", "score", "points"].contains(&&*squash(header.cell(at)))).collect()
            }
        }
    }

    /// Moodle's titles are translated, but the grade always stands before the maximum, which all rows share.
    fn before_maximum(&self) -> Option<usize> {
        (1..self.header().cells.len()).rfind(|at| {
            let first = self.cells(at + 1).next();
            self.cells(at + 1).all(|cell| number(cell).is_some() && Some(cell) == first)
        })
    }

    /// The columns with exactly this title or, failing that, with this title but for what a platform adds to it.
    fn columns_named(&self, name: &str) -> Vec<usize> {
        let added = pattern!(r"([(（]\d+[)）]| Points Grade.*| ?\[[^\[]*[:：][^\[]*)$");
        let mut exact = Vec::new();
        let mut alike = Vec::new();
        for (at, title) in self.header().texts().enumerate() {
            if title == name {
                exact.push(at);
            } else if !squash(name).is_empty() && squash(&added.replace(title, "")) == squash(name) {
                alike.push(at);
            }
        }
        if exact.is_empty() { alike } else { exact }
    }

    fn choose_column(&mut self, wanted: Option<&str>, problems: &[ProblemRecord]) -> Result<()> {
        let header = self.header();
        let default = problems.iter().map(|problem| problem.name.as_str()).collect::<Vec<_>>().join(", ");
        let name = wanted.unwrap_or(&default).trim();
        let mut found = self.columns_named(name);
        if found.is_empty() && wanted.is_none() {
            found = self.grade_columns();
        }
        let titles = |columns: &[usize]| {
            columns.iter().map(|&at| format!("`{}`", header.cell(at))).collect::<Vec<_>>().join(", ")
        };
        match found[..] {
            [at] if self.rows.iter().any(|row| self.records[row.record].cell(at) == row.name)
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
                let mut rows = self.rows.iter().map(|row| &self.records[row.record]);
                let record = rows
                    .find(|record| pattern!(r"^\d[\d.,\s'’]*([eE][-+]?\d+)?$").is_match(record.cell(column)));
                record.map_or((self.header(), ""), |record| (record, record.cell(column)))
            }
            (Platform::Github, _) => {
                let record = &self.records[self.rows[0].record];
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

/// A platform's header is taken before any row that merely names a column of students.
fn find_header(records: &[Record]) -> Option<(usize, Platform)> {
    for (at, record) in records.iter().enumerate() {
        if let Some(platform) = platform_of(record, &records[at + 1..]) {
            return Some((at, platform));
        }
    }
    Some((records.iter().position(|record| record.texts().any(is_identity))?, Platform::Plain))
}

/// The platform whose export starts with this row, if there is one.
fn platform_of(header: &Record, rows: &[Record]) -> Option<Platform> {
    if is_canvas(header) {
        Some(Platform::Canvas)
    } else if header.has("githubusername") {
        Some(Platform::Github)
    } else if header.has("orgdefinedid") || header.has("endoflineindicator") {
        Some(Platform::Brightspace)
    } else if header.texts().any(has_maximum_in_title) {
        Some(Platform::Blackboard)
    } else if is_moodle(header, rows) {
        Some(Platform::Moodle)
    } else if squash(header.cell(0)) == "student" && squash(header.cell(1)) == "id" {
        Some(Platform::Canvas)
    } else {
        None
    }
}

fn is_canvas(header: &Record) -> bool {
    let has_names = header.has("student") || header.has("sisuserid") || squash(header.cell(0)) == "lastname";
    header.has("id") && (header.has("sisloginid") || (has_names && header.has("section")))
}

/// Moodle translates its titles, but each row of a worksheet starts with the same word and a number: `Participant 7`.
fn is_moodle(header: &Record, rows: &[Record]) -> bool {
    if header.has("identifier") && header.has("maximumgrade") {
        return true;
    }
    let mut full_rows = rows.iter().filter(|row| row.cells.len() * 2 > header.cells.len());
    let Some(word) = full_rows.next().and_then(participant_word) else { return false };
    // German worksheets start with `ID` as rosters do, but go on with a long word: `Teilnehmer/in`.
    let is_roster = is_identity(header.cell(0)) && word.len() < 10;
    let is_wide = header.texts().filter(|cell| !cell.is_empty()).count() > 4;
    let is_titled = (is_wide && !is_roster) || (header.has("identifier") && header.has("grade"));
    // A first column that names the assignment, such as `hw1`, looks like a participant's number.
    let is_constant = matches!(rows, [first, second, ..] if first.cell(0) == second.cell(0));
    is_titled
        && !is_constant
        && participant_word(header) != Some(word)
        && full_rows.all(|row| row.cell(0).is_empty() || participant_word(row) == Some(word))
}

/// What stands before the number in the row's first cell.
fn participant_word(row: &Record) -> Option<&str> {
    row.cell(0).strip_suffix(participant(row.cell(0))?)
}
