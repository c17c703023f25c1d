//! Finds out why a submission went over the time limit, by running that test once more under a sampler.

use std::fs::File;

use super::hint::{self, Measurement};
use super::task::batch;
use super::{PreparedProblem, TestRun};
use crate::build::{Mode, SAMPLES_FILE};
use crate::language::Source;
use crate::results::{Hint, TestResult, Verdict};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::memory_file;

impl PreparedProblem<'_> {
    /// `results` are all of the submission's, each with its test's index. One of them is that of `run`.
    pub(super) fn explain_slowness(
        &self,
        source: &Source,
        run: TestRun,
        results: &[(usize, TestResult)],
    ) -> Option<Hint> {
        let (_, slow) = results.iter().find(|(index, _)| *index == run.index)?;
        // A program that mostly waited would leave no samples.
        let was_busy = slow.cpu() >= run.time_limit.mul_f64(run.program.time_factor());
        if !was_busy || slow.hint.is_some() || !run.test.is_pair() || run.program.is_sanitized {
            return None;
        }
        let where_it_went = self.sample(source, run).unwrap_or_else(|error| {
            log::debug!("the program could not be sampled: {error}");
            None
        });
        let measure = |(index, result): &(usize, TestResult)| {
            let bytes = self.problem.tests[*index].input.file()?.metadata().ok()?.len();
            let is_finished = result.verdict == Verdict::Ac;
            (is_finished || *index == run.index).then(|| Measurement {
                bytes,
                time: result.cpu(),
                is_finished,
            })
        };
        hint::with_growth(where_it_went, &Vec::from_iter(results.iter().filter_map(measure)))
    }

    fn sample(&self, source: &Source, run: TestRun) -> Result<Option<Hint>> {
        let builder = &self.engine.builder;
        let can_sample = run.program.language.as_ref().is_some_and(|language| builder.can_sample(language));
        // A sampler cannot be added to a build that is the student's own, and a dialogue needs its other side.
        if !can_sample || self.problem.requirements.build.is_some() || self.interactor.is_some() {
            return Ok(None);
        }
        let built = self.build_as(source, Mode::Sampled, run.cancel);
        let program = built.map_err(|error| error.about("the sampled program", &self.problem.root))?;
        let samples = self.engine.machine.shared(|| self.samples(TestRun { program: &program, ..run }))?;
        let lines = builder.sampled_lines(&program, &samples, self.purpose_of_submission(run.cancel))?;
        Ok(hint::from_samples(&lines))
    }

    fn samples(&self, run: TestRun) -> Result<File> {
        let data = self.open(run.test)?;
        let pass = self.first_pass(run, &data);
        let mut invocation = pass.invocation()?;
        invocation.spec.limits.cpu = pass.limits.cpu;
        invocation.spec.free_files = invocation.spec.folder;
        invocation.keeps_folder = true;
        let (finished, _) = batch::start(&pass, invocation)?;
        let mut samples =
            finished.open(SAMPLES_FILE)?.ok_or_else(|| Diagnostic::new("there are no samples"))?;
        // The working folder goes with the run.
        let mut copy = memory_file()?;
        std::io::copy(&mut samples, &mut copy).context("read the samples", SAMPLES_FILE)?;
        Ok(copy)
    }
}
