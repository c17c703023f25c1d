//! Starts a program as a copy of an interpreter that has started already, and has run none of the program's code.
//!
//! The warm process is confined like the runs that it serves, and serves all that start alike. Its side is in
//! `build/shortcut/judge_copy.py`. A copy is made by forking twice, so that it becomes the launcher's own child: it
//! is then watched like any other program, and the warm process never learns how a test ended.

mod process;
mod shield;

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::time::Duration;

pub use self::process::HeadStart;
use self::process::WarmProcess;
pub use self::shield::Shield;
use super::Result;
use super::spawn::{Child, Plan};
use crate::runner::RunSpec;
use crate::support::units::Size;

/// At most one warm process, for the run that came last.
#[derive(Default)]
pub struct Warmer {
    start: Option<Start>,
    /// Absent if that start has failed, which is then not tried again.
    process: Option<WarmProcess>,
}

/// What a copy inherits, and so what runs must have in common to share a warm process.
#[derive(PartialEq)]
struct Start {
    argv: Vec<OsString>,
    env: Vec<(String, String)>,
    stack: Size,
    largest_file: Size,
    longest_cpu: Duration,
}

impl Start {
    fn of(spec: &RunSpec) -> Self {
        Self {
            argv: spec.argv.clone(),
            env: spec.env.clone(),
            stack: spec.stack,
            largest_file: spec.largest_file(),
            longest_cpu: spec.longest_cpu(),
        }
    }
}

impl Warmer {
    /// With no copy, the program is to be started cold. No warm process is left then, since only copies are kept
    /// from reaching it. `ruleset` makes the Landlock rules for a new warm process, if that level is in force.
    pub fn copy(
        &mut self,
        plan: &Plan,
        ruleset: impl FnOnce() -> Result<Option<OwnedFd>>,
    ) -> Option<(Child, HeadStart)> {
        let Some((spec, arguments)) = plan.spec.of_warm_process() else {
            self.cool();
            return None;
        };
        let start = Start::of(&spec);
        if self.start.as_ref() == Some(&start) {
            // A run that had to be killed may have taken the warm process with it.
            if let Ok(copy) = self.process.as_ref()?.copy(plan, arguments) {
                return Some(copy);
            }
        }
        self.cool();
        self.start = Some(start);
        let start_anew = || -> Result<_> {
            let process = WarmProcess::start(plan, spec, ruleset()?)?;
            let copy = process.copy(plan, arguments)?;
            self.process = Some(process);
            Ok(copy)
        };
        start_anew().inspect_err(|cause| log::debug!("the program is started cold: {cause}")).ok()
    }

    /// Ends the warm process, as when the view that it lives in is given up.
    pub fn cool(&mut self) {
        *self = Self::default();
    }
}
