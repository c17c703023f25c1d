//! One run of a compiler in the sandbox, and what its end means.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;

use super::{BuildError, message};
use crate::language::with_memory;
use crate::runner::{Content, Finished, Invocation, RunOutcome, RunSpec, Runner, Stop, View};
use crate::submission::bundle::Bundle;
use crate::support::Cancel;
use crate::support::diagnostic::Diagnostic;
use crate::support::file::memory_file;
use crate::support::text::escape_text;
use crate::support::units::{Limits, Size, show_time};

/// A compiler's limits are wide, and checking them as often as a submission's would add a tenth to its time.
/// Most small builds end before the first check.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// A compiler spends much of a small build on page faults. This has its heap grow in huge pages, which changes nothing
/// in what it writes.
const HUGE_PAGES: &str =
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432:glibc.malloc.mmap_threshold=33554432";

/// Not the working folder itself, since Go ignores a `go.mod` in the folder for temporary files.
const TEMPORARY: &str = ".cache/tmp";

#[derive(Clone)]
pub struct Job {
    pub command: Vec<String>,
    pub env: Vec<(String, String)>,
    pub limits: Limits,
    pub view: Arc<View>,
    /// Each with its name in the working folder, and its target in the view.
    pub links: Vec<(PathBuf, PathBuf)>,
}

/// Why a job made no program.
#[derive(Debug)]
pub enum JobError {
    /// The compiler refused the sources, in these words.
    Refused(String),
    /// The compiler went over this limit.
    OverLimit(String),
    /// The machine is at fault.
    Trouble(Diagnostic),
}

impl From<Diagnostic> for JobError {
    fn from(error: Diagnostic) -> Self {
        Self::Trouble(error)
    }
}

impl From<JobError> for BuildError {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Refused(said) => Self::rejected(message::shortened(&said)),
            JobError::OverLimit(limit) => {
                Self::rejected(format!("compiling was stopped at its limit of {limit}"))
            }
            JobError::Trouble(error) => Self::Trouble(error),
        }
    }
}

impl Job {
    pub fn new(command: Vec<String>, env: Vec<(String, String)>, limits: Limits, view: Arc<View>) -> Self {
        Self { command, env, limits, view, links: Vec::new() }
    }

    /// Gives the finished run, with the folder that the compiler worked in.
    pub fn run<'a>(
        &self,
        runner: &'a dyn Runner,
        bundle: &Bundle,
        cancel: &Cancel,
    ) -> Result<Finished<'a>, JobError> {
        let mut invocation = Invocation::new(self.spec(), &self.view);
        invocation.keeps_folder = true;
        invocation.place(TEMPORARY, Content::Folder);
        for (name, target) in &self.links {
            invocation.place(name, Content::Link(target.clone()));
        }
        for (name, bytes) in &bundle.files {
            // A build may start a script that was handed in, such as `configure`.
            let script = bytes.starts_with(b"#!").then(|| String::from_utf8(bytes.clone()).ok()).flatten();
            invocation.place(name, script.map_or(Content::Bytes(bytes), Content::Script));
        }
        let mut finished = runner.run(&invocation, &memory_file()?, None, cancel)?;
        if may_be_accident(&finished.outcome) {
            log::debug!("the compiler is run again, since the machine may have made it fail");
            drop(finished);
            finished = runner.run(&invocation, &memory_file()?, None, cancel)?;
        }
        let outcome = &finished.outcome;

        let trouble = |cause: &str| JobError::Trouble(Diagnostic::new(format!("the compiler {cause}")));
        Err(match outcome.stop {
            None if outcome.succeeded() => return Ok(finished),
            None if outcome.ending.is_kill() => trouble("was killed: the machine may be out of memory"),
            None if outcome.stderr.is_empty() => {
                JobError::Refused(format!("the compiler {}", outcome.ending))
            }
            None => JobError::Refused(escape_text(&outcome.stderr)),
            Some(Stop::Wall) if !outcome.idle => trouble("got too little of an overloaded machine"),
            Some(Stop::Cancelled) => trouble("was interrupted"),
            Some(Stop::Cpu) => JobError::OverLimit(format!("{} of CPU time", show_time(self.limits.cpu))),
            Some(Stop::Wall) => {
                JobError::OverLimit(format!("{} of wall-clock time", show_time(self.limits.wall)))
            }
            Some(Stop::Memory) => JobError::OverLimit(format!("{} of memory", self.limits.memory)),
            Some(Stop::Output | Stop::Folder) => {
                JobError::OverLimit(format!("{} of files", invocation.spec.folder))
            }
            Some(Stop::Tasks | Stop::Hiding) => JobError::OverLimit("processes".into()),
        })
    }

    fn spec(&self) -> RunSpec {
        let fill = |word: &String| with_memory(word, self.limits.memory);
        let mut spec = RunSpec::new(self.command.iter().map(|word| fill(word).into()).collect(), self.limits);
        spec.env = self.env.iter().map(|(name, value)| (name.clone(), fill(value))).collect();
        spec.env.push(("TMPDIR".into(), format!("{{folder}}/{TEMPORARY}")));
        spec.env.push(("GLIBC_TUNABLES".into(), HUGE_PAGES.into()));
        spec.folder = Size(self.limits.output.0.saturating_mul(2)).max(Size::mib(1024));
        spec.free_files = spec.folder;
        spec.stack = Size::mib(64);
        spec.check_interval = CHECK_INTERVAL;
        spec
    }
}

/// GCC tells only in words that the machine killed one of its passes. A source can make it print the same words, so
/// they earn a second try and nothing more.
fn may_be_accident(outcome: &RunOutcome) -> bool {
    let was_killed =
        outcome.ending.is_kill() || outcome.stderr.contains_str("Killed signal terminated program");
    !outcome.succeeded() && (outcome.paused || (outcome.stop.is_none() && was_killed))
}
