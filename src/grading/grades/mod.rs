//! From what the tests gave to what each student gets.
//!
//! [`Grades::of`] is the only place where points are added up or scaled. Every sheet, feedback, table and page shows
//! its figures, so they cannot disagree.

mod breakdown;
mod in_sheet;
mod late;
mod review;
mod score;
mod set_up;

use std::collections::HashMap;

use super::Mark;
use super::gradebook::{Gradebook, GradingSettings, Platform, ProblemRecord, Student};
use super::sheet::{Entered, Sheet};
use crate::results::{Judgement, Note, Outcome, SharedFailure};
use crate::support::diagnostic::Result;
use breakdown::Deduction;
pub use breakdown::{Breakdown, Comment};
pub use in_sheet::Kept;
pub use late::{LatePenalty, Lateness, is_in_time, parse_grace};
pub use score::Score;
pub use set_up::{first_error, how_it_crashed};

pub struct Grades<'a> {
    pub book: &'a Gradebook,
    /// The teacher's sheet, if one was given.
    pub sheet: Option<Sheet<'a>>,
    /// In the order of the gradebook's students.
    pub students: Vec<Grade<'a>>,
    /// What every total is out of.
    pub max: f64,
    /// What goes into the sheet, by the keys of its rows. The other rows stay as they are.
    pub in_sheet: HashMap<&'a str, Entered>,
    pub shared_failures: Vec<SharedFailure>,
    by_id: HashMap<&'a str, &'a Student>,
}

/// One student's grade, and what it is made of.
pub struct Grade<'a> {
    pub student: &'a Student,
    /// In the order of the gradebook's problems.
    pub problems: Vec<ProblemGrade<'a>>,
    /// The final grade.
    pub total: Breakdown<'a>,
    /// Why the total is not what the work and the marks come to, if it is not.
    pub kept: Option<Kept>,
    /// What the tests alone gave, on the scale of the total.
    pub judged: Score,
    /// Of the problem that is latest.
    pub lateness: Lateness,
    /// What the teacher should look into. The most urgent comes first.
    pub review: Vec<Note>,
}

pub struct ProblemGrade<'a> {
    pub assignment: &'a ProblemRecord,
    /// What the tests gave.
    pub result: &'a Judgement,
    /// Their points, unless they failed for want of a file that the problem lacks.
    pub tested: Option<f64>,
    /// What counts towards the total, out of the problem's points.
    pub points: Breakdown<'a>,
    pub lateness: Lateness,
    /// What that costs, out of the problem's points. None if it is not known.
    pub penalty: Option<f64>,
}

/// A total that differs from an earlier grading's.
#[derive(Debug, PartialEq)]
pub struct Change {
    pub name: String,
    pub before: Option<f64>,
    pub after: Option<f64>,
}

/// Of those who handed something in and have a score.
pub struct Statistics {
    /// From the lowest.
    pub totals: Vec<f64>,
    pub mean: Option<f64>,
    pub median: Option<f64>,
}

impl<'a> Grades<'a> {
    /// Fails only if the sheet that the gradebook holds cannot be understood.
    pub fn of(book: &'a Gradebook) -> Result<Self> {
        let sheet = Sheet::of(&book.sheet, &book.problems)?;
        let max = book.sheet.maximum(sheet.as_ref(), &book.problems);
        // Moodle ignores a grade above its maximum, so a bonus ends there.
        let ceiling =
            sheet.as_ref().filter(|sheet| sheet.platform == Platform::Moodle).and_then(|sheet| sheet.maximum);
        let failures = set_up::shared_failures(book);
        let failures_of = |student: usize| {
            let own = failures.iter().filter(|(_, students)| students.binary_search(&student).is_ok());
            Vec::from_iter(own.map(|(failure, _)| failure))
        };
        let mut students = Vec::new();
        for (index, student) in book.students.iter().enumerate() {
            let mut grade = Grade::of(student, book, max, &failures_of(index));
            grade.total.cap(ceiling.unwrap_or(f64::INFINITY));
            if student.marks.iter().any(|mark| mark.excused) {
                grade.keep(Kept::Excused, None);
            }
            students.push(grade);
        }
        let in_sheet = sheet.as_ref().map(|sheet| in_sheet::enter(&mut students, sheet)).unwrap_or_default();
        for (index, grade) in students.iter_mut().enumerate() {
            let notes = review::look_over(grade, &book.settings, &failures_of(index));
            grade.review.extend(notes);
            grade.review.sort_by_key(Note::weight);
        }
        let shared_failures = failures.into_iter().map(|(failure, _)| failure).collect();
        let by_id = book.students.iter().map(|student| (student.id.as_str(), student)).collect();
        Ok(Self { book, sheet, students, max, in_sheet, shared_failures, by_id })
    }

