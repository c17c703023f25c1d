//! The class as its page shows it: every grade with its steps, the marks behind them, and the figures.
//!
//! Points are texts, rounded as in every other report. `web/types.d.ts` describes the same for the script.

use std::collections::HashMap;

use serde::Serialize;

use super::pairs::{Pair, pairs};
use super::words;
use super::work::Failure;
use crate::grading::gradebook::{Gradebook, Student};
use crate::grading::{Breakdown, Grade, Grades, Kept, Mark, Score, Spot, Statistics, merged_entries};
use crate::problem::ManualItem;
use crate::report::class::triage::triage;
use crate::results::{Note, Verdict, Weight};
use crate::support::text::{escape_line, escape_text};
use crate::support::units::show_points;

const BINS: usize = 10;

#[derive(Serialize)]
pub struct Class<'a> {
    title: String,
    platform: &'static str,
    /// Its number, and how many there are.
    shard: Option<[usize; 2]>,
    max: String,
    /// Who is marking. A report has nobody.
    marker: Option<&'a str>,
    /// What late work costs.
    penalty: Option<String>,
    problems: Vec<Problem<'a>>,
    students: Vec<Row<'a>>,
    rubric: Vec<Item<'a>>,
    totals: Figures,
    /// Of what the tests alone gave, while points that are given by hand are lacking.
    tested: Option<Figures>,
    set_up: Vec<String>,
    groups: Vec<Group<'a>>,
    pairs: Vec<Pair<'a>>,
    /// Each file that is no student's, and why.
    unmatched: Vec<[String; 2]>,
}

#[derive(Serialize)]
struct Problem<'a> {
    name: &'a str,
    max: String,
    manual: &'a [ManualItem],
    tests: Vec<Test<'a>>,
}

/// One test, across the class.
#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    failed: usize,
    ran: usize,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    name: String,
    /// What else finds them: logins, addresses, other numbers and names.
    aliases: Vec<&'a str>,
    team: Option<&'a str>,
    members: &'a [String],
    part_of: Option<&'a str>,
    total: Points,
    /// What stands in place of a total.
    instead: Option<String>,
    problems: Vec<Result>,
    /// Whether they still wait for a marker.
    is_left: bool,
    /// By the download and the marks. The days are null if they are not known.
    is_late: bool,
    days_late: Option<u64>,
    /// Whether the total waits for those days.
    needs_days: bool,
    /// Whether another student has the same program, and no marker has cleared that.
    is_copy: bool,
    notes: Vec<String>,
    entries: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Points {
    points: Option<String>,
    steps: Vec<String>,
}

#[derive(Serialize)]
struct Result {
    verdict: Verdict,
    #[serde(flatten)]
    points: Points,
    /// A letter for each test.
    tests: String,
}

/// One cell of the marks.
#[derive(Serialize)]
struct Entry<'a> {
    spot: Spot,
    value: String,
    /// Who gave it, unless that is whoever is marking.
    by: Option<&'a str>,
}

#[derive(Serialize)]
struct Item<'a> {
    name: &'a str,
    problem: Option<&'a str>,
    words: &'a str,
    points: Option<String>,
    by: Option<&'a str>,
}

#[derive(Serialize)]
struct Figures {
    count: usize,
    mean: Option<String>,
    median: Option<String>,
    max: String,
    /// How many students fall into each tenth of that.
    bins: [usize; BINS],
}

#[derive(Serialize)]
struct Group<'a> {
    problem: &'a str,
    headline: String,
    is_suspect: bool,
    message: Option<String>,
    example: Option<Failure<'a>>,
    students: Vec<usize>,
}

