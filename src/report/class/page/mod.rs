//! `report.html`: one file that needs no network. It is streamed, with one student's sources in memory at a time.

mod data;

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use askama::Template;

use super::triage::{TriageGroup, triage};
use super::{ReviewItem, count, diff, exhibits, hint, passed, points, review, side};
use crate::grading::gradebook::{Gradebook, Student};
use crate::grading::{Grade, Grades, Statistics};
use crate::report::note::repairs;
use crate::results::{Judgement, Outcome, TestResult, Verdict};
use crate::support::atomic;
use crate::support::diagnostic::Result;
use crate::support::text::{decode, escape_line, escape_text};
use crate::support::units::{show_points, show_time};

/// How much of one submission the page holds: bytes of source, and failures with their evidence.
const MOST_SOURCE: u64 = 64 << 10;
const MOST_EVIDENCE: usize = 12;
const BINS: usize = 10;
/// How many tests are listed as those that fail most.
const HARDEST: usize = 5;
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(include_str!("marks.js"), include_str!("table.js"), include_str!("panel.js"));

pub fn write(grades: &Grades, out: &Path) -> Result<()> {
    let book = grades.book;
    let columns: Vec<_> = (0..book.problems.len()).map(|problem| columns(book, problem)).collect();
    let page = Page {
        grades,
        book,
        out,
        statistics: grades.statistics(),
        review: review(grades),
        groups: triage(book),
        data: data::json(grades, &columns),
        columns,
        indices: book
            .students
            .iter()
            .enumerate()
            .map(|(index, student)| (student.id.as_str(), index))
            .collect(),
    };
    atomic::write_file(&out.join("report.html"), |file| page.write_into(file))
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    grades: &'a Grades<'a>,
    book: &'a Gradebook,
    out: &'a Path,
    statistics: Statistics,
    review: Vec<ReviewItem>,
    groups: Vec<TriageGroup<'a>>,
    /// For each problem, its tests.
    columns: Vec<Vec<Column<'a>>>,
    data: String,
    /// Of the students, by id.
    indices: HashMap<&'a str, usize>,
}

/// One test, across the class.
struct Column<'a> {
    problem: usize,
    place: usize,
    name: &'a str,
    failed: usize,
    ran: usize,
}

impl Column<'_> {
    /// Of those who ran it, the share that failed.
    fn percent(&self) -> usize {
        self.failed * 100 / self.ran.max(1)
    }
}

struct Bin {
    label: String,
    students: usize,
    /// In percent of the tallest.
    height: usize,
}

struct Listing {
    name: String,
    text: String,
}

/// Tests that were run are listed in one order for all students.
fn columns(book: &Gradebook, problem: usize) -> Vec<Column<'_>> {
    let Some(fullest) = book.results_for(problem).max_by_key(|result| result.tests.len()) else {
        return Vec::new();
    };
    let mut columns = Vec::new();
    for (place, test) in fullest.tests.iter().enumerate() {
        columns.push(Column { problem, place, name: &test.name, failed: 0, ran: 0 });
    }
    for result in book.results_for(problem) {
        for (column, test) in columns.iter_mut().zip(&result.tests) {
            if test.verdict != Verdict::Skip {
                column.ran += 1;
                column.failed += usize::from(test.verdict != Verdict::Ac);
            }
        }
    }
    columns
}

/// The labels beside a student's name, each of which is a style too.
fn tags(grade: &Grade) -> Vec<&'static str> {
    let student = grade.student;
    let tags = [
        ("late", grade.is_late()),
        ("same", !student.same_as.is_empty()),
        ("repaired", is_repaired(student)),
    ];
    tags.into_iter().filter_map(|(tag, applies)| applies.then_some(tag)).collect()
}

fn is_repaired(student: &Student) -> bool {
    student.notes.iter().any(|note| !note.needs_a_look())
}

/// An id as a part of the page's address.
fn in_address(id: &str) -> String {
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("%{byte:02X}") }
    };
    id.bytes().map(encode).collect()
}

