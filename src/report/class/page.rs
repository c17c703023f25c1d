//! `report.html`: one file that needs no network. It is streamed, with one student's sources in memory at a time.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use askama::Template;

use super::triage::{TriageGroup, triage};
use super::{concerns, count, diff, exhibits, hint, passed, points, side};
use crate::grading::gradebook::{Gradebook, Student};
use crate::grading::{Concern, Grade, Grades, Statistics};
use crate::results::{Judgement, TestResult, Verdict};
use crate::support::atomic;
use crate::support::diagnostic::Result;
use crate::support::text::{decode, escape_line, escape_text};
use crate::support::units::{show_points, show_time};

/// How much of one hand-in the page holds: bytes of source, and failures with their evidence.
const MOST_SOURCE: u64 = 64 << 10;
const MOST_EVIDENCE: usize = 12;
const BINS: usize = 10;
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn write(grades: &Grades, out: &Path) -> Result<()> {
    let book = grades.book;
    let columns = (0..book.problems.len()).map(|problem| columns(book, problem)).collect();
    let page = Page {
        grades,
        book,
        out,
        statistics: grades.statistics(),
        concerns: concerns(grades),
        groups: triage(book),
        columns,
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
    concerns: Vec<(&'a Concern, Vec<usize>)>,
    groups: Vec<TriageGroup<'a>>,
    /// For each problem, its tests.
    columns: Vec<Vec<Column<'a>>>,
}

struct Column<'a> {
    name: &'a str,
    /// In percent of those who have a result.
    pass_rate: usize,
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
    let results = book.rows().map(|row| &row.results[problem].tests);
    let tests = results.clone().max_by_key(|tests| tests.len()).into_iter().flatten();
    let column = tests.enumerate().map(|(place, test)| {
        let verdicts = results.clone().filter_map(|tests| Some(tests.get(place)?.verdict));
        let passed = verdicts.clone().filter(|&verdict| verdict == Verdict::Ac).count();
        Column { name: &test.name, pass_rate: passed * 100 / verdicts.count().max(1) }
    });
    column.collect()
}

/// The name of a verdict's style.
fn tone(verdict: &Verdict) -> String {
    verdict.code().to_lowercase()
}

impl Page<'_> {
    fn max_points(&self) -> f64 {
        self.grades.max
    }

    /// The figures at the top, each with its label.
    fn figures(&self) -> [(String, &'static str); 6] {
        let Self { grades, statistics, .. } = self;
        let full_marks = show_points(self.max_points());
        let full = statistics.totals.iter().filter(|&&total| show_points(total) == full_marks);
        [
            (points(statistics.mean), "mean"),
            (points(statistics.median), "median"),
            (full.count().to_string(), "with full marks"),
            (grades.count(Grade::is_late).to_string(), "late"),
            (grades.count(Grade::is_missing).to_string(), "missing"),
            (grades.count(Grade::is_unscored).to_string(), "without a score"),
        ]
    }

    /// The students whose hand-ins were repaired, each with their index.
    fn repaired(&self) -> Vec<(usize, &Student)> {
        self.book.students.iter().enumerate().filter(|(_, student)| !student.repairs.is_empty()).collect()
    }

    fn bins(&self) -> Vec<Bin> {
        let mut counts = [0; BINS];
        for total in &self.statistics.totals {
            // The small addend keeps a total that lies on a bin's edge from being rounded into the bin below.
            let bin = (total / self.max_points() * BINS as f64 + 1e-9) as usize;
            counts[bin.min(BINS - 1)] += 1;
        }
        let tallest = counts.into_iter().max().unwrap_or(0).max(1);
        let label = |bin: usize| show_points(self.max_points() * bin as f64 / BINS as f64) + "+";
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
        let Some(hand_in) = student.hand_in(problem) else { return Vec::new() };
        let mut room = MOST_SOURCE;
        let listings = hand_in.files.iter().map(|file| {
            let mut bytes = Vec::new();
            let read = File::open(hand_in.path(self.out, file))
                .and_then(|file| file.take(room).read_to_end(&mut bytes));
            room -= bytes.len() as u64;
            let text = match read {
                Ok(_) if room == 0 => format!(
                    "{}\n[the rest is in sources/{}]",
                    String::from_utf8_lossy(&bytes),
                    hand_in.folder
                ),
                Ok(_) => decode(&bytes).text.into_owned(),
                Err(error) => format!("[cannot read this file: {error}]"),
            };
            Listing { name: escape_line(&file.name), text: escape_text(text) }
        });
        listings.collect()
    }
}
