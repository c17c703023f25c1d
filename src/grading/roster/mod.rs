//! Who is in the class: the authors of the download and the students of the sheet, matched with each other.

mod matching;

use std::collections::HashSet;

use super::gradebook::{Platform, Student};
use super::layout::{Author, Person};
use super::name::{is_alike, is_spelling, plain_feedback_file};
use super::sheet::{Member, Sheet};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use matching::{Matching, Ownership};

/// Somebody who gets a row in grades.csv.
#[derive(Default)]
pub struct Standing {
    pub student: Student,
    /// With no attempts, for one who handed in nothing.
    pub author: Author,
    /// Whom the row stands for: several, for a team that the download knows.
    pub members: Vec<Person>,
    /// Why it is not certain that they handed in nothing.
    pub doubt: Option<String>,
}

impl Standing {
    fn of(author: Author) -> Self {
        let student = Student {
            id: author.id.clone(),
            name: author.name.clone(),
            feedback_file: author.feedback_file.clone(),
            late: author.late,
            ..Student::default()
        };
        Self { student, members: author.people(), author, doubt: None }
    }

    /// Somebody under whose name nothing was handed in.
    pub fn absent(id: String, person: Person) -> Self {
        let student = Student {
            feedback_file: plain_feedback_file(&id),
            id,
            name: person.name.clone(),
            sheet_rows: Vec::from_iter(person.sheet_row.clone()),
            ..Student::default()
        };
        Self { student, members: vec![person], ..Self::default() }
    }

    /// Takes on these rows of the sheet, and what they say of the hand-in.
    fn take_rows(&mut self, rows: &[&Member], sheet: &Sheet) {
        self.student.sheet_rows = rows.iter().map(|row| row.key.clone()).collect();
        self.student.extension = rows.iter().filter_map(|row| sheet.extension(row)).max();
        if let Some(items) = self.author.attempts.remove(&None) {
            self.author.attempts.insert(rows.iter().filter_map(|row| sheet.handed_in(row)).max(), items);
        }
        match (rows, &mut self.members[..]) {
            ([], _) => {}
            ([row], [own]) => {
                own.ids.extend(row.ids.clone());
                if row.has_name() {
                    self.student.name.clone_from(&row.name);
                }
            }
            _ => self.members = rows.iter().map(|row| row.person()).collect(),
        }
    }

    fn has_work(&self) -> bool {
        !self.author.id.is_empty()
    }
}

