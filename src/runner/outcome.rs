//! The facts of how a run ended.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Ending, Wait};
use crate::support::diagnostic::Result;
use crate::support::units::Size;

/// A run that has ended. Its working folder lasts as long as this does.
pub struct Finished<'r> {
    pub outcome: RunOutcome,
    /// Present if the run was to keep it.
    pub folder: Option<Box<dyn WorkingFolder + 'r>>,
}

/// What a program left behind. None of it is trusted: links are never followed.
pub trait WorkingFolder {
    /// The regular file of that name, if the program left one. An error is never the program's fault.
    fn open(&self, name: &Path) -> Result<Option<File>>;

    /// The names of the regular files in it, at any depth.
    fn files(&self) -> Result<Vec<PathBuf>>;
}

impl Finished<'_> {
    pub fn open(&self, name: impl AsRef<Path>) -> Result<Option<File>> {
        self.folder.as_ref().map_or(Ok(None), |folder| folder.open(name.as_ref()))
    }

    pub fn files(&self) -> Result<Vec<PathBuf>> {
        self.folder.as_ref().map_or(Ok(Vec::new()), |folder| folder.files())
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
    /// Whether the machine stood still for a while. That is left out of `wall`, but may have done other harm.
    pub paused: bool,
    /// What the sandbox last refused it. Any program can provoke this, so it explains a failure and excuses none.
    pub refused: Option<Forbidden>,
    /// Its start and its end, when it is long.
    pub stderr: Vec<u8>,
    /// On a terminal: one for each line that it read, and for the first few times that it met the end of the input.
    pub waits: Vec<Wait>,
}

impl RunOutcome {
    /// Of work that was done without a run of its own, and so has no measurements.
    pub fn of_success(stderr: Vec<u8>) -> Self {
        Self {
            ending: Ending::Exited(0),
            stop: None,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory: Size(0),
            stack: Size(0),
            idle: false,
            reading: false,
            paused: false,
            refused: None,
            stderr,
            waits: Vec::new(),
        }
    }

    pub fn succeeded(&self) -> bool {
        self.stop.is_none() && self.ending == Ending::Exited(0)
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

/// What an honest program may try, but a sandbox cannot allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Forbidden {
    Network,
    SystemV,
    /// Where a run has no `/tmp` of its own.
    Tmp,
}

/// Completes "the sandbox does not let a program ...".
impl std::fmt::Display for Forbidden {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Network => "open a network socket, even to this machine",
            Self::SystemV => "use System V IPC or message queues",
            Self::Tmp => "write to /tmp, only to the folder in $TMPDIR",
        })
    }
}
