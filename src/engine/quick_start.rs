//! Runs a test with a program's shortcuts, and again without them if that could change the verdict.

use super::TestRun;
use super::task::{self, Pass, PassOutcome, Usage};
use crate::runner::Stop;
use crate::support::diagnostic::Result;
use crate::support::units::{Limits, Size};

/// From this share of a limit on, a run is near it. What a shortcut is charged is an estimate, but a far closer one.
const NEAR: f64 = 0.8;

pub fn run(plain: Pass) -> Result<PassOutcome> {
    let quick = plain.run.program.quick_start.as_ref().filter(|_| plain.run.takes_shortcuts);
    let Some(quick) = quick else { return task::run(plain) };
    let mut ended = task::run(Pass { run: TestRun { program: &quick.program, ..plain.run }, ..plain })?;
    ended.usage.cpu += quick.saving.cpu;
    ended.usage.wall += quick.saving.cpu;
    ended.usage.memory = Size(ended.usage.memory.0.saturating_add(quick.saving.memory.0));
    if is_near_a_limit(ended.usage, ended.outcome.stop, &plain.limits) {
        log::debug!("{} came near a limit, so it is run again without shortcuts", plain.run.test.name);
        return task::run(plain);
    }
    Ok(ended)
}

fn is_near_a_limit(usage: Usage, stop: Option<Stop>, limits: &Limits) -> bool {
    // A run that had to be stopped for its time would be no quicker without its head start.
    let was_stopped = matches!(stop, Some(Stop::Cpu | Stop::Wall | Stop::Cancelled));
    let is_slow = usage.cpu >= limits.cpu.mul_f64(NEAR) || usage.wall >= limits.wall.mul_f64(NEAR);
    let is_large = usage.memory.0 as f64 >= limits.memory.0 as f64 * NEAR;
    is_large || (is_slow && !was_stopped)
}