/// Everybody who is in the download, in the sheet or in both.
pub fn enrol(
    sheet: Option<&Sheet>,
    platform: Platform,
    authors: Vec<Author>,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Standing> {
    let mut people: Vec<Standing> = authors.into_iter().map(Standing::of).collect();
    let Some(sheet) = sheet else { return people };
    let Matching { rows, notes } = Matching::of(sheet, platform, &people);
    for (place, note) in notes {
        warnings.push(Diagnostic::new(escape_line(&note)).help("check that the sheet is of this assignment"));
        people[place].student.notes.push(note);
    }

    let mut taken: HashSet<String> = people.iter().map(|person| person.student.id.clone()).collect();
    let mut owned = vec![Vec::new(); people.len()];
    for (member, ownership) in sheet.members.iter().zip(rows) {
        let doubt = match ownership {
            Ownership::Owned(place) => {
                owned[place].push(member);
                continue;
            }
            Ownership::Disputed(place) => Some(may_be_by(&people[place].author)),
            Ownership::Unclaimed => None,
        };
        let id = unused_id(&member.key, |id| taken.contains(id));
        taken.insert(id.clone());
        let mut absent = Standing { doubt, ..Standing::absent(id, member.person()) };
        absent.student.extension = sheet.extension(member);
        people.push(absent);
    }
    for (person, rows) in people.iter_mut().zip(owned) {
        person.take_rows(&rows, sheet);
    }
    people
}

pub fn unused_id(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut id = wanted.to_owned();
    while is_taken(&id) {
        id += " (sheet)";
    }
    id
}

fn may_be_by(author: &Author) -> String {
    format!("nothing matches this row for certain, but the work of {} may", author.name)
}

/// Once the teams are known: reports work that has no row in the sheet, and doubts each zero that may be a mistake.
pub fn settle(
    sheet: &Sheet,
    platform: Platform,
    people: &mut [Standing],
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let is_graded = |person: &Standing| person.has_work() || !person.author.attempts.is_empty();
    if !people.iter().any(|person| is_graded(person) && !person.student.sheet_rows.is_empty()) {
        let author = &people[0].student;
        let member = &sheet.members[0];
        return Err(Diagnostic::new(format!(
            "no submission matches anybody in the sheet: the first is by {:?} ({:?}), and the first row is {:?} ({:?})",
            author.name, author.id, member.name, member.key
        ))
        .help("check that the sheet and the download are of the same course and assignment"));
    }

    let mut strangers = Vec::new();
    for Standing { student, .. } in people.iter_mut().filter(|person| is_stranger(person)) {
        student.notes.push("matches nobody in the sheet for certain, so the grade is not in it".to_owned());
        strangers.push(student.name.clone());
    }
    if !strangers.is_empty() {
        let message = format!("not in the sheet: {}", escape_line(strangers.join(", ")));
        warnings.push(Diagnostic::new(message).help("their grades are in grades.csv"));
    }

    let suspects = Suspects::among(people, sheet, platform);
    let doubts: Vec<_> = people
        .iter()
        .map(|person| if is_graded(person) { None } else { suspects.doubt_about(person) })
        .collect();
    for (person, doubt) in people.iter_mut().zip(doubts) {
        person.doubt = person.doubt.take().filter(|_| !is_graded(person)).or(doubt);
    }
    Ok(())
}

fn is_stranger(person: &Standing) -> bool {
    person.student.sheet_rows.is_empty() && person.student.team.is_none()
}

/// The hand-ins that may also be the work of somebody whom the download does not name.
struct Suspects<'a> {
    authors: Vec<&'a Author>,
    /// Whether that could be anybody.
    is_teamwork: bool,
}

impl<'a> Suspects<'a> {
    fn among(people: &'a [Standing], sheet: &Sheet, platform: Platform) -> Self {
        let present = people.iter().filter(|person| person.has_work());
        let are_most = |count: usize| count * 2 > present.clone().count();
        if platform == Platform::Canvas && sheet.platform == platform {
            // Canvas files a team's work under the team's name and one member's id, and does not name the others.
            let is_renamed = |Standing { student, author, .. }: &&Standing| {
                student.team.is_none() && !is_spelling(&author.name, &student.name)
            };
            let renamed: Vec<_> = present.clone().filter(is_renamed).collect();
            let is_unlike = |person: &&Standing| !is_alike(&person.author.name, &person.student.name);
            let is_teamwork = are_most(renamed.len()) || renamed.iter().any(is_unlike);
            return Self { authors: renamed.iter().map(|person| &person.author).collect(), is_teamwork };
        }
        let authors: Vec<_> =
            present.clone().filter(|person| is_stranger(person)).map(|person| &person.author).collect();
        let is_nobody =
            |author: &&&Author| !sheet.members.iter().any(|row| is_alike(&author.name, &row.name));
        let is_teamwork = are_most(authors.len()) && are_most(authors.iter().filter(is_nobody).count());
        Self { authors, is_teamwork }
    }

    fn doubt_about(&self, absent: &Standing) -> Option<String> {
        if self.is_teamwork {
            let doubt = "the download seems to be by teams, and does not name all their members; \
                         give them in the column `team` of --marks";
            return Some(doubt.to_owned());
        }
        self.authors
            .iter()
            .find(|author| is_alike(&author.name, &absent.student.name))
            .map(|author| may_be_by(author))
    }
}
