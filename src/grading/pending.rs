//! A class between its intake and its gradebook, while submissions wait to be judged.

use std::sync::Arc;

use super::gradebook::Gradebook;
use crate::language::Source;
use crate::results::Judgement;
use crate::submission::Resolution;

#[derive(Debug)]
pub struct PendingClass {
    /// Until a submission's result is recorded, its students have a judge error in its place, and so no score.
    pub book: Gradebook,
    pub waiting: Vec<Waiting>,
}

/// One group's submission to one problem. It is judged once, or chance could part the scores of a team's members.
#[derive(Debug)]
pub struct Waiting {
    /// Indices into the gradebook's students.
    pub students: Vec<usize>,
    /// An index into the gradebook's problems.
    pub problem: usize,
    pub source: Source,
    pub resolution: Arc<Resolution>,
}

impl PendingClass {
    /// Gives the result of the waiting submission with this index to each of its students.
    pub fn record(&mut self, index: usize, mut judgement: Judgement) {
        let Waiting { students, problem, .. } = &self.waiting[index];
        let mut notes = std::mem::take(&mut judgement.notes);
        let first = &self.book.students[students[0]];
        judgement.problem.clone_from(&first.results[*problem].problem);
        let judgement = super::doubt::settle(judgement, &mut notes, first);
        for &student in students {
            let student = &mut self.book.students[student];
            student.add_notes(&notes);
            // The gradebook's own names stay, since they do not depend on where the class's folder is.
            let result = &mut student.results[*problem];
            *result = Judgement {
                submission: result.submission.clone(),
                student: result.student.clone(),
                ..judgement.clone()
            };
        }
    }

    pub fn into_gradebook(mut self) -> Gradebook {
        self.book.students.sort_by(|a, b| a.order(b));
        self.book
    }
}
