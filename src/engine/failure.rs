//! What the engine hands to a diagnosis once a submission's verdicts are settled, and the runs that it may ask for.

use std::fs::File;

use super::result_cache::ResultCache;
use super::task::batch;
use super::{PreparedProblem, TestRun};
use crate::build::{BuildError, Mode, Program};
use crate::results::{Hint, TestResult};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{head, memory_file};

/// Seeks the causes of a submission's failures. It gives hints, each with the position of its test, and so it can
/// change no verdict.
pub type Diagnosis = fn(&Failure) -> Vec<(usize, Hint)>;

/// A submission whose tests have been run. Even one that passed them all may have done so by luck.
pub struct Failure<'a> {
    pub prepared: &'a PreparedProblem<'a>,
    /// All its tests, in the problem's order.
    pub tests: Vec<(TestRun<'a>, &'a TestResult)>,
    pub(super) cache: ResultCache<'a>,
}

impl Failure<'_> {
    /// What `seek` finds for the test at this position, unless an earlier judging has saved its answer to `question`.
    pub fn remembered(
        &self,
        question: &str,
        position: usize,
        seek: impl FnOnce() -> Option<Hint>,
    ) -> Option<Hint> {
        let (run, result) = self.tests[position];
        self.cache.hint(question, run, result, seek)
    }
}

impl PreparedProblem<'_> {
    /// The same program, built in another way. None for one that has no sources, or a build of its own.
    pub fn rebuild(&self, run: TestRun, mode: Mode) -> Option<Result<Program, BuildError>> {
        let project = run.program.project.as_ref().filter(|_| self.problem.requirements.build.is_none())?;
        Some(self.build_project(project, mode, run.cancel))
    }

    /// One more run of a pair, whose result is no verdict on anybody.
    pub fn probe(&self, run: TestRun) -> Result<TestResult> {
        let run = TestRun { dialogue: false, takes_shortcuts: false, ..run };
        Ok(self.engine.machine.shared(|| self.attempt(run))?.result)
    }

    /// A test's input as a program gets it, unless it has more than `most` bytes.
    pub fn input_of(&self, run: TestRun, most: usize) -> Option<Vec<u8>> {
        Some(head(&self.open(run.test).ok()?.input, most + 1)).filter(|input| input.len() <= most)
    }

    /// A copy of a file that a run leaves in its working folder, whether it ends in time or not.
    pub fn file_left_by(&self, run: TestRun, name: &str) -> Result<File> {
        let data = self.open(run.test)?;
        let pass = self.first_pass(run, &data);
        let mut invocation = pass.invocation()?;
        invocation.spec.limits.cpu = pass.limits.cpu;
        invocation.spec.free_files = invocation.spec.folder;
        invocation.keeps_folder = true;
        let (finished, _) = self.engine.machine.shared(|| batch::start(&pass, invocation))?;
        let left = finished.open(run.program.working_path(name.as_ref()))?;
        let mut left = left.ok_or_else(|| Diagnostic::new(format!("the program left no {name}")))?;
        let mut copy = memory_file()?;
        std::io::copy(&mut left, &mut copy).context("read the file", name)?;
        Ok(copy)
    }
}
