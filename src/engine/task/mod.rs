//! How a submission is run on a test, with a file for each kind of task. Each leaves the verdict to `verdict`.

pub mod batch;
mod check;
pub mod checker;
mod farewell;
pub mod function;
mod interactive;
pub mod manager;
mod multi_pass;
mod protocol;
pub mod rule;
mod terminal;
pub mod unit;

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

pub use checker::BuiltChecker;
pub use protocol::CheckerRole;

use self::checker::Checked;
use super::test_data::{self, TestData};
use super::verdict::{self, Decision};
use super::{PreparedProblem, TestRun, evidence, hint, rivals};
use crate::problem::Task;
use crate::results::Verdict;
use crate::runner::{Invocation, RunOutcome};
use crate::support::diagnostic::Result;
use crate::support::units::{Limits, Size};

/// The most bytes of standard error that are kept where all of it is wanted.
const WHOLE_STDERR: usize = 1 << 20;

/// One run of the submission that is about to be made. Only a multi-pass task makes several for a test.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub prepared: &'a PreparedProblem<'a>,
    pub run: TestRun<'a>,
    pub data: &'a TestData,
    pub limits: Limits,
    /// The test's input, or what the checker made of the pass before.
    pub input: &'a File,
    /// What the checker left in its feedback folder in the pass before.
    pub feedback: &'a [(PathBuf, File)],
}

pub struct PassOutcome {
    pub outcome: RunOutcome,
    pub finding: Finding,
    /// The most that any pass so far has used.
    pub usage: Usage,
    pub output: Option<File>,
    pub dialogue: Option<String>,
}

pub enum Finding {
    /// The run failed, or what it left has been held against what was expected.
    Decided(Decision),
    Checked(Checked),
}

#[derive(Clone, Copy)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: Size,
}

pub fn run(first: Pass) -> Result<PassOutcome> {
    let mut ended = run_passes(first)?;
    if ended.finding.is_accepted()
        && let Some(output) = &ended.output
        && rivals::is_indiscriminate(&first, output, |other| Ok(run_passes(other)?.output))?
    {
        ended.finding = Finding::Decided(verdict::of_all_answers_at_once());
    }
    Ok(ended)
}

/// A task of one pass goes the way of those with several, so that a checker that asks for more is found out.
fn run_passes(first: Pass) -> Result<PassOutcome> {
    multi_pass::run(first, |pass| match (&pass.prepared.interactor, pass.prepared.problem.judging.prompts) {
        (Some(interactor), _) => interactive::run(pass, interactor),
        (None, Some(prompts)) => terminal::run(pass, prompts),
        (None, None) if matches!(pass.prepared.problem.task, Task::Check) => check::run(pass),
        (None, None) => batch::run(pass),
    })
}

/// Runs a program for its output alone, which is not judged.
pub fn execute(pass: &Pass) -> Result<batch::Execution> {
    match pass.prepared.problem.judging.prompts {
        Some(prompts) => terminal::execute(pass, prompts),
        None => batch::execute(pass),
    }
}

impl Finding {
    fn is_accepted(&self) -> bool {
        match self {
            Self::Decided(decision) => decision.verdict() == Verdict::Ac,
            Self::Checked(checked) => checked.result.accepted,
        }
    }
}

impl Usage {
    pub fn of(outcome: &RunOutcome) -> Self {
        Self { cpu: outcome.cpu, wall: outcome.wall, memory: outcome.memory }
    }
}

impl PassOutcome {
    fn new(outcome: RunOutcome, finding: Finding) -> Self {
        Self { usage: Usage::of(&outcome), outcome, finding, output: None, dialogue: None }
    }
}

impl<'a> Pass<'a> {
    /// The submission, with its own files and the test's in its working folder.
    pub fn invocation(&self) -> Result<Invocation<'a>> {
        let TestRun { program, test, .. } = self.run;
        let problem = self.prepared.problem;
        let mut program = match &test.command {
            Some(command) => program.invoke_by_shell(
                &command.line,
                &problem.toolchain.program_name,
                &test.args,
                self.limits,
            ),
            None => program.invoke_as_called(&test.args, self.limits),
        };
        let mut outputs: Vec<PathBuf> =
            test_data::expected_files(test)?.into_iter().map(|(name, _)| name).collect();
        outputs.extend(problem.task.streams().output_file.iter().map(PathBuf::from));
        if !outputs.is_empty() {
            // An output that was handed in must not pass for one that the program wrote.
            program.files.retain(|(name, _)| {
                outputs.iter().all(|output| self.run.program.working_path(output) != *name)
            });
            program.spec.free_files = self.limits.output;
            program.keeps_folder = true;
        }
        test_data::place_files(self.run.test, &mut program)?;
        program.spec.limits.cpu = self.limits.cpu.mul_f64(verdict::GRACE);
        if self.run.whole_stderr {
            program.spec.stderr_kept = WHOLE_STDERR / 2;
        }
        if self.run.program.is_sanitized {
            // Frames are larger, and an overflow must come before the memory limit does.
            program.spec.stack = Size(self.limits.memory.0 / 2);
        }
        Ok(program)
    }

    /// The verdict on a run that failed whatever its output, with its cause if the evidence shows one.
    pub fn failure(&self, outcome: &RunOutcome) -> Option<Decision> {
        let mut failure = verdict::of_run(outcome, &self.limits, self.run.test, self.run.out_of_memory())?;
        failure.hint = match failure.verdict() {
            Verdict::Re => self.run.cause_of_crash(&outcome.stderr),
            Verdict::Wa => {
                self.run.cause_of_crash(&outcome.stderr).or_else(|| hint::wrong_exit_code(self.run.test))
            }
            Verdict::Mle => evidence::deep_stack(outcome),
            _ => None,
        };
        Some(failure)
    }
}
