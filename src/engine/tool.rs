//! Builds and runs the author's programs, confined and limited like any other.

use std::fs::File;
use std::time::Duration;

use bstr::ByteSlice;

use super::{PreparedProblem, evidence, test_data, verdict};
use crate::build::Program;
use crate::language::Source;
use crate::problem::Test;
use crate::runner::{Ending, Invocation, RunOutcome};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{head, memory_file, memory_file_with, rewound};
use crate::support::text::escape_line;
use crate::support::units::{Limits, Size};

/// More than a validator or a grader needs to say.
const REPLY_BYTES: usize = 4096;

impl PreparedProblem<'_> {
    /// Builds a checker, a validator or the like. `role` names it in an error.
    pub fn tool(&self, source: &Source, role: &str) -> Result<Program> {
        let purpose = self.purpose(&self.engine.interrupt);
        let place = &self.problem.shown(source.path().unwrap_or(&self.problem.root));
        self.engine
            .builder
            .build(source, purpose)
            .map_err(|failure| failure.about(&format!("the {role}"), place))
    }

    /// Generous, since they are there to end a fault and not to judge.
    pub(super) fn tool_limits(&self) -> Limits {
        let stated = self.problem.limits.tools;
        let cpu = stated.time.unwrap_or(self.time_limit.saturating_mul(5).max(Duration::from_secs(10)));
        let memory = stated.memory.unwrap_or(self.problem.limits.memory.max(Size::mib(2048)));
        Limits { cpu, wall: cpu + Duration::from_secs(1), memory, output: Size::mib(512) }
    }

    /// Runs a tool to its end, and gives what it printed. Going over a limit is an error, which `role` names.
    pub fn run_tool(
        &self,
        tool: &Program,
        role: &str,
        arguments: &[String],
        stdin: &File,
        cancel: &Cancel,
    ) -> Result<(RunOutcome, File)> {
        self.run_to_end(&tool.invoke(arguments, self.tool_limits()), role, stdin, cancel)
    }

    fn run_to_end(
        &self,
        tool: &Invocation,
        role: &str,
        stdin: &File,
        cancel: &Cancel,
    ) -> Result<(RunOutcome, File)> {
        let stdout = memory_file()?;
        let outcome = self.engine.runner.run(tool, stdin, Some(&stdout), cancel)?.outcome;
        if let Some(broken) = verdict::of_limits(&outcome, &tool.spec.limits) {
            return Err(Diagnostic::new(format!("the {role} was stopped: {}", broken.reason())));
        }
        rewound(&stdout)?;
        Ok((outcome, self.as_written(stdout)?))
    }

    /// Why the problem's validator with this index refuses `input` for a test, if it does.
    pub fn objection(
        &self,
        validator: &Program,
        index: usize,
        test: &Test,
        input: &File,
    ) -> Result<Option<String>> {
        let arguments = test.validator_args.get(index).map_or(&[][..], Vec::as_slice);
        let mut invocation = validator.invoke(arguments, self.tool_limits());
        test_data::place_files(test, &mut invocation)?;
        let (outcome, stdout) =
            self.run_to_end(&invocation, "validator", rewound(input)?, &self.engine.interrupt)?;
        if matches!(outcome.ending, Ending::Exited(0 | 42)) {
            return Ok(None);
        }
        let said = last_line(&outcome.stderr).or_else(|| last_line(&head(&stdout, REPLY_BYTES)));
        Ok(Some(said.unwrap_or_else(|| format!("the validator {}", outcome.ending))))
    }

    /// Runs a package's own grader, and gives what it printed.
    pub(super) fn run_grader(&self, source: &Source, arguments: &[String], input: &str) -> Result<String> {
        let grader = self.tool(source, "grader")?;
        let stdin = memory_file_with(input.as_bytes())?;
        let (outcome, output) =
            self.run_tool(&grader, "grader", arguments, &stdin, &self.engine.interrupt)?;
        if !outcome.succeeded() {
            let cause = format!("the grader {}", outcome.ending);
            return Err(Diagnostic::new(evidence::with_stderr(cause, &outcome.stderr)));
        }
        Ok(String::from_utf8_lossy(&head(&output, REPLY_BYTES)).into())
    }
}

fn last_line(text: &[u8]) -> Option<String> {
    let line = text.trim_ascii().lines().next_back()?;
    Some(escape_line(line).chars().take(200).collect())
}
