//! A class between its intake and its gradebook, while hand-ins wait to be judged.

use std::path::Path;

use super::gradebook::{Assignment, Gradebook, HandIn, Student};
use crate::language::Source;
use crate::results::{Judgement, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Debug)]
pub struct PendingClass {
    /// All but the results.
    pub book: Gradebook,
    /// One for each student and problem, in the gradebook's order. None while a hand-in waits.
    pub results: Vec<Option<Judgement>>,
}

/// A hand-in to judge.
pub struct Job {
    /// For [`PendingClass::record`].
    pub slot: usize,
    /// An index into the gradebook's problems.
    pub problem: usize,
    pub source: Source,
}

impl PendingClass {
    /// The hand-ins that wait, for a class whose folder is `out`.
    pub fn jobs(&self, out: &Path) -> Vec<Job> {
        let mut jobs = Vec::new();
        for slot in (0..self.results.len()).filter(|&slot| self.results[slot].is_none()) {
            let (student, assignment) = self.owner(slot);
            if let Some(hand_in) = student.hand_in(&assignment.name)
                && self.sharing(slot)[0] == slot
            {
                jobs.push(Job {
                    slot,
                    problem: slot % self.book.problems.len(),
                    source: hand_in.source(out),
                });
            }
        }
        jobs
    }

    /// Gives a job's result to all who share its hand-in.
    pub fn record(&mut self, slot: usize, judgement: Judgement) {
        for slot in self.sharing(slot) {
            self.file(slot, judgement.clone());
        }
    }

    /// Files a result under the gradebook's own names, which do not depend on where `out` is.
    fn file(&mut self, slot: usize, mut judgement: Judgement) {
        let student = &mut self.book.students[slot / self.book.problems.len()];
        let mut saved = crate::results::SavedNotes::of(&std::mem::take(&mut judgement.notes));
        for (list, new) in
            [(&mut student.repairs, &mut saved.repairs), (&mut student.notes, &mut saved.warnings)]
        {
            new.retain(|line| !list.contains(line));
            list.append(new);
        }
        let (student, assignment) = self.owner(slot);
        let hand_in = student.hand_in(&assignment.name);
        let doubt = hand_in.and_then(|hand_in| hand_in.doubt.as_ref());
        if let Some(doubt) = doubt.filter(|_| judgement.verdict.is_failure()) {
            let message = Some(format!("it gets {} here, but {doubt}", judgement.verdict));
            let unjudged = Judgement::new(&assignment.name, "", Verdict::Skip, assignment.tested_points());
            judgement = Judgement { score: None, message, ..unjudged };
        }
        self.results[slot] = Some(Judgement {
            problem: assignment.name.clone(),
            submission: hand_in.map(HandIn::label).unwrap_or_default(),
            student: Some(student.id.clone()),
            ..judgement
        });
    }

    /// Tells the teacher something about the students whose job this is.
    pub fn note(&mut self, slot: usize, note: String) {
        for slot in self.sharing(slot) {
            self.book.students[slot / self.book.problems.len()].notes.push(note.clone());
        }
    }

    /// Fails if a hand-in still waits.
    pub fn into_gradebook(self) -> Result<Gradebook> {
        let results: Option<Vec<_>> = self.results.into_iter().collect();
        let results =
            results.ok_or_else(|| Diagnostic::new("the grading ended before every hand-in was judged"))?;
        Ok(Gradebook { results, ..self.book })
    }

    /// The slots with this very hand-in, in order. A team's is judged once, or chance could part its members' scores.
    fn sharing(&self, slot: usize) -> Vec<usize> {
        let shared = |slot| {
            let (student, assignment) = self.owner(slot);
            Some((student.team.as_ref()?, &student.hand_in(&assignment.name)?.digest))
        };
        let Some(own) = shared(slot) else { return vec![slot] };
        let count = self.book.problems.len();
        (slot % count..self.results.len())
            .step_by(count)
            .filter(|&other| shared(other) == Some(own))
            .collect()
    }

    fn owner(&self, slot: usize) -> (&Student, &Assignment) {
        let count = self.book.problems.len();
        (&self.book.students[slot / count], &self.book.problems[slot % count])
    }
}
