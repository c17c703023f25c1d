//! From what the tests gave to what each student gets.
//!
//! [`Grades::of`] is the only place where points are added up or scaled. Every sheet, letter, table and page shows
//! its figures, so they cannot disagree.

use std::collections::HashMap;

use super::gradebook::{Assignment, Gradebook, Row, Student};
use super::review::{self, Concern, ConcernKind, SharedFailure};
use super::sheet::Sheet;
use crate::results::{Judgement, Verdict};
use crate::support::diagnostic::Result;

/// So many points out of so many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// None where there is no score, which is not the same as 0.
    pub points: Option<f64>,
    pub max: f64,
}

impl Score {
    pub fn of(result: &Judgement) -> Self {
        Self { points: result.score, max: result.max_score }
    }

    /// Has no points unless every part has.
    pub fn sum(parts: impl Iterator<Item = Self> + Clone) -> Self {
        Self { points: parts.clone().map(|part| part.points).sum(), max: parts.map(|part| part.max).sum() }
    }

    /// The same share of another maximum, if one is given.
    fn scaled_to(self, max: Option<f64>) -> Self {
        let Some(max) = max else { return self };
        let factor = if self.max > 0.0 { max / self.max } else { 1.0 };
        Self { points: self.points.map(|points| points * factor), max }
    }
}

pub struct Grades<'a> {
    pub book: &'a Gradebook,
    /// The teacher's sheet, if one was given.
    pub sheet: Option<Sheet<'a>>,
    /// In the order of the gradebook's students.
    pub students: Vec<Grade<'a>>,
    /// What a student with full marks gets.
    pub full: Total,
    pub shared_failures: Vec<SharedFailure<'a>>,
}

/// One student's grade, and what it is made of.
pub struct Grade<'a> {
    pub student: &'a Student,
    /// In the order of the gradebook's problems.
    pub problems: Vec<ProblemGrade<'a>>,
    pub total: Total,
    pub is_late: bool,
    /// The most urgent comes first.
    pub concerns: Vec<Concern>,
}

pub struct ProblemGrade<'a> {
    pub assignment: &'a Assignment,
    /// What the tests gave.
    pub result: &'a Judgement,
    /// What counts towards the total.
    pub score: Score,
}

/// One total, on each scale that is shown somewhere.
#[derive(Clone, Copy)]
pub struct Total {
    /// Out of the problems' points.
    pub unscaled: Score,
    /// Out of `--points`, if that is given.
    pub scaled: Score,
    /// Out of `--points`, or else the maximum that the teacher's sheet states.
    pub in_sheet: Score,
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
    /// Unscaled, from the lowest.
    pub totals: Vec<f64>,
    pub mean: Option<f64>,
    pub median: Option<f64>,
}

impl<'a> Grades<'a> {
    /// Fails only if the sheet that the gradebook holds cannot be understood.
    pub fn of(book: &'a Gradebook) -> Result<Self> {
        let sheet = Sheet::of(&book.sheet, &book.problems)?;
        let sheet_max = book.sheet.points.or(sheet.as_ref().and_then(|sheet| sheet.maximum));
        let on_each_scale = |unscaled: Score| Total {
            unscaled,
            scaled: unscaled.scaled_to(book.sheet.points),
            in_sheet: unscaled.scaled_to(sheet_max),
        };
        let shared_failures = review::shared_failures(book);
        let mut students = Vec::new();
        for (Row { student, results }, concerns) in book.rows().zip(review::concerns(book, &shared_failures))
        {
            let problems: Vec<_> = book.problems.iter().zip(results).map(ProblemGrade::of).collect();
            let total = on_each_scale(Score::sum(problems.iter().map(|problem| problem.score)));
            students.push(Grade { student, problems, total, is_late: student.late, concerns });
        }
        let max = book.problems.iter().map(|problem| problem.max_score).sum();
        Ok(Self {
            book,
            sheet,
            students,
            shared_failures,
            full: on_each_scale(Score { points: Some(max), max }),
        })
    }

    /// How many students' grades are like this.
    pub fn count(&self, is_such: impl Fn(&Grade<'a>) -> bool) -> usize {
        self.students.iter().filter(|grade| is_such(grade)).count()
    }

    pub fn statistics(&self) -> Statistics {
        let present = self.students.iter().filter(|grade| !grade.is_missing());
        let mut totals: Vec<f64> = present.filter_map(Grade::points).collect();
        totals.sort_by(f64::total_cmp);
        let count = totals.len();
        let mean = (count > 0).then(|| totals.iter().sum::<f64>() / count as f64);
        let median = (count > 0).then(|| (totals[(count - 1) / 2] + totals[count / 2]) / 2.0);
        Statistics { totals, mean, median }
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

impl Grade<'_> {
    /// The unscaled total.
    pub fn points(&self) -> Option<f64> {
        self.total.unscaled.points
    }

    pub fn is_unscored(&self) -> bool {
        self.points().is_none()
    }

    pub fn is_missing(&self) -> bool {
        self.problems.iter().all(|problem| problem.result.verdict == Verdict::Missing)
    }

    /// Whether there is more to look into than repairs, which most classes are full of.
    pub fn is_in_doubt(&self) -> bool {
        self.concerns.iter().any(|concern| concern.kind != ConcernKind::Repair)
    }
}

impl<'a> ProblemGrade<'a> {
    fn of((assignment, result): (&'a Assignment, &'a Judgement)) -> Self {
        Self { assignment, result, score: Score { points: result.score, max: assignment.max_score } }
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
        book.results[1].score = None;
        let text = "Student,ID,Section,HW (1)\nPoints Possible,,,8\nAnn,1,,\n".to_owned();
        book.sheet.original = Some(Original { text, encoding: "UTF-8".into(), has_bom: false });
        let totals = |book: &Gradebook, student: usize| {
            let total = Grades::of(book).unwrap().students[student].total;
            [total.unscaled, total.scaled, total.in_sheet].map(|score| (score.points, score.max))
        };
        assert_eq!(totals(&book, 0), [(Some(50.0), 100.0), (Some(50.0), 100.0), (Some(4.0), 8.0)]);
        book.sheet.points = Some(6.0);
        assert_eq!(totals(&book, 0), [(Some(50.0), 100.0), (Some(3.0), 6.0), (Some(3.0), 6.0)]);
        assert_eq!(totals(&book, 1), [(None, 100.0), (None, 6.0), (None, 6.0)]);
    }
}
