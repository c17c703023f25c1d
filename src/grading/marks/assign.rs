//! Gives each row of the marks to the one student whom it fits.

use std::collections::{BTreeSet, HashMap};

use super::{Mark, Marks};
use crate::grading::gradebook::Student;
use crate::grading::name::{plain_id, spellings, squash};
use crate::grading::roster::Roster;
use crate::support::diagnostic::Result;
use crate::support::text::escape_line;

/// A group of the roster, or one of several people in it, each by their place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Who {
    group: usize,
    identity: Option<usize>,
}

impl Marks {
    /// A team's member who has marks of their own gets a roster entry of their own, and keeps the team's marks too.
    pub fn assign(&self, roster: &mut Roster) -> Result<()> {
        let directory = Directory::of(roster);
        let mut rows = Vec::new();
        for row in &self.rows {
            rows.push((self.find(row, &directory, roster)?, row));
        }
        // A team's own rows come before those of its members.
        rows.sort_by_key(|&(who, _)| who);
        for own in rows.chunk_by(|(a, _), (b, _)| a == b) {
            let Who { group, identity } = own[0].0;
            let place = identity.map_or(group, |identity| roster.set_apart(group, identity));
            let student = roster.groups[place].first_mut();
            let mut marks: Vec<Mark> = Vec::new();
            for &(_, row) in own {
                self.check_against(row, &marks)?;
                marks.push(Mark { student: student.id.clone(), ..row.clone() });
            }
            student.team = marks.iter().find_map(|mark| mark.team.clone()).or(student.team.take());
            student.marks.splice(..0, marks);
        }
        Ok(())
    }

    fn find(&self, row: &Mark, directory: &Directory, roster: &Roster) -> Result<Who> {
        let shown = escape_line(&row.student);
        match directory.find(&row.student)[..] {
            [who] => Ok(who),
            [] => Err(self
                .fault(row.line, format!("`{shown}` fits no student"))
                .help(advice(&row.student, roster))),
            ref several => {
                let students = several.iter().map(|who| roster.groups[who.group].first());
                let names: Vec<_> =
                    students.map(|Student { name, id, .. }| format!("{name} ({id})")).collect();
                let error = format!("`{shown}` fits several students: {}", escape_line(names.join(", ")));
                Err(self.fault(row.line, error).help("give the id from grades.csv"))
            }
        }
    }

    /// A student may have many rows, but no two that disagree.
    fn check_against(&self, row: &Mark, earlier: &[Mark]) -> Result<()> {
        for other in earlier {
            let is_same_problem = other.problem == row.problem;
            let may_be_same_problem = is_same_problem || other.problem.is_none() || row.problem.is_none();
            let mut clashes = vec![
                ("team", differ(row.team.as_ref(), other.team.as_ref())),
                ("due", is_same_problem && differ(row.due, other.due)),
                ("handed_in", is_same_problem && differ(row.handed_in, other.handed_in)),
                ("set", is_same_problem && differ(row.set, other.set)),
                ("use", is_same_problem && differ(row.file.as_ref(), other.file.as_ref())),
            ];
            for (name, points) in &row.manual {
                clashes.push((name, may_be_same_problem && differ(Some(points), other.manual.get(name))));
            }
            if let Some((column, _)) = clashes.into_iter().find(|&(_, clash)| clash) {
                let error = format!("line {} gives this student another `{column}`", other.line);
                return Err(self.fault(row.line, error).help("keep the one that counts"));
            }
        }
        Ok(())
    }
}

fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

fn advice(word: &str, roster: &Roster) -> String {
    let texts = roster.students().flat_map(|student| [&student.id, &student.name]);
    let likeness = |text: &&String| strsim::jaro(&word.to_lowercase(), &text.to_lowercase());
    match texts.filter(|text| likeness(text) > 0.85).max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("did you mean `{}`?", escape_line(nearest)),
        None => {
            "give the id from grades.csv; somebody who handed in nothing must be in the --sheet".to_owned()
        }
    }
}

/// Finds people by what they may be called.
#[derive(Default)]
struct Directory {
    by_own_id: HashMap<String, Who>,
    by_any_id: HashMap<String, BTreeSet<Who>>,
    by_name: HashMap<String, BTreeSet<Who>>,
}

impl Directory {
    fn of(roster: &Roster) -> Self {
        let mut directory = Self::default();
        for (place, group) in roster.groups.iter().enumerate() {
            let (student, whole) = (group.first(), Who { group: place, identity: None });
            directory.by_own_id.insert(student.id.clone(), whole);
            directory.add(whole, &student.name, std::slice::from_ref(&student.id));
            if let Some(name) = &group.handed_in_as {
                directory.add(whole, name, &[]);
            }
            for (at, identity) in group.identities.iter().enumerate() {
                let who = Who { group: place, identity: (group.identities.len() > 1).then_some(at) };
                directory.add(who, &identity.name, &identity.ids);
            }
        }
        directory
    }

    fn add(&mut self, who: Who, name: &str, ids: &[String]) {
        for id in ids {
            self.by_any_id.entry(plain_id(id)).or_default().insert(who);
        }
        for spelling in spellings(name) {
            self.by_name.entry(spelling).or_default().insert(who);
        }
    }

    /// The id in grades.csv outranks all else.
    fn find(&self, word: &str) -> Vec<Who> {
        if let Some(&who) = self.by_own_id.get(word) {
            return vec![who];
        }
        let by_name = || self.by_name.get(&squash(word)).filter(|_| word.parse::<f64>().is_err());
        self.by_any_id.get(&plain_id(word)).or_else(by_name).into_iter().flatten().copied().collect()
    }
}
