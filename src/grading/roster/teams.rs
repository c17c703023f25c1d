//! Joins the groups whose members have the same word for their team, so that they share their attempts.

use std::collections::BTreeMap;

use unicode_normalization::char::is_combining_mark;

use super::{Attempts, Group, Roster, unused_id};
use crate::grading::name::{join, safe, words};
use crate::results::Note;
use crate::submission::{Content, Item};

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
        student.extension = team.extension;
        student.marks = team.marks.clone();
        self.groups.push(group);
        self.groups.len() - 1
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
    let (attempts, is_mixed) = pool(&groups);
    let is_late = groups.iter().any(|group| group.first().late);
    let mut team = Group { attempts, ..Group::default() };
    for group in groups {
        team.members.extend(group.members);
        team.identities.extend(group.identities);
        team.unused.extend(group.unused);
        team.handed_in_as = team.handed_in_as.or(group.handed_in_as);
        team.doubt = team.doubt.or(group.doubt);
    }
    for member in &mut team.members {
        member.late = is_late;
        member.team = Some(word.to_owned());
    }
    if team.handed_in_as.is_some() {
        team.doubt = None;
    }
    if team.members.len() == 1 && team.attempts.is_empty() {
        team.note(Note::AloneInTeam { team: key(word) });
    }
    if is_mixed {
        team.note(Note::TeamsLatestUnknown);
    }
    team
}

/// All the groups' attempts. Work of several that has the same time, or none, goes into a folder for each.
///
/// Also says whether the latest attempt is such a mixture.
fn pool(groups: &[Group]) -> (Attempts, bool) {
    let mut by_time = BTreeMap::<_, Vec<(&Group, &[Item])>>::new();
    for group in groups {
        for (&time, items) in &group.attempts {
            // A member who handed in nothing may still have a folder.
            if items.iter().any(|item| !matches!(item.content, Content::Ignored | Content::EmptyFolder)) {
                by_time.entry(time).or_default().push((group, items));
            }
        }
    }
    let mut pooled = Attempts::new();
    for (&time, parts) in &by_time {
        for (group, items) in parts {
            let folder = if parts.len() > 1 { safe(&group.first().id) } else { String::new() };
            let moved = items.iter().map(|item| Item { path: join(&folder, &item.path), ..item.clone() });
            pooled.entry(time).or_default().extend(moved);
        }
    }
    (pooled, by_time.values().next_back().is_some_and(|parts| parts.len() > 1))
}
