//! The pairs of submissions that a page offers to compare.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::grading::gradebook::{Gradebook, Passage};

/// For one problem: how many of the most similar pairs are shown, and how many of those with the same program.
const MOST_SIMILAR: usize = 40;
const MOST_SAME: usize = 500;

#[derive(Default, Serialize)]
pub struct Pair<'a> {
    problem: usize,
    /// Indices into the class's students.
    students: [usize; 2],
    /// From 0 to 1, if it was measured.
    similarity: Option<f32>,
    /// Whether they are the same but for layout, comments and names.
    is_same: bool,
    /// For each of the two, the lines that the other has too.
    shared: [&'a [Passage]; 2],
    is_cleared: bool,
}

/// The most similar comes first. One that a marker has written about is always among them.
pub fn pairs(book: &Gradebook) -> Vec<Pair<'_>> {
    let places: HashMap<&str, usize> =
        book.students.iter().enumerate().map(|(at, it)| (&*it.id, at)).collect();
    let mut pairs = Vec::new();
    for (problem, record) in book.problems.iter().enumerate() {
        // By its students, whether a pair has the same program.
        let mut wanted = BTreeMap::<[usize; 2], bool>::new();
        let key = |one: usize, id: &str| places.get(id).map(|&other| [one.min(other), one.max(other)]);
        for (index, student) in book.students.iter().enumerate() {
            let same = student.same_as.iter().filter(|same| same.problem == record.name);
            for id in same.flat_map(|same| &same.students).take(MOST_SAME.saturating_sub(wanted.len())) {
                wanted.extend(key(index, id).map(|students| (students, true)));
            }
        }
        let measured = book.copies.iter().filter(|pair| pair.problem == problem);
        let mut others = Vec::from_iter(measured.clone().take(MOST_SIMILAR).map(|pair| pair.students));
        for (index, student) in book.students.iter().enumerate() {
            let marks =
                student.own_marks().filter(|mark| mark.problem.as_ref().is_none_or(|it| *it == record.name));
            others.extend(marks.filter_map(|mark| key(index, mark.pair.as_ref()?)));
        }
        for students in others {
            wanted.entry(students).or_insert(false);
        }
        let measured: HashMap<_, _> = measured
            .filter(|pair| wanted.contains_key(&pair.students))
            .map(|pair| (pair.students, pair))
            .collect();
        for (students, is_same) in wanted {
            let [one, other] = students.map(|index| &book.students[index]);
            let is_cleared = one.marks_on_pair(other, &record.name).any(|mark| mark.checked);
            let mut pair = Pair { problem, students, is_same, is_cleared, ..Pair::default() };
            if let Some(copy) = measured.get(&students) {
                pair.similarity = Some(copy.similarity);
                pair.shared = copy.shared.each_ref().map(Vec::as_slice);
            }
            pairs.push(pair);
        }
    }
    pairs.sort_by(|a, b| {
        b.is_same.cmp(&a.is_same).then(b.similarity.unwrap_or(0.0).total_cmp(&a.similarity.unwrap_or(0.0)))
    });
    pairs
}
