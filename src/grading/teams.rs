//! Lets the students of a team share one hand-in.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use unicode_normalization::char::is_combining_mark;

use super::gradebook::Student;
use super::item::{Content, Item};
use super::layout::{Attempts, Author};
use super::name::{join, safe, words};
use super::roster::{Standing, unused_id};

/// Gives one member of a team that the download knows a standing of their own, and returns its place.
pub fn set_apart(people: &mut Vec<Standing>, team: usize, member: usize) -> usize {
    let member = people[team].members[member].clone();
    let id = unused_id(member.ids.first().unwrap_or(&member.name), |id| {
        people.iter().any(|person| person.student.id == id)
    });
    let team = &mut people[team].student;
    team.sheet_rows.retain(|key| Some(key) != member.sheet_row.as_ref());
    let word = team.team.get_or_insert_with(|| team.id.clone()).clone();
    let absent = Standing::absent(id, member);
    let student =
        Student { team: Some(word), extension: team.extension, marks: team.marks.clone(), ..absent.student };
    people.push(Standing { student, ..absent });
    people.len() - 1
}

/// Gives each student of a team all of the team's attempts, of which the latest counts.
pub fn share(people: &mut [Standing]) {
    let mut teams = BTreeMap::<String, Vec<usize>>::new();
    let mut spelt = HashMap::new();
    for (place, person) in people.iter().enumerate() {
        if let Some(word) = &person.student.team {
            teams.entry(key(word)).or_default().push(place);
            spelt.entry(key(word)).or_insert(word.clone());
        }
    }
    // Work that was handed in under the team's name needs no row in the marks.
    for (place, Standing { student, author, .. }) in people.iter().enumerate() {
        let names = [&author.id, &author.name].map(|name| key(name));
        let word = names.iter().find(|name| student.team.is_none() && teams.contains_key(*name));
        if let Some(places) = word.and_then(|word| teams.get_mut(word)) {
            places.push(place);
        }
    }
    for (word, places) in teams {
        let authors: Vec<&Author> = places.iter().map(|&place| &people[place].author).collect();
        let is_late = authors.iter().any(|author| author.late);
        let (attempts, is_mixed) = pool(&authors);
        let is_alone = places.len() == 1;
        for place in places {
            let Standing { student, author, .. } = &mut people[place];
            author.attempts = attempts.clone();
            student.late = is_late;
            student.team = spelt.get(&word).cloned();
            if is_alone && attempts.is_empty() {
                student.notes.push(format!("nobody else is in the team `{word}`"));
            }
            if is_mixed {
                student
                    .notes
                    .push("the download does not say which of the team's hand-ins is the latest".into());
            }
        }
    }
}

/// The same for `Team A` and `team_a.`, but not for `C++` and `C#`.
fn key(word: &str) -> String {
    let symbols =
        word.chars().filter(|&c| !c.is_alphanumeric() && !c.is_whitespace() && !"-_.,\u{200b}".contains(c));
    words(word).join(" ") + &String::from_iter(symbols.filter(|&c| !is_combining_mark(c)))
}

/// Also says whether the latest attempt holds the work of several members, each in a folder of their own.
fn pool(authors: &[&Author]) -> (Attempts, bool) {
    // A member who handed in nothing may still have a folder.
    let is_work = |items: &[Item]| {
        items.iter().any(|item| !matches!(item.content, Content::Ignored | Content::EmptyFolder))
    };
    let is_shared = |time: &Option<Timestamp>| {
        authors.iter().filter(|author| author.attempts.get(time).is_some_and(|items| is_work(items))).count()
            > 1
    };
    let mut pooled = Attempts::new();
    for author in authors {
        for (time, items) in author.attempts.iter().filter(|(_, items)| is_work(items)) {
            let folder = if is_shared(time) { safe(&author.id) } else { String::new() };
            let moved = items.iter().map(|item| Item { path: join(&folder, &item.path), ..item.clone() });
            pooled.entry(*time).or_default().extend(moved);
        }
    }
    let is_mixed = pooled.keys().next_back().is_some_and(is_shared);
    (pooled, is_mixed)
}
