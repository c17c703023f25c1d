//! Decides whose each row of the sheet is. An id and a name that disagree are never matched in silence.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::{Identity, Roster};
use crate::grading::gradebook::Platform;
use crate::grading::name::{is_alike, is_spelling, plain_id, spellings, squash};
use crate::grading::sheet::{Sheet, SheetRow};
use crate::results::{Note, Trusted};

/// Groups are known by their place in the roster.
#[derive(Clone, Copy)]
pub enum Ownership {
    Owned(usize),
    /// This group may be the one, or may not.
    Disputed(usize),
    Unclaimed,
}

pub struct Matching {
    /// One for each row of the sheet.
    pub rows: Vec<Ownership>,
    /// What the teacher must be told of a group's match.
    pub notes: Vec<(usize, Note)>,
}

/// Why a row may be somebody's, from the weakest reason.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    /// The row has their number, but another's name.
    Coincidence,
    Name,
    Id,
}

#[derive(Default)]
struct Claim {
    rows: Vec<(usize, Ground)>,
    note: Option<Note>,
}

impl Claim {
    fn to(rows: &[usize], ground: Ground) -> Self {
        Self { rows: rows.iter().map(|&row| (row, ground)).collect(), note: None }
    }
}

impl Matching {
    pub fn of(sheet: &Sheet, roster: &Roster) -> Self {
        let finder = Finder::new(sheet, roster.platform);
        let mut claims = vec![Vec::new(); sheet.rows.len()];
        let mut notes = Vec::new();
        for (place, group) in roster.groups.iter().enumerate() {
            for person in &group.identities {
                let claim = finder.claim(person);
                notes.extend(claim.note.map(|note| (place, note)));
                for (row, ground) in claim.rows {
                    claims[row].push((ground, place));
                }
            }
        }
        Self { rows: claims.into_iter().map(ownership).collect(), notes }
    }
}

/// The best ground wins. Where two groups fit alike, the row is nobody's.
fn ownership(mut claims: Vec<(Ground, usize)>) -> Ownership {
    claims.sort_unstable();
    claims.dedup();
    match claims[..] {
        [] => Ownership::Unclaimed,
        [.., (Ground::Coincidence, group)] => Ownership::Disputed(group),
        [.., (second, _), (best, group)] if second == best => Ownership::Disputed(group),
        [.., (_, group)] => Ownership::Owned(group),
    }
}

/// Finds the sheet's rows by their texts.
struct Index(HashMap<String, Vec<usize>>);

impl Index {
    fn of(sheet: &Sheet, texts: impl Fn(&SheetRow) -> Vec<String>) -> Self {
        let mut rows: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, row) in sheet.rows.iter().enumerate() {
            for text in texts(row).into_iter().filter(|text| !text.is_empty()) {
                rows.entry(text).or_default().push(at);
            }
        }
        Self(rows)
    }

    fn rows(&self, texts: impl IntoIterator<Item = String>) -> Vec<usize> {
        let mut rows: Vec<usize> =
            texts.into_iter().filter_map(|text| self.0.get(&text)).flatten().copied().collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}

struct Finder<'a> {
    sheet: &'a Sheet<'a>,
    /// The download's.
    platform: Platform,
    /// Whether the download's numbers are the keys of the sheet.
    is_own_sheet: bool,
    ids: Index,
    /// For an id that no row has exactly.
    plain_ids: Index,
    names: Index,
    teams: Index,
}

impl<'a> Finder<'a> {
    fn new(sheet: &'a Sheet, platform: Platform) -> Self {
        let is_own_sheet =
            platform == sheet.platform && matches!(platform, Platform::Canvas | Platform::Moodle);
        let ids_of = |row: &SheetRow| -> Vec<String> {
            let ids = if is_own_sheet { std::slice::from_ref(&row.key) } else { &row.ids };
            let users = ids.iter().filter_map(|id| Some(id.split_once('@')?.0));
            ids.iter().map(String::as_str).chain(users).map(str::to_lowercase).collect()
        };
        let ids = Index::of(sheet, ids_of);
        let plain_ids = Index::of(sheet, |row| ids_of(row).iter().map(|id| plain_id(id)).collect());
        let names = Index::of(sheet, |row| spellings(&row.name));
        let teams = Index::of(sheet, |row| sheet.teams(row).map(as_folder).collect());
        Self { sheet, platform, is_own_sheet, ids, plain_ids, names, teams }
    }

