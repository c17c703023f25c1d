//! Runs a test with a program's shortcuts, and again without them if that could change the verdict.

use std::sync::atomic::Ordering::Relaxed;

use super::TestRun;
use super::task::{self, Finding, Pass, PassOutcome};
use crate::results::Verdict;
use crate::runner::Stop;
use crate::support::diagnostic::Result;
use crate::support::units::{Limits, Size};

/// From this share of a limit on, a run is near it. What a shortcut is charged is an estimate, but a far closer one.
const NEAR: f64 = 0.8;

pub fn run(plain: Pass) -> Result<PassOutcome> {
    let quick = plain
        .run
        .program
        .quick_start
        .as_ref()
        .filter(|quick| plain.run.takes_shortcuts && !quick.is_given_up.load(Relaxed));
    let Some(quick) = quick else { return task::run(plain) };
    let mut ended = task::run(Pass { run: TestRun { program: &quick.program, ..plain.run }, ..plain })?;
    ended.usage.cpu += quick.saving.cpu;
    ended.usage.wall += quick.saving.cpu;
    ended.usage.memory = Size(ended.usage.memory.0.saturating_add(quick.saving.memory.0));
    if ended.outcome.stop == Some(Stop::Cancelled) {
        return Ok(ended);
    }
    if is_near_a_limit(&ended, &plain.limits) {
        log::debug!("{} came near a limit, so it is run again without shortcuts", plain.run.test.name);
        // Its other tests are likely to come as near, and would each be run twice.
        quick.is_given_up.store(true, Relaxed);
        return task::run(plain);
    }
    if verdict(&ended) == Verdict::Ac || quick.is_confirmed.load(Relaxed) {
        return Ok(ended);
    }

    // One plain run costs little, and keeps a flaw in a shortcut from failing a right program.
    let repeated = task::run(plain)?;
    if verdict(&repeated) == verdict(&ended) {
        quick.is_confirmed.store(true, Relaxed);
        return Ok(ended);
    }
    log::debug!(
        "{} has another verdict without shortcuts, so the program takes no more",
        plain.run.test.name
    );
    quick.is_given_up.store(true, Relaxed);
    Ok(repeated)
}

fn verdict(ended: &PassOutcome) -> Verdict {
    match &ended.finding {
        Finding::Decided(decision) => decision.verdict(),
        Finding::Checked(checked) if checked.result.accepted => Verdict::Ac,
        Finding::Checked(_) => Verdict::Wa,
    }
}

/// Or past one.
fn is_near_a_limit(ended: &PassOutcome, limits: &Limits) -> bool {
    let usage = ended.usage;
    let is_slow = usage.cpu >= limits.cpu.mul_f64(NEAR) || usage.wall >= limits.wall.mul_f64(NEAR);
    let is_large = usage.memory.0 as f64 >= limits.memory.0 as f64 * NEAR;
    is_slow || is_large
}
