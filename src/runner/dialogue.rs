//! Runs a solution and an interactor, each writing to the other.
//!
//! Blame must not depend on who wins a race. We hold both ends of both pipes, so neither side learns of the
//! other's end until we let it. An interactor that rejects without having seen that end was given a wrong answer,
//! whatever the solution did next. One that is still waiting when the solution has failed is blameless.

use std::io::{PipeReader, PipeWriter};

use super::channel::{Channel, Switchboard};
use super::{Finished, Pair, PairOutcome, RunOutcome, RunSpec, Speaker, Stop};
use crate::support::Cancel;
use crate::support::diagnostic::Result;

/// One of the two programs, with its working folder filled. Dropping it ends its run.
pub trait Side<'r> {
    /// Starts it, and does not wait.
    fn begin(&mut self, spec: &RunSpec, stdin: &PipeReader, stdout: &PipeWriter) -> Result<()>;

    /// Waits until one of the two has ended, and says which.
    fn first_to_end(sides: [&mut Self; 2], cancel: &Cancel) -> Result<usize>;

    /// Waits until it has ended, or has done all it can without more input (`None`).
    fn settle(&mut self, cancel: &Cancel) -> Result<Option<RunOutcome>>;

    /// Ends it. `finish` then gives its outcome.
    fn stop(&mut self);

    fn finish(&mut self, cancel: &Cancel) -> Result<RunOutcome>;

    /// Puts its working folder with its outcome.
    fn finished(self, outcome: RunOutcome) -> Finished<'r>;
}

pub fn run<'r, S: Side<'r>>(
    pair: &Pair,
    solution: S,
    interactor: S,
    cancel: &Cancel,
) -> Result<PairOutcome<'r>> {
    let switchboard = Switchboard::new(pair.records);
    let ended = run_connected(pair, solution, interactor, &switchboard, cancel)?;
    Ok(PairOutcome { dialogue: switchboard.into_record(), ..ended })
}

fn run_connected<'r, S: Side<'r>>(
    pair: &Pair,
    mut solution: S,
    mut interactor: S,
    switchboard: &Switchboard,
    cancel: &Cancel,
) -> Result<PairOutcome<'r>> {
    let ended = |solution, interactor, was_waiting| PairOutcome {
        solution,
        interactor,
        was_waiting,
        dialogue: Vec::new(),
    };
    let up = switchboard.channel(Speaker::Solution)?;
    let down = switchboard.channel(Speaker::Interactor)?;
    interactor.begin(&pair.interactor.spec, &up.outlet, &down.inlet)?;
    solution.begin(&pair.solution.spec, &down.outlet, &up.inlet)?;

    let interactor_ends_first = S::first_to_end([&mut interactor, &mut solution], cancel)? == 0;
    if interactor_ends_first {
        let outcome = interactor.finish(cancel)?;
        let interactor = interactor.finished(outcome);
        if (pair.accepts)(&interactor) {
            drop(down.inlet);
            switchboard.discard(up.outlet)?;
        } else {
            solution.stop();
        }
        return Ok(ended(solution.finish(cancel)?, interactor, false));
    }

    let outcome = solution.finish(cancel)?;
    switchboard.discard(down.outlet)?;
    let (of_interactor, was_waiting) = if (pair.has_failed)(&outcome) {
        after_failure(&mut interactor, up, &outcome, cancel)?
    } else {
        drop(up.inlet);
        (interactor.finish(cancel)?, false)
    };
    Ok(ended(outcome, interactor.finished(of_interactor), was_waiting))
}

/// Lets the interactor read what the failed solution had said. Gives its outcome, and whether it waited for more.
fn after_failure<'r>(
    interactor: &mut impl Side<'r>,
    up: Channel,
    solution: &RunOutcome,
    cancel: &Cancel,
) -> Result<(RunOutcome, bool)> {
    loop {
        // Asked first: an interactor that reads the last words after it was seen to wait is no longer waiting.
        let is_unread = up.is_unread();
        match interactor.settle(cancel)? {
            Some(ended) => return Ok((ended, false)),
            None if is_unread => {}
            None => break,
        }
    }
    // A solution that timed out is at fault only if the interactor was waiting for it, and so ends once it is told.
    if solution.stop == Some(Stop::Wall) {
        drop(up.inlet);
    } else {
        interactor.stop();
    }
    Ok((interactor.finish(cancel)?, true))
}
