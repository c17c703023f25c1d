//! Builds and runs variants of a submission, whose results are no verdict on anybody.

use super::task::{self, Finding};
use super::{PreparedProblem, TestRun};
use crate::build::{BuildError, Mode, Program, Resolved};
use crate::language::Source;
use crate::results::Verdict;
use crate::submission::Project;
use crate::support::Cancel;
use crate::support::diagnostic::Result;
use crate::support::file::head;

impl PreparedProblem<'_> {
    pub fn resolution_of(&self, source: &Source) -> Result<Resolved, BuildError> {
        self.resolve(source, Mode::Judged, &self.engine.interrupt)
    }

    pub fn build_variant(&self, project: &Project, cancel: &Cancel) -> Result<Program, BuildError> {
        self.build_project(project, Mode::Judged, cancel)
    }

    /// Runs one pair, or tests that share a process, once and with no evidence. Each verdict comes with the first
    /// `kept` bytes of the output.
    pub fn try_out(&self, runs: &[TestRun], kept: usize) -> Result<Vec<(Verdict, Vec<u8>)>> {
        self.engine.machine.shared(|| match runs {
            [run] if run.test.is_pair() => Ok(vec![self.try_pair(*run, kept)?]),
            _ => Ok(self
                .attempts(runs)?
                .into_iter()
                .map(|attempt| (attempt.result.verdict, Vec::new()))
                .collect()),
        })
    }

    fn try_pair(&self, run: TestRun, kept: usize) -> Result<(Verdict, Vec<u8>)> {
        let data = self.open(run.test)?;
        let ended = task::run(self.first_pass(run, &data))?;
        let verdict = match ended.finding {
            Finding::Decided(decision) => decision.verdict(),
            Finding::Checked(checked) if checked.result.accepted => Verdict::Ac,
            Finding::Checked(_) => Verdict::Wa,
        };
        Ok((verdict, ended.output.map_or(Vec::new(), |output| head(&output, kept))))
    }
}
