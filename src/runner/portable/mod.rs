//! The runner for macOS, Windows and any other system. It limits and measures programs, and confines nothing.
//!
//! All that a system adds is a `ProcessTree`: a process group on Unix, and a job object on Windows.

mod folder;
mod run;
mod side;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::time::Duration;

use self::folder::Folder;
use self::run::{Run, Streams};
use self::side::Staged;
use super::{Finished, Invocation, Isolation, Level, Pair, PairOutcome, Refusal, Runner, dialogue};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::rewound;
use crate::support::system::FOR_LINUX;
use crate::support::units::Size;

pub struct Portable {
    isolation: Isolation,
}

/// What all the processes of a run have used.
#[derive(Clone, Copy, Default)]
struct Usage {
    cpu: Duration,
    memory: Size,
    tasks: u64,
    /// Whether one of them is on a core or queueing for one, as far as the system tells.
    is_runnable: bool,
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            cpu: all.cpu + part.cpu,
            memory: Size(all.memory.0 + part.memory.0),
            tasks: all.tasks + part.tasks,
            is_runnable: all.is_runnable || part.is_runnable,
        })
    }
}

impl Portable {
    pub fn start(wanted: Option<Level>) -> Result<Self> {
        let refuse =
            |level| Refusal { level, cause: "only the runner for Linux has it".into(), remedy: FOR_LINUX };
        let refusals = match wanted {
            Some(Level::Limits) => Vec::new(),
            Some(level) => return Err(Refusal::of_all(&[refuse(level)])),
            None => Level::ALL.into_iter().filter(|&level| level != Level::Limits).map(refuse).collect(),
        };
        Ok(Self { isolation: Isolation { level: Level::Limits, refusals } })
    }
}

impl Runner for Portable {
    fn run(
        &self,
        program: &Invocation,
        stdin: &File,
        stdout: Option<&File>,
        cancel: &Cancel,
    ) -> Result<Finished<'_>> {
        run_alone(program, Streams::Files(rewound(stdin)?, stdout), cancel)
    }

    fn run_attached(
        &self,
        program: &Invocation,
        stdin: Option<&File>,
        cancel: &Cancel,
    ) -> Result<Finished<'_>> {
        run_alone(program, Streams::Ours(stdin.map(rewound).transpose()?), cancel)
    }

    fn run_pair(&self, pair: &Pair, cancel: &Cancel) -> Result<PairOutcome<'_>> {
        dialogue::run(pair, Staged::new(&pair.solution)?, Staged::new(&pair.interactor)?, cancel)
    }

    fn isolation(&self) -> &Isolation {
        &self.isolation
    }

    /// It comes on every run, and nothing on the machine can be mended, so it is short.
    fn warning(&self) -> Option<Diagnostic> {
        let warning =
            Diagnostic::new("nothing is confined here: a program can read the answers and your files");
        let help = "`--isolation limits` silences this; for others' code, use WSL 2 or a container";
        (!self.isolation.refusals.is_empty()).then(|| warning.help(help))
    }
}

fn run_alone(program: &Invocation, streams: Streams, cancel: &Cancel) -> Result<Finished<'static>> {
    let folder = Folder::filled_for(program)?;
    let outcome = Run::start(&program.spec, &folder, streams)?.finish(&folder, cancel)?;
    Ok(folder.with_outcome(outcome))
}
