//! How points come about, step by step. The steps that are shown are the very ones that were computed.

use std::fmt;

use super::Score;
use super::late::LatePenalty;
use crate::grading::gradebook::{ProblemRecord, Student};
use crate::grading::marks::{Mark, Place};
use crate::problem::round_points;
use crate::support::units::show_points;

#[derive(Clone, Debug, PartialEq)]
pub enum Step<'a> {
    /// What a problem's tests gave.
    Tests(Score),
    /// What the teacher gave for a `[[manual]]` item.
    Manual(&'a str, Score),
    /// The problems' points together.
    Problems(Score),
    /// The same share of the final maximum.
    Scaled(Score),
    Added(f64),
    /// An item of the rubric: its words and its points.
    Item(&'a str, f64),
    Late {
        periods: u64,
        penalty: LatePenalty,
        lost: f64,
    },
    /// The platform takes no more than this.
    Capped(f64),
    /// The teacher's last word, which makes the steps before it void.
    Set(Score),
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tests(score) => write!(f, "Tests: {score}"),
            Self::Manual(name, score) => write!(f, "{name}: {score}"),
            Self::Problems(score) => write!(f, "Points: {score}"),
            Self::Scaled(score) => write!(f, "Scaled: {score}"),
            Self::Added(points @ ..0.0) => write!(f, "Taken off by the teacher: {}", show_points(*points)),
            Self::Added(points) => write!(f, "Added by the teacher: +{}", show_points(*points)),
            Self::Item(words, points @ ..0.0) => write!(f, "{}: {}", one_line(words), show_points(*points)),
            Self::Item(words, points) => write!(f, "{}: +{}", one_line(words), show_points(*points)),
            Self::Late { periods, penalty, lost } => {
                let plural = if *periods == 1 { "" } else { "s" };
                write!(f, "{periods} {}{plural} late, at {penalty}: {}", penalty.per, show_points(-lost))
            }
            Self::Capped(max) => write!(f, "At most: {}", show_points(*max)),
            Self::Set(score) => write!(f, "Set by the teacher: {score}"),
        }
    }
}

fn one_line(words: &str) -> String {
    words.trim_end_matches('.').replace('\n', " ")
}

/// What a marker tells a student.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comment<'a> {
    pub text: &'a str,
    pub place: &'a Place,
}

/// A score with the steps that lead to it, and what the teacher says of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Breakdown<'a> {
    pub score: Score,
    pub steps: Vec<Step<'a>>,
    pub comments: Vec<Comment<'a>>,
}

/// What late work costs, before it is known how much there is to take.
pub struct Deduction {
    pub periods: u64,
    pub penalty: LatePenalty,
    /// None if it is not known when the work came.
    pub points: Option<f64>,
    /// The points that the teacher has set, which lateness does not touch.
    pub spared: f64,
}

impl<'a> Breakdown<'a> {
    pub fn of_problem(
        student: &'a Student,
        assignment: &'a ProblemRecord,
        tested: Option<f64>,
        rubric: &'a [Mark],
    ) -> Self {
        let mut parts = vec![Score { points: tested, max: assignment.tested_points() }];
        let mut steps = vec![Step::Tests(parts[0])];
        let marks: Vec<_> = student.marks_for(Some(&assignment.name)).collect();
        for item in &assignment.manual {
            let mut rows = marks.iter().copied().chain(student.marks_for(None));
            let given = Score {
                points: rows.find_map(|mark| mark.manual.get(&item.name).copied()),
                max: item.points,
            };
            parts.push(given);
            steps.push(Step::Manual(&item.name, given));
        }
        let score = Score { max: assignment.max_score, ..Score::sum(parts.into_iter()) };
        Self { score, steps, comments: Vec::new() }.marked(&marks, rubric, None)
    }

    /// `sum` is of the problems, and the deduction is on the scale of `max`.
    pub fn of_total(
        student: &'a Student,
        sum: Score,
        max: f64,
        late: Option<Deduction>,
        rubric: &'a [Mark],
    ) -> Self {
        let score = sum.scaled_to(max);
        let mut steps = vec![Step::Problems(sum)];
        steps.extend((max != sum.max).then_some(Step::Scaled(score)));
        Self { score, steps, comments: Vec::new() }.marked(
            &Vec::from_iter(student.marks_for(None)),
            rubric,
            late,
        )
    }

    /// Whether the score is more than its first step.
    pub fn is_worth_showing(&self) -> bool {
        self.steps.len() > 1
    }

    pub fn is_set(&self) -> bool {
        matches!(self.steps.last(), Some(Step::Set(_)))
    }

    pub(super) fn cap(&mut self, most: f64) {
        if self.score.points > Some(most) {
            self.score.points = Some(most);
            self.steps.push(Step::Capped(most));
        }
    }

    /// Puts these points in place of all the steps.
    pub(super) fn replace(&mut self, points: Option<f64>) {
        self.score.points = points;
        self.steps.clear();
    }

    fn marked(mut self, marks: &[&'a Mark], rubric: &'a [Mark], late: Option<Deduction>) -> Self {
        let set = marks.iter().find_map(|mark| mark.set);
        let mut changes = Vec::new();
        let mut given = Vec::new();
        for mark in marks {
            let mut texts = Vec::from_iter(mark.comment.as_deref());
            changes.extend(mark.add.map(|added| (Step::Added(added), added)));
            if let Some(item) = rubric.iter().find(|item| item.rubric == mark.rubric) {
                let words = item.comment.as_deref().or(item.rubric.as_deref()).unwrap_or_default();
                // An item counts once, however many markers give it and on however many lines.
                let points = item.add.filter(|_| set.is_none() && !given.contains(&&item.rubric));
                given.push(&item.rubric);
                changes.extend(points.map(|points| (Step::Item(words, points), points)));
                if item.add.is_none() || set.is_some() || !mark.place.is_nowhere() {
                    texts.insert(0, words);
                }
            }
            for comment in texts.into_iter().map(|text| Comment { text, place: &mark.place }) {
                // A team and its member may have been given the same one.
                if !self.comments.contains(&comment) {
                    self.comments.push(comment);
                }
            }
        }
        if let Some(set) = set {
            self.score.points = Some(set);
            self.steps.push(Step::Set(self.score));
            return self;
        }
        for (step, change) in changes {
            self.score.points = self.score.points.map(|points| points + change);
            self.steps.push(step);
        }
        if let Some((Deduction { periods, penalty, points, spared }, earned)) = late.zip(self.score.points) {
            let at_stake = (earned - spared).max(0.0);
            let lost = points.map(|points| points.min(at_stake));
            self.steps.extend(lost.map(|lost| Step::Late { periods, penalty, lost }));
            self.score.points = lost.map(|lost| earned - lost).or((at_stake == 0.0).then_some(earned));
        }
        self.score.points = self.score.points.map(|points| round_points(points.max(0.0)));
        self
    }
}
