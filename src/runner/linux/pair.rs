//! A launcher as one side of a dialogue.

use std::io::{PipeReader, PipeWriter};
use std::os::fd::AsFd;

use super::Staged;
use super::connection::Launcher;
use crate::runner::dialogue::Side;
use crate::runner::{Finished, RunOutcome, RunSpec};
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Result};

impl<'r> Side<'r> for Staged<'r> {
    fn begin(&mut self, spec: &RunSpec, stdin: &PipeReader, stdout: &PipeWriter) -> Result<()> {
        let pipes = [stdin.as_fd(), stdout.as_fd()];
        for pipe in pipes {
            // A program that runs as another user may open it again, as `/dev/stdin`.
            rustix::fs::fchmod(pipe, 0o666.into()).context("connect the interactor", "a pipe")?;
        }
        self.launcher.begin(spec, pipes[0], Some(pipes[1]));
        Ok(())
    }

    fn first_to_end([one, other]: [&mut Self; 2], cancel: &Cancel) -> Result<usize> {
        Launcher::first([&one.launcher, &other.launcher], cancel)
    }

    fn settle(&mut self, cancel: &Cancel) -> Result<Option<RunOutcome>> {
        self.launcher.settle(cancel)
    }

    fn stop(&mut self) {
        self.launcher.stop();
    }

    fn finish(&mut self, cancel: &Cancel) -> Result<RunOutcome> {
        self.launcher.finish(cancel)
    }

    fn finished(self, outcome: RunOutcome) -> Finished<'r> {
        self.with_outcome(outcome)
    }
}