/// The name of a verdict's style.
fn tone(verdict: &Verdict) -> String {
    verdict.code().to_lowercase()
}

impl Page<'_> {
    /// The figures at the top, each with its label.
    fn figures(&self) -> [(String, &'static str); 6] {
        let Self { grades, statistics, .. } = self;
        let full_marks = show_points(self.grades.max);
        let full = statistics.totals.iter().filter(|&&total| show_points(total) == full_marks);
        let results = self.book.students.iter().flat_map(|student| &student.results);
        let missing = results.filter(|result| result.outcome() == Outcome::Missing);
        [
            (points(statistics.mean), "mean"),
            (points(statistics.median), "median"),
            (full.count().to_string(), "with full marks"),
            (grades.count(Grade::is_late).to_string(), "late"),
            (missing.count().to_string(), "submissions missing"),
            (grades.count(Grade::is_unscored).to_string(), "without a score"),
        ]
    }

    /// The students whose submissions were repaired.
    fn repaired(&self) -> Vec<usize> {
        (0..self.book.students.len()).filter(|&index| is_repaired(&self.book.students[index])).collect()
    }

    /// Each set of students with the same program, with its problem.
    fn copies(&self) -> BTreeSet<(&str, Vec<usize>)> {
        let mut sets = BTreeSet::new();
        for (index, student) in self.book.students.iter().enumerate() {
            for copy in &student.same_as {
                let mut students = self.indices_of(&copy.students);
                students.push(index);
                students.sort_unstable();
                sets.insert((copy.problem.as_str(), students));
            }
        }
        sets
    }

    fn indices_of(&self, ids: &[String]) -> Vec<usize> {
        ids.iter().filter_map(|id| self.indices.get(id.as_str()).copied()).collect()
    }

    fn hardest(&self) -> Vec<&Column<'_>> {
        let mut failed: Vec<_> = self.columns.iter().flatten().filter(|column| column.failed > 0).collect();
        failed.sort_by_key(|column| std::cmp::Reverse(column.failed));
        failed.truncate(HARDEST);
        failed
    }

    fn bins(&self) -> Vec<Bin> {
        let mut counts = [0; BINS];
        for total in &self.statistics.totals {
            // The small addend keeps a total that lies on a bin's edge from being rounded into the bin below.
            let bin = (total / self.grades.max * BINS as f64 + 1e-9) as usize;
            counts[bin.min(BINS - 1)] += 1;
        }
        let tallest = counts.into_iter().max().unwrap_or(0).max(1);
        let label = |bin: usize| show_points(self.grades.max * bin as f64 / BINS as f64);
        (0..BINS)
            .map(|bin| Bin { label: label(bin), students: counts[bin], height: counts[bin] * 100 / tallest })
            .collect()
    }

    /// Each failure, and whether its evidence is shown.
    fn failures<'a>(&self, result: &'a Judgement) -> Vec<(&'a TestResult, bool)> {
        let failures =
            result.tests.iter().filter(|test| test.verdict.is_failure() || test.verdict == Verdict::Je);
        failures.enumerate().map(|(place, test)| (test, place < MOST_EVIDENCE)).collect()
    }

    fn listings(&self, student: &Student, problem: &str) -> Vec<Listing> {
        let Some(submission) = student.submission(problem) else { return Vec::new() };
        let mut room = MOST_SOURCE;
        let mut listings = Vec::new();
        for file in &submission.files {
            let mut bytes = Vec::new();
            let read = File::open(submission.path(self.out, file))
                .and_then(|file| file.take(room).read_to_end(&mut bytes));
            room -= bytes.len() as u64;
            let text = match read {
                Ok(_) if room == 0 => format!(
                    "{}\n[the rest is in sources/{}]",
                    String::from_utf8_lossy(&bytes),
                    submission.folder
                ),
                Ok(_) => decode(&bytes).text.into_owned(),
                Err(error) => format!("[cannot read this file: {error}]"),
            };
            listings.push(Listing { name: escape_line(&file.name), text: escape_text(text) });
        }
        listings
    }
}
