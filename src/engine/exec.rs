//! Runs a solution for a person to watch. Nothing is judged, so only its memory is limited.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::time::Duration;

use super::lacking::refuse_shell_lines;
use super::task::Pass;
use super::{Engine, PreparedProblem, verdict};
use crate::build::{Mode, Program};
use crate::language::{Source, Tool};
use crate::problem::{Problem, Test};
use crate::runner::{Content, Debugger, Ending, Invocation};
use crate::support::Data;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::empty_input;
use crate::support::units::{Limits, Size};

const FOREVER: Duration = Duration::from_secs(30 * 24 * 3600);
const ENDLESS: Size = Size::mib(1 << 20);

/// A solution that is built.
pub struct Exec<'a> {
    prepared: PreparedProblem<'a>,
    pub program: Program,
    /// They follow any that a test has.
    pub arguments: Vec<String>,
}

/// How a run ended, and what it left.
pub struct Executed {
    pub ending: Ending,
    /// Completes "the program ...", if it broke a limit.
    pub broken_limit: Option<String>,
    /// The problem's `output_file`, if the program wrote it.
    pub output: Option<File>,
}

impl<'a> Exec<'a> {
    pub fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        source: &Source,
        mode: Mode,
        time_limit: Option<Duration>,
    ) -> Result<Self> {
        refuse_shell_lines(problem, None)?;
        let prepared = PreparedProblem::without_judges(engine, problem, time_limit.unwrap_or(FOREVER))?;
        let built = prepared.build_as(source, mode, &engine.interrupt);
        let program =
            built.map_err(|error| error.about("the solution", source.path().unwrap_or(".".as_ref())))?;
        Ok(Self { prepared, program, arguments: Vec::new() })
    }

    /// In the sandbox, on our own standard streams. A test takes the place of standard input.
    pub fn run(&self, test: Option<&Test>) -> Result<Executed> {
        refuse_shell_lines(self.prepared.problem, test)?;
        let Engine { runner, interrupt, .. } = self.prepared.engine;
        let streams = self.prepared.problem.task.streams();
        self.with_invocation(test, |invocation, input| {
            let finished = runner.run_attached(invocation, input, interrupt)?;
            let output = streams
                .output_file
                .as_ref()
                .map(|name| finished.open(self.program.working_path(name.as_ref())))
                .transpose()?;
            let broken = verdict::of_limits(&finished.outcome, &invocation.spec.limits);
            Ok(Executed {
                ending: finished.outcome.ending,
                broken_limit: broken.map(|decision| decision.reason().to_owned()),
                output: output.flatten(),
            })
        })
    }

    /// Where the debugger is, if it can follow this program.
    pub fn debugger(&self) -> Result<Tool> {
        if !self.program.language.as_ref().is_some_and(|language| language.is_native()) {
            let error = Diagnostic::new("gdb follows only a source that is compiled to machine code");
            return Err(error.help("give one in C, C++ or Rust, or leave out --gdb"));
        }
        self.prepared.engine.builder.program_on_path("gdb")
    }

    /// Outside the sandbox. Gives the debugger's exit code, if it has one.
    pub fn debug(&self, debugger: &Tool, test: Option<&Test>) -> Result<Option<i32>> {
        // With no test, a redirected input is meant for the program, and gdb must not take it for commands.
        let is_redirected = test.is_none() && !io::stdin().is_terminal();
        let redirected = if is_redirected { Some(test_of(&own_input()?)) } else { None };
        let gdb = Debugger {
            program: &debugger.program,
            sources: self.program.build_folder(),
            reopens_terminal: is_redirected,
        };
        self.with_invocation(test.or(redirected.as_ref()), |invocation, input| gdb.run(invocation, input))
    }

    /// `start` gets the run and its standard input, which is ours if there is none.
    fn with_invocation<T>(
        &self,
        test: Option<&Test>,
        start: impl FnOnce(&Invocation, Option<&File>) -> Result<T>,
    ) -> Result<T> {
        let prepared = &self.prepared;
        let input_file = &prepared.problem.task.streams().input_file;
        let mut unanswered = match (test, input_file) {
            (Some(test), _) => Test { answer: None, ..test.clone() },
            (None, Some(_)) => test_of(&own_input()?),
            (None, None) => test_of(b""),
        };
        unanswered.args.extend_from_slice(&self.arguments);
        let run = prepared.run_on(&self.program, &unanswered, 0, &prepared.engine.interrupt);
        let data = prepared.open(run.test)?;
        let pass = prepared.first_pass(run, &data);
        let pass = Pass { limits: Limits { wall: FOREVER, ..pass.limits }, ..pass };
        let mut invocation = pass.invocation()?;
        invocation.spec.limits.output = ENDLESS;
        // No verdict hangs on a narrow miss, so the run gets no time past its limit.
        invocation.spec.limits.cpu = pass.limits.cpu;
        match input_file {
            Some(name) => {
                invocation.place(name, Content::File(&data.input));
                start(&invocation, Some(&empty_input()?))
            }
            None => start(&invocation, test.map(|_| &data.input)),
        }
    }
}

fn test_of(input: &[u8]) -> Test {
    Test { input: Data::in_memory("standard input", input), ..Test::default() }
}

fn own_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::copy(&mut io::stdin(), &mut bytes).context("read the input", "standard input")?;
    Ok(bytes)
}
