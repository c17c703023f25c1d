//! Runs programs confined, limited and measured. It knows nothing of problems.
//!
//! Everything above reaches a process through [`Runner`], which is the sandbox on Linux and the portable runner
//! elsewhere.

mod channel;
mod clock;
mod debugger;
mod dialogue;
mod ending;
mod ends;
#[cfg(test)]
pub mod fake;
mod hidden;
mod laps;
mod level;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod machine;
mod outcome;
mod pair;
mod portable;
mod readers;
mod spec;
mod terminal;
mod view;

use std::fs::File;
use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

pub use debugger::Debugger;
pub use ending::Ending;
pub use ends::STDERR_KEPT;
pub use hidden::Hidden;
pub use laps::Laps;
pub use level::{Isolation, Level, Refusal};
#[cfg(target_os = "linux")]
pub use linux::{LAUNCHER_COMMAND, physical_cores, serve, spool, stack_ceiling};
#[cfg(not(target_os = "linux"))]
pub use machine::{physical_cores, spool, stack_ceiling};
pub use outcome::{Finished, Forbidden, RunOutcome, Stop, WorkingFolder};
pub use pair::{Pair, PairOutcome, Speaker};
pub use spec::{Content, Invocation, MAX_TASKS, RunSpec, WarmStart};
pub use terminal::{MOST_TYPED_BYTES, Wait, typed_lines, untypable_line};
pub use view::View;

use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::system::FOR_LINUX;

/// An error from a runner is never the program's fault: it is ours, or a shortage on the machine.
pub trait Runner: Send + Sync {
    /// Runs a program to its end. With no `stdout`, standard output joins standard error.
    fn run(
        &self,
        program: &Invocation,
        stdin: &File,
        stdout: Option<&File>,
        cancel: &Cancel,
    ) -> Result<Finished<'_>>;

    /// Runs a program on a terminal of its own, and types a line of `input` each time that it waits. What it prints
    /// goes to `stdout`, without an echo. Standard error stays apart.
    fn run_on_terminal(
        &self,
        _program: &Invocation,
        _input: &[u8],
        _stdout: &File,
        _cancel: &Cancel,
    ) -> Result<Finished<'_>> {
        Err(no_terminal())
    }

    /// Whether it can [`run_on_terminal`](Self::run_on_terminal).
    fn has_terminal(&self) -> bool {
        false
    }

    /// Runs a program that writes straight to our own standard output and error. With no `stdin`, it reads ours.
    fn run_attached(
        &self,
        _program: &Invocation,
        _stdin: Option<&File>,
        _cancel: &Cancel,
    ) -> Result<Finished<'_>> {
        Err(Diagnostic::new("`judge exec` cannot give a program its own streams on this system"))
    }

    /// Runs two programs to their ends, each writing to the other.
    fn run_pair(&self, pair: &Pair, cancel: &Cancel) -> Result<PairOutcome<'_>>;

    /// Whether it can keep a process up between runs, out of the reach of the programs that it runs.
    fn keeps_processes_warm(&self) -> bool {
        false
    }

    /// Starts a program that stays up until it is dropped. A read or a write fails after waiting for `patience`.
    fn start_service(&self, _program: &Invocation, _patience: Duration) -> Result<Box<dyn Service>> {
        Err(Diagnostic::new("no process is kept warm on this system"))
    }

    fn isolation(&self) -> &Isolation;

    /// What a user should know who asked for no level, and did not get the strongest.
    fn warning(&self) -> Option<Diagnostic> {
        self.isolation().warning()
    }

    /// Whether programs can be kept from the file or folder at this real path.
    fn can_hide(&self, _path: &std::path::Path) -> bool {
        self.isolation().level != Level::Limits
    }

    /// Whether a program that sees `view` keeps root's right to read, having no other way to its toolchain.
    fn lends_reading(&self, _view: &View) -> bool {
        false
    }
}

/// The error of a runner that has no terminal.
pub fn no_terminal() -> Diagnostic {
    Diagnostic::new("`prompts` needs to see when a program waits, which only the runner for Linux can")
        .help(FOR_LINUX)
}

/// The standard input and output of a program of our own that answers requests.
pub trait Service: Read + Write + Send {}

/// This system's runner, at the level asked for, or else at the strongest that works.
pub fn start(wanted: Option<Level>) -> Result<Arc<dyn Runner>> {
    match std::env::var("JUDGE_RUNNER").unwrap_or_default().as_str() {
        #[cfg(target_os = "linux")]
        "" => Ok(Arc::new(linux::Sandbox::start(wanted)?)),
        #[cfg(not(target_os = "linux"))]
        "" => Ok(Arc::new(portable::Portable::start(wanted)?)),
        "portable" => Ok(Arc::new(portable::Portable::start(wanted)?)),
        other => {
            let error = Diagnostic::new(format!("JUDGE_RUNNER names an unknown runner, `{other}`"));
            Err(error.help("set it to `portable`, or leave it unset"))
        }
    }
}
