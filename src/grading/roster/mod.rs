//! Who is in the class, and who works with whom.
//!
//! The download gives a group for each name that work was handed in under. The sheet adds a group for each student
//! whom the download lacks. The marks then name teams, whose groups are joined into one.

mod doubts;
mod matching;
mod teams;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;

use super::Pick;
use super::gradebook::{Platform, Student, Unused};
use super::name::plain_feedback_file;
use super::sheet::{Sheet, SheetRow};
use crate::results::Note;
use crate::submission::{Content, Item};
use crate::support::diagnostic::Diagnostic;
use crate::support::text::escape_line;
pub use doubts::Stray;
use matching::{Matching, Ownership};

pub struct Roster {
    /// Where the download is from.
    pub platform: Platform,
    pub groups: Vec<Group>,
}

/// Those who hand in one piece of work. A student who works alone is a group of one.
#[derive(Debug, Default)]
pub struct Group {
    /// Its roster entries, each of which is a row of grades.csv. There is exactly one until the teams are joined.
    pub members: Vec<Student>,
    pub attempts: Attempts,
    /// The attempts that hold the work of several members, each in a folder, since it is not known whose is the latest.
    pub mixed: Vec<Option<Timestamp>>,
    /// When its files were last changed, by their paths in the download, where work goes by that.
    pub file_times: BTreeMap<String, Timestamp>,
    /// Whether it is a team of which the download may name only some.
    pub may_have_more_members: bool,
    /// The name that the download gives it. None if it is not in the download.
    pub handed_in_as: Option<String>,
    /// The people in it, as far as the download or the sheet tells. One entry may stand for a whole team of them.
    pub identities: Vec<Identity>,
    /// The platform's own files about it.
    pub unused: Vec<Unused>,
    pub picks: Vec<Pick>,
    /// Why it is not certain that it handed in nothing.
    pub doubt: Option<Note>,
}

/// By the time of handing in. Where that is unknown, all files are one attempt.
pub type Attempts = BTreeMap<Option<Timestamp>, Vec<Item>>;

/// What one person may be called.
#[derive(Clone, Debug)]
pub struct Identity {
    pub name: String,
    /// Numbers, logins and addresses.
    pub ids: Vec<String>,
    /// The key of their row in the sheet, where they come from there.
    pub sheet_row: Option<String>,
}

impl Identity {
    pub fn new(id: &str, name: &str) -> Self {
        Self { name: name.to_owned(), ids: vec![id.to_owned()], sheet_row: None }
    }
}

impl Group {
    pub fn from_download(id: &str, name: &str) -> Self {
        Self {
            handed_in_as: Some(name.to_owned()),
            ..Self::without_work(id.to_owned(), Identity::new(id, name))
        }
    }

    fn without_work(id: String, identity: Identity) -> Self {
        let student = Student {
            feedback_file: plain_feedback_file(&id),
            id,
            name: identity.name.clone(),
            sheet_rows: Vec::from_iter(identity.sheet_row.clone()),
            ..Student::default()
        };
        Self { members: vec![student], identities: vec![identity], ..Self::default() }
    }

    /// The member after whom the group is called: one who is in the download, if any is.
    pub fn first(&self) -> &Student {
        &self.members[0]
    }

    pub fn first_mut(&mut self) -> &mut Student {
        &mut self.members[0]
    }

    /// `path` is the item's within the attempt.
    pub fn add(&mut self, time: Option<Timestamp>, item: &Item, path: String) {
        self.attempts.entry(time).or_default().push(Item { path, ..item.clone() });
    }

    pub fn has_work(&self) -> bool {
        self.attempts.values().any(|items| holds_work(items))
    }

    pub fn note(&mut self, note: Note) {
        for member in &mut self.members {
            member.notes.push(note.clone());
        }
    }

    /// Takes on these rows of the sheet, and what they say of the work.
    fn take_rows(&mut self, rows: &[&SheetRow], sheet: &Sheet) {
        let student = &mut self.members[0];
        student.sheet_rows = rows.iter().map(|row| row.key.clone()).collect();
        student.extension = rows.iter().filter_map(|row| sheet.extension(row)).max();
        if let Some(items) = self.attempts.remove(&None) {
            self.attempts.insert(rows.iter().filter_map(|row| sheet.handed_in(row)).max(), items);
        }
        match (rows, &mut self.identities[..]) {
            ([], _) => {}
            ([row], [own]) => {
                own.ids.extend(row.ids.clone());
                if row.has_name() {
                    student.name.clone_from(&row.name);
                }
            }
            _ => self.identities = rows.iter().map(|row| row.identity()).collect(),
        }
    }
}

impl Roster {
    pub fn students(&self) -> impl Iterator<Item = &Student> + Clone {
        self.groups.iter().flat_map(|group| &group.members)
    }

    /// Has each entry keep what its people are called, so that they can be found once the roster is gone. It comes
    /// before the teams are joined.
    pub fn record_names(&mut self) {
        for Group { members, identities, handed_in_as, .. } in &mut self.groups {
            let student = &mut members[0];
            let mut names = BTreeSet::from_iter(handed_in_as.clone());
            if let [own] = &identities[..] {
                names.insert(own.name.clone());
                let ids: BTreeSet<_> = own.ids.iter().filter(|id| **id != student.id).cloned().collect();
                student.other_ids = ids.into_iter().collect();
            } else {
                student.members = identities.iter().map(|identity| identity.name.clone()).collect();
            }
            names.remove(&student.name);
            student.other_names = names.into_iter().collect();
        }
    }

    /// Gives each row of the sheet to its group, or else to a new one. Warns of ids and names that disagree.
    pub fn enrol(&mut self, sheet: &Sheet) -> Vec<Diagnostic> {
        let Matching { rows, notes } = Matching::of(sheet, self);
        let mut warnings = Vec::new();
        for (place, note) in notes {
            let warning = Diagnostic::new(escape_line(note.to_string()));
            warnings.push(warning.help("check that the sheet is of this assignment"));
            self.groups[place].note(note);
        }

        let mut taken: HashSet<String> = self.students().map(|student| student.id.clone()).collect();
        let mut owned = vec![Vec::new(); self.groups.len()];
        for (row, ownership) in sheet.rows.iter().zip(rows) {
            let doubt = match ownership {
                Ownership::Owned(place) => {
                    owned[place].push(row);
                    continue;
                }
                Ownership::Disputed(place) => {
                    Some(Note::WorkMayBeTheirs { handed_in_as: self.groups[place].first().name.clone() })
                }
                Ownership::Unclaimed => None,
            };
            let id = unused_id(&row.key, |id| taken.contains(id));
            taken.insert(id.clone());
            let mut absent = Group { doubt, ..Group::without_work(id, row.identity()) };
            absent.first_mut().extension = sheet.extension(row);
            self.groups.push(absent);
        }
        for (group, rows) in self.groups.iter_mut().zip(owned) {
            group.take_rows(&rows, sheet);
        }
        warnings
    }
}

/// Somebody who handed in nothing may still have a folder.
fn holds_work(items: &[Item]) -> bool {
    items.iter().any(|item| !matches!(item.content, Content::Ignored | Content::EmptyFolder))
}

fn unused_id(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut id = wanted.to_owned();
    while is_taken(&id) {
        id += " (sheet)";
    }
    id
}
