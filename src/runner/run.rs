//! What to run, and the facts of how it ended.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::support::units::{Limits, Size};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunSpec {
    /// The first word is a path, absolute or from the working folder.
    pub argv: Vec<OsString>,
    /// Beyond `HOME`, `TMPDIR` and the locale. `{folder}` in a value stands for the working folder.
    pub env: Vec<(String, String)>,
    pub limits: Limits,
    pub stack: Size,
    /// How much the program may write into its working folder.
    pub folder: Size,
    /// How much of that does not count as memory, being the output that it was asked for.
    pub free_files: Size,
}

impl RunSpec {
    pub fn new(argv: Vec<OsString>, limits: Limits) -> Self {
        let folder = limits.output.max(Size::mib(64));
        Self { argv, env: Vec::new(), limits, stack: limits.memory, folder, free_files: Size(0) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunOutcome {
    pub ending: Ending,
    /// The limit that the program broke, whether we stopped it or found out after it ended.
    pub stop: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: Size,
    /// The part of that which was stack, if it was stopped for its memory.
    pub stack: Size,
    /// Whether it spent its last moments waiting, and not computing or queueing for a core.
    pub idle: bool,
    /// Whether it was waiting for standard input, if it was stopped at the wall-clock limit.
    pub reading: bool,
    /// Its start and its end, when it is long.
    pub stderr: Vec<u8>,
}

impl RunOutcome {
    pub fn succeeded(&self) -> bool {
        self.stop.is_none() && self.ending == Ending::Exited(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
}

/// Completes "the program ...".
impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let signal = match *self {
            Self::Exited(code) => return write!(f, "exited with code {code}"),
            Self::Signalled(signal) => signal,
        };
        let meaning = match signal {
            libc::SIGSEGV | libc::SIGBUS => " (invalid memory access)",
            libc::SIGFPE => " (arithmetic error)",
            libc::SIGABRT => " (aborted)",
            libc::SIGILL => " (illegal instruction)",
            _ => "",
        };
        match signal_hook::low_level::signal_name(signal) {
            Some(name) => write!(f, "was killed by {name}{meaning}"),
            None => write!(f, "was killed by signal {signal}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Output,
    Folder,
    Tasks,
    /// It made itself impossible to measure.
    Hiding,
    /// The judge asked.
    Cancelled,
}
