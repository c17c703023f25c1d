//! Under `--fixes`: searches for a fix for each failing submission, once all are judged. It changes no grade.

use std::sync::{Mutex, PoisonError};

use super::PendingClass;
use crate::diagnose::fix::{FixSettings, Fixer, Patient};
use crate::engine::{Engine, Event, Listener, PreparedProblem, Store, Submission};
use crate::results::{Judgement, Outcome, Verdict};
use crate::support::diagnostic::{Diagnostic, Result, catch_panic};

/// `submissions` has one for each that waits in the class.
pub fn find(
    class: &mut PendingClass,
    submissions: &[Submission],
    settings: FixSettings,
    store: &dyn Store,
    engine: &Engine,
    listen: Listener,
) -> Result<()> {
    let has_failed =
        |judgement: &Judgement| judgement.outcome() == Outcome::Scored && judgement.verdict.is_failure();
    let all = 0..submissions.len();
    listen(Event::Searching(all.clone().filter(|&index| has_failed(result_of(class, index))).count()));
    let listen = Mutex::new(listen);
    let tell = |event: Event| listen.lock().unwrap_or_else(PoisonError::into_inner)(event);

    for problem in 0..class.book.problems.len() {
        let own = all.clone().filter(|&index| class.waiting[index].problem == problem);
        let failing: Vec<usize> = own.clone().filter(|&index| has_failed(result_of(class, index))).collect();
        let Some(&first) = failing.first() else { continue };
        let right = own.filter(|&index| result_of(class, index).verdict == Verdict::Ac);
        let prepared = PreparedProblem::new(engine, submissions[first].problem)?;
        let fixer = Fixer::new(
            &prepared,
            settings,
            right.map(|index| class.waiting[index].resolution.clone()).collect(),
        );

        let found = engine.each(&failing, |&index| {
            let project = &class.waiting[index].resolution.chosen;
            let patient =
                Patient { submission: &submissions[index], project, judgement: result_of(class, index) };
            let searched = catch_panic(|| fixer.search_or_recall(patient, store)).flatten();
            tell(Event::Advanced(1));
            searched
        });
        if engine.interrupt.is_cancelled() {
            return Err(Diagnostic::new("interrupted"));
        }
        // The grades stand without a fix, so a search that fails is only warned of.
        if let Some(error) = found.iter().find_map(|searched| searched.as_ref().err()) {
            let message = format!("a search for a fix failed: {}", error.message);
            tell(Event::Warning(&Diagnostic { message, ..error.clone() }));
        }
        for (index, searched) in failing.into_iter().zip(found) {
            let fix = searched.ok().and_then(|searched| searched.fix);
            for &student in &class.waiting[index].students {
                class.book.students[student].results[problem].fix.clone_from(&fix);
            }
        }
    }
    Ok(())
}

fn result_of(class: &PendingClass, index: usize) -> &Judgement {
    let waiting = &class.waiting[index];
    &class.book.students[waiting.students[0]].results[waiting.problem]
}
