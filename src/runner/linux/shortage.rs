//! Finds out whether the machine gave a run less than it was promised, and may so have made it fail.
//!
//! Each check first asks whether there is a shortage at all, which no program has a say in. So on a sound machine
//! no program can turn its failure into an error of ours.

use std::fs;
use std::os::unix::fs::MetadataExt;

use rustix::process::{Resource, getrlimit, getuid};

use super::disk::DiskUse;
use super::launcher::{MAX_OPEN_FILES, NOBODY};
use crate::runner::{Ending, MAX_TASKS, RunOutcome, RunSpec, Stop};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::Size;

/// With less room than this, a write may have failed.
const FULL: Size = Size::mib(1);

/// Runtimes and threads reserve this much address space beyond the memory that they use.
const RESERVED: Size = Size::mib(4096);

pub struct EndedRun<'a> {
    pub spec: &'a RunSpec,
    pub outcome: &'a RunOutcome,
    pub disk: &'a DiskUse,
    /// Whether its exit code is an answer, as a checker's is, and so no sign of failure.
    pub answers_by_exit_code: bool,
}

impl EndedRun<'_> {
    pub fn rule_out_shortage(&self) -> Result<()> {
        // A limit of the run's own that it broke, it would have broken on any machine.
        if self.outcome.stop.is_some_and(|stop| stop != Stop::Wall) && !self.got(libc::SIGXFSZ) {
            return Ok(());
        }
        self.check_disk()?;
        self.check_file_size()?;
        if self.has_failed() { self.check_other_limits() } else { Ok(()) }
    }

    fn has_failed(&self) -> bool {
        match self.outcome.ending {
            Ending::Exited(code) => code != 0 && !self.answers_by_exit_code,
            Ending::Signalled(_) | Ending::Crashed(_) => true,
        }
    }

    /// Whether it died of this signal, or is a shell whose command did.
    fn got(&self, signal: i32) -> bool {
        [Ending::Signalled(signal), Ending::Exited(128 + signal)].contains(&self.outcome.ending)
    }

    /// A small space can be filled and freed between two looks, so with one every failure is in doubt.
    fn may_have_filled(&self, space: Size) -> bool {
        self.has_failed() && space < RunSpec::LEAST_FOLDER
    }

    fn check_disk(&self) -> Result<()> {
        let Some(room) = self.disk.least_room else { return Ok(()) };
        let space = Size(room.0.saturating_add(self.disk.most_written.0));
        if space < self.spec.folder && (room < FULL || self.may_have_filled(space)) {
            let message = format!(
                "the disk had room for only {space} of the {} that a program may write",
                self.spec.folder
            );
            let help = "free some space, or set TMPDIR to another place, then run the same command again";
            return Err(Diagnostic::new(message).at(std::env::temp_dir()).help(help));
        }
        Ok(())
    }

    fn check_file_size(&self) -> Result<()> {
        match hard_limit_below(Resource::Fsize, self.spec.largest_file().0).map(Size) {
            Some(limit)
                if self.got(libc::SIGXFSZ)
                    || self.disk.most_written >= limit
                    || self.may_have_filled(limit) =>
            {
                Err(inherited(&format!("{limit} for a file"), 'f'))
            }
            _ => Ok(()),
        }
    }

    fn check_other_limits(&self) -> Result<()> {
        let Self { spec, outcome, .. } = self;
        // Rust reports an overflow itself, and aborts.
        if let Some(limit) = hard_limit_below(Resource::Stack, spec.stack.0).map(Size)
            && (self.got(libc::SIGSEGV) || (self.got(libc::SIGABRT) && outcome.memory >= limit))
        {
            return Err(inherited(&format!("{limit} of stack"), 's'));
        }
        // The kernel counts in ticks, and on a busy machine may strike early by our clock.
        if let Some(limit) = hard_limit_below(Resource::Cpu, spec.limits.cpu.as_secs() + 1)
            && outcome.cpu.as_secs_f64() >= limit as f64 * if self.got(libc::SIGKILL) { 0.5 } else { 0.9 }
        {
            return Err(inherited(&format!("{limit} s of CPU time"), 't'));
        }
        for (resource, flag) in [(Resource::As, 'v'), (Resource::Data, 'd')] {
            if let Some(limit) = hard_limit_below(resource, spec.limits.memory.0.saturating_add(RESERVED.0)) {
                return Err(inherited(&format!("{} of address space", Size(limit)), flag));
            }
        }
        if let Some(limit) = hard_limit_below(Resource::Nofile, MAX_OPEN_FILES) {
            return Err(inherited(&format!("{limit} open files"), 'n'));
        }
        match hard_limit_below(Resource::Nproc, MAX_TASKS + tasks_already_counted()) {
            Some(limit) => Err(inherited(&format!("{limit} processes"), 'u')),
            None => Ok(()),
        }
    }
}

fn hard_limit_below(resource: Resource, needed: u64) -> Option<u64> {
    getrlimit(resource).maximum.filter(|&limit| limit < needed)
}

fn inherited(limit: &str, flag: char) -> Diagnostic {
    Diagnostic::new(format!(
        "the program may have failed because `judge` was started with a hard limit of {limit}"
    ))
    .help(format!("raise `ulimit -H -{flag}`, then run the same command again"))
}

/// The limit on processes counts all threads of the user that programs run as, or that owns their namespace.
fn tasks_already_counted() -> u64 {
    let counts = |user| user == getuid().as_raw() || user == NOBODY;
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let task_folders = processes.filter_map(|process| process.path().join("task").metadata().ok());
    // Such a folder has a link for each thread, and two more.
    task_folders.filter(|tasks| counts(tasks.uid())).map(|tasks| tasks.nlink().saturating_sub(2)).sum()
}
