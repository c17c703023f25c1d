//! Whether each solution gets what its label promises.

use std::collections::BTreeMap;

use super::{Verifier, about};
use crate::authoring::verify::record::{Labelled, Severity, Verification};
use crate::engine::{Event, Options, PreparedProblem, Submission};
use crate::problem::{JurySolution, Rule};
use crate::results::{Judgement, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::Size;

/// How many of a solution's tests are run.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    ToFirstFailure,
    Usual,
    Every,
}

impl Verifier<'_> {
    pub(super) fn judge(
        &self,
        prepared: &PreparedProblem,
        measured: Vec<Judgement>,
        found: &mut Verification,
        listen: &mut (dyn FnMut(Event) + Send),
    ) -> Result<()> {
        // A run that set the time limit and stayed within it need not be repeated.
        let wall = self.problem.limits.of_test(prepared.time_limit, Size(0)).wall.as_secs_f64() * 1e3;
        let stands = |it: &Judgement| {
            it.slowest() <= prepared.time_limit && it.tests.iter().all(|test| test.wall_ms <= wall)
        };
        let placed =
            |it: Judgement| Some((self.solutions.iter().position(|own| own.name == it.submission)?, it));
        let mut judged: BTreeMap<_, _> = measured.into_iter().filter(stands).filter_map(placed).collect();
        for extent in [Extent::Usual, Extent::Every, Extent::ToFirstFailure] {
            let (places, submissions): (Vec<_>, Vec<_>) = (self.submissions().into_iter().enumerate())
                .filter(|(place, _)| {
                    !judged.contains_key(place) && self.extent(&self.solutions[*place]) == extent
                })
                .map(|(place, submission)| {
                    (place, Submission { time_limit: Some(prepared.time_limit), ..submission })
                })
                .unzip();
            let (fail_fast, exhaustive) = (extent == Extent::ToFirstFailure, extent == Extent::Every);
            let options = Options { fail_fast, exhaustive, ..Options::default() };
            judged.extend(places.into_iter().zip(prepared.engine.judge(&submissions, &options, listen)?));
        }
        for (solution, (_, judgement)) in self.solutions.iter().zip(judged) {
            let as_expected = self.hold_to_label(solution, &judgement, found);
            found.solutions.push(Labelled { judgement, expected: solution.label.clone(), as_expected });
        }
        Ok(())
    }

    fn extent(&self, solution: &JurySolution) -> Extent {
        let scoring = &self.problem.scoring;
        // The matrix is there to show which subtasks a slow solution still gets.
        let has_subtasks = scoring.groups.iter().any(|group| group.listed);
        let first_failure_decides = !matches!(scoring.root().rule, Rule::Graded { .. }) && !has_subtasks;
        if solution.needs_every_test() {
            Extent::Every
        } else if solution.must_time_out && first_failure_decides && !solution.needs_score() && !self.thorough
        {
            // Each further time-out would cost a whole time limit.
            Extent::ToFirstFailure
        } else {
            Extent::Usual
        }
    }

    fn hold_to_label(
        &self,
        solution: &JurySolution,
        judgement: &Judgement,
        found: &mut Verification,
    ) -> Option<bool> {
        let Err(amiss) = solution.meets(self.problem, judgement) else { return Some(true) };
        let name = &solution.name;
        if judgement.verdict == Verdict::Je {
            // The problem's faults have been told, and make a judge error of every solution.
            if self.problem.diagnostics.faults.is_empty() {
                let cause = judgement.message.as_deref().unwrap_or(&amiss);
                found.note(
                    Severity::Unchecked,
                    Diagnostic::new(format!("{name} could not be judged: {cause}")),
                );
            }
            return Some(false);
        } else if !self.uses_every_test() && !solution.is_accepted() && judgement.verdict != Verdict::Ce {
            return None;
        }
        let is_reference = self.problem.jury.reference.as_ref() == Some(&solution.source);
        let message = match judgement.deciding_test() {
            Some(test)
                if is_reference
                    && test.verdict == Verdict::Wa
                    && self.problem.task.interactor().is_none() =>
            {
                format!("{name} does not reproduce the answer to {}", test.name)
            }
            _ => format!("{name}: {amiss}"),
        };
        let help = (judgement.verdict == Verdict::Ac)
            .then(|| "add a test that it fails, or file it under another label".to_owned());
        found.note(Severity::Unsound, Diagnostic { help, ..about(solution, message) });
        Some(false)
    }
}
