//! Gives each row of the marks to the one student whom it fits: in a roster, or in a finished gradebook.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use super::join::join;
use super::{Mark, Marks};
use crate::grading::Sheet;
use crate::grading::gradebook::{Gradebook, Student};
use crate::grading::name::{plain_id, spellings, squash};
use crate::grading::roster::Roster;
use crate::support::diagnostic::Result;
use crate::support::text::escape_line;

/// A roster entry, or one of several people in it, each by their place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Who {
    entry: usize,
    identity: Option<usize>,
}

impl Marks {
    /// A team's member who has marks of their own gets a roster entry of their own, and keeps the team's marks too.
    pub fn assign(&self, roster: &mut Roster, rubric: &[Mark]) -> Result<()> {
        let directory = Directory::of_roster(roster);
        let mut rows = Vec::new();
        for row in self.given() {
            rows.push((directory.only_one(row)?, row));
        }
        // A team's own rows come before those of its members.
        rows.sort_by_key(|&(who, _)| who);
        for own in rows.chunk_by(|(a, _), (b, _)| a == b) {
            let Who { entry, identity } = own[0].0;
            let place = identity.map_or(entry, |identity| roster.set_apart(entry, identity));
            let student = roster.groups[place].first_mut();
            let rows = own.iter().map(|(_, row)| row.for_student(&student.id, rubric));
            let mut marks = Vec::new();
            join(&mut marks, rows.collect::<Result<_>>()?)?;
            student.team = marks.iter().find_map(|mark| mark.team.clone()).or(student.team.take());
            student.marks.splice(..0, marks);
        }
        Ok(())
    }
}

impl Gradebook {
    /// Puts these rows in place of all that the markers had given. The teacher's own stay. After an error, nothing
    /// has changed.
    ///
    /// Gives the rows as their students hold them, including those that repeat another file's and so do not count.
    pub fn take_marks(&mut self, markers: &Marks) -> Result<Vec<Mark>> {
        // This runs for each change on a page, so the sheet and the names are read only where a row needs them.
        if markers.rows.iter().any(|row| row.set.is_some()) {
            let sheet = Sheet::of(&self.sheet, &self.problems)?;
            markers.check_maximum(&self.problems, self.sheet.maximum(sheet.as_ref(), &self.problems))?;
        }
        let teachers = self.rubric.iter().filter(|item| item.marker().is_none());
        let rubric = markers.rubric(teachers.cloned().collect())?;

        let places: HashMap<&str, usize> =
            self.students.iter().enumerate().map(|(at, it)| (&*it.id, at)).collect();
        let directory = LazyCell::new(|| Directory::of_students(&self.students));
        let mut given = vec![Vec::new(); self.students.len()];
        for row in markers.given() {
            let entry = match places.get(&*row.student) {
                Some(&entry) => entry,
                // A shard holds only some of the class.
                None if self.shard.is_some() && directory.find(&row.student).is_empty() => continue,
                None => directory.only_one(row)?.entry,
            };
            given[entry].push(row.for_student(&self.students[entry].id, &rubric)?);
        }
        let held = given.concat();
        drop(directory);

        let mut own = HashMap::new();
        for (student, rows) in self.students.iter().zip(given) {
            let teachers = student.own_marks().filter(|mark| mark.marker().is_none());
            let mut marks =
                teachers.map(|mark| mark.for_student(&student.id, &rubric)).collect::<Result<_>>()?;
            join(&mut marks, rows)?;
            own.insert(student.id.clone(), marks);
        }
        for student in &mut self.students {
            let team = match student.part_of.as_ref().and_then(|team| own.get(team)) {
                Some(marks) => marks.clone(),
                None => student.marks.iter().filter(|mark| mark.student != student.id).cloned().collect(),
            };
            student.marks = [own[&student.id].clone(), team].concat();
        }
        self.rubric = rubric;
        Ok(held)
    }
}

/// Finds people by what they may be called.
#[derive(Default)]
struct Directory {
    /// The id and the name of each roster entry.
    entries: Vec<[String; 2]>,
    by_own_id: HashMap<String, Who>,
    by_any_id: HashMap<String, BTreeSet<Who>>,
    by_name: HashMap<String, BTreeSet<Who>>,
}

impl Directory {
    fn of_roster(roster: &Roster) -> Self {
        let mut directory = Self::default();
        for group in &roster.groups {
            let whole = directory.enter(group.first());
            directory.add(whole, group.handed_in_as.as_slice(), &[]);
            for (at, identity) in group.identities.iter().enumerate() {
                let who = Who { identity: (group.identities.len() > 1).then_some(at), ..whole };
                directory.add(who, std::slice::from_ref(&identity.name), &identity.ids);
            }
        }
        directory
    }

    fn of_students(students: &[Student]) -> Self {
        let mut directory = Self::default();
        for student in students {
            let who = directory.enter(student);
            directory.add(who, &student.other_names, &student.other_ids);
        }
        directory
    }

    fn enter(&mut self, Student { id, name, .. }: &Student) -> Who {
        let who = Who { entry: self.entries.len(), identity: None };
        self.entries.push([id.clone(), name.clone()]);
        self.by_own_id.insert(id.clone(), who);
        self.add(who, std::slice::from_ref(name), std::slice::from_ref(id));
        who
    }

    fn add(&mut self, who: Who, names: &[String], ids: &[String]) {
        for id in ids {
            self.by_any_id.entry(plain_id(id)).or_default().insert(who);
        }
        for spelling in names.iter().flat_map(|name| spellings(name)) {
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

    fn only_one(&self, row: &Mark) -> Result<Who> {
        let shown = escape_line(&row.student);
        match self.find(&row.student)[..] {
            [who] => Ok(who),
            [] => Err(row.fault(format!("`{shown}` fits no student")).help(self.advice(&row.student))),
            ref several => {
                let entries = several.iter().map(|who| &self.entries[who.entry]);
                let names: Vec<_> = entries.map(|[id, name]| format!("{name} ({id})")).collect();
                let error = format!("`{shown}` fits several students: {}", escape_line(names.join(", ")));
                Err(row.fault(error).help("give the id from grades.csv"))
            }
        }
    }

    fn advice(&self, word: &str) -> String {
        let likeness = |text: &&String| strsim::jaro(&word.to_lowercase(), &text.to_lowercase());
        let near = self.entries.iter().flatten().filter(|text| likeness(text) > 0.85);
        match near.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) => format!("did you mean `{}`?", escape_line(nearest)),
            None => "give the id from grades.csv; somebody who handed in nothing must be in the --sheet"
                .to_owned(),
        }
    }
}
