//! `judge exec`

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::flags::{BuildFlags, MachineFlags, ProblemFlags, TestFlags, TestPattern};
use super::run::Solution;
use super::{Status, open_session, output};
use crate::build::Mode;
use crate::engine;
use crate::problem::{Fallback, Problem, Test};
use crate::runner::Ending;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::head;
use crate::support::units::{Size, parse_memory_limit, parse_time_limit};
use crate::support::{Cancel, interrupt};

const EXAMPLES: &str = "\
Examples:
  judge exec sol.cpp                   Type the input, or play the interactor
  judge exec sol.cpp < my.txt
  judge exec sol.cpp -- -n 5           Pass arguments on
  judge exec sol.cpp -t sample/1 --gdb

The exit code is the program's, or 128 plus the signal that killed it.";

/// Shells add this to the signal that killed a program.
const SIGNALLED: i32 = 128;

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("jobs", |jobs| jobs.hide(true)))]
pub struct Exec {
    /// A source file, a source folder or an executable
    solution: PathBuf,
    /// Its arguments, after any that the test has
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
    /// The test to feed it [default: standard input]
    #[arg(short, long, value_parser = TestPattern::parse)]
    test: Option<TestPattern>,
    /// The problem's name or path
    #[arg(short, long)]
    problem: Option<String>,
    #[command(flatten)]
    build: BuildFlags,
    /// Start it in the debugger, outside the sandbox
    #[arg(long)]
    gdb: bool,
    /// CPU time, such as 2s [default: no limit]
    #[arg(long, value_name = "TIME", value_parser = parse_time_limit)]
    time_limit: Option<Duration>,
    /// Resident memory, such as 1GiB [default: the problem's]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory_limit)]
    memory_limit: Option<Size>,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Exec {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = open_session(interrupt)?;
        let source = Solution::file(&self.solution)?.source;
        let flags = ProblemFlags::naming(self.problem.clone(), self.memory_limit);
        let fallback = if self.test.is_some() { Fallback::Never } else { Fallback::Always };
        let problem = flags.one_or_here(&session, Some(&self.solution), fallback)?;
        let test = self.test.as_ref().map(|glob| the_test(&problem, glob)).transpose()?;

        let hidden = std::slice::from_ref(&self.solution);
        let engine = session.engine_for_pairs(
            self.machine.settings().for_solver(),
            std::slice::from_ref(&problem),
            hidden,
        )?;
        let mode = match self.build.mode() {
            Mode::Judged if self.gdb => Mode::Symbols,
            mode => mode,
        };
        let mut exec = engine::Exec::new(&engine, &problem, &source, mode, self.time_limit)?;
        exec.arguments.clone_from(&self.arguments);
        for repair in exec.program.project.iter().flat_map(|project| &project.notes) {
            output::note(&format!("repair: {repair}"));
        }
        if let Some(warnings) = &exec.program.compiler_warnings {
            output::compiler_warnings(warnings, false);
        }
        if self.gdb { debug(&exec, test) } else { run(&exec, test) }
    }
}

fn run(exec: &engine::Exec, test: Option<&Test>) -> Result<Status> {
    let executed = exec.run(test)?;
    if let Some(file) = &executed.output {
        output::print(head(file, usize::MAX))?;
    }
    match (executed.broken_limit, executed.ending) {
        (Some(reason), _) => output::note(&format!("the program {reason}")),
        (None, Ending::Exited(_)) => {}
        (None, crash) => output::note(&format!("the program {crash}")),
    }
    Ok(Status::of_program(match executed.ending {
        Ending::Exited(code) => code,
        Ending::Signalled(signal) => SIGNALLED.saturating_add(signal),
        Ending::Crashed(_) => u8::MAX.into(),
    }))
}

fn debug(exec: &engine::Exec, test: Option<&Test>) -> Result<Status> {
    let debugger = exec.debugger()?;
    if let Some(test) = test.filter(|test| test.command.is_some()) {
        let error = Diagnostic::new("a shell starts the program in this test, so gdb cannot");
        return Err(error.at(test.input.path()).help("choose another test, or leave out --gdb"));
    }
    let warning = Diagnostic::new("under gdb the program is unconfined: it has no sandbox and no limits");
    output::warn(&warning);
    interrupt::leave_to_child();
    let code = exec.debug(&debugger, test)?;
    Ok(code.map_or(Status::Trouble, Status::of_program))
}

/// It may be an input that has no answer.
fn the_test<'a>(problem: &'a Problem, glob: &TestPattern) -> Result<&'a Test> {
    if problem.task.interactor().is_some() {
        let error =
            Diagnostic::new("this problem's tests are read by its interactor, and not by the solution");
        return Err(
            error.help("leave out -t to play the interactor yourself, or see a dialogue with `judge run -v`")
        );
    }
    let pairs = problem.tests.iter().filter(|test| test.is_pair());
    let tests: Vec<&Test> = pairs.chain(problem.scratch_inputs()).collect();
    let names: Vec<&str> = tests.iter().map(|test| test.name.as_str()).collect();
    let pattern = &glob.text;
    match (TestFlags { tests: vec![glob.clone()] }).select(&tests)[..] {
        [only] => Ok(tests[only]),
        [] => Err(Diagnostic::new(format!("no test matches `{pattern}`"))
            .suggest(pattern, names.into_iter().take(40))),
        ref several => {
            let some: Vec<&str> = several.iter().take(8).map(|&index| names[index]).collect();
            let error = Diagnostic::new(format!("{} tests match `{pattern}`", several.len()));
            Err(error.help(format!("name one, such as {}", some.join(", "))))
        }
    }
}
