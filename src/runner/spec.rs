//! What to run.

use std::ffi::{CStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Laps, View};
use crate::support::path::normalised;
use crate::support::units::{Limits, Size};

/// Processes and threads in one run.
pub const MAX_TASKS: u64 = 256;

/// Files and folders that one run may make.
pub const MAX_ENTRIES: u64 = 10_000;

/// A tiny test is over before the first check.
const CHECK_INTERVAL: Duration = Duration::from_millis(5);

/// The same for every run: nothing of the user's, and UTF-8.
const ENVIRONMENT: [(&str, &str); 7] = [
    ("PATH", "/usr/local/bin:/usr/bin:/bin"),
    ("HOME", "{folder}"),
    ("TMPDIR", "{folder}"),
    ("USER", "nobody"),
    ("LOGNAME", "nobody"),
    ("LANG", "C.UTF-8"),
    ("TZ", "UTC0"),
];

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
    pub laps: Laps,
    /// How many bytes are kept of each end of standard error.
    pub stderr_kept: usize,
    /// How often its limits are checked.
    pub check_interval: Duration,
    /// How many folders deep in its working folder the program starts, so that `..` may hold its files too.
    pub depth: usize,
    /// Present if the program may be started as a copy of a warm process. A runner is free to start it cold.
    pub warm: Option<WarmStart>,
}

/// How an interpreter is made to start once, and to copy itself for each run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WarmStart {
    /// How many words of the command are the same in every run. The rest are a run's arguments.
    pub words: usize,
    /// The warm process has these variables in place of the run's.
    pub env: Vec<(String, String)>,
    /// Whether it serves other programs too, and so is worth keeping while they are built.
    pub is_shared: bool,
}

impl WarmStart {
    /// Under these, a copy finds other things than a cold start does.
    pub const TELLING_PATHS: [&str; 3] = ["/proc", "/dev/stdout", "/dev/fd"];
}

impl RunSpec {
    /// Where a program starts, for each `depth`.
    pub const START_FOLDERS: [&CStr; 5] = [c".", c"in", c"in/in", c"in/in/in", c"in/in/in/in"];

    /// How much every program may write.
    pub const LEAST_FOLDER: Size = Size::mib(64);

    pub fn new(argv: Vec<OsString>, limits: Limits) -> Self {
        let folder = limits.output.max(Self::LEAST_FOLDER);
        Self {
            argv,
            env: Vec::new(),
            limits,
            stack: limits.memory,
            folder,
            free_files: Size(0),
            laps: Laps::default(),
            stderr_kept: super::STDERR_KEPT,
            check_interval: CHECK_INTERVAL,
            depth: 0,
            warm: None,
        }
    }

    /// The name in the working folder of what a program that starts at this depth calls `name`.
    pub fn path_at(depth: usize, name: &Path) -> PathBuf {
        normalised(&Path::new(&*Self::START_FOLDERS[depth].to_string_lossy()).join(name))
    }

    /// All the variables of a run in this working folder.
    pub(super) fn environment(&self, folder: &Path) -> Vec<(&str, String)> {
        let folder = folder.to_string_lossy();
        let given = self.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let usual =
            ENVIRONMENT.into_iter().filter(|(name, _)| self.env.iter().all(|(other, _)| other != name));
        usual.chain(given).map(|(name, value)| (name, value.replace("{folder}", &folder))).collect()
    }

    /// What starts the warm process, and the arguments that are left for its copy.
    #[cfg(target_os = "linux")]
    pub(super) fn of_warm_process(&self) -> Option<(Self, &[OsString])> {
        let warm = self.warm.as_ref().filter(|_| self.depth == 0)?;
        let (command, arguments) = self.argv.split_at_checked(warm.words)?;
        let mut spec = Self { argv: command.to_vec(), warm: None, ..self.clone() };
        spec.env.retain(|(name, _)| warm.env.iter().all(|(other, _)| other != name));
        spec.env.extend(warm.env.iter().cloned());
        Some((spec, arguments))
    }

    #[cfg(target_os = "linux")]
    pub(super) fn shares_warmth(&self) -> bool {
        self.warm.as_ref().is_some_and(|warm| warm.is_shared)
    }

    /// The CPU time that all its laps together may take.
    pub fn longest_cpu(&self) -> Duration {
        self.limits.cpu.saturating_mul(self.laps.count.saturating_add(1)).saturating_add(self.laps.head_start)
    }

    /// The size that any one file may reach, standard output included.
    #[cfg(unix)]
    pub fn largest_file(&self) -> Size {
        self.limits.output.max(self.folder)
    }
}

/// A run, with what the program sees and what its working folder holds at the start.
pub struct Invocation<'a> {
    pub spec: RunSpec,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux enforces a view"))]
    pub view: Arc<View>,
    /// Each with its name in the working folder. A later one replaces an earlier one of the same name.
    pub files: Vec<(PathBuf, Content<'a>)>,
    /// Whether the working folder will be read after the run. A run that needs no files starts sooner.
    pub keeps_folder: bool,
}

pub enum Content<'a> {
    Folder,
    Bytes(&'a [u8]),
    /// A file that can be run.
    Script(String),
    /// A copy of an open file, from its start.
    File(&'a File),
    Copy(PathBuf),
    /// A link to a path in the program's view.
    Link(PathBuf),
}

impl<'a> Invocation<'a> {
    pub fn new(spec: RunSpec, view: &Arc<View>) -> Self {
        let mut invocation = Self { spec, view: view.clone(), files: Vec::new(), keeps_folder: false };
        if invocation.spec.depth > 0 {
            invocation.place(".", Content::Folder);
        }
        invocation
    }

    /// The name is as the program sees it.
    pub fn place(&mut self, name: impl AsRef<Path>, content: Content<'a>) {
        self.files.push((RunSpec::path_at(self.spec.depth, name.as_ref()), content));
    }
}
