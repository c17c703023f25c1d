//! A seccomp filter that the warm process hands down to its copies, and that keeps them from signalling or tuning it.

use std::cell::RefCell;

use rustix::io::Errno;
use seccompiler::SeccompCmpOp::Eq;
use seccompiler::{BpfProgram, SeccompAction};

use crate::runner::linux::launcher::Result;
use crate::runner::linux::launcher::seccomp::{Calls, SIGNALS, TUNING};

/// Stands for the warm process, whose id is not known until it is too late to build a filter.
const PROCESS: u32 = 0x1234_5678;

/// A negative id names a process group, and -1 every process.
const GROUP: u32 = PROCESS.wrapping_neg();
const EVERYONE: u32 = u32::MAX;

pub struct Shield(RefCell<BpfProgram>);

impl Shield {
    pub fn new() -> Result<Self> {
        let mut calls = Calls::default();
        for call in SIGNALS.into_iter().chain(TUNING) {
            calls.when(call, &[(0, Eq, PROCESS)]);
        }
        calls.when(libc::SYS_kill, &[(0, Eq, GROUP)]);
        calls.when(libc::SYS_kill, &[(0, Eq, EVERYONE)]);
        calls.when(libc::SYS_setpriority, &[(1, Eq, PROCESS)]);
        calls.when(libc::SYS_setpgid, &[(1, Eq, PROCESS)]);
        let filter = calls.compile(SeccompAction::Errno(libc::EPERM as u32), SeccompAction::Allow)?;
        Ok(Self(RefCell::new(filter)))
    }

    /// Shields the calling process. It allocates nothing.
    pub fn raise(&self) -> rustix::io::Result<()> {
        let own = rustix::process::getpid().as_raw_pid() as u32;
        let mut filter = self.0.try_borrow_mut().map_err(|_| Errno::BUSY)?;
        for step in filter.iter_mut() {
            step.k = match step.k {
                PROCESS => own,
                GROUP => own.wrapping_neg(),
                other => other,
            };
        }
        seccompiler::apply_filter(&filter).map_err(|_| Errno::INVAL)
    }
}
