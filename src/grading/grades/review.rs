//! Looks over one grade for what a teacher should see before giving it out. It changes no score.

use super::breakdown::Step;
use super::{Breakdown, Grade, Lateness, ProblemGrade, Score};
use crate::grading::gradebook::{GradingSettings, Student};
use crate::results::{HintKind, Judgement, Note, Outcome, SharedCause, SharedFailure};

/// `shared` holds the failures that this student has in common with most of the class.
pub fn look_over(grade: &Grade, settings: &GradingSettings, shared: &[&SharedFailure]) -> Vec<Note> {
    let student = grade.student;
    let mut notes: Vec<Note> = student.notes.iter().filter(|note| note.needs_a_look()).cloned().collect();

    for problem in &grade.problems {
        notes.extend(about_result(problem.result, shared));
        if grade.is_unscored() && problem.points.score.points.is_none() {
            notes.extend(why_unscored(problem));
        }
    }
    if grade.is_unscored() && grade.problems.iter().any(|problem| problem.penalty.is_none()) {
        notes.push(Note::PenaltyUnknown);
    } else if grade.lateness == Lateness::Unknown && settings.late.is_none() {
        notes.push(Note::TimeUnknown);
    } else if grade.lateness == Lateness::Flagged
        && !student.is_time_in_doubt
        && settings.late.is_some()
        && !grade.total.is_set()
    {
        notes.push(Note::LateByUnknownTime);
    }
    if let Some(due) = settings.due
        && student.marks.iter().filter_map(|mark| mark.due).any(|own| own < due)
    {
        notes.push(Note::EarlierDeadline);
    }
    for problem in &grade.problems {
        notes.extend(about_marks(student, Some(&problem.assignment.name), &problem.points));
    }
    for submission in student.submissions.iter().filter(|submission| submission.earlier_marks.is_some()) {
        if submission.earlier_marks == student.digest_of_marks(&submission.problem) {
            notes.push(Note::MarkedBeforeChange { problem: submission.problem.clone() });
        }
    }
    notes.extend(about_marks(student, None, &grade.total));
    notes.extend(shared.iter().map(|&failure| Note::SetUp(failure.clone())));
    notes
}

fn about_result(result: &Judgement, shared: &[&SharedFailure]) -> Vec<Note> {
    let mut notes = Vec::new();
    let problem = &result.problem;
    if let Some(library) = result.missing_library() {
        let cause = SharedCause::MissingLibrary(library.to_owned());
        // A library that most of the class lacks has a note of its own.
        if !shared.iter().any(|failure| failure.problem == *problem && failure.cause == cause) {
            notes.push(Note::MissingLibrary { problem: problem.clone(), library: library.to_owned() });
        }
    }
    if let Some(hint) = result.luck() {
        notes.push(Note::PassesByLuck { problem: problem.clone(), hint: hint.text.clone() });
    }
    let mut hints = result.tests.iter().filter_map(|test| test.hint.as_ref());
    if let Some(refusal) = hints.find(|hint| hint.kind == HintKind::Sandbox) {
        notes.push(Note::SandboxRefused { problem: problem.clone(), hint: refusal.text.clone() });
    }
    notes
}

fn why_unscored(ProblemGrade { result, points, .. }: &ProblemGrade) -> Vec<Note> {
    let mut notes = Vec::new();
    for step in &points.steps {
        let problem = result.problem.clone();
        match step {
            // Where the result has a score that does not count, the note on the set-up says why.
            Step::Tests(Score { points: None, .. }) if result.score.is_none() => {
                let message = match result.deciding_test() {
                    Some(test) if result.outcome() == Outcome::JudgeError => &test.message,
                    _ => &result.message,
                };
                notes.push(Note::NotJudged { problem, verdict: result.verdict, message: message.clone() });
            }
            Step::Manual(item, Score { points: None, .. }) => {
                notes.push(Note::NoManualPoints { problem, item: (*item).to_owned() });
            }
            _ => {}
        }
    }
    notes
}

/// For one problem, or with None for the total.
fn about_marks(student: &Student, problem: Option<&str>, breakdown: &Breakdown) -> Vec<Note> {
    let mut notes = Vec::new();
    let is_added_to = student.marks_for(problem).any(|mark| mark.add.is_some())
        || breakdown.steps.iter().any(|step| matches!(step, Step::Item(..)));
    if let Score { points: Some(points), max } = breakdown.score
        && (breakdown.is_set() || is_added_to)
        && points > max + 1e-6
    {
        notes.push(Note::AboveMaximum { problem: problem.map(str::to_owned), points, max });
    }
    if breakdown.is_set() && is_added_to {
        notes.push(Note::AddHasNoEffect { problem: problem.map(str::to_owned) });
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grading::Grades;
    use crate::grading::gradebook::tests::class;

    #[test]
    fn a_refusal_of_the_sandbox_concerns_that_student_alone() {
        let mut book = class(&[("Ann", "x"), ("Bo", "y")]);
        book.students[0].results[0].tests[0].hint.as_mut().unwrap().kind = HintKind::Sandbox;
        let grades = Grades::of(&book).unwrap().students;
        let refused = Note::SandboxRefused { problem: "sum".into(), hint: "<hint of sample/0>".into() };
        assert_eq!([&grades[0].review[..], &grades[1].review], [&[refused][..], &[]]);
    }
}