impl<'a> Class<'a> {
    /// `marker` is the name of whoever is marking, with their own rows.
    pub fn of(grades: &'a Grades<'a>, marker: Option<(&'a str, &'a [Mark])>) -> Self {
        let book = grades.book;
        let (name, own) = marker.unzip();
        let mut own_rows = HashMap::<&str, Vec<&Mark>>::new();
        for row in own.unwrap_or_default() {
            own_rows.entry(&row.student).or_default().push(row);
        }
        let sheet_rows = grades.sheet.iter().flat_map(|sheet| &sheet.rows);
        let sheet_rows: HashMap<&str, _> = sheet_rows.map(|row| (&*row.key, row)).collect();

        let mut students = Vec::new();
        for grade in &grades.students {
            let student = grade.student;
            let mut row = Row::of(grade, grades);
            for listed in student.sheet_rows.iter().filter_map(|key| sheet_rows.get(&**key)) {
                row.aliases.extend(listed.ids.iter().chain([&listed.name]).map(String::as_str));
            }
            row.aliases.sort_unstable();
            row.aliases.dedup();
            row.entries = entries(student, own_rows.remove(&*student.id).unwrap_or_default(), name, book);
            students.push(row);
        }
        Self {
            title: book.title(),
            platform: book.platform.name(),
            shard: book.shard.map(|shard| [shard.number, shard.count]),
            max: show_points(grades.max),
            marker: name,
            penalty: book.settings.late.map(|penalty| penalty.to_string()),
            problems: (0..book.problems.len()).map(|index| Problem::of(book, index)).collect(),
            students,
            rubric: book.rubric.iter().map(|item| Item::of(item, name)).collect(),
            totals: Figures::of(grades.statistics(), grades.max),
            tested: tested_figures(grades),
            set_up: grades.shared_failures.iter().map(|failure| escape_line(failure.to_string())).collect(),
            groups: groups(book),
            pairs: pairs(book),
            unmatched: book.unmatched.iter().map(|it| [&it.file, &it.reason].map(escape_line)).collect(),
        }
    }
}

impl<'a> Problem<'a> {
    /// Tests that were run are listed in one order for all students.
    fn of(book: &'a Gradebook, index: usize) -> Self {
        let fullest = book.results_for(index).max_by_key(|result| result.tests.len());
        let names = fullest.into_iter().flat_map(|result| &result.tests).map(|test| &test.name);
        let mut tests: Vec<Test> = names.map(|name| Test { name, failed: 0, ran: 0 }).collect();
        for result in book.results_for(index) {
            for (column, test) in tests.iter_mut().zip(&result.tests) {
                column.ran += usize::from(test.verdict != Verdict::Skip);
                column.failed += usize::from(!matches!(test.verdict, Verdict::Ac | Verdict::Skip));
            }
        }
        let problem = &book.problems[index];
        Self { name: &problem.name, max: show_points(problem.max_score), manual: &problem.manual, tests }
    }
}

impl<'a> Row<'a> {
    fn of(grade: &'a Grade<'a>, grades: &'a Grades<'a>) -> Self {
        let student = grade.student;
        let mut problems = Vec::new();
        for problem in &grade.problems {
            let tests = problem.result.tests.iter().map(|test| letter(test.verdict)).collect();
            problems.push(Result {
                verdict: problem.result.verdict,
                points: Points::of(&problem.points),
                tests,
            });
        }
        // The page shows these by other means: as who is left, at its top, and as "Excused".
        let is_shown = |note: &&Note| {
            !matches!(note, Note::NoManualPoints { .. } | Note::Excused) && note.weight() != Weight::SetUp
        };
        Self {
            id: &student.id,
            name: escape_line(&student.name),
            aliases: student.other_ids.iter().chain(&student.other_names).map(String::as_str).collect(),
            team: student.team.as_deref(),
            members: &student.members,
            part_of: student.part_of.as_deref(),
            total: Points::of(&grade.total),
            instead: grade.kept.as_ref().map(|kept| match kept {
                Kept::Excused => "Excused".to_owned(),
                Kept::Grade(cell) => escape_line(cell),
            }),
            problems,
            is_left: grade.is_left(),
            is_late: grade.is_late(),
            days_late: grade.days_late(),
            needs_days: grade.review.contains(&Note::PenaltyUnknown),
            is_copy: !grades.same_as(student).is_empty(),
            notes: grade.review.iter().filter(is_shown).map(words::note).collect(),
            entries: Vec::new(),
        }
    }
}

