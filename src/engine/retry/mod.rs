//! The one policy on judging anything a second time: a test here, and a whole submission in [`Tries`].
//!
//! A test is run again only when something other than the program may have decided its result. The last run counts.

mod tries;

use std::sync::atomic::Ordering::Relaxed;

pub use tries::{Tried, Tries};

use super::TestRun;
use super::attempt::TestAttempt;
use crate::results::Verdict;
use crate::runner::{RunOutcome, Stop};
use crate::support::diagnostic::Result;
use crate::support::units::Limits;

/// From this share of a limit on, a run is near it. What a shortcut is charged is an estimate, but a far closer one.
const NEAR: f64 = 0.8;

/// How a test is run again. Neither way takes shortcuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    Plainly,
    /// With the machine to itself.
    Alone,
}

/// Decides on the reruns of one test.
#[derive(Default)]
pub struct RetryPolicy {
    last: Option<Retry>,
    /// The failure that a run without shortcuts is to confirm.
    unconfirmed: Option<Verdict>,
}

impl RetryPolicy {
    /// None if this attempt stands.
    pub fn after(&mut self, run: TestRun, attempt: &Result<TestAttempt>) -> Option<Retry> {
        if let (Some(failure), Some(quick)) = (self.unconfirmed.take(), &run.program.quick_start) {
            if attempt.as_ref().is_ok_and(|plain| plain.result.verdict == failure) {
                quick.first_confirmed.fetch_min(run.index, Relaxed);
            } else {
                log::debug!(
                    "{} has another verdict without shortcuts, so the program takes no more",
                    run.test.name
                );
                quick.is_given_up.store(true, Relaxed);
            }
        }
        if run.cancel.is_cancelled() || self.last == Some(Retry::Alone) {
            return None;
        }
        self.last = match attempt {
            Ok(attempt) if self.doubts_shortcuts(run, attempt) => Some(Retry::Plainly),
            Ok(attempt) if !attempt.is_in_doubt => None,
            // An error may pass too: the machine was short of processes or of room, or a checker was starved.
            _ => {
                log::debug!(
                    "the result of {} may be the machine's fault, so it is run again alone",
                    run.test.name
                );
                Some(Retry::Alone)
            }
        };
        self.last
    }

    fn doubts_shortcuts(&mut self, run: TestRun, attempt: &TestAttempt) -> bool {
        let Some(quick) = run.program.quick_start.as_ref().filter(|_| attempt.took_shortcuts) else {
            return false;
        };
        if attempt.is_near_a_limit {
            log::debug!("{} came near a limit, so it is run again without shortcuts", run.test.name);
            // Its other tests are likely to come as near, and would each be run twice.
            quick.is_given_up.store(true, Relaxed);
            return true;
        }
        // One plain run keeps a flaw in a shortcut from failing a right program. Only an earlier test can excuse
        // this one, so the first failure is always checked, in whichever order the tests end.
        if attempt.result.verdict != Verdict::Ac && run.index < quick.first_confirmed.load(Relaxed) {
            self.unconfirmed = Some(attempt.result.verdict);
        }
        self.unconfirmed.is_some()
    }
}

/// Whether a pause or other programs on the machine may have caused a failure, so that it deserves a run alone.
pub fn may_be_load(outcome: &RunOutcome, limits: &Limits) -> bool {
    outcome.paused
        || match outcome.stop {
            None => outcome.cpu > limits.cpu || outcome.ending.is_kill(),
            Some(Stop::Wall) => !outcome.idle && outcome.cpu < limits.cpu.min(limits.wall.mul_f64(0.9)),
            Some(_) => false,
        }
}

/// A run that went over a limit is near it too.
pub fn is_near_a_limit(usage: super::task::Usage, limits: &Limits) -> bool {
    let is_slow = usage.cpu >= limits.cpu.mul_f64(NEAR) || usage.wall >= limits.wall.mul_f64(NEAR);
    is_slow || is_near_the_memory_limit(usage, limits)
}

pub fn is_near_the_memory_limit(usage: super::task::Usage, limits: &Limits) -> bool {
    usage.memory.0 as f64 >= limits.memory.0 as f64 * NEAR
}
