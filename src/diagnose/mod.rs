//! The phase after judging: runs a failed submission in other ways, to name a cause that its own run did not show.
//!
//! It only ever adds hints, or with `fix` proposes an edit. The hints that a run shows by itself are the engine's.

mod crash;
pub mod fix;
mod input;
mod luck;
mod none;
mod slow_hint;
mod slowness;

pub use crash::with_sanitizers;

use crate::engine::Failure;
use crate::results::{Hint, Verdict};

/// For a class. It takes a few runs at most, and a regrade finds them saved.
pub fn briefly(failure: &Failure) -> Vec<(usize, Hint)> {
    let mut hints = Vec::new();
    if let Some(position) = first(failure, Verdict::is_failure) {
        hints.extend(input::missing_newline(failure, position).map(|hint| (position, hint)));
    }
    if let Some(position) = first(failure, |verdict| matches!(verdict, Verdict::Re | Verdict::Mle)) {
        hints.extend(crash::cause(failure, position).map(|hint| (position, hint)));
    }
    for (position, (run, result)) in failure.tests.iter().enumerate() {
        hints.extend(none::returned_none(*run, result).map(|hint| (position, hint)));
    }
    hints.extend(luck::unset_variables(failure));
    hints.extend(luck::chance(failure));
    hints
}

/// For a solver, who would rather wait a moment for the cause. Of two hints on one test, the earlier counts.
pub fn thoroughly(failure: &Failure) -> Vec<(usize, Hint)> {
    let mut hints = briefly(failure);
    if let Some(position) = first(failure, |verdict| verdict == Verdict::Tle) {
        hints.extend(slowness::cause(failure, position).map(|hint| (position, hint)));
    }
    if let Some(position) = first(failure, |verdict| verdict == Verdict::Wa) {
        hints.extend(input::past_the_end(failure, position).map(|hint| (position, hint)));
    }
    hints
}

fn first(failure: &Failure, is_wanted: fn(Verdict) -> bool) -> Option<usize> {
    failure.tests.iter().position(|(_, result)| is_wanted(result.verdict))
}