    /// Whether the download knows people by numbers that only its platform uses.
    fn has_internal_ids(&self) -> bool {
        matches!(self.platform, Platform::Canvas | Platform::Moodle | Platform::Brightspace)
    }

    fn by_id(&self, person: &Identity) -> Vec<usize> {
        // Such a number can only be in a list that the teacher made, and `ID number` is always the school's.
        let may_hold_it =
            self.sheet.platform == Platform::Plain && self.sheet.header().column("idnumber").is_none();
        let ids =
            if self.has_internal_ids() && !self.is_own_sheet && !may_hold_it { &[] } else { &person.ids[..] };
        let login = Some(&person.name).filter(|_| !self.is_own_sheet);
        let ids = ids.iter().chain(login);
        let exact = self.ids.rows(ids.clone().map(|id| id.to_lowercase()));
        if exact.is_empty() { self.plain_ids.rows(ids.map(|id| plain_id(id))) } else { exact }
    }

    fn claim(&self, person: &Identity) -> Claim {
        // A platform's own number is no name, not even for a team that is called 1.
        let ids = person.ids.iter().filter(|_| !self.has_internal_ids());
        let texts = ids.chain([&person.name]);
        let by_id = self.by_id(person);
        let by_name = self.names.rows(texts.clone().map(|text| squash(text)));
        let team = self.teams.rows(texts.map(|text| as_folder(text)));
        // In Moodle, a team's number may also be a participant's.
        let is_one_student = match by_id[..] {
            [row] => self.platform != Platform::Moodle || by_name.contains(&row),
            _ => self.platform != Platform::Moodle && !by_name.is_empty(),
        };
        if !team.is_empty() && !is_one_student {
            Claim::to(&team, Ground::Id)
        } else if let [row] = by_id[..] {
            self.check(person, row, &by_name)
        } else if by_name.len() == 1 && !self.is_own_sheet {
            Claim::to(&by_name, Ground::Name)
        } else if by_id.is_empty() && self.is_own_sheet && self.platform == Platform::Canvas {
            // Canvas's own gradebook has the id of everybody who is in the course.
            Claim::default()
        } else {
            Claim::to(&[by_id, by_name].concat(), Ground::Coincidence)
        }
    }

    /// Holds the name against the one row that has the person's id.
    fn check(&self, person: &Identity, row: usize, by_name: &[usize]) -> Claim {
        let listed = &self.sheet.rows[row];
        let is_login = matches!(self.platform, Platform::Plain | Platform::Github)
            || listed.ids.iter().chain(&person.ids).any(|id| id.eq_ignore_ascii_case(&person.name));
        let is_anothers = !by_name.is_empty() && !by_name.contains(&row);
        // Moodle may put the name of a group before the student's.
        let ends_with_name = spellings(&listed.name).iter().any(|name| squash(&person.name).ends_with(name));
        let agrees = is_spelling(&person.name, &listed.name) || (ends_with_name && !is_anothers);
        let may_be_team = self.is_own_sheet && self.platform == Platform::Canvas;
        if is_login || !listed.has_name() || agrees || (may_be_team && !is_anothers) {
            return Claim::to(&[row], Ground::Id);
        }

        let is_trusted =
            may_be_team || !self.has_internal_ids() || (!is_anothers && is_alike(&person.name, &listed.name));
        let (rows, trusted) = match by_name {
            _ if is_trusted => (vec![(row, Ground::Id)], Trusted::Id),
            &[named] => (vec![(row, Ground::Coincidence), (named, Ground::Name)], Trusted::Name),
            _ => (vec![(row, Ground::Coincidence)], Trusted::Neither),
        };
        let note =
            Note::IdOfAnother { in_download: person.name.clone(), in_sheet: listed.name.clone(), trusted };
        Claim { rows, note: Some(note) }
    }
}

/// A team's name as Moodle puts it into that of a folder, in lower case.
fn as_folder(team: &str) -> String {
    let kept = String::from_iter(team.nfc()).replace(|c| "&<>\"`'|:\\/".contains(c), "").replace('_', " ");
    kept.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
