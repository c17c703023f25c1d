//! A run as one side of a dialogue.

use std::io::{PipeReader, PipeWriter};

use super::folder::Folder;
use super::run::{Run, Streams};
use crate::runner::dialogue::Side;
use crate::runner::{Finished, Invocation, RunOutcome, RunSpec};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

pub struct Staged {
    /// Present from its start to its end. It is dropped first, since Windows keeps a folder that is in use.
    run: Option<Run>,
    folder: Folder,
}

impl Staged {
    pub fn new(program: &Invocation) -> Result<Self> {
        Ok(Self { run: None, folder: Folder::filled_for(program)? })
    }

    fn running(&mut self) -> Result<(&mut Run, &Folder)> {
        Ok((self.run.as_mut().ok_or_else(not_running)?, &self.folder))
    }
}

impl<'r> Side<'r> for Staged {
    fn begin(&mut self, spec: &RunSpec, stdin: &PipeReader, stdout: &PipeWriter) -> Result<()> {
        self.run = Some(Run::start(spec, &self.folder, Streams::Pipes(stdin, stdout))?);
        Ok(())
    }

    fn first_to_end([one, other]: [&mut Self; 2], cancel: &Cancel) -> Result<usize> {
        let mut sides = [one.running()?, other.running()?];
        loop {
            if let Some(index) = sides.iter_mut().position(|(run, folder)| run.is_over(folder)) {
                return Ok(index);
            }
            sides[0].0.pause(cancel)?;
        }
    }

    fn settle(&mut self, cancel: &Cancel) -> Result<Option<RunOutcome>> {
        let (run, folder) = self.running()?;
        run.wake();
        while !run.is_over(folder) {
            if run.is_at_rest() {
                return Ok(None);
            }
            run.pause(cancel)?;
        }
        self.finish(cancel).map(Some)
    }

    fn stop(&mut self) {
        if let Some(run) = &mut self.run {
            run.stop();
        }
    }

    fn finish(&mut self, cancel: &Cancel) -> Result<RunOutcome> {
        self.run.take().ok_or_else(not_running)?.finish(&self.folder, cancel)
    }

    fn finished(self, outcome: RunOutcome) -> Finished<'r> {
        self.folder.with_outcome(outcome)
    }
}

fn not_running() -> Diagnostic {
    Diagnostic::new("the program is not running")
}