impl Points {
    fn of(breakdown: &Breakdown) -> Self {
        let steps = breakdown.steps.iter().map(|step| escape_line(step.to_string()));
        Self { points: breakdown.score.points.map(show_points), steps: steps.collect() }
    }
}

impl<'a> Item<'a> {
    fn of(item: &'a Mark, marker: Option<&str>) -> Self {
        let name = item.rubric.as_deref().unwrap_or_default();
        Self {
            name,
            problem: item.problem.as_deref(),
            words: item.comment.as_deref().unwrap_or(name),
            points: item.add.map(|points| points.to_string()),
            by: author(item, marker),
        }
    }
}

impl Figures {
    fn of(Statistics { totals, mean, median }: Statistics, max: f64) -> Self {
        let mut bins = [0; BINS];
        for total in &totals {
            // The small addend keeps a total that lies on a bin's edge from being rounded into the bin below.
            bins[((total / max * BINS as f64 + 1e-9) as usize).min(BINS - 1)] += 1;
        }
        let [mean, median] = [mean, median].map(|points| points.map(show_points));
        Self { count: totals.len(), mean, median, max: show_points(max), bins }
    }
}

fn tested_figures(grades: &Grades) -> Option<Figures> {
    let mut notes = grades.students.iter().flat_map(|grade| &grade.review);
    notes.find(|note| matches!(note, Note::NoManualPoints { .. }))?;
    let problems = &grades.book.problems;
    let most = Score {
        points: Some(problems.iter().map(|problem| problem.tested_points()).sum()),
        max: problems.iter().map(|problem| problem.max_score).sum(),
    };
    Some(Figures::of(grades.statistics_of(|grade| grade.judged.points), most.scaled_to(grades.max).points?))
}

/// None for a row of whoever is marking.
fn author<'a>(row: &'a Mark, marker: Option<&str>) -> Option<&'a str> {
    match row.marker() {
        Some(name) => Some(name).filter(|_| row.marker() != marker),
        // Results of 0.2 do not name the file.
        None if row.source.is_empty() => Some("the teacher's file"),
        None => Some(&row.source),
    }
}

/// The marker's `own` rows come from their file, since one that repeats another's is not among the student's.
fn entries<'a>(
    student: &'a Student,
    own: Vec<&Mark>,
    marker: Option<&str>,
    book: &Gradebook,
) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for (spot, value) in merged_entries(own, &book.problems) {
        entries.push(Entry { spot, value, by: None });
    }
    for row in student.own_marks() {
        let Some(by) = author(row, marker) else { continue };
        for (spot, value) in row.entries(&book.problems) {
            entries.push(Entry { spot, value, by: Some(by) });
        }
    }
    entries
}

fn groups(book: &Gradebook) -> Vec<Group<'_>> {
    let mut groups = Vec::new();
    for group in triage(book) {
        groups.push(Group {
            problem: group.problem,
            headline: escape_line(group.headline()),
            is_suspect: group.is_suspect(),
            message: group.message().map(escape_text),
            example: group.example().map(Failure::of),
            students: group.students,
        });
    }
    groups
}

/// Those of one kind share a letter, and so a colour.
fn letter(verdict: Verdict) -> char {
    match verdict {
        Verdict::Ac => 'a',
        Verdict::Wa | Verdict::Ce => 'w',
        Verdict::Tle | Verdict::Mle | Verdict::Ole => 'l',
        Verdict::Re => 'c',
        Verdict::Je => 'j',
        Verdict::Skip | Verdict::Missing => 's',
    }
}