    /// How many students' grades are like this.
    pub fn count(&self, is_such: impl Fn(&Grade<'a>) -> bool) -> usize {
        self.students.iter().filter(|grade| is_such(grade)).count()
    }

    pub fn statistics(&self) -> Statistics {
        self.statistics_of(Grade::points)
    }

    pub fn statistics_of(&self, points: impl Fn(&Grade<'a>) -> Option<f64>) -> Statistics {
        let present = self.students.iter().filter(|grade| !grade.is_missing());
        let mut totals: Vec<f64> = present.filter_map(points).collect();
        totals.sort_by(f64::total_cmp);
        let count = totals.len();
        let mean = (count > 0).then(|| totals.iter().sum::<f64>() / count as f64);
        let median = (count > 0).then(|| (totals[(count - 1) / 2] + totals[count / 2]) / 2.0);
        Statistics { totals, mean, median }
    }

    /// For each problem on which others have the same program as this student: those whom no marker has cleared.
    pub fn same_as(&self, student: &'a Student) -> Vec<(&'a str, Vec<&'a str>)> {
        let mut found = Vec::new();
        for copy in &student.same_as {
            let is_cleared = |id: &&str| {
                let other = self.by_id.get(id).copied().unwrap_or(student);
                student.marks_on_pair(other, &copy.problem).any(|mark| mark.checked)
            };
            let ids: Vec<&str> =
                copy.students.iter().map(String::as_str).filter(|id| !is_cleared(id)).collect();
            found.extend((!ids.is_empty()).then_some((copy.problem.as_str(), ids)));
        }
        found
    }

    /// Of the students who are in both.
    pub fn changes_since(&self, earlier: &Grades) -> Vec<Change> {
        let earlier: HashMap<_, _> =
            earlier.students.iter().map(|grade| (&grade.student.id, grade.points())).collect();
        let mut changes = Vec::new();
        for grade in &self.students {
            if let Some(&before) = earlier.get(&grade.student.id)
                && before != grade.points()
            {
                changes.push(Change { name: grade.student.name.clone(), before, after: grade.points() });
            }
        }
        changes
    }
}

/// Each problem that is late costs its share of the maximum, unless the teacher has set its points.
fn deduction(problems: &[ProblemGrade], settings: &GradingSettings, scale: f64) -> Option<Deduction> {
    let penalty = settings.late?;
    let (set, open): (Vec<_>, Vec<_>) = problems.iter().partition(|problem| problem.points.is_set());
    let points: Option<f64> = open.iter().map(|problem| problem.penalty).sum();
    let overdue = open.iter().filter_map(|problem| problem.lateness.overdue());
    let periods = overdue.map(|overdue| penalty.periods(overdue)).max().or(points.is_none().then_some(0))?;
    let spared: f64 = set.iter().filter_map(|problem| problem.points.score.points).sum();
    Some(Deduction { periods, penalty, points: points.map(|points| points * scale), spared: spared * scale })
}

/// The share of a problem's points that its lateness costs, unless that hangs on a time that is not known.
fn share_lost(lateness: Lateness, student: &Student, settings: &GradingSettings) -> Option<f64> {
    match (settings.late, lateness) {
        (Some(penalty), Lateness::By(overdue)) => Some(penalty.share(overdue)),
        (Some(_), Lateness::Unknown | Lateness::Flagged) if student.is_time_in_doubt => None,
        _ => Some(0.0),
    }
}

impl<'a> Grade<'a> {
    fn of(student: &'a Student, book: &'a Gradebook, max: f64, shared: &[&SharedFailure]) -> Self {
        let mut problems = Vec::new();
        for (assignment, result) in book.problems.iter().zip(&student.results) {
            let is_void = shared
                .iter()
                .any(|failure| failure.problem == assignment.name && set_up::is_missing_file(failure));
            let tested = result.score.filter(|_| !is_void);
            let points = Breakdown::of_problem(student, assignment, tested, &book.rubric);
            let lateness = Lateness::of(student, &assignment.name, &book.settings);
            let penalty =
                share_lost(lateness, student, &book.settings).map(|share| share * assignment.max_score);
            problems.push(ProblemGrade { assignment, result, tested, points, lateness, penalty });
        }
        let sum = Score::sum(problems.iter().map(|problem| problem.points.score));
        let scale = if sum.max > 0.0 { max / sum.max } else { 1.0 };
        let late = deduction(&problems, &book.settings, scale);
        let total = Breakdown::of_total(student, sum, max, late, &book.rubric);
        let judged =
            Score { points: problems.iter().map(|problem| problem.tested).sum(), ..sum }.scaled_to(max);
        let lateness = problems.iter().map(|problem| problem.lateness).max().unwrap_or(Lateness::OnTime);
        Self { student, problems, total, kept: None, judged, lateness, review: Vec::new() }
    }

    /// Of the final grade.
    pub fn points(&self) -> Option<f64> {
        self.total.score.points
    }

    pub fn is_late(&self) -> bool {
        self.lateness.is_late()
    }

    /// How many days had begun after the deadline, where that is known.
    pub fn days_late(&self) -> Option<u64> {
        self.lateness.overdue().map(|overdue| overdue.days)
    }

    /// Whether the student waits for a grade.
    pub fn is_unscored(&self) -> bool {
        self.points().is_none() && self.kept.is_none()
    }

    /// Whether the student waits for a marker. Where no points are given by hand, work is marked once it has been given
    /// anything, or has been checked.
    pub fn is_left(&self) -> bool {
        let is_by_hand = self.problems.iter().any(|problem| !problem.assignment.manual.is_empty());
        let is_marked = |mark: &Mark| {
            (mark.checked && mark.pair.is_none())
                || mark.set.or(mark.add).is_some()
                || mark.comment.as_ref().or(mark.rubric.as_ref()).is_some()
        };
        let needs_none = is_by_hand || self.is_missing() || self.kept.is_some();
        self.is_unscored() || !(needs_none || self.student.marks.iter().any(is_marked))
    }

    pub fn is_excused(&self) -> bool {
        self.kept == Some(Kept::Excused)
    }

    pub fn is_missing(&self) -> bool {
        self.problems.iter().all(|problem| problem.result.outcome() == Outcome::Missing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grading::gradebook::Original;
    use crate::grading::gradebook::tests::class;

    #[test]
    fn only_changed_totals_are_listed() {
        let now = class(&[("Ann", ".."), ("Bo", ".."), ("Cy", "..")]);
        let earlier = class(&[("Ann", ".x"), ("Bo", "..")]);
        let changes = Grades::of(&now).unwrap().changes_since(&Grades::of(&earlier).unwrap());
        assert_eq!(changes, [Change { name: "Ann".into(), before: Some(50.0), after: Some(100.0) }]);
    }

    #[test]
    fn points_outrank_the_sheets_maximum_and_no_score_stays_none() {
        let mut book = class(&[("Ann", ".x"), ("Bo", "..")]);
        book.students[1].results[0].score = None;
        let text = "Student,ID,Section,HW (1)\nPoints Possible,,,8\nAnn,1,,\n".to_owned();
        book.sheet.original = Some(Original { text, encoding: "UTF-8".into(), has_bom: false });
        let total =
            |book: &Gradebook, student: usize| Grades::of(book).unwrap().students[student].total.score;
        assert_eq!(total(&book, 0), Score { points: Some(4.0), max: 8.0 });
        book.sheet.points = Some(6.0);
        assert_eq!(total(&book, 0), Score { points: Some(3.0), max: 6.0 });
        assert_eq!(total(&book, 1), Score { points: None, max: 6.0 });
    }
}
