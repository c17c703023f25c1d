//! Finds out why a submission went over the time limit, by running that test once more under a sampler.

use super::slow_hint::{self, Measurement};
use crate::build::{Mode, SAMPLES_FILE};
use crate::engine::{Failure, PreparedProblem, TestRun};
use crate::results::{Hint, Verdict};
use crate::support::diagnostic::Result;

pub fn cause(failure: &Failure, position: usize) -> Option<Hint> {
    let (run, slow) = failure.tests[position];
    // A program that mostly waited would leave no samples.
    let was_busy = slow.cpu() >= run.time_limit.mul_f64(run.program.time_factor());
    if !was_busy || slow.hint.is_some() || !run.test.is_pair() || run.program.is_sanitized {
        return None;
    }
    let where_it_went = sample(failure.prepared, run).unwrap_or_else(|error| {
        log::debug!("the program could not be sampled: {error}");
        None
    });
    let mut measurements = Vec::new();
    for (other, result) in &failure.tests {
        let is_finished = result.verdict == Verdict::Ac;
        if let Some(Ok(input)) = other.test.input.file().map(|file| file.metadata())
            && (is_finished || other.index == run.index)
        {
            measurements.push(Measurement { bytes: input.len(), time: result.cpu(), is_finished });
        }
    }
    slow_hint::with_growth(where_it_went, &measurements)
}

fn sample(prepared: &PreparedProblem, run: TestRun) -> Result<Option<Hint>> {
    let builder = &prepared.engine.builder;
    let can_sample = run.program.language.as_ref().is_some_and(|language| builder.can_sample(language));
    // A dialogue would need its other side.
    if !can_sample || prepared.problem.task.interactor().is_some() {
        return Ok(None);
    }
    let Some(built) = prepared.rebuild(run, Mode::Sampled) else { return Ok(None) };
    let program = built.map_err(|error| error.about("the sampled program", &prepared.problem.root))?;
    let samples = prepared.file_left_by(run.of(&program), SAMPLES_FILE)?;
    let lines = builder.sampled_lines(&program, &samples, prepared.purpose_of_submission(run.cancel))?;
    Ok(slow_hint::from_samples(&lines))
}
