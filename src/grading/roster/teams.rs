//! Joins the groups whose members have the same word for their team, so that they share their attempts.

use std::collections::BTreeMap;

use unicode_normalization::char::is_combining_mark;

use super::{Group, Roster, holds_work, unused_id};
use crate::grading::name::{join, safe, words};
use crate::grading::sheet::{Cell, Sheet};
use crate::results::Note;
use crate::submission::Item;

impl Roster {
    /// Gives a roster entry of their own to one person of a team that has a single entry, and returns its group's place.
    ///
    /// They keep the team's marks. They keep its word too, so they join it again unless the marks say otherwise.
    pub fn set_apart(&mut self, place: usize, identity: usize) -> usize {
        let identity = self.groups[place].identities[identity].clone();
        let wanted = identity.ids.first().unwrap_or(&identity.name);
        let id = unused_id(wanted, |id| self.students().any(|student| student.id == id));
        let team = self.groups[place].first_mut();
        team.sheet_rows.retain(|key| Some(key) != identity.sheet_row.as_ref());
        team.team.get_or_insert_with(|| team.id.clone());

        let mut group = Group::without_work(id, identity);
        let student = group.first_mut();
        student.team = team.team.clone();
        student.part_of = Some(team.id.clone());
        student.extension = team.extension;
        student.marks = team.marks.clone();
        self.groups.push(group);
        self.groups.len() - 1
    }

    /// Sets apart each member of a team whose cell the sheet keeps, since the team's grade is not theirs.
    pub fn set_kept_apart(&mut self, sheet: &Sheet) {
        let cells = sheet.cells_by_key();
        for place in 0..self.groups.len() {
            let group = &self.groups[place];
            let is_kept = |key: &String| match cells[key.as_str()] {
                Cell::Excused => true,
                Cell::Grade(_) => !group.has_work(),
                Cell::Empty => false,
            };
            let kept: Vec<usize> = (0..group.identities.len())
                .filter(|&at| {
                    let key = group.identities[at].sheet_row.as_ref();
                    group.identities.len() > 1
                        && key.is_some_and(|key| group.first().sheet_rows.contains(key) && is_kept(key))
                })
                .collect();
            for identity in kept {
                self.set_apart(place, identity);
            }
        }
    }

    pub fn join_teams(&mut self) {
        // By a word's key: the word as it was first spelt, and the groups of that team.
        let mut teams = BTreeMap::<String, (String, Vec<Group>)>::new();
        for word in self.students().filter_map(|student| student.team.as_ref()) {
            teams.entry(key(word)).or_insert((word.clone(), Vec::new()));
        }
        for group in std::mem::take(&mut self.groups) {
            let word = match (&group.first().team, &group.handed_in_as) {
                (Some(word), _) => Some(key(word)),
                // Work that was handed in under the team's name needs no row in the marks.
                (None, Some(name)) => {
                    [key(&group.first().id), key(name)].into_iter().find(|key| teams.contains_key(key))
                }
                (None, None) => None,
            };
            match word.and_then(|word| teams.get_mut(&word)) {
                Some((_, groups)) => groups.push(group),
                None => self.groups.push(group),
            }
        }
        self.groups.extend(teams.into_values().map(|(word, groups)| joined(&word, groups)));
    }
}

/// The same for `Team A` and `team_a.`, but not for `C++` and `C#`.
fn key(word: &str) -> String {
    let symbols = word.chars().filter(|&c| {
        !c.is_alphanumeric() && !c.is_whitespace() && !is_combining_mark(c) && !"-_.,\u{200b}".contains(c)
    });
    words(word).join(" ") + &String::from_iter(symbols)
}

fn joined(word: &str, groups: Vec<Group>) -> Group {
    let is_late = groups.iter().any(|group| group.first().late);
    let is_time_in_doubt = groups.iter().any(|group| group.first().is_time_in_doubt);
    let mut team = pool(&groups);
    for group in groups {
        team.members.extend(group.members);
        team.identities.extend(group.identities);
        team.unused.extend(group.unused);
        team.file_times.extend(group.file_times);
        team.handed_in_as = team.handed_in_as.or(group.handed_in_as);
        team.doubt = team.doubt.or(group.doubt);
    }
    for member in &mut team.members {
        member.late = is_late;
        member.is_time_in_doubt = is_time_in_doubt;
        member.team = Some(word.to_owned());
    }
    if team.handed_in_as.is_some() {
        team.doubt = None;
    }
    // A slip in the word would part a member from their team's work.
    if team.members.len() == 1 && team.attempts.is_empty() {
        team.doubt = Some(Note::AloneInTeam { team: key(word) });
    }
    team
}

/// A group with all these groups' attempts. Work of several whose order is not known goes into a folder for each.
fn pool(groups: &[Group]) -> Group {
    let mut parts = Vec::new();
    for group in groups {
        for (&time, items) in group.attempts.iter().filter(|(_, items)| holds_work(items)) {
            parts.push((time, group, items));
        }
    }
    let has_order = groups.iter().filter(|group| group.has_work()).count() < 2
        || parts.iter().all(|(time, group, _)| time.is_some() && !group.first().is_time_in_doubt);
    let latest = parts.iter().filter_map(|&(time, ..)| time).max();
    let mut by_time = BTreeMap::<_, Vec<(&Group, &[Item])>>::new();
    for (time, group, items) in parts {
        by_time.entry(if has_order { time } else { latest }).or_default().push((group, items));
    }

    let mut team = Group::default();
    for (time, parts) in by_time {
        team.mixed.extend((parts.len() > 1).then_some(time));
        for (group, items) in &parts {
            let folder = if parts.len() > 1 { safe(&group.first().id) } else { String::new() };
            for item in *items {
                team.add(time, item, join(&folder, &item.path));
            }
        }
    }
    team
}
