//! Finds the submissions that may be copies of each other. It changes no grade.
//!
//! `shape` takes the layout, the comments and the chosen names out of a program. `nearest` ranks the pairs by the
//! runs of tokens that they share, and `same` finds the programs that differ in nothing else.

mod nearest;
mod same;
mod shape;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use walkdir::WalkDir;

use self::shape::{Run, Shape};
use super::gradebook::{CopyPair, Gradebook, Passage, SameAs, Student};
use crate::engine::Engine;
use crate::problem::{Problem, STARTER};
use crate::support::text;
use crate::support::units::Size;
use crate::syntax::Outline;

/// So many of a problem's most similar pairs have what they share marked.
const MARKED_PAIRS: usize = 200;
const MAX_SOURCE: Size = Size::mib(16);

/// What is kept of each student's program while a class is compared.
struct Program {
    /// An index into the gradebook's students.
    student: usize,
    /// Those that are not the starter's, in ascending order and each once.
    runs: Vec<Run>,
    /// Equal for programs that are the same under a consistent renaming.
    identity: blake3::Hash,
}

/// The submissions to one problem.
struct Class<'a> {
    students: &'a [Student],
    problem: &'a str,
    starter: HashSet<Run>,
    out: &'a Path,
    engine: &'a Engine,
}

/// The tokens of a problem's starter code, with a blank between them.
pub fn starter(problem: &Problem, engine: &Engine) -> String {
    let files = WalkDir::new(problem.root.join(STARTER)).sort_by_file_name().into_iter().flatten();
    let outlines: Vec<Outline> = files.map(|file| outline_of(file.path(), engine)).collect();
    let words: Vec<String> = Shape::of(&outlines).tokens.into_iter().map(|token| token.text).collect();
    words.join(" ")
}

/// Fills in the gradebook's `copies` and each student's `same_as`, from the sources under `out`.
pub fn find(book: &mut Gradebook, out: &Path, engine: &Engine) {
    let mut same_as = vec![Vec::new(); book.students.len()];
    book.copies.clear();
    for (index, problem) in book.problems.iter().enumerate() {
        let starter = shape::runs(&Vec::from_iter(problem.starter.split(' '))).into_iter().collect();
        let class = Class { students: &book.students, problem: &problem.name, starter, out, engine };
        let programs = class.programs();
        book.copies.extend(class.ranked_pairs(index, &programs));
        for (student, students) in class.same_programs(&programs) {
            same_as[student].push(SameAs { problem: problem.name.clone(), students });
        }
    }
    book.copies.sort_by(|one, other| other.similarity.total_cmp(&one.similarity));
    for (student, same_as) in book.students.iter_mut().zip(same_as) {
        student.same_as = same_as;
    }
}

impl Class<'_> {
    /// In the order of their runs, which puts alike programs side by side.
    fn programs(&self) -> Vec<Program> {
        let students = Vec::from_iter(0..self.students.len());
        let mut programs = self.engine.each(&students, |&student| {
            let shape = self.shape(student);
            let mut runs = shape.runs();
            runs.retain(|run| !self.starter.contains(run));
            runs.sort_unstable();
            runs.dedup();
            Program { student, runs, identity: shape.identity }
        });
        programs.retain(|program| !program.runs.is_empty());
        programs.sort_by(|one, other| one.runs.cmp(&other.runs));
        programs
    }

    fn shape(&self, student: usize) -> Shape {
        let mut outlines = Vec::new();
        if let Some(submission) = self.students[student].submission(self.problem) {
            for file in &submission.files {
                outlines.push(outline_of(&submission.path(self.out, file), self.engine));
            }
        }
        Shape::of(&outlines)
    }

    /// The most similar comes first.
    fn ranked_pairs(&self, problem: usize, programs: &[Program]) -> Vec<CopyPair> {
        let mut pairs = Vec::new();
        let are_apart = |one: usize, other: usize| !self.work_together(one, other);
        for (students, similarity) in nearest::pairs(programs, &are_apart, self.engine) {
            pairs.push(CopyPair { problem, students, similarity, shared: Default::default() });
        }
        // Of pairs that are equally alike, the longer programs are the less likely to be so by chance.
        let lengths: BTreeMap<usize, usize> = programs.iter().map(|it| (it.student, it.runs.len())).collect();
        pairs.sort_by_key(|pair| Reverse(lengths[&pair.students[0]]));
        pairs.sort_by(|one, other| other.similarity.total_cmp(&one.similarity));

        let mut shapes = BTreeMap::new();
        for pair in pairs.iter_mut().take(MARKED_PAIRS) {
            for student in pair.students {
                shapes.entry(student).or_insert_with(|| self.shape(student));
            }
            let [one, other] = pair.students.map(|student| &shapes[&student]);
            pair.shared = [self.shared_passages(one, other), self.shared_passages(other, one)];
        }
        pairs
    }

    /// The lines of `own` that hold a run which `other` has too, and the starter has not.
    fn shared_passages(&self, own: &Shape, other: &Shape) -> Vec<Passage> {
        let others: HashSet<Run> = other.runs().into_iter().collect();
        let is_shared = own.covered(|run| others.contains(&run) && !self.starter.contains(&run));
        let mut passages: Vec<Passage> = Vec::new();
        for (token, _) in own.tokens.iter().zip(is_shared).filter(|(_, is_shared)| *is_shared) {
            match passages.last_mut() {
                Some(last) if last.file == token.file && token.line <= last.last_line + 1 => {
                    last.last_line = token.line;
                }
                _ => {
                    passages.push(Passage { file: token.file, first_line: token.line, last_line: token.line })
                }
            }
        }
        passages
    }

    /// Each student who has the same program as others, with the ids of those.
    fn same_programs(&self, programs: &[Program]) -> Vec<(usize, Vec<String>)> {
        let mut found = Vec::new();
        for group in same::groups(programs, self) {
            for &student in &group {
                let others = group.iter().filter(|&&other| !self.work_together(student, other));
                let ids: Vec<String> = others.map(|&other| self.students[other].id.clone()).collect();
                if !ids.is_empty() {
                    found.push((student, ids));
                }
            }
        }
        found
    }

    /// A student is their own team-mate too.
    fn work_together(&self, one: usize, other: usize) -> bool {
        let [one, other] = [one, other].map(|student| &self.students[student]);
        let origins =
            [one, other].map(|student| Some(&student.submission(self.problem)?.files.first()?.file));
        origins[0] == origins[1] || (one.team.is_some() && one.team == other.team)
    }
}

/// That of a file that is no code, or that cannot be read, is empty.
fn outline_of(path: &Path, engine: &Engine) -> Outline {
    let (Some(language), Ok(source)) = (engine.languages.reading(path), text::read(path, MAX_SOURCE)) else {
        return Outline::default();
    };
    engine.builder.reader.outline(&language.dialect, source.as_bytes()).unwrap_or_default()
}
